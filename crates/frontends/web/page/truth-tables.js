// The truth table of each compound condition: the values that its operands had together, and how often.

import { goTo } from "./actions.js";
import { emptyNote, grouped, html } from "./dom.js";
import { timesText } from "./flowchart.js";

/** @param {boolean | null} value */
const cell = (value) =>
  value === null ? html("td", { class: "idle", title: "It did not run" }, "–") : html("td", { class: value ? "boolean" : "" }, String(value));

/** @param {TruthTable} heading @param {TableCount} count @param {string | null} caveat */
function truthTable({ line, text, operands }, { rows, unsure }, caveat) {
  const isCompound = operands.length > 1;
  const row = (/** @type {TruthRow} */ { values, result, times, first }) =>
    html(
      "tr",
      { click: () => first !== null && goTo(first), title: "Go to the first time" },
      ...values.map(cell),
      isCompound && html("td", { class: result ? "result boolean" : "result" }, String(result)),
      html("td", { class: "times" }, html("button", { class: "link" }, timesText(times, caveat || unsure))),
    );
  const headings = [...operands, ...(isCompound ? ["Result"] : []), "Times"].map((name) => html("th", { scope: "col", title: name }, name));
  return html(
    "div",
    { class: "truth", "data-line": line },
    html("h3", { title: text }, html("span", { class: "hint" }, `Line ${line}`), html("code", {}, text)),
    rows.length > 0 && html("table", {}, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...rows.map(row))),
    unsure > 0 && emptyNote(`Up to ${grouped(unsure)} more ${unsure === 1 ? "is" : "are"} not counted, and may have had other values.`),
    rows.length === 0 && unsure === 0 && emptyNote(caveat ? "It did not run in the steps that are counted." : "It did not run."),
  );
}

/** Compound conditions come first. @param {Flowchart} chart @param {Counts} counts */
export function truthTables({ tables }, counts) {
  const order = [...tables.keys()].sort((a, b) => Number(tables[b].operands.length > 1) - Number(tables[a].operands.length > 1));
  return order.map((index) => truthTable(tables[index], counts.tables[index], counts.caveat));
}
