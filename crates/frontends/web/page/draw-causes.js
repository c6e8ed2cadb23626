// An explanation on the timeline: a lane for each thing that it names, a dot where each cause took effect, and an arrow
// from each cause to what it led to.

import { goToCause, shownRows } from "./cause-tree.js";
import { byId, classes, fill, grouped, shortName, svg } from "./dom.js";
import { model } from "./model.js";

/** The causes that are further from the symptom share the last lane. If they are many, it has only those behind the picked one. */
const MOST_LANES = 9;
const MOST_SHARING = 6;
const MOST_DOTS = 120;
const DOT_RADIUS = 4.5;

/** @typedef {{ cause: ChainedCause, row: OutlineRow, lane: CauseLane, time: number }} Dot Its time is in steps. */

/** The waveform of the variable that a path starts with. @param {ChainedCause} cause @param {string | null | undefined} reader */
function signalOf({ path, thread }, reader) {
  if (model.signals.has(path) && path.includes(".")) return path;
  if (!/^[\p{L}_$][\p{L}\p{N}_$]*(\.[\p{L}\p{N}_$]+|\[.*\])*$/u.test(path)) return undefined;
  const prefix = thread === model.run.threads[0] ? "" : `${thread}/`;
  const owner = reader?.replace(/\.[^.]*$/, "");
  const named = (/** @type {string} */ name) => [`${prefix}${reader}.${name}`, `${owner}.${name}`, name].find((signal) => model.signals.has(signal));
  // An index may be an expression, whose value has changed since.
  return named(path.replace(/\[.*/, "")) ?? (path.includes("[") ? named(path.replace(/[.[].*/, "")) : undefined);
}

/** The dots of the rows that the tree shows, nearest to the symptom first. @returns {Dot[]} */
function dots(explained = model.tab === "explain" ? model.explained : undefined) {
  if (!explained || !model.run.counted) return [];
  const rows = shownRows(explained).sort((a, b) => a.depth - b.depth).slice(0, MOST_DOTS).map(({ row }) => row);
  const causes = new Map(rows.flatMap(({ chain }) => chain.map((cause) => [cause.id, cause])));
  /** @type {Map<string, CauseLane>} */
  const lanes = new Map();
  /** @type {CauseLane} */
  const others = { lane: "cause", title: "others" };
  const laneOf = (/** @type {ChainedCause} */ cause, /** @type {OutlineRow} */ row) => {
    const reader = cause.parent === null ? explained.reader : causes.get(cause.parent)?.function;
    const signal = row.relation === "data" ? signalOf(cause, reader) : undefined;
    const title = signal ? (model.signals.get(signal)?.label ?? signal) : cause.path || row.label;
    const key = signal ?? ` ${title}`;
    const isTaken = [...lanes.values()].some((other) => other.title === title);
    if (!lanes.has(key) && lanes.size < MOST_LANES - 1) lanes.set(key, { lane: "cause", title: isTaken && reader ? `${title} in ${shortName(reader)}` : title, signal });
    return lanes.get(key) ?? others;
  };
  const dotOf = (/** @type {ChainedCause} */ cause, /** @type {OutlineRow} */ row) => {
    const lane = laneOf(cause, row);
    // A waveform changes at the end of the step that writes it.
    const time = cause.given_step === undefined ? (cause.step ?? 0) + 0.5 : cause.given_step + (lane.signal ? 1 : 0.5);
    return { cause, row, lane, time };
  };
  const all = rows.flatMap((row) => row.chain.filter(({ step }) => step !== null).map((cause) => dotOf(cause, row)));
  if (all.filter(({ lane }) => lane === others).length <= MOST_SHARING) return all;
  const way = wayToSymptom(all);
  return all.filter(({ lane, cause }) => lane !== others || way.has(cause.id));
}

/** @param {Explained} explained */
export const timesOfCauses = (explained) => dots(explained).map(({ time }) => time);

export const causeLanes = () => [...new Set(dots().map(({ lane }) => lane))];

/** The causes between the picked row and the symptom. @param {Dot[]} all */
function wayToSymptom(all) {
  const parents = new Map(all.map(({ cause }) => [cause.id, cause.parent]));
  const way = new Set();
  let id = all.findLast(({ row }) => row.id === model.explained?.picked)?.cause.id ?? null;
  for (; id !== null; id = parents.get(id) ?? null) way.add(id);
  return way;
}

/** A curve that stops short of its end's dot. @param {number[]} from @param {number[]} to */
function arrow([x, y], [endX, endY]) {
  // It bows, so that it does not lie on a waveform or along a lane.
  const bend = y === endY ? [(x + endX) / 2, y - 22] : x === endX ? [x + 14, (y + endY) / 2] : [x + (endX - x) * 0.75, y + (endY - y) * 0.15];
  const angle = Math.atan2(endY - bend[1], endX - bend[0]);
  const tip = [endX - Math.cos(angle) * (DOT_RADIUS + 1), endY - Math.sin(angle) * (DOT_RADIUS + 1)];
  return [
    svg("path", { d: `M${x} ${y}Q${bend} ${tip}` }),
    svg("polygon", { points: "0,0 -7,-3.5 -7,3.5", transform: `translate(${tip}) rotate(${(angle * 180) / Math.PI})` }),
  ];
}

/**
 * @param {Strip} strip The whole canvas.
 * @param {Placed[]} layout
 * @param {number} scrolled How far the rows are scrolled.
 * @param {number} pinned The height of the lanes that cover them.
 */
export function drawCauses({ view, width, height }, layout, scrolled, pinned) {
  const all = dots();
  const { explained } = model;
  if (!explained || all.length === 0) return fill(byId("wave-causes"));
  const placed = layout.filter(({ item }) => "lane" in item && item.lane === "cause");
  const lanes = [...new Set(all.map(({ lane }) => lane))];
  const pointOf = (/** @type {Dot} */ { time, lane }) => {
    const { top = 0, height: tall = 0 } = placed[lanes.indexOf(lane)] ?? {};
    const x = ((time - view.from) / (view.to - view.from)) * width;
    return [Math.max(-width, Math.min(2 * width, x)), top + tall / 2 - scrolled];
  };
  const byCause = new Map(all.map((dot) => [dot.cause.id, dot]));
  const way = wayToSymptom(all);
  const look = (/** @type {Dot} */ { cause, row }) => ({ [cause.id === row.id ? row.relation : "data"]: true, unsure: !row.sure, lit: way.has(cause.id), dim: way.size > 1 && !way.has(cause.id) });
  const arrows = all.flatMap((dot) => {
    const effect = byCause.get(dot.cause.parent ?? -1);
    if (!effect || String(pointOf(dot)) === String(pointOf(effect))) return [];
    const label = `${dot.lane.title} at step ${dot.cause.step} to ${effect.lane.title} at step ${effect.cause.step}`;
    return [svg("g", { class: classes({ flow: true, ...look(dot) }), "aria-label": label }, ...arrow(pointOf(dot), pointOf(effect)))];
  });
  const circles = all.toReversed().map((dot) => {
    const [cx, cy] = pointOf(dot);
    const click = () => goToCause(explained, dot.row.id, dot.cause.step);
    const title = svg("title", {}, `${dot.row.label}\nStep ${grouped(dot.cause.step ?? 0)}, line ${dot.cause.line}`);
    return svg("circle", { class: classes({ ...look(dot), symptom: dot.cause.parent === null }), role: "button", cx, cy, r: DOT_RADIUS, "data-step": dot.cause.step ?? 0, click }, title);
  });
  byId("wave-causes").style.top = `${pinned}px`;
  fill(byId("wave-causes"), svg("svg", { width, height: height - pinned, viewBox: `0 ${pinned} ${width} ${height - pinned}` }, ...arrows, ...circles));
}
