// Opens a table from a file, a project, a sample or a link.

import { findSavedTable } from "../storage/saved-sessions";
import { getErrorMessage } from "../utils/errors";
import { isJsonEqual } from "../utils/json";
import {
  checkFileSize,
  decodeStoredLink,
  describeFileMismatch,
  getDefaultSettings,
  isArchive,
  isSimulated,
  type Link,
  type Settings,
  type TableRef,
} from "../wasm/ui";
import { isSaved } from "./autosave";
import { engine } from "./engine-client";
import { applyLink, openTable } from "./scheduler";
import {
  currentTable,
  decisionCount,
  displaySettings,
  failedOpen,
  overrideCount,
  pendingLink,
  setError,
  type TableSource,
} from "./signals";

const SAMPLE_URLS = import.meta.glob<string>("../../samples/*.csv", { query: "?url", import: "default", eager: true });

/** A smaller file is copied into memory, because a `File` becomes unreadable once it is modified on disk. */
const MAX_COPIED_FILE_BYTES = 20e6;

/** Number of leading bytes that `isArchive` needs. */
const SIGNATURE_BYTES = 8;

type ProjectFile = NonNullable<Awaited<ReturnType<typeof engine.readProject>>>;

let lastRequestId = 0;

/** Returns true if there are no row overrides, or the user agrees to discard them. */
export function confirmDiscardOverrides(): boolean {
  return overrideCount.value === 0 || confirm("This drops your decisions on single rows. Go on?");
}

/** Opens `file`, a table or a project. If it is the file that `pendingLink` refers to, the link's settings apply. */
export function openFile(file: File): Promise<void> {
  return runOpenRequest(async (isLatestRequest) => {
    checkFileSize(file.size);
    if (!confirmLeave()) return;
    const contents = file.size < MAX_COPIED_FILE_BYTES ? new Blob([await file.arrayBuffer()]) : file;
    const project = (await isArchiveFile(contents)) ? await engine.readProject(contents) : undefined;
    const link = pendingLink.value && "file" in pendingLink.value.table ? pendingLink.value : undefined;
    const mismatchMessage =
      link && describeFileMismatch(link.table, await engine.getFileReference(project?.table ?? contents), file.name);
    if (!isLatestRequest()) return;

    if (project) {
      await openProject(project, mismatchMessage ? undefined : link);
      return;
    }
    const source = { name: file.name, contents };
    if (link && !mismatchMessage) {
      openTable(source, link.settings, { link });
      return;
    }
    if (
      mismatchMessage &&
      !confirm("That is not the file that the link was made from. Open it without the link's settings?")
    ) {
      throw new Error(mismatchMessage);
    }
    openTable(source, getInitialSettings({ file: "" }));
  });
}

/** Opens `project`. If it answers the request of `link` for a file, the link's settings replace its own. */
async function openProject(project: ProjectFile, link: Link | undefined): Promise<void> {
  const { table, settings, other_release: release } = decodeStoredLink(project.fragment);
  const source =
    "sample" in table
      ? await loadSampleSource(table.sample, project.table)
      : { name: project.name, contents: project.table };
  const hasOtherSettings = link && !isJsonEqual({ ...link.settings, page: {} }, { ...settings, page: {} });
  if (hasOtherSettings) openTable(source, link.settings, { link });
  else openTable({ ...source, release }, link?.settings ?? settings, { savedResults: project.results });
}

/** Opens the built-in sample named `sample` with its initial settings. */
export function openSample(sample: string): Promise<void> {
  return runOpenRequest(async (isLatestRequest) => {
    if (!confirmLeave()) return;
    const source = await loadSampleSource(sample);
    if (isLatestRequest()) openTable(source, getInitialSettings({ sample }));
  });
}

/**
 * Opens the link that `getLink` returns and runs its phases; an error from `getLink` is displayed. A link that needs a
 * local file, or a cross-origin download while `allowCrossOrigin` is false, is stored in `pendingLink` instead.
 */
export function openLink(getLink: () => Link, allowCrossOrigin = false): Promise<void> {
  return runOpenRequest(async (isLatestRequest) => {
    const link = getLink();
    const table = currentTable.value;
    if (table && isJsonEqual(link.table, table.reference)) {
      applyLink(table.source, link);
      return;
    }
    const source = await resolveSource(link.table, allowCrossOrigin);
    if (!isLatestRequest()) return;
    setError("open");
    if (source) openTable(source, link.settings, { link });
    else pendingLink.value = link;
  });
}

/** Resolves a link's `url` parameter against the page's URL. Throws unless it is HTTP(S) and has no credentials. */
export function parseTableUrl(url: string): URL {
  const isMalformed = URL.canParse?.(url, location.href) === false;
  const parsedUrl = isMalformed ? undefined : new URL(url, location.href);
  if (!parsedUrl?.protocol.match(/^https?:$/) || parsedUrl.username || parsedUrl.password) {
    throw new Error("The link cannot be opened: its url is not a plain web address.");
  }
  return parsedUrl;
}

/** Returns whether `file` is a workbook or a project. */
async function isArchiveFile(file: Blob): Promise<boolean> {
  return isArchive(new Uint8Array(await file.slice(0, SIGNATURE_BYTES).arrayBuffer()));
}

/** Returns true if the current experiment is saved, or the user agrees to discard its decisions. */
function confirmLeave(): boolean {
  return isSaved.value || decisionCount.value === 0 || confirm("This drops your decisions and fixes. Go on?");
}

/** Runs `request` and displays its error. `isLatestRequest` returns false once a newer request has started. */
async function runOpenRequest(request: (isLatestRequest: () => boolean) => Promise<void>): Promise<void> {
  const requestId = ++lastRequestId;
  const isLatestRequest = (): boolean => requestId === lastRequestId;
  try {
    await request(isLatestRequest);
  } catch (error) {
    if (!isLatestRequest()) return;
    failedOpen.value = undefined;
    setError("open", getErrorMessage(error));
  }
}

/** Returns the initial settings of `table`, with the current display settings, such as an exercise, except the lesson. */
function getInitialSettings(table: TableRef): Settings {
  return { ...getDefaultSettings(table), page: { ...displaySettings.value, lesson: undefined, name: undefined } };
}

/** Returns the source of `sample`. Its file is downloaded unless it is simulated or `savedFile` is given. */
async function loadSampleSource(sample: string, savedFile?: Blob): Promise<TableSource> {
  const contents = isSimulated(sample) ? sample : (savedFile ?? (await fetchSample(sample)));
  return { name: sample, reference: { sample }, contents };
}

async function fetchSample(sample: string): Promise<Blob> {
  const url = SAMPLE_URLS[`../../samples/${sample}.csv`] ?? "";
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw new Error("The sample could not be downloaded. Check the connection and try again.");
  return response.blob();
}

/** Returns the source of `table`; undefined for a file that is not saved, or a cross-origin URL that is not allowed. */
export async function resolveSource(table: TableRef, allowCrossOrigin: boolean): Promise<TableSource | undefined> {
  if ("sample" in table) return loadSampleSource(table.sample);
  if ("data" in table) return { name: "linked table", contents: await engine.decompressTable(table.data) };
  if ("file" in table) return findSavedTable(table.file);
  const url = parseTableUrl(table.url);
  if (!allowCrossOrigin && url.origin !== location.origin) return undefined;
  const name = url.pathname.split("/").at(-1) || "hosted table";
  return { name, reference: table, contents: await engine.fetchTable(url.href, allowCrossOrigin) };
}
