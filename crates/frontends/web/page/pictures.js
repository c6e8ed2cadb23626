// Fetches the picture for a view: a quick one at once, and ever finer ones when the view has come to rest.
// The last picture stays on screen meanwhile, so dragging never waits.

import { ask, model, oneAtATime, soon } from "./model.js";

const REST_MS = 200;
const MOST_KEPT = 12;

/** @type {Promise<unknown>} */
let turn = Promise.resolve();

/** The timeline asks first, and is quicker if the other pictures wait for it. @param {PictureWanted} wanted */
function askInTurn(wanted) {
  const answer = turn.then(() => ask("picture", { ...wanted, effort: "quick" }));
  turn = answer.catch(() => {});
  return answer;
}

export class Pictures {
  /** @type {Picture | undefined} */
  latest;
  /** @type {PictureWanted | undefined} */
  #wanted;
  #refining = new AbortController();
  /** Pictures that took long, by what was wanted, oldest first. @type {Map<string, Picture>} */
  #kept = new Map();
  #draw;

  /** @param {() => unknown} draw */
  constructor(draw) {
    this.#draw = draw;
  }

  /** @param {View} view @param {Omit<PictureWanted, "from" | "to">} what */
  want(view, what) {
    const wanted = { ...what, from: Math.floor(view.from), to: Math.ceil(view.to) - 1 };
    if (what.columns < 1 || JSON.stringify(wanted) === JSON.stringify(this.#wanted)) return;
    this.#wanted = wanted;
    this.#refining.abort();
    this.#fetch();
  }

  /** Drops work on a picture that is no longer on screen. */
  rest() {
    if (this.latest?.finer) this.#wanted = undefined;
    this.#refining.abort();
  }

  /** Fetches the picture again, as the newest step of a running program may have gained events. */
  refresh() {
    this.#kept.clear();
    this.#wanted = undefined;
    soon(this.#draw);
  }

  #fetch = oneAtATime(async () => {
    const wanted = this.#wanted;
    if (!wanted) return;
    const picture = this.#kept.get(JSON.stringify(wanted)) ?? (await askInTurn(wanted));
    this.#show(picture);
    if (wanted !== this.#wanted) return;
    this.#refining.abort();
    const { signal } = (this.#refining = new AbortController());
    setTimeout(() => this.#refine(wanted, picture.finer, signal), model.status.program === "running" ? 5 * REST_MS : REST_MS);
  });

  /** @param {PictureWanted} wanted @param {Effort | null} effort @param {AbortSignal} signal */
  async #refine(wanted, effort, signal) {
    while (effort && !signal.aborted) {
      const picture = await ask("picture", { ...wanted, effort }, signal);
      this.#kept.set(JSON.stringify(wanted), picture);
      this.#kept = new Map([...this.#kept].slice(-MOST_KEPT));
      this.#show(picture);
      effort = picture.finer;
    }
  }

  /** @param {Picture} picture */
  #show(picture) {
    this.latest = picture;
    soon(this.#draw);
  }
}

/**
 * The first step and the last of the column that a step is drawn in. A picture has the calls at the one, and the values at the other.
 * @param {Picture} picture @param {number} step
 * @returns {[first: number, last: number] | undefined}
 */
export function columnAround({ from, to, columns, provisional }, step) {
  if (provisional || step < from || step >= to + 1) return undefined;
  const count = to + 1 - from;
  const column = Math.floor(((Math.floor(step) - from) * columns) / count);
  const startOf = (/** @type {number} */ number) => from + Math.ceil((count * number) / columns);
  return [startOf(column), startOf(column + 1) - 1];
}
