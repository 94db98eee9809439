#!/usr/bin/env python3
"""Checks both ways of installing openapi2mcp, and that what it generates stands alone.

It installs the committed state of this repository from a git URL and from the archive that
`cargo package` makes, and deletes both sources. The two commands must then generate the same
crate, and that crate must build without warnings and list its tools.
"""

import argparse
import json
import shutil
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, build, run

PACKAGE = "openapi2mcp"
SERVER = "installed-mcp"
TOOL = "list_orders"
SPEC = """\
openapi: 3.0.3
info: {title: Installed, version: "1"}
servers: [{url: "http://127.0.0.1:9"}]
paths:
  /orders:
    get: {operationId: listOrders, responses: {"200": {description: The orders.}}}
"""


@dataclass(frozen=True)
class Setup:
    work: Path
    target: Path
    debug: bool


def install(setup: Setup, way: str, *source: str | Path) -> Path:
    print(f"Installing from the {way} source.", flush=True)
    root = setup.work / way
    flags: list[str | Path] = ["--locked", "--root", root, "--target-dir", setup.target]
    if setup.debug:
        flags.append("--debug")
    run("cargo", "install", *source, *flags, cwd=setup.work)
    return root / "bin" / PACKAGE


def install_both_ways(setup: Setup) -> list[Path]:
    with tempfile.TemporaryDirectory(dir=setup.work) as folder:
        sources = Path(folder)
        checkout = sources / "checkout"
        run("git", "clone", "--quiet", ROOT, checkout, cwd=sources)
        from_git = install(setup, "git", "--git", checkout.as_uri(), PACKAGE)

        run("cargo", "package", "--no-verify", "--target-dir", sources, cwd=checkout)
        (archive,) = (sources / "package").glob("*.crate")
        with tarfile.open(archive) as contents:
            # Cargo dates these files in the past, so a reused target folder would look fresh.
            for member in contents:
                file = contents.extractfile(member)
                if file is not None:
                    path = sources / member.name
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(file.read())
        shutil.rmtree(checkout)
        return [from_git, install(setup, "archive", "--path", sources / archive.stem)]


def generate(generator: Path, crate: Path) -> dict[Path, bytes]:
    run(generator, "generate", "api.yaml", "--out", crate, cwd=crate.parent)
    files = (path for path in crate.rglob("*") if path.is_file())
    return {path.relative_to(crate): path.read_bytes() for path in files}


def check_stands_alone(crate: Path) -> None:
    metadata = run("cargo", "metadata", "--quiet", "--locked", "--format-version=1", cwd=crate)
    for package in json.loads(metadata)["packages"]:
        is_inside = Path(package["manifest_path"]).resolve().is_relative_to(crate)
        if not is_inside and not str(package["source"]).startswith("registry+"):
            sys.exit(f"{package['name']} is neither in the crate nor in the registry")

    if TOOL not in run(build(crate, SERVER), "list"):
        sys.exit(f"the server does not list {TOOL}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target-dir", type=Path, help="a target folder for installing")
    parser.add_argument("--debug", action="store_true", help="install debug builds")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        setup = Setup(work, (options.target_dir or work / "target").resolve(), options.debug)
        from_git, from_archive = install_both_ways(setup)
        (work / "api.yaml").write_text(SPEC, encoding="utf-8")
        if generate(from_git, work / "first") != generate(from_archive, work / "second"):
            sys.exit("the two installations generate different crates")
        check_stands_alone(work / "second")
    print("Both installations work, and their output stands alone.")


if __name__ == "__main__":
    main()
