// The packaged extension in a real editor. The parts share one window, so the first failure ends the test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BINARY, ROOT } from "./client.js";
import { Workbench } from "./workbench.js";

const TOY = path.join(path.dirname(BINARY), "examples", "toy");

test("the extension", async (t) => {
  const editor = await Workbench.open((folder) => {
    for (const name of ["count.rules", "sorts.rules"]) {
      fs.copyFileSync(path.join(ROOT, "examples", name), path.join(folder, name));
    }
    fs.appendFileSync(path.join(folder, "count.rules"), "// abs(i - 7)\n");
    fs.copyFileSync(path.join(ROOT, "examples", "toy", "squares.toy"), path.join(folder, "squares.toy"));
    fs.writeFileSync(path.join(folder, "sum.calc"), "a = 12\n");
    fs.copyFileSync(path.join(ROOT, "crates/frontends/web/browser/programs/bill.rules"), path.join(folder, "bill.rules"));
    fs.writeFileSync(path.join(folder, "ask.rules"), "string name = input()\n");
    fs.writeFileSync(path.join(folder, "app.py"), "total = 1\n");
    fs.writeFileSync(path.join(folder, "Helper.java"), "class Helper {}\n");
    for (const name of ["One", "Two"]) fs.writeFileSync(path.join(folder, `${name}.java`), `class ${name} { public static void main(String[] args) {} }\n`);
    fs.mkdirSync(path.join(folder, "classes"));
    const apex = "@IsTest class SumTest {\n  @IsTest static void adds() {\n    Integer sum = 1 + 1;\n    Assert.areEqual(3, sum);\n  }\n}\n";
    fs.writeFileSync(path.join(folder, "classes", "SumTest.cls"), apex);
    fs.mkdirSync(path.join(folder, ".vscode"));
    execFileSync(BINARY, ["record", "sorts.rules"], { cwd: folder, stdio: "ignore" });
  });
  t.after(editor.close);
  const { page } = editor;
  /** @type {(name: string, act: () => Promise<void>) => Promise<void>} */
  const part = (name, act) =>
    act().catch(async (cause) => {
      throw new Error(`It fails where it ${name}. The window shows:\n${await page.locator("body").innerText()}`, { cause });
    });

  await part("highlights both languages", async () => {
    for (const [name, line, token] of [["sum.calc", "a = 12", "12"], ["count.rules", "while", "while"]]) {
      await editor.openFile(name);
      await editor.line(line).locator("span:not(.mtk1)", { hasText: new RegExp(`^${token}$`) }).waitFor();
    }
  });

  await part("says how to get a missing binary", async () => {
    await editor.line("print(i)").click();
    await page.keyboard.press("F9");
    await page.keyboard.press("F5");
    const dialog = page.getByRole("dialog");
    assert.match(await dialog.innerText(), /wavestep was not found[^]*cargo install/);
    await dialog.getByRole("button", { name: "Cancel" }).click();
    editor.install(BINARY);
  });

  await part("stops at a breakpoint with no launch.json, steps back, and shows the earlier value", async () => {
    await editor.line("print(i)").click();
    await page.keyboard.press("F5");
    await editor.stopped("Breakpoint, step 3", 4);
    await editor.variable("i", "1.0");
    await editor.press("Step Back");
    await editor.stopped("Step 2", 3);
    await editor.variable("i", "0.0");
    await editor.press("Step back into");
    await editor.stopped("Step 1", 2);
    await editor.press("Step Over");
    await editor.stopped("Step 2", 3);
  });

  await part("sends a whole call for a hover", async () => {
    await editor.line("// abs").hover({ position: { x: 35, y: 8 } });
    await page.locator(".debug-hover-widget").getByText("7.0").first().waitFor();
    await page.mouse.move(0, 0);
  });

  await part("goes to where a value was written, from the Variables view and from the source", async () => {
    await editor.choose(await editor.variable("i", "0.0"), "Go to where this value was written");
    await editor.stopped("Step 0", 1);
    await editor.press("Continue");
    await editor.stopped("Breakpoint, step 3", 4);
    await editor.choose(editor.line("print(i)").getByText("i", { exact: true }), "Go to where this value was written");
    await editor.stopped("Step 2", 3);
    await editor.stop();
  });

  await part("opens a recording as a session, whose waveforms and editor follow each other", async () => {
    await editor.openFile("sorts.wst");
    await editor.stopped("Step 0", 39);
    const waveforms = page.frameLocator("iframe.webview").frameLocator("#active-frame").frameLocator("iframe");
    const shows = (/** @type {number} */ step) => waveforms.locator(`#overview[aria-valuenow="${step}"]`).waitFor();
    await shows(0);
    await editor.press("Step Over");
    await shows(1);
    await waveforms.getByLabel("Continue to the next breakpoint").click();
    await page.locator(".debug-call-stack .line-number", { hasText: /^43:/ }).waitFor();
    await page.locator(".call-stack-state-message", { hasText: /^Step 1$/ }).waitFor({ state: "hidden" });
    await editor.variable("bad", "[2.0, 3.0, 4.0, 5.0, 1.0]");
    await waveforms.getByRole("tab", { name: "Console" }).click();
    const [prompt, dot] = [waveforms.locator("#command"), page.locator(".debug-breakpoints .breakpoint", { hasText: "sorts.rules" })];
    for (const [typed, state] of /** @type {const} */ ([["break 42", "visible"], ["delete", "hidden"]])) {
      await prompt.fill(typed);
      await prompt.press("Enter");
      await dot.waitFor({ state });
    }
    await editor.press("Restart");
    await shows(0);
    await editor.stop();
  });

  await part("keeps the keys that are typed in the waveforms out of the source", async () => {
    await editor.openFile("count.rules");
    await editor.line("print(i)").click();
    await page.keyboard.press("F5");
    await editor.stopped("Breakpoint, step 3", 4);
    await editor.press("Show waveforms");
    const waveforms = page.frameLocator("iframe.webview").frameLocator("#active-frame").frameLocator("iframe");
    await waveforms.getByRole("tab", { name: "Console" }).click();
    await waveforms.locator("#command").click();
    for (const step of [4, 5, 6]) {
      await page.keyboard.type("step\n");
      await waveforms.locator(`#overview[aria-valuenow="${step}"]`).waitFor();
      // The editor would take the focus once it has read the new stack.
      await page.waitForTimeout(1500);
    }
    await editor.variable("i", "2.0");
    // No source has opened on top of the panel.
    assert.equal(await page.locator(".editor-group-container").last().locator(".tab").count(), 1);
    await page.keyboard.press("Control+Shift+Y");
    await page.locator(".repl-input-wrapper").click();
    for (const step of [7, 8, 9]) {
      await page.keyboard.type("step\n");
      await waveforms.locator(`#overview[aria-valuenow="${step}"]`).waitFor();
      await page.waitForTimeout(1500);
    }
    await editor.variable("i", "3.0");
    assert.equal(await editor.line("step").count(), 0);
  });

  await part("ends the session when a restart does not compile, and can start another", async () => {
    const file = path.join(editor.folder, "count.rules");
    const good = fs.readFileSync(file, "utf8");
    fs.writeFileSync(file, `${good}print(`);
    await editor.press("Restart");
    await editor.ended();
    fs.writeFileSync(file, good);
    await editor.line("print(i)").click();
    await page.keyboard.press("F5");
    await editor.stopped("Breakpoint, step 3", 4);
    await editor.stop();
  });

  await part("asks for the line that a program reads", async () => {
    await editor.openFile("ask.rules");
    await editor.line("input()").click();
    await page.keyboard.press("Control+Shift+D");
    await page.keyboard.press("F5");
    await page.locator(".quick-input-widget", { hasText: "waits for a line" }).waitFor();
    await page.locator(".call-stack-state-message", { hasText: "Waiting for input" }).waitFor();
    await page.keyboard.type("Ada\n");
    await editor.variable("name", '"Ada"');
    await editor.press("Restart");
    await page.locator(".quick-input-widget", { hasText: "waits for a line" }).waitFor();
    await page.keyboard.press("Control+D");
    await editor.variable("name", '""');
    await editor.stop();
  });

  await part("offers the classes that have a main, for one that has none", async () => {
    await editor.openFile("Helper.java");
    await editor.line("class Helper").click();
    await page.keyboard.press("F5");
    const choices = page.locator(".quick-input-list .label-name");
    await choices.first().waitFor();
    assert.deepEqual(await choices.allInnerTexts(), ["One.java", "Two.java"]);
    await page.keyboard.press("Escape");
  });

  await part("takes a breakpoint in Python", async () => {
    await editor.openFile("app.py");
    await editor.line("total").click();
    await page.keyboard.press("F9");
    await page.keyboard.press("Control+Shift+D");
    await page.locator(".debug-breakpoints .breakpoint", { hasText: "app.py" }).waitFor();
  });

  await part("debugs and runs an Apex test from its lenses", async () => {
    await editor.openFile("classes");
    await editor.openFile("SumTest.cls");
    const lenses = page.locator(".codelens-decoration");
    await lenses.getByText("Debug", { exact: true }).click();
    await page.locator(".zone-widget", { hasText: "Expected: 3, Actual: 2" }).waitFor();
    await editor.stop();
    await lenses.getByText("Run", { exact: true }).click();
    await page.locator(".terminal-wrapper").waitFor();
  });

  await part("explains a value and a line that did not run, and lists calls, in rows that move the cursor", async () => {
    const row = (/** @type {string} */ text) => page.locator(".customview-tree").getByRole("treeitem").filter({ hasText: text }).first();
    await editor.openFile("bill.rules");
    await editor.line("print(due)").click();
    await page.keyboard.press("F9");
    await page.keyboard.press("F5");
    await editor.stopped("Breakpoint, step 22", 16);
    // A stop refreshes the views, which closes an open menu. A click that is meant for it would then land on a row.
    const settled = () => page.waitForTimeout(2000);
    await settled();
    await editor.choose(editor.line("print(due)").getByText("due", { exact: true }), "Explain this value");
    await row("total = 186.0").click();
    await editor.stopped("Step 15", 12);
    await settled();
    await editor.choose(editor.line("refund").getByText("refund"), "Why did this line not run?");
    await row("price < 0 is false").click();
    await editor.stopped("Step 17", 5);
    await settled();
    await editor.choose(editor.line("total + price").getByText("discount"), "List the calls of this function");
    await row("discount(price = 100.0, member = false) = 10.0").click();
    await editor.stopped("Step 12", 2);
    await editor.stop();
  });

  if (!process.env.CI && !fs.existsSync(TOY)) return t.diagnostic("skipped the toy, which `cargo xtask test` builds");
  await part("runs the interpreter that launch.json names, and stops in its files", async () => {
    const entry = { type: "wavestep", request: "launch", name: "Toy", interpreter: TOY, program: "${file}" };
    fs.writeFileSync(path.join(editor.folder, ".vscode", "launch.json"), JSON.stringify({ configurations: [entry] }));
    await page.locator(".statusbar", { hasText: "Toy (work)" }).waitFor();
    await editor.openFile("squares.toy");
    await editor.line("print total").click();
    await page.keyboard.press("F9");
    await page.keyboard.press("F5");
    await editor.stopped("Breakpoint, step \\d+", 14);
    await editor.variable("i", "4");
    await editor.press("Step Back");
    await editor.stopped("Step \\d+", 9);
    await editor.press("Step Back");
    await editor.stopped("Step \\d+", 12);
    await editor.variable("next", "9");
    await editor.stop();
  });
});
