// Buffers for a job's data. They are resizable, because a fixed-length one is only freed by a garbage collection, which an
// idle worker may never run.

export function allocateBuffer(byteLength: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(new ArrayBuffer(byteLength, { maxByteLength: byteLength }));
}

/** Frees the memory of `bytes` immediately, if the browser supports resizable buffers. */
export function releaseBuffer(bytes: Uint8Array<ArrayBuffer>): void {
  bytes.buffer.resize?.(0);
}
