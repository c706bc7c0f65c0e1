import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { RadioGroup } from "../../components/RadioGroup";
import {
  createRowExporter,
  createTextExporter,
  type Exporter,
  exportProject,
  rowExportFormat,
} from "../../state/exporters";
import { isComplete, isStale, isUpToDate, runAllPhases } from "../../state/scheduler";
import { currentTable, report, runningPhase, setError, settings } from "../../state/signals";
import { getErrorMessage } from "../../utils/errors";
import type { Phase } from "../../wasm/ui";
import { downloadFile } from "../common/download-file";

/** The phases that a report can do without. It omits their results if those are stale. */
const OPTIONAL_PHASES: Phase[] = ["compare", "sweep"];

async function exportHtmlReport(): Promise<string> {
  const table = currentTable.value;
  const stalePhases = OPTIONAL_PHASES.filter(isStale);
  return table?.scene.renderHtmlReport(table.source.name, settings.value, stalePhases) ?? "";
}

export function ExportMenu({ close }: { close(): void }): JSX.Element {
  /** The label of the item whose export is in progress. */
  const pendingLabel = useSignal<string | undefined>(undefined);
  const renderItem = (label: string, fileSuffix: string, exporter: Exporter, isEnabled: boolean): JSX.Element => {
    const exportFile = async (): Promise<void> => {
      pendingLabel.value = label;
      setError("toolbar");
      try {
        downloadFile(fileSuffix, await exporter());
      } catch (error) {
        setError("toolbar", getErrorMessage(error));
      }
      close();
    };
    const extension = fileSuffix.split(".")[1];
    return (
      <Button disabled={!isEnabled || pendingLabel.value !== undefined} onClick={exportFile}>
        {label} <small>{pendingLabel.value === label ? "writing…" : extension}</small>
      </Button>
    );
  };
  const hasAllResults = isComplete.value;
  const hasRules = isUpToDate("rules");
  const hasCrispRules = hasRules && report.value?.rules?.is_crisp === true;
  return (
    <>
      {!hasAllResults && (
        <p>
          {runningPhase.value ? "Some results are still on their way." : "Some results are out of date."}
          {!runningPhase.value && (
            <Button variant="primary" onClick={runAllPhases}>
              Bring them up to date
            </Button>
          )}
        </p>
      )}
      <RadioGroup
        label="Rows as"
        value={rowExportFormat.value}
        options={[
          ["xlsx", "Excel (XLSX)"],
          ["csv", "CSV"],
        ]}
        onChange={(format = "xlsx") => {
          rowExportFormat.value = format;
        }}
      />
      {renderItem("Corrected table", `corrected.${rowExportFormat}`, createRowExporter("corrected"), true)}
      {renderItem("List of changes", `changes.${rowExportFormat}`, createRowExporter("changes"), true)}
      {renderItem(
        "All rows with their results",
        `all.${rowExportFormat}`,
        createRowExporter("all-rows"),
        hasAllResults,
      )}
      {renderItem("Kept rows", `kept.${rowExportFormat}`, createRowExporter("kept-rows"), hasAllResults)}
      {renderItem("Rows set aside", `set-aside.${rowExportFormat}`, createRowExporter("removed-rows"), hasAllResults)}
      <p class="note">
        The corrected table has your fixes in place, and lacks only the rows that you removed. The other exports keep
        your cells as they were.
      </p>
      <hr />
      {renderItem("Rules as text", "rules.txt", createTextExporter("rules"), hasRules)}
      {renderItem("Rules as SQL", "rules.sql", createTextExporter("sql"), hasCrispRules)}
      {renderItem("Model", "model.json", createTextExporter("model"), hasRules)}
      {renderItem("Map", "map.json", createTextExporter("map"), hasAllResults)}
      <hr />
      {renderItem("Report with figures", "report.html", exportHtmlReport, hasAllResults)}
      {renderItem("Project, to open again", "project.siftmap", exportProject, true)}
    </>
  );
}
