// Builds the WASM modules, the sample thumbnails and the static site.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync, constants as zlibConstants } from "node:zlib";
import { captureOutput, PROJECT_ROOT, runCommand, runPackageBinary } from "./process.js";
import { ensureNpmPackages, ensureWasmBindgen, ensureWasmTarget, WASM_TARGET } from "./setup.js";

/** The WASM modules. Each has a Cargo feature of the same name, and a Cargo profile with the prefix "web-". */
export const WASM_MODULES = ["ui", "engine", "archives"];

/**
 * Level 1 does not inline functions. Higher levels merge the `#[inline(never)]` hot loops into their callers, which delays
 * their JIT tier-up; they also take longer, and save less than 1% after gzip.
 */
const WASM_OPT_LEVEL = "-O1";

/**
 * LLVM's size limit for inlining a function without an `#[inline]` hint; the default is 225. A lower one shrinks the download.
 * `opt-level = "s"` would save more, but stops inlining the SIMD kernels, which makes the maps 20 times slower.
 */
const ENGINE_INLINE_THRESHOLD = 60;

/** The WASM features that rustc emits: those of its default target CPU, and SIMD from .cargo/config.toml. */
const WASM_FEATURES = [
  "bulk-memory",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
  "simd",
];

/**
 * Returns the Cargo flags that select the library with only the bindings of `moduleName`.
 * @param {string} moduleName
 */
export function getModuleCargoFlags(moduleName) {
  return ["--locked", "--lib", "--target", WASM_TARGET, "--no-default-features", `--features=${moduleName}`];
}

/**
 * Returns Cargo's target directory.
 * @returns {string}
 */
export function getTargetDirectory() {
  const metadataJson = captureOutput("cargo", "metadata", "--no-deps", "--format-version=1") ?? "{}";
  return JSON.parse(metadataJson).target_directory;
}

/** Compiles each of `WASM_MODULES` and writes it, with its JavaScript bindings, to www/wasm/. */
function buildWasmModules() {
  ensureWasmTarget();
  const bindgenExecutable = ensureWasmBindgen();
  rmSync(join(PROJECT_ROOT, "www", "wasm"), { recursive: true, force: true });
  for (const moduleName of WASM_MODULES) {
    const profile = `web-${moduleName}`;
    const rustcFlags =
      moduleName === "engine" ? ["--", `-Cllvm-args=-inline-threshold=${ENGINE_INLINE_THRESHOLD}`] : [];
    runCommand(
      "cargo",
      "rustc",
      ...getModuleCargoFlags(moduleName),
      `--profile=${profile}`,
      "--crate-type=cdylib",
      ...rustcFlags,
    );

    const wasmPath = join(getTargetDirectory(), WASM_TARGET, profile, "siftmap.wasm");
    const outputFlags = ["--target=web", "--out-dir=www/wasm", `--out-name=${moduleName}`];
    runCommand(bindgenExecutable, wasmPath, ...outputFlags, "--omit-default-module-path");
    optimizeWasm(`www/wasm/${moduleName}_bg.wasm`);
  }
}

/**
 * Runs wasm-opt on `wasmPath` in place. Never add `--fast-math`: results must have the same bits as in the native build.
 * @param {string} wasmPath
 */
function optimizeWasm(wasmPath) {
  const featureFlags = WASM_FEATURES.map((feature) => `--enable-${feature}`);
  // Sorting by name makes instances of one generic function adjacent, so gzip saves 4%. The names are not written.
  const passFlags = [WASM_OPT_LEVEL, "--reorder-functions-by-name"];
  runPackageBinary("wasm-opt", wasmPath, ...passFlags, ...featureFlags, "--output", wasmPath);
}

/** Writes a .gz copy of each asset, for servers such as siftmap-web that send only precompressed files as gzip. */
function precompressAssets() {
  const assetDirectory = join(PROJECT_ROOT, "dist", "assets");
  for (const fileName of readdirSync(assetDirectory)) {
    const assetPath = join(assetDirectory, fileName);
    const compressedBytes = gzipSync(readFileSync(assetPath), { level: zlibConstants.Z_BEST_COMPRESSION });
    writeFileSync(`${assetPath}.gz`, compressedBytes);
  }
}

/** Builds the site into dist/, and installs missing build dependencies. */
export function buildSite() {
  ensureNpmPackages();
  buildWasmModules();
  runCommand("node", "tools/thumbnails.js");
  runPackageBinary("vite", "build", "--logLevel=warn");
  precompressAssets();
}
