// Connects one `Engine.runPhase` call to the worker pool and to the main thread.

import type { WorkerTransport } from "../wasm/engine";
import { allocateBuffer } from "./buffers";
import type { WorkerPool } from "./pool";

/** A message to the main thread while a phase runs. */
export type PhaseEvent =
  { type: "progress"; progress: number } | { type: "draft"; text: string } | { type: "preview"; update: Uint8Array };

const MIN_PROGRESS_INTERVAL_MS = 100;

/** Returns a transport that runs jobs on `pool` until `signal` aborts, and posts each `PhaseEvent` to `port`. */
export function createTransport(pool: WorkerPool, port: MessagePort, signal: AbortSignal): WorkerTransport {
  let lastProgressTime = -Infinity;
  function postProgress(progress: number): void {
    if (performance.now() - lastProgressTime < MIN_PROGRESS_INTERVAL_MS) return;
    lastProgressTime = performance.now();
    port.postMessage({ type: "progress", progress } satisfies PhaseEvent);
  }
  return {
    allocateBuffer,
    startJob(learnerName, data, taskCount, progressStart, progressEnd) {
      const onProgress = (progress: number, state?: string): void => {
        postProgress(progressStart + progress * (progressEnd - progressStart));
        if (state) port.postMessage({ type: "draft", text: state } satisfies PhaseEvent);
      };
      return pool.startJob({ learnerName, data, taskCount, signal, onProgress });
    },
    runTask: (params) => pool.runTask(params),
    postPreview: (update) => port.postMessage({ type: "preview", update } satisfies PhaseEvent, [update.buffer]),
  };
}
