// Selects the key under which an experiment is saved, so that a reload or a resumed session adds no second entry.

import { isJsonEqual } from "../utils/json";
import type { TableRef } from "../wasm/ui";
import { sessionEntries } from "./saved-sessions";
import { createSessionKey, SESSION_STORAGE_PREFIX } from "./stores";

const CURRENT_SESSION_KEY = `${SESSION_STORAGE_PREFIX}current`;

interface CurrentSession {
  key: string;
  table: TableRef;
}

/** The session that was open before a reload, until the first table is opened. */
let reloadedSession = readReloadedSession();

/** Returns the key for the experiment `fragment` on `table`, which has just been opened. */
export function selectSessionKey(table: TableRef, fragment: string | undefined): string {
  const reloadedKey = isJsonEqual(reloadedSession?.table, table) ? reloadedSession?.key : undefined;
  reloadedSession = undefined;
  // Another tab may be working on a session in IndexedDB.
  const resumedKey = sessionEntries
    .peek()
    .find((entry) => entry.storageArea === "tab" && entry.fragment === fragment)?.key;
  const key = reloadedKey ?? resumedKey ?? createSessionKey();
  try {
    sessionStorage.setItem(CURRENT_SESSION_KEY, JSON.stringify({ key, table }));
  } catch {
    // sessionStorage is blocked or full, so a reload starts a new session.
  }
  return key;
}

function readReloadedSession(): CurrentSession | undefined {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (navigation?.type !== "reload") return undefined;
  try {
    return JSON.parse(sessionStorage.getItem(CURRENT_SESSION_KEY) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}
