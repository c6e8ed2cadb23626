// Linked objects as boxes and arrows. The variables of every frame are tags on the boxes that they refer to.

import { byId, classes, emptyNote, fill, grouped, html, shortName, svg } from "./dom.js";
import { forgetPlaces, layOut } from "./graph-layout.js";
import { ask, model, on, oneAtATime } from "./model.js";
import { isNoArguments } from "./rows.js";
import { isJustWritten, valueButton } from "./variables.js";

const MOST_BOXES = 80;
const MOST_PARTS = 10;
const [LINE, TAG_ROOM, CHARACTER] = [19, 20, 7];
const [NARROWEST, WIDEST] = [76, 150];

/** @typedef {import("./graph-layout.js").Shape} Shape */
/** @typedef {Shape & { object: HeapObject, parts: Part[], path: string, isNamed: boolean, x: number, y: number }} Box `isNamed` is whether its path is an expression here. */

const nulls = html("span", { class: "nulls" });
const sheet = html("div", { class: "sheet" });

/** How many lines come before a box's parts. @param {HeapObject} object */
const headingLines = ({ description }) => (description ? 2 : 1);

/** @param {HeapObject} object @param {string} id @returns {Box} */
function boxOf(object, id) {
  const parts = object.parts.slice(0, MOST_PARTS);
  const lengths = parts.map((part) => part.name.length + 1 + (part.object ? 4 : Math.max(4, part.text.length)));
  const width = Math.max(NARROWEST, Math.min(WIDEST, 14 + CHARACTER * Math.max(object.name.length, object.description?.length ?? 0, ...lengths)));
  const height = TAG_ROOM + LINE * (headingLines(object) + parts.length + Number(object.size > parts.length)) + 2;
  return { id, object, parts, width, height, beside: [], below: undefined, path: "", isNamed: false, x: 0, y: 0 };
}

/**
 * Visits each box that some lead to once, with the box and the part that first lead to it.
 * @param {Box[]} starts @param {Map<string, Box>} boxes @param {Set<Box>} seen @param {(box: Box, from: Box, part: Part) => void} visit
 */
function walk(starts, boxes, seen, visit) {
  const waiting = [...starts];
  starts.forEach((box) => seen.add(box));
  for (const from of waiting) {
    for (const part of from.parts) {
      const box = boxes.get(part.object ?? "");
      if (!box || seen.has(box)) continue;
      seen.add(box);
      waiting.push(box);
      visit(box, from, part);
    }
  }
}

/** Gives each box its path, from the selected frame's variables where it can. @param {Pointer[]} pointers @param {Map<string, Box>} boxes */
function name(pointers, boxes) {
  const seen = new Set();
  for (const isNamed of [true, false]) {
    const starts = pointers.flatMap(({ depth, name: path, object }) => {
      const box = boxes.get(object ?? "");
      if (!box || box.path || isNamed !== [0, model.cursor.depth].includes(depth)) return [];
      return [Object.assign(box, { path, isNamed })];
    });
    walk(starts, boxes, seen, (box, from, part) => Object.assign(box, { path: from.path + part.path, isNamed: from.isNamed && !part.nameless }));
  }
}

/** Hangs each box from one that points at it, and returns those that hang from none. @param {Pointer[]} pointers @param {Map<string, Box>} boxes */
function forest(pointers, boxes) {
  const targets = new Set([...boxes.values()].flatMap(({ parts }) => parts.map(({ object }) => object)));
  const pointed = pointers.flatMap(({ object }) => boxes.get(object ?? "") ?? []);
  /** @type {Box[]} */
  const roots = [];
  const seen = new Set();
  // What nothing else points at is a structure's head.
  for (const box of [...pointed.filter(({ id }) => !targets.has(id)), ...pointed]) {
    if (seen.has(box)) continue;
    roots.push(box);
    walk([box], boxes, seen, (child, from) => from.beside.push(child));
  }
  const alike = (/** @type {Box} */ box) => box.beside.filter((child) => boxes.get(child.id)?.object.name === box.object.name);
  const sidesOf = (/** @type {Box} */ box) => ["left", "right"].flatMap((side) => box.parts.find((part) => part.name.toLowerCase().startsWith(side)) ?? []);
  const isRecord = (/** @type {Box} */ box) => box.parts.every(({ path }) => path.startsWith("."));
  const isBinary = (/** @type {Box} */ box) => sidesOf(box).length === 2 && sidesOf(box).every(({ kind }) => kind === "object" || kind === "word");
  // A list that is linked both ways has two children only where it is entered in its middle.
  const branches = (/** @type {Box} */ box) => alike(box).length > 1 && !box.parts.some((part) => /^(prev|next)/.test(part.name));
  const treeTypes = new Set([...boxes.values()].filter((box) => isRecord(box) && (isBinary(box) || branches(box))).map(({ object }) => object.name));
  for (const box of [...boxes.values()].filter(({ object }) => treeTypes.has(object.name))) {
    const children = alike(box);
    box.below = isBinary(box) ? sidesOf(box).map((side) => children.find(({ id }) => id === side.object)) : children;
    if (box.below[0] === box.below[1] && box.below.length === 2) box.below[1] = undefined;
    box.beside = box.beside.filter((child) => !box.below?.includes(child));
  }
  return roots;
}

/** A tree's link goes down to its child. Any other goes to the nearer side of its target's title. @param {Box} from @param {number} line @param {Box} to */
function arrow(from, line, to) {
  const isBranch = Boolean(from.below?.includes(to));
  const isBack = !isBranch && to.x <= from.x;
  const isLeftward = isBranch ? to.x + to.width / 2 < from.x + from.width / 2 : to.x + to.width < from.x;
  const x = isLeftward ? from.x : from.x + from.width;
  const y = from.y + TAG_ROOM + LINE * (headingLines(from.object) + line + 0.5) + 1;
  const top = to.y + TAG_ROOM;
  const side = isBack ? 1 : -1;
  // A branch comes down clear of its own box, as near to it as its child reaches.
  const end = isBranch ? [Math.max(to.x + 8, Math.min(to.x + to.width - 8, x + (isLeftward ? -18 : 18))), top] : [isBack ? to.x + to.width : to.x, top + LINE / 2];
  const out = x + (isLeftward ? -1 : 1) * (isBranch ? Math.max(10, Math.abs(end[0] - x)) : 26);
  const curve = isBranch ? `C${out} ${y} ${end[0]} ${y} ${end[0]} ${end[1] - 5}` : `C${out} ${y} ${end[0] + side * 30} ${end[1]} ${end[0] + side * 5} ${end[1]}`;
  return svg(
    "g",
    { class: classes({ arrow: true, changed: isJustWritten(from.parts[line]) }) },
    svg("path", { d: `M${x} ${y}${curve}` }),
    svg("circle", { cx: x, cy: y, r: 3 }),
    svg("polygon", { points: "0,0 -8,-4 -8,4", transform: `translate(${end}) rotate(${isBranch ? 90 : isBack ? 180 : 0})` }),
  );
}

/** A caller's variable is pale. @param {Pointer} pointer */
function tag({ depth, name: text }) {
  const isOwn = [0, model.cursor.depth].includes(depth);
  const frame = model.cursor.frames.find((one) => one.depth === depth);
  const title = depth === 0 ? text : `${text}, in ${shortName(frame?.name ?? "a call")} at depth ${depth}`;
  return html("span", { class: classes({ tag: true, own: isOwn }), title, "data-depth": depth }, text);
}

/** @param {Box} box @param {Map<string, Box>} boxes @param {Pointer[]} pointers */
function boxElement({ id, object, parts, path, isNamed, x, y, width }, boxes, pointers) {
  const line = (/** @type {Part} */ part) =>
    html(
      "div",
      { class: classes({ item: true, changed: isJustWritten(part) }) },
      html("span", { class: "name", title: part.name }, part.name),
      !(part.object && boxes.has(part.object)) && valueButton(part, path + part.path, !isNamed),
    );
  const rest = object.size - parts.length;
  const element = html(
    "div",
    { class: "box", "data-path": path, "data-object": id },
    html("div", { class: "tags" }, ...pointers.filter((pointer) => pointer.object === id).toSorted((a, b) => b.depth - a.depth).map(tag)),
    html("div", { class: "title", title: path }, object.name),
    object.description && html("div", { class: "description", title: object.description }, object.description),
    ...parts.map(line),
    rest > 0 && html("div", { class: "item hint" }, `${grouped(rest)} more`),
  );
  Object.assign(element.style, { left: `${x}px`, top: `${y + TAG_ROOM}px`, width: `${width}px` });
  return element;
}

/** Every frame's, outermost first, and then the globals at depth 0. @param {Cursor} cursor @returns {Promise<Pointer[]>} */
async function pointersAt(cursor) {
  const ofFrames = (await ask("pointers", {})).filter(({ depth }) => depth !== cursor.depth);
  const visible = cursor.variables.filter((one) => one.object || (one.kind === "word" && one.text === "null"));
  const own = visible.map((one) => ({ depth: one.global ? 0 : cursor.depth, name: one.name, object: one.object ?? null }));
  return [...ofFrames, ...own].sort((a, b) => (a.depth || Infinity) - (b.depth || Infinity) || 0);
}

const show = oneAtATime(async () => {
  if (model.tab !== "objects") return;
  const { cursor } = model;
  const all = await pointersAt(cursor);
  // The selected frame's objects come first, in case there is no room for all.
  const nearest = all.toSorted((a, b) => Number(b.depth === cursor.depth) - Number(a.depth === cursor.depth));
  const objects = await ask("objects", { roots: nearest.flatMap(({ object }) => object ?? []), most: MOST_BOXES, start: 0 });
  if (cursor !== model.cursor) return;
  const pointers = all.filter(({ name: text, object }) => !object || !isNoArguments(text, { kind: "object", size: objects[object]?.size ?? 1 }));
  const empty = pointers.filter(({ object }) => object === null);
  fill(nulls, empty.length > 0 && html("span", { class: "hint" }, "null:"), ...empty.toReversed().map(tag));
  const boxes = new Map(Object.entries(objects).map(([id, object]) => [id, boxOf(object, id)]));
  const places = layOut(forest(pointers, boxes));
  for (const [id, box] of boxes) {
    const place = places.get(box);
    if (place) Object.assign(box, { x: place.x, y: place.y });
    else boxes.delete(id);
  }
  if (boxes.size === 0) return fill(sheet, emptyNote("No variable refers to an object at this step."));
  name(pointers, boxes);
  const placed = [...boxes.values()];
  const arrows = placed.flatMap((box) =>
    box.parts.flatMap(({ object }, line) => {
      const target = object && boxes.get(object);
      return target ? [arrow(box, line, target)] : [];
    }),
  );
  const size = { width: Math.max(...placed.map((box) => box.x + box.width)) + 2 * TAG_ROOM, height: Math.max(...placed.map((box) => box.y + box.height)) + TAG_ROOM };
  fill(sheet, svg("svg", { ...size, "aria-hidden": "true" }, ...arrows), ...placed.map((box) => boxElement(box, boxes, pointers)));
});

export function startGraph() {
  const tidy = html("button", { class: "chip", title: "Boxes keep their places as you step. This places them afresh.", click: () => (forgetPlaces(), show()) }, "Tidy");
  fill(byId("objects"), sheet, html("div", { class: "corner" }, nulls, tidy));
  on(["cursor", "tab"], show);
}
