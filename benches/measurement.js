// Measures the run time, memory use and result quality of the page and the CLI.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PIPELINE_TIMEOUT_MS, startBrowserSession } from "../tools/browser.js";
import { getTargetDirectory } from "../tools/build-site.js";

/** @typedef {import("playwright-core").Page} Page */

export const MS_PER_SECOND = 1000;
const KIBIBYTES_PER_MEGABYTE = 977;

/** Delay after opening a browser window, during which rendering its toolbar occupies one core. */
const WINDOW_STARTUP_DELAY_MS = 1500;
const READY_POLL_INTERVAL_MS = 50;
const OPEN_POLL_INTERVAL_MS = 500;

/** CLI flags that minimize the run time of all three phases. */
const MINIMAL_RUN_FLAGS = ["--runs=1", "--width=1", "--height=1", "--target-accuracy=0"];
export const CLI_PATH = join(getTargetDirectory(), "release", "siftmap");

export const { browser, siteUrl, closeSession } = await startBrowserSession();

/**
 * Opens a blank page with an empty cache in a new browser window.
 * @param {import("playwright-core").BrowserContextOptions} contextOptions
 */
export async function createPage(contextOptions = {}) {
  const page = await browser.newPage(contextOptions);
  await page.waitForTimeout(WINDOW_STARTUP_DELAY_MS);
  return page;
}

/**
 * Returns the `file=HASH` link parameter that identifies the table at `tablePath`.
 * @param {string} tablePath
 */
function getFileParameter(tablePath) {
  const { stdout } = spawnSync(CLI_PATH, ["run", tablePath, ...MINIMAL_RUN_FLAGS]);
  return String(stdout).match(/file=\w+/)?.[0];
}

/** Runs in the page. Returns whether the default sample has finished or a link is waiting for its file. */
function isReadyForFile() {
  const hasResults = document.querySelector("[data-fingerprint]") !== null;
  return hasResults || document.body.textContent?.includes("Open that file");
}

/**
 * Opens the table at `tablePath` in a new page as early as possible, before the JIT has optimized the engine module.
 * @param {string} tablePath
 * @param {string} linkParameters Settings as link parameters. If empty, the page runs its default sample first.
 */
export async function openTableInNewPage(tablePath, linkParameters = "") {
  const fragment = linkParameters ? `#${getFileParameter(tablePath)}&${linkParameters}` : "";
  const page = await createPage({ serviceWorkers: "block" });
  page.setDefaultTimeout(PIPELINE_TIMEOUT_MS);
  await page.goto(siteUrl + fragment);
  await page.waitForFunction(isReadyForFile, null, { polling: READY_POLL_INTERVAL_MS });
  await page.evaluate(() => performance.clearMeasures());
  await page.getByLabel("Open a table").setInputFiles(tablePath);
  await waitForPhase(page, "open", OPEN_POLL_INTERVAL_MS);
  return page;
}

/**
 * Waits until the page has recorded the performance measure of `phase`.
 * @param {Page} page
 * @param {string} phase
 * @param {number} pollIntervalMs
 */
export async function waitForPhase(page, phase, pollIntervalMs) {
  const hasMeasure = (/** @type {string} */ measureName) => performance.getEntriesByName(measureName).length > 0;
  await page.waitForFunction(hasMeasure, `siftmap:${phase}`, { polling: pollIntervalMs });
}

/**
 * Returns the duration of the first run of `phase` in seconds, or 0 if it has not run.
 * @param {Page} page
 * @param {string} phase
 */
export async function getPhaseSeconds(page, phase) {
  const durationMs = await page.evaluate(
    (measureName) => performance.getEntriesByName(measureName)[0]?.duration ?? 0,
    `siftmap:${phase}`,
  );
  return durationMs / MS_PER_SECOND;
}

/**
 * Returns the seconds elapsed since `startTime`.
 * @param {number} startTime A value of `performance.now()`.
 */
export function getElapsedSeconds(startTime) {
  return (performance.now() - startTime) / MS_PER_SECOND;
}

/**
 * Runs the CLI with `args` and returns its wall time in seconds, including input and output.
 * @param {string[]} args
 */
export function timeCommand(...args) {
  const startTime = performance.now();
  const { status } = spawnSync(CLI_PATH, args, { stdio: "ignore" });
  if (status !== 0) throw new Error(`\`siftmap ${args.join(" ")}\` exited with status ${status}`);
  return getElapsedSeconds(startTime);
}

/**
 * Returns the memory use of the largest renderer process in megabytes, or 0 on systems other than Linux.
 * @param {"VmRSS" | "VmHWM"} statusField Field of /proc/PID/status: the current or the peak resident set size.
 */
export async function getRendererMegabytes(statusField) {
  const cdpSession = await browser.newBrowserCDPSession();
  const { processInfo } = await cdpSession.send("SystemInfo.getProcessInfo");
  let maxKibibytes = 0;
  for (const { type, id } of processInfo) {
    const statusPath = `/proc/${id}/status`;
    if (type !== "renderer" || !existsSync(statusPath)) continue;
    const fieldMatch = readFileSync(statusPath, "utf8").match(`${statusField}:\\s+(\\d+)`);
    maxKibibytes = Math.max(maxKibibytes, Number(fieldMatch?.[1]));
  }
  return maxKibibytes / KIBIBYTES_PER_MEGABYTE;
}

/**
 * Returns a summary of each phase's result quality, parsed from the page's text and keyed by phase.
 * @param {Page} page
 * @returns {Promise<Record<string, string>>}
 */
export async function getQualitySummaries(page) {
  const pageText = (await page.locator("main").textContent()) ?? "";
  const removedRowCount = pageText.match(/[\d,]+(?= of [\d,]+ rows set aside)/)?.[0] ?? 0;
  const heldOutAccuracy = pageText.match(/\d+\.\d%(?= of held-out rows)/)?.[0];
  const conditionCountText = pageText.match(/[\d,]+ conditions?/)?.[0];
  const mapCells = await page.locator("[aria-label='Quality of the maps'] tbody tr:first-child td").allTextContents();
  // The last two columns are the quantization error and the topographic error.
  const mapErrors = mapCells.slice(-2);
  return {
    filter: `${removedRowCount} rows set aside`,
    map: `errors ${mapErrors.join(", ")}`,
    rules: `${heldOutAccuracy} held out, ${conditionCountText}`,
  };
}

/**
 * Returns the upper median of `values`, or `undefined` if `values` is empty.
 * @param {number[]} values
 */
export function computeMedian(values) {
  const sortedValues = values.toSorted((left, right) => left - right);
  return sortedValues[Math.floor(sortedValues.length / 2)];
}
