"""Connections and cursors, with nothing but the standard library."""

import signal
import subprocess
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import entable

ENDLESS = "SELECT sum(i % 7) FROM range(1000000000000000)"


class WorldCase(unittest.TestCase):
    def setUp(self) -> None:
        self.world = self.enterContext(entable.connect())
        self.world.execute("CREATE COMPONENT Health (hp INT CHECK (hp >= 0))")

    def rows(self, sql: str, parameters: object = None) -> list:
        return self.world.execute(sql, parameters).fetchall()

    def points(self) -> list:
        return [hp for (hp,) in self.rows("SELECT hp FROM Health ORDER BY hp")]


class Statements(WorldCase):
    def test_values_come_back_as_they_went_in(self) -> None:
        values = (None, True, -(2**63), 0.1, "", "größer als zwölf\0'", entable.Entity(12, 3))
        (row,) = self.rows("SELECT ?, ?, ?, ?, ?, ?, ?", values)
        self.assertEqual(repr(row), repr(values))
        self.assertEqual(self.rows("SELECT :e::TEXT", {"e": values[-1]}), [(str(values[-1]),)])

    def test_bad_parameters_and_text_are_refused(self) -> None:
        for parameters in ([], [1, 2], "a", {1}, 1, [object()], ["\ud800"], {1: 1}, {"other": 1}):
            with self.subTest(ascii(parameters)), self.assertRaises(entable.ProgrammingError):
                self.rows("SELECT :a", parameters)
        self.assertRaises(entable.DataError, self.rows, "SELECT ?", [2**63])
        self.assertRaises(entable.ProgrammingError, self.rows, "DELETE FROM Health\0 WHERE false")
        self.assertRaises(entable.ProgrammingError, self.rows, None)

    def test_fetching_in_pieces_gives_each_row_once(self) -> None:
        cursor = self.world.execute(
            "SELECT i::INT AS n, nullif(i % 3 = 0, i % 5 = 0), 'é' || nullif(i % 9, 4), i::FLOAT "
            "FROM range(5000)"
        )
        self.assertEqual((cursor.rowcount, cursor.description[0][:2]), (5000, ("n", "INT")))
        rows = [cursor.fetchone(), *cursor.fetchmany(), *cursor.fetchmany(1501), next(cursor)]
        rows += cursor.fetchall()
        flags = [None if (i % 3 == 0) == (i % 5 == 0) else i % 3 == 0 for i in range(5000)]
        texts = [None if i % 9 == 4 else f"é{i % 9}" for i in range(5000)]
        self.assertEqual(rows, list(zip(range(5000), flags, texts, range(5000), strict=True)))
        self.assertEqual((cursor.fetchone(), cursor.fetchall()), (None, []))

    def test_a_write_has_a_count_and_no_table(self) -> None:
        cursor = self.world.cursor()
        self.assertEqual(cursor.rowcount, -1)
        self.assertRaises(entable.InterfaceError, cursor.fetchone)
        cursor.execute("INSERT INTO Health VALUES (1), (2)")
        self.assertEqual((cursor.rowcount, cursor.description, cursor.fetchall()), (2, None, []))

    def test_errors_and_warnings_have_their_classes(self) -> None:
        for sql, kind, code in [
            ("SELEC 1", entable.ProgrammingError, "syntax"),
            ("INSERT INTO Health VALUES (-1)", entable.IntegrityError, "constraint"),
            ("SELECT 'x'::INT", entable.DataError, "invalid_cast"),
            ("SELECT * FROM 'a.csv'", entable.OperationalError, "not_allowed"),
        ]:
            with self.subTest(sql), self.assertRaises(kind) as caught:
                self.rows(sql)
            self.assertEqual((caught.exception.code, caught.exception.line), (code, 1))
        with self.assertWarns(entable.Warning) as warned:
            self.rows("CREATE COMPONENT Mana (mp INT); SELECT * FROM Health, Mana")
        self.assertEqual(warned.filename, __file__)

    def test_html_is_escaped_and_cut(self) -> None:
        cursor = self.world.execute("""SELECT '<b>&' AS "<u>", 0.1::FLOAT FROM range(60)""")
        page = cursor._repr_html_()
        self.assertEqual(page.count("<td>&lt;b&gt;&amp;</td><td>0.1</td>"), 50)
        self.assertIn("&lt;u&gt;", page)
        self.assertIn("60 rows", page)
        self.assertEqual(len(cursor.fetchall()), 60)

    def test_use_after_close_is_an_error_but_rows_stay(self) -> None:
        world, cursor = self.world, self.world.execute("SELECT 1")
        world.close()
        for use in (world.cursor, world.commit, world.rollback, world.cancel, self.points):
            self.assertRaises(entable.InterfaceError, use)
        self.assertEqual(cursor.fetchall(), [(1,)])
        cursor.close()
        for use in (cursor.fetchall, cursor.__arrow_c_stream__, lambda: cursor.execute("")):
            self.assertRaises(entable.InterfaceError, use)


class Transactions(WorldCase):
    def test_executemany_is_all_or_nothing(self) -> None:
        with self.assertRaises(entable.IntegrityError):
            self.world.executemany("INSERT INTO Health VALUES (?)", [[1], [-1]])
        self.assertEqual((self.points(), self.world.in_transaction), ([], False))

    def test_blocks_nest(self) -> None:
        with self.world.transaction():
            self.rows("INSERT INTO Health VALUES (1)")
            with self.assertRaises(KeyError), self.world.transaction():
                self.rows("INSERT INTO Health VALUES (2)")
                raise KeyError
        self.assertEqual((self.points(), self.world.in_transaction), ([1], False))

    def test_without_autocommit_changes_wait_for_commit(self) -> None:
        self.world = self.enterContext(entable.connect(autocommit=False))
        self.rows("CREATE COMPONENT Health (hp INT); INSERT INTO Health VALUES (1)")
        self.world.commit()
        self.world.executemany("INSERT INTO Health VALUES (?)", [[2]])
        self.world.rollback()
        self.assertEqual(self.points(), [1])

    def test_without_autocommit_a_block_commits_nothing(self) -> None:
        self.world = self.enterContext(entable.connect(autocommit=False))
        self.rows("CREATE COMPONENT Health (hp INT)")
        self.world.commit()
        with self.world.transaction():
            self.rows("INSERT INTO Health VALUES (1)")
        self.world.rollback()
        self.assertEqual(self.points(), [])

    def test_a_block_cannot_be_committed_from_inside(self) -> None:
        with self.assertRaises(entable.OperationalError), self.world.transaction():
            self.rows("INSERT INTO Health VALUES (1)")
            self.world.commit()
        self.assertEqual(self.points(), [])


class Threads(WorldCase):
    def test_threads_take_turns(self) -> None:
        def add_one(_: int) -> None:
            with self.world.transaction():
                self.rows("UPDATE Health SET hp = ?", [self.points()[0] + 1])

        self.rows("INSERT INTO Health VALUES (0)")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(add_one, range(200)))
        self.assertEqual(self.points(), [200])

    def test_another_thread_cancels(self) -> None:
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self.rows, ENDLESS)
            while not running.done():
                self.world.cancel()
                time.sleep(0.01)
        self.assertEqual(running.exception().code, "cancelled")

    def test_ctrl_c_cancels_and_keeps_the_world(self) -> None:
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, previous)
        timer = threading.Timer(1, signal.raise_signal, [signal.SIGINT])
        with self.assertRaises(KeyboardInterrupt):
            timer.start()
            self.rows(f"INSERT INTO Health {ENDLESS}")
        self.assertEqual(self.points(), [])

    def test_exit_with_everything_open_is_quiet(self) -> None:
        script = (
            "import entable; cursor = entable.connect().execute('SELECT 1');"
            "cursor.fetchone(); capsule = cursor.__arrow_c_stream__()"
        )
        ended = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True)
        self.assertEqual((ended.returncode, ended.stderr), (0, b""))
