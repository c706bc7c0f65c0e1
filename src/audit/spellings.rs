//! Finds rare levels that are one or two typing errors away from a frequent one.

use super::finding::Finding;
use crate::dataset::count_codes;
use crate::math::find_true_indices;

/// The intended level is at least this many times as frequent as its misspelling.
const MIN_FREQUENCY_RATIO: usize = 4;
/// The lengths of the intended level from which one and two edits are typing errors. Shorter levels are codes.
const MIN_LENGTH_FOR_ONE_EDIT: usize = 3;
const MIN_LENGTH_FOR_TWO_EDITS: usize = 10;
/// In a level of up to this length, a substituted letter, or another initial, is as likely another code or word.
const MAX_CODE_LENGTH: usize = 4;
/// Bounds the time for an edit distance.
const MAX_LENGTH: usize = 60;
/// Prefixes that make another word.
const NEGATING_PREFIXES: [&str; 8] = ["a", "ab", "an", "il", "im", "in", "ir", "un"];

/// Returns a finding for each misspelling among `levels`. `codes` has the level of each row.
pub(super) fn find_misspellings(feature: Option<usize>, levels: &[String], codes: &[u16]) -> Vec<Finding> {
    let counts = count_codes(codes, levels.len());
    let keys = Vec::from_iter(levels.iter().map(|level| level.to_lowercase()));
    let mut findings = Vec::new();
    for (level, key) in keys.iter().enumerate().filter(|&(level, _)| counts[level] > 0) {
        let mut similar_levels = (0..levels.len()).filter(|&other| {
            counts[other] >= MIN_FREQUENCY_RATIO * counts[level] && is_typing_error(key, &keys[other])
        });
        // A level that resembles several belongs to a family of codes.
        if let Some(intended) = similar_levels.next()
            && similar_levels.next().is_none()
        {
            findings.push(Finding::Spelling {
                feature,
                rows: find_true_indices(codes.iter().map(|&code| usize::from(code) == level)),
                intended_level: levels[intended].clone(),
            });
        }
    }
    findings
}

fn is_typing_error(text: &str, intended: &str) -> bool {
    let length = intended.chars().count();
    let max_distance = if length >= MIN_LENGTH_FOR_TWO_EDITS { 2 } else { 1 };
    if !(MIN_LENGTH_FOR_ONE_EDIT..=MAX_LENGTH).contains(&length) || text.chars().count().abs_diff(length) > max_distance
    {
        return false;
    }
    // A digit or a sign changes the meaning.
    let is_significant = |character: &char| character.is_numeric() || "<>=+".contains(*character);
    if !text
        .chars()
        .filter(is_significant)
        .eq(intended.chars().filter(is_significant))
    {
        return false;
    }
    let is_negation = |long: &str, short: &str| {
        long.strip_suffix(short)
            .is_some_and(|prefix| NEGATING_PREFIXES.contains(&prefix))
    };
    let is_other_code = |(word, intended_word): (&str, &str)| {
        let is_short = intended_word.chars().count() < MIN_LENGTH_FOR_ONE_EDIT && word != intended_word;
        is_short || (intended_word.len() <= MAX_CODE_LENGTH && strsim::hamming(word, intended_word) == Ok(1))
    };
    let is_word_separator = |character: char| !character.is_alphanumeric();
    let mut word_pairs = text.split(is_word_separator).zip(intended.split(is_word_separator));
    let has_other_initial =
        length <= MAX_CODE_LENGTH && text.chars().count() != length && text.chars().next() != intended.chars().next();
    !has_other_initial
        && !is_negation(text, intended)
        && !is_negation(intended, text)
        && !word_pairs.any(is_other_code)
        && strsim::osa_distance(text, intended) <= max_distance
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_errors_differ_from_other_words_and_codes() {
        for (text, intended) in [
            ("negatve", "negative"),
            ("yse", "yes"),
            ("sickk", "sick"),
            (">50k.", ">50k"),
        ] {
            assert!(is_typing_error(text, intended), "{text}");
        }
        for (text, intended) in [
            ("atypical", "typical"),
            ("type b", "type a"),
            ("svhd", "svhc"),
            ("11th", "10th"),
            ("male", "female"),
            ("none", "one"),
        ] {
            assert!(!is_typing_error(text, intended), "{text}");
        }
    }
}
