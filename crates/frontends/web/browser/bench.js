// Times the page on a long recording, from a key to the frame that shows its picture. Prints one JSON object.

import { launchBrowser, observe } from "./harness.js";

const [FEWEST_STEPS, PANS] = [16, "da"];

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
let mostBytes = 0;
page.on("requestfinished", async (request) => {
  if (!request.postData()?.includes('"lanes":true')) return;
  const sizes = await request.sizes().catch(() => undefined);
  mostBytes = Math.max(mostBytes, sizes?.responseBodySize ?? 0);
});

/** Presses a key, and returns the milliseconds until the canvas shows other steps. @param {string} key */
const press = (key) =>
  page.evaluate(async (key) => {
    const steps = () => document.getElementById("wave-canvas")?.dataset.shows?.split(" ")[0];
    const [before, started] = [steps(), performance.now()];
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    while (steps() === before) await new Promise(requestAnimationFrame);
    return performance.now() - started;
  }, key);

/** The milliseconds until the canvas shows a picture. @param {() => unknown} act @param {string} kind */
async function time(act, kind) {
  const started = performance.now();
  await act();
  await page.waitForFunction((kind) => document.getElementById("wave-canvas")?.dataset.shows?.includes(kind), kind, { timeout: 600_000 });
  return performance.now() - started;
}

// A browser that was just launched keeps both cores busy, and that is no part of the first picture.
await page.waitForTimeout(3000);
const started = performance.now();
const server = await observe(process.argv[2]);
try {
  await time(() => page.goto(server.url), "-");
  const first = performance.now() - started;
  const exact = first + (await time(() => {}, "exact"));
  await page.locator("#overview").click();
  // The click moves the cursor, and that work is no part of the first zoom.
  await page.waitForTimeout(400);
  const shown = await page.locator("#wave-canvas").getAttribute("data-shows");
  const zooms = Math.floor(Math.log2(parseInt(shown?.split("-")[1] ?? "") / FEWEST_STEPS));
  const moves = [];
  for (const key of [...`w${PANS}`.repeat(zooms).replace(PANS, ""), ..."s".repeat(zooms)]) {
    moves.push(await press(key));
    // After a rest the server is at work on a finer picture, which the next move must not wait for.
    await page.waitForTimeout(moves.length % 4 === 0 ? 400 : 50);
  }
  moves.sort((a, b) => a - b);
  console.log(JSON.stringify({ first, exact, moves: moves.length, median: moves[moves.length >> 1], slowest: moves.at(-1), mostBytes }));
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
