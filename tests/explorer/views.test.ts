// What each view does.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import {
  build,
  button,
  editor,
  ENDLESS,
  finish,
  firstRow,
  isPainted,
  look,
  open,
  page,
  pickDot,
  picture,
  run,
  SHIPS,
  shows,
  source,
  tab,
  type,
  write,
} from "./page";

await build(SHIPS);
await open("Query");

await test("the editor runs a query, completes names and marks errors", async () => {
  await button("Run").click();
  await shows(".result [role=status]", /^1,280 rows/);
  await type(editor, "SELECT hp FROM ");
  await editor.pressSequentially("Hea");
  await shows(".cm-tooltip-autocomplete [aria-selected]", /^Health/);
  await page.locator(".cm-tooltip-autocomplete [aria-selected]").click();
  await shows(editor, /FROM Health$/);
  await type(editor, "SELECT 'é🙂', hpp FROM Health");
  await shows(".cm-lintRange-error", /^hpp$/);
  await shows(".input [role=alert]", /hp\b/);
  await look("error");
  await run(
    "SELECT entity, model, hp, x, y, gun_range\nFROM {Ship, Health, Position, NOT Docked}\nWHERE hp > 50 ORDER BY hp DESC",
  );
  await shows(".grid thead", /gun_range/);
  await look("query");
});

await test("the grid scrolls to the last of a million rows", async () => {
  await run("SELECT i, i * 2 AS twice FROM range(1000000)");
  await shows(".result [role=status]", /^1,000,000 rows/);
  await page.locator(".grid").evaluate((grid) => (grid.scrollTop = grid.scrollHeight));
  await shows(".grid tbody tr:last-child > *", /^1,000,000\|999999\|1999998\|$/);
  assert.ok((await page.locator(".grid tr").count()) < 50);
});

await test("a chart samples a long result, and draws a short one as bars", async () => {
  await tab("Chart");
  await shows(".chart", /20,000 of 1,000,000 rows/);
  await isPainted();
  await run("SELECT model, sum(hp) AS health FROM {Ship, Health} GROUP BY 1 ORDER BY 1");
  await shows(".plot text", /Kite\|Mule\|Wasp\|model\|health/);
  await isPainted();
  await look("chart");
});

await test("a long statement can be cancelled", async () => {
  await tab("Table");
  await run(ENDLESS);
  await page.waitForTimeout(300);
  await button("Cancel").click();
  await shows(".result [role=alert]", /cancelled/);
  assert.equal(await firstRow("SELECT count(*) FROM Ship"), "1200");
});

await test("the plan is a tree with rows and time, and measuring a write changes nothing", async () => {
  await type(editor, "DELETE FROM {Ship}");
  await tab("Plan");
  await shows(".plan", /Destroy entities.*changed 1200/);
  await run(
    "SELECT s.model, avg(gap) FROM {Ship, Health} s JOIN Escorts ON source = s.entity\nWHERE hp > 10 GROUP BY 1 ORDER BY 2",
  );
  await shows(".plan li li .step", /Aggregate.*2 rows[\d.]+ [µm]s.*Scan/);
  await look("plan");
  assert.equal(await firstRow("SELECT count(*) FROM Ship"), "1200");
});

await test("the graph lights what the query matches, and leads to tables and entities", async () => {
  await open("Archetypes");
  await type(editor, "SELECT entity, x, y FROM {Position, Velocity, Health, NOT Docked}");
  await shows(".input [role=status]", /Matches 1,160 entities, in 2 of 5 archetypes/);
  await shows(".node.lit title", /^\{[\w, ]+Ship\}\|\{[\w, ]+Burning\}$/);
  await shows(".node .system", /^gravity, move\|move\|gravity, move, burn$/);
  await look("archetypes");
  await button("{Position, Velocity}").click();
  await shows(".rows header", /80 entities/);
  await button("{Position, Velocity, Health, Ship}").click();
  await button("#1").click();
  await shows(".inspector h3", /Position.*Health.*Ship.*Escorts to\|Escorts from/);
  await shows(".inspector .links", /#2 gap 5\|#3 gap 8/);
  await look("entity");
  await button("#3", page.locator(".inspector")).click();
  await shows(".inspector dd", /Kite/);
  await button("Close").click();
  await run("UPDATE {Position, NOT Velocity} ADD Docked WHERE entity = #1500");
  await shows(".rows header", /1 changed/);
  await button("{Position, Docked}").waitFor();
});

await test("side by side, a row moves when a component is added", async () => {
  await open("Side by side");
  const holders = (side: string): Locator =>
    page.locator(`${side} table:has([aria-selected=true]) caption`);
  await shows(holders(".stored"), /^\{Position, Velocity, Health, Ship\} $/);
  await button("Burning").click();
  await shows(holders(".stored"), /^\{Position, Velocity, Health, Ship, Burning\} $/);
  await shows(holders(".normalised"), /Ship \|Burning $/);
  await look("layouts");
  await button("Selected").click();
  await shows(holders(".stored"), /Burning\} \|Selected sparse set$/);
  assert.equal(await firstRow("SELECT #1 HAS Burning"), "false");
});

await test("the world view steps, plays, pauses and goes back in time", async () => {
  await open("World");
  await page.getByLabel("Colour").selectOption({ label: "components" });
  await shows(".stage .legend", /Burning.*150/);
  await button("Keep history").click();
  await button("Step").click();
  await shows(".transport [role=status]", /^Tick 1$/);
  const first = await picture();
  await button("Play").click();
  await shows(".transport [role=status]", /^Tick ([5-9]|\d\d+)$/);
  await button("Pause").click();
  assert.notEqual(await picture(), first);
  await page.getByLabel("History", { exact: true }).fill("1");
  await shows(".transport [role=status]", /^Tick 1 of \d+$/);
  await button("Step").click();
  await shows(".transport [role=status]", /^Tick 2 of \d+$/);
  await page.getByLabel("Colour").selectOption({ label: "Ship.model" });
  await shows(".stage .legend", /^Kite400Mule400Wasp400none300$/);
  await isPainted();
  await look("world");
});

await test("systems show their time, and can be switched off", async () => {
  await open("Systems");
  await button("Run 10 ticks").click();
  await shows(".systems > li:nth-child(2)", /move.*\D\d\d+ runs.*[1-9][\d.]* [µm]s a run/s);
  await page.getByLabel("Enable burn").click();
  await shows(".systems .off summary b", /^burn$/);
  await page.locator(".systems summary").first().click();
  await shows(".systems .plan", /Update entities.*Scan \{Position, Velocity, Ship, NOT Docked\}/);
  await button("Measure").click();
  await shows(".systems .plan .cost", /1,160 rows/);
  await look("systems");
});

await test("the normal-form report applies its fix", async () => {
  await open("Normal forms");
  await shows(".verdict [role=status]", /^In 2NF/);
  await look("forms");
  await button("Apply", page.locator(".finding", { hasText: "model → span" })).click();
  await button("Apply", page.getByRole("dialog")).click();
  await shows(".verdict [role=status]", /^In [45]NF/);
  assert.equal(await firstRow("SELECT count(*) FROM Model"), "3");
});

await test("the workbench changes a singleton while it plays, charts a query and starts again", async () => {
  await build(`CREATE SINGLETON Wind (speed INT DEFAULT 0); CREATE TYPE Mood AS ENUM ('calm', 'wild');
    CREATE COMPONENT Leaf (x INT, y INT, mood Mood); CREATE COMPONENT Dry; CREATE COMPONENT Torn;
    INSERT INTO Leaf SELECT i % 21, i / 21, if(i < 41, 'wild', 'calm') FROM range(441);
    UPDATE Leaf ADD Dry WHERE y < 2; UPDATE Leaf ADD Torn WHERE y = 1 OR y = 2;
    CREATE SYSTEM blow AS UPDATE Leaf SET x = x + Wind.speed; SET history = 500`);
  await open("World");
  await shows(".stage .legend", /^calm400wild41$/);
  await page.getByLabel("Colour").selectOption({ label: "components" });
  await shows(".stage .legend", /^Dry42none399$/);
  await button("Torn").click();
  await shows(".stage .legend", /^Dry21Torn21Dry \+ Torn21none378$/);
  await type(page.getByLabel("Query to watch"), "SELECT min(x) AS west, max(x) AS east FROM Leaf");
  await button("Watch").click();
  await button("Play").click();
  await shows(".transport [role=status]", /^Tick [1-9]/);
  await page.getByLabel("Wind.speed").fill("100");
  await page.getByLabel("Wind.speed").press("Enter");
  await shows(".watch .legend", /^westeast$/);
  await shows(".watch .plot text", /\b[1-9]000\b/);
  await button("Pause").click();
  await look("workbench");
  await button("Start again").click();
  await shows(".transport [role=status]", /^Tick 0$/);
  assert.equal(await firstRow("SELECT max(x), max(Wind.speed) FROM Leaf"), "20|100");
});

await test("the inspector shows a field's history", async () => {
  await write(
    "UPDATE Wind SET speed = 0; TICK 3; UPDATE Leaf SET mood = 'wild', y = y + 50; TICK 3",
  );
  await open("World");
  await pickDot();
  await button("mood").click();
  await shows(".history", /by tick [01]calmby tick 4wild$/);
  await button("y").click();
  await shows(".history text", /^50\|.*tick\|y$/);
  await look("history");
});

await test("every example of the agent models can be drawn", async () => {
  for (const [name, legend] of Object.entries({
    schelling: /4,000/,
    epidemic: /Susceptible1,995/,
  })) {
    await build(source(`examples/${name}.sql`).replace(/^TICK [^]*/m, ""));
    await open("World");
    await shows(".stage .legend", legend);
  }
});

await test("stored text stays text", async () => {
  const markup = `<img src=x onerror=alert(1)>", {'}); --`;
  const name = `"${markup.replaceAll('"', '""')}"`;
  await open("Query");
  await run(`DELETE FROM {}; CREATE COMPONENT ${name} (${name} TEXT); CREATE SYSTEM ${name} AS DELETE FROM {${name}} WHERE false;
    INSERT INTO ${name} VALUES ('${markup.replaceAll("'", "''")}'); SELECT * FROM ${name}`);
  await shows(".result [role=status]", /^1 row/);
  assert.equal(await page.locator(".grid td").first().textContent(), markup);
  await shows(".top .status", /^1 entity/);
  for (const [view, where] of [
    ["Archetypes", ".rows td"],
    ["Side by side", ".stored td"],
    ["Systems", ".systems b"],
  ] as const) {
    await open(view);
    await shows(where, /<img src=x/);
    assert.equal(await page.locator("main img").count(), 0);
  }
});

await finish();
