//! User overrides for the inferred file dialect and column roles.

use serde::{Deserialize, Serialize};

use super::number::DecimalSeparator;

/// Parsing options and column roles. Unset fields are inferred. The field comments are the `--help` text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::Args)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Table")]
pub struct DataSettings {
    /// The column that holds the class
    #[arg(long, value_name = "NAME")]
    pub label: Option<String>,
    /// The table has no class column
    #[arg(long, conflicts_with = "label")]
    pub no_label: bool,
    /// Cut a numeric label into this many classes of equal size [default: 3, if it has many values]
    #[arg(long, value_name = "N")]
    pub bins: Option<usize>,
    /// Columns to ignore in training; they are still shown and exported
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Columns to read as numbers, dates or times
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub numbers: Vec<String>,
    /// Columns to read as categories
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub categories: Vec<String>,
    /// Codes that mean “missing”, in every column or as COLUMN=CODE
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    pub missing: Vec<String>,
    /// Replace a value in one column; can be repeated
    #[arg(long, value_name = "COLUMN=OLD=>NEW")]
    pub replace: Vec<String>,
    /// Rows with the same value in this column (a subject, say) are tested together
    #[arg(long, value_name = "NAME")]
    pub group: Option<String>,
    /// Change this share of the labels at random, to see whether the filter finds them
    #[arg(long, value_name = "SHARE")]
    pub flip: Option<f64>,
    /// The sheet of a workbook to read [default: the largest]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The text encoding, such as utf-8 or windows-1252 [default: guessed]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The field separator
    #[arg(long)]
    pub separator: Option<Separator>,
    /// The decimal mark, for numbers such as 1,234 that can be read either way
    #[arg(long)]
    pub decimal: Option<DecimalSeparator>,
    /// Whether the first row holds the names of the columns
    #[arg(long)]
    pub header: Option<bool>,
    /// Keep values apart that differ only in letter case
    #[arg(long)]
    pub match_case: bool,
    /// Read totals, subtotals and footnotes as rows
    #[arg(long)]
    pub keep_totals: bool,
    /// Selects the rows and the label as for a stored link of format version 1, whose decisions refer to them.
    #[arg(skip)]
    pub version_1: bool,
}

/// The field separator of delimited text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Separator {
    Tab,
    Semicolon,
    Comma,
    Bar,
    Space,
}

impl Separator {
    /// All separators, in the order that breaks ties in detection: tabs and semicolons occur inside fields least often.
    pub(super) const ALL: [Self; 5] = [Self::Tab, Self::Semicolon, Self::Comma, Self::Bar, Self::Space];

    /// Returns the ASCII code of the separator.
    pub(super) fn to_byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Comma => b',',
            Self::Bar => b'|',
            Self::Space => b' ',
        }
    }
}
