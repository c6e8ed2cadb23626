// Keeps the cursor and the view in the URL's fragment, so that a reload or a link restores them.

import { goTo, setView, sleep } from "./actions.js";
import { changed, model, on, oneAtATime, wholeRun } from "./model.js";
import { openedTest } from "./picked.js";
import { adoptRows } from "./rows.js";

/** Browsers refuse a page that rewrites its URL much more often. */
const WRITE_MS = 350;

/** @param {string | null} text */
const numbers = (text) => (text ? text.split(/[_-]/).map(Number).filter(Number.isFinite) : []);

/** @param {string} text @returns {Row[]} */
function parseRows(text) {
  try {
    return JSON.parse(text).filter((/** @type {any} */ row) => typeof (row?.group ?? row?.signal) === "string" && typeof (row.title ?? "") === "string");
  } catch {
    return model.rows;
  }
}

async function read() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [[step], [from, to], rows] = [numbers(fields.get("step")), numbers(fields.get("view")), fields.get("rows")];
  if (rows) adoptRows(parseRows(rows));
  model.markers = numbers(fields.get("markers"));
  model.condition = fields.get("find") ?? "";
  model.tab = fields.get("tab") ?? model.tab;
  model.theme = fields.get("theme") ?? model.theme;
  if (step !== undefined && step !== model.cursor.step) await goTo(step);
  model.previous = model.cursor;
  setView(to === undefined ? ((step === undefined && openedTest()) || wholeRun()) : { from, to });
  changed("cursor", "rows", "markers", "hits", "tab", "theme");
}

const write = oneAtATime(async () => {
  const [{ from, to }, whole] = [model.view, wholeRun()];
  const fields = {
    step: model.run.counted && String(model.cursor.step),
    view: to - from < whole.to - whole.from && `${Math.round(from)}-${Math.round(to)}`,
    tab: model.tab,
    markers: model.markers.join("_"),
    find: model.condition,
    theme: model.theme,
    rows: model.hasOwnRows && JSON.stringify(model.rows),
  };
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? [[name, value]] : []));
  history.replaceState(null, "", `#${new URLSearchParams(given)}`);
  await sleep(WRITE_MS);
});

export async function startAddress() {
  await read();
  addEventListener("hashchange", read);
  on(["cursor", "view", "rows", "markers", "hits", "tab", "theme"], write);
}
