// An explanation as a tree. The nearest causes are shown, and the rest open on request. A click on one goes to its step.

import { goTo } from "./actions.js";
import { classes, fileName, grouped, html } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { changed, model } from "./model.js";

const INDENT = 14;
/** A deeper cause is indented no further. */
const DEEPEST = 16;

/** @typedef {{ row: OutlineRow, depth: number, shownChildren: number, hiddenChildren: number }} ShownRow */

/** The rows that are on screen, in order. @param {Explained} explained */
export function shownRows({ outline, opened }) {
  /** @type {Map<number | null, OutlineRow[]>} */
  const children = new Map();
  for (const row of outline.rows) children.set(row.parent, [...(children.get(row.parent) ?? []), row]);
  /** @type {ShownRow[]} */
  const shown = [];
  const waiting = (children.get(null) ?? []).map((row) => ({ row, depth: 0 }));
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { row, depth } = next;
    const all = children.get(row.id) ?? [];
    const listed = all.filter((child) => opened.get(row.id) ?? child.section === row.section);
    shown.push({ row, depth, shownChildren: listed.length, hiddenChildren: all.length - listed.length });
    waiting.push(...listed.toReversed().map((child) => ({ row: child, depth: depth + 1 })));
  }
  return shown;
}

/** Picks a row, opens the way to it, and goes to a step of it. @param {Explained} explained @param {number} id @param {number | null} [step] */
export function goToCause(explained, id, step) {
  const rows = new Map(explained.outline.rows.map((row) => [row.id, row]));
  const shown = new Set(shownRows(explained).map(({ row }) => row.id));
  for (let row = rows.get(id); row && row.parent !== null && !shown.has(row.id); row = rows.get(row.parent)) {
    explained.opened.set(row.parent, true);
  }
  explained.picked = id;
  changed("causes");
  requestAnimationFrame(() => document.querySelector("#explain .chosen")?.scrollIntoView({ block: "nearest" }));
  const target = step ?? rows.get(id)?.step;
  if (typeof target === "number") goTo(target);
}

/** @param {Explained} explained @param {number} id @param {boolean} isOpen */
function setOpen(explained, id, isOpen) {
  explained.opened.set(id, isOpen);
  changed("causes");
}

/** What a row says below its own line. @param {Explained} explained @param {ShownRow} shown */
function remarksOf(explained, { row, shownChildren, hiddenChildren }) {
  const link = (/** @type {string} */ text, /** @type {() => unknown} */ click) => html("span", { class: "link", role: "button", click }, text);
  const references = row.also.filter(([id]) => explained.outline.rows.some((other) => other.id === id));
  const links = references.flatMap(([id, text], place) => [place === 0 ? "also read " : ", ", link(text, () => goToCause(explained, id))]);
  const more = shownChildren > 0 && hiddenChildren > 0 ? [link(`${hiddenChildren} more`, () => setOpen(explained, row.id, true))] : [];
  const parts = [...row.remarks.map((remark) => [remark]), links, more].filter((part) => part.length > 0);
  return parts.flatMap((part, place) => (place === 0 ? part : ["; ", ...part]));
}

/** @param {Explained} explained @param {ShownRow} shown */
function rowElement(explained, shown) {
  const { row, depth, shownChildren, hiddenChildren } = shown;
  const isOpen = shownChildren > 0;
  const hasChildren = isOpen || hiddenChildren > 0;
  const toggle = () => setOpen(explained, row.id, !isOpen);
  const remarks = remarksOf(explained, shown);
  const thread = Object.keys(model.run.threads).length > 1 ? ` · ${row.thread}` : "";
  const passes = row.passes > 1 && `×${grouped(row.passes)}${row.more_passes ? "+" : ""}`;
  // Where there is too little room, a short value outlasts the text before it.
  const outcome = / (= .{1,16}|is (true|false))$/.exec(row.label)?.[0] ?? "";
  const place = [row.file && fileName(row.file), row.line].filter(Boolean).join(":");
  const what = html(
    "span",
    { class: "what" },
    hasChildren ? iconButton(icon("chevron", isOpen ? "turned" : ""), isOpen ? "Close" : "Show its causes", toggle, { tabindex: -1 }) : html("span", { class: "tool" }),
    !row.sure && html("span", { class: "unsure", title: "It may not be a cause" }, "?"),
    html("span", { class: "name", title: row.label }, html("span", {}, row.label.slice(0, row.label.length - outcome.length)), outcome),
    passes && html("span", { class: "passes", title: "The passes of a loop, or the calls of a recursion, that it stands for" }, passes),
  );
  const note = remarks.length > 0 && html("span", { class: "remarks hint" }, ...remarks);
  what.style.paddingLeft = `${Math.min(depth, DEEPEST) * INDENT}px`;
  if (note) note.style.paddingLeft = `${Math.min(depth, DEEPEST) * INDENT + 22}px`;
  const attributes = {
    class: classes({ cause: true, [row.relation]: true, chosen: row.id === explained.picked }),
    role: "treeitem",
    tabindex: 0,
    "aria-level": depth + 1,
    "aria-expanded": hasChildren && String(isOpen),
    "data-key": row.id,
    click: (/** @type {any} */ event) => event.target.closest("button, [role=button]") || goToCause(explained, row.id),
    keydown: (/** @type {any} */ event) => {
      /** @type {Record<string, () => unknown>} */
      const actions = {
        Enter: () => goToCause(explained, row.id),
        ArrowUp: () => event.target.previousElementSibling?.focus(),
        ArrowDown: () => event.target.nextElementSibling?.focus(),
        "+": () => setOpen(explained, row.id, true),
        "-": () => setOpen(explained, row.id, false),
      };
      if (!Object.hasOwn(actions, event.key)) return;
      event.preventDefault();
      actions[event.key]();
    },
  };
  return html(
    "div",
    attributes,
    what,
    html("span", { class: "place", title: place }, html("bdi", { dir: "ltr" }, place)),
    html("span", { class: "when" }, row.step !== null && `step ${grouped(row.step)}${thread}`),
    html("span", { class: "statement-text", title: row.source ?? undefined }, row.source),
    note,
  );
}

/** @param {Explained} explained */
export const treeOf = (explained) =>
  html("div", { class: "causes", role: "tree", "aria-label": "Causes" }, ...shownRows(explained).map((shown) => rowElement(explained, shown)));
