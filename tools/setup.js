// Installs the missing dependencies of the build and the tests.
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { captureOutput, exitWithError, findExecutable, PROJECT_ROOT, runCommand, tryCommand } from "./process.js";

export const WASM_TARGET = "wasm32-unknown-unknown";

const USER_CACHE_DIRECTORY = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
/** Install directory of compiled tools. It is outside the checkout, so that a new clone reuses them. */
const TOOL_CACHE_DIRECTORY = process.env.SIFTMAP_CACHE ?? join(USER_CACHE_DIRECTORY, "siftmap");

const ROOT_USER_ID = 0;

/** How to locate or install each browser, keyed by the environment variable that contains its path. */
const BROWSERS = {
  SIFTMAP_BROWSER: {
    displayName: "Chromium or Chrome",
    aptPackage: "chromium",
    executableNames: ["chromium", "chromium-browser", "google-chrome", "chrome"],
    macosPath: "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  },
  SIFTMAP_FIREFOX: {
    displayName: "Firefox",
    aptPackage: "firefox-esr",
    executableNames: ["firefox", "firefox-esr"],
    macosPath: "/Applications/Firefox.app/Contents/MacOS/firefox",
  },
};

/** Runs `npm ci` if node_modules is missing or older than package-lock.json. */
export function ensureNpmPackages() {
  const projectLockfile = join(PROJECT_ROOT, "package-lock.json");
  const installedLockfile = join(PROJECT_ROOT, "node_modules", ".package-lock.json");
  const isUpToDate =
    existsSync(installedLockfile) && statSync(installedLockfile).mtimeMs >= statSync(projectLockfile).mtimeMs;
  if (!isUpToDate) runCommand("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
}

/** Installs the Rust standard library for `WASM_TARGET` if it is missing. */
export function ensureWasmTarget() {
  const libraryDirectory = captureOutput("rustc", "--print", "target-libdir", "--target", WASM_TARGET);
  if (libraryDirectory && existsSync(libraryDirectory)) return;
  if (!findExecutable("rustup")) {
    exitWithError(`Siftmap requires Rust with the ${WASM_TARGET} target. Install rustup from https://rustup.rs.`);
  }
  runCommand("rustup", "target", "add", WASM_TARGET);
}

/** Returns a wasm-bindgen executable whose version equals the crate's in Cargo.lock, and installs it if missing. */
export function ensureWasmBindgen() {
  const cargoLockfile = readFileSync(join(PROJECT_ROOT, "Cargo.lock"), "utf8");
  const version = cargoLockfile.match(/name = "wasm-bindgen"\s+version = "(.+)"/)?.[1];
  const installDirectory = join(TOOL_CACHE_DIRECTORY, `wasm-bindgen-${version}`);
  const cachedExecutable = join(installDirectory, "bin", "wasm-bindgen");
  for (const executable of ["wasm-bindgen", cachedExecutable]) {
    if (captureOutput(executable, "--version") === `wasm-bindgen ${version}`) return executable;
  }
  console.log(`Installing wasm-bindgen ${version} in ${installDirectory}. This one-time build takes a few minutes.`);
  const installFlags = ["--locked", `--version=${version}`, "--bin=wasm-bindgen", "--root", installDirectory];
  runCommand("cargo", "install", "wasm-bindgen-cli", ...installFlags);
  return cachedExecutable;
}

/** Installs rustfmt and Clippy if either is missing. */
export function ensureRustLinters() {
  if (captureOutput("cargo", "fmt", "--version") && captureOutput("cargo", "clippy", "--version")) return;
  runCommand("rustup", "component", "add", "rustfmt", "clippy");
}

/**
 * Runs apt-get non-interactively as root and returns whether it succeeded. Fails if sudo requires a password.
 * @param {string[]} args
 */
function tryAptGet(...args) {
  const envArgs = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
  if (process.getuid?.() === ROOT_USER_ID) return tryCommand("env", ...envArgs);
  return tryCommand("sudo", "--non-interactive", "env", ...envArgs);
}

/**
 * Installs `packageNames` if apt-get is available. A failure is not fatal.
 * @param {string[]} packageNames
 */
function installAptPackages(...packageNames) {
  if (!findExecutable("apt-get")) return;
  if (!tryAptGet("update")) return;
  tryAptGet("install", "--yes", "--no-install-recommends", ...packageNames);
}

/**
 * Returns the path of a browser's executable, or `undefined` if it is not installed.
 * @param {{executableNames: string[], macosPath: string}} browser
 */
function findBrowser({ executableNames, macosPath }) {
  return findExecutable(...executableNames) ?? (existsSync(macosPath) ? macosPath : undefined);
}

/**
 * Sets the environment variable `variableName`, if unset, to its browser's path. Installs the browser if missing.
 * @param {keyof typeof BROWSERS} variableName
 */
export function ensureBrowser(variableName) {
  if (process.env[variableName]) return;
  const browser = BROWSERS[variableName];
  if (!findBrowser(browser)) installAptPackages(browser.aptPackage, "fonts-dejavu-core");
  const executablePath = findBrowser(browser);
  if (!executablePath) {
    exitWithError(`The browser tests require ${browser.displayName}. Install it, or set ${variableName} to its path.`);
  }
  process.env[variableName] = executablePath;
}
