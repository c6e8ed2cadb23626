// The icons, each one stroked path on a grid of 16, and the button that shows one.

import { html, svg } from "./dom.js";

const PATHS = {
  edge: "M4 3.5 10 8l-6 4.5zM13 3v10",
  continue: "M2.5 4 7.5 8l-5 4zM9 4l5 4-5 4z",
  into: "M3 8h10M9 4l4 4-4 4",
  over: "M2 10c1-7 10-7 12 0M10.5 8.5 14 10.5l1-3.8M8 12h.01",
  out: "M3 13c5 0 8-3 8-10M7.5 6 11 2.5 14.5 6",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  plus: "M8 3.5v9M3.5 8h9",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  zoomIn: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.5 10.5 14 14M5 7h4M7 5v4",
  zoomOut: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.5 10.5 14 14M5 7h4",
  fit: "M2 3v10M14 3v10M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2",
  change: "M2 12h8V4h4M2.5 6.5H7M5 4.5l2 2-2 2",
  marker: "M4 14V2.5h8L10 5.5l2 3H4",
  pick: "M2 3h12L9.5 8.5V13l-3-1.5v-3z",
  group: "M2 4h4l1.5 1.5H14V13H2z",
  undo: "M3 6h6.5a3.5 3.5 0 0 1 0 7H6M6 3 3 6l3 3",
  reset: "M3 8a5 5 0 1 0 1.6-3.7L2.5 6M2.5 2.5V6H6",
  plot: "M2 13h3V9h3v2h3V4h3",
  enlarge: "M9.5 2.5h4v4M13.5 2.5 9 7M6.5 13.5h-4v-4M2.5 13.5 7 9",
  chevron: "M6 4l4 4-4 4",
  theme: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.6 4.6 0 0 0 7 7",
  help: "M5.5 5.8a2.5 2.5 0 1 1 3.7 2.2C8.4 8.5 8 9 8 10M8 13h.01",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name @param {string} [look] `mirrored` or `turned` */
export const icon = (name, look = "") =>
  svg("svg", { class: `icon ${look}`, viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

/**
 * @param {SVGElement} picture
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} click
 * @param {import("./dom.js").Attributes} [attributes]
 */
export const iconButton = (picture, label, click, attributes = {}) =>
  html("button", { type: "button", class: "tool", title: label, "aria-label": label, click, ...attributes }, picture);
