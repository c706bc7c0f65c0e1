import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Button } from "../../components/Button";
import { selectedRows, selectionPreset, toggleSelection } from "../../state/selection";
import { selectionDescription } from "../../state/selection-description";
import { currentTable } from "../../state/signals";
import { formatInteger } from "../../utils/format";
import type { SelectionPreset } from "../../wasm/ui";
import { RowReview } from "./RowReview";
import { focusRowTable } from "./RowTable";
import { SelectionSummary } from "./SelectionSummary";

/** The user selects these presets in order to review their rows, so they open and focus the table. */
const REVIEW_PRESETS: (SelectionPreset | undefined)[] = ["removed", "flipped", "surprising"];
/** A selection opens the drawer automatically only in a viewport that exceeds both dimensions. */
const AUTO_OPEN_VIEWPORT_PX = { width: 700, height: 600 };

/** The drawer at the bottom of the page, in which the user reviews rows and overrides their status. */
export function RowDrawer(): JSX.Element {
  /** Undefined while the selection determines whether the drawer is open. */
  const isOpenOverride = useSignal<boolean | undefined>(undefined);
  const selectedCount = selectedRows.value.length;
  const hasSelection = selectedCount > 0 || selectionPreset.value !== undefined;
  const rowCount = currentTable.value?.overview.row_count ?? 0;
  const isOpen = isOpenOverride.value ?? (selectedCount > 0 && isLargeViewport());
  useEffect(() => {
    if (!REVIEW_PRESETS.includes(selectionPreset.value)) return;
    isOpenOverride.value = true;
    requestAnimationFrame(focusRowTable);
    return () => {
      isOpenOverride.value = undefined;
    };
  }, [selectionPreset.value]);
  return (
    <aside class={isOpen ? "drawer open" : "drawer"} aria-label="Row table">
      <div class={hasSelection ? "drawer-header selected" : "drawer-header"}>
        <strong role="status">
          {hasSelection
            ? `${formatInteger(selectedCount)} of ${formatInteger(rowCount)} rows selected`
            : `All ${formatInteger(rowCount)} rows`}
        </strong>
        {selectionDescription.value?.class_mix && <span class="class-mix">{selectionDescription.value.class_mix}</span>}
        {hasSelection && (
          <Button variant="link" onClick={() => toggleSelection("empty")}>
            Clear
          </Button>
        )}
        <span class="spacer" />
        <Button
          variant="link"
          onClick={() => {
            isOpenOverride.value = !isOpen;
          }}
        >
          {isOpen ? "Hide rows" : "Show rows"}
        </Button>
      </div>
      {isOpen && !REVIEW_PRESETS.includes(selectionPreset.value) && <SelectionSummary />}
      {isOpen && <RowReview />}
    </aside>
  );
}

function isLargeViewport(): boolean {
  return innerWidth > AUTO_OPEN_VIEWPORT_PX.width && innerHeight > AUTO_OPEN_VIEWPORT_PX.height;
}
