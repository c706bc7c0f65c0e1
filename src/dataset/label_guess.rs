//! Ranks the columns as the label, by their names, positions, completeness and predictability.

use super::column_profile::ColumnProfile;
use crate::math::{Matrix, sample_systematically, sort_by_f64_key};
use crate::table::{ADDED_PREFIX, DecimalSeparator, Role, Table, is_missing, normalize_category};

/// Names that denote the label whatever its values.
pub(super) const LABEL_NAMES: [&str; 6] = ["class", "label", "target", "klasse", "classe", "clase"];
/// Names of common outcomes.
const OUTCOME_NAMES: [&str; 24] = [
    "y",
    "outcome",
    "result",
    "response",
    "species",
    "variety",
    "diagnosis",
    "disease",
    "survived",
    "died",
    "readmitted",
    "churn",
    "churned",
    "attrition",
    "exited",
    "converted",
    "purchased",
    "approved",
    "default",
    "defaulted",
    "fraud",
    "spam",
    "faulty",
    "failure",
];

// The points that each kind of evidence adds to a column's score.
const LABEL_NAME_POINTS: f32 = 8.0;
const OUTCOME_NAME_POINTS: f32 = 3.5;
/// For a name that contains either kind of name as a word.
const NAME_WORD_POINTS: f32 = 2.0;
const LAST_COLUMN_POINTS: f32 = 2.5;
const FIRST_COLUMN_POINTS: f32 = 1.0;
const CATEGORY_POINTS: f32 = 0.7;
const BINARY_POINTS: f32 = 0.4;
/// For a column that is missing in every row; fewer for fewer missing values.
const MISSING_PENALTY: f32 = 5.0;
/// For a column of which another explains at least [`FULL_PREDICTABILITY`].
const PREDICTABILITY_POINTS: f32 = 1.5;
const FULL_PREDICTABILITY: f32 = 0.3;
/// For a column that equals the suggested labels of an earlier export in every row; none if in at most half.
const EXPORT_POINTS: f32 = 40.0;
/// A column with a lower score is not guessed.
const MIN_SCORE: f32 = 1.6;

/// Bounds on the work for predictability: the candidates that are tested, the predicting columns, and the rows.
const MAX_TESTED_CANDIDATES: usize = 12;
const MAX_PREDICTOR_COUNT: usize = 100;
const SAMPLE_SIZE: usize = 600;
/// The number of quantile bins of a numeric predictor.
const BIN_COUNT: usize = 6;

/// The plausible label columns, best first.
pub(super) struct LabelRanking {
    /// The best column, if it is likely to be the label.
    pub best: Option<usize>,
    pub runners_up: Vec<usize>,
}

/// Ranks `candidate_columns`. `profiles` has an entry for each column of `table`.
pub(super) fn rank_label_columns(
    table: &Table,
    profiles: &[ColumnProfile],
    candidate_columns: &[usize],
) -> LabelRanking {
    let rows = Vec::from_iter(sample_systematically(table.row_count(), SAMPLE_SIZE));
    let feature_columns = Vec::from_iter((0..profiles.len()).filter(|&column| profiles[column].role != Role::Ignored));
    let mut scores = Vec::new();
    // Ties go to the later column, which is the usual position of a label.
    for &column in candidate_columns
        .iter()
        .rev()
        .filter(|&&column| can_be_label(table, column, &profiles[column]))
    {
        let mut score = score_profile(&profiles[column]) + score_export_match(table, column, &rows);
        score += if feature_columns.last() == Some(&column) {
            LAST_COLUMN_POINTS
        } else if feature_columns.first() == Some(&column) {
            FIRST_COLUMN_POINTS
        } else {
            0.0
        };
        let missing_count = rows.iter().filter(|&&row| is_missing(table.cell(row, column))).count();
        scores.push((
            column,
            score - MISSING_PENALTY * missing_count as f32 / rows.len() as f32,
        ));
    }
    sort_by_f64_key(&mut scores, |&(_, score)| -f64::from(score));
    scores.truncate(MAX_TESTED_CANDIDATES);

    let encode = |column: usize| encode_sample(table, column, &profiles[column], &rows);
    let predictor_columns =
        sample_systematically(feature_columns.len(), MAX_PREDICTOR_COUNT).map(|index| feature_columns[index]);
    let predictors = Vec::from_iter(predictor_columns.map(|column| (column, encode(column))));
    for (column, score) in &mut scores {
        let codes = encode(*column);
        let other_predictors = predictors.iter().filter(|(other, _)| other != column);
        let predictability = other_predictors
            .map(|(_, predictor)| compute_tau(predictor, &codes))
            .fold(0.0, f32::max);
        *score += PREDICTABILITY_POINTS * (predictability / FULL_PREDICTABILITY).min(1.0);
    }
    sort_by_f64_key(&mut scores, |&(_, score)| -f64::from(score));
    let best = scores
        .first()
        .filter(|&&(_, score)| score >= MIN_SCORE)
        .map(|&(column, _)| column);
    let columns = scores.iter().map(|&(column, _)| column);
    LabelRanking {
        best,
        runners_up: columns.filter(|&column| Some(column) != best).collect(),
    }
}

/// Whether the name of `profile` denotes a label whatever its values.
pub(super) fn has_label_name(profile: &ColumnProfile) -> bool {
    matches!(&profile.name_words[..], [word] if LABEL_NAMES.contains(&word.as_str()))
}

fn can_be_label(table: &Table, column: usize, profile: &ColumnProfile) -> bool {
    let is_added = table.column_names()[column].starts_with(ADDED_PREFIX);
    !is_added
        && !profile.is_empty()
        && (has_label_name(profile) || (profile.is_discrete() && profile.distinct_count > 1))
}

fn score_profile(profile: &ColumnProfile) -> f32 {
    let is_outcome = |word: &String| OUTCOME_NAMES.contains(&word.as_str());
    let name_points = match &profile.name_words[..] {
        _ if has_label_name(profile) => LABEL_NAME_POINTS,
        [word] if is_outcome(word) => OUTCOME_NAME_POINTS,
        words
            if words
                .iter()
                .any(|word| is_outcome(word) || LABEL_NAMES.contains(&word.as_str())) =>
        {
            NAME_WORD_POINTS
        }
        _ => 0.0,
    };
    name_points
        + CATEGORY_POINTS * f32::from(profile.role == Role::Category)
        + BINARY_POINTS * f32::from(profile.distinct_count == 2)
}

/// Scores the agreement of the non-missing cells of `column` with the suggested labels, if `table` is an export.
fn score_export_match(table: &Table, column: usize, rows: &[usize]) -> f32 {
    let Ok(suggested_column) = table.find_column(&format!("{ADDED_PREFIX}suggested")) else {
        return 0.0;
    };
    let labeled_rows = rows.iter().filter(|&&row| !is_missing(table.cell(row, column)));
    let get_key = |row: usize, column: usize| normalize_category(table.cell(row, column), false);
    let match_count = labeled_rows
        .clone()
        .filter(|&&row| get_key(row, column) == get_key(row, suggested_column))
        .count();
    let agreement = match_count as f32 / labeled_rows.count().max(1) as f32;
    EXPORT_POINTS * (2.0 * agreement - 1.0).max(0.0)
}

/// Returns a code for each of `rows`: its level, or its quantile bin if the column has many numbers.
fn encode_sample(table: &Table, column: usize, profile: &ColumnProfile, rows: &[usize]) -> Vec<usize> {
    let cells = rows.iter().map(|&row| table.cell(row, column).trim());
    if profile.role == Role::Number && !profile.is_discrete() {
        let separator = table.decimal_separator.unwrap_or(DecimalSeparator::Point);
        let values = Vec::from_iter(cells.map(|cell| separator.parse(cell).unwrap_or(f64::INFINITY)));
        let mut sorted = values.clone();
        sort_by_f64_key(&mut sorted, |&value| value);
        return values
            .iter()
            .map(|value| BIN_COUNT * sorted.partition_point(|other| other < value) / rows.len())
            .collect();
    }
    let mut levels = Vec::new();
    let codes = cells.map(|cell| {
        levels.iter().position(|&level| level == cell).unwrap_or_else(|| {
            levels.push(cell);
            levels.len() - 1
        })
    });
    codes.collect()
}

/// Returns Goodman and Kruskal's τ: the fraction of the Gini impurity of `target` that `predictor` removes. Its expectation
/// under independence is subtracted.
fn compute_tau(predictor: &[usize], target: &[usize]) -> f32 {
    let count_levels = |codes: &[usize]| codes.iter().max().map_or(0, |max| max + 1);
    let mut counts = Matrix::zeros(count_levels(predictor), count_levels(target));
    let mut totals = vec![0.0; counts.column_count()];
    for (&level, &class) in predictor.iter().zip(target) {
        counts.row_mut(level)[class] += 1.0;
        totals[class] += 1.0;
    }
    let compute_impurity = |counts: &[f32]| {
        let total: f32 = counts.iter().sum();
        total - counts.iter().map(|count| count * count).sum::<f32>() / total.max(1.0)
    };
    let remaining_impurity: f32 = counts.rows().map(compute_impurity).sum();
    let chance_tau = (counts.row_count() - 1) as f32 / (target.len() - 1).max(1) as f32;
    1.0 - remaining_impurity / compute_impurity(&totals) - chance_tau
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tau_matches_hand_computed_value() {
        // The impurity falls from 4 to 1.5 + 1.5, and chance explains a seventh.
        let tau = compute_tau(&[0, 0, 0, 0, 1, 1, 1, 1], &[0, 0, 0, 1, 1, 1, 1, 0]);
        assert!((tau - (0.25 - 1.0 / 7.0)).abs() < 1e-6, "τ is {tau}");
    }
}
