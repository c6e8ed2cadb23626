// The console: the terminal debugger's commands, with history and completion.

import { execute, say } from "./actions.js";
import { byId, fill, html } from "./dom.js";
import { ask, model, on } from "./model.js";

const GREETING = "The terminal debugger's commands work here. Try help, print EXPRESSION, watch NAME or history NAME.";

const input = html("input", { id: "command", "aria-label": "A debugger command", autocomplete: "off", spellcheck: "false" });
const log = html("div", { class: "list", role: "log" });
/** @type {string[]} */
const typed = [];
let recalled = 0;

export const focusConsole = () => input.focus();

function submit() {
  const line = input.value;
  if (line.trim()) typed.push(line);
  [recalled, input.value] = [typed.length, ""];
  say([{ kind: "typed", text: line }]);
  execute(line, { typed: true });
}

/** @param {number} distance */
function recall(distance) {
  recalled = Math.max(0, Math.min(typed.length, recalled + distance));
  input.value = typed[recalled] ?? "";
}

async function complete() {
  const [kept, words] = await ask("complete", { typed: input.value });
  if (words.length === 0) return;
  let common = words[0];
  while (!words.every((word) => word.startsWith(common))) common = common.slice(0, -1);
  input.value = kept + common;
  if (words.length > 1) say([{ kind: "notice", text: words.slice(0, 100).join("  ") }]);
}

export function startConsole() {
  fill(byId("console"), log, html("label", { class: "prompt" }, "›", input));
  on(["said", "tab"], () => {
    fill(log, html("pre", { class: "notice" }, GREETING), ...model.said.map(({ kind, text }) => html("pre", { class: kind }, text)));
    log.scrollTop = log.scrollHeight;
  });
  input.addEventListener("keydown", (event) => {
    // On an empty line, Tab moves the focus as usual.
    const tab = input.value && !event.shiftKey ? complete : undefined;
    const action = { Enter: submit, ArrowUp: () => recall(-1), ArrowDown: () => recall(1), Tab: tab }[event.key];
    if (action) event.preventDefault();
    action?.();
  });
}
