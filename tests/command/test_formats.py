"""The four output formats."""

import csv
import io
import json
import subprocess

from command_case import COMMAND, CommandCase

PEOPLE = """
    CREATE COMPONENT P (name TEXT, n INT);
    INSERT INTO P VALUES ('日本', 5), ('e\u0301', 100), (NULL, NULL);
    SELECT name, n FROM P;
"""


class FormatTest(CommandCase):
    def printed(self, format_name: str, sql: str) -> str:
        return self.entable("--format", format_name, stdin=sql).stdout

    def test_a_table_lines_up_wide_and_combining_characters(self) -> None:
        expected = [
            " name │    n",
            "──────┼──────",
            " 日本 │    5",
            " e\u0301    │  100",
            " NULL │ NULL",
        ]
        self.assertEqual(self.entable(stdin=PEOPLE).stdout.splitlines(), expected)

    def test_a_table_spells_out_control_characters(self) -> None:
        table = self.printed("table", "SELECT 'a\nb\t\x1b[31m\x9b\u202e' AS \"\x07\"")
        self.assertEqual(table.splitlines()[::2], [r" \x07", r" a\nb\t\x1b[31m\u009b\u202e"])

    def test_nothing_is_cut_short(self) -> None:
        for name, extra_lines in {"table": 2, "csv": 1, "json": 0, "markdown": 2}.items():
            with self.subTest(name):
                output = self.printed(name, f"SELECT i, '{'x' * 300}' AS t FROM range(500)")
                self.assertEqual(output.count("\n"), 500 + extra_lines)
                self.assertEqual(output.count("x" * 300), 500)

    def test_csv_tells_null_from_empty_text(self) -> None:
        self.assertEqual(self.printed("csv", "SELECT NULL AS a, '' AS b"), 'a,b\n,""\n')

    def test_csv_reads_back(self) -> None:
        texts = ["a,b", 'say "hi"', "two\r\nlines", " padded ", "a;b", "-5", "é"]
        sql = "SELECT " + ", ".join(f"'{text}' AS c{i}" for i, text in enumerate(texts))
        rows = list(csv.reader(io.StringIO(self.printed("csv", sql), newline="")))
        self.assertEqual(rows[1], texts)

    def test_csv_keeps_formulas_as_text(self) -> None:
        for text in ("=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", " =1"):
            with self.subTest(text):
                output = self.printed("csv", f"SELECT '{text}' AS \"=h\", -5 AS n")
                self.assertEqual(output, f'"\'=h",n\n"\'{text}",-5\n')

    def test_json_keeps_every_column(self) -> None:
        output = self.printed("json", "SELECT 1 AS x, '\"\\\x01' AS x, NULL AS x_2")
        self.assertEqual(json.loads(output), [{"x": 1, "x_3": '"\\\x01', "x_2": None}])
        self.assertEqual(self.printed("json", "SELECT i FROM range(0)"), "[]\n")

    def test_markdown_keeps_markup_as_text(self) -> None:
        output = self.printed("markdown", "SELECT '|<b>*\n' AS top_hat, 7 AS _n; SELECT 'x' AS y")
        expected = [
            r"| top_hat      | \_n |",
            r"| ------------ | --: |",
            r"| \|\<b\>\*\\n |   7 |",
            "",
            "| y   |",
            "| --- |",
            "| x   |",
        ]
        self.assertEqual(output.splitlines(), expected)

    def test_copy_never_replaces_a_file_that_output_goes_to(self) -> None:
        log = self.folder / self.write("log.csv", "kept\n")
        for path in ("/dev/stdout", "/dev/fd/{}", "log.csv"):
            with self.subTest(path), log.open("ab") as output:
                sql = f"COPY (SELECT 1) TO '{path.format(output.fileno())}' (format 'csv')"
                done = subprocess.run(
                    [COMMAND],
                    input=sql.encode(),
                    stdout=subprocess.DEVNULL if "fd" in path else output,
                    stderr=subprocess.PIPE,
                    pass_fds=[output.fileno()],
                    cwd=self.folder,
                    check=False,
                )
                self.assertIn(b"already open", done.stderr)
                self.assertEqual(log.read_text(), "kept\n")
