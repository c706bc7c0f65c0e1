//! Exports a network as IF-THEN rules. The text of crisp rules specifies their predictions exactly.

use serde::{Deserialize, Serialize};

use super::conditions::{format_conditions, truncate_name};
use crate::math::compute_wilson_interval;
use crate::rules::model::{Condition, Domain, Input, Network, RuleSet, Shape, Term};
use crate::text::{format_count, format_percent};

const CRISP_FOOTNOTE: &str = "The first rule that fits decides. Counts are over all labelled rows, with 95% intervals.";
const STAND_ALONE_FOOTNOTE: &str =
    "Each rule stands alone, and a row can meet several. Counts are over all labelled rows, with 95% intervals.";
const SMOOTH_FOOTNOTE: &str = "Each node votes by how well it fits, and the class with the most votes wins. \
    Its conditions outline the rows that it decides. Counts are over all labelled rows, with 95% intervals.";

/// One node, or ELSE, formatted as a rule.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct RuleDescription {
    /// The node's shape; `None` for ELSE.
    pub shape: Option<Shape>,
    /// The conjuncts of the rule's antecedent.
    pub conditions: Vec<String>,
    /// The number of inputs that the rule uses.
    #[serde(rename = "terms")]
    pub term_count: usize,
    /// Index of the predicted class.
    pub class: usize,
    /// The number of rows that the rule decides, and its precision on them.
    #[serde(rename = "record")]
    pub support_text: String,
    /// The fraction of the labeled rows that the rule decides.
    pub coverage: f64,
}

impl RuleSet {
    /// Returns the nodes and ELSE, one per line and without figures. A smooth node is given by its shape and its inputs.
    pub(crate) fn format_draft(&self, inputs: &[Input], classes: &[String]) -> String {
        let get_class_name = |class: u16| truncate_name(&classes[usize::from(class)]);
        let mut text = String::new();
        for (node, number) in self.nodes.iter().zip(1_usize..) {
            let conditions = format_conditions(inputs, node);
            let antecedent = match node.shape {
                Shape::Rectangular => conditions.join(" AND "),
                shape => format!("{} in {}", shape.name(), conditions.join(", ")),
            };
            text += &format!("{number}. IF {antecedent} THEN {}\n", get_class_name(node.class));
        }
        format!("{text}ELSE {}", get_class_name(self.default_class))
    }
}

impl Network {
    /// Returns a description of each node in order, then of ELSE.
    pub fn describe_rules(&self) -> Vec<RuleDescription> {
        let total_row_count: usize = self.support.iter().flatten().map(|&count| count as usize).sum();
        let mut rules = Vec::with_capacity(self.support.len());
        for (node_index, class_counts) in self.support.iter().enumerate() {
            let node = self.rule_set.nodes.get(node_index);
            let outline = self.outlines.get(node_index);
            let class = usize::from(self.rule_set.node_class(node_index));
            let row_count: usize = class_counts.iter().map(|&count| count as usize).sum();
            let mut support_text = format_support(row_count, class_counts[class] as usize, "right");
            if let Some(outline) = outline {
                support_text += &format!("; {:.0}% of them meet the conditions", (100.0 * outline.recall).floor());
            }
            let printed_node = outline.map(|outline| &outline.bounds).or(node);
            let mut conditions = printed_node.map_or_default(|node| format_conditions(&self.inputs, node));
            if node.is_some() && conditions.is_empty() {
                conditions.push("any values".to_owned());
            }
            rules.push(RuleDescription {
                shape: node.map(|node| node.shape),
                conditions,
                term_count: node.map_or(0, |node| node.terms.len()),
                class,
                support_text,
                coverage: row_count as f64 / total_row_count.max(1) as f64,
            });
        }
        rules
    }

    /// Returns the notes on how the rules are combined and how the missing values of the training rows are handled.
    pub fn format_footnotes(&self) -> Vec<String> {
        let voting_footnote = if self.explained_class.is_some() {
            STAND_ALONE_FOOTNOTE
        } else if self.rule_set.is_crisp() {
            CRISP_FOOTNOTE
        } else {
            SMOOTH_FOOTNOTE
        };
        let mut footnotes = vec![voting_footnote.to_owned()];
        let all_terms = self.rule_set.nodes.iter().flat_map(|node| &node.terms);
        let terms: Vec<&Term> = all_terms.filter(|term| self.inputs[term.input].has_missing).collect();

        let mut medians = Vec::new();
        for (index, input) in self.inputs.iter().enumerate() {
            if let Domain::Number { median, .. } = input.domain
                && terms.iter().any(|term| term.input == index && uses_median(term))
            {
                medians.push(format!(
                    "{} = {}",
                    truncate_name(&input.name),
                    input.unit.format_exact(median)
                ));
            }
        }
        if !medians.is_empty() {
            footnotes.push(format!(
                "A missing number counts as its column's median: {}.",
                medians.join("; ")
            ));
        }
        if terms.iter().copied().any(has_missing_flag) {
            let determiner = if medians.is_empty() { "A" } else { "Any other" };
            footnotes.push(format!(
                "{determiner} missing or unknown value meets only the conditions that say “missing” or “is not”."
            ));
        }
        footnotes
    }

    /// Returns the rules and then their footnotes, one per line.
    pub fn text(&self) -> String {
        self.format_rules(&self.describe_rules())
    }

    /// Returns `rules`, which describe this network, and then its footnotes.
    pub(crate) fn format_rules(&self, rules: &[RuleDescription]) -> String {
        let mut lines = Vec::new();
        for (rule, number) in rules.iter().zip(1_usize..) {
            let class = truncate_name(&self.classes[rule.class]);
            let antecedent = rule.conditions.join(" AND ");
            let support = &rule.support_text;
            lines.push(match rule.shape {
                None => format!("ELSE {class}  [{support}]"),
                Some(Shape::Rectangular) => format!("{number}. IF {antecedent} THEN {class}  [{support}]"),
                Some(shape) => format!(
                    "{number}. MOSTLY IF {antecedent} THEN {class}  [{support}; {}]",
                    shape.name()
                ),
            });
        }
        format!("{}\n\n{}\n", lines.join("\n"), self.format_footnotes().join("\n"))
    }
}

/// Returns "200 rows, 95.0% right (91% to 97%)" if `predicate` is "right" and holds for `match_count` = 190 rows.
pub(crate) fn format_support(row_count: usize, match_count: usize, predicate: &str) -> String {
    if row_count == 0 {
        return "no rows".to_owned();
    }
    let rate = format_percent(match_count as f64 / row_count as f64);
    let [low, high] = compute_wilson_interval(match_count, row_count).map(|bound| 100.0 * bound);
    format!(
        "{}, {rate} {predicate} ({}% to {}%)",
        format_count(row_count, "row"),
        low.floor(),
        high.ceil()
    )
}

/// Whether `term` replaces a missing value by its input's median.
fn uses_median(term: &Term) -> bool {
    matches!(
        term.condition,
        Condition::Smooth(_)
            | Condition::Interval {
                matches_missing: None,
                ..
            }
    )
}

/// Whether `term` specifies explicitly whether a missing value matches.
fn has_missing_flag(term: &Term) -> bool {
    matches!(
        term.condition,
        Condition::OneOf(_)
            | Condition::Interval {
                matches_missing: Some(_),
                ..
            }
    )
}
