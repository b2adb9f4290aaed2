"""Fails if one of the given C++ files, named from the root, includes what its layer may not."""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each folder may include besides itself and the public headers.
MAY_USE: dict[str, set[str]] = {
    "include": set(),
    "common": set(),
    "parser": {"common"},
    "storage": {"common"},
    "planner": {"common", "parser", "storage"},
    "engine": {"common", "parser", "storage", "planner"},
    "tools": set(),
    "bench": set(),
    "examples": set(),
    "tests": {"common", "parser", "storage", "planner", "engine"},
}
# The folders inside a layer, lowest first. Each may include those of earlier sets.
ORDER_WITHIN: dict[str, list[set[str]]] = {
    "storage": [{"page"}, {"schema"}, {"index"}, {"state"}, {"write"}],
    "engine": [{"functions", "formats"}, {"exec"}, {"session"}, {"features"}, {"api"}],
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def objection_within(layer: str, folder: str, used: str) -> str | None:
    ranks = {name: rank for rank, names in enumerate(ORDER_WITHIN[layer]) for name in names}
    for name in (folder, used):
        if name not in ranks:
            return f"{layer}/{name} has no place in the order of {layer}/"
    if used != folder and ranks[used] >= ranks[folder]:
        return f"{layer}/{folder}/ may not use {layer}/{used}/"
    return None


def objection(file: str, included: str) -> str | None:
    layer = file.split("/")[0]
    if included.startswith("."):
        included = posixpath.normpath(posixpath.join(posixpath.dirname(file), included))
    used = included.split("/")[0]
    if used in MAY_USE and used != layer and used not in MAY_USE.get(layer, set()):
        return f"{layer}/ may not use {used}/"
    if used == layer and layer in ORDER_WITHIN:
        return objection_within(layer, file.split("/")[1], included.split("/")[1])
    if layer == "include" and "/" in included and used != "entable":
        return "public headers use only the standard library"
    if included.startswith("boost/spirit") and layer != "parser":
        return "Spirit X3 stays inside parser/"
    return None


def includes(file: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(Path(file).read_text(encoding="utf-8").split("\n"), start=1):
        if match := INCLUDE.match(line):
            yield number, match[1]


def headers_with_x3(files: list[str]) -> set[str]:
    """The headers that bring in X3, directly or through one another."""
    headers = {file: {name for _, name in includes(file)} for file in files if file.endswith(".h")}
    found = {name for names in headers.values() for name in names if "boost/spirit" in name}
    while more := {header for header, names in headers.items() if names & found} - found:
        found |= more
    return found


def main(files: list[str]) -> int:
    with_x3 = headers_with_x3(files)
    status = 0
    for file in files:
        for number, included in includes(file):
            reason = objection(file, included)
            if not reason and included in with_x3 and not file.startswith("parser/"):
                reason = "it brings in Spirit X3, which stays inside parser/"
            if reason:
                print(f"{file}:{number}: error: includes {included}, but {reason}")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
