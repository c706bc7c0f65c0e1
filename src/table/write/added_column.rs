//! The result columns that an export appends to the source columns.

use std::borrow::Cow;

use crate::table::cell_table::Table;

/// The prefix of the name of every column that Siftmap adds to a table.
pub const ADDED_PREFIX: &str = "siftmap_";

/// A column to append to a table on export.
pub struct AddedColumn<'a> {
    /// The name of the column, without [`ADDED_PREFIX`].
    pub name: String,
    /// Whether the cells are numbers, formatted with a decimal point.
    pub is_numeric: bool,
    /// Returns the cell text for a row index of the source table.
    pub cell: Box<dyn Fn(usize) -> Cow<'a, str> + 'a>,
}

impl<'a> AddedColumn<'a> {
    /// Creates a text column. `get_text` maps a row index to its cell.
    pub fn from_text<T: Into<Cow<'a, str>>>(name: &str, get_text: impl Fn(usize) -> T + 'a) -> Self {
        Self {
            name: name.to_owned(),
            is_numeric: false,
            cell: Box::new(move |row| get_text(row).into()),
        }
    }

    /// Creates a column of `true` and `false`. `get_value` maps a row index to its value.
    pub fn from_booleans(name: &str, get_value: impl Fn(usize) -> bool + 'a) -> Self {
        Self::from_text(name, move |row| if get_value(row) { "true" } else { "false" })
    }

    /// Creates a numeric column. `get_value` maps a row index to its value, or to `None` for an empty cell.
    pub fn from_numbers<T: ToString>(name: &str, get_value: impl Fn(usize) -> Option<T> + 'a) -> Self {
        Self {
            name: name.to_owned(),
            is_numeric: true,
            cell: Box::new(move |row| get_value(row).map_or("".into(), |value| value.to_string().into())),
        }
    }
}

/// The columns of an export. An added column replaces a source column of the same name.
pub(super) struct ExportHeader {
    /// Whether each source column is exported.
    pub source_mask: Vec<bool>,
    /// The names of the exported source columns, followed by those of the added columns.
    pub names: Vec<String>,
}

impl ExportHeader {
    pub fn new(table: &Table, added_columns: &[AddedColumn]) -> Self {
        let added_names: Vec<String> = added_columns
            .iter()
            .map(|column| format!("{ADDED_PREFIX}{}", column.name))
            .collect();
        let source_mask = table
            .column_names()
            .iter()
            .map(|name| !added_names.contains(name))
            .collect();
        let mut names = table.column_names().to_vec();
        names.retain(|name| !added_names.contains(name));
        names.extend(added_names);
        Self { source_mask, names }
    }
}
