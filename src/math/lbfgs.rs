//! L-BFGS from argmin, with a limit on objective evaluations.

use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

use super::simd::dot;

/// Number of correction pairs that L-BFGS stores.
const MEMORY_SIZE: usize = 8;
/// Runs of the solver, each from the best point so far. A line search can fail at a non-differentiable point.
const RUN_COUNT: usize = 3;
/// The objective is scaled so that the first gradient's norm is at most this value, which bounds the first step.
const MAX_INITIAL_GRADIENT_NORM: f32 = 0.3;
/// Evaluations over which the improvement is compared with the tolerances.
const CONVERGENCE_WINDOW: usize = 12;
/// Absolute part of the improvement below which the solver has converged.
const ABSOLUTE_TOLERANCE: f32 = 0.02;
/// Relative part of the improvement below which the solver has converged.
const RELATIVE_TOLERANCE: f32 = 3e-4;
/// Evaluations whose improvement is extrapolated to predict the final loss.
const EXTRAPOLATION_WINDOW: usize = 6;
/// Predicted improvement per remaining evaluation, as a fraction of the improvement in that window.
const EXTRAPOLATION_FACTOR: f32 = 0.1;

/// The loss at one point, and its gradient.
#[derive(Clone)]
pub struct Evaluation {
    pub loss: f32,
    pub gradient: Vec<f32>,
}

/// Conditions for stopping before convergence.
#[derive(Clone, Copy)]
pub struct StoppingCriteria {
    max_evaluations: usize,
    /// The solver stops if the extrapolated final loss is above this value.
    pub target_loss: f32,
}

impl StoppingCriteria {
    pub fn from_max_evaluations(max_evaluations: usize) -> Self {
        Self {
            max_evaluations,
            target_loss: f32::INFINITY,
        }
    }

    /// `loss_history` has the best loss after each evaluation so far.
    fn should_stop(self, loss_history: &[f32]) -> bool {
        let Some(&best_loss) = loss_history.last() else {
            return false;
        };
        let remaining_evaluations = self.max_evaluations.saturating_sub(loss_history.len());
        let compute_improvement = |window: usize| Some(loss_history.iter().nth_back(window)? - best_loss);
        let has_converged = compute_improvement(CONVERGENCE_WINDOW)
            .is_some_and(|improvement| improvement < ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * best_loss);
        let is_target_unreachable = compute_improvement(EXTRAPOLATION_WINDOW).is_some_and(|improvement| {
            best_loss - EXTRAPOLATION_FACTOR * improvement * remaining_evaluations as f32 > self.target_loss
        });
        remaining_evaluations == 0 || has_converged || is_target_unreachable
    }
}

/// The evaluated point with the lowest loss.
pub struct Solution {
    pub params: Vec<f32>,
    pub loss: f32,
}

/// Minimizes `objective` from `initial_params`.
pub fn run_lbfgs(
    initial_params: Vec<f32>,
    criteria: StoppingCriteria,
    objective: impl FnMut(&[f32]) -> Evaluation,
) -> Solution {
    let evaluator = RefCell::new(Evaluator {
        objective,
        criteria,
        scale: None,
        cache: None,
        best: Solution {
            params: initial_params,
            loss: f32::INFINITY,
        },
        loss_history: Vec::new(),
    });
    for _ in 0..RUN_COUNT {
        let start_params = evaluator.borrow().best.params.clone();
        let solver = LBFGS::new(MoreThuenteLineSearch::new(), MEMORY_SIZE);
        // The evaluator stops the run by returning an error, and it records the best point in either case.
        let _ = Executor::new(Problem(&evaluator), solver)
            .configure(|state| state.param(start_params))
            .ctrlc(false)
            .timer(false)
            .run();
    }
    evaluator.into_inner().best
}

/// Wraps the objective with scaling, caching and the stopping criteria.
struct Evaluator<F> {
    objective: F,
    criteria: StoppingCriteria,
    /// The factor on the loss and the gradient, set by the first evaluation.
    scale: Option<f32>,
    /// The last point and its scaled evaluation. argmin requests the loss and the gradient separately and repeatedly.
    cache: Option<(Vec<f32>, Evaluation)>,
    best: Solution,
    /// The best loss after each evaluation.
    loss_history: Vec<f32>,
}

impl<F: FnMut(&[f32]) -> Evaluation> Evaluator<F> {
    fn evaluate_scaled(&mut self, params: &[f32]) -> Result<Evaluation, Error> {
        if let Some((cached_params, evaluation)) = &self.cache
            && cached_params == params
        {
            return Ok(evaluation.clone());
        }
        if self.criteria.should_stop(&self.loss_history) {
            return Err(Error::msg("the stopping criteria are met"));
        }
        let mut evaluation = (self.objective)(params);
        if evaluation.loss < self.best.loss {
            self.best = Solution {
                params: params.to_vec(),
                loss: evaluation.loss,
            };
        }
        self.loss_history.push(self.best.loss);
        let gradient_norm = dot(&evaluation.gradient, &evaluation.gradient).sqrt();
        if !(evaluation.loss + gradient_norm).is_finite() {
            return Err(Error::msg("the loss or the gradient norm is not finite"));
        }
        let scale = *self
            .scale
            .get_or_insert(MAX_INITIAL_GRADIENT_NORM / gradient_norm.max(MAX_INITIAL_GRADIENT_NORM));
        evaluation.loss *= scale;
        for derivative in &mut evaluation.gradient {
            *derivative *= scale;
        }
        self.cache = Some((params.to_vec(), evaluation.clone()));
        Ok(evaluation)
    }
}

/// Adapts an [`Evaluator`] to argmin's traits, which take `&self`.
struct Problem<'a, F>(&'a RefCell<Evaluator<F>>);

impl<F: FnMut(&[f32]) -> Evaluation> CostFunction for Problem<'_, F> {
    type Param = Vec<f32>;
    type Output = f32;

    fn cost(&self, params: &Vec<f32>) -> Result<f32, Error> {
        Ok(self.0.borrow_mut().evaluate_scaled(params)?.loss)
    }
}

impl<F: FnMut(&[f32]) -> Evaluation> Gradient for Problem<'_, F> {
    type Param = Vec<f32>;
    type Gradient = Vec<f32>;

    fn gradient(&self, params: &Vec<f32>) -> Result<Vec<f32>, Error> {
        Ok(self.0.borrow_mut().evaluate_scaled(params)?.gradient)
    }
}
