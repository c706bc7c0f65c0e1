import { type Signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { engine } from "../../state/engine-client";
import { selectedRows, selectionPreset } from "../../state/selection";
import { currentTable, fingerprint, settings } from "../../state/signals";
import type { RowQuery } from "../../wasm/ui";

/** Debounce delay of the row query, so that typing or dragging does not queue a sort for each event. */
const QUERY_DEBOUNCE_MS = 40;

interface RowList {
  rowIndices: Uint32Array;
  /** The selection and the query from which `rowIndices` were computed. */
  selection?: Uint32Array;
  query?: RowQuery;
}

interface RowListState {
  list: Signal<RowList>;
  /** The index in `rowIndices` of the current row. */
  cursorIndex: Signal<number>;
  /** Returns whether `list` belongs to the current selection and query. */
  isListCurrent(): boolean;
}

/** Lists the selected rows that match `query`. If new results reorder the list, the cursor stays on its row. */
export function useRowList(query: Signal<RowQuery>): RowListState {
  const list = useSignal<RowList>({ rowIndices: new Uint32Array() });
  const cursorIndex = useSignal(0);
  const isListCurrent = (): boolean => list.value.selection === selectedRows.value && list.value.query === query.value;
  useEffect(() => {
    const timer = setTimeout(async () => {
      const selection = selectedRows.value;
      const requestedQuery = query.value;
      // An empty selection lists all rows, unless it is a preset that has none.
      const isEmptyPreset = selection.length === 0 && selectionPreset.value !== undefined;
      const queriedRows = await engine.queryRows(selection, requestedQuery, settings.value);
      const rowIndices = isEmptyPreset ? new Uint32Array() : queriedRows;
      const cursorRow = isListCurrent() ? list.value.rowIndices[cursorIndex.value] : undefined;
      cursorIndex.value = cursorRow === undefined ? 0 : Math.max(0, rowIndices.indexOf(cursorRow));
      list.value = { rowIndices, selection, query: requestedQuery };
    }, QUERY_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [selectedRows.value, query.value, currentTable.value, settings.value, fingerprint.value]);
  return { list, cursorIndex, isListCurrent };
}
