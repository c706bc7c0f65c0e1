//! The quantities by which the units of a SOM can be colored.

use serde::Deserialize;

use crate::map::Som;
use crate::view::Scene;

/// The quantity by which the units of a SOM are colored.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum MapView {
    /// The classes of each unit's rows.
    Classes,
    /// The cluster of each unit.
    Clusters,
    /// The number of rows whose BMU each unit is.
    Hits,
    /// The mean filter weight of each unit's rows.
    Weight,
    /// The U-matrix.
    Distance,
    /// The component plane of the feature with this index.
    Feature(usize),
}

impl MapView {
    /// Returns [`Self::Classes`] if `scene` has labels, and [`Self::Clusters`] otherwise.
    pub(super) fn select_default(scene: &Scene) -> Self {
        if scene.classes().is_empty() {
            Self::Clusters
        } else {
            Self::Classes
        }
    }

    /// Returns the name of the quantity, for the legend and tooltips.
    pub(super) fn format_title(self, scene: &Scene) -> String {
        match self {
            Self::Classes => "class".to_owned(),
            Self::Clusters => "cluster".to_owned(),
            Self::Hits => "rows".to_owned(),
            Self::Weight => "mean weight".to_owned(),
            Self::Distance => "distance to neighbours".to_owned(),
            Self::Feature(feature) => scene.table.overview.features.get(feature).cloned().unwrap_or_default(),
        }
    }

    /// Returns the value of each unit of `scene.maps[map_index]`: NaN where it is undefined, and an empty vector for
    /// classes and clusters. Returns `None` if `scene` lacks the weights or the feature.
    pub(super) fn compute_unit_values(self, scene: &Scene, map_index: usize) -> Option<Vec<f64>> {
        let som = &scene.maps[map_index];
        Some(match self {
            Self::Classes | Self::Clusters => Vec::new(),
            Self::Hits => scene.labelings[map_index]
                .hit_counts
                .iter()
                .map(|&count| if count == 0 { f64::NAN } else { count as f64 })
                .collect(),
            Self::Weight => compute_mean_weights(som, &scene.weights.as_ref()?.weights),
            Self::Distance => som.compute_u_matrix().into_iter().map(f64::from).collect(),
            Self::Feature(feature) => {
                let scale = scene.table.scales.get(feature)?;
                som.codebook
                    .column(feature)
                    .map(|value| scale.unstandardize(value))
                    .collect()
            }
        })
    }
}

/// Returns the mean of `weights` over each unit's training rows, skipping NaN. A unit without such rows gets NaN.
fn compute_mean_weights(som: &Som, weights: &[f32]) -> Vec<f64> {
    let mut sums = vec![0.0; som.lattice.unit_count()];
    let mut counts = vec![0.0; som.lattice.unit_count()];
    for (row, &weight) in weights.iter().enumerate() {
        if som.is_training_row[row] && !weight.is_nan() {
            let unit = usize::from(som.bmu_of_row[row]);
            sums[unit] += f64::from(weight);
            counts[unit] += 1.0;
        }
    }
    sums.iter().zip(counts).map(|(sum, count)| sum / count).collect()
}
