import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { selectionPreset, toggleSelection } from "../../state/selection";
import { toggleFix, undoColumnFix } from "../../state/settings-actions";
import { currentTable, isControlVisible, report, runningPhase, settingsWithoutThreshold } from "../../state/signals";
import { formatInteger } from "../../utils/format";
import { isJsonEqual } from "../../utils/json";
import type { FindingItem } from "../../wasm/ui";

/** The number of findings, and of fixes, that are listed until the user asks for all. */
const INITIAL_ITEM_COUNT = 5;

function Finding({ finding, index }: { finding: FindingItem; index: number }): JSX.Element {
  const isFixable = isControlVisible(finding.removes_rows ? "rows" : "columns");
  return (
    <li class={finding.is_fixed ? "fixed" : ""}>
      <span>
        {finding.message}
        {finding.is_fixed && " Reviewed."}
      </span>
      {finding.has_rows && (
        <Button
          variant="link"
          pressed={isJsonEqual(selectionPreset.value, { finding: index })}
          onClick={() => toggleSelection({ finding: index })}
        >
          Show
        </Button>
      )}
      {isFixable && (
        <Button
          variant="link"
          disabled={runningPhase.value === "open"}
          onClick={() => toggleFix(index, finding.removes_rows)}
        >
          {finding.is_fixed ? "Undo" : finding.fix_label}
        </Button>
      )}
    </li>
  );
}

/** The audit's findings, each with its fix, followed by the fixes that are in effect. */
export function FindingList(): JSX.Element | null {
  const showsAll = useSignal(false);
  // The map can add a finding, so a new report renders the list again.
  void report.value;
  const list = currentTable.value?.scene.listFindings(settingsWithoutThreshold.value);
  if (!list) return null;
  const itemLimit = showsAll.value ? undefined : INITIAL_ITEM_COUNT;
  const findings = list.findings.slice(0, itemLimit);
  const fixes = isControlVisible("columns") ? list.column_fixes : [];
  const listedFixes = fixes.slice(0, itemLimit);
  const hiddenCount = list.findings.length - findings.length + fixes.length - listedFixes.length;
  return (
    <>
      <ul class="findings" aria-label="Findings">
        {findings.map((finding, index) => (
          <Finding key={finding.message} finding={finding} index={index} />
        ))}
        {listedFixes.map((description, index) => (
          <li key={description} class="fixed">
            <span>{description}</span>
            <Button variant="link" disabled={runningPhase.value === "open"} onClick={() => undoColumnFix(index)}>
              Undo
            </Button>
          </li>
        ))}
      </ul>
      {hiddenCount > 0 && (
        <Button
          variant="link"
          onClick={() => {
            showsAll.value = true;
          }}
        >
          Show {formatInteger(hiddenCount)} more
        </Button>
      )}
    </>
  );
}
