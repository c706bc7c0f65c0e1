//! The frames of a SOM's training.

use std::sync::Arc;

use super::Stepper;
use crate::error::Result;
use crate::experiment::{Opened, Settings};
use crate::map::{SomAlgorithm, SomInit, SomLearner};
use crate::math::{Learner, sample_systematically};
use crate::text::{format_percent, format_significant};
use crate::view::projection::PlaneTransform;
use crate::view::training_frame::{ErrorCurve, FrameData, TrainingFrame};

/// The number of rows on which the errors are measured.
const ERROR_SAMPLE_SIZE: usize = 2000;

pub(super) struct MapStepper {
    opened: Arc<Opened>,
    transform: PlaneTransform,
    learner: SomLearner,
    topographic_errors: ErrorCurve,
    quantization_errors: ErrorCurve,
}

impl MapStepper {
    pub fn new(opened: Arc<Opened>, settings: &Settings) -> Result<Self> {
        let row_count = opened.data.row_count();
        let params = settings.resolve_map_params(row_count, &opened.pca)?;
        let learner = SomLearner::new(
            opened.encode_features().into(),
            (params, opened.pca.clone(), vec![true; row_count]),
        );
        let iteration_count = learner.iteration_count() as f64;
        Ok(Self {
            transform: PlaneTransform::new(&opened),
            opened,
            learner,
            topographic_errors: ErrorCurve::new("round", "topographic error (%)", iteration_count),
            quantization_errors: ErrorCurve::new("round", "quantization error", iteration_count),
        })
    }

    /// Formats the update of the latest round or, before the first, of that one.
    fn format_update_rule(&self) -> String {
        let progress = self
            .learner
            .compute_progress(self.learner.completed_iterations().saturating_sub(1));
        let radius = f64::from(self.learner.compute_radius(progress));
        let neighbor_weight = libm::exp(-0.5 / (radius * radius));
        let update = match self.learner.params().algorithm {
            SomAlgorithm::Batch => "w = Σ h · x ÷ Σ h, over the rows x".to_owned(),
            SomAlgorithm::Online => {
                let learning_rate = format_significant(self.learner.compute_learning_rate(progress).into());
                format!("Δw = η · h · (x − w) = {learning_rate} · h · (x − w)")
            }
        };
        format!(
            "{update}\nh = exp(−d² ÷ (2 · {radius:.2}²)), at d cells from the unit nearest to x\nh(0) = 1, h(1) = {neighbor_weight:.2}"
        )
    }
}

impl Stepper for MapStepper {
    fn step(&mut self, row_count: usize) -> Option<TrainingFrame> {
        let iteration_count = self.learner.iteration_count();
        if row_count > 0 {
            if self.learner.completed_iterations() == iteration_count {
                return None;
            }
            self.learner.step();
        }
        let completed_count = self.learner.completed_iterations();
        let rows = Vec::from_iter(sample_systematically(self.opened.data.row_count(), ERROR_SAMPLE_SIZE));
        let (quantization_error, topographic_error) = self.learner.compute_errors(&rows);
        self.topographic_errors
            .push(completed_count as f64, 100.0 * topographic_error);
        self.quantization_errors
            .push(completed_count as f64, quantization_error);
        let caption = match (completed_count, self.learner.params().init) {
            (0, SomInit::Pca) => "The net starts flat, along the first two principal components.".to_owned(),
            (0, SomInit::Random) => "The net starts tangled, with each unit on a random row.".to_owned(),
            _ => format!(
                "Round {completed_count} of {iteration_count}: topographic error {}, quantization error {quantization_error:.3}.",
                format_percent(topographic_error)
            ),
        };
        let units = self
            .learner
            .codebook
            .rows()
            .map(|vector| self.transform.project(&self.opened, vector));
        Some(TrainingFrame {
            caption,
            update_rule: self.format_update_rule(),
            curves: vec![self.topographic_errors.clone(), self.quantization_errors.clone()],
            rules: None,
            is_last: completed_count == iteration_count,
            data: FrameData::Som {
                lattice: self.learner.params().lattice,
                units: units.collect(),
            },
        })
    }
}
