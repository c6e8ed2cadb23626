// Asks for the line that a program is waiting to read, since a debug session has no terminal to type into.

const vscode = require("vscode");

/** @type {vscode.DebugAdapterTrackerFactory} */
exports.inputPrompts = {
  createDebugAdapterTracker(session) {
    let prompt = new vscode.CancellationTokenSource();
    const withdraw = () => {
      prompt.cancel();
      prompt = new vscode.CancellationTokenSource();
    };
    return {
      onWillStopSession: withdraw,
      onDidSendMessage({ event, body }) {
        if (event === "stopped" || event === "continued") withdraw();
        if (event === "stopped" && body.reason === "input") void ask(session, prompt.token);
      },
    };
  },
};

/**
 * @param {vscode.DebugSession} session
 * @param {vscode.CancellationToken} withdrawn
 */
async function ask(session, withdrawn) {
  const options = { title: session.name, prompt: "The program waits for a line of input", ignoreFocusOut: true };
  const line = await vscode.window.showInputBox(options, withdrawn);
  if (line === undefined) return;
  vscode.debug.activeDebugConsole.appendLine(line);
  await session.customRequest("wavestep/command", { line: `input ${line}` });
}
