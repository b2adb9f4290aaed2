"""What the compiler says of the usual mistakes with the headers: little, and the name at fault."""

import os
import subprocess
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
PREAMBLE = """
#include <map>
#include "entable/entable.h"
struct Vec { float x, y; };
struct Body { Vec pos; std::map<int, int> lookup; int hp; };
"""
MOST_LINES = 30


class CompilerMessagesTest(unittest.TestCase):
    def check(self, source: str, *expected: str) -> None:
        compiled = subprocess.run(
            [os.environ["CXX"], "-std=c++20", "-fsyntax-only", f"-I{INCLUDE}", "-xc++", "-"],
            input=PREAMBLE + source,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(compiled.stderr.count("error:"), 1, compiled.stderr)
        self.assertLessEqual(len(compiled.stderr.splitlines()), MOST_LINES, compiled.stderr)
        for text in expected:
            self.assertIn(text, compiled.stderr)

    def test_a_nested_member(self) -> None:
        self.check("ENTABLE_COMPONENT(Body, hp, pos.x);", '"pos.x"', "ENTABLE_STRUCT")

    def test_a_member_of_a_type_that_cannot_be_stored(self) -> None:
        self.check("ENTABLE_COMPONENT(Body, hp, lookup);", '"lookup"', "Codec")

    def test_a_struct_as_a_row(self) -> None:
        self.check(
            "void F(entable::QueryResult r) { for (auto row : r.rows<Body>()) (void)row; }",
            "Body",
            "a type for each column",
        )


if __name__ == "__main__":
    unittest.main()
