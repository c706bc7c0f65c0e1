//! One frame of a training animation.

use serde::{Deserialize, Serialize};

use super::decision_grid::DecisionGrid;
use super::rules_report::RulesReport;
use crate::filter::RowWeights;
use crate::map::Lattice;

/// A learner's state after one step.
#[derive(Serialize, Deserialize)]
pub struct TrainingFrame {
    /// What the step did, in one sentence.
    pub caption: String,
    /// The update rule with this step's numbers, one line for each part.
    pub update_rule: String,
    /// The training errors so far.
    pub curves: Vec<ErrorCurve>,
    /// The current rules as text, if the learner is a network.
    pub rules: Option<String>,
    /// Whether training is complete.
    pub is_last: bool,
    /// What to draw.
    pub data: FrameData,
}

/// One error measure over the course of training.
#[derive(Clone, Serialize, Deserialize)]
pub struct ErrorCurve {
    /// The title of the x axis.
    pub x_title: String,
    /// The title of the y axis.
    pub y_title: String,
    /// The last x value of the training, as far as it is known.
    pub x_max: f64,
    /// The x and y value of each frame.
    pub points: Vec<[f64; 2]>,
}

impl ErrorCurve {
    /// The number of points at which every other one is dropped.
    const MAX_POINT_COUNT: usize = 600;

    pub(super) fn new(x_title: &str, y_title: &str, x_max: f64) -> Self {
        Self {
            x_title: x_title.to_owned(),
            y_title: y_title.to_owned(),
            x_max,
            points: Vec::new(),
        }
    }

    /// Appends a point. Points that are not to its left belong to an earlier run, and are dropped.
    pub(super) fn push(&mut self, x: f64, y: f64) {
        if self.points.last().is_some_and(|&[last_x, _]| last_x >= x) {
            self.points.clear();
        }
        if self.points.len() == Self::MAX_POINT_COUNT {
            self.points = self.points.iter().step_by(2).copied().collect();
        }
        self.points.push([x, y]);
        self.x_max = self.x_max.max(x);
    }
}

/// What a frame draws. Positions are normalized to the axes of the rows' scatter plot.
#[derive(Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum FrameData {
    Prototypes {
        prototypes: Vec<PrototypeView>,
        /// The nearest prototype for each cell of a [`DecisionGrid`].
        cells: Vec<u16>,
        /// The row of the latest update, and its nearest prototype.
        last: Option<(usize, usize)>,
        /// The mean weights over the finished runs.
        weights: Option<RowWeights>,
    },
    Som {
        lattice: Lattice,
        /// Each unit's position.
        units: Vec<[f32; 2]>,
    },
    Network {
        regions: Box<DecisionGrid>,
        rules: RulesReport,
    },
}

/// An LVQ prototype as it is drawn.
#[derive(Serialize, Deserialize)]
pub struct PrototypeView {
    /// The prototype's position.
    pub position: [f32; 2],
    /// The prototype's class.
    pub class: u16,
    /// The fraction of the rows in its Voronoi cell that have its class; `None` for an empty cell.
    pub purity: Option<f32>,
}
