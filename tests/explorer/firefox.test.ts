// The playground in Firefox: an example plays, a query runs, and a long one can be stopped.
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { publish, setting } from "./server";

const site = await publish();
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: setting("ENTABLE_FIREFOX"),
});
const page = await browser.newPage();
page.setDefaultTimeout(60_000);
await page.setViewport({ width: 1280, height: 800 });

const shows = (where: string, expected: RegExp): Promise<unknown> =>
  page.waitForFunction(
    (where, source) => new RegExp(source).test(document.querySelector(where)?.textContent ?? ""),
    {},
    where,
    expected.source,
  );

async function run(sql: string): Promise<void> {
  await page.locator(".input .editor").click();
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.keyboard.type(sql);
  await page.locator(".input .primary").click();
}

await test("it plays, answers and stops", async () => {
  await page.goto(site.url.href);
  await page.locator("[aria-label=boids] .primary").click();
  await shows(".transport [role=status]", /^Tick \d\d/);
  await page.locator("a[href='#query']").click();
  await run("SELECT count(*) FROM range(1000000000000) WHERE sin(i) > 2");
  await page.locator(".running button").click();
  await shows(".result [role=alert]", /cancelled/);
  await run("SELECT current_tick() >= 10 AS played");
  await shows(".grid td", /^true$/);
});

await browser.close();
await site.stop();
