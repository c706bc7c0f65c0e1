// Reviewing rows, the label guess, column roles, and keeping decisions.
import assert from "node:assert/strict";
import {
  createFile,
  getButton,
  getSummary,
  openTable,
  removeFirstRow,
  testInBrowser,
  waitForAlert,
  waitForFingerprint,
  waitForIdle,
} from "./harness.js";

const NOISY_HASH = "#sample=wisconsin&flip=0.1";

function getOverrides(page, listName) {
  const list = new URLSearchParams(new URL(page.url()).hash.slice(1)).get(`rows.${listName}`);
  return list ? list.split(",") : [];
}

async function openFile(page, file) {
  const previousFingerprint = await waitForFingerprint(page);
  await openTable(page, file);
  await waitForFingerprint(page, previousFingerprint);
}

async function reviewRemovedRows(page) {
  await waitForFingerprint(page);
  await page.getByRole("button", { name: /^Review the/ }).click();
  await page.getByText("Nearest rows:").waitFor();
}

function getCursorRow(page) {
  return page.locator(".row-table [aria-current=true]").getAttribute("aria-rowindex");
}

testInBrowser("a relabel takes a button press, and undo returns to its row", { hash: NOISY_HASH }, async (page) => {
  await reviewRemovedRows(page);
  await page.getByLabel("Relabel as").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("a");
  assert.deepEqual(getOverrides(page, "relabel"), []);

  await getButton(page, "Relabel").click();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("x");
  await page.waitForURL(/rows.remove/);
  assert.equal(getOverrides(page, "relabel").length, 1);
  assert.equal(await getCursorRow(page), "5");

  await getButton(page, "Undo").click();
  assert.equal(await getCursorRow(page), "4");
  await page.keyboard.press("u");
  assert.equal(await getCursorRow(page), "2");
  assert.deepEqual(getOverrides(page, "relabel"), []);
});

testInBrowser("the rows set aside follow the threshold, down to none", { hash: NOISY_HASH }, async (page) => {
  await reviewRemovedRows(page);
  await page.getByLabel(/^Threshold/).fill("0");
  await page.getByLabel("All 0 listed").check();
  await getButton(page, "Remove").click();
  assert.deepEqual(getOverrides(page, "remove"), []);
});

testInBrowser("class sizes follow a relabel, and a canceled choice goes back", {}, async (page) => {
  await openFile(page, "samples/iris.csv");
  await getButton(page, "Show rows").click();
  await page.getByLabel("Search the rows").fill("setosa");
  await page.getByLabel("All 50 listed").check();
  await page.getByLabel("Relabel as").selectOption({ index: 2 });
  await getButton(page, "Relabel").click();
  await page.getByRole("button", { name: /versicolor 100/ }).waitFor();

  page.once("dialog", (dialog) => dialog.dismiss());
  const labelSelect = page.getByLabel("Label column");
  const previousValue = await labelSelect.inputValue();
  await labelSelect.selectOption({ index: 0 });
  assert.equal(await labelSelect.inputValue(), previousValue);
});

testInBrowser("a guessed label is stated, and many columns change roles at once", {}, async (page) => {
  await openFile(page, "samples/iris.csv");
  await page.getByText(/The label .* is a guess/).waitFor();
  await getButton(page, "Change many columns").click();
  await page.getByLabel("Search the columns").fill("sepal");
  await page.getByLabel("All 2 listed").check();
  await getButton(page, "Ignore").click();
  await page.waitForURL(/ignore=sepal[^,]*,sepal/);
  await getButton(page, "no label").click();
  await page.waitForURL(/no-label=true/);
  await waitForIdle(page);
  assert.match(await getSummary(page, "open"), /with 3 features, and no label/);
});

testInBrowser("an error from opening a file scrolls into view", {}, async (page) => {
  await waitForFingerprint(page);
  await page.locator("footer").scrollIntoViewIfNeeded();
  await openTable(page, createFile("empty.csv", ""));
  await waitForAlert(page, "empty");
  await page.waitForFunction(() => document.querySelector(".error").getBoundingClientRect().top > 0);
});

testInBrowser("an immediate reload keeps the last decision and one saved entry", {}, async (page) => {
  page.on("dialog", (dialog) => dialog.accept());
  await openFile(page, "samples/wine.csv");
  await getButton(page, "Saved work (1)").waitFor();
  for (const expectedCount of [1, 2, 3]) {
    await getButton(page, "Show rows").click();
    await page.getByText("Nearest rows:").waitFor();
    await page.locator(".row-table tbody tr").nth(expectedCount).click();
    await page.keyboard.press("x");
    await page.reload();
    await waitForFingerprint(page);
    assert.equal(getOverrides(page, "remove").length, expectedCount);
  }
  await getButton(page, "Saved work (1)").click();
  await page.getByRole("button", { name: /^wine.csv.*3 decided/ }).waitFor();
});

testInBrowser(
  "a reopened file offers its saved review, which moves to the computer with the rest",
  {},
  async (page) => {
    await openFile(page, "samples/wine.csv");
    await removeFirstRow(page);
    await waitForIdle(page);
    await getButton(page, "Saved work (1)").click();
    await page.getByText(/1 decided/).waitFor();
    await page.keyboard.press("Escape");
    await openFile(page, "samples/iris.csv");
    await getButton(page, "Keep on this computer").click();
    await page.waitForFunction(() => !Object.keys(sessionStorage).some((key) => key.includes("work:")));

    await openFile(page, "samples/wine.csv");
    await getButton(page, "Resume").click();
    await page.waitForURL(/rows.remove/);
  },
);
