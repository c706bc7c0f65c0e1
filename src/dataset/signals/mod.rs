//! Feature extraction for time series, after Sommer & Golz: splits recordings into segments of equal length and
//! converts each segment to one row of features.

mod extractor;

use serde::{Deserialize, Serialize};

use super::category::StringInterner;
use super::schema::{Role, Schema};
use crate::dataset::numeric_column::NumericColumn;
use crate::error::{Error, Result, check_range};
use crate::limits;
use crate::math::{find_true_indices, gather, sort_by_f64_key};
use crate::table::{DataSettings, Table};
use crate::text::{
    format_count, format_shortest, get_decimal_exponent, join_truncated, quote_text, round_to_exponent, select_plural,
};
use extractor::FeatureExtractor;

/// Default `rate`, as in the paper.
pub const DEFAULT_SAMPLE_RATE_HZ: f64 = 90.0;
/// Default `segment`, as in the paper.
pub const DEFAULT_SEGMENT_SECONDS: f64 = 5.0;
/// Default `bands`. With two channels, it gives the paper's total of 36 features.
pub const DEFAULT_BAND_COUNT: usize = 15;
/// Smallest valid `rate` and `segment`.
const MIN_RATE_OR_DURATION: f64 = 0.001;
/// Largest valid `rate` and `segment`.
const MAX_RATE_OR_DURATION: f64 = 1e6;
/// Largest valid `bands`.
const MAX_BANDS: usize = 200;
/// Upper bound on the segment length in samples, so that it fits a 32-bit `usize`.
const MAX_SEGMENT_LENGTH: f64 = 1e9;
/// Precision of the extracted features. Rounding removes the differences between FFT results on different platforms.
const SIGNIFICANT_DIGITS: i32 = 6;

/// The settings of feature extraction before validation. `None` selects the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::Args)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Signals")]
pub struct SignalSettings {
    /// Each row is one sample of the recording named in this column; learn from segments of the recordings
    #[arg(long, value_name = "NAME")]
    pub recording: Option<String>,
    /// Samples a second [default: 90]
    #[arg(long, value_name = "HZ")]
    pub rate: Option<f64>,
    /// The length of a segment [default: 5]
    #[arg(long, value_name = "SECONDS")]
    pub segment: Option<f64>,
    /// Frequency bands for each channel [default: 15]
    #[arg(long)]
    pub bands: Option<usize>,
}

/// Validated signal settings.
struct SignalParams {
    sample_rate_hz: f64,
    segment_seconds: f64,
    /// The number of samples in a segment.
    segment_length: usize,
    band_count: usize,
}

impl SignalParams {
    fn from_settings(settings: &SignalSettings) -> Result<Self> {
        let sample_rate_hz = check_range("rate", settings.rate, MIN_RATE_OR_DURATION, MAX_RATE_OR_DURATION)?
            .unwrap_or(DEFAULT_SAMPLE_RATE_HZ);
        let segment_seconds = check_range("segment", settings.segment, MIN_RATE_OR_DURATION, MAX_RATE_OR_DURATION)?
            .unwrap_or(DEFAULT_SEGMENT_SECONDS);
        let band_count = check_range("bands", settings.bands, 1, MAX_BANDS)?.unwrap_or(DEFAULT_BAND_COUNT);
        let segment_length = (sample_rate_hz * segment_seconds).round().min(MAX_SEGMENT_LENGTH) as usize;
        if segment_length / 2 < band_count {
            return Err(Error::Signal(format!(
                "a segment of {} is too short for {band_count} bands.",
                format_count(segment_length, "sample")
            )));
        }
        Ok(Self {
            sample_rate_hz,
            segment_seconds,
            segment_length,
            band_count,
        })
    }
}

/// The indices of the columns that are constant within a segment.
struct KeyColumns {
    recording: usize,
    /// Equal to `recording` if the table has no group column.
    group: usize,
    label: Option<usize>,
}

impl KeyColumns {
    /// Returns the indices in the order of the output table, without repeating a shared column.
    fn to_indices(&self) -> Vec<usize> {
        let mut indices = vec![self.recording, self.group];
        if let Some(label) = self.label {
            indices.push(label);
        }
        indices.dedup();
        indices
    }
}

/// A numeric column that holds a signal.
struct Channel<'a> {
    name: &'a str,
    values: Vec<f64>,
}

/// Converts a table with one row for each sample to a table with one row for each segment. Returns that table and the
/// settings with which to read it, or `None` if `signal_settings.recording` is not set.
///
/// Every numeric column is a channel, except for time columns and constant columns. Appends a summary to `warnings`.
///
/// # Errors
///
/// Fails if a setting is invalid, no recording is as long as one segment, there is no channel, or there are too many
/// features.
pub fn extract_signal_features(
    samples: &Table,
    data_settings: &DataSettings,
    signal_settings: &SignalSettings,
    warnings: &mut Vec<String>,
) -> Result<Option<(Table, DataSettings)>> {
    let Some(recording_name) = &signal_settings.recording else {
        return Ok(None);
    };
    let params = SignalParams::from_settings(signal_settings)?;
    let mut schema_settings = data_settings.clone();
    schema_settings.ignore.push(recording_name.clone());
    let schema = Schema::infer(samples, &schema_settings)?;
    let recording = samples.find_column(recording_name)?;
    let key_columns = KeyColumns {
        recording,
        group: schema.find_column(Role::Group).unwrap_or(recording),
        label: schema.find_column(Role::Label),
    };

    let segment_rows = find_segment_rows(samples, &key_columns, params.segment_length)?;
    let segments: Vec<&[usize]> = segment_rows.chunks_exact(params.segment_length).collect();
    let channels = read_channels(samples, &schema, data_settings, &segments)?;
    // Each channel has its bands, and each of the n(n + 1) / 2 channel pairs has a covariance and an entropy.
    limits::FEATURES.check((channels.len() * (params.band_count + channels.len() + 1)) as u64)?;

    let extractor = FeatureExtractor::new(params.segment_length, params.band_count);
    let channel_names: Vec<&str> = channels.iter().map(|channel| channel.name).collect();
    let feature_names = extractor.format_feature_names(&channel_names, params.sample_rate_hz);
    let get_column_name = |column: usize| samples.column_names()[column].clone();
    let key_indices = key_columns.to_indices();
    let mut header: Vec<String> = key_indices.iter().copied().map(get_column_name).collect();
    header.extend_from_slice(&feature_names);
    let records = segments.iter().map(|rows| {
        let signals = channels.iter().map(|channel| gather(&channel.values, rows)).collect();
        let key_cells = key_indices
            .iter()
            .map(|&column| samples.cell(rows[0], column).to_owned());
        let feature_cells = extractor.compute_features(signals).into_iter().map(format_feature);
        key_cells.chain(feature_cells).collect()
    });
    let table = Table::from_rows(std::iter::once(header).chain(records))?;

    add_summary_warnings(warnings, &params, &channel_names, samples.row_count(), segments.len());
    let table_settings = DataSettings {
        label: key_columns.label.map(get_column_name),
        no_label: key_columns.label.is_none(),
        group: Some(get_column_name(key_columns.group)),
        ignore: vec![get_column_name(key_columns.recording)],
        numbers: feature_names,
        flip: data_settings.flip,
        match_case: data_settings.match_case,
        ..DataSettings::default()
    };
    Ok(Some((table, table_settings)))
}

/// Returns the concatenated row indices of all complete segments, ordered by group and recording. A recording is split
/// wherever its label or group changes, so that no segment mixes two of them.
fn find_segment_rows(samples: &Table, key_columns: &KeyColumns, segment_length: usize) -> Result<Vec<usize>> {
    let key_indices = key_columns.to_indices();
    let ids_by_key: Vec<Vec<u32>> = key_indices
        .iter()
        .map(|&column| StringInterner::read(samples, column).ids)
        .collect();
    let recording_ids = &ids_by_key[0];
    let group_ids = if key_columns.group == key_columns.recording {
        recording_ids
    } else {
        &ids_by_key[1]
    };
    let mut sorted_rows: Vec<usize> = (0..samples.row_count()).collect();
    // The sort is stable, so the last key is the primary one.
    for ids in [&recording_ids, &group_ids] {
        sort_by_f64_key(&mut sorted_rows, |&row| ids[row].into());
    }

    let mut segment_rows = Vec::with_capacity(sorted_rows.len());
    for rows in sorted_rows.chunk_by(|&row, &next_row| ids_by_key.iter().all(|ids| ids[row] == ids[next_row])) {
        let complete_length = rows.len() - rows.len() % segment_length;
        segment_rows.extend_from_slice(&rows[..complete_length]);
    }
    if segment_rows.is_empty() {
        return Err(Error::Signal(format!(
            "none has {}, the length of one segment.",
            format_count(segment_length, "sample")
        )));
    }
    Ok(segment_rows)
}

/// Parses the numeric columns, except for time columns and constant columns.
fn read_channels<'a>(
    samples: &'a Table,
    schema: &Schema,
    settings: &DataSettings,
    segments: &[&[usize]],
) -> Result<Vec<Channel<'a>>> {
    let numeric_columns = find_true_indices(schema.roles.iter().map(|&role| role == Role::Number));
    let channels: Vec<Channel> = numeric_columns
        .iter()
        .zip(NumericColumn::read(samples, &numeric_columns, settings.decimal))
        .map(|(&column, parsed_column)| Channel {
            name: &samples.column_names()[column],
            values: parsed_column.values,
        })
        .filter(|channel| !is_time_column(&channel.values, segments) && !is_constant_column(&channel.values, segments))
        .collect();
    if channels.is_empty() {
        return Err(Error::Signal(
            "no column holds a varying number to use as a channel.".to_owned(),
        ));
    }
    Ok(channels)
}

/// Returns whether `values` increase strictly within every segment.
fn is_time_column(values: &[f64], segments: &[&[usize]]) -> bool {
    segments.iter().all(|rows| {
        rows.array_windows()
            .all(|&[row, next_row]| values[row] < values[next_row])
    })
}

/// Returns whether `values` are constant within every segment.
fn is_constant_column(values: &[f64], segments: &[&[usize]]) -> bool {
    segments
        .iter()
        .all(|rows| rows.iter().all(|&row| values[row] == values[rows[0]]))
}

/// Formats `value` with [`SIGNIFICANT_DIGITS`].
fn format_feature(value: f64) -> String {
    let last_digit_exponent = get_decimal_exponent(value) - (SIGNIFICANT_DIGITS - 1);
    format_shortest(round_to_exponent(value, last_digit_exponent))
}

/// Reports the channels, the number of segments and the number of samples that belong to no segment.
fn add_summary_warnings(
    warnings: &mut Vec<String>,
    params: &SignalParams,
    channel_names: &[&str],
    sample_count: usize,
    segment_count: usize,
) {
    warnings.push(format!(
        "{} of {} became {} of {} s.",
        format_count(sample_count, "sample"),
        join_truncated(channel_names.iter().map(|name| quote_text(name)).collect()),
        format_count(segment_count, "segment"),
        params.segment_seconds
    ));
    let unused_count = sample_count - segment_count * params.segment_length;
    if unused_count > 0 {
        warnings.push(format!(
            "{} at the ends of recordings {} no whole segment.",
            format_count(unused_count, "sample"),
            select_plural(unused_count, "fills", "fill")
        ));
    }
}
