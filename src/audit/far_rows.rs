//! Finds rows that lie far from every unit of a map.

use super::finding::Finding;
use crate::dataset::{Dataset, Encoder, count_codes};
use crate::map::Som;
use crate::math::{find_true_indices, sample_systematically, sort_by_f64_key};
use crate::neighbors::find_nearest;

/// A far row's distance to its BMU exceeds both this multiple of the median distance...
const MIN_MEDIAN_RATIO: f32 = 4.0;
/// ...and this multiple of the distance at [`REFERENCE_QUANTILE`], which is large if the features are skewed.
const MIN_QUANTILE_RATIO: f32 = 2.5;
const REFERENCE_QUANTILE: f32 = 0.97;
/// In standard deviations. Where most rows coincide with a unit, the ratios alone would flag ordinary rows.
const MIN_DISTANCE: f32 = 3.0;
/// A unit with fewer rows may have been drawn toward an outlier, which it would then hide.
const MIN_HIT_COUNT: usize = 3;
/// The number of rows from which the quantiles are estimated.
const SAMPLE_SIZE: usize = 5000;

/// Returns the rows of `data` that are far from their BMU in `som`, if there are any.
pub fn find_far_rows(data: &Dataset, encoder: &Encoder, som: &Som) -> Option<Finding> {
    let squared_distances = encoder.compute_quantization_errors(data, &som.codebook, &assign_populated_units(som)?);
    let mut sample =
        Vec::from_iter(sample_systematically(data.row_count(), SAMPLE_SIZE).map(|row| squared_distances[row].sqrt()));
    sort_by_f64_key(&mut sample, |&distance| distance.into());
    let median = sample[sample.len() / 2];
    let reference = sample[(REFERENCE_QUANTILE * (sample.len() - 1) as f32) as usize];
    let threshold = MIN_DISTANCE
        .max(MIN_MEDIAN_RATIO * median)
        .max(MIN_QUANTILE_RATIO * reference);
    let rows = find_true_indices(squared_distances.iter().map(|&squared| squared > threshold * threshold));
    (!rows.is_empty()).then_some(Finding::FarRows { rows })
}

/// Returns, for each row, the unit with at least [`MIN_HIT_COUNT`] rows that is nearest to its BMU; `None` if there is no such unit.
fn assign_populated_units(som: &Som) -> Option<Vec<u16>> {
    let hit_counts = count_codes(&som.bmu_of_row, som.lattice.unit_count());
    let populated_units = find_true_indices(hit_counts.iter().map(|&count| count >= MIN_HIT_COUNT));
    populated_units.first()?;
    let nearest = find_nearest(
        &som.codebook.select_rows(populated_units.iter().copied()),
        &som.codebook,
    );
    Some(
        som.bmu_of_row
            .iter()
            .map(|&bmu| populated_units[usize::from(nearest[usize::from(bmu)])] as u16)
            .collect(),
    )
}
