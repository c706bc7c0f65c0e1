// Saves the current experiment whenever it changes, and warns before the tab closes with unsaved decisions.

import { computed, effect, signal } from "@preact/signals";
import { initSessionStores, saveSession, sessionEntries, storageError } from "../storage/saved-sessions";
import { selectSessionKey } from "../storage/session-key";
import { restoreStorageArea, selectedStorageArea } from "../storage/storage-area";
import type { SavedSession } from "../storage/stores";
import { IS_EMBEDDED } from "../utils/embedding";
import { encodeLink, type Phase } from "../wasm/ui";
import { engine } from "./engine-client";
import { createSaveScheduler } from "./save-scheduler";
import {
  currentTable,
  decisionCount,
  displaySettings,
  runningPhase,
  settings,
  sourceLink,
  type TableSource,
} from "./signals";

/** Phases during which a save is deferred: they are short, and encoding a file would compete with them for a core. */
const DEFERRING_PHASES: Phase[] = ["filter", "map"];

/** Whether the experiment has data that other users of the computer should not see: a local file or decisions. */
export const hasPrivateData = computed(() => {
  const table = currentTable.value;
  return table !== undefined && ("file" in table.reference || decisionCount.value > 0);
});

/** Whether the experiment has data that reopening a sample would not restore: private data or painted points. */
const hasUserData = computed(() => {
  if (hasPrivateData.value) return true;
  return currentTable.value !== undefined && Boolean(settings.value.make?.points);
});

/** The current experiment as a URL fragment; undefined if no table is open. */
const currentFragment = computed(() => {
  const table = currentTable.value;
  return table && encodeLink(table.reference, settings.value);
});

/** Whether any storage area has the current experiment. */
export const isSaved = computed(() => sessionEntries.value.some((entry) => entry.fragment === currentFragment.value));

/** The key under which the current experiment is saved. */
const sessionKey = signal("");

/** The newest other session with decisions of the current table, if that was opened without any and is not a link or an exercise. */
export const resumableSession = computed(() => {
  const table = currentTable.value;
  if (!table || decisionCount.value > 0 || sourceLink.value || displaySettings.value.questions) return undefined;
  const fileHash = "file" in table.reference ? table.reference.file : undefined;
  const candidates = sessionEntries.value.filter((entry) => entry.decisions > 0 && entry.key !== sessionKey.value);
  return candidates.find(
    (entry) => entry.file === fileHash && (fileHash !== undefined || entry.name === table.source.name),
  );
});

/** Fragments of the experiments whose decisions have been exported to a file. */
const exportedFragments = new Set<string>();
const scheduleSave = createSaveScheduler(() => DEFERRING_PHASES.some((phase) => phase === runningPhase.peek()));

/** Records that the current decisions have been exported, so that closing the tab needs no confirmation. */
export function markExported(): void {
  if (currentFragment.value !== undefined) exportedFragments.add(currentFragment.value);
}

/** Loads the saved sessions and starts saving changes. */
export function startAutosave(): void {
  restoreStorageArea();
  initSessionStores({ encode: engine.compressTable, decode: engine.decompressTable });
  watchExperiment();
  addEventListener("beforeunload", (event) => {
    if (IS_EMBEDDED || !hasUnsavedDecisions()) return;
    event.preventDefault();
    // Chrome before 119 ignores `preventDefault` here.
    event.returnValue = true;
  });
}

/** Schedules a save on each change. Each opened table or link gets its own session key, so none overwrites another. */
function watchExperiment(): void {
  let previousSource: TableSource | undefined;
  let previousLink = sourceLink.value;
  effect(() => {
    const table = currentTable.value;
    const link = sourceLink.value;
    const fragment = currentFragment.value;
    const storageArea = selectedStorageArea.value ?? "tab";

    const isNewSession = table?.source !== previousSource || (link !== undefined && link !== previousLink);
    if (isNewSession && table) sessionKey.value = selectSessionKey(table.reference, fragment);
    previousSource = table?.source;
    previousLink = link;

    if (!table || !fragment || !hasUserData.value) {
      storageError.value = undefined;
      return;
    }
    const { name, contents } = table.source;
    const session: SavedSession = {
      name,
      fragment,
      file: "file" in table.reference ? table.reference.file : undefined,
      decisions: decisionCount.value,
      saved: Date.now(),
    };
    const key = sessionKey.peek();
    const file = contents instanceof Blob ? contents : undefined;
    scheduleSave(key, () => void saveSession(key, session, file, storageArea));
  });
}

/** Returns whether closing the tab would lose decisions, of the current experiment or of a saved session. */
function hasUnsavedDecisions(): boolean {
  if (decisionCount.value > 0 && !isPersisted(currentFragment.value)) return true;
  return sessionEntries.value.some((entry) => entry.decisions > 0 && !isPersisted(entry.fragment));
}

/** Returns whether the experiment that `fragment` encodes has been exported or saved in IndexedDB. */
function isPersisted(fragment: string | undefined): boolean {
  if (fragment === undefined) return false;
  if (exportedFragments.has(fragment)) return true;
  return sessionEntries.value.some((entry) => entry.fragment === fragment && entry.storageArea === "computer");
}
