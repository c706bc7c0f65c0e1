// Accessibility: small viewports, dark mode, keyboard navigation and unsupported browsers.
import assert from "node:assert/strict";
import axe from "axe-core";
import { getButton, getCanvas, testInBrowser, waitForIdle } from "./harness.js";

const DISPLAY_CONFIGURATIONS = [
  { viewport: { width: 360, height: 800 }, colorScheme: "dark" },
  { viewport: { width: 1440, height: 800 }, colorScheme: "light" },
];

/** Asserts that the page has no horizontal overflow and no serious axe violation. */
async function assertAccessible(page) {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  const seriousViolations = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    seriousViolations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    [],
  );
}

for (const { viewport, colorScheme } of DISPLAY_CONFIGURATIONS) {
  testInBrowser(
    `has no horizontal overflow or serious axe violation at ${viewport.width} px in ${colorScheme} mode`,
    { hash: "#sample=wisconsin", viewport, colorScheme },
    async (page) => {
      await waitForIdle(page);
      await page.$$eval("details", (detailsElements) => {
        for (const element of detailsElements) element.setAttribute("open", "");
      });
      await getButton(page, "Show rows").click();
      await page.getByText("Nearest rows:").waitFor();
      await assertAccessible(page);
    },
  );

  testInBrowser(
    `the labs, an exercise and the checker are accessible at ${viewport.width} px`,
    { hash: "#sample=iris&questions=Why%3F&lesson=lvq-update&lab=filter", viewport, colorScheme },
    async (page) => {
      await waitForIdle(page);
      await getButton(page, "Lessons").click();
      await getButton(page, "Check hand-ins").click();
      await page.getByLabel("The students' links").fill(page.url());
      await getButton(page, "Check").press("Enter");
      await page.getByText("1 of 1 checked").waitFor();
      await page.getByRole("radio", { name: "LVQ" }).focus();
      for (const caption of ["prototypes start", "The net starts", "ELSE alone"]) {
        await page.locator(".caption", { hasText: caption }).waitFor();
        await page
          .getByRole("img", { name: /An error curve/ })
          .first()
          .waitFor();
        await assertAccessible(page);
        await page.keyboard.press("ArrowRight");
      }
    },
  );
}

testInBrowser("the keyboard shows the tooltip of a map cell and selects its rows", {}, async (page) => {
  await waitForIdle(page);
  await page
    .locator("[data-phase=map]")
    .getByRole("img", { name: /map of 2,000 rows, coloured by class/ })
    .waitFor();
  await getCanvas(page, "Map of all rows").focus();
  await page.keyboard.press("ArrowLeft");
  const tooltipText = await page.locator(".tooltip").textContent();
  const rowCount = tooltipText.match(/^column \d+, row \d+\ncluster .*\n(\d+) rows?/)[1];
  await page.keyboard.press("Enter");
  await page.getByText(`${rowCount} of 2,000 rows selected`).waitFor();
});

function disableSimd(page) {
  return page.addInitScript(() => {
    WebAssembly.compile = () => Promise.reject(new WebAssembly.CompileError("simulated: no SIMD"));
  });
}

testInBrowser("shows an error if WebAssembly SIMD is unsupported", { setUpPage: disableSimd }, async (page) => {
  assert.match(await page.getByRole("alert").textContent(), /needs WebAssembly with SIMD/);
});

testInBrowser("Tab focuses the role control of an offscreen column", { hash: "#sample=satellite" }, async (page) => {
  const columnCount = 37;
  await waitForIdle(page);
  await page.getByRole("region", { name: "Columns" }).focus();
  for (let columnIndex = 0; columnIndex < columnCount; columnIndex++) await page.keyboard.press("Tab");
  assert.equal(await page.locator(".column-card:focus-within h3").textContent(), "x.36");
  assert.equal(await page.locator(".column-card:focus-within li").count(), 4);
});
