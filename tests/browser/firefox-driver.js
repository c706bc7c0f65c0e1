// Runs in Firefox for firefox.test.js. Loads the URL in the query parameter `site` in an iframe, opens each `link` and
// then `file`, and posts the resulting fingerprints, or an error, to the test server.
const ELEMENT_TIMEOUT_MS = 90_000;
const POLL_INTERVAL_MS = 50;

const queryParameters = new URLSearchParams(location.search);
const iframe = document.querySelector("iframe");

/** Polls the iframe until an element matches `selector`, and returns that element. */
async function waitForElement(selector) {
  const deadline = performance.now() + ELEMENT_TIMEOUT_MS;
  while (performance.now() < deadline) {
    const element = iframe.contentDocument.querySelector(selector);
    if (element) return element;
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
  }
  throw new Error(`No element matched the selector ${selector} within ${ELEMENT_TIMEOUT_MS} ms`);
}

/** Waits for a fingerprint other than `previousFingerprint`, and returns it. */
async function waitForFingerprint(previousFingerprint = "") {
  const element = await waitForElement(`[data-fingerprint]:not([data-fingerprint="${previousFingerprint}"])`);
  return element.dataset.fingerprint;
}

/** Fetches `fileUrl` and opens it through the site's file input. */
async function openTable(fileUrl) {
  const fileInput = await waitForElement(".toolbar input[type=file]");
  const response = await fetch(fileUrl);
  const fileName = fileUrl.split("/").at(-1);
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await response.blob()], fileName));
  fileInput.files = dataTransfer.files;
  fileInput.dispatchEvent(new Event("change"));
}

async function runScenario() {
  const fingerprints = [];
  iframe.src = queryParameters.get("site");
  fingerprints.push(await waitForFingerprint());
  for (const link of queryParameters.getAll("link")) {
    iframe.contentWindow.location.hash = link;
    fingerprints.push(await waitForFingerprint(fingerprints.at(-1)));
  }
  await openTable(queryParameters.get("file"));
  fingerprints.push(await waitForFingerprint(fingerprints.at(-1)));

  await waitForElement("canvas[aria-label*='map of 30 rows']");
  const showRowsButton = await waitForElement(".drawer .drawer-header button");
  showRowsButton.click();
  await waitForElement(".neighbors td");
  return { fingerprints };
}

const report = await runScenario().catch((error) => ({ error: String(error) }));
await fetch("/", { method: "POST", body: JSON.stringify(report) });
