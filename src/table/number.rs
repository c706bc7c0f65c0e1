//! Parses numbers with either decimal separator, digit grouping, currency symbols and accounting signs.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// Number of decimal digits that an `f64`, and so a spreadsheet, always preserves.
pub(super) const MAX_EXACT_DIGITS: usize = 15;
/// Currency symbols and the percent sign, which may precede or follow a number.
pub(super) const UNIT_SYMBOLS: [char; 6] = ['$', '€', '£', '¥', '₹', '%'];
pub(crate) const CURRENCY_SYMBOLS: &[char] = UNIT_SYMBOLS.split_last().unwrap().1;
/// Hyphen-minus, minus sign and en dash.
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
/// Exclusive bound on the magnitude of a number. Larger values are sentinels, and their squares would overflow.
const MAX_MAGNITUDE: f64 = 1e150;
/// Length of the stack buffer in which a decimal comma is converted. The shortest form of any `f64` fits.
const LITERAL_BUFFER_LENGTH: usize = 32;

/// The character before the fractional part. It only affects ambiguous numbers such as `1,234`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum DecimalSeparator {
    Point,
    Comma,
}

impl DecimalSeparator {
    /// Parses `cell` with this separator or, if that fails, with the opposite one. Returns `None` for a non-numeric
    /// cell.
    #[inline]
    pub fn parse(self, cell: &str) -> Option<f64> {
        self.parse_strict(cell).or_else(|| self.opposite().parse_strict(cell))
    }

    /// Returns the separator of the majority of the unambiguous numbers in `cells`, or `None` for a tie.
    #[inline(never)]
    pub(super) fn infer<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut point_count = 0_usize;
        let mut comma_count = 0_usize;
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            match (Self::Point.parse_strict(cell), Self::Comma.parse_strict(cell)) {
                (Some(_), None) => point_count += 1,
                (None, Some(_)) => comma_count += 1,
                _ => {}
            }
        }
        match point_count.cmp(&comma_count) {
            Ordering::Greater => Some(Self::Point),
            Ordering::Less => Some(Self::Comma),
            Ordering::Equal => None,
        }
    }

    fn opposite(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    fn to_char(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    /// Parses `cell` with this separator only.
    #[inline]
    fn parse_strict(self, cell: &str) -> Option<f64> {
        let value = self
            .parse_literal(cell.trim_ascii())
            .or_else(|| self.parse_formatted(cell))?;
        (value.abs() < MAX_MAGNITUDE).then_some(value)
    }

    /// Parses a floating-point literal such as `-12.75` or `1,25e-03`.
    #[inline]
    fn parse_literal(self, cell: &str) -> Option<f64> {
        if self == Self::Point {
            return parse_float(cell.as_bytes());
        }
        let mut buffer = [0; LITERAL_BUFFER_LENGTH];
        let literal = buffer.get_mut(..cell.len())?;
        for (target, byte) in literal.iter_mut().zip(cell.bytes()) {
            *target = match byte {
                b',' => b'.',
                b'.' => b',',
                _ => byte,
            };
        }
        parse_float(literal)
    }

    /// Parses a formatted number such as `-1.234,5`, `1 234`, `$12`, `45 %`, `(3.5)`, `−2`, `7-` or `'12`.
    #[inline(never)]
    fn parse_formatted(self, cell: &str) -> Option<f64> {
        let cell = cell.trim_matches(is_affix);
        let negated = strip_negative_sign(cell);
        let magnitude = negated
            .or(cell.strip_prefix('+'))
            .unwrap_or(cell)
            .trim_matches(is_affix);
        if !magnitude.starts_with(|character: char| character.is_ascii_digit() || character == self.to_char()) {
            return None;
        }
        let literal = match magnitude.split_once(self.to_char()) {
            Some((integer_part, fraction)) => self.remove_grouping(integer_part)? + "." + fraction,
            None => self.remove_grouping(magnitude)?,
        };
        let value = parse_float(literal.as_bytes())?;
        Some(if negated.is_some() { -value } else { value })
    }

    /// Returns `integer_part` without thousands separators, or `None` if its digit groups are invalid.
    fn remove_grouping(self, integer_part: &str) -> Option<String> {
        let is_group_separator = |character: char| {
            character == self.opposite().to_char() || character.is_whitespace() || matches!(character, '\'' | '’')
        };
        if !integer_part.contains(is_group_separator) {
            return Some(integer_part.to_owned());
        }
        let group_lengths: Vec<usize> = integer_part.split(is_group_separator).map(str::len).collect();
        let [1..=3, middle_lengths @ .., 3] = group_lengths.as_slice() else {
            return None;
        };
        let digits = integer_part.replace(is_group_separator, "");
        // The Indian numbering system has groups of two digits.
        let is_valid = middle_lengths.iter().all(|length| matches!(length, 2 | 3))
            && !digits.starts_with('0')
            && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_valid.then_some(digits)
    }
}

/// Whether `cell` parses as a number with either decimal separator.
pub(super) fn is_number(cell: &str) -> bool {
    DecimalSeparator::Point.parse(cell).is_some()
}

/// Whether `cell` starts with a zero and another digit, as the identifier `007` does.
pub(crate) fn has_leading_zero(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..])
}

#[inline]
fn parse_float(literal: &[u8]) -> Option<f64> {
    fast_float2::parse(literal).ok()
}

/// Whether `character` may precede or follow a number without changing its value.
fn is_affix(character: char) -> bool {
    character.is_whitespace()
        || UNIT_SYMBOLS.contains(&character)
        || matches!(character, '\'' | '\u{200b}' | '\u{feff}')
}

/// Strips enclosing parentheses or a leading or trailing minus sign. Returns `None` if `cell` has none of these.
fn strip_negative_sign(cell: &str) -> Option<&str> {
    let parenthesized = cell.strip_prefix('(').and_then(|remainder| remainder.strip_suffix(')'));
    parenthesized
        .or(cell.strip_prefix(MINUS_SIGNS))
        .or(cell.strip_suffix(MINUS_SIGNS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Seed;

    #[test]
    fn unambiguous_numbers_parse_equally_with_either_separator() {
        let cases = [
            ("1.234,5", 1234.5),
            ("1,234.5", 1234.5),
            ("0,125", 0.125),
            ("1 234", 1234.0),
            ("12,34,567", 1234567.0),
            ("($3.50)", -3.5),
            ("−2", -2.0),
            ("7-", -7.0),
            ("-€4", -4.0),
            (" 45 % ", 45.0),
            ("1,5E-3", 0.0015),
            ("0,5000000000000000000000000000000000000000", 0.5),
        ];
        for (cell, expected) in cases {
            assert_eq!(DecimalSeparator::Point.parse(cell), Some(expected), "{cell}");
            assert_eq!(DecimalSeparator::Comma.parse(cell), Some(expected), "{cell}");
        }
    }

    #[test]
    fn separator_resolves_ambiguous_numbers() {
        assert_eq!(DecimalSeparator::Point.parse("1,234"), Some(1234.0));
        assert_eq!(DecimalSeparator::Comma.parse("1,234"), Some(1.234));
    }

    #[test]
    fn dates_ranges_and_words_are_not_numbers() {
        let cells = [
            "2024-01-02",
            "1.2.2024",
            "10-19",
            "12:30",
            "inf",
            "NaN",
            "1e999",
            "3 kg",
            "",
            "-",
            "1,2,3",
            "--1",
        ];
        for cell in cells {
            assert!(!is_number(cell), "{cell}");
        }
    }

    #[test]
    fn literals_parse_as_in_the_standard_library() {
        let mut rng = Seed::new(1).to_rng();
        let alphabet: Vec<char> = "012345678901234567890123456789..-+eE".chars().collect();
        let mut number_count = 0;
        for _ in 0..100_000 {
            let cell: String = (0..rng.sample_uniform_index(26))
                .map(|_| rng.choose(&alphabet))
                .collect();
            let expected = cell.parse().ok().map(f64::to_bits);
            let actual_with_point = DecimalSeparator::Point.parse_literal(&cell);
            let actual_with_comma = DecimalSeparator::Comma.parse_literal(&cell.replace('.', ","));
            assert_eq!(actual_with_point.map(f64::to_bits), expected, "{cell}");
            assert_eq!(actual_with_comma.map(f64::to_bits), expected, "{cell}");
            if expected.is_some() {
                number_count += 1;
            }
        }
        assert!(number_count > 25_000, "only {number_count} cells were numbers");
    }
}
