#!/usr/bin/env python3
"""Shows what a server hides of real example replies, and which of them it takes for failures.

The replies are the JSON examples of 2xx responses in the public corpus, at most 30 for each
provider. They pass through one read tool that has no annotations and whose spec marks nothing.
The counts say how much is hidden. Whether that is right takes a reader: `--show` lists each case.
"""

from __future__ import annotations

import argparse
import json
import random
from collections.abc import Iterator
from typing import Any

import common

PER_PROVIDER = 30
MAX_REPLY_BYTES = 100_000
SPEC = {
    "openapi": "3.1.0",
    "info": {"title": "Examples", "version": "1"},
    "paths": {
        "/{n}": {
            "get": {
                "operationId": "get",
                "parameters": [{"name": "n", "in": "path", "schema": {"type": "integer"}}],
            }
        }
    },
}
ANNOTATIONS = {"defaults": {"max_bytes": 4 * MAX_REPLY_BYTES}, "limits": {"calls": "none"}}


def members(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else []


def examples_in(spec: Any) -> Iterator[Any]:
    shared = spec.get("components", {}).get("examples", {})
    operations = (it for path in members(spec.get("paths")) for it in members(path))
    for responses in (it.get("responses", {}) for it in operations if isinstance(it, dict)):
        for response in (it for status, it in responses.items() if status.startswith("2")):
            content = response.get("content", {}).get("application/json", {})
            yield content.get("example")
            for example in members(content.get("examples")):
                if isinstance(example, dict):
                    name = str(example.get("$ref")).rpartition("/")[2]
                    yield shared.get(name, example).get("value")


def sampled_replies() -> list[tuple[str, str]]:
    """Each reply's provider and text. They are gathered once, since that reads the whole corpus."""
    cache = common.CACHE / "example_replies.json"
    if not cache.exists():
        found: dict[str, set[str]] = {}
        for file in sorted(common.corpus().rglob("*.json")):
            provider = file.relative_to(common.corpus()).parts[0].removesuffix(".json")
            examples = examples_in(json.loads(file.read_bytes()))
            texts = (json.dumps(it) for it in examples if it and isinstance(it, dict | list))
            found.setdefault(provider, set()).update(
                it for it in texts if len(it) <= MAX_REPLY_BYTES
            )
        sample = random.Random(1).sample
        chosen = [
            (provider, text)
            for provider, texts in found.items()
            for text in sample(sorted(texts), min(len(texts), PER_PROVIDER))
        ]
        cache.write_text(json.dumps(chosen))
    return [(provider, text) for provider, text in json.loads(cache.read_text())]


def leaves(raw: Any, shown: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The path of each plain value of a reply, the value, and what the result has there.

    A member whose name is hidden counts as one value.
    """
    if isinstance(raw, dict) and isinstance(shown, dict):
        for name, member in raw.items():
            if name not in shown and any("[REDACTED]" in it for it in shown):
                yield f"{path}.*", name, "[REDACTED]"
            else:
                yield from leaves(member, shown.get(name), f"{path}.{name}")
    elif isinstance(raw, list) and isinstance(shown, list):
        for item, shown_item in zip(raw, shown, strict=False):
            yield from leaves(item, shown_item, path)
    else:
        yield path, raw, shown


def results(replies: list[tuple[str, str]]) -> Iterator[Any]:
    with (
        common.mock_api(lambda _method, target, _body: replies[int(target[1:])][1].encode()) as url,
        common.state_folder() as folder,
    ):
        (folder / "api.json").write_text(json.dumps(SPEC))
        (folder / "api.mcp.yaml").write_text(json.dumps(ANNOTATIONS))
        command = [str(common.generator()), "run", str(folder / "api.json"), "--name", "examples"]
        variables = common.settings("examples", base_url=url, state_dir=folder)
        with common.Client(command, variables) as client:
            yield from (json.loads(client.call("get", {"n": n})) for n in range(len(replies)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="list what is hidden, and what fails")
    is_listed = parser.parse_args().show

    def show(*cells: str) -> None:
        if is_listed:
            print(*cells, sep="\t")

    replies = sampled_replies()
    values, failures, hidden = 0, 0, set()
    for (provider, text), result in zip(replies, results(replies), strict=True):
        if not result["success"]:
            failures += 1
            show("failure", provider, text[:200])
            continue
        for path, raw, shown in leaves(json.loads(text), result["data"]):
            values += 1
            if shown != raw and "[REDACTED]" in str(shown) and (provider, path) not in hidden:
                hidden.add((provider, path))
                start = max(str(shown).find("[REDACTED]") - 30, 0)
                show("hidden", provider, path, json.dumps(str(raw)[start : start + 80]))
    providers = len({provider for provider, _ in replies})
    print(f"{len(replies):,} replies of {providers} providers, with {values:,} values")
    print(f"{len(hidden):,} fields are hidden, whole or in part; {failures} replies are failures")


if __name__ == "__main__":
    main()
