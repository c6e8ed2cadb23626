// What every drawing needs: a sharp canvas, the theme's colours, and steps as pixels.

import { soon } from "./model.js";

/** @type {Map<string, string>} */
const colors = new Map();

/** A property of `theme.css`. @param {string} name */
export function color(name) {
  const key = `${document.documentElement.dataset.theme} ${name}`;
  if (!colors.has(key)) colors.set(key, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
  return colors.get(key) ?? "";
}

/** Sizes and clears a canvas. @param {HTMLCanvasElement} canvas @param {View} view @returns {Strip} */
export function prepare(canvas, view) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${color("mono")}`;
  pen.textBaseline = "middle";
  return { pen, view, width, top: 0, height };
}

/** @param {Element} element @param {() => unknown} draw */
export const onResize = (element, draw) => new ResizeObserver(() => soon(draw)).observe(element);

/** A step's left edge. Far off screen it is brought near, where a canvas is still precise. @param {Strip} strip @param {number} step */
export const xOf = ({ view, width }, step) =>
  Math.max(-20, Math.min(width + 20, ((step - view.from) / (view.to - view.from)) * width));

/** @param {MouseEvent} event @param {Element} element @param {View} view */
export function stepUnder(event, element, view) {
  const { left, width } = element.getBoundingClientRect();
  return view.from + ((event.clientX - left) / width) * (view.to - view.from);
}

/** @param {Strip} strip @param {string} fill @param {number} alpha @param {[x: number, y: number, width: number, height: number]} box */
export function shade({ pen }, fill, alpha, ...box) {
  const before = pen.globalAlpha;
  [pen.fillStyle, pen.globalAlpha] = [fill, before * alpha];
  pen.fillRect(...box);
  pen.globalAlpha = before;
}

/**
 * Centres text in the part of a stretch that is on screen. What does not fit ends in a mark, or with
 * `isWhole` is left out, since part of a number is another number.
 * @param {Strip} strip @param {string} text @param {number} left @param {number} right @param {number} y
 */
export function label({ pen, width }, text, left, right, y, isWhole = false) {
  [left, right] = [Math.max(left, 0), Math.min(right, width)];
  if (right - left < 4) return;
  const fitting = Math.floor((right - left - 2) / pen.measureText("0").width);
  if (text.length > fitting && (isWhole || fitting < 4)) return;
  pen.textAlign = "center";
  pen.fillText(text.length > fitting ? `${text.slice(0, fitting - 1).replace(/…$/, "")}…` : text, (left + right) / 2, y, right - left);
}
