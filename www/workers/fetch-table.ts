// Downloads a hosted table. It runs in the engine worker, because the page's Content Security Policy blocks other origins.

import { checkFileSize } from "../wasm/engine";

/** Longest wait for the response headers or for the next chunk of the body. */
const IDLE_TIMEOUT_MS = 30_000;

/** Downloads `url` without cookies or referrer. Unless `allowCrossOrigin` is true, even a redirect must be same-origin. */
export async function fetchTable(url: string, allowCrossOrigin: boolean): Promise<Blob> {
  const controller = new AbortController();
  const createError = (cause: string): Error => new Error(`The table at ${url} could not be downloaded: ${cause}.`);
  async function awaitNetwork<T>(operation: Promise<T>): Promise<T> {
    const timer = setTimeout(() => controller.abort(), IDLE_TIMEOUT_MS);
    try {
      return await operation;
    } catch {
      throw createError("its server does not answer, or does not let other sites read it (CORS)");
    } finally {
      clearTimeout(timer);
    }
  }

  const mode = allowCrossOrigin ? "cors" : "same-origin";
  const response = await awaitNetwork(
    fetch(url, { mode, credentials: "omit", referrerPolicy: "no-referrer", signal: controller.signal }),
  );
  if (!response.ok) throw createError(`its server answers with error ${response.status}`);
  checkFileSize(Number(response.headers.get("content-length")));

  const reader = response.body?.getReader();
  const chunks: BlobPart[] = [];
  let byteCount = 0;
  while (reader) {
    const { value: chunk } = await awaitNetwork(reader.read());
    if (!chunk) break;
    byteCount += chunk.length;
    checkFileSize(byteCount);
    chunks.push(chunk);
  }
  return new Blob(chunks);
}
