import type { JSX } from "preact";
import type { DataSettings, SheetList } from "../wasm/ui";
import { Select, toOptions } from "./Select";

interface SheetSelectProps {
  sheets?: SheetList;
  onChange(changes: DataSettings): void;
}

/** Selects a sheet of a workbook. Renders nothing if there are fewer than two. */
export function SheetSelect({ sheets, onChange }: SheetSelectProps): JSX.Element | null {
  if (!sheets || sheets.names.length < 2) return null;
  return (
    <Select
      label="Sheet"
      value={sheets.chosen}
      options={toOptions(sheets.names)}
      onChange={(sheet) => onChange(getSheetSettings(sheet))}
    />
  );
}

/** Returns the changes that select `sheet` and reset the column roles, which refer to the previous sheet. */
function getSheetSettings(sheet?: string): DataSettings {
  return { sheet, label: undefined, "no-label": false, ignore: [], numbers: [], categories: [], group: undefined };
}
