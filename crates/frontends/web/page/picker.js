// The tree of every signal, to search and to add from. Any expression can be added too.

import { byId, emptyNote, fill, html, toast } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { ask, model, on, partsOf } from "./model.js";
import { addSignal, groupTitle, remove, signalsIn } from "./rows.js";
import { entry } from "./sorted.js";

const MOST_LISTED = 400;
const MOST_ADDED = 16;

const [panel, input] = [byId("picker"), byId("picker-text", HTMLInputElement)];
/** @type {Set<string>} */
const opened = new Set();

export function togglePicker() {
  panel.hidden = !panel.hidden;
  show();
  input.select();
  input.focus();
}

/** @param {string} signal */
function toggle(signal) {
  const row = model.rows.find((row) => "signal" in row && row.signal === signal);
  if (row) remove(row);
  else addSignal(signal);
}

/** @param {SignalInfo} info @param {number} depth @param {Set<string>} shown @returns {HTMLElement[]} */
function lines({ name, label, kind, size }, depth, shown) {
  const [parts, isOpen] = [input.value || kind !== "object" ? [] : partsOf(name), opened.has(name)];
  const open = () => (opened.delete(name) || opened.add(name), show());
  const box = html("input", { type: "checkbox", checked: shown.has(name), "data-key": name, change: () => toggle(name) });
  const line = html(
    "div",
    { class: "item" },
    parts.length > 0
      ? iconButton(icon("chevron", isOpen ? "turned" : ""), `Parts of ${label}`, open, { "data-key": `open ${name}` })
      : html("span", { class: "tool" }),
    html("label", {}, box, html("span", { class: kind }, label)),
    isOpen && size > parts.length && parts.length > 0 && html("span", { class: "hint" }, `${parts.length} of ${size}; type any other`),
  );
  line.style.paddingLeft = `${depth * 16}px`;
  return [line, ...(isOpen ? parts.flatMap((part) => lines(part, depth + 1, shown)) : [])];
}

function fittingSignals() {
  const text = input.value.trim().toLowerCase();
  return model.run.signals.filter((info) => (text ? info.name.toLowerCase().includes(text) : !info.parent));
}

function show() {
  if (panel.hidden) return;
  const [fitting, shown] = [fittingSignals(), new Set(signalsIn())];
  const listed = fitting.slice(0, MOST_LISTED);
  const section = (/** @type {string} */ group) => {
    const members = listed.filter((info) => info.group === group);
    const addAll = html("button", { class: "link", "data-key": `all ${group}`, click: () => members.forEach(({ name }) => addSignal(name)) }, "Add all");
    return [html("h3", { title: group }, groupTitle(group), addAll), ...members.flatMap((info) => lines(info, 0, shown))];
  };
  fill(
    byId("picker-list"),
    ...[...new Set(listed.map(({ group }) => group))].flatMap(section),
    fitting.length > listed.length && emptyNote(`${fitting.length - listed.length} more; type part of a name.`),
    fitting.length === 0 && emptyNote("No name fits. Enter adds it as an expression, such as arr[20] or i + j."),
  );
}

async function addTyped() {
  const [typed, { first }, fitting] = [input.value.trim(), model.run, fittingSignals()];
  const named = fitting.length === 1 ? fitting : fitting.filter(({ label }) => label === typed);
  const signal = named.length === 1 ? named[0].name : typed;
  const { faults } = await ask("picture", { signals: [signal], from: first, to: first, columns: 1, lanes: false, effort: "quick" });
  const fault = entry(faults, signal);
  // A name that is listed several times, as for each thread, adds them all.
  const ending = fitting.filter(({ name }) => name.endsWith(`.${typed}`) || name.endsWith(`/${typed}`)).map(({ name }) => name);
  const isEnding = ending.length > 0 && (Boolean(fault) || !model.signals.has(signal));
  if (fault && !isEnding) return toast(`${signal}: ${fault}`);
  (isEnding ? ending.slice(0, MOST_ADDED) : [signal]).forEach(addSignal);
  panel.hidden = true;
}

export function startPicker() {
  on(["rows", "run"], show);
  input.addEventListener("input", show);
  input.addEventListener("keydown", (event) => event.key === "Enter" && input.value.trim() && addTyped());
  addEventListener("keydown", (event) => event.key === "Escape" && (panel.hidden = true));
  addEventListener("pointerdown", ({ target }) => {
    if (target instanceof Element && !target.closest("#picker, #add-signals")) panel.hidden = true;
  });
}
