//! The unit of a numeric column, which a model keeps so that it reads other tables alike.

use serde::{Deserialize, Serialize};

use super::numeric_column::NumericColumn;
use crate::error::{Error, Result};
use crate::math::sample_systematically;
use crate::table::{
    CURRENCY_SYMBOLS, DateOrder, Table, TemporalFormat, UnitSuffix, is_date_or_time, is_missing_number,
};
use crate::text::{format_shortest, format_with_scale, quote_text};

/// The number of rows from which a unit is inferred.
const SAMPLE_SIZE: usize = 2000;

/// What the numbers of a column mean.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Plain numbers.
    #[default]
    None,
    /// Percentages: 39 stands for 39%.
    Percent,
    /// A suffix such as `kg`, or a currency symbol.
    Named(String),
    /// Dates or times.
    Temporal(TemporalFormat),
}

impl Unit {
    /// Returns the title of an axis that shows the plain numbers of the column called `name`.
    pub fn format_title(&self, name: &str) -> String {
        match self {
            Self::None => name.to_owned(),
            Self::Percent => format!("{name} (%)"),
            Self::Named(unit) => format!("{name} ({unit})"),
            Self::Temporal(format) => format!("{name} ({})", format.unit_name()),
        }
    }

    /// Formats `value` exactly, as a threshold.
    pub fn format_exact(&self, value: f64) -> String {
        self.format_with(value, format_shortest)
    }

    /// Formats `value` to three significant digits of `scale`.
    pub fn format_rounded(&self, value: f64, scale: f64) -> String {
        self.format_with(value, |value| format_with_scale(value, scale))
    }

    fn format_with(&self, value: f64, format_number: impl Fn(f64) -> String) -> String {
        match self {
            Self::None | Self::Named(_) => format_number(value),
            Self::Percent => format_number(value) + "%",
            Self::Temporal(format) => format.format(value),
        }
    }
}

impl NumericColumn {
    /// Infers the unit of these values, which were read from `column`, and converts them to it.
    ///
    /// # Errors
    /// [`Error::AmbiguousDate`] if the column holds dates whose order no cell shows.
    pub(super) fn infer_unit(&mut self, table: &Table, column: usize) -> Result<Unit> {
        let cells = sample_systematically(table.row_count(), SAMPLE_SIZE).map(|row| table.cell(row, column).trim());
        let cells = Vec::from_iter(cells.filter(|cell| !is_missing_number(cell)));
        // Dates do not parse as numbers, so most columns skip this test.
        if !self.unparsed_rows.is_empty() && 2 * cells.iter().filter(|cell| is_date_or_time(cell)).count() > cells.len()
        {
            let format = infer_temporal_format(&table.column_names()[column], &cells)?;
            self.parse_as_temporal(table, column, format);
            return Ok(Unit::Temporal(format));
        }
        if cells.iter().any(|cell| cell.ends_with('%')) {
            self.convert_fractions_to_percent(table, column);
            return Ok(Unit::Percent);
        }
        let suffix = UnitSuffix::infer(table, column).text();
        let currency = cells.first().and_then(|cell| cell.matches(CURRENCY_SYMBOLS).next());
        Ok(suffix
            .or(currency)
            .map_or(Unit::None, |name| Unit::Named(name.to_owned())))
    }

    /// Converts these values, which were read from `column`, to the `unit` of a model whose training values span `range`.
    ///
    /// # Errors
    /// [`Error::UnitMismatch`] if the column names another unit.
    pub(crate) fn convert_to_unit(&mut self, table: &Table, column: usize, unit: &Unit, range: [f64; 2]) -> Result<()> {
        if let &Unit::Temporal(format) = unit {
            self.parse_as_temporal(table, column, format);
            return Ok(());
        }
        let name = &table.column_names()[column];
        let is_trained_on_fractions = are_fractions(range.into_iter());
        match (unit, self.infer_unit(table, column)?) {
            (Unit::Percent, Unit::None) if !is_trained_on_fractions => self.convert_fractions_to_percent(table, column),
            (Unit::None, Unit::Percent) if is_trained_on_fractions => {
                for value in &mut self.values {
                    *value /= 100.0;
                }
                self.warnings.push(format!(
                    "In {}, percentages are read as fractions, as in training.",
                    quote_text(name)
                ));
            }
            (Unit::Named(expected), Unit::Named(actual)) if *expected != actual => {
                return Err(Error::UnitMismatch {
                    column: name.clone(),
                    expected: expected.clone(),
                    actual,
                });
            }
            _ => {}
        }
        Ok(())
    }

    /// Multiplies the values without a percent sign by 100, if they are all fractions.
    fn convert_fractions_to_percent(&mut self, table: &Table, column: usize) {
        let is_plain = |&row: &usize| !self.values[row].is_nan() && !table.cell(row, column).contains('%');
        let plain_rows = Vec::from_iter((0..self.values.len()).filter(is_plain));
        if !plain_rows.iter().any(|&row| self.values[row] != 0.0)
            || !are_fractions(plain_rows.iter().map(|&row| self.values[row]))
        {
            return;
        }
        for &row in &plain_rows {
            // Shifting the decimal exponent gives exactly the number that the percentage would parse to.
            self.values[row] = format!("{}e2", self.values[row]).parse().unwrap_or(f64::NAN);
        }
        self.warnings.push(format!(
            "{} is read in percent, so {} counts as {}%.",
            quote_text(&table.column_names()[column]),
            quote_text(table.cell(plain_rows[0], column)),
            format_shortest(self.values[plain_rows[0]])
        ));
    }

    fn parse_as_temporal(&mut self, table: &Table, column: usize, format: TemporalFormat) {
        self.values = table
            .column(column)
            .map(|cell| format.parse(cell).unwrap_or(f64::NAN))
            .collect();
        let missing_rows = (0..self.values.len()).filter(|&row| self.values[row].is_nan());
        self.missing_count = missing_rows.clone().count();
        self.unparsed_rows = missing_rows
            .filter(|&row| !is_missing_number(table.cell(row, column)))
            .collect();
        self.warnings.clear();
    }
}

fn are_fractions(mut values: impl Iterator<Item = f64>) -> bool {
    values.all(|value| value.abs() <= 1.0)
}

/// Returns the format under which more of `cells` parse. `name` is that of their column.
fn infer_temporal_format(name: &str, cells: &[&str]) -> Result<TemporalFormat> {
    // The longest date has a time if any has.
    let example = cells
        .iter()
        .filter(|cell| is_date_or_time(cell))
        .max_by_key(|cell| cell.len())
        .unwrap_or(&"");
    let [day_first, month_first] =
        [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| TemporalFormat::from_cell(example, order));
    let count_parsed = |format: TemporalFormat| cells.iter().filter_map(|cell| format.parse(cell)).count();
    if count_parsed(month_first) > count_parsed(day_first) {
        return Ok(month_first);
    }
    // Dates with points have the day first everywhere.
    let is_ambiguous = |cell: &&&str| day_first.parse(cell) != month_first.parse(cell) && cell.matches('.').count() < 2;
    match cells.iter().find(is_ambiguous) {
        Some(cell) if count_parsed(month_first) == count_parsed(day_first) => Err(Error::AmbiguousDate {
            column: name.to_owned(),
            example: cell.to_string(),
        }),
        _ => Ok(day_first),
    }
}
