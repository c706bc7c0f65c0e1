//! A table that is parsed, typed and ready for every phase.

use super::settings::Settings;
use crate::dataset::{Dataset, Encoder, Schema, extract_signal_features, read_file_decisions};
use crate::error::{Error, Result, check_range};
use crate::filter::{RowOverrides, RowStatuses};
use crate::math::{Matrix, Pca2d, find_true_indices};
use crate::table::{CellFix, DataSettings, DecimalSeparator, Role, SheetList, Table};
use crate::text::format_count;

/// The largest fraction of labels that can be flipped on purpose.
const MAX_FLIP_FRACTION: f64 = 0.5;

/// A table with everything that is derived from it without training.
pub struct Opened {
    /// The file's rows or, if the file holds recordings, one row for each segment.
    pub table: Table,
    /// The column names of the file itself.
    pub source_columns: Vec<String>,
    /// The sheets of the file, if it is a workbook.
    pub sheet_list: Option<SheetList>,
    /// The decimal separator of the settings, or else of the table.
    pub decimal_separator: DecimalSeparator,
    /// The `decimal` setting.
    pub decimal_override: Option<DecimalSeparator>,
    /// Each column's role.
    pub schema: Schema,
    /// The typed feature columns and the labels.
    pub data: Dataset,
    /// Standardizes and one-hot encodes `data`.
    pub encoder: Encoder,
    /// The first two principal components of the encoded features.
    pub pca: Pca2d,
    /// The rows whose labels the `flip` setting changed.
    pub flipped_rows: Vec<usize>,
    /// The labels before the `flip` setting changed them.
    pub unflipped_labels: Vec<u16>,
    /// The decisions that the file records, if it is an earlier export.
    pub file_overrides: RowOverrides,
    /// The replacements under which `data` was read. `table` has the original cells.
    pub cell_fixes: Vec<CellFix>,
    /// What was assumed or skipped while reading the table.
    pub warnings: Vec<String>,
}

impl Opened {
    /// Infers the schema of `table` and fits the encoder. Recordings are first turned into segment features.
    ///
    /// # Errors
    ///
    /// If the settings do not fit the table, or the table has no usable label or feature, or exceeds a limit.
    pub fn new(table: Table, settings: &Settings) -> Result<Self> {
        let mut warnings = table.warnings().to_vec();
        let mut fixed_samples = None;
        if settings.signals.recording.is_some() {
            let missing_codes = DataSettings {
                missing: settings.table.missing.clone(),
                ..DataSettings::default()
            };
            fixed_samples = table.with_fixes(
                &CellFix::parse_settings(&missing_codes, table.column_names())?,
                settings.table.decimal,
            )?;
        }
        let samples = fixed_samples.as_ref().unwrap_or(&table);
        let signal_features = extract_signal_features(samples, &settings.table, &settings.signals, &mut warnings)?;
        let Some((segments, segment_settings)) = signal_features else {
            return Self::from_rows(table, settings);
        };
        let source_columns = table.column_names().to_vec();
        let sheet_list = table.sheet_list.clone();
        // The raw samples are the largest allocation, and are no longer needed.
        drop(table);
        let mut opened = Self::from_rows(
            segments,
            &Settings {
                table: DataSettings {
                    missing: settings.table.missing.clone(),
                    replace: settings.table.replace.clone(),
                    ..segment_settings
                },
                ..settings.clone()
            },
        )?;
        warnings.append(&mut opened.warnings);
        Ok(Self {
            source_columns,
            sheet_list,
            warnings,
            ..opened
        })
    }

    fn from_rows(table: Table, settings: &Settings) -> Result<Self> {
        let flip_fraction = check_range("flip", settings.table.flip, 0.0, MAX_FLIP_FRACTION)?;
        let mut warnings = table.warnings().to_vec();
        let cell_fixes = CellFix::parse_settings(&settings.table, table.column_names())?;
        let fixed_table = table.with_fixes(&cell_fixes, settings.table.decimal)?;
        if fixed_table.is_none() && !cell_fixes.is_empty() && settings.signals.recording.is_none() {
            warnings.push("No cell has a value that `missing` or `replace` names.".to_owned());
        }
        let training_table = fixed_table.as_ref().unwrap_or(&table);
        let mut schema = Schema::infer(training_table, &settings.table)?;
        let mut data = Dataset::read(training_table, &mut schema, &settings.table, &mut warnings)?;
        let file_overrides = RowOverrides::from_file_decisions(read_file_decisions(&table, &schema), &data.classes);
        if !file_overrides.is_empty() {
            warnings.push(
                "Your earlier decisions are read from “siftmap_verdict”. Ignore that column to start afresh."
                    .to_owned(),
            );
        }
        let unflipped_labels = data.labels.clone();
        let flipped_rows = match flip_fraction {
            Some(fraction) => data.flip_labels(fraction, settings.seed("flips")),
            None => Vec::new(),
        };
        if !flipped_rows.is_empty() {
            warnings.push(format!(
                "{} flipped on purpose.",
                format_count(flipped_rows.len(), "label")
            ));
        }
        let encoder = Encoder::fit(&data);
        let pca_rows = Pca2d::select_fit_rows(data.row_count(), encoder.scales.len());
        let pca = Pca2d::fit(&encoder.encode(&data.select_rows(&pca_rows)));
        Ok(Self {
            source_columns: table.column_names().to_vec(),
            sheet_list: table.sheet_list.clone(),
            decimal_separator: settings
                .table
                .decimal
                .or(table.decimal_separator)
                .unwrap_or(DecimalSeparator::Point),
            decimal_override: settings.table.decimal,
            table,
            schema,
            data,
            encoder,
            pca,
            flipped_rows,
            unflipped_labels,
            file_overrides,
            cell_fixes,
            warnings,
        })
    }

    /// Encodes all rows. The matrix is not cached, because it is quick to compute and may be the largest allocation.
    pub fn encode_features(&self) -> Matrix {
        self.encoder.encode(&self.data)
    }

    /// Encodes the given rows.
    pub fn encode_rows(&self, rows: &[usize]) -> Matrix {
        self.encoder.encode(&self.data.select_rows(rows))
    }

    /// Returns the index in `table` of the column that is `data.columns[feature]`.
    pub(crate) fn find_feature_column(&self, feature: usize) -> usize {
        let is_feature = self
            .schema
            .roles
            .iter()
            .map(|role| matches!(role, Role::Number | Role::Category));
        find_true_indices(is_feature)[feature]
    }

    /// Whether the table has a label column.
    pub fn is_labeled(&self) -> bool {
        !self.data.classes.is_empty()
    }

    /// Returns [`Error::LabelRequired`] for `operation` if the table has no label column.
    pub(crate) fn require_label(&self, operation: &'static str) -> Result<()> {
        if self.is_labeled() {
            Ok(())
        } else {
            Err(Error::LabelRequired(operation))
        }
    }

    /// Returns each row's label after the user's overrides; empty if the table has no label column.
    pub(crate) fn resolve_labels(&self, settings: &Settings) -> Result<Vec<u16>> {
        if !self.is_labeled() {
            return Ok(Vec::new());
        }
        Ok(self.apply_overrides(settings)?.labels)
    }

    /// Returns each row's status under the user's overrides alone, without the filter.
    pub fn apply_overrides(&self, settings: &Settings) -> Result<RowStatuses> {
        RowStatuses::new(
            &self.data.labels,
            &self.data.classes,
            &settings.overrides.merge_onto(&self.file_overrides),
        )
    }
}
