//! A small scatter plot without axes, for the list of sample data sets.

use plotters::style::Color;

use super::figure::Figure;
use super::geometry::Point;
use super::markers::create_marker_polygon;
use super::painter::Painter;
use super::style::Theme;
use crate::math::sample_systematically;
use crate::view::Scene;

/// The ratio of the height to the width.
const HEIGHT_RATIO: f32 = 0.6;
/// The origin and the extent of the plotted region, as fractions of the figure's width and height.
const PLOT_LEFT: f32 = 0.03;
const PLOT_BOTTOM: f32 = 0.97;
const PLOT_SPAN: f32 = 0.94;
/// Larger tables are subsampled.
const MAX_DRAWN_ROWS: usize = 400;
/// In CSS pixels.
const MARKER_RADIUS: f32 = 2.0;

pub(super) struct Thumbnail<'a> {
    pub scene: &'a Scene,
    pub width: f32,
    pub theme: Theme,
}

impl Figure for Thumbnail<'_> {
    fn height(&self) -> f32 {
        HEIGHT_RATIO * self.width
    }

    fn draw(&self, painter: &mut dyn Painter) {
        let table = &self.scene.table;
        for row in sample_systematically(self.scene.row_count(), MAX_DRAWN_ROWS) {
            let [x, y] = table.projection.points[row];
            let center = [
                (PLOT_LEFT + PLOT_SPAN * x) * self.width,
                (PLOT_BOTTOM - PLOT_SPAN * y) * self.height(),
            ];
            let class = usize::from(table.labels[row]);
            let polygon = create_marker_polygon(class, center, MARKER_RADIUS);
            painter.fill_polygon(&polygon, self.theme.class_color(class).to_rgba());
        }
    }

    fn alt_text(&self) -> String {
        self.scene.table.overview.summary.clone()
    }

    fn format_tooltip(&self, _point: Point) -> Option<String> {
        None
    }
}
