#!/usr/bin/env python3
"""Runs the official MCP clients and the conformance suite against the help-desk example.

check_clients.py [SCENARIO ...]

Further conformance scenarios may be named. The suite needs Node 22 or later on the PATH.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path

from common import HELPDESK, build, generate, mock_api, run, settings, state_folder
from peers import free_port, node_modules, python_with, wait_for_port

NAME = "helpdesk-mcp"
NPM_PACKAGES = (
    "@modelcontextprotocol/client@2.6.0",
    "@modelcontextprotocol/conformance@0.2.0-alpha.12",
)
SCENARIOS = [
    "server-initialize",
    "server-session-lifecycle",
    "ping",
    "tools-list",
    "dns-rebinding-protection",
    "caching",
    "http-header-validation",
]

# Each takes the server's binary or URL, and prints the tools' names and one result.
TYPESCRIPT_CLIENT = """
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
const server = process.argv[1];
const client = new Client({ name: "check", version: "1" });
await client.connect(server.startsWith("http")
  ? new StreamableHTTPClientTransport(new URL(server))
  : new StdioClientTransport({ command: server, env: process.env }));
const { tools } = await client.listTools();
const result = await client.callTool({ name: "ticket_get", arguments: { id: 1 } });
console.log(JSON.stringify([tools.map((tool) => tool.name), result.structuredContent]));
await client.close();
"""
PYTHON_CLIENT = """
import asyncio, json, os, sys, mcp
async def main(server):
    if not server.startswith("http"):
        server = mcp.StdioServerParameters(command=server, env=dict(os.environ))
    async with mcp.Client(server) as client:
        tools = (await client.list_tools()).tools
        result = await client.call_tool("ticket_get", {"id": 1})
        print(json.dumps([[tool.name for tool in tools], result.structured_content]))
asyncio.run(main(sys.argv[1]))
"""


def check_clients(servers: dict[str, str], env: dict[str, str]) -> None:
    clients: dict[str, list[str | Path]] = {
        "TypeScript": ["node", "--input-type=module", "--eval", TYPESCRIPT_CLIENT],
        "Python": [python_with("mcp==2.4.1"), "-c", PYTHON_CLIENT],
    }
    for language, command in clients.items():
        for transport, server in servers.items():
            said = run(*command, server, cwd=node_modules(*NPM_PACKAGES).parent, env=env)
            names, result = json.loads(said.splitlines()[-1])
            if "order_refund" not in names or result != {"success": True, "data": {"id": 1}}:
                raise SystemExit(f"the {language} client on {transport} got {said}")
            print(f"ok    the {language} client on {transport}")


def passes(scenario: str, url: str, folder: Path) -> bool:
    suite = node_modules(*NPM_PACKAGES) / ".bin" / "conformance"
    try:
        run(suite, "server", "--url", url, "--scenario", scenario, cwd=folder)
    except SystemExit as failure:
        print(f"FAIL  {scenario}\n{failure}")
        return False
    print(f"ok    {scenario}")
    return True


def main() -> None:
    binary = build(generate(NAME, HELPDESK / "openapi.yaml", HELPDESK / "openapi.mcp.yaml"), NAME)
    with mock_api(lambda *_: b'{"id": 1, "internal_notes": ""}') as api, state_folder() as state:
        env, port = settings(NAME, base_url=api, state_dir=state), free_port()
        command = [str(binary), "--http", f"127.0.0.1:{port}", "--no-auth"]
        with subprocess.Popen(command, env={**os.environ, **env}) as server:
            try:
                wait_for_port(port, server)
                url = f"http://127.0.0.1:{port}/mcp"
                check_clients({"stdio": str(binary), "HTTP": url}, env)
                results = [passes(scenario, url, state) for scenario in SCENARIOS + sys.argv[1:]]
            finally:
                server.terminate()
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
