"""Arguments, scripts, dot commands, errors and exit statuses."""

import os
import subprocess

from command_case import COMMAND, PATIENCE_SECONDS, ROOT, CommandCase


class ArgumentsTest(CommandCase):
    def test_files_and_commands_run_in_the_order_given(self) -> None:
        two, four = self.write("2.sql", "SELECT 2 AS n;"), self.write("4.sql", "SELECT 4 AS n")
        arguments = ["-c", "SELECT 1 AS n", two, "-c", "-- three\nSELECT 3 AS n", four, "-"]
        self.assertEqual(self.csv(*arguments, stdin="SELECT 5 AS n").split()[1::2], list("12345"))

    def test_standard_input_is_read_only_when_nothing_else_runs(self) -> None:
        self.assertEqual(self.csv(stdin="SELECT 1 AS a"), "a\n1\n")
        self.assertEqual(self.csv("-c", "", stdin="SELECT 1 AS a"), "")
        self.assertEqual(self.csv("-i", "-c", "", stdin="SELECT 1 AS a"), "a\n1\n")

    def test_every_core_is_used(self) -> None:
        threads = self.csv("-c", "SELECT value FROM sys.settings WHERE name = 'threads'")
        self.assertEqual(threads, f"value\n{min(os.cpu_count() or 1, 256)}\n")

    def test_help_and_version(self) -> None:
        self.assertIn("--pipe", self.entable("--help").stdout)
        self.assertRegex(self.entable("--version").stdout, r"^entable \d+\.\d+\.\d+\n$")

    def test_bad_usage_runs_nothing(self) -> None:
        for bad in (["--nope"], ["-c"], ["--format", "xml"], ["--pipe", "-i"]):
            with self.subTest(bad):
                done = self.entable("-c", "SELECT 1", *bad, status=2)
                self.assertEqual(done.stdout, "")
                self.assertIn("--help", done.stderr)

    def test_a_file_that_cannot_be_read_is_named(self) -> None:
        for name in ("absent.sql", "absent.entable", "."):
            with self.subTest(name):
                self.assertTrue(self.entable(name, status=1).stderr.startswith(f"{name}: error: "))

    def test_a_world_is_loaded_whatever_its_name(self) -> None:
        self.entable(
            "-c", "CREATE COMPONENT C (n INT); INSERT INTO C VALUES (7); SAVE 'it''s; --.entable'"
        )
        self.assertEqual(self.csv("it's; --.entable", stdin="SELECT n FROM C"), "n\n7\n")

    def test_every_example_runs(self) -> None:
        examples = sorted((ROOT / "examples").glob("*.sql"))
        self.assertTrue(examples)
        for example in examples:
            with self.subTest(example.name):
                done = self.entable(str(example))
                self.assertNotEqual(done.stdout, "")
                self.assertEqual(done.stderr, "")


class ScriptTest(CommandCase):
    def test_the_first_error_ends_the_run_and_shows_its_place(self) -> None:
        script = "SELECT 1 AS a;\n.timer off\n\n-- note\nSELECT\n  'é', nope;\nSELECT 2 AS b;\n"
        done = self.entable("--format=csv", self.write("s.sql", script), "-c", "SELECT 3", status=1)
        self.assertEqual(done.stdout, "a\n1\n")
        lines = done.stderr.split("\n")
        self.assertRegex(lines[0], r"^s\.sql:6:8: error: .*nope")
        self.assertEqual(lines[1], " 6 |   'é', nope;")
        self.assertEqual(lines[2].index("^"), lines[1].index("nope"))

    def test_an_error_gives_its_hint(self) -> None:
        done = self.entable("-c", "CREATE COMPONENT Position; SELECT 1 FROM Postion", status=1)
        self.assertRegex(done.stderr, r"(?s)^<command>:1:42: error: .*\nhint: .*Position")

    def test_an_error_cannot_drive_the_terminal(self) -> None:
        self.assertNotIn("\x1b", self.entable("-c", 'SELECT 1 FROM "\x1b[2J"', status=1).stderr)

    def test_a_warning_goes_to_standard_error(self) -> None:
        sql = "CREATE COMPONENT A (x INT); CREATE COMPONENT B (y INT); SELECT x, y FROM A, B"
        done = self.entable("--format", "csv", "-c", sql)
        self.assertEqual(done.stdout, "x,y\n")
        self.assertRegex(done.stderr, r"warning: .*\{A, B\}")

    def test_a_script_from_windows(self) -> None:
        script = self.write("w.sql", "\ufeff.format csv\r\nSELECT 1 AS a;\r\n")
        self.assertEqual(self.entable(script).stdout, "a\n1\n")

    def test_a_long_statement_with_semicolons_in_its_text(self) -> None:
        rows = ",\n".join(["('a;')"] * 20_000)
        script = f"CREATE COMPONENT C (t TEXT);\nINSERT INTO C VALUES\n{rows};\n"
        self.assertEqual(self.csv(stdin=script + "SELECT count(*) AS n FROM C"), "n\n20000\n")

    def test_piped_statements_are_answered_as_they_arrive(self) -> None:
        process = self.start("--format", "json")
        assert process.stdin and process.stdout
        process.stdin.write(b"SELECT 'a long text; with a semicolon' AS t\n;\n")
        process.stdin.flush()
        self.assertEqual(process.stdout.readline(), b'[{"t": "a long text; with a semicolon"}]\n')

    def test_a_reader_that_leaves_ends_the_run_quietly(self) -> None:
        process = self.start("--format", "csv", "-c", "SELECT i FROM range(100000)")
        assert process.stdout and process.stderr
        process.stdout.close()
        self.assertEqual(process.stderr.read(), b"")
        self.assertEqual(process.wait(PATIENCE_SECONDS), 141)

    def test_a_full_disk_is_an_error(self) -> None:
        with open("/dev/full", "w") as full:
            done = subprocess.run(
                [COMMAND, "-c", "SELECT 1"], stdout=full, stderr=subprocess.PIPE, check=False
            )
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"cannot write", done.stderr)


class DotCommandTest(CommandCase):
    def test_help_lists_every_command(self) -> None:
        listed = self.entable("-c", ".help").stdout
        for name in (".check", ".dump", ".format", ".help", ".quit", ".read", ".schema", ".timer"):
            self.assertIn(name, listed)

    def test_check_passes_a_sound_world(self) -> None:
        script = "CREATE COMPONENT C (n INT UNIQUE); INSERT INTO C VALUES (1), (2);\n.check\n"
        self.assertEqual(self.csv(stdin=script), "ok\n")

    def test_a_dot_inside_a_statement_is_sql(self) -> None:
        self.assertEqual(self.csv(stdin="SELECT 'a;\n.quit\n' AS t;"), 't\n"a;\n.quit\n"\n')

    def test_quit_ends_everything(self) -> None:
        inner = self.write("a b.sql", "SELECT 1 AS a;\n.quit\nnonsense;")
        self.assertEqual(self.csv("-c", f".read '{inner}'\nnonsense;", "-c", "nonsense"), "a\n1\n")

    def test_schema_recreates_the_world(self) -> None:
        create = "CREATE COMPONENT Zed (x INT DEFAULT 3); CREATE COMPONENT Abe (t TEXT);"
        schema = self.csv("-c", create, "-c", ".schema")
        self.assertRegex(schema, r"(?s)Zed.*;\n.*Abe.*;\n$")
        self.assertEqual(self.csv("-c", schema, "-c", ".schema"), schema)
        self.assertRegex(self.csv("-c", create, "-c", ".schema abe"), r"^CREATE \w+ Abe[^;]*;\n$")

    def test_timer_leaves_the_results_alone(self) -> None:
        done = self.entable(
            stdin=".format csv\n.timer on\nSELECT 1 AS a;\n.timer off\nSELECT 2 AS b;"
        )
        self.assertEqual(done.stdout, "a\n1\nb\n2\n")
        self.assertRegex(done.stderr, r"^time: [\d.]+ ms\n$")

    def test_mistakes_name_their_line(self) -> None:
        for line in (
            ".nope",
            ".timer",
            ".format xml",
            ".read",
            ".read absent",
            ".schema X",
            ".quit 1",
        ):
            with self.subTest(line):
                self.assertIn(
                    "<stdin>:2:1: error: ", self.entable(stdin="\n" + line, status=1).stderr
                )

    def test_a_script_that_reads_itself(self) -> None:
        self.assertIn("nested", self.entable(self.write("s.sql", ".read s.sql"), status=1).stderr)
