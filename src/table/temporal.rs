//! Recognizes dates and times, and converts them to numbers and back.

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};

use super::number::DecimalSeparator;

/// Maximum length of a date in bytes.
const MAX_DATE_LENGTH: usize = 40;
const SECONDS_PER_DAY: f64 = 86_400.0;
/// A two-digit year below this is in the 21st century, as in POSIX.
const CENTURY_PIVOT: u32 = 69;
const MONTH_PREFIXES: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

/// The order of a date whose year is last and whose month is a number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// How the cells of a column map to numbers. Time zones and fractions of a second are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TemporalFormat {
    /// Days since 1970-01-01.
    Date(DateOrder),
    /// Seconds since the start of that day.
    DateTime(DateOrder),
    /// Seconds since midnight.
    Time,
}

impl TemporalFormat {
    /// Returns the format of `cell` if dates have the given `order`.
    pub fn from_cell(cell: &str, order: DateOrder) -> Self {
        match split_date_and_time(cell) {
            ("", _) => Self::Time,
            (_, "") => Self::Date(order),
            _ => Self::DateTime(order),
        }
    }

    /// Names the unit of the numbers that [`TemporalFormat::parse`] returns.
    pub fn unit_name(self) -> &'static str {
        match self {
            Self::Date(_) => "days since 1970",
            Self::DateTime(_) => "seconds since 1970",
            Self::Time => "seconds since midnight",
        }
    }

    /// Returns `None` if `cell` is not a valid date or time of this format.
    pub fn parse(self, cell: &str) -> Option<f64> {
        let (date, time) = split_date_and_time(cell);
        match self {
            Self::Date(order) => parse_date(date, order),
            Self::DateTime(order) if time.is_empty() => Some(parse_date(date, order)? * SECONDS_PER_DAY),
            Self::DateTime(order) => Some(parse_date(date, order)? * SECONDS_PER_DAY + parse_time(time)?),
            Self::Time => parse_time(time),
        }
    }

    /// Formats `value` in ISO 8601. It is rounded down, which keeps `cell > value` and `cell ≤ value` true of the same cells.
    pub fn format(self, value: f64) -> String {
        let value = value.floor();
        match self {
            Self::Date(_) => format_date(value),
            Self::DateTime(_) => {
                let days = (value / SECONDS_PER_DAY).floor();
                format!("{} {}", format_date(days), format_time(value - days * SECONDS_PER_DAY))
            }
            Self::Time => format_time(value),
        }
    }
}

/// Splits `cell` before the hours of its time. Either part can be empty.
fn split_date_and_time(cell: &str) -> (&str, &str) {
    let cell = cell.trim();
    let Some((before_colon, _)) = cell.split_once(':') else {
        return (cell, "");
    };
    let date = before_colon.trim_end_matches(|character: char| character.is_ascii_digit());
    (date.trim_end_matches([' ', 'T', ',']), &cell[date.len()..])
}

fn parse_date(text: &str, order: DateOrder) -> Option<f64> {
    let components = Vec::from_iter(
        text.split(['-', '/', '.', ',', ' '])
            .filter(|component| !component.is_empty()),
    );
    let [first, second, third] = components[..] else {
        return None;
    };
    let [year, month, day] = match order {
        _ if first.len() == 4 && is_date_number(first) => [first, second, third],
        _ if find_month(first).is_some() => [third, first, second],
        DateOrder::MonthFirst if find_month(second).is_none() => [third, first, second],
        _ => [third, second, first],
    };
    let year = match year.parse::<u16>().ok()?.into() {
        year @ ..CENTURY_PIVOT => 2000 + year,
        year @ ..100 => 1900 + year,
        year => year,
    };
    let month = find_month(month).or(month.parse().ok())?;
    Some(
        NaiveDate::from_ymd_opt(year as i32, month, day.parse().ok()?)?
            .to_epoch_days()
            .into(),
    )
}

fn parse_time(text: &str) -> Option<f64> {
    let clock = text
        .split(|character: char| !character.is_ascii_digit() && character != ':')
        .next()?;
    let mut components = clock
        .split(':')
        .map(|component| component.parse::<u16>().ok().map(f64::from));
    let mut hours = components.next()??;
    let minutes = components.next()??;
    let seconds = components.next().unwrap_or(Some(0.0))?;
    let suffix = text[clock.len()..].to_ascii_lowercase();
    if suffix.ends_with("am") || suffix.ends_with("pm") {
        hours = hours % 12.0 + if suffix.ends_with("pm") { 12.0 } else { 0.0 };
    }
    Some(3600.0 * hours + 60.0 * minutes + seconds)
}

fn format_date(days: f64) -> String {
    let date = NaiveDate::from_epoch_days(days as i32).unwrap_or_default();
    format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day())
}

fn format_time(seconds: f64) -> String {
    let seconds = seconds as u64;
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// Whether `cell` has a form such as `2024-03-01`, `1/3/24`, `01.03.2024 12:30`, `1 Mar 2024`, `March 1, 2024` or
/// `12:30`.
pub fn is_date_or_time(cell: &str) -> bool {
    let has_date_separators = cell.contains(['-', '/', ':', ' ']) || cell.matches('.').count() >= 2;
    if cell.len() > MAX_DATE_LENGTH || !has_date_separators {
        return false;
    }
    let components = cell
        .split(['-', '/', '.', ',', ' ', ':', 'T'])
        .filter(|component| !component.is_empty())
        .take(3);
    let number_count = components.clone().filter(|component| is_date_number(component)).count();
    let month_count = components.filter(|component| find_month(component).is_some()).count();
    let is_time = number_count == 2 && cell.contains(':');
    is_time || (matches!((number_count, month_count), (3, 0) | (2, 1)) && DecimalSeparator::Point.parse(cell).is_none())
}

/// Whether `component` has one to four digits.
fn is_date_number(component: &str) -> bool {
    (1..=4).contains(&component.len()) && component.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns the number, from 1, of the month whose English name `component` starts with.
fn find_month(component: &str) -> Option<u32> {
    let prefix = component.get(..3)?;
    let index = MONTH_PREFIXES
        .iter()
        .position(|month| prefix.eq_ignore_ascii_case(month))?;
    Some(index as u32 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_instant_give_one_number() {
        let cases = [
            ("2024-03-01T13:05:09Z", DateOrder::MonthFirst),
            ("1.3.2024 13:05:09.25", DateOrder::DayFirst),
            ("3/1/24 1:05:09 PM", DateOrder::MonthFirst),
            ("March 1, 2024, 13:05:09", DateOrder::DayFirst),
            ("1 Mar 2024 13:05:09", DateOrder::MonthFirst),
        ];
        for (cell, order) in cases {
            let format = TemporalFormat::from_cell(cell, order);
            assert_eq!(format.parse(cell), Some(1_709_298_309.0), "{cell}");
            assert_eq!(format.format(1_709_298_309.5), "2024-03-01 13:05:09");
        }
        assert_eq!(TemporalFormat::Date(DateOrder::DayFirst).parse("30.2.2024"), None);
    }
}
