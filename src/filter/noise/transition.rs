//! The transition matrix from true classes to labels.

use serde::{Deserialize, Serialize};

use crate::math::Matrix;

/// The largest probability with which a class is mislabeled. Beyond a half, a class could not be told from its errors.
const MAX_CLASS_ERROR_RATE: f32 = 0.47;
/// Subtracted from each expected error count and spread uniformly, so that a single row creates no class-dependent noise.
const COUNT_DISCOUNT: f32 = 1.0;
/// A lower bound on the uniform noise rate, which keeps every label possible.
const MIN_UNIFORM_RATE: f32 = 1e-4;

/// The probability of each label (column) given each true class (row).
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TransitionMatrix(Matrix);

impl TransitionMatrix {
    /// Takes the off-diagonal entries from `get_error_probability(class, label)`, within [`MAX_CLASS_ERROR_RATE`].
    fn from_errors(class_count: usize, get_error_probability: impl Fn(usize, usize) -> f32) -> Self {
        let mut matrix = Matrix::from_fn(class_count, class_count, get_error_probability);
        for (class, row) in matrix.rows_mut().enumerate() {
            row[class] = 0.0;
            let error_rate: f32 = row.iter().sum();
            let scale = MAX_CLASS_ERROR_RATE / error_rate.max(MAX_CLASS_ERROR_RATE);
            for probability in row.iter_mut() {
                *probability *= scale;
            }
            row[class] = 1.0 - scale * error_rate;
        }
        Self(matrix)
    }

    /// Each class is mislabeled with probability `rate`, as any other class alike.
    pub fn from_uniform_rate(class_count: usize, rate: f32) -> Self {
        Self::from_errors(class_count, |_, _| rate / (class_count - 1) as f32)
    }

    /// The M step of EM, with absolute discounting. `counts` holds the expected row count of each true class and label.
    /// Also returns the number of entries that exceed the discount, which are the matrix's free parameters.
    pub fn from_expected_counts(counts: &Matrix) -> (Self, usize) {
        let class_count = counts.row_count();
        let class_sizes = Vec::from_iter(counts.rows().map(|row| row.iter().sum::<f32>().max(f32::MIN_POSITIVE)));
        let mut discounted_total = 0.0;
        let mut parameter_count = 0;
        for (class, row) in counts.rows().enumerate() {
            for (_, &count) in row.iter().enumerate().filter(|&(label, _)| label != class) {
                discounted_total += count.min(COUNT_DISCOUNT);
                if count > COUNT_DISCOUNT {
                    parameter_count += 1;
                }
            }
        }
        let uniform_rate = (discounted_total / class_sizes.iter().sum::<f32>()).max(MIN_UNIFORM_RATE);
        let matrix = Self::from_errors(class_count, |class, label| {
            (counts.row(class)[label] - COUNT_DISCOUNT).max(0.0) / class_sizes[class]
                + uniform_rate / (class_count - 1) as f32
        });
        (matrix, parameter_count)
    }

    /// Returns the matrix with every error probability multiplied by `factor`.
    pub fn scale_errors(&self, factor: f32) -> Self {
        Self::from_errors(self.0.row_count(), |class, label| factor * self.0.row(class)[label])
    }

    /// The probability of `label` given `class`. A missing label has probability 1, so it carries no evidence.
    #[inline(always)]
    pub fn get_likelihood(&self, class: usize, label: u16) -> f32 {
        self.0.row(class).get(usize::from(label)).copied().unwrap_or(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn m_step_matches_hand_computed_values() {
        // The discount takes 1 from the 21 errors of class 0 and all 0.5 of class 1: a uniform rate of 1.5 / 200.
        let (matrix, parameter_count) =
            TransitionMatrix::from_expected_counts(&Matrix::new(2, vec![79.0, 21.0, 0.5, 99.5]));
        assert_eq!(parameter_count, 1);
        assert!((matrix.get_likelihood(0, 1) - 0.2075).abs() < 1e-6);
        assert!((matrix.get_likelihood(1, 0) - 0.0075).abs() < 1e-6);
        assert!((matrix.get_likelihood(1, 1) - 0.9925).abs() < 1e-6);
    }

    #[test]
    fn class_error_rate_is_bounded() {
        let matrix = TransitionMatrix::from_uniform_rate(3, 0.4).scale_errors(2.0);
        assert!((matrix.get_likelihood(2, 2) - (1.0 - MAX_CLASS_ERROR_RATE)).abs() < 1e-6);
    }
}
