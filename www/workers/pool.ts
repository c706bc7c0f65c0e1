// Distributes the tasks of a job over workers that share one compiled module. Unit tests run this file in Node.js.

import { allocateBuffer } from "./buffers.ts";

export type WorkerRequest =
  | { type: "initialize"; module: WebAssembly.Module }
  | { type: "job"; learnerName: string; data: Uint8Array<ArrayBuffer> }
  | { type: "task"; params: Uint8Array };
export type WorkerResponse =
  { type: "progress"; progress: number; state?: string } | { type: "model"; model: Uint8Array };

export interface PoolOptions {
  module: WebAssembly.Module;
  maxWorkerCount: number;
  createWorker(): Worker;
}

export interface JobOptions {
  learnerName: string;
  /** The serialized training data. Its buffer is transferred to a worker. */
  data: Uint8Array<ArrayBuffer>;
  taskCount: number;
  /** Rejects all unfinished and later tasks of the job with its `reason`. */
  signal: AbortSignal;
  /** Receives the job's progress, from 0 to 1, and at times the first worker's model so far as text. */
  onProgress(progress: number, state?: string): void;
}

/** Limit on the total size of the workers' copies of a job's data. WASM memory never shrinks. */
export const JOB_DATA_BUDGET_BYTES = 220e6;
/** Workers that start with the pool, so that the first job does not wait for them. */
const INITIAL_WORKER_COUNT = 4;
/** One running task and one in the worker's message queue, so that it never waits for this thread. */
const MAX_SENT_TASKS_PER_WORKER = 2;
/** Models are merged in task order. This margin keeps the other workers busy while the oldest task runs. */
const MAX_IN_FLIGHT_PER_WORKER = 4;
const WORKER_CRASH_MESSAGE =
  "A worker crashed or ran out of memory, and has been replaced. Nothing is lost; you can run this again.";

interface Task {
  params: Uint8Array;
  /** From 0 to 1. */
  progress: number;
  resolve(model: Uint8Array): void;
  reject(reason: unknown): void;
}

interface WorkerSlot {
  worker: Worker;
  /** Unfinished tasks that were sent to `worker`, oldest first. */
  tasks: Task[];
}

interface Job extends Pick<JobOptions, "taskCount" | "onProgress"> {
  /** The workers that have the job's data. */
  slots: WorkerSlot[];
  /** Tasks that have not been sent to a worker. */
  queue: Task[];
  /** Sum of the progress of all tasks. */
  totalProgress: number;
  /** The rejection reason of all tasks, once the job has failed. */
  error?: unknown;
}

export class WorkerPool {
  readonly #options: PoolOptions;
  #slots: WorkerSlot[] = [];
  #job?: Job;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#spawnWorkers(Math.min(options.maxWorkerCount, INITIAL_WORKER_COUNT));
  }

  /** Replaces the current job, and returns how many of its tasks the caller may have in flight. */
  startJob({ learnerName, data, taskCount, signal, onProgress }: JobOptions): number {
    signal.throwIfAborted();
    const maxCopyCount = Math.floor(JOB_DATA_BUDGET_BYTES / data.length);
    const workerCount = Math.max(1, Math.min(this.#options.maxWorkerCount, taskCount, maxCopyCount));
    this.#spawnWorkers(workerCount);

    const job: Job = { slots: this.#slots.slice(0, workerCount), queue: [], totalProgress: 0, taskCount, onProgress };
    this.#job = job;
    signal.addEventListener("abort", () => this.#failJob(job, signal.reason));
    for (const slot of job.slots) {
      const workerData = slot === job.slots.at(-1) ? data : copyBuffer(data);
      postRequest(slot, { type: "job", learnerName, data: workerData }, [workerData.buffer]);
    }
    return MAX_IN_FLIGHT_PER_WORKER * workerCount;
  }

  /** Fits a model to the current job's data with the serialized `params`, and returns it serialized. */
  runTask(params: Uint8Array): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      const job = this.#job;
      if (!job) throw new Error("`runTask` was called before `startJob`.");
      if (job.error) throw job.error;
      job.queue.push({ params, progress: 0, resolve, reject });
      dispatchTasks(job);
    });
  }

  /** Adds workers until there are `workerCount`. */
  #spawnWorkers(workerCount: number): void {
    while (this.#slots.length < workerCount) {
      const slot: WorkerSlot = { worker: this.#options.createWorker(), tasks: [] };
      postRequest(slot, { type: "initialize", module: this.#options.module });
      slot.worker.onmessage = ({ data }: MessageEvent<WorkerResponse>) => this.#handleResponse(slot, data);
      slot.worker.onerror = (event) => {
        event.preventDefault();
        if (this.#job?.slots.includes(slot)) this.#failJob(this.#job, new Error(WORKER_CRASH_MESSAGE));
        this.#removeWorker(slot);
      };
      this.#slots.push(slot);
    }
  }

  #removeWorker(slot: WorkerSlot): void {
    slot.worker.terminate();
    this.#slots = this.#slots.filter((otherSlot) => otherSlot !== slot);
  }

  /** Rejects the unfinished tasks of `job`. Busy workers are terminated, because they cannot receive a message. */
  #failJob(job: Job, error: unknown): void {
    if (job !== this.#job || job.error) return;
    job.error = error;
    for (const slot of job.slots) {
      if (slot.tasks.length > 0) this.#removeWorker(slot);
      for (const task of slot.tasks.splice(0)) task.reject(error);
    }
    for (const task of job.queue.splice(0)) task.reject(error);
  }

  #handleResponse(slot: WorkerSlot, response: WorkerResponse): void {
    const task = slot.tasks[0];
    const job = this.#job;
    if (!task || !job) return;
    const progress = response.type === "progress" ? response.progress : 1;
    job.totalProgress += progress - task.progress;
    task.progress = progress;
    const state = response.type === "progress" && slot === job.slots[0] ? response.state : undefined;
    job.onProgress(job.totalProgress / job.taskCount, state);
    if (response.type === "model") {
      slot.tasks.shift();
      task.resolve(response.model);
      dispatchTasks(job);
    }
  }
}

/** Sends queued tasks to the workers of `job`, idle workers first. */
function dispatchTasks(job: Job): void {
  for (let sentCount = 0; sentCount < MAX_SENT_TASKS_PER_WORKER; sentCount++) {
    for (const slot of job.slots) {
      if (slot.tasks.length !== sentCount) continue;
      const task = job.queue.shift();
      if (!task) return;
      slot.tasks.push(task);
      postRequest(slot, { type: "task", params: task.params });
    }
  }
}

function postRequest(slot: WorkerSlot, request: WorkerRequest, transfer: Transferable[] = []): void {
  slot.worker.postMessage(request, transfer);
}

function copyBuffer(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const copy = allocateBuffer(bytes.length);
  copy.set(bytes);
  return copy;
}
