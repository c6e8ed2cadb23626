// Explanations, flowcharts, truth tables and calls, served and exported.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { becomes, isAt, record, scratch, served, shows, variable, visit } from "./driver.js";
import { wavestep } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const BILL = "programs/bill.rules";

/** @param {Page} page @param {string} selector */
const labels = (page, selector) => page.locator(selector).evaluateAll((all) => all.map((one) => one.getAttribute("aria-label")));

/** @param {Page} page @param {string} selector The rows of a table. @param {string[]} expected Their cells, joined by spaces. */
const hasRows = (page, selector, ...expected) =>
  becomes(() => page.locator(selector).evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent).join(" "))), expected);

/** @param {Page} page @param {string} label */
const cause = (page, label) => page.locator(".cause", { has: page.getByText(label, { exact: true }).and(page.locator(".name")) }).first();

/** @param {Page} page */
async function checkExplanation(page) {
  await page.locator("#output span").click();
  await shows(page, ".line.current .gutter", "16");
  await shows(page, '.cause[aria-level="2"] .name', "due = 190.0");
  await page.locator(variable("due")).click();
  await shows(page, '.cause[aria-level="1"] .name', "due = 190.0");
  await shows(page, '.cause[aria-level="2"] .name', "total = 186.0", "fee = 4.0");
  await shows(page, ".line.current .gutter", "15");
  assert.equal(await cause(page, "total = 186.0").locator(".passes").textContent(), "×4");
  const step = Number(await page.locator("#overview").getAttribute("aria-valuenow"));
  await becomes(async () => (await labels(page, "#wave-causes .flow")).includes(`fee at step ${step - 1} to due at step ${step}`), true);

  // A dot is in its variable's lane, where its waveform changes.
  const [dot, lane, canvas] = await Promise.all([`#wave-causes [data-step="${step - 1}"]`, '.cause-lane:has([title="fee"])', "#wave-canvas"].map((one) => page.locator(one).boundingBox()));
  const [from, to] = (await page.locator("#wave-canvas").getAttribute("data-shows"))?.split(/[- ]/).map(Number) ?? [];
  assert.ok(dot && lane && canvas);
  assert.ok(Math.abs(dot.y + dot.height / 2 - lane.y - lane.height / 2) < 1);
  assert.equal(Math.round(10 * (from + ((dot.x + dot.width / 2 - canvas.x) / canvas.width) * (to + 1 - from))), 10 * step);
  await page.locator(`#wave-causes [data-step="${step - 1}"]`).click();
  await isAt(page, step - 1);
  await shows(page, ".cause.chosen .name", "fee = 4.0");
  await cause(page, "total = 186.0").locator(".name").click();
  await shows(page, ".line.current .gutter", "12");
  await shows(page, variable("total"), "136.0");

  await page.locator('[data-line="6"] > .why-not').click();
  await shows(page, "#explain .summary", "bill.rules:6 did not run.");
  await shows(page, '.cause[aria-level="1"] .name', "price < 0 is false");
}

/** At the first call of `discount`. @param {Page} page */
async function checkFlowAndCalls(page) {
  await hasRows(page, "#calls tr", "Step price member Result", "3 10.0 false 0.0", "8 40.0 true 4.0", "12 100.0 false 10.0", "16 50.0 false 0.0");
  await page.locator("#calls tbody tr").nth(2).click();
  await shows(page, variable("price"), "100.0");
  await page.getByRole("tab", { name: "Flow" }).click();
  await shows(page, ".chart .code", "discount", "price > 20 && (member || price > 90)", "return price / 10", "price < 0", 'print("refund")', "return 0");
  await becomes(() => labels(page, ".edge.lit"), ["the start to line 2: 1×", "line 2 to line 3: true 1×", "line 3 to the end: returns 1×"]);
  await shows(page, ".node-line.current .line-number", "2");
  await hasRows(page, ".truth tr", "price > 20 member price > 90 Result Times", "true false true true 1×");
  await page.getByRole("button", { name: "All calls" }).click();
  await becomes(() => labels(page, ".edge.lit"), ["the start to line 2: 4×", "line 2 to line 3: true 2×", "line 3 to the end: returns 2×"]);
  await becomes(async () => (await labels(page, ".edge.unused")).sort(), ["line 5 to line 6: true 0×", "line 6 to line 8: 0×"]);
  await hasRows(page, ".truth tbody tr", "true true – true 1×", "true false true true 1×", "true false false false 1×", "false – – false 1×");
  await page.locator(".truth tbody tr").nth(2).click();
  await shows(page, variable("price"), "50.0");
  await shows(page, ".node.lit .code", "discount", "price > 20 && (member || price > 90)", "price < 0", "return 0");
}

served("a value, a printed line and a line that did not run are explained, and each cause moves the cursor", [BILL], "", checkExplanation);

served("what a statement read is one click from it", [record(BILL)], "step=1000", async (page) => {
  await page.locator(variable("due")).click();
  await shows(page, "#reads button", "total = 186.0", "fee = 4.0");
  await page.locator("#reads button").first().click();
  await page.locator("#reads button", { hasText: /^discount.* = 0.0$/ }).click();
  await shows(page, ".line.current .gutter", "8");
  await page.locator('[data-line="3"]').hover();
  await page.locator('[data-line="3"] .why-not').click();
  await shows(page, "#explain .summary", "bill.rules:3 did not run in this call.");
  await shows(page, '.cause[aria-level="1"] .name', "price > 20 is true, member is false, price > 90 is false");
});

served("calls are listed and filtered, and the flowchart has each call's path and counts", [record(BILL)], "step=3&tab=calls", async (page) => {
  await checkFlowAndCalls(page);
  await page.getByRole("tab", { name: "Calls" }).click();
  await page.locator("#calls-if").fill("result > 0 && !member");
  await page.keyboard.press("Enter");
  await hasRows(page, "#calls tbody tr", "12 100.0 false 10.0");
  await page.locator("#calls-if").fill("prize > 0");
  await page.keyboard.press("Enter");
  await page.locator("#calls .error", { hasText: "prize" }).waitFor();
});

test("an exported page has them too", async () => {
  const url = pathToFileURL(record(BILL, "html")).href;
  await visit(url, checkExplanation);
  await visit(`${url}#step=3&tab=calls`, checkFlowAndCalls);
});

test("an export of chosen signals or of a range holds no other values, and says what it lacks", async () => {
  wavestep("export", BILL, "-o", scratch("fee.html"), "--signals", "fee");
  await visit(`${pathToFileURL(scratch("fee.html"))}#step=3&tab=calls`, async (page) => {
    await page.locator("#calls .error", { hasText: "does not hold" }).waitFor();
    await page.getByRole("tab", { name: "Flow" }).click();
    await page.locator(".chart .empty", { hasText: "does not hold" }).waitFor();
  });
  wavestep("export", BILL, "-o", scratch("part.html"), "--from", "7", "--to", "12");
  await visit(`${pathToFileURL(scratch("part.html"))}#step=8&tab=calls`, async (page) => {
    await hasRows(page, "#calls tbody tr", "8 40.0 true 4.0", "12 100.0 false has not returned");
    await page.getByRole("tab", { name: "Flow" }).click();
    await page.getByRole("button", { name: "All calls" }).click();
    await hasRows(page, ".truth tbody tr", "true true – true ≥ 1×");
  });
});

served("a failure is explained from where the page shows it", ["programs/fail.rules"], "", async (page) => {
  await page.getByRole("button", { name: "It failed" }).click();
  await page.getByRole("button", { name: "Explain the failure" }).click();
  await cause(page, "xs = [4.0, 5.0]").locator(".name").click();
  await shows(page, ".line.current .gutter", "8");
});

served("Java's flowchart reads as its source does, with its exceptions", [record("programs/Branches.java")], "step=1&tab=flow", async (page) => {
  const nodes = ["sum", "int sum = 0", "int i = 0", "i < texts.length", "sum += parse(texts[i])", "catch (IllegalArgumentException e)", "continue"];
  await shows(page, ".chart .code", ...nodes, "boolean isLarge = sum > 5 && i > 0", "switch (texts[i])", "sum++", "break", "isLarge", "return sum", "i++", "return -1");
  const taken = await labels(page, ".edge.lit");
  for (const edge of ["line 11 to line 12: throws 2×", "line 11 to line 15: 3×", 'line 16 to line 18: case "1" 1×', "line 16 to line 21: default 2×", "line 9 to line 9: 4×"]) {
    assert.ok(taken.includes(edge), `${edge} is not among ${taken.join("\n")}`);
  }
  await hasRows(page, ".truth tr", "sum > 5 i > 0 Result Times", "true true true 1×", "false – false 2×");
  await page.locator(".chart .code", { hasText: "sum += parse" }).click();
  await page.keyboard.press("ArrowRight");
  await page.getByRole("button", { name: "All calls" }).click();
  await becomes(async () => (await labels(page, ".edge.thrown")).sort(), ["line 3 to the end: throws 1×", "line 4 to the end: throws 1×"]);
  assert.equal(await page.locator("b").count(), 0);
});
