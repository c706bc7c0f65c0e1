//! Chooses the hyperparameters and the seed of each run.

use super::data::FilterData;
use super::lvq_run::LvqParams;
use super::settings::FilterParams;
use super::subsample::SubsampleParams;
use super::subspace::SubspaceKind;
use crate::math::find_weighted_quantile;
use crate::math::random::Seed;

/// Largest number of labeled rows for which [`SMALL_TABLE_RUN_COUNT`] applies.
const MAX_SMALL_TABLE_ROWS: usize = 3000;
/// Default run count of the `auto` preset for a small table.
const SMALL_TABLE_RUN_COUNT: usize = 100;
/// Default run count for a larger table, where cells contain more rows and the weights converge in fewer runs.
const LARGE_TABLE_RUN_COUNT: usize = 60;
/// With fewer runs, all belong to the search pass, because a final pass would discard too many of them.
const MIN_RUNS_FOR_TWO_PASSES: usize = 20;
/// The search pass gets about one in this many runs.
const SEARCH_RUN_DIVISOR: usize = 4;

/// Prototypes for each class at the lower end of the search range.
const MIN_PROTOTYPES_PER_CLASS: f64 = 2.0;
/// Labeled rows for each prototype that the upper end of the search range must leave.
const MIN_ROWS_PER_PROTOTYPE: f64 = 3.0;
/// The upper end is also limited to this factor times the effective dimension times the square root of the row count,
/// because small cells only add variance in one or two dimensions.
const PROTOTYPE_FACTOR_PER_DIMENSION: f64 = 5.0;
/// The effective dimension is the feature count, limited to this value.
const MAX_EFFECTIVE_DIMENSION: usize = 4;
/// Absolute limit on the upper end of the search range.
const MAX_SEARCH_PROTOTYPES: f64 = 3000.0;

/// Constant term of the softmax temperature with which configurations are selected for the final pass.
const BASE_TEMPERATURE: f32 = 0.01;
/// Divided by the square root of the row count and added to the temperature, since scores from few rows are noisy.
const TEMPERATURE_NOISE_SCALE: f32 = 0.3;

/// Returns the runs of the `paper` preset, which differ only in their seeds.
pub(super) fn plan_paper_runs(params: &FilterParams, seed: Seed) -> Vec<LvqParams> {
    let paper_params = params.to_paper_params();
    (0..paper_params.run_count)
        .map(|run| LvqParams {
            prototype_count: paper_params.prototype_count,
            epoch_count: paper_params.epoch_count,
            learning_rate: paper_params.learning_rate,
            seed: seed.derive_indexed(run),
        })
        .collect()
}

/// Returns the tasks of the search pass, one run each. They cycle through the subspace kinds with log-spaced prototype
/// counts, and share one validation split so that their scores are comparable.
pub(super) fn plan_search_runs(params: &FilterParams, data: &FilterData, seed: Seed) -> Vec<SubsampleParams> {
    let total_run_count = resolve_run_count(params, data);
    let run_count = if total_run_count < MIN_RUNS_FOR_TWO_PASSES {
        total_run_count
    } else {
        total_run_count
            .div_ceil(SEARCH_RUN_DIVISOR)
            .next_multiple_of(SubspaceKind::ALL.len())
    };
    (0..run_count)
        .map(|run| {
            let fraction = (run as f64 + 0.5) / run_count as f64;
            SubsampleParams {
                subspace: SubspaceKind::ALL[run % SubspaceKind::ALL.len()],
                prototype_count: params
                    .prototype_count
                    .unwrap_or_else(|| interpolate_prototype_count(data, fraction)),
                epoch_count: params.epoch_count,
                learning_rate: params.learning_rate,
                trains_both_halves: false,
                split_seed: seed.derive_named("cut"),
                seed: seed.derive_indexed(run),
            }
        })
        .collect()
}

/// Returns the tasks of the final pass, up to two runs each, by systematic resampling of `search_tasks` with the softmax
/// of their `validation_scores`.
pub(super) fn plan_final_runs(
    params: &FilterParams,
    data: &FilterData,
    search_tasks: &[SubsampleParams],
    validation_scores: &[f32],
    seed: Seed,
) -> Vec<SubsampleParams> {
    let temperature = BASE_TEMPERATURE + TEMPERATURE_NOISE_SCALE / (data.labeled_rows.len() as f32).sqrt();
    let best_score = validation_scores.iter().copied().fold(f32::MIN, f32::max);
    let selection_weights: Vec<f32> = validation_scores
        .iter()
        .map(|score| libm::expf((score - best_score) / temperature))
        .collect();

    let run_count = resolve_run_count(params, data) - search_tasks.len();
    let task_count = run_count.div_ceil(2);
    (0..task_count)
        .map(|task| {
            let quantile = (task as f64 + 0.5) / task_count as f64;
            SubsampleParams {
                trains_both_halves: 2 * task + 1 < run_count,
                split_seed: seed.derive_named("cut").derive_indexed(task),
                seed: seed.derive_indexed(task),
                ..search_tasks[find_weighted_quantile(&selection_weights, quantile)]
            }
        })
        .collect()
}

/// Returns the run count of both passes of the `auto` preset together.
fn resolve_run_count(params: &FilterParams, data: &FilterData) -> usize {
    match params.run_count {
        Some(run_count) => run_count,
        None if data.labeled_rows.len() <= MAX_SMALL_TABLE_ROWS => SMALL_TABLE_RUN_COUNT,
        None => LARGE_TABLE_RUN_COUNT,
    }
}

/// Returns the prototype count at `fraction` (0 to 1) of the search range, on a logarithmic scale.
fn interpolate_prototype_count(data: &FilterData, fraction: f64) -> usize {
    let row_count = data.labeled_rows.len() as f64;
    let effective_dimension = data.features.column_count().min(MAX_EFFECTIVE_DIMENSION) as f64;
    let min_count = MIN_PROTOTYPES_PER_CLASS * data.class_count as f64;
    let max_count = (row_count / MIN_ROWS_PER_PROTOTYPE)
        .min(PROTOTYPE_FACTOR_PER_DIMENSION * effective_dimension * row_count.sqrt())
        .min(MAX_SEARCH_PROTOTYPES)
        .max(min_count);
    (min_count * libm::pow(max_count / min_count, fraction)) as usize
}
