#!/usr/bin/env node
// The `siftmap-web` command: serves the built site from dist/. It does not require a Rust toolchain.
import { createServer } from "node:http";
import { join } from "node:path";
import { parseArgs } from "node:util";
import sirv from "sirv";

const DEFAULT_HOST = "127.0.0.1";
const DEFAULT_PORT = 4173;
/** Port number that makes the operating system assign a free port. */
const EPHEMERAL_PORT = 0;
const RANGE_NOT_SATISFIABLE = 416;
const DIST_DIRECTORY = join(import.meta.dirname, "..", "dist");

const USAGE = `Usage: siftmap-web [--port N] [--host ADDRESS]

Serves Siftmap on ${DEFAULT_HOST}, port ${DEFAULT_PORT}, or on a free port if ${DEFAULT_PORT} is in use.
With --host 0.0.0.0, other hosts on the network can connect too.`;

/**
 * Prints the message of `error` to standard error and exits with status 1.
 * @param {Error} error
 */
function exitWithError(error) {
  console.error(`siftmap-web: ${error.message}`);
  process.exit(1);
}

const serveFile = sirv(DIST_DIRECTORY, { dev: true, etag: true, gzip: true });

/** @type {import("node:http").RequestListener} */
function handleRequest(request, response) {
  const [, start, end] = request.headers.range?.match(/^bytes=(\d+)-(\d+)$/) ?? [];
  if (Number(start) > Number(end)) {
    response.writeHead(RANGE_NOT_SATISFIABLE).end();
    return;
  }
  // sirv throws on some malformed ranges. The site needs none, and a server may ignore the header.
  delete request.headers.range;
  serveFile(request, response);
}

/**
 * Serves dist/ on `host` and prints the URL.
 * @param {string} host
 * @param {string | undefined} port If unset, `DEFAULT_PORT` is used, or a free port if that is in use.
 */
function startServer(host, port) {
  const server = createServer(handleRequest);
  server.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
    if (error.code === "EADDRINUSE" && !port) {
      server.listen(EPHEMERAL_PORT, host);
    } else {
      exitWithError(error);
    }
  });
  server.listen(Number(port ?? DEFAULT_PORT), host, () => {
    const address = /** @type {import("node:net").AddressInfo} */ (server.address());
    console.log(`Siftmap is at http://${host}:${address.port}/`);
  });
}

try {
  const { values: options } = parseArgs({
    options: {
      port: { type: "string" },
      host: { type: "string", default: DEFAULT_HOST },
      help: { type: "boolean" },
    },
  });
  if (options.help) {
    console.log(USAGE);
  } else {
    startServer(options.host, options.port);
  }
} catch (error) {
  exitWithError(/** @type {Error} */ (error));
}
