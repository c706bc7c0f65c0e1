import assert from "node:assert/strict";
import { test } from "node:test";
import { isCrash, WorkerLostError } from "../../www/utils/errors.ts";

/** Returns `error` as Comlink rebuilds it on the main thread: a plain `Error` with the original name. */
function simulateWorkerTransfer({ name, message }: Error): Error {
  return Object.assign(new Error(message), { name });
}

const CRASHES = [
  new WebAssembly.RuntimeError("unreachable"),
  new RangeError("Array buffer allocation failed"),
  new RangeError("WebAssembly.Instance(): Out of memory"),
  new RangeError("Maximum call stack size exceeded"),
  new WorkerLostError("The engine worker could not be loaded."),
];
const ORDINARY_ERRORS = [
  new TypeError("Cannot read properties of undefined (reading 'memory')"),
  new RangeError("Invalid array length"),
  new DOMException("The operation was aborted.", "AbortError"),
  new Error("A worker crashed or ran out of memory, and has been replaced."),
];

for (const error of CRASHES) {
  test(`"${error}" is a crash`, () => {
    assert.equal(isCrash(error), true);
    assert.equal(isCrash(simulateWorkerTransfer(error)), true);
  });
}

for (const error of ORDINARY_ERRORS) {
  test(`"${error}" is not a crash`, () => {
    assert.equal(isCrash(error), false);
    assert.equal(isCrash(simulateWorkerTransfer(error)), false);
  });
}
