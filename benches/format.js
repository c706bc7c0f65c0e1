// Formats measurements and prints them as Markdown tables.

/** Cell text for a value that was not measured. */
export const MISSING_VALUE = "–";

const BYTES_PER_KILOBYTE = 1000;
/** Shorter durations are printed with two significant digits, and others as whole seconds. */
const MIN_ROUNDED_SECONDS = 10;

/** @param {number | undefined} seconds */
export function formatSeconds(seconds) {
  if (seconds === undefined) return MISSING_VALUE;
  return `${seconds < MIN_ROUNDED_SECONDS ? seconds.toPrecision(2) : Math.round(seconds)} s`;
}

/** @param {number} milliseconds */
export function formatMilliseconds(milliseconds) {
  return `${Math.round(milliseconds)} ms`;
}

/** @param {number} byteCount */
export function formatAsKilobytes(byteCount) {
  return `${Math.round(byteCount / BYTES_PER_KILOBYTE)} KB`;
}

/** @param {number | undefined} megabytes Printed as `MISSING_VALUE` if 0 or `undefined`. */
export function formatMegabytes(megabytes) {
  return megabytes ? `${Math.round(megabytes)} MB` : MISSING_VALUE;
}

/** @param {unknown[]} cells */
export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

/** @param {string[]} columnNames */
export function printHeader(...columnNames) {
  console.log();
  printRow(...columnNames);
  printRow(...columnNames.map(() => "---"));
}
