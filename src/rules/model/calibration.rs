//! A network's class probabilities.

use serde::{Deserialize, Serialize};

use super::inputs::InputBatch;
use super::network::Network;
use super::rule_set::{PREDICTION_BATCH_SIZE, Prediction};
use crate::dataset::ColumnData;
use crate::math::simd::unpack_lanes;
use crate::math::{Matrix, argmax, compute_mean_and_std};

const PSEUDOCOUNTS: [f32; 9] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 256.0];
const TEMPERATURES: [f32; 8] = [0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 3.0, 6.0];
const SMOOTHINGS: [f32; 7] = [0.002, 0.01, 0.03, 0.07, 0.15, 0.3, 0.6];
/// The weight of the squared difference between the mean probability and the accuracy.
const BIAS_PENALTY: f64 = 10.0;

/// The parameters that turn a network's output into probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The rows added to a node's support: half to its own class, and half to the others by their frequency.
    pub pseudocount: f32,
    /// Divides the logarithm of each class's votes.
    pub temperature: f32,
    /// The weight of the class frequencies in a mixture with the votes.
    pub smoothing: f32,
}

impl Default for Calibration {
    /// Laplace's rule for the support, and unchanged votes.
    fn default() -> Self {
        Self {
            pseudocount: 2.0,
            temperature: 1.0,
            smoothing: 0.0,
        }
    }
}

/// A network with test rows and their labels.
pub struct TestSet<'a> {
    pub network: &'a Network,
    pub columns: Vec<ColumnData>,
    pub labels: Vec<u16>,
}

impl Calibration {
    /// Returns the parameters with the lowest loss on `test_sets`, by grid search.
    pub fn fit(test_sets: &[TestSet]) -> Self {
        let outputs = Vec::from_iter(test_sets.iter().map(|test_set| {
            let rows = Vec::from_iter(0..test_set.labels.len());
            NetworkOutput::new(test_set.network, &Vec::from_iter(&test_set.columns), &rows)
        }));
        let select_best = |candidates: &[Self]| {
            let scores = candidates
                .iter()
                .map(|candidate| -candidate.compute_loss(test_sets, &outputs));
            candidates[argmax(scores)]
        };
        let mut best = select_best(&PSEUDOCOUNTS.map(|pseudocount| Self {
            pseudocount,
            ..Self::default()
        }));
        if test_sets
            .iter()
            .any(|test_set| test_set.network.votes_are_probabilities)
        {
            best = select_best(&SMOOTHINGS.map(|smoothing| Self { smoothing, ..best }));
            best = select_best(&TEMPERATURES.map(|temperature| Self { temperature, ..best }));
            best = select_best(&SMOOTHINGS.map(|smoothing| Self { smoothing, ..best }));
        }
        best
    }

    /// Returns the Brier score of the most probable class, plus a penalty on its mean error. `outputs` belong to `test_sets`.
    fn compute_loss(self, test_sets: &[TestSet], outputs: &[NetworkOutput]) -> f64 {
        let mut errors = Vec::new();
        for (test_set, output) in test_sets.iter().zip(outputs) {
            let probabilities = output.to_probabilities(test_set.network, self);
            for (row_probabilities, &label) in probabilities.rows().zip(&test_set.labels) {
                let class = argmax(row_probabilities);
                errors.push(f64::from(row_probabilities[class]) - f64::from(class == usize::from(label)));
            }
        }
        let (bias, std_dev) = compute_mean_and_std(errors.iter().copied());
        std_dev * std_dev + (1.0 + BIAS_PENALTY) * bias * bias
    }
}

/// A network's uncalibrated output for some rows.
enum NetworkOutput {
    /// Each row's deciding node.
    Nodes(Vec<Prediction>),
    /// Each row's votes for each class, relative to its largest vote.
    Votes(Matrix),
}

impl NetworkOutput {
    fn new(network: &Network, columns: &[&ColumnData], rows: &[usize]) -> Self {
        let rule_set = &network.rule_set;
        if !network.votes_are_probabilities {
            return Self::Nodes(rule_set.predict_rows(&network.inputs, columns, rows));
        }
        let batch = InputBatch::from_used_inputs(&network.inputs, columns, rows, |input| rule_set.uses_input(input));
        // ELSE follows the nodes, with logit 0.
        let mut logits = Matrix::zeros(rows.len(), rule_set.nodes.len() + 1);
        for (index, node) in rule_set.nodes.iter().enumerate() {
            logits.set_column(
                0,
                index,
                &Vec::from_iter(unpack_lanes(&node.compute_logits(&batch)).take(rows.len())),
            );
        }
        let mut votes = Matrix::zeros(rows.len(), network.classes.len());
        for (row_votes, row_logits) in votes.rows_mut().zip(logits.rows()) {
            let max_logit = row_logits.iter().copied().fold(0.0, f32::max);
            for (index, logit) in row_logits.iter().enumerate() {
                row_votes[usize::from(rule_set.node_class(index))] += libm::expf(logit - max_logit);
            }
        }
        Self::Votes(votes)
    }

    fn to_probabilities(&self, network: &Network, calibration: Calibration) -> Matrix {
        match self {
            Self::Nodes(predictions) => {
                let nodes = predictions.iter().map(|prediction| usize::from(prediction.node));
                network.compute_node_probabilities(calibration).select_rows(nodes)
            }
            Self::Votes(votes) => {
                let priors = network.compute_class_priors();
                let mut probabilities = votes.clone();
                for row in probabilities.rows_mut() {
                    for vote in row.iter_mut() {
                        *vote = libm::powf(*vote, 1.0 / calibration.temperature);
                    }
                    let scale = (1.0 - calibration.smoothing) / row.iter().sum::<f32>();
                    for (vote, prior) in row.iter_mut().zip(&priors) {
                        *vote = scale * *vote + calibration.smoothing * prior;
                    }
                }
                probabilities
            }
        }
    }
}

impl Network {
    /// Returns the probability of each class (column) for each of `rows` of `columns`, which has one column for each input.
    pub fn predict_probabilities(&self, columns: &[&ColumnData], rows: &[usize]) -> Matrix {
        NetworkOutput::new(self, columns, rows).to_probabilities(self, self.calibration)
    }

    /// Sets the probability of each of `predictions`, which has one item for each row of `columns`.
    pub(crate) fn calibrate_predictions(&self, columns: &[&ColumnData], predictions: &mut [Prediction]) {
        for (index, batch) in predictions.chunks_mut(PREDICTION_BATCH_SIZE).enumerate() {
            let output = if self.votes_are_probabilities {
                NetworkOutput::new(
                    self,
                    columns,
                    &Vec::from_iter((index * PREDICTION_BATCH_SIZE..).take(batch.len())),
                )
            } else {
                NetworkOutput::Nodes(batch.to_vec())
            };
            for (prediction, probabilities) in batch
                .iter_mut()
                .zip(output.to_probabilities(self, self.calibration).rows())
            {
                prediction.probability = probabilities[usize::from(prediction.class)];
            }
        }
    }

    /// Returns each class's fraction of the support.
    pub(crate) fn compute_class_priors(&self) -> Vec<f32> {
        let class_sizes = self.compute_class_sizes();
        let total = class_sizes.iter().sum::<usize>().max(1);
        class_sizes.iter().map(|&size| size as f32 / total as f32).collect()
    }

    /// Returns the row count of each class in the support.
    pub(crate) fn compute_class_sizes(&self) -> Vec<usize> {
        (0..self.classes.len())
            .map(|class| self.support.iter().map(|counts| counts[class] as usize).sum())
            .collect()
    }

    /// Returns the smoothed class distribution (column) of the rows that each node, and then ELSE, decides.
    fn compute_node_probabilities(&self, Calibration { pseudocount, .. }: Calibration) -> Matrix {
        let priors = self.compute_class_priors();
        let row_counts = Vec::from_iter(
            self.support
                .iter()
                .map(|counts| counts.iter().map(|&count| count as f32).sum::<f32>()),
        );
        Matrix::from_fn(self.support.len(), self.classes.len(), |node, class| {
            let node_class = usize::from(self.rule_set.node_class(node));
            let fraction = if class == node_class {
                1.0
            } else {
                priors[class] / (1.0 - priors[node_class]).max(f32::MIN_POSITIVE)
            };
            (self.support[node][class] as f32 + 0.5 * pseudocount * fraction) / (row_counts[node] + pseudocount)
        })
    }
}
