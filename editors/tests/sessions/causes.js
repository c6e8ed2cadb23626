import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, file } from "../client.js";

const PROGRAM = `number half(number n) {
    if (n > 100) {
        return 0
    }
    number rest = n % 2
    return (n - rest) / 2
}
number quarter(number start) {
    number n = start + 1
    return half(half(n))
}
print(quarter(8))
`;

/** Stops in the second call of `half`. @param {import("node:test").TestContext} t */
async function stopped(t) {
  const [client, program] = [Client.spawned(t), file(t, "half.rules", PROGRAM)];
  await client.hitBreakpoint({ program }, { path: program, line: 6 });
  await client.go("continue");
  const { stackFrames } = (await client.stackTraceRequest({ threadId: 1 })).body;
  return { client, source: { path: program }, stackFrames };
}

/** @param {{ label: string, line: number }[]} rows */
const brief = (rows) => rows.map(({ label, line }) => `${label} @${line}`);

test("a value is explained in the frame that lists it, and a cause leads to its step", async (t) => {
  const { client, stackFrames } = await stopped(t);
  const own = (await client.send("wavestep/explain", { expression: "rest" })).body.rows;
  assert.equal(brief(own)[0], "rest = 0.0 @5");
  assert.ok(own.some((/** @type {any} */ row) => row.label === "n = 4.0" && row.parent === 0));
  const [{ variablesReference }] = (await client.scopesRequest({ frameId: stackFrames[1].id })).body.scopes;
  const asked = { frameId: stackFrames[0].id, variablesReference };
  const callers = (await client.send("wavestep/explain", { expression: "n", ...asked })).body.rows;
  assert.deepEqual(brief(callers).slice(0, 2), ["n = 9.0 @9", "start = 8.0 @12"]);
  await assert.rejects(client.send("wavestep/explain", { expression: "missing" }), /missing/);
  assert.equal((await client.stopAfter(() => client.send("wavestep/command", { line: "why n", ...asked }))).brief, "step quarter:9");
  assert.equal((await client.stopAfter(() => client.send("wavestep/command", { line: `goto ${own[0].step}` }))).brief, "step half:5");
  assert.equal(await client.value("n"), "4.0");
});

test("a line that did not run names the test that turned away", async (t) => {
  const { client, source } = await stopped(t);
  const { summary, rows } = (await client.send("wavestep/whyNot", { source, line: 3 })).body;
  assert.match(summary, /^half.rules:3 did not run in this call/);
  assert.deepEqual(brief(rows)[0], "n > 100 is false @2");
  await assert.rejects(client.send("wavestep/whyNot", { source, line: 5 }), /did run/);
});

test("calls are listed by a name, a line or a frame, and filtered", async (t) => {
  const { client, source, stackFrames } = await stopped(t);
  const list = async (/** @type {object} */ asked) => (await client.send("wavestep/calls", asked)).body.calls.map((/** @type {any} */ call) => call.label);
  await client.breakAt(source.path);
  assert.deepEqual(await list({ frameId: stackFrames[1].id }), ["quarter(start = 8.0)  (it has not returned)"]);
  await client.go("continue");
  assert.deepEqual(await list({ function: "half" }), ["half(n = 9.0) = 4.0", "half(n = 4.0) = 2.0"]);
  assert.deepEqual(await list({ function: "rest", source, line: 5, condition: "result < 3" }), ["half(n = 4.0) = 2.0"]);
  await assert.rejects(list({ function: "halve" }), /did you mean `half`/);
});
