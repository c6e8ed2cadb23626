import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Client, file } from "../client.js";

const TILL = `public class Till {
    public static Integer total(List<Integer> prices) {
        Integer sum = 0;
        for (Integer price : prices) {
            sum += price;
        }
        return sum;
    }
}`;

const TILL_TEST = `@IsTest
class TillTest {
    @IsTest static void adds() {
        Integer found = Till.total(new List<Integer>{2, 3});
        Assert.areEqual(6, found);
    }

    @IsTest
    static void starts() {
        Assert.areEqual(0, Till.total(new List<Integer>()));
    }
}`;

test("an Apex test stops in the code that it tests, and where it fails", async (t) => {
  const [client, source] = [Client.spawned(t), file(t, "Till.cls", TILL)];
  const cwd = path.dirname(source);
  fs.writeFileSync(path.join(cwd, "TillTest.cls"), TILL_TEST);
  const stop = await client.stopAfter(() => client.begin({ test: "TillTest.adds", cwd }, () => client.breakAt(source, 7)));
  assert.deepEqual([stop.brief, stop.top.source?.path], ["breakpoint Till.total:7", source]);
  assert.equal(await client.value("SUM"), "5");
  await client.stopAfter(() => client.value("why sum", "repl"));
  assert.deepEqual([await client.value("sum"), await client.value("price")], ["2", "3"]);
  await client.breakAt(source);
  assert.equal(await client.go("continue"), "exception TillTest.adds:5");
  assert.match((await client.exceptionInfoRequest({ threadId: 1 })).body.description ?? "", /Expected: 6, Actual: 5/);
  assert.equal((await client.exceptionInfoRequest({ threadId: 1 })).body.exceptionId, "System.AssertException");
  const passing = Client.spawned(t);
  assert.match((await passing.stopAfter(() => passing.begin({ test: "TillTest.starts", cwd }))).description ?? "", /; the test passed$/);
  assert.equal(passing.output("console").split("\n").at(-2), "The test passed.");
});

test("a line of a test class picks its test", async (t) => {
  const program = file(t, "TillTest.cls", TILL_TEST);
  fs.writeFileSync(path.join(path.dirname(program), "Till.cls"), TILL);
  for (const [line, expected] of /** @type {const} */ ([[1, "adds:4"], [6, "adds:4"], [8, "starts:10"]])) {
    const client = Client.spawned(t);
    const { brief } = await client.stopAfter(() => client.begin({ program, line, stopOnEntry: true }));
    assert.equal(brief, `entry TillTest.${expected}`);
  }
});

test("a watched query follows the cursor, and opens like any value", async (t) => {
  const [client, program] = [Client.spawned(t), file(t, "go.apex", "insert new Account(Name = 'Reef');\nSystem.debug(1);")];
  const query = "[SELECT Name FROM Account]";
  await client.stopAfter(() => client.begin({ program }, () => client.breakAt(program, 2)));
  const [record] = await client.rows(await client.find(query));
  assert.deepEqual((await client.rows(record)).map(({ name }) => name), ["Name", "Id"]);
  assert.equal(await client.value(`${query}.Name`, "repl"), '"Reef"');
  await client.go("stepBack");
  assert.equal(await client.value(query), "[]");
});

const STAMPED = path.resolve(import.meta.dirname, "../../../tests/programs/stamped");

test("library frames are listed only on request, and a failed assertion's values open", async (t) => {
  for (const libraryFrames of [false, true]) {
    const client = Client.spawned(t);
    const launch = { test: "StampTest.stamps", cwd: STAMPED, libraryFrames };
    await client.stopAfter(() => client.begin(launch, () => client.breakAt(path.join(STAMPED, "Stamp.trigger"), 3)));
    const names = async (/** @type {object} */ more) => (await client.stackTraceRequest({ threadId: 1, ...more })).body.stackFrames.map(({ name }) => name);
    const all = await names({ format: { includeAll: true } });
    assert.ok(all.includes("Database.SavePipeline.run"));
    assert.deepEqual(await names({}), libraryFrames ? all : ["Stamp", "StampTest.stamps"]);
    assert.deepEqual(await names({ startFrame: 1, levels: 1 }), [libraryFrames ? all[1] : "StampTest.stamps"]);

    assert.equal(await client.go("continue"), "exception StampTest.stamps:6");
    const [top] = (await client.stackTraceRequest({ threadId: 1 })).body.stackFrames;
    const [scope] = (await client.scopesRequest({ frameId: top.id })).body.scopes;
    const [expected, actual] = await client.rows(scope);
    assert.deepEqual([expected.name, expected.value, actual.name], ["(expected)", '["To Reef"]', "(actual)"]);
    assert.deepEqual((await client.rows(actual)).map(({ value }) => value), ['"For Reef"']);
    assert.match((await client.exceptionInfoRequest({ threadId: 1 })).body.description ?? "", /\nexpected: \["To Reef"\]\nactual: \["For Reef"\]$/);
  }
});
