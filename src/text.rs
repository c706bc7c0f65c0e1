//! Formats numbers and lists for user-facing text.

use std::ops::Range;

/// Magnitudes that [`format_shortest`] prints without an exponent.
const FIXED_NOTATION_RANGE: Range<f64> = 1e-5..1e15;
/// The precision of [`format_with_scale`] and [`format_significant`].
const SIGNIFICANT_DIGITS: i32 = 3;
/// The maximum number of entries in the output of [`join_truncated`], including the final "12 more".
const MAX_LIST_ITEMS: usize = 5;
/// The maximum number of characters between the quotation marks of [`quote_text`].
const MAX_QUOTED_CHARS: usize = 48;
/// Noncharacters, which make an SVG file ill-formed.
const NON_XML_CHARACTERS: [char; 2] = ['\u{fffe}', '\u{ffff}'];

/// Formats `value` with thousands separators: "1,234,567".
pub fn format_integer(value: usize) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", format_integer(thousands), value % 1000),
    }
}

/// Formats `count` with the singular or regular plural of `noun`: "1 row", "2 rows", "2 classes".
pub fn format_count(count: usize, noun: &str) -> String {
    let suffix = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{suffix}", format_integer(count))
}

/// Returns `singular` if `count` is 1, and `plural` otherwise.
pub fn select_plural<'a>(count: usize, singular: &'a str, plural: &'a str) -> &'a str {
    if count == 1 { singular } else { plural }
}

/// Formats `fraction` as a percentage with one decimal: 0.9634 becomes "96.3%".
pub fn format_percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// Formats `fraction` as a whole percentage, which is 0% or 100% only if it is exactly that.
pub fn format_whole_percent(fraction: f64) -> String {
    match (100.0 * fraction).round() {
        0.0 if fraction > 0.0 => "under 1%".to_owned(),
        100.0 if fraction < 1.0 => "over 99%".to_owned(),
        percent => format!("{}%", percent as i32),
    }
}

/// Formats `value` with the fewest digits that round-trip.
pub fn format_shortest(value: f64) -> String {
    if value != 0.0 && !FIXED_NOTATION_RANGE.contains(&value.abs()) {
        format!("{value:e}")
    } else {
        // Adding zero converts -0.0 to 0.0.
        (value + 0.0).to_string()
    }
}

/// Rounds `value` to a multiple of 10 to the power of `exponent`. Returns `value` if the result is not finite.
pub fn round_to_exponent(value: f64, exponent: i32) -> f64 {
    // Parsing yields the `f64` nearest to the decimal, whereas multiplying could yield 0.30000000000000004.
    let significand = (value / libm::exp10(exponent.into())).round();
    match format!("{significand}e{exponent}").parse::<f64>() {
        Ok(rounded) if rounded.is_finite() => rounded,
        _ => value,
    }
}

/// Returns the base-10 exponent of the leading digit of `value`, or 0 if `value` is zero.
pub fn get_decimal_exponent(value: f64) -> i32 {
    if value == 0.0 {
        0
    } else {
        libm::log10(value.abs()).floor() as i32
    }
}

/// Formats `value` rounded at the third significant digit of `scale`, such as its column's standard deviation.
pub fn format_with_scale(value: f64, scale: f64) -> String {
    let exponent = get_decimal_exponent(scale) - (SIGNIFICANT_DIGITS - 1);
    format_shortest(round_to_exponent(value, exponent))
}

/// Formats `value` to three significant digits.
pub fn format_significant(value: f64) -> String {
    format_with_scale(value, value)
}

/// Joins `items` with commas and a final `conjunction`: "a", "a or b", "a, b or c".
pub fn join_list<S: AsRef<str>>(items: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    let last_item = items.pop().unwrap_or_default();
    if items.is_empty() {
        last_item
    } else {
        format!("{} {conjunction} {last_item}", items.join(", "))
    }
}

/// Joins `items` like [`join_list`], but truncates a long list: "a, b, c, d and 12 more".
pub fn join_truncated(mut items: Vec<String>) -> String {
    if items.len() > MAX_LIST_ITEMS {
        let omitted = items.split_off(MAX_LIST_ITEMS - 1);
        items.push(format!("{} more", format_integer(omitted.len())));
    }
    join_list(items, "and")
}

/// Truncates `text` to `max_chars` characters, including an ellipsis, and replaces control characters and noncharacters with spaces.
pub fn truncate_text(text: &str, max_chars: usize) -> String {
    let mut truncated: String = text
        .chars()
        .take(max_chars)
        .map(|character| {
            if character.is_control() || NON_XML_CHARACTERS.contains(&character) {
                ' '
            } else {
                character
            }
        })
        .collect();
    if text.chars().nth(max_chars).is_some() {
        truncated.pop();
        truncated.push('…');
    }
    truncated
}

/// Truncates user-supplied `text` and encloses it in quotation marks, for use in a message.
pub fn quote_text(text: &str) -> String {
    format!("“{}”", truncate_text(text, MAX_QUOTED_CHARS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_count_adds_separators_and_plural_suffix() {
        assert_eq!(format_count(1_002_003, "row"), "1,002,003 rows");
        assert_eq!(format_count(1, "class"), "1 class");
        assert_eq!(format_count(2, "class"), "2 classes");
    }

    #[test]
    fn format_with_scale_rounds_relative_to_scale() {
        assert_eq!(format_with_scale(1_000_000_000.123_4, 1.0), "1000000000.12");
        assert_eq!(format_with_scale(-0.0001, 5.0), "0");
    }

    #[test]
    fn format_significant_prints_at_most_three_digits() {
        assert_eq!(format_significant(0.1 + 0.2), "0.3");
        assert_eq!(format_significant(-1.234_5e-9), "-1.23e-9");
    }
}
