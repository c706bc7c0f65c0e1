// The user's choice of storage area. It is kept in sessionStorage so that the next user of the computer is asked again.

import { signal } from "@preact/signals";
import { moveTabSessions } from "./saved-sessions";
import { SESSION_STORAGE_PREFIX, STORAGE_AREAS, type StorageArea } from "./stores";

const STORAGE_AREA_KEY = `${SESSION_STORAGE_PREFIX}place`;

/** The storage area for autosaves; undefined until the user selects one. */
export const selectedStorageArea = signal<StorageArea | undefined>(undefined);

/** Sets `selectedStorageArea` and persists it for the lifetime of the tab. */
export function selectStorageArea(storageArea: StorageArea): void {
  if (storageArea === "computer") {
    void moveTabSessions();
    // Safari otherwise evicts a site's storage after seven days without a visit. The API needs a secure context.
    void navigator.storage?.persist();
  }
  selectedStorageArea.value = storageArea;
  try {
    sessionStorage.setItem(STORAGE_AREA_KEY, storageArea);
  } catch {
    // sessionStorage is blocked or full, so the user is asked again after a reload.
  }
}

/** Loads `selectedStorageArea` from sessionStorage. */
export function restoreStorageArea(): void {
  try {
    const storedValue = sessionStorage.getItem(STORAGE_AREA_KEY);
    selectedStorageArea.value = STORAGE_AREAS.find((storageArea) => storageArea === storedValue);
  } catch {
    // sessionStorage is blocked. `saveSession` reports this on the first save.
  }
}
