// The peers of the quality benchmarks.
import { captureOutput } from "../tools/process.js";
import { PYTHON_EXECUTABLE } from "./baselines.js";

/**
 * Returns whether cleanlab flags each row of `flippedPath`, an output of `siftmap filter --flip`; undefined if it is not
 * installed. Its probabilities are the five-fold mean of a random forest, gradient boosting and logistic regression.
 * @param {string} flippedPath
 */
export function findIssuesWithCleanlab(flippedPath) {
  const script = `import sys, warnings, pandas
from cleanlab.filter import find_label_issues
from sklearn import ensemble, linear_model, model_selection
warnings.simplefilter("ignore")
table = pandas.read_csv(sys.argv[1], na_values=["?"])
labels = pandas.factorize(table["siftmap_label"])[0]
features = pandas.get_dummies(table.drop(columns=table.filter(regex="^(class|id|siftmap_.*)$"))).astype(float)
features = ((features - features.mean()) / features.std()).fillna(0).to_numpy()
models = [ensemble.RandomForestClassifier(n_jobs=-1, random_state=0), ensemble.HistGradientBoostingClassifier(random_state=0),
          linear_model.LogisticRegression(max_iter=1000)]
folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
probabilities = sum(model_selection.cross_val_predict(model, features, labels, cv=folds, method="predict_proba") for model in models)
print(*find_label_issues(labels, probabilities / len(models), n_jobs=1).astype(int), sep="")`;
  const digits = captureOutput(PYTHON_EXECUTABLE, "-c", script, flippedPath)?.split("\n").at(-1);
  return digits ? Array.from(digits, (digit) => digit === "1") : undefined;
}

/**
 * Returns the mean test accuracy and the mean condition count of C5.0's rules on `folds`; NaN if it is not installed.
 * @param {{trainingPath: string, testPath: string}[]} folds
 */
export function scoreC50(folds) {
  const script = `library(C50)
    paths <- matrix(commandArgs(TRUE), nrow = 2)
    scores <- apply(paths, 2, function(fold) {
      parts <- lapply(fold, read.csv, colClasses = "character", na.strings = c("", "?"))
      table <- type.convert(do.call(rbind, parts), as.is = FALSE)
      is_training <- seq_len(nrow(table)) <= nrow(parts[[1]])
      labels <- factor(as.integer(factor(table$class)))
      features <- table[!names(table) %in% c("class", "id")]
      features[] <- lapply(features, function(column) if (is.numeric(column)) column else factor(as.integer(factor(column))))
      model <- C5.0(features[is_training, ], labels[is_training], rules = TRUE)
      conditions <- gregexpr("att=", model$rules)[[1]]
      c(mean(predict(model, features[!is_training, ]) == labels[!is_training]), sum(conditions > 0))
    })
    cat(rowMeans(scores))`;
  const paths = folds.flatMap(({ trainingPath, testPath }) => [trainingPath, testPath]);
  return (
    captureOutput("Rscript", "-e", script, ...paths)
      ?.split(" ")
      .map(Number) ?? [Number.NaN, Number.NaN]
  );
}
