import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Alert } from "../../components/Alert";
import { Button } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { Disclosure } from "../../components/Disclosure";
import { FileButton } from "../../components/FileButton";
import { WarningList } from "../../components/WarningList";
import { engine } from "../../state/engine-client";
import { fingerprint } from "../../state/signals";
import { getErrorMessage } from "../../utils/errors";
import { checkFileSize } from "../../wasm/ui";
import { downloadFile } from "../common/download-file";

/** A disclosure that predicts the classes of the rows of another file. */
export function PredictFileForm(): JSX.Element {
  const file = useSignal<File | undefined>(undefined);
  const shouldImpute = useSignal(false);
  const result = useSignal<{ csv?: Blob; summary?: string; warnings?: string[]; error?: string }>({});
  useEffect(() => {
    const predictFile = async (inputFile: File): Promise<void> => {
      try {
        checkFileSize(inputFile.size);
        result.value = await engine.predictFile(inputFile, shouldImpute.value);
      } catch (error) {
        result.value = { error: getErrorMessage(error) };
      }
    };
    if (file.value) void predictFile(file.value);
  }, [file.value, shouldImpute.value, fingerprint.value]);
  const { csv, summary, warnings = [], error } = result.value;
  return (
    <Disclosure title="Classify a second table">
      <p>
        Its columns are matched by name. Each row gets a class, the probability of each class, the rule that fired, and
        whether that is unsure.
      </p>
      <div class="controls">
        <FileButton
          label="Choose a file to classify"
          onSelect={(selectedFile) => {
            file.value = selectedFile;
          }}
        />
        <Checkbox
          label="Impute its missing values from the rest of each row"
          value={shouldImpute.value}
          onChange={(isChecked) => {
            shouldImpute.value = isChecked;
          }}
        />
      </div>
      <Alert message={error} />
      <div aria-live="polite">{summary && <p class="summary">{summary}</p>}</div>
      <WarningList warnings={warnings} />
      {csv && (
        <Button variant="primary" onClick={() => downloadFile("predicted.csv", csv, file.value?.name)}>
          Save the predictions
        </Button>
      )}
    </Disclosure>
  );
}
