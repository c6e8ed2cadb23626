// The motions that the protocol has no request for.

const vscode = require("vscode");
const { clickedValue, selectedFrameId } = require("./selection");

/**
 * @param {vscode.DebugSession} session
 * @param {string} request
 */
exports.move = async (session, request) => {
  await session.customRequest(request, { threadId: vscode.debug.activeStackItem?.threadId });
};

/** @param {vscode.DebugSession} session */
exports.goToOrigin = (session) => run(session, "origin");

/**
 * @param {vscode.DebugSession} session
 * @param {unknown} given A step, if a row of a view has given one. Otherwise the user is asked.
 */
exports.goToStep = async (session, given) => {
  if (typeof given === "number") return void (await session.customRequest("wavestep/command", { line: `goto ${given}` }));
  const step = await vscode.window.showInputBox({ prompt: "A step's number, a time of day, start or end" });
  if (step) await run(session, `goto ${step}`);
};

/**
 * @param {vscode.DebugSession} session
 * @param {import("./selection").Clicked} clicked
 */
exports.goToWrite = (session, clicked) => {
  const { path, variablesReference } = clickedValue(clicked);
  return run(session, `why ${path}`, variablesReference);
};

/**
 * Runs one of the terminal's commands in the selected frame, and shows its answer in the debug console.
 * @param {vscode.DebugSession} session
 * @param {string} line
 * @param {number} [variablesReference] A scope or an object, in whose frame to run it instead.
 */
async function run(session, line, variablesReference) {
  const { result } = await session.customRequest("wavestep/command", { line, variablesReference, frameId: selectedFrameId() });
  vscode.debug.activeDebugConsole.appendLine(result);
}
