//! Parses table columns as numbers.

use super::category::StringInterner;
use crate::table::{
    CellType, ColumnReader, DecimalSeparator, NumberFormat, RecordBatch, Table, is_missing_number, strip_bound,
};
use crate::text::{format_shortest, quote_text};

/// A column parsed as numbers.
pub struct NumericColumn {
    /// One value per row; NaN if it is missing.
    pub values: Vec<f64>,
    /// The number of NaNs in `values`.
    pub missing_count: usize,
    /// The rows whose cell is neither a number nor a missing-value marker. Their values are NaN.
    pub unparsed_rows: Vec<usize>,
    /// The first row with a bound such as `<0.5`, which counts as its number.
    pub bound_row: Option<usize>,
    /// Messages about an ambiguous decimal separator, bounds and the unit.
    pub warnings: Vec<String>,
}

impl NumericColumn {
    /// Parses the `columns` of `table`. `decimal_override` replaces the inferred decimal separator.
    pub fn read(table: &Table, columns: &[usize], decimal_override: Option<DecimalSeparator>) -> Vec<Self> {
        Self::read_with_categories(table, columns, decimal_override, &[]).0
    }

    /// Like [`Self::read`] for `numeric_columns`, and interns the cells of `categorical_columns` in the same pass.
    pub fn read_with_categories<'a>(
        table: &'a Table,
        numeric_columns: &[usize],
        decimal_override: Option<DecimalSeparator>,
        categorical_columns: &[usize],
    ) -> (Vec<Self>, Vec<StringInterner<'a>>) {
        let mut number_readers: Vec<NumberReader> = numeric_columns
            .iter()
            .map(|&column| NumberReader::new(table, column, decimal_override))
            .collect();
        let mut interners: Vec<StringInterner> = categorical_columns
            .iter()
            .map(|_| StringInterner::with_capacity(table.row_count()))
            .collect();
        let mut readers: Vec<(usize, &mut dyn ColumnReader)> = Vec::new();
        for (&column, reader) in numeric_columns.iter().zip(&mut number_readers) {
            readers.push((column, reader));
        }
        for (&column, interner) in categorical_columns.iter().zip(&mut interners) {
            readers.push((column, interner));
        }
        table.scan_columns(&mut readers);
        let mut outputs = Vec::from_iter(number_readers.into_iter().map(|reader| reader.output));
        for (output, &column) in outputs.iter_mut().zip(numeric_columns) {
            output
                .warnings
                .extend(output.bound_row.map(|row| describe_bound(table, row, column)));
        }
        (outputs, interners)
    }
}

struct NumberReader<'a> {
    format: NumberFormat<'a>,
    output: NumericColumn,
}

impl<'a> NumberReader<'a> {
    fn new(table: &'a Table, column: usize, decimal_override: Option<DecimalSeparator>) -> Self {
        let format = NumberFormat::infer(table, column, decimal_override);
        let output = NumericColumn {
            values: Vec::with_capacity(table.row_count()),
            missing_count: 0,
            unparsed_rows: Vec::new(),
            bound_row: None,
            warnings: describe_assumptions(table, column, format),
        };
        Self { format, output }
    }
}

impl<'a> ColumnReader<'a> for NumberReader<'a> {
    #[inline(never)]
    fn read_batch(&mut self, batch: &RecordBatch<'a>, field_index: usize) {
        for (batch_row, cell) in batch.column(field_index).enumerate() {
            let mut separator = self.format.decimal_separator;
            if separator == DecimalSeparator::Comma && batch.cell_type(batch_row, field_index) == Some(CellType::Number)
            {
                separator = DecimalSeparator::Point;
            }
            let text = self.format.unit.strip_from(cell);
            let mut value = separator.parse(text);
            if value.is_none()
                && let Some(bound) = strip_bound(text).and_then(|bound| separator.parse(bound))
            {
                value = Some(bound);
                self.output.bound_row.get_or_insert(self.output.values.len());
            }
            if value.is_none() {
                self.output.missing_count += 1;
                if !is_missing_number(cell) {
                    self.output.unparsed_rows.push(self.output.values.len());
                }
            }
            self.output.values.push(value.unwrap_or(f64::NAN));
        }
    }
}

fn describe_bound(table: &Table, row: usize, column: usize) -> String {
    format!(
        "In {}, a bound such as {} on line {} counts as its number.",
        quote_text(&table.column_names()[column]),
        quote_text(table.cell(row, column)),
        table.line_number(row)
    )
}

/// Returns warnings about the parts of `format` that were assumed for `column`.
fn describe_assumptions(table: &Table, column: usize, format: NumberFormat) -> Vec<String> {
    let name = quote_text(&table.column_names()[column]);
    let mut warnings = Vec::new();
    if let Some(row) = format.ambiguous_row {
        let cell = table.cell(row, column);
        let value = format
            .decimal_separator
            .parse(format.unit.strip_from(cell))
            .unwrap_or(f64::NAN);
        warnings.push(format!(
            "In {name}, {} on line {} is ambiguous and is read as {}. Set the decimal mark if that is wrong.",
            quote_text(cell),
            table.line_number(row),
            format_shortest(value)
        ));
    }
    if let Some(unit) = format.unit.text() {
        warnings.push(format!(
            "{name} is read in {}; units are never converted.",
            quote_text(unit)
        ));
    }
    warnings
}
