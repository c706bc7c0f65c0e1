//! A network's rules with their sentences.

use serde::{Deserialize, Serialize};

use super::rules_summary::{describe_details, describe_result};
use crate::evaluate::{CvScore, FOLD_COUNT, ValidatedNetwork};
use crate::rules::{MAX_TRAINING_ROWS, Network, RuleDescription, RuleParams};
use crate::text::{format_integer, format_percent, join_truncated, quote_text, select_plural};

/// A class is rare if the largest class is at least this many times its size.
const RARE_CLASS_SIZE_RATIO: usize = 4;
/// A class with fewer rows is too small to offer an explanation of.
const MIN_EXPLAINED_ROWS: usize = 10;
/// An explanation is offered for a rare class whose held-out recall is below this.
const MAX_MISSED_RECALL: f64 = 0.9;

/// One input of the form for predicting a single row.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct InputField {
    /// The column's name.
    pub name: String,
    /// The levels of a categorical input; empty for a numeric one.
    #[serde(rename = "values")]
    pub levels: Vec<String>,
    /// Whether any node uses the input.
    #[serde(rename = "is_read")]
    pub is_used: bool,
}

/// What the Rules section shows.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct RulesReport {
    /// The result in one sentence.
    #[serde(rename = "sentence")]
    pub summary: String,
    /// The recall of each class if they are unequal, and the columns that matter.
    pub details: Vec<String>,
    /// One rule for each node, then ELSE.
    pub rules: Vec<RuleDescription>,
    /// How the rules combine, and how missing values are treated.
    pub footnotes: Vec<String>,
    /// Notes on a missed target accuracy, on sampling and on very small classes.
    #[serde(rename = "notices")]
    pub warnings: Vec<String>,
    /// The class names, or the cluster names for a table without a label.
    pub classes: Vec<String>,
    /// The class of all rules, if they explain one.
    pub explained_class: Option<u16>,
    /// A rare class of which the rules miss many rows.
    pub rare_class: Option<usize>,
    /// The number of terms in all nodes.
    #[serde(rename = "terms")]
    pub term_count: usize,
    /// Whether the validation curve and the importances weigh all classes equally.
    pub is_balanced: bool,
    /// Whether all nodes are rectangular.
    pub is_crisp: bool,
    /// One field for each input.
    pub fields: Vec<InputField>,
}

impl RulesReport {
    /// `rules` describes the network of `validated`.
    pub(super) fn new(
        validated: &ValidatedNetwork,
        rules: Vec<RuleDescription>,
        params: &RuleParams,
        is_labeled: bool,
    ) -> Self {
        let network = &validated.fitted.network;
        let fields = network.inputs.iter().enumerate().map(|(index, input)| InputField {
            name: input.name.clone(),
            levels: input.levels().to_vec(),
            is_used: network.rule_set.uses_input(index),
        });
        Self {
            summary: describe_result(validated, is_labeled),
            details: validated
                .score
                .as_ref()
                .map_or_default(|score| describe_details(network, score, params.balance)),
            rules,
            footnotes: network.format_footnotes(),
            warnings: list_warnings(validated, params),
            classes: network.classes.clone(),
            explained_class: network.explained_class,
            rare_class: validated
                .score
                .as_ref()
                .and_then(|score| find_missed_rare_class(network, score)),
            term_count: network.rule_set.term_count(),
            is_balanced: params.balance,
            is_crisp: network.rule_set.is_crisp(),
            fields: fields.collect(),
        }
    }
}

/// Returns the smallest class that has rows in every fold, if it is rare and the network misses most of it.
fn find_missed_rare_class(network: &Network, score: &CvScore) -> Option<usize> {
    let class_sizes = network.compute_class_sizes();
    let max_rare_size = class_sizes.iter().max()? / RARE_CLASS_SIZE_RATIO;
    let rare_classes =
        (0..class_sizes.len()).filter(|&class| (MIN_EXPLAINED_ROWS..=max_rare_size).contains(&class_sizes[class]));
    let class = rare_classes.min_by_key(|&class| class_sizes[class])?;
    (network.explained_class.is_none() && score.metrics.recalls[class]? < MAX_MISSED_RECALL).then_some(class)
}

fn list_warnings(ValidatedNetwork { fitted, score, .. }: &ValidatedNetwork, params: &RuleParams) -> Vec<String> {
    let class_sizes = fitted.network.compute_class_sizes();
    let row_count = class_sizes.iter().sum();
    let mut warnings = Vec::new();
    if let Some(target) = params.target_accuracy
        && fitted.accuracy < target
    {
        warnings.push(format!(
            "The target of {} cannot be met: growth stopped at {}.",
            format_percent(target),
            format_percent(fitted.accuracy)
        ));
    }
    let node_count = fitted.network.rule_set.nodes.len();
    if let Some(requested_count) = params.node_count
        && params.target_accuracy.is_none()
        && node_count < requested_count
    {
        let reason = if requested_count > params.compute_max_node_count(row_count) {
            "the rows are too few for more"
        } else {
            "the others would decide no row"
        };
        warnings.push(format!(
            "The network has {node_count} of the {requested_count} requested nodes, since {reason}."
        ));
    }
    if row_count > MAX_TRAINING_ROWS {
        warnings.push(format!(
            "The network was grown on a sample of about {} rows; the counts are of all {}.",
            format_integer(MAX_TRAINING_ROWS),
            format_integer(row_count)
        ));
    }
    let classes = fitted.network.classes.iter().zip(class_sizes);
    let small_classes = Vec::from_iter(
        classes
            .filter(|(_, size)| (1..FOLD_COUNT).contains(size))
            .map(|(name, _)| quote_text(name)),
    );
    if score.is_some() && !small_classes.is_empty() {
        let count = small_classes.len();
        warnings.push(format!(
            "{} {} fewer rows than the {FOLD_COUNT} folds, so the held-out figures say little about {}.",
            join_truncated(small_classes),
            select_plural(count, "has", "have"),
            select_plural(count, "it", "them")
        ));
    }
    warnings
}
