// The search box. Its hits are drawn on the timeline, and Enter goes from one to the next.

import { goTo, sleep } from "./actions.js";
import { byId, fill, grouped, html, toast } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { ask, changed, isExported, model, on, oneAtATime } from "./model.js";

const REST_MS = 300;

const [form, input, found] = [byId("search"), byId("condition", HTMLInputElement), byId("found")];
/** The condition that the hits are of, and how far the run had got. */
let searched = { condition: "", last: 0 };
/** @type {Hits} */
const NO_HITS = { total: 0, steps: [], places: null, unknown: null, caveat: null };
let whole = NO_HITS;
/** The caveats that the user has been shown. @type {Set<string>} */
const told = new Set();
let searching = new AbortController();

/** The hit that was last gone to, and how many come before it. @type {{ step: number, place: number } | undefined} */
let visited;
const tally = html("span");

/**
 * The hit after a step or before it, round the end if need be. Where only a spread is listed, it searches between two of those.
 * @param {number} step @param {boolean} isBackward
 * @returns {Promise<typeof visited>}
 */
async function nearestHit(step, isBackward) {
  const isPassed = (/** @type {number} */ other) => (isBackward ? other < step : other <= step);
  let { steps, places } = whole;
  let before = 0;
  let to = searched.last;
  while (places) {
    const index = Math.max(0, steps.findLastIndex(isPassed));
    before += places[index];
    to = steps[index + 1] ?? to;
    ({ steps, places } = await ask("find", { condition: searched.condition, from: steps[index], to }, searching.signal));
  }
  const index = steps.findLastIndex(isPassed) + (isBackward ? 0 : 1);
  if (steps[index] !== undefined) return { step: steps[index], place: before + index };
  return Number.isFinite(step) ? nearestHit(isBackward ? Infinity : -Infinity, isBackward) : undefined;
}

/** @type {Promise<unknown>} */
let turn = Promise.resolve();

/** Each move starts where the one before ended. @param {boolean} isBackward */
function goToHit(isBackward) {
  const done = turn.then(async () => {
    visited = await nearestHit(model.cursor.step, isBackward);
    if (visited) await goTo(visited.step);
  });
  turn = done.catch(() => {});
  return done;
}

function showTally() {
  const listed = whole.places ? -1 : whole.steps.indexOf(model.cursor.step);
  const place = visited?.step === model.cursor.step ? visited.place : listed;
  tally.textContent = (place >= 0 ? `${grouped(place + 1)} of ` : "") + summary(whole);
}

/** @param {boolean} [isAsked] Otherwise the run has grown, and nothing need be said again. */
async function search(isAsked) {
  const [{ condition }, { first, last }] = [model, model.run];
  searching.abort();
  const { signal } = (searching = new AbortController());
  const isNew = condition !== searched.condition;
  searched = { condition, last };
  if (isNew) {
    [whole, visited, model.hits, input.value] = [NO_HITS, undefined, [], condition];
    fill(found, condition && "searching…");
    changed("hits");
  }
  if (!condition) return;
  try {
    whole = await ask("find", { condition, from: first, to: last }, signal);
  } catch (error) {
    if (signal.aborted) return;
    fill(found, html("span", { class: "error" }, "not understood"));
    return (isNew || isAsked) && toast(/** @type {Error} */ (error).message);
  }
  model.hits = whole.steps;
  const buttons = [true, false].map((isBackward) =>
    iconButton(icon("chevron", isBackward ? "mirrored" : ""), isBackward ? "Previous hit (Shift+Enter)" : "Next hit (Enter)", () => goToHit(isBackward)),
  );
  showTally();
  fill(found, tally, ...(whole.total > 0 ? buttons : []), whole.unknown && doubtButton(...whole.unknown));
  const news = [(isNew || isAsked) && whole.total === 0 && whole.unknown?.[1], whole.caveat && !told.has(whole.caveat) && whole.caveat].filter(Boolean);
  if (whole.caveat) told.add(whole.caveat);
  if (news.length > 0) toast(news.join(" "));
  changed("hits");
}

/** @param {Hits} hits */
function summary({ total, unknown }) {
  if (total > 0) return `${unknown ? "at least " : ""}${grouped(total)} hit${total === 1 ? "" : "s"}`;
  if (unknown) return "no hit found";
  return model.status.program === "ended" ? "never true" : "no hit so far";
}

/** Says where the search could not tell, and goes there. @param {number | null} step @param {string} sentence */
function doubtButton(step, sentence) {
  const click = () => {
    toast(sentence);
    if (step !== null) goTo(step);
  };
  return html("button", { class: "link unknown", type: "button", title: sentence, click }, "could not tell");
}

/** Of very many hits only a spread is listed, so those in the view are fetched as it narrows. */
const refine = oneAtATime(async () => {
  const [{ view, condition }, { total, steps }] = [model, whole];
  if (total === steps.length) return;
  await sleep(REST_MS);
  if (view !== model.view) return;
  // A search that starts where the condition holds already would take that for a hit.
  const [from, to] = [steps.findLast((step) => step <= view.from) ?? model.run.first, Math.ceil(view.to) - 1];
  const near = await ask("find", { condition, from, to }, searching.signal);
  model.hits = [...steps.filter((step) => step < from), ...near.steps, ...steps.filter((step) => step > to)];
  changed("hits");
});

const keepUp = oneAtATime(async () => model.condition && searched.last !== model.run.last && search());

export function startSearch() {
  form.hidden = isExported;
  if (isExported) return;
  on(["hits"], () => model.condition !== searched.condition && search());
  on(["run"], keepUp);
  on(["cursor", "status"], showTally);
  on(["view"], refine);
  form.addEventListener("submit", (event) => event.preventDefault());
  input.addEventListener("input", () => input.value === "" && ((model.condition = ""), search()));
  input.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    model.condition = input.value.trim();
    if (model.condition !== searched.condition || model.run.last !== searched.last || whole.total === 0) await search(true);
    goToHit(event.shiftKey);
  });
}
