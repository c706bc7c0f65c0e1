// Classroom features: the overview, the lab, exercises, data generators, lessons, pinned results and projector mode.
import assert from "node:assert/strict";
import {
  CLIPBOARD_PERMISSIONS,
  clickOnCanvas,
  dragOnCanvas,
  fillField,
  getButton,
  getCanvas,
  getCliFingerprint,
  getSummary,
  readCopiedLink,
  startServer,
  testInBrowser,
  waitForDownload,
  waitForFingerprint,
  waitForIdle,
} from "./harness.js";

const LESSON_COUNT = 8;
/** Number of rows that one tap adds in the paint editor. */
const ROWS_PER_TAP = 3;
/** Delay that lets the page write its current state to the URL. */
const URL_SYNC_DELAY_MS = 400;
/** Lower bound on the factor by which projector mode scales the font size. */
const MIN_PROJECTOR_FONT_SCALE = 1.3;

function waitForCaption(page, expectedText) {
  return page.locator(".caption", { hasText: expectedText }).waitFor();
}

function getSummaryFontSize(page) {
  const summary = page.locator(".summary").first();
  return summary.evaluate((element) => Number.parseFloat(getComputedStyle(element).fontSize));
}

testInBrowser("the lab steps, plays and pauses", { hash: "#sample=iris&filter.runs=3" }, async (page) => {
  await waitForIdle(page);
  await page.locator("[data-phase=filter]").getByText("Watch it learn").click();
  await waitForCaption(page, "20 prototypes start on rows");
  await getButton(page, "Step").click();
  await waitForCaption(page, /step 1: a row of “\w+” (pulls|pushes)/);
  assert.match(await page.locator(".update-rule").textContent(), /[+−] 0\.03 · \(\([\d.]+, /);
  await getButton(page, "Finish this run").click();
  const histogram = page.getByRole("img", { name: /Histogram of the weights of 150 rows/ });
  await histogram.waitFor();

  await page.getByRole("radio", { name: "Map" }).check();
  await waitForCaption(page, "starts flat");
  await getButton(page, "Play").click();
  await waitForCaption(page, /Round \d+ of 24/);
  await getButton(page, "Pause").click();
  await page.getByLabel("Speed").fill("4");
  await getButton(page, "Play").click();
  await waitForCaption(page, "Round 24 of 24");

  await page.getByRole("radio", { name: "FSM network" }).check();
  await waitForCaption(page, "ELSE alone");
  await getButton(page, "Step").click();
  await waitForCaption(page, "Trying one more node");
});

testInBrowser("painted data runs all three phases and is encoded in the URL", { hasTouch: true }, async (page) => {
  const sampleFingerprint = await waitForFingerprint(page);
  await getButton(page, "Paint data").click();
  const uneditedFingerprint = await waitForFingerprint(page, sampleFingerprint);
  const paintCanvas = getCanvas(page, "Paint here");
  await page.getByRole("radio", { name: "C", exact: true }).check();
  await dragOnCanvas(page, paintCanvas, { x: 0.7, y: 0.1 }, { x: 0.9, y: 0.2 });
  await page.getByText(/in 3 classes/).waitFor();
  await waitForIdle(page);

  const rowCount = Number.parseInt(await getSummary(page, "open"), 10);
  const summaryAfterTap = page.getByText(`${rowCount + ROWS_PER_TAP} rows with 2 features`);
  const tapPosition = { x: 120, y: 300 };
  await paintCanvas.tap({ position: tapPosition });
  await summaryAfterTap.waitFor();
  await page.getByRole("radio", { name: "Eraser" }).check();
  await paintCanvas.tap({ position: tapPosition });
  await summaryAfterTap.waitFor({ state: "detached" });

  const editedFingerprint = await waitForFingerprint(page, uneditedFingerprint);
  await page.waitForTimeout(URL_SYNC_DELAY_MS);
  assert.equal(getCliFingerprint(page.url()), editedFingerprint);
});

testInBrowser(
  "generator controls update the table and leave a pinned result unchanged",
  { hash: "#sample=moons" },
  async (page) => {
    const initialFingerprint = await waitForFingerprint(page);
    await waitForIdle(page);
    const initialSummary = await getSummary(page, "filter");
    await getButton(page, "Pin to compare (filter)").click();
    await fillField(page, "Rows", "300");
    await page.getByLabel("Overlap").fill("0.9");
    await page.waitForURL(/make.overlap=0.9&make.rows=300/);
    await waitForFingerprint(page, initialFingerprint);
    assert.match(await getSummary(page, "filter"), /\d+ of 300 rows set aside/);
    const pinnedResult = page.getByRole("complementary", { name: "Pinned filter" });
    assert.equal(await pinnedResult.locator(".summary").textContent(), initialSummary);
    assert.equal(await pinnedResult.getByRole("img").count(), 3);
  },
);

testInBrowser("each lesson runs its experiment without an error", {}, async (page) => {
  let fingerprint = await waitForFingerprint(page);
  for (let lessonNumber = 1; lessonNumber <= LESSON_COUNT; lessonNumber++) {
    await getButton(page, "Lessons").click();
    const numberPrefix = new RegExp(`^${lessonNumber}\\. `);
    const lessonButton = page.getByRole("button", { name: numberPrefix });
    const buttonText = await lessonButton.textContent();
    const lessonTitle = buttonText.replace(numberPrefix, "");
    await lessonButton.click();
    fingerprint = await waitForFingerprint(page, fingerprint);
    await page.getByRole("heading", { name: `Lesson: ${lessonTitle}` }).waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
  }
});

testInBrowser("projector mode increases the font size and preserves hit testing in figures", {}, async (page) => {
  const fingerprint = await waitForFingerprint(page);
  await waitForIdle(page);
  const defaultFontSize = await getSummaryFontSize(page);
  await getButton(page, "Projector mode").click();
  await page.waitForURL(/projector=true/);
  const fontScale = (await getSummaryFontSize(page)) / defaultFontSize;
  assert.ok(
    fontScale > MIN_PROJECTOR_FONT_SCALE,
    `fontScale must exceed ${MIN_PROJECTOR_FONT_SCALE}, but is ${fontScale}`,
  );
  assert.equal(await waitForFingerprint(page), fingerprint);

  await clickOnCanvas(page, getCanvas(page, "Weights"), { x: 0.96, y: 0.4 });
  await page.getByText(/rows selected/).waitFor();
  await page.locator(".row-table tbody tr:first-child td:nth-child(2)").getByText(/^0\.9/).waitFor();
});

testInBrowser(
  "the first screen shows three results",
  { hash: "", viewport: { width: 1440, height: 800 } },
  async (page) => {
    const fingerprint = await waitForFingerprint(page);
    const overview = page.getByRole("region", { name: "Overview" });
    await overview.getByText(/held-out rows/).waitFor();
    await overview.locator(".plot:not(.empty)").nth(2).waitFor();
    const box = await overview.boundingBox();
    assert.ok(box.y + box.height < 770, `the overview ends at ${box.y + box.height}`);
    await page.getByLabel(/^Wrong labels/).fill("0.3");
    await waitForFingerprint(page, fingerprint);
    await overview.getByText(/About [23]\d% of the labels look wrong/).waitFor();
  },
);

testInBrowser(
  "an exercise goes from the lecturer through a student to the checked table",
  { hash: "#sample=iris", permissions: CLIPBOARD_PERMISSIONS },
  async (page) => {
    await waitForFingerprint(page);
    await getButton(page, "Copy link").click();
    await page.getByText("For a class").click();
    await page.getByLabel("Questions").fill("Which lesson?\nWhy?");
    await page.getByRole("checkbox", { name: "Flipping labels" }).check();
    await page.keyboard.press("Escape");
    await getButton(page, "Copy link").click();
    const exerciseUrl = await readCopiedLink(page);
    await page.keyboard.press("Escape");

    await page.goto("about:blank");
    await page.goto(exerciseUrl);
    const fingerprint = await waitForFingerprint(page);
    await page.getByLabel("1. Which lesson?").fill("The second");
    await page.getByLabel("Your name").fill("=student");
    await getButton(page, "Lessons").click();
    await page.getByRole("button", { name: /^2\. / }).click();
    await waitForFingerprint(page, fingerprint);
    assert.equal(await page.getByLabel("Flip on purpose").count(), 0);
    await page.getByLabel("2. Why?").fill("It flips labels.");
    await getButton(page, "Hand in").click();
    const handInUrl = await readCopiedLink(page);
    await page.keyboard.press("Escape");

    await getButton(page, "Lessons").click();
    await getButton(page, "Check hand-ins").click();
    await page.getByLabel("The students' links").fill(`Here: ${handInUrl.slice(0, -5)} and\nagain ${handInUrl} thanks`);
    await page.getByLabel("The exercise's link").fill(exerciseUrl);
    await getButton(page, "Check").click();
    await page.getByText("2 of 2 checked").waitFor();
    const csv = String(await waitForDownload(page, () => getButton(page, "Export the table").click()));
    assert.match(csv, /\n1,,,,.*cut short/);
    assert.match(csv, /\n2,'=student,"The second\nIt flips labels.",true,,flip=0.2,/);
  },
);

testInBrowser("Back undoes one paint stroke, or Clear", { hash: "#sample=painted" }, async (page) => {
  const fingerprint = await waitForFingerprint(page);
  await dragOnCanvas(page, getCanvas(page, "Paint here"), { x: 0.2, y: 0.1 }, { x: 0.9, y: 0.2 });
  await waitForFingerprint(page, fingerprint);
  await page.waitForTimeout(URL_SYNC_DELAY_MS);
  await getButton(page, "Clear").click();
  await page.getByText("Paint two classes").waitFor();
  await page.goBack();
  await page.getByText("Paint two classes").waitFor({ state: "detached" });
  assert.match(page.url(), /make.points/);
  await page.goBack();
  assert.doesNotMatch(page.url(), /make.points/);
});

const coursePage = { html: "" };
const courseUrl = await startServer((_request, response) => {
  response.writeHead(200, { "content-type": "text/html" }).end(coursePage.html);
});

testInBrowser("an embedded lesson leaves the course page alone", { allowedUrlPrefixes: [courseUrl] }, async (page) => {
  const [siteUrl] = page.url().split("#");
  const frameUrl = `${siteUrl}#sample=iris&lesson=reading-a-map&rows.remove=1`;
  coursePage.html = `<p style="height:2000px">Course</p><iframe src="${frameUrl}" width="900" height="700"></iframe>`;
  await page.goto(courseUrl);
  const frame = page.frameLocator("iframe");
  await frame.locator("[data-fingerprint]").waitFor({ state: "attached" });
  await page.waitForTimeout(2 * URL_SYNC_DELAY_MS);
  assert.deepEqual(await page.evaluate(() => [scrollY, document.activeElement.tagName]), [0, "BODY"]);
  assert.equal(await frame.locator(".banner").count(), 0);
});

testInBrowser(
  "a lone section shows the filter's error",
  { hash: "#sample=iris&section=map&filter.threshold=50" },
  (page) => page.getByRole("alert").filter({ hasText: "`threshold` must be" }).waitFor(),
);
