// Keeps the description of the selected rows up to date.

import { effect, signal } from "@preact/signals";
import type { SelectionDescription } from "../wasm/engine";
import { engine } from "./engine-client";
import { selectedRows } from "./selection";
import { settings } from "./signals";

/** Debounce delay of the description. A threshold drag changes the selection with every step. */
const DESCRIPTION_DEBOUNCE_MS = 60;

/** How the selected rows differ from the rest; undefined if none are selected. */
export const selectionDescription = signal<SelectionDescription | undefined>(undefined);

export function startDescribingSelection(): void {
  effect(() => {
    const rows = selectedRows.value;
    if (rows.length === 0) {
      selectionDescription.value = undefined;
      return;
    }
    const timer = setTimeout(async () => {
      const description = await engine.describeSelection(rows, settings.peek()).catch(() => undefined);
      if (rows === selectedRows.peek()) selectionDescription.value = description;
    }, DESCRIPTION_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  });
}
