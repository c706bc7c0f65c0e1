// Copies bytes between blobs and the WASM modules.

import { createLazyLoader } from "../utils/async";
import { downloadWasmModule } from "../utils/wasm";
import initArchives, { readSheet } from "../wasm/archives";
import archivesUrl from "../wasm/archives_bg.wasm?url";
import { FileBuffer, isArchive } from "../wasm/engine";

const CHUNK_BYTES = 1 << 21;
/** Number of leading bytes that `isArchive` needs. */
const SIGNATURE_BYTES = 8;

/** Keeps readers reachable: Chromium garbage-collects an unreferenced BYOB reader, and its pending read never settles. */
const activeReaders = new Set<ReadableStreamBYOBReader>();

/** Downloads and initializes the `archives` module, which reads and writes workbooks and projects. */
export const loadArchivesModule = createLazyLoader(async () => {
  const module = await downloadWasmModule(
    archivesUrl,
    "Support for workbooks and projects could not be downloaded. Check the connection, or use CSV.",
  );
  await initArchives({ module_or_path: module });
});

export function toBlob(bytes: Uint8Array): Blob {
  return new Blob([bytes as Uint8Array<ArrayBuffer>]);
}

/** Returns the chunks that `produce` writes, as one blob. Each is converted at once, to move it out of the tab's memory. */
export function collectBlob(produce: (writeChunk: (chunk: Uint8Array) => void) => void): Blob {
  const chunks: Blob[] = [];
  produce((chunk) => chunks.push(toBlob(chunk)));
  return new Blob(chunks);
}

/** Returns `copy(handle)` and frees the WASM memory of `handle`. */
export function copyAndFree<T extends { free(): void }, U>(handle: T, copy: (handle: T) => U): U {
  try {
    return copy(handle);
  } finally {
    handle.free();
  }
}

export async function readBytes(file: Blob): Promise<Uint8Array> {
  return new Uint8Array(await file.arrayBuffer().catch(throwUnreadableFile));
}

/** Streams `file` into the engine's memory. The caller must consume or free the result. */
export async function readIntoWasm(file: Blob): Promise<FileBuffer> {
  const fileBuffer = new FileBuffer(file.size);
  try {
    await streamChunks(file, (chunk) => fileBuffer.appendChunk(chunk));
    return fileBuffer;
  } catch (error) {
    fileBuffer.free();
    throw error;
  }
}

/** Returns the serialized sheet `sheetName`, or the default sheet; undefined if `file` is not a workbook. */
export async function readWorkbookSheet(file: Blob, sheetName?: string): Promise<Uint8Array | undefined> {
  if (!isArchive(await readBytes(file.slice(0, SIGNATURE_BYTES)))) return undefined;
  await loadArchivesModule();
  return readSheet(await readBytes(file), sheetName);
}

function throwUnreadableFile(): never {
  throw new Error("The file has been changed or moved since it was opened. Export your results, then open it again.");
}

/** Returns a BYOB reader or, in a browser without them, a default reader, which ignores the buffer passed to `read`. */
function createReader(file: Blob): ReadableStreamBYOBReader {
  try {
    return file.stream().getReader({ mode: "byob" });
  } catch {
    return file.stream().getReader() as ReadableStreamBYOBReader;
  }
}

/** Calls `onChunk` with each chunk of `file`. All chunks share one buffer, which avoids page faults on new memory. */
async function streamChunks(file: Blob, onChunk: (chunk: Uint8Array) => void): Promise<void> {
  const reader = createReader(file);
  activeReaders.add(reader);
  try {
    let remainingBytes = file.size;
    let buffer = new ArrayBuffer(Math.min(remainingBytes, CHUNK_BYTES));
    while (remainingBytes > 0) {
      const { value: chunk, done } = await reader.read(new Uint8Array(buffer)).catch(throwUnreadableFile);
      if (done) throwUnreadableFile();
      onChunk(chunk);
      remainingBytes -= chunk.length;
      buffer = chunk.buffer;
    }
  } finally {
    activeReaders.delete(reader);
  }
}
