// Native baselines for each phase. Each is timed inside its own process. Except for `timePandasReadCsv`, the time
// excludes loading the table.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { captureOutput } from "../tools/process.js";
import { TEMPORARY_DIRECTORY } from "./synthetic-tables.js";

/** @typedef {{name: string, seconds: number, quality?: string}} BaselineResult */

/**
 * Times a baseline on the table at `tablePath`. Returns `undefined` if the baseline is not installed or fails.
 * @typedef {(tablePath: string) => BaselineResult | undefined} BaselineTimer
 */

export const PYTHON_EXECUTABLE = process.env.SIFTMAP_PYTHON ?? "python3";
const WEKA_JAR_PATH = "/usr/share/java/weka.jar";

/** Python code that loads the table into `labels` and standardized `features`. */
const PYTHON_LOAD_TABLE = `table = pandas.read_csv(sys.argv[1])
labels = pandas.factorize(table.pop("class"))[0]
features = ((table - table.mean()) / table.std(ddof=0)).to_numpy("float32").copy()`;

/**
 * Runs `setupCode`, times `timedCode`, then evaluates `qualityExpression`, in one Python process.
 * @param {string} tablePath Available to the code as `sys.argv[1]`.
 * @param {{name: string, setupCode?: string, timedCode: string, qualityExpression?: string}} baseline
 * @returns {BaselineResult | undefined}
 */
function timePythonBaseline(tablePath, { name, setupCode = "", timedCode, qualityExpression = "''" }) {
  const script = `import sys, time, pandas
${setupCode}
start_time = time.perf_counter()
${timedCode}
seconds = time.perf_counter() - start_time
print(seconds, ${qualityExpression}, sep="|")`;
  const stdout = captureOutput(PYTHON_EXECUTABLE, "-c", script, tablePath);
  const lastLine = stdout?.split("\n").at(-1);
  if (!lastLine) return undefined;
  const [seconds, quality] = lastLine.split("|");
  return { name, seconds: Number(seconds), quality };
}

/**
 * Times R's LVQ1 with the paper's parameters, including the assignment of each row to its nearest prototype.
 * @type {BaselineTimer}
 */
export function timeLvq1(tablePath) {
  const script = `library(class)
    run_count <- 100
    epoch_count <- 10
    prototype_count <- 20
    learning_rate <- 0.03
    table <- read.csv(commandArgs(TRUE)[1])
    labels <- factor(table$class)
    features <- scale(as.matrix(table[names(table) != "class"]))
    timing <- system.time(for (run in 1:run_count) {
      initial_rows <- sample(nrow(features), prototype_count)
      codebook <- list(x = features[initial_rows, ], cl = labels[initial_rows])
      codebook <- lvq1(features, labels, codebook, niter = epoch_count * nrow(features), alpha = learning_rate)
      knn1(codebook$x, features, factor(1:prototype_count))
    })
    cat(timing[["elapsed"]])`;
  const seconds = captureOutput("Rscript", "-e", script, tablePath);
  return seconds ? { name: "R's lvq1 and knn1", seconds: Number(seconds) } : undefined;
}

/**
 * Times cleanlab with the five-fold cross-validated probabilities of a random forest, trained on all cores.
 * @type {BaselineTimer}
 */
export function timeCleanlab(tablePath) {
  return timePythonBaseline(tablePath, {
    name: "cleanlab",
    setupCode: `${PYTHON_LOAD_TABLE}
from cleanlab.filter import find_label_issues
from sklearn import ensemble, model_selection`,
    timedCode: `forest = ensemble.RandomForestClassifier(n_jobs=-1)
probabilities = model_selection.cross_val_predict(forest, features, labels, cv=5, method="predict_proba")
issue_mask = find_label_issues(labels, probabilities, n_jobs=1)`,
    qualityExpression: `f"{issue_mask.sum()} rows set aside"`,
  });
}

/**
 * Times fastersom on two maps of 20 × 30 units, after one warm-up fit.
 * @type {BaselineTimer}
 */
export function timeFastersom(tablePath) {
  return timePythonBaseline(tablePath, {
    name: "fastersom",
    setupCode: `${PYTHON_LOAD_TABLE}
from fastersom import SOM
def fit_som():
    return SOM(30, 20, random_state=0).fit(features)
fit_som()`,
    timedCode: `fit_som()
som = fit_som()`,
    qualityExpression: `f"errors {som.quantization_error(features):.3f}, {som.topographic_error(features):.1%}"`,
  });
}

/**
 * Times `pandas.read_csv` on the table.
 * @type {BaselineTimer}
 */
export function timePandasReadCsv(tablePath) {
  return timePythonBaseline(tablePath, { name: "pandas.read_csv", timedCode: "pandas.read_csv(sys.argv[1])" });
}

/**
 * Times C5.0's rules on the whole table and on five folds, which give its held-out accuracy.
 * @type {BaselineTimer}
 */
export function timeC50(tablePath) {
  const script = `library(C50)
    fold_count <- 5
    table <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = c("", "?"))
    labels <- factor(make.names(table$class))
    features <- table[names(table) != "class"]
    folds <- sample(rep_len(1:fold_count, nrow(table)))
    is_correct <- logical(nrow(table))
    timing <- system.time({
      C5.0(features, labels, rules = TRUE)
      for (fold in 1:fold_count) {
        is_test <- folds == fold
        model <- C5.0(features[!is_test, ], labels[!is_test], rules = TRUE)
        is_correct[is_test] <- predict(model, features[is_test, ]) == labels[is_test]
      }
    })
    cat(timing[["elapsed"]], sprintf("%.1f%% held out", 100 * mean(is_correct)), sep = "|")`;
  const [seconds, quality] = captureOutput("Rscript", "-e", script, tablePath)?.split("|") ?? [];
  return seconds ? { name: "C5.0 with five folds", seconds: Number(seconds), quality } : undefined;
}

/**
 * Runs Weka's JRip and returns the training time that Weka reports.
 * @type {BaselineTimer}
 */
export function timeJrip(tablePath) {
  if (!existsSync(WEKA_JAR_PATH)) return undefined;
  const sanitizedPath = join(TEMPORARY_DIRECTORY, "weka.csv");
  mkdirSync(TEMPORARY_DIRECTORY, { recursive: true });
  writeFileSync(sanitizedPath, readFileSync(tablePath, "utf8").replaceAll(" ", "_"));
  const jripArgs = ["weka.classifiers.rules.JRip", "-t", sanitizedPath, "-no-cv"];
  const report = captureOutput("java", "-cp", WEKA_JAR_PATH, ...jripArgs) ?? "";
  const seconds = report.match(/build model: ([\d.]+)/)?.[1];
  const conditionCount = report.match(/ [<>]= /g)?.length;
  return seconds ? { name: "JRip", seconds: Number(seconds), quality: `${conditionCount} conditions` } : undefined;
}
