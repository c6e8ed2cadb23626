// The one table of commands. It feeds the buttons, the keys and the help.

import { goTo, goToNearest, isBusy, move, pan, setFollowing, setView, sleep, toggleMarker, zoom } from "./actions.js";
import { focusConsole } from "./console.js";
import { byId, fileName, fill, grouped, html } from "./dom.js";
import { explainStatement } from "./explain.js";
import { showHelp, startHelp } from "./help.js";
import { icon, iconButton } from "./icons.js";
import { ask, changed, isExported, model, on, wholeRun } from "./model.js";
import { cycleTab, openTab, toggleEnlarged, toggleTheme } from "./panes.js";
import { pickForView, viewFailedTest } from "./picked.js";
import { togglePicker } from "./picker.js";
import { addGroup, resetRows, togglePlot, undoEdit } from "./rows.js";
import { explainLine, runToLine, toggleBreakpoint } from "./source.js";
import { rename } from "./wave-labels.js";
import { goToChange } from "./waves.js";

/** In steps a second. */
const SPEEDS = [1, 3, 10, 30, 100, 1000, 100_000, 10_000_000];
/** Up to this speed, play takes each step as the Step button does, and stops at breakpoints. */
const FASTEST_STEPPING = 30;

/** @typedef {{ key: string, text: string, run: () => unknown, icon?: import("./icons.js").IconName, back?: boolean, caption?: string }} Command */

/** @param {string} command */
const motion = (command) => () => (setPlaying(false), move(command));

/** @type {Record<string, Command[]>} */
const COMMANDS = {
  back: [
    { key: "Home", text: "Go to the start", icon: "edge", back: true, run: motion("goto start") },
    { key: "C", text: "Back to the previous breakpoint", icon: "continue", back: true, run: motion("reverse-continue") },
    { key: "F", text: "Back out of this call", icon: "out", back: true, run: motion("reverse-finish") },
    { key: "N", text: "Step back over calls", icon: "over", back: true, run: motion("reverse-next") },
    { key: "ArrowLeft", text: "Step back", icon: "into", back: true, caption: "Back", run: motion("reverse-step") },
  ],
  forward: [
    { key: "ArrowRight", text: "Step", icon: "into", caption: "Step", run: motion("step") },
    { key: "n", text: "Step over calls", icon: "over", run: motion("next") },
    { key: "f", text: "Finish this call", icon: "out", run: motion("finish") },
    { key: "c", text: "Continue to the next breakpoint", icon: "continue", run: motion("continue") },
    { key: "End", text: "Go to the end", icon: "edge", run: goToEnd },
  ],
  waves: [
    { key: "i", text: "Add signals", icon: "plus", caption: "Add", run: togglePicker },
    ...(isExported ? [] : [{ key: "r", text: "Show the variables that change in the steps in view", icon: /** @type {const} */ ("pick"), run: pickForView }]),
    { key: "g", text: "Start a group at the selected signal", icon: "group", run: () => rename(addGroup()) },
    { key: "z", text: "Undo the last change to the rows", icon: "undo", run: undoEdit },
    { key: "Z", text: "Reset the rows", icon: "reset", run: resetRows },
    { key: "s", text: "Zoom out", icon: "zoomOut", run: () => zoom(2) },
    { key: "w", text: "Zoom in", icon: "zoomIn", run: () => zoom(0.5) },
    { key: "0", text: "Show the whole run", icon: "fit", run: () => setView(wholeRun()) },
    { key: "[", text: "Previous change of the selected signal", icon: "change", back: true, run: () => goToChange(true) },
    { key: "]", text: "Next change of the selected signal", icon: "change", run: () => goToChange(false) },
    { key: "m", text: "Set or clear a marker", icon: "marker", run: toggleMarker },
  ],
  views: [{ key: "e", text: "Enlarge or shrink the lower panels", icon: "enlarge", run: toggleEnlarged }],
  extras: [
    { key: "l", text: "Light or dark", icon: "theme", run: toggleTheme },
    { key: "?", text: "Help", icon: "help", run: showHelp },
  ],
  keysOnly: [
    { key: " ", text: "Play or pause", run: togglePlaying },
    { key: "a", text: "Pan left", run: () => pan(-0.2) },
    { key: "d", text: "Pan right", run: () => pan(0.2) },
    { key: ",", text: "Previous marker", run: () => goToNearest(model.markers, true) },
    { key: ".", text: "Next marker", run: () => goToNearest(model.markers, false) },
    { key: "p", text: "Show the selected signal as a plot or as text", run: () => togglePlot(model.selected) },
    { key: "b", text: "Set or clear a breakpoint on the picked line", run: () => toggleBreakpoint() },
    { key: "u", text: "Run to the picked line", run: () => runToLine() },
    { key: "x", text: "Explain the statement at the cursor", run: explainStatement },
    { key: "y", text: "Why did the picked line not run?", run: () => explainLine() },
    { key: "t", text: "Next view", run: () => cycleTab(1) },
    { key: "T", text: "Previous view", run: () => cycleTab(-1) },
    ...(isExported
      ? []
      : [
          { key: "/", text: "Search", run: () => byId("condition").focus() },
          { key: ":", text: "Console", run: () => (openTab("console"), focusConsole()) },
          { key: "Escape", text: "Stop a long motion", run: () => isBusy() && ask("pause", {}) },
        ]),
  ],
};
const ALL = Object.values(COMMANDS).flat();
/** @type {Record<string, string>} */
const ALIASES = { "+": "w", "=": "w", "-": "s" };

const speed = html("select", { "aria-label": "Speed of play" }, ...SPEEDS.map((rate) => html("option", { value: rate, selected: rate === 3 }, `${rate.toLocaleString("en-US", { notation: "compact" })}/s`)));
const playButton = html("button", { id: "play", class: "tool primary", title: "Play or pause (Space)", click: togglePlaying });
let plays = 0;

/** @param {string} key */
const keyName = (key) =>
  ({ " ": "Space", ArrowLeft: "←", ArrowRight: "→" })[key] ?? (/^[A-Z]$/.test(key) ? `Shift+${key}` : key.length > 1 ? key : key.toUpperCase());

/** @param {Command} command */
function button({ key, text, run, icon: name = "help", back, caption }) {
  const element = iconButton(icon(name, back ? "mirrored" : ""), text, run, { title: `${text} (${keyName(key)})`, id: run === togglePicker && "add-signals" });
  element.dataset.command = key;
  if (caption) element[back || run === togglePicker ? "append" : "prepend"](html("span", {}, caption));
  return element;
}

/** The end of what has been recorded: a live program is not run for it. */
function goToEnd() {
  setPlaying(false);
  return model.run.counted ? goTo(model.run.last) : move("goto end");
}

function togglePlaying() {
  if (!model.isPlaying && isBusy() && !isExported) ask("pause", {});
  setPlaying(!model.isPlaying);
}

/** @param {boolean} isPlaying */
function setPlaying(isPlaying) {
  model.isPlaying = isPlaying;
  plays += 1;
  changed("playing");
  if (isPlaying) play(plays);
}

/** @param {number} turn It ends when another begins. */
async function play(turn) {
  const isAtEnd = () => model.cursor.step >= model.run.last && model.status.program === "ended";
  if (isAtEnd()) await move("goto start");
  let [before, works] = [performance.now() - 1000 / FASTEST_STEPPING, true];
  while (turn === plays && works && !isAtEnd()) {
    const [rate, now] = [Number(speed.value), performance.now()];
    if (rate <= FASTEST_STEPPING) works = (await move("step")) && !model.status.note;
    else works = await move(`goto ${Math.min(model.run.last, model.cursor.step + Math.ceil((rate * Math.min(250, now - before)) / 1000))}`);
    before = now;
    await sleep(now + 1000 / Math.min(rate, FASTEST_STEPPING) - performance.now());
  }
  if (turn === plays) setPlaying(false);
}

/** A command line is mostly options, and a project may have no name, so its test or its first source stands for it. */
function showTitle() {
  const { program, sources, tests } = model.run;
  const isNamed = !program.includes(" -") && !["", ".", ".."].includes(fileName(program));
  const name = isNamed ? fileName(program) : (tests.length === 1 && tests[0].name) || fileName(Object.values(sources)[0] ?? program);
  document.title = `${name} · wavestep`;
  Object.assign(byId("program"), { textContent: name, title: program });
}

function showProgram() {
  const { program } = model.status;
  const isOn = program === "running" || program === "waiting";
  const chip = (/** @type {string} */ text, /** @type {() => unknown} */ click, /** @type {import("./dom.js").Attributes} */ more) =>
    html("button", { class: "chip", click, ...more }, text);
  const element = byId("live");
  const { failed, failure: thrown, ending } = model.run;
  const shows = `${program} ${model.isFollowing} ${failed} ${thrown} ${model.run.tests.length} ${model.run.deadlocked}`;
  if (element.dataset.shows === shows) return;
  element.dataset.shows = shows;
  const failures = model.run.tests.flatMap(({ failure }) => (failure ? [failure.step] : [])).sort((a, b) => a - b);
  const next = () => failures.find((step) => step > model.cursor.step) ?? failures[0];
  const goToFailure = () => {
    if (!thrown) return goToEnd();
    const step = next() ?? thrown[0];
    setPlaying(false);
    viewFailedTest(step);
    return goTo(step);
  };
  const offer = failures.length > 1 ? `${failures.length} tests failed: see the next` : "It failed: see where";
  const failure = (failed || thrown) && chip(offer, goToFailure, { class: "chip failure", title: thrown?.[1] ?? ending ?? "" });
  const deadlock = model.run.deadlocked && chip("Deadlock: see where", goToEnd, { class: "chip failure" });
  if (program === "ended") return fill(element, deadlock, failure);
  fill(
    element,
    html("span", { class: program }, { running: "Running", waiting: "Waits for input", paused: "Paused" }[program]),
    chip(isOn ? "Pause" : "Run on", () => ask(isOn ? "pause" : "run_on", {}), { "data-key": "run" }),
    chip("Follow", () => setFollowing(!model.isFollowing), { "data-key": "follow", "aria-pressed": String(model.isFollowing), title: "Keep the cursor at the newest step" }),
    failure,
  );
}

/** @param {KeyboardEvent} event */
function press(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping = target.matches("input:not([type=checkbox]), select");
  if (isTyping && event.key === "Escape") target.blur();
  if (!isTyping && event.key === "z" && (event.ctrlKey || event.metaKey)) undoEdit();
  // Some keyboards type a bracket with AltGr, which also counts as Ctrl and Alt.
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const isActivating = event.key === " " && target.matches("input, button:focus-visible");
  if (event.defaultPrevented || isChord || isActivating || (isTyping && event.key !== "Escape") || target.closest("dialog")) return;
  const command = ALL.find(({ key }) => key === (ALIASES[event.key] ?? event.key));
  if (!command) return;
  event.preventDefault();
  // A held key must not queue up moves that go on after its release.
  if (!(event.repeat && isBusy())) command.run();
}

export function startToolbar() {
  const step = byId("step", HTMLInputElement);
  on(["run"], showTitle);
  const cluster = (/** @type {Command[]} */ commands) => html("div", { class: "cluster" }, ...commands.map(button));
  fill(byId("motions"), cluster(COMMANDS.back), cluster(COMMANDS.forward), playButton, speed);
  fill(byId("wave-tools"), ...COMMANDS.waves.map(button));
  fill(byId("view-tools"), ...COMMANDS.views.map(button));
  fill(byId("extras"), ...COMMANDS.extras.map(button));
  startHelp(ALL.map(({ key, text }) => [keyName(key), text]));
  byId("position").hidden = !model.run.counted;
  on(["playing"], () => fill(playButton, icon(model.isPlaying ? "pause" : "play"), html("span", {}, model.isPlaying ? "Pause" : "Play")));
  on(["status", "run"], showProgram);
  on(["cursor", "status"], () => {
    if (document.activeElement !== step) step.value = grouped(model.cursor.step);
    step.style.width = `${grouped(model.run.last).length + 3}ch`;
    byId("last").textContent = `of ${grouped(model.run.last)}`;
    const [time, sentence] = model.time ?? ["", ""];
    Object.assign(byId("clock"), { textContent: time, title: `This step began ${sentence}.\nTo go to a time of day, type it in place of the step.` });
  });
  step.addEventListener("change", () => {
    const typed = step.value.trim();
    const wanted = Number(typed.replace(/[,_ ]/g, ""));
    step.blur();
    if (typed.includes(":") && !isExported) move(`goto ${typed}`);
    else goTo(Number.isNaN(wanted) ? model.cursor.step : wanted);
  });
  addEventListener("keydown", press);
  // A list that kept the focus after a click would take the keys that step.
  let isByPointer = false;
  addEventListener("pointerdown", () => (isByPointer = true));
  addEventListener("keydown", () => (isByPointer = false));
  addEventListener("change", ({ target }) => isByPointer && target instanceof HTMLSelectElement && target.blur());
}
