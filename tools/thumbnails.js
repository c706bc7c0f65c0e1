// Renders an SVG thumbnail of each sample with the site's WASM modules, so that the gallery need not load the tables.
import { readFileSync, writeFileSync } from "node:fs";
import * as engine from "../www/wasm/engine.js";
import * as ui from "../www/wasm/ui.js";

const THUMBNAIL_WIDTH_PX = 200;

ui.initSync({ module: readFileSync("www/wasm/ui_bg.wasm") });
engine.initSync({ module: readFileSync("www/wasm/engine_bg.wasm") });

for (const { name } of ui.listSamples()) {
  const settings = ui.getDefaultSettings({ sample: name });
  const csv = ui.isSimulated(name) ? engine.generateSampleCsv(name, settings) : readFileSync(`samples/${name}.csv`);
  const fileBuffer = new engine.FileBuffer(csv.length);
  fileBuffer.appendChunk(csv);
  const scene = new ui.SceneHandle(fileBuffer.openTable(undefined, settings).getTableView());
  const svg = scene.renderSvg({ kind: "thumbnail" }, THUMBNAIL_WIDTH_PX);
  writeFileSync(`www/wasm/${name}.svg`, svg ?? "");
}
