//! The clusters of a map, each with its size, class mix and description, and the sentence on where the classes lie.

use serde::{Deserialize, Serialize};

use super::class_region::describe_class_region;
use super::selection_description::{format_class_mix, format_condition};
use crate::audit::rank_contrasts;
use crate::dataset::{Dataset, MISSING, count_codes};
use crate::map::{MapClusters, Som};
use crate::math::simd::dot;
use crate::math::{Matrix, find_true_indices, gather, sort_by_f64_key};
use crate::text::{format_count, format_whole_percent};

/// The number of conditions that describe a cluster.
const CONDITION_COUNT: usize = 2;
/// The number of feature planes that are shown.
const PLANE_COUNT: usize = 4;
/// A plane that is this similar to an earlier one is left out.
const MAX_PLANE_SIMILARITY: f32 = 0.995;
/// Below this simplified silhouette, the clusters are parts of a unimodal distribution.
const MIN_DISTINCT_SILHOUETTE: f32 = 0.5;

/// The clusters of the map of all rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClusterReport {
    /// The partition of the units.
    pub partition: MapClusters,
    /// Where the classes lie or, without a label, how the rows group.
    pub summary: String,
    /// One description for each cluster.
    pub clusters: Vec<ClusterDescription>,
    /// The encoded features that best tell the map's regions apart.
    pub discriminative_features: Vec<usize>,
}

/// One cluster in words.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct ClusterDescription {
    /// The condition that best tells the cluster from the other rows.
    pub name: String,
    /// The number of rows.
    pub row_count: usize,
    /// The shares of the classes; empty if the table has no label.
    pub class_mix: String,
    /// The most discriminative conditions, each with its frequency inside and outside the cluster.
    pub conditions: Vec<String>,
}

impl ClusterReport {
    /// Describes `partition`, a clustering of `som`. `labels` has the class of each row of `data`.
    pub(super) fn new(data: &Dataset, labels: &[u16], som: &Som, partition: MapClusters) -> Self {
        let cluster_of_row = partition.assign_rows(som);
        let mut clusters = Vec::new();

        for cluster in 0..partition.cluster_count as u16 {
            let rows = find_true_indices(cluster_of_row.iter().map(|&other| other == cluster));
            let other_rows = find_true_indices(cluster_of_row.iter().map(|&other| other != cluster));
            let contrasts = rank_contrasts(data, &rows, &other_rows, None, CONDITION_COUNT);
            let conditions = contrasts.iter().map(|contrast| {
                let [inside, outside] = [contrast.fraction, contrast.reference_fraction].map(format_whole_percent);
                format!("{} ({inside}; elsewhere {outside})", format_condition(data, contrast))
            });
            let counts = count_codes(&gather(labels, &rows), data.classes.len());
            clusters.push(ClusterDescription {
                name: contrasts
                    .first()
                    .map_or("no clear trait".to_owned(), |contrast| format_condition(data, contrast)),
                row_count: rows.len(),
                class_mix: format_class_mix(&counts, &data.classes),
                conditions: conditions.collect(),
            });
        }
        let (summary, groups) = if data.classes.is_empty() {
            (describe_grouping(&partition, &clusters), &cluster_of_row[..])
        } else {
            (describe_class_region(data, labels, som, &partition, &clusters), labels)
        };
        Self {
            discriminative_features: rank_features(som, groups),
            partition,
            summary,
            clusters,
        }
    }
}

fn describe_grouping(partition: &MapClusters, clusters: &[ClusterDescription]) -> String {
    let count = format_count(clusters.len(), "cluster");
    let row_count: usize = clusters.iter().map(|cluster| cluster.row_count).sum();
    let share = format_whole_percent(clusters[0].row_count as f64 / row_count as f64);
    let largest = format!("the largest ({}) holds {share} of them", clusters[0].name);
    match clusters.len() {
        1 => "The rows are not divided into clusters.".to_owned(),
        _ if partition.silhouette >= MIN_DISTINCT_SILHOUETTE => format!("The rows fall into {count}; {largest}."),
        _ => format!("The rows divide into {count} that run into each other; {largest}."),
    }
}

/// Returns the features whose codebook values vary most between the `groups` of the rows.
fn rank_features(som: &Som, groups: &[u16]) -> Vec<usize> {
    let group_count = groups
        .iter()
        .filter(|&&group| group != MISSING)
        .max()
        .map_or(0, |&last| usize::from(last) + 1);
    let mut hit_counts = Matrix::zeros(group_count, som.lattice.unit_count());
    for (&group, &bmu) in groups
        .iter()
        .zip(&som.bmu_of_row)
        .filter(|&(&group, _)| group != MISSING)
    {
        hit_counts.row_mut(group.into())[usize::from(bmu)] += 1.0;
    }
    // The features are centered, so this is the between-group sum of squares.
    let scores = Vec::from_iter((0..som.codebook.column_count()).map(|feature| {
        let group_scores = hit_counts.rows().map(|counts| {
            let sum: f32 = counts
                .iter()
                .zip(som.codebook.column(feature))
                .map(|(count, value)| count * value)
                .sum();
            sum * sum / counts.iter().sum::<f32>().max(1.0)
        });
        group_scores.sum::<f32>()
    }));
    let mut features = Vec::from_iter(0..scores.len());
    sort_by_f64_key(&mut features, |&feature| -f64::from(scores[feature]));
    let mut selected = Vec::new();
    for feature in features {
        if selected.len() < PLANE_COUNT
            && selected
                .iter()
                .all(|&other| compute_plane_similarity(som, feature, other) < MAX_PLANE_SIMILARITY)
        {
            selected.push(feature);
        }
    }
    selected
}

/// Returns the absolute cosine between two features of the codebook.
fn compute_plane_similarity(som: &Som, feature: usize, other_feature: usize) -> f32 {
    let [plane, other_plane] = [feature, other_feature].map(|index| Vec::from_iter(som.codebook.column(index)));
    dot(&plane, &other_plane).abs() / (dot(&plane, &plane) * dot(&other_plane, &other_plane)).sqrt()
}
