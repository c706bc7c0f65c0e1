//! Formats a node's conditions as text, in the table's original units.

use crate::rules::model::{Condition, Input, Node};
use crate::text::{join_list, truncate_text};

/// Maximum length, in characters, of a column, level or class name in a rule.
const MAX_NAME_LENGTH: usize = 200;
/// A level that contains one of these words is quoted, because they are part of the rule syntax.
const KEYWORDS: [&str; 5] = ["or", "not", "missing", "AND", "THEN"];

/// Returns the conjuncts of the antecedent of `node`. A smooth term gives only the name of its input.
pub(super) fn format_conditions(inputs: &[Input], node: &Node) -> Vec<String> {
    node.terms
        .iter()
        .map(|term| format_condition(&inputs[term.input], &term.condition))
        .collect()
}

pub(super) fn truncate_name(name: &str) -> String {
    truncate_text(name, MAX_NAME_LENGTH)
}

/// Returns the printed name of each level of `input`, then "missing" if it had missing values in training.
fn format_levels(input: &Input) -> Vec<String> {
    let mut level_names: Vec<String> = input.levels().iter().map(|level| format_level(level)).collect();
    if input.has_missing {
        level_names.push("missing".to_owned());
    }
    level_names
}

/// Quotes `level` if it could be parsed as rule syntax.
fn format_level(level: &str) -> String {
    let name = truncate_name(level);
    if name.contains([',', '(']) || name.split(' ').any(|word| KEYWORDS.contains(&word)) {
        format!("“{name}”")
    } else {
        name
    }
}

fn format_condition(input: &Input, condition: &Condition) -> String {
    let name = truncate_name(&input.name);
    match condition {
        &Condition::Interval {
            above,
            up_to,
            matches_missing,
        } => {
            let inequality = match (above.is_finite(), up_to.is_finite()) {
                _ if above >= up_to => return format!("{name} is missing"),
                (false, false) => return format!("{name} is present"),
                (true, false) if input.is_binary => format!("{name} is 1"),
                (false, true) if input.is_binary => format!("{name} is 0"),
                (true, false) => format!("{name} > {}", input.unit.format_exact(above)),
                (false, true) => format!("{name} ≤ {}", input.unit.format_exact(up_to)),
                (true, true) => format!(
                    "{} < {name} ≤ {}",
                    input.unit.format_exact(above),
                    input.unit.format_exact(up_to)
                ),
            };
            if matches_missing == Some(true) {
                format!("{inequality} (or missing)")
            } else {
                inequality
            }
        }
        Condition::OneOf(code_mask) => format!("{name} is {}", format_level_set(input, code_mask)),
        Condition::Smooth(_) | Condition::CategoryWeights(_) => name,
    }
}

/// Lists the levels that `code_mask` includes. If it includes missing values, lists the excluded levels instead when
/// that is shorter or when "missing" is not a printed level.
fn format_level_set(input: &Input, code_mask: &[bool]) -> String {
    let mut included_levels = Vec::new();
    let mut excluded_levels = Vec::new();
    for (level_name, &is_match) in format_levels(input).into_iter().zip(code_mask) {
        if is_match {
            included_levels.push(level_name);
        } else {
            excluded_levels.push(level_name);
        }
    }
    let matches_missing = code_mask[input.levels().len()];
    let is_negation_shorter = excluded_levels.len() + 1 < included_levels.len();
    if matches_missing && !excluded_levels.is_empty() && (!input.has_missing || is_negation_shorter) {
        format!("not {}", join_list(excluded_levels, "or"))
    } else if matches_missing && !input.has_missing {
        "anything".to_owned()
    } else {
        join_list(included_levels, "or")
    }
}
