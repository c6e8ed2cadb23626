// Finds the expression that a position in a line of source stands for: `order.getId()` for a pointer on `getId`.

const WORD = /[\p{L}\p{M}\p{N}_$]+/gu;
const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
/** The words that brackets may follow without making a call. */
const KEYWORD = /^(if|else|for|while|do|switch|catch|try|return|throw|assert|synchronized|new|in|and|or|not|await|yield)$/;

/**
 * The word at a column, with the receivers before it and any arguments after it.
 * @param {string} line
 * @param {number} column
 * @returns {[start: number, end: number] | undefined}
 */
exports.expressionAt = (line, column) => {
  // What is inside a string is no code, and its brackets do not count.
  const code = line.replace(STRING, (text) => `(${" ".repeat(text.length - 2)})`);
  const isAt = (/** @type {RegExpExecArray} */ found) => found.index <= column && column <= found.index + found[0].length;
  const word = [...code.matchAll(WORD)].find(isAt);
  if (!word) {
    // A name inside a string may be interpolated, as in "$total".
    const inner = [...line.replaceAll("$", " ").matchAll(WORD)].find(isAt);
    return inner && [startOf(line.replaceAll("$", " "), inner.index), inner.index + inner[0].length];
  }
  if (KEYWORD.test(word[0]) && code[word.index - 1] !== ".") return undefined;
  const end = word.index + word[0].length;
  return [startOf(code, word.index), code[end] === "(" ? (partner(code, end, 1) ?? end - 1) + 1 : end];
};

/** Where the chain of fields, calls and indexes starts that leads to a word. @param {string} code @param {number} start */
function startOf(code, start) {
  for (;;) {
    const dot = /[?!]?\.$/.exec(code.slice(0, start));
    if (!dot) return start;
    let at = dot.index;
    while (code[at - 1] === ")" || code[at - 1] === "]") {
      const opening = partner(code, at - 1, -1);
      if (opening === undefined) return start;
      at = opening;
    }
    const name = [...code.slice(0, at).matchAll(WORD)].at(-1);
    const isNamed = name !== undefined && name.index + name[0].length === at && !KEYWORD.test(name[0]);
    if (!isNamed) return at === dot.index ? start : at;
    start = name.index;
  }
}

/** The bracket that matches the one at a place. @param {string} code @param {number} place @param {1 | -1} direction */
function partner(code, place, direction) {
  let depth = 0;
  for (let at = place; at >= 0 && at < code.length; at += direction) {
    if ("([".includes(code[at])) depth += 1;
    if (")]".includes(code[at])) depth -= 1;
    if (depth === 0) return at;
  }
  return undefined;
}
