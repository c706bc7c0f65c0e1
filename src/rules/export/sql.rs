//! Exports crisp rules as a `CASE` expression in standard SQL.

use std::collections::BTreeMap;

use super::conditions::truncate_name;
use crate::dataset::{ColumnData, Dataset, Unit};
use crate::error::{Error, Result};
use crate::rules::model::{Condition, Domain, Input, Network, Node};
use crate::table::Table;
use crate::text::{format_shortest, quote_text};

const PREAMBLE: &str = "-- Each row's class. Numeric columns must hold plain numbers, with NULL for a missing value.\n";

const FALSE_PREDICATE: &str = "1 = 0";
const TRUE_PREDICATE: &str = "1 = 1";

/// How the source table writes one input.
struct SourceColumn<'a> {
    input: &'a Input,
    /// Each spelling of a category, with its code. The code after the last level denotes a missing value.
    spellings: BTreeMap<&'a str, usize>,
    /// What must be converted before the expression agrees with the network.
    conversions: Vec<String>,
}

impl<'a> SourceColumn<'a> {
    fn new(input: &'a Input, table: &'a Table, values: &ColumnData) -> Result<Self> {
        let column = table.find_column(&input.name)?;
        let mut spellings = BTreeMap::new();
        let mut conversions = Vec::new();
        let heading = table.source_heading(column);
        if heading != input.name {
            conversions.push(format!(
                "rename the column {} to {}",
                quote_text(heading),
                quote_text(&input.name)
            ));
        }
        match values {
            ColumnData::Categorical(categorical) => {
                for (cell, &code) in table.column(column).zip(&categorical.codes) {
                    spellings.insert(cell, usize::from(code).min(input.levels().len()));
                }
            }
            ColumnData::Numeric(numbers) => {
                let is_ready = |cell: &str, number: f64| match input.unit {
                    Unit::Temporal(format) => !number.is_nan() && cell == format.format(number),
                    _ => cell.trim().parse() == Ok(number),
                };
                let mut cells = table.column(column).zip(numbers);
                if let Some((cell, &number)) = cells.find(|&(cell, &number)| !is_ready(cell, number)) {
                    let value = if number.is_nan() {
                        "NULL".to_owned()
                    } else {
                        format_literal(number, &input.unit)
                    };
                    conversions.push(format!(
                        "in {}, convert cells such as {} to {value}",
                        quote_text(&input.name),
                        quote_text(cell)
                    ));
                }
            }
        }
        Ok(Self {
            input,
            spellings,
            conversions,
        })
    }

    fn format_predicate(&self, condition: &Condition) -> String {
        let column = format!("\"{}\"", self.input.name.replace('"', "\"\""));
        let (predicate, matches_missing) = match (condition, &self.input.domain) {
            (
                &Condition::Interval {
                    above,
                    up_to,
                    matches_missing,
                },
                &Domain::Number { median, .. },
            ) => {
                let matches_median = above < median && median <= up_to;
                (
                    format_interval_predicate(&column, above, up_to, &self.input.unit),
                    matches_missing.unwrap_or(matches_median),
                )
            }
            (Condition::OneOf(code_mask), Domain::Category(levels)) => {
                (self.format_in_predicate(&column, code_mask), code_mask[levels.len()])
            }
            _ => unreachable!("the condition on input {column} must be crisp and match its domain"),
        };
        if matches_missing {
            format!("({predicate} OR {column} IS NULL)")
        } else {
            predicate
        }
    }

    /// Uses `NOT IN` if missing values match, so that unseen levels match too.
    fn format_in_predicate(&self, column: &str, code_mask: &[bool]) -> String {
        let matches_missing = code_mask[self.input.levels().len()];
        // Numeric literals match both a numeric and a text column.
        let is_numeric = self.spellings.keys().all(|&cell| {
            cell.is_empty()
                || cell
                    .parse::<f64>()
                    .is_ok_and(|number| number.is_finite() && number.to_string() == cell)
        });
        let listed_spellings = self
            .spellings
            .iter()
            .filter(|&(_, &code)| code_mask[code] != matches_missing);
        let literals = Vec::from_iter(listed_spellings.map(|(&cell, _)| {
            if is_numeric {
                cell.to_owned()
            } else {
                quote_literal(cell)
            }
        }));
        match (literals.is_empty(), matches_missing) {
            (true, true) => format!("{column} IS NOT NULL"),
            (true, false) => FALSE_PREDICATE.to_owned(),
            (false, true) => format!("{column} NOT IN ({})", literals.join(", ")),
            (false, false) => format!("{column} IN ({})", literals.join(", ")),
        }
    }
}

impl Network {
    /// Returns an SQL expression for each row's predicted class. `data` holds the inputs as they were read from `table`.
    /// Leading comments name the cells and headings of `table` that a database needs converted.
    ///
    /// # Errors
    ///
    /// [`Error::NotCrisp`] if any node is not rectangular.
    pub fn to_sql(&self, table: &Table, data: &Dataset) -> Result<String> {
        if !self.rule_set.is_crisp() {
            return Err(Error::NotCrisp);
        }
        let default_class = quote_literal(&self.classes[usize::from(self.rule_set.default_class)]);
        if self.rule_set.nodes.is_empty() {
            return Ok(format!("{default_class}\n"));
        }
        let mut sql = PREAMBLE.to_owned();
        let mut columns = Vec::new();
        for (index, input) in self.inputs.iter().enumerate() {
            let column = self
                .rule_set
                .uses_input(index)
                .then(|| SourceColumn::new(input, table, &data.columns[index].values))
                .transpose()?;
            for conversion in column.iter().flat_map(|column| &column.conversions) {
                // A line break in a name would end the comment.
                sql += &format!(
                    "-- The source needs conversion: {}.\n",
                    truncate_name(conversion).replace(char::is_control, " ")
                );
            }
            columns.push(column);
        }
        sql += "CASE\n";
        for node in &self.rule_set.nodes {
            let class = quote_literal(&self.classes[usize::from(node.class)]);
            sql += &format!("  WHEN {}\n  THEN {class}\n", format_conjunction(node, &columns));
        }
        Ok(format!("{sql}  ELSE {default_class}\nEND\n"))
    }
}

/// `columns` has an entry for each input that `node` uses.
fn format_conjunction(node: &Node, columns: &[Option<SourceColumn>]) -> String {
    let predicates = node
        .terms
        .iter()
        .filter_map(|term| Some(columns[term.input].as_ref()?.format_predicate(&term.condition)));
    predicates
        .reduce(|first, second| format!("{first}\n   AND {second}"))
        .unwrap_or_else(|| TRUE_PREDICATE.to_owned())
}

/// Formats `above < column <= up_to`. NULL does not match. The cast prevents a comparison as text.
fn format_interval_predicate(column: &str, above: f64, up_to: f64, unit: &Unit) -> String {
    let value = if matches!(unit, Unit::Temporal(_)) {
        column.to_owned()
    } else {
        format!("CAST({column} AS DOUBLE PRECISION)")
    };
    let lower_bound = format!("{value} > {}", format_literal(above, unit));
    let upper_bound = format!("{value} <= {}", format_literal(up_to, unit));
    match (above.is_finite(), up_to.is_finite()) {
        _ if above >= up_to => FALSE_PREDICATE.to_owned(),
        (true, true) => format!("{lower_bound} AND {upper_bound}"),
        (true, false) => lower_bound,
        (false, true) => upper_bound,
        (false, false) => format!("{column} IS NOT NULL"),
    }
}

fn format_literal(value: f64, unit: &Unit) -> String {
    match unit {
        Unit::Temporal(format) => quote_literal(&format.format(value)),
        _ => format_shortest(value),
    }
}

fn quote_literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
