//! A node in the shape-independent form that the paper's local updates modify.

use crate::rules::model::{HalfMaxInterval, InputBatch, Shape};
use crate::rules::train::lanes::get_lane;
use crate::rules::train::node_seed::{FeatureProfile, NodeSeed};

/// Added to the mass in the peak's step size, `1 / (mass + MASS_OFFSET)`, so that the first rows do not dominate.
const MASS_OFFSET: f32 = 50.0;
/// Lower bound on the distance from the peak to a half-maximum point, in standardized units.
const MIN_HALF_WIDTH: f32 = 0.02;
/// Distance, in standardized units, at which a half-maximum point acts as no bound.
const UNBOUNDED_DISTANCE: f32 = 60.0;
/// Normalized distances at which a row updates a node's width. Other rows are too far from the boundary at distance 1.
const UPDATE_DISTANCE_RANGE: std::ops::Range<f32> = 0.5..1.6;
/// Lower bound on a category's membership, which keeps its logarithm finite.
const MIN_MEMBERSHIP: f32 = 0.01;
/// Parameters of a crisp term: its two bounds.
const CRISP_TERM_PARAM_COUNT: usize = 2;

/// The bounds of a term to remove.
#[derive(Clone, Copy)]
pub(super) enum Bounds {
    Both,
    Lower,
    Upper,
}

#[derive(Clone)]
pub(super) struct Prototype {
    pub shape: Shape,
    pub seed: NodeSeed,
    /// One plus the number of peak updates.
    mass: f32,
}

impl Prototype {
    pub fn new(shape: Shape, seed: NodeSeed) -> Self {
        Self { shape, seed, mass: 1.0 }
    }

    /// Returns the number of parameters in all terms.
    pub fn count_params(&self, is_rotated: bool) -> usize {
        let term_param_count = match self.shape.transfer_function(is_rotated) {
            Some(transfer_function) => transfer_function.param_names()[1].len(),
            None => CRISP_TERM_PARAM_COUNT,
        };
        self.seed.profiles.len() * term_param_count
    }

    /// Returns the offset of `row` on each input: 0 at the peak and 1 at a half-maximum point.
    fn compute_offsets(&self, batch: &InputBatch, row: usize) -> impl Iterator<Item = f32> {
        self.seed.profiles.iter().map(move |(input, profile)| {
            let column = &batch.columns[*input];
            match profile {
                FeatureProfile::Categorical(memberships) => 2.0 * (1.0 - memberships[usize::from(column.codes()[row])]),
                FeatureProfile::Numeric(HalfMaxInterval { low, peak, high }) => {
                    let difference = get_lane(column.standardized(), row) - peak;
                    (difference / (high - peak)).max(difference / (low - peak))
                }
            }
        })
    }

    /// Returns the norm of the offsets of `row`: the maximum norm for a rectangle, and otherwise the Euclidean norm.
    pub fn compute_normalized_distance(&self, batch: &InputBatch, row: usize) -> f32 {
        let offsets = self.compute_offsets(batch, row);
        if self.shape == Shape::Rectangular {
            offsets.fold(0.0, f32::max)
        } else {
            offsets.map(|offset| offset * offset).sum::<f32>().sqrt()
        }
    }

    /// Increments the mass and moves the peak toward `row`.
    pub fn update_peak(&mut self, batch: &InputBatch, row: usize) {
        self.mass += 1.0;
        for (input, profile) in &mut self.seed.profiles {
            if let FeatureProfile::Numeric(HalfMaxInterval { low, peak, high }) = profile {
                let value = get_lane(batch.columns[*input].standardized(), row);
                let new_peak = *peak + (value - *peak) / (self.mass + MASS_OFFSET);
                *peak = new_peak.min(*high - MIN_HALF_WIDTH).max(*low + MIN_HALF_WIDTH);
            }
        }
    }

    /// Moves the bounds on the side of `row` outward, or inward if `learning_rate` is negative.
    pub fn update_width(&mut self, batch: &InputBatch, row: usize, learning_rate: f32) {
        let distance = self.compute_normalized_distance(batch, row);
        if !UPDATE_DISTANCE_RANGE.contains(&distance) {
            return;
        }
        let offsets: Vec<f32> = self.compute_offsets(batch, row).collect();
        for ((input, profile), offset) in self.seed.profiles.iter_mut().zip(offsets) {
            let contribution = match self.shape {
                Shape::Rectangular if offset == distance => 1.0,
                Shape::Rectangular => 0.0,
                _ => (offset / distance) * (offset / distance),
            };
            let step = learning_rate * contribution;
            let column = &batch.columns[*input];
            match profile {
                FeatureProfile::Categorical(memberships) => {
                    let membership = &mut memberships[usize::from(column.codes()[row])];
                    *membership = (*membership + step).clamp(MIN_MEMBERSHIP, 1.0);
                }
                FeatureProfile::Numeric(HalfMaxInterval { low, peak, high }) => {
                    let bound = if get_lane(column.standardized(), row) < *peak {
                        low
                    } else {
                        high
                    };
                    let half_width = (*bound - *peak) * (1.0 + step);
                    *bound = *peak
                        + half_width
                            .abs()
                            .clamp(MIN_HALF_WIDTH, UNBOUNDED_DISTANCE)
                            .copysign(half_width);
                }
            }
        }
    }

    /// Removes `bounds` from the term at `term_index`; removing both removes the term. Returns `false` without a change
    /// if the term is the only one, or if it cannot have a single bound.
    pub fn remove_bounds(&mut self, term_index: usize, bounds: Bounds) -> bool {
        let profiles = &mut self.seed.profiles;
        if matches!(bounds, Bounds::Both) && profiles.len() > 1 {
            profiles.remove(term_index);
            return true;
        }
        let (_, FeatureProfile::Numeric(interval)) = &mut profiles[term_index] else {
            return false;
        };
        let is_symmetric = matches!(self.shape, Shape::Gaussian | Shape::Conical | Shape::NormDifference);
        let has_both_bounds = interval.low > -UNBOUNDED_DISTANCE && interval.high < UNBOUNDED_DISTANCE;
        if is_symmetric || !has_both_bounds {
            return false;
        }
        match bounds {
            Bounds::Lower => interval.low = -UNBOUNDED_DISTANCE,
            Bounds::Upper => interval.high = UNBOUNDED_DISTANCE,
            Bounds::Both => return false,
        }
        true
    }
}
