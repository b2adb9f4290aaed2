// Nothing that was typed or made is lost or changed behind the user's back.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  build,
  button,
  editor,
  finish,
  firstRow,
  look,
  notice,
  open,
  page,
  reload,
  run,
  SHIPS,
  shows,
  type,
  write,
} from "./page";

const lines = editor.locator(".cm-line");
const offered = page.locator(".cm-tooltip-autocomplete li");

await build(SHIPS);
await open("Query");

async function pauseAfter(keys: string): Promise<void> {
  await editor.pressSequentially(keys);
  await shows(offered, /./);
  await page.waitForTimeout(200);
}

await test("Enter starts a line, unless the arrow keys chose a completion", async () => {
  await type(editor, "SELECT count(*) AS ");
  await pauseAfter("n");
  await editor.press("Enter");
  await page.keyboard.insertText("FROM ");
  await shows(lines, /^SELECT count\(\*\) AS n\|FROM $/);
  await pauseAfter("Heal");
  await editor.press("ArrowDown");
  await editor.press("Enter");
  await shows(lines, /\|FROM Health$/);
});

await test("completing inside a word replaces the word, and sys. offers its tables", async () => {
  await type(editor, "SELECT * FROM Posxyz");
  for (let i = 0; i < 3; ++i) await editor.press("ArrowLeft");
  await pauseAfter("it");
  await editor.press("Tab");
  await shows(lines, /^SELECT \* FROM Position$/);
  await type(editor, "SELECT * FROM sys");
  await pauseAfter(".");
  await shows(offered, /^archetypestable\|cachestable/);
});

await test("SQL, its result and World's colour outlast a change of view, Back and a reload", async () => {
  await run("SELECT 'mine' AS kept");
  await shows(".grid td", /mine/);
  await open("World");
  await page.getByLabel("Colour").selectOption({ label: "Ship.model" });
  await page.goBack();
  await shows(".grid td", /mine/);
  await reload();
  await shows(lines, /^SELECT 'mine' AS kept$/);
  await shows(".grid td", /mine/);
  await open("World");
  await shows(".stage .legend", /^Kite400/);
});

await test("what replaces the SQL is undone by Ctrl-Z", async () => {
  for (const [view, replace] of [
    ["Archetypes", "Open as a query"],
    ["Normal forms", "Edit"],
  ] as const) {
    await open(view);
    await button(replace).first().click();
    await shows(lines, /^(SELECT entity|NORMALIZE)/);
    await editor.press("ControlOrMeta+z");
    await shows(lines, /^SELECT 'mine' AS kept$/);
  }
});

await test("a script that fails shows what ran before, and a double click runs once", async () => {
  await run(
    "INSERT INTO Health VALUES (-1);\nUPDATE Health SET hp = -2 WHERE hp = -1;\nSELECT nothing; DELETE FROM {}",
  );
  await shows(".result [role=alert]", /nothing/);
  await shows(".outcomes", /^2 of 4 statements ran.*INSERT.* 1 changed.*UPDATE.* 1 changed/);
  await shows(".cm-lintRange-error", /^nothing$/);
  await look("script");
  await type(editor, "INSERT INTO Health VALUES (-3)");
  await button("Run").dblclick({ delay: 150 });
  await shows(".result [role=status]", /^1 changed/);
  assert.equal(await firstRow("SELECT count(*) FROM Health WHERE hp < 0"), "2");
});

await test("a long TICK runs on in another view, where it can be watched and stopped", async () => {
  await run("TICK 2000000000");
  await shows(".running", /^Ticking: [\d,]+ of 2,000,000,000/);
  await open("World");
  await shows(".transport [role=status]", /^Tick [1-9]/);
  const seen = await page.locator(".transport [role=status]").textContent();
  await shows(".transport [role=status]", new RegExp(`^(?!${seen?.replace(/ of.*/, "")}( |$))`));
  await button("Stop").click();
  await shows(".running", /^$/);
  await open("Query");
  await shows(".result [role=alert]", /cancelled/);
  assert.equal(await firstRow("SELECT count(*), current_tick() > 0 FROM Ship"), "1200|true");
});

await test("a TICK in slices gives what a whole one does", async () => {
  const model = `CREATE COMPONENT C AS SELECT random() AS x FROM range(20000);
    CREATE SYSTEM s AS UPDATE C SET x = x + random()`;
  await build(`${model}; BEGIN; TICK 1500; COMMIT`);
  const whole = await firstRow("SELECT checksum(), current_tick()");
  await build(`${model}; TICK 700`);
  await open("Query");
  await run("TICK UNTIL current_tick() = 1500");
  await shows(".grid td", /^800\|/);
  assert.equal(await firstRow("SELECT checksum(), current_tick()"), whole);
});

await test("a fix asks first, says what it did whatever is in the box, and can be undone", async () => {
  await build(SHIPS);
  const before = await firstRow("SELECT checksum()");
  await open("Normal forms");
  await page.getByLabel("Component or pattern").fill("Stray");
  const apply = button("Apply", page.locator(".finding", { hasText: "model → span" }));
  const dialog = page.getByRole("dialog");
  await apply.click();
  await shows(dialog, /move to a new component.*NORMALIZE Ship \(model -> span\) INTO Model/);
  await look("question");
  await button("Cancel", dialog).click();
  await shows(".verdict [role=status]", /^In 2NF/);
  await apply.click();
  await button("Apply", dialog).click();
  await shows(notice, /^Ran NORMALIZE.*has 3 entities/);
  await shows(".verdict [role=status]", /^In [45]NF/);
  await shows("main [role=alert]", /^$/);
  await button("Undo").click();
  await shows(".verdict [role=status]", /^In 2NF/);
  assert.equal(await firstRow("SELECT checksum()"), before);
  await write("TICK");
});

await finish();
