"""Saved worlds on disk: files of old versions, and saves that do not finish."""

import os
import resource
import signal
import subprocess
import time

from command_case import COMMAND, PATIENCE_SECONDS, ROOT, CommandCase, Finished

VERSION_1 = str(ROOT / "tests/saved/version1.entable")
VERSION_2 = str(ROOT / "tests/saved/version2.entable")
OLD_WORLD = "CREATE COMPONENT C AS SELECT 7 AS n; SAVE 'w.entable'"
NEW_WORLD = "CREATE COMPONENT C AS SELECT random() AS n FROM range(200000);"

# What version1.entable holds, and how it goes on.
CONTENT = {
    "SELECT entity, * FROM Ship": [
        "#1,Ada,98,9007199254740993,0.1,-0,true",
        "#6,Hulk,0,,,,",
        '#3,"",100,-1,,,',
        '#2,"Ålesund, a name too long for a cell",49,,NaN,1e+300,false',
    ],
    "SELECT entity, * FROM Turret": ["#7,#1,#2,#3,#4", "#8,#2,,,"],
    "SELECT entity, heat FROM Burning": ["#6,1.5", "#1,1.5"],
    "SELECT count(*), sum(n), count(note), max(entity) FROM Dust": ["65540,2115100,9,#65549"],
    "SELECT handle IS NULL FROM Window": ["true"],
    "SELECT * FROM Likes": ["#1,#2,", "#2,#1,2"],
    "SELECT entity FROM {Docked(#1)}": ["#2"],
    "SELECT *, current_tick() FROM Log": ["8,0,0.15106499,3"],
    "SELECT entity FROM {CHANGED Ship} ORDER BY 1": ["#1", "#2"],
    "SELECT entity FROM removed(Ship)": ["#4", "#5", "#5v1"],
    "SELECT entities FROM sys.archetypes": ["1", "3", "2", "65540", "1", "0"],
    "SELECT source, target FROM sys.edges": ["0,1", "0,2", "0,3"],
    "SELECT value FROM sys.settings WHERE name IN ('history', 'seed')": ["3", "42"],
    "SELECT name, enabled FROM sys.systems": ["Burn,true", "Watch,true", "Dice,false"],
    "INSERT INTO Dust (n) VALUES (1), (2), (3) RETURNING entity": ["#4v1", "#5v2", "#65550"],
    "TICK 2; SELECT hurt, lost FROM Log": ["10,3"],
    "DELETE FROM {Ship} WHERE entity = #2; SELECT entity, aim FROM Turret": ["#7,"],
}


class VersionOneTest(CommandCase):
    def rows(self, sql: str) -> list[str]:
        return self.csv(VERSION_1, stdin=sql).splitlines()[1:]

    def test_its_schema_and_data_are_those_of_its_script(self) -> None:
        queries = """
            SELECT * FROM sys.schema; SELECT * FROM sys.indexes; SELECT * FROM sys.components;
            SELECT entity, * FROM Ship ORDER BY 1; SELECT entity, * FROM Turret ORDER BY 1;
            SELECT * FROM Wreck ORDER BY name; SELECT * FROM Hurt ORDER BY who;
            SELECT * FROM Likes ORDER BY 1, 2; SELECT * FROM Docked; SELECT hurt, lost FROM Log;
            SELECT n, count(*), count(note), min(entity) FROM Dust GROUP BY n ORDER BY n"""
        script = str(ROOT / "tests/saved/version1.sql")
        self.assertEqual(self.csv(VERSION_1, stdin=queries), self.csv(script, "-", stdin=queries))

    def test_its_content(self) -> None:
        for sql, expected in CONTENT.items():
            with self.subTest(sql):
                self.assertEqual(self.rows(sql), expected)

    def test_it_is_known_by_its_content_under_any_name(self) -> None:
        (self.folder / "world.db").write_bytes((ROOT / VERSION_1).read_bytes())
        self.assertEqual(self.csv("world.db", stdin="SELECT current_tick() AS t"), "t\n3\n")

    def test_its_constraints_hold(self) -> None:
        for sql in (
            "INSERT INTO Ship (name) VALUES ('Ada')",
            "UPDATE Ship SET hull = -1",
            "UPDATE Ship SET hull = NULL",
            "UPDATE Turret SET aim = #1",
            "DELETE FROM {Ship} WHERE entity = #3",
        ):
            with self.subTest(sql):
                reply = self.entable(VERSION_1, "--pipe", stdin=f'{{"sql": "{sql}"}}').stdout
                self.assertIn('"constraint"', reply)


class VersionTwoTest(CommandCase):
    def test_it_is_the_world_that_its_script_makes(self) -> None:
        queries = "SELECT * FROM sys.schema; SELECT * FROM sys.labels; SELECT * FROM Pack"
        script = str(ROOT / "tests/saved/version2.sql")
        self.assertEqual(self.csv(VERSION_2, stdin=queries), self.csv(script, "-", stdin=queries))

    def test_its_content(self) -> None:
        self.assertEqual(
            self.csv(VERSION_2, stdin="TICK; SELECT * FROM Wolf ORDER BY mood").splitlines()[1:],
            [
                "0,1,2,idle,,,,,",
                r"3,2,3,hunt,4,5,a label too long for a cell,\xff,\x000102030405060708090a0b0c0dfe",
            ],
        )

    def test_one_with_functions(self) -> None:
        saved = str(ROOT / "tests/saved/version2_functions")
        queries = "SELECT * FROM sys.schema; TICK; SELECT * FROM Wolf"
        rows = self.csv(saved + ".entable", stdin=queries)
        self.assertEqual(rows, self.csv(saved + ".sql", "-", stdin=queries))
        self.assertEqual(rows.splitlines()[-2:], ["1,hunt", "6,idle"])

    def test_its_dump_makes_it_again(self) -> None:
        queries = "SELECT * FROM sys.schema; SELECT * FROM Wolf; SELECT * FROM Pack"
        dump = self.entable(VERSION_2, stdin=".dump").stdout
        self.assertEqual(self.csv(stdin=dump + queries), self.csv(VERSION_2, stdin=queries))


class UnfinishedSaveTest(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.entable("-c", OLD_WORLD)
        self.file = self.folder / "w.entable"
        self.old_bytes = self.file.read_bytes()

    def save_within(self, most_bytes: int) -> Finished:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

        return subprocess.run(
            [COMMAND, "-c", NEW_WORLD + "SAVE 'w.entable'"],
            capture_output=True,
            text=True,
            cwd=self.folder,
            preexec_fn=limit,
            timeout=PATIENCE_SECONDS,
            check=False,
        )

    def test_a_full_disk_leaves_the_old_file_and_nothing_else(self) -> None:
        for most_bytes in (0, 400_000):
            with self.subTest(most_bytes):
                done = self.save_within(most_bytes)
                self.assertEqual(done.returncode, 1)
                self.assertIn("cannot write 'w.entable'", done.stderr)
                self.assertEqual(self.file.read_bytes(), self.old_bytes)
                self.assertEqual(os.listdir(self.folder), ["w.entable"])

    def test_being_killed_leaves_the_old_world_or_the_new(self) -> None:
        process = self.start("-c", NEW_WORLD + "SAVE 'w.entable';" * 2000)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not any(self.folder.glob(".entable-*.tmp")) and time.monotonic() < deadline:
            time.sleep(0.001)
        process.kill()
        self.assertEqual(process.wait(PATIENCE_SECONDS), -signal.SIGKILL)
        count = self.csv("w.entable", stdin="SELECT count(*) AS n FROM C")
        self.assertIn(count, ("n\n1\n", "n\n200000\n"))


class OpeningTest(CommandCase):
    def test_read_only_loads_a_world_and_refuses_changes(self) -> None:
        self.entable("-c", OLD_WORLD)
        self.assertEqual(self.csv("--read-only", "w.entable", "-c", "SELECT n FROM C"), "n\n7\n")
        for change in "DELETE FROM C", "TICK", "LOAD 'w.entable'":
            refused = self.entable("--read-only", "w.entable", "-c", change, status=1)
            self.assertIn("read-only", refused.stderr)
        missing = self.entable("--read-only", "none.entable", status=1)
        self.assertIn("No such file", missing.stderr)

    def test_the_warnings_of_a_load_are_shown(self) -> None:
        past = "CREATE COMPONENT D; SNAPSHOT s; CREATE VIEW V AS SELECT 1 FROM D AS OF SNAPSHOT s"
        self.entable("-c", past, "-c", OLD_WORLD)
        for flags in [], ["--read-only"]:
            self.assertIn("w.entable: warning: ", self.entable(*flags, "w.entable").stderr)
