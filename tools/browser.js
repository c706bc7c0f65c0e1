// Serves the built site and controls Chromium. Shared by the browser tests and the benchmarks.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import sirv from "sirv";
import { PROJECT_ROOT } from "./process.js";

/** @typedef {import("playwright-core").Page} Page */

/** URL path of the site. A sub-path verifies that the site uses only relative URLs. */
export const BASE_PATH = "/course/lab/";

/** File name prefix of the pool worker's script in dist/assets/. */
export const POOL_WORKER_PREFIX = "pool.worker";

/** Timeout for a run of all phases. Sized for the largest benchmark table. */
export const PIPELINE_TIMEOUT_MS = 600_000;

const DIST_DIRECTORY = join(PROJECT_ROOT, "dist");

const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--js-flags=--expose-gc",
];

/** @type {import("node:http").RequestListener} */
function respondNotFound(_request, response) {
  response.writeHead(404).end();
}

/**
 * Serves dist/ on loopback under `BASE_PATH`. Like `npm start`, it sends precompressed files and no custom headers.
 * @param {import("node:http").RequestListener} fallbackHandler Handles requests outside `BASE_PATH`.
 */
export async function serveSite(fallbackHandler = respondNotFound) {
  const serveStaticFile = sirv(DIST_DIRECTORY, { dev: true, etag: true, gzip: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(BASE_PATH)) return fallbackHandler(request, response);
    request.url = request.url.replace(BASE_PATH, "/");
    serveStaticFile(request, response);
  });
  server.listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

  function closeServer() {
    server.close();
    server.closeAllConnections();
  }
  return { siteUrl: `http://127.0.0.1:${port}${BASE_PATH}`, closeServer };
}

/** Serves the site and launches Chromium. The returned `closeSession` stops both. */
export async function startBrowserSession() {
  const { siteUrl, closeServer } = await serveSite();
  const browser = await chromium.launch({ executablePath: process.env.SIFTMAP_BROWSER, args: CHROMIUM_FLAGS });

  async function closeSession() {
    closeServer();
    await browser.close();
  }
  return { browser, siteUrl, closeSession };
}

/**
 * Waits until all three phases are up to date with a fingerprint other than `previousFingerprint`, and returns it.
 * @param {Page} page
 * @param {string} previousFingerprint
 */
export function waitForFingerprint(page, previousFingerprint = "") {
  const selector = `[data-fingerprint]:not([data-fingerprint="${previousFingerprint}"])`;
  return page.locator(selector).getAttribute("data-fingerprint", { timeout: PIPELINE_TIMEOUT_MS });
}

/**
 * Waits until all three phases are up to date and no background task is running.
 * @param {Page} page
 */
export async function waitForIdle(page) {
  await waitForFingerprint(page);
  await page.getByRole("button", { name: "Cancel" }).waitFor({ state: "detached", timeout: PIPELINE_TIMEOUT_MS });
}

/**
 * Returns the contents of the files at `requestedPaths` and of the pool worker's script. That script is added because
 * Playwright does not report the requests of nested workers.
 * @param {Set<string>} requestedPaths Paths relative to dist/.
 */
export function readRequestedFiles(requestedPaths) {
  const assetNames = readdirSync(join(DIST_DIRECTORY, "assets"));
  const poolWorkerScript = assetNames.find((name) => name.startsWith(POOL_WORKER_PREFIX) && name.endsWith(".js"));
  const paths = new Set([...requestedPaths, `assets/${poolWorkerScript}`]);
  return Array.from(paths, (path) => readFileSync(join(DIST_DIRECTORY, path)));
}
