//! One node of the network, which is also one rule.

use serde::{Deserialize, Serialize};

use super::inputs::{InputBatch, InputColumn};
use super::shape::Shape;

/// A crisp or fuzzy region of the feature space that votes for one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// The kind of transfer function.
    pub shape: Shape,
    /// Index of the class that the node votes for.
    pub class: u16,
    /// The logarithm of the node's vote at full activation. The vote of ELSE is always 1.
    pub log_weight: f32,
    /// The Minkowski exponent; used only by shapes that compute distances.
    pub norm: f32,
    /// The transfer function's parameters that are not specific to an input.
    pub shared_params: Vec<f32>,
    /// One term for each input that the node uses.
    pub terms: Vec<Term>,
}

/// A node's condition on one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    /// Index into the network's inputs.
    pub input: usize,
    /// The membership function.
    pub condition: Condition,
}

/// A membership function. The categorical variants have one entry for each level, then one for a missing value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    /// Crisp and numeric, in the column's own units: `above < x ≤ up_to`.
    Interval {
        /// Exclusive lower bound; negative infinity if unbounded.
        above: f64,
        /// Inclusive upper bound; infinity if unbounded.
        up_to: f64,
        /// Whether a missing value matches. If `None`, it is replaced by the input's median.
        matches_missing: Option<bool>,
    },
    /// Crisp and categorical: whether each code matches.
    OneOf(Vec<bool>),
    /// Smooth and numeric, in standardized units: the term parameters of the node's shape.
    Smooth(Vec<f32>),
    /// Smooth and categorical: what each code adds to the node's log-activation or log-odds.
    CategoryWeights(Vec<f32>),
}

impl Condition {
    /// Whether `row` of `column` satisfies a crisp condition. Always true for a smooth condition.
    #[inline]
    pub(crate) fn matches(&self, column: &InputColumn, row: usize) -> bool {
        match (self, column) {
            (
                &Self::Interval {
                    above,
                    up_to,
                    matches_missing,
                },
                InputColumn::Number { raw, median, .. },
            ) => {
                let is_in_interval = |value: f64| (above < value) & (value <= up_to);
                if raw[row].is_nan() {
                    matches_missing.unwrap_or(is_in_interval(*median))
                } else {
                    is_in_interval(raw[row])
                }
            }
            (Self::OneOf(code_mask), InputColumn::Category { codes, .. }) => code_mask[usize::from(codes[row])],
            _ => true,
        }
    }

    /// The differentiable parameters; empty for a crisp condition.
    pub(crate) fn params(&self) -> &[f32] {
        match self {
            Self::Smooth(params) | Self::CategoryWeights(params) => params,
            Self::Interval { .. } | Self::OneOf(_) => &[],
        }
    }

    fn params_mut(&mut self) -> &mut [f32] {
        match self {
            Self::Smooth(params) | Self::CategoryWeights(params) => params,
            Self::Interval { .. } | Self::OneOf(_) => &mut [],
        }
    }
}

impl Node {
    /// The smallest valid `norm`: Manhattan distance.
    pub(crate) const MIN_NORM: f32 = 1.0;
    /// The largest valid `norm`.
    pub(crate) const MAX_NORM: f32 = 8.0;
    /// The default `norm`: Euclidean distance.
    pub(crate) const DEFAULT_NORM: f32 = 2.0;

    /// Creates a rectangular node from crisp `terms`.
    pub(crate) fn from_crisp_terms(class: u16, terms: Vec<Term>) -> Self {
        Self {
            shape: Shape::Rectangular,
            class,
            log_weight: 0.0,
            norm: Self::DEFAULT_NORM,
            shared_params: Vec::new(),
            terms,
        }
    }

    /// Whether `row` of `batch` satisfies all crisp conditions.
    pub(crate) fn covers_row(&self, batch: &InputBatch, row: usize) -> bool {
        self.terms
            .iter()
            .all(|term| term.condition.matches(&batch.columns[term.input], row))
    }

    /// Whether the activation is a product of one membership degree for each term.
    pub(crate) fn is_separable(&self) -> bool {
        self.shared_params.is_empty() && self.transfer_function().is_none_or(|function| function.is_separable())
    }

    pub(super) fn uses_input(&self, input_index: usize) -> bool {
        self.terms.iter().any(|term| term.input == input_index)
    }

    /// The differentiable parameters in gradient order: `log_weight`, `shared_params`, then those of each term.
    pub(crate) fn params_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        let term_params = self.terms.iter_mut().flat_map(|term| term.condition.params_mut());
        std::iter::once(&mut self.log_weight)
            .chain(&mut self.shared_params)
            .chain(term_params)
    }
}
