//! A second table with a network's predictions, as CSV.

use std::io::Write;
use std::iter::once;

use crate::dataset::{ColumnData, count_codes};
use crate::error::Result;
use crate::math::Matrix;
use crate::rules::{Domain, Input, InputColumns, Network, Prediction};
use crate::table::{AddedColumn, CellFix, CsvTarget, DataSettings, DecimalSeparator, Table, write_csv};
use crate::text::format_count;

/// The number of rows whose probabilities are computed at a time.
const BATCH_SIZE: usize = 4096;
/// Probabilities are written with four decimals.
const PROBABILITY_ROUNDING_FACTOR: f32 = 1e4;

/// The counts and warnings of one call to [`predict_table`].
pub struct PredictionSummary {
    /// The number of rows predicted for each of the network's classes.
    pub class_counts: Vec<usize>,
    /// The number of rows whose prediction has low confidence.
    pub low_confidence_count: usize,
    /// What was assumed, skipped or imputed.
    pub warnings: Vec<String>,
}

/// Reads a table with `read_table` and writes every row, with its prediction, to `writer`. With `should_impute`, missing
/// values are imputed and written, and an input that has no column gets one.
///
/// # Errors
///
/// If the table cannot be read, or lacks a column that the network needs.
pub fn predict_table(
    network: &Network,
    read_table: impl FnOnce(&DataSettings) -> Result<Table>,
    settings: &DataSettings,
    should_impute: bool,
    target: CsvTarget,
    writer: impl Write,
) -> Result<PredictionSummary> {
    // Columns are matched by name, so a header is required unless the training table had none.
    let header = settings.header.or(network.has_named_inputs().then_some(true));
    let mut table = read_table(&DataSettings {
        header,
        ..settings.clone()
    })?;
    let mut warnings = table.warnings().to_vec();
    let mut fixes = CellFix::parse_settings(settings, table.column_names())?;
    fixes.extend_from_slice(&network.cell_fixes);
    let fixed_table = table.with_fixes(&fixes, settings.decimal)?;
    let inputs = network.read_inputs(
        fixed_table.as_ref().unwrap_or(&table),
        settings.decimal,
        should_impute,
        &mut warnings,
    )?;
    let mut filled = inputs.columns.clone();
    if should_impute {
        network.impute(&mut filled, &[]);
        // A value that the user gave is never replaced.
        for &(input, row) in &inputs.invalid_cells {
            filled[input].set_missing(row);
        }
    }
    let is_filled = |input: usize, row: usize| inputs.columns[input].is_missing(row) && !filled[input].is_missing(row);
    let probabilities = estimate_probabilities(network, &inputs, &filled, should_impute);
    let mut predictions = network.predict(&Vec::from_iter(&filled));
    for (prediction, row_probabilities) in predictions.iter_mut().zip(probabilities.rows()) {
        prediction.probability = row_probabilities[usize::from(prediction.class)];
    }
    let is_empty_row = |row: usize| inputs.columns.iter().all(|column| column.is_missing(row));
    let is_unsure = |row: usize| predictions[row].is_low_confidence() || is_empty_row(row);
    let mut columns = create_prediction_columns(network, &predictions, is_unsure);
    columns.extend(create_probability_columns(network, &probabilities));
    if should_impute {
        table = insert_imputed_values(&table, network, is_filled, &filled, settings.decimal)?;
        let missing_count: usize = inputs.columns.iter().map(ColumnData::count_missing).sum();
        let remaining_count: usize = filled.iter().map(ColumnData::count_missing).sum();
        warnings.push(format!(
            "{} imputed.",
            format_count(missing_count - remaining_count, "missing value")
        ));
        columns.push(AddedColumn::from_text("filled", |row| {
            let filled_inputs = (0..filled.len()).filter(|&input| is_filled(input, row));
            Vec::from_iter(filled_inputs.map(|input| network.inputs[input].name.as_str())).join("; ")
        }));
    }
    write_csv(&table, 0..table.row_count(), &columns, target, writer)?;

    let predicted_classes: Vec<u16> = predictions.iter().map(|prediction| prediction.class).collect();
    Ok(PredictionSummary {
        class_counts: count_codes(&predicted_classes, network.classes.len()),
        low_confidence_count: (0..predictions.len()).filter(|&row| is_unsure(row)).count(),
        warnings,
    })
}

/// Returns each row's class probabilities. Those of a row with imputed values reflect their uncertainty, and a row without
/// any value has the class frequencies. `filled` holds the values that the rules see.
fn estimate_probabilities(
    network: &Network,
    inputs: &InputColumns,
    filled: &[ColumnData],
    should_impute: bool,
) -> Matrix {
    let row_count = filled[0].row_count();
    let mut values = Vec::new();
    let priors = network.compute_class_priors();
    for rows in Vec::from_iter(0..row_count).chunks(BATCH_SIZE) {
        let mut probabilities = network.predict_probabilities(&Vec::from_iter(filled), rows);
        let columns = Vec::from_iter(inputs.columns.iter().map(|column| column.select_rows(rows)));
        let averages = should_impute.then(|| network.predict_with_multiple_imputation(&columns, &[]));
        for (index, (&row, row_probabilities)) in rows.iter().zip(probabilities.rows_mut()).enumerate() {
            let has_invalid_cell = || filled.iter().any(|column| column.is_missing(row));
            if columns.iter().all(|column| column.is_missing(index)) {
                row_probabilities.copy_from_slice(&priors);
            } else if let Some(averages) = &averages
                && !has_invalid_cell()
            {
                row_probabilities.copy_from_slice(averages.row(index));
            }
            values.extend_from_slice(row_probabilities);
        }
    }
    Matrix::new(network.classes.len(), values)
}

/// Returns a column for each class. The classes that an explanation merged into the rest have none.
fn create_probability_columns<'a>(network: &'a Network, probabilities: &'a Matrix) -> Vec<AddedColumn<'a>> {
    let is_predicted = |class: u16| {
        network
            .explained_class
            .is_none_or(|explained| [explained, network.rule_set.default_class].contains(&class))
    };
    let classes = (0..).zip(&network.classes).filter(|&(class, _)| is_predicted(class));
    let columns = classes.map(|(class, name)| {
        AddedColumn::from_numbers(&format!("probability_{name}"), move |row| {
            Some(round_probability(probabilities.row(row)[usize::from(class)]))
        })
    });
    columns.collect()
}

/// Returns a copy of `table` with the value from `imputed` in each cell for which `is_filled(input, row)` is true.
fn insert_imputed_values(
    table: &Table,
    network: &Network,
    is_filled: impl Fn(usize, usize) -> bool,
    imputed: &[ColumnData],
    decimal_separator: Option<DecimalSeparator>,
) -> Result<Table> {
    let decimal_separator = decimal_separator.or(table.decimal_separator);
    let mut column_names = table.column_names().to_vec();
    let mut column_of_input = Vec::new();
    for input in &network.inputs {
        let column = network.find_input_column(table, input).unwrap_or(column_names.len());
        if column == column_names.len() {
            column_names.push(input.name.clone());
        }
        column_of_input.push(column);
    }
    let column_count = column_names.len();
    let rows = (0..table.row_count()).map(|row| {
        let mut cells: Vec<String> = table.row(row).map(str::to_owned).collect();
        cells.resize(column_count, String::new());
        for (index, input) in network.inputs.iter().enumerate() {
            if is_filled(index, row) {
                let text = format_input_value(input, &imputed[index], row);
                let needs_comma = decimal_separator == Some(DecimalSeparator::Comma)
                    && matches!(imputed[index], ColumnData::Numeric(_));
                cells[column_of_input[index]] = if needs_comma { text.replace('.', ",") } else { text };
            }
        }
        cells
    });
    let mut result = Table::from_rows(once(column_names).chain(rows))?;
    result.separator = table.separator;
    result.decimal_separator = decimal_separator;
    Ok(result)
}

/// Formats the value of `input` in `row` of `column`. A missing value gives an empty string.
pub(crate) fn format_input_value(input: &Input, column: &ColumnData, row: usize) -> String {
    match (column, &input.domain) {
        (ColumnData::Numeric(numbers), Domain::Number { scale, .. }) if !numbers[row].is_nan() => {
            input.unit.format_rounded(numbers[row], scale.std_dev)
        }
        (ColumnData::Categorical(categorical), _) => categorical
            .levels
            .get(usize::from(categorical.codes[row]))
            .cloned()
            .unwrap_or_default(),
        _ => String::new(),
    }
}

pub(super) fn round_probability(probability: f32) -> f32 {
    (probability * PROBABILITY_ROUNDING_FACTOR).round() / PROBABILITY_ROUNDING_FACTOR
}

/// Returns the `siftmap_*` columns that describe each row's prediction.
pub(super) fn create_prediction_columns<'a>(
    network: &'a Network,
    predictions: &'a [Prediction],
    is_unsure: impl Fn(usize) -> bool + 'a,
) -> Vec<AddedColumn<'a>> {
    vec![
        AddedColumn::from_text("predicted", |row| &network.classes[usize::from(predictions[row].class)]),
        AddedColumn::from_numbers("probability", |row| {
            Some(round_probability(predictions[row].probability))
        }),
        AddedColumn::from_text("rule", |row| {
            let node = usize::from(predictions[row].node);
            if node < network.rule_set.nodes.len() {
                (node + 1).to_string()
            } else {
                "else".to_owned()
            }
        }),
        AddedColumn::from_booleans("unsure", is_unsure),
    ]
}
