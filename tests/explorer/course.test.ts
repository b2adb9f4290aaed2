// Each lesson, and what the course keeps.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { ANSWERS } from "./answers";
import {
  build,
  button,
  context,
  finish,
  firstRow,
  look,
  open,
  page,
  reload,
  SHIPS,
  shows,
  site,
  startSite,
  type,
} from "./page";

const answer = page.getByRole("textbox", { name: "Your answer" });
const verdict = page.locator(".exercise [role=alert]");

async function check(sql: string, on: Page = page): Promise<string> {
  const box = on.getByRole("textbox", { name: "Your answer" });
  await box.press("ControlOrMeta+a");
  await on.keyboard.insertText(sql);
  await on.locator(".exercise [role=alert]").waitFor({ state: "detached" });
  await box.press("ControlOrMeta+Enter");
  return String(await on.locator(".exercise [role=alert]").textContent());
}

async function goTo(lesson: number): Promise<void> {
  await page
    .locator(".lessons a")
    .nth(lesson - 1)
    .click();
  await shows(".page > small", new RegExp(`^Lesson ${lesson} `));
}

await test("progress made in two tabs is there at another port", async () => {
  const other = await context.newPage();
  await Promise.all([
    page.goto(`${site.url.href}#course/1`),
    other.goto(`${site.url.href}#course/2`),
  ]);
  assert.equal(await check(String(ANSWERS[0]?.right[0])), "Correct.");
  assert.equal(await check(String(ANSWERS[1]?.right[0]), other), "Correct.");
  const restarted = await startSite();
  await other.goto(`${restarted.url.href}#course`);
  await other.locator(".mark.solved").nth(1).waitFor();
  assert.equal(await other.locator(".mark.solved").count(), 2);
  await other.close();
  await restarted.stop();
});

await build(SHIPS);
const before = await firstRow("SELECT checksum()");
await open("Course");

for (const [i, { right, wrong }] of ANSWERS.entries()) {
  await test(`lesson ${i + 1} runs, takes the right answers and refuses the wrong ones`, async () => {
    await goTo(i + 1);
    for (const snippet of await page.locator(".page > .snippet").all()) {
      await button("Run", snippet).click();
      await shows(snippet.getByRole("status"), / · /);
    }
    await shows(".map .node", /entit/);
    if (i === 2) await look("course");
    for (const sql of ["SELECT 1", ...wrong]) assert.match(await check(sql), /^Not yet\..+/, sql);
    const solution = String(await page.locator(".solution pre").textContent());
    for (const sql of [solution, ...right]) assert.equal(await check(sql), "Correct.", sql);
  });
}

await test("every lesson has its answers, and none touched the explored world", async () => {
  assert.equal(await page.locator(".lessons a").count(), ANSWERS.length);
  assert.equal(await page.locator(".mark.solved").count(), ANSWERS.length);
  await shows(".top .status", /^$/);
  await shows(".map header", /5 entities/);
  assert.equal(await firstRow("SELECT checksum()"), before);
  await open("Course");
});

await test("a verdict goes when the text changes, and a wrong one shows what differs", async () => {
  await goTo(2);
  await shows(verdict, /^Correct/);
  await answer.pressSequentially(" ");
  await shows(verdict, /^$/);
  assert.match(
    await check("SELECT entity, x FROM {Position, Velocity} LIMIT 2"),
    /whatever the world has/,
  );
  await shows(page.getByLabel("Expected"), /#3 \| 3/);
  await shows(page.getByLabel("Yours"), /^#\d \| \d\n#\d \| \d$/);
  assert.equal(await page.getByText("Solution", { exact: true }).isVisible(), false);
  await page.getByText("Hint", { exact: true }).click();
  await look("exercise", page.locator(".hint"));
});

await test("answers and changed blocks are kept, a failed block is named, and can be put back", async () => {
  const blocks = page.locator(".page > .snippet");
  await shows(".afresh", /Each run starts afresh/);
  await type(blocks.nth(1).getByRole("textbox"), "SELECT nothing");
  await goTo(3);
  await page.goBack();
  await reload();
  await shows(answer, /LIMIT 2$/);
  await shows(verdict, /^Not yet/);
  await button("Run", blocks.nth(2)).click();
  await shows(blocks.nth(2), /Block 2 above failed/);
  await button("Put back").click();
  await shows(blocks.nth(1).getByRole("textbox"), /^SELECT entity, x, dx/);
});

await test("the lessons teach what their exercises need", async () => {
  await goTo(5);
  await shows(".page > p", /GROUP BY makes one row/);
  await goTo(8);
  await shows(".page > p", /Braces matter in a DELETE/);
});

await finish();
