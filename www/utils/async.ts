/** Returns a promise that settles like `promise`, but rejects with `signal.reason` as soon as `signal` aborts. */
export function rejectOnAbort<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const handleAbort = (): void => reject(signal.reason);
    if (signal.aborted) handleAbort();
    signal.addEventListener("abort", handleAbort);
    void promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", handleAbort));
  });
}

/** Returns a function that calls `load` on first use and caches its promise. A rejected promise is not cached. */
export function createLazyLoader<T>(load: () => Promise<T>): () => Promise<T> {
  let cachedPromise: Promise<T> | undefined;
  return () => {
    cachedPromise ??= load().catch((error: unknown) => {
      cachedPromise = undefined;
      throw error;
    });
    return cachedPromise;
  };
}
