// Creates the contents of exported files.

import { signal } from "@preact/signals";
import { type Export, encodeLinkForSharing } from "../wasm/ui";
import { markExported } from "./autosave";
import { engine } from "./engine-client";
import { currentTable, settings } from "./signals";
import { getCurrentLink } from "./url-sync";

/** Returns the contents of one exported file. */
export type Exporter = () => Promise<Blob | string>;

/** The file format of row exports. */
export const rowExportFormat = signal<"xlsx" | "csv">("xlsx");

/** Returns the exporter of `exportType`, which has a fixed text format. */
export function createTextExporter(exportType: Export): Exporter {
  return () => engine.exportText(exportType, settings.value);
}

/** Returns the exporter of the rows that `exportType` selects. It reads `rowExportFormat` when called. */
export function createRowExporter(exportType: Export): Exporter {
  return async () => {
    const file =
      rowExportFormat.value === "xlsx"
        ? await engine.exportWorkbook(exportType, settings.value)
        : await engine.exportText(exportType, settings.value);
    // These two do not record the decisions on every row.
    if (exportType !== "removed-rows" && exportType !== "changes") markExported();
    return file;
  };
}

/** Returns a project file with the current table, settings and results. */
export async function exportProject(): Promise<Blob> {
  const link = getCurrentLink();
  const fragment = link ? encodeLinkForSharing(link) : "";
  const source = currentTable.value?.source;
  const file = await engine.writeProject(source?.name ?? "", fragment, source?.contents ?? "", settings.value);
  markExported();
  return file;
}
