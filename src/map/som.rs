//! The fitted model.

use serde::{Deserialize, Serialize};

use super::lattice::Lattice;
use crate::math::Matrix;
use crate::math::simd::compute_squared_distance;

/// A fitted self-organizing map.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Som {
    /// The arrangement of the units.
    pub lattice: Lattice,
    /// The weight vector of each unit, in row-major lattice order.
    pub codebook: Matrix,
    /// The BMU of every row, including rows outside the training set.
    #[serde(rename = "units")]
    pub bmu_of_row: Vec<u16>,
    /// Whether each row is in the training set.
    #[serde(rename = "members")]
    pub is_training_row: Vec<bool>,
    /// The mean distance from a training row to its BMU.
    pub quantization_error: f64,
    /// The fraction of training rows whose first and second BMUs are not adjacent.
    pub topographic_error: f64,
}

impl Som {
    /// Returns the U-matrix: each unit's mean codebook distance to its neighbors. High values separate clusters.
    pub fn compute_u_matrix(&self) -> Vec<f32> {
        (0..self.lattice.unit_count())
            .map(|unit| self.compute_mean_neighbor_distance(unit))
            .collect()
    }

    fn compute_mean_neighbor_distance(&self, unit: usize) -> f32 {
        let total_distance: f32 = self
            .lattice
            .neighbors(unit)
            .map(|neighbor| compute_squared_distance(self.codebook.row(unit), self.codebook.row(neighbor)).sqrt())
            .sum();
        total_distance / self.lattice.neighbors(unit).count().max(1) as f32
    }
}
