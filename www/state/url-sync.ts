// Synchronizes the URL fragment with the current experiment, in both directions.

import { effect } from "@preact/signals";
import { IS_EMBEDDED } from "../utils/embedding";
import { isJsonEqual } from "../utils/json";
import { decodeLink, decodeStoredLink, encodeLink, type Link, type TableRef } from "../wasm/ui";
import { openLink } from "./open-table";
import { isComplete } from "./scheduler";
import { currentTable, fingerprint, hasRestoredResults, pendingLink, settings, sourceLink } from "./signals";

/** Longest fragment written to the URL. Browsers slow down on much longer URLs, or reject them. */
const MAX_FRAGMENT_LENGTH = 50_000;
/** Debounce delay of `history.pushState`. Safari rejects more than 100 history changes in 10 seconds. */
const HISTORY_DEBOUNCE_MS = 200;

/** An experiment in which the filter, the map and the rules all have something to show. */
const FIRST_VISIT_FRAGMENT = "sample=moons&flip=0.1";

/** Whether the user's latest gesture has added a history entry. */
let hasEntryForGesture = false;

/** Returns the link to the current experiment, with its fingerprint if all results are up to date. */
export function getCurrentLink(): Link | undefined {
  const finalFingerprint = isComplete.value ? fingerprint.value : undefined;
  const table = currentTable.value;
  if (!table) return undefined;
  const release = hasRestoredResults.value ? table.source.release : undefined;
  return { table: table.reference, settings: settings.value, fingerprint: finalFingerprint, other_release: release };
}

/** Adds a history entry for `fragment`, which the application itself generated, and opens it. */
export function navigateToFragment(fragment: string): void {
  void openLink(() => {
    const link = decodeStoredLink(fragment);
    writeHistoryEntry(link, "pushState");
    return link;
  });
}

/** Opens the link in the URL, now and on each history navigation, and starts writing changes to the URL. */
export function startUrlSync(): void {
  let debounceTimer: number | undefined;
  let previousTable: TableRef | undefined;
  let embeddedTable: { reference: TableRef; linkTable: TableRef } | undefined;
  let previousOverrides = settings.peek().rows;
  const openFromUrl = (): void => {
    clearTimeout(debounceTimer);
    void openLink(readHistoryEntry);
  };
  addEventListener("popstate", openFromUrl);
  for (const eventType of ["pointerdown", "keydown", "change", "popstate"])
    addEventListener(eventType, startGesture, true);
  openFromUrl();

  effect(() => {
    const table = currentTable.value?.reference;
    const openedLink = sourceLink.value;
    clearTimeout(debounceTimer);
    if (!table || pendingLink.value) return;
    // A frame's address is not synced to other devices, and its storage may be blocked, so it keeps an embedded table.
    if (IS_EMBEDDED && openedLink) embeddedTable = { reference: table, linkTable: openedLink.table };
    const linkTable = embeddedTable && isJsonEqual(embeddedTable.reference, table) ? embeddedTable.linkTable : table;
    const link = { table: linkTable, settings: settings.value };
    if (!isJsonEqual(table, previousTable)) hasEntryForGesture = false;
    previousTable = table;
    const hasNewOverrides = !isJsonEqual(link.settings.rows, previousOverrides);
    previousOverrides = link.settings.rows;
    if (!openedLink && hasNewOverrides) {
      // A reload opens the URL, so a delay would lose the latest decision.
      recordChange(link);
    } else if (!openedLink) {
      debounceTimer = window.setTimeout(() => recordChange(link), HISTORY_DEBOUNCE_MS);
    } else if (("data" in openedLink.table && !IS_EMBEDDED) || !location.hash) {
      // An embedded table is removed from the URL, because browsers sync their history to other devices.
      writeHistoryEntry(link, "replaceState");
    }
  });
}

function startGesture({ type, target }: Event): void {
  // A slider's `change` event ends its drag.
  const isEndOfDrag = type === "change" && target instanceof HTMLInputElement && target.type === "range";
  const isTyping = type === "keydown" && target instanceof Element && target.matches("textarea, input:not([type])");
  if (!isEndOfDrag && !isTyping) hasEntryForGesture = false;
}

/** Writes `link` to the history, with one entry for all the changes of a gesture, such as a paint stroke. */
function recordChange(link: Pick<Link, "table" | "settings">): void {
  const method = hasEntryForGesture ? "replaceState" : "pushState";
  if (writeHistoryEntry(link, method)) hasEntryForGesture = true;
}

/** Adds a history entry for a change that is not in the settings, so that Back undoes that change alone. */
export function duplicateHistoryEntry(): void {
  if (!IS_EMBEDDED) history.pushState(history.state, "");
}

/** Returns the link of the current history entry. Throws if it cannot be decoded. */
function readHistoryEntry(): Link {
  return typeof history.state === "string"
    ? decodeStoredLink(history.state)
    : decodeLink(location.hash || FIRST_VISIT_FRAGMENT);
}

/** Writes `link` to the session history with `method`, and returns true, unless the current entry already has it. */
function writeHistoryEntry(
  link: Pick<Link, "table" | "settings">,
  requestedMethod: "pushState" | "replaceState",
): boolean {
  // A frame shares its history with the page around it.
  const method = IS_EMBEDDED ? "replaceState" : requestedMethod;
  const fragment = encodeLink(link.table, link.settings);
  const currentFragment = history.state ?? location.hash.slice(1);
  if (fragment === currentFragment) return false;
  if (fragment.length <= MAX_FRAGMENT_LENGTH) {
    history[method](null, "", `#${fragment}`);
    return true;
  }
  // The URL omits the row overrides. The full fragment goes in `history.state`, which survives a reload.
  const shortFragment = encodeLink(link.table, { ...link.settings, rows: {} });
  history[method](fragment, "", `#${shortFragment}`);
  return true;
}
