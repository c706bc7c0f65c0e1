import type { JSX } from "preact";
import { Alert } from "../../components/Alert";
import { Button } from "../../components/Button";
import { ParseOptions } from "../../components/ParseOptions";
import { Select, toOptions } from "../../components/Select";
import { SheetSelect } from "../../components/SheetSelect";
import { openTable } from "../../state/scheduler";
import { currentTable, errorMessages, failedOpen } from "../../state/signals";
import type { DataSettings } from "../../wasm/ui";

/** The error from opening a table and, if its sheets or columns could be read, inputs to retry with other settings. */
export function OpenError(): JSX.Element {
  const attempt = failedOpen.value;
  const preview = attempt?.preview;
  const errorMessage = errorMessages.value.open;
  // The section's subtitle names the current table, so an error about another file must name that file.
  const isOtherFile = attempt && attempt.source !== currentTable.value?.source && !attempt.source.reference;
  const messagePrefix = isOtherFile ? `${attempt.source.name}: ` : "";
  const retryOpen = (changes: DataSettings): void => {
    if (!attempt) return;
    openTable(attempt.source, { ...attempt.settings, table: { ...attempt.settings.table, ...changes } });
  };
  return (
    <Alert message={errorMessage && messagePrefix + errorMessage}>
      {attempt && preview && (preview.sheet_list || preview.column_names.length > 0) && (
        <div class="controls">
          <SheetSelect sheets={preview.sheet_list} onChange={retryOpen} />
          <Select
            label="Use as the label"
            value={attempt.settings.table?.label}
            options={[[undefined, "Choose…"], ...toOptions(preview.column_names)]}
            onChange={(label) => retryOpen({ label, "no-label": false })}
          />
          <ParseOptions dataSettings={attempt.settings.table ?? {}} onChange={retryOpen} />
          <Button onClick={() => retryOpen({ label: undefined, "no-label": true })}>Open without a label</Button>
        </div>
      )}
    </Alert>
  );
}
