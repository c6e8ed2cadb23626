import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Client, ROOT, example, file, start } from "../client.js";

const java = { skip: process.env.WAVESTEP_SKIP_JAVA !== undefined && "there is no JDK" };

test("a Java program", java, async (t) => {
  const [client, program] = [Client.spawned(t), example(t, "java/Sorts.java")];
  const stop = await client.stopAfter(() => client.begin({ program }, () => client.breakAt(program, 34)));
  assert.deepEqual([stop.brief, stop.top.source?.path], ["breakpoint Sorts.badSort:34", program]);
  assert.equal(await client.value("arr"), "[-3, -3, 8, 2, 7, 1]");
  assert.equal(await client.go("stepBack"), "step Sorts.badSort:33");
  assert.deepEqual(await client.values(await client.find("arr"), { count: 2 }), { "[0]": "5", "[1]": "-3" });
  await client.breakAt(program);
  assert.equal(await client.go("stepOut"), "step Sorts.main:8");
  assert.match(await client.go("continue"), /^end /);
  assert.match(client.output("stdout"), /^good: \[-3, 1, 2, 5, 7, 8\]\r?\nbad: /);
  assert.equal(await client.go("stepBack"), "step Sorts.main:11");
  await client.go("continue");
  await client.finish();
});

const BANK = `public class Bank {
    int balance = 5;
    public static void main(String[] args) throws Exception {
        Bank bank = new Bank();
        Thread teller = new Thread(() -> {
            try { Integer.parseInt("x"); throw new Error(); } catch (NumberFormatException e) { }
            try { throw new IllegalStateException(args[0]); } catch (RuntimeException e) { }
        }, "teller");
        teller.start();
        teller.join();
    }
}`;

test("a JVM command, with threads, fields and a caught exception", java, async (t) => {
  const [client, source] = [Client.spawned(t), file(t, "Bank.java", BANK)];
  execFileSync("javac", ["-g", source]);
  const filterOptions = [{ filterId: "thrown", condition: "ArithmeticException, IllegalStateException" }];
  const configuration = { command: ["java", "-cp", ".", "Bank"], args: ["overdrawn"], cwd: path.dirname(source) };
  const catches = () => client.setExceptionBreakpointsRequest({ filters: [], filterOptions });
  const stop = await client.stopAfter(() => client.begin(configuration, catches));
  assert.deepEqual([stop.reason, stop.top.line], ["exception", 7]);
  const { body } = await client.exceptionInfoRequest({ threadId: client.threadId });
  assert.deepEqual([body.exceptionId, body.breakMode], ["java.lang.IllegalStateException", "always"]);
  assert.match(body.description ?? "", /overdrawn/);
  const { threads } = (await client.threadsRequest()).body;
  assert.deepEqual(threads.map((thread) => [thread.name, thread.id === client.threadId]), [["main", false], ["teller", true]]);
  client.threadId = threads[0].id;
  assert.deepEqual(await client.values(await client.find("bank")), { balance: "5" });
  const typed = { text: "1 + bank.b", column: 11, frameId: (await client.top()).id };
  assert.deepEqual((await client.completionsRequest(typed)).body.targets, [{ label: "balance", type: "field", length: 1 }]);
});

test("a stack goes on in the step that submitted its task, and a deadlock is named", java, async (t) => {
  const text = fs.readFileSync(path.join(ROOT, "tests/programs/threads/Transfers.java"), "utf8");
  const [client, program] = [Client.spawned(t), file(t, "Transfers.java", text)];
  const stop = await client.stopAfter(() => client.begin({ program }, () => client.breakAt(program, 29)));
  assert.match(stop.description ?? "", /there is a deadlock/);
  const { threads } = (await client.threadsRequest()).body;
  const one = threads.find(({ name }) => /^one \(blocked on Transfers.RIGHT .*, held by two\)$/.test(name));
  const { stackFrames } = (await client.stackTraceRequest({ threadId: one?.id ?? 0 })).body;
  assert.deepEqual(stackFrames.map(({ line }) => line), [12, 24, 0, 19, 24]);
  const [heading, submit, main] = stackFrames.slice(2);
  assert.equal(heading.presentationHint, "label");
  assert.match(heading.name, /^submitted by thread main at step \d+$/);
  const [locals] = (await client.scopesRequest({ frameId: submit.id })).body.scopes;
  const order = (await client.rows(locals)).find(({ name }) => name === "order");
  assert.deepEqual(await client.values(order ?? locals), { "[0]": "1" });
  const typed = async (/** @type {string} */ expression) => (await client.evaluateRequest({ expression, context: "repl", frameId: main.id })).body.result;
  assert.equal(await typed("order[0] + 10"), "11");
  assert.match(await typed("print order"), /\[1\]/);
  await assert.rejects(client.send("setExpression", { expression: "order[0]", value: "5", frameId: main.id }), /read-only/);
  assert.equal(await client.value("order"), "[3]");
  const arrived = await client.stopAfter(() => client.send("wavestep/command", { line: "origin", frameId: stackFrames[0].id }));
  assert.equal(arrived.brief, "step Transfers.submit:19");
  assert.equal(await client.value("order"), "[1]");
});

const TICKER = `public class Ticker {
    public static void main(String[] args) throws Exception {
        for (int tick = 0; ; tick++) {
            Thread.sleep(20);
            System.out.println("tick " + tick);
        }
    }
}`;

test("attaching to a JVM, which runs on afterwards", java, async (t) => {
  const [client, source] = [Client.spawned(t), file(t, "Ticker.java", TICKER)];
  execFileSync("javac", ["-g", source]);
  const agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";
  const jvm = start(t, ["java", agent, "-cp", ".", "Ticker"], path.dirname(source));
  const lines = readline.createInterface(jvm.stdout);
  const port = /\d+$/.exec((await once(lines, "line"))[0]);
  const configuration = { attach: `127.0.0.1:${port}`, cwd: path.dirname(source) };
  const stop = await client.stopAfter(() => client.begin(configuration, () => client.breakAt(source, 5), "attach"));
  assert.deepEqual([stop.brief, stop.top.source?.path], ["breakpoint Ticker.main:5", source]);
  const first = Number(await client.value("tick"));
  await client.go("continue");
  assert.equal(Number(await client.value("tick")), first + 1);
  assert.equal((await client.send("setExpression", { expression: "tick", value: "tick + 1" })).body.value, String(first + 2));
  await client.go("reverseContinue");
  assert.equal(Number(await client.value("tick")), first);
  await client.disconnectRequest();
  for await (const line of lines) if (Number(line.split(" ")[1]) > first + 3) return;
  assert.fail("the JVM ended");
});

const LOADER = `public class Loader {
    public static void main(String[] args) throws Exception {
        System.in.read();
        Ticker.main(args);
    }
}`;

test("a breakpoint binds in a class that loads while the editor is still configuring", java, async (t) => {
  const [client, source] = [Client.spawned(t), file(t, "Loader.java", `${TICKER.replace("public ", "")}\n${LOADER}`)];
  execFileSync("javac", ["-g", source]);
  const agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";
  const jvm = start(t, ["java", agent, "-cp", ".", "Loader"], path.dirname(source));
  const lines = readline.createInterface(jvm.stdout);
  const port = /\d+$/.exec((await once(lines, "line"))[0]);
  const configure = async () => {
    await client.breakAt(source, 5);
    jvm.stdin.end();
    await once(lines, "line");
  };
  const configuration = { attach: `127.0.0.1:${port}`, cwd: path.dirname(source) };
  const stop = await client.stopAfter(() => client.begin(configuration, configure, "attach"));
  assert.equal(stop.brief, "breakpoint Ticker.main:5");
});

const SLEEPER = `public class Sleeper {
    public static void main(String[] args) throws Exception {
        System.out.println(ProcessHandle.current().pid());
        Thread.sleep(600_000);
    }
}`;

/** @param {number} id */
function isRunning(id) {
  try {
    return process.kill(id, 0);
  } catch {
    return false;
  }
}

test("a client that vanishes takes the launched program with it", java, async (t) => {
  const client = Client.spawned(t);
  await client.begin({ program: file(t, "Sleeper.java", SLEEPER) });
  while (!client.output("stdout").includes("\n")) await once(client, "output");
  const id = Number(client.output("stdout"));
  assert.ok(isRunning(id));
  client.server.stdout.destroy();
  client.server.stdin.destroy();
  assert.deepEqual(await client.exit, [0, null]);
  for (let waited = 0; isRunning(id) && waited < 50; waited++) await setTimeout(100);
  assert.ok(!isRunning(id));
});

test("a stopped program writes no more, at a breakpoint, after a step and at a pause", java, async (t) => {
  const text = fs.readFileSync(path.join(ROOT, "tests/programs/effects/Ticker.java"), "utf8");
  const [client, program] = [Client.spawned(t), file(t, "Ticker.java", text)];
  const cwd = path.dirname(program);
  const read = (/** @type {string} */ name) => fs.readFileSync(path.join(cwd, name), "utf8");
  const stillTick = async () => {
    const counts = async () => setTimeout(400).then(() => ["tick.txt", "other.txt"].map(read));
    const first = await counts();
    assert.deepEqual(await counts(), first);
    return Number(first[0]);
  };
  await client.stopAfter(() => client.begin({ program, cwd }, () => client.breakAt(program, { line: 9, condition: "tick == 30" })));
  assert.equal(await stillTick(), 29);
  await client.go("next");
  assert.equal(await stillTick(), 30);
  await client.continueRequest({ threadId: client.threadId });
  while (Number(read("tick.txt")) < 50) await setTimeout(20);
  await client.go("pause");
  const paused = await stillTick();
  await client.disconnectRequest();
  assert.deepEqual([read("hook.txt"), Number(read("tick.txt"))], ["ran", paused]);
});

test("objects describe themselves, calls are worked out, and what is unknown is said", java, async (t) => {
  const source = fs.readFileSync(path.join(ROOT, "crates/frontends/web/browser/programs/Views.java"), "utf8");
  const [client, program] = [Client.spawned(t), file(t, "Views.java", source)];
  const configure = async () => {
    await client.breakAt(program, { line: 34, condition: "data[3] == 2" }, { line: 28, condition: 'item.tag == "i"' }, { line: 29, condition: 'item.tag == "a"' });
    await client.setExceptionBreakpointsRequest({ filters: ["thrown"] });
  };
  const stop = await client.stopAfter(() => client.begin({ program }, configure));
  assert.match(stop.text ?? "", /too wide by 3/);
  assert.match((await client.exceptionInfoRequest({ threadId: client.threadId })).body.description ?? "", /too wide by 3/);
  assert.match(client.output("console"), /breakpoint 1 could not tell whether to stop at step \d+ \(Views.java:34\), because `data` is unknown/);
  assert.equal(client.output("console").match(/^note: /gm)?.length, 2, "the other is about `==`, and comes once");

  const item = await client.find("item", "hover");
  assert.equal(item.result, '"<b>!" Element{tag: "b", parent: "<ul>!" Element{…}, width: 7}');
  assert.equal((await client.values(item)).parent, '"<ul>!" Element{tag: "ul", parent: null, width: 0}');
  assert.match(await client.value("item", "clipboard"), /^Element\{tag: "b", parent: Element\{tag/);
  assert.equal(await client.value("item.getWidth()", "hover"), "7");
  assert.equal(await client.value("data[3]"), "<unknown>, because `data` is unknown");
  const made = await client.find('"a,b".split(",")');
  await client.find('"c,d".split(",")');
  assert.deepEqual(await client.values(made), { "[0]": '"a"', "[1]": '"b"' });
});
