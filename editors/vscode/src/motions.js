// The motions that the protocol has no request for.

const vscode = require("vscode");

/** A name with the fields and subscripts that follow it. */
const PATH = /[\p{L}_$][\p{L}\p{M}\p{N}_$]*(?:\.[\p{L}_$][\p{L}\p{M}\p{N}_$]*|\[(?:[^[\]]|\[[^[\]]*\])*\])*/gu;

/**
 * @param {vscode.DebugSession} session
 * @param {string} request
 */
exports.move = async (session, request) => {
  await session.customRequest(request, { threadId: vscode.debug.activeStackItem?.threadId });
};

/** @param {vscode.DebugSession} session */
exports.goToOrigin = (session) => run(session, "origin");

/** @param {vscode.DebugSession} session */
exports.goToStep = async (session) => {
  const step = await vscode.window.showInputBox({ prompt: "A step's number, a time of day, start or end" });
  if (step) await run(session, `goto ${step}`);
};

/**
 * @param {vscode.DebugSession} session
 * @param {{variable?: {evaluateName?: string}} | undefined} clicked A row of the Variables view, if it was one.
 */
exports.goToWrite = async (session, clicked) => {
  const path = clicked?.variable?.evaluateName ?? pathAtCursor();
  if (!path) throw new Error("Put the cursor on a variable, or select an element or a field.");
  await run(session, `why ${path}`);
};

/**
 * Runs one of the terminal's commands in the selected frame, and shows its answer in the debug console.
 * @param {vscode.DebugSession} session
 * @param {string} line
 */
async function run(session, line) {
  const item = vscode.debug.activeStackItem;
  const frameId = item instanceof vscode.DebugStackFrame ? item.frameId : undefined;
  const { result } = await session.customRequest("wavestep/command", { line, frameId });
  vscode.debug.activeDebugConsole.appendLine(result);
}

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
