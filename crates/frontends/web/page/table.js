// Chosen signals as a table, with a row for each step at which any of them changes.

import { goTo } from "./actions.js";
import { byId, classes, emptyNote, fill, grouped, html } from "./dom.js";
import { ask, model, on, oneAtATime } from "./model.js";
import { signalsIn } from "./rows.js";
import { entry, lastAtOrBefore } from "./sorted.js";

const COLUMNS_AT_FIRST = 6;

const [chips, body] = [html("div", { class: "controls chips" }), html("div", { class: "list" })];
/** @type {string[] | undefined} */
let chosen;
/** The signals and the steps that the table holds. @type {{ key: string, from: number, more: number | null } | undefined} */
let held;
/** @type {[step: number, row: HTMLElement][]} */
let lines = [];

/** Until some are chosen, they are those of the cursor's function, or else the first, plain values before objects. */
function columns() {
  const all = [...new Set(signalsIn())];
  const own = all.filter((signal) => model.signals.get(signal)?.group === model.cursor.frames[0]?.name);
  const isWide = (/** @type {string} */ signal) => Number(model.signals.get(signal)?.kind === "object");
  const likeliest = (own.length > 0 ? own : all).toSorted((a, b) => isWide(a) - isWide(b)).slice(0, COLUMNS_AT_FIRST);
  // A program that has only just started has yet to show its variables.
  if (model.status.program === "ended") chosen ??= likeliest;
  return (chosen ?? likeliest).filter((signal) => all.includes(signal));
}

/** A signal's name, without its function if that tells it from all the other rows. @param {string} signal */
function titleOf(signal) {
  const info = model.signals.get(signal);
  const isAlike = (/** @type {string} */ other) => other !== signal && model.signals.get(other)?.label === info?.label;
  return info && !signalsIn().some(isAlike) ? info.label : signal;
}

/** @param {string} signal */
function toggle(signal) {
  chosen = columns().includes(signal) ? columns().filter((other) => other !== signal) : [...columns(), signal];
  show();
}

/** @param {string[]} signals @param {number} from */
async function load(signals, from) {
  const { rows, more } = await ask("changes", { signals, from });
  const segments = signals.map((signal) => entry(rows, signal) ?? []);
  const steps = [...new Set(segments.flat().map(([step]) => Math.max(step, from)))].sort((a, b) => a - b);
  const cell = (/** @type {Segment[]} */ column, /** @type {number} */ step) => {
    const [since, kind, text] = column[lastAtOrBefore(column, step)] ?? [0, "idle", ""];
    return html("td", { class: classes({ [kind]: true, changed: since === step && step > from && text }), title: text }, text || "–");
  };
  lines = steps.map((step) => [
    step,
    html("tr", { click: () => goTo(step) }, html("th", {}, html("button", { class: "link" }, grouped(step))), ...segments.map((column) => cell(column, step))),
  ]);
  const jump = (/** @type {number} */ step, /** @type {string} */ text) => html("button", { class: "link more", click: () => goTo(step) }, text);
  const head = html("tr", {}, ...["From step", ...signals].map((name) => html("th", { scope: "col", title: name }, titleOf(name))));
  fill(
    body,
    from > model.run.first && jump(from - 1, "Earlier changes…"),
    html("table", {}, html("thead", {}, head), html("tbody", {}, ...lines.map(([, row]) => row))),
    more !== null && jump(more, "Later changes…"),
  );
  held = { key: JSON.stringify(signals), from, more };
}

const show = oneAtATime(async () => {
  if (model.tab !== "table") return;
  const [signals, { step }] = [columns(), model.cursor];
  const chip = (/** @type {string} */ signal) =>
    html("button", { class: "chip", "aria-pressed": String(signals.includes(signal)), "data-key": signal, title: signal, click: () => toggle(signal) }, titleOf(signal));
  fill(chips, html("span", { class: "hint" }, "Columns"), ...[...new Set(signalsIn())].map(chip));
  if (signals.length === 0) {
    held = undefined;
    return fill(body, emptyNote("Choose some signals above."));
  }
  const isHeld = () => held?.key === JSON.stringify(signals) && held.from <= step && step < (held.more ?? Infinity);
  // A page has 200 rows, so one that starts 100 steps back always reaches the cursor.
  for (const back of [10_000, 100]) if (!isHeld()) await load(signals, Math.max(model.run.first, step - back));
  const current = lines[lastAtOrBefore(lines, step)]?.[1];
  lines.forEach(([, row]) => row.classList.toggle("chosen", row === current));
  current?.scrollIntoView({ block: "nearest" });
});

export function startTable() {
  fill(byId("table"), chips, body);
  on(["run"], () => (held = undefined));
  on(["cursor", "tab", "rows", "run"], show);
}
