//! Serializes a network as a model file.

use super::schema::{
    EMPTY_INTERVAL_BOUND, FORMAT, ModelFile, NamedParams, NodeRecord, OutlineRecord, TermRecord, VERSION,
    list_category_keys,
};
use crate::rules::model::{Condition, Input, Network, Node};

impl Network {
    /// Returns the model file's contents.
    pub fn to_json(&self) -> String {
        let file = ModelFile {
            format: FORMAT.to_owned(),
            version: VERSION,
            classes: self.classes.clone(),
            nodes: self.rule_set.nodes.iter().map(|node| encode_node(self, node)).collect(),
            default_class: self.classes[usize::from(self.rule_set.default_class)].clone(),
            inputs: self.inputs.clone(),
            votes_are_probabilities: self.votes_are_probabilities,
            calibration: self.calibration,
            support: self.support.clone(),
            explained_class: self
                .explained_class
                .map(|class| self.classes[usize::from(class)].clone()),
            outlines: self
                .outlines
                .iter()
                .map(|outline| OutlineRecord {
                    bounds: encode_node(self, &outline.bounds),
                    recall: outline.recall,
                })
                .collect(),
            imputer: self.imputer.clone(),
            fixes: self.cell_fixes.clone(),
        };
        serde_json::to_string_pretty(&file).expect("all map keys in `ModelFile` are strings") + "\n"
    }
}

fn encode_node(network: &Network, node: &Node) -> NodeRecord {
    let [shared_param_names, term_param_names] = node
        .transfer_function()
        .map(|function| function.param_names())
        .unwrap_or_default();
    let terms = node
        .terms
        .iter()
        .map(|term| encode_term(&network.inputs[term.input], &term.condition, term_param_names));
    NodeRecord {
        shape: node.shape,
        class: network.classes[usize::from(node.class)].clone(),
        log_weight: node.log_weight,
        norm: (node.norm != Node::DEFAULT_NORM).then_some(node.norm),
        shared_params: encode_params(shared_param_names, &node.shared_params),
        terms: terms.collect(),
    }
}

fn encode_term(input: &Input, condition: &Condition, param_names: &[&str]) -> TermRecord {
    let mut record = TermRecord {
        input_name: input.name.clone(),
        ..TermRecord::default()
    };
    match condition {
        &Condition::Interval {
            above,
            up_to,
            matches_missing,
        } => {
            record.above = above.is_finite().then_some(above);
            record.up_to = (up_to < f64::INFINITY).then_some(up_to.max(EMPTY_INTERVAL_BOUND));
            record.matches_missing = matches_missing;
        }
        Condition::OneOf(code_mask) => {
            let matching_levels = input
                .levels()
                .iter()
                .zip(code_mask)
                .filter(|&(_, &is_match)| is_match)
                .map(|(level, _)| level.clone());
            record.matching_levels = Some(matching_levels.collect());
            record.matches_missing = code_mask.last().copied();
        }
        Condition::Smooth(params) => record.params = encode_params(param_names, params),
        Condition::CategoryWeights(weights) => {
            record.category_weights = encode_params(&list_category_keys(input), weights);
        }
    }
    record
}

fn encode_params(names: &[&str], values: &[f32]) -> NamedParams {
    names
        .iter()
        .zip(values)
        .map(|(&name, &value)| (name.to_owned(), value))
        .collect()
}
