//! The positions and outlines of a SOM's units in a figure.

use super::geometry::{Point, compute_circle_point, compute_euclidean_distance};
use super::plot_area::{AxisTicks, PlotArea, TOP_MARGIN, Tick};
use super::style::Theme;
use crate::map::{Lattice, Topology};
use crate::math::argmax;

/// Upper bounds on the height of the plot area and on the distance between adjacent units, in CSS pixels.
const MAX_HEIGHT: f32 = 520.0;
const MAX_UNIT_SPACING: f32 = 56.0;
/// An axis uses the smallest of these tick steps that gives at most [`MAX_TICK_INTERVALS`], or else the largest.
const TICK_STEPS: [usize; 4] = [1, 5, 10, 50];
const MAX_TICK_INTERVALS: usize = 8;

pub(super) struct MapLayout {
    lattice: Lattice,
    /// The center of unit 0 relative to the top left corner of `area`, in multiples of `unit_spacing`.
    origin: [f32; 2],
    /// The distance between the centers of adjacent units, in CSS pixels.
    pub unit_spacing: f32,
    pub area: PlotArea,
}

impl MapLayout {
    pub fn new(lattice: Lattice, figure_width: f32, theme: Theme) -> Self {
        // These lengths are in multiples of the unit spacing.
        let unit_height = 1.0 / lattice.row_spacing();
        let odd_row_offset = if lattice.height > 1 { lattice.row_offset(1) } else { 0.0 };
        let map_width = lattice.width as f32 + odd_row_offset;
        let map_height = (lattice.height - 1) as f32 * lattice.row_spacing() + unit_height;
        let origin = [0.5, unit_height / 2.0];

        let x_axis = create_lattice_axis("map column", lattice.width, |column| (column + origin[0]) / map_width);
        let y_axis = create_lattice_axis("map row", lattice.height, |row| {
            1.0 - (row * lattice.row_spacing() + origin[1]) / map_height
        });
        let mut area = PlotArea::new(figure_width, TOP_MARGIN, MAX_HEIGHT, x_axis, y_axis, theme);
        let unit_spacing = (area.width / map_width)
            .min(area.height / map_height)
            .min(MAX_UNIT_SPACING);
        area.width = unit_spacing * map_width;
        area.height = unit_spacing * map_height;
        Self {
            lattice,
            origin,
            unit_spacing,
            area,
        }
    }

    /// Returns the center of `unit`.
    pub fn locate_unit(&self, unit: usize) -> Point {
        let [x, y] = self.lattice.position(unit);
        [
            self.area.left + (x + self.origin[0]) * self.unit_spacing,
            self.area.top + (y + self.origin[1]) * self.unit_spacing,
        ]
    }

    /// Returns the unit nearest to `point`, or `None` if `point` is outside the plot area.
    pub fn find_unit_at(&self, point: Point) -> Option<usize> {
        self.area.hit_test(point)?;
        let negated_distances =
            (0..self.lattice.unit_count()).map(|unit| -compute_euclidean_distance(self.locate_unit(unit), point));
        Some(argmax(negated_distances))
    }

    /// Returns the hexagon or square of `unit`, with each edge moved inward by `inset` CSS pixels.
    #[expect(clippy::disallowed_methods, reason = "drawing does not affect results")]
    pub fn create_unit_polygon(&self, unit: usize, inset: f32) -> Vec<Point> {
        let vertex_count: u8 = if self.is_hexagonal() { 6 } else { 4 };
        let apothem = self.unit_spacing / 2.0 - inset;
        let circumradius = apothem / (std::f32::consts::PI / f32::from(vertex_count)).cos();
        let center = self.locate_unit(unit);
        (0..vertex_count)
            .map(|vertex| (f32::from(vertex) + 0.5) / f32::from(vertex_count))
            .map(|turns| compute_circle_point(center, circumradius, turns))
            .collect()
    }

    /// Returns the endpoints of the edge between `unit` and the adjacent unit `neighbor`.
    pub fn locate_shared_edge(&self, unit: usize, neighbor: usize) -> [Point; 2] {
        // In multiples of the distance between the two centers, whose perpendicular bisector the edge lies on.
        let half_length = if self.is_hexagonal() { 0.5 / 3.0_f32.sqrt() } else { 0.5 };
        let [x0, y0] = self.locate_unit(unit);
        let [x1, y1] = self.locate_unit(neighbor);
        [-half_length, half_length].map(|offset| {
            [
                (x0 + x1) / 2.0 + offset * (y1 - y0),
                (y0 + y1) / 2.0 - offset * (x1 - x0),
            ]
        })
    }

    fn is_hexagonal(&self) -> bool {
        self.lattice.topology == Topology::Hexagonal
    }
}

/// Creates an axis that numbers `length` rows or columns from 1. `normalize_index` maps a zero-based index to its
/// normalized coordinate.
fn create_lattice_axis(title: &str, length: usize, normalize_index: impl Fn(f32) -> f32) -> AxisTicks {
    let [.., max_step] = TICK_STEPS;
    let step = TICK_STEPS
        .into_iter()
        .find(|step| length <= MAX_TICK_INTERVALS * step)
        .unwrap_or(max_step);
    let ticks = (1..=length)
        .filter(|&number| number == 1 || number.is_multiple_of(step))
        .map(|number| Tick {
            position: normalize_index(number as f32 - 1.0),
            label: number.to_string(),
        });
    AxisTicks::new(title, ticks)
}
