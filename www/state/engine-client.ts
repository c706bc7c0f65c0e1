// The main thread's connection to the engine worker.

import { signal } from "@preact/signals";
import { type Remote, transfer, wrap } from "comlink";
import { createLazyLoader, rejectOnAbort } from "../utils/async";
import { WorkerLostError } from "../utils/errors";
import { downloadWasmModule } from "../utils/wasm";
import engineUrl from "../wasm/engine_bg.wasm?url";
import type { Phase, Settings } from "../wasm/ui";
import type { EngineApi } from "../workers/engine.worker";
import type { PhaseEvent } from "../workers/transport";

export interface Connection {
  worker: Worker;
  remote: Remote<EngineApi>;
  /** Aborts with a `WorkerLostError` when the worker fails or is terminated. */
  lifetime: AbortController;
}

/** Whether the engine is being downloaded or started. */
export const isEngineLoading = signal(false);

/** Compiled once, and shared by the engine worker, its replacements and the pool workers. */
const loadEngineModule = createLazyLoader(() =>
  downloadWasmModule(engineUrl, "A part of Siftmap could not be downloaded. Check the connection and try again."),
);
let getConnection = createLazyLoader(createConnection);

/** The engine worker's methods. A call waits for the engine to load, and rejects if the worker is lost. */
export const engine = new Proxy({} as Omit<Remote<EngineApi>, "initialize" | "runPhase">, {
  get(_target, methodName: keyof EngineApi) {
    return async (...args: unknown[]) => {
      const { remote, lifetime } = await getConnection();
      return rejectOnAbort(Reflect.apply(remote[methodName], undefined, args), lifetime.signal);
    };
  },
});

/** Starts the engine, unless it is running or loading, and resolves when it is ready. A failed start is retried. */
export async function startEngine(): Promise<void> {
  await getConnection();
}

/** Replaces the engine worker with one that has no table. */
export async function restartEngine(): Promise<void> {
  const connection = await getConnection().catch(() => undefined);
  connection?.worker.terminate();
  connection?.lifetime.abort(new WorkerLostError("The engine was restarted."));
  getConnection = createLazyLoader(createConnection);
  await startEngine();
}

/**
 * Runs `phase` in the engine and returns its scene update. If `signal` aborts, the call rejects, unless the engine has
 * already stored the result: then it resolves, so that both threads have the same results.
 */
export async function runEnginePhase(
  phase: Phase,
  settings: Settings,
  signal: AbortSignal,
  onEvent: (event: PhaseEvent) => void,
): Promise<Uint8Array> {
  const { remote, lifetime } = await getConnection();
  signal.throwIfAborted();
  // An `AbortSignal` cannot be sent to a worker, so each call has a channel that forwards it.
  const { port1: localPort, port2: workerPort } = new MessageChannel();
  localPort.onmessage = ({ data }: MessageEvent<PhaseEvent>) => onEvent(data);
  signal.addEventListener("abort", () => localPort.postMessage("abort"));
  try {
    return await rejectOnAbort(remote.runPhase(phase, settings, transfer(workerPort, [workerPort])), lifetime.signal);
  } finally {
    localPort.onmessage = null;
    localPort.close();
  }
}

/** Starts a worker, whose script loads in parallel with the engine module, and initializes it. */
export async function createConnection(): Promise<Connection> {
  const worker = new Worker(new URL("../workers/engine.worker.ts", import.meta.url), { type: "module" });
  const remote = wrap<EngineApi>(worker);
  const lifetime = new AbortController();
  worker.onerror = (event) => {
    event.preventDefault();
    lifetime.abort(new WorkerLostError(event.message ?? "The engine worker could not be loaded."));
  };
  isEngineLoading.value = true;
  try {
    const module = await loadEngineModule();
    await rejectOnAbort(remote.initialize(module), lifetime.signal);
    return { worker, remote, lifetime };
  } catch (error) {
    worker.terminate();
    throw error;
  } finally {
    isEngineLoading.value = false;
  }
}
