// Opening a table and running all phases, including cancellation and error recovery.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  createFile,
  exportFile,
  fillField,
  getButton,
  getCliFingerprint,
  getEngineWorker,
  getPoolWorkers,
  getSummary,
  openTable,
  removeFirstRow,
  testInBrowser,
  waitForAlert,
  waitForFingerprint,
  waitForIdle,
} from "./harness.js";

/** Number of full-size figures on the page for the default sample. */
const FIGURE_COUNT = 7;
/** A canvas with at most this many distinct colors counts as blank. */
const MAX_BLANK_COLOR_COUNT = 50;

/** Runs in the page. Returns the number of distinct pixel colors in each of `canvases`. */
function countDistinctColors(canvases) {
  return canvases.map((canvas) => {
    const imageData = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixels = new Uint32Array(imageData.data.buffer);
    return new Set(pixels).size;
  });
}

testInBrowser("the first page load runs all three phases on a sample", {}, async (page) => {
  assert.equal(await waitForFingerprint(page), getCliFingerprint("#sample=two-regions"));
  await waitForIdle(page);
  assert.match(
    await getSummary(page, "filter"),
    /^No sign of wrong labels; the classes overlap\. \d+ of 2,000 rows set aside: they lie where classes overlap\.$/,
  );
  assert.match(await getSummary(page, "map"), /gathers in/);
  assert.match(await getSummary(page, "rules"), /^2 rules with 4 conditions are right for 8\d\.\d% of held-out rows/);
  await page.getByText(/Cross-validation tested 2,000 rows/).waitFor();

  await page.locator(".plot.empty").first().waitFor({ state: "detached" });
  const colorCounts = await page.$$eval("figure:not(.small) canvas", countDistinctColors);
  assert.equal(colorCounts.length, FIGURE_COUNT);
  for (const [figureIndex, colorCount] of colorCounts.entries()) {
    assert.ok(
      colorCount > MAX_BLANK_COLOR_COUNT,
      `colorCount of figure ${figureIndex} must exceed ${MAX_BLANK_COLOR_COUNT}, but is ${colorCount}`,
    );
  }

  const expectedMeasureNames = ["siftmap:open", "siftmap:filter", "siftmap:map", "siftmap:rules"];
  const measureNames = await page.evaluate(() => performance.getEntriesByType("measure").map(({ name }) => name));
  assert.deepEqual(measureNames.slice(0, expectedMeasureNames.length), expectedMeasureNames);
});

testInBrowser("the fingerprint of a local file matches the CLI's", {}, async (page) => {
  let fingerprint = await waitForFingerprint(page);
  for (const tablePath of ["samples/wisconsin.csv", "samples/votes.csv", "samples/satellite.csv"]) {
    await openTable(page, tablePath);
    fingerprint = await waitForFingerprint(page, fingerprint);
    const expected = getCliFingerprint(tablePath);
    assert.equal(fingerprint, expected, `fingerprint of ${tablePath} must be ${expected}, but is ${fingerprint}`);
  }
  assert.match(await getSummary(page, "open"), /6,435 rows with 36 features, in 6 classes/);
  await getButton(page, "Run all").click();
  assert.equal(await waitForFingerprint(page), fingerprint);
});

for (const hash of [
  "#sample=wine&rules.shapes=all&rules.rotate&rules.norm=3&flip=0.1",
  "#sample=votes&preset=paper&seed=7",
  "#sample=balance&rules.shapes=gaussian",
  "#sample=iris&no-label",
]) {
  testInBrowser(`the fingerprint of ${hash} matches the CLI's`, { hash }, async (page) => {
    assert.equal(await waitForFingerprint(page), getCliFingerprint(hash));
  });
}

testInBrowser(
  "an invalid table shows a specific error and preserves the previous results",
  { hash: "#sample=iris" },
  async (page) => {
    const fingerprint = await waitForFingerprint(page);
    const singleClassCsv = "size,shade,class\n1,dark,ripe\n2,dark,ripe\n7,pale,ripe\n9,pale,ripe\n";
    const testCases = [
      { file: createFile("empty.csv", ""), expectedError: /empty\.csv: The file is empty/ },
      { file: createFile("photo.png", await page.screenshot()), expectedError: /a picture \(PNG\)/ },
      { file: createFile("one.csv", singleClassCsv), expectedError: /single class, “ripe”/ },
    ];
    for (const { file, expectedError } of testCases) {
      await openTable(page, file);
      await waitForAlert(page, expectedError);
      assert.equal(await waitForFingerprint(page), fingerprint);
      assert.match(await getSummary(page, "open"), /^150 rows/);
    }
    await page.getByLabel("Use as the label").selectOption("shade");
    await waitForFingerprint(page, fingerprint);
    assert.match(await getSummary(page, "open"), /^4 rows with 1 feature, in 2 classes by “shade”/);
    assert.equal(await page.getByRole("alert").count(), 0);
  },
);

testInBrowser("a dropped file opens, and HTML in its cells is escaped", { hash: "#sample=iris" }, async (page) => {
  const sampleFingerprint = await waitForFingerprint(page);
  const htmlLabel = "<img src=x onerror=alert(1)>";
  const csv = readFileSync("samples/iris.csv", "utf8").replaceAll("setosa", htmlLabel);
  await page.evaluate((fileContents) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([fileContents], "dropped.csv"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, csv);
  await waitForFingerprint(page, sampleFingerprint);
  await getButton(page, `${htmlLabel} 50`).waitFor();
  assert.equal(await page.locator("main img").count(), 0);
});

testInBrowser(
  "a long run shows progress and partial weights, and Cancel restores the previous results",
  { hash: "#sample=wisconsin" },
  async (page) => {
    const fingerprint = await waitForFingerprint(page);
    await waitForIdle(page);
    const initialSummary = await getSummary(page, "filter");
    const filterSection = page.locator("[data-phase=filter]");
    await filterSection.getByText("More settings").click();
    await fillField(page, "Epochs", "1000");
    await fillField(page, "Runs", "10000");
    await page.locator("[data-phase=filter] progress[value]").waitFor();
    await page.locator("[data-phase=filter] > .summary").filter({ hasNotText: initialSummary }).waitFor();

    await getButton(page, "Cancel").click();
    await filterSection.getByText("Out of date", { exact: true }).waitFor();
    assert.equal(await getSummary(page, "filter"), initialSummary);
    assert.equal(await page.getByRole("alert").count(), 0);

    await fillField(page, "Runs", "");
    await fillField(page, "Epochs", "");
    await getButton(page, "Run all").click();
    assert.equal(await waitForFingerprint(page), fingerprint);
  },
);

testInBrowser("an out-of-range setting shows an error in its section", { hash: "#sample=iris" }, async (page) => {
  await waitForFingerprint(page);
  await fillField(page, "Width", "900");
  assert.match(await page.locator("[data-phase=map]").getByRole("alert").textContent(), /from 1 to 200, but is 900/);
  await fillField(page, "Width", "5");
  await getButton(page, "Run all").click();
  await waitForFingerprint(page);
  await page
    .getByRole("img", { name: /^A 5 by \d+ map/ })
    .first()
    .waitFor();
});

testInBrowser("a crashed pool worker is reported and restarted", { hash: "#sample=iris" }, async (page) => {
  const fingerprint = await waitForFingerprint(page);
  await waitForIdle(page);
  const [poolWorker] = getPoolWorkers(page);
  await poolWorker.evaluate(() => {
    self.postMessage = () => {
      throw new Error("simulated crash");
    };
  });
  await getButton(page, "Run all").click();
  await waitForAlert(page, "has been replaced");
  await getButton(page, "Run all").click();
  assert.equal(await waitForFingerprint(page), fingerprint);
});

testInBrowser(
  "a WASM trap in the engine worker preserves the table and the settings",
  { hash: "#sample=iris&seed=3" },
  async (page) => {
    const fingerprint = await waitForFingerprint(page);
    await waitForIdle(page);
    await getEngineWorker(page).evaluate(() => {
      Worker.prototype.postMessage = () => {
        throw new WebAssembly.RuntimeError("simulated trap");
      };
    });
    await getButton(page, "Run all").click();
    await waitForAlert(page, "are intact");
    await getButton(page, "Run all").click();
    assert.equal(await waitForFingerprint(page), fingerprint);
  },
);

testInBrowser(
  "a TypeError in the engine worker is reported and does not restart it",
  { hash: "#sample=iris" },
  async (page) => {
    const fingerprint = await waitForFingerprint(page);
    await waitForIdle(page);
    const engineWorker = getEngineWorker(page);
    await engineWorker.evaluate(() => {
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = () => {
        Worker.prototype.postMessage = postMessage;
        throw new TypeError("simulated type error");
      };
    });
    await getButton(page, "Run all").click();
    await waitForAlert(page, "simulated type error");
    await getButton(page, "Run all").click();
    assert.equal(await waitForFingerprint(page), fingerprint);
    assert.equal(getEngineWorker(page), engineWorker);
  },
);

/** Runs in a worker. Triggers garbage collection continuously. */
function startGarbageCollectionLoop() {
  setInterval(gc);
}

/** Runs in a worker. Makes `Blob.stream` return a default stream instead of a byte stream. */
function disableByteStreams() {
  const createByteStream = Blob.prototype.stream;
  Blob.prototype.stream = function () {
    return createByteStream.call(this).pipeThrough(new TransformStream());
  };
}

/** Returns a CSV file of about 7.5 MB, which the page reads in multiple chunks. */
function createMultiChunkFile() {
  const rowCount = 5000;
  const distinctSizeCount = 17;
  const wordsPerNote = 300;
  const labels = ["a", "b"];
  const note = "text ".repeat(wordsPerNote);
  let csv = "size,note,class\n";
  for (let rowIndex = 0; rowIndex < rowCount; rowIndex++) {
    csv += `${rowIndex % distinctSizeCount},${note},${labels[rowIndex % labels.length]}\n`;
  }
  return createFile("long.csv", csv);
}

for (const { condition, setUpWorker } of [
  { condition: "during garbage collection", setUpWorker: startGarbageCollectionLoop },
  { condition: "without byte stream support", setUpWorker: disableByteStreams },
]) {
  testInBrowser(`reads all chunks of a large file ${condition}`, { hash: "#sample=iris" }, async (page) => {
    await waitForIdle(page);
    await getEngineWorker(page).evaluate(setUpWorker);
    await openTable(page, createMultiChunkFile());
    await page.getByText("5,000 rows with 1 feature, in 2 classes").waitFor();
  });
}

testInBrowser("a workbook loads the archives module lazily and round-trips with an override", {}, async (page) => {
  let moduleRequestCount = 0;
  page.context().on("request", (request) => {
    if (request.url().includes("archives_bg")) moduleRequestCount++;
  });
  const sampleFingerprint = await waitForFingerprint(page);
  await openTable(page, "samples/iris.csv");
  const csvFingerprint = await waitForFingerprint(page, sampleFingerprint);
  assert.equal(moduleRequestCount, 0);

  await openTable(page, "tests/fixtures/fruit.xlsx");
  assert.equal(await waitForFingerprint(page, csvFingerprint), getCliFingerprint("tests/fixtures/fruit.xlsx"));
  assert.equal(moduleRequestCount, 1);

  await removeFirstRow(page);
  await getButton(page, "Run all").click();
  const editedFingerprint = await waitForFingerprint(page);
  const workbookBytes = await exportFile(page, /Kept rows.*xlsx/);
  await openTable(page, createFile("kept.xlsx", workbookBytes));
  await waitForFingerprint(page, editedFingerprint);
  assert.match(await getSummary(page, "open"), /^29 rows with 3 features, in 2 classes by “kind”/);

  await openTable(page, "tests/fixtures/fruit.ods");
  await page.getByLabel("Sheet", { exact: true }).selectOption("Lookup");
  await waitForAlert(page, "No column is left");
});

testInBrowser("pasted tab-separated text opens as a table", {}, async (page) => {
  const sampleFingerprint = await waitForFingerprint(page);
  const tsv = readFileSync("samples/iris.csv", "utf8").replaceAll(",", "\t");
  await page.evaluate((clipboardText) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", clipboardText);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, tsv);
  assert.equal(await waitForFingerprint(page, sampleFingerprint), getCliFingerprint("samples/iris.csv"));
});

testInBrowser(
  "a draft of the network is shown while it grows",
  { hash: "#sample=satellite&rules.shapes=all" },
  async (page) => {
    await page
      .locator(".network-draft")
      .getByText(/^1\. IF /)
      .waitFor();
    await waitForFingerprint(page);
    assert.equal(await page.locator(".network-draft").count(), 0);
  },
);
