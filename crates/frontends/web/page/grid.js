// An array of arrays as a grid, with the cells that the statement at the cursor writes and reads.

import { classes, emptyNote, fill, grouped, html } from "./dom.js";
import { explainValue } from "./explain.js";
import { indexVariables } from "./index-variables.js";
import { ask, isExported, model, oneAtATime, signalOf } from "./model.js";
import { entry } from "./sorted.js";
import { isJustWritten } from "./variables.js";

const [MOST_ROWS, MOST_COLUMNS] = [60, 60];
const FIRST_VALUES = ["0", "0.0", "false", "null"];

export const gridPanel = html("div", { id: "grid", class: "list" });
let shown = "";

/** @param {Part} part @param {number} column @param {string} row Its object. @param {Touches} touches @param {Part[]} cells All of the grid's. */
function marksOf(part, column, row, { written, read }, cells) {
  const isOnlyOne = () => cells.filter((other) => other.written === part.written).length === 1;
  return {
    writes: written.some(([object, index]) => object === row && index === column),
    reads: read.some(([moment, index]) => moment === part.written && (index === null ? isOnlyOne() : index === column)),
  };
}

/** @param {number} index @param {Map<string, string[]>} pointing @param {"row" | "col"} scope */
function heading(index, pointing, scope) {
  const names = pointing.get(String(index));
  return html("th", { scope }, names && html("span", { class: "pointer" }, names.join(" ")), String(index));
}

const load = oneAtATime(async () => {
  const { cursor } = model;
  const signal = shown;
  const variable = cursor.variables.find((one) => signalOf(one) === signal);
  const id = variable?.object ?? entry(model.values, signal)?.object;
  if (!id) return fill(gridPanel, emptyNote("It has no value at this step."));
  const objects = await ask("objects", { roots: [id], most: MOST_ROWS + 1, start: 0 });
  const touches = isExported ? { written: [], read: [] } : await ask("touches", {});
  if (cursor !== model.cursor || signal !== shown) return;
  const rows = (objects[id]?.parts ?? []).slice(0, MOST_ROWS).map((part) => ({ part, object: objects[part.object ?? ""] }));
  const cells = rows.flatMap(({ object }) => object?.parts ?? []);
  const widest = Math.max(0, ...rows.map(({ object }) => object?.size ?? 0));
  const [byRow, byColumn] = [indexVariables(signal, 0, false), indexVariables(signal, 1, false)];
  const rowElement = (/** @type {typeof rows[0]} */ { part: row, object }, /** @type {number} */ index) => {
    if (!object) return html("tr", {}, heading(index, byRow, "row"), html("td", { class: "unfilled", colspan: MOST_COLUMNS }, row.text));
    const made = Math.min(...object.parts.map(({ written }) => written));
    const cell = (/** @type {Part} */ part, /** @type {number} */ column) => {
      const path = `${variable?.path ?? signal}${row.path}${part.path}`;
      const look = { ...marksOf(part, column, row.object ?? "", touches, cells), changed: isJustWritten(part) && part.written > made, unfilled: part.written === made && FIRST_VALUES.includes(part.text) };
      return html("td", { class: classes(look), "data-path": path, title: `${path} = ${part.text}`, click: () => explainValue(path, part.written) }, part.text);
    };
    return html("tr", {}, heading(index, byRow, "row"), ...object.parts.slice(0, MOST_COLUMNS).map(cell));
  };
  const columns = Array.from({ length: Math.min(widest, MOST_COLUMNS) }, (_, index) => heading(index, byColumn, "col"));
  const height = objects[id]?.size ?? 0;
  fill(
    gridPanel,
    html("table", {}, html("thead", {}, html("tr", {}, html("th"), ...columns)), html("tbody", {}, ...rows.map(rowElement))),
    (height > MOST_ROWS || widest > MOST_COLUMNS) && emptyNote(`This is a corner of ${grouped(height)} rows and ${grouped(widest)} columns.`),
  );
  gridPanel.querySelector(".writes")?.scrollIntoView({ block: "nearest", inline: "nearest" });
});

/** @param {string} signal */
export function showGrid(signal) {
  shown = signal;
  load();
}
