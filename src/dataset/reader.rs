//! Builds a [`Dataset`] from a table and its schema.

use super::category::{CategoricalColumn, MISSING, StringInterner};
use super::columns::{ColumnData, Dataset, FeatureColumn};
use super::label_reader::{Corrections, bin_values};
use super::numeric_column::NumericColumn;
use super::schema::Schema;
use super::unit::Unit;
use crate::error::{Error, Result};
use crate::limits;
use crate::math::find_true_indices;
use crate::table::{ADDED_PREFIX, DataSettings, DecimalSeparator, Role, Table};
use crate::text::{format_count, join_truncated, quote_text, select_plural};

/// Number of classes up to which a label column is accepted with any number of rows.
const MAX_UNCHECKED_CLASSES: usize = 10;
/// Minimum mean class size of a label column with more than [`MAX_UNCHECKED_CLASSES`] classes.
const MIN_MEAN_CLASS_SIZE: f64 = 1.5;
/// The values with which a box is ticked.
const TICK_MARKS: [&str; 6] = ["x", "X", "✓", "✔", "1", "*"];

impl Dataset {
    /// Parses the columns of `table` according to their roles in `schema`, and appends messages for the user to
    /// `warnings`. Constant columns are marked as ignored in `schema`.
    ///
    /// # Errors
    /// If the label column has too few or too many classes, no feature remains, or one of the [`limits`] is exceeded.
    pub fn read(
        table: &Table,
        schema: &mut Schema,
        settings: &DataSettings,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut reader = DatasetReader {
            table,
            match_case: settings.match_case || table.is_arff,
            warnings,
        };
        let label_column = schema.find_column(Role::Label);
        let corrections = Corrections::find(table, schema);
        let is_label_interned = schema.label_bin_count.is_none() && corrections.is_none();

        let mut interned_columns = Vec::from_iter(label_column.filter(|_| is_label_interned));
        interned_columns.extend(find_columns_with_role(schema, Role::Category));
        interned_columns.extend(find_columns_with_role(schema, Role::Group));
        let numeric_columns = find_columns_with_role(schema, Role::Number);
        let (numbers, mut interners) =
            NumericColumn::read_with_categories(table, &numeric_columns, settings.decimal, &interned_columns);

        let label = match (label_column, schema.label_bin_count, corrections) {
            (None, ..) => CategoricalColumn {
                levels: Vec::new(),
                codes: vec![MISSING; table.row_count()],
            },
            (Some(column), Some(bin_count), _) => reader.build_binned_label(column, bin_count, settings.decimal)?,
            (Some(column), None, Some(corrections)) => {
                reader.warnings.push(format!("Corrected classes are read from “{ADDED_PREFIX}label”. Ignore that column to go back to the original ones."));
                reader.build_label(column, &StringInterner::from_cells(corrections.iter_labels()))?
            }
            (Some(column), None, None) => reader.build_label(column, &interners.remove(0))?,
        };
        let mut interners = interners.into_iter();
        let columns = reader.build_features(schema, numbers.into_iter(), &mut interners)?;
        let groups = interners.next().map_or_default(|interner| interner.ids);
        Ok(Self {
            columns,
            classes: label.levels,
            labels: label.codes,
            groups,
        })
    }
}

fn find_columns_with_role(schema: &Schema, role: Role) -> Vec<usize> {
    find_true_indices(schema.roles.iter().map(|&candidate| candidate == role))
}

/// Converts and validates parsed columns, and collects the warnings about them.
struct DatasetReader<'a> {
    table: &'a Table,
    match_case: bool,
    warnings: &'a mut Vec<String>,
}

impl DatasetReader<'_> {
    /// Builds the non-constant feature columns. `numbers` yields one item per numeric column of `schema`, and
    /// `interners` one per categorical column.
    fn build_features<'table>(
        &mut self,
        schema: &mut Schema,
        mut numbers: impl Iterator<Item = NumericColumn>,
        mut interners: impl Iterator<Item = StringInterner<'table>>,
    ) -> Result<Vec<FeatureColumn>> {
        let mut features = Vec::new();
        let mut encoded_feature_count = 0;
        let mut missing_counts = vec![0; self.table.column_count()];
        for (column, role) in schema.roles.iter_mut().enumerate() {
            let mut unit = Unit::None;
            let (values, missing_count) = match role {
                Role::Number => {
                    let mut parsed = numbers.next().expect("`numbers` must have one item per numeric column");
                    unit = parsed.infer_unit(self.table, column)?;
                    self.warn_of_unparsed_cells(column, &parsed.unparsed_rows);
                    self.warnings.extend(parsed.warnings);
                    (ColumnData::Numeric(parsed.values), parsed.missing_count)
                }
                Role::Category => {
                    let interner = interners
                        .next()
                        .expect("`interners` must have one item per categorical column");
                    let check_level_count = |level_count| limits::FEATURES.check(level_count as u64);
                    let mut categorical = self.build_categorical(column, &interner, check_level_count)?;
                    categorical.add_blank_level(&interner);
                    let values = ColumnData::Categorical(categorical);
                    let missing_count = values.count_missing();
                    (values, missing_count)
                }
                Role::Label | Role::Group | Role::Ignored => continue,
            };
            if values.is_constant() {
                *role = Role::Ignored;
                schema.ignore_reasons[column] = Some("constant");
                continue;
            }
            encoded_feature_count += match &values {
                ColumnData::Numeric(_) => 1,
                ColumnData::Categorical(categorical) => categorical.levels.len() as u64,
            };
            limits::FEATURES.check(encoded_feature_count)?;
            limits::ENCODED_VALUES.check(encoded_feature_count * self.table.row_count() as u64)?;
            missing_counts[column] = missing_count;
            features.push(FeatureColumn {
                name: self.table.column_names()[column].clone(),
                values,
                unit,
            });
        }
        if features.is_empty() {
            return Err(Error::NoFeatures);
        }
        self.warn_of_ignored_columns(schema);
        self.warn_of_missing_values(&missing_counts);
        Ok(features)
    }

    fn build_categorical(
        &mut self,
        column: usize,
        interner: &StringInterner,
        check_level_count: impl FnOnce(usize) -> Result<()>,
    ) -> Result<CategoricalColumn> {
        let (categorical, merged_spellings) =
            CategoricalColumn::from_interner(interner, self.match_case, check_level_count)?;
        if !merged_spellings.is_empty() {
            let descriptions = merged_spellings
                .iter()
                .map(|merged| format!("{} as {}", quote_text(merged.spelling), quote_text(merged.level)))
                .collect();
            let name = self.quote_column_name(column);
            self.warnings.push(format!(
                "In {name}, spellings are merged: {}. Set “match case” to keep letter case apart.",
                join_truncated(descriptions)
            ));
        }
        Ok(categorical)
    }

    fn build_binned_label(
        &mut self,
        column: usize,
        bin_count: usize,
        decimal_separator: Option<DecimalSeparator>,
    ) -> Result<CategoricalColumn> {
        let mut numbers = NumericColumn::read(self.table, &[column], decimal_separator).remove(0);
        let unit = numbers.infer_unit(self.table, column)?;
        self.warn_of_unparsed_cells(column, &numbers.unparsed_rows);
        self.warnings.extend(numbers.warnings);
        let label = bin_values(&numbers.values, bin_count, &unit);
        self.warnings.push(format!(
            "{} holds amounts, which are cut into {} of about equal size. Set the number of bins to change that.",
            self.quote_column_name(column),
            format_count(label.levels.len(), "class")
        ));
        self.check_label(column, label)
    }

    fn build_label(&mut self, column: usize, interner: &StringInterner) -> Result<CategoricalColumn> {
        let name = &self.table.column_names()[column];
        let mut label = self.build_categorical(column, interner, |class_count| {
            if class_count > limits::MAX_CLASSES {
                return Err(Error::TooManyClasses {
                    max: limits::MAX_CLASSES,
                    column: name.clone(),
                    values: class_count,
                });
            }
            Ok(())
        })?;
        // Beside any other single class, a blank cell is a missing label.
        if label.levels.iter().all(|level| TICK_MARKS.contains(&level.as_str())) {
            label.add_blank_level(interner);
        }
        self.check_label(column, label)
    }

    fn check_label(&mut self, column: usize, label: CategoricalColumn) -> Result<CategoricalColumn> {
        let name = &self.table.column_names()[column];
        match &label.levels[..] {
            [] => return Err(Error::EmptyLabel(name.clone())),
            [class] => {
                return Err(Error::OneClass {
                    column: name.clone(),
                    class: class.clone(),
                });
            }
            _ => {}
        }
        let class_count = label.levels.len();
        let class_sizes = label.count_levels();
        let labeled_count: usize = class_sizes.iter().sum();
        if class_count > MAX_UNCHECKED_CLASSES && (labeled_count as f64) < MIN_MEAN_CLASS_SIZE * class_count as f64 {
            return Err(Error::TooManyClasses {
                max: crate::limits::MAX_CLASSES,
                column: name.clone(),
                values: class_count,
            });
        }
        limits::ROWS_TIMES_CLASSES.check(class_count as u64 * self.table.row_count() as u64)?;
        Ok(label)
    }

    fn warn_of_unparsed_cells(&mut self, column: usize, unparsed_rows: &[usize]) {
        let Some(&example_row) = unparsed_rows.first() else {
            return;
        };
        let name = self.quote_column_name(column);
        let subject = format_count(unparsed_rows.len(), "cell");
        let verb = select_plural(
            unparsed_rows.len(),
            "is not a number and counts as missing",
            "are not numbers and count as missing",
        );
        let example = quote_text(self.table.cell(example_row, column));
        let line_number = self.table.line_number(example_row);
        self.warnings.push(format!(
            "In {name}, {subject} {verb}, such as {example} on line {line_number}."
        ));
    }

    fn warn_of_ignored_columns(&mut self, schema: &Schema) {
        let descriptions: Vec<String> = schema
            .ignore_reasons
            .iter()
            .enumerate()
            .filter_map(|(column, reason)| {
                reason.map(|reason| format!("{} ({reason})", self.quote_column_name(column)))
            })
            .collect();
        if !descriptions.is_empty() {
            self.warnings
                .push(format!("Ignored in training: {}.", join_truncated(descriptions)));
        }
    }

    /// `missing_counts` has one entry per table column.
    fn warn_of_missing_values(&mut self, missing_counts: &[usize]) {
        let columns_with_missing = find_true_indices(missing_counts.iter().map(|&count| count > 0));
        if !columns_with_missing.is_empty() {
            let total = format_count(missing_counts.iter().sum(), "missing value");
            let names = join_truncated(
                columns_with_missing
                    .iter()
                    .map(|&column| self.quote_column_name(column))
                    .collect(),
            );
            self.warnings
                .push(format!("{total} in {names}. Their rows are still used."));
        }
    }

    fn quote_column_name(&self, column: usize) -> String {
        quote_text(&self.table.column_names()[column])
    }
}
