// The calls of a function as a table, with their arguments and how each ended. A click on one goes to it.

import { goTo } from "./actions.js";
import { byId, classes, cut, emptyNote, fill, grouped, html, setOptions, shortName } from "./dom.js";
import { ask, isExported, model, on, oneAtATime, selectedFrame } from "./model.js";

const UNKNOWN = "<unknown>";
/** A deeper call is indented no further. */
const DEEPEST_BRANCH = 30;
const LONGEST_ARGUMENT = 24;

const choice = html("select", { "aria-label": "Function" });
const filter = html("input", { id: "calls-if", type: "search", "aria-label": "List only the calls that meet a condition", placeholder: "Only if…  n > 2 && result < 0", autocomplete: "off", spellcheck: "false" });
const treeChip = html("button", { class: "chip", hidden: true, title: "Show each call under the one that it is inside", click: () => ((isTree = !isTree), (held = ""), show()) }, "As a tree");
const tally = html("output", { class: "hint" });
const body = html("div", { class: "list" });
/** The function that the user has chosen. Until then it is the cursor's. @type {string | undefined} */
let chosen;
let condition = "";
let isTree = true;
/** The first step of each page of calls that has been shown, up to the one that is. */
let starts = [0];
/** The question that the table answers. */
let held = "";
let listing = new AbortController();

/** @param {CallEntry} call */
function endingOf({ ending, result, exception }) {
  const texts = {
    returned: result ?? UNKNOWN,
    returned_nothing: "",
    threw: `threw ${exception ?? UNKNOWN}`,
    unfinished: "has not returned",
    unseen: "not recorded",
  };
  const look = classes({ result: true, error: ending === "threw", idle: ending === "unfinished" || ending === "unseen" });
  return html("td", { class: look, title: texts[ending] }, texts[ending]);
}

/** The lines that hang each call from the one that it is inside. @param {CallEntry[]} calls @param {number[]} nesting */
function branchesOf(calls, nesting) {
  /** For each thread, whether a later call comes at each level before an outer one does. @type {Map<string, boolean[]>} */
  const goesOn = new Map();
  const branches = calls.toReversed().map(({ thread }, place) => {
    const level = Math.min(nesting[calls.length - 1 - place], DEEPEST_BRANCH);
    const later = Array.from({ length: level + 1 }, (_, index) => goesOn.get(thread)?.[index] ?? false);
    const rails = later.slice(1, level).map((isOpen) => (isOpen ? "│ " : "  "));
    goesOn.set(thread, [...later.slice(0, level), true]);
    return level === 0 ? "" : rails.join("") + (later[level] ? "├ " : "└ ");
  });
  return branches.reverse();
}

/** @param {CallEntry[]} calls @param {string[]} [branches] With these, it is a tree. */
function tableOf(calls, branches) {
  const names = [...new Set(calls.flatMap((call) => Object.keys(call.arguments)))];
  const hasThreads = calls.some(({ thread }) => thread !== model.run.threads[0]);
  const argument = (/** @type {CallEntry} */ call, /** @type {string} */ name) => {
    const text = Object.hasOwn(call.arguments, name) ? (call.arguments[name] ?? UNKNOWN) : "";
    return html("td", { title: text }, text);
  };
  const signature = (/** @type {CallEntry} */ call, most = Infinity) => `${shortName(call.function ?? "")}(${Object.values(call.arguments).map((text) => cut(text ?? UNKNOWN, most)).join(", ")})`;
  const row = (/** @type {CallEntry} */ call, /** @type {number} */ place) =>
    html(
      "tr",
      { "data-step": call.step ?? undefined, click: () => call.step !== null && goTo(call.step) },
      html("th", {}, html("button", { class: "link" }, grouped(call.step ?? 0))),
      hasThreads && html("td", {}, call.thread),
      ...(branches ? [html("td", { class: "call", title: signature(call) }, html("span", { class: "idle" }, branches[place]), signature(call, LONGEST_ARGUMENT))] : names.map((name) => argument(call, name))),
      endingOf(call),
    );
  const headings = ["Step", ...(hasThreads ? ["Thread"] : []), ...(branches ? [`Call (${names.join(", ")})`] : names), "Result"];
  return html("table", {}, html("thead", {}, html("tr", {}, ...headings.map((name) => html("th", { scope: "col" }, name)))), html("tbody", {}, ...calls.map(row)));
}

/** @param {string} name @param {Calls} found */
function showCalls(name, { calls, nesting, more_from: later, unknown }) {
  treeChip.hidden = !nesting.some((level) => level > 0);
  treeChip.ariaPressed = String(isTree);
  const pager = (/** @type {string} */ text, /** @type {number[]} */ next) => html("button", { class: "link more", click: () => ((starts = next), show()) }, text);
  const soFar = model.status.program === "ended" ? "" : " so far";
  const isAll = later === undefined && starts.length === 1;
  tally.textContent = `${grouped(calls.length)} call${calls.length === 1 ? "" : "s"}${isAll ? soFar : " shown"}`;
  const none = unknown ? "No such call was found, but there may be one." : `There is no ${condition ? "such call" : `call of ${shortName(name)}`}${soFar}.`;
  fill(
    body,
    starts.length > 1 && pager("Earlier calls…", starts.slice(0, -1)),
    calls.length > 0 ? tableOf(calls, isTree && !treeChip.hidden ? branchesOf(calls, nesting) : undefined) : emptyNote(none),
    later !== undefined && (isExported ? emptyNote("This file holds only the first calls.") : pager("Later calls…", [...starts, later])),
    unknown && emptyNote(`Calls may be missing, because ${unknown}.`),
  );
}

const show = oneAtATime(async () => {
  if (model.tab !== "calls") return;
  const names = [...new Set(model.run.functions)].filter((name) => name !== "<top>");
  const own = [selectedFrame(), ...model.cursor.frames].find((frame) => frame && names.includes(frame.name))?.name;
  const name = chosen ?? own ?? (choice.value || names[0]);
  if (!name) return fill(body, emptyNote("No function is called in this run."));
  if (name !== choice.value) starts = [0];
  setOptions(choice, names.map((one) => [one, one]), name);
  const question = { function: name, condition, from: starts[starts.length - 1] };
  if (held !== JSON.stringify(question)) {
    held = JSON.stringify(question);
    tally.textContent = "listing…";
    const { signal } = listing;
    try {
      showCalls(name, await ask("calls", question, signal));
    } catch (error) {
      if (signal.aborted) return;
      tally.textContent = "";
      fill(body, html("p", { class: "empty error" }, /** @type {Error} */ (error).message));
    }
  }
  body.querySelectorAll("tbody tr").forEach((row) => row.classList.toggle("chosen", row.getAttribute("data-step") === String(model.cursor.step)));
});

/** A condition that is seldom met takes long, so a list that is no longer wanted is dropped. */
function startOver() {
  listing.abort();
  listing = new AbortController();
  starts = [0];
  held = "";
  show();
}

function applyFilter() {
  // The condition names this function's parameters.
  chosen = choice.value || undefined;
  condition = filter.value.trim();
  startOver();
}

export function startCalls() {
  filter.hidden = isExported;
  fill(byId("calls"), html("div", { class: "controls" }, choice, filter, treeChip, tally), body);
  on(["run"], () => (held = ""));
  on(["cursor", "tab", "run"], show);
  choice.addEventListener("change", () => ((filter.value = ""), applyFilter()));
  filter.addEventListener("keydown", (event) => event.key === "Enter" && applyFilter());
  filter.addEventListener("input", () => filter.value === "" && applyFilter());
}
