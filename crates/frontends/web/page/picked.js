// Asks which signals to show unasked: those of the test that the cursor is in, or of the steps in view.

import { setView } from "./actions.js";
import { ask, isExported, model, on, oneAtATime, setPicked } from "./model.js";
import { defaultRows, edited } from "./rows.js";

/** The place among the tests of the one that the rows were last picked for, or -1. */
let followed = model.run.opened ?? -1;

/** Tests may run at once. One that fails here comes first, and then the one that is followed already. */
function testAtCursor() {
  const { tests } = model.run;
  const { step } = model.cursor;
  const holds = (/** @type {Test | undefined} */ test) => test !== undefined && test.from <= step && step < test.to;
  if (tests[followed]?.failure?.step === step) return followed;
  const failing = tests.findIndex(({ failure }) => failure?.step === step);
  if (failing >= 0) return failing;
  return holds(tests[followed]) ? followed : tests.findLastIndex(holds);
}

const followTest = oneAtATime(async () => {
  const test = testAtCursor();
  if (model.hasOwnRows || test < 0 || test === followed) return;
  followed = test;
  setPicked(await ask("pick", { from: model.run.first, to: model.run.last, test }));
});

/** Replaces the rows, which are then the user's own. */
export async function pickForView() {
  setPicked(await ask("pick", { from: Math.floor(model.view.from), to: Math.ceil(model.view.to) - 1 }));
  model.rows = defaultRows();
  edited();
}

/** The steps of the test that the page opens at, if the run has others too. @returns {View | undefined} */
export function openedTest() {
  const test = model.run.tests[model.run.opened ?? -1];
  return test && model.run.tests.length > 1 && test.from < test.to && !isExported ? test : undefined;
}

/** Brings into view all of the test that fails at a step. @param {number} step */
export function viewFailedTest(step) {
  const test = model.run.tests.find(({ failure }) => failure?.step === step);
  if (test && model.run.tests.length > 1) setView(test);
}

export function startPicked() {
  if (!isExported) on(["cursor"], followTest);
}
