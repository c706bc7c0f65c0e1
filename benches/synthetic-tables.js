// Generates synthetic CSV tables for the benchmarks and caches them in a temporary directory.
import { createWriteStream, existsSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";

/** @typedef {{rowCount: number, featureCount: number, classCount: number, isCategorical?: boolean}} TableSpec */

export const TEMPORARY_DIRECTORY = join(tmpdir(), "siftmap-bench");

// Parameters of the Park–Miller random number generator.
const RNG_SEED = 1;
const RNG_MULTIPLIER = 48271;
const RNG_MODULUS = 2147483647;

const CLUSTERS_PER_CLASS = 3;
/** Standard deviation of the cluster centers on informative features. Rows have unit variance around a center. */
const CENTER_STANDARD_DEVIATION = 1.3;
/** Features with an even index up to this one are informative. All other features are noise. */
const MAX_INFORMATIVE_FEATURE_INDEX = 40;
/** Categorical values are rounded and clamped to plus or minus this level. */
const MAX_CATEGORY_LEVEL = 3;
/** Offset added to numeric values, which makes almost all of them positive. */
const NUMERIC_OFFSET = 5;
const DECIMAL_DIGITS = 2;

/** Park–Miller random number generator with a fixed seed. */
class RandomGenerator {
  #state = RNG_SEED;

  /** Returns a sample of the uniform distribution on (0, 1). */
  sampleUniform() {
    this.#state = (this.#state * RNG_MULTIPLIER) % RNG_MODULUS;
    return this.#state / RNG_MODULUS;
  }

  /** Returns a sample of the standard normal distribution, by the Box–Muller transform. */
  sampleNormal() {
    const radius = Math.sqrt(-2 * Math.log(this.sampleUniform()));
    const angle = 2 * Math.PI * this.sampleUniform();
    return radius * Math.cos(angle);
  }
}

/**
 * Returns the coordinates of a random cluster center, which are 0 on noise features.
 * @param {RandomGenerator} rng
 * @param {number} featureCount
 */
function sampleCenter(rng, featureCount) {
  return Array.from({ length: featureCount }, (_, featureIndex) => {
    const isInformative = featureIndex % 2 === 0 && featureIndex <= MAX_INFORMATIVE_FEATURE_INDEX;
    return isInformative ? CENTER_STANDARD_DEVIATION * rng.sampleNormal() : 0;
  });
}

/** @param {number} value */
function formatCategoricalCell(value) {
  const level = Math.max(-MAX_CATEGORY_LEVEL, Math.min(MAX_CATEGORY_LEVEL, Math.round(value)));
  return `v${level}`;
}

/** @param {number} value */
function formatNumericCell(value) {
  return (value + NUMERIC_OFFSET).toFixed(DECIMAL_DIGITS);
}

/**
 * Yields the CSV header, then `rowCount` rows sampled from overlapping Gaussian clusters.
 * @param {TableSpec} spec
 */
function* generateCsvLines({ rowCount, featureCount, classCount, isCategorical }) {
  const rng = new RandomGenerator();
  const centers = Array.from({ length: CLUSTERS_PER_CLASS * classCount }, () => sampleCenter(rng, featureCount));
  const formatCell = isCategorical ? formatCategoricalCell : formatNumericCell;
  const featureNames = Array.from({ length: featureCount }, (_, featureIndex) => `f${featureIndex}`);
  yield `${featureNames.join(",")},class\n`;
  for (let rowIndex = 0; rowIndex < rowCount; rowIndex++) {
    const clusterIndex = Math.floor(rng.sampleUniform() * centers.length);
    const center = centers[clusterIndex] ?? [];
    const cells = center.map((mean) => formatCell(mean + rng.sampleNormal()));
    yield `${cells.join(",")},k${clusterIndex % classCount}\n`;
  }
}

/**
 * Writes the table that `spec` describes, unless it is cached, and returns its path.
 * @param {TableSpec} spec
 */
export async function generateTable(spec) {
  const suffix = spec.isCategorical ? "c" : "";
  const tablePath = join(TEMPORARY_DIRECTORY, `${spec.rowCount}x${spec.featureCount}x${spec.classCount}${suffix}.csv`);
  if (existsSync(tablePath)) return tablePath;
  mkdirSync(TEMPORARY_DIRECTORY, { recursive: true });
  await pipeline(generateCsvLines(spec), createWriteStream(tablePath));
  return tablePath;
}
