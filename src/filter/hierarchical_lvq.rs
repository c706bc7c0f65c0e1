//! Two-level LVQ1, as in tree-structured vector quantization: coarse prototypes partition the space into regions, and
//! each region trains its own fine prototypes. With `k` prototypes in total, a row is compared with about `2√k`.
//!
//! A region boundary can separate a row from its nearest fine prototype. The boundaries differ between runs, so this
//! error averages out, and the larger codebook at equal cost outweighs it.

use super::data::FilterData;
use super::lvq::{LearningRateSchedule, Lvq};
use crate::math::{Matrix, group_by_key, split_index_range};
use crate::neighbors::{QuantizedMatrix, find_nearest_quantized};

/// Largest prototype count that is trained on a single level.
const MAX_FLAT_PROTOTYPES: usize = 128;
/// Initial learning rate; decays linearly to 0.
const INITIAL_LEARNING_RATE: f32 = 0.3;
/// Default number of training steps for each prototype.
const STEPS_PER_PROTOTYPE: usize = 8;
/// The default step count is limited to one epoch or to this value, whichever is larger, because a second epoch does
/// not improve the result on a large table.
const MIN_STEP_LIMIT: usize = 1500;

/// Trains LVQ1 on the projected features of one run.
pub(super) struct HierarchicalLvq<'a> {
    /// Supplies the labels and sample weights.
    pub data: &'a FilterData,
    /// All rows of `data`, projected into the run's subspace.
    pub points: &'a QuantizedMatrix,
    /// If `None`, derived from the prototype count.
    pub epoch_count: Option<usize>,
    /// Replaces [`INITIAL_LEARNING_RATE`].
    pub learning_rate: Option<f64>,
}

impl HierarchicalLvq<'_> {
    /// Trains about `prototype_count` prototypes on the shuffled `training_rows` and returns the cell of every row.
    pub fn fit_assign_cells(&self, training_rows: &[usize], prototype_count: usize) -> Vec<u16> {
        if prototype_count <= MAX_FLAT_PROTOTYPES {
            return self.fit_assign_flat(training_rows, prototype_count);
        }
        let region_count = prototype_count.isqrt();
        let mut assignments = self.fit_assign_flat(training_rows, region_count);

        let epoch_count = self.resolve_epoch_count(training_rows.len(), prototype_count);
        let mut region_prototypes = Vec::with_capacity(region_count);
        for region_rows in group_by_key(training_rows, &assignments, region_count) {
            let fine_count = (prototype_count * region_rows.len()).div_ceil(training_rows.len());
            region_prototypes.push(self.fit_lvq(&region_rows, fine_count, epoch_count).prototypes());
        }
        for rows in split_index_range(assignments.len()) {
            self.refine_assignments(&region_prototypes, &rows, &mut assignments);
        }
        assignments
    }

    /// Trains a single level and returns the cell of every row.
    fn fit_assign_flat(&self, training_rows: &[usize], prototype_count: usize) -> Vec<u16> {
        let epoch_count = self.resolve_epoch_count(training_rows.len(), prototype_count);
        self.fit_lvq(training_rows, prototype_count, epoch_count)
            .assign_cells_quantized(self.points)
    }

    /// Returns the configured epoch count, or the default, which can be fractional.
    fn resolve_epoch_count(&self, row_count: usize, prototype_count: usize) -> f64 {
        if let Some(epoch_count) = self.epoch_count {
            return epoch_count as f64;
        }
        let step_count = (STEPS_PER_PROTOTYPE * prototype_count).min(row_count.max(MIN_STEP_LIMIT));
        step_count as f64 / row_count as f64
    }

    #[inline(never)]
    fn fit_lvq(&self, training_rows: &[usize], prototype_count: usize, epoch_count: f64) -> Lvq {
        let FilterData {
            labels, sample_weights, ..
        } = self.data;
        let mut lvq = Lvq::from_rows(self.points, labels, training_rows, prototype_count);
        let step_count = (epoch_count * training_rows.len() as f64) as usize;
        let initial_learning_rate = self.learning_rate.map_or(INITIAL_LEARNING_RATE, |rate| rate as f32);
        let schedule = LearningRateSchedule::new(initial_learning_rate, step_count as u64);
        // Rows are visited in reverse, because the prototypes are initialized from the first ones.
        for (remaining_step_count, &row) in (1..step_count + 1).rev().zip(training_rows.iter().rev().cycle()) {
            let point = self.points.row(row);
            let bmu = lvq.find_bmu(point);
            let learning_rate = schedule.get_learning_rate(remaining_step_count as i64) * sample_weights[row];
            lvq.update_prototype(bmu, point, labels[row], learning_rate);
        }
        lvq
    }

    /// For each of `rows`, replaces the region index in `assignments` with the index of the nearest fine prototype.
    #[inline(never)]
    fn refine_assignments(&self, region_prototypes: &[Matrix], rows: &[usize], assignments: &mut [u16]) {
        let rows_by_region = group_by_key(rows, assignments, region_prototypes.len());
        let mut cell_offset = 0;
        for (prototypes, region_rows) in region_prototypes.iter().zip(rows_by_region) {
            let local_cells = find_nearest_quantized(prototypes, self.points, &region_rows);
            for (&row, local_cell) in region_rows.iter().zip(local_cells) {
                assignments[row] = cell_offset + local_cell;
            }
            // A region without training rows has no prototypes and forms one cell.
            cell_offset += prototypes.row_count().max(1) as u16;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::math::random::Seed;

    fn create_learner(data: &FilterData) -> HierarchicalLvq<'_> {
        HierarchicalLvq {
            data,
            points: data.quantized_features(),
            epoch_count: None,
            learning_rate: None,
        }
    }

    /// In one dimension, a Voronoi cell is an interval, and so is its intersection with a region.
    #[test]
    fn one_dimensional_cells_are_contiguous_and_match_the_prototype_count() {
        let row_count = 70_000;
        let labels = Vec::from_iter((0..row_count).map(|row| (row / 1000 % 2) as u16));
        let data = FilterData::new(
            Matrix::from_fn(row_count, 1, |row, _| row as f32 - 35_000.0),
            &labels,
            2,
        );
        let training_rows = data.sample_labeled_rows(6000, &mut Seed::new(1).to_rng());
        for prototype_count in [10, MAX_FLAT_PROTOTYPES, MAX_FLAT_PROTOTYPES + 1, 900] {
            let mut interval_cells = create_learner(&data).fit_assign_cells(&training_rows, prototype_count);
            interval_cells.dedup();
            let cell_count = BTreeSet::from_iter(&interval_cells).len();
            assert_eq!(
                cell_count,
                interval_cells.len(),
                "non-contiguous cell with {prototype_count} prototypes"
            );
            assert!(
                cell_count.abs_diff(prototype_count) <= prototype_count / 10,
                "{cell_count} cells for {prototype_count} prototypes"
            );
        }
    }

    #[test]
    fn region_without_training_rows_forms_one_cell() {
        let data = FilterData::new(Matrix::new(1, vec![-7.0, -6.0, 1.0, 2.0, 7.0]), &[0; 5], 1);
        let learner = create_learner(&data);
        let region_prototypes = [
            learner.fit_lvq(&[], 0, 1.0).prototypes(),
            learner.fit_lvq(&[2, 4], 2, 1.0).prototypes(),
        ];
        let mut assignments = [0, 0, 1, 1, 1];
        learner.refine_assignments(&region_prototypes, &[0, 1, 2, 3, 4], &mut assignments);
        assert_eq!(assignments, [0, 0, 1, 1, 2]);
    }
}
