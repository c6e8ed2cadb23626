// The Calls view: one function's calls, each of which goes to its first step.

const vscode = require("vscode");
const { goToStepCommand, selectedFrameId, sourceLine, wordAtCursor } = require("./selection");

/** @typedef {{ label: string, step?: number, thread: string }} Call */
/** @typedef {{ function: string, calls: Call[], moreFrom?: number, unknown?: string, growing: boolean }} Answer */

/** @implements {vscode.TreeDataProvider<vscode.TreeItem>} */
class Calls {
  /** @type {Answer | undefined} */
  #answer;
  /** The request that it answers. @type {{ condition?: string, from?: number }} */
  #question = {};
  /** @type {vscode.EventEmitter<void>} */
  #changes = new vscode.EventEmitter();
  onDidChangeTreeData = this.#changes.event;
  #view = vscode.window.createTreeView("wavestep.calls", { treeDataProvider: this });
  #ending = vscode.debug.onDidTerminateDebugSession((session) => session.type === "wavestep" && this.#show(undefined));

  /**
   * Lists the calls of a frame's function, or of the function that the text cursor names or is in.
   * @param {vscode.DebugSession} session
   * @param {import("./selection").Clicked} clicked
   * @param {{ frameName?: string }} [frame] A row of the Call Stack view, if it was one.
   */
  list(session, clicked, frame) {
    const subject = frame?.frameName ? { function: frame.frameName } : { function: wordAtCursor(), ...sourceLine(clicked) };
    return this.#ask(session, subject);
  }

  /** @param {vscode.DebugSession} session */
  async filter(session) {
    const prompt = "List only the calls that meet a condition, which may name the parameters and result";
    const condition = await vscode.window.showInputBox({ prompt, value: this.#question.condition, placeHolder: "n > 2 && result < 0" });
    if (condition !== undefined) await this.#ask(session, { function: this.#answer?.function, condition });
  }

  /** @param {vscode.DebugSession} session */
  showLater(session) {
    return this.#ask(session, { function: this.#answer?.function, condition: this.#question.condition, from: this.#answer?.moreFrom });
  }

  /**
   * @param {vscode.DebugSession} session
   * @param {{ function?: string, condition?: string, from?: number }} question
   */
  async #ask(session, question) {
    /** @type {Answer} */
    const answer = await session.customRequest("wavestep/calls", { ...question, frameId: selectedFrameId() });
    const earlier = question.from === undefined ? [] : (this.#answer?.calls ?? []);
    this.#question = question;
    await this.#show({ ...answer, calls: [...earlier, ...answer.calls] });
  }

  /** @param {Answer | undefined} answer */
  async #show(answer) {
    const { condition } = this.#question;
    const notes = [
      answer?.calls.length === 0 && (answer.unknown ? "No such call was found, but there may be one." : "There is no such call."),
      answer?.unknown && `Calls may be missing, because ${answer.unknown}.`,
      answer?.growing && "The program is still running; these are its calls so far.",
    ];
    this.#answer = answer;
    this.#view.description = answer && answer.function + (condition ? ` if ${condition}` : "");
    this.#view.message = notes.filter(Boolean).join(" ") || undefined;
    this.#changes.fire();
    await vscode.commands.executeCommand("setContext", "wavestep.hasCalls", answer !== undefined);
    if (answer) await vscode.commands.executeCommand("wavestep.calls.focus");
  }

  getChildren() {
    const { calls = [], moreFrom } = this.#answer ?? {};
    const hasThreads = calls.some(({ thread }) => thread !== calls[0].thread);
    const items = calls.map(({ label, step, thread }) => ({ label, description: `step ${step}${hasThreads ? ` · ${thread}` : ""}`, command: goToStepCommand(step) }));
    const later = { label: "Later calls…", command: { command: "wavestep.laterCalls", title: "Later calls" } };
    return moreFrom === undefined ? items : [...items, later];
  }

  /** @param {vscode.TreeItem} item */
  getTreeItem(item) {
    return item;
  }

  dispose() {
    [this.#view, this.#changes, this.#ending].forEach((owned) => owned.dispose());
  }
}

exports.Calls = Calls;
