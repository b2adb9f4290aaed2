"""entable --pipe."""

import json
from typing import Any

from command_case import PATIENCE_SECONDS, CommandCase


class PipeTest(CommandCase):
    def ask(self, sql: str, params: Any = None) -> Any:
        request = json.dumps({"sql": sql, "params": params})
        return json.loads(self.entable("--pipe", stdin=request).stdout)

    def test_each_reply_comes_before_the_next_request(self) -> None:
        process = self.start("--pipe", "-c", "CREATE COMPONENT C (n INT); SELECT 'not a reply'")
        assert process.stdin and process.stdout
        replies = []
        for sql in ("INSERT INTO C VALUES (1), (2)", "SELECT nope", "SELECT 0; SELECT n FROM C"):
            process.stdin.write(json.dumps({"sql": sql}).encode() + b"\n")
            process.stdin.flush()
            replies.append(json.loads(process.stdout.readline()))
        process.stdin.close()
        self.assertEqual(process.wait(PATIENCE_SECONDS), 0)

        self.assertEqual(replies[0]["changed"], 2)
        error = replies[1]["error"]
        self.assertEqual((error["code"], error["line"], error["column"]), ("unknown_name", 1, 8))
        self.assertGreaterEqual(replies[2].pop("micros"), 0)
        self.assertEqual(
            replies[2],
            {"columns": ["n"], "types": ["INT"], "rows": [[1], [2]], "changed": 0, "warnings": []},
        )

    def test_parameters_by_name_and_by_position(self) -> None:
        text = "it's\n\u2028\"😀\0"
        self.assertEqual(self.ask("SELECT :b, :a", {"a": None, "b": text})["rows"], [[text, None]])
        self.assertEqual(self.ask("SELECT ?, ?", [0.1, True])["rows"], [[0.1, True]])

    def test_integers_are_exact(self) -> None:
        numbers = [2**31 - 1, -(2**31), 2**31, 2**53 + 1, 2**63 - 1, -(2**63)]
        reply = self.ask("SELECT ?, ?, ?, ?, ?, ?", numbers)
        self.assertEqual(reply["rows"], [numbers])
        self.assertEqual(reply["types"], ["INT"] * 2 + ["BIGINT"] * 4)

    def test_floats_and_entities(self) -> None:
        reply = self.ask("SELECT 0.1::FLOAT, 'NaN'::FLOAT, 1.0::DOUBLE / 0, -1.0::FLOAT / 0, #12v3")
        self.assertEqual(reply["rows"], [[0.1, "NaN", "Infinity", "-Infinity", "#12v3"]])

    def test_each_malformed_request_gets_one_error(self) -> None:
        bad_params = [
            b"1",
            b"[[1]]",
            b"[9223372036854775808]",
            b"[1" + b"0" * 30 + b"]",
            b"[1e999]",
        ]
        requests = [b"", b"SELECT 1", b"[]", b"{}", b'{"sql": 1}', b'{"sql": "\xff"}', b"[" * 5000]
        requests += [b'{"sql": "SELECT ?", "params": %s}' % params for params in bad_params]
        output = self.entable("--pipe", stdin=b"\n".join([*requests, b'{"sql": "SELECT 1"}\r\n']))
        *errors, last = (json.loads(line) for line in output.stdout.splitlines())
        self.assertEqual(len(errors), len(requests))
        for reply in errors:
            self.assertEqual(list(reply["error"]), ["code", "message", "hint", "line", "column"])
        self.assertEqual(last["rows"], [[1]])
