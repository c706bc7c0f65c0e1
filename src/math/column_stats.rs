//! Single-pass SIMD statistics of a numeric column.

use std::ops::RangeInclusive;

use wide::f64x2;

/// Pairs of values per call of the kernel. WASM engines switch to optimized code only between calls.
const PAIRS_PER_CHUNK: usize = 2048;

/// Statistics of the values of a column that lie in a range. NaN is always excluded.
#[derive(Clone, Copy, Debug)]
pub struct ColumnStats {
    /// The number of included values.
    pub count: usize,
    /// The arithmetic mean.
    pub mean: f64,
    /// The population standard deviation.
    pub std_dev: f64,
    /// The minimum and the maximum.
    pub min_max: [f64; 2],
}

impl ColumnStats {
    /// Computes the statistics of all finite `values`.
    pub fn from_values(values: &[f64]) -> Self {
        Self::from_values_in_range(values, f64::MIN..=f64::MAX, 0.0)
    }

    /// Computes the statistics of the `values` in `range`.
    ///
    /// Sums are taken relative to `origin`. An `origin` near the mean avoids catastrophic cancellation in `std_dev`.
    pub fn from_values_in_range(values: &[f64], range: RangeInclusive<f64>, origin: f64) -> Self {
        let mut accumulators = Accumulators::EMPTY;
        let (pairs, remainder) = values.as_chunks();
        for chunk in pairs.chunks(PAIRS_PER_CHUNK) {
            accumulators.add_pairs(chunk, &range, origin);
        }
        let padded_pair = [remainder.first().copied().unwrap_or(f64::NAN), f64::NAN];
        accumulators.add_pairs(&[padded_pair], &range, origin);

        let count = sum_lanes(accumulators.count);
        let mean_offset = sum_lanes(accumulators.sum) / count.max(1.0);
        let mean_square = sum_lanes(accumulators.sum_of_squares) / count.max(1.0);
        let minima = accumulators.min.to_array();
        let maxima = accumulators.max.to_array();
        Self {
            count: count as usize,
            mean: origin + mean_offset,
            std_dev: (mean_square - mean_offset * mean_offset).max(0.0).sqrt(),
            min_max: [minima[0].min(minima[1]), maxima[0].max(maxima[1])],
        }
    }
}

/// Running statistics, with one lane for the even indices and one for the odd indices.
#[derive(Clone, Copy)]
struct Accumulators {
    count: f64x2,
    sum: f64x2,
    sum_of_squares: f64x2,
    min: f64x2,
    max: f64x2,
}

impl Accumulators {
    const EMPTY: Self = Self {
        count: f64x2::ZERO,
        sum: f64x2::ZERO,
        sum_of_squares: f64x2::ZERO,
        min: f64x2::from_array([f64::MAX; 2]),
        max: f64x2::from_array([f64::MIN; 2]),
    };

    /// Accumulates the values of `pairs` that lie in `range`. The sums are of offsets from `origin`.
    #[inline(never)]
    fn add_pairs(&mut self, pairs: &[[f64; 2]], range: &RangeInclusive<f64>, origin: f64) {
        let lower_bound = f64x2::splat(*range.start());
        let upper_bound = f64x2::splat(*range.end());
        *self = pairs.iter().fold(*self, |previous, &pair| {
            let values = f64x2::from_array(pair);
            let mask = values.simd_ge(lower_bound) & values.simd_le(upper_bound);
            let offsets = (values - origin) & mask;
            Self {
                count: previous.count + (f64x2::ONE & mask),
                sum: previous.sum + offsets,
                sum_of_squares: previous.sum_of_squares + offsets * offsets,
                min: previous.min.fast_min(mask.select(values, upper_bound)),
                max: previous.max.fast_max(mask.select(values, lower_bound)),
            }
        });
    }
}

fn sum_lanes(lanes: f64x2) -> f64 {
    let [even, odd] = lanes.to_array();
    even + odd
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: [f64; 11] = [2.0, f64::NAN, 4.0, 4.0, 100.0, 4.0, 5.0, 5.0, -50.0, 7.0, 9.0];

    #[test]
    fn excludes_values_out_of_range() {
        let stats = ColumnStats::from_values_in_range(&VALUES, 0.0..=10.0, 4.0);
        assert_eq!(stats.count, 8);
        assert_eq!(stats.mean, 5.0);
        assert_eq!(stats.std_dev, 2.0);
        assert_eq!(stats.min_max, [2.0, 9.0]);
    }

    #[test]
    fn excludes_nan() {
        let stats = ColumnStats::from_values(&VALUES);
        assert_eq!(stats.count, 10);
        assert_eq!(stats.min_max, [-50.0, 100.0]);
    }
}
