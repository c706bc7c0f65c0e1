//! The prediction for one row that the user types.

use serde::Serialize;

use super::result_table::ResultTable;
use crate::dataset::{ColumnData, Unit};
use crate::error::{Error, Result};
use crate::formats::format_input_value;
use crate::rules::{Input, Network, Node, Prediction, Term};
use crate::table::DecimalSeparator;
use crate::text::{format_significant, join_truncated, quote_text};

/// Upper bound of the displayed probability, so that it never rounds to 100%.
const MAX_DISPLAYED_PROBABILITY: f32 = 0.99;
/// Crisp rules have no votes, so they lack the last column.
const VOTE_HEADINGS: [&str; 5] = ["Rule", "Class", "Membership degrees", "Activation", "Vote"];

/// A network's prediction for one row.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct SinglePrediction {
    /// The index of the predicted class.
    pub class: usize,
    /// The index of the rule that fired; ELSE is last.
    pub rule: usize,
    /// The class, its probability and the rule, in one sentence.
    pub summary: String,
    /// Each input's value, as given or as imputed.
    pub imputed_values: Vec<String>,
    /// Each node's membership degrees, activation and vote.
    pub votes: ResultTable,
}

impl SinglePrediction {
    /// `cells` holds one value for each input. Blank or absent ones are imputed from the others, and from `class` if that
    /// is given.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if a cell is not a number or a known level of its input.
    pub fn new(
        network: &Network,
        cells: &[String],
        class: Option<usize>,
        decimal_separator: DecimalSeparator,
    ) -> Result<Self> {
        let mut columns = Vec::new();
        let mut depends_on_imputation = false;
        for (index, input) in network.inputs.iter().enumerate() {
            let column = parse_cell(
                input,
                cells.get(index).map_or("", |cell| cell.trim()),
                decimal_separator,
            )?;
            depends_on_imputation |= column.is_missing(0) && network.rule_set.uses_input(index);
            columns.push(column);
        }
        let label = class.map(|class| class as u16);
        let probabilities = network.predict_with_multiple_imputation(&columns, label.as_slice());
        network.impute(&mut columns, label.as_slice());
        let mut prediction = network.predict(&Vec::from_iter(&columns))[0];
        prediction.probability = probabilities.row(0)[usize::from(prediction.class)];
        let inputs = network.inputs.iter().zip(&columns);
        Ok(Self {
            class: prediction.class.into(),
            rule: prediction.node.into(),
            summary: describe_prediction(network, prediction, depends_on_imputation),
            imputed_values: inputs
                .map(|(input, column)| format_input_value(input, column, 0))
                .collect(),
            votes: tabulate_votes(network, &columns, prediction),
        })
    }
}

/// Shows how each node's membership degrees combine on the one row of `columns`. Crisp rules end at the one that decides.
fn tabulate_votes(network: &Network, columns: &[ColumnData], prediction: Prediction) -> ResultTable {
    let rule_set = &network.rule_set;
    let is_crisp = rule_set.is_crisp();
    let row_count = if is_crisp {
        usize::from(prediction.node)
    } else {
        rule_set.nodes.len()
    } + 1;
    let rows = (0..row_count).map(|index| {
        let class = network.classes[usize::from(rule_set.node_class(index))].clone();
        let mut cells = match rule_set.nodes.get(index) {
            Some(node) => {
                let all_inputs = Vec::from_iter(node.terms.iter().map(|term| term.input));
                let activation = all_inputs
                    .first()
                    .map_or(1.0, |_| network.compute_activations(node, &all_inputs, columns)[0]);
                let vote = libm::expf(node.log_weight) * activation;
                vec![
                    (index + 1).to_string(),
                    class,
                    format_degrees(network, node, columns),
                    format_significant(activation.into()),
                    format_significant(vote.into()),
                ]
            }
            None => vec!["ELSE".to_owned(), class, String::new(), "1".to_owned(), "1".to_owned()],
        };
        cells.truncate(VOTE_HEADINGS.len() - usize::from(is_crisp));
        cells
    });
    ResultTable::new(
        "How the rules combine",
        &VOTE_HEADINGS[..VOTE_HEADINGS.len() - usize::from(is_crisp)],
        rows.collect(),
    )
}

/// Returns the factors of the activation of `node`, such as "age 0.90 × income 0.25".
fn format_degrees(network: &Network, node: &Node, columns: &[ColumnData]) -> String {
    let get_name = |term: &Term| &network.inputs[term.input].name;
    if !node.is_separable() {
        return format!(
            "joint in {}",
            join_truncated(node.terms.iter().map(get_name).cloned().collect())
        );
    }
    let factors = node.terms.iter().map(|term| {
        format!(
            "{} {:.2}",
            get_name(term),
            network.compute_activations(node, &[term.input], columns)[0]
        )
    });
    Vec::from_iter(factors).join(" × ")
}

/// Returns a one-row column with the value of `cell`, which is missing if `cell` is empty.
fn parse_cell(input: &Input, cell: &str, decimal_separator: DecimalSeparator) -> Result<ColumnData> {
    let create_error = || Error::InvalidInput {
        column: input.name.clone(),
        value: cell.to_owned(),
    };
    let mut column = input.create_missing_column(1);
    match &mut column {
        _ if cell.is_empty() => {}
        ColumnData::Numeric(numbers) if let Unit::Temporal(format) = input.unit => {
            numbers[0] = format.parse(cell).ok_or_else(create_error)?
        }
        ColumnData::Numeric(numbers) => numbers[0] = decimal_separator.parse(cell).ok_or_else(create_error)?,
        ColumnData::Categorical(categorical) => {
            let code = categorical
                .levels
                .iter()
                .position(|level| level == cell)
                .ok_or_else(create_error)?;
            categorical.codes[0] = code as u16;
        }
    }
    Ok(column)
}

fn describe_prediction(network: &Network, prediction: Prediction, depends_on_imputation: bool) -> String {
    let class = quote_text(&network.classes[usize::from(prediction.class)]);
    let percent = 100.0 * prediction.probability.min(MAX_DISPLAYED_PROBABILITY);
    let node = usize::from(prediction.node);
    let rule = if node < network.rule_set.nodes.len() {
        format!("rule {}", node + 1)
    } else {
        "ELSE".to_owned()
    };
    let reason = if depends_on_imputation {
        format!("by {rule} on the imputed values")
    } else {
        format!("by {rule}")
    };
    if prediction.is_low_confidence() {
        format!("Unsure: {class}, with a probability of only {percent:.0}%, {reason}.")
    } else {
        format!("{class}, with a probability of {percent:.0}%, {reason}.")
    }
}
