// Row selection, the filter threshold, row overrides, prediction and exports.
import assert from "node:assert/strict";
import {
  clickOnCanvas,
  createFile,
  dragOnCanvas,
  exportFile,
  getButton,
  getCanvas,
  getCliFingerprint,
  getSummary,
  runCli,
  startDrag,
  testInBrowser,
  waitForDownload,
  waitForFingerprint,
  waitForIdle,
} from "./harness.js";

const DEFAULT_SAMPLE_ROW_COUNT = 2000;
const IRIS_ROW_COUNT = 150;
const HEADER_ROW_COUNT = 1;

// Positions on the weight histogram of the default sample, as fractions of the canvas size.
const DEFAULT_THRESHOLD_POSITION = { x: 0.665, y: 0.05 };
const LOWER_THRESHOLD_POSITION = { x: 0.4, y: 0.05 };
const FIRST_ERROR_BAR_POSITION = { x: 0.6, y: 0.12 };

async function getSelectedRowCount(page) {
  const selectionText = await page.getByText(/rows selected/).textContent();
  const formattedCount = selectionText.split(" ")[0];
  return Number(formattedCount.replace(",", ""));
}

async function getRemovedRowCount(page) {
  const summary = await getSummary(page, "filter");
  return Number(summary.match(/(\d+) of [\d,]+ rows set aside/)?.[1] ?? 0);
}

/** Returns how many times `phase` has run, counted from its performance measures. */
function getPhaseRunCount(page, phase) {
  return page.evaluate((measureName) => performance.getEntriesByName(measureName).length, `siftmap:${phase}`);
}

function getDataUrl(canvas) {
  return canvas.evaluate((element) => element.toDataURL());
}

/** Waits until the data URL of `canvas` differs from `previousDataUrl`. */
async function waitForRedraw(canvas, previousDataUrl) {
  const element = await canvas.elementHandle();
  const hasChanged = ({ element, previousDataUrl }) => element.toDataURL() !== previousDataUrl;
  await canvas.page().waitForFunction(hasChanged, { element, previousDataUrl });
}

/** Clicks the button `buttonName` and returns the downloaded file as text. */
async function downloadText(page, buttonName) {
  const bytes = await waitForDownload(page, () => getButton(page, buttonName).click());
  return bytes.toString();
}

/** Calls `exportFile` and returns the downloaded file as text. */
async function exportText(page, buttonName, format) {
  const bytes = await exportFile(page, buttonName, format);
  return bytes.toString();
}

function assertLessThan(actual, limit, valueName) {
  assert.ok(actual < limit, `${valueName} must be less than ${limit}, but is ${actual}`);
}

function assertGreaterThan(actual, limit, valueName) {
  assert.ok(actual > limit, `${valueName} must be greater than ${limit}, but is ${actual}`);
}

testInBrowser("a selection in one figure redraws all figures and filters the row table", {}, async (page) => {
  const selectionSizeLimit = 500;
  const selections = [
    { figureTitle: "Weights", start: { x: 0.15, y: 0.5 }, end: { x: 0.3, y: 0.5 } },
    { figureTitle: "All rows", start: { x: 0.2, y: 0.1 }, end: { x: 0.45, y: 0.4 } },
    { figureTitle: "Map of all rows", start: { x: 0.5, y: 0.2 }, end: { x: 0.5, y: 0.2 } },
  ];
  const canvases = ["Weights", "All rows", "Map of all rows", "Regions"].map((title) => getCanvas(page, title));
  await waitForIdle(page);
  await page.locator(".plot.empty").first().waitFor({ state: "detached" });
  for (const { figureTitle, start, end } of selections) {
    const previousDataUrls = await Promise.all(canvases.map(getDataUrl));
    await dragOnCanvas(page, getCanvas(page, figureTitle), start, end);
    const selectedRowCount = await getSelectedRowCount(page);
    assertGreaterThan(selectedRowCount, 0, `selectedRowCount in "${figureTitle}"`);
    assertLessThan(selectedRowCount, selectionSizeLimit, `selectedRowCount in "${figureTitle}"`);
    await Promise.all(canvases.map((canvas, index) => waitForRedraw(canvas, previousDataUrls[index])));
    await page.locator(`.row-table table[aria-rowcount="${HEADER_ROW_COUNT + selectedRowCount}"]`).waitFor();
  }
  await page.keyboard.press("Escape");
  await page.getByText("All 2,000 rows", { exact: true }).waitFor();
});

testInBrowser("clicking a rule selects the rows that it classifies", { hash: "#sample=wisconsin" }, async (page) => {
  await waitForFingerprint(page);
  const ruleButton = page.locator(".rule > button").first();
  const ruleText = await ruleButton.textContent();
  const expectedRowCount = Number(ruleText.match(/(\d+) rows/)[1]);
  await ruleButton.click();
  assert.equal(await getSelectedRowCount(page), expectedRowCount);
  await page.locator(".rule.selected canvas[aria-label^=Membership]").first().waitFor();
});

testInBrowser("dragging the threshold does not retrain the filter", {}, async (page) => {
  const initialFingerprint = await waitForFingerprint(page);
  await waitForIdle(page);
  const initialRemovedCount = await getRemovedRowCount(page);
  await dragOnCanvas(page, getCanvas(page, "Weights"), DEFAULT_THRESHOLD_POSITION, LOWER_THRESHOLD_POSITION);
  const removedCount = await getRemovedRowCount(page);
  assertLessThan(removedCount, initialRemovedCount / 2, "removedCount");
  await getButton(page, "Run map").click();
  await getButton(page, "Run rules").click();
  await waitForFingerprint(page, initialFingerprint);
  assert.equal(await getPhaseRunCount(page, "filter"), 1);
  await getButton(page, "likely wrong labels").click();
  assert.match(
    await getSummary(page, "filter"),
    /^No sign of wrong labels; the classes overlap. All 2,000 rows are kept/,
  );
});

testInBrowser("the scatter plot of kept rows updates during a threshold drag", {}, async (page) => {
  await waitForIdle(page);
  const initialRemovedCount = await getRemovedRowCount(page);
  await startDrag(page, getCanvas(page, "Weights"), DEFAULT_THRESHOLD_POSITION, LOWER_THRESHOLD_POSITION);
  const removedCount = await getRemovedRowCount(page);
  assertLessThan(removedCount, initialRemovedCount / 2, "removedCount");
  const keptCount = DEFAULT_SAMPLE_ROW_COUNT - removedCount;
  await page.getByRole("img", { name: `Scatter plot of ${keptCount.toLocaleString("en-US")} kept rows` }).waitFor();
});

testInBrowser(
  "keyboard shortcuts set and undo row overrides, and the export includes the overrides",
  { hash: "#sample=iris&flip=0.1" },
  async (page) => {
    await waitForIdle(page);
    await page.getByText(/Caught \d+ of the 15 labels flipped on purpose/).waitFor();
    const initialRemovedCount = await getRemovedRowCount(page);
    await getButton(page, "Review the rows set aside").click();
    await page.getByText("Nearest rows:").waitFor();
    await page.getByRole("region", { name: "Rows", exact: true }).focus();
    // Keep one row, relabel the second, keep the third, then undo the third override.
    for (const key of ["k", "a", "k", "u"]) await page.keyboard.press(key);
    const overrideCount = 2;
    const expectedRemovedCount = initialRemovedCount - overrideCount;
    assert.equal(await getRemovedRowCount(page), expectedRemovedCount);
    await page.locator(".row-table").getByText("relabelled by you").waitFor();

    await getButton(page, "Run all").click();
    await waitForFingerprint(page);
    const csv = await exportText(page, /Kept rows.*csv/, "CSV");
    const csvLines = csv.trim().split("\n");
    assert.equal(csvLines.length, HEADER_ROW_COUNT + IRIS_ROW_COUNT - expectedRemovedCount);
    assert.equal(csvLines.filter((line) => line.includes("kept by you")).length, 1);
    assert.equal(csvLines.filter((line) => line.includes("relabelled by you")).length, 1);
  },
);

testInBrowser(
  "the row table sorts, scrolls to the last row and filters by a search query",
  { hash: "#sample=satellite&filter.runs=2&rules.nodes=1" },
  async (page) => {
    const maxScrollOffsetPx = 1e9;
    await waitForFingerprint(page);
    await getButton(page, "Show rows").click();
    await getButton(page, "Line").click();
    await page.locator(".row-table [aria-current=true] td:first-child").getByText("2", { exact: true }).waitFor();
    await page.locator(".row-table").evaluate((element, offset) => element.scrollTo(0, offset), maxScrollOffsetPx);
    await page.locator(".row-table tbody tr:last-child td:first-child").getByText("6436").waitFor();
    await page.getByLabel("Search the rows").fill("COTTON");
    await page.locator('.row-table table[aria-rowcount="704"]').waitFor();
  },
);

testInBrowser(
  "compares crisp rules with mixed shapes, and a click on the accuracy plot sets the node count",
  { hash: "#sample=wine" },
  async (page) => {
    const crispFingerprint = await waitForFingerprint(page);
    await waitForIdle(page);
    await page.getByLabel("Mixed shapes", { exact: true }).check();
    await getButton(page, "Run all").click();
    const mixedFingerprint = await waitForFingerprint(page, crispFingerprint);
    const comparisonTable = page.getByRole("region", { name: "Crisp rules beside mixed shapes" });
    assert.match(await comparisonTable.textContent(), /Crisp rules.*%Mixed shapes.*%/);

    await waitForIdle(page);
    await clickOnCanvas(page, getCanvas(page, "Accuracy against size"), { x: 0.95, y: 0.4 });
    const nodeCount = Number(await page.getByLabel("Nodes", { exact: true }).inputValue());
    await getButton(page, "Run all").click();
    await waitForFingerprint(page, mixedFingerprint);
    assertGreaterThan(nodeCount, 2, "nodeCount");
    // A node that decides no row is removed, with a notice.
    const sectionText = await page.locator("[data-phase=rules]").textContent();
    assert.match(sectionText, new RegExp(`${nodeCount} (nodes with|requested nodes)`));
  },
);

testInBrowser("changing the threshold clears the model comparison", { hash: "#sample=wine" }, async (page) => {
  await waitForIdle(page);
  await page.getByLabel("Mixed shapes", { exact: true }).check();
  await getButton(page, "Run all").click();
  const comparisonTable = page.getByRole("region", { name: "Crisp rules beside mixed shapes" });
  await comparisonTable.waitFor();
  await getButton(page, "also where classes overlap").click();
  await page.getByText("Threshold: 0.65").waitFor();
  assert.equal(await comparisonTable.count(), 0);
});

testInBrowser("predicts the class of a form input and of a second table", { hash: "#sample=iris" }, async (page) => {
  await waitForFingerprint(page);
  await page.getByText("Try a case").click();
  await page.getByRole("textbox", { name: "petal length (cm)" }).fill("1.4");
  await page.getByText(/^“setosa”, with a probability of 9\d%, by (rule \d|ELSE) on the imputed values/).waitFor();
  const imputedPetalWidth = await page.getByRole("textbox", { name: "petal width (cm)" }).getAttribute("placeholder");
  assertLessThan(Number(imputedPetalWidth), 0.5, "imputedPetalWidth");

  await page.getByText("Classify a second table").click();
  const inputFile = createFile("new.csv", "pot;petal length (cm);petal width (cm);sepal width (cm)\n007;6,1;2,3;3\n");
  await page.getByLabel("Choose a file to classify").setInputFiles(inputFile);
  assert.match(await downloadText(page, "Save the predictions"), /\n007;6,1;2,3;3;virginica;0,9/);
});

testInBrowser("exports rules, the model, the report and figures", { hash: "#sample=iris" }, async (page) => {
  await waitForIdle(page);
  assert.equal(await exportText(page, "Rules as text"), runCli("rules", "samples/iris.csv", "--rows", "kept"));
  assert.match(await exportText(page, "Rules as SQL"), /^CASE\n {2}WHEN/m);
  const model = JSON.parse(await exportText(page, "Model"));
  assert.equal(model.format, "siftmap-model");
  assert.match(await exportText(page, "Report"), /<h2>Rules<\/h2>.*<svg/s);
  // The PNG signature is one non-ASCII byte followed by "PNG".
  assert.match(await downloadText(page, "Save Weights as PNG"), /^.PNG/s);
  assert.match(await downloadText(page, "Save Weights as SVG"), /^<svg.*weight \(low is doubtful\)/s);
});

testInBrowser("runs the filter evaluation and the prototype count sweep", { hash: "#sample=iris" }, async (page) => {
  await waitForFingerprint(page);
  await page.getByText("Did filtering help?").click();
  await getButton(page, "Find out").click();
  await page.getByText(/^(No|Cannot tell): filtering/).waitFor();
  const accuracyTable = page.getByRole("region", { name: "Accuracy with and without" });
  assert.match(await accuracyTable.textContent(), /LVQ.*SOM.*FSM.*Commonest class33\.3%/);

  await page.getByText("What does the number of prototypes do?").click();
  await getButton(page, "Try 2 to 500 prototypes").click();
  await page.getByRole("img", { name: /50 prototypes/ }).waitFor();
});

for (const [shapes, networkType, expectedCount] of [
  ["Rectangular", "Crisp rules", 1],
  ["rectangular,rectangular", "Crisp rules", 1],
  ["Gaussian,rectangular", "Mixed shapes", 2],
]) {
  testInBrowser(
    `rules.shapes=${shapes} selects "${networkType}"`,
    { hash: `#sample=iris&rules.shapes=${shapes}` },
    async (page) => {
      await waitForFingerprint(page);
      assert.equal(await page.getByLabel(networkType, { exact: true }).isChecked(), true);
      await page.locator("[data-phase=rules]").getByText("More settings").click();
      const shapeGroup = page.getByRole("group", { name: "Shapes to try" });
      assert.equal(await shapeGroup.getByLabel("rectangular", { exact: true }).isChecked(), true);
      assert.equal(await shapeGroup.getByRole("checkbox", { checked: true }).count(), expectedCount);
    },
  );
}

testInBrowser(
  "a click on a pair of classes selects its suspected errors",
  { hash: "#sample=wine&flip=0.1" },
  async (page) => {
    await waitForIdle(page);
    assert.match(await getSummary(page, "filter"), /^About (8|9|1[0-2])% of the labels look wrong \(\d+% to \d+%\)/);
    await page.getByText(/You flipped 10.1% of the labels; the estimate is/).waitFor();
    const [largestPair] = JSON.parse(runCli("run", "#sample=wine&flip=0.1")).filter.label_errors;
    await clickOnCanvas(page, getCanvas(page, "Suspected label errors"), FIRST_ERROR_BAR_POSITION);
    assert.equal(await getSelectedRowCount(page), largestPair.rows);
  },
);

testInBrowser(
  "the most surprising rows can be reviewed if no label looks wrong",
  { hash: "#sample=iris" },
  async (page) => {
    await waitForIdle(page);
    assert.match(await getSummary(page, "filter"), /^No sign of wrong labels/);
    await getButton(page, "Review the most surprising rows").click();
    assert.equal(await getSelectedRowCount(page), 15);
  },
);

testInBrowser(
  "a click on a class explains it, and a rule selects the rows that it counts",
  { hash: "#sample=wine" },
  async (page) => {
    const initialFingerprint = await waitForFingerprint(page);
    const classButton = page.getByRole("group", { name: "Rules for" }).getByRole("button").nth(2);
    const className = await classButton.textContent();
    await classButton.click();
    const expectedFingerprint = getCliFingerprint(`#sample=wine&rules.explain=${encodeURIComponent(className)}`);
    assert.equal(await waitForFingerprint(page, initialFingerprint), expectedFingerprint);
    assert.match(await getSummary(page, "rules"), /catch(es)? [\d.]+% of the held-out/);
    const firstRule = page.locator(".rule button").first();
    await firstRule.click();
    const [, rowCount] = (await firstRule.locator("small").textContent()).match(/^(\d+) rows/);
    assert.equal(await getSelectedRowCount(page), Number(rowCount));
  },
);
