// Colours source by the tokens that most languages share, so that it needs to know none of them.

import { html } from "./dom.js";

/** @typedef {[kind: string, text: string]} Token */

const WORDS = new Set(
  `abstract assert async await break case catch class const continue def default delete do else enum extends final
  finally for fun function if implements import in insert instanceof interface let new on override package private
  protected public record return static super switch synchronized this throw throws try val var when while yield`.split(/\s+/),
);
const TYPES = new Set("bool boolean byte char double float int list long map num number short string void".split(" "));
const TOKEN =
  /(\/\/.*|\/\*[^]*?(?:\*\/|$))|("""[^]*?(?:"""|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)|(\d[\w.]*|(?:true|false|null)\b)|([\p{L}_$][\p{L}\p{N}_$]*)/gu;

/** @param {string} word @param {string} next */
function kindOfWord(word, next) {
  if (WORDS.has(word)) return "keyword";
  if (TYPES.has(word) || /^\p{Lu}.*\p{Ll}/u.test(word)) return "type";
  return next === "(" ? "callee" : "identifier";
}

/** @param {string} text @returns {Token[][]} By line. */
export function tokenize(text) {
  /** @type {Token[][]} */
  const lines = [[]];
  const add = (/** @type {string} */ kind, /** @type {string} */ piece) =>
    piece.split("\n").forEach((part, place) => {
      if (place > 0) lines.push([]);
      if (part) lines[lines.length - 1].push([kind, part]);
    });
  let end = 0;
  for (const { 0: piece, 1: comment, 2: string, 3: literal, index } of text.matchAll(TOKEN)) {
    add("", text.slice(end, index));
    end = index + piece.length;
    add(comment ? "comment" : string ? "string" : literal ? "literal" : kindOfWord(piece, text[end]), piece);
  }
  add("", text.slice(end).replace(/\n$/, ""));
  return lines;
}

/** A control that reorders text would make a line read as another. @param {Token[]} tokens */
export const painted = (tokens) =>
  html("code", {}, ...tokens.map(([kind, text]) => html("span", { class: kind }, text.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd"))));
