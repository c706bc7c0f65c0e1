//! Trains the ensemble of each preset and merges its runs into row weights.

use std::sync::Arc;

use super::boosting::CrossFittedTrees;
use super::data::FilterData;
use super::lvq_run::{LvqLearner, VoronoiAssignment};
use super::noise::{NoiseInputs, compute_anchor_purities, score_rows};
use super::planning::{plan_final_runs, plan_paper_runs, plan_search_runs};
use super::row_weights::RowWeights;
use super::settings::FilterParams;
use super::subsample::{SubsampleLearner, SubsampleParams, SubsampleResult};
use super::votes::VoteAccumulator;
use crate::dataset::{Dataset, Encoder, Originals};
use crate::error::Result;
use crate::math::random::Seed;
use crate::math::{Matrix, Pool};
use crate::preset::Preset;

/// Runs of the `paper` preset in one task, which [`LvqLearner`] interleaves.
const PAPER_RUNS_PER_TASK: usize = 2;
/// Inverse temperature of the softmax that turns validation scores into run weights.
const RUN_WEIGHT_INVERSE_TEMPERATURE: f32 = 10.0;
/// Upper bound on the logarithm of a run weight. Prevents overflow of the `f32` vote sums.
const MAX_LOG_RUN_WEIGHT: f32 = 40.0;

/// The stages of the `auto` preset, in execution order.
#[derive(Clone, Copy)]
enum Stage {
    /// Validates a range of LVQ configurations. Runs are weighted by validation score.
    Search,
    /// Repeats the best configurations. Runs are weighted equally.
    Final,
    /// Fits the boosted trees.
    Boosting,
    /// Fits the noise model and scores the rows.
    Noise,
}

impl Stage {
    const COUNT: usize = 4;

    fn slice_pool<P: Pool>(self, pool: &P) -> P {
        pool.slice_progress(self as usize, Self::COUNT)
    }
}

/// The merged output of the LVQ runs of one [`Stage`].
struct PassResult {
    /// Provisional weights.
    weights: Vec<f32>,
    /// Each row's leave-one-out class probabilities.
    probabilities: Matrix,
    /// One score for each run that has validation rows, in task order.
    validation_scores: Vec<f32>,
}

/// Computes the weight of every row of `dataset` and, under the `auto` preset, estimates its label noise.
///
/// After each task, `preview` receives a function that computes the weights from the runs merged so far.
///
/// # Errors
///
/// Returns the error of `pool` if training is aborted or fails.
pub async fn weigh(
    pool: &impl Pool,
    dataset: &Dataset,
    encoder: &Encoder,
    params: &FilterParams,
    seed: Seed,
    mut preview: impl FnMut(&dyn Fn() -> RowWeights),
) -> Result<RowWeights> {
    match params.preset {
        Preset::Paper => {
            let data = FilterData::new(encoder.encode(dataset), &dataset.labels, dataset.classes.len());
            fit_paper_ensemble(pool, Arc::new(data), params, seed, &mut preview).await
        }
        Preset::Auto => {
            // A copy would confirm the label of its original.
            let originals = Originals::find(dataset);
            let data = if originals.rows.len() == dataset.row_count() {
                FilterData::with_robust_features(dataset, encoder)
            } else {
                let dataset = dataset.select_rows(&originals.rows);
                FilterData::with_robust_features(&dataset, &Encoder::fit(&dataset))
            };
            fit_auto_ensemble(
                pool,
                Arc::new(data),
                &originals.index_of_row,
                params,
                seed,
                &mut preview,
            )
            .await
        }
    }
}

/// Averages equally weighted LVQ1 runs on all labeled rows.
async fn fit_paper_ensemble(
    pool: &impl Pool,
    data: Arc<FilterData>,
    params: &FilterParams,
    seed: Seed,
    preview: &mut impl FnMut(&dyn Fn() -> RowWeights),
) -> Result<RowWeights> {
    let runs = plan_paper_runs(params, seed);
    let tasks = runs.chunks(PAPER_RUNS_PER_TASK).map(Vec::from).collect();
    let mut votes = VoteAccumulator::new(data.clone(), Preset::Paper);
    pool.run::<LvqLearner>(data, tasks, |assignments: Vec<VoronoiAssignment>| {
        for assignment in &assignments {
            votes.add_run(&assignment.cell_of_row, 1.0);
        }
        preview(&|| votes.compute_weights());
    })
    .await?;
    Ok(votes.compute_weights())
}

/// Runs all stages on `data`. `source_of_row` maps each row of the result to its row of `data`.
async fn fit_auto_ensemble(
    pool: &impl Pool,
    mut data: Arc<FilterData>,
    source_of_row: &[usize],
    params: &FilterParams,
    seed: Seed,
    preview: &mut impl FnMut(&dyn Fn() -> RowWeights),
) -> Result<RowWeights> {
    let preview =
        &mut |compute_weights: &dyn Fn() -> RowWeights| preview(&|| compute_weights().select_rows(source_of_row));
    let search_tasks = plan_search_runs(params, &data, seed.derive_named("first pass"));
    let mut pass = run_pass(pool, Stage::Search, data.clone(), search_tasks.clone(), preview).await?;
    // The final pass discounts the labels that disagree with their cells, which would overstate the purities.
    let anchor_purities = compute_anchor_purities(&data, &pass.probabilities);

    let final_seed = seed.derive_named("second pass");
    let final_tasks = plan_final_runs(params, &data, &search_tasks, &pass.validation_scores, final_seed);
    if !final_tasks.is_empty() {
        data = Arc::new(Arc::unwrap_or_clone(data).with_sample_weights(&pass.weights));
        // Frees the search pass's probabilities before the final pass allocates its own.
        drop(pass);
        pass = run_pass(pool, Stage::Final, data.clone(), final_tasks, preview).await?;
    }
    let inputs = NoiseInputs {
        data: &data,
        lvq_probabilities: pass.probabilities,
        trees: CrossFittedTrees::fit(&Stage::Boosting.slice_pool(pool), &data, seed.derive_named("boosting")).await?,
        anchor_purities,
    };
    score_rows(
        &Stage::Noise.slice_pool(pool),
        &inputs,
        source_of_row,
        seed.derive_named("noise"),
    )
    .await
}

/// Trains `tasks` and merges their votes in task order.
async fn run_pass(
    pool: &impl Pool,
    stage: Stage,
    data: Arc<FilterData>,
    tasks: Vec<SubsampleParams>,
    preview: &mut impl FnMut(&dyn Fn() -> RowWeights),
) -> Result<PassResult> {
    let row_count = data.labels.len();
    let mut votes = VoteAccumulator::new(data.clone(), Preset::Auto);
    let mut validation_scores = Vec::new();
    stage
        .slice_pool(pool)
        .run::<SubsampleLearner>(data, tasks, |result: SubsampleResult| {
            if let Some(score) = result.validation_score {
                validation_scores.push(score);
            }
            let run_weight = match (stage, result.validation_score) {
                (Stage::Search, Some(score)) => compute_run_weight(score, validation_scores[0]),
                _ => 1.0,
            };
            for cell_of_row in result.cell_indices.chunks(row_count) {
                votes.add_run(cell_of_row, run_weight);
            }
            preview(&|| votes.compute_weights());
        })
        .await?;
    Ok(PassResult {
        weights: votes.compute_weights().weights,
        probabilities: votes.into_probabilities(),
        validation_scores,
    })
}

/// Returns the weight of a run with validation score `score`, relative to a run with `reference_score`. Without this
/// weighting, runs in uninformative subspaces would add noise to the votes of the others.
fn compute_run_weight(score: f32, reference_score: f32) -> f32 {
    libm::expf((RUN_WEIGHT_INVERSE_TEMPERATURE * (score - reference_score)).min(MAX_LOG_RUN_WEIGHT))
}
