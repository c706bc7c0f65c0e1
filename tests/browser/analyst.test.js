// An analyst's jobs from file to hand-over: findings and fixes, descriptions, clusters and the corrected table.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { test } from "node:test";
import {
  createFile,
  exportFile,
  fillField,
  getButton,
  openTable,
  testInBrowser,
  waitForFingerprint,
  waitForIdle,
} from "./harness.js";

/** Returns the lines of wine.csv, with a missing code on line 2 and a copy of line 3 at the end. */
function spoilWine() {
  const lines = readFileSync("samples/wine.csv", "utf8").trim().split("\n");
  lines[1] = lines[1].replace(/^[^,]+/, "-999");
  return [...lines, lines[2]];
}

function getFinding(page, text) {
  return page.getByRole("list", { name: "Findings" }).getByRole("listitem").filter({ hasText: text });
}

testInBrowser("fixes survive a reload, can be undone, and give the corrected table", {}, async (page) => {
  const lines = spoilWine();
  const sampleFingerprint = await waitForFingerprint(page);
  await openTable(page, createFile("spoiled.csv", lines.join("\n")));
  await waitForFingerprint(page, sampleFingerprint);
  await getFinding(page, "repeats an earlier row").getByRole("button", { name: "Show" }).click();
  await page.getByText("2 of 179 rows selected").waitFor();
  await getButton(page, "Remove the copies").click();
  await getButton(page, "Treat as missing").click();
  await page.waitForURL(/missing=/);
  await getButton(page, "Saved work (1)").waitFor();
  page.once("dialog", (dialog) => dialog.accept());
  await page.reload();
  await waitForFingerprint(page);

  const corrected = await exportFile(page, "Corrected table", "CSV");
  const expected = lines.slice(0, -1).join("\n").replace("-999", "");
  assert.equal(corrected.toString().trim(), expected);
  const changes = await exportFile(page, "List of changes");
  assert.match(changes.toString(), /1,2,set to missing,\w+,-999,\n179,180,removed/);

  await getFinding(page, "is read as missing").getByRole("button", { name: "Undo" }).click();
  await getButton(page, "Treat as missing").waitFor();
});

testInBrowser("clusters and column bars select rows, which are described", { hash: "#sample=iris" }, async (page) => {
  const fingerprint = await waitForFingerprint(page);
  await page.getByRole("button", { name: /^Cluster 2, 50 rows: 100% setosa/ }).click();
  await page
    .getByText(/petal .* in 100% of these rows, and in 0% of the rest/)
    .first()
    .waitFor();
  await page.locator(".column-card.label .histogram > span").last().click();
  await page.locator(".class-mix", { hasText: "100% virginica" }).waitFor();

  await page.getByLabel("Label column").selectOption({ label: "None: find clusters" });
  await waitForFingerprint(page, fingerprint);
  await fillField(page, "Clusters", "3");
  await page.getByRole("button", { name: /^Cluster 3/ }).waitFor();
  await waitForIdle(page);
  await page.locator(".rule-list").getByText("cluster 3").first().waitFor();
});

const hasPython = spawnSync("python3", ["--version"]).status === 0;
test("the manual's Python recipe runs", { skip: !hasPython && "python3 is not installed" }, () => {
  const [, recipe] = readFileSync("docs/command.md", "utf8").match(/```python\n(.*?)```/s);
  const env = { PATH: dirname(process.env.SIFTMAP_COMMAND) + delimiter + process.env.PATH };
  const { stdout, stderr } = spawnSync("python3", ["-c", recipe], { env, encoding: "utf8" });
  assert.match(stdout, /^[\d.]+% of the labels look wrong\n\d+ rows to review\n$/, stderr);
});
