//! Kohonen's online SOM: for each row `x`, every unit `w` moves by `α h (x − w)`, where `α` is the learning rate and
//! `h` is the unit's neighborhood weight around the BMU of `x`.

use super::lattice::Lattice;
use crate::neighbors::{Codebook, QuantizedMatrix};

/// Updates whose step size `α h` is at most this value are skipped.
const MIN_STEP_SIZE: f32 = 1e-4;

/// The integer lattice coordinates of a unit, whose differences index the neighborhood kernels.
#[derive(Clone, Copy)]
struct GridPosition {
    half_cell_x: usize,
    row: usize,
}

/// Updates `codebook` with each row of `points` at `row_indices`, at a constant `learning_rate` and `radius`.
pub(super) fn train_online(
    codebook: &mut Codebook,
    lattice: &Lattice,
    points: &QuantizedMatrix,
    row_indices: &[usize],
    learning_rate: f32,
    radius: f32,
) {
    let horizontal_kernel = lattice.compute_horizontal_kernel(radius);
    // Premultiplying by the learning rate saves a multiplication in the inner loop.
    let mut vertical_kernel = lattice.compute_vertical_kernel(radius);
    for weight in &mut vertical_kernel {
        *weight *= learning_rate;
    }
    let positions: Vec<GridPosition> = (0..lattice.unit_count())
        .map(|unit| GridPosition {
            half_cell_x: lattice.half_cell_x(unit),
            row: unit / lattice.width,
        })
        .collect();
    for &index in row_indices {
        let point = points.row(index);
        let bmu_position = positions[codebook.find_nearest(point)];
        for (unit, position) in positions.iter().enumerate() {
            let step_size = horizontal_kernel[position.half_cell_x.abs_diff(bmu_position.half_cell_x)]
                * vertical_kernel[position.row.abs_diff(bmu_position.row)];
            if step_size > MIN_STEP_SIZE {
                codebook.move_toward(unit, point, step_size);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::lattice::Topology;
    use crate::math::Matrix;

    #[test]
    fn step_size_decays_with_distance_from_bmu() {
        let lattice = Lattice {
            topology: Topology::Rectangular,
            width: 3,
            height: 1,
        };
        let points = QuantizedMatrix::new(&Matrix::new(1, vec![4.0, 20.0]));
        let mut codebook = Codebook::new(&Matrix::new(1, vec![0.0, 10.0, 20.0]), &points);
        train_online(&mut codebook, &lattice, &points, &[0], 0.5, 1.0);
        let weights = codebook.to_matrix();
        let expected_weights = [2.0, 10.0 - 3.0 * libm::expf(-0.5), 20.0 - 8.0 * libm::expf(-2.0)];
        for (unit, expected) in expected_weights.into_iter().enumerate() {
            let actual = weights.row(unit)[0];
            assert!(
                (actual - expected).abs() < 1e-5,
                "unit {unit}: expected {expected}, got {actual}"
            );
        }
    }
}
