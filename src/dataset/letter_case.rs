//! Decides whether letter case distinguishes the values of a column.

use std::collections::BTreeMap;

use crate::table::normalize_category;

/// A spelling is deliberate if it has at least this many rows, and this fraction of the rows of all its case variants.
const MIN_DELIBERATE_ROWS: usize = 3;
const MIN_DELIBERATE_FRACTION: f64 = 0.2;
/// Values up to this length are codes, such as the genotypes `AA`, `Aa` and `aa`.
const MAX_CODE_LENGTH: usize = 2;

/// Whether some value of a column has several deliberate spellings that differ in case, and those do not look like typing
/// habits. That is so if one has a capital where no convention puts it (`hid` and `hId`), or if they are codes and the
/// column has no other value (`a` and `A`). `cell_counts` holds cells with their row counts, and may repeat a cell.
pub(super) fn is_case_significant<'a>(cell_counts: impl Iterator<Item = (&'a str, usize)>) -> bool {
    let mut variants_of_value: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
    for (cell, count) in cell_counts {
        let spelling = normalize_category(cell, true).into_owned();
        *variants_of_value
            .entry(spelling.to_lowercase())
            .or_default()
            .entry(spelling)
            .or_default() += count;
    }
    variants_of_value.iter().any(|(value, variants)| {
        let min_count = MIN_DELIBERATE_FRACTION * variants.values().sum::<usize>() as f64;
        let deliberate = variants
            .iter()
            .filter(|&(_, &count)| count >= MIN_DELIBERATE_ROWS && count as f64 >= min_count);
        let is_only_code = variants_of_value.len() == 1 && value.chars().count() <= MAX_CODE_LENGTH;
        deliberate.clone().count() > 1
            && (is_only_code || deliberate.clone().any(|(spelling, _)| has_irregular_case(spelling)))
    })
}

/// Whether a word of `text` starts with a lowercase letter and has a capital later.
fn has_irregular_case(text: &str) -> bool {
    let mut words = text.split(|character: char| !character.is_alphabetic());
    words.any(|word| word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_is_significant_only_for_frequent_unconventional_spellings() {
        let cases: [(&[(&str, usize)], bool); 6] = [
            (&[("hid", 90), ("hId", 90), ("hod", 90)], true),
            (&[("AA", 25), ("Aa", 50), ("aa", 25)], true),
            (&[("yes", 50), ("Yes", 40), ("YES", 30), ("no", 60)], false),
            (&[("m", 40), ("M", 40), ("f", 40), ("F", 40)], false),
            (&[("yes", 90), ("yEs", 2), ("no", 60)], false),
            (&[("yes", 50), ("Yes", 50)], false),
        ];
        for (cell_counts, expected) in cases {
            assert_eq!(
                is_case_significant(cell_counts.iter().copied()),
                expected,
                "{cell_counts:?}"
            );
        }
    }
}
