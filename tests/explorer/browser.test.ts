// Each view and each lesson, in headless Chromium. ENTABLE_SCREENSHOTS names a folder for pictures.
import assert from "node:assert/strict";
import { test } from "node:test";
import { chromium, type Locator } from "playwright-core";
import { call, eventually, host, scalar, serve, setting } from "./server";

const WIDE = { width: 1360, height: 820 };
const NARROW = { width: 400, height: 820 };

const server = await serve();
const browser = await chromium.launch({
  executablePath: setting("ENTABLE_CHROMIUM"),
  args: ["--disable-gpu", "--disable-quic"],
});
const page = await browser.newPage({ viewport: WIDE });
page.setDefaultTimeout(20_000);

const complaints: string[] = [];
page.on("pageerror", (error) => complaints.push(String(error)));
page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
page.on(
  "request",
  (request) => new URL(request.url()).hostname !== "127.0.0.1" && complaints.push(request.url()),
);

const button = (name: string, within: Locator = page.locator("body")): Locator =>
  within.getByRole("button", { name, exact: true });
// The click returns before the view is drawn.
async function open(view: string): Promise<void> {
  const link = page.locator(".top").getByRole("link", { name: view });
  await link.click();
  await link.and(page.locator("[aria-current=page]")).waitFor();
}
const tab = (name: string): Promise<void> => page.getByRole("tab", { name }).click();
const editor = page.getByRole("textbox", { name: "SQL" });

const shows = (where: string | Locator, expected: RegExp): Promise<void> =>
  eventually(async () => {
    const found = typeof where === "string" ? page.locator(where) : where;
    assert.match((await found.allTextContents()).join("|"), expected);
  });

async function type(box: Locator, sql: string): Promise<void> {
  await box.press("ControlOrMeta+a");
  await page.keyboard.insertText(sql);
}

async function run(sql: string): Promise<void> {
  await type(editor, sql);
  await editor.press("ControlOrMeta+Enter");
}

const picture = (): Promise<string> =>
  page.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());

const isPainted = (): Promise<void> =>
  eventually(async () => {
    const painted = await page
      .locator("canvas")
      .evaluate((canvas: HTMLCanvasElement) =>
        canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean),
      );
    assert.ok(painted);
  });

/** Checks that the view fits a phone, and takes its pictures if they are wanted. */
async function look(name: string): Promise<void> {
  const folder = process.env.ENTABLE_SCREENSHOTS;
  for (const viewport of [NARROW, WIDE]) {
    await page.setViewportSize(viewport);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
    for (const colorScheme of folder ? (["dark", "light"] as const) : []) {
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(250);
      await page.screenshot({
        path: `${folder}/${name}-${viewport.width}-${colorScheme}.png`,
        animations: "disabled",
      });
    }
  }
}

await page.goto(server.url.href);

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
  await run("SELECT count(*) FROM range(1000000000000) WHERE sin(i) > 2");
  await page.waitForTimeout(300);
  await button("Cancel").click();
  await shows(".result [role=alert]", /cancelled/);
});

await test("the plan is a tree with rows and time, and measuring a write changes nothing", async () => {
  await type(editor, "DELETE FROM {Ship}");
  await tab("Plan");
  await shows(".plan", /Destroy entities.*changed 1200/);
  assert.equal(await scalar(server, "SELECT count(*) FROM Ship"), 1200);
  await run(
    "SELECT s.model, avg(gap) FROM {Ship, Health} s JOIN Escorts ON source = s.entity\nWHERE hp > 10 GROUP BY 1 ORDER BY 2",
  );
  await shows(".plan li li .step", /Aggregate.*2 rows[\d.]+ [µm]s.*Scan/);
  await look("plan");
  await tab("Table");
});

await test("the graph lights what the query matches, and leads to tables and entities", async () => {
  await open("Archetypes");
  await type(editor, "SELECT entity, x, y FROM {Position, Velocity, Health, NOT Docked}");
  await shows(".input [role=status]", /Matches 2 of 5 archetypes, holding 1,160 entities/);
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
  await call(server, "write", "UPDATE {Position, NOT Velocity} ADD Docked WHERE entity = #1500");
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
  assert.equal(await scalar(server, "SELECT #1 HAS Burning"), false);
});

await test("the world view steps, plays, pauses and goes back in time", async () => {
  await open("World");
  await page.getByLabel("Colour").selectOption({ label: "has Burning" });
  await shows(".legend", /falsetrue/);
  await button("Keep history").click();
  await button("Step").click();
  await shows(".transport [role=status]", /^Tick 1$/);
  const first = await picture();
  await button("Play").click();
  await shows(".transport [role=status]", /^Tick ([5-9]|\d\d+)$/);
  await button("Pause").click();
  assert.notEqual(await picture(), first);
  await page.getByLabel("History").fill("1");
  await shows(".transport [role=status]", /^Tick 1 of \d+$/);
  await button("Step").click();
  await shows(".transport [role=status]", /^Tick 2 of \d+$/);
  await page.getByLabel("Colour").selectOption({ label: "Ship.model" });
  await shows(".legend", /KiteMuleWaspother/);
  await isPainted();
  await look("world");
});

await test("systems show their time, and can be switched off", async () => {
  await open("Systems");
  await button("Run 10 ticks").click();
  await shows(".systems li:nth-child(2)", /move.*\D\d\d+ runs.*[1-9][\d.]* [µm]s a run/s);
  await page.getByLabel("Enable burn").click();
  await shows(".systems .off summary b", /^burn$/);
  await page.locator(".systems summary").first().click();
  await look("systems");
});

await test("the normal-form report applies its fix", async () => {
  await open("Normal forms");
  await shows(".verdict [role=status]", /^In 2NF/);
  await look("forms");
  await button("Apply", page.locator(".finding", { hasText: "model → span" })).click();
  await shows(".verdict [role=status]", /^In [45]NF/);
  assert.equal(await scalar(server, "SELECT count(*) FROM Model"), 3);
});

await test("every lesson runs and checks its exercise, in a world of its own", async () => {
  const contents = "SELECT string_agg(name || ':' || entities::TEXT, ',') FROM sys.components";
  const before = await scalar(server, contents);
  await open("Course");
  const lessons = await page.locator(".lessons a").all();
  assert.equal(lessons.length, 8);
  for (const [i, lesson] of lessons.entries()) {
    await lesson.click();
    await shows(".page > small", new RegExp(`^Lesson ${i + 1} `));
    for (const snippet of await page.locator(".page > .snippet").all()) {
      await button("Run", snippet).click();
      await shows(snippet.getByRole("status"), / · /);
    }
    await shows(".map .node", /entit/);
    if (i === 2) await look("course");
    const answer = page.getByRole("textbox", { name: "Your answer" });
    const solution = String(await page.locator(".exercise pre").textContent());
    const attempts: [string, RegExp][] = [
      ["SELECT 1", /^Not yet/],
      [solution, /^Correct/],
    ];
    if (i === 6) attempts.push(["UPDATE Unit SET x = x + 1, hp = hp", /^Not yet/]);
    for (const [sql, verdict] of attempts) {
      await type(answer, sql);
      await answer.press("ControlOrMeta+Enter");
      await shows(".exercise [role=alert]", verdict);
    }
  }
  assert.equal(await page.locator(".mark.solved").count(), 8);
  await look("exercise");
  assert.equal(await scalar(server, contents), before);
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

await test("inside a host it follows the simulation, and writes nothing", async () => {
  const hosted = await host();
  try {
    await page.goto(`${hosted.url.href}#world`);
    await shows(".top .status", /^10 entities.*read-only$/);
    await isPainted();
    const tick = await page.locator(".transport [role=status]").textContent();
    await shows(".transport [role=status]", new RegExp(`^(?!${tick}$)`));
    await open("Systems");
    await shows(".systems li", /drift.*[1-9]\d* runs/);
    await open("Query");
    await run("DELETE FROM {}");
    await shows(".result [role=alert]", /read-only/);
  } finally {
    await page.close();
    await hosted.stop();
  }
});

await test("the page raised no error, broke no policy and stayed offline", () =>
  assert.deepEqual([...new Set(complaints)], []));

await Promise.all([browser.close(), server.stop()]);
