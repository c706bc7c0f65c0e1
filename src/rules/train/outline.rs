//! Describes each smooth node by a crisp box around the rows that it decides.

use super::boxes::{BinnedData, RuleObjective, bitset_from_range, convert_to_terms, refine_thresholds};
use super::fit::FittedNetwork;
use super::training_set::TrainingSet;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::math::random::Seed;
use crate::math::{find_true_indices, gather, sample_systematically};
use crate::preset::Preset;
use crate::rules::model::{Node, Outline};
use crate::rules::settings::RuleSettings;

/// The number of rows to which the boxes are fitted.
const MAX_FIT_ROWS: usize = 10_000;
/// The gain from covering one of the node's rows, relative to the loss from covering another row.
const RECALL_WEIGHT: f32 = 4.0;
/// The cost of a condition, as a fraction of the node's row count. Keeps the description short.
const TERM_COST_FRACTION: f32 = 0.05;

impl FittedNetwork {
    /// Fits the outlines of a smooth network to `predictions`, which belong to the rows of `data`.
    pub(crate) fn fit_outlines(&mut self, data: &Dataset) -> Result<()> {
        let nodes = &self.network.rule_set.nodes;
        if self.network.rule_set.is_crisp() {
            return Ok(());
        }
        let rows = Vec::from_iter(sample_systematically(data.row_count(), MAX_FIT_ROWS));
        let data_by_node = Dataset {
            classes: vec![String::new(); nodes.len() + 1],
            labels: gather(&self.predictions, &rows)
                .iter()
                .map(|prediction| prediction.node)
                .collect(),
            ..data.select_rows(&rows)
        };
        // No result depends on the seed, since neither sampling nor jitter applies.
        let seed = Seed::new(0);
        let params = RuleSettings::default().resolve_params(Preset::Auto)?;
        let training_set = TrainingSet::new(&data_by_node, &Vec::from_iter(0..rows.len()), &params, seed)?;
        let batch = training_set.to_full_batch();
        let binned = BinnedData::new(&training_set, &batch, 1, 0.0, &mut seed.to_rng());
        let all_rows = bitset_from_range(rows.len(), 0..rows.len());
        let outlines = (0..).zip(nodes).map(|(index, node)| {
            let is_node_row = Vec::from_iter(training_set.labels().iter().map(|&label| label == index));
            let node_rows = find_true_indices(is_node_row.iter().copied());
            let node_row_count = node_rows.len().max(1) as f32;
            let gains = Vec::from_iter(
                is_node_row
                    .iter()
                    .map(|&is_own| if is_own { RECALL_WEIGHT } else { -1.0 }),
            );
            let objective = RuleObjective::new(&binned, &all_rows, &gains, TERM_COST_FRACTION * node_row_count);
            let mut conditions = Vec::new();
            // The first fit weighs the node's rows as much as all rows. Otherwise a small node's best box would be empty.
            objective.fit_with_warm_start(&mut conditions, rows.len() as f32 / node_row_count);
            let mut bounds = Node::from_crisp_terms(node.class, convert_to_terms(&binned, &conditions));
            refine_thresholds(&mut bounds, &batch, &all_rows, &gains, 0.0);
            let covered_count = node_rows.iter().filter(|&&row| bounds.covers_row(&batch, row)).count();
            Outline {
                bounds,
                recall: covered_count as f32 / node_row_count,
            }
        });
        self.network.outlines = outlines.collect();
        Ok(())
    }
}
