//! Initialization of a new node from a cluster of rows with high loss.

use super::lanes::get_lane;
use super::training_set::TrainingSet;
use crate::math::random::Rng;
use crate::math::simd::F32x4;
use crate::math::{Matrix, argmax, find_true_indices, gather, sort_by_f64_key};
use crate::neighbors::fit_kmeans;
use crate::rules::model::{Condition, Domain, HalfMaxInterval, InputBatch, InputColumn, Node, Shape, Term};
use crate::rules::settings::RuleParams;

/// Upper bound on the inputs of a new node, and on the inputs that k-means uses.
const MAX_TERMS: usize = 64;
/// Added to each row's loss, so that the total weight of a cluster is positive.
const MIN_ROW_WEIGHT: f32 = 1e-4;
/// Iterations of the k-means run that splits a class.
const KMEANS_ITERATIONS: usize = 3;
/// Multiplier of the hash that maps a category code to a k-means coordinate.
const CATEGORY_HASH_MULTIPLIER: u16 = 5;
/// Number of distinct values of that hash.
const CATEGORY_HASH_BUCKETS: u16 = 7;
/// Distance between adjacent values of that hash, in standard deviations.
const CATEGORY_HASH_SPACING: f32 = 0.4;
/// Variance of one pseudo-observation, which regularizes the variance of a small cluster.
const PRIOR_VARIANCE: f32 = 0.5;
/// Lower bound on a cluster's standard deviation, in standardized units.
const MIN_STD_DEV: f32 = 0.1;
/// Additive smoothing of category frequencies.
const FREQUENCY_SMOOTHING: f32 = 0.01;
/// Membership from which a crisp condition includes a category.
const CRISP_MEMBERSHIP_THRESHOLD: f32 = 0.5;

/// The distribution of a cluster on one input.
#[derive(Clone)]
pub(super) enum FeatureProfile {
    /// The interval that the cluster occupies, in standardized units.
    Numeric(HalfMaxInterval),
    /// The membership of each category code, at most 1.
    Categorical(Vec<f32>),
}

/// A shape-independent description of a cluster of rows of one class.
#[derive(Clone)]
pub(super) struct NodeSeed {
    pub class: u16,
    /// Input indices with their profiles, in ascending order of index.
    pub profiles: Vec<(usize, FeatureProfile)>,
}

/// A [`NodeSeed`] with the rows that it was fitted on.
pub(super) struct Cluster {
    pub seed: NodeSeed,
    /// The weight of each training row in the cluster; zero for rows outside it.
    pub row_weights: Vec<f32>,
}

impl Cluster {
    /// Splits the rows of `class` into `cluster_count` clusters by k-means, weighted by `row_losses`, and returns the
    /// cluster with the highest total loss.
    pub fn from_losses(
        training_set: &TrainingSet,
        batch: &InputBatch,
        class: u16,
        row_losses: &[f32],
        cluster_count: usize,
        rng: &mut Rng,
    ) -> Self {
        let mut rows = find_true_indices(training_set.labels().iter().map(|&label| label == class));
        let mut weights: Vec<f32> = rows.iter().map(|&row| row_losses[row] + MIN_ROW_WEIGHT).collect();
        if cluster_count > 1 {
            let member_indices = find_max_weight_cluster(batch, &rows, &weights, cluster_count, rng);
            rows = gather(&rows, &member_indices);
            weights = gather(&weights, &member_indices);
        }
        let mut row_weights = vec![0.0; batch.row_count];
        for (&row, &weight) in rows.iter().zip(&weights) {
            row_weights[row] = weight;
        }
        Self {
            seed: NodeSeed::from_rows(class, batch, &rows, &weights),
            row_weights,
        }
    }
}

/// Runs weighted k-means on `rows` and returns the cluster with the highest total weight, as indices into `rows`.
fn find_max_weight_cluster(
    batch: &InputBatch,
    rows: &[usize],
    weights: &[f32],
    cluster_count: usize,
    rng: &mut Rng,
) -> Vec<usize> {
    let columns = rng.sample_without_replacement(batch.columns.iter().collect(), MAX_TERMS);
    let features = Matrix::from_fn(rows.len(), columns.len(), |row_index, column_index| {
        encode_value(columns[column_index], rows[row_index])
    });
    let (centroids, cluster_of_row) = fit_kmeans(&features, weights, cluster_count, KMEANS_ITERATIONS, rng);
    let mut cluster_weights = vec![0.0_f32; centroids.row_count()];
    for (&cluster, weight) in cluster_of_row.iter().zip(weights) {
        cluster_weights[usize::from(cluster)] += weight;
    }
    let best_cluster = argmax(&cluster_weights);
    find_true_indices(
        cluster_of_row
            .iter()
            .map(|&cluster| usize::from(cluster) == best_cluster),
    )
}

/// Returns the k-means coordinate of `row`. A category is hashed: equal codes only need equal coordinates.
fn encode_value(column: &InputColumn, row: usize) -> f32 {
    match column {
        InputColumn::Number { .. } => get_lane(column.standardized(), row),
        InputColumn::Category { .. } => {
            let bucket = column.codes()[row].wrapping_mul(CATEGORY_HASH_MULTIPLIER) % CATEGORY_HASH_BUCKETS;
            f32::from(bucket) * CATEGORY_HASH_SPACING
        }
    }
}

impl NodeSeed {
    /// Profiles the weighted `rows` on the [`MAX_TERMS`] inputs where they diverge most from the whole `batch`.
    fn from_rows(class: u16, batch: &InputBatch, rows: &[usize], weights: &[f32]) -> Self {
        let scored_profiles = batch.columns.iter().map(|column| match column {
            InputColumn::Number { .. } => fit_numeric_profile(column.standardized(), rows, weights),
            InputColumn::Category { count, .. } => fit_categorical_profile(column.codes(), *count, rows, weights),
        });
        let mut ranking: Vec<(usize, ScoredProfile)> = scored_profiles.enumerate().collect();
        sort_by_f64_key(&mut ranking, |(_, scored)| -f64::from(scored.divergence));
        ranking.truncate(MAX_TERMS);
        sort_by_f64_key(&mut ranking, |(input, _)| *input as f64);
        Self {
            class,
            profiles: ranking
                .into_iter()
                .map(|(input, scored)| (input, scored.profile))
                .collect(),
        }
    }

    /// Multiplies the width of each interval by `factor`, and raises each category's membership to `1 / factor`.
    pub fn scale_width(mut self, factor: f32) -> Self {
        for (_, profile) in &mut self.profiles {
            match profile {
                FeatureProfile::Numeric(HalfMaxInterval { low, peak, high }) => {
                    *low = *peak - factor * (*peak - *low);
                    *high = *peak + factor * (*high - *peak);
                }
                FeatureProfile::Categorical(memberships) => {
                    for membership in memberships {
                        *membership = libm::powf(*membership, 1.0 / factor);
                    }
                }
            }
        }
        self
    }

    /// Returns a node whose memberships are 0.5 at the ends of the intervals, and whose vote equals the default
    /// rule's at an activation of 0.5.
    pub fn to_node(&self, shape: Shape, params: &RuleParams, training_set: &TrainingSet) -> Node {
        let mut node = Node {
            shape,
            class: self.class,
            log_weight: std::f32::consts::LN_2,
            norm: params.norm,
            shared_params: Vec::new(),
            terms: Vec::with_capacity(self.profiles.len()),
        };
        let Some(transfer_function) = shape.transfer_function(params.rotate) else {
            for &(input, ref profile) in &self.profiles {
                let condition = profile.to_crisp_condition(&training_set.inputs[input].domain);
                node.terms.push(Term { input, condition });
            }
            return node;
        };

        let intervals = Vec::from_iter(self.profiles.iter().filter_map(|(_, profile)| match profile {
            FeatureProfile::Numeric(interval) => Some(*interval),
            FeatureProfile::Categorical(_) => None,
        }));
        let (shared_params, term_params) = transfer_function.create_initial_params(&intervals);
        node.shared_params = shared_params;
        let mut term_params = term_params.into_iter();
        for &(input, ref profile) in &self.profiles {
            let condition = match profile {
                FeatureProfile::Numeric(_) => Condition::Smooth(term_params.next().unwrap_or_default()),
                FeatureProfile::Categorical(memberships) => {
                    Condition::CategoryWeights(memberships.iter().copied().map(libm::logf).collect())
                }
            };
            node.terms.push(Term { input, condition });
        }
        node
    }
}

impl FeatureProfile {
    /// Converts to the input's units. A bound outside the training range in `domain` becomes infinite.
    fn to_crisp_condition(&self, domain: &Domain) -> Condition {
        match (self, domain) {
            (
                Self::Numeric(interval),
                &Domain::Number {
                    scale,
                    range: [min, max],
                    ..
                },
            ) => {
                let lower = scale.unstandardize(interval.low);
                let upper = scale.unstandardize(interval.high);
                Condition::Interval {
                    above: if lower < min { f64::NEG_INFINITY } else { lower },
                    up_to: if upper >= max { f64::INFINITY } else { upper },
                    matches_missing: None,
                }
            }
            (Self::Numeric(_), Domain::Category(_)) => {
                unreachable!("a numeric profile requires a numeric domain, but the domain is {domain:?}")
            }
            (Self::Categorical(memberships), _) => Condition::OneOf(
                memberships
                    .iter()
                    .map(|&membership| membership >= CRISP_MEMBERSHIP_THRESHOLD)
                    .collect(),
            ),
        }
    }
}

struct ScoredProfile {
    profile: FeatureProfile,
    /// Kullback-Leibler divergence of the cluster's distribution from that of all rows.
    divergence: f32,
}

/// Fits an interval of one standard deviation on each side of the weighted mean of `rows`.
fn fit_numeric_profile(standardized: &[F32x4], rows: &[usize], weights: &[f32]) -> ScoredProfile {
    let total_weight: f32 = weights.iter().sum();
    let weighted_values = rows.iter().map(|&row| get_lane(standardized, row)).zip(weights);
    let mean = weighted_values
        .clone()
        .map(|(value, weight)| weight * value)
        .sum::<f32>()
        / total_weight;
    let sum_of_squares: f32 = weighted_values
        .map(|(value, weight)| weight * (value - mean) * (value - mean))
        .sum();
    let variance = (sum_of_squares + PRIOR_VARIANCE) / (total_weight + 1.0);
    let std_dev = variance.sqrt().max(MIN_STD_DEV);
    ScoredProfile {
        profile: FeatureProfile::Numeric(HalfMaxInterval {
            low: mean - std_dev,
            peak: mean,
            high: mean + std_dev,
        }),
        divergence: 0.5 * (mean * mean + std_dev * std_dev - 1.0) - libm::logf(std_dev),
    }
}

/// Fits each code's membership as its frequency in `rows` relative to its frequency in all `codes`, clipped at 1.
fn fit_categorical_profile(codes: &[u16], code_count: usize, rows: &[usize], weights: &[f32]) -> ScoredProfile {
    let total_weight: f32 = weights.iter().sum();
    let mut cluster_frequencies = vec![0.0_f32; code_count];
    for (&row, weight) in rows.iter().zip(weights) {
        cluster_frequencies[usize::from(codes[row])] += weight / total_weight;
    }
    let mut overall_frequencies = vec![0.0_f32; code_count];
    for &code in codes {
        overall_frequencies[usize::from(code)] += 1.0 / codes.len() as f32;
    }
    let ratios: Vec<f32> = cluster_frequencies
        .iter()
        .zip(&overall_frequencies)
        .map(|(in_cluster, overall)| (in_cluster + FREQUENCY_SMOOTHING) / (overall + FREQUENCY_SMOOTHING))
        .collect();
    ScoredProfile {
        profile: FeatureProfile::Categorical(ratios.iter().map(|ratio| ratio.min(1.0)).collect()),
        divergence: cluster_frequencies
            .iter()
            .zip(&ratios)
            .map(|(frequency, &ratio)| frequency * libm::logf(ratio))
            .sum(),
    }
}
