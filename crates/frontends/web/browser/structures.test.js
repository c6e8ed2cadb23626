// Maps, tables, trees and lists as a student sees them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { becomes, enter, record, scratch, served, shows, stopsOf, variable, visit } from "./driver.js";
import { wavestep } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const lessons = record("programs/Lessons.java");

/** The URL's fragment for the first step at a place. @param {string} place @param {string} tab */
const at = (place, tab) => `step=${stopsOf(lessons, [`break ${place}`, "continue"])[0].step}&tab=${tab}`;

/** Each box's first value, with where it is and its tags. @param {Page} page */
const boxes = (page) =>
  page.locator(".box").evaluateAll((all) =>
    Object.fromEntries(all.map((box) => [box.querySelector(".value")?.textContent, { ...box.getBoundingClientRect().toJSON(), tags: [...box.querySelectorAll(".tag")].map((tag) => tag.textContent) }])),
  );

served("a map is drawn by its keys, and a value under an object leads to its write", [lessons], at("15", "array"), async (page) => {
  await becomes(() => page.locator("#bars").getAttribute("aria-label"), "Lessons.keys.squares: 9, 16, 25");
  await page.getByLabel("Parts of heights").click();
  await page.locator('#variables [data-path^="heights["] .value').click();
  await shows(page, ".line.current .gutter", "14");
  await page.keyboard.press("i");
  await enter(page, "#picker-text", "stage");
  await page.locator('#wave-rows [data-signal="Lessons.orders.order.stage"]').waitFor();
});

served("a variable's move to the next object is no change of state", [lessons], at("24", "states"), async (page) => {
  await page.getByLabel("Signal", { exact: true }).selectOption("Lessons.orders.order.stage");
  await becomes(() => page.locator(".diagram .arrow").evaluateAll((all) => all.map((arrow) => arrow.ariaLabel)), ["NEW to PAID: 2 times"]);
});

served("a table fills, with the cell that is written and those that are read", [lessons], at("31 if row == 2 && column == 2", "array"), async (page) => {
  await shows(page, "#grid td", ..."1 1 1 1 1 2 3 4 1 3 0 0".split(" "));
  const paths = (/** @type {string} */ kind) => page.locator(`#grid .${kind}`).evaluateAll((all) => all.map((cell) => cell.getAttribute("data-path")));
  assert.deepEqual([await paths("writes"), await paths("reads")], [["ways[2][2]"], ["ways[1][2]", "ways[2][1]"]]);
  await shows(page, "#grid th:has(.pointer)", "column2", "row2");
  await page.locator('[data-line="39"] .until').dispatchEvent("click");
  await becomes(() => page.locator("#bars").getAttribute("data-pointers"), "lo:1 middle:2 hi:4");
});

/** In the call that finds no child where 20 belongs. @param {Page} page */
async function checkTree(page) {
  await shows(page, variable("node"), "null");
  await shows(page, ".nulls .tag", "node");
  await becomes(async () => Object.keys(await boxes(page)), ["30", "40", "50", "70"]);
  const { 30: left, 40: inner, 50: root, 70: right } = await boxes(page);
  assert.ok(left.x < inner.x && inner.x < root.x && root.x < right.x);
  assert.ok(root.bottom < left.y && left.y === right.y && left.bottom < inner.y);
  assert.deepEqual([root.tags, left.tags, right.tags], [["node", "root"], ["node"], []]);
}

served("a recursion shows the whole tree, and its calls as a tree", [lessons], at("43 if key == 20 && node == null", "objects"), async (page) => {
  await checkTree(page);
  await page.getByRole("tab", { name: "Calls" }).click();
  await becomes(async () => (await page.locator("#calls .call").allTextContents()).slice(-3).map((text) => text.replace(/Node.*…/, "…")), ["insert(…, 20)", "└ insert(…, 20)", "  └ insert(null, 20)"]);
});

test("an export has the callers' objects too", () => {
  wavestep("export", lessons, "-o", scratch("lessons.html"));
  return visit(`${pathToFileURL(scratch("lessons.html"))}#${at("43 if key == 20 && node == null", "objects")}`, checkTree);
});

served("a list is a row, whose nodes stay where they are as it is reversed", [lessons], at("55", "objects"), async (page) => {
  await shows(page, ".box .tag", "head");
  const before = await boxes(page);
  assert.ok(before[1].right < before[2].x && before[2].right < before[3].x && before[1].y === before[3].y);
  await page.locator('[data-line="62"] .until').dispatchEvent("click");
  await shows(page, ".box .tag", "done");
  const after = await boxes(page);
  assert.deepEqual([1, 2, 3].map((value) => [after[value].x, after[value].y]), [1, 2, 3].map((value) => [before[value].x, before[value].y]));
  assert.deepEqual(after[3].tags, ["done"]);
});
