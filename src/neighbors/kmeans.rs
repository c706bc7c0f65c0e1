//! Weighted k-means clustering.

use super::quantized::QuantizedMatrix;
use super::search::find_nearest_quantized;
use crate::math::random::Rng;
use crate::math::simd::{add_scaled, compute_squared_distance};
use crate::math::{Matrix, find_true_indices};

/// The minimum that a row adds to its cluster's total weight, so that a cluster of zero-weight rows is not empty.
const MIN_SAMPLE_WEIGHT: f32 = 1e-9;

/// Runs `iteration_count` iterations of Lloyd's algorithm from a k-means++ initialization.
///
/// Returns the centroids and the cluster index of each row. Empty clusters are dropped, so there may be fewer than
/// `cluster_count` centroids.
pub fn fit_kmeans(
    points: &Matrix,
    sample_weights: &[f32],
    cluster_count: usize,
    iteration_count: usize,
    rng: &mut Rng,
) -> (Matrix, Vec<u16>) {
    let mut centroids = init_centroids(points, sample_weights, cluster_count, rng);
    let quantized_points = QuantizedMatrix::new(points);
    let row_indices: Vec<usize> = (0..points.row_count()).collect();
    let mut cluster_of_row = Vec::new();
    for _ in 0..iteration_count {
        cluster_of_row = find_nearest_quantized(&centroids, &quantized_points, &row_indices);
        centroids = update_centroids(points, sample_weights, &mut cluster_of_row, centroids.row_count());
    }
    (centroids, cluster_of_row)
}

/// Samples `cluster_count` rows by k-means++: in proportion to the weighted squared distance to the nearest centroid.
fn init_centroids(points: &Matrix, sample_weights: &[f32], cluster_count: usize, rng: &mut Rng) -> Matrix {
    let mut centroid_rows = vec![rng.sample_weighted_index(sample_weights)];
    let mut min_distances = vec![f32::MAX; points.row_count()];
    while centroid_rows.len() < cluster_count {
        let last_centroid = points.row(centroid_rows[centroid_rows.len() - 1]);
        for ((min_distance, row), weight) in min_distances.iter_mut().zip(points.rows()).zip(sample_weights) {
            *min_distance = min_distance.min(weight * compute_squared_distance(row, last_centroid));
        }
        centroid_rows.push(rng.sample_weighted_index(&min_distances));
    }
    points.select_rows(centroid_rows)
}

/// Returns the weighted mean of each nonempty cluster, and renumbers `cluster_of_row` to skip the empty clusters.
fn update_centroids(
    points: &Matrix,
    sample_weights: &[f32],
    cluster_of_row: &mut [u16],
    cluster_count: usize,
) -> Matrix {
    let mut sums = Matrix::zeros(cluster_count, points.column_count());
    let mut cluster_weights = vec![0.0; cluster_count];
    for ((row, &cluster), &weight) in points.rows().zip(&*cluster_of_row).zip(sample_weights) {
        add_scaled(sums.row_mut(cluster.into()), row, weight);
        cluster_weights[usize::from(cluster)] += weight.max(MIN_SAMPLE_WEIGHT);
    }
    let nonempty_clusters = find_true_indices(cluster_weights.iter().map(|&weight| weight > 0.0));
    for cluster in cluster_of_row {
        *cluster = nonempty_clusters.partition_point(|&nonempty| nonempty < usize::from(*cluster)) as u16;
    }
    Matrix::from_fn(nonempty_clusters.len(), points.column_count(), |index, feature| {
        let cluster = nonempty_clusters[index];
        sums.row(cluster)[feature] / cluster_weights[cluster]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Seed;

    #[test]
    fn kmeans_drops_empty_cluster() {
        let points = Matrix::new(1, vec![1.0, 1.0, 9.0, 9.0]);
        let (centroids, cluster_of_row) = fit_kmeans(&points, &[1.0; 4], 3, 2, &mut Seed::new(1).to_rng());
        assert_eq!(centroids.row_count(), 2);
        assert_eq!(
            centroids.select_rows(cluster_of_row.into_iter().map(usize::from)),
            points
        );
    }
}
