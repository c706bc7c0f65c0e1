//! Parses and validates a model file, which is untrusted input.

use super::schema::{
    EMPTY_INTERVAL_BOUND, FORMAT, Header, ModelFile, NamedParams, NodeRecord, TermRecord, VERSION, list_category_keys,
};
use crate::error::{Error, Result};
use crate::limits;
use crate::rules::model::{
    Calibration, Condition, Domain, Input, MixtureComponent, Network, Node, Outline, RuleSet, Term,
};
use crate::rules::settings::RuleParams;
use crate::text::{format_count, quote_text, truncate_text};

/// Exclusive upper bound on the magnitude of a parameter, so that evaluation cannot overflow.
const MAX_PARAM_MAGNITUDE: f32 = 1e9;
/// Exclusive upper bound on the magnitude of a node's `log_weight`, so that an inactive node's vote stays negligible.
const MAX_LOG_WEIGHT_MAGNITUDE: f32 = 1e3;
/// Exclusive lower bound on a mixture component's standard deviation, which imputation divides by.
const MIN_COMPONENT_STD_DEV: f32 = 1e-6;
/// Lower bound on the calibration's pseudocount and temperature, which are divisors.
const MIN_CALIBRATION_PARAM: f32 = 0.1;
/// Maximum length, in characters, of a JSON parser's message, which can quote the file.
const MAX_PARSE_ERROR_LENGTH: usize = 120;

/// The error is the message of an [`Error::Model`], to which callers prefix the location in the file.
type DecodeResult<T> = Result<T, String>;

impl Network {
    /// Parses and validates a model file.
    ///
    /// # Errors
    ///
    /// [`Error::Model`] if `bytes` is not a model file, has a newer format version, or has an invalid field.
    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        let (json, ..) = encoding_rs::UTF_8.decode(bytes);
        decode_network(&json).map_err(Error::Model)
    }
}

fn decode_network(json: &str) -> DecodeResult<Network> {
    let header: Header = serde_json::from_str(json).map_err(format_parse_error)?;
    validate_header(&header)?;
    let file: ModelFile = serde_json::from_str(json).map_err(format_parse_error)?;
    validate_counts(&file)?;
    file.inputs.iter().try_for_each(validate_input)?;
    validate_support(&file)?;
    for (index, component) in file.imputer.components.iter().enumerate() {
        validate_component(&file, component).map_err(|message| format!("in `memory[{index}]`, {message}"))?;
    }
    validate_calibration(file.calibration)?;
    let nodes = decode_nodes(&file, "nodes", file.nodes.iter())?;
    let bounds = decode_nodes(&file, "outlines", file.outlines.iter().map(|record| &record.bounds))?;
    let outlines = bounds
        .into_iter()
        .zip(&file.outlines)
        .map(|(bounds, record)| Outline {
            bounds,
            recall: record.recall,
        })
        .collect();
    let explained_class = file
        .explained_class
        .as_ref()
        .map(|name| find_class(&file, name))
        .transpose();
    let explained_class = explained_class.map_err(|message| format!("in `explains`, {message}"))?;
    let default_class = find_class(&file, &file.default_class).map_err(|message| format!("in `else`, {message}"))?;
    Ok(Network {
        inputs: file.inputs,
        classes: file.classes,
        rule_set: RuleSet { nodes, default_class },
        votes_are_probabilities: file.votes_are_probabilities,
        calibration: file.calibration,
        support: file.support,
        explained_class,
        outlines,
        imputer: file.imputer,
        cell_fixes: file.fixes,
    })
}

fn decode_nodes<'a>(
    file: &ModelFile,
    field: &str,
    records: impl Iterator<Item = &'a NodeRecord>,
) -> DecodeResult<Vec<Node>> {
    let nodes = records.enumerate().map(|(index, record)| {
        decode_node(file, record).map_err(|message| format!("in `{field}[{index}]`, {message}"))
    });
    nodes.collect()
}

fn validate_calibration(calibration: Calibration) -> DecodeResult<()> {
    let valid_range = MIN_CALIBRATION_PARAM..MAX_PARAM_MAGNITUDE;
    if valid_range.contains(&calibration.pseudocount)
        && valid_range.contains(&calibration.temperature)
        && (0.0..=1.0).contains(&calibration.smoothing)
    {
        return Ok(());
    }
    Err(format!(
        "`pseudocount` and `temperature` must be in {valid_range:?} and `smoothing` from 0 to 1, but they are {calibration:?}"
    ))
}

fn format_parse_error(error: serde_json::Error) -> String {
    truncate_text(&error.to_string(), MAX_PARSE_ERROR_LENGTH)
}

fn validate_header(Header { format, version }: &Header) -> DecodeResult<()> {
    if format != FORMAT {
        return Err(format!("`format` must be “{FORMAT}”, but is {}", quote_text(format)));
    }
    if *version > VERSION {
        return Err(format!(
            "it comes from a newer release: `version` is {version}, but the highest supported version is {VERSION}"
        ));
    }
    Ok(())
}

fn validate_counts(file: &ModelFile) -> DecodeResult<()> {
    let feature_count: usize = file.inputs.iter().map(|input| input.levels().len().max(1)).sum();
    let max_features = limits::FEATURES.max;
    if !(1..=max_features).contains(&feature_count) {
        return Err(format!(
            "`inputs` must have from 1 to {max_features} features, but has {feature_count}"
        ));
    }
    // An explained class adds one class for the rest.
    let max_class_count = limits::MAX_CLASSES + usize::from(file.explained_class.is_some());
    validate_max_length("classes", file.classes.len(), max_class_count)?;
    validate_max_length("nodes", file.nodes.len(), RuleParams::MAX_NODES)
}

fn validate_input(input: &Input) -> DecodeResult<()> {
    let name = quote_text(&input.name);
    match &input.domain {
        Domain::Number { scale, .. } if scale.std_dev <= 0.0 => Err(format!(
            "`deviation` of the input {name} must be positive, but is {:?}",
            scale.std_dev
        )),
        Domain::Category(levels) if levels.is_empty() => Err(format!("`category` of the input {name} is empty")),
        _ => Ok(()),
    }
}

fn validate_support(file: &ModelFile) -> DecodeResult<()> {
    validate_length("support", file.support.len(), file.nodes.len() + 1)?;
    for (index, class_counts) in file.support.iter().enumerate() {
        validate_length(&format!("support[{index}]"), class_counts.len(), file.classes.len())?;
    }
    Ok(())
}

fn validate_component(file: &ModelFile, component: &MixtureComponent) -> DecodeResult<()> {
    let node_count = file.nodes.len();
    if usize::from(component.node) > node_count {
        return Err(format!(
            "`node` must be at most {node_count}, but is {}",
            component.node
        ));
    }
    validate_length("masses", component.class_masses.len(), file.classes.len())?;
    let total_mass = component.total_mass();
    if total_mass.is_nan() || total_mass <= 0.0 {
        return Err(format!("the sum of `masses` must be positive, but is {total_mass:?}"));
    }
    validate_length("inputs", component.distributions.len(), file.inputs.len())?;
    for (index, (params, input)) in component.distributions.iter().zip(&file.inputs).enumerate() {
        validate_distribution(&format!("inputs[{index}]"), params, &input.domain)?;
    }
    Ok(())
}

fn validate_distribution(field: &str, params: &[f32], domain: &Domain) -> DecodeResult<()> {
    if let Domain::Category(levels) = domain {
        return validate_length(field, params.len(), levels.len());
    }
    let &[mean, std_dev] = params else {
        return validate_length(field, params.len(), 2);
    };
    validate_magnitude(&format!("the mean in `{field}`"), mean, MAX_PARAM_MAGNITUDE)?;
    if std_dev <= MIN_COMPONENT_STD_DEV {
        return Err(format!(
            "the standard deviation in `{field}` must exceed {MIN_COMPONENT_STD_DEV:?}, but is {std_dev:?}"
        ));
    }
    Ok(())
}

fn validate_length(field: &str, actual: usize, expected: usize) -> DecodeResult<()> {
    if actual == expected {
        return Ok(());
    }
    let expected = format_count(expected, "element");
    Err(format!("`{field}` must have {expected}, but has {actual}"))
}

fn validate_max_length(field: &str, length: usize, max_length: usize) -> DecodeResult<()> {
    if length <= max_length {
        return Ok(());
    }
    Err(format!(
        "`{field}` must have at most {max_length} elements, but has {length}"
    ))
}

fn validate_magnitude(name: &str, value: f32, limit: f32) -> DecodeResult<()> {
    if value.abs() < limit {
        return Ok(());
    }
    Err(format!("{name} must have a magnitude below {limit}, but is {value:?}"))
}

fn find_class(file: &ModelFile, name: &str) -> DecodeResult<u16> {
    match file.classes.iter().position(|class| class == name) {
        Some(index) => Ok(index as u16),
        None => Err(format!("the class {} is not in `classes`", quote_text(name))),
    }
}

fn decode_node(file: &ModelFile, record: &NodeRecord) -> DecodeResult<Node> {
    validate_magnitude("`strength`", record.log_weight, MAX_LOG_WEIGHT_MAGNITUDE)?;
    let norm = record.norm.unwrap_or(Node::DEFAULT_NORM);
    if !(Node::MIN_NORM..=Node::MAX_NORM).contains(&norm) {
        return Err(format!(
            "`norm` must be from {} to {}, but is {norm:?}",
            Node::MIN_NORM,
            Node::MAX_NORM
        ));
    }
    let class = find_class(file, &record.class)?;
    let transfer_function = record.shape.transfer_function(!record.shared_params.is_empty());
    let [shared_param_names, term_param_names] = transfer_function
        .map(|function| function.param_names())
        .unwrap_or_default();
    let shared_params = decode_params(shared_param_names, &record.shared_params)?;

    let mut terms = Vec::with_capacity(record.terms.len());
    for term in &record.terms {
        let quoted_name = quote_text(&term.input_name);
        let Some(input_index) = file.inputs.iter().position(|input| input.name == term.input_name) else {
            return Err(format!("the input {quoted_name} is not in `inputs`"));
        };
        let input = &file.inputs[input_index];
        let condition = match transfer_function {
            Some(_) => decode_smooth_condition(term, input, term_param_names),
            None => decode_crisp_condition(term, input),
        };
        terms.push(Term {
            input: input_index,
            condition: condition.map_err(|message| format!("for the input {quoted_name}, {message}"))?,
        });
    }
    Ok(Node {
        shape: record.shape,
        class,
        log_weight: record.log_weight,
        norm,
        shared_params,
        terms,
    })
}

fn decode_crisp_condition(term: &TermRecord, input: &Input) -> DecodeResult<Condition> {
    match &input.domain {
        Domain::Number { .. } => Ok(Condition::Interval {
            above: term.above.unwrap_or(f64::NEG_INFINITY),
            up_to: match term.up_to {
                None => f64::INFINITY,
                Some(EMPTY_INTERVAL_BOUND) => f64::NEG_INFINITY,
                Some(bound) => bound,
            },
            matches_missing: term.matches_missing,
        }),
        Domain::Category(levels) => {
            let matching_levels = term.matching_levels.as_ref().ok_or("`values` is missing")?;
            let mut code_mask: Vec<bool> = levels.iter().map(|level| matching_levels.contains(level)).collect();
            code_mask.push(term.matches_missing == Some(true));
            Ok(Condition::OneOf(code_mask))
        }
    }
}

fn decode_smooth_condition(term: &TermRecord, input: &Input, param_names: &[&str]) -> DecodeResult<Condition> {
    match input.domain {
        Domain::Number { .. } => decode_params(param_names, &term.params).map(Condition::Smooth),
        Domain::Category(_) => {
            decode_params(&list_category_keys(input), &term.category_weights).map(Condition::CategoryWeights)
        }
    }
}

/// Returns the values of `params` in the order of `names`.
fn decode_params(names: &[&str], params: &NamedParams) -> DecodeResult<Vec<f32>> {
    let mut values = Vec::with_capacity(names.len());
    for &name in names {
        let description = format!("the parameter {}", quote_text(name));
        let &value = params.get(name).ok_or_else(|| format!("{description} is missing"))?;
        validate_magnitude(&description, value, MAX_PARAM_MAGNITUDE)?;
        values.push(value);
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn create_model_json() -> Value {
        json!({
            "format": "siftmap-model",
            "version": 1,
            "classes": ["a", "b"],
            "nodes": [{
                "shape": "gaussian", "class": "a", "strength": 1, "norm": 2,
                "terms": [{ "feature": "x", "parameters": { "centre": 0, "sharpness": 1 } }]
            }],
            "else": "b",
            "inputs": [{
                "name": "x", "has_gaps": false,
                "domain": { "number": { "scale": { "mean": 0, "deviation": 1 }, "median": 0, "range": [-1, 1] } }
            }],
            "votes_are_probabilities": true,
            "support": [[1, 0], [0, 1]],
            "memory": [{ "node": 0, "masses": [1, 0], "inputs": [[0, 1]] }]
        })
    }

    #[test]
    fn errors_name_the_field_and_value() {
        decode_network(&create_model_json().to_string()).unwrap();
        let cases = [
            ("/format", json!("zip"), "but is “zip”"),
            ("/version", json!(7), "`version` is 7"),
            ("/inputs", json!([]), "features, but has 0"),
            (
                "/inputs/0/domain/number/scale/deviation",
                json!(0),
                "“x” must be positive, but is 0",
            ),
            ("/support/1", json!([1]), "`support[1]` must have 2 elements, but has 1"),
            (
                "/memory/0/node",
                json!(2),
                "`memory[0]`, `node` must be at most 1, but is 2",
            ),
            ("/memory/0/masses", json!([0, 0]), "`masses` must be positive, but is 0"),
            (
                "/memory/0/inputs/0",
                json!([0]),
                "`inputs[0]` must have 2 elements, but has 1",
            ),
            (
                "/memory/0/inputs/0/1",
                json!(0),
                "`inputs[0]` must exceed 1e-6, but is 0",
            ),
            (
                "/nodes/0/norm",
                json!(9),
                "`nodes[0]`, `norm` must be from 1 to 8, but is 9",
            ),
            ("/nodes/0/strength", json!(-1000), "below 1000, but is -1000"),
            ("/nodes/0/terms/0/feature", json!("y"), "input “y” is not in `inputs`"),
            (
                "/nodes/0/terms/0/parameters/centre",
                json!(1e20),
                "“centre” must have a magnitude",
            ),
        ];
        for (pointer, value, expected) in cases {
            let mut model = create_model_json();
            *model.pointer_mut(pointer).unwrap() = value;
            let actual = decode_network(&model.to_string()).unwrap_err();
            assert!(actual.contains(expected), "{pointer}: {actual}");
        }
    }
}
