//! A fitted network and its predictions.

use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use super::imputer::Imputer;
use super::inputs::{Input, InputBatch, InputColumn};
use super::node::Node;
use super::rule_set::{Prediction, RuleSet};
use crate::dataset::ColumnData;
use crate::math::simd::{F32x4, exp, unpack_lanes};

use crate::table::CellFix;

/// A fitted model that classifies rows, explains its predictions and imputes missing values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// The training columns, including those that no node uses.
    pub inputs: Vec<Input>,
    /// The class names, spelled as in the training data.
    pub classes: Vec<String>,
    /// The nodes and the default class.
    pub rule_set: RuleSet,
    /// Whether the votes were fitted as probabilities. If not, probabilities are estimated from `support`.
    pub votes_are_probabilities: bool,
    /// Fitted to held-out rows.
    pub calibration: Calibration,
    /// For each node and then ELSE, the class counts of the table's rows that it decides, including those that the filter removed.
    pub support: Vec<Vec<u32>>,
    /// The class of all nodes, if they are stand-alone rules for one class.
    pub explained_class: Option<u16>,
    /// One outline for each node of a smooth network; empty for crisp rules.
    pub outlines: Vec<Outline>,
    /// A mixture model of the training rows.
    pub imputer: Imputer,
    /// The replacements under which the training table was read. They also apply to the tables that are classified.
    pub cell_fixes: Vec<CellFix>,
}

/// A crisp description of the rows that a smooth node decides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// A rectangular node.
    pub bounds: Node,
    /// The fraction of the smooth node's rows that lie within `bounds`.
    pub recall: f32,
}

impl Network {
    /// Predicts every row of `columns`, which has one column for each input.
    pub fn predict(&self, columns: &[&ColumnData]) -> Vec<Prediction> {
        let rows: Vec<usize> = (0..columns[0].row_count()).collect();
        let mut predictions = self.rule_set.predict_rows(&self.inputs, columns, &rows);
        self.calibrate_predictions(columns, &mut predictions);
        predictions
    }

    /// Returns whether each row of `columns` satisfies the crisp `node`, regardless of the other nodes.
    pub fn compute_coverage(&self, node: &Node, columns: &[&ColumnData]) -> Vec<bool> {
        let rows = Vec::from_iter(0..columns[0].row_count());
        let batch = InputBatch::from_used_inputs(&self.inputs, columns, &rows, |input| node.uses_input(input));
        rows.iter().map(|&row| node.covers_row(&batch, row)).collect()
    }

    /// Returns the activation of `node` on each row of `columns`, for a plot along `plotted_inputs`.
    ///
    /// A product of memberships is projected onto `plotted_inputs` by dropping its other factors. Any other node is
    /// evaluated as a cross-section at the rows' other values.
    pub fn compute_activations(&self, node: &Node, plotted_inputs: &[usize], columns: &[ColumnData]) -> Vec<f32> {
        let mut node = node.clone();
        if node.is_separable() {
            node.terms.retain(|term| plotted_inputs.contains(&term.input));
        }
        let row_count = columns[plotted_inputs[0]].row_count();
        let batch_columns = columns.iter().enumerate().map(|(index, column)| {
            let values = if node.uses_input(index) {
                column.clone()
            } else {
                column.select_rows(&[])
            };
            InputColumn::new(&self.inputs[index], values)
        });
        let batch = InputBatch {
            columns: batch_columns.collect(),
            row_count,
        };
        let activations: Vec<F32x4> = node.compute_log_activations(&batch).into_iter().map(exp).collect();
        unpack_lanes(&activations).take(row_count).collect()
    }
}
