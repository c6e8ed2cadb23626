import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import readline from "node:readline";
import { test } from "node:test";
import { BINARY, Client, example, file, start } from "../client.js";

test("--listen serves its one program to the first peer that speaks the protocol", async (t) => {
  const [remote, local] = [example(t, "count.rules"), example(t, "count.rules")];
  const server = start(t, [BINARY, "debug", remote, "--listen", "0"]);
  const [banner] = await once(readline.createInterface(server.stderr), "line");
  const port = Number(/on 127\.0\.0\.1:(\d+)$/.exec(banner)?.[1]);
  const connect = () => net.connect(port, "127.0.0.1").on("error", () => {});

  const silent = connect();
  t.after(() => silent.destroy());
  const framed = (/** @type {string} */ command) => {
    const body = JSON.stringify({ seq: 1, type: "request", command, arguments: { adapterID: "x" } });
    return `Content-Length: ${body.length}\r\n\r\n${body}`;
  };
  for (const noise of [`POST / HTTP/1.1\r\n${framed("initialize")}`, framed("launch"), "\x16\x03\x01\n"]) {
    const peer = connect().on("data", () => assert.fail(`an answer to ${noise}`));
    peer.write(noise);
    await new Promise((closed) => peer.on("close", closed));
  }

  const socket = connect();
  const client = new Client(socket, socket);
  await client.initializeRequest();
  const other = file(t, "other.rules", 'print("other")');
  await assert.rejects(client.send("launch", { program: other }), /serves only/);
  await assert.rejects(client.send("launch", { command: ["java", "Other"] }), /serves only/);
  const configured = once(client, "initialized").then(() => client.breakAt(local, 4)).then(() => client.configurationDoneRequest());
  const { brief, top } = await client.stopAfter(() => Promise.all([configured, client.send("attach", {})]));
  assert.deepEqual([brief, top.source?.path], ["breakpoint <top>:4", local]);

  const impostor = file(t, "count.rules", 'print("other")');
  const restart = () => client.send("restart", { arguments: { program: impostor, cwd: path.dirname(impostor) } });
  assert.equal((await client.stopAfter(restart)).brief, "breakpoint <top>:4");
  await assert.rejects(client.value(`save ${remote}.wst`, "repl"), /cannot write files/);
  assert.ok(!fs.existsSync(`${remote}.wst`));
  assert.equal(await client.value("sum(range(3))", "repl"), "3.0", "it is worked out from the recording");
  await assert.rejects(client.value("i = sum(range(3))", "repl"), /may call no functions/);
  assert.equal(await client.value("i = i + 1", "repl"), "i = 2.0");

  socket.destroy();
  assert.deepEqual(await once(server, "exit"), [0, null]);
});
