// Opening, downloading and sharing.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import {
  build,
  button,
  choose,
  context,
  editor,
  finish,
  firstRow,
  isPlayground,
  look,
  notice,
  open,
  page,
  pickDot,
  run,
  SHIPS,
  shows,
  type,
} from "./page";
import { setting } from "./server";

async function downloaded(name: string): Promise<Buffer> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
  return readFileSync(await file.path());
}

const confirm = (): Promise<void> => button("Open", page.getByRole("dialog")).click();

await test("a world is downloaded and opened again, as itself and as SQL", async () => {
  await build(SHIPS);
  const before = await firstRow("SELECT checksum()");
  await open("Files");
  await look("files");
  const [world, sql] = [await downloaded("The world"), await downloaded("Its SQL")];
  await build("CREATE COMPONENT Other");
  await choose("world.entable", world);
  await confirm();
  await shows(notice, /^Opened world\.entable/);
  await button("Undo").click();
  await open("Query");
  await shows(".schema b", /^Other$/);
  await choose("world.entable", world);
  await confirm();
  await shows(notice, /^Opened world\.entable/);
  assert.equal(await firstRow("SELECT checksum()"), before);
  await build(`\ufeff${sql.toString().replaceAll("\n", "\r\n")}`);
  assert.equal(await firstRow("SELECT checksum()"), before);
});

await test("a bad file is refused with its cause, and the world stays", async () => {
  await choose("broken.entable", "nonsense");
  await confirm();
  await shows(notice, /Cannot load/);
  await choose("wide.sql", Buffer.from("\ufeffSELECT 'é'", "utf16le"));
  await shows(notice, /not UTF-8/);
  await choose("cut.json", '[{"a": 1},\n{"a": ');
  await shows(notice, /cut\.json.*line/s);
  await choose("photo.png", "\x89PNG");
  await shows(notice, /photo\.png/);
  assert.equal(await firstRow("SELECT count(*) FROM Ship"), "1200");
});

await test("a CSV or JSON file becomes a component, also when it is dropped", async () => {
  await choose("it's 2.csv", Buffer.from("\ufeffname;price\r\nÆble;1,5\r\n", "utf16le"));
  await shows(notice, /^Made the component it_s_2, of 1 row/);
  await shows(".grid td", /^Æble\|1\.5\|$/);
  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(['[{"at": {"x": 3}}, {"at": {"x": 4}}]'], "ship.json"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await shows(notice, /^Made the component ship_2, of 2 rows/);
  await shows(".grid td", /^3\|\|4\|$/);
});

await test("a result is downloaded whole, and its text is no formula", async () => {
  await run("SELECT i, '=1+1' AS \"=s\" FROM range(30000)");
  await shows(".result [role=status]", /^30,000 rows/);
  const lines = (await downloaded("Download CSV")).toString().split("\n");
  assert.deepEqual([lines[0], lines[30000]], [`i,"'=s"`, `29999,"'=1+1"`]);
});

await test("a recording can be scrubbed from end to end", async () => {
  const folder = mkdtempSync(`${tmpdir()}/entable-`);
  const script = `CREATE COMPONENT Ball AS SELECT 0 AS x, 0 AS y, 0 AS age;
    CREATE SYSTEM roll AS UPDATE Ball SET age = age + 1; RECORD TO 'run.entable'; TICK 500`;
  execFileSync(setting("ENTABLE_COMMAND"), ["-c", script], { cwd: folder });
  await choose("run.entable", readFileSync(`${folder}/run.entable`));
  rmSync(folder, { recursive: true });
  await confirm();
  await shows(notice, /^Opened run/);
  await open("World");
  await shows(".transport [role=status]", /^Tick 500$/);
  await pickDot();
  for (const tick of [0, 321]) {
    await page.getByLabel("History", { exact: true }).fill(String(tick));
    await shows(".inspector", new RegExp(`at tick ${tick}.*age${tick}No links`));
  }
  await button("Step").click();
  await shows(".transport [role=status]", /^Tick 322 of 500$/);
});

await test("a link shows its SQL as text, and asks before it touches a world", async () => {
  await open("Files");
  await type(
    page.getByLabel("Script to share"),
    "CREATE COMPONENT Pet AS SELECT '<b>ö & #1/%</b>' AS name",
  );
  await type(page.getByLabel("Query to share"), "SELECT name FROM Pet");
  const link = await page.getByLabel("Link", { exact: true }).inputValue();
  await page.goto(link);
  await shows("main pre", /^CREATE COMPONENT Pet.*<b>ö & #1\/%<\/b>.*\|SELECT name FROM Pet$/);
  await look("link");
  assert.equal(await firstRow("SELECT age FROM Ball"), "500");

  const student = await context.newPage();
  await student.goto(link);
  if (!isPlayground) {
    await student.getByRole("button", { name: "Run in a new world" }).click();
    await student.getByRole("dialog").getByRole("button", { name: "Open" }).click();
  }
  await shows(student.locator(".grid td"), /^<b>ö & #1\/%<\/b>\|$/);
  await student.close();
  await type(editor, "SELECT 1");
  await shows(".schema b", isPlayground ? /^Ball$/ : /^Pet$/);
});

await finish();
