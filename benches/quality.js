// Scores the filter and the rules on a directory of tables, beside cleanlab and C5.0 on the same labels and folds.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MISSING_VALUE, printHeader, printRow } from "./format.js";
import { CLI_PATH } from "./measurement.js";
import { findIssuesWithCleanlab, scoreC50 } from "./quality-baselines.js";
import { TEMPORARY_DIRECTORY } from "./synthetic-tables.js";

const FLIP_FRACTION = 0.1;
const FOLD_COUNT = 5;
const MAX_OUTPUT_BYTES = 1e9;
/** The golden ratio's fractional part. Its multiples spread evenly, which shuffles rows without a random generator. */
const SHUFFLE_STEP = 0.6180339887;

const COLUMN_NAMES = [
  "Table",
  "Filter F1",
  "cleanlab F1",
  "Crisp accuracy",
  "Terms",
  "C5.0 accuracy",
  "Terms",
  "All shapes",
];

/** @param {string[]} args */
function runSiftmap(...args) {
  return execFileSync(CLI_PATH, args, { encoding: "utf8", stdio: "pipe", maxBuffer: MAX_OUTPUT_BYTES });
}

/**
 * Returns one column of `csv`. Cells are counted from the right, so only those up to that column must be free of commas.
 * @param {string} csv
 * @param {string} name
 */
function readColumn(csv, name) {
  const [header = [], ...rows] = csv
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(",").reverse());
  return rows.map((cells) => cells[header.indexOf(name)]);
}

/** @param {number[]} values */
function computeMean(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/**
 * @param {boolean[]} isFlipped
 * @param {boolean[]} isFlagged
 */
function computeF1(isFlipped, isFlagged) {
  const truePositiveCount = isFlipped.filter((value, row) => value && isFlagged[row]).length;
  return (2 * truePositiveCount) / (isFlipped.filter(Boolean).length + isFlagged.filter(Boolean).length);
}

/**
 * Returns the F1 of Siftmap and of cleanlab in finding flipped labels.
 * @param {string} tablePath
 */
function scoreFilter(tablePath) {
  const csv = runSiftmap("filter", tablePath, "--label=class", `--flip=${FLIP_FRACTION}`);
  const flippedPath = join(TEMPORARY_DIRECTORY, "flipped.csv");
  writeFileSync(flippedPath, csv);
  const labels = readColumn(csv, "class");
  const isFlipped = readColumn(csv, "siftmap_label").map((label, row) => label !== labels[row]);
  const isRemoved = readColumn(csv, "siftmap_kept").map((isKept) => isKept === "false");
  const isIssue = findIssuesWithCleanlab(flippedPath);
  return [computeF1(isFlipped, isRemoved), isIssue ? computeF1(isFlipped, isIssue) : Number.NaN];
}

/**
 * Writes stratified folds of the table, and returns the paths of each fold's training and test rows.
 * @param {string} tablePath
 */
function writeFolds(tablePath) {
  const csv = readFileSync(tablePath, "utf8");
  const [header, ...lines] = csv.trim().split(/\r?\n/);
  const labels = readColumn(csv, "class");
  const rows = lines.map((line, index) => ({ line, label: labels[index] ?? "", rank: (index * SHUFFLE_STEP) % 1 }));
  const byClass = rows.toSorted((a, b) => a.label.localeCompare(b.label) || a.rank - b.rank);
  const foldOfRow = new Map(byClass.map((row, index) => [row, index % FOLD_COUNT]));
  return Array.from({ length: FOLD_COUNT }, (_, fold) => {
    const [trainingPath = "", testPath = ""] = [false, true].map((isTest) => {
      const path = join(TEMPORARY_DIRECTORY, `fold-${fold}-${isTest ? "test" : "training"}.csv`);
      const foldRows = rows.filter((row) => (foldOfRow.get(row) === fold) === isTest);
      writeFileSync(path, [header, ...foldRows.map((row) => row.line), ""].join("\n"));
      return path;
    });
    return { trainingPath, testPath };
  });
}

/**
 * Returns the mean test accuracy and the mean term count of the rules that `flags` select.
 * @param {{trainingPath: string, testPath: string}[]} folds
 * @param {string[]} flags
 */
function scoreRules(folds, ...flags) {
  const modelPath = join(TEMPORARY_DIRECTORY, "model.json");
  const scores = folds.map(({ trainingPath, testPath }) => {
    runSiftmap("rules", trainingPath, "--label=class", `--save=${modelPath}`, ...flags);
    const csv = runSiftmap("predict", modelPath, testPath);
    const labels = readColumn(readFileSync(testPath, "utf8"), "class");
    const correctCount = readColumn(csv, "siftmap_predicted").filter((label, row) => label === labels[row]).length;
    /** @type {{terms: unknown[]}[]} */
    const nodes = JSON.parse(readFileSync(modelPath, "utf8")).nodes;
    return { accuracy: correctCount / labels.length, termCount: nodes.flatMap((node) => node.terms).length };
  });
  return [computeMean(scores.map((score) => score.accuracy)), computeMean(scores.map((score) => score.termCount))];
}

/** @param {number} value A fraction, or a count if it exceeds 1. */
function formatScore(value) {
  return Number.isNaN(value) ? MISSING_VALUE : value.toFixed(value > 1 ? 1 : 3);
}

/**
 * Scores each CSV file in `directory`, and prints the results as a Markdown table.
 * @param {string | undefined} directory
 */
export function runQualityBenchmarks(directory) {
  if (!directory) return;
  mkdirSync(TEMPORARY_DIRECTORY, { recursive: true });
  printHeader(...COLUMN_NAMES);
  /** @type {number[][]} */
  const scoresByTable = [];
  for (const fileName of readdirSync(directory).filter((name) => name.endsWith(".csv"))) {
    const tablePath = join(directory, fileName);
    const folds = writeFolds(tablePath);
    const [allShapesAccuracy = Number.NaN] = scoreRules(folds, "--shapes=all");
    const scores = [
      ...scoreFilter(tablePath),
      ...scoreRules(folds, "--rows=kept"),
      ...scoreC50(folds),
      allShapesAccuracy,
    ];
    scoresByTable.push(scores);
    printRow(fileName, ...scores.map(formatScore));
  }
  const means = COLUMN_NAMES.slice(1).map((_, column) =>
    computeMean(scoresByTable.map((scores) => scores[column] ?? Number.NaN)),
  );
  printRow("Mean", ...means.map(formatScore));
}
