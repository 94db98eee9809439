"""Measures how many of the tools that a request needs are among the top five hits.

Each line of search_requests.jsonl is a model-labelled request. Its `needs` has one entry for each
step, with the routes of which any one does that step. No server calls its API.
"""

from __future__ import annotations

import argparse
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import common

REQUESTS = Path(__file__).with_name("search_requests.jsonl")
PARTS = ("tuning", "held-out")
CORPUS_SPECS = {
    "asana": "asana.com",
    "calendar": "googleapis.com/calendar",
    "digitalocean": "digitalocean.com",
    "hetzner": "hetzner.cloud",
    "jumpseller": "jumpseller.com",
    "listennotes": "listennotes.com",
    "medium": "medium.com",
    "rawg": "rawg.io",
    "setlist": "setlist.fm",
    "shutterstock": "shutterstock.com",
    "slack": "slack.com",
    "soundcloud": "soundcloud.com",
    "stripe": "stripe.com",
    "thetvdb": "thetvdb.com",
    "twitter": "twitter.com/current",
    "vimeo": "vimeo.com",
    "ynab": "youneedabudget.com",
    "youtube": "googleapis.com/youtube",
}


@dataclass(frozen=True)
class Request:
    api: str
    part: str
    request: str
    needs: list[list[str]]


@dataclass(frozen=True)
class Result:
    asked: Request
    hits: list[str]

    @property
    def missed(self) -> list[list[str]]:
        return [routes for routes in self.asked.needs if set(routes).isdisjoint(self.hits)]


def spec_of(api: str) -> Path:
    if api == "github":
        return common.github_spec()
    return common.corpus() / f"{CORPUS_SPECS[api]}.json"


def spec_server() -> Path:
    """The test server, which plans a spec at start-up and so spares a build for each API."""
    common.run("cargo", "build", "--workspace", "--bin", "spec-server")
    return common.ROOT / "target" / "debug" / "spec-server"


def routes_by_name(spec: Path) -> dict[str, str]:
    tools = json.loads(common.run(common.generator(), "inspect", spec, "--json"))["tools"]
    return {tool["name"]: f"{tool['method']} {tool['path']}" for tool in tools}


def ask(server: Path, spec: Path, requests: Sequence[Request]) -> Iterator[Result]:
    routes = routes_by_name(spec)
    with common.state_folder() as state, common.mock_api(lambda *_: b"{}") as url:
        settings = common.settings("test-mcp", base_url=url, state_dir=state, listing="search")
        with common.Client([server], {"SPEC_SERVER_SPEC": str(spec), **settings}) as client:
            for asked in requests:
                hits = json.loads(client.call("search_tools", {"query": asked.request}))["data"]
                yield Result(asked, [routes[hit["name"]] for hit in hits])


def recall(results: Sequence[Result]) -> str:
    needed = sum(len(result.asked.needs) for result in results)
    found = needed - sum(len(result.missed) for result in results)
    return f"{found}/{needed} ({found / needed:.0%})" if needed else "-"


def print_table(results: Sequence[Result]) -> None:
    apis = dict.fromkeys(result.asked.api for result in results)
    rows = {api: [result for result in results if result.asked.api == api] for api in apis}
    rows["one step"] = [result for result in results if len(result.asked.needs) == 1]
    rows["several steps"] = [result for result in results if len(result.asked.needs) > 1]
    rows["in Chinese"] = [result for result in results if not result.asked.request.isascii()]
    rows["all"] = list(results)
    print(f"| | requests | {' | '.join(PARTS)} |\n|---|---|---|---|")
    for label, row in rows.items():
        parts = [recall([result for result in row if result.asked.part == part]) for part in PARTS]
        print(f"| {label} | {len(row)} | {' | '.join(parts)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="show the tuning part's misses")
    parser.add_argument("--server", type=Path, help="a spec-server binary, in place of a new build")
    options = parser.parse_args()

    lines = REQUESTS.read_text(encoding="utf-8").splitlines()
    requests = [Request(**json.loads(line)) for line in lines]
    server = options.server or spec_server()
    results: list[Result] = []
    for api, its_requests in itertools.groupby(requests, lambda request: request.api):
        results.extend(ask(server, spec_of(api), list(its_requests)))

    for result in results:
        if options.misses and result.missed and result.asked.part == "tuning":
            print(f"{result.asked.request}\n  missed {result.missed}\n  found {result.hits}")
    print_table(results)


if __name__ == "__main__":
    main()
