import assert from "node:assert/strict";
import { once } from "node:events";
import path from "node:path";
import { test } from "node:test";
import { BINARY, Client, example, file, start } from "../client.js";

test("a rules program goes every way, and can turn round at both ends", async (t) => {
  const [client, program] = [Client.spawned(t), example(t, "sorts.rules")];
  await client.hitBreakpoint({ program }, { path: program, line: 41 });
  assert.equal(await client.go("stepBack"), "step <top>:40");
  await assert.rejects(client.value("good"), /good/);
  assert.equal(await client.go("next"), "breakpoint <top>:41");
  assert.equal(await client.go("stepIn"), "step badSort:22");
  assert.equal(await client.go("wavestep/stepBackOut"), "breakpoint <top>:41");
  await client.go("stepIn");
  assert.equal(await client.go("stepOut"), "step <top>:41");
  assert.equal((await client.values((await client.scopes())[0]))["(returned)"], "[2.0, 3.0, 4.0, 5.0, 1.0]");
  assert.equal(await client.go("next"), "step <top>:42");
  assert.equal(await client.go("wavestep/stepBackIn"), "step badSort:36");
  assert.equal(await client.go("reverseContinue"), "breakpoint <top>:41");
  assert.equal(await client.value("arr"), "[5.0, 3.0, 4.0, 2.0, 1.0]");
  assert.equal(await client.go("reverseContinue"), "start <top>:39");
  await client.breakAt(program);
  assert.equal(await client.go("continue"), "end <top>:43");
  assert.equal(client.output("stdout"), "[1.0, 2.0, 3.0, 4.0, 5.0]\n[2.0, 3.0, 4.0, 5.0, 1.0]\n");
  assert.equal(await client.go("stepBack"), "step <top>:43");
  await client.go("continue");
  await client.finish();
  assert.deepEqual(await client.exit, [0, null]);

  const order = client.messages.map((message) => message.event ?? message.command);
  assert.ok(order.indexOf("configurationDone") < order.indexOf("launch"));
  assert.equal(order[order.indexOf("stepBack") + 1], "stopped");
  assert.deepEqual(order.filter((name) => /exited|terminated/.test(name)), ["exited", "terminated"]);
});

test("an endless loop takes breakpoints and a pause while it runs, and restarts", async (t) => {
  const program = file(t, "loop.rules", "number i = 0\nwhile (true) {\n  i = i + 1\n}\n");
  const client = Client.spawned(t);
  await client.begin({ program });
  assert.deepEqual((await client.threadsRequest()).body.threads, [{ id: 1, name: "main" }]);
  await assert.rejects(client.stackTraceRequest({ threadId: 1 }), /notStopped/);
  assert.equal((await client.stopAfter(() => client.pauseRequest({ threadId: 1 }))).reason, "pause");
  await client.continueRequest({ threadId: 1 });
  assert.equal((await client.stopAfter(() => client.breakAt(program, 3))).brief, "breakpoint <top>:3");
  await client.go("continue");
  assert.notEqual(await client.value("i"), "0.0");
  assert.equal((await client.stopAfter(() => client.restartRequest({}))).brief, "breakpoint <top>:3");
  assert.equal(await client.value("i"), "0.0");
  await Promise.all([once(client, "terminated"), client.terminateRequest()]);
});

test("a restart finds a relative cwd again", async (t) => {
  const folder = path.dirname(file(t, "one.rules", "print(1)\n"));
  const server = start(t, [BINARY, "dap"], path.dirname(folder));
  const client = new Client(server.stdout, server.stdin);
  await client.stopAfter(() => client.begin({ program: "one.rules", cwd: path.basename(folder), stopOnEntry: true }));
  assert.equal((await client.stopAfter(() => client.restartRequest({}))).brief, "entry <top>:1");
  await client.disconnectRequest();
});

test("a step over a call that never returns can be paused", async (t) => {
  const program = file(t, "spin.rules", "spin()\nvoid spin() {\n  while (true) {}\n}\n");
  const client = Client.spawned(t);
  await client.stopAfter(() => client.begin({ program, stopOnEntry: true }));
  await client.nextRequest({ threadId: 1 });
  assert.equal((await client.stopAfter(() => client.pauseRequest({ threadId: 1 }))).brief, "pause spin:3");
  const order = client.messages.map((message) => message.event ?? message.command);
  assert.equal(order[order.indexOf("pause") + 1], "stopped");
});

test("the debug console takes expressions and the terminal's commands", async (t) => {
  const [client, program] = [Client.spawned(t), example(t, "sorts.rules")];
  await client.hitBreakpoint({ program }, { path: program, line: 29 });
  const type = (/** @type {string} */ line) => client.value(line, "repl");
  assert.equal(await type("i"), "0.0", "a variable wins over the short form of `info`");
  assert.equal(await type("sum(arr)"), "15.0");
  assert.equal(await client.value("sum(arr)", "hover"), "15.0");
  assert.equal(await type("tmp = 9"), "tmp = 9.0");
  let answer = "";
  assert.equal((await client.stopAfter(async () => (answer = await type("why needSwap")))).brief, "step badSort:26");
  assert.match(answer, /^needSwap = true: written by step \d+ at sorts.rules:26/);
  assert.equal((await client.stopAfter(() => type("goto 30"))).description, "Step 30");
  await client.stopAfter(() => type("find goodSort.i == 2"));
  assert.equal(await client.value("i"), "2.0");
  assert.match(await type("history goodSort.i"), /sorts.rules:16 +2.0/);
  await client.stopAfter(() => assert.rejects(type("goto nowhere"), /not a whole number/));

  const complete = async (/** @type {string} */ text) =>
    (await client.completionsRequest({ text, column: text.length + 1 })).body.targets.map((target) => target.label);
  assert.deepEqual(await complete("his"), ["history"]);
  assert.deepEqual(await complete('"😀" + ar'), ["arr"]);
  assert.deepEqual(await complete("break bad"), ["badSort"]);
});

test("a program that waits for input goes on when it is given a line", async (t) => {
  const client = Client.spawned(t);
  const stop = await client.stopAfter(() => client.begin({ program: file(t, "ask.rules", "print(input())") }));
  assert.match(stop.description ?? "", /^Waiting for input/);
  assert.equal((await client.stopAfter(() => client.value("input héllo", "repl"))).reason, "end");
  assert.equal(client.output("stdout"), '"héllo"\n');
});

test("eof ends the input, and the program goes on", async (t) => {
  const client = Client.spawned(t);
  await client.stopAfter(() => client.begin({ program: file(t, "ask.rules", "print(input())\nprint(input() + input())") }));
  assert.equal((await client.stopAfter(() => client.value("input one", "repl"))).reason, "input");
  assert.equal((await client.stopAfter(() => client.value("eof", "repl"))).reason, "end");
  assert.equal(client.output("stdout"), '"one"\n""\n');
});

test("a step over a call that waits for input ends once the line is given", async (t) => {
  const client = Client.spawned(t);
  const program = file(t, "ask.rules", "string name = ask()\nprint(name)\nstring ask() {\n  string line = input()\n  return line\n}\n");
  await client.stopAfter(() => client.begin({ program, stopOnEntry: true }));
  assert.equal(await client.go("next"), "input ask:4");
  assert.equal((await client.stopAfter(() => client.value("input Ada", "repl"))).brief, "step <top>:2");
  assert.equal(await client.value("name"), '"Ada"');
});

test("flags are keys of the configuration, and lines may count from 0", async (t) => {
  const [client, program] = [Client.spawned(t), example(t, "sorts.rules")];
  await client.initializeRequest({ adapterID: "wavestep", linesStartAt1: false, columnsStartAt1: false });
  const early = await client.breakAt(program, 39);
  assert.deepEqual([early[0].verified, early[0].reason], [false, "pending"]);
  await client.configurationDoneRequest();
  const keys = { program: "sorts.rules", cwd: path.dirname(program), stepInto: ["std:*"], maxSteps: 50 };
  const { top } = await client.stopAfter(() => client.send("launch", keys));
  assert.deepEqual([top.line, top.column, top.source?.path], [39, 0, program]);
  assert.equal(client.messages.find((message) => message.event === "breakpoint").body.breakpoint.verified, true);
  assert.match(await client.go("stepIn"), /^step copy:/);
  assert.match(await client.go("continue"), /^end /);
  assert.match(client.output("console"), /the recording ends here: .*50/);
});

test("without debugging, a program passes its breakpoints and ends the session", async (t) => {
  const [client, program] = [Client.spawned(t), example(t, "count.rules")];
  await Promise.all([once(client, "terminated"), client.begin({ program, noDebug: true }, () => client.breakAt(program, 3))]);
  assert.equal(client.output("stdout"), '1.0\n2.0\n3.0\n"done"\n');
  assert.deepEqual(client.messages.slice(-2).map((message) => message.event), ["exited", "terminated"]);
});
