// A signal with few values as a state diagram, with how often each change happens.

import { goTo, needValues } from "./actions.js";
import { onResize } from "./canvas.js";
import { byId, classes, emptyNote, fill, grouped, html, setOptions, svg } from "./dom.js";
import { ask, model, on, oneAtATime } from "./model.js";
import { isDull, signalsIn } from "./rows.js";
import { entry } from "./sorted.js";

const [RADIUS, BOW, LONGEST_NAME] = [15, 17, 14];
/** Where along an arrow its count may stand. Arrows tend to cross at their middles. */
const LABEL_SHARES = [0.33, 0.5, 0.25, 0.42, 0.6, 0.17, 0.68, 0.76, 0.1];
const MOST_TRIED = 6;
const STATELIKE = /(state|status|phase|mode)$/i;

const choice = html("select", { "aria-label": "Signal" });
const body = html("div", { class: "diagram" });
/** The signal that is drawn, and the timeline's selected one when that was last looked at. */
let [signal, followed] = ["", ""];
/** @type {{ signal: string, machine: StateMachine | null } | undefined} */
let counted;
let counting = new AbortController();

/** @typedef {{ x: number, y: number, reach: number, text: string }} State */
/** @typedef {{ x: number, y: number, reach: number, rise: number }} Spot A middle, with half a width and half a height. */

/** Where the line from a state's middle toward a point leaves its outline. @param {State} state @param {number} x @param {number} y */
function rim(state, x, y) {
  const share = 1 / Math.hypot((x - state.x) / (state.reach + 3), (y - state.y) / (RADIUS + 3));
  return [state.x + (x - state.x) * share, state.y + (y - state.y) * share];
}

/** Each arrow bows to its left, so the two between a pair stay apart. @param {State[]} states @param {StateMachine["transitions"][0]} transition @param {Spot[]} taken It gets the arrow's count. */
function arrow(states, { from, to, count, first }, taken) {
  const [a, b] = [states[from], states[to]];
  const length = Math.hypot(b.x - a.x, b.y - a.y);
  const bowed = (/** @type {number} */ by) => [(a.x + b.x) / 2 + ((b.y - a.y) / length) * by, (a.y + b.y) / 2 - ((b.x - a.x) / length) * by];
  const [bendX, bendY] = bowed(Math.min(2 * BOW, length / 3));
  const [start, end] = [rim(a, bendX, bendY), rim(b, bendX, bendY)];
  const spotAt = (/** @type {number} */ share) => {
    const [x, y] = [bendX, bendY].map((bend, axis) => (1 - share) ** 2 * start[axis] + 2 * share * (1 - share) * bend + share ** 2 * end[axis]);
    return { x, y, reach: (grouped(count).length + 1) * 4, rise: 8 };
  };
  const isFree = (/** @type {Spot} */ spot) => taken.every((other) => Math.abs(other.x - spot.x) > other.reach + spot.reach || Math.abs(other.y - spot.y) > other.rise + spot.rise);
  // A count that has no room is left to the arrow's tip under the pointer.
  const spot = LABEL_SHARES.map(spotAt).find(isFree);
  if (spot) taken.push(spot);
  const angle = (Math.atan2(end[1] - bendY, end[0] - bendX) * 180) / Math.PI;
  const text = `${a.text} to ${b.text}: ${grouped(count)} time${count === 1 ? "" : "s"}`;
  return svg(
    "g",
    { class: "arrow", role: "button", tabindex: 0, "aria-label": text, "data-key": `${from} ${to}`, click: () => goTo(first), keydown: (event) => event.key === "Enter" && goTo(first) },
    svg("title", {}, `${text}. Click to go to the first.`),
    svg("path", { d: `M${start}Q${bendX} ${bendY} ${end}` }),
    svg("polygon", { points: "1,0 -8,-4 -8,4", transform: `translate(${end}) rotate(${angle})` }),
    spot && svg("text", { x: spot.x, y: spot.y }, `${grouped(count)}×`),
  );
}

/** @param {StateMachine} machine */
function diagram({ states: texts, transitions }) {
  const [width, height] = [body.clientWidth, Math.max(body.clientHeight, texts.length > 6 ? texts.length * 34 : 0)];
  const now = entry(model.values, signal)?.segment[2];
  const states = texts.map((text, place) => {
    const angle = Math.PI + (2 * Math.PI * place) / texts.length;
    const reach = Math.max(RADIUS + 4, Math.min(text.length, LONGEST_NAME) * 4 + 12);
    const across = Math.min(width / 2 - 80, 60 + texts.length * 40);
    return { text, reach, x: width / 2 + Math.cos(angle) * across, y: height / 2 + Math.sin(angle) * (height / 2 - 32) };
  });
  const node = (/** @type {State} */ { x, y, reach, text }) =>
    svg(
      "g",
      { class: classes({ state: true, chosen: text === now }) },
      svg("ellipse", { cx: x, cy: y, rx: reach, ry: RADIUS }, svg("title", {}, text)),
      svg("text", { x, y }, text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME - 1)}…` : text),
    );
  const taken = states.map((state) => ({ ...state, rise: RADIUS }));
  return svg("svg", { width, height }, ...transitions.map((transition) => arrow(states, transition, taken)), ...states.map(node));
}

/** The first signal that makes a diagram, trying text and enums, then booleans, then numbers. @param {SignalInfo[]} plain */
async function likeliest(plain) {
  const rank = (/** @type {SignalInfo} */ { kind, label }) => (STATELIKE.test(label) ? 0 : ["text", "boolean", "number"].indexOf(kind) + 1);
  const names = plain.filter((info) => !isDull(info)).sort((a, b) => rank(a) - rank(b)).map(({ name }) => name);
  for (const name of names.slice(0, MOST_TRIED)) if ((await machineOf(name))?.transitions.length) return name;
  return names[0];
}

/** @param {string} signal */
async function machineOf(signal) {
  if (counted?.signal !== signal) {
    if (!body.querySelector("svg") || model.status.program === "ended") fill(body, emptyNote("Counting…"));
    counted = { signal, machine: await ask("transitions", { signal }, counting.signal) };
  }
  return counted.machine;
}

/** Counting a long run takes seconds, so it is dropped once its answer is not wanted. */
function stopCounting() {
  counting.abort();
  counting = new AbortController();
}

async function update() {
  if (model.tab !== "states") return needValues("states", []);
  const plain = model.run.signals.filter(({ kind, indexed }) => kind !== "object" && kind !== "unassigned" && !indexed);
  const names = [...new Set([...plain.map(({ name }) => name), ...signalsIn().filter((name) => model.signals.get(name)?.kind !== "object")])];
  const selected = model.selected && "signal" in model.selected ? model.selected.signal : "";
  if (selected !== followed && names.includes(selected)) signal = selected;
  followed = selected;
  setOptions(choice, names.map((name) => [name, name]), signal);
  const wanted = names.includes(signal) ? signal : ((await likeliest(plain)) ?? names[0]);
  if (!wanted) return fill(body, emptyNote("This run has no enum, boolean or number to draw."));
  choice.value = signal = wanted;
  needValues("states", [signal]);
  const machine = await machineOf(wanted);
  fill(body, machine ? diagram(machine) : emptyNote(`${wanted} takes more than 16 values. Choose an enum, a boolean or a small integer.`));
}

const show = oneAtATime(() => update().catch((error) => (error.name === "AbortError" ? undefined : Promise.reject(error))));

export function startStates() {
  const hint = html("span", { class: "hint" }, "Each circle is a value; each arrow counts a change");
  fill(byId("states"), html("div", { class: "controls" }, choice, hint), body);
  on(["tab"], () => model.tab !== "states" && stopCounting());
  on(["run"], () => (counted = undefined));
  on(["cursor", "tab", "run", "rows"], show);
  onResize(body, show);
  choice.addEventListener("change", () => ((signal = choice.value), stopCounting(), show()));
}
