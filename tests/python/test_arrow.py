"""Tables to and from the real pyarrow, pandas, Polars and DuckDB."""

import datetime
import decimal
import random
import unittest
from collections.abc import Iterator

import duckdb
import entable
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

TEXTS = ["", "twelve bytes", "thirteen byte", "größer " * 9]
SAMPLES = [
    (pa.null(), "TEXT", []),
    (pa.bool_(), "BOOL", [True, False]),
    (pa.int8(), "INT", [-128, 127]),
    (pa.uint8(), "INT", [0, 255]),
    (pa.int16(), "INT", [-(2**15), 2**15 - 1]),
    (pa.uint16(), "INT", [0, 2**16 - 1]),
    (pa.int32(), "INT", [-(2**31), 2**31 - 1]),
    (pa.uint32(), "BIGINT", [0, 2**32 - 1]),
    (pa.int64(), "BIGINT", [-(2**63), 2**63 - 1]),
    (pa.uint64(), "BIGINT", [0, 2**63 - 1]),
    (pa.float16(), "FLOAT", [np.float16(x) for x in (-1.5, 2**-24, 65504, np.inf)]),
    (pa.float32(), "FLOAT", [0.1, -np.inf]),
    (pa.float64(), "DOUBLE", [0.1, 1e300]),
    (pa.string(), "TEXT", TEXTS),
    (pa.large_string(), "TEXT", TEXTS),
    (pa.string_view(), "TEXT", TEXTS),
]
EVERY_TYPE = """SELECT true AS b, 1 AS i, 2::BIGINT AS l, 0.5::FLOAT AS f, 0.1 AS d, 'é' AS t,
                       #1v2 AS e, NULL AS n
                UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL"""
ITS_ROWS = [(True, 1, 2, 0.5, 0.1, "é", 2**32 + 2, None), (None,) * 8]


class Arrow(unittest.TestCase):
    def setUp(self) -> None:
        self.world = self.enterContext(entable.connect())

    def rows(self, sql: str) -> list:
        return self.world.execute(sql).fetchall()

    def check_round_trip(self, column: pa.Array, sql_type: str) -> None:
        pieces = [column[3:4200], column[:0], column[4201:]]
        expected = [value for piece in pieces for value in piece.to_pylist()]
        self.world.execute("DROP COMPONENT IF EXISTS C")
        self.world.create("C", pa.table({"n": range(len(expected)), "v": pa.chunked_array(pieces)}))
        cursor = self.world.execute("SELECT v FROM C ORDER BY n")
        table = pa.table(cursor)
        table.validate(full=True)
        self.assertEqual(cursor.description[0][1], sql_type)
        self.assertTrue(table["v"].to_pylist() == expected == [v for (v,) in cursor.fetchall()])

    def test_every_type_comes_back_from_slices_and_dictionaries(self) -> None:
        draw = random.Random(1)
        index_types = [kind for kind, _, _ in SAMPLES if pa.types.is_integer(kind)]
        for number, (kind, sql_type, values) in enumerate(SAMPLES):
            column = pa.array(draw.choices([None, *values], k=4300), kind)
            indexes = pa.array(draw.choices([None, *range(20)], k=4300), index_types[number % 8])
            with self.subTest(str(kind)):
                self.check_round_trip(column, sql_type)
                self.check_round_trip(pa.DictionaryArray.from_arrays(indexes, column[5:]), sql_type)

    def test_the_offset_of_a_whole_batch_counts(self) -> None:
        rows = pa.array([{"x": 1}, {"x": None}, {"x": 3}, None])
        self.world.create("C", pa.chunked_array([rows[1:3]]))
        self.assertEqual(self.rows("SELECT x FROM C"), [(None,), (3,)])
        with self.assertRaisesRegex(entable.ProgrammingError, "NULL as a whole"):
            self.world.insert("C", pa.chunked_array([rows]))

    def test_results_reach_every_library_after_the_world_has_gone(self) -> None:
        cursor = self.world.execute(EVERY_TYPE)
        self.world.close()
        self.assertEqual([tuple(row.values()) for row in pa.table(cursor).to_pylist()], ITS_ROWS)
        self.assertEqual(pl.DataFrame(cursor).rows(), ITS_ROWS)
        self.assertEqual(duckdb.sql("SELECT * FROM cursor").fetchall(), ITS_ROWS)
        self.assertEqual(tuple(pa.table(cursor).to_pandas().iloc[0]), ITS_ROWS[0])

    def test_numbers_are_not_copied_and_do_not_change(self) -> None:
        self.rows("CREATE COMPONENT C AS SELECT i FROM range(3)")
        cursor = self.world.execute("SELECT i FROM C")
        first, second = (pa.table(cursor)["i"].chunk(0) for _ in range(2))
        self.assertEqual(first.buffers()[1].address, second.buffers()[1].address)
        cursor.execute("UPDATE C SET i = 9").execute("SELECT i FROM C")
        self.assertEqual(first.to_pylist(), [0, 1, 2])

    def test_an_empty_table_keeps_its_columns(self) -> None:
        empty = pa.table(self.world.execute("SELECT 'a' AS t, #1 AS e WHERE false"))
        self.assertEqual(self.world.create("odd name", empty), 0)
        columns = self.world.execute('SELECT * FROM "odd name"').description
        self.assertEqual([column[:2] for column in columns], [("t", "TEXT"), ("e", "ENTITY")])

    def test_every_library_is_a_source(self) -> None:
        self.rows("CREATE COMPONENT P (x FLOAT, y INT DEFAULT 7); CREATE COMPONENT N (name TEXT)")
        data = {"NAME": ["a name too long to be inline"], "P.x": [1]}
        for table in [
            pa.table(data),
            pd.DataFrame(data).astype({"NAME": "category"}),
            pl.DataFrame(data),
            duckdb.from_arrow(pa.table(data)),
            self.world.execute('SELECT ? AS name, 1 AS "P.x"', data["NAME"]),
        ]:
            self.assertEqual(self.world.insert("{P, N}", table), 1)
        self.assertEqual(self.rows("SELECT * FROM {P, N}"), [(1, 7, *data["NAME"])] * 5)

    def test_patterns_give_values_and_optional_components(self) -> None:
        self.rows("CREATE COMPONENT A (a INT, k INT); CREATE COMPONENT B (b INT)")
        self.world.insert("{A(k = 5), OPTIONAL B}", pa.table({"a": [1, 2], "b": [None, 3]}))
        self.assertEqual(self.rows("SELECT k, entity HAS B FROM A ORDER BY a"), [(5, 0), (5, 1)])

    def test_entities_come_back_without_their_mark(self) -> None:
        self.rows("CREATE COMPONENT A AS SELECT 1 AS a; CREATE RELATION Likes")
        pair = self.world.execute("SELECT entity AS source, entity AS target FROM A")
        self.world.insert("Likes", pl.DataFrame(pair))
        self.assertEqual(self.rows("SELECT * FROM Likes"), pair.fetchall())

    def test_duckdbs_sums_and_decimals_go_in(self) -> None:
        self.world.create("D", duckdb.sql("SELECT sum(i) AS n, -1.25 AS d FROM range(5) t(i)"))
        self.assertEqual(repr(self.rows("SELECT * FROM D")), "[(10, -1.25)]")

    def test_a_filtered_data_frame_goes_back_to_its_entities(self) -> None:
        self.rows("CREATE COMPONENT A (hp INT); CREATE COMPONENT B (hp INT)")
        self.rows("INSERT INTO A VALUES (3), (0), (0), (5), (6)")
        frame = self.world.execute("SELECT entity, hp FROM A").df().astype({"entity": "int64"})
        alive = frame[frame.hp > 0]
        self.assertEqual(self.world.insert("B", alive), 3)
        self.assertEqual(self.rows("SELECT count(*) FROM {A, B} WHERE A.hp = B.hp"), [(3,)])
        self.world.create("C", pa.Table.from_pandas(alive[["hp"]]))
        self.assertEqual(self.rows("DESCRIBE C"), [("hp", "INT")])
        self.assertEqual(entable.Entity.from_bits(frame.iloc[0].entity), entable.Entity(1))
        self.assertRaises(ValueError, entable.Entity.from_bits, float(2**53 + 1))

    def test_a_cursor_gives_arrays_and_frames(self) -> None:
        sql = "SELECT i, nullif(i, 1) AS i, nullif(i, 0) > 1 AS b, i::TEXT AS t FROM range(?)"
        cursor = self.world.execute(sql, [3])
        expected = {
            "i": [0, 1, 2],
            "i_1": [0, None, 2],
            "b": [None, False, True],
            "t": ["0", "1", "2"],
        }
        self.assertEqual({k: v.tolist() for k, v in cursor.fetchnumpy().items()}, expected)
        self.assertEqual(pa.table(cursor.df()).to_pydict(), expected)
        self.assertEqual(self.world.execute(sql, [0]).df().shape, (0, 4))
        self.assertEqual(self.world.execute("SELECT NULL::INT AS n").df().n.isna().tolist(), [True])
        self.assertEqual([c[1] == entable.NUMBER for c in cursor.description], [True] * 3 + [False])
        with self.assertRaisesRegex(ValueError, "4 columns"):
            cursor.__arrow_c_stream__(pa.schema([("i", pa.int64())]).__arrow_c_schema__())

    def test_forks_and_snapshots_go_their_own_way(self) -> None:
        self.rows("CREATE COMPONENT A (n INT); INSERT INTO A VALUES (1)")
        fork, snapshot = self.world.fork(), self.world.snapshot()
        self.assertEqual(fork.merge(self.world.save()).rowcount, 1)
        self.rows("TRUNCATE A")
        counts = [
            w.execute("SELECT count(*) FROM A").fetchone() for w in (self.world, snapshot, fork)
        ]
        self.assertEqual(counts, [(0,), (1,), (2,)])
        self.assertRaises(entable.OperationalError, snapshot.execute, "TRUNCATE A")

    def test_bytes_go_in_and_out_as_blobs(self) -> None:
        table = pa.table({"bag": [b"", b"\x00\xff" * 20, None]})
        self.world.create("Kit", table)
        self.assertEqual(
            self.world.execute("SELECT bag FROM Kit WHERE bag > ?", [b""]).fetchall(),
            [(b"\x00\xff" * 20,)],
        )
        self.assertEqual(
            pa.table(self.world.execute("SELECT bag FROM Kit")).to_pydict(), table.to_pydict()
        )

    def test_what_cannot_go_in_names_its_column_and_changes_nothing(self) -> None:
        self.rows("CREATE COMPONENT C (odd INT)")
        not_utf8 = pa.array([b"\xff"]).view(pa.string())
        past_the_end = pa.DictionaryArray.from_arrays([1], [5], safe=False)
        for column, code in [
            ([datetime.date(2000, 1, 1)], "unsupported"),
            ([decimal.Decimal(10**50)], "unsupported"),
            ([decimal.Decimal(2**63)], "out_of_range"),
            ([[1]], "unsupported"),
            (pa.array([1, 2**63], pa.uint64()), "out_of_range"),
            (not_utf8, "invalid_argument"),
            (past_the_end, "invalid_argument"),
        ]:
            for call, target in [(self.world.create, "New"), (self.world.insert, "C")]:
                with self.subTest(code), self.assertRaisesRegex(entable.Error, "odd") as caught:
                    call(target, pa.table({"odd": column}))
                self.assertEqual(caught.exception.code, code)
        for data in [{"odd": ["1"]}, {"odd": [1, 2**40]}, {"od": [1]}, {"odd": [1], "C.odd": [1]}]:
            with self.subTest(data), self.assertRaisesRegex(entable.DatabaseError, "odd"):
                self.world.insert("C", pa.table(data))
        for table in [[1], pa.table({}), pa.chunked_array([[1]]), pa.table({"entity": [1]})]:
            self.assertRaises(entable.ProgrammingError, self.world.create, "New", table)
        for pattern in ["", "{C", "C; DROP COMPONENT C", "Missing"]:
            self.assertRaises(entable.Error, self.world.insert, pattern, pa.table({"odd": [1]}))
        self.assertEqual(self.rows("SELECT count(*) FROM {}"), [(0,)])
        self.assertEqual(self.rows("SELECT name FROM sys.components"), [("C",)])

    def test_a_stream_that_fails_late_changes_nothing(self) -> None:
        batch = pa.record_batch({"x": [1]})

        def batches() -> Iterator[pa.RecordBatch]:
            yield batch
            self.rows("SELECT 1")

        with self.assertRaisesRegex(entable.OperationalError, "in use by another call"):
            self.world.create("C", pa.RecordBatchReader.from_batches(batch.schema, batches()))
        self.assertEqual(self.rows("SELECT name FROM sys.components"), [])

    def test_numpy_scalars_are_parameters(self) -> None:
        cursor = self.world.execute("SELECT ?, ?, ?", [np.True_, np.uint8(3), np.float32(0.5)])
        self.assertEqual(repr(cursor.fetchone()), "(True, 3, 0.5)")
