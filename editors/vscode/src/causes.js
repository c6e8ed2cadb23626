// The Explanation view: a tree of causes, each of which goes to its step.

const vscode = require("vscode");
const { clickedValue, goToStepCommand, selectedFrameId, sourceLine } = require("./selection");

/**
 * @typedef {object} Row
 * @property {number} id
 * @property {number} [parent]
 * @property {number} section
 * @property {"data" | "control"} relation
 * @property {string} label
 * @property {string[]} remarks
 * @property {[row: number, text: string][]} also
 * @property {boolean} sure
 * @property {number} passes
 * @property {boolean} more_passes
 * @property {number} [step]
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [source]
 */

/** @implements {vscode.TreeDataProvider<Row>} */
class Explanation {
  /** @type {Row[]} */
  #rows = [];
  /** Counts the explanations, so that one does not inherit which rows of another were open. */
  #number = 0;
  /** @type {vscode.EventEmitter<void>} */
  #changes = new vscode.EventEmitter();
  onDidChangeTreeData = this.#changes.event;
  #view = vscode.window.createTreeView("wavestep.explanation", { treeDataProvider: this, showCollapseAll: true });
  #ending = vscode.debug.onDidTerminateDebugSession((session) => session.type === "wavestep" && this.#show(undefined));

  /**
   * Explains the value that was clicked or is at the text cursor.
   * @param {vscode.DebugSession} session
   * @param {import("./selection").Clicked} clicked
   */
  async explain(session, clicked) {
    const { path, variablesReference } = clickedValue(clicked);
    await this.#show(await session.customRequest("wavestep/explain", { expression: path, variablesReference, frameId: selectedFrameId() }));
  }

  /** @param {vscode.DebugSession} session */
  async explainStatement(session) {
    await this.#show(await session.customRequest("wavestep/explain", { frameId: selectedFrameId() }));
  }

  /**
   * @param {vscode.DebugSession} session
   * @param {import("./selection").Clicked} clicked
   */
  async whyNot(session, clicked) {
    const place = sourceLine(clicked);
    if (!place) throw new Error("Put the cursor on a line that did not run.");
    await this.#show(await session.customRequest("wavestep/whyNot", { ...place, frameId: selectedFrameId() }));
  }

  /** @param {{ summary?: string, rows: Row[], more: boolean } | undefined} outline */
  async #show(outline) {
    this.#rows = outline?.rows ?? [];
    this.#number += 1;
    const notes = [
      outline?.summary,
      this.#rows.some(({ sure }) => !sure) && "? marks a cause that may not be one.",
      outline?.more && "There are more causes, further back: go to a cause, and explain its statement.",
    ];
    this.#view.message = notes.filter(Boolean).join(" ") || undefined;
    this.#changes.fire();
    await vscode.commands.executeCommand("setContext", "wavestep.hasExplanation", outline !== undefined);
    if (outline) await vscode.commands.executeCommand("wavestep.explanation.focus");
  }

  /** @param {Row} [parent] */
  getChildren(parent) {
    return this.#rows.filter((row) => row.parent === parent?.id);
  }

  /** @param {Row} row */
  getTreeItem(row) {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const children = this.getChildren(row);
    const isOpen = children.some(({ section }) => section === row.section);
    const passes = row.passes > 1 ? ` ×${row.passes.toLocaleString("en-US")}${row.more_passes ? "+" : ""}` : "";
    const item = new vscode.TreeItem(`${row.sure ? "" : "? "}${row.label}${passes}`, children.length === 0 ? None : isOpen ? Expanded : Collapsed);
    const place = [row.file?.replace(/^.*[/\\]/, ""), row.line].filter(Boolean).join(":");
    const also = row.also.length > 0 ? [`also read ${row.also.map(([, text]) => text).join(", ")}`] : [];
    item.id = `${this.#number} ${row.id}`;
    item.description = [place, row.step === undefined ? "" : `step ${row.step}`, ...row.remarks, ...also].filter(Boolean).join(" · ");
    item.tooltip = [row.label, `${place}  ${row.source ?? ""}`, ...row.remarks, ...also].join("\n");
    item.iconPath = new vscode.ThemeIcon(row.relation === "control" ? "git-branch" : "symbol-variable");
    item.command = goToStepCommand(row.step);
    return item;
  }

  dispose() {
    [this.#view, this.#changes, this.#ending].forEach((owned) => owned.dispose());
  }
}

exports.Explanation = Explanation;
