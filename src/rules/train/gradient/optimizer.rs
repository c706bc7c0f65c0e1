//! The steps of a growth round for smooth nodes.

use super::state::{Candidate, GradientOptimizer, Round};
use super::training::{TrainingStage, train_nodes};
use crate::math::StoppingCriteria;
use crate::math::{argmax, sort_by_f64_key};
use crate::rules::model::{Condition, Node, RuleSet, Shape};
use crate::rules::train::optimizer::{MAX_DEFAULT_CLASS_CANDIDATES, Optimizer};

/// Relative cost reduction that counts as significant.
const SIGNIFICANT_GAIN_FRACTION: f32 = 0.01;
/// Absolute cost reduction that is always significant; about the complexity cost of one node.
const MAX_SIGNIFICANT_GAIN: f32 = 20.0;
/// Objective evaluations for each candidate default class.
const DEFAULT_CLASS_EVALUATIONS: usize = 15;
/// When the class of the next node is selected, a class's loss is divided by `1 + FAILURE_DISCOUNT * failure_count`.
const FAILURE_DISCOUNT: f32 = 3.0;
/// Smallest number of clusters that a class is split into to initialize a node.
const MIN_CLUSTERS: usize = 2;
/// Number of consecutive cluster counts, from [`MIN_CLUSTERS`], of which one is drawn.
const CLUSTER_COUNT_CHOICES: usize = 4;
/// On a large training set, the number of choices is the node count divided by this value.
const NODES_PER_CLUSTER_COUNT_CHOICE: usize = 3;
/// Upper bound on the number of choices on a large training set.
const MAX_CLUSTER_COUNT_CHOICES: usize = 12;
/// Number of choices when an initial candidate is extended.
const INITIAL_CLUSTER_COUNT_CHOICES: usize = 3;
/// On a large training set, all nodes are retrained once per `node_count / RETRAINING_INTERVAL_DIVISOR` rounds.
const RETRAINING_INTERVAL_DIVISOR: usize = 8;

fn compute_min_significant_gain(cost: f32) -> f32 {
    (SIGNIFICANT_GAIN_FRACTION * cost).min(MAX_SIGNIFICANT_GAIN)
}

impl Optimizer for GradientOptimizer {
    type State = Candidate;

    const RELATIVE_TOLERANCE: f32 = 0.004;

    /// On a large training set, training stops before convergence, so nearly every round reduces the cost slightly.
    fn compute_min_improvement(&self, cost: f32) -> f32 {
        if self.uses_mini_batches() {
            compute_min_significant_gain(cost)
        } else {
            0.0
        }
    }

    /// Ranks the candidate default classes by training one node for each other class. Restart `i` uses rank `i`.
    fn init_state(&mut self) -> Candidate {
        let differentiable_shape = self
            .params
            .shapes
            .iter()
            .copied()
            .find(|&shape| shape >= Shape::Gaussian);
        let shape = differentiable_shape.unwrap_or(Shape::Gaussian);
        let criteria = StoppingCriteria::from_max_evaluations(DEFAULT_CLASS_EVALUATIONS);
        let mut class_losses = Vec::new();
        for seed in self.class_seeds.iter().take(MAX_DEFAULT_CLASS_CANDIDATES) {
            let mut nodes = self.create_initial_nodes(seed.class, shape);
            let default_logits = self.sample_batch.compute_default_logits(seed.class);
            let loss = train_nodes(&self.sample_batch, &mut nodes, &default_logits, criteria);
            class_losses.push((seed.class, loss));
        }
        sort_by_f64_key(&mut class_losses, |&(_, loss)| loss.into());
        let (default_class, _) = class_losses[self.restart_index % class_losses.len()];
        let default_logits = self.full_batch.compute_default_logits(default_class);
        Candidate {
            rule_set: RuleSet {
                nodes: Vec::new(),
                default_class,
            },
            loss: self.full_batch.compute_total_loss(&default_logits),
            cv_correction: 0.0,
        }
    }

    /// Selects the class with the highest loss, discounted by its failed insertions.
    fn select_target(&mut self, current: &Candidate) {
        if let Some(Round { target, baseline }) = self.round.take() {
            let baseline_cost = baseline.compute_cost();
            if baseline_cost - current.compute_cost() < compute_min_significant_gain(baseline_cost) {
                self.failure_counts[usize::from(target.cluster.seed.class)] += 1;
            }
        }
        let node_count = current.rule_set.nodes.len();
        if node_count == 0 {
            return;
        }
        let choice_count = if self.uses_mini_batches() {
            (node_count / NODES_PER_CLUSTER_COUNT_CHOICE).clamp(CLUSTER_COUNT_CHOICES, MAX_CLUSTER_COUNT_CHOICES)
        } else {
            CLUSTER_COUNT_CHOICES
        };
        let cluster_count = MIN_CLUSTERS + self.rng.sample_uniform_index(choice_count);
        let divisors = Vec::from_iter(
            self.failure_counts
                .iter()
                .map(|&count| 1.0 + FAILURE_DISCOUNT * count as f32),
        );
        let target = self.create_target(&current.rule_set, cluster_count, |class_losses| {
            argmax(class_losses.iter().zip(&divisors).map(|(loss, divisor)| loss / divisor))
        });
        self.round = Some(Round {
            target,
            baseline: current.clone(),
        });
    }

    fn add_node(&mut self, current: &Candidate, shape: Shape) -> Candidate {
        let Some(round) = &self.round else {
            let initial = self.fit_initial_candidate(current.rule_set.default_class, shape);
            self.initial_candidates.push((shape, initial.clone()));
            return initial;
        };
        let candidate = self.insert_node(current, &round.target, shape);
        // The best shape of the first round may be a local optimum that no second node improves, so in a small network
        // each shape also extends its own initial candidate.
        if current.rule_set.nodes.len() > Self::MAX_NODES_TO_EXTEND_INITIAL {
            return candidate;
        }
        let Some(index) = self
            .initial_candidates
            .iter()
            .position(|(initial_shape, _)| *initial_shape == shape)
        else {
            return candidate;
        };
        let (_, initial) = self.initial_candidates.swap_remove(index);
        let cluster_count = MIN_CLUSTERS + self.rng.sample_uniform_index(INITIAL_CLUSTER_COUNT_CHOICES);
        let target = self.create_target(&initial.rule_set, cluster_count, |class_losses| argmax(class_losses));
        candidate.min_by_cost(self.insert_node(&initial, &target, shape))
    }

    fn retrain_and_prune(&mut self, candidate: Candidate) -> Candidate {
        self.rounds_since_retraining += 1;
        // One more node changes a large network little, so retraining can be deferred.
        let has_automatic_size = self.params.node_count.is_none() && self.params.target_accuracy.is_none();
        if let Some(round) = &self.round
            && self.uses_mini_batches()
            && has_automatic_size
            && RETRAINING_INTERVAL_DIVISOR * self.rounds_since_retraining < candidate.rule_set.nodes.len()
        {
            return candidate.min_by_cost(round.baseline.clone());
        }
        self.rounds_since_retraining = 0;
        let retrained = self.retrain_network(candidate.clone(), TrainingStage::AfterInsert);
        // Adam can end at a higher loss than it started from.
        let best = if retrained.loss <= candidate.loss {
            retrained
        } else {
            candidate
        };
        self.prune_node(self.prune_terms(best))
    }

    fn fine_tune(&mut self, candidate: Candidate) -> Candidate {
        if candidate.rule_set.nodes.is_empty() {
            return candidate;
        }
        self.prune_terms(self.retrain_network(candidate, TrainingStage::FineTune))
    }

    fn count_nodes(&self, candidate: &Candidate) -> usize {
        candidate.rule_set.nodes.len()
    }

    fn compute_cost(&self, candidate: &Candidate) -> f32 {
        candidate.compute_cost()
    }

    fn to_rule_set(&self, candidate: &Candidate) -> RuleSet {
        let mut rule_set = candidate.rule_set.clone();
        for node in &mut rule_set.nodes {
            if node
                .transfer_function()
                .is_some_and(|transfer_function| transfer_function.is_separable())
            {
                normalize_category_weights(node);
            }
        }
        if rule_set.is_crisp() {
            // Crisp rules are displayed as a decision list, so the first matching rule must decide.
            rule_set.nodes.retain(|node| node.log_weight > 0.0);
            sort_by_f64_key(&mut rule_set.nodes, |node| -f64::from(node.log_weight));
            return RuleSet::from_decision_list(rule_set.nodes, rule_set.default_class);
        }
        rule_set
    }
}

/// Shifts each categorical term so that its maximum membership is 1, as for a numeric term. The logits are unchanged.
fn normalize_category_weights(node: &mut Node) {
    for term in &mut node.terms {
        if let Condition::CategoryWeights(weights) = &mut term.condition {
            let max_weight = weights.iter().copied().fold(f32::MIN, f32::max);
            for weight in weights {
                *weight -= max_weight;
            }
            node.log_weight += max_weight;
        }
    }
}
