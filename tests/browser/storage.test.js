// Autosave, project files, network isolation and offline use.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import { BASE_PATH } from "../../tools/browser.js";
import {
  createFile,
  exportFile,
  getButton,
  getPoolWorkers,
  getSummary,
  openNewTab,
  openTable,
  removeFirstRow,
  startServer,
  testInBrowser,
  waitForFingerprint,
  waitForIdle,
} from "./harness.js";

const CONTENT_TYPES = { ".js": "text/javascript", ".html": "text/html", ".css": "text/css", ".svg": "image/svg+xml" };
/** First bytes of a ZIP archive, and therefore of an XLSX file. */
const ZIP_SIGNATURE = "PK";

/** Opens wine.csv, removes one row, reruns all phases and returns the fingerprint. */
async function openTableWithOverride(page) {
  const sampleFingerprint = await waitForFingerprint(page);
  await openTable(page, "samples/wine.csv");
  await waitForFingerprint(page, sampleFingerprint);
  await removeFirstRow(page);
  await getButton(page, "Run all").click();
  await page.waitForURL(/rows.remove/);
  return waitForFingerprint(page);
}

function countIndexedDbEntries(page) {
  return page.evaluate(async () => {
    function waitForResult(request) {
      return new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    }
    const database = await waitForResult(indexedDB.open("siftmap"));
    const objectStore = database.transaction("work").objectStore("work");
    return waitForResult(objectStore.count());
  });
}

/** Runs in the page. Dispatches `beforeunload` and returns whether no listener canceled it. */
function isUnloadAllowed() {
  return dispatchEvent(new Event("beforeunload", { cancelable: true }));
}

testInBrowser("autosave restores a session after a reload or a table change, without IndexedDB", {}, async (page) => {
  const savedFingerprint = await openTableWithOverride(page);
  await page.reload();
  assert.equal(await waitForFingerprint(page), savedFingerprint);
  assert.equal(await countIndexedDbEntries(page), 0);

  await getButton(page, "Samples").click();
  await page.getByRole("button", { name: /Iris flowers/ }).click();
  const irisFingerprint = await waitForFingerprint(page, savedFingerprint);
  await getButton(page, "Saved work (1)").click();
  await page.getByRole("button", { name: /^wine.csv.*1 decided.*in this tab/ }).click();
  assert.equal(await waitForFingerprint(page, irisFingerprint), savedFingerprint);
});

testInBrowser(
  "a session in IndexedDB opens in another tab, is not overwritten by edits there, and can be deleted",
  {},
  async (page) => {
    const savedFingerprint = await openTableWithOverride(page);
    await getButton(page, "Keep on this computer").click();
    await getButton(page, "Saved work (1)").click();
    await page.getByRole("button", { name: /^wine.csv.*on this computer/ }).waitFor();

    const secondPage = await openNewTab(page, page.url());
    assert.equal(await waitForFingerprint(secondPage), savedFingerprint);
    await getButton(secondPage, "Keep on this computer").click();
    await secondPage.getByText("Seed and defaults").click();
    await getButton(secondPage, "New seed").click();
    await getButton(secondPage, "Saved work (2)").click();

    secondPage.once("dialog", (dialog) => dialog.accept());
    await getButton(secondPage, "Erase all").click();
    await secondPage.getByText("Nothing is kept").waitFor();
    await secondPage.waitForFunction(() => !Object.keys(sessionStorage).some((key) => key.includes("table")));
    await secondPage.reload();
    await secondPage.getByText("Open that file to run it").waitFor();
    assert.equal(await countIndexedDbEntries(secondPage), 0);
  },
);

testInBrowser("beforeunload is canceled only while there are unsaved overrides", {}, async (page) => {
  await waitForFingerprint(page);
  assert.equal(await page.evaluate(isUnloadAllowed), true);
  await openTableWithOverride(page);
  assert.equal(await page.evaluate(isUnloadAllowed), false);
  await exportFile(page, "Project");
  await page.waitForFunction(isUnloadAllowed);
});

function loadAutosaveFixture(page) {
  const fixture = JSON.parse(readFileSync("tests/fixtures/autosave-v1.json"));
  return page.addInitScript((entries) => Object.assign(sessionStorage, entries), fixture);
}

testInBrowser("restores an autosave in format version 1", { setUpPage: loadAutosaveFixture }, async (page) => {
  const sampleFingerprint = await waitForFingerprint(page);
  await getButton(page, "Saved work (1)").click();
  await page.getByRole("button", { name: /^sizes.csv/ }).click();
  await waitForFingerprint(page, sampleFingerprint);
  assert.match(await getSummary(page, "filter"), /1 of 4 rows set aside: it was removed by you/);
});

function blockStorage(page) {
  return page.addInitScript(() => {
    function throwSecurityError() {
      throw new DOMException("simulated: storage is blocked", "SecurityError");
    }
    for (const propertyName of ["sessionStorage", "indexedDB"]) {
      Object.defineProperty(window, propertyName, { get: throwSecurityError });
    }
  });
}

testInBrowser(
  "blocked storage shows a warning and does not prevent a run",
  { setUpPage: blockStorage },
  async (page) => {
    await openTableWithOverride(page);
    await page.getByText("This browser blocks storage").waitFor();
  },
);

testInBrowser("a project file restores its results without retraining", {}, async (page) => {
  const savedFingerprint = await openTableWithOverride(page);
  await waitForIdle(page);
  const projectBytes = await exportFile(page, "Project");

  const secondPage = await openNewTab(page, page.url());
  await secondPage.getByText("Open that file to run it").waitFor();
  // With the pool workers terminated, any attempt to train times out.
  for (const worker of getPoolWorkers(secondPage)) await worker.evaluate(() => close());
  await openTable(secondPage, createFile("wine.siftmap", projectBytes));
  assert.equal(await waitForFingerprint(secondPage), savedFingerprint);
  const accuracyText = secondPage.getByText(/held-out rows/).first();
  await accuracyText.waitFor();
  assert.match(await getSummary(secondPage, "filter"), /removed by you/);
});

// `testInBrowser` also fails this test on any request that is not a GET, has a query string, or is outside the site.
testInBrowser("the page requests only its own static files, and cross-origin fetch is blocked", {}, async (page) => {
  const requestedPaths = [];
  page.context().on("request", (request) => {
    if (request.url().startsWith("http")) requestedPaths.push(request.url().split(BASE_PATH)[1]);
  });
  await openTableWithOverride(page);
  for (const buttonName of ["All rows", "Project", "Report"]) await exportFile(page, buttonName);
  await getButton(page, "Copy link").click();
  await page.locator("svg.qr-code path[d^=M]").waitFor();
  assert.notEqual(requestedPaths.length, 0);
  const unknownPaths = requestedPaths.filter((path) => !existsSync(`dist/${path}`));
  assert.deepEqual(unknownPaths, []);

  let requestCount = 0;
  const crossOriginUrl = await startServer((_request, response) => {
    requestCount++;
    response.end();
  });
  const fetchStatus = await page.evaluate(async (url) => {
    const [result] = await Promise.allSettled([fetch(url, { mode: "no-cors" })]);
    return result.status;
  }, crossOriginUrl);
  assert.equal(fetchStatus, "rejected");
  assert.equal(requestCount, 0);
});

/** State of the mock host. A change to `serviceWorkerSuffix`, which is appended to sw.js, simulates a new build. */
const mockHost = { isOnline: true, serviceWorkerSuffix: "" };
const mockHostUrl = await startServer((request, response) => {
  if (!mockHost.isOnline) return request.destroy();
  const { pathname } = new URL(request.url, mockHostUrl);
  const filePath = `dist${pathname.replace(/\/$/, "/index.html")}`;
  const contents = readFileSync(filePath);
  response.writeHead(200, { "content-type": CONTENT_TYPES[extname(filePath)] ?? "application/octet-stream" });
  response.end(filePath.endsWith("sw.js") ? contents + mockHost.serviceWorkerSuffix : contents);
});

testInBrowser(
  "the service worker serves the app offline and prompts to reload for a new build",
  { serviceWorkers: "allow", allowedUrlPrefixes: [mockHostUrl] },
  async (page) => {
    await page.goto(mockHostUrl);
    const firstFingerprint = await waitForFingerprint(page);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    mockHost.isOnline = false;
    await page.goto(`${mockHostUrl}#sample=wine`);
    await waitForFingerprint(page, firstFingerprint);
    const otherTab = await openNewTab(page, `${mockHostUrl}manual/teaching.html`);
    await otherTab.getByRole("heading", { name: "Teaching with Siftmap" }).waitFor();
    await otherTab.goto(`${mockHostUrl}?course=1#sample=iris`);
    await waitForFingerprint(otherTab);
    await otherTab.evaluate(() => {
      window.hasNotReloaded = true;
    });
    const workbookBytes = await exportFile(page, /Kept rows.*xlsx/);
    assert.equal(workbookBytes.toString("utf8", 0, ZIP_SIGNATURE.length), ZIP_SIGNATURE);

    mockHost.serviceWorkerSuffix = "\n// another build";
    mockHost.isOnline = true;
    await page.reload();
    await Promise.all([page.waitForEvent("load"), getButton(page, "Reload").click()]);
    await waitForFingerprint(page);
    const waitingWorker = await page.evaluate(async () => {
      const registration = await navigator.serviceWorker.getRegistration();
      return registration.waiting;
    });
    assert.equal(waitingWorker, null);
    assert.equal(await otherTab.evaluate(() => window.hasNotReloaded), true);
  },
);
