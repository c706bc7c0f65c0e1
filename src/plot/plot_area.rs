//! A rectangular plot area with two axes. Normalized coordinates run from 0 to 1, from its bottom left corner.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::style::{Color, RGBAColor};

use super::geometry::Point;
use super::painter::{Painter, TextAnchor};
use super::style::Theme;
use super::text_layout::{FONT_SIZE, estimate_text_width, truncate_to_width};
use crate::view::{Axis, DecisionGrid};

// All lengths are in CSS pixels.

/// The top margin of a figure that draws only within its plot area.
pub(super) const TOP_MARGIN: f32 = 8.0;
/// The left margin, excluding the width of the y tick labels.
const LEFT_MARGIN: f32 = 30.0;
const RIGHT_MARGIN: f32 = 14.0;
/// Contains the x tick labels and the x axis title.
const BOTTOM_MARGIN: f32 = 44.0;

const AXIS_OPACITY: f32 = 0.6;
const LINE_WIDTH: f32 = 1.0;
const TICK_LENGTH: f32 = 4.0;

/// Distances from the x axis to the vertical centers of its tick labels and its title.
const X_LABEL_OFFSET: f32 = 14.0;
const X_TITLE_OFFSET: f32 = 32.0;
/// Subtracted from the width per tick to get the width at which an x tick label is truncated.
const X_LABEL_PADDING: f32 = 4.0;
/// An x tick label may have this width however dense the ticks are, up to a third of the plot area.
const X_LABEL_GUARANTEED_WIDTH: f32 = 90.0;
const MIN_X_LABEL_SPACING: f32 = 6.0;

/// Distance from the y axis to the right edge of its tick labels.
const Y_LABEL_OFFSET: f32 = 7.0;
/// Maximum width of a y tick label, as a fraction of the figure width.
const MAX_Y_LABEL_FRACTION: f32 = 0.25;
/// Distance from the left edge of the figure to the center of the y axis title.
const Y_TITLE_OFFSET: f32 = 9.0;
/// Maximum length by which the y axis title extends beyond each end of the axis.
const MAX_Y_TITLE_OVERFLOW: f32 = 20.0;

/// An axis range no longer than this, relative to its magnitude, gets one tick: `f64` has no round numbers in it.
const MIN_RELATIVE_RANGE: f64 = 1e-12;
/// A lower bound on that magnitude, which keeps the product with [`MIN_RELATIVE_RANGE`] from underflowing.
const MIN_RANGE_MAGNITUDE: f64 = 1e-290;

pub(super) struct Tick {
    /// The normalized coordinate along the axis.
    pub position: f32,
    pub label: String,
}

/// The title and the ticks of an axis.
pub(super) struct AxisTicks {
    title: String,
    ticks: Vec<Tick>,
}

impl AxisTicks {
    pub fn new(title: &str, ticks: impl Iterator<Item = Tick>) -> Self {
        Self {
            title: title.to_owned(),
            ticks: ticks.collect(),
        }
    }

    /// Creates a tick for each category of `axis` or, if it is numeric, up to `max_tick_count` ticks at round numbers.
    pub fn from_axis(axis: &Axis, max_tick_count: usize) -> Self {
        let [min, max] = axis.range;
        let values: Vec<f64> = match axis.category_names.len() {
            0 if max - min <= MIN_RELATIVE_RANGE * max.abs().max(MIN_RANGE_MAGNITUDE) => vec![min],
            0 => RangedCoordf64::from(min..max).key_points(max_tick_count),
            category_count => (0..category_count).map(|code| code as f64).collect(),
        };
        let ticks = values.into_iter().map(|value| Tick {
            position: axis.normalize(value),
            label: axis.format_value(value),
        });
        Self::new(&axis.title, ticks)
    }

    /// Creates up to `max_tick_count` ticks at round numbers in `range`.
    pub fn from_range(title: &str, range: [f64; 2], max_tick_count: usize) -> Self {
        let axis = Axis {
            title: title.to_owned(),
            range,
            category_names: Vec::new(),
        };
        Self::from_axis(&axis, max_tick_count)
    }
}

/// The rectangle in which a figure draws its data, with its axes.
pub(super) struct PlotArea {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
    x_axis: AxisTicks,
    y_axis: AxisTicks,
    theme: Theme,
}

impl PlotArea {
    /// Creates an area that fills `figure_width`, apart from the margins.
    pub fn new(
        figure_width: f32,
        top: f32,
        height: f32,
        x_axis: AxisTicks,
        mut y_axis: AxisTicks,
        theme: Theme,
    ) -> Self {
        let mut max_label_width = 0.0_f32;
        for tick in &mut y_axis.ticks {
            tick.label = truncate_to_width(&tick.label, MAX_Y_LABEL_FRACTION * figure_width);
            max_label_width = max_label_width.max(estimate_text_width(&tick.label));
        }
        let left = LEFT_MARGIN + max_label_width;
        Self {
            left,
            top,
            width: (figure_width - left - RIGHT_MARGIN).max(1.0),
            height,
            x_axis,
            y_axis,
            theme,
        }
    }

    pub fn right(&self) -> f32 {
        self.left + self.width
    }

    pub fn bottom(&self) -> f32 {
        self.top + self.height
    }

    /// The y coordinate below the x axis title.
    pub fn legend_top(&self) -> f32 {
        self.bottom() + BOTTOM_MARGIN
    }

    /// Converts normalized coordinates to figure coordinates.
    pub fn to_pixels(&self, [x, y]: [f32; 2]) -> Point {
        [self.left + x * self.width, self.top + (1.0 - y) * self.height]
    }

    /// Converts figure coordinates to normalized coordinates.
    pub fn to_normalized(&self, [x, y]: Point) -> [f32; 2] {
        [(x - self.left) / self.width, 1.0 - (y - self.top) / self.height]
    }

    /// Returns the normalized coordinates of `point`, or `None` if it is outside the area.
    pub fn hit_test(&self, point: Point) -> Option<[f32; 2]> {
        let normalized = self.to_normalized(point);
        let is_inside = normalized.iter().all(|coordinate| (0.0..=1.0).contains(coordinate));
        is_inside.then_some(normalized)
    }

    pub fn fill_area(&self, painter: &mut dyn Painter, color: RGBAColor) {
        painter.fill_rectangle([self.left, self.top], [self.right(), self.bottom()], color);
    }

    /// Fills the area with a square grid of [`DecisionGrid::RESOLUTION`] cells per side. `cells` is in row-major
    /// order from the bottom left. Each horizontal run of equal cells is one rectangle, which is omitted if
    /// `get_color` returns `None`.
    pub fn fill_cell_runs<T: PartialEq>(
        &self,
        painter: &mut dyn Painter,
        cells: &[T],
        get_color: impl Fn(&T) -> Option<RGBAColor>,
    ) {
        let locate_corner =
            |x: usize, y: usize| self.to_pixels([x, y].map(|index| index as f32 / DecisionGrid::RESOLUTION as f32));
        for (y, grid_row) in cells.chunks(DecisionGrid::RESOLUTION).enumerate() {
            let mut x = 0;
            for run in grid_row.chunk_by(T::eq) {
                if let Some(color) = get_color(&run[0]) {
                    painter.fill_rectangle(locate_corner(x, y + 1), locate_corner(x + run.len(), y), color);
                }
                x += run.len();
            }
        }
    }

    /// Draws a horizontal line at each y tick.
    pub fn draw_gridlines(&self, painter: &mut dyn Painter) {
        for tick in &self.y_axis.ticks {
            let endpoints = [
                self.to_pixels([0.0, tick.position]),
                self.to_pixels([1.0, tick.position]),
            ];
            painter.draw_line(&endpoints, self.theme.grid.to_rgba(), LINE_WIDTH);
        }
    }

    /// Draws both axes with their ticks and titles. A tick label that would overlap the previous one is omitted.
    pub fn draw_axes(&self, painter: &mut dyn Painter) {
        let line_color = self.theme.blend_with_background(self.theme.muted, AXIS_OPACITY);
        let corners = [
            [self.left, self.top],
            [self.left, self.bottom()],
            [self.right(), self.bottom()],
        ];
        painter.draw_line(&corners, line_color, LINE_WIDTH);
        self.draw_x_ticks(painter, line_color);
        self.draw_y_ticks(painter, line_color);
        self.draw_titles(painter);
    }

    fn draw_x_ticks(&self, painter: &mut dyn Painter, line_color: RGBAColor) {
        let bottom = self.bottom();
        let width_per_tick = self.width / self.x_axis.ticks.len().max(1) as f32;
        let max_label_width = (width_per_tick - X_LABEL_PADDING).max(X_LABEL_GUARANTEED_WIDTH.min(self.width / 3.0));
        let mut min_label_left = f32::MIN;
        for tick in &self.x_axis.ticks {
            let [x, _] = self.to_pixels([tick.position, 0.0]);
            painter.draw_line(&[[x, bottom], [x, bottom + TICK_LENGTH]], line_color, LINE_WIDTH);
            let label = truncate_to_width(&tick.label, max_label_width);
            let half_width = estimate_text_width(&label) / 2.0;
            let center_x = x.min(self.right() + RIGHT_MARGIN - half_width);
            if center_x - half_width > min_label_left {
                let position = [center_x, bottom + X_LABEL_OFFSET];
                painter.draw_text(&label, position, TextAnchor::Middle, self.theme.muted);
                min_label_left = center_x + half_width + MIN_X_LABEL_SPACING;
            }
        }
    }

    fn draw_y_ticks(&self, painter: &mut dyn Painter, line_color: RGBAColor) {
        let mut previous_label_y = f32::MIN;
        for tick in &self.y_axis.ticks {
            let [_, y] = self.to_pixels([0.0, tick.position]);
            painter.draw_line(&[[self.left - TICK_LENGTH, y], [self.left, y]], line_color, LINE_WIDTH);
            if (y - previous_label_y).abs() > FONT_SIZE + 1.0 {
                let position = [self.left - Y_LABEL_OFFSET, y];
                painter.draw_text(&tick.label, position, TextAnchor::End, self.theme.muted);
                previous_label_y = y;
            }
        }
    }

    fn draw_titles(&self, painter: &mut dyn Painter) {
        painter.draw_text(
            &truncate_to_width(&self.x_axis.title, self.width + 2.0 * RIGHT_MARGIN),
            [self.left + self.width / 2.0, self.bottom() + X_TITLE_OFFSET],
            TextAnchor::Middle,
            self.theme.foreground,
        );
        painter.draw_text(
            &truncate_to_width(
                &self.y_axis.title,
                self.height + 2.0 * self.top.min(MAX_Y_TITLE_OVERFLOW),
            ),
            [Y_TITLE_OFFSET, self.top + self.height / 2.0],
            TextAnchor::MiddleRotated,
            self.theme.foreground,
        );
    }
}
