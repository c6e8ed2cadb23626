// Shows a stop that must not take the keyboard, such as one that the waveform panel or the debug console caused.
// Asked to leave the focus alone, the editor does not select the new frame either, so its variables would be stale.

const vscode = require("vscode");

/** Selects the top frame of the first stopped thread and reveals its line, and leaves the focus where it is. */
const SELECT_TOP_FRAME = "workbench.action.debug.focusProcess";

/** The editor has yet to get the stack, and on a busy machine that takes a while. In milliseconds. */
const WAITS = [50, 150, 400, 1000, 2000];

async function selectTopFrame() {
  for (const [tries, wait] of WAITS.entries()) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    const hasFrame = vscode.debug.activeStackItem instanceof vscode.DebugStackFrame;
    if ((tries > 0 && hasFrame) || !vscode.debug.activeDebugSession) return;
    await vscode.commands.executeCommand(SELECT_TOP_FRAME);
  }
}

/** @type {vscode.DebugAdapterTrackerFactory} */
exports.quietStops = {
  createDebugAdapterTracker() {
    /** @type {number | undefined} The thread of such a stop, until its frame is selected. */
    let stopped;
    return {
      onDidSendMessage({ event, command, success, body }) {
        if (event === "stopped") stopped = body.preserveFocusHint ? body.threadId : undefined;
        if (stopped === undefined || !success) return;
        if (command === "threads") {
          /** @type {{ id: number }[]} */
          const threads = body.threads;
          threads.sort((a, b) => Number(b.id === stopped) - Number(a.id === stopped));
        } else if (command === "stackTrace") {
          stopped = undefined;
          void selectTopFrame();
        }
      },
    };
  },
};
