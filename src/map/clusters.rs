//! Groups the units of a SOM into clusters, by k-means on its codebook (Vesanto and Alhoniemi, 2000).

use serde::{Deserialize, Serialize};

use super::som::Som;
use crate::math::random::Seed;
use crate::math::simd::compute_squared_distance;
use crate::math::{Matrix, argmax, find_true_indices, gather, sort_by_f64_key};
use crate::neighbors::{find_nearest, fit_kmeans};

/// The cluster counts that are compared if none is set.
const AUTO_CLUSTER_COUNTS: std::ops::RangeInclusive<usize> = 2..=8;
/// Each cluster costs this fraction of the silhouette, which otherwise rises slowly with their number in a unimodal distribution.
const CLUSTER_PENALTY: f32 = 0.05;
const KMEANS_RESTARTS: usize = 3;
const KMEANS_ITERATIONS: usize = 10;
/// Under an automatic count, each cluster needs this fraction of the rows. Isolating a few outliers scores well but says little.
const MIN_CLUSTER_FRACTION: f32 = 0.015;

/// Features are clamped to this many standard deviations, so that a few extreme rows do not take a centroid.
const MAX_Z_SCORE: f32 = 3.0;

/// A partition of a map's units. Clusters are numbered by descending size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MapClusters {
    /// The cluster of each unit.
    pub cluster_of_unit: Vec<u16>,
    /// The number of clusters.
    pub cluster_count: usize,
    /// The simplified silhouette of the rows, from 0 (no gaps between the clusters) to 1.
    pub silhouette: f32,
}

/// One k-means solution on the units that have rows.
struct Candidate {
    centroids: Matrix,
    sizes: Vec<f32>,
    inertia: f32,
    silhouette: f32,
}

impl MapClusters {
    /// The largest `clusters` setting.
    pub const MAX_COUNT: usize = 30;

    /// Finds up to `cluster_count` clusters or, if that is `None`, the number with the highest silhouette.
    pub fn fit(som: &Som, cluster_count: Option<usize>, seed: Seed) -> Self {
        let mut hit_counts = vec![0.0; som.lattice.unit_count()];
        for (&bmu, &is_training_row) in som.bmu_of_row.iter().zip(&som.is_training_row) {
            hit_counts[usize::from(bmu)] += f32::from(is_training_row);
        }
        let occupied_units = find_true_indices(hit_counts.iter().map(|&count| count > 0.0));
        let weights = gather(&hit_counts, &occupied_units);
        let codebook = Matrix::from_fn(
            som.codebook.row_count(),
            som.codebook.column_count(),
            |unit, feature| som.codebook.row(unit)[feature].clamp(-MAX_Z_SCORE, MAX_Z_SCORE),
        );
        let points = codebook.select_rows(occupied_units);
        let min_size = MIN_CLUSTER_FRACTION * weights.iter().sum::<f32>();

        let mut rng = seed.to_rng();
        let mut candidates = Vec::new();
        for count in cluster_count.map_or(AUTO_CLUSTER_COUNTS, |count| count..=count) {
            let mut restarts = Vec::from_iter((0..KMEANS_RESTARTS).map(|_| {
                let (centroids, _) =
                    fit_kmeans(&points, &weights, count.min(weights.len()), KMEANS_ITERATIONS, &mut rng);
                Candidate::new(centroids, &points, &weights, som.quantization_error as f32)
            }));
            candidates.push(restarts.swap_remove(argmax(restarts.iter().map(|candidate| -candidate.inertia))));
        }
        let scores = candidates.iter().map(|candidate| {
            (
                candidate.sizes.iter().all(|&size| size >= min_size),
                candidate.silhouette * (1.0 - CLUSTER_PENALTY * candidate.sizes.len() as f32),
            )
        });
        let Candidate {
            centroids,
            sizes,
            silhouette,
            ..
        } = &candidates[argmax(scores)];
        let mut clusters_by_size = find_true_indices(sizes.iter().map(|&size| size > 0.0));
        sort_by_f64_key(&mut clusters_by_size, |&cluster| -f64::from(sizes[cluster]));
        Self {
            cluster_count: clusters_by_size.len(),
            cluster_of_unit: find_nearest(&centroids.select_rows(clusters_by_size), &codebook),
            silhouette: *silhouette,
        }
    }

    /// Returns the cluster of each row's BMU in `som`, which must be the map that was clustered.
    pub fn assign_rows(&self, som: &Som) -> Vec<u16> {
        som.bmu_of_row
            .iter()
            .map(|&bmu| self.cluster_of_unit[usize::from(bmu)])
            .collect()
    }
}

impl Candidate {
    /// A row is taken to lie `quantization_error` from its unit, orthogonally to the centroids.
    fn new(centroids: Matrix, points: &Matrix, weights: &[f32], quantization_error: f32) -> Self {
        let mut sizes = vec![0.0; centroids.row_count()];
        let mut inertia = 0.0;
        let mut silhouette_sum = 0.0;
        for (point, &weight) in points.rows().zip(weights) {
            let squared_distances = centroids
                .rows()
                .map(|centroid| compute_squared_distance(point, centroid));
            let mut squared_distances =
                Vec::from_iter(squared_distances.map(|squared| squared + quantization_error * quantization_error));
            let cluster = argmax(squared_distances.iter().map(|squared| -squared));
            let nearest = squared_distances.swap_remove(cluster);
            sizes[cluster] += weight;
            inertia += weight * nearest;
            if let Some(second_nearest) = squared_distances
                .into_iter()
                .reduce(f32::min)
                .filter(|&squared| squared > 0.0)
            {
                silhouette_sum += weight * (1.0 - (nearest / second_nearest).sqrt());
            }
        }
        Self {
            centroids,
            sizes,
            inertia,
            silhouette: silhouette_sum / weights.iter().sum::<f32>(),
        }
    }
}
