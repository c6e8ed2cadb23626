// What the panels share, above all the one cursor. A panel changes it, says so, and redraws when told.

import { askExported } from "./exported.js";
import { askServer } from "./server.js";

const LONGEST_CLICK_MS = 400;

const embedded = document.getElementById("exported")?.textContent;

export const isExported = Boolean(embedded);

/** @type {Ask} */
export const ask = embedded ? askExported(JSON.parse(embedded)) : askServer;

const [run, look] = await Promise.all([ask("run", {}), ask("cursor", { command: null, signals: [] })]);

/** A picked signal may be one that the run's list had no room for. @param {SignalInfo[][]} lists */
const byName = (...lists) => new Map(lists.flat().map((info) => [info.name, info]));

export const model = {
  run,
  /** The run's signals by name. */
  signals: byName(run.picked.signals, run.signals),
  /** The signals that the rows show until the user changes them. */
  picked: run.picked,
  status: look.status,
  cursor: look.cursor,
  /** Where the cursor was before, to tell what has just changed. */
  previous: look.cursor,
  /** The time of day at the cursor. */
  time: look.time,
  values: look.values,
  breakpoints: look.breakpoints,
  /** @type {(ConsoleLine | { kind: "typed", text: string })[]} */
  said: [],
  /** @type {View} */
  view: { from: run.first, to: run.last + 1 },
  /** @type {Row[]} */
  rows: [],
  /** Whether the user has changed the rows, which then no longer follow the run. */
  hasOwnRows: false,
  /** @type {Row | undefined} */
  selected: undefined,
  /** @type {number[]} */
  markers: [],
  condition: "",
  /** @type {number[]} */
  hits: [],
  /** The step at which the run parts from the one that it is compared with. @type {number | undefined} */
  difference: undefined,
  /** @type {Explained | undefined} */
  explained: undefined,
  tab: "",
  theme: "",
  isPlaying: false,
  /** Whether the stack and the lanes show a library's calls too. */
  showsLibrary: false,
  /** Whether the cursor stays at the newest step of a running program. */
  isFollowing: false,
};

/** @param {Run} latest */
export function setRun(latest) {
  // Only a status moves the end, since the view must move with it.
  model.run = { ...latest, last: model.run.last };
  setPicked(model.picked.test === null ? latest.picked : model.picked);
  changed("run");
}

/** @param {Picked} picked */
export function setPicked(picked) {
  model.picked = picked;
  model.signals = byName([...model.signals.values()], picked.signals, model.run.signals);
  changed("picked");
}

export const wholeRun = () => ({ from: model.run.first, to: model.run.last + 1 });

export const selectedFrame = () => model.cursor.frames.find((frame) => frame.depth === model.cursor.depth);

/** @param {string} signal */
export const partsOf = (signal) => model.run.signals.filter((info) => info.parent === signal);

/** A variable's name as a signal, on the cursor's thread. @param {Variable} variable */
export const signalOf = ({ signal, global }) =>
  global || model.cursor.thread === 0 ? signal : `${model.run.threads[model.cursor.thread]}/${signal}`;

/** @type {{ topics: Topic[], listener: () => unknown }[]} */
const listeners = [];
/** @type {Set<() => unknown>} */
const due = new Set();

// Rebuilding a button between a press and its release would lose the click, so a press holds redraws back.
let heldUntil = 0;
addEventListener("pointerdown", ({ target }) => {
  if (target instanceof Element && target.closest("button, [role=button], tr, .label, .cause")) heldUntil = performance.now() + LONGEST_CLICK_MS;
});
addEventListener("pointerup", () => (heldUntil = 0));

function callListeners() {
  if (performance.now() < heldUntil) return void requestAnimationFrame(callListeners);
  for (const next of due) {
    due.delete(next);
    // One panel's fault must not stop the others.
    try {
      next();
    } catch (error) {
      reportError(error);
    }
  }
}

/** @param {() => unknown} listener It is called before the next frame, once however often this is. */
export function soon(listener) {
  if (due.size === 0) requestAnimationFrame(callListeners);
  due.add(listener);
}

/** Calls a listener soon, and after each change to any of these. @param {Topic[]} topics @param {() => unknown} listener */
export function on(topics, listener) {
  listeners.push({ topics, listener });
  soon(listener);
}

/** @param {...Topic} topics */
export function changed(...topics) {
  listeners.filter((one) => one.topics.some((topic) => topics.includes(topic))).forEach((one) => soon(one.listener));
}

/**
 * Makes a task run one at a time. However often it is called meanwhile, it runs once more afterward.
 * @param {() => Promise<unknown>} task
 */
export function oneAtATime(task) {
  let [isRunning, isDue] = [false, false];
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isDue) {
        isDue = false;
        await task();
      }
    } finally {
      isRunning = false;
    }
  };
}
