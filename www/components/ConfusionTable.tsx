import type { JSX } from "preact";
import { formatInteger, formatPercent } from "../utils/format";
import type { ClassificationReport } from "../wasm/ui";
import { ClassLabel } from "./ClassLabel";
import { DataTable } from "./DataTable";

/** An off-diagonal count is highlighted if the largest count in its row is at most this multiple of it. */
const MAX_HIGHLIGHT_RATIO = 10;

interface ConfusionTableProps {
  confusion: ClassificationReport;
  classNames: string[];
}

/** A confusion matrix with a row for each true class, a column for each predicted class, and a column of recalls. */
export function ConfusionTable({ confusion, classNames }: ConfusionTableProps): JSX.Element {
  const classHeaders = classNames.map((name, index) => (
    <ClassLabel key={name} classIndex={index} classNames={classNames} />
  ));
  return (
    <DataTable label="Confusion matrix" columnHeaders={["True ↓ predicted →", ...classHeaders, "Recall"]}>
      {confusion.counts.map((rowCounts, trueClass) => {
        const maxCount = Math.max(...rowCounts);
        const recall = confusion.recalls[trueClass];
        return (
          <tr key={classNames[trueClass]}>
            <th scope="row">
              <ClassLabel classIndex={trueClass} classNames={classNames} />
            </th>
            {rowCounts.map((count, predictedClass) => (
              <td
                key={classNames[predictedClass]}
                class={getCellCssClass(count, maxCount, predictedClass === trueClass)}
              >
                {formatInteger(count)}
              </td>
            ))}
            <td>{recall === undefined ? "–" : formatPercent(recall)}</td>
          </tr>
        );
      })}
    </DataTable>
  );
}

/** Returns the CSS class of a cell with value `count`, in a row whose largest value is `maxCount`. */
function getCellCssClass(count: number, maxCount: number, isDiagonal: boolean): string {
  if (isDiagonal) return "emphasized";
  if (count === 0) return "muted";
  return count * MAX_HIGHLIGHT_RATIO >= maxCount ? "warning" : "";
}
