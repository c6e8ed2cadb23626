// Registers the debugger. All debugging is done by `wavestep dap`; the extension only starts it and adds
// what the protocol has no buttons for.

const vscode = require("vscode");
const { adapters } = require("./adapter");
const { Calls } = require("./calls");
const { Explanation } = require("./causes");
const { configurations } = require("./configuration");
const { quietStops } = require("./focus");
const { wholeCallHovers } = require("./hovers");
const { endInput, inputPrompts } = require("./input");
const { debugTest, runTest, testLenses } = require("./lenses");
const { goToOrigin, goToStep, goToWrite, move } = require("./motions");
const { Waveforms } = require("./waveforms");
const { recordings } = require("./recording");

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  const waveforms = new Waveforms();
  const explanation = new Explanation();
  const calls = new Calls();
  context.subscriptions.push(
    waveforms,
    explanation,
    calls,
    wholeCallHovers(),
    vscode.debug.registerDebugConfigurationProvider("wavestep", configurations),
    vscode.debug.registerDebugAdapterDescriptorFactory("wavestep", adapters),
    vscode.debug.registerDebugAdapterTrackerFactory("wavestep", waveforms),
    vscode.debug.registerDebugAdapterTrackerFactory("wavestep", inputPrompts),
    vscode.debug.registerDebugAdapterTrackerFactory("wavestep", quietStops),
    vscode.window.registerCustomEditorProvider("wavestep.recording", recordings),
    vscode.languages.registerCodeLensProvider({ language: "apex" }, testLenses),
    vscode.commands.registerCommand("wavestep.runTest", runTest),
    vscode.commands.registerCommand("wavestep.debugTest", debugTest),
    command("wavestep.showWaveforms", (session) => waveforms.show(session)),
    command("wavestep.goToWrite", goToWrite),
    command("wavestep.explain", (session, clicked) => explanation.explain(session, clicked)),
    command("wavestep.explainStatement", (session) => explanation.explainStatement(session)),
    command("wavestep.whyNot", (session, clicked) => explanation.whyNot(session, clicked)),
    command("wavestep.listCalls", (session, clicked, frame) => calls.list(session, clicked, frame)),
    command("wavestep.filterCalls", (session) => calls.filter(session)),
    command("wavestep.laterCalls", (session) => calls.showLater(session)),
    command("wavestep.goToOrigin", goToOrigin),
    command("wavestep.endInput", endInput),
    command("wavestep.goToStep", goToStep),
    command("wavestep.stepBackIn", (session) => move(session, "wavestep/stepBackIn")),
    command("wavestep.stepBackOut", (session) => move(session, "wavestep/stepBackOut")),
  );
};

/**
 * A command on the active session.
 * @param {string} name
 * @param {(session: vscode.DebugSession, ...clicked: any[]) => Promise<unknown>} run
 */
function command(name, run) {
  return vscode.commands.registerCommand(name, async (...clicked) => {
    const session = vscode.debug.activeDebugSession;
    if (session?.type !== "wavestep") throw new Error("No wavestep session is running.");
    await run(session, ...clicked);
  });
}
