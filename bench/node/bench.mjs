// The npm package beside a JavaScript loop and SQLite's own WebAssembly package, in Node.
// Each figure is the least of several runs, and each pair of contenders must give the same answer.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import openSqlite from "@sqlite.org/sqlite-wasm";
import { connect } from "../../build-wasm/package/entable.mjs";

const RUNS = 15;

function least(run) {
  const times = Array.from({ length: RUNS }, (_, round) => {
    const start = performance.now();
    run(round);
    return performance.now() - start;
  });
  return Math.min(...times);
}

function report(name, size, ours, peer, theirs) {
  const times = `${ours.toFixed(3)} ms; ${peer} ${theirs.toFixed(3)} ms`;
  console.log(`${name} on ${size}: ${times}; ratio ${(ours / theirs).toFixed(3)}`);
}

function advance(x, dx, dt) {
  for (let i = 0; i < x.length; ++i) x[i] += dx[i] * dt;
}

function moveAll(x, y, dx, dy) {
  advance(x, dx, 0.016);
  advance(y, dy, 0.016);
}

async function move(size) {
  const world = await connect();
  world.query("CREATE COMPONENT Position (x FLOAT, y FLOAT)");
  world.query("CREATE COMPONENT Velocity (dx FLOAT, dy FLOAT)");
  world.query("INSERT INTO {Position, Velocity} SELECT i, 0, i % 7, i % 5 FROM range(?)", [size]);
  const read = () => world.columns("SELECT x, y, dx, dy FROM {Position, Velocity}");
  const arrays = read().map((column) => column.values);
  const sql = "UPDATE {Position, Velocity} SET x = x + dx * 0.016, y = y + dy * 0.016";
  const ours = least(() => world.query(sql));
  const theirs = least(() => moveAll(...arrays));
  // The loop multiplies in doubles, so its last bits differ.
  assert.ok(read()[0].values.every((x, i) => Math.abs(x - arrays[0][i]) <= 1e-5 * x));
  report("move", size, ours, "a loop", theirs);
}

async function group(size) {
  const world = await connect();
  const sqlite = new (await openSqlite()).oo1.DB();
  const columns = "i % 100, i * 7 % 1000";
  world.query("CREATE COMPONENT Unit (team INT, hp INT)");
  world.query(`INSERT INTO Unit SELECT ${columns} FROM range(${size})`);
  sqlite.exec(`CREATE TABLE Unit (team INT, hp INT);
    WITH RECURSIVE r(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r WHERE i + 1 < ${size})
    INSERT INTO Unit SELECT ${columns} FROM r`);
  // The parameter differs in each run, so that no kept result answers.
  const sql = "SELECT team, count(*), sum(hp) FROM Unit WHERE hp > ? GROUP BY team ORDER BY team";
  const ours = least((round) => world.query(sql, [round]));
  const theirs = least((round) => sqlite.selectArrays(sql, [round]));
  assert.deepEqual(world.query(sql, [500]).rows, sqlite.selectArrays(sql, [500]));
  report("group", size, ours, "SQLite", theirs);
}

for (const size of [100_000, 1_000_000]) {
  await move(size);
  await group(size);
}

const module = readFileSync(new URL("../../build-wasm/package/engine.wasm", import.meta.url));
for (const [name, pack] of Object.entries({ gzip: gzipSync, Brotli: brotliCompressSync })) {
  console.log(`the module by ${name}: ${pack(module).length} of ${module.length} bytes`);
}
