// The tree of variables. It marks what has just changed, and a value leads to the statement that wrote it.

import { byId, classes, emptyNote, fill, grouped, html } from "./dom.js";
import { explainValue, explainWrite } from "./explain.js";
import { icon, iconButton } from "./icons.js";
import { ask, model, on, oneAtATime, signalOf } from "./model.js";
import { addSignal } from "./rows.js";

const PAGE = 100;

/** The open paths, each with the place of the first part that it shows. @type {Map<string, number>} */
const opened = new Map();

/** @param {Cursor} cursor */
const callOf = (cursor) => cursor.frames.find((frame) => frame.depth === cursor.depth)?.called;

/** Whether the latest move passed the write of this value. @param {Part} part */
export const isJustWritten = (part) => part.written > model.previous.moment;

/** Whether it differs from where the cursor was before, in either direction. @param {Variable} variable */
export function isChanged(variable) {
  const isSameCall = variable.global || callOf(model.previous) === callOf(model.cursor);
  const before = isSameCall && model.previous.variables.find(({ signal }) => signal === variable.signal);
  return before ? before.text !== variable.text : isJustWritten(variable);
}

/** @param {string} text */
export const originTitle = (text) => `${text}\nClick to see its causes, and go to the statement that wrote it`;

/** No expression names a field that a subclass's field hides, nor what lies behind it. @param {string} path */
const isReachable = (path) => !path.includes(" (hidden)");

/** @param {Part} part @param {string} path @param {boolean} [isNameless] Whether a part on the way to it is. */
export function valueButton(part, path, isNameless) {
  const text = part.shown ?? part.text;
  const look = { class: `value ${part.kind}`, title: text };
  if (!isReachable(path)) return html("span", look, text);
  return html("button", { ...look, "data-key": path, title: originTitle(text), click: () => (isNameless || part.nameless ? explainWrite : explainValue)(path, part.written) }, text);
}

/**
 * A part's line, and below it those of its own parts if it is open.
 * @param {Part} part
 * @param {{ path: string, signal: string, depth: number, changed: boolean, isNameless?: boolean }} place
 * @returns {Promise<HTMLElement[]>}
 */
async function linesOf(part, { path, signal, depth, changed, isNameless }) {
  const start = part.object && part.size > 0 ? opened.get(path) : undefined;
  const toggle = () => (opened.delete(path) || opened.set(path, 0), show());
  const line = html(
    "div",
    { class: classes({ item: true, changed }), "data-path": path },
    part.object && part.size > 0
      ? iconButton(icon("chevron", start === undefined ? "" : "turned"), `Parts of ${path}`, toggle, { "data-key": `open ${path}`, "aria-expanded": String(start !== undefined) })
      : html("span", { class: "tool" }),
    html("span", { class: "name" }, part.name),
    valueButton(part, path, isNameless),
    isReachable(path) && (!isNameless || model.signals.has(signal)) && iconButton(icon("plot"), `Show ${path} on the timeline`, () => addSignal(signal), { class: "tool on-hover", "data-key": `add ${path}` }),
  );
  line.style.paddingLeft = `${depth * 14}px`;
  if (start === undefined || !part.object) return [line];
  const first = start < part.size ? start : 0;
  const found = await ask("objects", { roots: [part.object], most: 1, start: first }).catch((error) => {
    opened.set(path, 0);
    throw error;
  });
  const object = found[part.object];
  if (!object) return [line, emptyNote("Its content is not known here.")];
  const inner = (/** @type {Part} */ child) =>
    linesOf(child, { path: path + child.path, signal: signal + child.path, depth: depth + 1, changed: isJustWritten(child), isNameless: isNameless || child.nameless });
  const pager = (/** @type {number} */ to, /** @type {string} */ text) =>
    html("button", { class: "link more", "data-key": `${to > first} ${path}`, click: () => (opened.set(path, to), show()) }, text);
  const rest = object.size - first - object.parts.length;
  return [
    line,
    ...(first > 0 ? [pager(first - PAGE, `${grouped(first)} earlier…`)] : []),
    ...(await Promise.all(object.parts.map(inner))).flat(),
    ...(rest > 0 ? [pager(first + PAGE, `${grouped(rest)} more…`)] : []),
  ];
}

const show = oneAtATime(async () => {
  const { cursor } = model;
  const section = async (/** @type {boolean} */ isGlobal) => {
    const variables = cursor.variables.filter(({ global }) => global === isGlobal);
    const place = (/** @type {Variable} */ one) => ({ path: one.path, signal: signalOf(one), depth: 0, changed: isChanged(one) });
    return (await Promise.all(variables.map((one) => linesOf(one, place(one))))).flat();
  };
  const [locals, globals] = await Promise.all([section(false), section(true)]);
  // Parts fetched after a further move would be another step's.
  if (cursor !== model.cursor) return;
  const heading = locals.length > 0 && globals.length > 0 && html("h3", {}, "Global");
  const none = cursor.frames.length > 0 ? "No variable has a value yet." : "No function is running. Step back to see its variables.";
  fill(byId("variables"), ...locals, heading, ...globals, cursor.variables.length === 0 && emptyNote(none));
});

export const startVariables = () => on(["cursor"], show);
