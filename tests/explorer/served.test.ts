// What only the server has: other clients, its command line, and a live host.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  button,
  choose,
  complaints,
  finish,
  firstRow,
  isPainted,
  look,
  notice,
  open,
  page,
  pickDot,
  run,
  shows,
  site,
} from "./page";
import { call, host, inSource, scalar, send, serve, type Server } from "./server";

async function visit(server: Server, view: string, use: () => Promise<void>): Promise<void> {
  try {
    await page.goto(`${server.url.href}#${view}`);
    await use();
  } finally {
    await page.goto("about:blank");
    await server.stop();
  }
}

await test("a link runs nothing by itself, even on an empty world", async () => {
  await page.goto(`${site.url.href}#link/script=CREATE+COMPONENT+A&query=CREATE+COMPONENT+B`);
  await shows("main pre", /COMPONENT A\|CREATE COMPONENT B/);
  await page.waitForTimeout(500);
  assert.equal(await scalar(site, "SELECT count(*) FROM sys.components"), 0);
});

await test("a paused picture says how far another client has gone on, and holds its values", async () => {
  const model = `CREATE COMPONENT Ball AS SELECT 0 AS x, 0 AS y, 0 AS age;
    CREATE SYSTEM roll AS UPDATE Ball SET age = age + 1; TICK 30`;
  await call(site, "write", model);
  await page.goto(`${site.url.href}#world`);
  await shows(".transport [role=status]", /^Tick 30$/);
  await call(site, "write", "TICK 5");
  await shows(".transport [role=status]", /^Tick 30 of 35$/);
  await pickDot();
  await shows(".inspector", /at tick 30.*age30/);
});

await test("--read-only runs the script first", async () => {
  await visit(
    await serve([inSource("tests/explorer/world.sql"), "--read-only"]),
    "query",
    async () => {
      await shows(".top .status", /^1,500 entities.*read-only$/);
      await run("DELETE FROM {}");
      await shows(".result [role=alert]", /read-only/);
    },
  );
});

await test("the epidemic is served from its beginning, coloured by who is ill", async () => {
  await visit(await serve([inSource("examples/epidemic.sql")]), "world", async () => {
    await shows(".transport [role=status]", /^Tick 1 of 80$/);
    await shows(".stage .legend", /^Susceptible1,9\d\d.*Infected\d+$/);
    await page.getByLabel("History", { exact: true }).fill("25");
    await shows(".watch .legend", /SusceptibleInfectedRecovered/);
    await look("epidemic");
    await button("Start again").click();
    await shows(".transport [role=status]", /^Tick 1$/);
  });
});

await test("inside a host it follows the simulation, and writes nothing", async () => {
  await visit(await host(), "world", async () => {
    await shows(".top .status", /^10 entities.*read-only$/);
    await isPainted();
    const tick = await page.locator(".transport [role=status]").textContent();
    await shows(".transport [role=status]", new RegExp(`^(?!${tick}$)`));
    await button("Pause").click();
    await shows(".transport [role=status]", /^Tick \d+ of \d+$/);
    assert.ok(await page.getByLabel("Wind.speed").isDisabled());
    await open("Archetypes");
    await shows(".node.lit", /10 entitiesdrift/);
    await button("#1").click();
    await button("x").click();
    await shows(".history text", /tick/);
    await open("Systems");
    await shows(".systems > li", /drift.*[1-9]\d* runs.*count_ticks/s);
    await page.locator(".systems summary").first().click();
    await button("Measure").click();
    await shows(".plan .cost", /10 rows/);
    await choose("more.csv", "x\n1\n");
    await shows(notice, /read-only/);
    await open("Course");
    await button("Run").nth(0).click();
    await shows(".snippet [role=status]", /^Done/);
    await open("Query");
    await run("DELETE FROM {}");
    await shows(".result [role=alert]", /read-only/);
    assert.equal(await firstRow("SELECT count(*) FROM Position"), "10");
  });
});

await test("the licences of the page's packages come with it", async () => {
  const { text } = await send(new URL("LICENCES.txt", site.url));
  for (const name of ["preact", "dagre", "marked"]) assert.match(text, new RegExp(`== ${name} ==`));
});

await test("an old address says what to do", async () => {
  await page.goto(new URL(`/${"0".repeat(32)}/`, site.url).href);
  await shows("body", /Each start of the explorer prints a new address/);
  assert.match(complaints.splice(0).join(), /403/);
});

await finish();
