// The column of names and values beside the waveforms, with the keys and drags that arrange it.

import { byId, classes, fill, html } from "./dom.js";
import { DEEPEST_CALLS } from "./draw-lanes.js";
import { MEANINGS } from "./draw-signals.js";
import { explainValue } from "./explain.js";
import { icon, iconButton } from "./icons.js";
import { changed, isExported, model, partsOf, signalOf } from "./model.js";
import * as rows from "./rows.js";
import { entry } from "./sorted.js";
import { originTitle } from "./variables.js";

const LANE_NAMES = { tests: "Tests", throws: "Exceptions", output: "Output" };

const list = byId("wave-rows");
/** @type {Row | undefined} */
let dragged;
/** @type {Row | undefined} */
let renamed;
/** @type {Row | undefined} */
let lastShown;
/** @type {Map<string, HTMLElement[]>} */
let valueCells = new Map();

/** @param {Row} group */
export function rename(group) {
  renamed = group;
  changed("rows");
}

/** @param {Placed[]} layout */
export function showLabels(layout) {
  const hadFocus = list.contains(document.activeElement);
  const wasRenaming = list.querySelector("input") !== null;
  const focusable = model.selected ?? model.rows[0];
  valueCells = new Map();
  const elements = layout.map(({ item, top, height, isPinned }) => {
    const element = "lane" in item ? (item.lane === "cause" ? causeLabel(item) : laneLabel(item)) : rowLabel(item, item === focusable);
    element.classList.toggle("pinned", isPinned);
    Object.assign(element.style, { top: `${top}px`, height: `${height}px` });
    return element;
  });
  fill(list, ...elements);
  const selected = elements[layout.findIndex(({ item }) => item === model.selected)];
  if (hadFocus) selected?.focus({ preventScroll: true });
  if (lastShown !== model.selected) selected?.scrollIntoView({ block: "nearest" });
  lastShown = model.selected;
  const box = list.querySelector("input");
  box?.setSelectionRange(wasRenaming ? box.value.length : 0, box.value.length);
  box?.focus();
  showValues();
}

/** What goes to the statement that wrote a signal's value. An export knows that only of a variable. @param {string} signal */
function originOf(signal) {
  const variable = model.cursor.variables.find((one) => signalOf(one) === signal);
  if (isExported) return variable && (() => explainValue(variable.path, variable.written));
  return model.signals.has(signal) && entry(model.values, signal)?.segment[2] ? () => explainValue(signal) : undefined;
}

export function showValues() {
  for (const [signal, cells] of valueCells) {
    const [reading, hasOrigin] = [entry(model.values, signal), Boolean(originOf(signal))];
    const [, kind, text] = reading?.segment ?? [0, "idle", ""];
    const meaning = (MEANINGS[kind] ?? text) + (reading?.dimmed ? " (out of scope)" : "");
    for (const cell of cells) {
      cell.textContent = text || (reading ? "–" : "");
      cell.title = hasOrigin ? originTitle(meaning) : meaning;
      cell.className = classes({ value: true, [kind]: true, dimmed: reading?.dimmed, leads: hasOrigin });
    }
  }
}

/** @param {Lane} lane */
function laneLabel(lane) {
  const isAlone = Object.keys(model.run.threads).length < 2;
  const name = lane.lane !== "calls" ? LANE_NAMES[lane.lane] : isAlone ? "Calls" : `Thread ${model.run.threads[lane.thread]}`;
  const cut = lane.lane === "calls" && lane.isCut && html("span", { class: "value hint" }, `the outer ${DEEPEST_CALLS} levels`);
  return html("div", { class: "row lane", role: "treeitem" }, html("div", { class: "label" }, html("span", { class: "name", title: name }, name), cut));
}

/** @param {CauseLane} lane */
function causeLabel({ title, signal }) {
  const value = signal && html("span", { click: () => originOf(signal)?.() });
  if (signal && value) valueCells.set(signal, [...(valueCells.get(signal) ?? []), value]);
  return html("div", { class: "row cause-lane", role: "treeitem" }, html("div", { class: "label" }, html("span", { class: "name", title: signal ?? title }, signal ? html("bdi", { dir: "ltr" }, title) : title), value));
}

/** @param {GroupRow} row */
function groupName(row) {
  const title = row.title ?? rows.groupTitle(row.group);
  if (renamed !== row) return html("span", { class: "name", title: `${row.title ?? row.group}\nDouble-click to rename` }, title);
  // The labels may be rebuilt while the user types.
  const input = html("input", { value: list.querySelector("input")?.value ?? title, "aria-label": "The group's name" });
  const finish = (/** @type {boolean} */ isKept) => {
    if (renamed !== row) return;
    renamed = undefined;
    if (!isKept || !input.value.trim() || input.value === title) return changed("rows");
    row.title = input.value;
    rows.edited();
  };
  input.addEventListener("blur", () => setTimeout(() => input.isConnected && finish(true)));
  input.addEventListener("keydown", (event) => ["Enter", "Escape"].includes(event.key) && finish(event.key === "Enter"));
  return input;
}

/** A signal under its own group's heading needs only its short name. @param {SignalRow} row */
function signalCells(row) {
  const [info, value] = [model.signals.get(row.signal), html("span", { click: () => originOf(row.signal)?.() })];
  const group = model.rows.slice(0, model.rows.indexOf(row)).findLast((other) => "group" in other);
  valueCells.set(row.signal, [...(valueCells.get(row.signal) ?? []), value]);
  return [html("span", { class: "name", title: row.signal }, html("bdi", { dir: "ltr" }, info && info.group === group?.group ? info.label : row.signal)), value];
}

/** @param {Row} row @param {boolean} isFocusable */
function rowLabel(row, isFocusable) {
  const canOpen = "group" in row || partsOf(row.signal).length > 0;
  const canPlot = "signal" in row && ["number", "unassigned"].includes(model.signals.get(row.signal)?.kind ?? "number");
  const button = (/** @type {Parameters<iconButton>} */ ...[picture, label, click]) => iconButton(picture, label, click, { tabindex: -1 });
  const label = html(
    "div",
    {
      class: "label",
      draggable: String(renamed !== row),
      click: (event) => event.target.closest("button, input") || (event.detail > 1 && "group" in row ? rename(row) : rows.select(row)),
      dragstart: () => (dragged = row),
    },
    canOpen
      ? button(icon("chevron", rows.isOpen(row) ? "turned" : ""), rows.isOpen(row) ? "Close" : "Open", () => rows.toggleOpen(row))
      : html("span", { class: "tool" }),
    ...("group" in row ? [groupName(row)] : signalCells(row)),
    html(
      "span",
      { class: "row-tools" },
      canPlot && button(icon("plot"), "Plot or text (P)", () => rows.togglePlot(row)),
      button(icon("close"), "Remove (Delete)", () => rows.remove(row)),
    ),
  );
  const attributes = {
    class: classes({ row: true, group: "group" in row, part: "signal" in row && row.part }),
    role: "treeitem",
    tabindex: isFocusable ? 0 : -1,
    "data-signal": "signal" in row && row.signal,
    "aria-selected": String(row === model.selected),
    "aria-expanded": canOpen && String(rows.isOpen(row)),
    keydown: (/** @type {KeyboardEvent} */ event) => press(event, row),
    dragover: (/** @type {DragEvent} */ event) => event.preventDefault(),
    drop: () => dragged && rows.moveTo(dragged, row),
  };
  return html("div", attributes, label);
}

/** @param {KeyboardEvent} event @param {Row} row */
function press(event, row) {
  if (event.target !== event.currentTarget) return;
  const open = rows.openRows();
  const [above, below] = [open[open.indexOf(row) - 1], open[open.indexOf(row) + 1]];
  const pastBlock = open.slice(open.indexOf(row)).find((other) => !rows.blockOf(row).includes(other));
  const action = {
    ArrowUp: () => (event.altKey ? rows.moveTo(row, above) : rows.select(above ?? row)),
    ArrowDown: () => (event.altKey ? rows.moveTo(row, pastBlock) : rows.select(below ?? row)),
    Enter: () => (rows.select(row), rows.toggleOpen(row)),
    Delete: () => (rows.select(row), rows.remove(row)),
    Backspace: () => (rows.select(row), rows.remove(row)),
    F2: () => "group" in row && rename(row),
  }[event.key];
  if (action) event.preventDefault();
  action?.();
}
