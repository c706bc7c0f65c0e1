// Key-value stores over sessionStorage and IndexedDB. docs/formats.md describes their keys and values.

import { createStore, del, get, keys, set } from "idb-keyval";

/** A saved experiment. The field names are part of the stored format. */
export interface SavedSession {
  /** Display name of the table. */
  name: string;
  /** The experiment, encoded as the URL fragment of its link. */
  fragment: string;
  /** Content hash of the table's file; undefined if the link does not refer to a file. */
  file?: string;
  /** Number of row overrides. */
  decisions: number;
  /** Time of the save, in milliseconds since the Unix epoch. */
  saved: number;
}

/** `tab` is sessionStorage and `computer` is IndexedDB. The values are part of the stored format. */
export const STORAGE_AREAS = ["tab", "computer"] as const;
export type StorageArea = (typeof STORAGE_AREAS)[number];

/** Followed by a random ID; the value is a `SavedSession`. */
export const SESSION_KEY_PREFIX = "work:";
/** Followed by a file's content hash; the value is the file as a `Blob`. */
const TABLE_KEY_PREFIX = "table:";
/** Namespace for all sessionStorage keys, because another site, such as a course page, may share the origin. */
export const SESSION_STORAGE_PREFIX = "siftmap:";

const DATABASE_NAME = "siftmap";
const OBJECT_STORE_NAME = "work";

/** An asynchronous key-value store. Every method rejects if the browser blocks storage. */
export interface Store {
  keys(): Promise<string[]>;
  get(key: string): Promise<SavedSession | Blob | undefined>;
  set(key: string, value: SavedSession | Blob): Promise<void>;
  delete(key: string): Promise<void>;
}

/** Converts a table's file to and from a string, the only value type that sessionStorage supports. */
export interface TableCodec {
  encode(file: Blob): Promise<string>;
  decode(text: string): Promise<Blob>;
}

/** Returns a new random key for a `SavedSession`. */
export function createSessionKey(): string {
  const randomWords = crypto.getRandomValues(new Uint32Array(2));
  return SESSION_KEY_PREFIX + randomWords.join("-");
}

/** Returns the key of the file whose content hash is `fileHash`. */
export function getTableKey(fileHash: string): string {
  return TABLE_KEY_PREFIX + fileHash;
}

/** Returns a store over sessionStorage that serializes sessions as JSON and files with `tableCodec`. */
export function createSessionStorageStore(tableCodec: TableCodec): Store {
  return {
    async keys() {
      return Object.keys(sessionStorage)
        .filter((key) => key.startsWith(SESSION_STORAGE_PREFIX))
        .map((key) => key.slice(SESSION_STORAGE_PREFIX.length));
    },
    async get(key) {
      const text = sessionStorage.getItem(SESSION_STORAGE_PREFIX + key);
      if (text === null) return undefined;
      return key.startsWith(TABLE_KEY_PREFIX) ? tableCodec.decode(text) : JSON.parse(text);
    },
    async set(key, value) {
      const text = value instanceof Blob ? await tableCodec.encode(value) : JSON.stringify(value);
      sessionStorage.setItem(SESSION_STORAGE_PREFIX + key, text);
    },
    async delete(key) {
      sessionStorage.removeItem(SESSION_STORAGE_PREFIX + key);
    },
  };
}

/** Returns a store over IndexedDB. The database is opened on first use. */
export function createIndexedDbStore(): Store {
  const database = createStore(DATABASE_NAME, OBJECT_STORE_NAME);
  // The methods are async so that a synchronous SecurityError from `indexedDB.open` becomes a rejection.
  return {
    keys: async () => keys<string>(database),
    get: async (key) => get(key, database),
    set: async (key, value) => set(key, value, database),
    delete: async (key) => del(key, database),
  };
}
