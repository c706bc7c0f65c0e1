//! The maps' clusters and quality measures.

use serde::Serialize;

use super::cluster_report::{ClusterDescription, ClusterReport};
use crate::map::{Lattice, MapQuality, Som, SomLabeling};

/// What the Map section shows.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct MapReport {
    /// The result in one sentence.
    #[serde(rename = "sentence")]
    pub summary: String,
    /// The lattice of both maps.
    pub lattice: Lattice,
    /// The quality of the map of all rows, then of the map of the kept rows.
    pub qualities: Vec<MapQuality>,
    /// Whether there is a map of the kept rows that differs from the first.
    pub has_second_map: bool,
    /// The clusters of the first map.
    pub clusters: Vec<ClusterDescription>,
    /// The encoded features that best tell the map's regions apart.
    pub discriminative_features: Vec<usize>,
}

impl MapReport {
    pub(super) fn new(maps: &[Som], labelings: &[SomLabeling], clusters: &ClusterReport) -> Self {
        let qualities = Vec::from_iter(
            labelings
                .iter()
                .zip(maps)
                .map(|(labeling, som)| labeling.compute_quality(som)),
        );
        Self {
            summary: clusters.summary.clone(),
            lattice: maps[0].lattice,
            has_second_map: matches!(&qualities[..], [all, kept] if all.row_count != kept.row_count),
            qualities,
            clusters: clusters.clusters.clone(),
            discriminative_features: clusters.discriminative_features.clone(),
        }
    }
}
