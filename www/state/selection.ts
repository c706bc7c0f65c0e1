// The row selection, which all figures and the row table share.

import { computed, signal } from "@preact/signals";
import { isJsonEqual } from "../utils/json";
import type { SelectionPreset } from "../wasm/ui";
import { engine } from "./engine-client";
import { currentTable, figureRevision } from "./signals";

/** The indices of the selected rows. */
export const selectedRows = signal<Uint32Array>(new Uint32Array());
/** The preset from which `selectedRows` was computed; undefined if they were selected in a figure. */
export const selectionPreset = signal<SelectionPreset | undefined>(undefined);
/** The index of the rule whose rows are selected, if any. */
export const selectedRuleIndex = computed(() => {
  const preset = selectionPreset.value;
  return typeof preset === "object" && "rule" in preset ? preset.rule : undefined;
});

/** Copies the scene's selection into `selectedRows`, sets `selectionPreset` to `preset`, and redraws the figures. */
export function syncSelection(preset?: SelectionPreset): void {
  selectedRows.value = currentTable.value?.scene.getSelection() ?? new Uint32Array();
  selectionPreset.value = preset;
  figureRevision.value++;
}

/** Selects the rows of `preset`, or clears the selection if `preset` is already selected. */
export function toggleSelection(preset: SelectionPreset): void {
  const nextPreset = isJsonEqual(preset, selectionPreset.value) ? "empty" : preset;
  currentTable.value?.scene.selectRows(nextPreset);
  syncSelection(nextPreset === "empty" ? undefined : nextPreset);
}

/** If the rows set aside are selected, selects them again. Must be called when the threshold or the weights change. */
export function refreshRemovedSelection(): void {
  if (selectionPreset.value !== "removed") return;
  currentTable.value?.scene.selectRows("removed");
  syncSelection("removed");
}

/** Returns whether the selection is that of a cluster. */
export function isClusterSelected(): boolean {
  return typeof selectionPreset.value === "object" && "cluster" in selectionPreset.value;
}

/** Selects the rows in one bar of a column's histogram. */
export async function selectHistogramBar(columnIndex: number, barIndex: number): Promise<void> {
  const rows = await engine.findRowsInBar(columnIndex, barIndex);
  currentTable.value?.scene.setSelection(rows);
  syncSelection();
}
