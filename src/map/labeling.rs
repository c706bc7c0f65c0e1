//! Labels the units of a fitted SOM by majority vote, and measures how well the classes separate.

use serde::Serialize;

use super::som::Som;
use crate::dataset::MISSING;
use crate::math::{Matrix, argmax};
use crate::neighbors::find_nearest;

/// The class distribution of the training rows on each unit.
#[derive(Clone, Debug)]
pub struct SomLabeling {
    /// The number of training rows on each unit, including unlabeled rows.
    pub hit_counts: Vec<usize>,
    /// The number of training rows, indexed by unit and then by class.
    pub class_counts: Vec<Vec<usize>>,
    /// The majority class of each unit, or [`MISSING`] if no training row has a label. A unit without labeled rows
    /// takes the class of the nearest labeled unit in feature space, so that empty units do not shorten the boundary.
    pub unit_classes: Vec<u16>,
}

/// Metrics of a SOM's fit and of its class separation.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct MapQuality {
    /// The number of training rows.
    #[serde(rename = "rows")]
    pub row_count: usize,
    /// The mean distance from a training row to its BMU, in standard deviations.
    pub quantization_error: f64,
    /// The fraction of training rows whose first and second BMUs are not adjacent.
    pub topographic_error: f64,
    /// The fraction of labeled training rows that belong to the majority class of their BMU.
    pub purity: f64,
    /// The number of units with rows of more than one class.
    #[serde(rename = "mixed")]
    pub mixed_unit_count: usize,
    /// The number of units without training rows.
    #[serde(rename = "empty")]
    pub empty_unit_count: usize,
    /// The number of edges between units of different classes.
    #[serde(rename = "border")]
    pub boundary_edge_count: usize,
}

impl SomLabeling {
    /// Counts the `labels` of the training rows on each unit of `som`.
    pub fn new(som: &Som, labels: &[u16], class_count: usize) -> Self {
        let unit_count = som.lattice.unit_count();
        let mut hit_counts = vec![0; unit_count];
        let mut class_counts = vec![vec![0; class_count]; unit_count];
        for ((&bmu, &label), &is_training_row) in som.bmu_of_row.iter().zip(labels).zip(&som.is_training_row) {
            if !is_training_row {
                continue;
            }
            hit_counts[usize::from(bmu)] += 1;
            if label != MISSING {
                class_counts[usize::from(bmu)][usize::from(label)] += 1;
            }
        }
        let mut unit_classes: Vec<u16> = class_counts.iter().map(|counts| find_majority_class(counts)).collect();
        impute_unit_classes(&mut unit_classes, &som.codebook);
        Self {
            hit_counts,
            class_counts,
            unit_classes,
        }
    }

    /// Returns each pair of neighboring units whose classes differ, with the lower index first.
    pub fn find_boundary_edges<'a>(&'a self, som: &'a Som) -> impl Iterator<Item = (usize, usize)> {
        (0..som.lattice.unit_count())
            .flat_map(|unit| som.lattice.neighbors(unit).map(move |neighbor| (unit, neighbor)))
            .filter(|&(unit, neighbor)| unit < neighbor && self.unit_classes[unit] != self.unit_classes[neighbor])
    }

    /// Computes the metrics of `som`, which must be the map that this labeling was created from.
    pub fn compute_quality(&self, som: &Som) -> MapQuality {
        let labeled_count: usize = self.class_counts.iter().flatten().sum();
        let majority_count: usize = self.class_counts.iter().filter_map(|counts| counts.iter().max()).sum();
        MapQuality {
            row_count: self.hit_counts.iter().sum(),
            quantization_error: som.quantization_error,
            topographic_error: som.topographic_error,
            purity: majority_count as f64 / labeled_count.max(1) as f64,
            mixed_unit_count: self
                .class_counts
                .iter()
                .filter(|counts| count_nonzero(counts) > 1)
                .count(),
            empty_unit_count: self.hit_counts.len() - count_nonzero(&self.hit_counts),
            boundary_edge_count: self.find_boundary_edges(som).count(),
        }
    }
}

fn count_nonzero(counts: &[usize]) -> usize {
    counts.iter().filter(|&&count| count > 0).count()
}

/// Returns the class with the highest count, or [`MISSING`] if all `class_counts` are zero.
fn find_majority_class(class_counts: &[usize]) -> u16 {
    if count_nonzero(class_counts) > 0 {
        argmax(class_counts) as u16
    } else {
        MISSING
    }
}

/// Replaces each [`MISSING`] entry of `unit_classes` with the class of the nearest labeled unit in `codebook`, if any.
fn impute_unit_classes(unit_classes: &mut [u16], codebook: &Matrix) {
    let (unlabeled_units, labeled_units): (Vec<usize>, Vec<usize>) =
        (0..unit_classes.len()).partition(|&unit| unit_classes[unit] == MISSING);
    if labeled_units.is_empty() {
        return;
    }
    let labeled_vectors = codebook.select_rows(labeled_units.iter().copied());
    let unlabeled_vectors = codebook.select_rows(unlabeled_units.iter().copied());
    for (&unit, nearest) in unlabeled_units
        .iter()
        .zip(find_nearest(&labeled_vectors, &unlabeled_vectors))
    {
        unit_classes[unit] = unit_classes[labeled_units[usize::from(nearest)]];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::lattice::{Lattice, Topology};

    #[test]
    fn metrics_match_known_values_on_small_map() {
        let som = Som {
            lattice: Lattice {
                topology: Topology::Rectangular,
                width: 2,
                height: 2,
            },
            codebook: Matrix::new(1, vec![0.0, 1.0, 8.0, 10.0]),
            bmu_of_row: vec![0, 1, 1, 1, 3, 2],
            is_training_row: vec![true, true, true, true, true, false],
            quantization_error: 0.0,
            topographic_error: 0.0,
        };
        let labeling = SomLabeling::new(&som, &[0, 0, 0, 1, 1, 0], 2);
        assert_eq!(labeling.unit_classes, [0, 0, 1, 1]);
        let quality = labeling.compute_quality(&som);
        assert_eq!(quality.row_count, 5);
        assert_eq!(quality.purity, 0.8);
        assert_eq!(quality.mixed_unit_count, 1);
        assert_eq!(quality.empty_unit_count, 1);
        assert_eq!(quality.boundary_edge_count, 2);
        assert_eq!(som.compute_u_matrix(), [4.5, 5.0, 5.0, 5.5]);
    }
}
