/** Returns the message of `error`, or its string conversion if it is not an `Error`. */
export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A worker failed to load or stopped on an uncaught error, so its pending calls never return. */
export class WorkerLostError extends Error {
  override name = "WorkerLostError";
}

/** Matches the browsers' messages for a failed allocation and for a stack overflow. */
const OUT_OF_MEMORY_PATTERN = /memory|allocat|call stack|recursion/i;

/**
 * Returns whether `error` is a WASM trap, an out-of-memory error or a lost worker. After one of those, the engine's state is
 * undefined. The test uses `error.name`, because an error loses its class when it is sent from a worker.
 */
export function isCrash(error: unknown): boolean {
  // Firefox throws this string in place of an `Error`.
  if (error === "out of memory") return true;
  if (!(error instanceof Error)) return false;
  if (error.name === "RuntimeError" || error.name === "WorkerLostError") return true;
  return (error.name === "RangeError" || error.name === "InternalError") && OUT_OF_MEMORY_PATTERN.test(error.message);
}
