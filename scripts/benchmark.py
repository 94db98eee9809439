#!/usr/bin/env python3
"""Measures our release build beside its peers, against a loopback API. Linux only.

benchmark.py [builds] [generator] [servers] [ours]

Without a word it runs the first three parts. `ours` is `servers` without the peers.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import peers
from common import (
    CACHE,
    HELPDESK,
    Client,
    build,
    corpus,
    cpu_seconds,
    generate,
    generator,
    github_spec,
    memory_mb,
    mock_api,
    run,
    settings,
    state_folder,
)

HOME = CACHE / "benchmark"
RELEASE_TARGET = HOME / "target"
OURS = "openapi2mcp"

ITEM = {"id": 1, "name": "Desk lamp", "status": "open", "owner": {"id": 7, "login": "someone"}}
LINKS = {
    f"{kind}_url": f"https://api.example.com/items/1/{kind}" for kind in ("self", "events", "notes")
}
LONG_ITEM = {
    **ITEM,
    **LINKS,
    "labels": ["a", "b"],
    "created_at": "2026-01-01T00:00:00Z",
    "body": "word " * 135,
}
SMALL_REPLY = json.dumps(ITEM).encode()
LARGE_REPLY = json.dumps([{**LONG_ITEM, "id": number} for number in range(1000)]).encode()
# Every guard is on, with room for a benchmark's rate.
LIMITS = "version: 1\nlimits: {calls: 1000000/min, writes: 1000000/min, budget: 100000000/day}\n"

PLAIN_PARSE = """fn main() {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    let started = std::time::Instant::now();
    let _kept: serde_json::Value = serde_json::from_str(&text).unwrap();
    println!("{}", started.elapsed().as_secs_f64());
}"""


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
    return path


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def show(what: str, figure: str) -> None:
    print(f"- {what}: {figure}", flush=True)


def release(crate: Path) -> Path:
    return build(crate, crate.name, release=True, target=RELEASE_TARGET)


def stripe_spec() -> Path:
    return corpus() / "stripe.com.json"


def measure_builds() -> None:
    for folder in (RELEASE_TARGET, CACHE / "crates"):
        shutil.rmtree(folder, ignore_errors=True)
    example = generate("helpdesk-mcp", HELPDESK / "openapi.yaml", HELPDESK / "openapi.mcp.yaml")
    github = generate("github-mcp", github_spec())
    kubernetes = generate("kubernetes-mcp", corpus() / "kubernetes.io.json")
    run("cargo", "fetch", cwd=example)
    peer = seconds(lambda: peers.install_rmcp_openapi("--force"))
    show("`cargo install rmcp-openapi-server`", f"{peer:.0f} s")
    ours = seconds(lambda: release(example))
    show("Cold release build of the example", f"{ours:.0f} s ({ours / peer:.0%} of that)")

    for whose, crate in (("Kubernetes'", kubernetes), ("GitHub's", github)):
        added = seconds(partial(release, crate))
        show(f"{whose} tools on top", f"{added:.1f} s ({added / ours:.0%} of the example)")
    rebuild = partial(release, github)
    changed = write(HOME / "changed.yaml", "version: 1\ntools: {issues/get: {summary: [title]}}\n")
    generate("github-mcp", github_spec(), changed)
    show("Rebuilding those after one annotation changes", f"{seconds(rebuild):.1f} s")
    main = github / "src" / "main.rs"
    plain = main.read_text()
    hook = ".before(&tools::issues::ISSUES_GET, async |input, _| Ok(input)).run()"
    main.write_text(plain.replace(".run()", hook))
    show("Rebuilding those after a hook is added", f"{seconds(rebuild):.1f} s")
    main.write_text(plain)


def generation(spec: Path) -> tuple[float, float, int]:
    """The seconds and peak megabytes of generating into a new folder, and the number of tools."""
    out = HOME / "generated"
    shutil.rmtree(out, ignore_errors=True)
    command: list[str | Path] = [generator(), "generate", spec, "--out", out]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    taken = time.perf_counter() - started
    if status:
        raise SystemExit(f"{spec.name} did not generate")
    tools = json.loads((out / "generated" / "tools.json").read_text())["tools"]
    return taken, usage.ru_maxrss / 1024, len(tools)


def parse_seconds(file: Path) -> float:
    """How long serde_json takes to make a `Value` of a file."""
    parser = HOME / "parse"
    manifest = '[package]\nname = "parse"\nedition = "2024"\n[dependencies]\nserde_json = "1"\n[workspace]\n'
    write(parser / "Cargo.toml", manifest)
    write(parser / "src" / "main.rs", PLAIN_PARSE)
    parse = build(parser, "parse", release=True, target=parser / "target")
    return median(float(run(parse, file)) for _ in range(9))


def measure_generator() -> None:
    plain = parse_seconds(github_spec())
    show("A plain serde_json parse of GitHub's spec", f"{plain * 1e3:.0f} ms")
    graph = corpus() / "microsoft.com" / "graph-beta.json"
    for name, spec, runs in (("GitHub", github_spec(), 9), ("Microsoft Graph beta", graph, 3)):
        taken, peak, tools = sorted(generation(spec) for _ in range(runs))[runs // 2]
        ratio = f" ({taken / plain:.1f} times that)" if name == "GitHub" else ""
        each = f"{taken / tools * 1e6:.0f} µs for each of {tools} tools"
        show(f"`generate` on {name}", f"{taken * 1e3:.0f} ms{ratio}, {each}, {peak:.0f} MB")


def items_spec() -> Path:
    def operation(name: str, **more: Any) -> dict[str, Any]:
        return {
            "operationId": name,
            "summary": name,
            "responses": {"200": {"description": "ok"}},
            **more,
        }

    identifier = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
    name = {"name": "name", "in": "query", "schema": {"type": "string"}}
    new_item = {"type": "object", "properties": {"name": {"type": "string"}}}
    body = {"content": {"application/json": {"schema": new_item}}}
    paths = {
        "/items": {"get": operation("large"), "post": operation("create", requestBody=body)},
        "/imports": {"post": operation("add", parameters=[name])},
        "/items/{id}": {"get": operation("small", parameters=[identifier])},
    }
    spec = {"openapi": "3.0.3", "info": {"title": "Items", "version": "1"}, "paths": paths}
    return write(HOME / "items.json", json.dumps(spec))


def items_crate() -> Path:
    return generate("items-mcp", items_spec(), write(HOME / "limits.yaml", LIMITS))


def call_seconds(
    client: Client, tool: str, arguments: dict[str, Any], expected: str = "Desk lamp"
) -> float:
    started = time.perf_counter()
    text = client.call(tool, arguments)
    if expected not in text:
        raise SystemExit(f"{tool} answered {text[:300]}")
    return client.answered_at - started


def start_up(api_name: str, start: peers.Start) -> dict[str, str]:
    samples: list[tuple[float, float]] = []
    # A quick start varies the most, and costs the least to repeat.
    while len(samples) < 5 or (len(samples) < 25 and sum(it for it, _ in samples) < 3):
        started = time.perf_counter()
        with start() as client:
            client.tools()
            samples.append((client.answered_at - started, memory_mb(client.process.pid, "VmHWM")))
    taken, peak = sorted(samples)[len(samples) // 2]
    return {
        f"Start to tool list, {api_name}": f"{taken * 1e3:,.1f} ms",
        f"Peak memory then, {api_name}": f"{peak:,.1f} MB",
    }


def cpu_per_read(client: Client, count: int = 500) -> float:
    before = cpu_seconds(client.process.pid)
    for number in range(count):
        call_seconds(client, "small", {"id": number})
    return (cpu_seconds(client.process.pid) - before) / count


def calls(start: peers.Start) -> dict[str, str]:
    with start() as client:
        cpu = median(cpu_per_read(client) for _ in range(15))
        large = median(call_seconds(client, "large", {}) for _ in range(101))
        wrote = median(call_seconds(client, "add", {"name": str(n)}) for n in range(101))
    return {
        "Server CPU per small read": f"{cpu * 1e6:,.0f} µs",
        "A call with a 1 MB list reply": f"{large * 1e3:,.1f} ms",
        "A write with that reply": f"{wrote * 1e3:,.1f} ms",
    }


def measure_writes(place: str, items: peers.Start) -> None:
    reads: list[float] = []
    writes: list[float] = []
    with items() as client:
        # In turns, so that a slow spell of the machine falls on both.
        for first in range(0, 2000, 200):
            numbers = range(first, first + 200)
            reads += (call_seconds(client, "small", {"id": n}) for n in numbers)
            writes += (call_seconds(client, "create", {"name": str(n)}) for n in numbers)
    read, wrote = median(reads), median(writes)
    figure = f"{wrote * 1e6:.0f} µs, {wrote / read:.2f} times a read's {read * 1e6:.0f} µs"
    show(f"A write through the ledger, {place}", figure)


def measure_github(github: peers.Start) -> None:
    with github() as client:
        client.tools()
        own = memory_mb(client.process.pid, "RssAnon")
    show("Memory after GitHub's tool list, without the pages of program files", f"{own:.1f} MB")

    def first_search() -> float:
        with github() as client:
            return call_seconds(client, "search_tools", {"query": "close an issue"}, "issues_")

    show(
        "The first search on GitHub's tools",
        f"{median(first_search() for _ in range(9)) * 1e3:.1f} ms",
    )


def column(prepare: Callable[[Path], peers.Start]) -> dict[str, str]:
    figures: dict[str, str] = {}
    for name, spec in (("GitHub", github_spec()), ("Stripe", stripe_spec())):
        try:
            figures |= start_up(name, prepare(spec))
        except (SystemExit, OSError) as failure:
            print(f"no figures for {name}: {str(failure)[-300:]}", file=sys.stderr)
    return figures | calls(prepare(items_spec()))


def measure_servers(*, with_peers: bool) -> None:
    def answer(method: str, target: str, _: bytes) -> bytes:
        is_large = f"{method} {target.partition('?')[0]}" in ("GET /items", "POST /imports")
        return LARGE_REPLY if is_large else SMALL_REPLY

    # All are generated before any is built, so that cargo compiles the runtime once.
    crates = {
        items_spec(): items_crate(),
        github_spec(): generate("github-mcp", github_spec()),
        stripe_spec(): generate("stripe-mcp", stripe_spec()),
    }
    with mock_api(answer) as api, state_folder() as disk, state_folder("/dev/shm") as memory:

        def ours(spec: Path, state: Path = disk) -> peers.Start:
            name = crates[spec].name
            binary = release(crates[spec])
            return lambda: Client([binary], settings(name, base_url=api, state_dir=state))

        def uncompiled(spec: Path) -> peers.Start:
            command: list[str | Path] = [generator(), "run", spec, "--name", "run-mcp"]
            if spec == items_spec():
                command += ["--annotations", HOME / "limits.yaml"]
            return lambda: Client(command, settings("run-mcp", base_url=api, state_dir=disk))

        def over_http(spec: Path) -> peers.Start:
            name, binary = crates[spec].name, release(crates[spec])
            env = settings(name, base_url=api, state_dir=disk)
            return lambda: peers.over_http(binary, name, env)

        columns = {OURS: column(ours), "over HTTP": column(over_http), "`run`": column(uncompiled)}
        measure_writes("on disk", ours(items_spec()))
        measure_writes("in memory, where a sync is free", ours(items_spec(), memory))
        measure_github(ours(github_spec()))
        for name, peer in peers.PEERS.items() if with_peers else ():
            columns[name] = column(partial(peer, api=api))
    print(f"\n| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in columns[OURS]:
        print(f"| {row} | {' | '.join(cells.get(row, 'fails') for cells in columns.values())} |")


PARTS: dict[str, Callable[[], None]] = {
    "builds": measure_builds,
    "generator": measure_generator,
    "servers": partial(measure_servers, with_peers=True),
    "ours": partial(measure_servers, with_peers=False),
}

if __name__ == "__main__":
    chosen = sys.argv[1:] or ["builds", "generator", "servers"]
    if not set(chosen) <= set(PARTS):
        raise SystemExit(__doc__)
    for part in chosen:
        PARTS[part]()
