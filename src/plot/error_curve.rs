//! One error measure over the course of a stepped training.

use plotters::style::Color;

use super::figure::Figure;
use super::geometry::Point;
use super::markers::{CIRCLE_CLASS, create_marker_polygon};
use super::painter::Painter;
use super::plot_area::{AxisTicks, PlotArea, TOP_MARGIN};
use super::style::Theme;
use crate::math::argmax;
use crate::text::{format_shortest, format_significant};
use crate::view::ErrorCurve;

// All lengths are in CSS pixels.

const PLOT_HEIGHT: f32 = 110.0;
const LINE_WIDTH: f32 = 2.0;
const MARKER_RADIUS: f32 = 3.5;
const MAX_TICK_COUNT: usize = 5;
/// The y axis goes from 0 to this multiple of the largest value, and at least to [`MIN_Y_MAX`].
const Y_MARGIN_FACTOR: f64 = 1.1;
const MIN_Y_MAX: f64 = 0.01;

pub(super) struct ErrorCurveFigure<'a> {
    curve: &'a ErrorCurve,
    vertices: Vec<Point>,
    area: PlotArea,
    theme: Theme,
}

impl<'a> ErrorCurveFigure<'a> {
    pub fn new(curve: &'a ErrorCurve, width: f32, theme: Theme) -> Self {
        let y_max = curve
            .points
            .iter()
            .map(|[_, y]| Y_MARGIN_FACTOR * y)
            .fold(MIN_Y_MAX, f64::max);
        let x_axis = AxisTicks::from_range(&curve.x_title, [0.0, curve.x_max], MAX_TICK_COUNT);
        let y_axis = AxisTicks::from_range(&curve.y_title, [0.0, y_max], MAX_TICK_COUNT);
        let area = PlotArea::new(width, TOP_MARGIN, PLOT_HEIGHT, x_axis, y_axis, theme);
        let vertices = curve
            .points
            .iter()
            .map(|[x, y]| area.to_pixels([(x / curve.x_max) as f32, (y / y_max) as f32]));
        Self {
            curve,
            vertices: vertices.collect(),
            area,
            theme,
        }
    }

    fn format_point(&self, [x, y]: [f64; 2]) -> String {
        format!(
            "{} {}: {} {}",
            self.curve.x_title,
            format_shortest(x),
            self.curve.y_title,
            format_significant(y)
        )
    }
}

impl Figure for ErrorCurveFigure<'_> {
    fn height(&self) -> f32 {
        self.area.legend_top()
    }

    fn draw(&self, painter: &mut dyn Painter) {
        let color = self.theme.foreground.to_rgba();
        self.area.draw_axes(painter);
        painter.draw_line(&self.vertices, color, LINE_WIDTH);
        if let Some(&latest) = self.vertices.last() {
            painter.fill_polygon(&create_marker_polygon(CIRCLE_CLASS, latest, MARKER_RADIUS), color);
        }
    }

    fn alt_text(&self) -> String {
        let latest = self
            .curve
            .points
            .last()
            .map_or_default(|&point| self.format_point(point));
        format!("An error curve, now at {latest}.")
    }

    fn format_tooltip(&self, point: Point) -> Option<String> {
        self.area.hit_test(point)?;
        let nearest = argmax(self.vertices.iter().map(|[x, _]| -(x - point[0]).abs()));
        Some(self.format_point(*self.curve.points.get(nearest)?))
    }
}
