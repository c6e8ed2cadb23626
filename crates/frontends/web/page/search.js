// The search box. Its hits are drawn on the timeline, and Enter goes from one to the next.

import { goToNearest, sleep } from "./actions.js";
import { byId, fill, grouped, html, toast } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { ask, changed, isExported, model, on, oneAtATime } from "./model.js";

const REST_MS = 300;

const [form, input, found] = [byId("search"), byId("condition", HTMLInputElement), byId("found")];
/** The condition that the hits are of, and how far the run had got. */
let searched = { condition: "", last: 0 };
/** @type {Hits} */
let whole = { total: 0, steps: [] };
let searching = new AbortController();

async function search() {
  const [{ condition }, { first, last }] = [model, model.run];
  searching.abort();
  const { signal } = (searching = new AbortController());
  [searched, whole, model.hits, input.value] = [{ condition, last }, { total: 0, steps: [] }, [], condition];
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
  fill(found, ...(whole.total === 0 ? ["never true"] : [`${grouped(whole.total)} hit${whole.total === 1 ? "" : "s"}`, ...buttons]));
  changed("hits");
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
