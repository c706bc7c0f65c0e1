// Times all phases and exports on tables of different sizes. Each page measurement is a median.
import { waitForIdle } from "../tools/browser.js";
import { formatMegabytes, formatSeconds, printHeader, printRow } from "./format.js";
import {
  computeMedian,
  getElapsedSeconds,
  getPhaseSeconds,
  getQualitySummaries,
  getRendererMegabytes,
  openTableInNewPage,
  timeCommand,
} from "./measurement.js";
import { generateTable } from "./synthetic-tables.js";

const PHASES = ["open", "filter", "map", "rules"];
const EXPORT_FORMATS = ["CSV", "Excel (XLSX)"];
const REPETITION_COUNT = 3;

/** @type {Record<string, import("./synthetic-tables.js").TableSpec>} */
const SYNTHETIC_TABLES = {
  "10,000 × 20": { rowCount: 10_000, featureCount: 20, classCount: 4 },
  "100,000 × 20": { rowCount: 100_000, featureCount: 20, classCount: 4 },
  "1,000,000 × 20": { rowCount: 1_000_000, featureCount: 20, classCount: 4 },
  "5,000 × 500": { rowCount: 5000, featureCount: 500, classCount: 4 },
  "20,000 × 16, 26 classes": { rowCount: 20_000, featureCount: 16, classCount: 26 },
  "20,000 × 30 categories": { rowCount: 20_000, featureCount: 30, classCount: 4, isCategorical: true },
};

/**
 * Exports all rows in `format` and returns the seconds until the download starts.
 * @param {import("playwright-core").Page} page
 * @param {string} format
 */
async function timeExport(page, format) {
  await page.getByRole("button", { name: "Export" }).click();
  await page.getByLabel(format, { exact: true }).check();
  const startTime = performance.now();
  await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: /^All rows with/ }).click()]);
  return getElapsedSeconds(startTime);
}

/**
 * Measures one run in a new page. The returned `stepSeconds` is keyed by phase or export format.
 * @param {string} tablePath
 */
async function measurePageRun(tablePath) {
  const page = await openTableInNewPage(tablePath);
  await waitForIdle(page);
  /** @type {Record<string, number>} */
  const stepSeconds = {};
  for (const phase of PHASES) stepSeconds[phase] = await getPhaseSeconds(page, phase);
  const qualitySummaries = await getQualitySummaries(page);
  for (const format of EXPORT_FORMATS) stepSeconds[format] = await timeExport(page, format);
  const peakMegabytes = await getRendererMegabytes("VmHWM");
  await page.close();
  return { stepSeconds, peakMegabytes, rulesSummary: qualitySummaries.rules };
}

/**
 * Measures the page and the CLI on the table at `tablePath` and prints one row of results.
 * @param {string} tableName
 * @param {string} tablePath
 */
async function benchmarkTable(tableName, tablePath) {
  const runs = [];
  for (let repetition = 0; repetition < REPETITION_COUNT; repetition++) runs.push(await measurePageRun(tablePath));
  const durationCells = [];
  for (const step of [...PHASES, ...EXPORT_FORMATS]) {
    const medianSeconds = computeMedian(runs.map((run) => run.stepSeconds[step] ?? 0));
    durationCells.push(formatSeconds(medianSeconds));
  }
  const peakMegabytes = computeMedian(runs.map((run) => run.peakMegabytes));
  const cliSeconds = timeCommand("run", tablePath);
  printRow(
    tableName,
    ...durationCells,
    formatMegabytes(peakMegabytes),
    formatSeconds(cliSeconds),
    runs[0]?.rulesSummary,
  );
}

/** Runs the scaling benchmarks and prints the results as a Markdown table. */
export async function runScalingBenchmarks() {
  // All tables are generated first, so that writing one does not overlap a measurement.
  const tablePaths = new Map([["iris", "samples/iris.csv"]]);
  for (const [tableName, spec] of Object.entries(SYNTHETIC_TABLES)) {
    tablePaths.set(tableName, await generateTable(spec));
  }
  printHeader("Table", "Open", "Filter", "Map", "Rules", "To CSV", "To XLSX", "Peak memory", "`siftmap run`", "Result");
  for (const [tableName, tablePath] of tablePaths) await benchmarkTable(tableName, tablePath);
}
