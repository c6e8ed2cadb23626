// What the tests share: a browser, recordings, and reading the page as a user does.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { launchBrowser, observe, wavestep } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const PATIENCE_MS = 20_000;

export const SORTS = "../../../../examples/sorts.rules";
export const MARKUP = "</script><img src=x onerror=alert(1)>";

const [browser, folder] = [await launchBrowser(), mkdtempSync(join(tmpdir(), "wavestep-"))];
after(() => browser.close().finally(() => rmSync(folder, { recursive: true })));

/** @param {string} name */
export const scratch = (name) => join(folder, name);

/** @param {string} program @param {string} [extension] */
export function record(program, extension = "wst") {
  const file = scratch(`${basename(program)}.${extension}`);
  wavestep("record", program, "-o", file);
  return file;
}

/**
 * Opens a page and uses it. A script error, a broken policy or a request to elsewhere fails the test.
 * @param {string} url
 * @param {(page: Page) => Promise<unknown>} use
 */
export async function visit(url, use) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  /** @type {string[]} */
  const faults = [];
  const own = url.split("#")[0];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => message.text().includes("Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(own) || request.url().startsWith("data:") || faults.push(request.url()));
  try {
    await page.goto(url);
    await page.locator("#wave-canvas[data-shows]").waitFor();
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** A test of the page that `observe` serves. @param {string} name @param {string[]} words @param {string} fragment @param {(page: Page) => Promise<unknown>} use */
export const served = (name, words, fragment, use) =>
  test(name, async () => {
    const server = await observe(...words);
    await visit(`${server.url}#${fragment}`, use).finally(server.stop);
  });

/** @param {Page} page @param {string} selector @param {string} text */
export async function enter(page, selector, text) {
  await page.locator(selector).fill(text);
  await page.locator(selector).press("Enter");
}

/** Waits until something is as expected. @template T @param {() => Promise<T> | T} read @param {T} expected */
export async function becomes(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!isDeepStrictEqual(await read(), expected) && Date.now() < deadline) await setTimeout(15);
  assert.deepEqual(await read(), expected);
}

/** @param {Page} page @param {string} selector @param {string[]} texts Those of all that it selects. */
export const shows = (page, selector, ...texts) => becomes(() => page.locator(selector).allTextContents(), texts);

/** @param {Page} page @param {number} step */
export const isAt = (page, step) => becomes(() => page.locator("#overview").getAttribute("aria-valuenow"), String(step));

/** @param {string} path */
export const variable = (path) => `#variables [data-path="${path}"] .value`;

/** @param {string} signal */
export const row = (signal) => `#wave-rows [data-signal="${signal}"]`;

/** Where the terminal debugger stops after each of some commands. @param {string} run @param {string[]} commands */
export function stopsOf(run, commands) {
  const lines = wavestep("debug", run, "--batch", "--json", ...commands.flatMap((command) => ["-x", command]));
  /** @type {{ event: string, step: number, line: number | null, vars: Record<string, string> }[]} */
  const events = lines.trim().split("\n").map((line) => JSON.parse(line));
  return events.filter(({ event }) => event === "stopped").slice(1);
}

/** Checks the step, the line and every variable against a stop. @param {Page} page @param {ReturnType<stopsOf>[0]} stop */
export async function agreesWith(page, { step, line, vars }) {
  const read = () =>
    page.evaluate(() => ({
      step: Number(document.getElementById("overview")?.ariaValueNow),
      line: Number(document.querySelector(".line.current")?.getAttribute("data-line")) || null,
      vars: Object.fromEntries([...document.querySelectorAll("#variables .item")].map((item) => [item.getAttribute("data-path"), item.querySelector(".value")?.textContent])),
    }));
  await becomes(read, { step, line, vars });
}

/** Each motion's key. @type {Record<string, string>} */
export const KEYS = {
  step: "ArrowRight",
  next: "n",
  finish: "f",
  "reverse-step": "ArrowLeft",
  "reverse-next": "N",
  "reverse-finish": "F",
};

/** A seeded walk. @param {string[]} motions @param {number} count */
export function walk(motions, count) {
  let seed = 7;
  return Array.from({ length: count }, () => motions[(seed = (seed * 16807) % 2147483647) % motions.length]);
}

/** What `programs/Shapes.java` must show at its last statement, served or exported. @param {Page} page */
export async function checkShapes(page) {
  await page.locator("#output span", { hasText: "caught" }).click();
  await shows(page, variable("big"), "9223372036854775806");
  await shows(page, variable("markup"), `"${MARKUP}"`);
  await shows(page, "#output span:not(.future)", `${MARKUP}\n`);
  await page.locator(row("Shapes.main.big")).scrollIntoViewIfNeeded();
  await shows(page, `${row("Shapes.main.big")} .value`, "9223372036854775806");
  await shows(page, ".row.lane", "Calls", "Exceptions", "Output");
  await page.getByRole("tab", { name: "Objects" }).click();
  await shows(page, '.box[data-path="root.left.right"] .value', "3", "null", "null");
  await page.getByRole("tab", { name: "States" }).click();
  await page.getByLabel("Signal", { exact: true }).selectOption("Shapes.main.light");
  const arrows = () => page.locator(".diagram .arrow").evaluateAll((all) => all.map((arrow) => arrow.ariaLabel));
  await becomes(arrows, ["RED to GREEN: 3 times", "GREEN to AMBER: 2 times", "AMBER to RED: 2 times"]);
  await shows(page, ".state.chosen text", "GREEN");
  assert.equal(await page.locator("img, b").count(), 0);
}

/** `programs/fail.rules`, served or exported. @param {Page} page */
export async function checkFailure(page) {
  await page.getByRole("button", { name: "It failed" }).click();
  await shows(page, variable("xs"), "[4.0, 5.0]");
  assert.match((await page.locator("#story.failed").textContent()) ?? "", /^About to run line 5 in third\. It fails: .*index 2/);
  // `first` still has a value, but its block has ended.
  await shows(page, "#stack .values", "", "");
}

/** What `programs/Views.java` must show, served or exported. @param {Page} page */
export async function checkViews(page) {
  await page.locator("#output span", { hasText: "too wide" }).click();
  await shows(page, variable("item"), '"<b>!" Element{tag: "b", parent: "<ul>!" Element{…}, width: 7}');
  assert.match((await page.locator(variable("wide")).textContent()) ?? "", /too wide by 3" TooWide\{/);
  await page.getByLabel("Parts of item").last().click();
  await shows(page, variable("item.parent"), '"<ul>!" Element{tag: "ul", parent: null, width: 0}');
  await page.getByRole("tab", { name: "Objects" }).click();
  await shows(page, '.box[data-path="item"] .description', '"<b>!"');
  // The description reads a static field, and no object changes as that does.
  for (let steps = 0; (await page.locator(".line.current").getAttribute("data-line")) !== "30"; steps++) {
    assert.ok(steps < 20);
    const step = Number(await page.locator("#overview").getAttribute("aria-valuenow"));
    await page.getByLabel("Step back", { exact: true }).click();
    await isAt(page, step - 1);
  }
  await shows(page, '.box[data-path="item"] .description', '"<b>"');
  assert.equal(await page.locator("b").count(), 0);
}
