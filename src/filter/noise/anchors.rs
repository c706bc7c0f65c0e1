//! Anchor regions: regions that one class dominates. Label noise is identifiable only for classes that have one.

use crate::filter::data::FilterData;
use crate::math::Matrix;

/// The number of probability thresholds at which a class's region is tested.
const THRESHOLD_COUNT: usize = 100;
/// A class must be this many standard errors more frequent in some region than in the table. The value is high, because
/// it is a maximum over thresholds.
const MIN_ENRICHMENT_Z_SCORE: f32 = 4.0;

/// The labeled rows in a region, and those of them that have the tested class.
#[derive(Clone, Copy, Default)]
struct RegionCounts {
    row_count: f32,
    match_count: f32,
}

impl RegionCounts {
    /// The lower end of Wilson's interval for the fraction of matches, at one standard error.
    fn compute_purity_bound(self) -> f32 {
        let variance = self.match_count * (self.row_count - self.match_count) / self.row_count;
        (self.match_count + 0.5 - (variance + 0.25).sqrt()) / (self.row_count + 1.0)
    }

    /// The z-score of the match count if the region were a random subset of `table`.
    fn compute_z_score(self, table: Self) -> f32 {
        let base_rate = table.match_count / table.row_count;
        let variance = self.row_count * base_rate * (1.0 - base_rate) * (1.0 - self.row_count / table.row_count);
        if variance > 0.0 {
            (self.match_count - self.row_count * base_rate) / variance.sqrt()
        } else {
            0.0
        }
    }
}

/// Returns, for each class, the largest fraction of its label in any region where its entry of the out-of-sample
/// `probabilities` exceeds a threshold. The result is 0 for a class that the features do not predict.
#[inline(never)]
pub fn compute_anchor_purities(data: &FilterData, probabilities: &Matrix) -> Vec<f32> {
    let mut histograms = vec![[RegionCounts::default(); THRESHOLD_COUNT]; data.class_count];
    for row in data.labeled_rows.iter().map(|&row| row as usize) {
        let get_bin = |probability: f32| ((probability * THRESHOLD_COUNT as f32) as usize).min(THRESHOLD_COUNT - 1);
        let row_probabilities = probabilities.row(row);
        for (histogram, &probability) in histograms.iter_mut().zip(row_probabilities) {
            histogram[get_bin(probability)].row_count += 1.0;
        }
        let label = usize::from(data.labels[row]);
        histograms[label][get_bin(row_probabilities[label])].match_count += 1.0;
    }
    let row_count = data.labeled_rows.len() as f32;
    let classes = histograms.iter().zip(&data.class_sizes);
    classes
        .map(|(histogram, &match_count)| find_max_purity(histogram, RegionCounts { row_count, match_count }))
        .collect()
}

fn find_max_purity(histogram: &[RegionCounts], table: RegionCounts) -> f32 {
    let mut region = RegionCounts::default();
    let mut max_purity = 0.0_f32;
    let mut is_enriched = false;
    for bin in histogram.iter().rev().filter(|bin| bin.row_count > 0.0) {
        region.row_count += bin.row_count;
        region.match_count += bin.match_count;
        max_purity = max_purity.max(region.compute_purity_bound());
        is_enriched |= region.compute_z_score(table) >= MIN_ENRICHMENT_Z_SCORE;
    }
    if is_enriched { max_purity } else { 0.0 }
}
