//! The result of a phase, and the validation of one that was loaded from a project.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::opened::Opened;
use super::phase::Phase;
use crate::dataset::{ColumnData, Dataset, MISSING};
use crate::evaluate::{Comparison, SweepPoint, ValidatedNetwork};
use crate::filter::RowWeights;
use crate::map::{Lattice, Som};
use crate::rules::Network;

/// The result of one [`Phase`].
#[derive(Clone, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum PhaseResult {
    Weights(Arc<RowWeights>),
    Maps(Arc<Vec<Som>>),
    Rules(Arc<ValidatedNetwork>),
    Comparison(Comparison),
    Sweep(Vec<SweepPoint>),
}

impl PhaseResult {
    /// The phase that computes this result.
    pub fn phase(&self) -> Phase {
        match self {
            Self::Weights(_) => Phase::Filter,
            Self::Maps(_) => Phase::Map,
            Self::Rules(_) => Phase::Rules,

            Self::Comparison(_) => Phase::Compare,
            Self::Sweep(_) => Phase::Sweep,
        }
    }

    /// Whether the dimensions and indices of a loaded result are valid for the table `opened`.
    pub(super) fn is_compatible(&self, opened: &Opened) -> bool {
        match self {
            Self::Weights(weights) => are_weights_compatible(weights, &opened.data),
            Self::Maps(maps) => {
                let expected_count = if opened.is_labeled() { 2 } else { 1 };
                maps.len() == expected_count && maps.iter().all(|som| is_map_compatible(som, opened))
            }
            Self::Rules(rules) => {
                let network = &rules.fitted.network;
                let mut accuracies = rules
                    .growth
                    .iter()
                    .map(|point| point.training_accuracy.max(point.validation_accuracy));
                is_network_compatible(network, &opened.data)
                    && accuracies.all(|accuracy| (0.0..=1.0).contains(&accuracy))
                    && rules
                        .score
                        .as_ref()
                        .is_none_or(|score| score.metrics.has_class_count(network.classes.len()))
            }
            Self::Sweep(points) => points.iter().all(|point| point.prototype_count > 0),
            Self::Comparison(comparison) => comparison.is_consistent(),
        }
    }

    /// Adds a network's per-row predictions, which are not stored with it, and any missing outlines. Returns any other result unchanged.
    pub(super) fn with_predictions(self, data: &Dataset) -> Self {
        let Self::Rules(mut rules) = self else { return self };
        let fitted = &mut Arc::make_mut(&mut rules).fitted;
        fitted.predictions = fitted.network.predict(&data.column_data());
        if fitted.network.outlines.is_empty() {
            fitted.fit_outlines(data).expect("`data` has a row");
        }
        Self::Rules(rules)
    }
}

fn are_weights_compatible(weights: &RowWeights, data: &Dataset) -> bool {
    let lengths = [
        weights.weights.len(),
        weights.suggested_labels.len(),
        weights.is_likely_mislabeled.len(),
    ];
    let mut rows = weights.weights.iter().zip(&data.labels);
    let is_class = |&class: &u16| usize::from(class) < data.classes.len();
    let is_noise_compatible = weights.noise.as_ref().is_none_or(|noise| {
        noise.error_probabilities.len() == data.row_count()
            && noise.unanchored_classes.iter().all(is_class)
            && weights.suggested_labels.iter().all(is_class)
    });
    lengths == [data.row_count(); 3]
        && is_noise_compatible
        && rows.all(|(weight, &label)| weight.is_nan() == (label == MISSING))
}

fn is_map_compatible(som: &Som, opened: &Opened) -> bool {
    let lattice = som.lattice;
    let valid_sides = 1..=Lattice::MAX_SIDE;
    valid_sides.contains(&lattice.width)
        && valid_sides.contains(&lattice.height)
        && som
            .codebook
            .has_shape(lattice.unit_count(), opened.encoder.scales.len())
        && som.bmu_of_row.len() == opened.data.row_count()
        && som.is_training_row.len() == opened.data.row_count()
        && som
            .bmu_of_row
            .iter()
            .all(|&unit| usize::from(unit) < lattice.unit_count())
}

fn is_network_compatible(network: &Network, data: &Dataset) -> bool {
    let has_same_levels = network
        .inputs
        .iter()
        .zip(&data.columns)
        .all(|(input, column)| match &column.values {
            ColumnData::Numeric(_) => input.levels().is_empty(),
            ColumnData::Categorical(categorical) => input.levels() == categorical.levels,
        });
    // Without a label column, the network's classes are clusters.
    let has_same_classes = data.classes.is_empty()
        || network.classes == data.classes
        || (network.explained_class.is_some() && network.classes.starts_with(&data.classes));
    network.inputs.len() == data.columns.len() && has_same_levels && has_same_classes
}
