//! The text of a workbook's cell, as a spreadsheet shows it.

use calamine::{Data, ExcelDateTime};

use crate::table::record_index::CellType;
use crate::text::format_shortest;

/// Maximum number of digits to which a number format pads with zeros.
const MAX_PADDED_DIGITS: usize = 30;
const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;

/// Returns the type and the text of `value` under the number format `format_code`, or `None` for an empty cell.
pub(super) fn format_cell(value: &Data, format_code: &str) -> Option<(CellType, String)> {
    Some(match value {
        Data::Empty => return None,
        &Data::Float(number) => format_number(number, format_code),
        Data::Int(number) => (CellType::Number, number.to_string()),
        Data::Bool(boolean) => (CellType::Boolean, boolean.to_string().to_uppercase()),
        Data::DateTime(date_time) => (CellType::Date, format_date_time(date_time)),
        Data::DateTimeIso(date_time) => (CellType::Date, date_time.replace('T', " ")),
        Data::DurationIso(duration) if let Some(days) = parse_iso_duration(duration) => {
            (CellType::Date, format_duration(days))
        }
        _ => (CellType::Text, value.to_string()),
    })
}

/// Applies a format that only adds zeros, as `00000` does for a postal code and `0.00` for a price. It never rounds.
fn format_number(number: f64, format_code: &str) -> (CellType, String) {
    let shortest = format_shortest(number);
    let is_zeros = |text: &str| (1..=MAX_PADDED_DIGITS).contains(&text.len()) && text.bytes().all(|byte| byte == b'0');
    if is_zeros(format_code) && shortest.len() < format_code.len() && shortest.bytes().all(|byte| byte.is_ascii_digit())
    {
        return (
            CellType::Text,
            format!("{shortest:0>width$}", width = format_code.len()),
        );
    }
    let decimals = format_code.strip_prefix("0.").filter(|decimals| is_zeros(decimals));
    let padded = decimals.map(|decimals| format!("{number:.*}", decimals.len()));
    (
        CellType::Number,
        padded.filter(|text| text.parse() == Ok(number)).unwrap_or(shortest),
    )
}

/// Formats `date_time` as in ISO 8601, with a space before the time and without trailing zero components.
fn format_date_time(date_time: &ExcelDateTime) -> String {
    let days = date_time.as_f64();
    if date_time.is_duration() || days < 1.0 {
        return format_duration(days);
    }
    let (year, month, day, hour, minute, second, millisecond) = date_time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, millisecond) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{millisecond:03}"),
    }
}

/// Formats a duration of `days` as `hh:mm:ss`, with milliseconds if there are any.
fn format_duration(days: f64) -> String {
    let total_milliseconds = (days.abs() * MILLISECONDS_PER_DAY).round() as u64;
    let seconds = total_milliseconds / 1000;
    let sign = if days < 0.0 { "-" } else { "" };
    let time = format!(
        "{sign}{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    );
    match total_milliseconds % 1000 {
        0 => time,
        milliseconds => format!("{time}.{milliseconds:03}"),
    }
}

/// Returns the days in a duration of the form `PT09H30M00S`, in which ODS stores times.
fn parse_iso_duration(duration: &str) -> Option<f64> {
    let mut seconds = 0.0;
    for component in duration.strip_prefix("PT")?.split_terminator(['H', 'M', 'S']) {
        seconds = 60.0 * seconds + component.parse::<f64>().ok()?;
    }
    let has_all_components = duration.matches(['H', 'M', 'S']).count() == 3;
    has_all_components.then_some(1000.0 * seconds / MILLISECONDS_PER_DAY)
}
