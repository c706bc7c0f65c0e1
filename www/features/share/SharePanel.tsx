import { signal, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Alert } from "../../components/Alert";
import { Button } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { ClassroomOptions } from "../../components/ClassroomOptions";
import { QrCode } from "../../components/QrCode";
import { ReadOnlyField } from "../../components/ReadOnlyField";
import { engine } from "../../state/engine-client";
import { isBusy, isComplete, runAllPhases } from "../../state/scheduler";
import { currentTable, displaySettings, hasIncompletePainting, sampleName } from "../../state/signals";
import { getCurrentLink } from "../../state/url-sync";
import { getErrorMessage } from "../../utils/errors";
import { formatInteger } from "../../utils/format";
import { type DisplaySettings, encodeLinkForSharing, getMaxLinkLength, type TableRef } from "../../wasm/ui";

/** Longest URL that mail and chat clients do not truncate. */
const MAX_MAIL_URL_LENGTH = 2000;
/** Longest URL whose QR code can be scanned from a projector screen. */
const MAX_PROJECTOR_URL_LENGTH = 300;

/** The classroom options that the user has set for the link. They persist after unmount. */
const displayChanges = signal<DisplaySettings>({});

function describeUrlLength(length: number): string {
  if (length > MAX_MAIL_URL_LENGTH) return "too long for mail and chat, which may cut it";
  if (length > MAX_PROJECTOR_URL_LENGTH) return "fine for mail and chat, but a dense code for a projector";
  return "fine for mail, chat and a projector";
}

function describeLinkContents(table: TableRef): string {
  if (hasIncompletePainting.value)
    return "It holds your last painting with two classes, not the points that you see now.";
  if ("sample" in table) {
    return sampleName.value === "painted"
      ? "It holds your painted points and settings."
      : "It replays this experiment exactly.";
  }
  if ("url" in table) return "It holds your settings and the table's address.";
  if ("file" in table) {
    return "It holds your settings and decisions, with the names of the file, columns and classes and any values that you replaced, but no rows: whoever opens it is asked for the same file.";
  }
  return "It holds the whole file, with every row, column and sheet. Anyone who sees the link can read them.";
}

/** The shareable link to the current experiment, with its QR code and classroom options. */
export function SharePanel({ isHandIn }: { isHandIn?: boolean }): JSX.Element | null {
  /** The compressed table, if the user has embedded it in the link. */
  const embeddedTable = useSignal<string | undefined>(undefined);
  const copiedUrl = useSignal<string | undefined>(undefined);
  const errorMessage = useSignal<string | undefined>(undefined);
  const isCopyBlocked = useSignal(false);
  const link = getCurrentLink();
  const sourceContents = currentTable.value?.source.contents;
  const table = embeddedTable.value ? { data: embeddedTable.value } : link?.table;
  const fileName = table && "file" in table ? currentTable.value?.source.name : undefined;
  const linkDisplaySettings = { ...displaySettings.value, ...(isHandIn ? {} : displayChanges.value), name: fileName };
  const fragment =
    link && table
      ? encodeLinkForSharing({ ...link, table, settings: { ...link.settings, page: linkDisplaySettings } })
      : "";
  const url = `${location.href.split("#")[0]}#${fragment}`;
  const isWithinLengthLimit = url.length <= getMaxLinkLength();
  const isWithinMailLimit = url.length <= MAX_MAIL_URL_LENGTH;

  const copyUrl = async (): Promise<void> => {
    if (!isWithinLengthLimit) return;
    try {
      await navigator.clipboard.writeText(url);
      copiedUrl.value = url;
    } catch {
      // The Clipboard API is undefined on plain HTTP and denied in many iframes.
      isCopyBlocked.value = true;
    }
  };
  useEffect(() => {
    void copyUrl();
  }, [url]);
  // A hand-in needs the fingerprint of current results.
  const hasRequestedRunRef = useRef(false);
  useEffect(() => {
    if (!isHandIn || isComplete.value || isBusy.value || hasRequestedRunRef.current) return;
    hasRequestedRunRef.current = true;
    runAllPhases();
  }, [isBusy.value]);
  const setTableEmbedded = async (isEmbedded: boolean): Promise<void> => {
    try {
      embeddedTable.value =
        isEmbedded && sourceContents instanceof Blob ? await engine.compressTable(sourceContents) : undefined;
      errorMessage.value = undefined;
    } catch (error) {
      errorMessage.value = getErrorMessage(error);
    }
  };

  if (!link || !table) return null;
  const copyPrompt = isCopyBlocked.value
    ? "The browser blocks copying here: select the link and copy it."
    : "Copy this link.";
  return (
    <div class="share-panel">
      <p role="status">
        <strong>{copiedUrl.value === url ? "Copied." : copyPrompt}</strong> {describeLinkContents(table)}
        {(linkDisplaySettings.student || linkDisplaySettings.answer) && " Your name and answers travel in it."}
      </p>
      {"file" in link.table && (
        <Checkbox
          key={errorMessage.value}
          label="Put the table itself into the link"
          value={embeddedTable.value !== undefined}
          onChange={setTableEmbedded}
        />
      )}
      <Alert
        message={
          isWithinLengthLimit ? errorMessage.value : "That is too long for any link. Export a project and send that."
        }
      />
      {isWithinLengthLimit && (
        <>
          <div class="controls">
            <ReadOnlyField label="Link" value={url} />
            <Button onClick={copyUrl}>Copy</Button>
          </div>
          <p class={isWithinMailLimit ? "note" : "warning"}>
            {formatInteger(url.length)} characters: {describeUrlLength(url.length)}.
            {!link.fingerprint &&
              " Not all results are up to date, so the receiver cannot check theirs against yours."}{" "}
          </p>
          {isWithinMailLimit && <QrCode url={url} />}
          {!isHandIn && (
            <ClassroomOptions
              displaySettings={linkDisplaySettings}
              url={url}
              onChange={(changes) => {
                displayChanges.value = { ...displayChanges.value, ...changes };
              }}
            />
          )}
        </>
      )}
    </div>
  );
}
