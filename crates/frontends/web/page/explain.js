// Asks for explanations, and shows the latest in its view. `cause-tree.js` and `draw-causes.js` draw it.

import { execute, goTo, setFollowing, setView } from "./actions.js";
import { treeOf } from "./cause-tree.js";
import { byId, emptyNote, fill, html } from "./dom.js";
import { timesOfCauses } from "./draw-causes.js";
import { ask, changed, isExported, model, on, selectedFrame } from "./model.js";
import { openTab } from "./panes.js";

const INVITATION = "Click a value or a line of output to see how it came about. A line that did not run offers “Why not?”.";
/** The view is fitted to the causes if they take up less than this share of it. */
const LEAST_SHARE = 0.3;

const heading = html("span", { class: "subject" });
const body = html("div", { class: "list" });
/** Why there is no explanation, if the latest request was refused. */
let refusal = "";
let requests = 0;

/**
 * @param {Subject} subject
 * @param {string} title
 * @param {string} [reader] The function in which the subject is named.
 * @returns {Promise<boolean>} Whether there is an explanation.
 */
async function request(subject, title, reader) {
  const number = ++requests;
  setFollowing(false);
  const answer = await ask("explain", { subject }).catch((error) => String(error.message));
  if (number !== requests) return false;
  heading.textContent = title;
  refusal = typeof answer === "string" ? answer : "";
  model.explained = typeof answer === "string" ? undefined : { outline: answer, reader, opened: new Map(), picked: answer.rows[0]?.id };
  body.scrollTop = 0;
  changed("causes");
  if (model.explained) fitView(timesOfCauses(model.explained));
  return !refusal;
}

/** @param {number[]} times */
function fitView(times) {
  if (times.length < 2) return;
  const from = Math.floor(Math.min(...times));
  const to = Math.ceil(Math.max(...times));
  const margin = Math.max(2, (to - from) * 0.08);
  const isInView = model.view.from <= from - margin / 4 && to + margin / 4 <= model.view.to;
  if (!isInView || to - from < LEAST_SHARE * (model.view.to - model.view.from)) setView({ from: from - margin, to: to + margin });
}

/** Explains a value, and goes to the statement that wrote it. @param {string} path @param {number} [written] */
export async function explainValue(path, written) {
  if (await request({ kind: "value", path, written }, `How ${path} got its value`, selectedFrame()?.name)) openTab("explain");
  await execute(`why ${path}`, { written });
}

/** The same for a value that no expression names, such as one under a key that is an object. @param {string} path @param {number} written */
export async function explainWrite(path, written) {
  if (isExported) return explainValue(path, written);
  await request({ kind: "write", path, written }, `How ${path} got its value`);
  openTab("explain");
  const step = model.explained?.outline.rows[0]?.step;
  if (typeof step === "number") await goTo(step);
}

/** Explains a printed line, and goes to the statement that printed it. @param {Piece} piece @param {number} line */
export async function explainOutput({ moment, step, stream }, line) {
  await goTo(step);
  // What a runtime prints of an uncaught exception has that exception's causes.
  if (stream === "stderr" && step === model.run.failure?.[0]) return explainStatement();
  if (await request({ kind: "output", moment, line }, "How this line of output came about")) openTab("explain");
}

/** Explains the failure, the test or the result of the statement at the cursor. */
export async function explainStatement() {
  const frame = selectedFrame();
  await request({ kind: "statement" }, frame?.line ? `What led to line ${frame.line}` : "What led here", frame?.name);
  openTab("explain");
}

/** @param {number} source @param {string} file @param {number} line */
export async function explainAbsence(source, file, line) {
  await request({ kind: "absence", location: `${line} "${file}"`, source, line }, `Why line ${line} did not run`);
  openTab("explain");
}

function show() {
  if (model.tab !== "explain") return;
  const { explained } = model;
  if (!explained) return fill(body, refusal ? html("p", { class: "empty error" }, `There is no explanation: ${refusal}.`) : emptyNote(INVITATION));
  const { summary, rows, more } = explained.outline;
  const further = isExported ? "`wavestep observe` has them" : "go to a cause, and explain its statement";
  fill(
    body,
    summary && html("p", { class: "summary" }, summary),
    treeOf(explained),
    rows.some(({ sure }) => !sure) && emptyNote("? marks a cause that may not be one."),
    more && emptyNote(`There are more causes, further back: ${further}.`),
  );
}

export function startExplain() {
  const key = (/** @type {string} */ kind, /** @type {string} */ text) => html("span", { class: `hint key ${kind}` }, text);
  const button = html("button", { class: "chip", title: "Explain the failure, the test or the result at the cursor (X)", click: explainStatement }, "Explain this statement");
  fill(byId("explain"), html("div", { class: "controls" }, heading, key("data", "a value flowed in"), key("control", "it let that run"), button), body);
  on(["causes", "tab"], show);
}
