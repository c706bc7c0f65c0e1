// Checks that Firefox computes the same fingerprints as the CLI. firefox-driver.html controls the site, because under
// WebDriver Firefox intermittently hangs when a worker starts a nested worker.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json as readJson } from "node:stream/consumers";
import { test } from "node:test";
import sirv from "sirv";
import { serveSite } from "../../tools/browser.js";
import { getCliFingerprint } from "./cli.js";

const TEST_TIMEOUT_MS = 300_000;
const MAX_PROFILE_DELETE_RETRIES = 10;

/** Creates a temporary Firefox profile and returns its directory. */
function createProfile() {
  const profileDirectory = mkdtempSync(join(tmpdir(), "siftmap-"));
  // Disabling DNS prevents a new profile from contacting Mozilla's servers.
  writeFileSync(join(profileDirectory, "user.js"), 'user_pref("network.dns.disabled", true);');
  return profileDirectory;
}

/**
 * Runs firefox-driver.html, which opens the default sample, each of `links`, and then `fixturePath` (relative to
 * tests/). Returns its report: `{fingerprints}` or `{error}`.
 */
async function runFirefoxDriver(testContext, links, fixturePath) {
  const { promise: reportPromise, resolve: resolveReport } = Promise.withResolvers();
  const serveTestFile = sirv("tests", { dev: true });
  const { siteUrl, closeServer } = await serveSite(async (request, response) => {
    if (request.method !== "POST") return serveTestFile(request, response);
    resolveReport(await readJson(request));
    response.end();
  });

  const driverUrl = new URL("/browser/firefox-driver.html", siteUrl);
  driverUrl.searchParams.set("site", siteUrl);
  driverUrl.searchParams.set("file", `/${fixturePath}`);
  for (const link of links) driverUrl.searchParams.append("link", link);

  const profileDirectory = createProfile();
  const firefoxArgs = ["--headless", "--no-remote", "--profile", profileDirectory, driverUrl.href];
  const firefoxProcess = spawn(process.env.SIFTMAP_FIREFOX, firefoxArgs, { stdio: "ignore" });
  const exitPromise = once(firefoxProcess, "exit");
  testContext.after(async () => {
    firefoxProcess.kill();
    await exitPromise.finally(closeServer);
    rmSync(profileDirectory, { recursive: true, maxRetries: MAX_PROFILE_DELETE_RETRIES });
  });
  const exitReportPromise = exitPromise.then(([status]) => ({ error: `Firefox exited with status ${status}` }));
  return Promise.race([reportPromise, exitReportPromise]);
}

test("Firefox matches the CLI's fingerprints and renders the map and the row table", {
  timeout: TEST_TIMEOUT_MS,
}, async (testContext) => {
  const links = ["#sample=wine&rules.shapes=all&flip=0.1", "#sample=balance&rules.shapes=gaussian"];
  const { error, fingerprints } = await runFirefoxDriver(testContext, links, "fixtures/fruit.xlsx");
  assert.ifError(error);
  const expectedFingerprints = ["#sample=moons&flip=0.1", ...links, "tests/fixtures/fruit.xlsx"].map(getCliFingerprint);
  assert.deepEqual(fingerprints, expectedFingerprints);
});
