// Draws time itself: the ruler, the strip of the whole run, and the cursor, markers and hits over a picture.

import { color, shade, xOf } from "./canvas.js";
import { grouped } from "./dom.js";
import { model } from "./model.js";

/** The round steps to mark, far enough apart for their numbers. @param {Strip} strip */
function ticks({ view, width }) {
  const least = Math.max(1, ((view.to - view.from) / width) * (grouped(Math.ceil(view.to)).length * 7 + 26));
  const power = 10 ** Math.floor(Math.log10(least));
  const gap = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
  const first = Math.ceil(view.from / gap);
  return Array.from({ length: Math.max(0, Math.ceil(view.to / gap) - first) }, (_, tick) => (first + tick) * gap);
}

/** @param {Strip} strip */
export function drawGrid(strip) {
  for (const step of ticks(strip)) shade(strip, color("line"), 0.5, Math.round(xOf(strip, step)), 0, 1, strip.height);
}

/** One step's whole width, with a line through its middle. @param {Strip} strip @param {number} step @param {string} ink */
export function drawStep(strip, step, ink, thickness = 1.5) {
  const [left, right] = [xOf(strip, step), xOf(strip, step + 1)];
  shade(strip, ink, right - left > 60 ? 0.07 : 0.14, left, 0, right - left, strip.height);
  // In a wide step the line would cross out the text that it points at.
  const isWide = right - left > 10;
  for (const x of isWide ? [left, right - 1] : [(left + right - thickness) / 2]) {
    shade(strip, ink, isWide ? 0.8 : 1, x, 0, isWide ? 1 : thickness, strip.height);
  }
}

/** @param {Strip} strip @param {number} top @param {number} height @param {number} alpha */
function drawHits(strip, top, height, alpha) {
  const columns = new Set(model.hits.map((step) => Math.floor(xOf(strip, step + 0.5))));
  for (const x of columns) shade(strip, color("hit"), alpha, x - 1, top, 2, height);
}

/** @param {Strip} strip */
export function drawCursors(strip) {
  drawHits(strip, 0, strip.height, model.hits.length > 200 ? 0.04 : 0.15);
  for (const step of model.markers) drawStep(strip, step, color("object"), 1);
  if (model.difference !== undefined) drawStep(strip, model.difference, color("bad"));
  drawStep(strip, model.cursor.step, color("cursor"));
}

/** A flag's left side and its right. @param {Strip} strip @param {number} step @param {string} text */
function flagSpan(strip, step, text) {
  const width = strip.pen.measureText(text).width + 12;
  const left = Math.max(0, Math.min(strip.width - width, xOf(strip, step + 0.5) - width / 2));
  return [left, left + width];
}

/** @param {Strip} strip @param {number} step @param {string} text @param {string} fill */
export function drawFlag(strip, step, text, fill) {
  const [{ pen }, x] = [strip, xOf(strip, step + 0.5)];
  if (step + 1 <= strip.view.from || step >= strip.view.to) return;
  const [left, right] = flagSpan(strip, step, text);
  pen.fillStyle = fill;
  pen.fill(new Path2D(`M${x - 4} 19h8l-4 5z`));
  if (!text) return;
  pen.beginPath();
  pen.roundRect(left, 3, right - left, 17, 4);
  pen.fill();
  [pen.fillStyle, pen.textAlign] = [color("panel"), "center"];
  pen.fillText(text, (left + right) / 2, 12);
}

/** @param {Strip} strip @param {number[]} flagged Numbers that these steps' flags would cover are left out. */
export function drawScale(strip, flagged) {
  const { pen } = strip;
  for (const step of ticks(strip)) {
    const x = Math.round(xOf(strip, step));
    shade(strip, color("line"), 1, x, 6, 1, strip.height);
    [pen.fillStyle, pen.textAlign] = [color("soft"), "left"];
    const { width } = pen.measureText(grouped(step));
    const isCovered = flagged.some((flag) => Math.abs(xOf(strip, flag + 0.5) - x - 4 - width / 2) < width + 22);
    if (x + width + 4 < strip.width && !isCovered) pen.fillText(grouped(step), x + 4, 12);
  }
}

/** A marker's flag says how far it is from the cursor. @param {Strip} strip */
export function drawRuler(strip) {
  drawScale(strip, [model.cursor.step, model.difference ?? [], model.markers].flat());
  drawHits(strip, strip.height - 6, 6, 1);
  const taken = [flagSpan(strip, model.cursor.step, grouped(model.cursor.step))];
  if (model.difference !== undefined) taken.push(flagSpan(strip, model.difference, "≠"));
  model.markers.forEach((step, place) => {
    const distance = step - model.cursor.step;
    const isFree = (/** @type {string} */ text) => {
      const [left, right] = flagSpan(strip, step, text);
      return taken.every((other) => right < other[0] || left > other[1]);
    };
    // A flag that would cover another says less, or is only a point.
    const text = [`M${place + 1} ${distance < 0 ? "−" : "+"}${grouped(Math.abs(distance))}`, `M${place + 1}`].find(isFree) ?? "";
    if (text && step + 1 > strip.view.from && step < strip.view.to) taken.push(flagSpan(strip, step, text));
    drawFlag(strip, step, text, color("object"));
  });
  if (model.difference !== undefined) drawFlag(strip, model.difference, "≠", color("bad"));
  drawFlag(strip, model.cursor.step, grouped(model.cursor.step), color("cursor"));
}

/** The whole run as a slider, with the part that is on screen. @param {Strip} strip @param {Lanes | null | undefined} lanes */
export function drawOverview(strip, lanes) {
  const [{ pen, width, height }, x] = [strip, xOf(strip, model.cursor.step + 0.5)];
  const middle = height / 2;
  if (model.view.to - model.view.from < strip.view.to - strip.view.from) {
    const [left, right] = [xOf(strip, model.view.from), xOf(strip, model.view.to)];
    shade(strip, color("accent"), 0.22, Math.min(left, width - 4), 2, Math.max(4, right - left), height - 4);
  }
  shade(strip, color("line"), 1, 0, middle - 2, width, 4);
  shade(strip, color("cursor"), 0.5, 0, middle - 2, x, 4);
  for (const [step] of lanes?.output ?? []) shade(strip, color("faint"), 1, xOf(strip, step + 0.5) - 1, middle + 4, 2, 4);
  for (const [step] of lanes?.throws ?? []) shade(strip, color("bad"), 1, xOf(strip, step + 0.5) - 1, 3, 2, height - 6);
  for (const step of model.markers) shade(strip, color("object"), 1, xOf(strip, step + 0.5) - 1, 3, 2, height - 6);
  drawHits(strip, middle - 6, 12, 1);
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [color("cursor"), color("panel"), 2];
  pen.beginPath();
  pen.arc(Math.max(7, Math.min(width - 7, x)), middle, 7, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
}
