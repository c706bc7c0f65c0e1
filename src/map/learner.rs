//! SOM training: initialization in the principal plane or at random rows, iterations with an exponentially decaying neighborhood
//! radius, and a final BMU assignment of all rows.

use std::sync::Arc;

use super::batch::BatchAccumulator;
use super::lattice::Lattice;
use super::online::train_online;
use super::settings::{SomAlgorithm, SomInit, SomParams};
use super::som::Som;
use crate::error::{Error, Result};
use crate::math::random::Rng;
use crate::math::simd::compute_squared_distance;
use crate::math::{Learner, Matrix, Pca2d, Pool, find_true_indices, gather};
use crate::neighbors::{Codebook, QuantizedMatrix, find_nearest_quantized, find_two_nearest};

/// The decay of the neighborhood radius. A smaller radius lowers the quantization error but raises the topographic
/// error.
struct RadiusSchedule {
    iteration_count: usize,
    /// The initial radius as a fraction of the longer side of the lattice.
    initial_radius_fraction: f32,
    /// The radius in the last iteration, in cells.
    final_radius: f32,
}

/// The schedule of [`SomAlgorithm::Batch`].
const BATCH_SCHEDULE: RadiusSchedule = RadiusSchedule {
    iteration_count: 24,
    initial_radius_fraction: 1.0 / 12.0,
    final_radius: 0.705,
};
/// The schedule of [`SomAlgorithm::Online`].
const ONLINE_SCHEDULE: RadiusSchedule = RadiusSchedule {
    iteration_count: 100,
    initial_radius_fraction: 1.0 / 6.0,
    final_radius: 0.6,
};
/// The minimum initial radius, in cells.
const MIN_INITIAL_RADIUS: f32 = 1.2;
/// Larger training sets are subsampled to this size.
const MAX_TRAINING_ROWS: usize = 1_000_000;

/// Batch size per unit at radius 1. It is divided by the squared radius, because a wide neighborhood averages over the
/// rows of many units.
const BATCH_ROWS_PER_UNIT: f32 = 2.3;
/// Batch size per unit in the last iteration, which determines the final codebook.
const FINAL_BATCH_ROWS_PER_UNIT: f32 = 60.0;
/// The minimum batch size, if the training set has that many rows.
const MIN_BATCH_SIZE: usize = 300;

/// The number of online epochs, before the bounds on the step count apply.
const ONLINE_EPOCH_COUNT: usize = 10;
/// The minimum number of online steps per unit.
const MIN_ONLINE_STEPS_PER_UNIT: usize = 30;
/// The maximum number of online steps per unit, as Kohonen recommends.
const MAX_ONLINE_STEPS_PER_UNIT: usize = 500;
/// The maximum total number of online steps.
const MAX_ONLINE_STEPS: usize = 2_000_000;
/// The maximum number of online steps times the unit count, which bounds the time for a very large map.
const MAX_ONLINE_UNIT_VISITS: usize = 1_200_000_000;
/// The amount by which the online learning rate decays, linearly, from the first iteration to the last.
const LEARNING_RATE_DECAY: f32 = 0.5;
/// The online learning rate in the last iteration.
const FINAL_LEARNING_RATE: f32 = 0.01;

/// Rows per step of the final BMU assignment.
const ASSIGNMENT_BATCH_SIZE: usize = 32_768;
/// Bounds the progress of an incomplete learner, so that rounding cannot signal completion.
const MAX_INCOMPLETE_PROGRESS: f32 = 0.999;

/// Fits one SOM for each of the one or two `training_masks`, which select rows of `points`. All maps have the same initialization, so
/// they are comparable.
///
/// # Errors
///
/// [`Error::NoRowsKept`] if a mask selects no row, or any error of `pool`.
pub async fn fit_maps(
    pool: &impl Pool,
    points: Arc<Matrix>,
    pca: &Pca2d,
    params: &SomParams,
    mut training_masks: Vec<Vec<bool>>,
) -> Result<Vec<Som>> {
    if training_masks.iter().any(|mask| !mask.contains(&true)) {
        return Err(Error::NoRowsKept);
    }
    let map_count = training_masks.len();
    // Equal masks give equal maps.
    training_masks.dedup();
    let task_params = training_masks
        .into_iter()
        .map(|mask| (params.clone(), pca.clone(), mask))
        .collect();
    let mut maps = pool.fit_all::<SomLearner>(points, task_params).await?;
    if maps.len() < map_count {
        maps.push(maps[0].clone());
    }
    Ok(maps)
}

/// Trains one SOM.
pub struct SomLearner {
    points: Arc<Matrix>,
    quantized_points: QuantizedMatrix,
    params: SomParams,
    is_training_row: Vec<bool>,
    /// The indices of the training rows, in random order.
    shuffled_rows: Vec<usize>,
    /// The index in `shuffled_rows` at which the next batch starts.
    batch_start: usize,
    rng: Rng,
    /// The current weight vector of each unit.
    pub codebook: Matrix,
    completed_iterations: usize,
    /// The first and second BMU of each row. Filled in batches after the last iteration.
    bmu_pairs: Vec<[u16; 2]>,
}

impl Learner for SomLearner {
    const NAME: &'static str = "map";
    type Data = Matrix;
    /// The hyperparameters, the PCA for the initialization, and the mask of the training rows.
    type Params = (SomParams, Pca2d, Vec<bool>);
    type Model = Som;

    fn new(points: Arc<Matrix>, (params, pca, is_training_row): Self::Params) -> Self {
        let mut rng = params.seed.to_rng();
        let training_rows = find_true_indices(is_training_row.iter().copied());
        let shuffled_rows = rng.sample_without_replacement(training_rows, MAX_TRAINING_ROWS);
        let codebook = match params.init {
            SomInit::Pca => init_codebook(&params.lattice, &pca),
            SomInit::Random => points.select_rows((0..params.lattice.unit_count()).map(|_| rng.choose(&shuffled_rows))),
        };
        let quantized_points = QuantizedMatrix::new(&points);
        Self {
            points,
            quantized_points,
            params,
            is_training_row,
            shuffled_rows,
            batch_start: 0,
            rng,
            codebook,
            completed_iterations: 0,
            bmu_pairs: Vec::new(),
        }
    }

    fn step(&mut self) -> f32 {
        let iteration_count = self.iteration_count();
        let row_count = self.points.row_count();
        if self.completed_iterations < iteration_count {
            let progress = self.compute_progress(self.completed_iterations);
            match self.params.algorithm {
                SomAlgorithm::Batch => self.run_batch_iteration(progress),
                SomAlgorithm::Online => self.run_online_iteration(progress),
            }
            self.completed_iterations += 1;
        } else {
            let batch: Vec<usize> = (self.bmu_pairs.len()..row_count).take(ASSIGNMENT_BATCH_SIZE).collect();
            let bmu_pairs = find_two_nearest(&self.codebook, &self.quantized_points, &batch);
            self.bmu_pairs.extend(bmu_pairs);
        }
        if self.bmu_pairs.len() == row_count {
            return 1.0;
        }
        let training_progress = self.completed_iterations as f32 / iteration_count as f32;
        let assignment_progress = self.bmu_pairs.len() as f32 / row_count as f32;
        (0.5 * (training_progress + assignment_progress)).min(MAX_INCOMPLETE_PROGRESS)
    }

    fn finish(self) -> Som {
        let lattice = self.params.lattice;
        let training_rows = find_true_indices(self.is_training_row.iter().copied());
        let (quantization_error, topographic_error) =
            self.summarize_errors(&training_rows, &gather(&self.bmu_pairs, &training_rows));
        Som {
            lattice,
            codebook: self.codebook,
            bmu_of_row: self.bmu_pairs.iter().map(|&[bmu, _]| bmu).collect(),
            is_training_row: self.is_training_row,
            quantization_error,
            topographic_error,
        }
    }
}

impl SomLearner {
    /// The number of training iterations that have run.
    pub fn completed_iterations(&self) -> usize {
        self.completed_iterations
    }

    /// The total number of training iterations.
    pub fn iteration_count(&self) -> usize {
        let epoch_count = self
            .params
            .epoch_count
            .filter(|_| self.params.algorithm == SomAlgorithm::Batch);
        epoch_count.unwrap_or(self.schedule().iteration_count)
    }

    /// The hyperparameters.
    pub(crate) fn params(&self) -> &SomParams {
        &self.params
    }

    /// Returns the position of `iteration` in the schedules, from 0 (first iteration) to 1 (last iteration).
    pub fn compute_progress(&self, iteration: usize) -> f32 {
        iteration as f32 / (self.iteration_count() - 1).max(1) as f32
    }

    /// Returns the online learning rate at `progress`.
    pub fn compute_learning_rate(&self, progress: f32) -> f32 {
        let factor = self
            .params
            .learning_rate
            .map_or(1.0, |rate| rate / (LEARNING_RATE_DECAY + FINAL_LEARNING_RATE));
        factor * (LEARNING_RATE_DECAY * (1.0 - progress) + FINAL_LEARNING_RATE)
    }

    /// Returns the quantization error and the topographic error of the current codebook on `rows`.
    pub fn compute_errors(&self, rows: &[usize]) -> (f64, f64) {
        self.summarize_errors(rows, &find_two_nearest(&self.codebook, &self.quantized_points, rows))
    }

    /// `bmu_pairs` has the first and the second BMU of each of `rows`.
    fn summarize_errors(&self, rows: &[usize], bmu_pairs: &[[u16; 2]]) -> (f64, f64) {
        let lattice = self.params.lattice;
        let mut total_distance = 0.0;
        let mut topographic_error_count = 0_usize;
        for (&row, bmu_pair) in rows.iter().zip(bmu_pairs) {
            let [bmu, second_bmu] = bmu_pair.map(usize::from);
            total_distance += f64::from(compute_squared_distance(self.points.row(row), self.codebook.row(bmu)).sqrt());
            if lattice.unit_count() > 1 && !lattice.are_adjacent(bmu, second_bmu) {
                topographic_error_count += 1;
            }
        }
        (
            total_distance / rows.len() as f64,
            topographic_error_count as f64 / rows.len() as f64,
        )
    }

    /// Returns the neighborhood radius, in cells, at `progress` from 0 (first iteration) to 1 (last iteration).
    pub fn compute_radius(&self, progress: f32) -> f32 {
        let schedule = self.schedule();
        let longer_side = self.params.lattice.width.max(self.params.lattice.height);
        let default_radius = (schedule.initial_radius_fraction * longer_side as f32).max(MIN_INITIAL_RADIUS);
        let initial_radius = self.params.radius.unwrap_or(default_radius);
        initial_radius * libm::powf(schedule.final_radius.min(initial_radius) / initial_radius, progress)
    }

    fn schedule(&self) -> RadiusSchedule {
        match self.params.algorithm {
            SomAlgorithm::Batch => BATCH_SCHEDULE,
            SomAlgorithm::Online => ONLINE_SCHEDULE,
        }
    }

    fn run_batch_iteration(&mut self, progress: f32) {
        let lattice = self.params.lattice;
        let radius = self.compute_radius(progress);
        let rows_per_unit = if progress < 1.0 && self.params.epoch_count.is_none() {
            BATCH_ROWS_PER_UNIT / (radius * radius)
        } else {
            FINAL_BATCH_ROWS_PER_UNIT
        };
        let target_size = (rows_per_unit * lattice.unit_count() as f32) as usize;
        let batch = self.take_batch(target_size.max(MIN_BATCH_SIZE).min(self.shuffled_rows.len()));
        let bmus = find_nearest_quantized(&self.codebook, &self.quantized_points, &batch);
        let mut accumulator = BatchAccumulator::new(&self.codebook);
        accumulator.add_rows(&self.points, &batch, &bmus);
        accumulator.update_codebook(&mut self.codebook, &lattice, radius);
    }

    fn run_online_iteration(&mut self, progress: f32) {
        let lattice = self.params.lattice;
        let min_steps = MIN_ONLINE_STEPS_PER_UNIT * lattice.unit_count();
        let max_steps = MAX_ONLINE_STEPS_PER_UNIT * lattice.unit_count();
        let row_count = self.shuffled_rows.len();
        let default_steps = (ONLINE_EPOCH_COUNT * row_count).clamp(min_steps, max_steps);
        let requested_steps = self
            .params
            .epoch_count
            .map_or(default_steps, |epoch_count| epoch_count.saturating_mul(row_count));
        let total_steps = requested_steps
            .min(MAX_ONLINE_STEPS)
            .min(MAX_ONLINE_UNIT_VISITS / lattice.unit_count());
        let row_indices: Vec<usize> = (0..total_steps.div_ceil(self.iteration_count()))
            .map(|_| self.rng.choose(&self.shuffled_rows))
            .collect();
        let learning_rate = self.compute_learning_rate(progress);
        let radius = self.compute_radius(progress);
        let mut codebook = Codebook::new(&self.codebook, &self.quantized_points);
        train_online(
            &mut codebook,
            &lattice,
            &self.quantized_points,
            &row_indices,
            learning_rate,
            radius,
        );
        self.codebook = codebook.to_matrix();
    }

    /// Returns the next `batch_size` entries of `shuffled_rows`, wrapping around at the end.
    fn take_batch(&mut self, batch_size: usize) -> Vec<usize> {
        let (head, tail) = self.shuffled_rows.split_at(self.batch_start);
        self.batch_start = (self.batch_start + batch_size) % self.shuffled_rows.len();
        tail.iter().chain(head).take(batch_size).copied().collect()
    }
}

/// Returns a regular grid in the plane of `pca`, with the first component along the longer side of `lattice`. The
/// vertical component increases toward row 0, as in a scatter plot.
fn init_codebook(lattice: &Lattice, pca: &Pca2d) -> Matrix {
    let extent = [
        lattice.width as f32 - 1.0 + lattice.row_offset(1),
        (lattice.height - 1) as f32 * lattice.row_spacing(),
    ];
    let component_of_axis = if lattice.width >= lattice.height {
        [0, 1]
    } else {
        [1, 0]
    };
    // A uniform distribution over √12 standard deviations has the variance of the data.
    let extent_in_std_devs = 12.0_f32.sqrt();
    Matrix::from_fn(lattice.unit_count(), pca.mean.len(), |unit, feature| {
        let compute_displacement = |axis: usize| {
            let component = component_of_axis[axis];
            let relative_offset = (lattice.position(unit)[axis] - extent[axis] / 2.0) / extent[axis].max(1.0);
            relative_offset * extent_in_std_devs * pca.std_devs[component] * pca.components[component][feature]
        };
        pca.mean[feature] + compute_displacement(0) - compute_displacement(1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::lattice::Topology;

    #[test]
    fn initial_codebook_aligns_first_component_with_longer_side() {
        let pca = Pca2d {
            mean: vec![1.0; 4],
            components: [vec![0.6, 0.0, 0.8, 0.0], vec![0.0, 1.0, 0.0, 0.0]],
            std_devs: [2.0, 1.0],
            explained_variance_ratio: [0.8, 0.2],
        };
        let lattice = Lattice {
            topology: Topology::Rectangular,
            width: 3,
            height: 5,
        };
        let codebook = init_codebook(&lattice, &pca);
        assert_eq!(codebook.row(7), pca.mean);
        let top_coordinate = pca.project(codebook.row(1))[0];
        assert!(
            (top_coordinate - 12.0_f32.sqrt()).abs() < 1e-5,
            "expected √12, got {top_coordinate}"
        );
        let right_coordinate = pca.project(codebook.row(8))[1];
        assert!(
            (right_coordinate - 3.0_f32.sqrt()).abs() < 1e-5,
            "expected √3, got {right_coordinate}"
        );
        // The last feature is orthogonal to the principal plane.
        assert_eq!(Vec::from_iter(codebook.column(3)), [1.0; 15]);
    }
}
