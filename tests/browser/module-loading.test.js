// The download of the WASM modules: its size, its order, and its failures.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { readRequestedFiles } from "../../tools/browser.js";
import {
  exportFile,
  getButton,
  getCliFingerprint,
  openTable,
  runCli,
  testInBrowser,
  waitForAlert,
  waitForFingerprint,
} from "./harness.js";

/** Limit on the gzip size of all files that are downloaded before the first results. */
const MAX_FIRST_VISIT_BYTES = 1_300_000;
const UI_MODULE_PATTERN = "**/ui_bg*";
const ENGINE_MODULE_PATTERN = "**/engine_bg*";

/** Returns a `setUpPage` function that delays the first request for `urlPattern` until `release` is called. */
function createRequestGate(urlPattern, handleRoute = (route) => route.continue()) {
  const { promise: released, resolve: release } = Promise.withResolvers();
  async function delayRoute(route) {
    await released;
    await handleRoute(route);
  }
  return { release, setUpPage: (page) => page.context().route(urlPattern, delayRoute, { times: 1 }) };
}

function splitLines(text) {
  return text.trim().split(/\r?\n/);
}

const requestedPaths = new Set();
testInBrowser(
  "the first results need at most 1.3 MB, and equal the CLI's",
  {
    setUpPage: (page) =>
      page.context().on("request", (request) => {
        requestedPaths.add(request.url().match(/assets\/.*/)?.[0] ?? "index.html");
      }),
  },
  async (page) => {
    assert.equal(await waitForFingerprint(page), getCliFingerprint("#sample=two-regions"));
    const paths = [...requestedPaths];
    assert.equal(paths.filter((path) => path.endsWith(".wasm")).length, 2, String(paths));
    const byteCounts = readRequestedFiles(requestedPaths).map((file) => gzipSync(file).length);
    const totalBytes = byteCounts.reduce((sum, byteCount) => sum + byteCount);
    assert.ok(totalBytes <= MAX_FIRST_VISIT_BYTES, `${totalBytes} bytes; ${paths}: ${byteCounts}`);
  },
);

const uiGate = createRequestGate(UI_MODULE_PATTERN);
testInBrowser(
  "the engine's download does not wait for the ui module",
  {
    async setUpPage(page) {
      await uiGate.setUpPage(page);
      page.on("request", (request) => {
        if (request.url().includes("engine_bg")) uiGate.release();
      });
    },
  },
  async (page) => {
    await getButton(page, "Samples").waitFor();
  },
);

const engineGate = createRequestGate(ENGINE_MODULE_PATTERN);
testInBrowser(
  "the page and a progress bar appear before the engine arrives",
  { setUpPage: engineGate.setUpPage },
  async (page) => {
    await getButton(page, "Samples").waitFor();
    await page.getByRole("progressbar").waitFor();
    const { y } = await page.getByRole("progressbar").boundingBox();
    assert.ok(y < page.viewportSize().height, `The progress bar is below the viewport, at y = ${y}`);
    assert.equal(await page.locator("[data-fingerprint]").count(), 0);
    engineGate.release();
    assert.equal(await waitForFingerprint(page), getCliFingerprint("#sample=two-regions"));
  },
);

testInBrowser(
  "a failed download of the engine is reported, and retried for the next table",
  { setUpPage: (page) => page.context().route(ENGINE_MODULE_PATTERN, (route) => route.abort()) },
  async (page) => {
    await waitForAlert(page, "could not be downloaded");
    await page.context().unroute(ENGINE_MODULE_PATTERN);
    await openTable(page, "samples/iris.csv");
    assert.equal(await waitForFingerprint(page), getCliFingerprint("samples/iris.csv"));
    assert.equal(await page.getByRole("alert").count(), 0);
  },
);

// Static hosts often answer a request for a missing file with an HTML page.
const invalidEngineGate = createRequestGate(ENGINE_MODULE_PATTERN, (route) =>
  route.fulfill({ contentType: "text/html", body: "<p>Not found" }),
);
testInBrowser(
  "a stalled download can be canceled, and an invalid response is not cached",
  { setUpPage: invalidEngineGate.setUpPage },
  async (page) => {
    await getButton(page, "Cancel").click();
    await getButton(page, "Cancel").waitFor({ state: "detached" });
    assert.equal(await page.getByRole("alert").count(), 0);

    await openTable(page, "samples/iris.csv");
    await getButton(page, "Cancel").waitFor();
    invalidEngineGate.release();
    await waitForAlert(page, "could not be downloaded");
    await openTable(page, "samples/iris.csv");
    assert.equal(await waitForFingerprint(page), getCliFingerprint("samples/iris.csv"));
  },
);

testInBrowser(
  "a CSV export equals the CLI's, and does not need the archives module",
  { hash: "#sample=iris", setUpPage: (page) => page.context().route("**/archives_bg*", (route) => route.abort()) },
  async (page) => {
    await waitForFingerprint(page);
    const [header, ...exportedRows] = splitLines(String(await exportFile(page, /^All rows with/, "CSV")));
    assert.match(header, /siftmap_map_row,siftmap_predicted/);
    const [expectedHeader, ...expected] = splitLines(runCli("filter", "samples/iris.csv"));
    const columnIndices = expectedHeader.split(",").map((name) => header.split(",").indexOf(name));
    const actual = exportedRows.map((row) => columnIndices.map((index) => row.split(",")[index]).join());
    assert.deepEqual(actual, expected);
  },
);
