// Whole sessions with the real binary. The last test checks every message of the others.

import assert from "node:assert/strict";
import { test } from "node:test";
import { everyMessage } from "./client.js";
import "./hovers.js";
import "./sessions/rules.js";
import "./sessions/breakpoints.js";
import "./sessions/values.js";
import "./sessions/recording.js";
import "./sessions/causes.js";
import "./sessions/java.js";
import "./sessions/apex.js";
import "./sessions/dart.js";
import "./sessions/page.js";
import "./sessions/faults.js";
import "./sessions/listen.js";
import { faultsIn } from "./validity.js";

test("every message sent is valid against the protocol's types", () => {
  assert.ok(everyMessage.length > 500);
  assert.deepEqual(faultsIn(everyMessage), []);
  const stopped = everyMessage.find((message) => message.event === "stopped");
  const wrong = [{}, { ...stopped.body, threadId: "1" }, { ...stopped.body, text: null }, { ...stopped.body, extra: 1 }];
  assert.equal(faultsIn(wrong.map((body) => ({ ...stopped, body }))).length, wrong.length);
});
