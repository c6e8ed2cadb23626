// Asks for the line that a program is waiting to read, since a debug session has no terminal to type into.

const vscode = require("vscode");

/** The box that is open, if one is. @type {vscode.InputBox | undefined} */
let openBox;

/** @type {vscode.DebugAdapterTrackerFactory} */
exports.inputPrompts = {
  createDebugAdapterTracker(session) {
    /** @type {vscode.InputBox | undefined} */
    let box;
    /** What the program has printed of a line that it has not ended. */
    let prompt = "";
    return {
      onWillStopSession: () => box?.hide(),
      onDidSendMessage({ event, body }) {
        if (event === "output" && body.category === "stdout") prompt = (prompt + body.output).replace(/^[^]*\n/, "").slice(-200);
        if (event === "stopped" || event === "continued") box?.hide();
        if (event === "stopped" && body.reason === "input") {
          box = ask(session, prompt.trim());
          prompt = "";
        }
      },
    };
  },
};

/** @param {vscode.DebugSession} session */
exports.endInput = async (session) => {
  // As in a terminal, it ends the input only on an empty line.
  if (openBox?.value) return;
  openBox?.hide();
  await session.customRequest("wavestep/command", { line: "eof" });
};

/** @param {vscode.DebugSession} session @param {string} prompt */
function ask(session, prompt) {
  const box = vscode.window.createInputBox();
  box.title = session.name;
  box.placeholder = prompt;
  box.prompt = "The program waits for a line of input. Ctrl+D on an empty line ends its input.";
  box.buttons = [{ iconPath: new vscode.ThemeIcon("debug-stop"), tooltip: "End the input" }];
  box.ignoreFocusOut = true;
  box.onDidTriggerButton(() => {
    box.value = "";
    void exports.endInput(session);
  });
  box.onDidAccept(() => {
    box.hide();
    vscode.debug.activeDebugConsole.appendLine(box.value);
    void session.customRequest("wavestep/command", { line: `input ${box.value}` });
  });
  box.onDidHide(() => {
    if (openBox === box) setOpenBox(undefined);
    box.dispose();
  });
  setOpenBox(box);
  box.show();
  return box;
}

/** @param {vscode.InputBox | undefined} box */
function setOpenBox(box) {
  openBox = box;
  void vscode.commands.executeCommand("setContext", "wavestep.asksForInput", box !== undefined);
}
