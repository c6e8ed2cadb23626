// The frame around the panels: tabs, splitters and the theme.

import { numberArrays } from "./array.js";
import { byId, drag, fill, html } from "./dom.js";
import { changed, isExported, model, on } from "./model.js";

const TABS = ["array", "objects", "table", "states", "explain", "flow", "calls", ...(isExported ? [] : ["compare", "console"])];
const KEY_STRIDE = 24;

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {string} tab */
export function openTab(tab) {
  if (!TABS.includes(tab)) return;
  model.tab = tab;
  showTabs();
  changed("tab");
}

/** @param {number} distance */
export const cycleTab = (distance) => openTab(TABS[(TABS.indexOf(model.tab) + distance + TABS.length) % TABS.length]);

function likeliestTab() {
  if (model.run.against || model.run.compared) return "compare";
  if (numberArrays().length > 0) return "array";
  return model.run.signals.some(({ kind, size }) => kind === "object" && size > 0) ? "objects" : "table";
}

function showTabs() {
  if (!TABS.includes(model.tab)) model.tab = likeliestTab();
  const button = (/** @type {string} */ tab) =>
    html("button", { role: "tab", "aria-controls": tab, "aria-selected": String(tab === model.tab), "data-key": tab, click: () => openTab(tab) }, byId(tab).ariaLabel);
  fill(byId("tabs"), ...TABS.map(button));
  TABS.forEach((tab) => (byId(tab).hidden = tab !== model.tab));
  document.body.dataset.tab = model.tab;
}

export function toggleEnlarged() {
  document.body.style.removeProperty("--lower-height");
  document.body.classList.toggle("enlarged");
}

export function toggleTheme() {
  model.theme = root.dataset.theme === "dark" ? "light" : "dark";
  changed("theme");
}

function showTheme() {
  root.dataset.theme = (model.theme ? model.theme === "dark" : prefersDark.matches) ? "dark" : "light";
}

/** A splitter sets the size of what follows it. @param {HTMLElement} splitter */
function startSplitter(splitter) {
  const isAcross = splitter.ariaOrientation === "vertical";
  const size = () => splitter.nextElementSibling?.[isAcross ? "clientWidth" : "clientHeight"] ?? 0;
  const resize = (/** @type {number} */ pixels) => {
    const share = Math.max(0.12, Math.min(0.75, pixels / (isAcross ? innerWidth : innerHeight)));
    document.body.style.setProperty(splitter.dataset.size ?? "", `${share * 100}${isAcross ? "vw" : "vh"}`);
  };
  splitter.addEventListener("pointerdown", (press) => {
    const before = size();
    drag(press, (event) => resize(before + (isAcross ? press.clientX - event.clientX : press.clientY - event.clientY)));
  });
  splitter.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1 }[event.key];
    if (!way) return;
    event.preventDefault();
    resize(size() + way * KEY_STRIDE);
  });
}

export function startPanes() {
  showTheme();
  on(["theme"], showTheme);
  on(["tab"], showTabs);
  // A program that has only just started has shown too little to choose a tab by.
  let chosen = (model.tab = likeliestTab());
  on(["run"], () => model.tab === chosen && openTab((chosen = likeliestTab())));
  prefersDark.addEventListener("change", () => changed("theme"));
  for (const splitter of document.querySelectorAll(".splitter")) startSplitter(/** @type {HTMLElement} */ (splitter));
}
