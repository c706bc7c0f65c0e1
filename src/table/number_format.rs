//! Infers the unit suffix and the decimal separator of a numeric column from a sample of its cells.

use super::cell_table::Table;
use super::missing::is_missing_number;
use super::number::{DecimalSeparator, is_number};
use super::record_index::CellType;
use super::settings::Separator;
use crate::math::sample_systematically;

/// Number of rows sampled to infer the decimal separator of a column.
const DECIMAL_SAMPLE_SIZE: usize = 500;
/// Number of rows sampled to infer the unit of a column.
const UNIT_SAMPLE_SIZE: usize = 200;
/// Number of suffixes, from the start of the sample, that are tested as the unit.
const MAX_UNIT_CANDIDATES: usize = 3;
/// Maximum length of a unit in bytes.
const MAX_UNIT_LENGTH: usize = 12;
/// Minimum percentage of the sampled non-missing cells that must end in the unit.
const MIN_UNIT_PERCENT: usize = 90;

/// How the numbers of one column are written.
#[derive(Clone, Copy)]
pub(crate) struct NumberFormat<'a> {
    pub unit: UnitSuffix<'a>,
    pub decimal_separator: DecimalSeparator,
    /// A row whose value depends on `decimal_separator`, if neither the user nor the table determines the separator.
    pub ambiguous_row: Option<usize>,
}

impl<'a> NumberFormat<'a> {
    /// Infers the format of `column`. The decimal separator is, in order of precedence, `separator_override`, that of
    /// the column's unambiguous numbers, that of the whole table, or the convention for the table's field separator.
    pub fn infer(table: &'a Table, column: usize, separator_override: Option<DecimalSeparator>) -> Self {
        let unit = UnitSuffix::infer(table, column);
        // A workbook's numeric cells always have a decimal point, whatever its text cells have.
        let mut rows = sample_systematically(table.row_count(), DECIMAL_SAMPLE_SIZE)
            .filter(|&row| table.cell_type(row, column) != Some(CellType::Number));
        let mut cells = rows.clone().map(|row| unit.strip_from(table.cell(row, column)));
        let known_separator = separator_override
            .or_else(|| DecimalSeparator::infer(cells.clone()))
            .or(table.decimal_separator);
        if let Some(decimal_separator) = known_separator {
            return Self {
                unit,
                decimal_separator,
                ambiguous_row: None,
            };
        }
        let has_grouped_thousands = table.separator != Separator::Comma && has_points_between_thousands(cells.clone());
        let decimal_separator = if has_grouped_thousands
            || (table.separator == Separator::Semicolon && cells.any(|cell| cell.contains(',')))
        {
            DecimalSeparator::Comma
        } else {
            DecimalSeparator::Point
        };
        let ambiguous_row = rows.find(|&row| is_ambiguous(unit.strip_from(table.cell(row, column)), table.separator));
        Self {
            unit,
            decimal_separator,
            ambiguous_row,
        }
    }
}

/// Whether most integers among the ambiguous `cells` exceed every number with a point, as 950 exceeds 1.207. The point then
/// groups thousands.
fn has_points_between_thousands<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let mut max_with_point = f64::NAN;
    let mut integers = Vec::new();
    for cell in cells {
        match DecimalSeparator::Point.parse(cell) {
            Some(value) if cell.contains('.') => max_with_point = max_with_point.max(value.abs()),
            Some(value) => integers.push(value.abs()),
            None => {}
        }
    }
    2 * integers.iter().filter(|&&integer| integer > max_with_point).count() > integers.len()
}

/// Returns the number in a bound such as `<0.5` or `>= 100`, or `None` if `cell` is no bound.
pub(crate) fn strip_bound(cell: &str) -> Option<&str> {
    let remainder = cell.trim_start().strip_prefix(['<', '>', '≤', '≥'])?;
    Some(remainder.trim_start_matches('='))
}

/// Whether the value of `cell` depends on the decimal separator.
fn is_ambiguous(cell: &str, field_separator: Separator) -> bool {
    // In a comma-separated file, a point is almost always a decimal point.
    (cell.contains(',') || field_separator != Separator::Comma)
        && DecimalSeparator::Point.parse(cell) != DecimalSeparator::Comma.parse(cell)
}

/// The unit that follows nearly every number of a column, such as `cm` in `5.1 cm`. Cells in another unit do not parse.
#[derive(Clone, Copy)]
pub(crate) struct UnitSuffix<'a>(Option<&'a str>);

impl<'a> UnitSuffix<'a> {
    /// Infers the unit of `column` from a sample of its cells.
    pub fn infer(table: &'a Table, column: usize) -> Self {
        let suffixes: Vec<Option<&str>> = sample_systematically(table.row_count(), UNIT_SAMPLE_SIZE)
            .map(|row| table.cell(row, column).trim())
            .filter(|cell| !is_missing_number(cell))
            .map(extract_unit)
            .collect();
        let mut candidates = suffixes.iter().flatten().copied().take(MAX_UNIT_CANDIDATES);
        Self(candidates.find(|&candidate| {
            let match_count = suffixes.iter().filter(|&&suffix| suffix == Some(candidate)).count();
            match_count * 100 >= suffixes.len() * MIN_UNIT_PERCENT
        }))
    }

    /// The text of the unit, or `None` if the column has no unit.
    pub fn text(self) -> Option<&'a str> {
        self.0
    }

    /// Returns `cell` without the unit, or unchanged if it does not end in the unit.
    #[inline]
    pub fn strip_from(self, cell: &str) -> &str {
        self.0
            .and_then(|unit| cell.trim_end().strip_suffix(unit))
            .unwrap_or(cell)
    }
}

/// Returns the unit of `cell` if the cell is a number followed by a unit.
pub(crate) fn extract_unit(cell: &str) -> Option<&str> {
    let unit_start = cell.find(|character: char| character.is_alphabetic() || character == '°')?;
    let (number, unit) = cell.split_at(unit_start);
    (is_number(strip_bound(number).unwrap_or(number)) && !is_number(cell) && unit.len() <= MAX_UNIT_LENGTH)
        .then_some(unit)
}
