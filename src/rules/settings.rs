//! The network's settings and their validation.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::model::{Node, Shape};
use crate::error::{Error, Result, check_range};
use crate::preset::Preset;
use crate::text::join_list;

/// The default shapes of the `paper` preset.
const PAPER_SHAPES: [Shape; 5] = [
    Shape::Rectangular,
    Shape::Triangular,
    Shape::Trapezoidal,
    Shape::Gaussian,
    Shape::AsymmetricGaussian,
];
/// The default target accuracy of the `paper` preset. Applies only if `nodes` is unset.
const PAPER_TARGET_ACCURACY: f64 = 0.96;

/// The subset of rows that the network is trained on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum TrainingRows {
    /// Every row
    All,
    /// The rows that the filter keeps
    Kept,
}

/// The network's unvalidated settings. The field comments are the CLI's help text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::Args)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Rules")]
pub struct RuleSettings {
    /// `all`, or some of: rectangular, triangular, trapezoidal, gaussian, asymmetric-gaussian, bicentral, conical,
    /// norm-difference [default: rectangular; paper: the first five]
    #[arg(long, value_name = "A,B", value_delimiter = ',', num_args = 1)]
    pub shapes: Vec<String>,
    /// Stop at the smallest network that gets this share of the training rows right [paper: 0.96]
    #[arg(long, value_name = "SHARE")]
    pub target_accuracy: Option<f64>,
    /// Grow to this many nodes [default: chosen by cross-validation]
    #[arg(long)]
    pub nodes: Option<usize>,
    /// Give a few stand-alone rules for this class, with all other classes as ELSE
    #[arg(long, value_name = "CLASS", conflicts_with_all = ["shapes", "target_accuracy"])]
    pub explain: Option<String>,
    /// Weigh all classes equally, however few rows they have
    #[arg(long)]
    pub balance: bool,
    /// Give bicentral nodes a pair of slanted sides
    #[arg(long)]
    pub rotate: bool,
    /// The Minkowski exponent of conical and norm-difference nodes [default: 2]
    #[arg(long)]
    pub norm: Option<f32>,
    /// The rows to learn from [default: all; for `run`: kept]
    #[arg(long)]
    pub rows: Option<TrainingRows>,
}

/// Validated settings, with the preset's defaults applied.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct RuleParams {
    /// Selects the training algorithm.
    pub preset: Preset,
    /// The shapes that nodes may have: not empty, without duplicates, and in the order of [`Shape::ALL`].
    pub shapes: Vec<Shape>,
    /// The training accuracy at which growth stops.
    pub target_accuracy: Option<f64>,
    /// The number of nodes to grow; `None` selects it from the data.
    pub node_count: Option<usize>,
    /// The only class that gets rules, if there is one.
    pub explained_class: Option<String>,
    /// Whether all classes get the same total sample weight.
    pub balance: bool,
    /// Whether bicentral nodes are rotated.
    pub rotate: bool,
    /// The Minkowski exponent of conical and norm-difference nodes.
    pub norm: f32,
}

impl RuleSettings {
    /// Validates the settings and applies the defaults of `preset`.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownName`] for an unknown shape; [`Error::OutOfRange`] for `nodes`, `target_accuracy` or `norm`.
    pub fn resolve_params(&self, preset: Preset) -> Result<RuleParams> {
        let shapes = self.resolve_shapes(preset)?;
        let node_count = check_range("nodes", self.nodes, 1, RuleParams::MAX_NODES)?;
        let target_accuracy = check_range("target-accuracy", self.target_accuracy, 0.0, 1.0)?;
        let default_target_accuracy =
            (preset == Preset::Paper && node_count.is_none()).then_some(PAPER_TARGET_ACCURACY);
        let norm = check_range("norm", self.norm, Node::MIN_NORM, Node::MAX_NORM)?;
        let params = RuleParams {
            preset,
            shapes,
            explained_class: None,
            target_accuracy: target_accuracy.or(default_target_accuracy),
            node_count,
            balance: self.balance,
            rotate: self.rotate,
            norm: norm.unwrap_or(Node::DEFAULT_NORM),
        };
        if self.explain.is_none() {
            return Ok(params);
        }
        // With balanced weights, a rule pays wherever the class exceeds its base rate, even if it is not the majority there.
        Ok(RuleParams {
            preset: Preset::Auto,
            shapes: vec![Shape::Rectangular],
            target_accuracy: None,
            explained_class: self.explain.clone(),
            balance: true,
            ..params
        })
    }

    fn resolve_shapes(&self, preset: Preset) -> Result<Vec<Shape>> {
        let mut requested_shapes = Vec::new();
        for name in self.shapes.iter().flat_map(|names| names.split_whitespace()) {
            if name.eq_ignore_ascii_case("all") {
                requested_shapes.extend(Shape::ALL);
            } else {
                requested_shapes.push(parse_shape(name)?);
            }
        }
        Ok(if !requested_shapes.is_empty() {
            Shape::ALL
                .into_iter()
                .filter(|shape| requested_shapes.contains(shape))
                .collect()
        } else if preset == Preset::Paper {
            PAPER_SHAPES.to_vec()
        } else {
            vec![Shape::Rectangular]
        })
    }
}

impl RuleParams {
    /// The fewest rows for each smooth node, beyond [`Self::MIN_SMOOTH_NODE_LIMIT`] nodes. Their training time grows with the
    /// square of their number.
    const MIN_ROWS_PER_SMOOTH_NODE: usize = 15;
    const MIN_SMOOTH_NODE_LIMIT: usize = 30;
    /// The maximum number of nodes in a network.
    pub const MAX_NODES: usize = 300;

    /// Returns the largest `node_count` that is grown on `row_count` rows.
    pub(crate) fn compute_max_node_count(&self, row_count: usize) -> usize {
        if self.is_crisp() {
            Self::MAX_NODES
        } else {
            (row_count / Self::MIN_ROWS_PER_SMOOTH_NODE).max(Self::MIN_SMOOTH_NODE_LIMIT)
        }
    }

    /// Whether the network will be a decision list of crisp rules.
    pub fn is_crisp(&self) -> bool {
        self.shapes == [Shape::Rectangular]
    }

    /// Whether cross-validation selects the cost of a term, and with it the size of the network.
    pub(crate) fn has_tuned_term_cost(&self) -> bool {
        self.is_crisp() && self.has_free_size()
    }

    /// Whether neither a setting nor the paper's method determines the size of the network.
    pub(crate) fn has_free_size(&self) -> bool {
        self.preset == Preset::Auto && self.node_count.is_none() && self.target_accuracy.is_none()
    }
}

/// Returns the shape called `name`, ignoring ASCII case.
fn parse_shape(name: &str) -> Result<Shape> {
    Shape::ALL
        .into_iter()
        .find(|shape| shape.name().eq_ignore_ascii_case(name))
        .ok_or_else(|| Error::UnknownName {
            kind: "shape",
            name: name.to_owned(),
            known: join_list(Shape::ALL.map(Shape::name), "and"),
        })
}
