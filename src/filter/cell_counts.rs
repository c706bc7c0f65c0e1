//! Class probabilities estimated from the Voronoi cells of one run.

use super::data::FilterData;
use crate::math::Matrix;
use crate::math::simd::add_scaled;

/// Pseudocount added to each cell for leave-one-out estimates, split in proportion to the class sizes.
const LEAVE_ONE_OUT_PSEUDOCOUNT: f32 = 0.1;
/// Lower bound on a cell's total count. Guards the division against rounding errors.
const MIN_CELL_TOTAL: f32 = 0.05;

/// The sum of the sample weights of each class in each cell.
pub(super) struct CellClassCounts<'a> {
    data: &'a FilterData,
    cell_of_row: &'a [u16],
    /// One row for each cell and one column for each class.
    class_counts: Matrix,
    /// The row sums of `class_counts`.
    cell_totals: Vec<f32>,
    /// The fraction of a row's sample weight that is excluded from its own estimate: 1 for leave-one-out, otherwise 0.
    excluded_fraction: f32,
}

/// The counts from which the class probabilities of one row are estimated.
struct RowCounts<'a> {
    /// The class counts of the row's cell.
    class_counts: &'a [f32],
    /// The amount to subtract from the count of the row's label.
    excluded_weight: f32,
    /// The factor that converts the remaining counts to probabilities.
    normalizer: f32,
}

impl<'a> CellClassCounts<'a> {
    /// Creates counts that include each row in its own estimate, as in the paper's Eq. 2.
    pub fn with_all_rows(data: &'a FilterData, cell_of_row: &'a [u16]) -> Self {
        Self::new(data, cell_of_row, 0.0, 0.0)
    }

    /// Creates counts that exclude each row from its own estimate. The only row in a cell gets the class prior.
    pub fn leave_one_out(data: &'a FilterData, cell_of_row: &'a [u16]) -> Self {
        Self::new(data, cell_of_row, 1.0, LEAVE_ONE_OUT_PSEUDOCOUNT)
    }

    #[inline(never)]
    fn new(data: &'a FilterData, cell_of_row: &'a [u16], excluded_fraction: f32, pseudocount: f32) -> Self {
        let max_cell = cell_of_row.iter().copied().fold(0, u16::max);
        let cell_count = usize::from(max_cell) + 1;
        let labeled_count = data.labeled_rows.len() as f32;
        let prior_counts = Vec::from_iter(data.class_sizes.iter().map(|size| pseudocount * size / labeled_count));

        let mut class_counts = Matrix::new(data.class_count, prior_counts.repeat(cell_count));
        let mut cell_totals = vec![pseudocount; cell_count];
        for ((&cell, &label), sample_weight) in cell_of_row.iter().zip(&data.labels).zip(&data.sample_weights) {
            // A missing label is out of bounds.
            if let Some(count) = class_counts.row_mut(cell.into()).get_mut(usize::from(label)) {
                *count += sample_weight;
                cell_totals[usize::from(cell)] += sample_weight;
            }
        }
        Self {
            data,
            cell_of_row,
            class_counts,
            cell_totals,
            excluded_fraction,
        }
    }

    #[inline(always)]
    fn get_row_counts(&self, row: usize) -> RowCounts<'_> {
        let cell = usize::from(self.cell_of_row[row]);
        let excluded_weight = self.excluded_fraction * self.data.sample_weights[row];
        RowCounts {
            class_counts: self.class_counts.row(cell),
            excluded_weight,
            normalizer: 1.0 / (self.cell_totals[cell] - excluded_weight).clamp(MIN_CELL_TOTAL, f32::MAX),
        }
    }

    /// Returns the probability of the label of `row`, which must be labeled.
    pub fn compute_label_probability(&self, row: usize) -> f32 {
        let counts = self.get_row_counts(row);
        let label = usize::from(self.data.labels[row]);
        (counts.class_counts[label] - counts.excluded_weight) * counts.normalizer
    }

    /// Adds the class probabilities of every row, multiplied by `run_weight`, to that row of `votes`.
    #[inline(never)]
    pub fn accumulate_votes(&self, votes: &mut Matrix, run_weight: f32) {
        for (row, (row_votes, &label)) in votes.rows_mut().zip(&self.data.labels).enumerate() {
            let counts = self.get_row_counts(row);
            let scale = run_weight * counts.normalizer;
            add_scaled(row_votes, counts.class_counts, scale);
            if let Some(label_vote) = row_votes.get_mut(usize::from(label)) {
                *label_vote -= counts.excluded_weight * scale;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::MISSING;

    #[test]
    fn leave_one_out_excludes_each_row_and_falls_back_to_the_prior() {
        let data = FilterData::new(Matrix::zeros(5, 1), &[0, 0, 1, MISSING, 0], 2);
        let counts = CellClassCounts::leave_one_out(&data, &[0, 0, 0, 0, 1]);
        let mut votes = Matrix::zeros(5, 2);
        counts.accumulate_votes(&mut votes, 1.0);

        // The prior counts are 0.075 and 0.025.
        let first_class_probabilities = [1.075 / 2.1, 1.075 / 2.1, 2.075 / 2.1, 2.075 / 3.1, 0.75];
        for (row, probability) in first_class_probabilities.into_iter().enumerate() {
            for (actual, expected) in votes.row(row).iter().zip([probability, 1.0 - probability]) {
                assert!(
                    (actual - expected).abs() < 1e-5,
                    "row {row}: expected {expected}, got {actual}"
                );
            }
        }
        assert!((counts.compute_label_probability(2) - 0.025 / 2.1).abs() < 1e-6);
    }
}
