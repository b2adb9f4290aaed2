"""Functions, systems, subscriptions, progress, and NumPy columns on their way in."""

import contextlib
import gc
import io
import subprocess
import sys
import time
import unittest
import weakref

import entable
import numpy as np


class WorldCase(unittest.TestCase):
    def setUp(self) -> None:
        self.world = self.enterContext(entable.connect())
        self.world.execute(
            "CREATE COMPONENT C (n INT, x DOUBLE, name TEXT, ok BOOL);"
            "INSERT INTO C SELECT i, i / 2.0, nullif('c' || i, 'c1'), i % 2 = 0 FROM range(3)"
        )

    def rows(self, sql, parameters=None):
        return self.world.execute(sql, parameters).fetchall()


class FunctionTest(WorldCase):
    def test_is_called_once_a_batch(self) -> None:
        sizes = []

        def twice(x):
            sizes.append(len(x))
            return 2 * x

        self.world.create_function("twice", twice, ["BIGINT"], "BIGINT")
        self.assertEqual(self.rows("SELECT sum(twice(i)) FROM range(10000)"), [(9999 * 10000,)])
        self.assertEqual(sizes, [4096, 4096, 1808])

    def test_sees_only_rows_that_are_wanted_and_not_null(self) -> None:
        seen = []

        def shout(names):
            seen.extend(names)
            return [None if name == "c0" else name.upper() + "é\0" for name in names]

        self.world.create_function("shout", shout, ["text"], "text")
        self.assertEqual(self.rows("SELECT shout(name) FROM C"), [(None,), (None,), ("C2é\0",)])
        self.rows("SELECT CASE WHEN n = 2 THEN shout(name) END FROM C")
        self.assertEqual(seen, ["c0", "c2", "c2"])

    def test_results_of_each_kind(self) -> None:
        for result, function, expected in [
            ("BOOL", lambda n: n > 0, [False, True, True]),
            ("FLOAT", lambda n: n / 2, [0, 0.5, 1]),
            ("INT", lambda n: 7, [7, 7, 7]),
            ("INT", lambda n: None, [None, None, None]),
            ("DOUBLE", lambda n: np.ma.masked_equal(n, 1), [0, None, 2]),
            ("BIGINT", lambda n: [1, None, 2**40], [1, None, 2**40]),
            ("BLOB", lambda n: [b"\0" * k for k in n], [b"", b"\0", b"\0\0"]),
            ("ENTITY", lambda n: n.astype("uint64") << 32, [entable.Entity(k) for k in range(3)]),
        ]:
            self.world.create_function("f", function, ["INT"], result)
            self.assertEqual([row[0] for row in self.rows("SELECT f(n) FROM C")], expected)

    def test_a_wrong_result_undoes_the_statement(self) -> None:
        for function, words in [
            (lambda n: n / 2, "gave float64 for INT"),
            (lambda n: n.astype("int64") << 40, "gave 1099511627776 for INT"),
            (lambda n: n[:2], r"shape \(2,\) for 3 rows"),
            (lambda n: {}["key"], "KeyError: 'key'"),
        ]:
            self.world.create_function("f", function, ["INT"], "INT")
            with self.assertRaisesRegex(entable.OperationalError, words) as raised:
                self.world.execute("UPDATE C SET n = f(n)")
            self.assertIsNotNone(raised.exception.__cause__)
        self.assertEqual(self.rows("SELECT n FROM C"), [(0,), (1,), (2,)])

    def test_a_pure_one_runs_on_threads(self) -> None:
        self.world.execute("SET threads = 2; INSERT INTO C (n) SELECT i FROM range(300000)")
        self.world.create_function("root", np.sqrt, ["DOUBLE"], "DOUBLE", pure=True)
        self.assertEqual(self.rows("SELECT count(*) FROM C WHERE root(n) <> sqrt(n)"), [(0,)])

    def test_cannot_use_its_world(self) -> None:
        self.world.create_function("f", lambda: self.rows("SELECT 1"), [], "INT")
        with self.assertRaisesRegex(entable.Error, "in use"):
            self.rows("SELECT f()")

    def test_is_kept_while_a_fork_has_it(self) -> None:
        def one():
            return 1

        self.world.create_function("one", one, [], "INT")
        alive, fork = weakref.ref(one), self.world.fork()
        del one
        self.world.close()
        self.assertEqual(fork.execute("SELECT one()").fetchall(), [(1,)])
        fork.close()
        gc.collect()
        self.assertIsNone(alive())

    def test_bad_arguments(self) -> None:
        for arguments in [(3, [], "INT"), (abs, ["DATE"], "INT"), (abs, [], float)]:
            with self.assertRaises(entable.ProgrammingError):
                self.world.create_function("f", *arguments)

    def test_python_ends_cleanly_with_callbacks_in_place(self) -> None:
        program = (
            "import entable; w = entable.connect(progress=True); w.add_system('s', print);"
            "w.create_function('f', abs, ['INT'], 'INT'); w.subscribe('SELECT 1', lambda *_: w)"
        )
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
        self.assertEqual(done.stderr, b"")


class SystemTest(WorldCase):
    def test_runs_in_its_place_and_in_forks(self) -> None:
        def double(world):
            columns = world.execute("SELECT entity, n FROM C").fetchnumpy()
            columns["n"] *= 2
            world.update("C", columns)
            world.executemany("UPDATE C SET x = x + ?", [(1,), (2,)])

        self.world.execute("CREATE SYSTEM more AS UPDATE C SET n = n + 1")
        self.world.add_system("double", double, before="more")
        fork = self.world.fork()
        fork.execute("TICK 2")
        self.assertEqual(fork.execute("SELECT n, x FROM C").fetchall(), [(3, 6), (7, 6.5), (11, 7)])
        self.assertEqual(self.rows("SELECT sum(n) FROM C"), [(3,)])

    def test_an_exception_fails_the_tick(self) -> None:
        kept = []

        def fail(world):
            kept.append(world)
            world.execute("DELETE FROM C")
            raise kept[0]

        self.world.execute("SET history = 1")
        self.world.add_system("fail", fail)
        kept.append(ZeroDivisionError("none left"))
        with self.assertRaisesRegex(entable.OperationalError, "none left") as raised:
            self.world.execute("TICK")
        self.assertIs(raised.exception.__cause__, kept[0])
        kept[0] = KeyboardInterrupt()
        self.assertRaises(KeyboardInterrupt, self.world.execute, "TICK")
        self.assertEqual(self.rows("SELECT count(*), current_tick() FROM C"), [(3, 0)])
        self.assertRaises(entable.InterfaceError, kept[1].execute, "SELECT 1")

    def test_a_long_tick_shows_a_bar_and_clears_it(self) -> None:
        shown = io.StringIO()
        with entable.connect(progress=True) as world, contextlib.redirect_stderr(shown):
            world.execute("TICK 5")
            self.assertEqual(shown.getvalue(), "")
            world.add_system("wait", lambda _: time.sleep(0.3))
            world.execute("TICK 6")
        self.assertRegex(shown.getvalue(), r"ticking \[#{25}-{5}\] 5 of 6\r\r +\r$")


class SubscriptionTest(WorldCase):
    def test_tells_of_rows_until_it_is_closed(self) -> None:
        told = []
        sql = "SELECT n FROM C WHERE n > ?"
        with self.world.subscribe(sql, lambda *both: told.append(both), [1]):
            self.world.execute("UPDATE C SET n = 5 WHERE n = 2")
        self.world.execute("DELETE FROM C")
        rows = [(entered.fetchall(), left.fetchall()) for entered, left in told]
        self.assertEqual(rows, [([(2,)], []), ([(5,)], [(2,)])])

    def test_goes_on_unheld_and_may_query(self) -> None:
        totals = []
        self.world.subscribe(
            "SELECT n FROM C", lambda *_: totals.extend(self.rows("SELECT sum(n) FROM C"))
        )
        gc.collect()
        self.world.execute("UPDATE C SET n = n * 2")
        self.assertEqual(totals, [(3,), (6,)])

    def test_keeps_a_failure(self) -> None:
        subscription = self.world.subscribe(
            "SELECT n FROM C", lambda _, left: 1 / (1 - left.rowcount)
        )
        subscription.check()
        self.world.execute("DELETE FROM C WHERE n = 0")
        self.assertRaisesRegex(entable.Error, "ZeroDivisionError", subscription.check)


class ColumnsTest(WorldCase):
    def test_what_was_fetched_goes_back(self) -> None:
        self.world.execute("INSERT INTO C DEFAULT VALUES")
        before = self.rows("SELECT * FROM C")
        columns = self.world.execute("SELECT entity, * FROM C").fetchnumpy()
        self.world.execute("UPDATE C SET n = 9, x = 9, name = 'x', ok = true")
        backwards = {name: values[::-1] for name, values in columns.items()}
        self.assertEqual(self.world.update("C", backwards), 4)
        self.assertEqual(self.rows("SELECT * FROM C"), before)

    def test_passes_over_entities_that_do_not_match(self) -> None:
        self.world.execute('CREATE COMPONENT "a b" (n INT); UPDATE C ADD "a b" WHERE n = 1')
        ids = [row[0] for row in self.rows("SELECT entity FROM C ORDER BY n")]
        columns = {"entity": ids, "C.n": [7, 8, 9], "a b.n": [None, 1, 2]}
        self.assertEqual(self.world.update('{C, "a b"}', columns), 1)
        self.assertEqual(self.rows('SELECT C.n, "a b".n FROM {C, "a b"}'), [(8, 1)])

    def test_creates_and_inserts(self) -> None:
        self.world.create("D", {"a": np.arange(2, dtype=">i2"), "b": np.array(["é", ""])})
        self.world.insert("D", {"b": ["z"]})
        self.assertEqual(self.rows("SELECT * FROM D"), [(0, "é"), (1, ""), (None, "z")])

    def test_refusals_change_nothing(self) -> None:
        first = self.rows("SELECT entity FROM C")[0][0]
        for columns, words in [
            ({"n": [1]}, "column named entity"),
            ({"entity": [first]}, "one for a field"),
            ({"entity": [first], "n": [1, 2]}, "differ in length"),
            ({"entity": [first], "m": [1]}, "no field m"),
            ({"entity": [first], "n": [[1]]}, "shape"),
            ({"entity": [first], "n": [2**40]}, "out of range"),
            ({"entity": [first], "n": [1j]}, "complex"),
            ({"entity": [first, first], "n": [1, 2]}, "#1"),
        ]:
            with self.assertRaisesRegex(entable.Error, words):
                self.world.update("C", columns)
        self.assertEqual(self.rows("SELECT n FROM C"), [(0,), (1,), (2,)])
