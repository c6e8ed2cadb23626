// Starts the real binary and a real Chromium. WAVESTEP and CHROMIUM name them.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const binary = process.env.WAVESTEP ?? "target/debug/wavestep";

export const launchBrowser = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args: ["--disable-gpu", "--disable-quic"] });

/** Runs a command to its end, and returns its standard output. @param {...string} words */
export const wavestep = (...words) => execFileSync(binary, words, { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });

/** Starts `wavestep observe`. @param {...string} words */
export async function observe(...words) {
  const child = spawn(binary, ["observe", "--no-open", ...words], { stdio: ["ignore", "pipe", "pipe"] });
  let complaints = "";
  child.stderr.on("data", (data) => (complaints += data));
  const closed = once(child, "close");
  /** @type {[string]} */
  const [url] = /** @type {any} */ (await Promise.race([once(createInterface(child.stdout), "line"), closed.then(() => [])]));
  if (!url) throw new Error(`observe printed no URL: ${complaints}`);
  return { url, stop: async () => void (child.kill("SIGINT"), await closed) };
}
