//! Kohonen's batch SOM: each unit becomes the mean of all rows, weighted by the neighborhood of their BMUs.
//!
//! The sum and the count of the rows per BMU are sufficient statistics. The Gaussian neighborhood is separable, so they
//! are convolved horizontally and then vertically.

use super::lattice::Lattice;
use crate::math::Matrix;
use crate::math::simd::add_scaled;

/// The sufficient statistics of one batch iteration.
pub(super) struct BatchAccumulator {
    /// One row per unit: the sum of the rows whose BMU it is, followed by their count.
    sums: Matrix,
}

impl BatchAccumulator {
    /// Creates an empty accumulator for the units of `codebook`.
    pub fn new(codebook: &Matrix) -> Self {
        Self {
            sums: Matrix::zeros(codebook.row_count(), codebook.column_count() + 1),
        }
    }

    /// Adds the rows of `points` at `row_indices` to the sums of their `bmus`.
    #[inline(never)]
    pub fn add_rows(&mut self, points: &Matrix, row_indices: &[usize], bmus: &[u16]) {
        for (&row, &bmu) in row_indices.iter().zip(bmus) {
            let unit_sums = self.sums.row_mut(bmu.into());
            add_scaled(unit_sums, points.row(row), 1.0);
            unit_sums[points.column_count()] += 1.0;
        }
    }

    /// Sets each unit of `codebook` to its neighborhood-weighted mean. A unit whose total weight is zero is unchanged.
    #[inline(never)]
    pub fn update_codebook(&self, codebook: &mut Matrix, lattice: &Lattice, radius: f32) {
        let feature_count = codebook.column_count();
        let horizontal_kernel = lattice.compute_horizontal_kernel(radius);
        let vertical_kernel = lattice.compute_vertical_kernel(radius);
        let aligned_sums = self.convolve_horizontally(lattice, &horizontal_kernel, 0);
        let has_offset_rows = lattice.row_offset(1) > 0.0;
        let offset_sums = has_offset_rows.then(|| self.convolve_horizontally(lattice, &horizontal_kernel, 1));
        for row in 0..lattice.height {
            let source_sums = match &offset_sums {
                Some(offset_sums) if row % 2 == 1 => offset_sums,
                _ => &aligned_sums,
            };
            let mut row_sums = vec![0.0; source_sums.column_count()];
            for (source_row, sums) in source_sums.rows().enumerate() {
                let weight = vertical_kernel[row.abs_diff(source_row)];
                if weight > 0.0 {
                    add_scaled(&mut row_sums, sums, weight);
                }
            }
            for (column, unit_sums) in row_sums.chunks_exact(feature_count + 1).enumerate() {
                let total_weight = unit_sums[feature_count];
                if total_weight > 0.0 {
                    for (value, sum) in codebook.row_mut(row * lattice.width + column).iter_mut().zip(unit_sums) {
                        *value = sum / total_weight;
                    }
                }
            }
        }
    }

    /// Convolves each lattice row with `kernel`, evaluated at the columns shifted right by `half_cell_offset`. Returns
    /// one matrix row per lattice row.
    fn convolve_horizontally(&self, lattice: &Lattice, kernel: &[f32], half_cell_offset: usize) -> Matrix {
        let count_column = self.sums.column_count() - 1;
        let mut convolved = Matrix::zeros(lattice.unit_count(), self.sums.column_count());
        for (unit, unit_sums) in self.sums.rows().enumerate() {
            if unit_sums[count_column] == 0.0 {
                continue;
            }
            let row = unit / lattice.width;
            let source_x = lattice.half_cell_x(unit);
            for column in 0..lattice.width {
                let weight = kernel[(2 * column + half_cell_offset).abs_diff(source_x)];
                if weight > 0.0 {
                    add_scaled(convolved.row_mut(row * lattice.width + column), unit_sums, weight);
                }
            }
        }
        convolved.reshape(lattice.width * self.sums.column_count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::lattice::Topology;
    use crate::math::random::Seed;
    use crate::math::simd::compute_squared_distance;
    use crate::neighbors::find_nearest;

    #[test]
    fn separable_update_matches_direct_weighted_mean() {
        const ROW_COUNT: usize = 40;
        const RADIUS: f32 = 1.5;
        let mut rng = Seed::new(1).to_rng();
        for (topology, width, height) in [
            (Topology::Hexagonal, 5, 3),
            (Topology::Hexagonal, 2, 7),
            (Topology::Rectangular, 3, 4),
        ] {
            let lattice = Lattice {
                topology,
                width,
                height,
            };
            let mut generate_matrix =
                |row_count| Matrix::from_fn(row_count, 3, |_, _| rng.sample_standard_normal() as f32);
            let mut codebook = generate_matrix(lattice.unit_count());
            let points = generate_matrix(ROW_COUNT);
            let bmus = find_nearest(&codebook, &points);

            let mut accumulator = BatchAccumulator::new(&codebook);
            accumulator.add_rows(&points, &Vec::from_iter(0..ROW_COUNT), &bmus);
            accumulator.update_codebook(&mut codebook, &lattice, RADIUS);

            for unit in 0..lattice.unit_count() {
                let mut weighted_sum = 0.0;
                let mut total_weight = 0.0;
                for (point, &bmu) in points.rows().zip(&bmus) {
                    let squared_offset =
                        compute_squared_distance(&lattice.position(unit), &lattice.position(bmu.into()));
                    let weight = libm::expf(-squared_offset / (2.0 * RADIUS * RADIUS));
                    weighted_sum += weight * point[1];
                    total_weight += weight;
                }
                let expected = weighted_sum / total_weight;
                let actual = codebook.row(unit)[1];
                assert!(
                    (actual - expected).abs() < 1e-4,
                    "unit {unit}: expected {expected}, got {actual}"
                );
            }
        }
    }
}
