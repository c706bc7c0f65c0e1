// A Vite plugin that renders the manual as HTML pages in dist/manual/, so that the site has it offline.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Marked } from "marked";
import { PROJECT_ROOT } from "./process.js";

/** The manual's pages, in the order of its navigation. */
const PAGE_NAMES = [
  "page",
  "teaching",
  "methods",
  "papers",
  "formats",
  "command",
  "performance",
  "hosting",
  "architecture",
];

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.55 system-ui, sans-serif; }
body { max-width: 56rem; margin: 1rem auto; padding: 0 1rem; }
nav { display: flex; flex-wrap: wrap; gap: 0.2rem 1rem; }
table, pre { display: block; overflow-x: auto; border-collapse: collapse; }
th, td { padding: 0.25rem 1rem 0.25rem 0; border-bottom: 1px solid #8885; text-align: left; vertical-align: top; }`;

const markdown = new Marked({
  walkTokens(token) {
    if (token.type === "link") token.href = token.href.replace(/^([\w-]+)\.md/, "$1.html");
  },
  renderer: {
    heading({ tokens, depth, text }) {
      const id = text
        .toLowerCase()
        .replace(/[^\w ]/g, "")
        .replaceAll(" ", "-");
      return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
    },
  },
});

/** @param {string} path */
function readPage(path) {
  const source = readFileSync(join(PROJECT_ROOT, path), "utf8");
  return { fileName: `${basename(path, ".md")}.html`, title: source.slice("# ".length, source.indexOf("\n")), source };
}

/** @returns {import("vite").Plugin} */
export function renderManual() {
  return {
    name: "siftmap-manual",
    generateBundle() {
      const pages = PAGE_NAMES.map((name) => readPage(`docs/${name}.md`));
      const links = pages.map(({ fileName, title }) => `<a href="${fileName}">${title}</a>`);
      for (const { fileName, title, source } of pages) {
        const html = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>${title} · Siftmap</title><style>${STYLE}</style>
<nav><a href="../">Siftmap</a> ${links.join(" ")}</nav><main>${markdown.parse(source)}</main></html>`;
        this.emitFile({ type: "asset", fileName: `manual/${fileName}`, source: html });
      }
    },
  };
}
