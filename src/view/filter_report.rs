//! The filter's result as counts and sentences.

use serde::Serialize;

use super::noise_summary::{ErrorPair, compare_with_flip_rate, describe_noise, describe_unanchored_classes};
use super::scene_update::TableView;
use crate::filter::{RateInterval, RowStatus, RowStatuses, RowWeights};
use crate::text::{format_count, format_integer, join_truncated, quote_text, select_plural};

/// How many rows of one class are removed, by reason.
#[derive(Clone, Debug, Default, Serialize, tsify::Tsify)]
pub struct ClassRemovalCounts {
    /// All rows of the class.
    #[serde(rename = "rows")]
    pub row_count: usize,
    /// The rows removed as probably mislabeled.
    #[serde(rename = "mislabelled")]
    pub mislabeled_count: usize,
    /// The rows removed as possibly mislabeled.
    #[serde(rename = "possibly_mislabelled")]
    pub possibly_mislabeled_count: usize,
    /// The rows removed because classes overlap where they lie.
    #[serde(rename = "overlap")]
    pub overlap_count: usize,
    /// The rows removed for any reason, including by the user.
    #[serde(rename = "removed")]
    pub removed_count: usize,
}

impl ClassRemovalCounts {
    fn add_row(&mut self, status: RowStatus) {
        self.row_count += 1;
        match status {
            RowStatus::Mislabeled => self.mislabeled_count += 1,
            RowStatus::PossiblyMislabeled => self.possibly_mislabeled_count += 1,
            RowStatus::Overlap => self.overlap_count += 1,
            _ => {}
        }
        if !status.is_kept() {
            self.removed_count += 1;
        }
    }
}

/// The number of rows below the default threshold with one suspected true class and one label.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct LabelErrorCount {
    /// The suspected true class.
    pub class: String,
    /// The recorded class.
    pub label: String,
    /// The number of rows.
    #[serde(rename = "rows")]
    pub row_count: usize,
}

/// Which rows are removed, and why.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct FilterReport {
    /// What the noise estimate shows, and how many rows are removed.
    #[serde(rename = "sentence")]
    pub summary: String,
    /// The estimated fraction of wrong labels, if the filter estimated it.
    pub noise_rate: Option<RateInterval>,
    /// The suspected errors by pair of classes, largest first.
    pub label_errors: Vec<LabelErrorCount>,
    /// The threshold if the setting is unset.
    pub default_threshold: f64,
    /// The number of kept rows.
    #[serde(rename = "kept")]
    pub kept_count: usize,
    /// The counts of each class.
    #[serde(rename = "losses")]
    pub removals: Vec<ClassRemovalCounts>,
    /// Notes on flipped labels, relabeled rows and classes that are mostly removed.
    #[serde(rename = "notices")]
    pub warnings: Vec<String>,
}

/// The filter's result under the current settings.
pub(super) struct FilterOutcome<'a> {
    pub weights: &'a RowWeights,
    pub threshold: f64,
    pub statuses: &'a RowStatuses,
    pub error_pairs: &'a [ErrorPair],
    pub table: &'a TableView,
}

impl FilterReport {
    pub(super) fn new(outcome: &FilterOutcome) -> Self {
        let RowStatuses { statuses, labels } = outcome.statuses;
        let classes = &outcome.table.overview.classes;
        let mut total = ClassRemovalCounts::default();
        let mut removals = vec![ClassRemovalCounts::default(); classes.len()];
        for (&status, &label) in statuses.iter().zip(labels) {
            total.add_row(status);
            if let Some(counts) = removals.get_mut(usize::from(label)) {
                counts.add_row(status);
            }
        }
        let noise = outcome.weights.noise.as_ref();
        let mut summary = describe_removals(&total);
        if let Some(noise) = noise {
            summary = format!("{} {summary}", describe_noise(noise, outcome.error_pairs, classes));
        }
        let mut warnings = describe_flipped_rows(outcome);
        warnings.extend(noise.and_then(|noise| describe_unanchored_classes(noise, classes)));
        warnings.extend(describe_relabeled_rows(statuses));
        warnings.extend(describe_mostly_removed_classes(classes, &removals));
        let label_errors = outcome.error_pairs.iter().map(|pair| LabelErrorCount {
            class: classes[pair.class].clone(),
            label: classes[pair.label].clone(),
            row_count: pair.rows.len(),
        });
        Self {
            summary,
            noise_rate: noise.map(|noise| noise.rate),
            label_errors: label_errors.collect(),
            default_threshold: outcome.weights.default_threshold,
            kept_count: total.row_count - total.removed_count,
            removals,
            warnings,
        }
    }
}

fn describe_removals(total: &ClassRemovalCounts) -> String {
    let all_rows = format_count(total.row_count, "row");
    if total.removed_count == 0 {
        return format!("All {all_rows} are kept.");
    }
    let user_count =
        total.removed_count - total.mislabeled_count - total.possibly_mislabeled_count - total.overlap_count;
    let reasons = [
        (total.mislabeled_count, "looks mislabelled", "look mislabelled"),
        (
            total.possibly_mislabeled_count,
            "may be mislabelled",
            "may be mislabelled",
        ),
        (
            total.overlap_count,
            "lies where classes overlap",
            "lie where classes overlap",
        ),
        (user_count, "was removed by you", "were removed by you"),
    ];
    let mut clauses = Vec::new();
    for (count, singular, plural) in reasons {
        let predicate = select_plural(count, singular, plural);
        if count == total.removed_count {
            clauses.push(format!("{} {predicate}", select_plural(count, "it", "they")));
        } else if count > 0 {
            clauses.push(format!("{} {predicate}", format_integer(count)));
        }
    }
    format!(
        "{} of {all_rows} set aside: {}.",
        format_integer(total.removed_count),
        clauses.join(", ")
    )
}

/// Scores the filter against the labels that the `flip` setting changed. The user's overrides do not count.
fn describe_flipped_rows(
    &FilterOutcome {
        weights,
        threshold,
        table,
        ..
    }: &FilterOutcome,
) -> Vec<String> {
    let flip_count = table.flipped_rows.len();
    if flip_count == 0 {
        return Vec::new();
    }
    let removed_count = (0..table.labels.len())
        .filter(|&row| weights.is_below(row, threshold))
        .count();
    let true_positive_count = table
        .flipped_rows
        .iter()
        .filter(|&&row| weights.is_below(row, threshold))
        .count();
    let mut sentences = vec![format!(
        "Caught {} of the {} flipped on purpose, and set aside {}.",
        format_integer(true_positive_count),
        format_count(flip_count, "label"),
        format_count(removed_count - true_positive_count, "other row")
    )];
    if let Some(noise) = &weights.noise {
        let labeled_count: usize = table.overview.class_sizes.iter().sum();
        sentences.push(compare_with_flip_rate(
            noise.rate,
            flip_count as f64 / labeled_count as f64,
        ));
    }
    sentences
}

fn describe_relabeled_rows(statuses: &[RowStatus]) -> Option<String> {
    let count = statuses
        .iter()
        .filter(|&&status| status == RowStatus::Relabeled)
        .count();
    (count > 0).then(|| format!("You relabelled {}.", format_count(count, "row")))
}

fn describe_mostly_removed_classes(classes: &[String], removals: &[ClassRemovalCounts]) -> Option<String> {
    let mostly_removed = classes
        .iter()
        .zip(removals)
        .filter(|(_, counts)| 2 * counts.removed_count > counts.row_count);
    let names: Vec<String> = mostly_removed.map(|(class, _)| quote_text(class)).collect();
    (!names.is_empty()).then(|| format!("Most rows of {} are set aside.", join_truncated(names)))
}
