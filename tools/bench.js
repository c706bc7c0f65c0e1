// `npm run bench`: builds the site and the release CLI, then runs the benchmarks.
import { buildSite } from "./build-site.js";
import { runCommand } from "./process.js";
import { ensureBrowser } from "./setup.js";

ensureBrowser("SIFTMAP_BROWSER");
buildSite();
runCommand("cargo", "build", "--locked", "--release");
runCommand("node", "benches/run.js", ...process.argv.slice(2));
