//! Detects the field separator of delimited text.

use super::csv_reader::read_sample_records;
use crate::math::argmax;
use crate::table::number::is_number;
use crate::table::record_index::RecordIndex;
use crate::table::settings::Separator;

/// Maximum number of leading bytes that are parsed with each candidate separator.
const SAMPLE_BYTES: usize = 1 << 20;
/// Maximum number of leading records that are parsed with each candidate separator.
const SAMPLE_RECORDS: usize = 100;
/// Score of a record with several fields, relative to the 1 that it adds if it has the modal field count.
const MULTI_FIELD_WEIGHT: f64 = 0.1;
/// Added to the fraction of fields without a separator character, so that the score is positive if that fraction is 0.
const CLEAN_FRACTION_OFFSET: f64 = 0.2;
/// Factor on the score of the space separator, since spaces occur in any text.
const SPACE_PRIOR: f64 = 0.9;

/// Returns the separator with the highest score on the start of `text`, or a comma if none splits any record.
pub(in crate::table) fn detect_separator(text: &str) -> Separator {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let scores = Separator::ALL.map(
        |separator| match read_sample_records(sample, separator, SAMPLE_RECORDS) {
            Ok(records) => score_separator(&records, separator),
            Err(_) => 0.0,
        },
    );
    if scores.iter().all(|&score| score == 0.0) {
        Separator::Comma
    } else {
        Separator::ALL[argmax(scores)]
    }
}

/// Scores the `records` that `separator` produced. The score is high if their field counts are equal and few fields
/// contain another separator.
#[inline(never)]
fn score_separator(records: &RecordIndex, separator: Separator) -> f64 {
    let record_count = records.record_count();
    let field_counts: Vec<usize> = (0..record_count)
        .map(|record| records.field_count(record))
        .filter(|&field_count| field_count > 1)
        .collect();
    let mode_frequency = field_counts
        .iter()
        .map(|candidate| {
            field_counts
                .iter()
                .filter(|&field_count| field_count == candidate)
                .count()
        })
        .max()
        .unwrap_or(0);
    let consistency = mode_frequency as f64 + MULTI_FIELD_WEIGHT * field_counts.len() as f64;

    let fields: Vec<&str> = (0..record_count).flat_map(|record| records.fields(record)).collect();
    let unsplit_count = fields.iter().filter(|field| contains_separator(field)).count();
    let clean_fraction = 1.0 - unsplit_count as f64 / fields.len().max(1) as f64;

    let prior = if separator == Separator::Space {
        SPACE_PRIOR
    } else {
        1.0
    };
    prior * consistency / record_count.max(1) as f64 * (CLEAN_FRACTION_OFFSET + clean_fraction)
}

/// Whether `field` contains a separator other than a space or the comma in a number.
fn contains_separator(field: &str) -> bool {
    field.contains(['\t', ';', ',', '|']) && !is_number(field)
}
