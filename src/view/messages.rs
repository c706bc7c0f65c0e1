//! Sentences about links and predicted tables.

use crate::experiment::Settings;
use crate::filter::{RowStatus, RowStatuses};
use crate::formats::{Link, PredictionSummary, TableRef};
use crate::text::{format_count, format_integer, join_truncated, quote_text};

/// Returns a message that states whether `fingerprint` equals the sender's. Returns `None` if `link` has no fingerprint.
pub fn describe_fingerprint_match(link: &Link, fingerprint: &str) -> Option<String> {
    let expected = link.fingerprint.as_ref()?;
    if expected == fingerprint {
        return Some("These results match the sender's exactly.".to_owned());
    }
    Some(match &link.other_release {
        Some(release) => format!(
            "The link comes from release {}. Its settings apply, but the numbers may differ from the sender's.",
            quote_text(release)
        ),
        None => format!(
            "These results differ from the sender's, whose fingerprint was {}.",
            quote_text(expected)
        ),
    })
}

/// Returns a message that states how many rows were predicted for each of `classes`, and how many with low confidence.
pub fn describe_predictions(summary: &PredictionSummary, classes: &[String]) -> String {
    let predicted_classes = classes
        .iter()
        .zip(&summary.class_counts)
        .filter(|&(_, &count)| count > 0);
    let counts = predicted_classes.map(|(class, &count)| format!("{} {}", format_integer(count), quote_text(class)));
    format!(
        "{} classified: {}; {} unsure.",
        format_count(summary.class_counts.iter().sum(), "row"),
        join_truncated(counts.collect()),
        format_integer(summary.low_confidence_count)
    )
}

/// Counts the user's decisions on rows, in one sentence.
pub fn describe_row_decisions(statuses: &RowStatuses) -> String {
    let [removed_count, relabeled_count, kept_count] =
        [RowStatus::RemovedByUser, RowStatus::Relabeled, RowStatus::KeptByUser]
            .map(|expected| format_integer(statuses.statuses.iter().filter(|&&status| status == expected).count()));
    format!("Rows decided in review: {removed_count} removed, {relabeled_count} relabelled and {kept_count} kept.")
}

/// Lists the settings that affect training and are not at their defaults, by their link keys.
pub fn describe_settings(settings: &Settings) -> String {
    let mut listed = Settings {
        overrides: Default::default(),
        display: Default::default(),
        ..settings.clone()
    };
    listed.generator.points = None;
    listed.table.missing.clear();
    listed.table.replace.clear();
    let changes = Link::new(TableRef::File(String::new()), listed).list_changes(&Settings::default());
    if changes.is_empty() {
        "the default settings".to_owned()
    } else {
        changes.join(", ")
    }
}
