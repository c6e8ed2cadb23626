// Draws the lanes above the signals: calls and waits by thread, tests, exceptions and output.

import { color, label, shade, xOf } from "./canvas.js";
import { grouped, shortName } from "./dom.js";
import { model } from "./model.js";
import { inView, lastAtOrBefore } from "./sorted.js";

const CALL_HEIGHT = 17;
/** As in `lanes.rs`. */
export const DEEPEST_CALLS = 48;
const HUES = [215, 160, 32, 275, 340, 190, 95, 12];
const WAIT_COLORS = { waiting: "faint", blocked: "text", deadlocked: "bad" };
/** How near the pointer must be to a mark, in pixels. */
const REACH = 6;

/** The deepest stack seen on each thread, so that a lane keeps its height as the view moves. @type {Map<string, number>} */
const depths = new Map();

export const forgetDepths = () => depths.clear();

/** @param {string} thread @param {Lanes | null | undefined} lanes @param {number} room Levels are squeezed to fit it. */
export function callsHeight(thread, lanes, room) {
  const lane = lanes?.threads[thread];
  // Waits take the lowest level.
  const levels = lane ? lane.calls.length + Math.min(1, lane.waits.length) : 1;
  depths.set(thread, Math.max(depths.get(thread) ?? 1, levels));
  return Math.round(Math.min(Math.max(room, 2 * CALL_HEIGHT), (depths.get(thread) ?? 1) * CALL_HEIGHT)) + 9;
}

/** @param {Strip} strip @param {string} thread */
const levelHeight = (strip, thread) => (strip.height - 9) / (depths.get(thread) ?? 1);

/** @param {Strip} strip @param {Lane} lane @param {Lanes} lanes */
export function drawLane(strip, lane, lanes) {
  if (lane.lane === "calls") drawCalls(strip, lane.thread, lanes);
  else if (lane.lane === "tests") drawTests(strip);
  else drawMarks(strip, lanes[lane.lane], color(lane.lane === "throws" ? "bad" : "soft"));
}

/** @param {Strip} strip @param {number} from @param {number} to @param {number} y @param {number} height @param {string} fill */
function drawBar(strip, from, to, y, height, fill) {
  const [{ pen }, left, right] = [strip, xOf(strip, from), xOf(strip, to)];
  pen.fillStyle = fill;
  if (right - left < 4) return pen.fillRect(left, y, right - left, height);
  pen.beginPath();
  pen.roundRect(left, y, right - left - 1, height, 3);
  pen.fill();
}

/** @param {Strip} strip @param {string} thread @param {Lanes} lanes */
function drawCalls(strip, thread, lanes) {
  const [lane, height] = [lanes.threads[thread], levelHeight(strip, thread)];
  if (!lane) return;
  const bars = lane.calls.flatMap((calls, depth) =>
    inView(calls, strip.view).map(([from, to, callee, isSeveral]) => ({ from, to, callee, isSeveral, y: strip.top + 4 + depth * height })),
  );
  for (const { from, to, callee, isSeveral, y } of bars) {
    drawBar(strip, from, to, y, height - (height > 4 ? 1 : 0), `hsl(${HUES[callee % HUES.length]} ${color("call-tone")})`);
    // Stripes stand for calls that are each too short to draw.
    for (let x = xOf(strip, from) + 2; isSeveral && x < xOf(strip, to); x += 3) shade(strip, color("panel"), 0.75, Math.round(x), y, 1, height);
  }
  if (Object.keys(model.run.threads).length > 1) drawTurns(strip, lane);
  drawWaits(strip, lane, height);
  if (height < 11) return;
  strip.pen.fillStyle = color("ink");
  for (const { from, to, callee, isSeveral, y } of bars) {
    label(strip, shortName(lanes.functions[callee]) + (isSeveral ? ", many calls" : ""), xOf(strip, from), xOf(strip, to), y + height / 2);
  }
}

/** @param {Strip} strip @param {ThreadLane} lane @param {number} level The height of one. */
function drawWaits(strip, lane, level) {
  const y = strip.top + strip.height - 5 - level;
  for (const wait of inView(lane.waits, strip.view)) {
    const [from, to, kind] = wait;
    drawBar(strip, from, to, y, level - 1, color(WAIT_COLORS[kind]) + (kind === "waiting" ? "33" : "77"));
    strip.pen.fillStyle = color("ink");
    if (level >= 11) label(strip, waitText(wait), xOf(strip, from), xOf(strip, to), y + level / 2);
  }
}

/** @param {Wait} wait */
const waitText = ([, , kind, text]) => (kind === "deadlocked" ? `deadlock: ${text}` : text);

/** Calls are pale while their thread waits for its turn, and underlined while it runs. @param {Strip} strip @param {ThreadLane} lane */
function drawTurns(strip, lane) {
  let waitsFrom = 0;
  for (const [from, to] of [...inView(lane.running, strip.view), [Infinity, Infinity]]) {
    const [left, right] = [xOf(strip, from), xOf(strip, to)];
    shade(strip, color("panel"), 0.6, waitsFrom, strip.top + 1, Math.max(0, left - waitsFrom), strip.height - 2);
    shade(strip, color("accent"), 1, left, strip.top + strip.height - 4, Math.max(0.5, right - left), 2);
    waitsFrom = right;
  }
}

/** @param {Strip} strip */
function drawTests(strip) {
  for (const { name, from, to, outcome } of model.run.tests) {
    const tint = color(outcome === "pass" ? "boolean" : outcome === "fail" ? "bad" : "faint");
    drawBar(strip, from, to, strip.top + 4, strip.height - 8, `${tint}55`);
    strip.pen.fillStyle = color("ink");
    label(strip, `${outcome ?? "unfinished"}: ${shortName(name)}`, xOf(strip, from), xOf(strip, to), strip.top + strip.height / 2 + 0.5);
  }
}

/** @param {Strip} strip @param {Mark[]} all @param {string} ink */
function drawMarks(strip, all, ink) {
  const [{ pen }, marks, y] = [strip, inView(all, strip.view), strip.top + strip.height / 2];
  [pen.fillStyle, pen.textAlign] = [ink, "left"];
  marks.forEach(([step, , text], place) => {
    const x = Math.min(xOf(strip, step + 0.5), step < strip.view.to ? strip.width - 3 : Infinity);
    const room = (place + 1 < marks.length ? xOf(strip, marks[place + 1][0]) : strip.width) - x - 12;
    pen.fill(new Path2D(`M${x} ${y - 5}l4 5l-4 5l-4 -5z`));
    const width = Math.min(room, pen.measureText(text).width + 4);
    if (x > 0) label(strip, text.replaceAll("\n", " "), x + 6, x + 6 + width, y + 0.5);
  });
}

/**
 * What a lane shows under the pointer, and the step that a click there means.
 * @param {Strip} strip @param {Lane} lane @param {Lanes} lanes @param {number} step @param {number} y
 * @returns {{ text: string, step: number, group?: string } | undefined}
 */
export function pointedAt(strip, lane, lanes, step, y) {
  if (lane.lane === "calls") {
    const calls = lanes.threads[lane.thread]?.calls[Math.floor((y - strip.top - 4) / levelHeight(strip, lane.thread))] ?? [];
    const call = calls[lastAtOrBefore(calls, step)];
    const waits = lanes.threads[lane.thread]?.waits ?? [];
    const wait = waits[lastAtOrBefore(waits, step)];
    const callee = call && step < call[1] ? lanes.functions[call[2]] : undefined;
    const lines = [callee && callee + (call[3] ? ": many calls, each too short to draw" : ""), wait && step < wait[1] && waitText(wait)];
    const text = lines.filter(Boolean).join("\n");
    const group = callee && (lane.thread === "0" ? callee : `${model.run.threads[lane.thread]}/${callee}`);
    return text ? { text, step, group } : undefined;
  }
  if (lane.lane === "tests") {
    const test = model.run.tests.findLast(({ from, to }) => from <= step && step < to);
    return test && { text: `${test.name}: ${test.outcome ?? "unfinished"}`, step };
  }
  const [marks, distance] = [lanes[lane.lane], (/** @type {Mark} */ [at]) => Math.abs(xOf(strip, at + 0.5) - xOf(strip, step))];
  const place = lastAtOrBefore(marks, step);
  const [mark] = marks.slice(Math.max(0, place), place + 2).sort((a, b) => distance(a) - distance(b));
  if (!mark || distance(mark) > REACH) return undefined;
  return { text: mark[2] + (mark[1] > 1 ? `  (and ${grouped(mark[1] - 1)} more)` : ""), step: mark[0] };
}
