// Answers the page's questions from the tables in an exported file. It evaluates nothing.

import { entry, lastAtOrBefore } from "./sorted.js";

const TABLE_ROWS = 200;

/** @template T @param {Record<string, T> | undefined} table @param {string} key @param {string} what */
function held(table, key, what) {
  const answer = entry(table, key);
  if (answer === undefined) throw new Error(`this file does not hold ${what}; open the run with \`wavestep observe\``);
  return answer;
}

/** @param {Exported} data @returns {Ask} */
export function askExported({ run, picture, machines, sources, output, causes, steps }) {
  /** @param {number} place */
  const pooled = (place) => JSON.parse(steps.pool[place]);
  /** @param {string} signal */
  const row = (signal) => entry(picture.rows, signal) ?? [];
  const end = steps.cursors.length - 1;
  /** @type {Breakpoint[]} */
  let breakpoints = [];
  /** @type {string | null} */
  let note = null;
  let here = 0;

  const parents = new Map(run.signals.map((info) => [info.name, info.parent]));
  for (const [name, parent] of parents) if (parent) picture.dimmed[name] = picture.dimmed[parent];

  /** @param {number} place @param {{ file: string | null, line: number | null }} location */
  function isAt(place, { file, line }) {
    const [innermost] = steps.cursors[place][4];
    /** @type {Frame | undefined} */
    const frame = innermost === undefined ? undefined : pooled(innermost);
    return frame?.line === line && sources[frame.source].name === file;
  }

  /** `LINE "FILE"`, moved on to the next line with a statement. @param {string[]} words */
  function location([wanted, ...name]) {
    const file = name.join(" ").slice(1, -1);
    const lines = Object.keys(Object.values(sources).find((source) => source.name === file)?.hits ?? {});
    const line = lines.map(Number).find((line) => line >= Number(wanted));
    if (line === undefined) throw new Error(`There is no statement at or after line ${wanted}.`);
    return { file, line };
  }

  /** Goes toward a place, and stops early at any of some lines. @param {number} target @param {Parameters<isAt>[1][]} stops */
  function moveTo(target, stops) {
    while (here !== target) {
      here += Math.sign(target - here);
      if (stops.some((stop) => isAt(here, stop))) break;
    }
    note = breakpoints.some((stop) => isAt(here, stop)) ? "Stopped at a breakpoint." : null;
  }

  /** @param {string} command @param {number} written */
  function execute(command, written) {
    const [word, ...rest] = command.split(" ");
    const edge = word.startsWith("reverse-") ? 0 : end;
    if (word === "goto") {
      const step = { start: run.first, end: run.last }[rest[0]] ?? Number(rest[0]);
      [here, note] = [Math.max(0, Math.min(end, step - run.first)), null];
    } else if (word === "why") {
      const step = steps.causes[lastAtOrBefore(steps.causes, written)]?.[1] ?? -1;
      if (step < run.first) throw new Error("This value was written before the steps in this file.");
      [here, note] = [step - run.first, `This statement writes ${rest.join(" ")}.`];
    } else if (word === "break") {
      breakpoints.push({ id: (breakpoints.at(-1)?.id ?? 0) + 1, ...location(rest), condition: null, enabled: true });
    } else if (word === "delete") {
      breakpoints = breakpoints.filter(({ id }) => !rest.includes(String(id)));
    } else {
      moveTo(steps.motions[word]?.[here] ?? edge, word === "until" ? [...breakpoints, location(rest)] : breakpoints);
    }
  }

  /** @param {string} signal @param {number} step @returns {[string, Reading][]} */
  function reading(signal, step) {
    const segment = row(signal)[lastAtOrBefore(row(signal), step)];
    if (!segment) return [];
    const dimmed = picture.dimmed[signal].some(([from, to]) => from <= step && step < to);
    return [[signal, { segment, dimmed, size: null }]];
  }

  /** As in `export/causes.rs`. @param {Subject} subject */
  function keyOf(subject) {
    if (subject.kind === "value" || subject.kind === "write") return `value ${subject.written}`;
    if (subject.kind === "output") return `output ${subject.moment} ${subject.line}`;
    return subject.kind === "absence" ? `absence ${subject.source} ${subject.line}` : `statement ${run.first + here}`;
  }

  /** @type {{ [Q in keyof Questions]?: (given: Questions[Q][0]) => Questions[Q][1] }} */
  const answers = {
    run: () => run,
    source: ({ id }) => sources[id],
    output: () => output,
    transitions: ({ signal }) => machines[signal] ?? null,
    pointers: () => pooled(steps.pointers[here]).map(pooled),
    explain: ({ subject }) => held(causes?.explanations, keyOf(subject), "this explanation"),
    calls: (question) => held(causes?.calls, question.function, "this function's calls"),
    flowchart(question) {
      const { chart, counts } = held(causes?.charts, String(question.function), "one for this function");
      return { chart, counts: question.call ? held(causes?.call_counts, String(question.call.called), "this call's path") : counts };
    },
    picture({ signals }) {
      const missing = signals.filter((signal) => row(signal).length === 0);
      return { ...picture, faults: Object.fromEntries(missing.map((signal) => [signal, "this file does not hold it"])) };
    },
    nearest_change({ signal, step, backward }) {
      const place = backward ? lastAtOrBefore(row(signal), step - 1) : lastAtOrBefore(row(signal), step) + 1;
      return (place > 0 && row(signal)[place]?.[0]) || null;
    },
    changes({ signals, from }) {
      const rest = signals.map((signal) => row(signal).slice(lastAtOrBefore(row(signal), from)).slice(0, TABLE_ROWS + 1));
      const starts = [...new Set(rest.flat().map(([step]) => Math.max(step, from)))].sort((a, b) => a - b);
      const more = starts[TABLE_ROWS] ?? null;
      const rows = rest.map((segments) => segments.filter(([step]) => step < (more ?? Infinity)));
      return { rows: Object.fromEntries(signals.map((signal, place) => [signal, rows[place]])), more };
    },
    objects({ roots, most, start }) {
      if (start > 0) throw new Error("This file holds only the first 100 parts of an object.");
      const [pending, reached] = [new Set(roots), new Map()];
      for (const id of pending) {
        const history = steps.heap[id] ?? [];
        const content = history[lastAtOrBefore(history, run.first + here)]?.[1] ?? null;
        if (content === null || reached.size >= most) continue;
        const [name, size, places, description] = pooled(content);
        /** @type {Part[]} */
        const parts = places.map(pooled);
        reached.set(id, { name, description, size, parts });
        parts.forEach((part) => part.object && pending.add(part.object));
      }
      return Object.fromEntries(reached);
    },
    cursor({ command, signals, written }) {
      if (command) execute(command, written ?? 0);
      const [step, [moment, thread, depth, threads, frames, variables]] = [run.first + here, steps.cursors[here]];
      const stack = { threads: pooled(threads), frames: frames.map(pooled), variables: pooled(variables).map(pooled) };
      return {
        cursor: { step, moment, midway: false, thread, depth, ...stack },
        time: null,
        values: Object.fromEntries(signals.flatMap((signal) => reading(signal, step))),
        breakpoints: [...breakpoints],
        said: [],
        status: { version: 0, moves: 0, last: run.last, program: "ended", awaits_input: false, note, reads: [] },
      };
    },
  };

  return async (question, given) => {
    const answer = answers[question];
    if (!answer) throw new Error("An exported page cannot do that. Open the run with `wavestep observe`.");
    return answer(given);
  };
}
