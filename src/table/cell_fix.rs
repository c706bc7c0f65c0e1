//! The user's replacements of cell values: codes that mean missing, and stray spellings.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::cell_table::Table;
use super::number::DecimalSeparator;
use super::number_format::NumberFormat;
use super::settings::DataSettings;
use crate::error::{Error, Result};
use crate::math::sort_by_f64_key;
use crate::text::quote_text;

/// Separates the old text from the new one in an entry of [`DataSettings::replace`].
const REPLACEMENT_ARROW: &str = "=>";

/// Replaces every cell of a column that has one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellFix {
    /// The name of the column; `None` for all columns.
    pub column: Option<String>,
    /// The text to replace. A number also matches its other spellings.
    pub old: String,
    /// The new text; empty for a missing value.
    pub new: String,
}

/// The new text of one cell.
#[derive(Clone, Debug)]
pub struct CellEdit {
    /// The index of the row.
    pub row: usize,
    /// The index of the column.
    pub column: usize,
    /// The new text.
    pub text: String,
}

impl CellFix {
    /// Parses the `missing` and `replace` settings for a table with `column_names`.
    ///
    /// # Errors
    /// If an entry of `replace` is malformed or names no column.
    pub fn parse_settings(settings: &DataSettings, column_names: &[String]) -> Result<Vec<Self>> {
        let mut fixes = Vec::new();
        for entry in &settings.missing {
            let (column, code) = split_column_name(entry, column_names);
            fixes.push(Self {
                column,
                old: code.trim().to_owned(),
                new: String::new(),
            });
        }
        for entry in &settings.replace {
            let (column, replacement) = split_column_name(entry, column_names);
            let Some((old, new)) = replacement
                .split_once(REPLACEMENT_ARROW)
                .filter(|(old, _)| column.is_some() && !old.is_empty())
            else {
                return Err(Error::Replacement(entry.clone()));
            };
            fixes.push(Self {
                column,
                old: old.trim().to_owned(),
                new: new.to_owned(),
            });
        }
        Ok(fixes)
    }

    /// Adds this fix to `settings`.
    pub fn add_to(&self, settings: &mut DataSettings) {
        let prefix = self.column.as_ref().map_or_default(|name| format!("{name}="));
        if self.new.is_empty() {
            settings.missing.push(format!("{prefix}{}", self.old));
        } else {
            settings
                .replace
                .push(format!("{prefix}{}{REPLACEMENT_ARROW}{}", self.old, self.new));
        }
    }

    /// Describes this fix in one sentence.
    pub fn describe(&self) -> String {
        let scope = self.column.as_deref().map_or("every column".to_owned(), quote_text);
        let new = if self.new.is_empty() {
            "missing".to_owned()
        } else {
            quote_text(&self.new)
        };
        format!("In {scope}, {} is read as {new}.", quote_text(&self.old))
    }
}

/// Splits a leading `NAME=` off `entry`, for the longest of `column_names` that fits.
fn split_column_name<'a>(entry: &'a str, column_names: &[String]) -> (Option<String>, &'a str) {
    let splits = column_names
        .iter()
        .filter_map(|name| Some((name, entry.strip_prefix(name.as_str())?.strip_prefix('=')?)));
    match splits.max_by_key(|(name, _)| name.len()) {
        Some((name, remainder)) => (Some(name.clone()), remainder),
        None => (None, entry),
    }
}

impl Table {
    /// Returns the cells that `fixes` change, in row-major order. A fix for a column that this table lacks is skipped.
    pub fn find_edits(&self, fixes: &[CellFix], decimal_override: Option<DecimalSeparator>) -> Vec<CellEdit> {
        let mut edits = Vec::new();
        for (column, name) in self.column_names().iter().enumerate() {
            let mut column_fixes = fixes
                .iter()
                .filter(|fix| fix.column.as_ref().is_none_or(|other| other == name))
                .peekable();
            if column_fixes.peek().is_none() {
                continue;
            }
            let format = NumberFormat::infer(self, column, decimal_override);
            // Equal numbers have equal keys, however they are spelled.
            let to_key = |text: &str| match format.decimal_separator.parse(format.unit.strip_from(text)) {
                Some(number) => (number + 0.0).to_bits(),
                None => xxh3_64(text.as_bytes()),
            };
            let fix_of_key: foldhash::HashMap<u64, &CellFix> =
                column_fixes.map(|fix| (to_key(&fix.old), fix)).collect();
            for (row, cell) in self.column(column).map(str::trim).enumerate() {
                if let Some(fix) = fix_of_key.get(&to_key(cell)).filter(|fix| fix.new != cell) {
                    edits.push(CellEdit {
                        row,
                        column,
                        text: fix.new.clone(),
                    });
                }
            }
        }
        sort_by_f64_key(&mut edits, |edit| edit.row as f64);
        edits
    }
}
