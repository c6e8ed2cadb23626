// The source panel: the current line, values beside the code, hit counts and breakpoints.
// Only the lines on screen are elements, so a file's length costs nothing.

import { execute, move } from "./actions.js";
import { onResize } from "./canvas.js";
import { byId, classes, compact, emptyNote, fileName, fill, grouped, html, setOptions, shortName } from "./dom.js";
import { explainAbsence, explainStatement, explainValue } from "./explain.js";
import { showHelp } from "./help.js";
import { painted, tokenize } from "./highlight.js";
import { ask, changed, model, on, oneAtATime, selectedFrame, soon } from "./model.js";
import { isChanged, originTitle } from "./variables.js";

const LINE_HEIGHT = 20;
const LINES_BEYOND = 30;
/** In columns: how far the rest of a line that wraps is indented. */
const LONGEST_HANG = 24;
const LONGEST_INLINE = 36;

const [code, lines, files] = [byId("code"), byId("lines"), byId("files", HTMLSelectElement)];
const welcome = html(
  "span",
  { class: "hint welcome" },
  "Press Step or Play, or click the timeline. ",
  html("button", { class: "link", click: showHelp }, "What am I looking at?"),
);
/** @type {Map<number, SourceText & { tokens: import("./highlight.js").Token[][] }>} */
const loaded = new Map();
let shown = Number(Object.keys(model.run.sources)[0] ?? -1);
/** The line that the keyboard is on. */
let picked = 0;
/** @type {Cursor | undefined} */
let followed;

const update = oneAtATime(async () => {
  const frame = selectedFrame();
  const hasMoved = followed?.moment !== model.cursor.moment || followed.depth !== model.cursor.depth || followed.thread !== model.cursor.thread;
  followed = model.cursor;
  if (hasMoved && frame) [shown, picked] = [frame.source, frame.line ?? 0];
  const id = shown;
  if (id >= 0 && !loaded.has(id)) {
    const source = await ask("source", { id });
    loaded.set(id, { ...source, tokens: tokenize(source.text ?? "") });
    changed("source");
  }
  const names = Object.entries({ [id]: loaded.get(id)?.name ?? "", ...model.run.sources });
  setOptions(files, names.map(([value, name]) => [value, shortestName(name, names.map((other) => other[1]))]), String(id));
  byId("back-to-cursor").hidden = !frame || frame.source === id;
  draw();
  // A long line pushes its own values out of sight.
  const line = frame?.line ?? 0;
  const operands = inlineValues(line, true, loaded.get(id)?.tokens[line - 1] ?? []);
  fill(byId("operands"), ...(operands.length === 0 && model.cursor.step === model.run.first ? [welcome] : operands));
  if (hasMoved) scrollToPicked();
});

/** A file's name, with as many of its folders as tell it from the others. @param {string} path @param {string[]} all */
function shortestName(path, all) {
  const ending = (/** @type {string} */ whole, /** @type {number} */ parts) => whole.split(/[/\\]/).slice(-parts).join("/");
  const others = all.filter((other) => fileName(other) === fileName(path) && other !== path);
  let parts = 1;
  while (parts < path.length && others.some((other) => ending(other, parts) === ending(path, parts))) parts += 1;
  return ending(path, parts);
}

/** The lines around a frame's, if its source has been shown. @param {Frame | undefined} frame */
export function sourceNear(frame) {
  const line = frame?.line ?? 0;
  const tokens = loaded.get(frame?.source ?? -1)?.tokens.slice(Math.max(0, line - LINES_BEYOND), line + LINES_BEYOND) ?? [];
  return tokens.map((own) => own.map(([, text]) => text).join("")).join("\n");
}

/** Goes back to the cursor's line, from wherever the user has looked. */
export function showCursorLine() {
  followed = undefined;
  update();
}

function scrollToPicked() {
  const y = (picked - 1) * LINE_HEIGHT - code.scrollTop;
  const isAtEdge = y < LINE_HEIGHT || y > code.clientHeight - 3 * LINE_HEIGHT;
  if (picked > 0 && isAtEdge) code.scrollTop = Math.round(picked - code.clientHeight / 2 / LINE_HEIGHT) * LINE_HEIGHT;
}

/** @param {number} line */
const breakpointsAt = (line) => model.breakpoints.filter((one) => one.line === line && one.file === loaded.get(shown)?.name);

/** The file's name is quoted, so that an `if` in it starts no condition. @param {number} line */
const locationOf = (line) => `${line} "${loaded.get(shown)?.name}"`;

export function toggleBreakpoint(line = picked) {
  // A breakpoint on a line with no statement moves on to the next that has one.
  const statement = Object.keys(loaded.get(shown)?.hits ?? {}).map(Number).find((other) => other >= line);
  const ids = [...new Set([line, statement ?? line])].flatMap(breakpointsAt).map(({ id }) => id);
  return execute(ids.length > 0 ? `delete ${ids.join(" ")}` : `break ${locationOf(line)}`);
}

export const runToLine = (line = picked) => move(`until ${locationOf(line)}`);

/** The variables declared on a line, and on the current line those that it names. @param {number} line @param {boolean} isCurrent @param {import("./highlight.js").Token[]} tokens */
function inlineValues(line, isCurrent, tokens) {
  const frame = selectedFrame();
  if (frame?.source !== shown) return [];
  const named = new Set(tokens.filter(([kind], place) => kind === "identifier" && !tokens[place - 1]?.[1].endsWith(".")).map(([, text]) => text));
  const variables = model.cursor.variables.filter((variable) => named.has(variable.name) && (isCurrent || variable.line === line));
  // Objects are long, so they go last, where they push nothing out of sight.
  variables.sort((a, b) => Number("object" in a) - Number("object" in b));
  return variables.map((variable) => {
    const whole = variable.shown ?? variable.text;
    const text = whole.length > LONGEST_INLINE ? `${whole.slice(0, LONGEST_INLINE)}…` : whole;
    const attributes = { class: classes({ inline: true, changed: isChanged(variable) }), tabindex: -1, title: originTitle(whole) };
    return html("button", { ...attributes, click: () => explainValue(variable.path, variable.written) }, `${variable.name} = ${text}`);
  });
}

/** The line of the statement before a line's, or 0. @param {SourceText} source @param {number} line */
function previousStatement({ hits }, line) {
  let before = line - 1;
  while (before > 0 && hits[before] === undefined) before -= 1;
  return before;
}

export const explainLine = (line = picked) => explainAbsence(shown, loaded.get(shown)?.name ?? "", line);

/** @param {number} line */
const whyNotButton = (line) => html("button", { class: "link why-not", tabindex: -1, title: "Why did this line not run?", click: () => explainLine(line) }, "Why not?");

function draw() {
  const [source, frame] = [loaded.get(shown), selectedFrame()];
  if (!source) return;
  if (source.text === null) return fill(lines, emptyNote(`The recording has no source for ${source.name}.`));
  const first = Math.max(0, Math.min(source.tokens.length, Math.floor(code.scrollTop / LINE_HEIGHT)) - LINES_BEYOND);
  const count = Math.ceil(code.clientHeight / LINE_HEIGHT) + 2 * LINES_BEYOND;
  const callers = new Set(model.cursor.frames.filter((other) => other.source === shown).map((other) => other.line));
  const busiest = Object.values(source.hits).reduce((most, hits) => Math.max(most, hits), 1);
  const element = (/** @type {import("./highlight.js").Token[]} */ tokens, /** @type {number} */ place) => {
    const line = first + place + 1;
    const [hits, isCurrent, [breakpoint]] = [source.hits[line], frame?.source === shown && frame.line === line, breakpointsAt(line)];
    // A recording of stops does not know what ran between them.
    const runs = model.run.counted ? hits : undefined;
    const isOffered = runs === 0 && source.hits[previousStatement(source, line)] !== 0;
    const counter = html("span", { class: "hits", title: runs !== undefined && `This line runs ${grouped(runs)} time${runs === 1 ? "" : "s"}` }, runs !== undefined && `${compact(runs)}×`);
    counter.style.setProperty("--heat", String(Math.log1p(runs ?? 0) / Math.log1p(busiest)));
    const gutter = {
      class: classes({ gutter: true, breakpoint, conditional: breakpoint && (breakpoint.condition || !breakpoint.enabled) }),
      tabindex: -1,
      title: breakpoint?.condition ? `Stops if ${breakpoint.condition}` : breakpoint ? "Remove the breakpoint" : "Set a breakpoint",
      click: () => toggleBreakpoint(line),
    };
    const text = painted(tokens);
    if (isCurrent) text.style.setProperty("--hang", `${Math.min(LONGEST_HANG, (text.textContent ?? "").replaceAll("\t", "    ").search(/\S|$/) + 2)}ch`);
    return html(
      "div",
      { class: classes({ line: true, current: isCurrent, caller: callers.has(line) && !isCurrent, picked: line === picked, unrun: runs === 0 }), "data-line": line },
      html("button", gutter, String(line)),
      counter,
      text,
      ...inlineValues(line, isCurrent, tokens),
      // The first line of a stretch that never ran makes the offer unasked. Any other may have been passed by in this call.
      isOffered && whyNotButton(line),
      hits !== undefined &&
        html("span", { class: "line-tools" }, runs !== undefined && !isOffered && !isCurrent && whyNotButton(line), html("button", { class: "link until", tabindex: -1, click: () => runToLine(line) }, "Run to here")),
    );
  };
  Object.assign(lines.style, { minHeight: `${source.tokens.length * LINE_HEIGHT}px`, paddingTop: `${first * LINE_HEIGHT}px` });
  fill(lines, ...source.tokens.slice(first, first + count).map(element));
}

/** Says in words where the cursor is. */
function tell() {
  const [frame, { cursor, run, status }] = [selectedFrame(), model];
  const isEnd = cursor.step === run.last && run.ending !== null;
  const doing = frame !== cursor.frames[0] ? "Waiting for a call at" : cursor.midway ? "In the middle of" : "About to run";
  const where = frame?.name === "<top>" ? "" : ` in ${shortName(frame?.name ?? "")}`;
  const thread = Object.keys(run.threads).length > 1 ? `, on thread ${run.threads[cursor.thread]}` : "";
  const place = frame?.line ? `${doing} line ${frame.line}${where}${thread}.` : "Outside the recorded code.";
  const failed = run.tests.find(({ failure }) => failure?.step === cursor.step);
  const thrown = failed ? failed.failure?.thrown || failed.name : run.failure?.[0] === cursor.step && run.failure[1];
  const note = status.note ?? (thrown && `It fails: ${thrown}`);
  const compared = failed?.failure?.compared;
  fill(byId("story"), isEnd ? run.ending : place, note && html("strong", {}, ` ${note}`));
  const isFailing = /^(Failed|Thrown|It fails):/.test(note || "");
  byId("story").classList.toggle("failed", (isEnd && run.failed) || isFailing);
  const read = (/** @type {string} */ text, /** @type {number} */ place) =>
    html("button", { class: "inline", title: `${text}\nClick to go to the statement that gave it`, click: () => move(`why ${place + 1}`) }, text);
  const why = isFailing && html("button", { class: "link", click: explainStatement }, "Explain the failure");
  fill(byId("reads"), why, status.reads.length > 0 && html("span", { class: "hint" }, "It read"), ...status.reads.map(read));
  byId("mismatch").hidden = !compared;
  const line = (/** @type {string} */ text, /** @type {number} */ place) => [html("dt", {}, ["Expected", "Actual"][place]), html("dd", {}, text)];
  fill(byId("mismatch"), ...(compared ?? []).flatMap(line));
}

export function startSource() {
  // A running program adds to the hit counts.
  on(["run"], () => (loaded.clear(), update()));
  on(["cursor"], update);
  on(["cursor", "status", "run"], tell);
  onResize(code, () => (draw(), scrollToPicked()));
  byId("back-to-cursor").addEventListener("click", showCursorLine);
  code.addEventListener("scroll", () => soon(draw));
  files.addEventListener("change", () => {
    [shown, picked, code.scrollTop] = [Number(files.value), 1, 0];
    update();
  });
  code.addEventListener("keydown", (event) => {
    const distance = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!distance) return;
    event.preventDefault();
    picked = Math.max(1, Math.min(loaded.get(shown)?.tokens.length ?? 1, picked + distance));
    scrollToPicked();
    soon(draw);
  });
}
