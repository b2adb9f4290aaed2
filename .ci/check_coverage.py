"""Reads an LCOV report, prints the share of lines run in each layer, and fails if it is too low."""

import sys
from collections import Counter
from pathlib import Path

LEAST_SHARE = 0.9
ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    lines: Counter[str] = Counter()
    run: Counter[str] = Counter()
    layer = ""
    for record in sys.stdin:
        kind, _, value = record.strip().partition(":")
        if kind == "SF":
            layer = Path(value).resolve().relative_to(ROOT).parts[0]
        elif kind == "DA":
            lines[layer] += 1
            run[layer] += value.split(",")[1] != "0"
    rows = [(name, run[name], lines[name]) for name in sorted(lines)]
    for name, covered, total in [*rows, ("library", run.total(), lines.total())]:
        print(f"{name:8} {covered:6} of {total:6} lines  {covered / total:.1%}")
    return 0 if run.total() >= LEAST_SHARE * lines.total() else 1


if __name__ == "__main__":
    sys.exit(main())
