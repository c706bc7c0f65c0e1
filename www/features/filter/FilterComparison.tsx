import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Alert } from "../../components/Alert";
import { Button } from "../../components/Button";
import { ConfusionTable } from "../../components/ConfusionTable";
import { Disclosure } from "../../components/Disclosure";
import { ResultTableView } from "../../components/ResultTableView";
import { Select } from "../../components/Select";
import { isStale, runPhases } from "../../state/scheduler";
import { comparisonTable, errorMessages, report, runningPhase } from "../../state/signals";
import type { ClassificationReport, ComparisonReport } from "../../wasm/ui";
import { PhaseProgress } from "../common/PhaseProgress";

/** Initial index in `confusionMatrices`: the first classifier, trained on the kept rows. */
const DEFAULT_MATRIX_INDEX = 1;

function ComparisonTable({
  comparison,
  classNames,
}: {
  comparison: ComparisonReport;
  classNames: string[];
}): JSX.Element {
  const selectedMatrixIndex = useSignal(DEFAULT_MATRIX_INDEX);
  const confusionMatrices = comparison.contests.flatMap(
    ({ classifier, all, kept }): [ClassificationReport, string][] => [
      [all, `${classifier}, all rows`],
      [kept, `${classifier}, kept rows`],
    ],
  );
  return (
    <div class="two-column">
      <ResultTableView table={comparisonTable.value} />
      <div>
        <Select
          label="Confusion matrix of"
          value={selectedMatrixIndex.value}
          options={confusionMatrices.map(([, label], index) => [index, label])}
          onChange={(index = 0) => {
            selectedMatrixIndex.value = index;
          }}
        />
        <ConfusionTable
          confusion={confusionMatrices[selectedMatrixIndex.value]?.[0] ?? comparison.baseline}
          classNames={classNames}
        />
      </div>
    </div>
  );
}

/** A disclosure that compares cross-validated accuracy with and without the filter. */
export function FilterComparison({ classNames }: { classNames: string[] }): JSX.Element {
  const comparison = report.value?.comparison;
  const isResultStale = isStale("compare");
  return (
    <Disclosure title="Did filtering help?">
      <p>
        Three classifiers are cross-validated with and without the filter, on at most 25,000 rows. The filter is fitted
        inside each fold, and test rows are never filtered. ± is the standard deviation over the folds.
      </p>
      <div class={isResultStale ? "stale" : ""} aria-live="polite">
        {comparison && <p class="summary">{comparison.verdict}</p>}
        {comparison && <ComparisonTable comparison={comparison} classNames={classNames} />}
      </div>
      <PhaseProgress phase="compare" label="Cross-validating" />
      {(!comparison || isResultStale) && (
        <Button disabled={runningPhase.value === "compare"} onClick={() => runPhases("compare")}>
          {comparison ? "Out of date: find out again" : "Find out"}
        </Button>
      )}
      <Alert message={errorMessages.value.compare} />
    </Disclosure>
  );
}
