// Runs the `siftmap` CLI, whose results the browser tests use as expected values.
import { execFileSync } from "node:child_process";

/** Runs the executable at `SIFTMAP_COMMAND` with `args` and returns its standard output. */
export function runCli(...args) {
  return execFileSync(process.env.SIFTMAP_COMMAND, args, { encoding: "utf8", stdio: "pipe" });
}

/** Returns the fingerprint that `siftmap run` reports for `source`, which is a table path or a link. */
export function getCliFingerprint(source) {
  return JSON.parse(runCli("run", source)).fingerprint;
}
