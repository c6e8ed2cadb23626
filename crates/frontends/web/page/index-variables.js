// Finds the variables at the cursor that are indexes into an array, so that a view can show where they point.

import { model, selectedFrame } from "./model.js";
import { sourceNear } from "./source.js";

/** By custom these bound a part of an array, though the code may never index with them. */
const BOUNDS = ["lo", "hi", "low", "high", "left", "right", "mid", "start", "end"];
/** An index that is a variable, or is one step from it. */
const INDEX = /^\s*(?:\+\+|--)?([\p{L}_$][\p{L}\p{N}_$]*)\s*(?:[+-]\s*\d+|\+\+|--)?\s*$/u;

/**
 * For each value, the names of the variables that have it.
 * @param {string} signal The array.
 * @param {0 | 1} dimension Which of its subscripts.
 * @param {boolean} withBounds
 */
export function indexVariables(signal, dimension, withBounds) {
  const name = /[\p{L}\p{N}_$]*$/u.exec(signal)?.[0].replaceAll("$", "\\$");
  const uses = name ? sourceNear(selectedFrame()).matchAll(new RegExp(`(?<![\\p{L}\\p{N}_$])${name}(?=\\[([^[\\]]*)\\](?:\\[([^[\\]]*)\\])?)`, "gu")) : [];
  const used = [...uses].flatMap((use) => INDEX.exec(use[dimension + 1] ?? "")?.[1] ?? []);
  const names = new Set(withBounds && used.length > 0 ? [...used, ...BOUNDS] : used);
  /** @type {Map<string, string[]>} */
  const pointing = new Map();
  for (const variable of model.cursor.variables.filter((one) => one.kind === "number" && names.has(one.name))) {
    const index = String(Number(variable.text));
    pointing.set(index, [...(pointing.get(index) ?? []), variable.name]);
  }
  return pointing;
}
