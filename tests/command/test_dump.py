""".dump: what it prints rebuilds the world."""

import random
import struct

from command_case import CommandCase


class DumpTest(CommandCase):
    def dump(self, script: str) -> str:
        return self.entable(stdin=script + ";\n.dump\n").stdout

    def assert_rebuilds(self, script: str, queries: str) -> None:
        dump = self.dump(script)
        catalogue = "SELECT * FROM sys.schema; SELECT * FROM sys.components ORDER BY name"
        queries = f";\n{queries}; {catalogue}"
        self.assertEqual(self.csv(stdin=dump + queries), self.csv(stdin=script + queries))
        self.assertEqual(self.dump(dump), dump)

    def test_an_empty_world(self) -> None:
        self.assertEqual(self.dump(""), "BEGIN;\nCOMMIT;\n")

    def test_a_component_of_the_most_fields(self) -> None:
        fields = ", ".join(f"f{i} INT" for i in range(4096))
        script = f"CREATE COMPONENT Wide ({fields}); INSERT INTO Wide (f4095) VALUES (7)"
        query = "SELECT entity, f4095 FROM Wide"
        self.assertEqual(self.csv(stdin=self.dump(script) + query), "entity,f4095\n#1,7\n")

    def test_every_kind_of_object(self) -> None:
        self.assert_rebuilds(
            """CREATE SINGLETON Clock (dt FLOAT DEFAULT 0.5, boss ENTITY);
            CREATE COMPONENT Node (id INT PRIMARY KEY CHECK (id > 0), next ENTITY NOT NULL
              ON DELETE CASCADE) TRACKED;
            CREATE COMPONENT Tag STORAGE SPARSE; CREATE COMPONENT Unused (x INT);
            CREATE RELATION Likes (much DOUBLE DEFAULT 1); CREATE RELATION Team STORAGE ARCHETYPE;
            CREATE INDEX by_next ON Node (next DESC); CREATE BUNDLE Both2 AS {Node, Tag};
            CREATE VIEW Ring AS SELECT id, next->Node.id AS following FROM Node;
            INSERT INTO Node VALUES (1, #2), (2, #3), (3, #1), (4, #4);
            INSERT INTO {} DEFAULT VALUES; UPDATE Node ADD Tag WHERE id > 2;
            INSERT INTO Likes VALUES (#1, #5, NULL), (#2, #2, 3); INSERT INTO Team VALUES (#1, #2);
            UPDATE Clock SET dt = 2, boss = #3""",
            """SELECT * FROM Clock; SELECT * FROM Ring ORDER BY 1; SELECT * FROM Team;
            SELECT entity, entity HAS Tag FROM {} ORDER BY 1; SELECT * FROM Likes ORDER BY 1""",
        )

    def test_things_come_after_what_they_need(self) -> None:
        self.assert_rebuilds(
            """CREATE COMPONENT Early (a INT); CREATE SINGLETON Late (n INT DEFAULT 3);
            CREATE COMPONENT Tag; CREATE BUNDLE Tags AS {Tag};
            ALTER COMPONENT Early ADD COLUMN b INT DEFAULT Late.n;
            ALTER SINGLETON Late ADD COLUMN tagged BOOL DEFAULT #1 HAS Tags;
            CREATE VIEW Low AS SELECT 1 AS n; CREATE VIEW High AS SELECT n FROM Low;
            CREATE OR REPLACE VIEW Low AS SELECT n FROM Late""",
            "SELECT * FROM High",
        )

    def test_dead_references_stay_dead_and_distinct(self) -> None:
        self.assert_rebuilds(
            """CREATE COMPONENT N (n INT); CREATE COMPONENT R (k INT, who ENTITY UNIQUE);
            INSERT INTO N VALUES (1), (2), (3);
            INSERT INTO R VALUES (1, #1), (2, #2), (3, #1v1), (4, #999), (5, #2v7), (6, NULL);
            DELETE FROM N WHERE n < 3; INSERT INTO N VALUES (4), (5); DELETE FROM N WHERE n = 4""",
            """INSERT INTO N SELECT 9 FROM range(20);
            SELECT k, who IS NULL, alive(who), who->N.n FROM R ORDER BY k;
            SELECT count(*) FROM {}""",
        )

    def test_numbers_are_exact(self) -> None:
        draw = random.Random(1).randbytes
        numbers = ["NaN", "Infinity", "-Infinity", "-0", "7.038531e-26", "1e-45", "1.2345679e20"]
        rows = [(n, n) for n in numbers] + [("3.4028235e38", "5e-324")]
        rows += [struct.unpack("<fd", draw(12)) for _ in range(3000)]
        values = ", ".join(f"('{f}'::FLOAT, '{d}'::DOUBLE)" for f, d in rows)
        self.assert_rebuilds(
            f"""CREATE COMPONENT F (f FLOAT, d DOUBLE); INSERT INTO F VALUES {values};
            CREATE COMPONENT I (i INT, b BIGINT, t BOOL); INSERT INTO I VALUES
            (-2147483648, -9223372036854775808, true), (NULL, 9007199254740993, NULL)""",
            "SELECT * FROM F ORDER BY entity; SELECT * FROM I ORDER BY entity",
        )

    def test_any_text_and_any_name(self) -> None:
        self.assert_rebuilds(
            """CREATE COMPONENT "select; ""it"" " ("from" TEXT, "a\nb.é" INT);
            INSERT INTO "select; ""it"" " ("from") VALUES (''), (NULL), ('NULL'), ('it''s \\'),
              ('a;\r\n.quit\n-- /*'), ('\x00\x1b[2J\ufeff😀');
            CREATE COMPONENT a_dump_needs_a_new_world (x INT)""",
            'SELECT * FROM "select; ""it"" " ORDER BY entity',
        )

    def test_long_lists_are_split(self) -> None:
        script = "CREATE COMPONENT C AS SELECT i FROM range(20000); DELETE FROM C WHERE i % 3 > 0"
        self.assertGreater(self.dump(script).count("INSERT INTO C"), 1)
        self.assert_rebuilds(script, "SELECT entity, i FROM {OPTIONAL C} ORDER BY 1")

    def test_a_world_that_has_had_entities_refuses_it(self) -> None:
        dump = self.dump("CREATE COMPONENT C AS SELECT 1 AS n")
        for used in ("", "DELETE FROM {};"):
            with self.subTest(used):
                done = self.entable(stdin=f"INSERT INTO {{}} DEFAULT VALUES;{used}{dump}", status=1)
                self.assertIn("a_dump_needs_a_new_world", done.stderr)
