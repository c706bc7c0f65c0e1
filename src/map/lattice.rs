//! The lattice of a SOM and its neighborhood function.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::math::simd::compute_squared_distance;

/// Units that share an edge are at squared distance 1. The bound includes a rounding tolerance.
const MAX_EDGE_SQUARED_DISTANCE: f32 = 1.1;
/// Rectangular units that share a corner are at squared distance 2. The bound includes a rounding tolerance.
const MAX_CORNER_SQUARED_DISTANCE: f32 = 2.1;
/// The distance, in standard deviations, beyond which the Gaussian neighborhood is truncated to zero.
const NEIGHBORHOOD_CUTOFF: f32 = 4.0;

/// The shape of the lattice cells.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Topology {
    /// Six neighbours; odd rows are shifted by half a cell
    Hexagonal,
    /// Four neighbours
    Rectangular,
}

/// A two-dimensional grid of units, indexed in row-major order, with neighbors at distance 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
pub struct Lattice {
    /// The shape of the cells.
    #[serde(rename = "tiling")]
    pub topology: Topology,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
}

impl Lattice {
    /// The number of units.
    pub fn unit_count(&self) -> usize {
        self.width * self.height
    }

    /// The vertical distance between consecutive rows.
    pub fn row_spacing(&self) -> f32 {
        match self.topology {
            // The height of an equilateral triangle with unit sides.
            Topology::Hexagonal => 0.75_f32.sqrt(),
            Topology::Rectangular => 1.0,
        }
    }

    /// The horizontal offset of `row`: half a cell for the odd rows of a hexagonal lattice, and zero otherwise.
    pub fn row_offset(&self, row: usize) -> f32 {
        if self.topology == Topology::Hexagonal && row % 2 == 1 {
            0.5
        } else {
            0.0
        }
    }

    /// The `[x, y]` coordinates of the center of `unit`.
    pub fn position(&self, unit: usize) -> [f32; 2] {
        let row = unit / self.width;
        let column = unit % self.width;
        [column as f32 + self.row_offset(row), row as f32 * self.row_spacing()]
    }

    /// The x coordinate of `unit` in half cells, which is an integer in both topologies.
    pub(super) fn half_cell_x(&self, unit: usize) -> usize {
        (2.0 * self.position(unit)[0]) as usize
    }

    /// An iterator over the units that share an edge with `unit`, in ascending order.
    pub fn neighbors(&self, unit: usize) -> impl Iterator<Item = usize> {
        get_adjacent_range(unit / self.width, self.height)
            .flat_map(move |row| {
                get_adjacent_range(unit % self.width, self.width).map(move |column| row * self.width + column)
            })
            .filter(move |&candidate| {
                candidate != unit && self.compute_squared_distance(unit, candidate) < MAX_EDGE_SQUARED_DISTANCE
            })
    }

    /// Whether the two units are equal or share an edge or a corner.
    pub fn are_adjacent(&self, first_unit: usize, second_unit: usize) -> bool {
        self.compute_squared_distance(first_unit, second_unit) < MAX_CORNER_SQUARED_DISTANCE
    }

    /// Returns the neighborhood weight for each horizontal distance, indexed in half cells.
    pub(super) fn compute_horizontal_kernel(&self, radius: f32) -> Vec<f32> {
        (0..2 * self.width)
            .map(|half_cells| compute_neighborhood_weight(half_cells as f32 / 2.0, radius))
            .collect()
    }

    /// Returns the neighborhood weight for each vertical distance, indexed in rows.
    pub(super) fn compute_vertical_kernel(&self, radius: f32) -> Vec<f32> {
        (0..self.height)
            .map(|row_distance| compute_neighborhood_weight(row_distance as f32 * self.row_spacing(), radius))
            .collect()
    }

    fn compute_squared_distance(&self, first_unit: usize, second_unit: usize) -> f32 {
        compute_squared_distance(&self.position(first_unit), &self.position(second_unit))
    }
}

/// Returns `index − 1` to `index + 1`, clamped to `0..length`.
fn get_adjacent_range(index: usize, length: usize) -> Range<usize> {
    index.saturating_sub(1)..(index + 2).min(length)
}

/// Evaluates a truncated Gaussian of the lattice `distance`, with standard deviation `radius`.
fn compute_neighborhood_weight(distance: f32, radius: f32) -> f32 {
    let z_score = distance / radius;
    if z_score.abs() > NEIGHBORHOOD_CUTOFF {
        0.0
    } else {
        libm::expf(-0.5 * z_score * z_score)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hexagonal_unit_has_up_to_six_neighbors_at_distance_one() {
        let lattice = Lattice {
            topology: Topology::Hexagonal,
            width: 5,
            height: 7,
        };
        assert_eq!(Vec::from_iter(lattice.neighbors(7)), [2, 3, 6, 8, 12, 13]);
        assert_eq!(Vec::from_iter(lattice.neighbors(12)), [6, 7, 11, 13, 16, 17]);
        assert_eq!(Vec::from_iter(lattice.neighbors(0)), [1, 5]);
        for unit in 0..lattice.unit_count() {
            for neighbor in lattice.neighbors(unit) {
                let actual = lattice.compute_squared_distance(unit, neighbor);
                assert!(
                    (actual - 1.0).abs() < 1e-5,
                    "units {unit} and {neighbor}: squared distance is {actual}"
                );
            }
            let adjacent_count = (0..lattice.unit_count())
                .filter(|&candidate| lattice.are_adjacent(unit, candidate))
                .count();
            assert_eq!(adjacent_count, lattice.neighbors(unit).count() + 1, "unit {unit}");
        }
    }

    #[test]
    fn rectangular_unit_has_four_neighbors_and_adjacent_diagonals() {
        let lattice = Lattice {
            topology: Topology::Rectangular,
            width: 3,
            height: 4,
        };
        assert_eq!(Vec::from_iter(lattice.neighbors(4)), [1, 3, 5, 7]);
        assert!(lattice.are_adjacent(4, 8));
        assert!(!lattice.are_adjacent(2, 3));
        assert!(!lattice.are_adjacent(1, 7));
    }
}
