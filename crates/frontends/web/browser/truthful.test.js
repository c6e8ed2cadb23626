// Long runs, running programs and odd values: what the page says must be true, and every job must have an end.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { SORTS, becomes, enter, isAt, record, row, scratch, served, shows, stopsOf, variable, visit } from "./driver.js";
import { wavestep } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

/** @param {string} name @param {string} text */
const written = (name, text) => (writeFileSync(scratch(name), text), scratch(name));

/** @param {Page} page */
const stepsShown = (page) => page.locator("#wave-canvas").getAttribute("data-shows");

served("input has its prompt and the focus, survives a pause, and can be ended", ["programs/Echo.java"], "", async (page) => {
  await becomes(() => page.locator("#input-line:focus").getAttribute("placeholder"), "Next?");
  await enter(page, "#condition", "count == 2");
  await shows(page, "#found", "no hit so far");
  await page.locator("#live").getByRole("button", { name: "Pause" }).click();
  await shows(page, "#live span", "Paused");
  await enter(page, "#input-line", "one");
  await page.getByRole("button", { name: "Run on" }).click();
  await shows(page, "#live span", "Running");
  await enter(page, "#input-line", "three");
  await shows(page, "#found", "1 hit");
  await shows(page, "#live span", "Waits for input");
  const last = async () => (await page.locator("#last").textContent())?.slice(3);
  await becomes(async () => (await stepsShown(page)) === `0-${await last()} exact`, true);
  await page.locator("#input-line").press("Control+d");
  await becomes(() => page.locator("#output pre").textContent(), "Next? 3\nNext? 5\nNext? lines 2\n");
  await becomes(async () => (await stepsShown(page)) === `0-${await last()} exact`, true);
});

// A pass takes five steps, from step 3 on.
const LONG = "number twice(number n) { return 2 * n }\nnumber slow = 0\nnumber i = 0\nwhile (i < 9000) {\ni = i + 1\nslow = floor(i / 1000)\ntwice(i)\n}\nprint(i)\n";
const long = record(written("long.rules", LONG));

served("the next hit is the very next, among more than are drawn", [long], "step=20000", async (page) => {
  const steps = wavestep("find", long, "i % 2 == 1", "--json", "--limit", "5000").trim().split("\n").map((line) => JSON.parse(line).step);
  const next = steps.findIndex((step) => step > 20000);
  await enter(page, "#condition", "i % 2 == 1");
  for (const [key, place] of /** @type {const} */ ([["Enter", 0], ["Enter", 1], ["Shift+Enter", 2], ["Shift+Enter", 1], ["Shift+Enter", 0], ["End", -1]])) {
    await isAt(page, steps[next + place]);
    await shows(page, "#found span", `${(next + place + 1).toLocaleString("en-US")} of 4,500 hits`);
    if (key !== "End") await page.keyboard.press(key);
  }
});

served("zoomed out, a tip is true of the step that it names, and short calls are not drawn as long ones", [long], "", async (page) => {
  const [canvas, slow, lane] = await Promise.all(["#wave-canvas", row("slow"), ".row.lane >> nth=0"].map((one) => page.locator(one).boundingBox()));
  assert.ok(canvas && slow && lane);
  const tips = [];
  // These pixels are on both sides of a change.
  for (let offset = -3; offset <= 3; offset += 0.5) {
    await page.mouse.move(canvas.x + canvas.width / 9 + offset, slow.y + 10);
    tips.push(/^Step ([\d,]+)\nslow = (.*)$/.exec((await page.locator("#tip").textContent()) ?? "")?.slice(1) ?? []);
  }
  const stops = stopsOf(long, tips.map(([step]) => `goto ${step}`));
  assert.deepEqual(tips.map(([, value]) => value), stops.map(({ vars }) => vars.slow));
  assert.deepEqual([...new Set(stops.map(({ vars }) => vars.slow))], ["0.0", "1.0"]);
  const question = { ask: "picture", signals: [], from: 5, to: 5 + 50 * 500 - 1, columns: 50, lanes: true, effort: "exact" };
  const { lanes } = await page.evaluate((body) => fetch("api", { method: "POST", body }).then((answer) => answer.json()), JSON.stringify({ ...question, from: 6, to: question.to + 1 }));
  assert.deepEqual(lanes.threads[0].calls.map((/** @type {unknown[][]} */ calls) => calls.map((call) => call[3])), [[false], [true]]);
});

const chatty = record(written("chatty.rules", "number i = 0\nwhile (i < 1000) {\n\ni = i + 1\nprint(i)\n}\n"));

served("all output can be reached from the start, and a blank line's breakpoint can be cleared", [chatty], "view=0-20", async (page) => {
  await page.getByRole("button", { name: "Later output" }).click();
  await shows(page, "#output span >> nth=-1", "800.0\n");
  await page.getByRole("button", { name: "Later output" }).click();
  await shows(page, "#output span >> nth=-1", "1000.0\n");
  await isAt(page, 0);
  await page.locator('[data-line="3"] .gutter').click();
  await shows(page, ".gutter.breakpoint", "4");
  await page.locator('[data-line="3"] .gutter').click();
  await shows(page, ".gutter.breakpoint");
  // The strip of the whole run has its marks, though the page opened on a part of it.
  const isMarked = () => page.locator("#overview").evaluate((/** @type {HTMLCanvasElement} */ canvas) => canvas.getContext("2d")?.getImageData(canvas.width / 2, 18, 1, 1).data[3] !== 0);
  await becomes(isMarked, true);
});

served("rows are renamed as typed, and edits are undone", [record(SORTS)], "step=30", async (page) => {
  const groups = "#wave-rows .group .name";
  const before = await page.locator("#wave-rows .row .name").allTextContents();
  await page.locator(groups).first().dblclick();
  await enter(page, "#wave-rows input", "a.b/c");
  await shows(page, groups, "a.b/c", "goodSort", "badSort");
  await page.locator(groups).first().dblclick();
  await page.keyboard.type("other");
  await page.keyboard.press("Escape");
  await shows(page, groups, "a.b/c", "goodSort", "badSort");
  await page.locator(groups).first().dblclick();
  await page.locator("#code").click();
  await shows(page, "#wave-rows input");
  await page.locator(groups).nth(2).click();
  await page.keyboard.press("Delete");
  await shows(page, groups, "a.b/c", "goodSort");
  await page.keyboard.press("z");
  await shows(page, groups, "a.b/c", "goodSort", "badSort");
  await page.keyboard.press("Z");
  await shows(page, "#wave-rows .row .name", ...before);

  await page.locator(groups).nth(2).click();
  await page.keyboard.press("Delete");
  const canvas = await page.locator("#wave-canvas").boundingBox();
  await page.mouse.click((canvas?.x ?? 0) + (canvas?.width ?? 0) * 0.8, (canvas?.y ?? 0) + 28);
  await shows(page, groups, "top level", "goodSort", "badSort");
  await page.locator("#name-splitter").press("ArrowRight");
  await becomes(async () => ((await page.locator("#wave-canvas").boundingBox())?.x ?? 0) - (canvas?.x ?? 0), 24);
});

served("the end of the current line can be read, and so can hints", [record(SORTS)], "step=100", async (page) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.locator('[data-line="26"]').hover();
  await page.locator('[data-line="26"] .until').click();
  await shows(page, ".line.current .gutter", "26");
  const [end, panel] = await Promise.all([".line.current code span >> nth=-1", "#code"].map((one) => page.locator(one).boundingBox()));
  assert.ok(end && panel && end.x + end.width <= panel.x + panel.width);
  for (const theme of ["light", "dark"]) {
    const [ink, ...grounds] = await page.evaluate((name) => {
      document.documentElement.dataset.theme = name;
      return ["faint", "page", "panel", "raised"].map((color) => getComputedStyle(document.documentElement).getPropertyValue(`--${color}`));
    }, theme);
    const luminance = (/** @type {string} */ hex) =>
      [0.2126, 0.7152, 0.0722].reduce((sum, weight, place) => sum + weight * ((parseInt(hex.substr(1 + 2 * place, 2), 16) / 255 + 0.055) / 1.055) ** 2.4, 0.05);
    for (const ground of grounds) assert.ok(Math.max(luminance(ink) / luminance(ground), luminance(ground) / luminance(ink)) >= 4.5, `${ink} on ${ground}`);
  }
});

test("in an exported Apex run, a field leads to the user's line", () =>
  visit(`${pathToFileURL(record(written("save.apex", "Account reef = new Account(Name = 'Reef');\ninsert reef;\nSystem.debug(1);\n"), "html"))}`, async (page) => {
    await page.locator("#output span").click();
    await page.getByLabel("Parts of reef").click();
    await page.locator(variable("reef.Id")).click();
    await shows(page, ".line.current code", "insert reef;");
  }));
