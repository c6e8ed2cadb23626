// The search box. Its hits are drawn on the timeline, and Enter goes from one to the next.

import { goTo, goToNearest, sleep } from "./actions.js";
import { byId, fill, grouped, html, toast } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { ask, changed, isExported, model, on, oneAtATime } from "./model.js";

const REST_MS = 300;

const [form, input, found] = [byId("search"), byId("condition", HTMLInputElement), byId("found")];
/** The condition that the hits are of, and how far the run had got. */
let searched = { condition: "", last: 0 };
/** @type {Hits} */
const NO_HITS = { total: 0, steps: [], unknown: null, caveat: null };
let whole = NO_HITS;
/** The caveats that the user has been shown. @type {Set<string>} */
const told = new Set();
let searching = new AbortController();

async function search() {
  const [{ condition }, { first, last }] = [model, model.run];
  searching.abort();
  const { signal } = (searching = new AbortController());
  [searched, whole, model.hits, input.value] = [{ condition, last }, NO_HITS, [], condition];
  fill(found, condition && "searching…");
  changed("hits");
  if (!condition) return;
  try {
    whole = await ask("find", { condition, from: first, to: last }, signal);
  } catch (error) {
    if (signal.aborted) return;
    fill(found, html("span", { class: "error" }, "not understood"));
    return toast(/** @type {Error} */ (error).message);
  }
  model.hits = whole.steps;
  const buttons = [true, false].map((isBackward) =>
    iconButton(icon("chevron", isBackward ? "mirrored" : ""), isBackward ? "Previous hit (Shift+Enter)" : "Next hit (Enter)", () => goToNearest(model.hits, isBackward)),
  );
  fill(found, summary(whole), ...(whole.total > 0 ? buttons : []), whole.unknown && doubtButton(...whole.unknown));
  const news = [whole.total === 0 && whole.unknown?.[1], whole.caveat && !told.has(whole.caveat) && whole.caveat].filter(Boolean);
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
  const [from, to] = [Math.floor(view.from), Math.ceil(view.to) - 1];
  const near = await ask("find", { condition, from, to }, searching.signal);
  model.hits = [...steps.filter((step) => step < from), ...near.steps, ...steps.filter((step) => step > to)];
  changed("hits");
});

export function startSearch() {
  form.hidden = isExported;
  if (isExported) return;
  on(["hits"], () => model.condition !== searched.condition && search());
  on(["run"], () => model.status.program === "ended" && model.condition && searched.last !== model.run.last && search());
  on(["view"], refine);
  form.addEventListener("submit", (event) => event.preventDefault());
  input.addEventListener("input", () => input.value === "" && ((model.condition = ""), search()));
  input.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    model.condition = input.value.trim();
    if (model.condition !== searched.condition || model.run.last !== searched.last || whole.total === 0) await search();
    goToNearest(model.hits, event.shiftKey);
  });
}
