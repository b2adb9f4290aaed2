"""Saving to bytes, and pickling."""

import copy
import pickle
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import entable

NEXT_ROWS = "INSERT INTO C SELECT random() FROM range(3) RETURNING entity, x"
# The system kills it once it has written part of the file.
DOOMED_SAVE = """
import entable, resource, signal, sys
world = entable.connect(allow_files=True)
world.execute("CREATE COMPONENT C AS SELECT random() AS x FROM range(200000)")
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
world.execute("SAVE ?", sys.argv[1:])
"""
RECORDING = """
import entable, os, resource, signal, sys, time
world = entable.connect(allow_files=True)
world.execute("CREATE COMPONENT C AS SELECT 0 AS n FROM range(100)")
world.execute("CREATE SYSTEM up AS UPDATE C SET n = n + 1; RECORD TO ?", sys.argv[1:])
"""


class SavingTest(unittest.TestCase):
    def setUp(self) -> None:
        self.world = self.enterContext(entable.connect())
        self.world.execute(
            "CREATE COMPONENT C AS SELECT random() AS x FROM range(9); DELETE FROM C WHERE x < 0.5"
        )

    def test_copies_continue_as_the_original_does(self) -> None:
        loaded = entable.connect()
        loaded.load(memoryview(self.world.save()))
        copies = [loaded, pickle.loads(pickle.dumps(self.world)), copy.deepcopy(self.world)]
        expected = self.world.execute(NEXT_ROWS).fetchall()
        for twin in copies:
            self.assertEqual(twin.execute(NEXT_ROWS).fetchall(), expected)

    def test_a_read_only_world_changes_only_by_loading(self) -> None:
        reader = entable.connect(read_only=True)
        reader.load(self.world.save())
        rows = self.world.execute("SELECT x FROM C").fetchall()
        for world in reader, pickle.loads(pickle.dumps(reader)):
            with self.assertRaisesRegex(entable.OperationalError, "read-only"):
                world.execute("DELETE FROM C")
            self.assertEqual(world.execute("SELECT x FROM C").fetchall(), rows)

    def test_a_pickle_keeps_the_options_but_no_transaction(self) -> None:
        world = entable.connect(allow_files=True, autocommit=False)
        world.execute("CREATE COMPONENT C AS SELECT 1 AS n")
        twin = pickle.loads(pickle.dumps(world))
        self.assertFalse(twin.in_transaction)
        twin.execute("DELETE FROM C")
        twin.rollback()
        self.assertEqual(twin.execute("SELECT n FROM C").fetchall(), [(1,)])
        for opened, code in ((twin, "io"), (copy.copy(self.world), "not_allowed")):
            with self.assertRaises(entable.OperationalError) as raised:
                opened.execute("LOAD 'absent.entable'")
            self.assertEqual(raised.exception.code, code)

    def test_what_is_left_out_is_a_warning(self) -> None:
        self.world.execute("SNAPSHOT early")
        with self.assertWarnsRegex(entable.Warning, "early"):
            pickle.dumps(self.world)

    def test_wrong_data_changes_nothing(self) -> None:
        data = self.world.save()
        with self.assertRaisesRegex(entable.DataError, "truncated"):
            self.world.load(data[:-1])
        with self.assertRaises(entable.ProgrammingError):
            self.world.load("w.entable")
        self.assertEqual(self.world.save(), data)

    def test_a_closed_connection_cannot_be_pickled(self) -> None:
        self.world.close()
        with self.assertRaises(entable.InterfaceError):
            pickle.dumps(self.world)

    def test_dying_in_the_middle_of_a_save_leaves_the_old_file(self) -> None:
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "w.entable"
        file.write_bytes(self.world.save())
        done = subprocess.run([sys.executable, "-c", DOOMED_SAVE, file], timeout=60, check=False)
        self.assertEqual(done.returncode, -signal.SIGXFSZ)
        self.assertEqual(file.read_bytes(), self.world.save())
        (temporary,) = file.parent.glob(".entable-*.tmp")
        with self.assertRaisesRegex(entable.DataError, "truncated, after 400000 bytes"):
            self.world.load(temporary.read_bytes())


class ChangesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.world = self.enterContext(entable.connect(allow_files=True))
        self.world.execute("CREATE COMPONENT C AS SELECT i AS n FROM range(3)")
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "run.entable"

    def test_a_patch_replicates_and_is_observed(self) -> None:
        replica, before, told = self.world.fork(), self.world.snapshot(), []
        replica.observe("C", lambda *both: told.append([each.fetchall() for each in both]))
        self.world.execute("DELETE FROM C WHERE n = 1")
        patch = self.world.diff(before)
        replica.apply(patch)
        self.assertEqual(told, [[[], [(entable.Entity(2), 1)]]])
        self.assertEqual(
            [(replica.checksum(),)], self.world.execute("SELECT checksum()").fetchall()
        )
        self.assertRaisesRegex(entable.DataError, "another state", replica.apply, patch)
        self.assertRaises(entable.ProgrammingError, replica.diff, patch)
        self.assertTrue(replica.subscribe("SELECT n FROM C", lambda *_: None).is_incremental)

    def record(self, ending: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-c", RECORDING + ending, self.path]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def opened_tick(self) -> int:
        self.world.execute("LOAD ?", [str(self.path)])
        tick, total = self.world.execute("SELECT current_tick(), sum(n) FROM C").fetchone()
        self.assertEqual(total, 100 * tick)
        return tick

    def test_a_recording_outlives_a_kill(self) -> None:
        ending = "world.execute('TICK 500'); time.sleep(0.5); os.kill(os.getpid(), signal.SIGKILL)"
        self.assertEqual(self.record(ending).returncode, -signal.SIGKILL)
        self.assertEqual(self.opened_tick(), 500)

    def test_a_full_disk_stops_the_recording_and_says_so(self) -> None:
        ending = (
            "resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000)); world.execute('TICK 99999')"
        )
        self.assertIn("the recording has stopped", self.record(ending).stderr)
        with self.assertWarnsRegex(entable.Warning, "last whole moment"):
            self.assertGreater(self.opened_tick(), 10)
