//! Recognizes the cells that denote a missing value.

/// Missing-value markers in numeric columns, compared without regard to ASCII case.
const NUMERIC_MISSING_MARKERS: [&str; 15] = [
    "na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "<na>", "\\n", "-", "--", "–", "—", ".",
];
/// The error values that end in neither `!` nor `?`.
const UNPUNCTUATED_ERROR_NAMES: [&str; 8] = ["N/A", "NV", "N/D", "N/B", "Н/Д", "SAKNAS", "I/T", "GETTING_DATA"];

/// Whether `cell` is a missing value in a column of any type. "NA" and "none" are not: they may be category levels.
pub fn is_missing(cell: &str) -> bool {
    let cell = cell.trim();
    matches!(cell, "" | "?" | "nan" | "NaN" | "<NA>") || is_spreadsheet_error(cell)
}

/// Whether `cell` is an error value in any language, such as `#DIV/0!`, `#WERT!`, `#¡VALOR!` or `#N/A`.
fn is_spreadsheet_error(cell: &str) -> bool {
    let Some(name) = cell.strip_prefix('#') else {
        return false;
    };
    let is_uppercase_word = name.contains(char::is_uppercase)
        && !name.contains(|character: char| character.is_lowercase() || character == ' ');
    (is_uppercase_word && name.ends_with(['!', '?'])) || UNPUNCTUATED_ERROR_NAMES.contains(&name)
}

/// Whether `cell` is a missing value in a numeric column.
pub(crate) fn is_missing_number(cell: &str) -> bool {
    // No marker ends in a digit, so most numbers skip the comparisons.
    if cell.ends_with(|character: char| character.is_ascii_digit()) {
        return false;
    }
    let cell = cell.trim();
    is_missing(cell)
        || NUMERIC_MISSING_MARKERS
            .iter()
            .any(|marker| marker.eq_ignore_ascii_case(cell))
}
