// Two runs, or two functions, side by side, with the first write at which they part.

import { goTo } from "./actions.js";
import { color, onResize, prepare, stepUnder } from "./canvas.js";
import { byId, classes, emptyNote, fill, grouped, html, setOptions } from "./dom.js";
import { drawSignal } from "./draw-signals.js";
import { drawFlag, drawScale, drawStep } from "./draw-time.js";
import { painted, tokenize } from "./highlight.js";
import { ask, changed, model, on, oneAtATime, soon } from "./model.js";
import { Pictures } from "./pictures.js";

const [ROW_HEIGHT, RULER_HEIGHT, MOST_ROWS] = [24, 25, 12];
/** How many steps are shown on each side of the difference. */
const REACH = 20;

const choices = ["This function", "Against this function"].map((name) => html("select", { "aria-label": name }));
const [sentence, body] = [html("strong", { role: "status" }), html("div", { class: "list sides" })];
/** @type {(() => void)[]} */
let drawings = [];
let compared = "";

/** Both sides get the same scale, with their differences at the same place. @param {ComparedSide[]} sides @returns {View[]} */
function viewsOf(sides) {
  const steps = sides.map(({ divergence }) => divergence?.step ?? 0);
  const before = Math.min(REACH, ...steps);
  return sides.map(({ divergence, last }) => (divergence ? { from: divergence.step - before, to: divergence.step + REACH } : { from: 0, to: last + 1 }));
}

/** @param {ComparedSide} side @param {Side} run @param {View} view */
function waveforms({ signals: all, divergence }, run, view) {
  const signals = all.slice(0, MOST_ROWS);
  const canvas = html("canvas", { "aria-hidden": "true" });
  if (run === "own") canvas.addEventListener("click", (event) => goTo(stepUnder(event, canvas, view)));
  canvas.style.height = `${RULER_HEIGHT + signals.length * ROW_HEIGHT}px`;
  const pictures = new Pictures(draw);
  function draw() {
    const surface = prepare(canvas, view);
    if (surface.width === 0) return;
    pictures.want(view, { side: run, signals: signals.map(({ name }) => name), columns: surface.width, lanes: false });
    drawScale({ ...surface, height: RULER_HEIGHT - 8 }, divergence ? [divergence.step] : []);
    signals.forEach(({ name, kind }, place) => {
      const strip = { ...surface, top: RULER_HEIGHT + place * ROW_HEIGHT, height: ROW_HEIGHT };
      if (pictures.latest) drawSignal(strip, pictures.latest, { signal: name }, kind);
    });
    if (run === "own") drawStep(surface, model.cursor.step, color("cursor"));
    if (!divergence) return;
    drawStep(surface, divergence.step, color("bad"));
    drawFlag(surface, divergence.step, `≠ ${grouped(divergence.step)}`, color("bad"));
  }
  drawings.push(draw);
  onResize(canvas, draw);
  const names = signals.map(({ name, label }) => html("div", { class: "name", title: name }, divergence ? label : name));
  return html("div", { class: "side-waves" }, html("div", {}, ...names), canvas);
}

/** @param {DivergencePoint} divergence @param {Side} run */
async function statement({ source, line, reads }, run) {
  if (source === null || line === null) return undefined;
  const tokens = tokenize((await ask("source", { id: source, side: run })).text ?? "")[line - 1] ?? [];
  if (tokens[0]) tokens[0][1] = tokens[0][1].trimStart();
  const values = Object.entries(reads).map(([name, value]) => html("span", { class: "inline" }, `${name} = ${value}`));
  return html("div", { class: "statement" }, painted(tokens), values.length > 0 && html("div", {}, html("span", { class: "hint" }, "It read"), ...values));
}

/** @param {ComparedSide} side @param {Side} run @param {View} view */
async function sideOf(side, run, view) {
  const { title, divergence } = side;
  const where = divergence && `step ${grouped(divergence.step)}${divergence.line === null ? "" : `, line ${divergence.line}`}`;
  const heading = html(
    "h3",
    {},
    title,
    divergence && html("code", { class: "error" }, divergence.action),
    divergence && (run === "own" ? html("button", { class: "link", click: () => goTo(divergence.step) }, where) : html("span", { class: "hint" }, where)),
  );
  return html("div", { class: "side" }, heading, divergence && (await statement(divergence, run)), waveforms(side, run, view));
}

const show = oneAtATime(async () => {
  if (model.tab !== "compare") return;
  const { against, functions, compared: asked, ending } = model.run;
  const names = [...new Set([...(asked ?? []), ...functions])].filter((name) => name !== "<top>");
  choices.forEach((choice, place) => {
    const options = names.map((name) => /** @type {[string, string]} */ ([name, name]));
    setOptions(choice, [["", against ? "The whole run" : "Choose a function…"], ...options], choice.options.length ? choice.value : (asked?.[place] ?? ""));
  });
  const [left, right] = choices.map(({ value }) => value);
  const key = JSON.stringify([left, right, ending]);
  if (key === compared) return drawings.forEach((draw) => soon(draw));
  [compared, drawings, model.difference, sentence.textContent] = [key, [], undefined, ""];
  changed("markers");
  if (!(left && right) && (left || right || !against)) {
    return fill(body, emptyNote("Choose two functions that should do the same. To compare two runs, start with: wavestep observe A.wst --against B.wst"));
  }
  fill(body, emptyNote("Comparing…"));
  try {
    const { same, sentence: text, doubts, sides } = await ask("compare", { functions: left ? [left, right] : null });
    const views = viewsOf(sides);
    const drawn = await Promise.all([sideOf(sides[0], "own", views[0]), sideOf(sides[1], against ? "against" : "own", views[1])]);
    fill(body, ...doubts.map((doubt) => html("p", { class: "doubts unknown" }, doubt)), ...drawn);
    sentence.textContent = text;
    sentence.className = classes({ error: !same });
    model.difference = sides[against ? 0 : 1].divergence?.step;
    changed("markers");
    if (model.difference !== undefined && model.cursor.step === model.run.first) goTo(model.difference);
  } catch (error) {
    fill(body, emptyNote(/** @type {Error} */ (error).message));
  }
});

export function startCompare() {
  fill(byId("compare"), html("div", { class: "controls" }, choices[0], html("span", { class: "hint" }, "against"), choices[1], sentence), body);
  choices.forEach((choice) => choice.addEventListener("change", show));
  on(["tab", "run", "cursor", "theme"], show);
}
