// A real editor: code-server on loopback, with the packaged extension installed, in headless Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { chromium } from "playwright-core";
import { ROOT } from "./client.js";

const CODE_SERVER = process.env.CODE_SERVER ?? path.join(ROOT, ".tools", "code-server", "bin", "code-server");
const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "remote.autoForwardPorts": false,
  "debug.openDebug": "openOnDebugBreak",
};

export class Workbench {
  /**
   * @param {import("playwright-core").Page} page
   * @param {string} folder The open workspace.
   * @param {() => Promise<void>} close
   */
  constructor(page, folder, close) {
    this.page = page;
    this.folder = folder;
    this.close = close;
  }

  /** @param {(folder: string) => void} fill Writes the workspace's files. */
  static async open(fill) {
    const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "wavestep-editor-")));
    const [folder, data, vsix] = ["work", "data", "wavestep.vsix"].map((name) => path.join(home, name));
    for (const made of [folder, path.join(data, "User")]) fs.mkdirSync(made, { recursive: true });
    fs.writeFileSync(path.join(data, "User", "settings.json"), JSON.stringify(SETTINGS));
    fill(folder);

    // The editor's own Node comes first. An empty gallery keeps it off the network, and VSCODE_CLI from
    // taking a login shell's PATH.
    const PATH = [path.dirname(CODE_SERVER), path.join(home, "bin"), "/usr/bin", "/bin"].join(path.delimiter);
    const env = { PATH, HOME: home, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
    const own = ["--user-data-dir", data, "--extensions-dir", path.join(data, "extensions"), "--config", path.join(home, "config.yaml")];
    execFileSync(process.execPath, [path.join(ROOT, "editors", "package.js"), vsix], { stdio: "pipe" });
    execFileSync(CODE_SERVER, [...own, "--install-extension", vsix], { env, stdio: "pipe" });
    const quiet = ["telemetry", "update-check", "workspace-trust", "getting-started-override"].map((what) => `--disable-${what}`);
    const serving = [...own, ...quiet, "--auth", "none", "--bind-addr", "127.0.0.1:0"];
    const server = spawn(CODE_SERVER, serving, { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
    const exit = once(server, "exit");
    /** @type {import("playwright-core").Browser | undefined} */
    let browser;
    const close = async () => {
      await browser?.close();
      if (server.pid && server.exitCode === null) process.kill(-server.pid);
      await exit;
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    };
    try {
      const address = await addressOf(server.stdout);
      browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
      const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
      page.setDefaultTimeout(90_000);
      await page.goto(`${address}?folder=${encodeURIComponent(folder)}`);
      return new Workbench(page, folder, close);
    } catch (error) {
      await close();
      throw error;
    }
  }

  /**
   * Puts a program on the editor's PATH.
   * @param {string} program
   */
  install(program) {
    const bin = path.join(this.folder, "..", "bin");
    fs.mkdirSync(bin, { recursive: true });
    fs.symlinkSync(program, path.join(bin, path.basename(program)));
  }

  /**
   * Picks from a context menu.
   * @param {import("playwright-core").Locator} target
   * @param {string} name
   */
  async choose(target, name) {
    // A view that is refreshed after a stop closes its menu, so it may have to be opened again.
    for (let tries = 1; ; tries++) {
      await target.click({ button: "right" });
      try {
        // A new menu ignores the mouse for a moment.
        return await this.page.getByRole("menuitem", { name }).click({ delay: 300, timeout: 3000 * tries });
      } catch (error) {
        if (tries === 6) throw error;
        await this.page.keyboard.press("Escape");
      }
    }
  }

  /** @param {string} name */
  async openFile(name) {
    const explorer = this.page.locator(".explorer-folders-view");
    await this.page.locator(".activitybar").waitFor();
    if (!(await explorer.isVisible())) await this.page.keyboard.press("Control+Shift+E");
    await explorer.getByRole("treeitem", { name, exact: true }).click();
  }

  /**
   * A line of the first editor group.
   * @param {string} text
   */
  line(text) {
    return this.page.locator(".editor-group-container").first().locator(".view-line", { hasText: text });
  }

  /**
   * A row of the Variables view, once it is there.
   * @param {string} name
   * @param {string} value
   */
  async variable(name, value) {
    const row = this.page.locator(".debug-variables").getByRole("treeitem", { name: `${name}, value ${value}` });
    await row.waitFor();
    return row;
  }

  /**
   * Waits until the Call Stack view says this of the stop, with the top frame on this line.
   * @param {string} description
   * @param {number} line
   */
  async stopped(description, line) {
    await this.page.locator(".call-stack-state-message", { hasText: new RegExp(`^${description}$`) }).waitFor();
    await this.page.locator(".debug-call-stack .line-number", { hasText: new RegExp(`^${line}:`) }).first().waitFor();
  }

  /** @param {string} label The start of a label in the debug toolbar. */
  async press(label) {
    await this.page.locator(".debug-toolbar").getByRole("button", { name: new RegExp(`^${label}( \\(|$)`) }).click();
  }

  async stop() {
    await this.press("Stop");
    await this.ended();
  }

  /** Waits until no session runs. Until then, F5 would continue the old one. */
  async ended() {
    await this.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
  }
}

/** @param {import("node:stream").Readable} log */
async function addressOf(log) {
  for await (const line of readline.createInterface(log)) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address) {
      log.resume();
      return address;
    }
  }
  throw new Error("code-server ended before it listened");
}
