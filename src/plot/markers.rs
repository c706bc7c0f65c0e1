//! The marker shape of each class, and batches of markers.

use plotters::style::RGBAColor;
use serde::Serialize;

use super::geometry::{Point, compute_circle_point};
use super::style::{PALETTE, Theme, format_hex_color};
use crate::limits::MAX_CLASSES;

/// A regular polygon.
struct MarkerShape {
    vertex_count: u8,
    /// The angle of the first vertex, in turns.
    rotation: f32,
    /// The ratio of the circumradius to the nominal radius. Makes the areas of the shapes about equal.
    radius_factor: f32,
}

impl MarkerShape {
    const CIRCLE: Self = Self::new(14, 0.0, 1.0);
    const SMALL_CIRCLE: Self = Self::new(14, 0.0, 0.9);
    const TRIANGLE_UP: Self = Self::new(3, -0.25, 1.45);
    const TRIANGLE_DOWN: Self = Self::new(3, 0.25, 1.45);
    const SQUARE: Self = Self::new(4, 0.125, 1.22);
    const DIAMOND: Self = Self::new(4, 0.0, 1.25);

    const fn new(vertex_count: u8, rotation: f32, radius_factor: f32) -> Self {
        Self {
            vertex_count,
            rotation,
            radius_factor,
        }
    }
}

/// The shapes that classes cycle through.
const CLASS_SHAPES: [MarkerShape; 5] = [
    MarkerShape::CIRCLE,
    MarkerShape::TRIANGLE_UP,
    MarkerShape::SQUARE,
    MarkerShape::DIAMOND,
    MarkerShape::TRIANGLE_DOWN,
];

/// The number of classes that get a unique pair of shape and color. The two cycle lengths are coprime.
pub(super) const UNIQUE_MARKER_COUNT: usize = CLASS_SHAPES.len() * PALETTE.len();
/// A class whose marker is a circle, for markers that do not represent a class.
pub(super) const CIRCLE_CLASS: usize = 0;
/// Center and nominal radius of a [`ClassMarker`] in its 12 × 12 view box.
const ICON_CENTER: Point = [6.0, 6.0];
const ICON_RADIUS: f32 = 4.1;

/// Returns the vertices of the marker of `class`, clockwise. Its area is about that of a circle with `radius`.
pub(super) fn create_marker_polygon(class: usize, center: Point, radius: f32) -> Vec<Point> {
    let shape = if class < MAX_CLASSES {
        &CLASS_SHAPES[class % CLASS_SHAPES.len()]
    } else {
        &MarkerShape::SMALL_CIRCLE
    };
    (0..shape.vertex_count)
        .map(|vertex| shape.rotation + f32::from(vertex) / f32::from(shape.vertex_count))
        .map(|turns| compute_circle_point(center, shape.radius_factor * radius, turns))
        .collect()
}

/// The appearance of a group of markers.
#[derive(Clone, Copy)]
pub(super) struct MarkerStyle {
    /// Determines the shape.
    pub class: usize,
    pub color: RGBAColor,
    pub radius: f32,
}

/// One element of a [`MarkerBatch`].
#[derive(Clone, Copy)]
pub(super) struct Marker {
    pub center: Point,
    /// An index into [`MarkerBatch::styles`].
    pub style_index: u16,
}

/// Markers that are drawn in one call, so that the painter can rasterize them.
pub struct MarkerBatch {
    pub(super) styles: Vec<MarkerStyle>,
    /// In drawing order, from back to front.
    pub(super) markers: Vec<Marker>,
}

/// The marker of a class as an SVG icon, which the web app shows next to the class name.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct ClassMarker {
    /// A CSS color, `#rrggbb`.
    pub color: String,
    /// The `points` attribute of an SVG polygon in a 12 × 12 view box.
    pub points: String,
}

impl ClassMarker {
    /// Creates the icon for the class with index `class`.
    pub fn from_class(class: usize) -> Self {
        let vertices: Vec<String> = create_marker_polygon(class, ICON_CENTER, ICON_RADIUS)
            .iter()
            .map(|[x, y]| format!("{x:.1},{y:.1}"))
            .collect();
        Self {
            color: format_hex_color(Theme::LIGHT.class_color(class)),
            points: vertices.join(" "),
        }
    }
}
