// A pool worker: it stores the data of one job and fits one model for each task.

import { initSync, Job } from "../wasm/engine";
import { releaseBuffer } from "./buffers";
import type { WorkerRequest, WorkerResponse } from "./pool";

let job: Job | undefined;

function postResponse(response: WorkerResponse, transfer: Transferable[] = []): void {
  postMessage(response, { transfer });
}

addEventListener("message", ({ data: request }: MessageEvent<WorkerRequest>) => {
  switch (request.type) {
    case "initialize":
      initSync({ module: request.module });
      break;
    case "job":
      job?.free();
      job = new Job(request.learnerName, request.data);
      releaseBuffer(request.data);
      break;
    case "task": {
      if (!job) throw new Error("A pool worker received a task before a job.");
      const model = job.fitModel(request.params, (progress, state) =>
        postResponse({ type: "progress", progress, state }),
      );
      postResponse({ type: "model", model }, [model.buffer]);
    }
  }
});
