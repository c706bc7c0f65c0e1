// Shareable links, URL synchronization and browser history.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  CLIPBOARD_PERMISSIONS,
  fillField,
  getButton,
  getCliFingerprint,
  getSummary,
  openNewTab,
  openTable,
  readCopiedLink,
  startServer,
  testInBrowser,
  waitForAlert,
  waitForFingerprint,
} from "./harness.js";

/** Exclusive upper bound on the length of a link to a sample. */
const SAMPLE_LINK_LENGTH_LIMIT = 300;
/** Exclusive upper bound on the length of a link that embeds the iris table. */
const DATA_LINK_LENGTH_LIMIT = 2000;

function assertLinkShorterThan(link, lengthLimit) {
  assert.ok(link.length < lengthLimit, `link.length must be less than ${lengthLimit}, but is ${link.length}`);
}

testInBrowser(
  "a copied link reproduces the results, and a modified or truncated link is detected",
  { hash: "#sample=iris", permissions: CLIPBOARD_PERMISSIONS },
  async (page) => {
    const initialFingerprint = await waitForFingerprint(page);
    await page.getByText("Seed and defaults").click();
    await fillField(page, "Seed", "42");
    const sharedFingerprint = await waitForFingerprint(page, initialFingerprint);
    await getButton(page, "Copy link").click();
    const link = await readCopiedLink(page);
    await page.locator("svg.qr-code path[d^=M]").waitFor();
    assertLinkShorterThan(link, SAMPLE_LINK_LENGTH_LIMIT);
    assert.equal(getCliFingerprint(link), sharedFingerprint);

    const recipientPage = await openNewTab(page, link);
    await recipientPage.getByText("match the sender's exactly").waitFor();
    await recipientPage.goto(link.replace("seed=42", "seed=43"));
    await recipientPage.getByText("differ from the sender's").waitFor();
    await recipientPage.goto(link.slice(0, -1));
    await waitForAlert(recipientPage, "cut short");
  },
);

testInBrowser(
  "Replay preserves the seed, New seed changes it, and history navigation restores it",
  {},
  async (page) => {
    const initialFingerprint = await waitForFingerprint(page);
    await page.getByText("Seed and defaults").click();
    await getButton(page, "Replay").click();
    await page.getByText("the very same results").waitFor();
    await getButton(page, "New seed").click();
    const reseededFingerprint = await waitForFingerprint(page, initialFingerprint);
    await page.waitForURL(/seed=\d+/);
    await page.goBack();
    assert.equal(await waitForFingerprint(page, reseededFingerprint), initialFingerprint);
    await page.goForward();
    assert.equal(await waitForFingerprint(page, initialFingerprint), reseededFingerprint);
  },
);

testInBrowser(
  "embedding table data in a link is opt-in, and the data is removed from the page URL",
  { permissions: CLIPBOARD_PERMISSIONS },
  async (page) => {
    const sampleFingerprint = await waitForFingerprint(page);
    await openTable(page, "samples/iris.csv");
    const fileFingerprint = await waitForFingerprint(page, sampleFingerprint);
    await getButton(page, "Copy link").click();
    const linkWithoutData = await readCopiedLink(page);
    assert.match(linkWithoutData, /&v=1&file=[0-9a-f]{12}&name=iris.csv$/);

    await page.getByLabel("Put the table itself into the link").click();
    await page.getByText("Anyone who sees the link can read them").waitFor();
    const linkWithData = await readCopiedLink(page);
    assert.match(linkWithData, /&data=/);
    assertLinkShorterThan(linkWithData, DATA_LINK_LENGTH_LIMIT);
    assert.equal(getCliFingerprint(linkWithData), fileFingerprint);

    const pageWithoutData = await openNewTab(page, linkWithoutData);
    await pageWithoutData.getByText("Open that file to run it").waitFor();
    await openTable(pageWithoutData, "samples/wine.csv");
    await waitForAlert(pageWithoutData, "not the file");
    await openTable(pageWithoutData, "samples/iris.csv");
    await pageWithoutData.getByText("match the sender's exactly").waitFor();

    const pageWithData = await openNewTab(page, linkWithData);
    assert.equal(await waitForFingerprint(pageWithData), fileFingerprint);
    const fragmentWithoutData = /#v=1&file=[0-9a-f]{12}$/;
    await page.waitForURL(fragmentWithoutData);
    await pageWithData.waitForURL(fragmentWithoutData);
  },
);

/** Headers of each request that the table server has received. */
const requestHeaders = [];
const tableServerUrl = await startServer((request, response) => {
  requestHeaders.push(request.headers);
  const statusCode = request.url === "/iris.csv" ? 200 : 404;
  response.writeHead(statusCode, { "access-control-allow-origin": "*" });
  response.end(readFileSync("samples/iris.csv"));
});

function addTableServerCookie(page) {
  return page.context().addCookies([{ name: "student", value: "1", url: tableServerUrl }]);
}

testInBrowser(
  "a cross-origin table is fetched only after confirmation, without cookies or a referrer",
  { hash: `#url=${tableServerUrl}iris.csv`, allowedUrlPrefixes: [tableServerUrl], setUpPage: addTableServerCookie },
  async (page) => {
    const loadButton = page.getByRole("button", { name: /^Load it from 127/ });
    await loadButton.waitFor();
    assert.equal(requestHeaders.length, 0);
    await loadButton.click();
    assert.equal(await waitForFingerprint(page), getCliFingerprint("samples/iris.csv"));
    assert.equal(requestHeaders[0].cookie, undefined);
    assert.equal(requestHeaders[0].referer, undefined);

    await page.goto(page.url().replace("iris", "missing"));
    await loadButton.click();
    await waitForAlert(page, "error 404");
    assert.match(await getSummary(page, "open"), /^150 rows/);
  },
);

testInBrowser(
  "link parameters set an HTML-escaped title, hide controls and show a single section",
  { hash: "#sample=iris&title=%3Cb%3ELab%201&note=Look%20closely&section=filter&hide=flip,link" },
  async (page) => {
    await waitForFingerprint(page);
    assert.deepEqual(await page.locator("main h2").allTextContents(), ["<b>Lab 1", "2 Filter"]);
    assert.equal(await page.getByLabel("Flip on purpose").count(), 0);
    assert.equal(await getButton(page, "Copy link").count(), 0);
    assert.equal(await page.getByLabel("Prototypes").count(), 1);
  },
);
