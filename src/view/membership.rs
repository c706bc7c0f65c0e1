//! The membership functions of a network's nodes, sampled for plotting.

use serde::{Deserialize, Serialize};

use super::projection::{Axis, set_axis_values};
use crate::dataset::ColumnData;
use crate::rules::{Domain, Network, Node};

/// The number of samples along a numeric input, and the largest number of levels shown of a categorical one.
const SAMPLE_COUNT: usize = 96;

/// A node's activation along one input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Membership {
    /// The input, over its training range.
    pub axis: Axis,
    /// The activation at evenly spaced values of a numeric input, or at each level of a categorical one.
    pub activations: Vec<f32>,
}

impl Membership {
    /// Returns the membership functions, indexed by node and then by term.
    pub(super) fn compute_for_network(network: &Network) -> Vec<Vec<Self>> {
        network
            .rule_set
            .nodes
            .iter()
            .map(|node| Self::compute_for_node(network, node))
            .collect()
    }

    /// While one input varies, the others are fixed at the values imputed for the node's class.
    fn compute_for_node(network: &Network, node: &Node) -> Vec<Self> {
        let mut typical_row = Vec::from_iter(network.inputs.iter().map(|input| input.create_missing_column(1)));
        network.impute(&mut typical_row, &[node.class]);
        let mut columns = Vec::from_iter(typical_row.iter().map(|column| column.select_rows(&[0; SAMPLE_COUNT])));
        node.terms
            .iter()
            .map(|term| Self::compute_for_input(network, node, term.input, &mut columns))
            .collect()
    }

    /// Varies `columns[input]`, and restores it before returning.
    fn compute_for_input(network: &Network, node: &Node, input: usize, columns: &mut [ColumnData]) -> Self {
        let original_column = columns[input].clone();
        let title = network.inputs[input].name.clone();
        let (axis, sample_count) = match &network.inputs[input].domain {
            &Domain::Number { range, .. } => {
                let axis = Axis {
                    title,
                    range,
                    category_names: Vec::new(),
                };
                let positions = (0..SAMPLE_COUNT).map(|index| index as f32 / (SAMPLE_COUNT - 1) as f32);
                set_axis_values(
                    &mut columns[input],
                    positions.map(|position| axis.denormalize(position)),
                );
                (axis, SAMPLE_COUNT)
            }
            Domain::Category(levels) => {
                let level_count = levels.len().min(SAMPLE_COUNT);
                set_axis_values(&mut columns[input], (0..SAMPLE_COUNT).map(|level| level as f64));
                (
                    Axis::from_categories(title, levels[..level_count].to_vec()),
                    level_count,
                )
            }
        };
        let mut activations = network.compute_activations(node, &[input], columns);
        activations.truncate(sample_count);
        columns[input] = original_column;
        Self { axis, activations }
    }
}
