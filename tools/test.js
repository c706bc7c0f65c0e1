// `npm test`: runs the linters, the type checker, and the unit, Rust and browser tests.
import { join } from "node:path";
import { buildSite, getModuleCargoFlags, getTargetDirectory, WASM_MODULES } from "./build-site.js";
import { runCommand, runPackageBinary } from "./process.js";
import { ensureBrowser, ensureRustLinters } from "./setup.js";

ensureBrowser("SIFTMAP_BROWSER");
ensureBrowser("SIFTMAP_FIREFOX");
buildSite();
ensureRustLinters();

runCommand("cargo", "fmt", "--check");
runCommand("cargo", "clippy", "--locked", "--all-targets", "--", "--deny=warnings");
for (const moduleName of WASM_MODULES) {
  runCommand("cargo", "clippy", ...getModuleCargoFlags(moduleName), "--", "--deny=warnings");
}
// The features are additive, so they must also compile together.
runCommand("cargo", "clippy", ...getModuleCargoFlags(WASM_MODULES.join(",")), "--", "--deny=warnings");
runPackageBinary("biome", "ci", "--error-on-warnings");
runPackageBinary("tsc");

runCommand("node", "--test", "tests/unit/*.test.ts");
runCommand("cargo", "test", "--locked");
// The browser tests compare the page's results with those of the CLI binary that `cargo test` built.
process.env.SIFTMAP_COMMAND = join(getTargetDirectory(), "debug", "siftmap");
runCommand("node", "--test", "--test-concurrency=1", "tests/browser/*.test.js");
