// An array as bars at the cursor, and as a heat map over the steps in view. Each element is a signal.

import { goTo, needValues } from "./actions.js";
import { color, label, onResize, prepare, shade, stepUnder } from "./canvas.js";
import { byId, compact, emptyNote, fill, grouped, html, setOptions } from "./dom.js";
import { extentOf, spansOf } from "./draw-signals.js";
import { drawStep } from "./draw-time.js";
import { gridPanel, showGrid } from "./grid.js";
import { indexVariables } from "./index-variables.js";
import { isExported, model, on, partsOf, signalOf } from "./model.js";
import { Pictures, columnAround } from "./pictures.js";
import { entry, lastAtOrBefore } from "./sorted.js";
import { panByDrag, zoomByWheel } from "./wave-pointer.js";

const MOST_BARS = 128;
const MOST_HEAT_ROWS = 64;
const HEAT_COLUMN_WIDTH = 3;
/** From low to high. It darkens steadily, so it reads without colour too. */
const RAMP = [[250, 232, 150], [110, 200, 160], [50, 145, 195], [72, 62, 165]];

const [bars, heat] = [html("canvas", { id: "bars", role: "img" }), html("canvas", { id: "heat", "aria-hidden": "true" })];
const [choice, note, heatNote] = [html("select", { "aria-label": "Array" }), html("span", { class: "hint" }), html("span", { class: "hint" })];
const body = html("div", { class: "halves" }, html("div", { class: "controls" }, choice, note), html("div", { class: "controls" }, heatNote), bars, heat, gridPanel);
const nothing = emptyNote("This run has no array of numbers. Objects shows its other collections.");
const pictures = new Pictures(draw);
let [pinned, shown] = ["", ""];
/** @type {SignalInfo[]} */
let arrays = [];
/** @type {Set<string>} */
const seenAtCursor = new Set();
/** @type {Set<string>} */
const pointedInto = new Set();
/** @type {Set<string>} */
const grids = new Set();
/** @type {Map<string, Set<string>>} */
const keysSeen = new Map();
/** The bars' texts at this moment and at the one before. */
let texts = { moment: -1, now: new Map(), before: new Map() };
/** @type {string[]} */
let heatRows = [];

/** Whether it is an array of arrays of plain values. @param {string} signal */
function isGrid(signal) {
  const variable = model.cursor.variables.find((one) => signalOf(one) === signal);
  const isPlain = (/** @type {SignalInfo} */ { indexed, kind }) => indexed && kind !== "object";
  if (variable?.object && /^\[\[[^[{]/.test(variable.text)) grids.add(signal);
  else if (!grids.has(signal) && partsOf(signal).some((row) => row.indexed && row.name.endsWith("[0]") && partsOf(row.name).some(isPlain))) grids.add(signal);
  return grids.has(signal);
}

export function numberArrays() {
  const parents = new Set(model.run.signals.filter(({ indexed, kind }) => indexed && ["number", "boolean"].includes(kind)).map(({ parent }) => parent));
  // A long run's signals are sampled, and that can miss an array which the cursor now sees.
  for (const variable of model.cursor.variables) if (variable.object && /^\[-?\d/.test(variable.text)) seenAtCursor.add(signalOf(variable));
  const holders = new Set([...parents].map((name) => model.signals.get(name ?? "")?.parent));
  const visible = new Set(model.cursor.variables.filter(({ text }) => text.startsWith("[[")).map(signalOf));
  const isArray = (/** @type {string} */ name) => parents.has(name) || (!isExported && seenAtCursor.has(name));
  return model.run.signals.filter(({ name }) => isArray(name) || ((holders.has(name) || visible.has(name)) && isGrid(name)));
}

/** The array in the selected frame, or else the one shown before. */
function pick() {
  const seen = model.cursor.variables.toSorted((a, b) => Number(a.global) - Number(b.global)).map(signalOf);
  const names = arrays.map(({ name }) => name);
  return [pinned, ...seen, shown].find((name) => names.includes(name)) ?? names[0];
}

/** @param {number} share */
function tint(share) {
  const place = Math.max(0, Math.min(0.9999, share)) * (RAMP.length - 1);
  const [from, to] = RAMP.slice(Math.floor(place));
  return `rgb(${from.map((channel, index) => channel + (to[index] - channel) * (place % 1)).join(" ")})`;
}

/** Evenly spaced indexes. @param {number} size @param {number} most */
function indexes(size, most) {
  const stride = Math.ceil(size / most);
  return Array.from({ length: Math.ceil(size / stride) || 0 }, (_, place) => place * stride);
}

/** A map's keys in order, as far as they have been seen. An array has none. @param {string} signal */
function keysOf(signal) {
  const listed = partsOf(signal).flatMap(({ name }) => /\[(-?\d+)\]$/.exec(name)?.[1] ?? []);
  const now = entry(model.values, signal)?.keys;
  if (!now && !keysSeen.has(signal) && listed.every((key, index) => key === String(index))) return undefined;
  const keys = new Set([...(now ?? []), ...listed, ...(keysSeen.get(signal) ?? [])].slice(0, 2 * MOST_BARS));
  keysSeen.set(signal, keys);
  return [...keys].slice(0, MOST_BARS).sort((a, b) => Number(a) - Number(b));
}

function draw() {
  if (model.tab !== "array") {
    pictures.rest();
    return needValues("array", []);
  }
  [body.hidden, nothing.hidden] = [arrays.length === 0, arrays.length > 0];
  if (arrays.length === 0) return;
  shown = pick();
  setOptions(choice, [["", `Auto: ${shown}`], ...arrays.map(({ name }) => /** @type {[string, string]} */ ([name, name]))], pinned);
  bars.hidden = heat.hidden = grids.has(shown);
  gridPanel.hidden = !grids.has(shown);
  if (grids.has(shown)) {
    note.textContent = "";
    heatNote.textContent = isExported ? "Yellow has just been written" : "The statement at the cursor writes what is orange, and reads what is blue";
    needValues("array", [shown]);
    return showGrid(shown);
  }
  const parts = model.run.signals.filter(({ parent }) => parent === shown).length;
  const keys = keysOf(shown);
  const size = keys?.length ?? (isExported ? parts : Math.max(model.signals.get(shown)?.size ?? 0, entry(model.values, shown)?.size ?? 0));
  const sampled = (/** @type {number} */ most) => indexes(size, most).map((index) => keys?.[index] ?? String(index));
  const [places, element] = [sampled(MOST_BARS), (/** @type {string} */ key) => `${shown}[${key}]`];
  needValues("array", [shown, ...places.map(element)]);
  heatRows = sampled(MOST_HEAT_ROWS).map(element);
  const strip = prepare(heat, model.view);
  pictures.want(model.view, { signals: heatRows, columns: Math.ceil(strip.width / HEAT_COLUMN_WIDTH), lanes: false });
  const rows = heatRows.map((signal) => (pictures.latest ? spansOf(strip, pictures.latest, signal) : []));
  const readings = places.map((index) => entry(model.values, element(index))?.segment);
  const numbers = readings.flatMap((segment) => segment?.[3] ?? []);
  const [least, most] = extentOf(rows.flat());
  const [low, high] = [Math.min(least, ...numbers), Math.max(most, ...numbers)];
  drawHeat(strip, rows, low, high);
  drawBars(places, readings, low, high);
  const all = Math.max(model.signals.get(shown)?.size ?? 0, entry(model.values, shown)?.size ?? 0);
  note.textContent = places.length < size ? `1 in ${Math.ceil(size / MOST_BARS)} of ${grouped(size)}` : size < all ? `${keys ? "" : "the first "}${size} of ${grouped(all)}` : "";
  const scale = high >= low ? `; light is ${compact(low)}, dark is ${compact(high)}` : "";
  heatNote.textContent = `${pictures.latest?.provisional ? "Sketch over" : "Over"} time, a row for each element${scale}`;
}

/** @param {Strip} strip @param {ReturnType<spansOf>[]} rows @param {number} low @param {number} high */
function drawHeat(strip, rows, low, high) {
  const [{ pen }, height] = [strip, strip.height / rows.length];
  shade(strip, color("line"), 0.35, 0, 0, strip.width, strip.height);
  rows.forEach((spans, place) => {
    const [top, bottom] = [Math.round(place * height), Math.round((place + 1) * height) - (height > 12 ? 1 : 0)];
    for (const { left, right, kind, text, extent } of spans) {
      if (!extent) continue;
      const share = ((extent[0] + extent[1]) / 2 - low) / (high - low || 1);
      pen.fillStyle = tint(share);
      pen.fillRect(Math.round(left), top, Math.round(right) - Math.round(left), bottom - top);
      pen.fillStyle = share > 0.55 ? "#fff" : "#17202e";
      if (height > 12 && kind !== "busy" && !pictures.latest?.provisional) label(strip, text, left, right, (top + bottom) / 2 + 0.5, true);
    }
  });
  drawStep(strip, model.cursor.step, color("cursor"), 2);
}

/** @param {string[]} places @param {(Segment | undefined)[]} readings @param {number} low @param {number} high */
function drawBars(places, readings, low, high) {
  const strip = prepare(bars, model.view);
  const { pen, width, height } = strip;
  if (texts.moment !== model.cursor.moment) texts = { moment: model.cursor.moment, now: new Map(), before: texts.now };
  bars.ariaLabel = `${shown}: ${readings.flatMap((segment) => (segment?.[3] ? [segment[2]] : [])).join(", ")}`;
  if (!readings.some((segment) => segment?.[3])) {
    pen.fillStyle = color("soft");
    return label(strip, "no elements at this step", 0, width, height / 2);
  }
  const pitch = Math.min(64, width / places.length);
  const [start, gap] = [(width - pitch * places.length) / 2, pitch > 8 ? pitch * 0.1 : 0];
  const [bottom, top] = [Math.min(0, low), Math.max(0, high)];
  const pointing = indexVariables(shown, 0, true);
  // The room for pointers stays once there has been one, so that the bars do not jump.
  if (pointing.size > 0) pointedInto.add(shown);
  const floor = height - (pointedInto.has(shown) ? 32 : 18);
  const yOf = (/** @type {number} */ number) => floor - ((number - bottom) / (top - bottom || 1)) * (floor - 18);
  bars.dataset.pointers = places.flatMap((key) => pointing.get(key)?.map((name) => `${name}:${key}`) ?? []).join(" ");
  readings.forEach((segment, place) => {
    if (!segment?.[3]) return;
    const [text, [number], left, key] = [segment[2], segment[3], start + place * pitch, `${shown}[${places[place]}]`];
    const isChanged = texts.before.has(key) && texts.before.get(key) !== text;
    texts.now.set(key, text);
    pen.beginPath();
    pen.roundRect(left + gap, Math.min(yOf(number), yOf(0)) - 1, pitch - 2 * gap, Math.abs(yOf(number) - yOf(0)) + 1, Math.min(4, gap));
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [tint((number - low) / (high - low || 1)), color("cursor"), 2.5];
    pen.fill();
    if (isChanged && gap > 0) pen.stroke();
    pen.fillStyle = color(isChanged ? "cursor" : "ink");
    label(strip, text, left, left + pitch, Math.min(yOf(number), yOf(0)) - 9, true);
    pen.fillStyle = color("faint");
    label(strip, `[${places[place]}]`, left, left + pitch, floor + 10, true);
    const names = pointing.get(places[place]);
    [pen.fillStyle, pen.textAlign] = [color("cursor"), "center"];
    if (names) pen.fillText(`↑${names.join(",")}`, left + pitch / 2, floor + 24);
  });
}

/** @param {PointerEvent} event */
function describe(event) {
  const under = stepUnder(event, heat, model.view);
  const column = pictures.latest && columnAround(pictures.latest, under);
  const step = column?.[1] ?? Math.floor(under);
  const signal = heatRows[Math.floor((event.offsetY / heat.clientHeight) * heatRows.length)];
  const segments = (column && entry(pictures.latest?.rows, signal)) || [];
  const text = segments[lastAtOrBefore(segments, step)]?.[2];
  return `Step ${grouped(step)}\n${signal ?? ""}${text ? ` = ${text}` : ""}`;
}

export function startArray() {
  fill(byId("array"), body, nothing);
  on(["run", "cursor"], () => (arrays = numberArrays()));
  on(["run", "cursor", "view", "tab", "theme", "source"], draw);
  onResize(heat, draw);
  choice.addEventListener("change", () => ((pinned = choice.value), draw()));
  zoomByWheel(heat);
  panByDrag(heat, body, { click: (event) => goTo(stepUnder(event, heat, model.view)), describe });
}
