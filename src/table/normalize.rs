//! Canonical forms of category levels and column names.

use std::borrow::Cow;

use super::number::{DecimalSeparator, MAX_EXACT_DIGITS, has_leading_zero};
use crate::text::format_shortest;

/// Zero-width space and byte order mark.
const ZERO_WIDTH_CHARACTERS: [char; 2] = ['\u{200b}', '\u{feff}'];

/// Returns a key that is equal for all spellings of a value: `Grün `, `grün` and `GRÜN`, or `1`, `1.0` and `1,0`.
/// With `match_case`, letter case is significant.
pub fn normalize_category(cell: &str, match_case: bool) -> Cow<'_, str> {
    if !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return cell.into();
    }
    let cell = strip_formula_guard(cell);
    if let Some(number) = parse_numeric_level(cell) {
        return format_shortest(number).into();
    }
    let normalized = normalize_unicode(cell).replace(ZERO_WIDTH_CHARACTERS, "");
    let collapsed = normalized.split_whitespace().collect::<Vec<_>>().join(" ");
    if match_case {
        collapsed.into()
    } else {
        collapsed.to_lowercase().into()
    }
}

/// Returns the NFKC form of `text`.
fn normalize_unicode(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    // The browser already has the Unicode tables, which would add 60 KB to the download.
    #[cfg(target_arch = "wasm32")]
    let normalized = String::from(js_sys::JsString::from(text).normalize("NFKC"));
    #[cfg(not(target_arch = "wasm32"))]
    let normalized = String::from_iter(unicode_normalization::UnicodeNormalization::nfkc(text));
    normalized.into()
}

/// Removes the apostrophe with which a CSV export escapes a formula.
pub(super) fn strip_formula_guard(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|unescaped| has_formula_prefix(unescaped))
        .unwrap_or(cell)
}

/// Whether `cell` starts with a character that starts a formula in a spreadsheet.
pub(super) fn has_formula_prefix(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@'])
}

/// Parses a level that consists of digits, signs and separators. Returns `None` for zero-padded and long digit strings:
/// these are identifiers, and distinct ones may parse to the same number.
fn parse_numeric_level(cell: &str) -> Option<f64> {
    let trimmed = cell.trim();
    let is_identifier = cell.len() > MAX_EXACT_DIGITS || has_leading_zero(trimmed);
    let has_only_numeric_bytes = trimmed
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"+-.,".contains(&byte));
    if is_identifier || !has_only_numeric_bytes || trimmed.ends_with('-') {
        return None;
    }
    DecimalSeparator::Point.parse(cell)
}
