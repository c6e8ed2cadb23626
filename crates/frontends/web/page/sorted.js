// Look-up in lists that are in order of step.

/**
 * The place of the last entry that starts at or before a step, or -1.
 * @param {readonly [number, ...unknown[]][]} entries
 * @param {number} step
 */
export function lastAtOrBefore(entries, step) {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entries[middle][0] <= step) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/**
 * The entries that start in a view, with the one before them.
 * @template {[number, ...unknown[]]} T
 * @param {T[]} entries
 * @param {View} view
 */
export const inView = (entries, { from, to }) =>
  entries.slice(Math.max(0, lastAtOrBefore(entries, from)), lastAtOrBefore(entries, to) + 1);

/** A signal may be named `constructor`. @template T @param {Record<string, T> | undefined} table @param {string} name */
export const entry = (table, name) => (table && Object.hasOwn(table, name) ? table[name] : undefined);
