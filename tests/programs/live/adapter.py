"""A debug adapter that stops once, and then fails in the way that its argument names."""

import json
import os
import subprocess
import sys
import time

fault = sys.argv[1]


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def send(**message):
    body = json.dumps(message).encode()
    write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))


def fail():
    if fault == "dies":
        sys.stderr.write("out of luck\n")
        sys.stderr.flush()
        os._exit(3)
    subprocess.Popen(["sleep", "600"])
    write({
        "stranger": b"HTTP/1.1 400 Bad Request\r\n\r\n",
        "malformed": b"Content-Length: 2\r\n\r\n{]",
        "oversized": b"Content-Length: 4000000000\r\n\r\n",
        "hangs": b"",
    }[fault])
    time.sleep(600)


BODIES = {
    "threads": {"threads": [{"id": 1, "name": "main"}]},
    "stackTrace": {"stackFrames": [{"id": 1, "name": "f", "line": 1, "column": 1, "source": {"path": __file__}}]},
    "scopes": {"scopes": [{"name": "Block", "variablesReference": 1}, {"name": "Locals", "variablesReference": 2}]},
}
# By reference: each name, its text, its own reference and any type. The block's `box` shadows the function's.
VARIABLES = {
    1: [("box", "Box", 3)],
    2: [
        ("kept", "42", 0, "int"),
        ("box", "Box", 4),
        ("count", "3", 0, "unsigned int"),
        ("level", "100", 0, "int8_t"),
        ("untyped", "5", 0),
    ],
    3: [("side", "'inner'", 0)],
    4: [("side", "'outer'", 0)],
}

while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    request = json.loads(sys.stdin.buffer.read(int(header.split()[1])))
    command = request["command"]
    if command in ("stepIn", "continue"):
        fail()
    if command == "variables":
        rows = VARIABLES[request["arguments"]["variablesReference"]]
        BODIES[command] = {"variables": [dict(zip(("name", "value", "variablesReference", "type"), row)) for row in rows]}
    send(type="response", request_seq=request["seq"], success=True, command=command, body=BODIES.get(command, {}))
    if command == "launch":
        send(type="event", event="initialized")
        send(type="event", event="stopped", body={"reason": "entry", "threadId": 1})
