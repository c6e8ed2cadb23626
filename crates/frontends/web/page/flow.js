// The Flow view: the flowchart of the selected frame's function, beside the truth tables of its conditions.

import { onResize } from "./canvas.js";
import { byId, emptyNote, fill, html, shortName } from "./dom.js";
import { explainAbsence } from "./explain.js";
import { flowchart } from "./flowchart.js";
import { ask, isExported, model, on, oneAtATime, selectedFrame } from "./model.js";
import { truthTables } from "./truth-tables.js";

const MOST_KEPT = 20;
const EFFORT_FACTOR = 10;

const controls = html("div", { class: "controls" });
const chartPanel = html("div", { class: "chart" });
const tablesPanel = html("div", { class: "truths" });
let countsAllCalls = false;
let effort = 1;
/** By their questions, oldest first. A refusal is its text. @type {Map<string, CountedChart | string>} */
let kept = new Map();
/** What the panels show, so that a step within a call only moves the mark. */
let drawn = "";
let counting = new AbortController();

/** @param {Questions["flowchart"][0]} question */
async function counted(question) {
  const key = JSON.stringify(question);
  const { signal } = counting;
  const answer = kept.get(key) ?? (await ask("flowchart", question, signal).catch((error) => String(error.message)));
  signal.throwIfAborted();
  kept = new Map([...kept.set(key, answer)].slice(-MOST_KEPT));
  return answer;
}

function stopCounting() {
  counting.abort();
  counting = new AbortController();
}

/** @param {Frame} frame @param {Counts | undefined} counts @param {string} [note] */
function showControls(frame, counts, note) {
  const scope = (/** @type {string} */ text, /** @type {boolean} */ isAll) => {
    const click = () => ((countsAllCalls = isAll), stopCounting(), show());
    return html("button", { class: "chip", "data-key": text, "aria-pressed": String(isAll === countsAllCalls), click }, text);
  };
  const isPartial = counts && (counts.caveat || [...counts.edges, ...counts.tables].some(({ unsure }) => unsure > 0));
  const caveat = isPartial && `≥ marks a count of part of the run. ${counts.caveat ?? ""}`;
  const hint = note || caveat || "This call's path is lit. Click a statement or a count to go to its first time.";
  fill(
    controls,
    html("span", { class: "subject", title: frame.name }, shortName(frame.name)),
    scope("This call", false),
    scope("All calls", true),
    html("span", { class: "hint", role: "status", title: hint }, hint),
    counts?.is_cut_short && !isExported && html("button", { class: "chip", click: () => ((effort *= EFFORT_FACTOR), show()) }, "Count further"),
  );
}

/** @param {string} text */
function showNote(text) {
  drawn = "";
  fill(chartPanel, emptyNote(text));
  fill(tablesPanel);
}

/** @param {Frame} frame */
async function draw(frame) {
  const call = { called: frame.called, thread: model.cursor.thread, depth: frame.depth };
  const key = JSON.stringify([call, countsAllCalls, effort, byId("flow").clientWidth]);
  if (key === drawn) return;
  byId("flow").ariaBusy = "true";
  const own = await counted({ function: frame.function, call, effort });
  const shown = countsAllCalls || typeof own === "string" ? await counted({ function: frame.function, call: null, effort }) : own;
  byId("flow").ariaBusy = "false";
  if (typeof shown === "string") {
    showControls(frame, undefined, " ");
    return showNote(`There is no flowchart: ${shown}.`);
  }
  const whyNot = (/** @type {number} */ line) => explainAbsence(frame.source, model.run.sources[frame.source], line);
  showControls(frame, shown.counts, typeof own === "string" ? `These are the counts of all calls: ${own}.` : undefined);
  fill(tablesPanel, ...truthTables(shown.chart, shown.counts));
  fill(chartPanel, flowchart(shown.chart, shown.counts, typeof own === "string" ? undefined : own.counts, whyNot, chartPanel.clientWidth));
  drawn = key;
}

async function update() {
  if (model.tab !== "flow") return;
  const frame = selectedFrame();
  if (!frame) {
    fill(controls);
    return showNote("No function is running. Step back to see its flowchart.");
  }
  await draw(frame);
  const lines = [...chartPanel.querySelectorAll("[data-sites]")];
  const current = lines.filter((line) => line.getAttribute("data-sites")?.split(" ").includes(String(frame.site)));
  lines.forEach((line) => line.classList.toggle("current", current.includes(line)));
  const [box, panel] = [current[0]?.getBoundingClientRect(), chartPanel.getBoundingClientRect()];
  if (box && (box.top < panel.top || box.bottom > panel.bottom)) chartPanel.scrollTop += box.top - panel.top - panel.height / 2;
}

const show = oneAtATime(() => update().catch((error) => (error.name === "AbortError" ? undefined : Promise.reject(error))));

export function startFlow() {
  fill(byId("flow"), controls, html("div", { class: "beside" }, chartPanel, tablesPanel));
  on(["tab"], () => model.tab !== "flow" && stopCounting());
  on(["run"], () => (kept.clear(), (drawn = "")));
  on(["cursor", "tab", "run"], show);
  onResize(byId("flow"), show);
}
