// What a command is about: the row or the line that was clicked, or else what the text cursor is on.

const vscode = require("vscode");

/** A name with the fields and subscripts that follow it. */
const PATH = /[\p{L}_$][\p{L}\p{M}\p{N}_$]*(?:\.[\p{L}_$][\p{L}\p{M}\p{N}_$]*|\[(?:[^[\]]|\[[^[\]]*\])*\])*/gu;

/**
 * What a context menu passes: a row of the Variables view, a line's number, or a file.
 * @typedef {{ variable?: { evaluateName?: string }, container?: { variablesReference?: number }, uri?: vscode.Uri, lineNumber?: number } | undefined} Clicked
 */

exports.selectedFrameId = () => {
  const item = vscode.debug.activeStackItem;
  return item instanceof vscode.DebugStackFrame ? item.frameId : undefined;
};

/** A value's path. A row of the Variables view also says which scope it is in, and so whose it is. @param {Clicked} clicked */
exports.clickedValue = (clicked) => {
  const path = clicked?.variable?.evaluateName ?? pathAtCursor();
  if (!path) throw new Error("Put the cursor on a variable, or select an element or a field.");
  return { path, variablesReference: clicked?.container?.variablesReference };
};

/** A source and a line as the protocol has them. @param {Clicked} clicked */
exports.sourceLine = (clicked) => {
  const editor = vscode.window.activeTextEditor;
  const uri = clicked?.uri ?? editor?.document.uri;
  const line = clicked?.lineNumber ?? (editor && editor.selection.active.line + 1);
  if (!uri || !line) return undefined;
  // The recording's own copy of a source is named by a reference.
  if (uri.scheme === "debug") return { source: { sourceReference: Number(new URLSearchParams(uri.query).get("ref")) }, line };
  return { source: { path: uri.fsPath }, line };
};

exports.wordAtCursor = () => {
  const editor = vscode.window.activeTextEditor;
  const range = editor?.document.getWordRangeAtPosition(editor.selection.active);
  return range && editor?.document.getText(range);
};

/** What a click on a row of a view does. @param {number | undefined} step @returns {vscode.Command | undefined} */
exports.goToStepCommand = (step) => (step === undefined ? undefined : { command: "wavestep.goToStep", title: "Go to its step", arguments: [step] });

function pathAtCursor() {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  if (!selection.isEmpty) return document.getText(selection);
  return pathAt(document.lineAt(selection.active).text, selection.active.character);
}

/**
 * In `a.b[i].c`: on `a` it is `a`, on `b` it is `a.b[i]`, and on `i` it is `i`.
 * @param {string} line
 * @param {number} column
 * @returns {string | undefined}
 */
function pathAt(line, column) {
  const found = [...line.matchAll(PATH)].find((path) => path.index <= column && column <= path.index + path[0].length);
  if (!found) return undefined;
  const [path, at] = [found[0], column - found.index];
  const opening = path.lastIndexOf("[", at - 1);
  if (opening >= 0 && !path.slice(opening, at).includes("]")) {
    return pathAt(path.slice(opening + 1), at - opening - 1) ?? path;
  }
  const nextField = path.slice(at).replace(/\[.*?\]/g, (subscript) => " ".repeat(subscript.length)).indexOf(".");
  return nextField < 0 ? path : path.slice(0, at + nextField);
}
