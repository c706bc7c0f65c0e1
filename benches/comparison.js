// Compares each phase, in the page and in the CLI, with the fastest native baseline. Each time is a median.
import { basename } from "node:path";
import { waitForFingerprint, waitForIdle } from "../tools/browser.js";
import { timeC50, timeCleanlab, timeFastersom, timeJrip, timeLvq1, timePandasReadCsv } from "./baselines.js";
import { formatSeconds, MISSING_VALUE, printHeader, printRow } from "./format.js";
import {
  computeMedian,
  getPhaseSeconds,
  getQualitySummaries,
  openTableInNewPage,
  timeCommand,
  waitForPhase,
} from "./measurement.js";
import { generateTable } from "./synthetic-tables.js";

/**
 * @typedef {object} Comparison
 * @property {string} title
 * @property {"open" | "filter" | "map" | "rules"} phase The timed phase.
 * @property {string} linkParameters Settings for the page.
 * @property {string[]} cliFlags Settings for the CLI.
 * @property {import("./baselines.js").BaselineTimer} timeBaseline
 */

/** Link parameter that minimizes the rules phase when another phase is timed. */
const MINIMAL_RULES_PARAMETER = "rules.target-accuracy=0";

/** Repetitions of each phase. Short phases need more, because load on a shared machine distorts their times more. */
const REPETITION_COUNTS = { open: 3, filter: 5, map: 5, rules: 3 };
const PHASE_POLL_INTERVAL_MS = 250;

/** @type {Comparison[]} */
const TRAINING_COMPARISONS = [
  {
    title: "Paper filter",
    phase: "filter",
    linkParameters: `preset=paper&map.training=batch&${MINIMAL_RULES_PARAMETER}`,
    cliFlags: ["--preset=paper"],
    timeBaseline: timeLvq1,
  },
  {
    title: "Default filter",
    phase: "filter",
    linkParameters: MINIMAL_RULES_PARAMETER,
    cliFlags: [],
    timeBaseline: timeCleanlab,
  },
  {
    title: "Both 20 × 30 maps",
    phase: "map",
    // With no row set aside, only one map would be trained.
    linkParameters: `filter.threshold=0.25&map.width=20&map.height=30&map.lattice=rectangular&${MINIMAL_RULES_PARAMETER}`,
    cliFlags: ["--width=20", "--height=30", "--lattice=rectangular"],
    timeBaseline: timeFastersom,
  },
  {
    title: "Crisp rules",
    phase: "rules",
    linkParameters: "",
    cliFlags: ["--rows=kept"],
    timeBaseline: timeC50,
  },
  {
    title: "All shapes",
    phase: "rules",
    linkParameters: "rules.rows=all&rules.shapes=all",
    cliFlags: ["--shapes=all"],
    timeBaseline: timeJrip,
  },
];

/** @type {Comparison} */
const PARSING_COMPARISON = {
  title: "Opening 100 MB",
  phase: "open",
  linkParameters: "",
  cliFlags: [],
  timeBaseline: timePandasReadCsv,
};

/**
 * Waits until the page shows the result quality of `phase` and returns its summary, which is empty for "open".
 * @param {import("playwright-core").Page} page
 * @param {Comparison["phase"]} phase
 */
async function waitForQualitySummary(page, phase) {
  if (phase === "open") return "";
  if (phase === "map") await waitForFingerprint(page);
  if (phase === "rules") await waitForIdle(page);
  const summaries = await getQualitySummaries(page);
  return summaries[phase] ?? "";
}

/** @param {import("./baselines.js").BaselineResult | undefined} result */
function formatBaselineResult(result) {
  if (!result) return "not installed";
  return result.quality ? `${result.name}, ${result.quality}` : result.name;
}

/**
 * Runs `comparison` on the table at `tablePath` and prints one row of results.
 * @param {Comparison} comparison
 * @param {string} tablePath
 */
async function runComparison(comparison, tablePath) {
  const { title, phase, linkParameters, cliFlags, timeBaseline } = comparison;
  const pageSeconds = [];
  const cliSeconds = [];
  const baselineSeconds = [];
  let qualitySummary = "";
  let baselineResult;
  for (let repetition = 0; repetition < REPETITION_COUNTS[phase]; repetition++) {
    const page = await openTableInNewPage(tablePath, linkParameters);
    await waitForPhase(page, phase, PHASE_POLL_INTERVAL_MS);
    pageSeconds.push(await getPhaseSeconds(page, phase));
    if (repetition === 0) qualitySummary = await waitForQualitySummary(page, phase);
    await page.close();
    if (phase !== "open") cliSeconds.push(timeCommand(phase, tablePath, ...cliFlags));
    baselineResult = timeBaseline(tablePath);
    if (baselineResult) baselineSeconds.push(baselineResult.seconds);
  }
  const pageMedian = computeMedian(pageSeconds) ?? 0;
  const baselineMedian = computeMedian(baselineSeconds);
  const speedup = baselineMedian === undefined ? MISSING_VALUE : `${(baselineMedian / pageMedian).toPrecision(3)}×`;
  printRow(
    title,
    basename(tablePath, ".csv"),
    formatSeconds(pageMedian),
    formatSeconds(computeMedian(cliSeconds)),
    formatSeconds(baselineMedian),
    speedup,
    qualitySummary,
    formatBaselineResult(baselineResult),
  );
}

/**
 * Runs all comparisons and prints the results as a Markdown table.
 * @param {string[]} extraTablePaths Tables to train on in addition to the satellite sample.
 */
export async function runComparisons(extraTablePaths) {
  printHeader("Task", "Table", "Page", "CLI", "Baseline", "Baseline ÷ page", "Siftmap result", "Baseline result");
  for (const comparison of TRAINING_COMPARISONS) {
    for (const tablePath of ["samples/satellite.csv", ...extraTablePaths]) await runComparison(comparison, tablePath);
  }
  const largeTablePath = await generateTable({ rowCount: 1_000_000, featureCount: 20, classCount: 4 });
  await runComparison(PARSING_COMPARISON, largeTablePath);
}
