//! The effect of the prototype count on the filter's weights.

use serde::{Deserialize, Serialize};

use crate::dataset::{Dataset, Encoder};
use crate::error::Result;
use crate::filter::{FilterParams, weigh};
use crate::math::random::Seed;
use crate::math::{Pool, compute_mean_and_std};

const PROTOTYPE_COUNTS: [usize; 8] = [2, 5, 10, 20, 50, 100, 200, 500];
/// Prototype counts up to this one are tried even if they exceed half the row count.
const MIN_LARGEST_PROTOTYPE_COUNT: usize = 5;
/// A larger table is sampled down to this many labeled rows.
const MAX_ROWS: usize = 5000;
/// The number of LVQ runs for each prototype count, unless the settings ask for fewer.
const MAX_RUNS: usize = 30;

/// The filter's result for one prototype count.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct SweepPoint {
    /// The number of prototypes in each run.
    #[serde(rename = "prototypes")]
    pub prototype_count: usize,
    /// The mean weight of the labeled rows.
    pub mean_weight: f64,
    /// The fraction of the labeled rows whose weight reaches the threshold.
    #[serde(rename = "kept")]
    pub kept_fraction: f64,
}

/// Runs the filter with increasing prototype counts, up to half the row count.
pub async fn sweep_prototype_count(
    pool: &impl Pool,
    data: &Dataset,
    encoder: &Encoder,
    params: &FilterParams,
    seed: Seed,
) -> Result<Vec<SweepPoint>> {
    let rows = seed
        .to_rng()
        .sample_without_replacement(data.find_labeled_rows(), MAX_ROWS);
    let data = data.select_rows(&rows);
    let max_count = (rows.len() / 2).max(MIN_LARGEST_PROTOTYPE_COUNT);
    let counts: Vec<usize> = PROTOTYPE_COUNTS
        .into_iter()
        .filter(|&count| count <= max_count)
        .collect();
    let mut points = Vec::new();
    for (index, &prototype_count) in counts.iter().enumerate() {
        let params = FilterParams {
            prototype_count: Some(prototype_count),
            run_count: Some(params.run_count.unwrap_or(MAX_RUNS).min(MAX_RUNS)),
            ..params.clone()
        };
        let pool = pool.slice_progress(index, counts.len());
        let weights = weigh(&pool, &data, encoder, &params, seed, |_| {}).await?;
        let threshold = params.threshold.unwrap_or(weights.default_threshold);
        let (mean_weight, _) = compute_mean_and_std(weights.weights.iter().copied().map(f64::from));
        let kept_count = (0..rows.len()).filter(|&row| !weights.is_below(row, threshold)).count();
        points.push(SweepPoint {
            prototype_count,
            mean_weight,
            kept_fraction: kept_count as f64 / rows.len() as f64,
        });
    }
    Ok(points)
}
