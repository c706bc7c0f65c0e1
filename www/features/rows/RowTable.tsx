import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { ClassLabel } from "../../components/ClassLabel";
import { engine } from "../../state/engine-client";
import { isJsonEqual } from "../../utils/json";
import { clamp } from "../../utils/math";
import type { Overview, RowQuery, RowView, SortKey } from "../../wasm/ui";

/** Must equal the cell height of `.row-table` in drawer.css. */
const ROW_HEIGHT_PX = 28;
const HEADER_ROW_COUNT = 1;
/** Browsers limit the height of an element. Above this height, a row takes less than `ROW_HEIGHT_PX` of scrolling. */
const MAX_SCROLL_HEIGHT_PX = 8e6;
/** Must equal the maximum number of cells that the engine returns for a row. */
const MAX_COLUMN_COUNT = 200;

export function focusRowTable(): void {
  document.querySelector<HTMLElement>(".row-table")?.focus({ preventScroll: true });
}

function RowCells({ row, classNames }: { row: RowView; classNames: string[] }): JSX.Element {
  return (
    <>
      <td>{row.line_number}</td>
      {classNames.length > 0 && (
        <>
          <td>{row.weight?.toFixed(2)}</td>
          <td>{row.class !== undefined && <ClassLabel classIndex={row.class} classNames={classNames} />}</td>
          <td class={row.is_kept ? "muted" : ""}>{row.status}</td>
          <td class="column-divider">
            {row.suggested_class !== undefined && (
              <ClassLabel classIndex={row.suggested_class} classNames={classNames} />
            )}
          </td>
        </>
      )}
      {classNames.length === 0 && <td class={row.is_kept ? "muted column-divider" : "column-divider"}>{row.status}</td>}
      {row.cells.map((cell, columnIndex) => (
        <td key={columnIndex} title={cell}>
          {cell}
        </td>
      ))}
    </>
  );
}

interface RowTableProps {
  overview: Overview;
  /** The result of `query`. Must be a new array whenever `query` or a row's status changes. */
  rowIndices: Uint32Array;
  query: RowQuery;
  onSort(sortKey: SortKey): void;
  /** The index in `rowIndices` of the current row. */
  cursorIndex: number;
  onCursorChange(index: number): void;
}

/** A virtualized table, which fetches and renders only the visible rows. */
export function RowTable({
  overview,
  rowIndices,
  query,
  onSort,
  cursorIndex,
  onCursorChange,
}: RowTableProps): JSX.Element {
  const { classes: classNames, columns } = overview;
  const rowCount = rowIndices.length;
  const containerRef = useRef<HTMLDivElement>(null);
  const firstVisibleIndex = useSignal(0);
  const page = useSignal({ startIndex: 0, rows: [] as RowView[] });

  const getVisibleRowCount = (): number => {
    const height = containerRef.current?.clientHeight ?? 0;
    return Math.max(1, Math.floor(height / ROW_HEIGHT_PX) - HEADER_ROW_COUNT);
  };
  const getOverflowRowCount = (): number => Math.max(0, rowCount - getVisibleRowCount());
  const getScrollRange = (): number => {
    const container = containerRef.current;
    return container ? container.scrollHeight - container.clientHeight : 0;
  };
  const syncFirstVisibleIndex = (): void => {
    const scrollFraction = (containerRef.current?.scrollTop ?? 0) / (getScrollRange() || 1);
    firstVisibleIndex.value = Math.round(scrollFraction * getOverflowRowCount());
  };
  const scrollCursorIntoView = (): void => {
    const targetIndex = clamp(firstVisibleIndex.value, cursorIndex - getVisibleRowCount() + 1, cursorIndex);
    if (targetIndex === firstVisibleIndex.value) return;
    const scrollFraction = targetIndex / (getOverflowRowCount() || 1);
    containerRef.current?.scrollTo({ top: scrollFraction * getScrollRange() });
  };
  useEffect(syncFirstVisibleIndex, [rowIndices]);
  useEffect(() => {
    const startIndex = firstVisibleIndex.value;
    void engine.getRowPage(startIndex, getVisibleRowCount() + 1).then((rows) => {
      page.value = { startIndex, rows };
    });
  }, [rowIndices, firstVisibleIndex.value]);
  useEffect(scrollCursorIntoView, [cursorIndex]);

  const handleKeyDown = (event: KeyboardEvent): void => {
    const offsetByKey: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: getVisibleRowCount(),
      PageUp: -getVisibleRowCount(),
      End: rowCount,
      Home: -rowCount,
    };
    const offset = offsetByKey[event.key];
    if (offset === undefined) return;
    event.preventDefault();
    onCursorChange(clamp(cursorIndex + offset, 0, rowCount - 1));
  };
  const renderSortableHeader = (label: string, sortKey: SortKey): JSX.Element => {
    const direction = query.descending ? "descending" : "ascending";
    return (
      <th
        key={JSON.stringify(sortKey)}
        scope="col"
        title={label}
        aria-sort={isJsonEqual(sortKey, query.sort_key) ? direction : undefined}
      >
        <button type="button" class="link" onClick={() => onSort(sortKey)}>
          {label}
        </button>
      </th>
    );
  };
  const scrollHeight = Math.min((rowCount + HEADER_ROW_COUNT) * ROW_HEIGHT_PX, MAX_SCROLL_HEIGHT_PX);
  return (
    <section
      ref={containerRef}
      class="row-table"
      aria-label="Rows"
      aria-describedby="row-shortcuts"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the container needs focus for scrolling and shortcuts
      tabIndex={0}
      onScroll={syncFirstVisibleIndex}
      onKeyDown={handleKeyDown}
    >
      <div style={{ height: `${scrollHeight}px` }}>
        <table aria-rowcount={rowCount + HEADER_ROW_COUNT}>
          <thead>
            <tr>
              {renderSortableHeader("Line", "line")}
              {classNames.length > 0 && (
                <>
                  {renderSortableHeader("Weight", "weight")}
                  <th scope="col">Class</th>
                  <th scope="col">Verdict</th>
                  <th scope="col" class="column-divider">
                    Suggested
                  </th>
                </>
              )}
              {classNames.length === 0 && (
                <th scope="col" class="column-divider">
                  Verdict
                </th>
              )}
              {columns
                .slice(0, MAX_COLUMN_COUNT)
                .map(({ name }, columnIndex) => renderSortableHeader(name, { column: columnIndex }))}
            </tr>
          </thead>
          <tbody>
            {page.value.rows.slice(0, getVisibleRowCount()).map((row, offset) => {
              const index = page.value.startIndex + offset;
              return (
                <tr
                  key={offset}
                  aria-rowindex={HEADER_ROW_COUNT + index + 1}
                  aria-current={index === cursorIndex}
                  onClick={() => onCursorChange(index)}
                >
                  <RowCells row={row} classNames={classNames} />
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </section>
  );
}
