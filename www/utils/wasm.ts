const DOWNLOAD_TIMEOUT_MS = 180_000;

/** Downloads and compiles the WASM module at `url`. Throws an `Error` with `errorMessage` if either step fails. */
export async function downloadWasmModule(url: string, errorMessage: string): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    // `compileStreaming` would fail on servers that do not send the `application/wasm` content type.
    return await WebAssembly.compile(await response.arrayBuffer());
  } catch (cause) {
    throw new Error(errorMessage, { cause });
  }
}
