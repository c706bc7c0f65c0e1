const NUMBER_FORMAT = new Intl.NumberFormat("en-US");

/** Formats `value` with thousands separators: 1234 becomes "1,234". */
export function formatInteger(value: number): string {
  return NUMBER_FORMAT.format(value);
}

/** Formats `fraction` as a percentage with one decimal: 0.1234 becomes "12.3%". */
export function formatPercent(fraction: number): string {
  return `${(100 * fraction).toFixed(1)}%`;
}

/** Formats `probability` as a whole percentage that never reads as certain: 0.997 becomes "over 99%". */
export function formatProbability(probability: number): string {
  const percent = Math.round(100 * probability);
  if (percent < 1) return "under 1%";
  return percent > 99 ? "over 99%" : `${percent}%`;
}
