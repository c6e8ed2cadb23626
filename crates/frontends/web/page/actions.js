// Moves the cursor and the view, and follows what the session does by itself.

import { toast } from "./dom.js";
import { ask, changed, model, oneAtATime, setRun, wholeRun } from "./model.js";

const FEWEST_STEPS_SHOWN = 6;
const MOST_SAID = 2000;
const FOLLOW_MS = 120;
const RELIST_MS = 1000;

/** The signals whose values at the cursor each panel needs. @type {Map<string, string[]>} */
const wanted = new Map();
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let [waiting, seenMoves] = [0, model.status.moves];

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Whether a command has not been answered yet. */
export const isBusy = () => waiting > 0;

/**
 * Runs a debugger command after those before it, and takes in the cursor that it leaves.
 * @param {string | null} command
 * @param {{ typed?: boolean, written?: number }} [options]
 * @returns {Promise<boolean>} Whether it worked.
 */
export function execute(command, { typed = false, written } = {}) {
  waiting += 1;
  const done = queue.then(async () => {
    const look = await ask("cursor", { command, signals: [...new Set([...wanted.values()].flat())], written });
    const hasMoved = look.cursor.moment !== model.cursor.moment;
    if (hasMoved) model.previous = model.cursor;
    Object.assign(model, { cursor: look.cursor, time: look.time, values: look.values, breakpoints: look.breakpoints });
    seenMoves = look.status.moves;
    takeStatus(look.status);
    if (hasMoved) reveal(look.cursor.step);
    changed("cursor");
    say(typed ? look.said : look.said.filter(({ kind }) => kind === "log"));
    const error = look.said.find(({ kind }) => kind === "error");
    if (error && !typed) toast(error.text);
    return !error;
  });
  const settled = done.catch((error) => (toast(error.message), false)).finally(() => (waiting -= 1));
  queue = settled;
  return settled;
}

/** @param {typeof model.said} lines */
export function say(lines) {
  if (lines.length === 0) return;
  model.said = [...model.said, ...lines].slice(-MOST_SAID);
  changed("said");
}

const look = oneAtATime(() => execute(null));

/** @param {string} panel @param {string[]} signals */
export function needValues(panel, signals) {
  const known = new Set([...wanted.values()].flat());
  wanted.set(panel, signals);
  if (signals.some((signal) => !known.has(signal))) look();
}

let target = 0;
const goToTarget = oneAtATime(async () => {
  if (model.run.counted) await execute(`goto ${target}`);
  else toast("This recording holds only the debugger's stops. Move with the buttons.");
});

/** While the pointer drags, only the latest step is gone to. @param {number} step */
export function goTo(step) {
  target = Math.max(model.run.first, Math.min(model.run.last, Math.floor(step)));
  setFollowing(false);
  return goToTarget();
}

/** @param {string} command */
export function move(command) {
  setFollowing(false);
  return execute(command);
}

/** @param {boolean} isFollowing */
export function setFollowing(isFollowing) {
  if (isFollowing !== model.isFollowing) changed("status");
  model.isFollowing = isFollowing;
  if (isFollowing) execute(`goto ${model.run.last}`);
}

/** @param {View} view */
export function setView({ from, to }) {
  const whole = wholeRun();
  const span = Math.min(whole.to - whole.from, Math.max(FEWEST_STEPS_SHOWN, to - from));
  const start = Math.max(whole.from, Math.min(whole.to - span, from));
  model.view = { from: start, to: start + span };
  changed("view");
}

/** @param {number} factor Below 1 zooms in. @param {number} [center] The step that stays where it is. */
export function zoom(factor, center) {
  const [{ from, to }, cursor] = [model.view, model.cursor.step + 0.5];
  center ??= from <= cursor && cursor <= to ? cursor : (from + to) / 2;
  factor = Math.max(factor, FEWEST_STEPS_SHOWN / (to - from));
  setView({ from: center - (center - from) * factor, to: center + (to - center) * factor });
}

/** @param {number} share Of the view's width. */
export function pan(share) {
  const { from, to } = model.view;
  setView({ from: from + (to - from) * share, to: to + (to - from) * share });
}

/** @param {number} step */
function reveal(step) {
  const { from, to } = model.view;
  if (step + 1 <= from || step >= to) pan((step - from) / (to - from) - (step < from ? 0.75 : 0.25));
}

/** Goes to the nearest of some sorted steps, round the end if need be. @param {number[]} steps @param {boolean} isBackward */
export function goToNearest(steps, isBackward) {
  const { step } = model.cursor;
  const nearest = isBackward ? steps.findLast((other) => other < step) : steps.find((other) => other > step);
  if (steps.length > 0) goTo(nearest ?? steps[isBackward ? steps.length - 1 : 0]);
}

export function toggleMarker() {
  const [{ step }, others] = [model.cursor, model.markers.filter((marker) => marker !== model.cursor.step)];
  model.markers = others.length < model.markers.length ? others : [...others, step].sort((a, b) => a - b);
  changed("markers");
}

/** A new variable or thread can appear at any time in a running program. */
const relist = oneAtATime(async () => {
  const started = performance.now();
  setRun(await ask("run", {}));
  const until = performance.now() + Math.max(RELIST_MS, 4 * (performance.now() - started));
  while (model.status.program !== "ended" && performance.now() < until) await sleep(FOLLOW_MS);
});

/** @param {Status} status */
function takeStatus(status) {
  if (status.version < model.status.version) return;
  const [{ from, to }, before] = [model.view, model.run.last];
  const hasEnded = status.program === "ended" && model.status.program !== "ended";
  model.status = status;
  if (status.last > before) {
    model.run.last = status.last;
    // A view that reached the end stays there.
    if (to > before) setView({ from: from > model.run.first ? from + status.last - before : from, to: status.last + 1 });
  }
  if (status.last > before || hasEnded) relist();
  changed("status");
}

/** Keeps up with a running program, and with moves made from an editor or another tab. */
export async function followSession() {
  if (model.run.ending === null) relist();
  takeStatus(model.status);
  for (;;) {
    takeStatus(await ask("status", { after: model.status.version }));
    // An answer may bring news of further steps, of which no status would tell again.
    for (let reached = model.cursor.step; model.isFollowing && reached < model.run.last; await sleep(FOLLOW_MS)) {
      await execute(`goto ${(reached = model.run.last)}`);
    }
    // The page's own command announces its move before it is answered.
    queue.then(() => (model.status.moves === seenMoves ? undefined : look()));
    await sleep(FOLLOW_MS);
  }
}
