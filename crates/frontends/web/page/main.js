// Starts the page. Each panel is one module, and they meet only in `model.js`.

import { followSession } from "./actions.js";
import { startAddress } from "./address.js";
import { startArray } from "./array.js";
import { startCalls } from "./calls.js";
import { startCompare } from "./compare.js";
import { startConsole } from "./console.js";
import { toast } from "./dom.js";
import { startExplain } from "./explain.js";
import { startFlow } from "./flow.js";
import { startGraph } from "./graph.js";
import { isExported } from "./model.js";
import { startOutput } from "./output.js";
import { startPanes } from "./panes.js";
import { startPicked } from "./picked.js";
import { startPicker } from "./picker.js";
import { startSearch } from "./search.js";
import { startSource } from "./source.js";
import { startStack } from "./stack.js";
import { startStates } from "./states.js";
import { startTable } from "./table.js";
import { startToolbar } from "./toolbar.js";
import { startVariables } from "./variables.js";
import { startWaves } from "./waves.js";

addEventListener("unhandledrejection", (event) => {
  // The page itself abandons a question whose answer it no longer needs.
  if (event.reason.name === "AbortError") event.preventDefault();
  else toast(event.reason.message);
});

startPanes();
await startAddress();
startToolbar();
startWaves();
startPicked();
startPicker();
startSource();
startVariables();
startStack();
startOutput();
startSearch();
startArray();
startGraph();
startTable();
startStates();
startExplain();
startFlow();
startCalls();
if (!isExported) {
  startCompare();
  startConsole();
  followSession();
}
