//! Boosted trees that predict each row with a model that was not trained on it.

use std::sync::Arc;

use super::binned_sample::BinnedSample;
use super::learner::{BoostingLearner, BoostingParams, FOLD_COUNT};
use super::trees::BoostedTrees;
use crate::error::Result;
use crate::filter::data::FilterData;
use crate::math::random::Seed;
use crate::math::simd::{F32x4, LANE_COUNT, unpack_lanes};
use crate::math::{Matrix, Pool};

/// The number of labeled rows in all folds together.
const MAX_SAMPLE_ROWS: usize = 12_000;

/// One model for each fold.
pub struct CrossFittedTrees {
    models: Vec<BoostedTrees>,
    /// Each row's fold; 0 for a row outside the sample, on which no model is trained.
    fold_of_row: Vec<u8>,
}

impl CrossFittedTrees {
    pub async fn fit(pool: &impl Pool, data: &FilterData, seed: Seed) -> Result<Self> {
        let rows = data.sample_labeled_rows(MAX_SAMPLE_ROWS, &mut seed.to_rng());
        let mut fold_of_row = vec![0; data.labels.len()];
        for (index, &row) in rows.iter().enumerate() {
            fold_of_row[row] = (index % FOLD_COUNT) as u8;
        }
        let tasks = (0..FOLD_COUNT).map(|fold| BoostingParams {
            held_out_fold: fold,
            seed: seed.derive_indexed(fold),
        });
        let sample = Arc::new(BinnedSample::new(data, &rows));
        Ok(Self {
            models: pool.fit_all::<BoostingLearner>(sample, tasks.collect()).await?,
            fold_of_row,
        })
    }

    /// Returns the out-of-fold class probabilities of `rows` of `data`.
    pub fn predict_rows(&self, data: &FilterData, rows: &[usize]) -> Matrix {
        let mut values = Vec::with_capacity(rows.len() * data.class_count);
        let mut probabilities = vec![F32x4::ZERO; data.class_count.div_ceil(LANE_COUNT)];
        for &row in rows {
            let model = &self.models[usize::from(self.fold_of_row[row])];
            model.predict_probabilities(data.features.row(row), &mut probabilities);
            values.extend(unpack_lanes(&probabilities).take(data.class_count));
        }
        Matrix::new(data.class_count, values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Threads, argmax};

    /// Returns the out-of-fold accuracy on 2,000 uniform points whose labels come from `get_label`.
    fn measure_accuracy(class_count: usize, mut get_label: impl FnMut(&[f32]) -> u16) -> f64 {
        let mut rng = Seed::new(1).to_rng();
        let features = Matrix::from_fn(2000, 6, |_, _| rng.sample_uniform() as f32);
        let labels = Vec::from_iter(features.rows().map(&mut get_label));
        let data = FilterData::new(features, &labels, class_count);
        let trees = pollster::block_on(CrossFittedTrees::fit(&Threads::QUIET, &data, Seed::new(2))).unwrap();
        let probabilities = trees.predict_rows(&data, &Vec::from_iter(0..labels.len()));
        let correct_rows = probabilities
            .rows()
            .zip(&labels)
            .filter(|&(row, &label)| argmax(row) == usize::from(label));
        correct_rows.count() as f64 / labels.len() as f64
    }

    #[test]
    fn axis_aligned_classes_are_learned() {
        let accuracy = measure_accuracy(6, |point| (3.0 * point[0]) as u16 + 3 * u16::from(point[4] > 0.5));
        assert!(accuracy > 0.95, "accuracy is {accuracy}");
    }

    #[test]
    fn random_labels_are_predicted_at_chance() {
        let mut rng = Seed::new(3).to_rng();
        let accuracy = measure_accuracy(2, |_| rng.sample_uniform_index(2) as u16);
        assert!((accuracy - 0.5).abs() < 0.04, "accuracy is {accuracy}");
    }
}
