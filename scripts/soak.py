#!/usr/bin/env python3
"""Keeps 200 clients calling one HTTP server on loopback, and watches its memory. Linux only.

soak.py [SECONDS]

Half of the clients hold sessions and half are stateless. They read, list and write in turn.
"""

from __future__ import annotations

import http.client
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from benchmark import ITEM, items_crate, release
from common import memory_mb, mock_api, settings, state_folder
from peers import free_port, wait_for_port

NAME = "items-mcp"
CLIENTS = 200
PAUSE_SECONDS = 0.2
TOKEN = "a-token-for-loopback-only"
STATELESS = "2026-07-28"
MOST_GROWTH = 1.1


class Visitor:
    def __init__(self, port: int, *, stateless: bool) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        self.stateless = stateless
        self.headers = {
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "Authorization": f"Bearer {TOKEN}",
        }
        if not stateless:
            info = {"name": "soak", "version": "1"}
            hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info}
            self.post({"id": 0, "method": "initialize", "params": hello})
            self.post({"method": "notifications/initialized"})

    def post(self, message: dict[str, Any]) -> bytes:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.connection.request("POST", "/mcp", body, self.headers)
        response = self.connection.getresponse()
        if session := response.getheader("Mcp-Session-Id"):
            self.headers["Mcp-Session-Id"] = session
        return response.read()

    def call(self, number: int, tool: str, arguments: dict[str, Any]) -> bytes:
        params: dict[str, Any] = {"name": tool, "arguments": arguments}
        if self.stateless:
            self.headers |= {
                "MCP-Protocol-Version": STATELESS,
                "Mcp-Method": "tools/call",
                "Mcp-Name": tool,
            }
            params["_meta"] = {
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
            }
        return self.post({"id": number, "method": "tools/call", "params": params})


def visit(port: int, index: int, until: float) -> tuple[int, int]:
    """The number of calls made, and of those that failed."""
    visitor, made, failed = Visitor(port, stateless=index % 2 == 0), 0, 0
    while time.monotonic() < until:
        made += 1
        turns: list[tuple[str, dict[str, Any]]] = [
            ("small", {"id": made}),
            ("large", {}),
            ("create", {"name": f"{index}/{made}"}),
        ]
        answer = visitor.call(made, *turns[(made + index) % len(turns)])
        if b'"success":true' not in answer:
            failed += 1
            print(answer[:300], file=sys.stderr)
        time.sleep(PAUSE_SECONDS)
    return made, failed


def main(seconds: float) -> None:
    binary = release(items_crate())
    item, page = json.dumps(ITEM).encode(), json.dumps([ITEM] * 100).encode()
    with (
        mock_api(
            lambda method, target, _: page if (method, target) == ("GET", "/items") else item
        ) as api,
        state_folder() as state,
    ):
        port = free_port()
        env = {**os.environ, **settings(NAME, base_url=api, state_dir=state, http_token=TOKEN)}
        with (
            subprocess.Popen([binary, "--http", f"127.0.0.1:{port}"], env=env) as server,
            ThreadPoolExecutor(CLIENTS) as pool,
        ):
            try:
                wait_for_port(port, server)
                until = time.monotonic() + seconds
                visits = [pool.submit(visit, port, index, until) for index in range(CLIENTS)]
                memory = []
                for _ in range(10):
                    time.sleep(seconds / 10)
                    memory.append(memory_mb(server.pid, "VmRSS"))
                made, failed = map(sum, zip(*(done.result() for done in visits), strict=True))
            finally:
                server.terminate()
    print(f"{made} calls, {failed} failed")
    print("MB after each tenth of the time:", *(f"{size:.1f}" for size in memory))
    sys.exit(bool(failed) or memory[-1] > MOST_GROWTH * memory[2])


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 300)
