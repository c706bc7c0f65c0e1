import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { Alert } from "../../components/Alert";
import { Button } from "../../components/Button";
import { DataTable } from "../../components/DataTable";
import { TextField } from "../../components/TextField";
import { engine } from "../../state/engine-client";
import { checkHandIns, loadExercise } from "../../state/hand-ins";
import { getErrorMessage } from "../../utils/errors";
import { extractLinks, type HandIn, type ResultTable, tabulateHandIns } from "../../wasm/ui";
import { downloadFile } from "../common/download-file";

/** Each update decodes all links so far, so updates are throttled. */
const TABLE_UPDATE_INTERVAL_MS = 700;

/** Whether the checker is shown. */
export const isCheckingHandIns = signal(false);

// The inputs and the results persist after unmount, so that closing it loses nothing.
const pastedText = signal<string | undefined>(undefined);
const exerciseUrl = signal<string | undefined>(undefined);
const checkedUrls = signal<string[]>([]);
const resultTable = signal<ResultTable | undefined>(undefined);
const errorMessage = signal<string | undefined>(undefined);
/** Cancels the running check; undefined if there is none. */
const checkController = signal<AbortController | undefined>(undefined);

async function runCheck(): Promise<void> {
  const controller = new AbortController();

  const handIns: HandIn[] = [];
  errorMessage.value = undefined;
  checkController.value = controller;
  try {
    checkedUrls.value = extractLinks(pastedText.value ?? "");
    if (checkedUrls.value.length === 0) throw new Error("The text has no links to Siftmap.");
    const exercise = exerciseUrl.value?.trim() ? await loadExercise(exerciseUrl.value) : undefined;
    let lastUpdateTime = 0;
    const updateTable = (): void => {
      resultTable.value = tabulateHandIns(handIns, exercise?.fragment);
      lastUpdateTime = performance.now();
    };
    updateTable();
    await checkHandIns(checkedUrls.value, exercise, controller.signal, (handIn) => {
      handIns.push(handIn);
      if (performance.now() - lastUpdateTime > TABLE_UPDATE_INTERVAL_MS) updateTable();
    });
    updateTable();
  } catch (error) {
    errorMessage.value = getErrorMessage(error);
  }
  checkController.value = undefined;
}

/** Returns the fragment of `url` as an address of this site, so that a pasted link cannot lead elsewhere. */
function toLocalUrl(url = ""): string {
  return `#${url.slice(url.indexOf("#") + 1)}`;
}

function HandInTable({ table }: { table: ResultTable }): JSX.Element {
  return (
    <DataTable label={table.title} columnHeaders={table.headings.map((heading) => heading.replaceAll("_", " "))}>
      {table.rows.map(([number, ...cells], rowIndex) => (
        <tr key={number}>
          <th scope="row">
            <a href={toLocalUrl(checkedUrls.value[rowIndex])} target="_blank" rel="noopener">
              Open {number}
            </a>
          </th>
          {cells.map((cell, cellIndex) => (
            <td key={cellIndex}>{cell}</td>
          ))}
        </tr>
      ))}
    </DataTable>
  );
}

/** Replays the links that students hand in, and tabulates them. */
export function HandInChecker(): JSX.Element {
  const table = resultTable.value;
  const controller = checkController.value;
  const checkedCount = table?.rows.length ?? 0;
  return (
    <section class="card hand-ins" aria-labelledby="hand-ins-title">
      <header>
        <h2 id="hand-ins-title">Check hand-ins</h2>
        <Button
          variant="link header-action"
          onClick={() => {
            isCheckingHandIns.value = false;
          }}
        >
          Close
        </Button>
      </header>
      <TextField
        label="The students' links, or any text that contains them"
        isMultiline
        value={pastedText.value}
        onChange={(text) => {
          pastedText.value = text;
        }}
      />
      <div class="controls">
        <TextField
          label="The exercise's link (optional)"
          value={exerciseUrl.value}
          onChange={(url) => {
            exerciseUrl.value = url;
          }}
        />
        <Button variant="primary" onClick={() => (controller ? controller.abort() : runCheck())}>
          {controller ? "Cancel the check" : "Check"}
        </Button>
        {table && checkedCount > 0 && (
          <Button onClick={async () => downloadFile("hand-ins.csv", await engine.exportResultTable(table), "siftmap")}>
            Export the table
          </Button>
        )}
        {controller && <progress aria-label="Checking" value={checkedCount} max={checkedUrls.value.length} />}
        <span role="status">{table && `${checkedCount} of ${checkedUrls.value.length} checked`}</span>
      </div>
      <Alert message={errorMessage.value} />
      {table && checkedCount > 0 && <HandInTable table={table} />}
    </section>
  );
}
