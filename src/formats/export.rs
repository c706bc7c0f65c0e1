//! An experiment's results as files.

use std::io::Write;

use serde::Deserialize;

use super::corrections::Corrections;
use super::predictions::{create_prediction_columns, round_probability};
use crate::dataset::Encoder;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Opened, Settings};
use crate::filter::{RowStatus, RowStatuses};
use crate::map::{MapClusters, Som};
use crate::math::find_true_indices;
use crate::table::{ADDED_PREFIX, AddedColumn, CsvTarget, Role, Table, TypedRow, to_typed_rows, write_csv};

/// The row limit of an Excel sheet, including the header.
const MAX_SHEET_ROWS: usize = 1 << 20;
/// The approximate number of cells in each batch of typed rows.
const CELLS_PER_BATCH: usize = 100_000;

/// Receives a table, the roles of its columns, the rows to write and the columns to add.
type RowWriter<'a> = dyn FnMut(&Table, &[Role], Vec<usize>, &[AddedColumn]) -> Result<()> + 'a;

/// A kind of exported file.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Export {
    /// All rows with their results.
    AllRows,
    /// The kept rows with their results.
    KeptRows,
    /// The rows that are not kept, with their results.
    RemovedRows,
    /// The source columns with the user's fixes, without the rows that the user removed.
    Corrected,
    /// One row for each of those changes.
    Changes,
    /// The rules as text.
    Rules,
    /// The network as JSON.
    Model,
    /// Crisp rules as SQL.
    Sql,
    /// The map of the kept rows as JSON.
    Map,
}

impl Export {
    /// Returns the file that [`Export::write`] writes.
    pub fn to_bytes(self, experiment: &Experiment, settings: &Settings) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(experiment, settings, &mut bytes)?;
        Ok(bytes)
    }

    /// Writes the file to `writer`. Rows are written as CSV for a spreadsheet.
    ///
    /// # Errors
    ///
    /// If the phase that computes the result has not been run, or `writer` fails.
    pub fn write(self, experiment: &Experiment, settings: &Settings, mut writer: impl Write) -> Result<()> {
        let text = match self {
            Self::Rules => experiment.format_rules(settings)?,
            Self::Model => experiment.learned()?.network.to_json(),
            Self::Sql => {
                let Opened {
                    table,
                    data,
                    cell_fixes,
                    ..
                } = &*experiment.opened;
                let notes = cell_fixes
                    .iter()
                    .map(|fix| format!("-- Replace first: {}\n", fix.describe()));
                String::from_iter(notes) + &experiment.learned()?.network.to_sql(table, data)?
            }
            Self::Map => {
                let som = experiment.maps.last().ok_or(Error::PhaseNotRun("map"))?;
                format_map_json(som, &experiment.opened.encoder, None)
            }
            Self::AllRows | Self::KeptRows | Self::RemovedRows | Self::Corrected | Self::Changes => {
                return self.visit_rows(experiment, settings, &mut |table, _, rows, columns| {
                    Ok(write_csv(table, rows, columns, CsvTarget::Spreadsheet, &mut writer)?)
                });
            }
        };
        Ok(writer.write_all(text.as_bytes())?)
    }

    /// Passes the header and then the selected rows, with their results, to `write_batch`, for a workbook.
    ///
    /// # Errors
    ///
    /// [`Error::XlsxExport`] if the rows do not fit in one sheet.
    pub fn write_typed_rows(
        self,
        experiment: &Experiment,
        settings: &Settings,
        mut write_batch: impl FnMut(&[TypedRow]) -> Result<()>,
    ) -> Result<()> {
        self.visit_rows(experiment, settings, &mut |table, roles, rows, columns| {
            if rows.len() >= MAX_SHEET_ROWS {
                return Err(Error::XlsxExport("a sheet holds at most 1,048,576 rows".to_owned()));
            }
            let batch_size = 1 + CELLS_PER_BATCH / table.column_count();
            let mut typed_rows = to_typed_rows(table, roles, settings.table.decimal, rows, columns).peekable();
            while typed_rows.peek().is_some() {
                write_batch(&Vec::from_iter(typed_rows.by_ref().take(batch_size)))?;
            }
            Ok(())
        })
    }

    fn visit_rows(self, experiment: &Experiment, settings: &Settings, write_rows: &mut RowWriter) -> Result<()> {
        let opened = &*experiment.opened;
        match self {
            Self::Corrected => {
                let corrections = Corrections::new(opened, settings)?;
                let table = corrections.create_table()?.without_added_columns();
                let named_roles = opened.table.column_names().iter().zip(&opened.schema.roles);
                let roles = Vec::from_iter(
                    named_roles
                        .filter(|(name, _)| !name.starts_with(ADDED_PREFIX))
                        .map(|(_, &role)| role),
                );
                write_rows(&table, &roles, corrections.find_remaining_rows(), &[])
            }
            Self::Changes => {
                let table = Corrections::new(opened, settings)?.tabulate_changes()?;
                write_rows(
                    &table,
                    &vec![Role::Ignored; table.column_count()],
                    (0..table.row_count()).collect(),
                    &[],
                )
            }
            _ => {
                let statuses = experiment.compute_row_statuses(settings)?;
                let columns = create_result_columns(experiment, &statuses, settings);
                write_rows(
                    &opened.table,
                    &opened.schema.roles,
                    self.select_rows(&statuses),
                    &columns,
                )
            }
        }
    }

    fn select_rows(self, statuses: &RowStatuses) -> Vec<usize> {
        find_true_indices(statuses.statuses.iter().map(|status| match self {
            Self::KeptRows => status.is_kept(),
            Self::RemovedRows => !status.is_kept(),
            _ => true,
        }))
    }
}

/// Returns the `siftmap_*` columns for the results that `experiment` has.
pub fn create_result_columns<'a>(
    experiment: &'a Experiment,
    statuses: &'a RowStatuses,
    settings: &Settings,
) -> Vec<AddedColumn<'a>> {
    let Opened {
        table,
        data,
        flipped_rows,
        ..
    } = &*experiment.opened;
    let get_class_name = |label: u16| data.classes.get(usize::from(label)).map_or("", String::as_str);
    let mut columns = Vec::new();
    // An earlier export's column is replaced, since a decision in it may have been reset.
    let has_label_column = table.find_column(&format!("{ADDED_PREFIX}label")).is_ok();
    let has_verdict_column = table.find_column(&format!("{ADDED_PREFIX}verdict")).is_ok();
    if statuses.labels != data.labels || !flipped_rows.is_empty() || has_label_column {
        columns.push(AddedColumn::from_text("label", move |row| {
            get_class_name(statuses.labels[row])
        }));
    }
    if let Some(weights) = &experiment.weights {
        columns.extend([
            AddedColumn::from_numbers("weight", |row| {
                Some(weights.weights[row]).filter(|weight| !weight.is_nan())
            }),
            AddedColumn::from_booleans("kept", |row| statuses.statuses[row].is_kept()),
            AddedColumn::from_text("suggested", move |row| get_class_name(weights.suggested_labels[row])),
            AddedColumn::from_text("verdict", |row| statuses.statuses[row].description()),
        ]);
    }
    if experiment.weights.is_none()
        && (has_verdict_column || statuses.statuses.iter().any(|&status| status != RowStatus::Kept))
    {
        columns.push(AddedColumn::from_text("verdict", |row| {
            statuses.statuses[row].description()
        }));
    }
    if let Some(som) = experiment.maps.last() {
        let width = som.lattice.width;
        columns.extend([
            AddedColumn::from_numbers("map_column", move |row| {
                Some(usize::from(som.bmu_of_row[row]) % width + 1)
            }),
            AddedColumn::from_numbers("map_row", move |row| Some(usize::from(som.bmu_of_row[row]) / width + 1)),
        ]);
    }
    if let Ok(fitted) = experiment.learned() {
        columns.extend(create_prediction_columns(&fitted.network, &fitted.predictions, |row| {
            fitted.predictions[row].is_low_confidence()
        }));
    }
    if let Some(weights) = &experiment.weights {
        columns.push(AddedColumn::from_numbers("error_probability", |row| {
            weights.get_error_probability(row).map(round_probability)
        }));
    }
    if let Some(som) = experiment.maps.first() {
        let cluster_of_row = settings.cluster_map(som).assign_rows(som);
        columns.push(AddedColumn::from_numbers("cluster", move |row| {
            Some(cluster_of_row[row] + 1)
        }));
    }
    columns
}

/// Formats a map as JSON, with its codebook in the table's units.
pub fn format_map_json(som: &Som, encoder: &Encoder, clusters: Option<&MapClusters>) -> String {
    let codebook = som.codebook.rows().map(|vector| {
        let values = vector.iter().zip(&encoder.scales);
        Vec::from_iter(values.map(|(&value, scale)| scale.unstandardize(value)))
    });
    let mut json = serde_json::json!({
        "width": som.lattice.width,
        "height": som.lattice.height,
        "lattice": som.lattice.topology,
        "features": encoder.feature_names,
        "codebook": Vec::from_iter(codebook),
        "quantization_error": som.quantization_error,
        "topographic_error": som.topographic_error,
    });
    if let Some(clusters) = clusters {
        json["clusters"] = clusters.cluster_of_unit.iter().map(|cluster| cluster + 1).collect();
    }
    format!("{json}\n")
}
