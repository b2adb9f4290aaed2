// A page in headless Chromium, on the server, or on the playground if ENTABLE_PLAYGROUND names its
// folder. ENTABLE_SCREENSHOTS names a folder for pictures.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { chromium, type Locator } from "playwright-core";
import { eventually, inSource, publish, serve, setting } from "./server";

export const WIDE = { width: 1280, height: 800 };
export const NARROW = { width: 400, height: 820 };
export const ENDLESS = "SELECT count(*) FROM range(1000000000000) WHERE sin(i) > 2";

export const isPlayground = Boolean(process.env.ENTABLE_PLAYGROUND);
/** With an empty world. */
export const startSite = (): ReturnType<typeof serve> => (isPlayground ? publish() : serve([]));

export const site = await startSite();
const browser = await chromium.launch({
  executablePath: setting("ENTABLE_CHROMIUM"),
  args: ["--disable-gpu", "--disable-quic"],
});
export const context = await browser.newContext({ viewport: WIDE });
context.setDefaultTimeout(20_000);
export const page = await context.newPage();

export const complaints: string[] = [];
page.on("pageerror", (error) => complaints.push(String(error)));
page.on("console", (message) => {
  // That is how the playground's worker learns of a cancellation.
  if (message.type() === "error" && !message.location().url.startsWith("blob:"))
    complaints.push(message.text());
});
page.on("request", (request) => {
  if (!/^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url())) complaints.push(request.url());
});

export const button = (name: string, within: Locator = page.locator("body")): Locator =>
  within.getByRole("button", { name, exact: true });
// The click returns before the view is drawn.
export async function open(view: string): Promise<void> {
  const link = page.locator(".top").getByRole("link", { name: view });
  await link.click();
  await link.and(page.locator("[aria-current=page]")).waitFor();
}
export const tab = (name: string): Promise<void> => page.getByRole("tab", { name }).click();
export const editor = page.getByRole("textbox", { name: "SQL", exact: true });

export const shows = (where: string | Locator, expected: RegExp): Promise<void> =>
  eventually(async () => {
    const found = typeof where === "string" ? page.locator(where) : where;
    assert.match((await found.allTextContents()).join("|"), expected);
  });

export async function type(box: Locator, sql: string): Promise<void> {
  await box.press("ControlOrMeta+a");
  await page.keyboard.insertText(sql);
}

export async function run(sql: string): Promise<void> {
  await type(editor, sql);
  await editor.press("ControlOrMeta+Enter");
}

export const picture = (): Promise<string> =>
  page
    .locator("canvas")
    .first()
    .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());

export const isPainted = (): Promise<void> =>
  eventually(async () => {
    const painted = await page
      .locator("canvas")
      .first()
      .evaluate((canvas: HTMLCanvasElement) =>
        canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean),
      );
    assert.ok(painted);
  });

/** Checks that the view fits a phone, and takes its pictures if they are wanted. */
export async function look(name: string, at?: Locator): Promise<void> {
  const folder = process.env.ENTABLE_SCREENSHOTS;
  for (const viewport of [NARROW, WIDE]) {
    await page.setViewportSize(viewport);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
    for (const colorScheme of folder ? (["dark", "light"] as const) : []) {
      await page.emulateMedia({ colorScheme });
      await at?.scrollIntoViewIfNeeded();
      await page.waitForTimeout(250);
      await page.screenshot({
        path: `${folder}/${name}-${viewport.width}-${colorScheme}.png`,
        animations: "disabled",
      });
    }
  }
}

export const source = (path: string): string => readFileSync(inSource(path), "utf8");

/** Runs it in the Query view, waits for it, and gives the first row. */
export async function firstRow(sql: string): Promise<string> {
  await open("Query");
  await tab("Table");
  const mark = `mark${Math.floor(Math.random() * 1e9)}`;
  await run(`SELECT *, 0 AS ${mark} FROM (${sql})`);
  await shows(".grid thead", new RegExp(mark));
  return (await page.locator(".grid tbody tr:first-child td").allTextContents())
    .slice(0, -2)
    .join("|");
}

/** Runs a script in the Query view, and waits for it. */
export async function write(sql: string): Promise<void> {
  await open("Query");
  await tab("Table");
  const mark = `mark${Math.floor(Math.random() * 1e9)}`;
  await run(`${sql}; SELECT 0 AS ${mark}`);
  await shows(".result", new RegExp(mark));
}

export async function choose(name: string, content: string | Buffer): Promise<void> {
  await open("Files");
  await page
    .getByLabel("File to open")
    .setInputFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
}

export const notice = page.getByRole("status", { name: "Notice" });

/** Replaces the world. */
export async function build(sql: string): Promise<void> {
  await choose("world.sql", sql);
  await button("Run in a new world").click();
  await shows(notice, /^Opened world\.sql/);
  await button("Dismiss").click();
}

export const SHIPS = source("tests/explorer/world.sql");

/** Clicks in the middle of the World view's picture, which has a dot there. */
export async function pickDot(): Promise<void> {
  await isPainted();
  await eventually(async () => {
    await page.locator(".stage canvas").click();
    await page.locator(".inspector").waitFor({ timeout: 500 });
  });
}

/** Once the page would no longer ask to stay. */
export async function reload(): Promise<void> {
  const mayLeave = (): boolean => dispatchEvent(new Event("beforeunload", { cancelable: true }));
  await eventually(async () => assert.ok(await page.evaluate(mayLeave)));
  await page.reload();
}

export async function finish(): Promise<void> {
  await test("the page raised no error, broke no policy and stayed offline", () =>
    assert.deepEqual([...new Set(complaints)], []));
  await browser.close();
  await site.stop();
}

await page.goto(site.url.href);
