// The page as `wavestep observe` serves it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { KEYS, SORTS, agreesWith, becomes, checkFailure, checkShapes, checkViews, enter, isAt, record, row, scratch, served, shows, stopsOf, variable, visit, walk } from "./driver.js";
import { observe, wavestep } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const sorts = record(SORTS);

/** @param {Page} page */
const stepsShown = (page) => page.locator("#wave-canvas").getAttribute("data-shows");

served("every motion stops where the terminal does", [sorts], "step=28", async (page) => {
  const motions = walk([...Object.keys(KEYS), "step", "step", "next"], 16);
  const stops = stopsOf(sorts, ["goto 28", ...motions]);
  await agreesWith(page, stops[0]);
  for (const [place, motion] of motions.entries()) {
    await page.keyboard.press(KEYS[motion]);
    await agreesWith(page, stops[place + 1]);
  }
});

served("the source, the variables and the output share the cursor", [sorts], "", async (page) => {
  await shows(page, '[data-line="10"] .hits', "9×");
  await page.locator('[data-line="12"] .gutter').click();
  await page.getByLabel("Continue to the next breakpoint").click();
  await shows(page, variable("arr"), "[3.0, 3.0, 4.0, 2.0, 1.0]");
  await page.getByLabel("Parts of arr").click();
  await page.getByLabel("Step", { exact: true }).and(page.getByRole("button")).click();
  await shows(page, "#variables .changed .value", "[3.0, 5.0, 4.0, 2.0, 1.0]", "5.0");
  await shows(page, `${row("goodSort.tmp")} .value.dimmed`, "5.0");
  await shows(page, ".line.current .inline", "j = 0.0");
  await shows(page, "#stack .name", "goodSort", "top level");
  await becomes(() => page.locator("#bars").getAttribute("aria-label"), "goodSort.arr: 3.0, 5.0, 4.0, 2.0, 1.0");
  await page.locator(variable("arr[0]")).click();
  await shows(page, ".line.current .gutter", "11");
  await page.getByLabel("Parts of arr").click();
  await page.locator("#stack button").last().click();
  await shows(page, variable("arr"), "[5.0, 3.0, 4.0, 2.0, 1.0]");
  await page.locator("#output span").last().click();
  await shows(page, ".line.current code", "print(bad)");
  await shows(page, "#output .future", "[2.0, 3.0, 4.0, 5.0, 1.0]\n");
  await page.getByLabel("Back to the previous breakpoint").click();
  await agreesWith(page, stopsOf(sorts, ["goto end", "break 12", "rc"])[1]);
});

served("a waveform is drawn where its value is, and the pointer moves through it", [sorts], "view=40-60", async (page) => {
  const [canvas, label] = [await page.locator("#wave-canvas").boundingBox(), await page.locator(row("goodSort.needSwap")).boundingBox()];
  assert.ok(canvas && label);
  const xOf = (/** @type {number} */ step) => ((step + 0.2 - 40) / 20) * canvas.width;
  const isHigh = (/** @type {number} */ step) =>
    page.locator("#wave-canvas").evaluate((element, [x, y]) => {
      const [red, green, , alpha] = /** @type {HTMLCanvasElement} */ (element).getContext("2d")?.getImageData(x, y, 1, 1).data ?? [];
      return alpha > 0 && green > red + 10;
    }, [xOf(step), label.y - canvas.y + 8]);
  const stops = stopsOf(sorts, ["goto 44", "goto 52", "goto 57"]);
  assert.deepEqual(stops.map(({ vars }) => vars.needSwap), ["true", "false", "true"]);
  assert.deepEqual(await Promise.all(stops.map(({ step }) => isHigh(step))), [true, false, true]);
  await page.mouse.click(canvas.x + xOf(44), label.y + 10);
  await agreesWith(page, stops[0]);
  await page.keyboard.press("]");
  await shows(page, `${row("goodSort.needSwap")} .value`, "false");
  await page.mouse.down();
  await page.mouse.move(canvas.x + xOf(44) + canvas.width / 4 + 1, label.y + 10);
  await page.mouse.up();
  await becomes(() => stepsShown(page), "34-54 exact");
  await page.mouse.wheel(0, 2000);
  await becomes(() => stepsShown(page), "0-178 exact");
});

served("rows are added, moved and grouped, and the URL restores them", [sorts], "step=30", async (page) => {
  const names = () => page.locator("#wave-rows .row:not(.lane) .name").allTextContents();
  await page.locator(`${row("good")} .name`).click();
  for (const key of ["Alt+ArrowUp", "m", "w", "l"]) await page.keyboard.press(key);
  await becomes(async () => (await names()).slice(0, 4), ["top level", "good", "arr", "bad"]);
  await page.locator(`${row("bad")} .label`).dragTo(page.locator(`${row("good")} .label`));
  await page.keyboard.press("g");
  await enter(page, "#wave-rows input", "mine");
  await becomes(async () => (await names()).slice(0, 5), ["top level", "bad", "mine", "good", "arr"]);
  await page.keyboard.press("i");
  await enter(page, "#picker-text", "goodSort.j + 40");
  await shows(page, `${row("goodSort.j + 40")} .value`, "41.0");
  await becomes(() => page.url().includes("j+%2B+40"), true);
  const [rows, url] = [await names(), page.url()];
  assert.match(url, /step=30&view=15-105.*markers=30&theme=dark/);
  await page.keyboard.press("End");
  await isAt(page, 178);
  await visit(url, async (again) => {
    await isAt(again, 30);
    await shows(again, "#wave-rows .row:not(.lane) .name", ...rows);
    await becomes(() => stepsShown(again), "15-104 exact");
    assert.equal(await again.locator("html").getAttribute("data-theme"), "dark");
  });
});

served("search, the console, the table and play", [sorts], "tab=console", async (page) => {
  const condition = "needSwap && arr[j + 1] == 1";
  const steps = wavestep("find", sorts, condition, "--json").trim().split("\n").map((line) => JSON.parse(line).step);
  await enter(page, "#condition", condition);
  await shows(page, "#found", `1 of ${steps.length} hits`);
  await isAt(page, steps[0]);
  await page.keyboard.press("Enter");
  await isAt(page, steps[1]);
  await enter(page, "#condition", "needSwop");
  await becomes(async () => /did you mean `needSwap`/.test((await page.locator("#toast").textContent()) ?? ""), true);
  await enter(page, "#command", "print arr[j] * 10");
  await shows(page, "#console .result", "40.0");
  await page.getByRole("tab", { name: "Table" }).click();
  await shows(page, "#table thead th", "From step", "goodSort.i", "goodSort.j", "goodSort.needSwap", "goodSort.tmp", "goodSort.arr");
  await shows(page, "#table tr.chosen td", "1.0", "2.0", "true", "4.0", "[3.0, 2.0, 4.0, 1.0, 5.0]");
  await page.getByLabel("Speed of play").selectOption("1000");
  await page.locator("#play").click();
  await isAt(page, 178);
  await shows(page, "#play", "Play");
});

served("a value leads to its write from the timeline and from the source", [sorts], "step=45", async (page) => {
  const [, first, second] = stopsOf(sorts, ["goto 45", "why j", "why j"]);
  await page.locator(`${row("goodSort.j")} .value.leads`).click();
  await agreesWith(page, first);
  await shows(page, "#story strong", " This statement writes goodSort.j = 3.0.");
  await page.locator(".line.current .inline").click();
  await agreesWith(page, second);
});

served("the keyboard alone sets a breakpoint, plays to it and returns to a marker", [sorts], "step=18", async (page) => {
  await page.keyboard.press("m");
  await shows(page, ".line.current .gutter", "7");
  await page.locator("#code").focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "b"]) await page.keyboard.press(key);
  await shows(page, ".gutter.breakpoint", "10");
  await page.keyboard.press("Space");
  await shows(page, "#story", "About to run line 10 in goodSort. Stopped at a breakpoint.");
  await shows(page, "#play", "Play");
  await page.keyboard.press(",");
  await isAt(page, 18);
  await page.keyboard.press("?");
  await page.getByText("True is high, and false is low.").waitFor();
});

const whatIf = scratch("what if not.rules");
writeFileSync(whatIf, "print(1)\nprint(2)\nprint(3)\n");

served("a file's name is no part of a breakpoint's condition", [whatIf], "", async (page) => {
  await page.locator('[data-line="3"] .gutter').click();
  await page.getByLabel("Continue to the next breakpoint").click();
  await shows(page, "#story", "About to run line 3. Stopped at a breakpoint.");
});

served("a failure leads to the statement that failed", ["programs/fail.rules"], "", checkFailure);

served("two functions part at the planted bug", [sorts, "--scope", "goodSort", "--against", "badSort"], "", async (page) => {
  await shows(page, "#compare strong", "They first differ in needSwap.");
  await shows(page, ".side h3 code", "writes true", "writes false");
  await shows(page, ".line.current .gutter", "26");
  await page.locator(".side h3 button").first().click();
  await shows(page, ".line.current .gutter", "8");
});

const priced = (/** @type {string} */ test) => `number price = 7\nif (${test}) {\n  price = 6\n}\nnumber total = price\n`;
writeFileSync(scratch("above.rules"), priced("price > 7"));
writeFileSync(scratch("from.rules"), priced("price >= 7"));
served("two runs part at a branch", [scratch("above.rules"), "--against", scratch("from.rules")], "", async (page) => {
  await shows(page, "#compare strong", "They first differ in total. That comes from this branch.");
  await shows(page, ".side h3 code", "price > 7 is false", "price >= 7 is true");
});

writeFileSync(scratch("other.rules"), readFileSync(SORTS, "utf8").replace("[5, 3, 4, 2, 1]", "[5, 3, 4, 2, 9]"));
served("two runs are shown side by side", [sorts, "--against", scratch("other.rules")], "", async (page) => {
  await shows(page, ".side h3 code", "writes [5.0, 3.0, 4.0, 2.0, 1.0]", "writes [5.0, 3.0, 4.0, 2.0, 9.0]");
  await shows(page, ".statement code", "list arr = [5, 3, 4, 2, 1]", "list arr = [5, 3, 4, 2, 9]");
});

served("it follows a program that waits for input", ["programs/ask.rules"], "", async (page) => {
  await shows(page, "#live span", "Waits for input");
  await shows(page, "#output span", '"How many?"\n');
  await page.getByRole("button", { name: "Follow" }).click();
  await enter(page, "#input-line", "100");
  await shows(page, `${row("total")} .value`, "5050.0");
  await shows(page, "#output span:not(.future)", '"How many?"\n', "5050.0\n");
  await shows(page, "#story", "The program has finished.");
});

wavestep("debug", SORTS, "--no-record", "--batch", "-x", "break 9", "-x", "continue", "-x", `save ${scratch("stops.wst")}`);
served("a recording of stops counts no lines", [scratch("stops.wst")], "", async (page) => {
  await page.keyboard.press("ArrowRight");
  await shows(page, variable("needSwap"), "true");
  await shows(page, '[data-line="8"] .hits, [data-line="9"] .hits', "", "");
});

served("longs stay exact, text stays text, and objects and states are drawn", ["programs/Shapes.java"], "", checkShapes);

const views = record("programs/Views.java");

served("objects have their own descriptions", [views], "", checkViews);

served("a search, a breakpoint and a comparison say where they could not tell", [views, "--against", views], "", async (page) => {
  await page.locator("#compare strong", { hasText: /^They may differ/ }).waitFor();
  assert.match((await page.locator(".doubts").first().textContent()) ?? "", /could not tell at .*Views.java:32.*data` is unknown/);
  await enter(page, "#condition", "data[3] == 2");
  await shows(page, "#found", "no hit foundcould not tell");
  await page.locator("#found .unknown").click();
  await shows(page, ".line.current .gutter", "34");
  await enter(page, "#condition", "item.getWidth() == 7");
  await becomes(async () => /^\d+ of \d+ hits?$/.test((await page.locator("#found").textContent()) ?? ""), true);
  await page.getByRole("tab", { name: "Console" }).click();
  await enter(page, "#command", "break 36 if data[3] == 2");
  await page.getByLabel("Continue to the next breakpoint").click();
  await becomes(async () => /Breakpoint 1 could not tell whether to stop at step/.test((await page.locator("#story").textContent()) ?? ""), true);
  await page.locator("#add-signals").click();
  await enter(page, "#picker-text", "item.getWidth() * 2");
  await enter(page, "#command", "reverse-step");
  await shows(page, `${row("item.getWidth() * 2")} .value`, "14");
});

served("a hidden field is told from the one that hides it", [record("programs/hiding.apex")], "tab=console", async (page) => {
  await enter(page, "#command", "until 6");
  await shows(page, `${row("args")} .value`, "2");
  await page.getByLabel("Parts of both").first().click();
  await shows(page, '[data-path="both.size (hidden)"] span.value', "1");
  await shows(page, '[data-path="both.size"] button.value', "2");
});

served("each thread has a lane", ["../../../../examples/java/Threads.java"], "", async (page) => {
  await becomes(async () => (await page.locator(".row.lane").allTextContents()).sort(), ["Output", "Thread left", "Thread main", "Thread right"]);
  await page.locator("#wave-scroll").evaluate((element) => element.scrollTo(0, 1000));
  assert.equal((await page.locator(".row.lane").first().boundingBox())?.y, (await page.locator("#wave-canvas").boundingBox())?.y);
  await enter(page, "#condition", "seen == 40");
  await shows(page, variable("seen"), "40");
  await shows(page, "#stack .name >> nth=0", "work");
  await page.getByLabel("Thread", { exact: true }).selectOption("0");
  await shows(page, "#stack .name", "main");
});

served("Apex's counters are drawn, and its console answers a query", [record("programs/queries.apex")], "tab=console", async (page) => {
  await enter(page, "#command", "goto end");
  await shows(page, `${row("System.Limits.queries")} .value`, "3");
  await shows(page, `${row("System.Limits.dmlStatements")} .value`, "3");
  await enter(page, "#command", "print [SELECT Name FROM Account ORDER BY Name DESC][0].Name");
  await shows(page, "#console .result >> nth=-1", '"Reef 2"');
});

served("library calls are shown on request, and a failed assertion with its values", ["../../../../tests/programs/stamped", "--test", "stamps"], "tab=console", async (page) => {
  await enter(page, "#command", "until Stamp.trigger:3");
  await shows(page, "#stack .name", "Stamp", "stamps");
  await page.locator("#stack .frame >> nth=1").click();
  await shows(page, "#stack .chosen .name", "stamps");
  const laneHeight = async () => (await page.locator(".row.lane", { hasText: "Calls" }).boundingBox())?.height ?? 0;
  const low = await laneHeight();
  await page.getByLabel("Library").check();
  await becomes(async () => (await page.locator("#stack .name").count()) > 5 && (await laneHeight()) > low, true);
  await shows(page, "#mismatch dd");
  await page.getByRole("button", { name: "It failed" }).click();
  await shows(page, "#mismatch dd", '["To Reef"]', '["For Reef"]');
});

test("the rows start at the failure and leave out constants, and can be picked for a view", async () => {
  const constants = Array.from({ length: 100 }, (_, n) => `number LIMIT_${n} = ${n}`);
  const body = ["number early = 1", "early = 2", "number pick(list xs, number at) {", "return xs[at]", "}", "number late = 5", "pick([1], late)"];
  writeFileSync(scratch("crowd.rules"), [...constants, ...body].join("\n"));
  const server = await observe(scratch("crowd.rules"));
  await visit(`${server.url}#`, async (page) => {
    const names = () => page.locator("#wave-rows [data-signal]").evaluateAll((rows) => rows.map((one) => one.getAttribute("data-signal")));
    await becomes(names, ["pick.xs", "pick.at", "early", "late"]);
    await page.evaluate(() => (location.hash = "step=99&view=97-103"));
    await becomes(() => stepsShown(page), "97-102 exact");
    await page.keyboard.press("r");
    await becomes(names, ["early"]);
  }).finally(server.stop);
});

served("a deadlock is in the lanes and the stack, which leads to where a task was submitted", [record("../../../../tests/programs/threads/Transfers.java")], "", async (page) => {
  await page.getByRole("button", { name: "Deadlock: see where" }).click();
  await page.locator("#thread-state .error", { hasText: /one is blocked on Transfers.RIGHT .*held by two/ }).waitFor();
  const lane = await page.locator(".row.lane", { hasText: "Thread one" }).boundingBox();
  const canvas = await page.locator("#wave-canvas").boundingBox();
  await page.mouse.move((canvas?.x ?? 0) + (canvas?.width ?? 0) - 3, (lane?.y ?? 0) + (lane?.height ?? 0) - 10);
  await page.locator("#tip", { hasText: "deadlock: blocked on Transfers.RIGHT" }).waitFor();
  await page.locator("#threads").selectOption({ label: "one: blocked" });
  await shows(page, "#stack .earlier .name", "submit", "main");
  await page.locator("#stack .earlier >> nth=1").click();
  await shows(page, "#stack .chosen .name", "main");
  await shows(page, "#stack .name", "submit", "main");
  const time = await page.locator("#clock").innerText();
  await page.keyboard.press("End");
  await becomes(async () => (await page.locator("#clock").innerText()) === time, false);
  await enter(page, "#step", time);
  await shows(page, "#thread-state .error");
});
