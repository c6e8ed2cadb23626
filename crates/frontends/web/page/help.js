// The help dialog: how to read a waveform, by example, and the keys.

import { color, prepare } from "./canvas.js";
import { byId, fill, html } from "./dom.js";
import { drawSignal } from "./draw-signals.js";
import { drawStep } from "./draw-time.js";

const VIEW = { from: 0, to: 24 };

/** @type {(step: number, kind: Kind, text?: string, height?: number) => Segment} */
const at = (step, kind, text = "", height) => [step, kind, text, height === undefined ? null : [height, height]];

/** They are drawn as the timeline draws. @type {{ text: string, segments: Segment[], plot?: boolean, dimmed?: Stretch[], cursor?: number }[]} */
const EXAMPLES = [
  { text: "A new box starts where the value changes.", segments: [at(0, "text", '"ant"'), at(8, "text", '"bee"'), at(15, "text", '"cat"')] },
  { text: "A number rises and falls with its value.", plot: true, segments: [1, 2, 5, 3].map((value, place) => at(6 * place, "number", String(value), value)) },
  { text: "True is high, and false is low.", segments: [at(0, "boolean", "false", 0), at(8, "boolean", "true", 1), at(16, "boolean", "false", 0)] },
  { text: "Orange is now: every panel shows that step, just before its line runs.", cursor: 15, segments: [at(0, "number", "7"), at(13, "number", "8")] },
  { text: "Dots: no value yet. A grey line: its function is not running.", segments: [at(0, "unassigned"), at(8, "number", "4"), at(16, "idle")] },
  { text: "Pale: its block has ended, so the code no longer sees it.", dimmed: [[10, 24]], segments: [at(0, "number", "4")] },
  { text: "A solid band changes too often to draw. Zoom in.", segments: [at(0, "number", "0"), at(5, "busy"), at(18, "number", "999")] },
  { text: "A red box is a value that the recorder could not see.", segments: [at(0, "number", "4"), at(12, "unknown")] },
];

const INTRODUCTION =
  "The whole run is recorded, so you can go to any moment of it, backward too. Each row of the timeline is one " +
  "variable, and time goes from left to right, one step for each statement that ran.";
const POINTER = "On the timeline a click goes there, the wheel zooms and a drag pans. Over the names the wheel scrolls, and a drag moves a row.";

const IN_PANELS = [
  ["↑ ↓", "Pick a signal, or a line of source"],
  ["Alt+↑ Alt+↓", "Move the signal or group"],
  ["Enter", "Open or close it"],
  ["Delete", "Remove it"],
  ["F2", "Rename the group"],
];

export function showHelp() {
  const dialog = byId("help", HTMLDialogElement);
  dialog.showModal();
  dialog.querySelectorAll("canvas").forEach((canvas, place) => {
    const [{ segments, plot, dimmed = [], cursor }, strip] = [EXAMPLES[place], prepare(canvas, VIEW)];
    const picture = { from: 0, to: VIEW.to - 1, columns: VIEW.to, provisional: false, finer: null, rows: { x: segments }, dimmed: { x: dimmed }, faults: {}, lanes: null };
    drawSignal(strip, picture, { signal: "x", plot });
    if (cursor) drawStep(strip, cursor, color("cursor"));
  });
}

/** @param {string[][]} keys Each with what it does. */
export function startHelp(keys) {
  const dialog = byId("help", HTMLDialogElement);
  fill(
    dialog,
    html("div", { class: "heading" }, html("h2", {}, "How to read this page"), html("button", { type: "button", class: "chip", click: () => dialog.close() }, "Close")),
    html("p", {}, INTRODUCTION),
    html("ul", {}, ...EXAMPLES.map(({ text }) => html("li", {}, html("canvas", { "aria-hidden": "true" }), text))),
    html("h2", {}, "Mouse and keys"),
    html("p", {}, POINTER),
    html("dl", {}, ...[...keys, ...IN_PANELS].map(([key, text]) => html("div", {}, html("dt", {}, html("kbd", {}, key)), html("dd", {}, text)))),
  );
}
