// The timing of autosaves. Unit tests run this file in Node.js.

/** Delay from a change to its save, and the polling interval while the save is deferred. */
export const SAVE_DELAY_MS = 150;
/** Time after a change at which its save is no longer deferred. */
export const MAX_SAVE_DEFERRAL_MS = 1000;

/**
 * Returns a function that calls `save` after `SAVE_DELAY_MS`, or later while `shouldDefer` returns true. Calls with the same
 * `key` before then are coalesced into the last one.
 */
export function createSaveScheduler(shouldDefer: () => boolean): (key: string, save: () => void) => void {
  const pendingSaves = new Map<string, () => void>();
  return (key, save) => {
    const isScheduled = pendingSaves.has(key);
    pendingSaves.set(key, save);
    if (isScheduled) return;

    const deadline = Date.now() + MAX_SAVE_DEFERRAL_MS;
    const timer = setInterval(() => {
      if (shouldDefer() && Date.now() < deadline) return;
      clearInterval(timer);
      const latestSave = pendingSaves.get(key);
      pendingSaves.delete(key);
      latestSave?.();
    }, SAVE_DELAY_MS);
  };
}
