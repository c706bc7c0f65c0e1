//! A dense row-major matrix.

use std::array::from_fn;
use std::slice::{ChunksExact, ChunksExactMut};

use serde::{Deserialize, Serialize};

use super::indices::pad_to_four;
use super::simd::{F32x4, LANE_COUNT, add_scaled, splat, unpack_lanes};

/// Rows that a product kernel processes together.
const ROWS_PER_BLOCK: usize = 4;
/// Axes that the projection kernel processes together, one in each lane of an [`AxisTile`].
const AXES_PER_TILE: usize = 2 * LANE_COUNT;

/// One value for each of [`AXES_PER_TILE`] axes.
type AxisTile = [F32x4; 2];

/// A dense row-major matrix of `f32` with at least one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    #[serde(rename = "width")]
    column_count: usize,
    #[serde(with = "super::serde_pod_vec")]
    values: Vec<f32>,
}

impl Matrix {
    /// Creates a matrix from `values` in row-major order.
    ///
    /// # Panics
    ///
    /// If `column_count` is zero or does not divide the length of `values`.
    pub fn new(column_count: usize, values: Vec<f32>) -> Self {
        assert_ne!(column_count, 0, "`column_count` must be positive");
        assert!(
            values.len().is_multiple_of(column_count),
            "`column_count` must be a divisor of `values.len()` ({}), but is {column_count}",
            values.len()
        );
        Self { column_count, values }
    }

    /// Creates a matrix of zeros.
    pub fn zeros(row_count: usize, column_count: usize) -> Self {
        Self::new(column_count, vec![0.0; row_count * column_count])
    }

    /// Creates a matrix by calling `get_value(row, column)` in row-major order.
    pub fn from_fn(row_count: usize, column_count: usize, mut get_value: impl FnMut(usize, usize) -> f32) -> Self {
        let mut values = Vec::with_capacity(row_count * column_count);
        for row in 0..row_count {
            values.extend((0..column_count).map(|column| get_value(row, column)));
        }
        Self::new(column_count, values)
    }

    /// Reinterprets the values as a matrix with `column_count` columns.
    ///
    /// # Panics
    ///
    /// If `column_count` is zero or does not divide the number of values.
    pub fn reshape(self, column_count: usize) -> Self {
        Self::new(column_count, self.values)
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.values.len() / self.column_count
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.column_count
    }

    /// Whether the matrix has exactly this shape. Deserialization does not validate the shape.
    pub fn has_shape(&self, row_count: usize, column_count: usize) -> bool {
        self.column_count == column_count && self.values.len() == row_count * column_count
    }

    /// The row at `index`.
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.column_count..][..self.column_count]
    }

    /// The mutable row at `index`.
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.column_count..][..self.column_count]
    }

    /// An iterator over the rows.
    pub fn rows(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.column_count)
    }

    /// An iterator over the mutable rows.
    pub fn rows_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.column_count)
    }

    /// An iterator over the values of the column at `index`.
    pub fn column(&self, index: usize) -> impl Iterator<Item = f32> + Clone {
        self.rows().map(move |row| row[index])
    }

    /// Writes `values` into `column`, starting at `start_row`.
    #[inline(never)]
    pub fn set_column(&mut self, start_row: usize, column: usize, values: &[f32]) {
        for (row, &value) in self.rows_mut().skip(start_row).zip(values) {
            row[column] = value;
        }
    }

    /// Copies the rows at `row_indices` into a new matrix.
    pub fn select_rows(&self, row_indices: impl IntoIterator<Item = usize>) -> Self {
        let mut values = Vec::new();
        for index in row_indices {
            values.extend_from_slice(self.row(index));
        }
        Self::new(self.column_count, values)
    }

    /// Multiplies the submatrix at `row_indices` and `column_indices` by the transpose of `axes`.
    pub fn project(&self, row_indices: &[usize], column_indices: &[usize], axes: &Self) -> Self {
        let axis_count = axes.row_count();
        let mut projected = Self::zeros(row_indices.len(), axis_count);
        for first_axis in (0..axis_count).step_by(AXES_PER_TILE) {
            let column_weights: Vec<(usize, AxisTile)> = column_indices
                .iter()
                .enumerate()
                .map(|(component, &column)| (column, load_axis_tile(axes, first_axis, component)))
                .collect();
            let output_blocks = projected.values.chunks_mut(ROWS_PER_BLOCK * axis_count);
            for (output_block, block_indices) in output_blocks.zip(row_indices.chunks(ROWS_PER_BLOCK)) {
                let rows = pad_to_four(block_indices, |index| self.row(index));
                let block_products = multiply_block(rows, &column_weights);
                for (output_row, products) in output_block.chunks_mut(axis_count).zip(&block_products) {
                    for (output, product) in output_row[first_axis..].iter_mut().zip(unpack_lanes(products)) {
                        *output = product;
                    }
                }
            }
        }
        projected
    }

    /// Returns the mean of each column.
    pub fn compute_column_means(&self) -> Vec<f32> {
        let row_weight = 1.0 / self.row_count() as f32;
        let mut means = vec![0.0; self.column_count];
        for row in self.rows() {
            add_scaled(&mut means, row, row_weight);
        }
        means
    }

    /// Returns the mean outer product of the rows, which is their covariance matrix if they are centered.
    #[inline(never)]
    pub fn compute_second_moment(&self) -> Self {
        let mut upper_triangle = Self::zeros(self.column_count, self.column_count);
        let zero_row = vec![0.0; self.column_count];
        for block in self.values.chunks(ROWS_PER_BLOCK * self.column_count) {
            let rows = from_fn(|index| block.chunks(self.column_count).nth(index).unwrap_or(&zero_row));
            add_outer_products(&mut upper_triangle, rows);
        }
        let divisor = self.row_count().max(1) as f32;
        Self::from_fn(self.column_count, self.column_count, |i, j| {
            upper_triangle.row(i.min(j))[i.max(j)] / divisor
        })
    }
}

/// Adds the outer product of each of `rows` to `upper_triangle`. The rows share each load and store of a sum.
#[inline(never)]
fn add_outer_products(upper_triangle: &mut Matrix, rows: [&[f32]; ROWS_PER_BLOCK]) {
    for (i, sums) in upper_triangle.rows_mut().enumerate() {
        // The last SIMD vector boundary at or before the diagonal.
        let start = i / LANE_COUNT * LANE_COUNT;
        let sums = &mut sums[start..];
        let [a_i, b_i, c_i, d_i] = rows.map(|row| row[i]);
        let [a, b, c, d] = rows.map(|row| &row[start..][..sums.len()]);
        for j in 0..sums.len() {
            sums[j] = sums[j] + a_i * a[j] + b_i * b[j] + c_i * c[j] + d_i * d[j];
        }
    }
}

/// Loads one `component` of the axes from `first_axis` on, padded with zeros past the last axis.
fn load_axis_tile(axes: &Matrix, first_axis: usize, component: usize) -> AxisTile {
    from_fn(|vector| {
        F32x4::from_array(from_fn(|lane| {
            let axis = first_axis + vector * LANE_COUNT + lane;
            if axis < axes.row_count() {
                axes.row(axis)[component]
            } else {
                0.0
            }
        }))
    })
}

/// Returns the dot products of `rows` with one tile of axes. The sums are independent, so the CPU pipelines them.
#[inline(never)]
fn multiply_block(rows: [&[f32]; ROWS_PER_BLOCK], column_weights: &[(usize, AxisTile)]) -> [AxisTile; ROWS_PER_BLOCK] {
    // Slices of equal length share one bounds check per column.
    let rows: [_; ROWS_PER_BLOCK] = from_fn(|row| &rows[row][..rows[0].len()]);
    let zeros = [[F32x4::ZERO; 2]; ROWS_PER_BLOCK];
    column_weights.iter().fold(zeros, |sums, &(column, weights)| {
        from_fn(|row| from_fn(|vector| sums[row][vector] + splat(rows[row][column]) * weights[vector]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_points() -> Matrix {
        Matrix::from_fn(5, 7, |i, j| (i * j % 5) as f32)
    }

    #[test]
    fn projection_matches_scalar_reference() {
        let points = create_points();
        let axes = Matrix::from_fn(11, 2, |i, j| (i + j) as f32);
        let expected = Matrix::from_fn(5, 11, |row, axis| {
            points.row(row)[6] * axes.row(axis)[0] + points.row(row)[1] * axes.row(axis)[1]
        });
        assert_eq!(points.project(&[0, 1, 2, 3, 4], &[6, 1], &axes), expected);
    }

    #[test]
    fn second_moment_matches_scalar_reference() {
        let points = create_points();
        let expected = Matrix::from_fn(7, 7, |i, j| points.rows().map(|row| row[i] * row[j]).sum::<f32>() / 5.0);
        assert_eq!(points.compute_second_moment(), expected);
    }
}
