//! Assigns the levels of a categorical input to bins.

use super::bins::MISSING_BIN;
use crate::math::{Matrix, argmax, sort_by_f64_key};

/// Levels are grouped only if Pearson's χ² with the class exceeds its expectation by this many standard deviations.
const MIN_ASSOCIATION_Z_SCORE: f32 = 5.0;
/// The largest number of groups into which the levels with one majority class are divided by their purity.
const MAX_GROUPS_PER_CLASS: usize = 4;

/// Returns the bin of each of `code_count` codes, of which the last means missing. Bins are consecutive from 0, apart from
/// [`MISSING_BIN`], which also holds the levels without rows.
///
/// Each level has its own bin if there are enough. Otherwise levels with similar class distributions share one.
pub(super) fn assign_level_bins(codes: &[u16], code_count: usize, labels: &[u16], class_count: usize) -> Vec<u8> {
    let mut counts = Matrix::zeros(code_count, class_count);
    for (&code, &label) in codes.iter().zip(labels) {
        counts.row_mut(code.into())[usize::from(label)] += 1.0;
    }
    let level_sizes = Vec::from_iter(counts.rows().map(|row| row.iter().sum::<f32>()));
    let mut levels = Vec::from_iter((0..code_count - 1).filter(|&code| level_sizes[code] > 0.0));
    sort_by_f64_key(&mut levels, |&level| -f64::from(level_sizes[level]));

    let mut bin_of_code = vec![MISSING_BIN as u8; code_count];
    if levels.len() <= MISSING_BIN {
        for (bin, level) in (0..).zip(levels) {
            bin_of_code[level] = bin;
        }
    } else if compute_association_z_score(&counts.select_rows(levels.iter().copied())) >= MIN_ASSOCIATION_Z_SCORE {
        let groups_per_class = (MISSING_BIN / class_count).clamp(1, MAX_GROUPS_PER_CLASS);
        let mut group_of_bin = Vec::new();
        for level in levels {
            let class = argmax(counts.row(level));
            let purity = counts.row(level)[class] / level_sizes[level];
            let group = (class, (purity * (groups_per_class - 1) as f32) as usize);
            if !group_of_bin.contains(&group) {
                group_of_bin.push(group);
            }
            let bin = group_of_bin.iter().take_while(|&&other| other != group).count();
            bin_of_code[level] = bin.min(MISSING_BIN) as u8;
        }
    }
    bin_of_code
}

/// Returns the standardized χ² of a contingency table without empty rows; NaN if it has one non-empty column.
fn compute_association_z_score(counts: &Matrix) -> f32 {
    let class_sizes = Vec::from_iter((0..counts.column_count()).map(|class| counts.column(class).sum::<f32>()));
    let total: f32 = class_sizes.iter().sum();
    let mut chi_squared = 0.0;
    for row in counts.rows() {
        let level_fraction = row.iter().sum::<f32>() / total;
        for (observed, class_size) in row.iter().zip(&class_sizes).filter(|&(_, &size)| size > 0.0) {
            let expected = level_fraction * class_size;
            chi_squared += (observed - expected) * (observed - expected) / expected;
        }
    }
    let class_count = class_sizes.iter().filter(|&&size| size > 0.0).count();
    let degrees_of_freedom = ((counts.row_count() - 1) * (class_count - 1)) as f32;
    (chi_squared - degrees_of_freedom) / (2.0 * degrees_of_freedom).sqrt()
}
