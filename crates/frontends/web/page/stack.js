// The call stack with the stacks that it goes on in, and the choice of thread.

import { execute, goTo, move } from "./actions.js";
import { byId, classes, emptyNote, fill, grouped, html, setOptions, shortName, toast } from "./dom.js";
import { changed, isExported, model, on } from "./model.js";
import { showCursorLine } from "./source.js";

const threads = byId("threads", HTMLSelectElement);
const library = byId("library", HTMLInputElement);

/** An export holds only the innermost frame's variables, so there a caller leads to its call. @param {Frame} frame */
function choose(frame) {
  showCursorLine();
  if (isExported) return goTo(frame.step ?? model.cursor.step);
  return frame.depth === model.cursor.depth || execute(`frame ${(model.cursor.frame_count ?? 0) - frame.depth}`);
}

/** Such a frame is at an earlier step, so choosing it moves the cursor. @param {OriginFrame} frame */
function goToOrigin({ step, number }) {
  if (!isExported) return move(`frame ${(model.cursor.frame_count ?? 0) + number}`);
  return step !== null && step >= model.run.first ? goTo(step) : toast("That step is before the steps in this file.");
}

/** @param {Threads["origins"][number]} origin */
function originLines({ heading, frames }) {
  const line = (/** @type {OriginFrame} */ frame) =>
    html(
      "button",
      { class: "item frame earlier", title: `${frame.name}\nClick to go back to it`, click: () => goToOrigin(frame) },
      html("span", { class: "name" }, shortName(frame.name ?? "")),
      html("span", { class: "hint" }, frame.line !== null && `line ${frame.line}`),
    );
  return [html("p", { class: "origin hint", title: heading }, heading), ...frames.map(line)];
}

function showThreads() {
  const { all, status, deadlocks } = model.cursor.threads;
  const caption = (/** @type {string} */ name, /** @type {string} */ activity) => (activity === "unknown" ? name : `${name}: ${activity}`);
  threads.hidden = all.length < 2;
  threads.disabled = isExported;
  setOptions(threads, all.map(([id, name, activity]) => [String(id), caption(name, activity)]), String(model.cursor.thread));
  const line = (/** @type {string} */ text, /** @type {string} */ look) => html("p", { class: look, title: text }, text);
  fill(byId("thread-state"), ...deadlocks.map((text) => line(`Deadlock: ${text}.`, "error")), status !== "" && line(status, ""));
}

function show() {
  const { frames, depth } = model.cursor;
  const line = (/** @type {Frame} */ frame) =>
    html(
      "button",
      { class: classes({ item: true, frame: true, chosen: frame.depth === depth }), title: `${frame.name}\n${frame.values}`, "data-key": frame.depth, click: () => choose(frame) },
      html("span", { class: "name" }, shortName(frame.name)),
      html("span", { class: "hint values" }, frame.values),
      html("span", { class: "hint" }, frame.line !== null && `line ${frame.line}`),
    );
  const outer = (frames.at(-1)?.depth ?? 1) - 1;
  const listed = frames.filter(({ hidden }) => model.showsLibrary || !hidden);
  byId("library-choice").hidden = !model.run.has_library;
  const origins = model.cursor.threads.origins.flatMap(originLines);
  fill(byId("stack"), ...listed.map(line), outer > 0 && emptyNote(`${grouped(outer)} more`), frames.length === 0 && emptyNote("No calls."), ...origins);
  showThreads();
}

export function startStack() {
  on(["cursor", "run", "library"], show);
  library.addEventListener("change", () => {
    model.showsLibrary = library.checked;
    changed("library");
  });
  // The debugger numbers threads from 1.
  threads.addEventListener("change", () => execute(`thread ${Number(threads.value) + 1}`));
}
