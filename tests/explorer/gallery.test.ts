// What only the playground has: its examples, and a world that lives in the browser.
import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import {
  button,
  ENDLESS,
  finish,
  firstRow,
  isPainted,
  look,
  notice,
  open,
  page,
  reload,
  run,
  shows,
  write,
} from "./page";
import { setting } from "./server";

await test("it opens on the examples, each of which plays", async () => {
  await shows(".gallery h2", /Boids.*Survivors/);
  await look("gallery");
  const names = await page.locator(".gallery h2").allTextContents();
  for (const [i, name] of names.map((it) => it.toLowerCase()).entries()) {
    await open("Examples");
    await button("Play", page.getByLabel(name, { exact: true })).click();
    if (i > 0) await button("Open", page.getByRole("dialog")).click();
    await shows(notice, new RegExp(`^Opened ${name}`));
    await button("Dismiss").click();
    if (name === "first") {
      await shows(".schema b", /Frozen/);
      continue;
    }
    await shows(".transport [role=status]", /^Tick ([3-9]|\d\d+)$/);
    await isPainted();
    await button("Pause").click();
    await shows("main [role=alert]", /^$/);
    await look(`example-${name}`);
  }
});

await test("a write that is stopped leaves the world as it was, history and all", async () => {
  const facts = "SELECT checksum(), (SELECT count(*) FROM sys.snapshots)";
  await write("CREATE COMPONENT Sink (n BIGINT)");
  const before = await firstRow(facts);
  await run(`INSERT INTO Sink ${ENDLESS}`);
  await page.waitForTimeout(500);
  await button("Cancel").click();
  await shows(".result [role=alert]", /cancelled/);
  assert.equal(await firstRow(facts), before);
});

await test("the world outlasts a reload", async () => {
  await write("INSERT INTO Sink VALUES (7)");
  const before = await firstRow("SELECT checksum()");
  await reload();
  assert.equal(await firstRow("SELECT checksum()"), before);
});

await test("the npm package, which is built beside it, runs in a page too", async () => {
  await page.route("**/package/*", (route) =>
    route.fulfill({
      path: `${setting("ENTABLE_PLAYGROUND")}/../package/${basename(route.request().url())}`,
    }),
  );
  const rows: unknown = await page.evaluate(async (address) => {
    const { connect } = await import(address);
    return (await connect()).query("SELECT sum(i) FROM range(?)", [100]).rows;
  }, "/package/entable.mjs");
  assert.deepEqual(rows, [[4950]]);
});

await finish();
