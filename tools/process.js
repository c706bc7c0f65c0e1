// Helpers that locate executables and run child processes in the project root.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const PROJECT_ROOT = join(import.meta.dirname, "..");

/** Maximum size of the standard output that `captureOutput` buffers. */
const MAX_OUTPUT_BYTES = 2 ** 28;

/**
 * Prints `message` to standard error and exits with status 1.
 * @type {(message: string) => never}
 */
export function exitWithError(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Runs `program` with inherited standard streams and returns whether it exited with status 0.
 * @param {string} program
 * @param {string[]} args
 */
export function tryCommand(program, ...args) {
  // On Windows, npm is a batch file, which requires a shell.
  const requiresShell = process.platform === "win32" && program === "npm";
  const { status } = spawnSync(program, args, { cwd: PROJECT_ROOT, stdio: "inherit", shell: requiresShell });
  return status === 0;
}

/**
 * Runs `program` with inherited standard streams and exits this process if it fails.
 * @param {string} program
 * @param {string[]} args
 */
export function runCommand(program, ...args) {
  if (!tryCommand(program, ...args)) exitWithError(`Command failed: ${[program, ...args].join(" ")}`);
}

/**
 * Runs the executable `binaryName` from node_modules and exits this process if it fails.
 * @param {string} binaryName
 * @param {string[]} args
 */
export function runPackageBinary(binaryName, ...args) {
  runCommand("npm", "exec", "--no", "--", binaryName, ...args);
}

/**
 * Runs `program` and returns its trimmed standard output, or `undefined` if it fails.
 * @param {string} program
 * @param {string[]} args
 */
export function captureOutput(program, ...args) {
  const { status, stdout } = spawnSync(program, args, {
    cwd: PROJECT_ROOT,
    encoding: "utf8",
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * Returns the path of the first of `executableNames` that is on the PATH, or `undefined` if none is.
 * @param {string[]} executableNames
 */
export function findExecutable(...executableNames) {
  const directories = (process.env.PATH ?? "").split(delimiter);
  for (const name of executableNames) {
    for (const directory of directories) {
      const candidatePaths = [join(directory, name), join(directory, `${name}.exe`)];
      const executablePath = candidatePaths.find((path) => existsSync(path));
      if (executablePath) return executablePath;
    }
  }
  return undefined;
}
