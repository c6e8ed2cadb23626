// The program's output, pale where the cursor has not reached it yet, and its input.

import { execute, sleep } from "./actions.js";
import { byId, classes, emptyNote, fill, grouped, html } from "./dom.js";
import { explainOutput } from "./explain.js";
import { ask, model, on, oneAtATime } from "./model.js";

const REFETCH_MS = 250;
/** As in `panels.css`. */
const LINE_HEIGHT = 18;

const panel = byId("output");
/** @type {Output | undefined} */
let output;
/** @type {HTMLElement[]} */
let elements = [];
let fetchedWith = -1;

/** Whether the pieces at hand reach well to both sides of the cursor. */
function isCovered() {
  if (!output) return false;
  const [{ pieces, earlier, later }, { moment }] = [output, model.cursor];
  const isCurrent = later || fetchedWith === model.run.last;
  return isCurrent && !(earlier && moment < pieces[20].moment) && !(later && moment > pieces[pieces.length - 20].moment);
}

/** Which of a piece's lines a click is on. @param {MouseEvent} event @param {string} text */
function lineUnder({ currentTarget, clientY }, text) {
  const node = /** @type {HTMLElement} */ (currentTarget).firstChild;
  if (!node) return 0;
  const range = document.createRange();
  const isAbove = (/** @type {number} */ offset) => {
    range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    return range.getBoundingClientRect().bottom <= clientY;
  };
  return [...text.trimEnd().matchAll(/\n/g)].filter(({ index }) => isAbove(index)).length;
}

/** @param {Piece} piece */
const elementOf = (piece) =>
  html(
    "span",
    {
      role: "button",
      tabindex: 0,
      class: piece.stream,
      title: `Printed by step ${grouped(piece.step)}\nClick to go there, and see its causes`,
      "data-key": piece.moment,
      click: (event) => explainOutput(piece, lineUnder(event, piece.text)),
      keydown: (event) => event.key === "Enter" && explainOutput(piece, 0),
    },
    piece.text,
  );

const fetchAround = oneAtATime(async () => {
  if (isCovered()) return;
  fetchedWith = model.run.last;
  output = await ask("output", { step: model.cursor.step });
  elements = output.pieces.map(elementOf);
  const text = html("pre");
  elements.forEach((element) => text.append(element));
  fill(panel, output.earlier && emptyNote("…"), text, output.later && emptyNote("…"), elements.length === 0 && emptyNote("Nothing is printed."));
  mark();
  await sleep(REFETCH_MS);
});

function mark() {
  const pieces = output?.pieces ?? [];
  pieces.forEach(({ moment, stream }, place) => (elements[place].className = classes({ [stream]: true, future: moment > model.cursor.moment })));
  const latest = model.status.program === "waiting" ? elements.at(-1) : elements[pieces.findLastIndex(({ moment }) => moment <= model.cursor.moment)];
  const bottom = latest ? latest.offsetTop + latest.offsetHeight + LINE_HEIGHT : 0;
  panel.scrollTop = Math.ceil((bottom - panel.clientHeight) / LINE_HEIGHT) * LINE_HEIGHT;
}

export function startOutput() {
  const [form, line] = [byId("input"), byId("input-line", HTMLInputElement)];
  on(["cursor"], mark);
  on(["cursor", "status"], fetchAround);
  on(["status"], () => {
    // A program may print its prompt without taking another step.
    if (model.status.program === "waiting" && form.hidden) {
      fetchedWith = -1;
      fetchAround();
    }
    form.hidden = model.status.program !== "waiting";
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    execute(`input ${line.value}`);
    line.value = "";
  });
}
