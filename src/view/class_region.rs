//! The sentence on where a class is concentrated on the map.

use super::cluster_report::ClusterDescription;
use super::selection_description::{format_condition, truncate_name};
use crate::audit::rank_contrasts;
use crate::dataset::{Dataset, MISSING};
use crate::map::{MapClusters, Som};
use crate::math::{Matrix, argmax, find_true_indices, sort_by_f64_key};
use crate::text::{format_whole_percent, quote_text};

/// A class is concentrated in a region if the φ coefficient between the two reaches this value, and its z-score [`MIN_Z_SCORE`].
const MIN_CORRELATION: f64 = 0.1;
const MIN_Z_SCORE: f64 = 4.0;
/// With fewer labeled rows, even a strong correlation can miss [`MIN_Z_SCORE`].
const MIN_CONCLUSIVE_ROWS: f64 = 60.0;
/// A cluster is named instead of another subset of units if it has this fraction of that subset's φ coefficient.
const CLUSTER_PREFERENCE: f64 = 0.85;

/// The labeled rows of one part of the map.
#[derive(Clone, Copy, Default)]
struct RowCounts {
    in_class: f64,
    total: f64,
}

/// A part of the map in which a class may be concentrated.
#[derive(Clone)]
struct Region {
    class: usize,
    units: Vec<usize>,
    /// The cluster that `units` form, if any.
    cluster: Option<usize>,
    /// The φ coefficient between the class and the region, times [`CLUSTER_PREFERENCE`] unless that is a cluster.
    score: f64,
}

/// Names the class and the part of `som` that correlate most.
pub(super) fn describe_class_region(
    data: &Dataset,
    labels: &[u16],
    som: &Som,
    partition: &MapClusters,
    clusters: &[ClusterDescription],
) -> String {
    let counts = UnitCounts::new(som, labels, data.classes.len());
    let all_units = Vec::from_iter(0..som.lattice.unit_count());
    let class_sizes = Vec::from_iter((0..data.classes.len()).map(|class| counts.sum(class, &all_units).in_class));
    // Of two classes, the smaller one is the one that users look for.
    let skipped_class = (class_sizes.len() == 2).then(|| argmax(&class_sizes));
    let mut regions = Vec::new();
    for class in (0..class_sizes.len()).filter(|&class| Some(class) != skipped_class) {
        let overall_counts = counts.sum(class, &all_units);
        for cluster in 0..partition.cluster_count {
            let units = find_true_indices(
                partition
                    .cluster_of_unit
                    .iter()
                    .map(|&other| usize::from(other) == cluster),
            );
            let score = counts.sum(class, &units).compute_correlation(overall_counts);
            regions.push(Region {
                class,
                units,
                cluster: Some(cluster),
                score,
            });
        }
        regions.push(counts.find_best_unit_subset(som, class, overall_counts));
    }
    let region = &regions[argmax(regions.iter().map(|region| region.score))];
    let inside = counts.sum(region.class, &region.units);
    let overall_counts = counts.sum(region.class, &all_units);
    if inside.compute_correlation(overall_counts) < MIN_CORRELATION.max(MIN_Z_SCORE / overall_counts.total.sqrt()) {
        let sentence = if overall_counts.total < MIN_CONCLUSIVE_ROWS {
            "There are too few rows to say where the classes lie."
        } else {
            "No class gathers clearly in any part of the map."
        };
        return sentence.to_owned();
    }
    let location = match region.cluster {
        Some(cluster) => format!("cluster {} ({})", cluster + 1, clusters[cluster].name),
        None => describe_unit_subset(data, som, &region.units),
    };
    format!(
        "{} gathers in {location}: it makes up {} of the rows there, and {} elsewhere.",
        quote_text(&truncate_name(&data.classes[region.class])),
        format_whole_percent(inside.in_class / inside.total),
        format_whole_percent((overall_counts.in_class - inside.in_class) / (overall_counts.total - inside.total))
    )
}

fn describe_unit_subset(data: &Dataset, som: &Som, units: &[usize]) -> String {
    let mut is_inside = vec![false; som.lattice.unit_count()];
    for &unit in units {
        is_inside[unit] = true;
    }
    let [rows, other_rows] = [true, false].map(|expected| {
        find_true_indices(
            som.bmu_of_row
                .iter()
                .map(|&bmu| is_inside[usize::from(bmu)] == expected),
        )
    });
    let contrasts = rank_contrasts(data, &rows, &other_rows, None, 1);
    let condition = contrasts
        .first()
        .map_or_default(|contrast| format!(" (often {})", format_condition(data, contrast)));
    format!("part of the map{condition}")
}

impl RowCounts {
    /// Returns the φ coefficient between being in this part of `overall_counts` and being in the class; 0 if it is undefined.
    fn compute_correlation(self, overall_counts: Self) -> f64 {
        let size_product = self.total * overall_counts.in_class;
        let variance =
            size_product * (overall_counts.total - self.total) * (overall_counts.total - overall_counts.in_class);
        if variance > 0.0 {
            (overall_counts.total * self.in_class - size_product) / variance.sqrt()
        } else {
            0.0
        }
    }
}

/// The number of labeled rows on each unit.
struct UnitCounts {
    /// Indexed by class and then by unit.
    by_class: Matrix,
    totals: Vec<f32>,
}

impl UnitCounts {
    fn new(som: &Som, labels: &[u16], class_count: usize) -> Self {
        let mut by_class = Matrix::zeros(class_count, som.lattice.unit_count());
        let mut totals = vec![0.0; som.lattice.unit_count()];
        for (&label, &bmu) in labels
            .iter()
            .zip(&som.bmu_of_row)
            .filter(|&(&label, _)| label != MISSING)
        {
            by_class.row_mut(label.into())[usize::from(bmu)] += 1.0;
            totals[usize::from(bmu)] += 1.0;
        }
        Self { by_class, totals }
    }

    fn sum(&self, class: usize, units: &[usize]) -> RowCounts {
        let mut counts = RowCounts::default();
        for &unit in units {
            counts.in_class += f64::from(self.by_class.row(class)[unit]);
            counts.total += f64::from(self.totals[unit]);
        }
        counts
    }

    /// Ranks the units by the rate of `class` among their neighbors, and returns the best leading part. A unit's own rows do not
    /// count toward its rank, so that the rate in the region is not inflated by their selection.
    fn find_best_unit_subset(&self, som: &Som, class: usize, overall_counts: RowCounts) -> Region {
        let neighbor_rates = Vec::from_iter((0..self.totals.len()).map(|unit| {
            let counts = self.sum(class, &Vec::from_iter(som.lattice.neighbors(unit)));
            counts.in_class / (counts.total + 1.0)
        }));
        let mut units = Vec::from_iter(0..self.totals.len());
        sort_by_f64_key(&mut units, |&unit| -neighbor_rates[unit]);
        let mut inside = RowCounts::default();
        let correlations = Vec::from_iter(units.iter().map(|&unit| {
            let counts = self.sum(class, &[unit]);
            inside.in_class += counts.in_class;
            inside.total += counts.total;
            inside.compute_correlation(overall_counts)
        }));
        let last_index = argmax(&correlations);
        units.truncate(last_index + 1);
        Region {
            class,
            units,
            cluster: None,
            score: CLUSTER_PREFERENCE * correlations[last_index],
        }
    }
}
