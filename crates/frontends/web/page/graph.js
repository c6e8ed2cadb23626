// Linked objects as boxes and arrows. Each box stands to the right of the first one that points at it.

import { byId, classes, emptyNote, fill, grouped, html, svg } from "./dom.js";
import { ask, model, on, oneAtATime } from "./model.js";
import { isNoArguments } from "./rows.js";
import { isJustWritten, valueButton } from "./variables.js";

const MOST_BOXES = 80;
const MOST_PARTS = 10;
const [WIDTH, LINE, ACROSS, DOWN, MARGIN] = [140, 20, 44, 14, 14];

/** @typedef {{ object: HeapObject, parts: Part[], path: string, children: Box[], x: number, y: number }} Box */

/** How many lines come before a box's parts. @param {HeapObject} object */
const headingLines = ({ description }) => (description ? 2 : 1);

/** @param {Box} box */
const heightOf = ({ object, parts }) => LINE * (headingLines(object) + parts.length + Number(object.size > parts.length)) + 2;

/** The boxes by object, with the variables' own under "". @param {Record<string, HeapObject>} objects @param {Part[]} variables */
function arrange(objects, variables) {
  const boxOf = (/** @type {HeapObject} */ object, /** @type {string} */ path, /** @type {number} */ x) =>
    /** @type {Box} */ ({ object, parts: path ? object.parts.slice(0, MOST_PARTS) : object.parts, path, children: [], x, y: 0 });
  const root = boxOf({ name: "variables", description: null, size: variables.length, parts: variables }, "", MARGIN);
  const boxes = new Map([["", root]]);
  for (const box of boxes.values()) {
    for (const { object: id, path } of box.parts) {
      if (!id || !objects[id] || boxes.has(id)) continue;
      box.children.push(boxOf(objects[id], box.path + path, box.x + WIDTH + ACROSS));
      boxes.set(id, box.children[box.children.length - 1]);
    }
  }
  /** The first free height in each column. @type {Map<number, number>} */
  const free = new Map();
  const place = (/** @type {Box} */ box, /** @type {number} */ least) => {
    box.y = Math.max(least, free.get(box.x) ?? 0);
    free.set(box.x, box.y + heightOf(box) + DOWN);
    box.children.forEach((child) => place(child, box.y));
  };
  place(root, MARGIN);
  return boxes;
}

/** A curve to a box's title: to its left edge, or for a link that leads back, to its right. @param {Box} from @param {number} line @param {Box} to */
function arrow(from, line, to) {
  const [x, y, isOnward] = [from.x + WIDTH - 12, from.y + LINE * (headingLines(from.object) + line + 0.5) + 1, to.x > from.x];
  const [endX, endY, side] = [isOnward ? to.x : to.x + WIDTH, to.y + LINE / 2, isOnward ? -1 : 1];
  const curve = `M${x} ${y}C${x + 44} ${y} ${endX + side * 34} ${endY} ${endX + side * 5} ${endY}`;
  return svg(
    "g",
    { class: classes({ arrow: true, back: !isOnward, changed: isJustWritten(from.parts[line]) }) },
    svg("path", { d: curve }),
    svg("circle", { cx: x, cy: y, r: 3 }),
    svg("polygon", { points: `${endX},${endY} ${endX + side * 8},${endY - 4} ${endX + side * 8},${endY + 4}` }),
  );
}

/** @param {Box} box @param {Map<string, Box>} boxes */
function boxElement({ object, parts, path, x, y }, boxes) {
  const line = (/** @type {Part} */ part) =>
    html(
      "div",
      { class: classes({ item: true, changed: isJustWritten(part) }) },
      html("span", { class: "name", title: part.name }, part.name),
      !(part.object && boxes.has(part.object)) && valueButton(part, path + part.path),
    );
  const rest = object.size - parts.length;
  const element = html(
    "div",
    { class: classes({ box: true, roots: !path }), "data-path": path },
    html("div", { class: "title", title: path }, object.name),
    object.description && html("div", { class: "description", title: object.description }, object.description),
    ...parts.map(line),
    rest > 0 && html("div", { class: "item hint" }, `${grouped(rest)} more`),
  );
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px` });
  return element;
}

const show = oneAtATime(async () => {
  if (model.tab !== "objects") return;
  const { cursor } = model;
  const variables = cursor.variables.filter((one) => one.object && !isNoArguments(one.name, one)).toSorted((a, b) => Number(a.global) - Number(b.global));
  const objects = await ask("objects", { roots: variables.flatMap(({ object }) => object ?? []), most: MOST_BOXES, start: 0 });
  if (cursor !== model.cursor) return;
  if (variables.length === 0) return fill(byId("objects"), emptyNote("No variable refers to an object at this step."));
  const boxes = arrange(objects, variables);
  const all = [...boxes.values()];
  const arrows = all.flatMap((box) =>
    box.parts.flatMap(({ object }, line) => {
      const target = object && boxes.get(object);
      return target ? [arrow(box, line, target)] : [];
    }),
  );
  const size = { width: Math.max(...all.map(({ x }) => x)) + WIDTH + ACROSS, height: Math.max(...all.map((box) => box.y + heightOf(box))) + MARGIN };
  fill(byId("objects"), ...all.map((box) => boxElement(box, boxes)), svg("svg", { ...size, "aria-hidden": "true" }, ...arrows));
});

export const startGraph = () => on(["cursor", "tab"], show);
