// The expression that the extension sends for a hover.

import assert from "node:assert/strict";
import { test } from "node:test";
import { expressionAt } from "../vscode/src/expression.js";

test("a hover takes a call with its receivers and its arguments", () => {
  /** `^` is just before the character under the pointer. @type {[string, string | undefined][]} */
  const cases = [
    ["if (order.get^Id() > 3) {", "order.getId()"],
    ["if (or^der.getId() > 3) {", "order"],
    ['x = a.b(c, ")")[i].na^me + 1;', 'a.b(c, ")")[i].name'],
    ["return(a + b).ab^s();", "(a + b).abs()"],
    ["total += ((Pet) o).a^ge;", "((Pet) o).age"],
    ["acct?.Owner?.Na^me", "acct?.Owner?.Name"],
    ['"Ann".equ^als(name)', '"Ann".equals(name)'],
    ["sum(xs[^i], 2)", "i"],
    ["s^um(xs[i],", "sum"],
    ["print('hi $na^me');", "name"],
    ["print('${a.^b}');", "a.b"],
    ["whi^le(x) {", undefined],
    ["a  ^  + b", undefined],
  ];
  for (const [marked, expected] of cases) {
    const line = marked.replace("^", "");
    const found = expressionAt(line, marked.indexOf("^"));
    assert.equal(found && line.slice(...found), expected, marked);
  }
});
