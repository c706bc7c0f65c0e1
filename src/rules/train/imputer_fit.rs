//! Fits the imputer's mixture model by k-means on the training rows that each node classifies.

use super::training_set::TrainingSet;
use crate::dataset::Encoder;
use crate::math::random::Seed;
use crate::math::simd::unpack_lanes;
use crate::math::{compute_mean_and_std, find_true_indices, gather, sample_systematically};
use crate::neighbors::fit_kmeans;
use crate::rules::model::{Imputer, InputColumn, MixtureComponent, RuleSet};

/// Maximum number of training rows that the mixture model is fitted to.
const MAX_FIT_ROWS: usize = 3000;
/// Number of components that the nodes divide in proportion to their rows. A node with rows gets at least one.
const COMPONENT_BUDGET: usize = 32;
/// Minimum mean row count of the components of a node that has several.
const MIN_ROWS_PER_COMPONENT: usize = 15;
/// Number of Lloyd iterations.
const KMEANS_ITERATION_COUNT: usize = 5;
/// Added to each standardized variance, so that one outlying value cannot dominate a row's likelihood.
const VARIANCE_SMOOTHING: f64 = 0.02;
/// Divided by a cluster's row count and added to each variance, which a small cluster underestimates.
const PRIOR_SUM_OF_SQUARES: f64 = 0.5;
/// Total pseudocount of a categorical input, divided equally among its codes.
const TOTAL_PSEUDOCOUNT: f32 = 0.5;

impl Imputer {
    /// Fits components for each node of `rule_set`, and for ELSE, to a sample of `training_set`.
    pub(crate) fn new(training_set: &TrainingSet, rule_set: &RuleSet, seed: Seed) -> Self {
        let sampled_rows: Vec<usize> = sample_systematically(training_set.row_count(), MAX_FIT_ROWS).collect();
        let data = training_set.data.select_rows(&sampled_rows);
        let batch = training_set.to_batch(&sampled_rows);
        let features = Encoder::fit(&data).encode(&data);
        let predictions = rule_set.predict(&batch);
        let mut rng = seed.to_rng();
        let mut components = Vec::new();
        for node in 0..=rule_set.nodes.len() as u16 {
            let node_rows = find_true_indices(predictions.iter().map(|prediction| prediction.node == node));
            if node_rows.is_empty() {
                continue;
            }
            let cluster_count = (node_rows.len() / MIN_ROWS_PER_COMPONENT)
                .min(node_rows.len() * COMPONENT_BUDGET / sampled_rows.len())
                .max(1);
            let (centroids, cluster_of_row) = fit_kmeans(
                &features.select_rows(node_rows.iter().copied()),
                &vec![1.0; node_rows.len()],
                cluster_count,
                KMEANS_ITERATION_COUNT,
                &mut rng,
            );
            for cluster in 0..centroids.row_count() as u16 {
                let member_indices = find_true_indices(cluster_of_row.iter().map(|&assigned| assigned == cluster));
                let cluster_rows = gather(&node_rows, &member_indices);
                let mut class_masses = vec![0.0; training_set.class_count()];
                for &row in &cluster_rows {
                    let class = usize::from(data.labels[row]);
                    class_masses[class] += training_set.class_weights[class];
                }
                components.push(MixtureComponent {
                    node,
                    class_masses,
                    distributions: batch
                        .columns
                        .iter()
                        .map(|column| fit_distribution(column, &cluster_rows))
                        .collect(),
                });
            }
        }
        Self { components }
    }
}

/// Returns the smoothed `[mean, std_dev]` of `rows` in a numeric column, or the probability of each level.
fn fit_distribution(column: &InputColumn, rows: &[usize]) -> Vec<f32> {
    match column {
        InputColumn::Number { .. } => {
            let values = rows
                .iter()
                .filter_map(|&row| unpack_lanes(column.standardized()).nth(row));
            let (mean, std_dev) = compute_mean_and_std(values.map(f64::from));
            let variance = std_dev * std_dev + VARIANCE_SMOOTHING + PRIOR_SUM_OF_SQUARES / rows.len() as f64;
            vec![mean as f32, variance.sqrt() as f32]
        }
        &InputColumn::Category { count: code_count, .. } => {
            let codes = column.codes();
            let mut counts = vec![TOTAL_PSEUDOCOUNT / code_count as f32; code_count];
            for &row in rows {
                counts[usize::from(codes[row])] += 1.0;
            }
            // The last code denotes a missing value, which is never imputed.
            counts.pop();
            let total: f32 = counts.iter().sum();
            counts.iter().map(|count| count / total).collect()
        }
    }
}
