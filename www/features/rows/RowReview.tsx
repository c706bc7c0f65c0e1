import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Button } from "../../components/Button";
import { NeighborList } from "../../components/NeighborList";
import { RadioGroup } from "../../components/RadioGroup";
import { Select, toOptions } from "../../components/Select";
import { engine } from "../../state/engine-client";
import { applyRowAction, canUndoRowAction, undoRowAction } from "../../state/row-overrides";
import { currentTable } from "../../state/signals";
import { formatInteger } from "../../utils/format";
import { isJsonEqual } from "../../utils/json";
import type { RowAction, RowDetail, RowQuery, SortKey } from "../../wasm/ui";
import { focusRowTable, RowTable } from "./RowTable";
import { useRowList } from "./use-row-list";

const SHORTCUT_ACTIONS: Record<string, RowAction> = { k: "keep", x: "remove", a: "accept", r: "reset" };
/** Debounce delay of the nearest-neighbor search for the row at the cursor. */
const DETAIL_DEBOUNCE_MS = 30;

/** The contents of the open drawer: the search field, the row actions, the table and the nearest neighbors. */
export function RowReview(): JSX.Element | null {
  const query = useSignal<RowQuery>({ search: "", sort_key: "weight", descending: false });
  const { list, cursorIndex, isListCurrent } = useRowList(query);
  const rowDetail = useSignal<RowDetail | undefined>(undefined);
  const appliesToAllRows = useSignal(false);
  const relabelClass = useSignal<string | undefined>(undefined);
  const table = currentTable.value;
  const classNames = table?.overview.classes ?? [];
  const { rowIndices } = list.value;
  useEffect(() => {
    const timer = setTimeout(async () => {
      rowDetail.value = rowIndices.length > 0 ? await engine.getRowDetail(cursorIndex.value) : undefined;
    }, DETAIL_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [rowIndices, cursorIndex.value]);

  const applyAction = (action: RowAction): void => {
    focusRowTable();
    // An outdated list would change rows that the user no longer has in mind.
    if (!isListCurrent()) return;
    const listedRows = list.value.rowIndices;
    if (appliesToAllRows.value) {
      applyRowAction(action, listedRows);
      appliesToAllRows.value = false;
      return;
    }
    applyRowAction(action, listedRows.slice(cursorIndex.value, cursorIndex.value + 1));
    if (cursorIndex.value + 1 < listedRows.length) cursorIndex.value++;
  };
  const undoAction = (): void => {
    focusRowTable();
    const undoneIndex = list.value.rowIndices.indexOf(undoRowAction() ?? -1);
    if (undoneIndex >= 0) cursorIndex.value = undoneIndex;
  };
  const handleKeyDown = (event: KeyboardEvent): void => {
    if (event.repeat || !(event.target as Element).matches(".drawer :not([type=search], select)")) return;
    const action = SHORTCUT_ACTIONS[event.key];
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (event.key === (hasModifier ? "z" : "u")) undoAction();
    else if (action && !hasModifier && (action !== "accept" || classNames.length > 0)) applyAction(action);
  };
  useEffect(() => {
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  });
  if (!table) return null;
  const handleSort = (sortKey: SortKey): void => {
    const descending = isJsonEqual(sortKey, query.value.sort_key) && !query.value.descending;
    query.value = { ...query.value, sort_key: sortKey, descending };
  };
  const className = classNames.find((name) => name === relabelClass.value);
  return (
    <>
      <div class="controls row-actions">
        <input
          type="search"
          aria-label="Search the rows"
          placeholder="Search"
          onInput={(event) => {
            query.value = { ...query.value, search: event.currentTarget.value };
          }}
        />
        <RadioGroup
          label="Decide on"
          value={appliesToAllRows.value}
          options={[
            [false, "This row"],
            [true, `All ${formatInteger(rowIndices.length)} listed`],
          ]}
          onChange={(value = false) => {
            appliesToAllRows.value = value;
          }}
        />
        <Button onClick={() => applyAction("keep")}>Keep</Button>
        <Button onClick={() => applyAction("remove")}>Remove</Button>
        {classNames.length > 0 && (
          <>
            <Button onClick={() => applyAction("accept")}>Accept suggestion</Button>
            <Select
              label="Relabel as"
              hideLabel
              value={className}
              options={[[undefined, "Relabel as…"], ...toOptions(classNames)]}
              onChange={(name) => {
                relabelClass.value = name;
              }}
            />
            {className !== undefined && <Button onClick={() => applyAction({ relabel: className })}>Relabel</Button>}
          </>
        )}
        <Button onClick={() => applyAction("reset")}>Reset</Button>
        <Button disabled={!canUndoRowAction()} onClick={undoAction}>
          Undo
        </Button>
        <small id="row-shortcuts">Keys: K keep, X remove, A accept, R reset, U undo</small>
      </div>
      <div class="row-review">
        <RowTable
          overview={table.overview}
          rowIndices={rowIndices}
          query={query.value}
          cursorIndex={cursorIndex.value}
          onCursorChange={(index) => {
            cursorIndex.value = index;
          }}
          onSort={handleSort}
        />
        {rowDetail.value && (
          <NeighborList
            detail={rowDetail.value}
            classNames={classNames}
            decidingNames={rowDetail.value.deciding_columns.map((column) => table.overview.columns[column]?.name ?? "")}
          />
        )}
      </div>
    </>
  );
}
