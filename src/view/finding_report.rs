//! The findings of an audit as sentences, each with its rows and its fix.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::audit::{Finding, audit_dataset};
use crate::dataset::{ColumnData, Role};
use crate::experiment::{Opened, Settings};
use crate::math::sort_by_f64_key;
use crate::table::{ADDED_PREFIX, CellFix, DecimalSeparator, NumberFormat};
use crate::text::{
    format_count, format_integer, format_percent, format_shortest, join_truncated, quote_text, select_plural,
};

/// The kinds of finding, in descending order of their effect on the results.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum FindingKind {
    Leak,
    MissingCode,
    Spelling,
    ConflictingDuplicate,
    Duplicate,
    Outlier,
}

/// The change that resolves a finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fix {
    /// Removes these rows. Each index comes with that of the row which it copies, if any.
    RemoveRows(Vec<(u32, Option<u32>)>),
    /// Replaces values.
    ReplaceCells(Vec<CellFix>),
    /// Ignores the columns with these names.
    IgnoreColumns(Vec<String>),
}

/// A finding in words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindingReport {
    /// The kind of problem.
    pub kind: FindingKind,
    /// The column in which it lies, if any.
    pub column: Option<String>,
    /// The indices of the affected rows, in ascending order.
    pub rows: Vec<usize>,
    /// The problem in one or two sentences.
    pub message: String,
    /// The proposed change.
    pub fix: Fix,
    /// The label of the button that applies `fix`.
    pub fix_label: String,
}

/// A finding as `siftmap audit` prints it.
#[derive(Serialize)]
pub struct FindingRecord<'a> {
    kind: FindingKind,
    column: Option<&'a str>,
    /// Numbered from 1, as in decisions.
    rows: Vec<usize>,
    message: &'a str,
}

impl FindingReport {
    /// Audits `opened`, and returns the findings by kind and then by descending row count.
    pub(super) fn list_for_table(opened: &Opened) -> Vec<Self> {
        // The findings are about the file, not about the labels that were flipped on purpose.
        let mut data = Cow::Borrowed(&opened.data);
        if !opened.flipped_rows.is_empty() {
            data.to_mut().labels.clone_from(&opened.unflipped_labels);
        }
        let findings = audit_dataset(&data, &opened.encoder);
        let mut reports = Vec::from_iter(findings.into_iter().map(|finding| Self::new(finding, opened)));
        sort_by_f64_key(&mut reports, |report| {
            f64::from(report.kind as u8) + 1.0 / (2 + report.rows.len()) as f64
        });
        reports
    }

    pub(super) fn new(finding: Finding, opened: &Opened) -> Self {
        match finding {
            Finding::Duplicates { copies, originals } => {
                let subject = format_count(copies.len(), "row");
                let verb = select_plural(copies.len(), "repeats", "repeat");
                let message = format!("{subject} {verb} an earlier row in every feature.");
                Self::from_rows(
                    FindingKind::Duplicate,
                    [&copies[..], &originals].concat(),
                    copies
                        .iter()
                        .zip(&originals)
                        .map(|(&copy, &original)| (copy as u32, Some(original as u32)))
                        .collect(),
                    message,
                    "Remove the copies",
                )
            }
            Finding::ConflictingDuplicates { rows } => {
                let message = format!(
                    "{} equal another row in every feature, but not in the label.",
                    format_count(rows.len(), "row")
                );
                Self::from_rows(
                    FindingKind::ConflictingDuplicate,
                    rows.clone(),
                    list_removals(&rows),
                    message,
                    "Remove them",
                )
            }
            Finding::FarRows { rows } => Self::from_far_rows(rows),
            Finding::Outliers {
                feature,
                rows,
                range,
                exponent,
            } => ColumnCells::new(opened, Some(feature), rows).report_outliers(feature, range, exponent),
            Finding::MissingCode { feature, rows } => {
                let cells = ColumnCells::new(opened, feature, rows);
                let meaning = if feature.is_some() {
                    "a missing value"
                } else {
                    "no label"
                };
                let message = format!("{} may stand for {meaning}.", cells.describe_value());
                cells.report(FindingKind::MissingCode, message, "Treat as missing".to_owned(), |_| {
                    String::new()
                })
            }
            Finding::Spelling {
                feature,
                rows,
                intended_level,
            } => {
                let cells = ColumnCells::new(opened, feature, rows);
                let intended = quote_text(&intended_level);
                let message = format!("{} may be a misspelling of {intended}.", cells.describe_value());
                cells.report(FindingKind::Spelling, message, format!("Change to {intended}"), |_| {
                    intended_level.clone()
                })
            }
            Finding::Leak {
                features,
                balanced_accuracy,
            } => {
                let names = Vec::from_iter(
                    features
                        .iter()
                        .map(|&feature| opened.data.columns[feature].name.clone()),
                );
                let subject = join_truncated(names.iter().map(|name| quote_text(name)).collect());
                let pronoun = select_plural(names.len(), "it", "them");
                Self {
                    kind: FindingKind::Leak,
                    column: names.first().cloned(),
                    rows: Vec::new(),
                    message: format!(
                        "The label can be read off {subject} alone, with a mean recall of {}. Ignore {pronoun} if only known afterwards.",
                        format_percent(balanced_accuracy)
                    ),
                    fix_label: format!("Ignore {pronoun}"),
                    fix: Fix::IgnoreColumns(names),
                }
            }
        }
    }

    pub(super) fn from_far_rows(rows: Vec<usize>) -> Self {
        let subject = format_count(rows.len(), "row");
        let verb = select_plural(rows.len(), "lies", "lie");
        let message = format!("{subject} {verb} far from every unit of the map.");
        Self::from_rows(
            FindingKind::Outlier,
            rows.clone(),
            list_removals(&rows),
            message,
            select_plural(rows.len(), "Remove it", "Remove them"),
        )
    }

    fn from_rows(
        kind: FindingKind,
        mut rows: Vec<usize>,
        removals: Vec<(u32, Option<u32>)>,
        message: String,
        fix_label: &str,
    ) -> Self {
        sort_by_f64_key(&mut rows, |&row| row as f64);
        rows.dedup();
        let fix = Fix::RemoveRows(removals);
        Self {
            kind,
            column: None,
            rows,
            message,
            fix,
            fix_label: fix_label.to_owned(),
        }
    }

    /// The finding without its fix.
    pub fn to_record(&self) -> FindingRecord<'_> {
        FindingRecord {
            kind: self.kind,
            column: self.column.as_deref(),
            rows: self.rows.iter().map(|row| row + 1).collect(),
            message: &self.message,
        }
    }
}

fn list_removals(rows: &[usize]) -> Vec<(u32, Option<u32>)> {
    rows.iter().map(|&row| (row as u32, None)).collect()
}

/// Returns a sentence for each entry of the `missing`, `replace` and `ignore` settings, in that order.
pub(super) fn describe_column_fixes(settings: &Settings, column_names: &[String]) -> Vec<String> {
    let cell_fixes = CellFix::parse_settings(&settings.table, column_names).unwrap_or_default();
    let ignored_columns = settings
        .table
        .ignore
        .iter()
        .map(|name| format!("{} is ignored.", quote_text(name)));
    cell_fixes
        .iter()
        .map(CellFix::describe)
        .chain(ignored_columns)
        .collect()
}

/// Some rows of one column, with their source text.
struct ColumnCells<'a> {
    opened: &'a Opened,
    column: usize,
    rows: Vec<usize>,
}

impl<'a> ColumnCells<'a> {
    /// `feature` is `None` for the label column.
    fn new(opened: &'a Opened, feature: Option<usize>, rows: Vec<usize>) -> Self {
        let column = match feature {
            Some(feature) => opened.find_feature_column(feature),
            None => opened
                .schema
                .find_column(Role::Label)
                .expect("only a table with a label has findings in it"),
        };
        Self { opened, column, rows }
    }

    fn get_name(&self) -> &'a String {
        &self.opened.table.column_names()[self.column]
    }

    fn get_text(&self, row: usize) -> &'a str {
        self.opened.table.cell(row, self.column).trim()
    }

    fn describe_value(&self) -> String {
        let name = quote_text(self.get_name());
        format!(
            "In {name}, {} ({})",
            quote_text(self.get_text(self.rows[0])),
            format_count(self.rows.len(), "row")
        )
    }

    fn report_outliers(self, feature: usize, [min, max]: [f64; 2], exponent: Option<i32>) -> FindingReport {
        let column = &self.opened.data.columns[feature];
        let ColumnData::Numeric(values) = &column.values else {
            unreachable!("only a numeric column has outliers");
        };
        let subject = match self.rows[..] {
            [row] => format!("{} lies", quote_text(self.get_text(row))),
            _ => format!(
                "{} values such as {} lie",
                format_integer(self.rows.len()),
                quote_text(self.get_text(self.rows[0]))
            ),
        };
        let [min_text, max_text] = [min, max].map(|bound| column.unit.format_exact(bound));
        let message = format!(
            "In {}, {subject} far outside the others, which go from {min_text} to {max_text}.",
            quote_text(self.get_name())
        );
        let Some(exponent) = exponent else {
            return self.report(FindingKind::Outlier, message, "Treat as missing".to_owned(), |_| {
                String::new()
            });
        };
        let operation = if exponent < 0 { "Divide" } else { "Multiply" };
        let fix_label = format!(
            "{operation} by {}",
            format_integer(10_usize.pow(exponent.unsigned_abs()))
        );
        let format = NumberFormat::infer(&self.opened.table, self.column, self.opened.decimal_override);
        let has_decimal_comma = format.decimal_separator == DecimalSeparator::Comma;
        let suffix = format.unit.text().map_or_default(|unit| format!(" {unit}"));
        self.report(
            FindingKind::Outlier,
            format!("{message} The unit may differ."),
            fix_label,
            |row| {
                // Shifting the decimal exponent avoids rounding errors.
                let text = format_shortest(format!("{}e{exponent}", values[row]).parse().unwrap_or(values[row]));
                (if has_decimal_comma {
                    text.replace('.', ",")
                } else {
                    text
                }) + &suffix
            },
        )
    }

    /// `get_new_text` maps a row to the text that replaces its cell.
    fn report(
        self,
        kind: FindingKind,
        message: String,
        fix_label: String,
        get_new_text: impl Fn(usize) -> String,
    ) -> FindingReport {
        let mut seen_texts = foldhash::HashSet::default();
        let distinct_rows = self.rows.iter().filter(|&&row| seen_texts.insert(self.get_text(row)));
        let column = Some(self.get_name().clone());
        let fixes = distinct_rows.map(|&row| CellFix {
            column: column.clone(),
            old: self.get_text(row).to_owned(),
            new: get_new_text(row),
        });
        let mut fixes = Vec::from_iter(fixes);
        // The labels of an earlier export are read from its column of corrected labels.
        let corrected_name = format!("{ADDED_PREFIX}label");
        if self.opened.schema.roles[self.column] == Role::Label
            && self.opened.table.column_names().contains(&corrected_name)
        {
            for fix in fixes.clone() {
                fixes.push(CellFix {
                    column: Some(corrected_name.clone()),
                    ..fix
                });
            }
        }
        let fix = Fix::ReplaceCells(fixes);
        FindingReport {
            kind,
            column,
            rows: self.rows,
            message,
            fix,
            fix_label,
        }
    }
}
