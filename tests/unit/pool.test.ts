import assert from "node:assert/strict";
import { test } from "node:test";
import { JOB_DATA_BUDGET_BYTES, WorkerPool, type WorkerRequest, type WorkerResponse } from "../../www/workers/pool.ts";

/** Records the pool's requests, and responds only on request. */
class FakeWorker {
  requests: WorkerRequest[] = [];
  isTerminated = false;
  onmessage?: (event: { data: WorkerResponse }) => void;
  onerror?: (event: Event) => void;

  postMessage(request: WorkerRequest): void {
    this.requests.push(request);
  }
  terminate(): void {
    this.isTerminated = true;
  }
  sendResponse(data: WorkerResponse): void {
    this.onmessage?.({ data });
  }
  /** The first byte of the parameters of each received task. */
  get taskIds(): (number | undefined)[] {
    return this.requests.filter((request) => request.type === "task").map((request) => request.params[0]);
  }
}

/** Creates a pool of at most two fake workers, and helpers that start jobs and tasks on it. */
function createFixture() {
  const workers: FakeWorker[] = [];
  const progressValues: number[] = [];
  const pool = new WorkerPool({
    module: {},
    maxWorkerCount: 2,
    createWorker() {
      const worker = new FakeWorker();
      workers.push(worker);
      return worker as unknown as Worker;
    },
  });
  function startJob(taskCount: number, data = Uint8Array.of(7)) {
    const controller = new AbortController();
    const onProgress = (progress: number) => progressValues.push(progress);
    const maxInFlight = pool.startJob({ learnerName: "lvq", data, taskCount, signal: controller.signal, onProgress });
    return { controller, maxInFlight };
  }
  function runTasks(taskCount: number): Promise<Uint8Array>[] {
    return Array.from({ length: taskCount }, (_, taskId) => pool.runTask(Uint8Array.of(taskId)));
  }
  return { pool, workers, progressValues, startJob, runTasks };
}

test("each worker gets its own copy of the data", () => {
  const { workers, startJob } = createFixture();
  startJob(2);
  const copies = workers.map((worker) => worker.requests.find((request) => request.type === "job")?.data);
  assert.deepEqual(copies, [Uint8Array.of(7), Uint8Array.of(7)]);
  assert.notEqual(copies[0]?.buffer, copies[1]?.buffer);
});

test("the worker count is limited by the task count and by the data budget", () => {
  const { startJob } = createFixture();
  assert.equal(startJob(9).maxInFlight, 8);
  assert.equal(startJob(1).maxInFlight, 4);
  assert.equal(startJob(9, new Uint8Array(JOB_DATA_BUDGET_BYTES / 2 + 1)).maxInFlight, 4);
});

test("a worker holds two tasks, and gets the next when it finishes one", async () => {
  const { workers, startJob, runTasks } = createFixture();
  startJob(5);
  const models = runTasks(5);
  assert.deepEqual(workers[0]?.taskIds, [0, 2]);
  assert.deepEqual(workers[1]?.taskIds, [1, 3]);
  workers[1]?.sendResponse({ type: "model", model: Uint8Array.of(42) });
  assert.deepEqual(workers[1]?.taskIds, [1, 3, 4]);
  assert.deepEqual(await models[1], Uint8Array.of(42));
});

test("progress is the mean over all tasks", () => {
  const { workers, progressValues, startJob, runTasks } = createFixture();
  startJob(2);
  runTasks(2);
  workers[0]?.sendResponse({ type: "progress", progress: 0.5 });
  workers[1]?.sendResponse({ type: "model", model: new Uint8Array() });
  workers[0]?.sendResponse({ type: "model", model: new Uint8Array() });
  assert.deepEqual(progressValues, [0.25, 0.75, 1]);
});

test("an abort rejects sent, queued and later tasks with its reason", async () => {
  const { startJob, runTasks } = createFixture();
  const { controller } = startJob(6);
  const models = runTasks(5);
  controller.abort();
  const actual = await Promise.allSettled([...models, ...runTasks(1)]);
  assert.deepEqual(actual, Array(6).fill({ status: "rejected", reason: controller.signal.reason }));
});

test("an abort terminates only busy workers, and the next job replaces them", async () => {
  const { workers, startJob, runTasks } = createFixture();
  const { controller } = startJob(2);
  const models = runTasks(1);
  controller.abort();
  await assert.rejects(Promise.all(models), { name: "AbortError" });
  startJob(2);
  const actual = workers.map((worker) => worker.isTerminated);
  assert.deepEqual(actual, [true, false, false]);
});

test("a job with an aborted signal does not start", () => {
  const { pool } = createFixture();
  const options = { learnerName: "lvq", data: Uint8Array.of(7), taskCount: 1, onProgress() {} };
  assert.throws(() => pool.startJob({ ...options, signal: AbortSignal.abort() }), { name: "AbortError" });
});

test("the signal of an earlier job does not affect the current one", async () => {
  const { workers, startJob, runTasks } = createFixture();
  const { controller } = startJob(1);
  startJob(1);
  const [model] = runTasks(1);
  controller.abort();
  workers[0]?.sendResponse({ type: "model", model: Uint8Array.of(42) });
  assert.deepEqual(await model, Uint8Array.of(42));
});

test("a worker error fails the job, and the next job runs on a replacement", async () => {
  const { workers, startJob, runTasks } = createFixture();
  startJob(1);
  const models = runTasks(1);
  workers[0]?.onerror?.(new Event("error"));
  await assert.rejects(Promise.all(models), /has been replaced/);
  assert.equal(workers[0]?.isTerminated, true);
  startJob(2);
  runTasks(2);
  assert.deepEqual(workers[2]?.taskIds, [1]);
});
