//! The scene's list of findings, and the application of their fixes.

use serde::Serialize;

use super::finding_report::{FindingKind, FindingReport, Fix, describe_column_fixes};
use super::scene::Scene;
use crate::experiment::Settings;
use crate::filter::{RowAction, RowStatus};

/// The findings, and the fixes that are in effect.
#[derive(Serialize, tsify::Tsify)]
pub struct FindingList {
    /// In the order of [`Scene::iter_findings`].
    pub findings: Vec<FindingItem>,
    /// One sentence for each entry of the `missing`, `replace` and `ignore` settings, in that order.
    pub column_fixes: Vec<String>,
}

/// A finding as the page lists it.
#[derive(Serialize, tsify::Tsify)]
pub struct FindingItem {
    /// The problem in words.
    pub message: String,
    /// Whether it has rows to select.
    pub has_rows: bool,
    /// The label of the button that applies the fix.
    pub fix_label: String,
    /// Whether the fix removes rows. Any other fix reads the table again.
    pub removes_rows: bool,
    /// Whether the user has decided on the rows in question. A finding whose cells are fixed is no longer listed.
    pub is_fixed: bool,
}

impl Scene {
    /// Yields the findings about the table, followed by that of the map, if any.
    pub fn iter_findings(&self) -> impl Iterator<Item = &FindingReport> {
        self.table.findings.iter().chain(&self.far_rows)
    }

    /// Lists the findings, and the fixes in `settings`.
    pub fn list_findings(&self, settings: &Settings) -> FindingList {
        let findings = self.iter_findings().map(|finding| FindingItem {
            message: finding.message.clone(),
            has_rows: !finding.rows.is_empty(),
            fix_label: finding.fix_label.clone(),
            removes_rows: matches!(finding.fix, Fix::RemoveRows(_)),
            is_fixed: self.is_fixed(finding),
        });
        let column_names = Vec::from_iter(self.table.overview.columns.iter().map(|column| column.name.clone()));
        FindingList {
            findings: findings.collect(),
            column_fixes: describe_column_fixes(settings, &column_names),
        }
    }

    /// Applies the fix of the finding at `index` to `settings`, or restores its rows if they are already removed.
    pub fn toggle_fix(&self, settings: &mut Settings, index: usize) {
        let Some(finding) = self.iter_findings().nth(index) else {
            return;
        };
        match &finding.fix {
            Fix::RemoveRows(removals) => {
                let action = if self.is_fixed(finding) {
                    RowAction::Reset
                } else {
                    RowAction::Remove
                };
                self.apply_row_action(settings, &action, &self.select_removable_rows(removals));
            }
            Fix::IgnoreColumns(names) => settings.table.ignore.extend_from_slice(names),
            Fix::ReplaceCells(fixes) => {
                for fix in fixes {
                    fix.add_to(&mut settings.table);
                }
            }
        }
    }

    /// Returns the finding of those `far_rows` that no outlying value or missing code explains, if there are any.
    pub(super) fn exclude_explained_rows(&self, mut far_rows: Vec<usize>) -> Option<FindingReport> {
        for finding in &self.table.findings {
            if matches!(finding.kind, FindingKind::Outlier | FindingKind::MissingCode) {
                far_rows.retain(|row| finding.rows.binary_search(row).is_err());
            }
        }
        (!far_rows.is_empty()).then(|| FindingReport::from_far_rows(far_rows))
    }

    /// Returns the rows of `removals` that the user has neither kept nor relabeled, and whose original is not removed.
    fn select_removable_rows(&self, removals: &[(u32, Option<u32>)]) -> Vec<u32> {
        let get_status = |row: u32| self.statuses.statuses[row as usize];
        let removable = removals.iter().filter(|&&(row, original)| {
            !matches!(get_status(row), RowStatus::KeptByUser | RowStatus::Relabeled)
                && original.map(get_status) != Some(RowStatus::RemovedByUser)
        });
        removable.map(|&(row, _)| row).collect()
    }

    fn is_fixed(&self, finding: &FindingReport) -> bool {
        let is_removed = |row: u32| self.statuses.statuses[row as usize] == RowStatus::RemovedByUser;
        matches!(&finding.fix, Fix::RemoveRows(removals) if self.select_removable_rows(removals).into_iter().all(is_removed))
    }
}
