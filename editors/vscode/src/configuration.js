// Fills in what a launch configuration leaves out, which is everything when there is no launch.json.

const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { checkAdapter } = require("./adapter");
const manifest = require("../package.json");

const MAIN = /\bvoid\s+main\s*\(/;
const MOST_FILES_SEARCHED = 5000;

/** @type {vscode.DebugConfigurationProvider} */
exports.configurations = {
  async resolveDebugConfiguration(_folder, configuration) {
    if (configuration.request) return configuration;
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme !== "file") throw new Error("Open the saved file that you want to debug.");
    const program = await programFor(editor.document);
    if (!program) return undefined;
    const line = editor.selection.active.line + 1;
    return { ...configuration, type: "wavestep", request: "launch", name: path.basename(program), program, line };
  },

  async resolveDebugConfigurationWithSubstitutedVariables(folder, configuration) {
    const home = folder?.uri.fsPath ?? path.dirname(configuration.program ?? ".");
    const cwd = path.resolve(home, configuration.cwd ?? ".");
    if (!fs.existsSync(cwd)) throw new Error(`There is no folder ${cwd} to run in.`);
    const resolved = { ...configuration, cwd };
    if (!(await checkAdapter(resolved))) return undefined;
    if (configuration.interpreter && configuration.program) {
      void offerBreakpoints(path.resolve(cwd, configuration.program));
    }
    return resolved;
  },
};

/**
 * A Java class with no `main` stands for the project's class that has one. None if the user picks none of several.
 * @param {vscode.TextDocument} document
 */
async function programFor(document) {
  if (!document.fileName.endsWith(".java") || MAIN.test(document.getText())) return document.fileName;
  const folder = vscode.workspace.getWorkspaceFolder(document.uri)?.uri ?? vscode.Uri.joinPath(document.uri, "..");
  const files = await vscode.workspace.findFiles(new vscode.RelativePattern(folder, "**/*.java"), "**/{build,target,out,node_modules}/**", MOST_FILES_SEARCHED);
  const mains = [];
  for (const { fsPath } of files) if (MAIN.test(await fs.promises.readFile(fsPath, "utf8").catch(() => ""))) mains.push(fsPath);
  // With none, the debugger says what to do.
  if (mains.length < 2) return mains[0] ?? document.fileName;
  const choices = mains.sort().map((file) => ({ label: path.basename(file), description: vscode.workspace.asRelativePath(file), file }));
  return (await vscode.window.showQuickPick(choices, { placeHolder: `${path.basename(document.fileName)} has no main method. Which class shall run?` }))?.file;
}

/**
 * The editor allows breakpoints only in languages that a debugger lists. An unknown kind of file is plain
 * text, which is listed, but an interpreter's files may have an extension that gives them another language.
 * @param {string} program
 */
async function offerBreakpoints(program) {
  const settings = vscode.workspace.getConfiguration("debug");
  const language = vscode.workspace.textDocuments.find((open) => open.fileName === program)?.languageId;
  const isListed = manifest.contributes.breakpoints.some((listed) => listed.language === language);
  if (!language || isListed || settings.get("allowBreakpointsEverywhere")) return;
  const question = `Allow breakpoints in every file of this workspace, so that you can set them in ${language} files?`;
  if (await vscode.window.showInformationMessage(question, "Allow")) {
    await settings.update("allowBreakpointsEverywhere", true);
  }
}
