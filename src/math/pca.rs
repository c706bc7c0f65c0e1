//! The first two principal components, by power iteration on the covariance matrix.

use serde::{Deserialize, Serialize};

use super::indices::sample_systematically;
use super::matrix::Matrix;
use super::random::Seed;
use super::simd::{add_scaled, dot};
use super::statistics::argmax;

/// Budget for the covariance matrix, in rows × features². It determines the number of rows to fit on.
const COVARIANCE_OPERATION_BUDGET: usize = 200_000_000;
/// The sample size for wide tables, even if it exceeds the budget.
const MIN_FIT_ROWS: usize = 300;
/// The sample size for narrow tables.
const MAX_FIT_ROWS: usize = 10_000;
/// Power iterations per component.
const POWER_ITERATION_COUNT: usize = 100;
/// A component that explains at most this fraction of the variance is treated as rounding error.
const MIN_VARIANCE_RATIO: f32 = 1e-5;

/// Principal component analysis (PCA) with two components.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pca2d {
    /// The mean of each feature.
    pub mean: Vec<f32>,
    /// Orthonormal principal axes. A component beyond the rank of the data is a zero vector.
    pub components: [Vec<f32>; 2],
    /// The standard deviation along each component.
    pub std_devs: [f32; 2],
    /// The fraction of the total variance along each component.
    pub explained_variance_ratio: [f32; 2],
}

impl Pca2d {
    /// Returns the indices of the rows that [`Self::fit`] uses from a matrix of this shape.
    pub fn select_fit_rows(row_count: usize, feature_count: usize) -> Vec<usize> {
        let max_rows = (COVARIANCE_OPERATION_BUDGET / feature_count.pow(2)).clamp(MIN_FIT_ROWS, MAX_FIT_ROWS);
        sample_systematically(row_count, max_rows).collect()
    }

    /// Fits the components to a systematic sample of `points`.
    pub fn fit(points: &Matrix) -> Self {
        let mut sample = points.select_rows(Self::select_fit_rows(points.row_count(), points.column_count()));
        let mean = sample.compute_column_means();
        for row in sample.rows_mut() {
            add_scaled(row, &mean, -1.0);
        }
        let mut covariance = sample.compute_second_moment();
        let total_variance: f32 = covariance.rows().enumerate().map(|(i, row)| row[i]).sum();
        let min_variance = total_variance * MIN_VARIANCE_RATIO;
        let first = extract_top_eigenpair(&mut covariance, min_variance, 0);
        let second = extract_top_eigenpair(&mut covariance, min_variance, 1);
        let variances = [first.eigenvalue, second.eigenvalue];
        Self {
            mean,
            components: [first.eigenvector, second.eigenvector],
            std_devs: variances.map(f32::sqrt),
            explained_variance_ratio: variances.map(|variance| variance / total_variance.max(f32::MIN_POSITIVE)),
        }
    }

    /// Returns the coordinates of `row` along the two components.
    pub fn project(&self, row: &[f32]) -> [f32; 2] {
        self.components
            .each_ref()
            .map(|component| dot(component, row) - dot(component, &self.mean))
    }
}

struct Eigenpair {
    eigenvector: Vec<f32>,
    eigenvalue: f32,
}

/// Returns the dominant eigenpair and deflates `covariance` by it, or zeros if the eigenvalue is at most
/// `min_variance`. `component_index` seeds the initial vector.
fn extract_top_eigenpair(covariance: &mut Matrix, min_variance: f32, component_index: usize) -> Eigenpair {
    let feature_count = covariance.column_count();
    let mut rng = Seed::new(0).derive_indexed(component_index).to_rng();
    let mut eigenvector: Vec<f32> = (0..feature_count)
        .map(|_| rng.sample_standard_normal() as f32)
        .collect();
    let mut eigenvalue = 0.0;
    for _ in 0..POWER_ITERATION_COUNT {
        eigenvalue = run_power_iteration(&mut eigenvector, covariance);
    }
    if eigenvalue <= min_variance {
        return Eigenpair {
            eigenvector: vec![0.0; feature_count],
            eigenvalue: 0.0,
        };
    }
    // The sign is arbitrary. With the largest loading positive, a plot's axis increases with its dominant feature.
    let sign = eigenvector[argmax(eigenvector.iter().map(|loading| loading.abs()))].signum();
    for loading in &mut eigenvector {
        *loading *= sign;
    }
    for (row, loading) in covariance.rows_mut().zip(&eigenvector) {
        add_scaled(row, &eigenvector, -eigenvalue * loading);
    }
    Eigenpair {
        eigenvector,
        eigenvalue,
    }
}

/// Multiplies `vector` by `covariance` and normalizes it. Returns the norm, which estimates the eigenvalue.
#[inline(never)]
fn run_power_iteration(vector: &mut Vec<f32>, covariance: &Matrix) -> f32 {
    *vector = covariance.rows().map(|row| dot(row, vector)).collect();
    let norm = dot(vector, vector).sqrt();
    for value in vector {
        *value /= norm.max(f32::MIN_POSITIVE);
    }
    norm
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_all_close(actual: &[f32], expected: &[f32]) {
        assert_eq!(actual.len(), expected.len());
        for (actual, expected) in actual.iter().zip(expected) {
            assert!((actual - expected).abs() < 1e-3, "expected {expected}, got {actual}");
        }
    }

    #[test]
    fn recovers_plane_embedded_in_three_dimensions() {
        let corners = [(5.0, 1.0), (5.0, -1.0), (-5.0, 1.0), (-5.0, -1.0)];
        let values = corners.iter().flat_map(|&(x, y)| [0.6 * x + 1.0, y, 0.8 * x]).collect();
        let pca = Pca2d::fit(&Matrix::new(3, values));
        assert_all_close(&pca.components[0], &[0.6, 0.0, 0.8]);
        assert_all_close(&pca.components[1], &[0.0, 1.0, 0.0]);
        assert_all_close(&pca.std_devs, &[5.0, 1.0]);
        assert_all_close(&pca.project(&[4.0, -1.0, 4.0]), &[5.0, -1.0]);
    }

    #[test]
    fn second_component_is_zero_for_single_feature() {
        let pca = Pca2d::fit(&Matrix::new(1, vec![1.0, 3.0]));
        assert_eq!(pca.components, [vec![1.0], vec![0.0]]);
        assert_eq!(pca.std_devs, [1.0, 0.0]);
    }
}
