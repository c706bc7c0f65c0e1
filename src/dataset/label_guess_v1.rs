//! The label column that a stored link of format version 1 implies if it names none.

use super::column_profile::ColumnProfile;
use super::label_guess::{LABEL_NAMES, has_label_name};
use crate::table::{ADDED_PREFIX, Role, Table};

const OUTCOME_NAMES: [&str; 8] = [
    "species",
    "diagnosis",
    "outcome",
    "y",
    "result",
    "survived",
    "churn",
    "variety",
];

/// The evidence that a column is the label, weakest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum LabelRank {
    Discrete,
    FirstOrLastInteger,
    Categorical,
    FirstCategorical,
    LastBinary,
    NameContainsLabelWord,
    LastCategorical,
    OutcomeName,
    LabelName,
}

/// Returns the one of `candidate_columns` with the highest rank. Ties go to the later column.
pub(super) fn guess_label(table: &Table, profiles: &[ColumnProfile], candidate_columns: &[usize]) -> Option<usize> {
    let is_added = |column: usize| table.column_names()[column].starts_with(ADDED_PREFIX);
    let last_column = (0..profiles.len()).rfind(|&column| !is_added(column))?;
    let candidates = candidate_columns.iter().filter(|&&column| !is_added(column));
    let ranks = candidates.filter_map(|&column| {
        Some((
            rank_column(&profiles[column], column == 0, column == last_column)?,
            column,
        ))
    });
    ranks.max().map(|(_, column)| column)
}

fn rank_column(profile: &ColumnProfile, is_first: bool, is_last: bool) -> Option<LabelRank> {
    let is_categorical = profile.role == Role::Category;
    let rank = match &profile.name_words[..] {
        _ if profile.is_empty() => return None,
        _ if has_label_name(profile) => LabelRank::LabelName,
        _ if !profile.is_discrete() => return None,
        _ if profile.distinct_count < 2 => LabelRank::Discrete,
        [word] if OUTCOME_NAMES.contains(&word.as_str()) => LabelRank::OutcomeName,
        _ if is_last && is_categorical => LabelRank::LastCategorical,
        words if words.iter().any(|word| LABEL_NAMES.contains(&word.as_str())) => LabelRank::NameContainsLabelWord,
        _ if is_last && profile.distinct_count == 2 => LabelRank::LastBinary,
        _ if is_first && is_categorical => LabelRank::FirstCategorical,
        _ if is_categorical => LabelRank::Categorical,
        _ if is_first || is_last => LabelRank::FirstOrLastInteger,
        _ => LabelRank::Discrete,
    };
    Some(rank)
}
