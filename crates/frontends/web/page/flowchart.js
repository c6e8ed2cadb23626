// Draws a function's flowchart, with one call's path lit and a count on each edge.

import { goTo } from "./actions.js";
import { color } from "./canvas.js";
import { classes, cut, grouped, shortName, svg } from "./dom.js";
import { GUTTER, LINE_HEIGHT, layOut } from "./flowchart-layout.js";

const LONGEST_LABEL = 28;
/** A statement wraps to the room that it has, within these numbers of characters, and is cut after some rows. */
const [NARROWEST_TEXT, WIDEST_TEXT, MOST_ROWS] = [26, 70, 3];
/** About what a level of depth takes, and what the edges on the right do, in pixels. */
const [LEVEL_ROOM, LANE_ROOM] = [68, 120];
const [TEXT_MARGIN, POINT, CORNER] = [10, 8, 6];

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @typedef {ChartEdge & { count: EdgeCount, isLit: boolean, isThrow: boolean }} CountedEdge */

/** @param {string} text @param {string} font As in `causes.css`. */
function widthOf(text, font) {
  ruler.font = font;
  return Math.ceil(ruler.measureText(text).width);
}

/** @param {string} text @param {number} most Characters in a row. */
function wrapped(text, most) {
  const rows = [];
  let rest = text;
  while (rest.length > most && rows.length < MOST_ROWS - 1) {
    const start = rest.slice(0, most + 1);
    // The loosest joint that leaves the row at least a third full.
    const joints = [/^.*(?= (&&|\|\||\?) )/, /^.*(,| =)(?= )/, /^.*(?= )/, /^.*(\(|(?=\.))/].map((joint) => joint.exec(start)?.[0].length ?? 0);
    const end = joints.find((length) => length > most / 3) ?? most;
    rows.push(rest.slice(0, end));
    rest = ` ${rest.slice(end).trimStart()}`;
  }
  return [...rows, cut(rest, most)];
}

/** `12×`, or `≥ 12×` if there may be more. @param {number} times @param {unknown} mayBeMore */
export const timesText = (times, mayBeMore) => `${mayBeMore ? "≥ " : ""}${grouped(times)}×`;

/** @param {Flowchart} chart @param {Counts} counts @param {Counts | undefined} lit @returns {CountedEdge[]} */
function edgesOf(chart, counts, lit) {
  const plain = chart.edges.map((edge, index) => {
    const label = edge.to === null ? [edge.label, "returns"].filter(Boolean).join(": ") : edge.label;
    return { ...edge, label, count: counts.edges[index], isLit: (lit?.edges[index].times ?? 0) > 0, isThrow: false };
  });
  const thrown = counts.throws.map(({ from, to, times, first }) => {
    const isLit = Boolean(lit?.throws.some((other) => other.from === from && other.to === to));
    return { from, to, label: "throws", count: { times, first, unsure: 0 }, isLit, isThrow: true };
  });
  return [...plain, ...thrown];
}

/** @param {string} label @param {() => unknown} act @returns {import("./dom.js").Attributes} */
const asButton = (label, act) => ({ role: "button", tabindex: 0, "aria-label": label, click: act, keydown: (event) => event.key === "Enter" && act() });

/** A line through some points, with round corners. @param {number[][]} points */
function roundedPath(points) {
  const toward = (/** @type {number[]} */ from, /** @type {number[]} */ to) => {
    const share = Math.min(0.5, CORNER / (Math.hypot(to[0] - from[0], to[1] - from[1]) || 1));
    return from.map((own, axis) => own + (to[axis] - own) * share);
  };
  const corners = points.slice(1, -1).map((point, index) => `L${toward(point, points[index])}Q${point} ${toward(point, points[index + 2])}`);
  return `M${points[0]}${corners.join("")}L${points.at(-1)}`;
}

/** @param {CountedEdge} edge @param {string} text @param {import("./flowchart-layout.js").Route} route @param {Flowchart} chart */
function edgeElement({ from, to, count, isLit, isThrow }, text, { points, label: [x, y] }, chart) {
  const [before, end] = points.slice(-2);
  const angle = (Math.atan2(end[1] - before[1], end[0] - before[0]) * 180) / Math.PI;
  const nameOf = (/** @type {number | null} */ node, /** @type {number} */ place) => (node === null ? "the end" : node === 0 ? "the start" : `line ${chart.nodes[node].lines.at(place)?.line}`);
  const sentence = `${nameOf(from, -1)} to ${nameOf(to, 0)}: ${text}`;
  const { first } = count;
  const doubt = count.unsure > 0 ? `\nWhich way ${grouped(count.unsure)} more went is not known.` : "";
  return svg(
    "g",
    { class: classes({ edge: true, lit: isLit, unused: count.times === 0, thrown: isThrow }), "aria-label": sentence, ...(first !== null && asButton(sentence, () => goTo(first))) },
    svg("title", {}, sentence + doubt),
    svg("path", { d: roundedPath(points) }),
    svg("polygon", { points: "0,0 -7,-3.5 -7,3.5", transform: `translate(${end}) rotate(${angle})` }),
    svg("text", { x, y }, text),
  );
}

/**
 * When a line first ran, or Infinity. One step may pass several nodes, so its site's first step counts only once its node has been entered.
 * @param {NodeLine} line @param {CountedEdge[]} entering @param {Counts} counts
 */
function firstStepOf({ sites }, entering, counts) {
  const entered = Math.min(...entering.flatMap(({ count }) => count.first ?? []));
  const steps = sites.flatMap((site) => counts.first_steps[site] ?? []).filter((step) => step >= entered || entering.length === 0);
  return steps.length > 0 ? Math.min(...steps) : entered;
}

/** @param {ChartNode["kind"]} kind @param {import("./flowchart-layout.js").Box} box */
function outline(kind, { x, y, width, height }) {
  if (kind !== "decision") return svg("rect", { class: "shape", x, y, width, height, rx: kind === "start" ? height / 2 : 4 });
  const [right, middle, bottom] = [x + width, y + height / 2, y + height];
  return svg("polygon", { class: "shape", points: `${x},${middle} ${x + POINT},${y} ${right - POINT},${y} ${right},${middle} ${right - POINT},${bottom} ${x + POINT},${bottom}` });
}

/**
 * @param {Flowchart} chart
 * @param {Counts} counts
 * @param {Counts | undefined} lit The counts of the call whose path is lit.
 * @param {(line: number) => unknown} whyNot Asks why a line did not run.
 * @param {number} room The width to fit, if that can be done.
 */
export function flowchart(chart, counts, lit, whyNot, room) {
  const edges = edgesOf(chart, counts, lit);
  const labels = edges.map(({ label, count }) => `${cut(label, LONGEST_LABEL)} ${timesText(count.times, counts.caveat || count.unsure)}`.trim());
  const font = `12px ${color("mono")}`;
  const rowsOf = (/** @type {ChartNode} */ node, /** @type {NodeLine} */ line) => {
    const fitting = Math.floor(((room - GUTTER - node.depth * LEVEL_ROOM - LANE_ROOM) * 100) / widthOf("0".repeat(100), font));
    return wrapped(node.kind === "start" ? shortName(line.text) : line.text, Math.max(NARROWEST_TEXT, Math.min(WIDEST_TEXT, fitting)));
  };
  /** By node and by line, the rows of its text. */
  const texts = chart.nodes.map((node) => node.lines.map((line) => rowsOf(node, line)));
  const marginOf = (/** @type {ChartNode} */ { kind }) => TEXT_MARGIN + (kind === "statements" ? 0 : 4);
  const sizes = chart.nodes.map((node, index) => {
    const rows = texts[index].flat();
    return { depth: node.depth, lines: rows.length, width: Math.max(...rows.map((row) => widthOf(row, font))) + 2 * marginOf(node) };
  });
  const links = edges.map(({ from, to }, index) => ({ from, to, labelWidth: widthOf(labels[index], `600 11px ${color("sans")}`) }));
  const { boxes, routes, width, height } = layOut(sizes, links);

  const nodeElement = (/** @type {ChartNode} */ node, /** @type {number} */ index) => {
    const box = boxes[index];
    const touching = edges.filter(({ from, to }) => from === index || to === index);
    const mayHaveRun = Boolean(counts.caveat) || touching.some(({ count }) => count.times + count.unsure > 0);
    const lineElement = (/** @type {NodeLine} */ line, /** @type {number} */ place) => {
      const y = box.y + (box.height - sizes[index].lines * LINE_HEIGHT) / 2 + texts[index].slice(0, place).flat().length * LINE_HEIGHT;
      const rows = texts[index][place];
      const first = firstStepOf(line, place === 0 ? touching.filter(({ to }) => to === index) : [], counts);
      const hasRun = mayHaveRun && Number.isFinite(first);
      const button = hasRun ? asButton(line.text, () => goTo(first)) : node.kind !== "start" && !counts.caveat && asButton(line.text, () => whyNot(line.line));
      return svg(
        "g",
        { class: "node-line", "data-sites": line.sites.join(" "), ...button },
        svg("title", {}, line.text + (button && !hasRun ? "\nIt did not run. Click to see why not." : "")),
        svg("rect", { x: box.x + marginOf(node) - 6, y, width: box.width - 2 * marginOf(node) + 12, height: rows.length * LINE_HEIGHT, rx: 3 }),
        svg("text", { class: "line-number", x: GUTTER - 10, y: y + LINE_HEIGHT / 2 }, line.line > 0 && String(line.line)),
        svg("text", { class: "code" }, ...rows.map((row, number) => svg("tspan", { x: box.x + marginOf(node), y: y + (number + 0.5) * LINE_HEIGHT }, row))),
      );
    };
    const look = classes({ node: true, [node.kind]: true, lit: touching.some(({ isLit }) => isLit), unused: !mayHaveRun });
    return svg("g", { class: look }, outline(node.kind, box), ...node.lines.map(lineElement));
  };
  // Edges that share a line are drawn with the lit one on top.
  const order = [...edges.keys()].sort((a, b) => Number(edges[a].isLit) - Number(edges[b].isLit));
  return svg("svg", { width, height }, ...order.map((index) => edgeElement(edges[index], labels[index], routes[index], chart)), ...chart.nodes.map(nodeElement));
}
