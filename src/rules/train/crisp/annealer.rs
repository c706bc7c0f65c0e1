//! Simulated annealing of a decision list.

use std::rc::Rc;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::decision_list::{DecisionList, Rule};
use super::label_index::{LabelIndex, RuleCoverage};
use crate::dataset::{ColumnData, Dataset};
use crate::math::random::Rng;
use crate::rules::model::{InputBatch, Node, RuleSet, Shape};
use crate::rules::train::boxes::{
    BinCondition, BinnedData, RuleObjective, bitset_from_fn, convert_from_terms, convert_to_terms, intersect_all,
    refine_thresholds,
};
use crate::rules::train::optimizer::{Optimizer, RestartParams};
use crate::rules::train::training_set::TrainingSet;

/// The cost of a term, in errors, is this factor times the norm of the sample weights, as sampling noise is.
const TERM_COST_FACTOR: f32 = 0.06;
/// Lower bound on the cost of a term, so that no term is added for a single row.
const MIN_TERM_COST: f32 = 1.0;
/// Cost of a term in odd restarts with a target accuracy: low enough to add any term that corrects one row.
const REDUCED_TERM_COST: f32 = 0.2;

/// Largest row count for which jitter is used.
const MAX_ROWS_FOR_JITTER: usize = 3000;
/// Upper bound on the total number of jittered rows.
const MAX_JITTERED_ROWS: usize = 12_000;
/// The same in a cross-validation fold, of which there are several.
const MAX_JITTERED_FOLD_ROWS: usize = 2500;
/// Upper bound on the jittered copies of one row.
const MAX_JITTER_COPIES: usize = 30;
/// Factor of the jitter bandwidth `factor * row_count ^ exponent`, in within-class standard deviations.
const JITTER_BANDWIDTH_FACTOR: f64 = 0.8;
/// Exponent of the jitter bandwidth.
const JITTER_BANDWIDTH_EXPONENT: f64 = -0.2;
/// Standard errors by which the original rows must favor another threshold than the one fitted on jittered rows.
const JITTER_Z_THRESHOLD: f32 = 3.0;

// A move is selected by comparing one uniform sample with these cumulative probabilities.
/// Inserting a rule has probability 0.3. A list at its maximum length replaces a rule instead.
const INSERT_CUMULATIVE_PROBABILITY: f64 = 0.3;
/// Replacing a rule with a new one has probability 0.15.
const REPLACE_CUMULATIVE_PROBABILITY: f64 = 0.45;
/// Making a rule's class the default class, and replacing that rule, has probability 0.1.
const CHANGE_DEFAULT_CUMULATIVE_PROBABILITY: f64 = 0.55;
/// Moving a rule to another index has probability 0.15. The remaining 0.3 drops a condition and refits its rule.
const REORDER_CUMULATIVE_PROBABILITY: f64 = 0.7;

/// Probability that a new rule gets the highest index at which it decides its seed row, and not a random lower one.
const MAX_INDEX_PROBABILITY: f64 = 0.5;
/// Upper bound on the random initial conditions of a new rule.
const MAX_INITIAL_CONDITIONS: usize = 2;
/// Smallest number of bins by which an initial condition extends to each side of the seed row.
const MIN_INITIAL_MARGIN: usize = 2;
/// Largest number of bins by which an initial condition extends to each side of the seed row.
const MAX_INITIAL_MARGIN: usize = 31;
/// The logarithm of a new rule's positive gain factor is uniform between zero and this value.
const MAX_INSERT_LOG_GAIN_FACTOR: f64 = 2.0;
/// After a condition is dropped, the logarithm of the positive gain factor is uniform within plus or minus this value.
const MAX_REFIT_LOG_GAIN_FACTOR: f64 = 1.2;
/// Upper bound on the other rules that are refitted after one rule changes.
const MAX_REFITTED_RULES: usize = 5;

/// Initial temperature, in term costs; decays linearly to 0.
const INITIAL_TEMPERATURE: f32 = 0.7;
/// Upper bound on an accepted cost increase, as a multiple of the temperature.
const MAX_COST_INCREASE: f32 = 20.0;
/// Upper bound on the rules for an explained class, unless the node count is fixed.
const MAX_EXPLAINING_RULES: usize = 5;
/// Random insertions that are compared in each round of growth.
const INSERTION_TRIALS: usize = 8;
/// Annealing moves in each round of growth.
const MOVES_PER_ROUND: usize = 40;
/// Annealing moves per rule in fine-tuning.
const FINE_TUNE_MOVES_PER_RULE: usize = 80;
/// Upper bound on the annealing moves in fine-tuning.
const MAX_FINE_TUNE_MOVES: usize = 1500;

/// Returns the default cost of one term, in weighted errors.
pub(crate) fn compute_term_cost(training_set: &TrainingSet) -> f32 {
    (TERM_COST_FACTOR * training_set.sum_squared_weights().sqrt()).max(MIN_TERM_COST)
}

/// Whether a restart trains on jittered rows. Odd restarts do not, because jitter shifts sharp class boundaries.
pub(crate) fn uses_jitter(restart_index: usize, data: &Dataset, row_count: usize) -> bool {
    let has_numbers = data
        .columns
        .iter()
        .any(|column| matches!(column.values, ColumnData::Numeric(_)));
    restart_index.is_multiple_of(2) && row_count <= MAX_ROWS_FOR_JITTER && has_numbers
}

/// The [`Optimizer`] for crisp rules.
pub(crate) struct Annealer {
    training_set: Arc<TrainingSet>,
    batch: InputBatch,
    /// The labels of the rows of `batch`.
    batch_labels: LabelIndex,
    binned: BinnedData,
    /// The labels of the rows of `binned`, which may have several copies of each training row.
    binned_labels: LabelIndex,
    is_jittered: bool,
    /// Whether the node count is fixed, so that a rule is kept even if it costs more than it gains.
    has_fixed_size: bool,

    term_cost: f32,
    /// The rules of a warm start.
    initial_rules: Option<RuleSet>,
    rng: Rng,
}

impl Annealer {
    pub fn new(training_set: Arc<TrainingSet>, restart: &RestartParams) -> Self {
        let row_count = training_set.row_count();
        let is_jittered = uses_jitter(restart.index, &training_set.data, row_count);
        let mut copy_count = 1;
        let mut jitter = 0.0;
        if is_jittered {
            let max_jittered_rows = if restart.keep_path {
                MAX_JITTERED_FOLD_ROWS
            } else {
                MAX_JITTERED_ROWS
            };
            copy_count = (max_jittered_rows / row_count).clamp(1, MAX_JITTER_COPIES);
            jitter = JITTER_BANDWIDTH_FACTOR * libm::pow(row_count as f64, JITTER_BANDWIDTH_EXPONENT);
        }
        let term_cost = if restart.params.target_accuracy.is_some() && restart.index % 2 == 1 {
            REDUCED_TERM_COST
        } else {
            compute_term_cost(&training_set) * restart.warm_start.as_ref().map_or(1.0, |start| start.cost_factor)
        };
        let mut rng = restart.seed.to_rng();
        let batch = training_set.to_full_batch();
        Self {
            binned: BinnedData::new(&training_set, &batch, copy_count, jitter, &mut rng),
            binned_labels: LabelIndex::new(&training_set, copy_count),
            batch_labels: LabelIndex::new(&training_set, 1),
            is_jittered,
            has_fixed_size: restart.params.node_count.is_some(),

            term_cost,
            initial_rules: restart.warm_start.as_ref().map(|start| start.rule_set.clone()),
            training_set,
            batch,
            rng,
        }
    }

    /// Changes the cost of a term, and returns `list` with its rules refitted under the new cost.
    pub(super) fn set_term_cost(&mut self, list: DecisionList, term_cost: f32) -> DecisionList {
        self.term_cost = term_cost;
        let mut refitted = list.clone();
        for rule_index in 0..refitted.rules.len() {
            self.update_rule(&mut refitted, rule_index, |objective, conditions| {
                objective.fit_conditions(conditions)
            });
        }
        // A rule that loses all its conditions becomes the default rule, which can cost more.
        self.evaluate_list(refitted).min_by_cost(self.evaluate_list(list))
    }

    /// Returns the decision list that approximates `rule_set` on the bins.
    fn convert_from_rule_set(&self, rule_set: &RuleSet) -> DecisionList {
        let rules = rule_set.nodes.iter().map(|node| {
            let conditions = convert_from_terms(&self.binned, &node.terms);
            let coverages = conditions.iter().map(|condition| &*condition.coverage);
            Rule {
                class: node.class,
                coverage: Rc::new(intersect_all(&self.binned_labels.all_rows, coverages)),
                conditions,
            }
        });
        DecisionList {
            rules: rules.collect(),
            default_class: rule_set.default_class,
            cost: 0.0,
        }
    }

    /// Applies `optimize` to the conditions of the rule at `rule_index`, with all other rules fixed.
    fn update_rule(
        &self,
        list: &mut DecisionList,
        rule_index: usize,
        optimize: impl FnOnce(&RuleObjective, &mut Vec<BinCondition>),
    ) {
        let labels = &self.binned_labels;
        let affected_rows = labels.find_affected_rows(&list.to_coverages(), list.default_class, rule_index);
        let rule = &mut list.rules[rule_index];
        let gains = labels.compute_gains(rule.class);
        let objective = RuleObjective::new(&self.binned, &affected_rows, &gains, self.term_cost);
        optimize(&objective, &mut rule.conditions);
        let coverages = rule.conditions.iter().map(|condition| &*condition.coverage);
        rule.coverage = Rc::new(intersect_all(&labels.all_rows, coverages));
    }

    /// Reoptimizes the conditions of the rule at `rule_index` on their current features.
    fn refit_rule(&self, list: &mut DecisionList, rule_index: usize) {
        self.update_rule(list, rule_index, |objective, conditions| {
            objective.refit_conditions(conditions)
        });
    }

    /// Fits the rule at `rule_index` from a warm start with `positive_gain_factor`, then refits a sample of the others.
    fn perturb_rule(&mut self, list: &mut DecisionList, rule_index: usize, positive_gain_factor: f32) {
        self.update_rule(list, rule_index, |objective, conditions| {
            objective.fit_with_warm_start(conditions, positive_gain_factor);
        });
        let other_indices = (0..list.rules.len()).filter(|&index| index != rule_index).collect();
        for index in self.rng.sample_without_replacement(other_indices, MAX_REFITTED_RULES) {
            self.refit_rule(list, index);
        }
    }

    /// Draws a misclassified row with probability proportional to its weight. Returns `None` if there is none.
    fn sample_misclassified_row(&mut self, list: &DecisionList) -> Option<usize> {
        let correct_rows = self
            .binned_labels
            .find_correct_rows(&list.to_coverages(), list.default_class);
        let may_have_rule = |&row: &usize| {
            self.training_set
                .explained_class
                .is_none_or(|class| class == self.binned_labels.labels[row])
        };
        let rows: Vec<usize> = correct_rows.zeroes().filter(may_have_rule).collect();
        if rows.is_empty() {
            return None;
        }
        let weights: Vec<f32> = rows
            .iter()
            .map(|&row| self.training_set.class_weights[usize::from(self.binned_labels.labels[row])])
            .collect();
        Some(rows[self.rng.sample_weighted_index(&weights)])
    }

    /// Draws conditions on random features that all cover `seed_row`.
    fn sample_initial_conditions(&mut self, seed_row: usize) -> Vec<BinCondition> {
        let condition_count = self.rng.sample_uniform_index(MAX_INITIAL_CONDITIONS + 1);
        let all_features = Vec::from_iter(0..self.binned.feature_count());
        let mut conditions = Vec::new();
        for feature in self.rng.sample_without_replacement(all_features, condition_count) {
            let lower_margin = self.sample_margin();
            let upper_margin = self.sample_margin();
            conditions.push(BinCondition::from_row(
                &self.binned,
                feature,
                seed_row,
                lower_margin,
                upper_margin,
            ));
        }
        conditions
    }

    fn sample_margin(&mut self) -> usize {
        MIN_INITIAL_MARGIN
            + self
                .rng
                .sample_uniform_index(MAX_INITIAL_MARGIN - MIN_INITIAL_MARGIN + 1)
    }

    /// Inserts and fits a rule around a misclassified row, if there is one.
    fn insert_rule(&mut self, list: &mut DecisionList) {
        let Some(seed_row) = self.sample_misclassified_row(list) else {
            return;
        };
        // The new rule must precede the first rule that covers the seed row.
        let covering_index = list.rules.iter().position(|rule| rule.coverage.contains(seed_row));
        let max_index = covering_index.unwrap_or(list.rules.len());
        let rule_index = if self.rng.sample_uniform() < MAX_INDEX_PROBABILITY {
            max_index
        } else {
            self.rng.sample_uniform_index(max_index + 1)
        };
        let rule = Rule {
            class: self.binned_labels.labels[seed_row],
            conditions: self.sample_initial_conditions(seed_row),
            coverage: Rc::new(self.binned_labels.all_rows.clone()),
        };
        list.rules.insert(rule_index, rule);
        let log_gain_factor = self.rng.sample_uniform_range(0.0, MAX_INSERT_LOG_GAIN_FACTOR);
        self.perturb_rule(list, rule_index, libm::exp(log_gain_factor) as f32);
    }

    /// Applies a random move to `list` that leaves at most `max_rule_count` rules.
    fn propose_move(&mut self, mut list: DecisionList, max_rule_count: usize) -> DecisionList {
        let rule_count = list.rules.len();
        let move_sample = self.rng.sample_uniform();
        if rule_count < max_rule_count && (rule_count == 0 || move_sample < INSERT_CUMULATIVE_PROBABILITY) {
            self.insert_rule(&mut list);
            return self.evaluate_list(list);
        }
        let rule_index = self.rng.sample_uniform_index(rule_count);
        if move_sample < REPLACE_CUMULATIVE_PROBABILITY {
            // Tournament selection: of two rules, remove the one whose removal costs less.
            let other_index = self.rng.sample_uniform_index(rule_count);
            list = self
                .remove_rule(&list, rule_index)
                .min_by_cost(self.remove_rule(&list, other_index));
            self.insert_rule(&mut list);
        } else if move_sample < CHANGE_DEFAULT_CUMULATIVE_PROBABILITY {
            let rule = list.rules.remove(rule_index);
            if self.training_set.explained_class.is_none() {
                list.default_class = rule.class;
            }
            self.insert_rule(&mut list);
        } else if move_sample < REORDER_CUMULATIVE_PROBABILITY {
            let rule = list.rules.remove(rule_index);
            let new_index = self.rng.sample_uniform_index(rule_count);
            list.rules.insert(new_index, rule);
            self.perturb_rule(&mut list, new_index, 1.0);
        } else {
            let conditions = &mut list.rules[rule_index].conditions;
            conditions.remove(self.rng.sample_uniform_index(conditions.len()));
            let log_gain_factor = self
                .rng
                .sample_uniform_range(-MAX_REFIT_LOG_GAIN_FACTOR, MAX_REFIT_LOG_GAIN_FACTOR);
            self.perturb_rule(&mut list, rule_index, libm::exp(log_gain_factor) as f32);
        }
        self.evaluate_list(list)
    }

    /// Returns an evaluated copy of `list` without the rule at `rule_index`.
    fn remove_rule(&self, list: &DecisionList, rule_index: usize) -> DecisionList {
        let mut shorter_list = list.clone();
        shorter_list.rules.remove(rule_index);
        self.evaluate_list(shorter_list)
    }

    /// Removes the unreachable rules of `list` and updates its cost.
    fn evaluate_list(&self, mut list: DecisionList) -> DecisionList {
        if self.training_set.explained_class.is_some() {
            list.rules.retain(|rule| !rule.conditions.is_empty());
        }
        list.remove_unreachable_rules();
        let correct_rows = self
            .binned_labels
            .find_correct_rows(&list.to_coverages(), list.default_class);
        let errors = self.binned_labels.compute_weighted_errors(&correct_rows);
        list.cost = errors + self.term_cost * list.compute_complexity();
        list
    }

    /// Returns the list with the lowest cost in `move_count` moves from `initial`. The rule count never increases.
    pub(super) fn anneal_list(&mut self, initial: DecisionList, move_count: usize) -> DecisionList {
        let max_rule_count = initial.rules.len();
        if max_rule_count == 0 {
            return self.evaluate_list(initial);
        }
        let mut current = initial.clone();
        let mut best = initial;
        for step in 0..move_count {
            let proposal = self.propose_move(current.clone(), max_rule_count);
            if self.has_fixed_size && proposal.rules.len() < max_rule_count {
                continue;
            }
            // Metropolis criterion: the accepted cost increase is exponentially distributed.
            let temperature = INITIAL_TEMPERATURE * self.term_cost * (1.0 - step as f32 / move_count as f32);
            let exponential_sample = (-libm::logf(1.0 - self.rng.sample_uniform() as f32)).min(MAX_COST_INCREASE);
            if proposal.cost <= current.cost + temperature * exponential_sample {
                current = proposal;
                if current.cost < best.cost {
                    best = current.clone();
                }
            }
        }
        for rule_index in 0..best.rules.len() {
            self.refit_rule(&mut best, rule_index);
        }
        self.evaluate_list(best)
    }

    fn compute_node_coverage(&self, node: &Node) -> FixedBitSet {
        bitset_from_fn(self.batch.row_count, |row| node.covers_row(&self.batch, row))
    }

    /// Refines the thresholds of each of `nodes` in order, on the original rows.
    fn refine_nodes(&self, nodes: &mut [Node], default_class: u16) {
        let z_threshold = if self.is_jittered { JITTER_Z_THRESHOLD } else { 0.0 };
        let mut covered_rows: Vec<FixedBitSet> = nodes.iter().map(|node| self.compute_node_coverage(node)).collect();
        for index in 0..nodes.len() {
            let coverages: Vec<RuleCoverage> = nodes
                .iter()
                .zip(&covered_rows)
                .map(|(node, rows)| RuleCoverage {
                    class: node.class,
                    rows,
                })
                .collect();
            let affected_rows = self.batch_labels.find_affected_rows(&coverages, default_class, index);
            let gains = self.batch_labels.compute_gains(nodes[index].class);
            refine_thresholds(&mut nodes[index], &self.batch, &affected_rows, &gains, z_threshold);
            covered_rows[index] = self.compute_node_coverage(&nodes[index]);
        }
    }
}

impl Optimizer for Annealer {
    type State = DecisionList;

    const RELATIVE_TOLERANCE: f32 = 0.002;

    /// Without a warm start, the class of highest weight is the default class; annealing may change it.
    fn init_state(&mut self) -> DecisionList {
        let rule_set = self
            .initial_rules
            .take()
            .unwrap_or_else(|| self.training_set.create_empty_rule_set());
        self.set_term_cost(self.convert_from_rule_set(&rule_set), self.term_cost)
    }

    fn add_node(&mut self, list: &DecisionList, _shape: Shape) -> DecisionList {
        if self.training_set.explained_class.is_some()
            && !self.has_fixed_size
            && list.rules.len() >= MAX_EXPLAINING_RULES
        {
            return list.clone();
        }
        let candidates = (0..INSERTION_TRIALS).map(|_| {
            let mut candidate = list.clone();
            self.insert_rule(&mut candidate);
            self.evaluate_list(candidate)
        });
        candidates
            .filter(|candidate| candidate.rules.len() > list.rules.len())
            .reduce(DecisionList::min_by_cost)
            .unwrap_or_else(|| list.clone())
    }

    fn retrain_and_prune(&mut self, list: DecisionList) -> DecisionList {
        self.anneal_list(list, MOVES_PER_ROUND)
    }

    /// Anneals, then removes each rule that does not reduce the cost, unless the node count is fixed.
    fn fine_tune(&mut self, list: DecisionList) -> DecisionList {
        let move_count = (FINE_TUNE_MOVES_PER_RULE * list.rules.len()).min(MAX_FINE_TUNE_MOVES);
        let mut list = self.anneal_list(list, move_count);
        if !self.has_fixed_size {
            for rule_index in (0..list.rules.len()).rev() {
                list = self.remove_rule(&list, rule_index).min_by_cost(list);
            }
        }
        list
    }

    fn count_nodes(&self, list: &DecisionList) -> usize {
        list.rules.len()
    }

    fn compute_cost(&self, list: &DecisionList) -> f32 {
        list.cost
    }

    fn to_rule_set(&self, list: &DecisionList) -> RuleSet {
        let mut nodes: Vec<Node> = list
            .rules
            .iter()
            .map(|rule| Node::from_crisp_terms(rule.class, convert_to_terms(&self.binned, &rule.conditions)))
            .collect();
        let mut default_class = list.default_class;
        self.refine_nodes(&mut nodes, default_class);
        if self.training_set.explained_class.is_some() {
            nodes.retain(|node| !node.terms.is_empty());
        }
        // Refinement can remove all terms of a node, which then acts as the default rule.
        if let Some(index) = nodes.iter().position(|node| node.terms.is_empty()) {
            default_class = nodes[index].class;
            nodes.truncate(index);
        }
        RuleSet::from_decision_list(nodes, default_class)
    }
}
