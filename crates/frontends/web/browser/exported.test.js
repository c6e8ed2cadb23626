// The page as one file, opened with no server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { KEYS, SORTS, agreesWith, checkFailure, checkShapes, checkViews, isAt, record, row, scratch, shows, stopsOf, variable, visit, walk } from "./driver.js";
import { wavestep } from "./harness.js";

/** @param {string} file */
const urlOf = (file) => pathToFileURL(file).href;

test("its tables of motions agree with the engine under recursion", () =>
  visit(`${urlOf(record("programs/recurse.rules", "html"))}#step=16`, async (page) => {
    const motions = walk(["step", "step", "next", "reverse-step", "reverse-step", "reverse-next"], 40);
    const stops = stopsOf("programs/recurse.rules", ["goto 16", ...motions]);
    await agreesWith(page, stops[0]);
    for (const [place, motion] of motions.entries()) {
      await page.keyboard.press(KEYS[motion]);
      await agreesWith(page, stops[place + 1]);
    }
  }));

test("a range has its values, breakpoints and origins, and no console or search", async () => {
  wavestep("export", SORTS, "-o", scratch("range.html"), "--from", "22", "--to", "120");
  await visit(urlOf(scratch("range.html")), async (page) => {
    const stops = stopsOf(SORTS, ["goto 22", "break 14", "continue", "continue", "why arr[0]", "delete", "finish", "step"]);
    await agreesWith(page, stops[0]);
    await page.locator(variable("i")).click();
    await shows(page, "#toast", "This value was written before the steps in this file.");
    await page.locator('[data-line="14"] .gutter').click();
    await page.keyboard.press("c");
    await page.keyboard.press("c");
    await agreesWith(page, stops[2]);
    await shows(page, `${row("goodSort.arr")} .value`, stops[2].vars.arr);
    await page.getByLabel("Parts of arr").click();
    await page.locator(variable("arr[0]")).click();
    await isAt(page, stops[3].step);
    await page.locator('[data-line="14"] .gutter').click();
    await page.keyboard.press("f");
    await isAt(page, stops[5].step);
    await shows(page, "[role=tab]", "Array", "Objects", "Table", "States", "Explain", "Flow", "Calls");
    assert.equal(await page.locator("#condition").isVisible(), false);
  });
});

test("longs stay exact, text stays text, and objects and states are drawn", () =>
  visit(urlOf(record("programs/Shapes.java", "html")), checkShapes));

test("objects have their own descriptions", () => visit(urlOf(record("programs/Views.java", "html")), checkViews));

test("a failure leads to the statement that failed", () => {
  wavestep("export", "programs/fail.rules", "-o", scratch("fail.html"));
  return visit(urlOf(scratch("fail.html")), checkFailure);
});
