// Measures the page's load time on a first visit, and its responsiveness with a table of 100,000 rows.
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { readRequestedFiles, waitForFingerprint, waitForIdle } from "../tools/browser.js";
import { formatAsKilobytes, formatMegabytes, formatMilliseconds, printHeader, printRow } from "./format.js";
import {
  createPage,
  getElapsedSeconds,
  getRendererMegabytes,
  MS_PER_SECOND,
  openTableInNewPage,
  siteUrl,
} from "./measurement.js";
import { generateTable } from "./synthetic-tables.js";

/** @typedef {import("playwright-core").Page} Page */

/** Event rate of a typical mouse. */
const MOUSE_EVENTS_PER_SECOND = 60;
const DRAG_STEP_COUNT = 200;
/** Number of mouse events between two reversals of the drag direction. */
const STEPS_PER_SWEEP = 40;

// Pointer positions, as fractions of the canvas size.
const THRESHOLD_HANDLE_POSITION = { x: 0.33, y: 0.04 };
const SELECTION_START_POSITION = { x: 0.3, y: 0.2 };
const SWEEP_END_POSITION = { x: 0.9, y: 0.5 };

/** Delay between starting a run and canceling it. */
const CANCEL_DELAY_MS = 300;
/** Delay after the threshold drag, which lets the page apply the new threshold. */
const POST_DRAG_DELAY_MS = 500;
/** Minimum duration that the Long Tasks API reports. */
const LONG_TASK_THRESHOLD_MS = 50;
/** Rerun counts at which memory use is sampled. */
const MEMORY_SAMPLE_RERUNS = [5, 25, 50];

/**
 * Returns the total size of `files` in bytes, each compressed with `compressFile`.
 * @param {Buffer[]} files
 * @param {(file: Buffer) => Buffer} compressFile
 */
function computeCompressedSize(files, compressFile) {
  return files.reduce((totalBytes, file) => totalBytes + compressFile(file).length, 0);
}

/** Prints the time and the transfer size from navigation to the end of the rules phase, with an empty cache. */
async function benchmarkFirstVisit() {
  const page = await createPage();
  /** @type {Set<string>} */
  const requestedPaths = new Set();
  page.context().on("request", (request) => requestedPaths.add(request.url().replace(siteUrl, "") || "index.html"));
  await page.goto(siteUrl);
  await waitForFingerprint(page);
  const files = readRequestedFiles(requestedPaths);
  const rulesMeasure = await page.evaluate(() => performance.getEntriesByName("siftmap:rules")[0]?.toJSON());
  await page.close();
  const gzipSize = formatAsKilobytes(computeCompressedSize(files, gzipSync));
  const brotliSize = formatAsKilobytes(computeCompressedSize(files, brotliCompressSync));
  printRow("First visit, time to rules", formatMilliseconds(rulesMeasure.startTime + rulesMeasure.duration));
  printRow("First visit, transfer size", `${gzipSize} with gzip, ${brotliSize} with Brotli`);
}

/**
 * Drags the pointer left and right across the figure `figureTitle`, and returns the figure's updates per second.
 * @param {Page} page
 * @param {string} figureTitle
 * @param {{x: number, y: number}} startPosition Fractions of the canvas size.
 */
async function measureDragFrameRate(page, figureTitle, startPosition) {
  const figure = page.locator("figure", { hasText: figureTitle }).first();
  await figure.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const bounds = await figure.locator("canvas").boundingBox();
  if (!bounds) throw new Error(`The canvas of figure "${figureTitle}" is not visible`);
  await page.mouse.move(bounds.x + startPosition.x * bounds.width, bounds.y + startPosition.y * bounds.height);
  await page.mouse.down();
  const frameTimesHandle = await figure.evaluateHandle((element) => {
    const frameTimes = new Set();
    const observer = new MutationObserver(() => requestAnimationFrame((frameTime) => frameTimes.add(frameTime)));
    observer.observe(element, { subtree: true, attributeFilter: ["aria-label", "style"] });
    return frameTimes;
  });
  // Events are sent over CDP because `page.mouse.move` runs two scripts in the page to detect drag-and-drop.
  const cdpSession = await page.context().newCDPSession(page);
  const startTime = performance.now();
  const pendingEvents = [];
  for (let step = 1; step <= DRAG_STEP_COUNT; step++) {
    // Triangle wave: 0 at `startPosition` and 1 at `SWEEP_END_POSITION`.
    const sweepProgress = 1 - Math.abs(((step / STEPS_PER_SWEEP) % 2) - 1);
    const xFraction = startPosition.x + sweepProgress * (SWEEP_END_POSITION.x - startPosition.x);
    const x = bounds.x + xFraction * bounds.width;
    const y = bounds.y + SWEEP_END_POSITION.y * bounds.height;
    pendingEvents.push(
      cdpSession.send("Input.dispatchMouseEvent", { type: "mouseMoved", button: "left", buttons: 1, x, y }),
    );
    const nextEventTime = startTime + (step * MS_PER_SECOND) / MOUSE_EVENTS_PER_SECOND;
    await sleep(Math.max(0, nextEventTime - performance.now()));
  }
  await Promise.all(pendingEvents);
  const elapsedSeconds = getElapsedSeconds(startTime);
  const frameCount = await frameTimesHandle.evaluate((frameTimes) => frameTimes.size);
  await page.mouse.up();
  return frameCount / elapsedSeconds;
}

/** @param {number} framesPerSecond */
function formatFrameRate(framesPerSecond) {
  return `${Math.round(framesPerSecond)} frames per second`;
}

/** @param {Page} page */
function clickRunAll(page) {
  return page.getByRole("button", { name: "Run all" }).click();
}

/**
 * Starts a run and returns the milliseconds from a click on Cancel until the run has stopped.
 * @param {Page} page
 */
async function measureCancelLatency(page) {
  await clickRunAll(page);
  await page.waitForTimeout(CANCEL_DELAY_MS);
  return page.getByRole("button", { name: "Cancel" }).evaluate(async (/** @type {HTMLElement} */ button) => {
    const startTime = performance.now();
    button.click();
    while (button.isConnected) await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - startTime;
  });
}

/**
 * Returns a handle to a live array of the durations of the long tasks since the table started to open.
 * @param {Page} page
 */
function observeLongTasks(page) {
  return page.evaluateHandle(() => {
    /** @type {number[]} */
    const durationsMs = [];
    const openStartTime = performance.getEntriesByName("siftmap:open")[0]?.startTime ?? 0;
    const observer = new PerformanceObserver((entryList) => {
      for (const task of entryList.getEntries()) {
        if (task.startTime >= openStartTime) durationsMs.push(task.duration);
      }
    });
    observer.observe({ type: "longtask", buffered: true });
    return durationsMs;
  });
}

/**
 * Reruns all phases repeatedly and returns the memory use in megabytes at each of `MEMORY_SAMPLE_RERUNS`.
 * @param {Page} page
 */
async function measureMemoryGrowth(page) {
  const rerunCount = Math.max(...MEMORY_SAMPLE_RERUNS);
  const memorySamples = [];
  for (let rerun = 1; rerun <= rerunCount; rerun++) {
    await clickRunAll(page);
    await waitForFingerprint(page);
    if (MEMORY_SAMPLE_RERUNS.includes(rerun)) memorySamples.push(await getRendererMegabytes("VmRSS"));
  }
  return memorySamples;
}

/** Runs the responsiveness benchmarks and prints the results as a Markdown table. */
export async function runResponsivenessBenchmarks() {
  printHeader("Metric", "Value");
  await benchmarkFirstVisit();

  const tablePath = await generateTable({ rowCount: 100_000, featureCount: 20, classCount: 4 });
  const page = await openTableInNewPage(tablePath);
  const longTasksHandle = await observeLongTasks(page);
  await waitForIdle(page);
  const thresholdFrameRate = await measureDragFrameRate(page, "Weights", THRESHOLD_HANDLE_POSITION);
  printRow("Dragging the threshold", formatFrameRate(thresholdFrameRate));

  await page.waitForTimeout(POST_DRAG_DELAY_MS);
  await clickRunAll(page);
  await waitForIdle(page);
  const selectionFrameRate = await measureDragFrameRate(page, "All rows", SELECTION_START_POSITION);
  printRow("Dragging a selection", formatFrameRate(selectionFrameRate));

  const cancelLatencyMs = await measureCancelLatency(page);
  printRow("Cancel latency", formatMilliseconds(cancelLatencyMs));

  const longTaskDurationsMs = await longTasksHandle.jsonValue();
  const maxTaskMs = Math.max(0, ...longTaskDurationsMs);
  const maxTaskText = maxTaskMs > 0 ? formatMilliseconds(maxTaskMs) : `under ${LONG_TASK_THRESHOLD_MS} ms`;
  printRow("Longest task on the main thread", maxTaskText);

  const memorySamples = await measureMemoryGrowth(page);
  printRow(`Memory after ${MEMORY_SAMPLE_RERUNS.join(", ")} reruns`, memorySamples.map(formatMegabytes).join(", "));
  await page.close();
}
