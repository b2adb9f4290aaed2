// What the server refuses, and what it bounds.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { call, eventually, host, scalar, send, serve, setting, type Server } from "./server";

const ENDLESS = "SELECT count(*) FROM range(1000000000000) WHERE sin(i) > 2";

const [served, hosted] = await Promise.all([serve(), host()]);
const read = new URL("api/read", served.url);
const codeOf = async (server: Server, route: string, sql = ""): Promise<string | undefined> =>
  (await call(server, route, sql)).error?.code;

await test("it listens on loopback only", { skip: !existsSync("/proc/net/tcp") }, () => {
  const port = Number(served.url.port).toString(16).toUpperCase().padStart(4, "0");
  const listening = readFileSync("/proc/net/tcp", "utf8").matchAll(
    new RegExp(`: (\\w+):${port} 0+:0000 0A`, "g"),
  );
  assert.deepEqual(
    Array.from(listening, (match) => match[1]),
    ["0100007F"],
  );
});

await test("everything needs the token", async () => {
  assert.match(served.url.pathname, /^\/[0-9a-f]{32}\/$/);
  assert.equal((await send(served.url)).status, 200);
  for (const path of ["/", "/app.js", hosted.url.pathname, served.url.pathname.slice(0, -2)]) {
    assert.equal((await send(new URL(path, served.url))).status, 403, path);
  }
  assert.equal((await send(new URL("/api/read", served.url), "SELECT 1")).status, 403);
  assert.equal((await send(new URL("..%2Fworld.sql", served.url))).status, 404);
});

await test("Host and Origin must name the server", async () => {
  const status = async (headers: Record<string, string>): Promise<number | undefined> =>
    (await send(read, "SELECT 1", headers)).status;
  assert.equal(await status({ Origin: read.origin }), 200);
  assert.equal(await status({ Host: `localhost:${read.port}` }), 200);
  for (const Host of [`other.test:${read.port}`, "127.0.0.1", `${read.host}.other.test`]) {
    assert.equal(await status({ Host }), 403, Host);
  }
  for (const Origin of ["http://other.test", "null", hosted.url.origin]) {
    assert.equal(await status({ Origin }), 403, Origin);
  }
});

await test("the page may load nothing from elsewhere, and run nothing inline", async () => {
  const policy = String((await send(served.url)).headers["content-security-policy"]);
  assert.match(policy, /default-src 'none'.*frame-ancestors 'none'.*require-trusted-types-for/);
  assert.doesNotMatch(policy, /unsafe|\*|data:|http/);
});

await test("a request's size is bounded", async () => {
  const padded = (size: number): string => "SELECT 1".padEnd(size);
  assert.equal((await send(read, padded(1 << 20))).status, 200);
  assert.equal((await send(read, padded((1 << 20) + 1))).status, 413);
  assert.equal((await send(read, "SELECT 1", { "Transfer-Encoding": "chunked" })).status, 411);
  assert.equal((await send(read, "SELECT 1", { "Content-Encoding": "gzip" })).status, 411);
  const headers = Object.fromEntries(
    Array.from({ length: 50 }, (_, i) => [`X-${i}`, "x".repeat(1000)]),
  );
  assert.equal((await send(read, "SELECT 1", headers)).status, 400);
  assert.equal((await send(new URL(`api/${"x".repeat(5000)}`, served.url), "")).status, 414);
  assert.equal(await codeOf(served, "read?count=-1", "SELECT 1"), "invalid_argument");
});

await test("a reply's size is bounded", async () => {
  const many = await call(served, "read?count=1000000", "SELECT i FROM range(50000)");
  assert.deepEqual([many.rows.length, many.total], [20_000, 50_000]);
  const text = "(SELECT string_agg('0123456789', '') FROM range(10000))";
  const long = await send(read, `SELECT ${text} FROM range(100)`);
  assert.ok(long.text.length > 4e6 && long.text.length < 5e6);
  assert.match(long.text, /5…"\]\]\}$/);
  assert.equal(await scalar(served, "SELECT 9007199254740993"), "9007199254740993");
});

await test("SQL cannot loosen the time limit, and the host runs on meanwhile", async () => {
  await call(hosted, "open?world=w");
  let finished = false;
  const sql = `SET timeout_ms = 0; ${ENDLESS}`;
  const slow = Promise.all([
    codeOf(hosted, "read", sql),
    codeOf(hosted, "scratch?world=w", sql),
  ]).finally(() => (finished = true));
  const tick = async (): Promise<number> => Number(await scalar(hosted, "SELECT current_tick()"));
  const before = await tick();
  await eventually(async () => assert.ok((await tick()) > before + 2));
  assert.equal(finished, false);
  assert.deepEqual(await slow, ["timeout", "timeout"]);
});

await test("a lesson's world cannot raise its memory limit", async () => {
  await call(served, "open?world=w");
  assert.equal(await codeOf(served, "scratch?world=w", "SET memory_limit = '1GB'"), "not_allowed");
});

await test("a write can be cancelled, and is undone", async () => {
  let code: string | undefined;
  void codeOf(served, "write?job=j", `INSERT INTO Health ${ENDLESS}`).then((it) => (code = it));
  await eventually(async () => {
    await call(served, "cancel?job=j");
    assert.equal(code, "cancelled");
  });
  assert.equal(await scalar(served, "SELECT count(*) FROM Health"), 1200);
});

await test("no SQL reaches files, though both worlds may", async () => {
  const folder = mkdtempSync(`${tmpdir()}/entable-`);
  writeFileSync(`${folder}/in.csv`, "x,y\n1,2\n");
  const reads = [`SELECT * FROM '${folder}/in.csv'`, `SELECT * FROM read_csv('${folder}/in.csv')`];
  const others = [
    `COPY (SELECT 1) TO '${folder}/out'`,
    `SAVE '${folder}/out'`,
    `LOAD '${folder}/in.csv'`,
  ];
  for (const server of [served, hosted]) {
    await call(server, "open?world=empty");
    await call(server, "open?world=copy&copy=true");
    for (const route of ["read", "write", "scratch?world=empty", "scratch?world=copy"]) {
      for (const sql of [...reads, ...others])
        assert.match(String(await codeOf(server, route, sql)), /^not_allowed$/, `${route}: ${sql}`);
    }
  }
  // The host would run these later, with its own rights.
  for (const sql of [`SYSTEM s AS INSERT INTO Position ${reads[0]}`, `VIEW v AS ${reads[0]}`]) {
    assert.ok(await codeOf(served, "write", `CREATE ${sql}`), sql);
  }
  assert.equal(existsSync(`${folder}/out`), false);
  rmSync(folder, { recursive: true });
});

await test("writes are off unless the host allows them", async () => {
  for (const route of ["read", "write"])
    assert.equal(await codeOf(hosted, route, "DELETE FROM {}"), "not_allowed");
  await call(hosted, "open?world=copy&copy=true");
  assert.equal(await codeOf(hosted, "scratch?world=copy", "DELETE FROM {}"), undefined);
  for (const sql of ["TICK", "RUN drift", "SELECT 1; TICK", "EXPLAIN ANALYZE TICK"]) {
    assert.ok(await codeOf(hosted, "scratch?world=copy", sql), sql);
  }
  assert.equal(await scalar(hosted, "SELECT count(*) FROM Position"), 10);
});

await test("a copy runs no system of the host's, however it is asked", async () => {
  for (const sql of ["EXPLAIN ANALYZE RUN count_ticks", "/* SELECT */ TICK"]) {
    for (const route of ["scratch", "read", "run"])
      assert.equal(await codeOf(hosted, `${route}?world=copy`, sql), "not_allowed", sql);
  }
  for (const sql of ["RUN count_ticks", "TICK; SELECT 1", "EXPLAIN ANALYZE RUN count_ticks"])
    assert.equal(await codeOf(hosted, "plan", sql), "not_allowed", sql);
  assert.equal(await codeOf(hosted, "plan", "RUN drift"), undefined);
});

await test("a file that is handed over is read from its bytes, and needs writes", async () => {
  const onDisk = `${setting("ENTABLE_SOURCE")}/tools/explorer/web/package.json`;
  const importing = `import?${new URLSearchParams({ name: onDisk, component: "Handed" })}`;
  assert.equal(await codeOf(served, importing, '{"x": 7}'), undefined);
  assert.equal(await scalar(served, "SELECT * FROM Handed"), 7);
  assert.equal(await codeOf(served, "read", `SELECT * FROM '${onDisk}'`), "not_allowed");
  for (const route of [importing, "load?empty=true", "mark?name=undo", "restore?name=start"])
    assert.equal(await codeOf(hosted, route, "{}"), "not_allowed", route);
  assert.equal(await codeOf(served, "load", "not a world"), "bad_file");
});

await test("a host that may reach files is handed no world whose SQL might", async (t) => {
  const folder = mkdtempSync(`${tmpdir()}/entable-`);
  writeFileSync(`${folder}/in.csv`, "x\n1\n");
  const servers = await Promise.all([host("writable"), serve([]), host("frozen")]);
  const [writable, command, frozen] = servers;
  t.after(() => Promise.all(servers.map((server) => server.stop())));
  const load = async (server: Server, sql: string): Promise<string | undefined> => {
    spawnSync(setting("ENTABLE_COMMAND"), ["-c", `${sql}; SAVE 'w.entable'`], { cwd: folder });
    return (await call(server, "load", readFileSync(`${folder}/w.entable`))).error?.message;
  };
  const reading = `CREATE TABLE T (x INT); CREATE SYSTEM s AS INSERT INTO T SELECT * FROM '${folder}/in.csv'`;
  const unbound =
    "CREATE TABLE T (x INT); SNAPSHOT s; CREATE VIEW v AS SELECT * FROM T AS OF SNAPSHOT s";
  assert.match(String(await load(writable, reading)), /system s would read a file/);
  assert.match(String(await load(writable, unbound)), /view v cannot be checked/);
  assert.equal(await load(writable, "CREATE TABLE T AS SELECT 5 AS x"), undefined);
  assert.equal(await scalar(writable, "SELECT x FROM T"), 5);
  assert.equal(await load(command, unbound), undefined);
  assert.match(String(await load(frozen, "SELECT 1")), /read-only|snapshot/);
  rmSync(folder, { recursive: true });
});

await test("every call that takes SQL is under the time limit", async () => {
  const codes = ["locate", "plan"].map((route) => codeOf(hosted, route, ENDLESS));
  assert.deepEqual(await Promise.all(codes), ["timeout", "timeout"]);
});

await test("a request leaves no transaction open in the host", async () => {
  assert.match(
    (await call(served, "write", "BEGIN; DELETE FROM {}")).warnings.join(),
    /rolled back/,
  );
  assert.equal(
    await codeOf(served, "write", "BEGIN; DELETE FROM {}; SELECT nothing"),
    "unknown_name",
  );
  assert.equal(
    await codeOf(served, "write", "BEGIN; INSERT INTO Health VALUES (1); COMMIT"),
    undefined,
  );
  assert.equal(await scalar(served, "SELECT count(*) FROM Health"), 1201);
});

await test("the command refuses a port that is taken or out of range", () => {
  const run = (port: string): [number | null, string] => {
    const { status, stderr } = spawnSync(setting("ENTABLE_COMMAND"), ["serve", "--port", port], {
      encoding: "utf8",
      timeout: 20_000,
    });
    return [status, stderr];
  };
  assert.match(run(served.url.port).join(), /^1,.*cannot listen on port/);
  assert.match(run("65536").join(), /^2,.*--port/);
});

await test("both stop cleanly while a query runs", async () => {
  const running = [served, hosted].map((server) =>
    call(server, "read", ENDLESS).catch(() => undefined),
  );
  await Promise.all([scalar(served, "SELECT 1"), scalar(hosted, "SELECT 1")]);
  assert.deepEqual(await Promise.all([served.stop(), hosted.stop()]), [0, 0]);
  await Promise.all(running);
});
