//! The user's manual overrides of the filter's result.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::dataset::FileDecision;
use crate::table::normalize_category;

/// An edit to the overrides of selected rows.
#[derive(Clone, Debug, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum RowAction {
    /// Keeps the row regardless of its weight.
    Keep,
    /// Removes the row regardless of its weight.
    Remove,
    /// Relabels the row with the class that the filter suggests.
    Accept,
    /// Relabels the row with the named class.
    Relabel(String),
    /// Clears the row's override, so that the threshold applies again.
    Reset,
}

/// The rows whose status the user has set, by 1-based row number.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(default)]
pub struct RowOverrides {
    /// Rows to keep.
    pub keep: Vec<u32>,
    /// Rows to remove.
    pub remove: Vec<u32>,
    /// Rows to relabel, each as `ROW:CLASS`.
    pub relabel: Vec<String>,
    /// Rows whose decision in the table's file no longer applies.
    pub reset: Vec<u32>,
}

/// The override of one row.
#[derive(Clone, PartialEq)]
enum Decision {
    Keep,
    Remove,
    Relabel(String),
}

impl RowOverrides {
    /// The overrides of the 0-based rows that an earlier export records.
    pub(crate) fn from_file_decisions(decisions: Vec<(usize, FileDecision)>, classes: &[String]) -> Self {
        let decisions = decisions.into_iter().filter_map(|(row, decision)| {
            let decision = match decision {
                FileDecision::Keep => Decision::Keep,
                FileDecision::Remove => Decision::Remove,
                FileDecision::Relabel(name) => Decision::Relabel(find_class_name(classes, name)?.clone()),
            };
            Some((row as u32 + 1, decision))
        });
        Self::from_decisions(decisions)
    }

    /// Returns `file_overrides`, which the table's file records, with these overrides applied on top.
    pub fn merge_onto(&self, file_overrides: &Self) -> Cow<'_, Self> {
        if file_overrides.is_empty() {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self::from_decisions(self.resolve_decisions(file_overrides)))
    }

    /// Replaces the overrides of the 0-based `row_indices` according to `action`. `get_suggested_class` maps a row index
    /// to the class name for [`RowAction::Accept`].
    pub fn apply(
        &mut self,
        action: &RowAction,
        row_indices: &[u32],
        file_overrides: &Self,
        get_suggested_class: impl Fn(usize) -> Option<String>,
    ) {
        let mut decisions = self.resolve_decisions(file_overrides);
        for &row_index in row_indices {
            let row_number = row_index + 1;
            let decision = match (action, decisions.remove(&row_number)) {
                // A relabeled row is already kept, and replacing its override would discard the new label.
                (RowAction::Keep, relabel @ Some(Decision::Relabel(_))) => relabel,
                (RowAction::Keep, _) => Some(Decision::Keep),
                (RowAction::Remove, _) => Some(Decision::Remove),
                (RowAction::Accept, previous) => get_suggested_class(row_index as usize)
                    .map(Decision::Relabel)
                    .or(previous),
                (RowAction::Relabel(class_name), _) => Some(Decision::Relabel(class_name.clone())),
                (RowAction::Reset, _) => None,
            };
            decisions.extend(decision.map(|decision| (row_number, decision)));
        }
        let file_decisions = file_overrides.to_decisions();
        let reset = file_decisions
            .keys()
            .copied()
            .filter(|row_number| !decisions.contains_key(row_number))
            .collect();
        decisions.retain(|row_number, decision| file_decisions.get(row_number) != Some(decision));
        *self = Self {
            reset,
            ..Self::from_decisions(decisions)
        };
    }

    /// Whether no row has an override.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn resolve_decisions(&self, file_overrides: &Self) -> BTreeMap<u32, Decision> {
        let mut decisions = file_overrides.to_decisions();
        for row_number in &self.reset {
            decisions.remove(row_number);
        }
        decisions.extend(self.to_decisions());
        decisions
    }

    /// Returns the decision of each row number. A later list takes precedence, as in [`RowStatuses`](super::RowStatuses).
    fn to_decisions(&self) -> BTreeMap<u32, Decision> {
        let mut decisions = BTreeMap::new();
        decisions.extend(self.keep.iter().map(|&row_number| (row_number, Decision::Keep)));
        decisions.extend(self.remove.iter().map(|&row_number| (row_number, Decision::Remove)));
        let entries = self.relabel.iter().filter_map(|entry| RelabelEntry::parse(entry));
        decisions.extend(entries.map(|entry| (entry.row_number, Decision::Relabel(entry.class_name.to_owned()))));
        decisions
    }

    fn from_decisions(decisions: impl IntoIterator<Item = (u32, Decision)>) -> Self {
        let mut overrides = Self::default();
        for (row_number, decision) in decisions {
            match decision {
                Decision::Keep => overrides.keep.push(row_number),
                Decision::Remove => overrides.remove.push(row_number),
                Decision::Relabel(class_name) => overrides.relabel.push(format!("{row_number}:{class_name}")),
            }
        }
        overrides
    }
}

/// Returns the one of `classes` that is `name`, or else another spelling of it.
fn find_class_name<'a>(classes: &'a [String], name: &str) -> Option<&'a String> {
    let is_spelling = |class: &&String| normalize_category(class, false) == normalize_category(name, false);
    classes
        .iter()
        .find(|&class| class == name)
        .or_else(|| classes.iter().find(is_spelling))
}

/// A parsed element of [`RowOverrides::relabel`].
pub(super) struct RelabelEntry<'a> {
    pub row_number: u32,
    pub class_name: &'a str,
}

impl<'a> RelabelEntry<'a> {
    /// Parses `ROW:CLASS`, where `CLASS` can contain colons. Returns `None` if `entry` is malformed.
    pub fn parse(entry: &'a str) -> Option<Self> {
        let (row_number, class_name) = entry.split_once(':')?;
        Some(Self {
            row_number: row_number.parse().ok()?,
            class_name,
        })
    }
}
