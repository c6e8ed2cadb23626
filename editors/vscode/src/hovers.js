// Has a hover ask for a whole call, such as `order.getId()`. VS Code's own guess stops at a bracket.

const vscode = require("vscode");
const { expressionAt } = require("./expression");

/** @type {vscode.EvaluatableExpressionProvider} */
const provider = {
  provideEvaluatableExpression(document, position) {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document === document && !editor.selection.isEmpty && editor.selection.contains(position)) {
      return new vscode.EvaluatableExpression(editor.selection);
    }
    const found = expressionAt(document.lineAt(position).text, position.character);
    return found && new vscode.EvaluatableExpression(new vscode.Range(position.line, found[0], position.line, found[1]));
  },
};

/** A provider serves every debugger, and another's hover would really make the call. So it is there only during ours. */
exports.wholeCallHovers = () => {
  /** @type {vscode.Disposable | undefined} */
  let registered;
  const follow = (/** @type {vscode.DebugSession | undefined} */ session) => {
    registered?.dispose();
    registered = session?.type === "wavestep" ? vscode.languages.registerEvaluatableExpressionProvider("*", provider) : undefined;
  };
  follow(vscode.debug.activeDebugSession);
  return vscode.Disposable.from(vscode.debug.onDidChangeActiveDebugSession(follow), { dispose: () => follow(undefined) });
};
