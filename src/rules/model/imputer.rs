//! The mixture model that imputes missing values.
//!
//! Nodes are fitted to decision boundaries and do not model the density of their rows. Each node, ELSE included,
//! therefore has a few mixture components that are fitted to the training rows that it classifies.

use serde::{Deserialize, Serialize};

/// A mixture model of the training rows, in which the inputs are independent given the component.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Imputer {
    pub(crate) components: Vec<MixtureComponent>,
}

/// One cluster of the training rows that a node classifies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MixtureComponent {
    /// Index of the node. An index equal to the node count denotes ELSE.
    pub node: u16,
    /// Total sample weight of the cluster's rows in each class.
    #[serde(rename = "masses")]
    pub class_masses: Vec<f32>,
    /// For each input: `[mean, std_dev]` of the standardized values if it is numeric, or each level's probability.
    #[serde(rename = "inputs")]
    pub distributions: Vec<Vec<f32>>,
}

impl MixtureComponent {
    /// Total sample weight of the cluster's rows.
    pub fn total_mass(&self) -> f32 {
        self.class_masses.iter().sum()
    }
}
