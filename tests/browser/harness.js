// Test registration and page helpers for the Chromium tests.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { POOL_WORKER_PREFIX, startBrowserSession } from "../../tools/browser.js";

export { waitForFingerprint, waitForIdle } from "../../tools/browser.js";
export { getCliFingerprint, runCli } from "./cli.js";

export const CLIPBOARD_PERMISSIONS = ["clipboard-read", "clipboard-write"];

const DEFAULT_HASH = "#sample=two-regions";
const TEST_TIMEOUT_MS = 120_000;
const DEFAULT_VIEWPORT = { width: 1280, height: 900 };
/** Number of mouse move events in one drag. */
const DRAG_STEP_COUNT = 4;
/** File name prefix of the engine worker's script in dist/assets/. */
const ENGINE_WORKER_PREFIX = "engine.worker";

let session;
before(async () => {
  session = await startBrowserSession();
});
after(() => session.closeSession());

/** Returns whether `request` is a GET, without a query string unless it navigates, to the site or to one of `allowedUrlPrefixes`. */
function isAllowedRequest(request, allowedUrlPrefixes) {
  const url = request.url();
  const prefixes = [session.siteUrl, "blob:", "data:", ...allowedUrlPrefixes];
  const hasAllowedPrefix = prefixes.some((prefix) => url.startsWith(prefix));
  return hasAllowedPrefix && request.method() === "GET" && (request.isNavigationRequest() || !url.includes("?"));
}

/**
 * Registers a test that calls `runTest(page)` on the site in a new browser context. The test also fails on an uncaught
 * error in the page, and on a request that `isAllowedRequest` rejects.
 *
 * `options.hash` is the initial URL fragment, `options.setUpPage(page)` runs before navigation, and
 * `options.allowedUrlPrefixes` permits requests outside the site. Other options are passed to `browser.newContext`.
 */
export function testInBrowser(title, options, runTest) {
  const { hash = DEFAULT_HASH, setUpPage, allowedUrlPrefixes = [], ...contextOptions } = options;
  test(title, { timeout: TEST_TIMEOUT_MS }, async () => {
    const context = await session.browser.newContext({
      viewport: DEFAULT_VIEWPORT,
      serviceWorkers: "block",
      ...contextOptions,
    });
    const errors = [];
    context.on("weberror", (webError) => errors.push(webError.error().stack));
    context.on("request", (request) => {
      if (!isAllowedRequest(request, allowedUrlPrefixes)) {
        errors.push(`Unexpected request: ${request.method()} ${request.url()}`);
      }
    });
    try {
      const page = await context.newPage();
      await setUpPage?.(page);
      await page.goto(session.siteUrl + hash);
      await runTest(page);
      assert.deepEqual(errors, []);
    } finally {
      await context.close();
    }
  });
}

/** Opens `url` in a new tab of the browser context of `page`, and returns the new page. */
export async function openNewTab(page, url) {
  const newPage = await page.context().newPage();
  await newPage.goto(url);
  return newPage;
}

/** Returns the summary text of the section for `phase`. */
export function getSummary(page, phase) {
  return page.locator(`[data-phase=${phase}] > .summary`).textContent();
}

export function getButton(page, name) {
  return page.getByRole("button", { name, exact: true });
}

/** Returns the canvas of the first figure whose text contains `figureTitle`. */
export function getCanvas(page, figureTitle) {
  return page.locator("figure", { hasText: figureTitle }).first().locator("canvas");
}

export function getEngineWorker(page) {
  return page.workers().find((worker) => worker.url().includes(ENGINE_WORKER_PREFIX));
}

export function getPoolWorkers(page) {
  return page.workers().filter((worker) => worker.url().includes(POOL_WORKER_PREFIX));
}

/** Waits for an alert that contains `expectedText`, which is a string or a regular expression. */
export function waitForAlert(page, expectedText) {
  return page.getByRole("alert").filter({ hasText: expectedText }).waitFor();
}

/** Returns an in-memory file for Playwright's `setInputFiles`. */
export function createFile(name, contents) {
  return { name, mimeType: "text/plain", buffer: Buffer.from(contents) };
}

/** Opens `file`, which is a path or a result of `createFile`, through the page's file input. */
export function openTable(page, file) {
  return page.getByLabel("Open a table").setInputFiles(file);
}

/** Fills the visible input labeled `label` with `value` and presses Enter. */
export async function fillField(page, label, value) {
  await page.getByLabel(label, { exact: true }).filter({ visible: true }).fill(value);
  await page.keyboard.press("Enter");
}

/**
 * Presses the mouse button at `start` and moves to `end` without releasing it. Both positions are `{x, y}` fractions of
 * the size of `canvas`.
 */
export async function startDrag(page, canvas, start, end) {
  await canvas.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const { x, y, width, height } = await canvas.boundingBox();
  await page.mouse.move(x + start.x * width, y + start.y * height);
  await page.mouse.down();
  await page.mouse.move(x + end.x * width, y + end.y * height, { steps: DRAG_STEP_COUNT });
}

/** Calls `startDrag`, then releases the mouse button. */
export async function dragOnCanvas(page, canvas, start, end) {
  await startDrag(page, canvas, start, end);
  await page.mouse.up();
}

/** Presses and releases the mouse button at `position`, given as `{x, y}` fractions of the size of `canvas`. */
export function clickOnCanvas(page, canvas, position) {
  return dragOnCanvas(page, canvas, position, position);
}

/** Calls `triggerDownload` and returns the bytes of the downloaded file. */
export async function waitForDownload(page, triggerDownload) {
  const downloadPromise = page.waitForEvent("download");
  const [download] = await Promise.all([downloadPromise, triggerDownload()]);
  return readFileSync(await download.path());
}

/** Clicks `buttonName` in the Export dialog, after selecting `format` if given, and returns the downloaded bytes. */
export function exportFile(page, buttonName, format) {
  return waitForDownload(page, async () => {
    await getButton(page, "Export").click();
    if (format) await page.getByLabel(format, { exact: true }).check();
    await page.getByRole("dialog", { name: "Export" }).getByRole("button", { name: buttonName }).click();
  });
}

/** Waits until the page confirms a copy and returns the clipboard text. Requires `CLIPBOARD_PERMISSIONS`. */
export async function readCopiedLink(page) {
  await page.getByText("Copied.").waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Opens the row table and removes its first row. */
export async function removeFirstRow(page) {
  await getButton(page, "Show rows").click();
  await page.getByText("Nearest rows:").waitFor();
  await getButton(page, "Remove").click();
  await page
    .locator(".summary")
    .getByText(/was removed by you/)
    .waitFor();
}

/** Starts an HTTP server on loopback that calls `handleRequest`, and returns its URL. */
export async function startServer(handleRequest) {
  const server = createServer(handleRequest);
  server.unref();
  server.listen(0, "127.0.0.1");
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}
