// Draws one signal: as boxes of text, as a high or low line, or as a plot.

import { color, label, shade, xOf } from "./canvas.js";
import { compact } from "./dom.js";
import { entry, inView, lastAtOrBefore } from "./sorted.js";

/** @typedef {{ left: number, right: number, kind: Kind, text: string, extent: Segment[3] }} Span */

const NARROWEST_BOX = 3;
const MARGIN = 4;

/** What stands for a level that has no value. @type {Partial<Record<Kind, string>>} */
export const MEANINGS = {
  unassigned: "no value yet",
  idle: "its function is not running",
  unknown: "unknown: the recorder could not see it",
  busy: "changes too often to draw; zoom in",
};

/** A row's segments in pixels. Those that share a pixel become one. @param {Strip} strip @param {Picture} picture @param {string} signal */
export function spansOf(strip, picture, signal) {
  const all = entry(picture.rows, signal) ?? [];
  const [segments, end] = [inView(all, strip.view), all[lastAtOrBefore(all, strip.view.to) + 1]?.[0] ?? picture.to + 1];
  /** @type {Span[]} */
  const spans = [];
  segments.forEach(([step, kind, text, extent], place) => {
    const [left, right, last] = [xOf(strip, step), xOf(strip, segments[place + 1]?.[0] ?? end), spans.at(-1)];
    if (!last || right - last.left > 1.5) return void spans.push({ left, right, kind, text, extent });
    const both = last.extent && extent && [Math.min(last.extent[0], extent[0]), Math.max(last.extent[1], extent[1])];
    Object.assign(last, { right, kind: "busy", extent: both ?? last.extent ?? extent });
  });
  return spans;
}

/** The least and greatest number in some spans. @param {Span[]} spans */
export function extentOf(spans) {
  let [low, high] = [Infinity, -Infinity];
  for (const { extent } of spans) if (extent) [low, high] = [Math.min(low, extent[0]), Math.max(high, extent[1])];
  return [low, high];
}

/** @param {Strip} strip @param {Picture} picture @param {SignalRow} row @param {Kind} [usual] The kind that it mostly holds. */
export function drawSignal(strip, picture, row, usual) {
  const { pen, top, height } = strip;
  const fault = entry(picture.faults, row.signal);
  if (fault) {
    pen.fillStyle = color("faint");
    return label(strip, fault, 0, strip.width, top + height / 2);
  }
  // Between its samples a sketch is a guess, so it names no value.
  const spans = spansOf(strip, picture, row.signal).map((span) => (picture.provisional ? { ...span, text: "" } : span));
  const isBoolean = usual === "boolean" || spans.some(({ kind }) => kind === "boolean");
  const isLine = (/** @type {Span} */ span) => span.extent !== null && (row.plot || isBoolean);
  const ink = color(isBoolean ? "boolean" : usual && usual !== "unassigned" ? usual : "number");
  pen.save();
  pen.lineWidth = 1;
  // A sketch is paler than the real thing.
  pen.globalAlpha = picture.provisional ? 0.55 : 1;
  drawBoxes(strip, spans.filter((span) => !isLine(span)), ink);
  drawLine(strip, spans.filter(isLine), ink, isBoolean, picture.provisional);
  pen.restore();
  for (const [from, to] of inView(entry(picture.dimmed, row.signal) ?? [], strip.view)) {
    shade(strip, color("panel"), 0.45, xOf(strip, from), top + 1, xOf(strip, to) - xOf(strip, from), height - 2);
  }
}

/** Where room is short, an object's content says more than its type, or the name of its only field. @param {string} text */
const contentOf = (text) => text.replace(/^[\w$.]+\{(\w+: (?=[^,]*$))?/, "{");

/** @param {Strip} strip @param {Span[]} spans @param {string} ink */
function drawBoxes(strip, spans, ink) {
  const { pen } = strip;
  const [middle, reach] = [Math.round(strip.top + strip.height / 2) + 0.5, 9];
  for (const { left, right, kind, text } of spans) {
    if (kind === "unassigned" || kind === "idle") {
      pen.strokeStyle = color(kind === "idle" ? "line" : "faint");
      pen.setLineDash(kind === "idle" ? [] : [1, 4]);
      pen.stroke(new Path2D(`M${left} ${middle}H${right}`));
      pen.setLineDash([]);
    } else if (kind === "busy" || right - left < NARROWEST_BOX) {
      shade(strip, ink, 0.45, left, middle - reach, Math.max(1, right - left), 2 * reach);
    } else {
      const slant = Math.min(3, (right - left) / 2);
      const [inLeft, inRight] = [left + slant, right - slant];
      const box = new Path2D(
        `M${left} ${middle}L${inLeft} ${middle - reach}H${inRight}L${right} ${middle}L${inRight} ${middle + reach}H${inLeft}z`,
      );
      pen.strokeStyle = color(kind === "unknown" ? "bad" : kind);
      pen.fillStyle = `${pen.strokeStyle}22`;
      pen.fill(box);
      pen.stroke(box);
      pen.fillStyle = color("ink");
      const shown = kind === "object" && pen.measureText(text).width > right - left - 4 ? contentOf(text) : text;
      label(strip, kind === "unknown" ? "?" : shown, left + 1, right - 1, middle + 0.5, kind === "number");
    }
  }
}

/** @param {Strip} strip @param {Span[]} spans @param {string} ink @param {boolean} isBoolean @param {boolean} isSketch */
function drawLine(strip, spans, ink, isBoolean, isSketch) {
  const { pen } = strip;
  const [low, high] = isBoolean ? [0, 1] : extentOf(spans);
  const [ceiling, floor] = [strip.top + MARGIN, strip.top + strip.height - MARGIN];
  const share = (/** @type {number} */ number) => (high > low ? (number / 2 - low / 2) / (high / 2 - low / 2) : 0.2);
  const yOf = (/** @type {number} */ number) => Math.round(floor - share(number) * (floor - ceiling));
  const [line, area] = [new Path2D(), new Path2D()];
  spans.forEach(({ left, right, kind, extent }, place) => {
    const [bottom, y] = (extent ?? [0, 0]).map(yOf);
    area.rect(left, bottom, right - left, floor - bottom);
    if (kind === "busy") return shade(strip, ink, 0.55, left, y - 0.75, Math.max(1, right - left), bottom - y + 1.5);
    const before = spans[place - 1];
    if (before?.right === left && before.kind !== "busy") line.lineTo(left, y);
    else line.moveTo(left, y);
    line.lineTo(right, y);
  });
  [pen.strokeStyle, pen.lineWidth, pen.lineJoin] = [ink, 1.5, "round"];
  pen.fillStyle = `${pen.strokeStyle}${isBoolean ? "38" : "22"}`;
  pen.fill(area);
  pen.stroke(line);
  const hasBounds = !isBoolean && high > low && spans.some(({ kind }) => kind === "busy") && !isSketch;
  const bounds = hasBounds ? `${compact(low)} to ${compact(high)}` : "";
  const boundsWidth = hasBounds ? pen.measureText(bounds).width + 10 : 0;
  pen.fillStyle = color(isBoolean ? "soft" : "ink");
  for (const { left, right, kind, text, extent } of spans) {
    const y = yOf(extent?.[0] ?? 0);
    if (kind !== "busy") label(strip, text, Math.max(left, boundsWidth), right, y - ceiling > (floor - ceiling) * 0.45 ? y - 7 : y + 8.5, true);
  }
  if (hasBounds) {
    shade(strip, color("panel"), 0.85, 2, ceiling - 1, boundsWidth - 2, 14);
    [pen.fillStyle, pen.textAlign] = [color("soft"), "left"];
    pen.fillText(bounds, 6, ceiling + 6.5);
  }
}
