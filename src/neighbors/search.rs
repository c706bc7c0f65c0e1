//! Batch nearest-prototype search. Ties resolve to the lowest prototype index.

use super::cluster_index::ClusterIndex;
use super::quantized::QuantizedMatrix;
use super::tiled_codebook::{QUERIES_PER_BLOCK, TiledCodebook};
use super::top_k::{Top1, Top2, TopK};
use crate::math::{Matrix, pad_to_four};

/// Queries in the first indexed batch, which tests whether the index is cheaper than brute force on this data.
const TRIAL_BATCH_SIZE: usize = 128;
/// Queries in each later indexed batch.
const INDEXED_BATCH_SIZE: usize = 2048;
/// Queries per call of the brute-force kernel. WASM engines switch to optimized code only between calls.
const BRUTE_FORCE_BATCH_SIZE: usize = 1024;

/// Returns the index of the nearest of `prototypes` for each row of `points`.
pub fn find_nearest(prototypes: &Matrix, points: &Matrix) -> Vec<u16> {
    let quantized_points = QuantizedMatrix::with_shared_scale(points, prototypes);
    let row_indices: Vec<usize> = (0..points.row_count()).collect();
    find_nearest_quantized(prototypes, &quantized_points, &row_indices)
}

/// Returns the index of the nearest of `prototypes` for each row of `points` at `row_indices`.
pub fn find_nearest_quantized(prototypes: &Matrix, points: &QuantizedMatrix, row_indices: &[usize]) -> Vec<u16> {
    find_k_nearest::<1, Top1>(prototypes, points, row_indices).into_flattened()
}

/// Returns the indices of the nearest and second-nearest of `prototypes` for each row of `points` at `row_indices`.
pub fn find_two_nearest(prototypes: &Matrix, points: &QuantizedMatrix, row_indices: &[usize]) -> Vec<[u16; 2]> {
    find_k_nearest::<2, Top2>(prototypes, points, row_indices)
}

/// Searches with a [`ClusterIndex`] while that is cheaper, and then by brute force. Both give the same result.
fn find_k_nearest<const K: usize, T: TopK<K>>(
    prototypes: &Matrix,
    points: &QuantizedMatrix,
    row_indices: &[usize],
) -> Vec<[u16; K]> {
    let quantized_prototypes = points.quantize_prototypes(prototypes);
    let mut results = Vec::with_capacity(row_indices.len());
    let mut remaining_rows = row_indices;
    if let Some(cluster_index) = ClusterIndex::try_new(prototypes, &quantized_prototypes, row_indices.len()) {
        let mut batch_size = TRIAL_BATCH_SIZE;
        let mut is_index_cheaper = true;
        while is_index_cheaper && !remaining_rows.is_empty() {
            let (batch, next_rows) = remaining_rows.split_at(batch_size.min(remaining_rows.len()));
            let queries: Vec<_> = batch.iter().map(|&row| points.row(row)).collect();
            is_index_cheaper = cluster_index.search_batch::<K, T>(&queries, &mut results);
            remaining_rows = next_rows;
            batch_size = INDEXED_BATCH_SIZE;
        }
    }
    if !remaining_rows.is_empty() {
        let codebook = TiledCodebook::from_prototypes(&quantized_prototypes, 0..prototypes.row_count());
        for batch in remaining_rows.chunks(BRUTE_FORCE_BATCH_SIZE) {
            search_brute_force::<K, T>(&codebook, points, batch, &mut results);
        }
    }
    results
}

/// Appends the indices of the `K` nearest prototypes to `results` for each row of `points` at `row_indices`.
#[inline(never)]
fn search_brute_force<const K: usize, T: TopK<K>>(
    codebook: &TiledCodebook,
    points: &QuantizedMatrix,
    row_indices: &[usize],
    results: &mut Vec<[u16; K]>,
) {
    for block in row_indices.chunks(QUERIES_PER_BLOCK) {
        let accumulators = codebook.find_top_k::<K, T>(pad_to_four(block, |row| points.row(row)));
        let block_results = accumulators.map(|top_k| top_k.into_sorted().map(|neighbor| neighbor.index));
        results.extend(&block_results[..block.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Seed;
    use crate::math::simd::compute_squared_distance;
    use crate::neighbors::codebook::Codebook;

    /// The reference implementation: the unquantized distances from `point` to all `prototypes`, in ascending order.
    fn compute_sorted_distances(prototypes: &Matrix, point: &[f32]) -> Vec<f32> {
        let mut distances: Vec<f32> = prototypes
            .rows()
            .map(|prototype| compute_squared_distance(prototype, point).sqrt())
            .collect();
        distances.sort_unstable_by(f32::total_cmp);
        distances
    }

    #[test]
    fn searches_match_reference_at_any_size_and_scale() {
        let mut rng = Seed::new(1).to_rng();
        for _ in 0..300 {
            let prototype_count = 2 + rng.sample_uniform_index(50);
            let feature_count = 1 + rng.sample_uniform_index(20);
            let point_count = 1 + rng.sample_uniform_index(11);
            let scale = libm::pow(10.0, rng.sample_uniform_range(-4.0, 4.0));
            let mut generate_matrix = |row_count| {
                Matrix::from_fn(row_count, feature_count, |_, _| {
                    (scale * rng.sample_standard_normal()) as f32
                })
            };
            let prototypes = generate_matrix(prototype_count);
            let points = generate_matrix(point_count);
            let quantized_points = QuantizedMatrix::with_shared_scale(&points, &prototypes);
            let codebook = Codebook::new(&prototypes, &quantized_points);

            let nearest = find_nearest(&prototypes, &points);
            let two_nearest = find_two_nearest(&prototypes, &quantized_points, &Vec::from_iter(0..point_count));
            for (row, point) in points.rows().enumerate() {
                let [first, second] = two_nearest[row];
                assert_eq!(nearest[row], first);
                assert_eq!(codebook.find_nearest(quantized_points.row(row)), usize::from(first));
                assert_ne!(first, second);
                let expected_distances = compute_sorted_distances(&prototypes, point);
                for (index, expected) in [first, second].into_iter().zip(expected_distances) {
                    let actual = compute_squared_distance(prototypes.row(index.into()), point).sqrt();
                    assert!(
                        actual - expected < 2e-3 * scale as f32,
                        "expected {expected}, got {actual}"
                    );
                }
            }
        }
    }

    #[test]
    fn ties_resolve_to_lowest_index() {
        let prototypes = Matrix::new(1, [vec![0.0; 7], vec![1.0; 23]].concat());
        let points = Matrix::new(1, vec![1.0]);
        let quantized_points = QuantizedMatrix::new(&points);
        let codebook = Codebook::new(&prototypes, &quantized_points);
        assert_eq!(find_nearest(&prototypes, &points), [7]);
        assert_eq!(codebook.find_nearest(quantized_points.row(0)), 7);
    }

    #[test]
    fn cluster_index_matches_brute_force_with_ties_and_outliers() {
        let mut rng = Seed::new(2).to_rng();
        for trial in 0..40 {
            let prototype_count = 600 + rng.sample_uniform_index(400);
            let feature_count = 1 + rng.sample_uniform_index(12);
            // A coarse grid produces duplicate prototypes.
            let grid_step = [1e-4, 0.5, 2.0, 50.0][trial % 4];
            let point_scale = [1.0, 0.1, 40.0][trial % 3];
            let point_count = [600, 8600][trial % 2];
            let mut generate_matrix = |row_count, scale: f64| {
                Matrix::from_fn(row_count, feature_count, |_, feature| {
                    let grid_index = (rng.sample_standard_normal() / grid_step / (1 + feature) as f64).round();
                    (scale * grid_step * grid_index) as f32
                })
            };
            let prototypes = generate_matrix(prototype_count, 1.0);
            let points = QuantizedMatrix::new(&generate_matrix(point_count, point_scale));
            let quantized_prototypes = points.quantize_prototypes(&prototypes);
            let row_indices: Vec<usize> = (0..point_count).collect();
            assert!(ClusterIndex::try_new(&prototypes, &quantized_prototypes, point_count).is_some());

            let codebook = TiledCodebook::from_prototypes(&quantized_prototypes, 0..prototype_count);
            let mut expected = Vec::new();
            search_brute_force::<2, Top2>(&codebook, &points, &row_indices, &mut expected);
            let expected_nearest: Vec<u16> = expected.iter().map(|&[first, _]| first).collect();

            let actual = find_two_nearest(&prototypes, &points, &row_indices);
            assert_eq!(actual, expected, "trial {trial}");
            let actual_nearest = find_nearest_quantized(&prototypes, &points, &row_indices);
            assert_eq!(actual_nearest, expected_nearest, "trial {trial}");
        }
    }
}
