"""Runs Entable beside its peers, checks that their answers agree, and prints a table.

A filter is part of a workload's name, a number of entities (1000, 100k, 10m), or a peer. Naming
peers leaves out the others, except the one that a target needs; `entable` names none of them.
`strategies` is the table of how many circles each way of colliding them fits in a frame.
The exit status is 1 if a workload fails or answers differ. A missed target is only reported.
"""

import argparse
import functools
import json
import math
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from chart import Bar, draw_chart
from targets import MEANS, PEERS, ROWS, Row

# Programs that print figures of their own.
OWN_REPORTS = ("strategies", "game", "outcomes", "changes")
# These take seconds for each run of a large world. Where no target depends on them they run once,
# and past the largest judged size only if they are named.
SLOW_PEERS = ("sqlite", "duckdb")
LARGE = 1_000_000


@dataclass(frozen=True)
class Measured:
    label: str  # "entt:view", or "sqlite" for a contender that has one form
    cost: float
    answer: float


@dataclass(frozen=True)
class Judgement:
    ratio: str = ""
    target: str = ""
    verdict: str = ""
    # If there is a target, and it is set against a peer.
    bar: Bar | None = None
    score: float | None = None


class WorkloadError(Exception):
    pass


@dataclass(frozen=True)
class Programs:
    folder: Path
    seconds: float
    repetitions: int
    rounds: int

    def has(self, contender: str) -> bool:
        return (self.folder / f"bench_{contender}").exists()

    def call(self, contender: str, size: int, *options: str) -> str:
        command = [str(self.folder / f"bench_{contender}"), *options, str(size)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise WorkloadError(f"{contender}: {done.stderr.strip() or done.returncode}")
        return done.stdout


@functools.cache
def workloads_of(programs: Programs, contender: str) -> list[str]:
    listed = programs.call(contender, 1, "--benchmark_list_tests")
    return [name.split("/")[0] for name in listed.split()]


@functools.cache
def measure(programs: Programs, contender: str, workload: str, size: int, _round: int) -> Measured:
    """The median of the repetitions, in a process that runs nothing else."""
    name, _, form = workload.partition(":")
    targeted = any(contender in row.needed_contenders and row.name == name for row in ROWS)
    once = contender in SLOW_PEERS and size >= LARGE and not targeted
    once = once or any(row.takes_seconds and row.name == name for row in ROWS)
    output = programs.call(
        contender,
        size,
        f"--benchmark_filter=^{workload}/",
        f"--benchmark_min_time={programs.seconds}",
        f"--benchmark_repetitions={1 if once else programs.repetitions}",
        "--benchmark_format=json",
    )
    # The aggregates hold NaN when an answer is 0.
    runs = json.loads(output.replace("-NaN", "NaN"))["benchmarks"]
    runs = [run for run in runs if run["run_type"] == "iteration"]
    label = f"{contender}:{form}" if form else contender
    return Measured(label, statistics.median(run["cost"] for run in runs), runs[0]["answer"])


def forms_of(programs: Programs, contender: str, name: str) -> list[tuple[str, str]]:
    if not programs.has(contender):
        return []
    listed = workloads_of(programs, contender)
    return [(contender, form) for form in listed if form.split(":")[0] == name]


def measure_in_turns(programs: Programs, forms: list[tuple[str, str]], size: int) -> list[Measured]:
    """Each one's best round. They take turns, so that a slow spell of the machine favours none."""
    rounds = [[measure(programs, *form, size, i) for form in forms] for i in range(programs.rounds)]
    return [min(tries, key=attrgetter("cost")) for tries in zip(*rounds, strict=True)]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def ratio_text(ratio: float) -> str:
    return f"{number(ratio)}x" if ratio >= 1 else f"1/{number(1 / ratio)}"


def judge(row: Row, size: int, ours: float, others: list[Measured]) -> Judgement:
    limit = row.limit_at(size)
    if row.against is None:
        if limit is None:
            return Judgement()
        return Judgement("", f"<= {limit:g}", "met" if ours <= limit else "MISSED")

    contender = row.against
    costs = [m.cost for m in others if contender in (m.label, m.label.split(":")[0])]
    if not costs:
        return Judgement(verdict=f"no {contender}")
    score = ours / min(costs)
    ratio = f"{ratio_text(score)} {contender}"
    if limit is None:
        return Judgement(ratio, score=score)
    bar = Bar(row.name, size, contender, score, limit) if contender != "entable" else None
    verdict = "met" if score <= limit else "MISSED"
    return Judgement(ratio, f"<= {ratio_text(limit)}", verdict, bar, score)


def print_line(size: str, ours: str, ratio: str, target: str, verdict: str, others: str) -> None:
    print(f"{size:>12}  {ours:>8}  {ratio:<20}{target:<11}{verdict:<11}{others}", flush=True)


def report(programs: Programs, row: Row, size: int, named_peers: list[str]) -> Judgement:
    """Prints one line of the table."""
    our_forms = forms_of(programs, "entable", row.name)
    peers = named_peers or [peer for peer in PEERS if size <= LARGE or peer not in SLOW_PEERS]
    contenders = [peer for peer in PEERS if peer in row.needed_contenders or peer in peers]
    other_forms = [
        form
        for contender in (["entable"] if "entable" in row.needed_contenders else contenders)
        for form in forms_of(programs, contender, row.beside or row.name)
    ]
    everyone = measure_in_turns(programs, our_forms + other_forms, size)
    ours, others = everyone[: len(our_forms)], everyone[len(our_forms) :]
    if not all(math.isclose(m.answer, everyone[0].answer, rel_tol=row.tolerance) for m in everyone):
        answers = ", ".join(f"{m.label} {m.answer!r}" for m in everyone)
        raise WorkloadError(f"the answers differ: {answers}")
    judged = judge(row, size, ours[0].cost, others) if ours else Judgement()
    cost = number(ours[0].cost) if ours else "-"
    costs = "  ".join(f"{m.label} {number(m.cost)}" for m in others)
    print_line(f"{size:,}", cost, judged.ratio, judged.target, judged.verdict, costs)
    return judged


def report_means(scores: dict[tuple[str, int], dict[str, float]]) -> list[str]:
    """Prints a line for each set and size of which every row was measured. Gives the verdicts."""
    verdicts = []
    for mean, limits in MEANS.items():
        rows = [row for row in ROWS if row.mean == mean]
        count, peer = len(rows), rows[0].against
        sizes = [size for size in limits if len(scores.get((mean, size), {})) == count]
        if sizes:
            print(f"{mean} (geometric mean of {count} rows)")
        for size in sizes:
            by_name = scores[mean, size]
            score = statistics.geometric_mean(by_name.values())
            worst = max(by_name, key=by_name.__getitem__)
            verdicts.append("met" if score <= limits[size] else "MISSED")
            target = f"<= {ratio_text(limits[size])}"
            others = f"worst: {worst} {ratio_text(by_name[worst])}"
            print_line(f"{size:,}", "", f"{ratio_text(score)} {peer}", target, verdicts[-1], others)
    return verdicts


def read_size(word: str) -> int | None:
    match = re.fullmatch(r"([1-9][\d,_]*)([km]?)", word.lower())
    if not match:
        return None
    return int(re.sub("[,_]", "", match[1])) * {"": 1, "k": 1_000, "m": 1_000_000}[match[2]]


def rows_named(word: str) -> list[Row]:
    return [row for row in ROWS if row.name == word] or [row for row in ROWS if word in row.name]


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="Workloads: " + ", ".join([*(r.name for r in ROWS), *OWN_REPORTS]),
    )
    parser.add_argument("filters", nargs="*", metavar="FILTER")
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--seconds", type=float, default=0.03, help="least time for a repetition")
    parser.add_argument("--repetitions", type=int, default=3, help="how many give the median")
    parser.add_argument("--rounds", type=int, default=1, help="the best of so many medians counts")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="also draw the ratios to peers")
    options = parser.parse_intermixed_args()

    sizes = [size for word in options.filters if (size := read_size(word))]
    peers = [word for word in options.filters if word in ("entable", *PEERS)]
    names = [word for word in options.filters if word not in peers and not read_size(word)]
    for name in names:
        if name not in OWN_REPORTS and not rows_named(name):
            parser.error(f"{name} is not a workload, a size or a peer; see --help")
    rows = [row for name in names for row in rows_named(name)] if names else list(ROWS)

    rounds = max(options.rounds, 1)
    programs = Programs(options.programs, options.seconds, options.repetitions, rounds)
    for contender in ("entable", *PEERS):
        if not programs.has(contender):
            print(f"{contender} is missing")
    if rows:
        print_line("entities", "entable", "ratio", "target", "verdict", "others")
    verdicts = []
    bars = {}  # for each row, that of its last size up to LARGE
    scores: dict[tuple[str, int], dict[str, float]] = {}
    for row in rows:
        print(f"{row.name} ({row.unit})")
        for size in sizes or row.shown_sizes:
            try:
                judged = report(programs, row, size, peers)
            except WorkloadError as error:
                print_line(f"{size:,}", "-", "", "", "FAILED", str(error))
                judged = Judgement(verdict="FAILED")
            verdicts.append(judged.verdict)
            if row.mean and judged.score:
                scores.setdefault((row.mean, size), {})[row.name] = judged.score
            if judged.bar and (size <= LARGE or row.name not in bars):
                bars[row.name] = judged.bar
    verdicts += report_means(scores)
    if options.chart:
        options.chart.write_text(draw_chart(list(bars.values())), encoding="utf-8")
    for name in OWN_REPORTS:
        if name in names or not options.filters:
            print(flush=True)
            if subprocess.run([programs.folder / f"bench_{name}"], check=False).returncode != 0:
                verdicts.append("FAILED")
    met, missed, failed = (verdicts.count(verdict) for verdict in ("met", "MISSED", "FAILED"))
    print(f"\n{met} targets met, {missed} missed; {failed} lines failed or had answers that differ")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
