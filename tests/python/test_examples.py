"""The manual's Python, and the Dask example."""

import contextlib
import doctest
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import duckdb

ROOT = Path(__file__).resolve().parents[2]


class Examples(unittest.TestCase):
    def test_the_manual(self) -> None:
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        pages = [page for page in (ROOT / "docs").glob("*.md") if "```pycon" in page.read_text()]
        self.assertGreater(len(pages), 1)
        for page in pages:
            outcome = doctest.testfile(str(page), module_relative=False)
            self.assertEqual(outcome.failed, 0, page)
            self.assertGreater(outcome.attempted, 10 if page.name == "python.md" else 0, page)

    def test_the_sweep_on_a_local_cluster(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        command = [sys.executable, "-B", ROOT / "examples" / "sweep.py", folder]
        printed = subprocess.check_output(command, text=True, timeout=300)
        self.assertEqual(printed.count("highest"), 4)
        files = duckdb.read_parquet(f"{folder}/*/*/state.parquet", hive_partitioning=True)
        sizes = files.aggregate("run, tick, count(DISTINCT entity)").order("run, tick").fetchall()
        self.assertEqual(sizes, [(run, tick, 1000) for run in range(4) for tick in (10, 20, 30)])

        # Without drag, ten ticks take one second's gravity off every speed.
        drops = files.filter("drag = 0").aggregate(
            "gravity, round(avg(speed) FILTER (tick = 10) - avg(speed) FILTER (tick = 20), 6)",
            "gravity",
        )
        self.assertEqual(sorted(drops.fetchall()), [(1.6, 1.6), (9.8, 9.8)])
