//! Linear discriminant analysis (LDA) between classes, or between k-means subclasses of each class.

use std::ops::Range;

use nalgebra::{DMatrix, Dyn, SymmetricEigen};

use crate::math::random::Rng;
use crate::math::simd::compute_squared_distance;
use crate::math::{Matrix, gather, group_by_key, sort_by_f64_key};
use crate::neighbors::{QuantizedMatrix, find_nearest_quantized, fit_kmeans};

/// Shrinkage of the within-class scatter for each unit of the ratio of features to rows.
const SHRINKAGE_PER_FEATURE_RATIO: f64 = 0.3;
/// Shrinkage that is added regardless of that ratio.
const BASE_SHRINKAGE: f64 = 0.003;
/// Range of the logarithm of a random factor on the shrinkage, which diversifies the ensemble.
const LOG_SHRINKAGE_JITTER: Range<f64> = -1.0..1.5;
/// Added to the diagonal of the within-class scatter to keep it positive definite.
const DIAGONAL_EPSILON: f64 = 1e-6;
/// A class is split into at most one subclass for each multiple of this row count.
const MIN_ROWS_PER_SUBCLASS: usize = 8;
/// Iterations of k-means for a class with several subclasses.
const MAX_KMEANS_ITERATIONS: usize = 2;
/// Lower bound on the squared distance between two centroids. Prevents division by zero.
const MIN_SQUARED_DISTANCE: f32 = 1e-6;
/// Maximum number of discriminant components.
const MAX_COMPONENTS: usize = 16;
/// A component is kept if its eigenvalue exceeds this fraction of the largest eigenvalue.
const MIN_EIGENVALUE_RATIO: f64 = 0.003;

/// Returns discriminant components as rows. They minimize the scatter within subclasses relative to the scatter between
/// neighboring subclasses of different classes. Each class has at most `max_subclass_count` subclasses.
#[inline(never)]
pub(super) fn fit_lda(
    points: Matrix,
    labels: &[u16],
    sample_weights: &[f32],
    max_subclass_count: usize,
    rng: &mut Rng,
) -> Matrix {
    let feature_ratio = points.column_count() as f64 / points.row_count() as f64;
    let subclasses = Subclasses::fit(&points, labels, sample_weights, max_subclass_count, rng);
    let between_scatter = subclasses
        .compute_centroid_differences(&points, sample_weights)
        .compute_second_moment();
    let within_scatter = subclasses
        .compute_residuals(points, sample_weights)
        .compute_second_moment();
    let jitter = libm::exp(rng.sample_uniform_range(LOG_SHRINKAGE_JITTER.start, LOG_SHRINKAGE_JITTER.end));
    let shrinkage = (SHRINKAGE_PER_FEATURE_RATIO * feature_ratio + BASE_SHRINKAGE) * jitter;
    compute_components(&within_scatter, &between_scatter, shrinkage)
}

/// The k-means clusters of all classes.
struct Subclasses {
    /// One row for each subclass, grouped by class.
    centroids: Matrix,
    subclass_of_row: Vec<usize>,
    /// One entry for each class that has rows.
    classes: Vec<ClassMembers>,
}

/// The rows and subclasses of one class.
struct ClassMembers {
    rows: Vec<usize>,
    subclasses: Range<usize>,
}

impl Subclasses {
    #[inline(never)]
    fn fit(points: &Matrix, labels: &[u16], sample_weights: &[f32], max_subclass_count: usize, rng: &mut Rng) -> Self {
        let class_count = usize::from(labels.iter().copied().max().unwrap_or(0)) + 1;
        let rows_by_class = group_by_key(&Vec::from_iter(0..labels.len()), labels, class_count);
        let mut centroid_values = Vec::new();
        let mut subclass_of_row = vec![0; labels.len()];
        let mut classes = Vec::new();
        for rows in rows_by_class.into_iter().filter(|rows| !rows.is_empty()) {
            let subclass_count = max_subclass_count.min(rows.len() / MIN_ROWS_PER_SUBCLASS).max(1);
            // A single cluster converges in one iteration.
            let iteration_count = subclass_count.min(MAX_KMEANS_ITERATIONS);
            let class_points = points.select_rows(rows.iter().copied());
            let class_weights = gather(sample_weights, &rows);
            let (centroids, clusters) = fit_kmeans(&class_points, &class_weights, subclass_count, iteration_count, rng);

            let first_subclass = centroid_values.len() / points.column_count();
            for centroid in centroids.rows() {
                centroid_values.extend_from_slice(centroid);
            }
            for (&row, cluster) in rows.iter().zip(clusters) {
                subclass_of_row[row] = first_subclass + usize::from(cluster);
            }
            classes.push(ClassMembers {
                rows,
                subclasses: first_subclass..first_subclass + centroids.row_count(),
            });
        }
        Self {
            centroids: Matrix::new(points.column_count(), centroid_values),
            subclass_of_row,
            classes,
        }
    }

    /// Returns a matrix whose entry `(i, j)` is the total sample weight of the rows in subclass `i` whose nearest
    /// centroid of another class is `j`.
    fn compute_confusion_weights(&self, points: &Matrix, sample_weights: &[f32]) -> Matrix {
        let quantized_points = QuantizedMatrix::new(points);
        let subclass_count = self.centroids.row_count();
        let mut confusion_weights = Matrix::zeros(subclass_count, subclass_count);
        for class in self
            .classes
            .iter()
            .filter(|class| class.subclasses.len() < subclass_count)
        {
            let other_subclasses =
                Vec::from_iter((0..class.subclasses.start).chain(class.subclasses.end..subclass_count));
            let other_centroids = self.centroids.select_rows(other_subclasses.iter().copied());
            let nearest_indices = find_nearest_quantized(&other_centroids, &quantized_points, &class.rows);
            for (&row, nearest_index) in class.rows.iter().zip(nearest_indices) {
                let nearest_subclass = other_subclasses[usize::from(nearest_index)];
                confusion_weights.row_mut(self.subclass_of_row[row])[nearest_subclass] += sample_weights[row];
            }
        }
        confusion_weights
    }

    /// Returns the differences between centroids of different classes, each scaled so that its squared norm is the
    /// pair's confusion weight. Pairs with zero weight are omitted.
    #[inline(never)]
    fn compute_centroid_differences(&self, points: &Matrix, sample_weights: &[f32]) -> Matrix {
        let confusion_weights = self.compute_confusion_weights(points, sample_weights);
        let mut differences = Vec::new();
        for (source, weights) in self.centroids.rows().zip(confusion_weights.rows()) {
            for (target, &weight) in self.centroids.rows().zip(weights) {
                if weight > 0.0 {
                    let scale = (weight / compute_squared_distance(source, target).max(MIN_SQUARED_DISTANCE)).sqrt();
                    differences.extend(source.iter().zip(target).map(|(start, end)| scale * (end - start)));
                }
            }
        }
        Matrix::new(points.column_count(), differences)
    }

    /// Subtracts its centroid from each row and scales the result by the square root of the row's sample weight.
    #[inline(never)]
    fn compute_residuals(&self, mut points: Matrix, sample_weights: &[f32]) -> Matrix {
        for ((point, &subclass), sample_weight) in points.rows_mut().zip(&self.subclass_of_row).zip(sample_weights) {
            let scale = sample_weight.sqrt();
            for (value, mean) in point.iter_mut().zip(self.centroids.row(subclass)) {
                *value = (*value - mean) * scale;
            }
        }
        points
    }
}

/// Solves the generalized eigenproblem of the two scatter matrices. Returns the leading eigenvectors as rows, each
/// scaled by the fourth root of its eigenvalue's ratio to the largest.
#[inline(never)]
fn compute_components(within_scatter: &Matrix, between_scatter: &Matrix, shrinkage: f64) -> Matrix {
    let feature_count = within_scatter.column_count();
    let whitening = compute_whitening_matrix(to_f64_matrix(within_scatter), shrinkage);
    let eigen = compute_eigendecomposition(&whitening * to_f64_matrix(between_scatter) * whitening.transpose());
    let components = eigen.eigenvectors.transpose() * whitening;

    let mut sorted_indices: Vec<usize> = (0..feature_count).collect();
    sort_by_f64_key(&mut sorted_indices, |&index| -eigen.eigenvalues[index]);
    let max_eigenvalue = eigen.eigenvalues.max().max(f64::MIN_POSITIVE);
    let eigenvalue_ratios: Vec<f64> = sorted_indices
        .iter()
        .take(MAX_COMPONENTS)
        .map(|&index| (eigen.eigenvalues[index] / max_eigenvalue).max(0.0))
        .collect();
    let component_count = eigenvalue_ratios
        .iter()
        .filter(|&&ratio| ratio > MIN_EIGENVALUE_RATIO)
        .count()
        .max(1);
    Matrix::from_fn(component_count, feature_count, |rank, feature| {
        (components[(sorted_indices[rank], feature)] * eigenvalue_ratios[rank].sqrt().sqrt()) as f32
    })
}

#[inline(never)]
fn to_f64_matrix(matrix: &Matrix) -> DMatrix<f64> {
    DMatrix::from_fn(matrix.row_count(), matrix.column_count(), |row, column| {
        f64::from(matrix.row(row)[column])
    })
}

/// Adds `shrinkage` times the mean variance to the diagonal of `scatter` and returns the inverse of its Cholesky factor,
/// or the identity if the factorization fails.
#[inline(never)]
fn compute_whitening_matrix(mut scatter: DMatrix<f64>, shrinkage: f64) -> DMatrix<f64> {
    let identity = DMatrix::identity(scatter.nrows(), scatter.nrows());
    scatter += &identity * (shrinkage * scatter.trace() / scatter.nrows() as f64 + DIAGONAL_EPSILON);
    scatter
        .cholesky()
        .and_then(|cholesky| cholesky.l().solve_lower_triangular(&identity))
        .unwrap_or(identity)
}

#[inline(never)]
fn compute_eigendecomposition(matrix: DMatrix<f64>) -> SymmetricEigen<f64, Dyn> {
    matrix.symmetric_eigen()
}
