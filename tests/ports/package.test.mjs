// The npm package's own calls. test_ports.py runs this where the packed package is installed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, EntableError } from "entable";

test("a result is that of the pipe protocol", async () => {
  const world = await connect();
  assert.deepEqual(world.query("SELECT 1 AS a, 'é' AS b, NULL + 1.5 AS c, true AS d"), {
    columns: ["a", "b", "c", "d"],
    types: ["INT", "TEXT", "DOUBLE", "BOOL"],
    rows: [[1, "é", null, true]],
    changed: 0,
    warnings: [],
  });
});

test("parameters keep their values", async () => {
  const world = await connect();
  for (const value of [null, true, -7, 2 ** 40, 2n ** 63n - 1n, 0.1, "", "\ufeff'; --\0😀"]) {
    assert.deepEqual(world.query("SELECT ?", [value]).rows, [[value]]);
    assert.deepEqual(world.query("SELECT :it", { it: value }).rows, [[value]]);
  }
  assert.throws(() => world.query("SELECT ?", [2n ** 63n]), { code: "out_of_range" });
  assert.throws(() => world.query("SELECT ?", [{}]), { code: "invalid_argument" });
  assert.throws(() => world.query("SELECT ?", ["\ud800"]), { code: "invalid_argument" });
});

test("columns are typed arrays", async () => {
  const world = await connect();
  const [i, half, odd, text] = world.columns(
    "SELECT i, CAST(nullif(i, 1) AS FLOAT) / 2, i % 2 = 1, 'é' || i FROM range(3)",
  );
  assert.deepEqual(Array.from(i.values, Number), [0, 1, 2]);
  assert.equal(i.nulls, null);
  assert.ok(half.values instanceof Float32Array);
  assert.equal(half.values[2], 1);
  assert.deepEqual(half.nulls, Uint8Array.of(0, 1, 0));
  assert.deepEqual(odd.values, Uint8Array.of(0, 1, 0));
  assert.deepEqual(text.values, ["é0", "é1", "é2"]);
  assert.equal(world.columns("SELECT i FROM range(0)")[0].values.length, 0);
  assert.equal(world.columns("SELECT i FROM range(50000)")[0].values.length, 50000);
});

test("saved worlds and patches pass between modules", async () => {
  const [source, replica] = [await connect(), await connect({ readOnly: true })];
  source.query("CREATE COMPONENT A (x INT); INSERT INTO A SELECT i FROM range(100)");
  replica.load(source.save());
  source.query("DELETE FROM A WHERE x > 9");
  replica.apply(source.diff(replica));
  assert.equal(replica.checksum(), source.checksum());
  assert.throws(() => replica.query("DELETE FROM A"), { code: "not_allowed" });
  assert.throws(() => replica.load(Uint8Array.of(1, 2, 3)), { code: "bad_file" });
});

test("a failure is an error, and the world goes on", async () => {
  const world = await connect({ timeoutMs: 500 });
  const failing = [
    "SELECT * FROM 'missing.csv'",
    `SELECT ${"(".repeat(100000)}1`,
    "SELECT repeat('x', 2000000000) || repeat('y', 2000000000)",
    "SELECT count(*) FROM range(1000000) a, range(1000000) b WHERE a.i + b.i < 0",
  ];
  for (const sql of failing) assert.throws(() => world.query(sql), EntableError);
  assert.deepEqual(world.query("SELECT 1").rows, [[1]]);
  world.close();
  assert.throws(() => world.query("SELECT 1"), { code: "misuse" });
});
