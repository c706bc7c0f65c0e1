//! Infers the role of a column from its name and a sample of its cells.

use std::collections::HashSet;

use super::letter_case::is_case_significant;
use crate::limits;
use crate::math::sample_systematically;
use crate::table::{
    ADDED_PREFIX, CURRENCY_SYMBOLS, DecimalSeparator, Role, Table, UnitSuffix, extract_unit, has_leading_zero,
    is_date_or_time, is_missing, is_missing_number, normalize_category, strip_bound,
};

/// Number of cells sampled from the whole table, divided equally among its columns.
const TABLE_SAMPLE_SIZE: usize = 200_000;
/// Lower bound on the number of rows sampled per column.
const MIN_COLUMN_SAMPLE_SIZE: usize = 200;
/// Upper bound on the number of rows sampled per column.
const MAX_COLUMN_SAMPLE_SIZE: usize = 2000;
/// A column with fewer non-missing cells in its sample is sparse, and is scanned from its start instead.
const MIN_SAMPLED_VALUES: usize = 20;

/// Maximum percentage of non-numeric values in a numeric column with few distinct values.
const MAX_NON_NUMERIC_PERCENT: usize = 10;
/// Maximum number of levels of an ordinal scale such as "2, 4, more". With more, a majority of numbers makes a column
/// numeric.
const MAX_ORDINAL_LEVELS: usize = 12;
/// Maximum number of distinct sampled values in a categorical column.
const MAX_CATEGORY_LEVELS: usize = 200;
/// A column with more values is still categorical if each occurs this often on average in the sample, and its one-hot
/// encoding has at most [`MAX_CODE_CELLS`] cells.
const MIN_ROWS_PER_CODE: usize = 5;
const MAX_CODE_CELLS: usize = 5_000_000;
/// Number of distinct values up to which a column is discrete even if its values do not repeat.
const MAX_UNCHECKED_LEVELS: usize = 5;
/// Minimum mean number of occurrences per value in a discrete column with more than [`MAX_UNCHECKED_LEVELS`] values.
const MIN_ROWS_PER_LEVEL: usize = 2;
/// Maximum number of distinct values in an integer column that can be the label.
const MAX_INTEGER_CLASSES: usize = 30;

/// Minimum length of a zero-padded code. Shorter values, such as the hour `08`, are amounts.
const MIN_CODE_LENGTH: usize = 3;

/// Number of leading rows that are tested for consecutive integers.
const ROW_NUMBER_SAMPLE_SIZE: usize = 1000;
/// Minimum number of sampled values to recognize an identifier column by its values.
const MIN_ID_SAMPLE_SIZE: usize = 10;
/// Minimum percentage of distinct values in an identifier column.
const MIN_ID_DISTINCT_PERCENT: usize = 90;
/// Minimum number of distinct values in a column that is an identifier by its name alone.
const MIN_NAMED_ID_VALUES: usize = 3;
/// Minimum length from which integers of equal length are identifiers.
const MIN_FIXED_ID_LENGTH: usize = 12;
/// Bound on the values of a shuffled row index, as a multiple of the sample size.
const MAX_ROW_INDEX_FACTOR: f64 = 5.0;
/// An unnamed column with values in at most this percentage of the rows is a note beside the table.
const MAX_NOTE_PERCENT: usize = 5;

/// Last words of a name that denote an identifier.
const ID_SUFFIXES: [&str; 3] = ["id", "uuid", "guid"];
/// Last words of a name that denote an identifier if the values are nearly unique integers.
const INDEX_SUFFIXES: [&str; 14] = [
    "no", "nr", "number", "index", "idx", "key", "row", "code", "num", "ticket", "invoice", "account", "serial",
    "phone",
];
/// First words of the names that pandas and Siftmap generate for a column without a heading.
const GENERATED_NAME_PREFIXES: [&str; 2] = ["unnamed", "column"];
/// Words in the name of a label whose integers number its classes.
const CLASS_NUMBER_WORDS: [&str; 8] = ["class", "label", "klasse", "classe", "clase", "category", "id", "code"];
/// Words in the name of a column of postal codes.
const POSTAL_CODE_WORDS: [&str; 5] = ["zip", "zipcode", "postcode", "postal", "plz"];

/// The statistics of a sample of one column, and the role that they imply.
pub(super) struct ColumnProfile<'a> {
    pub role: Role,
    /// Why the column is ignored; `None` if it is a feature.
    pub ignore_reason: Option<&'static str>,
    name: &'a str,
    /// The words of `name`, in lowercase.
    pub name_words: Vec<String>,
    is_first: bool,
    /// Whether the column has neither a heading nor more than a few values.
    is_note: bool,
    /// The sampled non-missing cells, trimmed.
    cells: Vec<&'a str>,
    /// The values of the `cells` that parse as numbers.
    numbers: Vec<f64>,
    pub distinct_count: usize,
    /// The row count of the table.
    row_count: usize,
    /// Whether the leading rows hold consecutive integers.
    is_consecutive: bool,
}

impl<'a> ColumnProfile<'a> {
    #[inline(never)]
    pub fn new(table: &'a Table, column: usize) -> Self {
        let cells = sample_cells(table, column);
        let unit = UnitSuffix::infer(table, column);
        let decimal_separator = table.decimal_separator.unwrap_or(DecimalSeparator::Point);
        let texts = cells.iter().map(|cell| unit.strip_from(cell));
        let mut numbers = Vec::from_iter(texts.clone().filter_map(|text| decimal_separator.parse(text)));
        // Among a few values, a bound such as "<30" names a category.
        if numbers.len() > MAX_ORDINAL_LEVELS && count_distinct_numbers(&numbers) > MAX_UNCHECKED_LEVELS {
            numbers.extend(texts.filter_map(|text| decimal_separator.parse(strip_bound(text)?)));
        }
        let distinct_count = if numbers.len() == cells.len() {
            count_distinct_numbers(&numbers)
        } else {
            let match_case = is_case_significant(cells.iter().map(|&cell| (cell, 1)));
            cells
                .iter()
                .map(|cell| normalize_category(cell, match_case))
                .collect::<HashSet<_>>()
                .len()
        };
        let name = &table.column_names()[column];
        let mut profile = Self {
            role: Role::Category,
            ignore_reason: None,
            name,
            name_words: split_name(name),
            is_first: column == 0,
            is_note: is_note(table, column),
            cells,
            numbers,
            distinct_count,
            row_count: table.row_count(),
            is_consecutive: has_consecutive_integers(table, column),
        };
        if let Some(role) = table.declared_role(column).filter(|&role| role != Role::Label) {
            profile.role = role;
            return profile;
        }
        profile.ignore_reason = profile.find_ignore_reason();
        if profile.ignore_reason.is_some() {
            profile.role = Role::Ignored;
        } else if profile.is_numeric() && !profile.has_codes() && !profile.is_tick_box() {
            profile.role = Role::Number;
        }
        profile
    }

    /// Whether the values could be classes: repeating category levels, or a few repeating integers.
    pub fn is_discrete(&self) -> bool {
        let has_few_integers =
            self.role == Role::Number && self.has_only_integers() && self.distinct_count <= MAX_INTEGER_CLASSES;
        self.distinct_count <= limits::MAX_CLASSES
            && self.has_repeating_values()
            && (self.role == Role::Category || has_few_integers)
    }

    /// Whether the values are amounts, which need binning to be classes.
    pub fn is_continuous(&self) -> bool {
        let max_class_count = if self.has_only_integers() {
            MAX_INTEGER_CLASSES
        } else {
            MAX_ORDINAL_LEVELS
        };
        self.is_numeric() && self.distinct_count > max_class_count
    }

    /// Whether the name and the values are those of numbered classes, however many there are.
    pub fn has_class_numbers(&self) -> bool {
        let has_class_name = self
            .name_words
            .iter()
            .any(|word| CLASS_NUMBER_WORDS.contains(&word.as_str()));
        self.has_only_integers() && self.distinct_count <= limits::MAX_CLASSES && (has_class_name || self.has_codes())
    }

    /// Whether the column has no value.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    fn find_ignore_reason(&self) -> Option<&'static str> {
        if self.name.starts_with(ADDED_PREFIX) {
            Some("added by Siftmap")
        } else if self.cells.is_empty() {
            Some("empty")
        } else if self.is_note {
            Some("a note")
        } else if self.is_identifier() {
            Some("an id")
        } else if self.cells.iter().filter(|cell| is_date_or_time(cell)).count() * 2 > self.cells.len() {
            Some("dates or times")
        } else if self.has_mixed_units() {
            Some("mixed units, which are never converted")
        } else if self.has_codes() && (self.has_too_many_levels() || !self.has_repeating_values()) {
            Some("codes that rarely repeat")
        } else if !self.is_numeric() && (self.has_too_many_levels() || !self.has_repeating_values()) {
            Some("free text")
        } else {
            None
        }
    }

    fn is_numeric(&self) -> bool {
        let value_count = self.cells.iter().filter(|cell| !is_missing_number(cell)).count();
        let non_numeric_count = value_count - self.numbers.len();
        let is_almost_all_numeric = non_numeric_count * 100 <= value_count * MAX_NON_NUMERIC_PERCENT;
        let is_mostly_numeric = non_numeric_count * 2 < value_count;
        !self.numbers.is_empty()
            && (is_almost_all_numeric || (is_mostly_numeric && self.distinct_count > MAX_ORDINAL_LEVELS))
    }

    /// Whether the values are integers that name something: zero-padded ones, or postal codes.
    fn has_codes(&self) -> bool {
        let is_postal_code = self
            .name_words
            .iter()
            .any(|word| POSTAL_CODE_WORDS.contains(&word.as_str()));
        self.is_numeric()
            && self.has_only_integers()
            && (is_postal_code
                || self
                    .cells
                    .iter()
                    .any(|cell| cell.len() >= MIN_CODE_LENGTH && has_leading_zero(cell)))
    }

    /// Whether the only value is 1, so that blank cells mean "no".
    fn is_tick_box(&self) -> bool {
        self.distinct_count == 1 && self.numbers.first() == Some(&1.0)
    }

    /// Whether the values are amounts in several currencies, or with several unit suffixes of which none dominates.
    fn has_mixed_units(&self) -> bool {
        if self.distinct_count <= MAX_ORDINAL_LEVELS {
            return false;
        }
        if !self.is_numeric() {
            // Amounts have a space before the unit or rarely repeat, unlike codes such as "12B".
            let amounts = self
                .cells
                .iter()
                .filter(|cell| extract_unit(cell).is_some() && (cell.contains(' ') || !self.has_repeating_values()));
            return (self.cells.len() - amounts.count()) * 100 <= self.cells.len() * MAX_NON_NUMERIC_PERCENT;
        }
        let mut symbols = self
            .cells
            .iter()
            .filter_map(|cell| cell.matches(CURRENCY_SYMBOLS).next());
        symbols
            .next()
            .is_some_and(|first| symbols.any(|symbol| symbol != first))
    }

    fn has_too_many_levels(&self) -> bool {
        let are_codes = self.distinct_count * MIN_ROWS_PER_CODE <= self.cells.len()
            && self.distinct_count * self.row_count <= MAX_CODE_CELLS;
        self.distinct_count > MAX_CATEGORY_LEVELS && !are_codes
    }

    fn has_only_integers(&self) -> bool {
        self.numbers.iter().all(|number| number.fract() == 0.0)
    }

    fn has_repeating_values(&self) -> bool {
        self.distinct_count <= MAX_UNCHECKED_LEVELS || self.distinct_count * MIN_ROWS_PER_LEVEL <= self.cells.len()
    }

    fn is_identifier(&self) -> bool {
        let is_numeric = self.is_numeric();
        let is_integer = is_numeric && self.has_only_integers();
        if self.has_name_suffix(&ID_SUFFIXES)
            && (is_integer || !is_numeric)
            && self.distinct_count >= MIN_NAMED_ID_VALUES
        {
            return true;
        }
        if self.cells.len() < MIN_ID_SAMPLE_SIZE {
            return false;
        }
        let is_nearly_unique = self.distinct_count * 100 >= self.cells.len() * MIN_ID_DISTINCT_PERCENT;
        self.is_row_number()
            || (is_integer
                && is_nearly_unique
                && (self.has_name_suffix(&INDEX_SUFFIXES)
                    || self.has_identifier_format()
                    || self.is_shuffled_row_index()))
    }

    fn has_name_suffix(&self, suffixes: &[&str]) -> bool {
        self.name_words
            .last()
            .is_some_and(|word| suffixes.contains(&word.as_str()))
    }

    /// Whether the column numbers the rows. After the first column, a single-letter name such as `x` denotes a
    /// variable.
    fn is_row_number(&self) -> bool {
        let is_single_letter = self.name.len() == 1 && !self.name_words.is_empty();
        self.is_consecutive && (self.is_first || !is_single_letter)
    }

    /// Whether any cell is zero-padded, or all cells are long and of equal length.
    fn has_identifier_format(&self) -> bool {
        let first_length = self.cells[0].len();
        self.cells.iter().any(|cell| has_leading_zero(cell))
            || (first_length >= MIN_FIXED_ID_LENGTH && self.cells.iter().all(|cell| cell.len() == first_length))
    }

    /// Whether this is an first column of unique numbers that pandas named, or of small ones without a name.
    fn is_shuffled_row_index(&self) -> bool {
        let has_generated_name = self
            .name_words
            .first()
            .is_some_and(|word| GENERATED_NAME_PREFIXES.contains(&word.as_str()));
        let index_range = 0.0..MAX_ROW_INDEX_FACTOR * self.cells.len() as f64;
        self.is_first
            && has_generated_name
            && self.distinct_count == self.cells.len()
            && (self.name_words[0] == GENERATED_NAME_PREFIXES[0]
                || self.numbers.iter().all(|number| index_range.contains(number)))
    }
}

/// Returns a sample of the trimmed non-missing cells of `column`.
fn sample_cells(table: &Table, column: usize) -> Vec<&str> {
    let sample_size = (TABLE_SAMPLE_SIZE / table.column_count()).clamp(MIN_COLUMN_SAMPLE_SIZE, MAX_COLUMN_SAMPLE_SIZE);
    let mut cells: Vec<&str> = sample_systematically(table.row_count(), sample_size)
        .map(|row| table.cell(row, column).trim())
        .filter(|cell| !is_missing(cell))
        .collect();
    if cells.len() >= MIN_SAMPLED_VALUES {
        // The sample can miss a rare second value, such as a class of 0.05%.
        if cells.iter().all(|&cell| cell == cells[0]) {
            cells.extend(
                table
                    .column(column)
                    .map(str::trim)
                    .find(|&cell| cell != cells[0] && !is_missing(cell)),
            );
        }
        return cells;
    }
    table
        .column(column)
        .map(str::trim)
        .filter(|cell| !is_missing(cell))
        .take(sample_size)
        .collect()
}

fn count_distinct_numbers(numbers: &[f64]) -> usize {
    HashSet::<u64>::from_iter(numbers.iter().map(|number| number.to_bits())).len()
}

/// Whether `column` has no heading, although others have, and a value in few rows.
fn is_note(table: &Table, column: usize) -> bool {
    let has_heading = |column: usize| !table.source_heading(column).trim().is_empty();
    let count_values = || table.column(column).filter(|cell| !cell.trim().is_empty()).count();
    !has_heading(column)
        && (0..table.column_count()).any(has_heading)
        && count_values() * 100 <= (table.row_count() * MAX_NOTE_PERCENT).max(100)
}

/// Whether the leading rows of `column` hold integers that increase by 1.
fn has_consecutive_integers(table: &Table, column: usize) -> bool {
    let sample_size = table.row_count().min(ROW_NUMBER_SAMPLE_SIZE);
    let integers: Vec<i64> = table
        .column(column)
        .take(sample_size)
        .map_while(|cell| cell.trim().parse().ok())
        .collect();
    integers.len() == sample_size
        && integers
            .array_windows()
            .all(|&[current, next]| current.checked_add(1) == Some(next))
}

/// Splits `name` into lowercase words: both "patientID" and "Patient_id" give "patient" and "id".
fn split_name(name: &str) -> Vec<String> {
    let mut spaced_name = String::new();
    let mut follows_lowercase = false;
    for character in name.chars() {
        if follows_lowercase && character.is_uppercase() {
            spaced_name.push(' ');
        }
        spaced_name.push(if character.is_alphanumeric() { character } else { ' ' });
        follows_lowercase = character.is_lowercase();
    }
    spaced_name.split_whitespace().map(str::to_lowercase).collect()
}
