//! An exact inverted-file (IVF) index: prototypes are clustered, so that a query can skip most clusters.
//!
//! A query first probes its primary cluster, the one with the nearest centroid. It then probes another cluster only if
//! a lower bound allows a nearer prototype there. The bound projects onto the line through the two centroids: the
//! query's coordinate follows from its centroid scores, and the minimum coordinate of the other cluster's prototypes is
//! precomputed. The difference of the coordinates is a lower bound on the distance.

use std::array::from_fn;

use bytemuck::cast;
use wide::{i16x8, i32x4, u16x8};

use super::quantized::{QuantizedMatrix, dot_i16};
use super::search::find_nearest_quantized;
use super::tiled_codebook::{QUERIES_PER_BLOCK, SCORE_BIAS, TiledCodebook};
use super::top_k::{Top1, TopK};
use crate::math::simd::{F32x4, LANE_COUNT, add_scaled};
use crate::math::{Matrix, pad_to_four, sample_systematically};

/// The maximum number of clusters: one per bit of a [`ClusterMask`].
const MAX_CLUSTERS: usize = ClusterMask::BITS as usize;
/// SIMD vectors that hold one value per cluster.
const CLUSTER_VECTOR_COUNT: usize = MAX_CLUSTERS / LANE_COUNT;
/// The target cluster size, until [`MAX_CLUSTERS`] is reached.
const PROTOTYPES_PER_CLUSTER: usize = 24;
/// The minimum number of queries that amortizes building the index.
const MIN_QUERY_COUNT: usize = 256;
/// Queries per prototype that amortize one k-means iteration on the centroids.
const QUERIES_PER_PROTOTYPE_PER_ITERATION: usize = 4;
/// The maximum number of k-means iterations on the centroids.
const MAX_KMEANS_ITERATIONS: usize = 2;

/// Cost model: the top-k update for one prototype, in multiplications.
const TOP_K_COST: usize = 4;
/// Cost model: the fixed overhead of one probe, in multiplications.
const PROBE_OVERHEAD_COST: f32 = 250.0;
/// Cost model: selecting the clusters for one query, in probes.
const CLUSTER_SELECTION_COST: f32 = 2.0;
/// The index is built only if a query can make at least this many probes at the cost of a brute-force search.
const MIN_PROBE_BUDGET: f32 = 2.0;

/// A conservative bound on the rounding error of a score.
const SCORE_TOLERANCE: f32 = 1024.0;
/// Enlarges the search radius to cover its relative rounding error.
const RADIUS_SAFETY_FACTOR: f32 = 1.001;
/// Queries whose masks are tested together, one per bit of a `u64`.
const QUERIES_PER_WORD: usize = u64::BITS as usize;
/// The low bits of a [`PackedNeighbor`] that hold the prototype index.
const INDEX_BITS: u32 = u16::BITS;

/// A quantized row.
type Query<'a> = &'a [i16x8];
/// A set of clusters, one bit each.
type ClusterMask = u16;
/// The score of each centroid for one query.
type CentroidScores = [i32; MAX_CLUSTERS];
/// `score << INDEX_BITS | index`, so that integer comparison orders by score and then by prototype index.
type PackedNeighbor = u64;

/// An exact nearest-prototype index.
pub(super) struct ClusterIndex {
    centroids: TiledCodebook,
    clusters: Vec<Cluster>,
    /// The pairwise Euclidean distances of the centroids.
    centroid_distances: Vec<[f32; MAX_CLUSTERS]>,
    /// `margins[a][b]` is the minimum, over the prototypes of cluster `b`, of the score of centroid `a` minus the score
    /// of centroid `b`, reduced by [`SCORE_TOLERANCE`].
    margins: Vec<[f32; MAX_CLUSTERS]>,
    /// The number of probes per query at which the index costs as much as brute force.
    probe_budget: f32,
}

impl ClusterIndex {
    /// Builds an index of `prototypes`. Returns `None` if they or `query_count` are too few to amortize it.
    #[inline(never)]
    pub fn try_new(prototypes: &Matrix, quantized_prototypes: &QuantizedMatrix, query_count: usize) -> Option<Self> {
        let prototype_count = prototypes.row_count();
        let cluster_count = (prototype_count / PROTOTYPES_PER_CLUSTER)
            .next_multiple_of(LANE_COUNT)
            .min(MAX_CLUSTERS);
        let brute_force_cost = (prototype_count * (prototypes.column_count() + TOP_K_COST)) as f32;
        let probe_cost = brute_force_cost / cluster_count as f32 + PROBE_OVERHEAD_COST;
        let probe_budget = brute_force_cost / probe_cost - CLUSTER_SELECTION_COST;
        if cluster_count == 0 || probe_budget < MIN_PROBE_BUDGET || query_count < MIN_QUERY_COUNT {
            return None;
        }

        let iteration_count =
            (query_count / (QUERIES_PER_PROTOTYPE_PER_ITERATION * prototype_count)).min(MAX_KMEANS_ITERATIONS);
        let centroids = fit_centroids(prototypes, quantized_prototypes, cluster_count, iteration_count);
        let quantized_centroids = quantized_prototypes.quantize_prototypes(&centroids);
        let tiled_centroids = TiledCodebook::from_prototypes(&quantized_centroids, 0..cluster_count);

        let prototype_rows: Vec<Query> = (0..prototype_count)
            .map(|index| quantized_prototypes.row(index))
            .collect();
        let (centroid_scores, cluster_of_prototype) = find_nearest_centroids(&tiled_centroids, &prototype_rows);
        let mut indices_by_cluster = vec![Vec::new(); cluster_count];
        let mut margins = vec![[f32::INFINITY; MAX_CLUSTERS]; cluster_count];
        for (index, (scores, cluster)) in centroid_scores.iter().zip(cluster_of_prototype).enumerate() {
            indices_by_cluster[cluster].push(index);
            for (centroid_margins, score) in margins.iter_mut().zip(scores) {
                let margin = (score - scores[cluster]) as f32 - SCORE_TOLERANCE;
                let min_margin = &mut centroid_margins[cluster];
                *min_margin = if margin < *min_margin { margin } else { *min_margin };
            }
        }
        Some(Self {
            centroids: tiled_centroids,
            clusters: indices_by_cluster
                .into_iter()
                .map(|indices| Cluster::new(quantized_prototypes, indices))
                .collect(),
            centroid_distances: compute_pairwise_distances(&quantized_centroids),
            margins,
            probe_budget,
        })
    }

    /// Appends the indices of the `K` nearest prototypes of each of `queries` to `results`. Returns whether this batch
    /// cost less than brute force.
    #[inline(never)]
    pub fn search_batch<const K: usize, T: TopK<K>>(&self, queries: &[Query], results: &mut Vec<[u16; K]>) -> bool {
        let (centroid_scores, primary_clusters) = find_nearest_centroids(&self.centroids, queries);
        let mut neighbors = vec![[PackedNeighbor::MAX; K]; queries.len()];

        let primary_masks = primary_clusters.iter().map(|cluster| 1 << cluster).collect();
        let mut probe_count = self.probe_clusters::<K, T>(queries, primary_masks, &mut neighbors);

        let candidate_masks = (0..queries.len())
            .map(|index| {
                let kth_score = (neighbors[index][K - 1] >> INDEX_BITS) as i32;
                self.find_candidate_clusters(
                    queries[index],
                    primary_clusters[index],
                    &centroid_scores[index],
                    kth_score,
                )
            })
            .collect();
        probe_count += self.probe_clusters::<K, T>(queries, candidate_masks, &mut neighbors);

        results.extend(neighbors.iter().map(|top_k| top_k.map(|neighbor| neighbor as u16)));
        (probe_count as f32) < self.probe_budget * queries.len() as f32
    }

    /// Returns the clusters, other than `primary_cluster`, that may contain a prototype whose score for `query` is at
    /// most `max_score`.
    #[inline(always)]
    fn find_candidate_clusters(
        &self,
        query: Query,
        primary_cluster: usize,
        centroid_scores: &CentroidScores,
        max_score: i32,
    ) -> ClusterMask {
        let squared_radius = 2.0 * ((max_score - SCORE_BIAS) as f32 + SCORE_TOLERANCE) + dot_i16(query, query) as f32;
        let radius = RADIUS_SAFETY_FACTOR * squared_radius.sqrt();
        let margins: [F32x4; CLUSTER_VECTOR_COUNT] = cast(self.margins[primary_cluster]);
        let distances: [F32x4; CLUSTER_VECTOR_COUNT] = cast(self.centroid_distances[primary_cluster]);
        let primary_score = i32x4::splat(centroid_scores[primary_cluster]);
        let scores: [i32x4; CLUSTER_VECTOR_COUNT] = cast(*centroid_scores);
        let mut mask = 0;
        for vector in 0..CLUSTER_VECTOR_COUNT {
            // Both sides are multiplied by the centroid distance, which avoids a division.
            let lower_bounds = F32x4::from_i32x4(scores[vector] - primary_score) + margins[vector];
            mask |= lower_bounds.simd_le(distances[vector] * radius).to_bitmask() << (LANE_COUNT * vector);
        }
        mask as ClusterMask & !(1 << primary_cluster)
    }

    /// Probes the clusters in each query's mask and updates its `neighbors`. Returns the number of probes.
    #[inline(never)]
    fn probe_clusters<const K: usize, T: TopK<K>>(
        &self,
        queries: &[Query],
        mut masks: Vec<ClusterMask>,
        neighbors: &mut [[PackedNeighbor; K]],
    ) -> usize {
        let mut query_indices = vec![0; queries.len()];
        masks.resize(queries.len().next_multiple_of(QUERIES_PER_WORD), 0);
        let mut probe_count = 0;
        for (index, cluster) in self.clusters.iter().enumerate() {
            let query_count = collect_query_indices(&masks, index, &mut query_indices);
            cluster.update_neighbors::<K, T>(queries, &query_indices[..query_count], neighbors);
            probe_count += query_count;
        }
        probe_count
    }
}

/// The prototypes that are nearest to one centroid.
struct Cluster {
    /// The global index of each prototype in `codebook`, in ascending order.
    prototype_indices: Vec<usize>,
    codebook: TiledCodebook,
}

impl Cluster {
    fn new(prototypes: &QuantizedMatrix, prototype_indices: Vec<usize>) -> Self {
        Self {
            codebook: TiledCodebook::from_prototypes(prototypes, prototype_indices.iter().copied()),
            prototype_indices,
        }
    }

    /// Merges this cluster's nearest prototypes into the sorted `neighbors` of the `queries` at `query_indices`.
    #[inline(never)]
    fn update_neighbors<const K: usize, T: TopK<K>>(
        &self,
        queries: &[Query],
        query_indices: &[u16],
        neighbors: &mut [[PackedNeighbor; K]],
    ) {
        for block in query_indices.chunks(QUERIES_PER_BLOCK) {
            let block_queries = pad_to_four(block, |index| queries[usize::from(index)]);
            let accumulators = self.codebook.find_top_k::<K, T>(block_queries);
            for (&query_index, local_neighbors) in block.iter().zip(accumulators.map(T::into_sorted)) {
                for local_neighbor in local_neighbors {
                    // An empty cluster yields a score so high that the query then probes all other clusters.
                    let global_index = *self
                        .prototype_indices
                        .get(usize::from(local_neighbor.index))
                        .unwrap_or(&0);
                    let mut candidate = u64::from(local_neighbor.score) << INDEX_BITS | global_index as u64;
                    // Branchless insertion into the sorted array.
                    for neighbor in &mut neighbors[usize::from(query_index)] {
                        let previous = *neighbor;
                        *neighbor = candidate.min(previous);
                        candidate = candidate.max(previous);
                    }
                }
            }
        }
    }
}

/// Writes the indices of the `masks` that contain `cluster` to `query_indices`, and returns their number. The length of
/// `masks` must be a multiple of [`QUERIES_PER_WORD`].
#[inline(never)]
fn collect_query_indices(masks: &[ClusterMask], cluster: usize, query_indices: &mut [u16]) -> usize {
    let cluster_bit = u16x8::splat(1 << cluster);
    let mut query_count = 0;
    let (mask_blocks, _) = masks.as_chunks::<QUERIES_PER_WORD>();
    for (block_start, mask_block) in (0..).step_by(QUERIES_PER_WORD).zip(mask_blocks) {
        let (mask_chunks, _) = mask_block.as_chunks();
        let mut query_bits = mask_chunks.iter().rev().fold(0, |bits, &chunk| {
            let matches = (u16x8::from_array(chunk) & cluster_bit).simd_eq(cluster_bit);
            bits << chunk.len() | u64::from(matches.to_bitmask())
        });
        while query_bits != 0 {
            query_indices[query_count] = block_start + query_bits.trailing_zeros() as u16;
            query_count += 1;
            query_bits &= query_bits - 1;
        }
    }
    query_count
}

/// Runs `iteration_count` iterations of Lloyd's algorithm from a systematic sample of `prototypes`.
///
/// Unlike [`fit_kmeans`](super::kmeans::fit_kmeans), it always returns `cluster_count` centroids, so that they fill
/// whole SIMD vectors. The centroid of an empty cluster is the origin.
fn fit_centroids(
    prototypes: &Matrix,
    quantized_prototypes: &QuantizedMatrix,
    cluster_count: usize,
    iteration_count: usize,
) -> Matrix {
    let mut centroids = prototypes.select_rows(sample_systematically(prototypes.row_count(), cluster_count));
    for _ in 0..iteration_count {
        let prototype_indices: Vec<usize> = (0..prototypes.row_count()).collect();
        let cluster_of_prototype = find_nearest_quantized(&centroids, quantized_prototypes, &prototype_indices);
        let mut cluster_sizes = vec![0.0; cluster_count];
        for &cluster in &cluster_of_prototype {
            cluster_sizes[usize::from(cluster)] += 1.0;
        }
        centroids = Matrix::zeros(cluster_count, prototypes.column_count());
        for (prototype, cluster) in prototypes.rows().zip(cluster_of_prototype) {
            let cluster = usize::from(cluster);
            add_scaled(centroids.row_mut(cluster), prototype, 1.0 / cluster_sizes[cluster]);
        }
    }
    centroids
}

/// Returns the Euclidean distances between all `centroids`, padded with zeros to [`MAX_CLUSTERS`] columns.
fn compute_pairwise_distances(centroids: &QuantizedMatrix) -> Vec<[f32; MAX_CLUSTERS]> {
    let cluster_count = centroids.row_count();
    let dot_centroids = |a, b| dot_i16(centroids.row(a), centroids.row(b));
    let squared_norms: Vec<i32> = (0..cluster_count).map(|index| dot_centroids(index, index)).collect();
    (0..cluster_count)
        .map(|a| {
            from_fn(|b| {
                if b < cluster_count {
                    ((squared_norms[a] + squared_norms[b] - 2 * dot_centroids(a, b)) as f32).sqrt()
                } else {
                    0.0
                }
            })
        })
        .collect()
}

/// Returns, for each of `queries`, the scores of all `centroids` and the index of the nearest one.
#[inline(never)]
fn find_nearest_centroids(centroids: &TiledCodebook, queries: &[Query]) -> (Vec<CentroidScores>, Vec<usize>) {
    let padded_count = queries.len().next_multiple_of(QUERIES_PER_BLOCK);
    let mut centroid_scores = Vec::with_capacity(padded_count);
    let mut nearest_centroids = Vec::with_capacity(padded_count);
    for block in queries.chunks(QUERIES_PER_BLOCK) {
        let mut block_scores = [[i32x4::ZERO; CLUSTER_VECTOR_COUNT]; QUERIES_PER_BLOCK];
        let mut accumulators = [Top1::EMPTY; QUERIES_PER_BLOCK];
        let mut call_count = 0;
        centroids.for_each_score(pad_to_four(block, |query| query), |query_index, scores, indices| {
            // The modulo never wraps; it eliminates a bounds check.
            let vector = call_count / QUERIES_PER_BLOCK % CLUSTER_VECTOR_COUNT;
            block_scores[query_index][vector] = scores;
            accumulators[query_index].push(cast(scores), indices);
            call_count += 1;
        });
        centroid_scores.extend(block_scores.map(cast::<_, CentroidScores>));
        nearest_centroids.extend(accumulators.map(|top_1| usize::from(top_1.into_nearest().index)));
    }
    centroid_scores.truncate(queries.len());
    nearest_centroids.truncate(queries.len());
    (centroid_scores, nearest_centroids)
}
