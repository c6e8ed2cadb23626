// The list of rows: which are there from the start, and adding, grouping, moving and removing them.
// It is flat: a group holds the rows after its heading, up to the next.

import { shortName } from "./dom.js";
import { changed, isExported, model, partsOf } from "./model.js";

const MOST_AT_FIRST = 60;
const MOST_AT_FIRST_IN_A_GROUP = 12;
const MOST_FIELDS_AT_FIRST = 3;
const MOST_UNDONE = 100;

/** One of no known kind may be a number, and a plot draws anything else as boxes. @param {string} signal @returns {SignalRow} */
const rowFor = (signal) => (["number", "unassigned"].includes(model.signals.get(signal)?.kind ?? "") ? { signal, plot: true } : { signal });

/** @param {string} signal */
const groupOf = (signal) => model.signals.get(signal)?.group ?? "expressions";

/** `left/com.acme.Bank.work` is `work · left`. @param {string} group */
export function groupTitle(group) {
  const slash = group.lastIndexOf("/");
  return slash < 0 ? shortName(group || "<top>") : `${shortName(group.slice(slash + 1))} · ${group.slice(0, slash)}`;
}

/** Names that by custom are a constant, a receiver or a compiler's own, which make dull waveforms. */
const DULL = /^([A-Z][A-Z\d_]+|this|\$.*)$/;

/** @param {SignalInfo} info */
export const isDull = ({ label, group }) => DULL.test(label) || group.endsWith(">");

/** By custom, the empty command line. @param {string} name @param {{ kind: Kind, size: number }} value */
export const isNoArguments = (name, { kind, size }) => name === "args" && kind === "object" && size === 0;

/** A small object's plain fields say more than its box. @param {SignalInfo} info @returns {SignalRow[]} */
function fieldRows({ name, kind, size }) {
  const parts = kind === "object" && size <= MOST_FIELDS_AT_FIRST ? partsOf(name) : [];
  const isPlain = parts.every((part) => part.kind !== "object" && part.name.startsWith(`${name}.`));
  return isPlain ? parts.map((part) => ({ ...rowFor(part.name), part: true })) : [];
}

/** The parts of a picked variable that change, at any depth. @param {string} signal @returns {SignalInfo[]} */
function changingParts(signal) {
  const parts = model.picked.signals.filter(({ parent }) => parent === signal);
  return parts.flatMap((part) => (part.changes_in_place ? [part] : changingParts(part.name)));
}

/** The picked variables by function. Unless they are ranked, the outermost function comes first. */
export function defaultRows() {
  const { signals, ranked } = model.picked;
  // An export of named signals has no picked ones.
  const offered = signals.length > 0 ? signals : model.run.signals;
  // A long run's kinds come from samples, which can miss a variable. An export has played all of its range.
  const useful = offered.filter((info) => !info.parent && !(isExported && info.kind === "unassigned") && !isNoArguments(info.label, info));
  const fieldsOf = (/** @type {SignalInfo} */ info) => (ranked ? changingParts(info.name).filter((part) => part.name.startsWith(`${info.name}.`)) : []);
  const lively = useful.filter((info) => !isDull(info) || (ranked && (info.label !== "this" || fieldsOf(info).length > 0)));
  const variables = lively.length > 0 ? lively : useful;
  const isOutermost = (/** @type {string} */ group) => Number(!ranked && (group === "" || group === model.run.entry));
  const groups = [...new Set(variables.map(({ group }) => group))].sort((a, b) => isOutermost(b) - isOutermost(a));
  const partRows = (/** @type {SignalInfo} */ info) =>
    isOutermost(info.group) ? fieldRows(info) : fieldsOf(info).map(({ name }) => ({ ...rowFor(name), part: true }));
  const rowsOf = (/** @type {string} */ group) =>
    variables
      .filter((info) => info.group === group)
      .slice(0, ranked ? undefined : MOST_AT_FIRST_IN_A_GROUP)
      .flatMap((info) => [rowFor(info.name), ...partRows(info)]);
  /** @type {Row[]} */
  const rows = [];
  for (const group of groups) if (rows.length < MOST_AT_FIRST) rows.push({ group }, ...rowsOf(group));
  return rows;
}

/** The rows that no closed group hides. */
export function openRows() {
  let isClosed = false;
  return model.rows.filter((row) => ("group" in row ? ((isClosed = Boolean(row.closed)), true) : !isClosed));
}

/** @param {Row[]} [rows] */
export const signalsIn = (rows = model.rows) => rows.flatMap((row) => ("signal" in row ? [row.signal] : []));

/** @param {Row | undefined} row */
export function select(row) {
  model.selected = row;
  changed("rows");
}

/** The user's rows after each edit, as JSON. An empty text stands for the rows that are picked unasked. */
let history = [""];
let isEditing = false;

export function edited() {
  // Several changes in one go, such as Add all, are undone together.
  history = [...(isEditing ? history.slice(0, -1) : history), JSON.stringify(model.rows)].slice(-MOST_UNDONE);
  isEditing = true;
  queueMicrotask(() => (isEditing = false));
  model.hasOwnRows = true;
  changed("rows");
}

/** Takes rows from the URL. @param {Row[]} rows */
export function adoptRows(rows) {
  if (JSON.stringify(rows) !== history.at(-1)) history.push(JSON.stringify(rows));
  showLatestRows();
}

export function undoEdit() {
  if (history.length > 1) history.pop();
  showLatestRows();
}

export function resetRows() {
  if (history.at(-1)) history.push("");
  showLatestRows();
}

function showLatestRows() {
  const latest = history.at(-1);
  model.hasOwnRows = Boolean(latest);
  model.rows = latest ? JSON.parse(latest) : defaultRows();
  select(undefined);
}

/** A row with those that belong to it: a group's members, or an object's opened parts. @param {Row} row */
export function blockOf(row) {
  const rest = model.rows.slice(model.rows.indexOf(row));
  const belongs = (/** @type {Row} */ other) =>
    "signal" in other &&
    ("group" in row || (other.part && other.signal.startsWith(row.signal) && ".[".includes(other.signal[row.signal.length])));
  const end = rest.findIndex((other, place) => place > 0 && !belongs(other));
  return end < 0 ? rest : rest.slice(0, end);
}

/** Adds a signal to its function's group, unless it is there already, and selects it. @param {string} signal */
export function addSignal(signal) {
  if (!signalsIn().includes(signal)) {
    const group = model.rows.find((row) => "group" in row && row.group === groupOf(signal)) ?? { group: groupOf(signal) };
    if (!model.rows.includes(group)) model.rows.push(group);
    Object.assign(group, { closed: undefined });
    model.rows.splice(model.rows.indexOf(group) + blockOf(group).length, 0, rowFor(signal));
    edited();
  }
  select(model.rows.find((row) => "signal" in row && row.signal === signal));
}

/** @param {Row} row */
export function remove(row) {
  const [place, block] = [openRows().indexOf(row), blockOf(row)];
  model.rows.splice(model.rows.indexOf(row), block.length);
  if (model.selected && block.includes(model.selected)) select(openRows()[place] ?? openRows().at(-1));
  edited();
}

/** @param {Row} row */
export const isOpen = (row) => ("group" in row ? !row.closed : blockOf(row).length > 1);

/** Opens or closes a group, or an object's parts. @param {Row} row */
export function toggleOpen(row) {
  const after = model.rows.indexOf(row) + 1;
  if ("group" in row) row.closed = !row.closed || undefined;
  else if (isOpen(row)) model.rows.splice(after, blockOf(row).length - 1);
  else model.rows.splice(after, 0, ...partsOf(row.signal).map(({ name }) => ({ signal: name, part: true })));
  edited();
}

/** @param {Row | undefined} row */
export function togglePlot(row) {
  if (!row || "group" in row) return;
  row.plot = !row.plot || undefined;
  edited();
}

/** Starts a group at the selected row, or an empty one at the end. */
export function addGroup() {
  const place = model.selected && "signal" in model.selected ? model.rows.indexOf(model.selected) : model.rows.length;
  const group = { group: "new group" };
  model.rows.splice(place, 0, group);
  select(group);
  edited();
  return group;
}

/** Puts a row's block before another row, or after it if that is further down. @param {Row} row @param {Row | undefined} target */
export function moveTo(row, target) {
  const block = blockOf(row);
  if (!target || block.includes(target)) return;
  const isDown = model.rows.indexOf(target) > model.rows.indexOf(row);
  const rest = model.rows.filter((other) => !block.includes(other));
  // A group passes over a whole group.
  if ("group" in row) target = rest.slice(0, rest.indexOf(target) + 1).findLast((other) => "group" in other) ?? target;
  const passed = "group" in target && "signal" in row && !target.closed ? [target] : blockOf(target).filter((other) => rest.includes(other));
  rest.splice(rest.indexOf(target) + (isDown ? passed.length : 0), 0, ...block);
  model.rows = rest;
  edited();
}
