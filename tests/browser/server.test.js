// The `siftmap-web` command.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

test("siftmap-web serves only dist/ on loopback, and fails if --port is in use", async (testContext) => {
  const serverProcess = spawn(process.execPath, ["tools/serve.js", "--port=0"], { env: {} });
  testContext.after(() => serverProcess.kill());
  const [stdoutChunk] = await once(serverProcess.stdout, "data");
  const [siteUrl, port] = String(stdoutChunk).match(/http:\/\/127.0.0.1:(\d+)\//);

  const indexResponse = await fetch(siteUrl);
  const indexHtml = await indexResponse.text();
  assert.match(indexHtml, /<title>Siftmap/);

  const scriptPath = indexHtml.match(/assets\/[\w-]+\.js/)[0];
  const scriptResponse = await fetch(siteUrl + scriptPath);
  assert.equal(scriptResponse.headers.get("content-encoding"), "gzip");
  assert.match(scriptResponse.headers.get("content-type"), /javascript/);
  assert.match(await scriptResponse.text(), /Open a table/);

  const rangeResponse = await fetch(siteUrl, { headers: { Range: "bytes=9-3" } });
  assert.equal(rangeResponse.status, 416);

  const manifestResponse = await fetch(`${siteUrl}package.json`);
  assert.equal(manifestResponse.status, 404);

  const { status, stderr } = spawnSync(process.execPath, ["tools/serve.js", "--port", port], { encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /^siftmap-web: .*already in use.*\n$/);
});
