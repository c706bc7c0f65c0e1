import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { ClassLabel } from "../../components/ClassLabel";
import { ResultTableView } from "../../components/ResultTableView";
import { selectionPreset, toggleSelection } from "../../state/selection";
import { currentTable, removalTable, settingsWithoutThreshold } from "../../state/signals";
import type { FilterReport } from "../../wasm/ui";

/** The number of removed rows in each class, with buttons that select them. */
export function RemovalTable({ report, classNames }: { report: FilterReport; classNames: string[] }): JSX.Element {
  return (
    <div class="removal-table">
      <ResultTableView
        table={removalTable.value}
        renderRowHeader={(classIndex) => <ClassLabel classIndex={classIndex} classNames={classNames} />}
      />
      <div class="controls">
        <Button
          pressed={selectionPreset.value === "removed"}
          disabled={report.kept === currentTable.value?.overview.row_count}
          onClick={() => toggleSelection("removed")}
        >
          Review the rows set aside
        </Button>
        {report.label_errors.length === 0 && (
          <Button pressed={selectionPreset.value === "surprising"} onClick={() => toggleSelection("surprising")}>
            Review the most surprising rows
          </Button>
        )}
        {settingsWithoutThreshold.value.table?.flip && (
          <Button pressed={selectionPreset.value === "flipped"} onClick={() => toggleSelection("flipped")}>
            Show the flipped rows
          </Button>
        )}
      </div>
    </div>
  );
}
