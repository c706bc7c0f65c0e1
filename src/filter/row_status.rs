//! The status of each row: kept if its weight reaches the threshold, unless the user overrides the result.

use super::row_overrides::{RelabelEntry, RowOverrides};
use super::row_weights::RowWeights;
use crate::dataset::{KEPT_VERDICT, RELABELED_VERDICT, REMOVED_VERDICT};
use crate::error::{Error, Result, check_range};
use crate::math::gather;
use crate::text::join_truncated;

/// Whether a row is kept or removed, and why.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowStatus {
    /// Kept, because its weight reaches the threshold or it has no label.
    Kept,
    /// Removed by the threshold; its label is probably wrong.
    Mislabeled,
    /// Removed by the threshold; the noise estimate suspects its label, but that is more probably right than wrong.
    PossiblyMislabeled,
    /// Removed by the threshold, without evidence of a wrong label.
    Overlap,
    /// Removed by an override.
    RemovedByUser,
    /// Kept by an override.
    KeptByUser,
    /// Kept with a different label by an override.
    Relabeled,
}

impl RowStatus {
    /// The reason for removing `row`, which depends on the evidence and not on the threshold that removes it.
    fn from_removed_row(weights: &RowWeights, row: usize) -> Self {
        if weights.is_likely_mislabeled[row] {
            Self::Mislabeled
        } else if weights.noise.is_some() && weights.is_below(row, weights.default_threshold) {
            Self::PossiblyMislabeled
        } else {
            Self::Overlap
        }
    }

    /// Whether the row is part of the filtered training set.
    pub fn is_kept(self) -> bool {
        matches!(self, Self::Kept | Self::KeptByUser | Self::Relabeled)
    }

    /// The text for this status in the UI and in exported files.
    pub fn description(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Mislabeled => "probably mislabelled",
            Self::PossiblyMislabeled => "possibly mislabelled",
            Self::Overlap => "classes overlap",
            Self::RemovedByUser => REMOVED_VERDICT,
            Self::KeptByUser => KEPT_VERDICT,
            Self::Relabeled => RELABELED_VERDICT,
        }
    }
}

/// The status and label of every row.
#[derive(Clone, Debug)]
pub struct RowStatuses {
    /// The status of each row.
    pub statuses: Vec<RowStatus>,
    /// The label of each row, after relabeling.
    pub labels: Vec<u16>,
}

impl RowStatuses {
    /// Marks every row as kept.
    pub fn from_labels(labels: &[u16]) -> Self {
        Self {
            statuses: vec![RowStatus::Kept; labels.len()],
            labels: labels.to_vec(),
        }
    }

    /// Applies `overrides` and marks every other row as kept.
    ///
    /// # Errors
    ///
    /// Fails if an override has a row number that is out of range, or a class that is not in `class_names`.
    pub fn new(labels: &[u16], class_names: &[String], overrides: &RowOverrides) -> Result<Self> {
        let row_count = labels.len();
        let mut result = Self::from_labels(labels);
        for &row_number in &overrides.keep {
            result.statuses[to_row_index("rows.keep", row_number, row_count)?] = RowStatus::KeptByUser;
        }
        for &row_number in &overrides.remove {
            result.statuses[to_row_index("rows.remove", row_number, row_count)?] = RowStatus::RemovedByUser;
        }
        for text in &overrides.relabel {
            // A malformed entry fails the class lookup or the range check.
            let entry = RelabelEntry::parse(text).unwrap_or(RelabelEntry {
                row_number: 0,
                class_name: text,
            });
            let label = find_class(class_names, entry.class_name)?;
            let row = to_row_index("rows.relabel", entry.row_number, row_count)?;
            result.labels[row] = label;
            result.statuses[row] = if label == labels[row] {
                RowStatus::KeptByUser
            } else {
                RowStatus::Relabeled
            };
        }
        Ok(result)
    }

    /// Removes the rows that have no override and a weight below `threshold`; if that is `None`, below the default one.
    pub fn apply_threshold(mut self, weights: &RowWeights, threshold: Option<f64>) -> Self {
        let threshold = threshold.unwrap_or(weights.default_threshold);
        for (row, status) in self.statuses.iter_mut().enumerate() {
            if *status == RowStatus::Kept && weights.is_below(row, threshold) {
                *status = RowStatus::from_removed_row(weights, row);
            }
        }
        self
    }

    /// Returns whether each row is kept.
    pub fn to_kept_mask(&self) -> Vec<bool> {
        self.statuses.iter().map(|status| status.is_kept()).collect()
    }

    /// Returns the statuses and labels of `rows`.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            statuses: gather(&self.statuses, rows),
            labels: gather(&self.labels, rows),
        }
    }
}

/// Converts a 1-based `row_number` to an index. `setting_name` identifies the setting in the error.
fn to_row_index(setting_name: &'static str, row_number: u32, row_count: usize) -> Result<usize> {
    check_range(setting_name, Some(row_number as usize), 1, row_count)?;
    Ok(row_number as usize - 1)
}

/// Returns the index of `name` in `class_names`.
fn find_class(class_names: &[String], name: &str) -> Result<u16> {
    match class_names.iter().position(|class_name| class_name == name) {
        Some(class) => Ok(class as u16),
        None => Err(Error::UnknownName {
            kind: "label",
            name: name.to_owned(),
            known: join_truncated(class_names.to_vec()),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::RowStatus::{Kept, Mislabeled, Overlap, Relabeled, RemovedByUser};
    use super::*;
    use crate::filter::row_overrides::RowAction;

    #[test]
    fn overrides_take_precedence_over_the_threshold_and_earlier_overrides() {
        let weights = RowWeights {
            weights: vec![0.1, 0.1, 0.4, 0.9, f32::NAN, 0.5],
            suggested_labels: vec![1; 6],
            is_likely_mislabeled: vec![true, true, false, false, false, false],
            default_threshold: 0.0,
            noise: None,
        };
        let mut overrides = RowOverrides::default();
        overrides.apply(&RowAction::Remove, &[1, 3], &RowOverrides::default(), |_| None);
        overrides.apply(&RowAction::Accept, &[1], &RowOverrides::default(), |_| {
            Some("b:c".to_owned())
        });
        overrides.apply(&RowAction::Keep, &[1], &RowOverrides::default(), |_| None);

        let class_names = ["a".to_owned(), "b:c".to_owned()];
        let actual = RowStatuses::new(&[0; 6], &class_names, &overrides)
            .unwrap()
            .apply_threshold(&weights, Some(0.5));
        assert_eq!(
            actual.statuses,
            [Mislabeled, Relabeled, Overlap, RemovedByUser, Kept, Kept]
        );
        assert_eq!(actual.labels, [0, 1, 0, 0, 0, 0]);
    }
}
