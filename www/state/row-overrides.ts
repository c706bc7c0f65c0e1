// The user's overrides of the filter for single rows, with undo.

import { signal } from "@preact/signals";
import type { RowAction, RowOverrides } from "../wasm/ui";
import { getPendingSettings, setSettings } from "./scheduler";
import { currentTable } from "./signals";

/** Capacity of `undoStack`. The oldest step is dropped first. */
const MAX_UNDO_STEPS = 201;

/** The value of `settings.rows` before and after one action. */
interface UndoStep {
  before: RowOverrides | undefined;
  after: RowOverrides | undefined;
  /** The first row that the action changed. */
  rowIndex: number | undefined;
}

const undoStack = signal<UndoStep[]>([]);

/** Applies `action` to the rows at `rowIndices` and records an undo step. */
export function applyRowAction(action: RowAction, rowIndices: Uint32Array): void {
  const table = currentTable.value;
  if (!table || rowIndices.length === 0) return;
  const previousSettings = getPendingSettings();
  const nextSettings = table.scene.applyRowAction(previousSettings, action, rowIndices);
  const step = { before: previousSettings.rows, after: nextSettings.rows, rowIndex: rowIndices[0] };
  undoStack.value = [...undoStack.value, step].slice(-MAX_UNDO_STEPS);
  setSettings(nextSettings);
}

/** Returns whether the last step produced the current overrides. Opening another table, sheet or link replaces them. */
export function canUndoRowAction(): boolean {
  const lastStep = undoStack.value.at(-1);
  return lastStep !== undefined && lastStep.after === getPendingSettings().rows;
}

/** Reverts the last `applyRowAction`, if `canUndoRowAction` allows it. Returns the first row that it changed. */
export function undoRowAction(): number | undefined {
  if (!canUndoRowAction()) return undefined;
  const step = undoStack.value.at(-1);
  setSettings({ ...getPendingSettings(), rows: step?.before });
  undoStack.value = undoStack.value.slice(0, -1);
  return step?.rowIndex;
}
