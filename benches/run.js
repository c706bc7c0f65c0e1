// Usage: `npm run bench -- [peers|sizes|feel|quality] [TABLE.csv …] [DIRECTORY]`. Runs the named suites, or all suites if none is named.
// Each TABLE.csv is added to the `peers` suite. Its features must be numeric, and its last column must be the label,
// named "class". The `quality` suite scores the tables in DIRECTORY, whose last column must be "class" too.
import { statSync } from "node:fs";
import { cpus } from "node:os";
import { runComparisons } from "./comparison.js";
import { browser, closeSession } from "./measurement.js";
import { runQualityBenchmarks } from "./quality.js";
import { runResponsivenessBenchmarks } from "./responsiveness.js";
import { runScalingBenchmarks } from "./scaling.js";

const args = process.argv.slice(2);
const extraTablePaths = args.filter((arg) => arg.endsWith(".csv"));

const tableDirectory = args.find((arg) => statSync(arg, { throwIfNoEntry: false })?.isDirectory());

const allSuites = [
  { argument: "peers", runSuite: () => runComparisons(extraTablePaths) },
  { argument: "sizes", runSuite: runScalingBenchmarks },
  { argument: "feel", runSuite: runResponsivenessBenchmarks },
  { argument: "quality", runSuite: () => runQualityBenchmarks(tableDirectory) },
];
const requestedSuites = allSuites.filter(({ argument }) => args.includes(argument));
const selectedSuites = requestedSuites.length > 0 ? requestedSuites : allSuites;

console.log(`${cpus().length} × ${cpus()[0]?.model}, Chromium ${browser.version()}`);
for (const { runSuite } of selectedSuites) await runSuite();
await closeSession();
