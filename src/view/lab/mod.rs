//! Steps the learners of the pipeline one at a time and captures a frame after each step.

mod lvq_stepper;
mod map_stepper;
mod network_stepper;

use self::lvq_stepper::LvqStepper;
use self::map_stepper::MapStepper;
use self::network_stepper::NetworkStepper;
use super::training_frame::TrainingFrame;
use crate::error::Result;
use crate::experiment::{Experiment, Phase, Settings};

/// A training that advances on request.
pub struct TrainingStepper(Box<dyn Stepper>);

trait Stepper {
    /// As [`TrainingStepper::step`].
    fn step(&mut self, row_count: usize) -> Option<TrainingFrame>;
}

impl TrainingStepper {
    /// Starts the learner of `phase`: the `paper` filter, the map of all rows, or the first restart of the network.
    pub fn new(experiment: &Experiment, phase: Phase, settings: &Settings) -> Result<Self> {
        Ok(Self(match phase {
            Phase::Filter => Box::new(LvqStepper::new(experiment.opened.clone(), settings)?),
            Phase::Map => Box::new(MapStepper::new(experiment.opened.clone(), settings)?),
            _ => Box::new(NetworkStepper::new(experiment, settings)?),
        }))
    }

    /// Advances by one step and returns its frame, or `None` if training is complete. A filter step trains on up to
    /// `row_count` rows of one run. With a `row_count` of 0, no learner advances.
    pub fn step(&mut self, row_count: usize) -> Option<TrainingFrame> {
        self.0.step(row_count)
    }
}
