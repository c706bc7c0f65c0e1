import type { ComponentChildren, JSX } from "preact";
import type { ResultTable } from "../wasm/ui";
import { DataTable } from "./DataTable";

interface ResultTableViewProps {
  table: ResultTable | undefined;
  /** Replaces the text of each row's first cell. */
  renderRowHeader?(rowIndex: number): ComponentChildren;
}

/** A table of formatted results, or no element if `table` is undefined. */
export function ResultTableView({ table, renderRowHeader }: ResultTableViewProps): JSX.Element | null {
  if (!table) return null;
  return (
    <DataTable label={table.title} columnHeaders={table.headings}>
      {table.rows.map(([header, ...cells], rowIndex) => (
        <tr key={header}>
          <th scope="row">{renderRowHeader?.(rowIndex) ?? header}</th>
          {cells.map((cell, cellIndex) => (
            <td key={cellIndex}>{cell}</td>
          ))}
        </tr>
      ))}
    </DataTable>
  );
}
