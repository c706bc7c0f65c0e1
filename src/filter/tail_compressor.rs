//! A monotonic feature transform that limits the effect of heavy tails on distances.

use crate::math::compute_mean_and_std;

/// Compression at a distance of one interquartile range from the median.
const COMPRESSION_PER_IQR: f32 = 0.25;
/// A feature with an interquartile range up to this value is not compressed.
const MIN_IQR: f32 = 1e-6;
/// A compressed feature with a standard deviation up to this value is not rescaled.
const MIN_STD_DEV: f32 = 1e-9;

/// Maps `x = value - median` to `scale * x / (1 + compression * |x|)^(3/4)`, which is linear near the median and grows
/// as the fourth root of `x` in the tails.
pub(super) struct TailCompressor {
    median: f32,
    compression: f32,
    scale: f32,
}

impl TailCompressor {
    /// Fits the transform so that the transformed `values` have the standard deviation `target_std_dev`, or their
    /// original one if it is `None`.
    pub fn fit(mut values: Vec<f32>, target_std_dev: Option<f32>) -> Self {
        values.sort_unstable_by(f32::total_cmp);
        let iqr = values[3 * values.len() / 4] - values[values.len() / 4];
        let mut compressor = Self {
            median: values[values.len() / 2],
            compression: if iqr > MIN_IQR { COMPRESSION_PER_IQR / iqr } else { 0.0 },
            scale: 1.0,
        };

        let target_std_dev = target_std_dev.unwrap_or_else(|| compute_std_dev(&values));
        for value in &mut values {
            *value = compressor.transform(*value);
        }
        let compressed_std_dev = compute_std_dev(&values);
        if compressed_std_dev > MIN_STD_DEV {
            compressor.scale = target_std_dev / compressed_std_dev;
        }
        compressor
    }

    #[inline]
    pub fn transform(&self, value: f32) -> f32 {
        let offset = value - self.median;
        let square_root = (1.0 + self.compression * offset.abs()).sqrt();
        self.scale * offset / (square_root * square_root.sqrt())
    }
}

fn compute_std_dev(values: &[f32]) -> f32 {
    let (_, std_dev) = compute_mean_and_std(values.iter().copied().map(f64::from));
    std_dev as f32
}
