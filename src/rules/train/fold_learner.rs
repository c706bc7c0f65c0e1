//! Grows the networks of one cross-validation fold.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::crisp::{COST_FACTORS, CostPath, uses_jitter};
use super::growth::{NetworkLearner, NetworkSnapshot};
use super::optimizer::RestartParams;
use super::training_set::TrainingSet;
use crate::dataset::Dataset;
use crate::math::random::Seed;
use crate::math::{Learner, argmax};

use crate::rules::model::RuleSet;
use crate::rules::settings::RuleParams;

/// The path is followed at least down to about the default cost, since a higher one may allow no rule.
const MAX_STOPPING_COST_FACTOR: f32 = 1.2;
/// From there, it ends after this many costs without a better test score.
const EARLY_STOPPING_STEPS: usize = 2;
/// It also ends at a list that has more than [`MIN_TERM_LIMIT`] terms, and fewer than this many rows for each.
const MIN_ROWS_PER_TERM: usize = 70;
const MIN_TERM_LIMIT: usize = 40;
/// The accuracy that each further term must gain. Beyond that, a longer list is not worth reading.
pub const MIN_GAIN_PER_TERM: f64 = 0.0002;

/// The rows and the settings of one growth.
#[derive(Serialize, Deserialize)]
pub struct FoldParams {
    training_rows: Vec<usize>,
    /// They decide only when a regularization path ends.
    test_rows: Vec<usize>,
    restart: RestartParams,
    seed: Seed,
}

impl FoldParams {
    /// Returns the number of restarts in each fold of `data`. Where jitter applies, a path is grown with and without it.
    pub fn count_restarts(data: &Dataset, params: &RuleParams) -> usize {
        1 + usize::from(params.has_tuned_term_cost() && uses_jitter(0, data, data.row_count()))
    }

    /// `training_rows` must be labeled and must not be empty.
    pub fn new(
        training_rows: &[usize],
        test_rows: &[usize],
        params: &RuleParams,
        restart_index: usize,
        seed: Seed,
    ) -> Self {
        Self {
            training_rows: training_rows.to_vec(),
            test_rows: test_rows.to_vec(),
            restart: RestartParams {
                keep_path: true,
                ..RestartParams::new(params, restart_index, seed)
            },
            seed,
        }
    }
}

/// The networks of one growth.
#[derive(Serialize, Deserialize)]
pub struct FoldNetworks {
    /// The networks from which validation selects, smallest first. An index has the same meaning in every fold.
    pub candidates: Vec<NetworkSnapshot>,
    /// The network after each round of growth; empty if those are `candidates`.
    pub rounds: Vec<NetworkSnapshot>,
}

enum Growth {
    Path(Box<CostPath>),
    Rounds(NetworkLearner),
}

/// The [`Learner`] of one growth in one fold.
pub struct FoldLearner {
    data: Arc<Dataset>,
    params: FoldParams,
    training_set: Arc<TrainingSet>,
    growth: Growth,
    candidates: Vec<NetworkSnapshot>,
    /// The test accuracy of each of `candidates`, less [`MIN_GAIN_PER_TERM`] for each term.
    test_scores: Vec<f64>,
}

impl Learner for FoldLearner {
    const NAME: &'static str = "fold";
    type Data = Dataset;
    type Params = FoldParams;
    type Model = FoldNetworks;

    fn new(data: Arc<Dataset>, params: FoldParams) -> Self {
        let rule_params = &params.restart.params;
        let training_set = TrainingSet::new(&data, &params.training_rows, rule_params, params.seed);
        let training_set = Arc::new(training_set.expect("`training_rows` has a labeled row"));
        let growth = if rule_params.has_tuned_term_cost() {
            Growth::Path(Box::new(CostPath::new(training_set.clone(), &params.restart)))
        } else {
            Growth::Rounds(NetworkLearner::new(training_set.clone(), params.restart.clone()))
        };
        let has_free_size = rule_params.has_free_size();
        let mut learner = Self {
            data,
            params,
            training_set,
            growth,
            candidates: Vec::new(),
            test_scores: Vec::new(),
        };
        if has_free_size {
            learner.add_candidate(learner.training_set.create_empty_rule_set());
        }
        learner
    }

    fn step(&mut self) -> f32 {
        let path = match &mut self.growth {
            Growth::Path(path) => path,
            Growth::Rounds(learner) => return learner.step(),
        };
        // The first candidate has no rules.
        let step_count = self.candidates.len();
        let cost_factor = COST_FACTORS[step_count - 1];
        let rule_set = path.fit_next_list(cost_factor);
        self.add_candidate(rule_set);
        if cost_factor <= MAX_STOPPING_COST_FACTOR && self.should_stop_early() {
            return 1.0;
        }
        step_count as f32 / COST_FACTORS.len() as f32
    }

    fn format_state(&self) -> Option<String> {
        match &self.growth {
            Growth::Path(_) => Some(self.training_set.format_rule_set(&self.candidates.last()?.rule_set)),
            Growth::Rounds(learner) => learner.format_state(),
        }
    }

    fn finish(mut self) -> FoldNetworks {
        let mut rounds = Vec::new();
        if let Growth::Rounds(learner) = self.growth {
            let result = learner.finish();
            self.candidates.push(result.selected);
            rounds = result.path;
        }
        FoldNetworks {
            candidates: self.candidates,
            rounds,
        }
    }
}

impl FoldLearner {
    fn should_stop_early(&self) -> bool {
        let last_index = self.candidates.len() - 1;
        let term_limit = (self.training_set.row_count() / MIN_ROWS_PER_TERM).max(MIN_TERM_LIMIT);
        let is_too_long = self.candidates[last_index].rule_set.term_count() > term_limit;
        is_too_long || last_index - argmax(&self.test_scores) >= EARLY_STOPPING_STEPS
    }

    fn add_candidate(&mut self, rule_set: RuleSet) {
        let training_set = &self.training_set;
        let test_accuracy = training_set.score_rows(&rule_set, &self.data, &self.params.test_rows);
        self.test_scores
            .push(test_accuracy - MIN_GAIN_PER_TERM * rule_set.term_count() as f64);
        let training_rows = Vec::from_iter(0..training_set.row_count());
        self.candidates.push(NetworkSnapshot {
            accuracy: training_set.score_rows(&rule_set, &training_set.data, &training_rows),
            rule_set,
            cost: 0.0,
            tried_shapes: Vec::new(),
        });
    }
}
