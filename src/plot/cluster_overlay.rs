//! The outlines and numbers of a map's clusters.

use plotters::style::Color;

use super::geometry::{Point, compute_euclidean_distance};
use super::map_layout::MapLayout;
use super::markers::{CIRCLE_CLASS, create_marker_polygon};
use super::painter::{Painter, TextAnchor};
use super::style::Theme;
use crate::map::{Lattice, MapClusters};
use crate::math::{argmax, find_true_indices};

/// The width of an outline is the unit spacing divided by this, clamped to the two bounds below, in CSS pixels.
const OUTLINE_WIDTH_DIVISOR: f32 = 6.0;
const MIN_OUTLINE_WIDTH: f32 = 1.0;
pub(super) const MAX_OUTLINE_WIDTH: f32 = 3.0;
/// The radius of the disc behind a cluster's number, in CSS pixels.
const BADGE_RADIUS: f32 = 10.0;
/// On a narrower map, the numbers would hide too many units.
const MIN_WIDTH_FOR_BADGES: f32 = 240.0;

pub(super) fn draw_clusters(
    painter: &mut dyn Painter,
    clusters: &MapClusters,
    lattice: Lattice,
    layout: &MapLayout,
    theme: Theme,
) {
    let cluster_of_unit = &clusters.cluster_of_unit;
    let width = (layout.unit_spacing / OUTLINE_WIDTH_DIVISOR).clamp(MIN_OUTLINE_WIDTH, MAX_OUTLINE_WIDTH);
    for unit in 0..lattice.unit_count() {
        for neighbor in lattice
            .neighbors(unit)
            .filter(|&other| unit < other && cluster_of_unit[unit] != cluster_of_unit[other])
        {
            painter.draw_line(
                &layout.locate_shared_edge(unit, neighbor),
                theme.foreground.to_rgba(),
                width,
            );
        }
    }
    if layout.area.width < MIN_WIDTH_FOR_BADGES {
        return;
    }
    for cluster in 0..clusters.cluster_count {
        let mut units = find_true_indices(cluster_of_unit.iter().map(|&other| usize::from(other) == cluster));
        // A cluster can have several parts, and its number belongs inside one of them.
        let is_interior = |&unit: &usize| {
            lattice
                .neighbors(unit)
                .all(|neighbor| cluster_of_unit[neighbor] == cluster_of_unit[unit])
        };
        if units.iter().any(is_interior) {
            units.retain(is_interior);
        }
        let centers = Vec::from_iter(units.into_iter().map(|unit| layout.locate_unit(unit)));
        if let Some(center) = find_central_point(&centers) {
            painter.fill_polygon(
                &create_marker_polygon(CIRCLE_CLASS, center, BADGE_RADIUS),
                theme.foreground.to_rgba(),
            );
            painter.draw_text(&(cluster + 1).to_string(), center, TextAnchor::Middle, theme.background);
        }
    }
}

/// Returns the one of `points` that is nearest to their mean, which itself may lie in another cluster.
fn find_central_point(points: &[Point]) -> Option<Point> {
    let mean = [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f32>() / points.len() as f32);
    points
        .get(argmax(
            points.iter().map(|&point| -compute_euclidean_distance(point, mean)),
        ))
        .copied()
}
