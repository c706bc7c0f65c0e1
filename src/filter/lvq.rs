//! LVQ1, as in Sommer & Golz's Eq. 1: the prototype `w` nearest to a row `x`, its best matching unit (BMU), moves by
//! `±η(t) (x − w)`: toward `x` if their classes match, and away from it otherwise.
//!
//! The paper cites a variant that avoids dead neurons but does not describe it. Here, prototypes are initialized from
//! rows, with at least one for each class if the prototype count allows, and dead prototypes are removed after training.
//! [`Codebook`] clamps the norm of each prototype to a fixed multiple of the largest row norm.

use wide::i16x8;

use crate::limits::MAX_CLASSES;
use crate::math::{Matrix, find_true_indices, gather, split_index_range};
use crate::neighbors::{Codebook, QuantizedMatrix, find_nearest, find_nearest_quantized};

/// The sign bit of an `f32`.
const SIGN_MASK: u32 = 1 << 31;

/// A learning rate `η(t)` that decays linearly to 0.
#[derive(Clone, Copy)]
pub(super) struct LearningRateSchedule {
    decay_per_step: f32,
}

impl LearningRateSchedule {
    #[inline(always)]
    pub fn new(initial_learning_rate: f32, step_count: u64) -> Self {
        Self {
            decay_per_step: initial_learning_rate / step_count as f32,
        }
    }

    /// `remaining_step_count` includes the current step. It is signed because x86 converts `i64` to `f32` in one instruction.
    #[inline(always)]
    pub fn get_learning_rate(self, remaining_step_count: i64) -> f32 {
        self.decay_per_step * remaining_step_count as f32
    }
}

/// A codebook of prototypes, each with a class.
#[derive(Clone, Debug)]
pub struct Lvq {
    codebook: Codebook,
    classes: Vec<u16>,
}

impl Lvq {
    /// Initializes at most `prototype_count` prototypes from `shuffled_rows`, starting with the first row of each class.
    #[inline(never)]
    pub(super) fn from_rows(
        points: &QuantizedMatrix,
        labels: &[u16],
        shuffled_rows: &[usize],
        prototype_count: usize,
    ) -> Self {
        let mut has_prototype = [false; MAX_CLASSES];
        let mut initial_rows = Vec::new();
        let mut extra_rows = Vec::with_capacity(prototype_count);
        for &row in shuffled_rows {
            let class = usize::from(labels[row]);
            if !has_prototype[class] {
                has_prototype[class] = true;
                initial_rows.push(row);
            } else if extra_rows.len() < prototype_count {
                extra_rows.push(row);
            }
        }
        initial_rows.extend(extra_rows);
        initial_rows.truncate(prototype_count);
        Self {
            classes: gather(labels, &initial_rows),
            codebook: Codebook::from_rows(points, &initial_rows),
        }
    }

    /// Returns the index of the prototype nearest to `point`.
    #[inline(always)]
    pub(super) fn find_bmu(&self, point: &[i16x8]) -> usize {
        self.codebook.find_nearest(point)
    }

    /// Applies Eq. 1 to the prototype `bmu`.
    #[inline(always)]
    pub(super) fn update_prototype(&mut self, bmu: usize, point: &[i16x8], label: u16, learning_rate: f32) {
        // Negating a nonzero XOR sets the sign bit. A branch on the class would often be mispredicted.
        let sign_bit = u32::from(self.classes[bmu] ^ label).wrapping_neg() & SIGN_MASK;
        self.codebook
            .move_toward(bmu, point, f32::from_bits(learning_rate.to_bits() ^ sign_bit));
    }

    /// The prototypes as the rows of a matrix.
    pub fn prototypes(&self) -> Matrix {
        self.codebook.to_matrix()
    }

    /// The class of each prototype.
    pub fn classes(&self) -> &[u16] {
        &self.classes
    }

    /// Returns the Voronoi cell of each row of `points`.
    pub fn assign_cells(&self, points: &Matrix) -> Vec<u16> {
        find_nearest(&self.prototypes(), points)
    }

    /// Returns the Voronoi cell of each row of the quantized `points`.
    pub(super) fn assign_cells_quantized(&self, points: &QuantizedMatrix) -> Vec<u16> {
        let prototypes = self.prototypes();
        let chunks: Vec<Vec<u16>> = split_index_range(points.row_count())
            .map(|rows| find_nearest_quantized(&prototypes, points, &rows))
            .collect();
        chunks.concat()
    }

    /// Renumbers `cell_of_row` to skip the prototypes with an empty cell, and returns the classes of the others.
    pub(super) fn remove_dead_prototypes(self, cell_of_row: &mut [u16]) -> Vec<u16> {
        let mut is_active = vec![false; self.classes.len()];
        for &cell in cell_of_row.iter() {
            is_active[usize::from(cell)] = true;
        }
        let active_prototypes = find_true_indices(is_active);
        let mut new_indices = vec![0; self.classes.len()];
        for (new_index, &old_index) in (0..).zip(&active_prototypes) {
            new_indices[old_index] = new_index;
        }
        for cell in cell_of_row {
            *cell = new_indices[usize::from(*cell)];
        }
        gather(&self.classes, &active_prototypes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantize_column(values: &[f32]) -> QuantizedMatrix {
        QuantizedMatrix::new(&Matrix::new(1, values.to_vec()))
    }

    #[test]
    fn bmu_moves_toward_its_own_class_and_away_from_other_classes() {
        let points = quantize_column(&[0.0, 10.0, 2.0, 8.0]);
        let mut lvq = Lvq::from_rows(&points, &[0, 1, 0, 0], &[0, 1], 2);
        for (point, learning_rate) in [(points.row(2), 0.5), (points.row(3), 0.25)] {
            lvq.update_prototype(lvq.find_bmu(point), point, 0, learning_rate);
        }
        assert_eq!(lvq.prototypes(), Matrix::new(1, vec![1.0, 10.5]));
    }

    #[test]
    fn initialization_includes_a_class_that_occurs_only_in_the_last_row() {
        let lvq = Lvq::from_rows(&quantize_column(&[0.0; 5]), &[0, 0, 0, 0, 1], &[0, 1, 2, 3, 4], 3);
        assert_eq!(lvq.classes(), [0, 1, 0]);
    }

    #[test]
    fn prototype_with_an_empty_cell_is_removed() {
        let lvq = Lvq::from_rows(&quantize_column(&[0.0, 50.0, 10.0]), &[0, 1, 2], &[0, 1, 2], 3);
        let mut cell_of_row = lvq.assign_cells(&Matrix::new(1, vec![9.0, 1.0]));
        let cell_classes = lvq.remove_dead_prototypes(&mut cell_of_row);
        assert_eq!(cell_classes, [0, 2]);
        assert_eq!(cell_of_row, [1, 0]);
    }
}
