// Lists, saves and deletes sessions in both storage areas. Sessions with the same file hash share one copy of the file.

import { signal } from "@preact/signals";
import {
  createIndexedDbStore,
  createSessionStorageStore,
  getTableKey,
  type SavedSession,
  SESSION_KEY_PREFIX,
  STORAGE_AREAS,
  type StorageArea,
  type Store,
  type TableCodec,
} from "./stores";

/** A saved session with its storage location. */
export interface SessionEntry extends SavedSession {
  key: string;
  storageArea: StorageArea;
}

/** The sessions of all readable storage areas, newest first. Reloaded after every write. */
export const sessionEntries = signal<SessionEntry[]>([]);
/** The error message of the last save; undefined if it succeeded. */
export const storageError = signal<string | undefined>(undefined);

let stores: Record<StorageArea, Store>;
/** Resolves when all enqueued writes have finished and `sessionEntries` has been reloaded. Never rejects. */
let writeQueue: Promise<void> = Promise.resolve();
/** Files whose save to sessionStorage failed. They are not encoded again on later saves. */
const oversizedFiles = new WeakSet<Blob>();

/** Creates the stores and starts loading `sessionEntries`. Must be called before the other functions of this module. */
export function initSessionStores(tableCodec: TableCodec): void {
  stores = { tab: createSessionStorageStore(tableCodec), computer: createIndexedDbStore() };
  void enqueueReload();
}

/** Returns the saved file whose content hash is `fileHash`, or undefined if no storage area has it. */
export async function findSavedTable(fileHash: string): Promise<{ name: string; contents: Blob } | undefined> {
  await enqueueReload();
  for (const entry of sessionEntries.value) {
    if (entry.file !== fileHash) continue;
    const contents = await stores[entry.storageArea].get(getTableKey(fileHash)).catch(() => undefined);
    if (contents instanceof Blob) return { name: entry.name, contents };
  }
  return undefined;
}

/**
 * Saves `session` under `key`, and `file` under the hash `session.file`. A save to IndexedDB deletes the session's copies
 * from sessionStorage. A failure is reported in `storageError`; the promise never rejects.
 */
export function saveSession(
  key: string,
  session: SavedSession,
  file: Blob | undefined,
  storageArea: StorageArea,
): Promise<void> {
  return enqueueWrite(async () => {
    const isWritten = await tryWriteSession(key, session, file, storageArea);
    if (!isWritten || storageArea !== "computer") return;
    const tabCopies = sessionEntries.value.filter(
      (entry) => entry.storageArea === "tab" && (entry.key === key || entry.fragment === session.fragment),
    );
    for (const entry of tabCopies) await deleteEntry(entry);
  });
}

/** Moves every session of this tab, with its file, to IndexedDB. */
export async function moveTabSessions(): Promise<void> {
  await enqueueReload();
  for (const { key, storageArea, ...session } of sessionEntries.value) {
    if (storageArea !== "tab") continue;
    const table = session.file ? await findSavedTable(session.file) : undefined;
    // The current session may have been saved again in the meantime.
    const isCurrent = sessionEntries.value.some((entry) => entry.key === key && entry.storageArea === "tab");
    if (isCurrent) await saveSession(key, session, table?.contents, "computer");
  }
}

/** Deletes `entries`, and each of their files that no other session refers to. */
export function deleteEntries(entries: SessionEntry[]): Promise<void> {
  return enqueueWrite(async () => {
    for (const entry of entries) await deleteEntry(entry);
  });
}

/** Runs `write` after all earlier writes, then reloads `sessionEntries`. Errors are logged, not propagated. */
function enqueueWrite(write: () => Promise<void>): Promise<void> {
  writeQueue = writeQueue.then(write).catch(console.error).then(reloadEntries);
  return writeQueue;
}

/** Reloads `sessionEntries` after all earlier writes. */
function enqueueReload(): Promise<void> {
  return enqueueWrite(() => Promise.resolve());
}

/** Reads `sessionEntries` from the stores, skipping any storage area that cannot be read. */
async function reloadEntries(): Promise<void> {
  const results = await Promise.allSettled(STORAGE_AREAS.map(readEntries));
  const entries = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  sessionEntries.value = entries.toSorted((a, b) => b.saved - a.saved);
}

async function readEntries(storageArea: StorageArea): Promise<SessionEntry[]> {
  const store = stores[storageArea];
  const allKeys = await store.keys();
  const sessionKeys = allKeys.filter((key) => key.startsWith(SESSION_KEY_PREFIX));
  return Promise.all(
    sessionKeys.map(async (key) => {
      const session = (await store.get(key)) as SavedSession;
      return { ...session, key, storageArea };
    }),
  );
}

/** Writes `file`, unless it is already stored, and then `session`. Returns false if either could not be written. */
async function tryWriteSession(
  key: string,
  session: SavedSession,
  file: Blob | undefined,
  storageArea: StorageArea,
): Promise<boolean> {
  const store = stores[storageArea];
  try {
    if (session.file && file) {
      const tableKey = getTableKey(session.file);
      const storedKeys = await store.keys();
      if (!storedKeys.includes(tableKey)) {
        if (storageArea === "tab" && oversizedFiles.has(file)) return false;
        await store.set(tableKey, file);
      }
    }
    if (!isDuplicateSession(key, session, storageArea)) await store.set(key, session);
    storageError.value = undefined;
    return true;
  } catch (error) {
    if (file && storageArea === "tab") oversizedFiles.add(file);
    // The cleanup fails too if storage is blocked; `error` is the one to report.
    await deleteOrphanedTable(storageArea, session.file).catch(() => {});
    const cause = describeWriteError(error, storageArea);
    storageError.value = `${cause}, so your work would not survive a reload. Export a project to keep it.`;
    return false;
  }
}

/** Returns whether `key` is unused and `storageArea` already has a session with the fragment of `session`. */
function isDuplicateSession(key: string, session: SavedSession, storageArea: StorageArea): boolean {
  const entries = sessionEntries.value;
  if (entries.some((entry) => entry.key === key)) return false;
  return entries.some((entry) => entry.storageArea === storageArea && entry.fragment === session.fragment);
}

/** Returns the user-facing cause of `error`, which a write to `storageArea` threw. */
function describeWriteError(error: unknown, storageArea: StorageArea): string {
  // `TableCodec.encode` throws a plain `Error` if the file exceeds its size limit.
  const isBlocked = error instanceof Error && error.name !== "Error" && !error.name.includes("Quota");
  if (isBlocked) return "This browser blocks storage";
  if (storageArea === "tab") return "The tab's storage has no room for this table";
  return "This browser's storage is full";
}

async function deleteEntry(entry: SessionEntry): Promise<void> {
  await stores[entry.storageArea].delete(entry.key);
  await reloadEntries();
  await deleteOrphanedTable(entry.storageArea, entry.file);
}

/** Deletes the file with hash `fileHash` unless a session in `storageArea` refers to it. The UI only lists sessions. */
async function deleteOrphanedTable(storageArea: StorageArea, fileHash: string | undefined): Promise<void> {
  if (fileHash === undefined) return;
  const isReferenced = sessionEntries.value.some(
    (entry) => entry.storageArea === storageArea && entry.file === fileHash,
  );
  if (!isReferenced) await stores[storageArea].delete(getTableKey(fileHash));
}
