//! The crate's error type. Each message gives the cause and, where there is one, the fix, in one line.

use crate::text::{format_count, format_integer, quote_text};

/// A result whose error can be shown to the user as it is.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. Each variant is documented by its message.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("The file is empty. Choose a table with one row for each case.")]
    EmptyFile,
    #[error("This is {0}, not a table. Choose a CSV file or a workbook.")]
    NotATable(String),
    #[error("The workbook cannot be read: {0}. Save it again as XLSX or CSV.")]
    Workbook(String),
    #[error("The rows cannot be saved as XLSX: {0}. Export them as CSV.")]
    XlsxExport(String),
    #[error("The project cannot be opened: {0}.")]
    Project(String),
    #[error("The table has a header but no rows under it.")]
    NoRows,
    #[error("Only one column was found. Separate the columns with commas, semicolons or tabs.")]
    OneColumn,
    #[error(
        "Line {line} has {found} cells, but the table has {expected} columns. Put quotes around any cell that contains the separator."
    )]
    TooManyFields { line: u32, found: usize, expected: usize },
    #[error("A quotation mark on line {0} is never closed, so the rows after it would be lost. Close or remove it.")]
    UnclosedQuote(u32),
    #[error(
        "That is more than {} {unit}, which is the most that Siftmap takes: it has at least {}. {hint}",
        format_integer(*max),
        format_integer(*actual)
    )]
    TooLarge {
        unit: &'static str,
        max: usize,
        actual: usize,
        hint: &'static str,
    },
    #[error("There is no {kind} {}. The {kind}s are {known}.", quote_text(name))]
    UnknownName {
        kind: &'static str,
        name: String,
        known: String,
    },
    #[error("The ARFF file cannot be read: {0}.")]
    Arff(String),
    #[error("The column {} holds formulas without stored values. Open the workbook in a spreadsheet and save it, or name another label.", quote_text(.0))]
    UncachedFormulas(String),
    #[error("`replace` must be COLUMN=OLD=>NEW with a column of the table, but is {}.", quote_text(.0))]
    Replacement(String),
    #[error(
        "In {}, {} can be read with the day or the month first. Write the dates as 2024-03-31.",
        quote_text(column),
        quote_text(example)
    )]
    AmbiguousDate { column: String, example: String },
    #[error(
        "The rules read {} in {}, but this table has it in {}. Units are never converted.",
        quote_text(column),
        quote_text(expected),
        quote_text(actual)
    )]
    UnitMismatch {
        column: String,
        expected: String,
        actual: String,
    },
    #[error(
        "The label {} has a single class, {}. Choose a column with at least two.",
        quote_text(column),
        quote_text(class)
    )]
    OneClass { column: String, class: String },
    #[error("The label {} is empty in every row. Choose another column.", quote_text(.0))]
    EmptyLabel(String),
    #[error(
        "The label {} has {}, too many to be classes. Choose a column whose values repeat (at most {max} of them).",
        quote_text(column),
        format_count(*values, "different value")
    )]
    TooManyClasses { column: String, values: usize, max: usize },
    #[error("No column is left to learn from: each is the label, constant, an id or free text.")]
    NoFeatures,
    #[error("{0} needs a label. Choose a label column.")]
    LabelRequired(&'static str),
    #[error("`{name}` must be from {min} to {max}, but is {value}.")]
    OutOfRange {
        name: &'static str,
        value: String,
        min: String,
        max: String,
    },
    #[error("No rows are kept at this threshold. Lower it, or use all rows.")]
    NoRowsKept,
    #[error("There are too few different rows or groups to hold any out for testing.")]
    TooFewRowsToSplit,
    #[error("The recordings cannot be read: {0}")]
    Signal(String),
    #[error("This is not a Siftmap model that can be used: {0}.")]
    Model(String),
    #[error("The rules read the column {}, which this table lacks.", quote_text(.0))]
    MissingInput(String),
    #[error("{} is not a value that {} can have.", quote_text(value), quote_text(column))]
    InvalidInput { column: String, value: String },
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{0} is not the file that the link was made from. Ask the sender for that very file.")]
    FileHashMismatch(String),
    #[error("The link cannot be opened: {0}.")]
    Link(String),
    #[error("Only crisp rules can be written as SQL. Learn the rules with rectangular nodes alone.")]
    NotCrisp,
    #[error("Run the {0} first.")]
    PhaseNotRun(&'static str),
    #[error("{0}")]
    Aborted(String),
}

/// Returns the value of the setting `name` unchanged.
///
/// # Errors
///
/// [`Error::OutOfRange`] if `value` is set and outside `min..=max`.
pub fn check_range<T: PartialOrd + ToString + Copy>(
    name: &'static str,
    value: Option<T>,
    min: T,
    max: T,
) -> Result<Option<T>> {
    match value {
        Some(value) if !(min..=max).contains(&value) => Err(Error::OutOfRange {
            name,
            value: value.to_string(),
            min: min.to_string(),
            max: max.to_string(),
        }),
        _ => Ok(value),
    }
}
