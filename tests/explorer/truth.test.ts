// What is shown is true, and can be read.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  build,
  button,
  editor,
  finish,
  isPainted,
  look,
  NARROW,
  open,
  page,
  pickDot,
  run,
  SHIPS,
  shows,
  tab,
  type,
  WIDE,
  write,
} from "./page";
import { eventually } from "./server";

const history = page.getByLabel("History", { exact: true });

await test("the inspector shows the tick that is drawn, beside the controls, and marks the dot", async () => {
  await build(`CREATE COMPONENT Position (x INT, y INT); CREATE COMPONENT Age (n INT); CREATE RELATION Knows;
    CREATE SINGLETON Game (hero ENTITY); CREATE COMPONENT Aim (at ENTITY);
    INSERT INTO {Position, Age} VALUES (0, 0, 0); INSERT INTO Aim SELECT #1 FROM range(117);
    INSERT INTO Knows VALUES (#1, #2); UPDATE Game SET hero = #1;
    CREATE SYSTEM age AS UPDATE Age SET n = n + 1;
    CREATE SYSTEM die AS DELETE FROM {Age} WHERE n > 5; SET history = 20; TICK 10`);
  await open("World");
  await shows(".transport [role=status]", /^Tick 10$/);
  await history.fill("3");
  await shows(".transport [role=status]", /^Tick 3 of 10$/);
  await pickDot();
  await shows(
    ".inspector",
    /#1 at tick 3.*Age n3.*Knows to#2.*Game.hero ofsingleton.*Aim.at of.*and 92 more/,
  );
  await page.locator(".stage .ring").waitFor();
  await history.fill("4");
  await shows(".inspector", /at tick 4.*Age n4/);
  await button("and 92 more").click();
  await shows(".inspector", /#118 $/);
  const [slider, inspector] = [
    await history.boundingBox(),
    await page.locator(".inspector").boundingBox(),
  ];
  assert.ok(slider && inspector && slider.x + slider.width < inspector.x);
  await history.fill("9");
  await shows(".inspector", /at tick 9Not alive/);
});

await test("the engine says which archetypes hold a match", async () => {
  await build(`CREATE COMPONENT Position (x INT); CREATE COMPONENT Frozen; CREATE COMPONENT Gem (n INT);
    CREATE COMPONENT Chaining STORAGE SPARSE; CREATE RELATION Near STORAGE ARCHETYPE;
    INSERT INTO Position SELECT i FROM range(10); UPDATE Position ADD Frozen WHERE x < 3;
    UPDATE Position ADD Gem WHERE x > 7; UPDATE Position ADD Chaining WHERE x = 0;
    INSERT INTO Near VALUES (#4, #1), (#5, #2)`);
  await open("Archetypes");
  const cases: [string, RegExp][] = [
    ["{Position, NOT Frozen}", /7 entities, in 4 of 5/],
    ["SELECT * FROM ONLY {Position, OPTIONAL Gem, NOT Near(*)}", /5 entities, in 2 of 5/],
    ["SELECT * FROM {Near(#2)}", /1 entity, in 1 of 5/],
    ["SELECT * FROM Position JOIN Gem USING (entity)", /2 entities, in 1 of 5/],
    ["{Chaining}", /1 entity, in 1 of 5/],
  ];
  for (const [sql, matches] of cases) {
    await type(editor, sql);
    await shows(".input [role=status]", matches);
  }
  await shows(".node.lit", /^\{Position, Frozen\}Position, Frozen1 of 3 entities$/);
  await button("Run").click();
  await shows(".rows", /1 row.*#1/);
  await type(editor, "SELEC * FROM Position");
  await shows(".input [role=alert]", /SELEC/);
  await shows(".input [role=status]", /^$/);
  await type(editor, "{Positon}");
  await shows(".cm-lintRange-error", /^Positon$/);
});

await test("side by side has the archetype of a link, every field, and a mark on what is cut", async () => {
  const fields = Array.from({ length: 20 }, (_, i) => `f${i} DOUBLE DEFAULT 1234.5`);
  await build(`CREATE COMPONENT Wide (${fields.join()}); CREATE RELATION Near STORAGE ARCHETYPE;
    CREATE COMPONENT Name (name TEXT NOT NULL, n INT NOT NULL);
    INSERT INTO Wide (f0) VALUES (1 / 3.0), (2); INSERT INTO Near VALUES (#1, #2)`);
  await open("Side by side");
  await shows(".stored table:has(tr[data-row='#1']) caption", /^\{Wide, Near\(#2\)\} $/);
  await shows(".stored tr[data-row='#1'] td", /^#1\|0\.33…(\|1234\.5){19}$/);
  await page.locator(".stored tr[data-row='#1']").click();
  await page.setViewportSize({ ...NARROW, height: 560 });
  await button("Name").click();
  await page.getByLabel("Name.name").fill("it's");
  await page.getByLabel("Name.n", { exact: true }).fill("7");
  await button("Add").click();
  await shows(".stored tr[data-row='#1'] td", /\|it's\|7$/);
  await eventually(async () => {
    const row = await page.locator(".stored tr[data-row='#1']").boundingBox();
    assert.ok(row && row.y > 0 && row.y + row.height <= 561);
  });
  for (const label of await page.locator(".top nav span").all()) {
    assert.ok(((await label.boundingBox())?.width ?? 0) > 15);
  }
  await page.setViewportSize(WIDE);
});

async function tips(): Promise<string[]> {
  await isPainted();
  const box = await page.locator("canvas").boundingBox();
  const seen = new Set<string>();
  for (let i = 0; box && i < 40; ++i) {
    await page.mouse.move(box.x + (box.width * (i + 0.5)) / 40, box.y + 50);
    for (const text of await page.locator(".tip").allTextContents()) seen.add(text);
  }
  return [...seen];
}

await test("a chart has every category with its true count, and the total of two keys", async () => {
  await open("Query");
  await tab("Chart");
  await run("SELECT i % 5 FROM range(100000)");
  await shows(".plot text", /0\|1\|2\|3\|4\|/);
  assert.deepEqual(await tips(), ["0, 20000", "1, 20000", "2, 20000", "3, 20000", "4, 20000"]);
  await run(
    "SELECT i % 2 AS a, i % 3 AS b, count(*) AS n FROM range(600) GROUP BY 1, 2 ORDER BY 1, 2",
  );
  await shows(".plot text", /0\|1\|a\|n$/);
  await shows(".chart .legend", /^012$/);
  assert.ok((await tips()).includes("1, 100, 2"));
  await look("bars");
});

await test("a sampled world has both of two alternating teams, and true counts", async () => {
  await build(
    "CREATE COMPONENT Unit AS SELECT i % 200 AS x, i / 200 AS y, i % 2 AS team FROM range(40000)",
  );
  await open("World");
  await shows(".stage .key", /^020,000120,000Drawing 20,000 of 40,000 entities$/);
  await isPainted();
  const [blue, orange] = await page
    .locator(".stage canvas")
    .evaluate((canvas: HTMLCanvasElement) => {
      const { data = [] } =
        canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height) ?? {};
      const redder = Array.from(
        { length: data.length / 4 },
        (_, i) => (data[4 * i] ?? 0) - (data[4 * i + 2] ?? 0),
      );
      return [redder.filter((it) => it < -80).length, redder.filter((it) => it > 80).length];
    });
  assert.ok(blue && orange && blue < 2 * orange && orange < 2 * blue, `${blue} and ${orange}`);
});

await test("axes shrink when the entities gather", async () => {
  await build(`CREATE COMPONENT Position AS SELECT i * 1000 AS x, i * 1000 AS y FROM range(10);
    CREATE SYSTEM gather AS UPDATE Position SET x = x / 1000, y = y / 1000`);
  await open("World");
  await shows(".stage text", /\b8000\b/);
  await button("Step").click();
  await shows(".stage text", /^(\d(\.5)?\|)+Position/);
});

await test("rows are marked once their SQL has changed", async () => {
  await open("Query");
  await tab("Table");
  await run("SELECT 41 AS answer");
  await shows(".grid td", /41/);
  await shows(".stale", /^$/);
  await type(editor, "SELECT 42 AS answer");
  await tab("Plan");
  await shows(".plan", /42/);
  await tab("Table");
  await shows(".result", /The SQL has changed since this ran.*41/);
});

await test("a script's plan is that after its earlier statements, and a column named plan is a column", async () => {
  await type(editor, "CREATE COMPONENT Fresh AS SELECT i FROM range(77); SELECT sum(i) FROM Fresh");
  await tab("Plan");
  await shows(".plan", /Scan \{Fresh\}.*77 entities/);
  await tab("Table");
  await run("SELECT 'Scan {Position}' AS plan");
  await shows(".grid td", /^Scan \{Position\}/);
  await shows(".schema b", /^Position$/);
});

await test("a late value widens its column, a long one can be read, and keys move a row at a time", async () => {
  await run(
    "SELECT i, if(i < 900, 'a', repeat('w', 40)) AS s, repeat('z', 400) AS long FROM range(3000000)",
  );
  await shows(".result [role=status]", /^3,000,000 rows/);
  const grid = page.locator(".grid");
  for (const [key, first] of [
    ["ArrowDown", 2],
    ["ArrowDown", 3],
    ["ArrowUp", 2],
  ] as const) {
    await grid.press(key);
    await shows(".grid tbody tr:first-child th", new RegExp(`^${first}$`));
  }
  await grid.press("End");
  const cells = page.locator(".grid tbody tr:last-child td");
  await shows(cells, /^2999999\|w{40}\|/);
  assert.ok(await cells.nth(1).evaluate((cell) => cell.scrollWidth <= cell.clientWidth));
  await cells.nth(2).click();
  await shows(".cell pre", /^z{400}$/);
});

await test("coincidences are set apart from the verdict, and the unlisted are counted", async () => {
  const noise = Array.from({ length: 7 }, (_, i) => `(random() * 150000)::INT AS n${i}`);
  await build(`CREATE COMPONENT Beacon AS SELECT random() AS lat, ${noise.join()},
    ${noise.map((_, i) => `(random() < 0.001) AS rare${i}`).join()} FROM range(1500)`);
  await open("Normal forms");
  await shows(".verdict [role=status]", /^In [45]NF/);
  await shows(".report .broken", /^$/);
  await shows(".coincidences summary", /^\d+ likely coincidences$/);
  await shows(".coincidences li", /lat, n0 is unique/);
  assert.doesNotMatch(
    (await page.locator(".coincidences code").allTextContents()).join("|"),
    /→ (\||$)/,
  );
  await shows(".unlisted", /Only 10 of the \d+ findings/);
  await page.getByText("What the terms mean").click();
  await page.getByText("No field depends on only a part of a key.").waitFor();
  await page.locator(".coincidences summary").click();
  await look("coincidences");
});

await test("each view has its own title", async () => {
  await build(SHIPS);
  await write("SELECT 1");
  for (const view of ["Archetypes", "Systems", "Course"]) {
    await open(view);
    await eventually(async () => assert.equal(await page.title(), `${view} · Entable`));
  }
});

await finish();
