// The call stack, and the choice of thread.

import { execute, goTo } from "./actions.js";
import { byId, classes, emptyNote, fill, grouped, html, setOptions, shortName } from "./dom.js";
import { changed, isExported, model, on } from "./model.js";

const threads = byId("threads", HTMLSelectElement);
const library = byId("library", HTMLInputElement);

/** An export holds only the innermost frame's variables, so there a caller leads to its call. @param {Frame} frame */
function choose(frame) {
  if (isExported) return goTo(frame.step ?? model.cursor.step);
  return frame.depth === model.cursor.depth || execute(`frame ${(model.cursor.frame_count ?? 0) - frame.depth}`);
}

function show() {
  const { frames, depth, thread } = model.cursor;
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
  fill(byId("stack"), ...listed.map(line), outer > 0 && emptyNote(`${grouped(outer)} more`), frames.length === 0 && emptyNote("No calls."));
  threads.hidden = model.cursor.threads.length < 2;
  threads.disabled = isExported;
  setOptions(threads, model.cursor.threads.map(([id, name]) => [String(id), name]), String(thread));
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
