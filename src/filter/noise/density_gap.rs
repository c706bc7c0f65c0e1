//! Tests for a gap in the density of the rows between two classes. The labels alone cannot tell a weak trend from heavy
//! noise on distant classes, since both give the features little predictive power.

use crate::filter::data::FilterData;
use crate::math::simd::{add_scaled, dot};
use crate::math::{compute_mean_and_std, sort_by_f64_key};

/// The bimodality from which there is a gap. It is 0.64 for one Gaussian, and 0.81 for two that are four standard
/// deviations apart.
const MIN_GAP_BIMODALITY: f64 = 0.73;

/// Whether those of `rows` that have one of the two largest classes form two clusters along the line through the class means.
pub(super) fn has_density_gap(data: &FilterData, rows: &[usize]) -> bool {
    let mut classes = Vec::from_iter(0..data.class_count as u16);
    sort_by_f64_key(&mut classes, |&class| -f64::from(data.class_sizes[usize::from(class)]));
    let mut direction = vec![0.0; data.features.column_count()];
    let mut pair_rows = Vec::new();
    for (&class, sign) in classes.iter().zip([1.0, -1.0]) {
        let class_rows = Vec::from_iter(rows.iter().copied().filter(|&row| data.labels[row] == class));
        for &row in &class_rows {
            add_scaled(&mut direction, data.features.row(row), sign / class_rows.len() as f32);
        }
        pair_rows.extend(class_rows);
    }
    let projections = pair_rows
        .iter()
        .map(|&row| f64::from(dot(data.features.row(row), &direction)));
    compute_bimodality(&Vec::from_iter(projections)) >= MIN_GAP_BIMODALITY
}

/// Returns the fraction of the variance of `values` that a split at their mean explains; NaN if they are all equal.
fn compute_bimodality(values: &[f64]) -> f64 {
    let (mean, std_dev) = compute_mean_and_std(values.iter().copied());
    let upper_deviations = values
        .iter()
        .map(|value| value - mean)
        .filter(|&deviation| deviation > 0.0);
    let upper_count = upper_deviations.clone().count() as f64;
    let lower_count = values.len() as f64 - upper_count;
    let deviation_sum: f64 = upper_deviations.sum();
    deviation_sum * deviation_sum / (upper_count * lower_count * std_dev * std_dev)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bimodality_matches_hand_computed_values() {
        assert!((compute_bimodality(&[0.0, 0.0, 0.0, 4.0]) - 1.0).abs() < 1e-12);
        // The halves have means of ±2, and the variance is 5.
        assert!((compute_bimodality(&[-3.0, -1.0, 1.0, 3.0]) - 0.8).abs() < 1e-12);
    }
}
