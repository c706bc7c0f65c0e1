//! The structure of a model file. It refers to classes, inputs, levels and parameters by name instead of by index.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::rules::model::{Calibration, Imputer, Input, Shape};
use crate::table::CellFix;

/// The value of the `format` field.
pub(super) const FORMAT: &str = "siftmap-model";
/// The format version that is written, and the highest that is read.
pub(super) const VERSION: u32 = 1;
/// Encodes an `up_to` of negative infinity, which JSON cannot represent. Only missing values match such an interval.
pub(super) const EMPTY_INTERVAL_BOUND: f64 = f64::MIN;

pub(super) type NamedParams = BTreeMap<String, f32>;

/// The fields that every format version has.
#[derive(Deserialize)]
pub(super) struct Header {
    pub format: String,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ModelFile {
    pub format: String,
    pub version: u32,
    pub classes: Vec<String>,
    pub nodes: Vec<NodeRecord>,
    #[serde(rename = "else")]
    pub default_class: String,
    pub inputs: Vec<Input>,
    pub votes_are_probabilities: bool,
    #[serde(default)]
    pub calibration: Calibration,
    pub support: Vec<Vec<u32>>,
    #[serde(rename = "explains", default, skip_serializing_if = "Option::is_none")]
    pub explained_class: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outlines: Vec<OutlineRecord>,
    #[serde(rename = "memory")]
    pub imputer: Imputer,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<CellFix>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct NodeRecord {
    pub shape: Shape,
    pub class: String,
    #[serde(rename = "strength")]
    pub log_weight: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub norm: Option<f32>,
    #[serde(rename = "parameters", default, skip_serializing_if = "NamedParams::is_empty")]
    pub shared_params: NamedParams,
    pub terms: Vec<TermRecord>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OutlineRecord {
    pub bounds: NodeRecord,
    pub recall: f32,
}

/// The fields of all kinds of condition. The node's shape and the input's domain determine which apply.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct TermRecord {
    #[serde(rename = "feature")]
    pub input_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub above: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up_to: Option<f64>,
    #[serde(rename = "values", skip_serializing_if = "Option::is_none")]
    pub matching_levels: Option<Vec<String>>,
    #[serde(rename = "missing", skip_serializing_if = "Option::is_none")]
    pub matches_missing: Option<bool>,
    #[serde(rename = "parameters", skip_serializing_if = "NamedParams::is_empty")]
    pub params: NamedParams,
    /// Keyed by [`list_category_keys`].
    #[serde(rename = "points", skip_serializing_if = "NamedParams::is_empty")]
    pub category_weights: NamedParams,
}

/// Returns the key of each code of `input`: its levels, then the empty string for a missing value.
pub(super) fn list_category_keys(input: &Input) -> Vec<&str> {
    input.levels().iter().map(String::as_str).chain([""]).collect()
}
