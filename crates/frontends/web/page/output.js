// The program's output, pale where the cursor has not reached it yet, and its input.

import { execute, sleep } from "./actions.js";
import { byId, classes, emptyNote, fill, grouped, html } from "./dom.js";
import { explainOutput } from "./explain.js";
import { ask, model, on, oneAtATime } from "./model.js";

const REFETCH_MS = 250;
const INPUT_LINGERS_MS = 1000;
/** As in `panels.css`. */
const LINE_HEIGHT = 18;

const panel = byId("output");
/** @type {Output | undefined} */
let output;
/** @type {HTMLElement[]} */
let elements = [];
let fetchedWith = -1;
/** The cursor's moment when the user turned to another page of output. The page stays until the cursor moves. */
let turnedAt = -1;

/** Whether the pieces at hand reach well to both sides of the cursor. */
function isCovered() {
  if (!output) return false;
  if (turnedAt === model.cursor.moment) return true;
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

/** @param {number} moment */
async function load(moment) {
  fetchedWith = model.run.last;
  const { pieces, earlier, later } = (output = await ask("output", { moment }));
  elements = pieces.map(elementOf);
  const text = html("pre");
  elements.forEach((element) => text.append(element));
  const pager = (/** @type {string} */ caption, /** @type {Piece} */ edge) => html("button", { class: "link more", click: () => turnTo(edge.moment) }, caption);
  fill(panel, earlier && pager("Earlier output…", pieces[0]), text, later && pager("Later output…", pieces[pieces.length - 1]), elements.length === 0 && emptyNote("Nothing is printed."));
  mark();
}

/** Shows the output around a piece, and leaves the cursor where it is. @param {number} moment */
async function turnTo(moment) {
  turnedAt = model.cursor.moment;
  await load(moment);
  panel.querySelector(`[data-key="${moment}"]`)?.scrollIntoView({ block: "center" });
}

const fetchAround = oneAtATime(async () => {
  if (isCovered()) return;
  await load(model.status.awaits_input ? Number.MAX_SAFE_INTEGER : model.cursor.moment);
  await sleep(REFETCH_MS);
});

function mark() {
  const pieces = output?.pieces ?? [];
  pieces.forEach(({ moment, stream }, place) => (elements[place].className = classes({ [stream]: true, future: moment > model.cursor.moment })));
  byId("input-line", HTMLInputElement).placeholder = promptOf(pieces) || "Type the program's input";
  if (turnedAt === model.cursor.moment) return;
  const latest = model.status.awaits_input ? elements.at(-1) : elements[pieces.findLastIndex(({ moment }) => moment <= model.cursor.moment)];
  const bottom = latest ? latest.offsetTop + latest.offsetHeight + LINE_HEIGHT : 0;
  panel.scrollTop = Math.ceil((bottom - panel.clientHeight) / LINE_HEIGHT) * LINE_HEIGHT;
}

/** What the program has printed of a line that it has not ended. @param {Piece[]} pieces */
const promptOf = (pieces) => pieces.slice(-20).map(({ text }) => text).join("").replace(/^[^]*\n/, "").trim();

function startInput() {
  const [form, line] = [byId("input"), byId("input-line", HTMLInputElement)];
  let wasWaiting = false;
  let hiding = 0;
  const hide = () => model.status.awaits_input || (form.hidden = true);
  on(["status"], () => {
    const { awaits_input: isWaiting } = model.status;
    if (isWaiting === wasWaiting) return;
    wasWaiting = isWaiting;
    clearTimeout(hiding);
    // Between two lines the box stays, or the keys that are typed meanwhile would move the cursor.
    if (!isWaiting) return void (hiding = setTimeout(hide, INPUT_LINGERS_MS));
    // A program may print its prompt without taking another step.
    fetchedWith = turnedAt = -1;
    fetchAround();
    const isTyping = document.activeElement?.matches("input");
    form.hidden = false;
    if (!isTyping) line.focus();
  });
  const submit = () => {
    execute(`input ${line.value}`);
    line.value = "";
  };
  const end = () => {
    if (line.value) submit();
    execute("eof");
  };
  form.addEventListener("submit", (event) => (event.preventDefault(), submit()));
  byId("end-input").addEventListener("click", end);
  line.addEventListener("keydown", (event) => event.ctrlKey && event.key === "d" && (event.preventDefault(), end()));
}

export function startOutput() {
  on(["cursor"], mark);
  on(["cursor", "status"], fetchAround);
  startInput();
}
