//! The canvas on which the user paints a two-dimensional data set.

use plotters::style::Color;

use super::figure::{Figure, Pick};
use super::geometry::Point;
use super::legend::Legend;
use super::markers::{Marker, MarkerBatch, MarkerStyle};
use super::painter::Painter;
use super::plot_area::{AxisTicks, PlotArea, TOP_MARGIN};
use super::style::{PLOT_BACKGROUND_OPACITY, Theme};
use crate::synthetic::Painting;
use crate::text::format_count;

// All lengths are in CSS pixels.

/// The height of the plot area as a fraction of the figure width, within [`MIN_HEIGHT`] and [`MAX_HEIGHT`].
const HEIGHT_RATIO: f32 = 0.66;
const MIN_HEIGHT: f32 = 250.0;
const MAX_HEIGHT: f32 = 400.0;
const MAX_TICK_COUNT: usize = 6;
const MARKER_RADIUS: f32 = 3.2;

pub(super) struct PaintCanvas {
    painting: Painting,
    area: PlotArea,
    legend: Legend,
    theme: Theme,
}

impl PaintCanvas {
    pub fn new(painting: Painting, width: f32, theme: Theme) -> Self {
        let range = [0.0, Painting::MAX_COORDINATE.into()];
        let x_axis = AxisTicks::from_range("x", range, MAX_TICK_COUNT);
        let y_axis = AxisTicks::from_range("y", range, MAX_TICK_COUNT);
        let height = (HEIGHT_RATIO * width).clamp(MIN_HEIGHT, MAX_HEIGHT);
        let area = PlotArea::new(width, TOP_MARGIN, height, x_axis, y_axis, theme);
        let class_names = Painting::CLASS_NAMES.map(str::to_owned);
        let class_count = painting.class_count().max(1);
        let legend = Legend::new(&class_names[..class_count], area.legend_top(), width, theme);
        Self {
            painting,
            area,
            legend,
            theme,
        }
    }

    /// Returns the data coordinates of `point`, or `None` if it is outside the plot area.
    fn to_data_coordinates(&self, point: Point) -> Option<[f32; 2]> {
        let normalized = self.area.hit_test(point)?;
        Some(normalized.map(|coordinate| coordinate * Painting::MAX_COORDINATE))
    }

    fn create_marker_batch(&self) -> MarkerBatch {
        let styles = (0..Painting::CLASS_NAMES.len()).map(|class| MarkerStyle {
            class,
            color: self.theme.class_color(class).to_rgba(),
            radius: MARKER_RADIUS,
        });
        let markers = self.painting.0.iter().map(|&(position, class)| {
            let normalized = position.map(|coordinate| (f32::from(coordinate) / Painting::MAX_COORDINATE).min(1.0));
            Marker {
                center: self.area.to_pixels(normalized),
                style_index: class.into(),
            }
        });
        MarkerBatch {
            styles: styles.collect(),
            markers: markers.collect(),
        }
    }
}

impl Figure for PaintCanvas {
    fn height(&self) -> f32 {
        self.legend.bottom()
    }

    fn draw(&self, painter: &mut dyn Painter) {
        let background = self
            .theme
            .blend_with_background(self.theme.muted, PLOT_BACKGROUND_OPACITY);
        self.area.fill_area(painter, background);
        painter.draw_markers(&self.create_marker_batch());
        self.area.draw_axes(painter);
        self.legend.draw(painter);
    }

    fn alt_text(&self) -> String {
        format!(
            "A square to paint in, with {} of {}.",
            format_count(self.painting.0.len(), "point"),
            format_count(self.painting.class_count(), "class")
        )
    }

    fn format_tooltip(&self, point: Point) -> Option<String> {
        let [x, y] = self.to_data_coordinates(point)?;
        Some(format!("x: {x:.0}, y: {y:.0}"))
    }

    fn pick_region(&self, _start: Point, end: Point) -> Option<Pick> {
        self.to_data_coordinates(end).map(Pick::Position)
    }
}
