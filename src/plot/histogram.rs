//! A histogram of the row weights, stacked by class, with a draggable threshold.

use plotters::style::Color;

use super::figure::{Figure, Pick};
use super::geometry::Point;
use super::legend::Legend;
use super::painter::{Painter, TextAnchor};
use super::plot_area::{AxisTicks, PlotArea, Tick};
use super::style::{Theme, UNSELECTED_OPACITY};
use super::text_layout::estimate_text_width;
use super::tooltip::format_class_counts;
use crate::text::{format_count, format_integer, format_percent};
use crate::view::Scene;

// All lengths are in CSS pixels.

/// The number of equal-width bins in [0, 1].
const BIN_COUNT: usize = 40;
/// Contains the threshold handle.
const TOP_MARGIN: f32 = 24.0;
const PLOT_HEIGHT: f32 = 150.0;
const MAX_X_TICK_COUNT: usize = 11;
/// The y axis extends to `Y_AXIS_HEADROOM` times the largest bin count, or times [`MIN_Y_AXIS_COUNT`] if larger.
const Y_AXIS_HEADROOM: f32 = 1.05;
const MIN_Y_AXIS_COUNT: usize = 4;
/// The y ticks are at 1 and 3 times the powers of ten up to this exponent.
const MAX_Y_TICK_EXPONENT: u32 = 6;
/// Positive y ticks below this fraction of the axis maximum are omitted, because they would overlap the label of the zero tick.
const MIN_Y_TICK_FRACTION: f32 = 0.012;
/// The edges of a bar, as fractions of the bin width.
const BAR_LEFT: f32 = 0.07;
const BAR_RIGHT: f32 = 0.93;
/// Opacity of the shading below the threshold.
const REMOVED_RANGE_OPACITY: f32 = 0.1;

/// Dragging rounds the threshold to a multiple of `1 / THRESHOLD_STEP_COUNT`.
const THRESHOLD_STEP_COUNT: f64 = 100.0;
const THRESHOLD_LINE_WIDTH: f32 = 2.0;
const HANDLE_HALF_WIDTH: f32 = 20.0;
/// Minimum horizontal distance from the center of the handle to the edges of the plot area.
const HANDLE_INSET: f32 = 6.0;
/// Heights above the plot area of the threshold line's end, and of the handle's edges and text.
const THRESHOLD_LINE_OFFSET: f32 = 6.0;
const HANDLE_TOP_OFFSET: f32 = 22.0;
const HANDLE_BOTTOM_OFFSET: f32 = 4.0;
const HANDLE_TEXT_OFFSET: f32 = 12.5;
/// Horizontal distance from the threshold to the labels of the removed and the kept range.
const RANGE_LABEL_OFFSET: f32 = 27.0;
/// Horizontal distances from the threshold within which the pointer hits the handle and the line.
const HANDLE_HIT_RADIUS: f32 = 24.0;
const LINE_HIT_RADIUS: f32 = 7.0;

pub(super) struct Histogram<'a> {
    scene: &'a Scene,
    /// The weight of each row; NaN for a row without a label.
    weights: &'a [f32],
    /// Row counts, indexed by bin and then by class.
    bin_counts: Vec<Vec<usize>>,
    /// The row count at the top of the y axis.
    y_max: f32,
    area: PlotArea,
    legend: Legend,
    theme: Theme,
}

impl<'a> Histogram<'a> {
    pub fn new(scene: &'a Scene, weights: &'a [f32], width: f32, theme: Theme) -> Self {
        let bin_counts = count_rows_by_bin(scene, weights, 0..weights.len());
        let max_count = bin_counts
            .iter()
            .map(|class_counts| class_counts.iter().sum())
            .fold(MIN_Y_AXIS_COUNT, usize::max);
        let y_max = max_count as f32 * Y_AXIS_HEADROOM;
        let x_axis = AxisTicks::from_range("weight (low is doubtful)", [0.0, 1.0], MAX_X_TICK_COUNT);
        let area = PlotArea::new(width, TOP_MARGIN, PLOT_HEIGHT, x_axis, create_count_axis(y_max), theme);
        let legend = Legend::new(scene.classes(), area.legend_top(), width, theme);
        Self {
            scene,
            weights,
            bin_counts,
            y_max,
            area,
            legend,
            theme,
        }
    }

    /// The x coordinate of the threshold.
    fn threshold_x(&self) -> f32 {
        self.area.to_pixels([self.scene.threshold as f32, 1.0])[0]
    }

    fn find_bin_at(&self, point: Point) -> usize {
        to_bin_index(self.area.to_normalized(point)[0].max(0.0))
    }

    /// Draws a bar for each bin. Its height is on the square-root scale, and is divided linearly among the classes.
    fn draw_bars(&self, painter: &mut dyn Painter, bin_counts: &[Vec<usize>], opacity: f32) {
        for (bin, class_counts) in bin_counts.iter().enumerate() {
            let total = class_counts.iter().sum::<usize>() as f32;
            let bar_height = (total / self.y_max).sqrt();
            let left = (bin as f32 + BAR_LEFT) / BIN_COUNT as f32;
            let right = (bin as f32 + BAR_RIGHT) / BIN_COUNT as f32;
            let mut cumulative_count = 0.0;
            for (class, &count) in class_counts.iter().enumerate() {
                if count == 0 {
                    continue;
                }
                let bottom = bar_height * cumulative_count / total;
                cumulative_count += count as f32;
                let top = bar_height * cumulative_count / total;
                painter.fill_rectangle(
                    self.area.to_pixels([left, top]),
                    self.area.to_pixels([right, bottom]),
                    self.theme.blend_with_background(self.theme.class_color(class), opacity),
                );
            }
        }
    }

    fn draw_threshold(&self, painter: &mut dyn Painter) {
        let area = &self.area;
        let theme = self.theme;
        let x = self.threshold_x();
        let endpoints = [[x, area.top - THRESHOLD_LINE_OFFSET], [x, area.bottom()]];
        painter.draw_line(&endpoints, theme.foreground.to_rgba(), THRESHOLD_LINE_WIDTH);

        // `clamp` would panic if the plot area is narrower than both insets.
        let handle_x = x.max(area.left + HANDLE_INSET).min(area.right() - HANDLE_INSET);
        painter.fill_rectangle(
            [handle_x - HANDLE_HALF_WIDTH, area.top - HANDLE_TOP_OFFSET],
            [handle_x + HANDLE_HALF_WIDTH, area.top - HANDLE_BOTTOM_OFFSET],
            theme.foreground.to_rgba(),
        );
        let text_y = area.top - HANDLE_TEXT_OFFSET;
        let handle_text = format_threshold(self.scene.threshold);
        painter.draw_text(&handle_text, [handle_x, text_y], TextAnchor::Middle, theme.background);

        let compute_required_width = |label: &str| estimate_text_width(label) + (RANGE_LABEL_OFFSET + 1.0);
        if x - area.left > compute_required_width("set aside") {
            painter.draw_text(
                "set aside",
                [x - RANGE_LABEL_OFFSET, text_y],
                TextAnchor::End,
                theme.muted,
            );
        }
        if area.right() - x > compute_required_width("kept") {
            painter.draw_text("kept", [x + RANGE_LABEL_OFFSET, text_y], TextAnchor::Start, theme.muted);
        }
    }
}

/// Formats `threshold` with two decimals, or with three below 0.1 if it has more.
fn format_threshold(threshold: f64) -> String {
    let text = format!("{threshold:.2}");
    if threshold >= 0.1 || text.parse() == Ok(threshold) {
        text
    } else {
        format!("{threshold:.3}")
    }
}

fn to_bin_index(weight: f32) -> usize {
    ((weight * BIN_COUNT as f32) as usize).min(BIN_COUNT - 1)
}

/// Counts `rows` by bin and then by class. Rows whose weight is NaN are skipped.
fn count_rows_by_bin(scene: &Scene, weights: &[f32], rows: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut bin_counts = vec![vec![0; scene.classes().len()]; BIN_COUNT];
    for row in rows.filter(|&row| !weights[row].is_nan()) {
        bin_counts[to_bin_index(weights[row])][usize::from(scene.table.labels[row])] += 1;
    }
    bin_counts
}

/// Creates a square-root axis up to `y_max` rows. Most weights are near 1, so a linear scale would hide the low bins.
fn create_count_axis(y_max: f32) -> AxisTicks {
    let positive_counts = (0..=MAX_Y_TICK_EXPONENT)
        .flat_map(|exponent| [1, 3].map(|digit| digit * 10_usize.pow(exponent)))
        .filter(|&count| (MIN_Y_TICK_FRACTION * y_max..y_max).contains(&(count as f32)));
    let ticks = std::iter::once(0).chain(positive_counts).map(|count| Tick {
        position: (count as f32 / y_max).sqrt(),
        label: format_integer(count),
    });
    AxisTicks::new("rows (√ scale)", ticks)
}

fn sum_counts(bin_counts: &[Vec<usize>]) -> usize {
    bin_counts.iter().flatten().sum()
}

impl Figure for Histogram<'_> {
    fn height(&self) -> f32 {
        self.legend.bottom()
    }

    fn draw(&self, painter: &mut dyn Painter) {
        let area = &self.area;
        painter.fill_rectangle(
            [area.left, area.top],
            [self.threshold_x(), area.bottom()],
            self.theme
                .blend_with_background(self.theme.muted, REMOVED_RANGE_OPACITY),
        );
        area.draw_gridlines(painter);
        if self.scene.selection.is_empty() {
            self.draw_bars(painter, &self.bin_counts, 1.0);
        } else {
            self.draw_bars(painter, &self.bin_counts, UNSELECTED_OPACITY);
            let selected_rows = self.scene.selection.iter().map(|&row| row as usize);
            self.draw_bars(
                painter,
                &count_rows_by_bin(self.scene, self.weights, selected_rows),
                1.0,
            );
        }
        area.draw_axes(painter);
        self.draw_threshold(painter);
        self.legend.draw(painter);
    }

    fn alt_text(&self) -> String {
        let total = sum_counts(&self.bin_counts);
        let low_count = sum_counts(&self.bin_counts[..BIN_COUNT / 4]);
        let high_count = sum_counts(&self.bin_counts[3 * BIN_COUNT / 4..]);
        format!(
            "Histogram of the weights of {}: {} weigh under 0.25 and {} over 0.75. The threshold is {}.",
            format_count(total, "row"),
            format_percent(low_count as f64 / total as f64),
            format_percent(high_count as f64 / total as f64),
            format_threshold(self.scene.threshold)
        )
    }

    fn format_tooltip(&self, point: Point) -> Option<String> {
        if self.hit_test_threshold(point, false).is_some() {
            return Some("Drag to move the threshold".to_owned());
        }
        let [weight, _] = self.area.hit_test(point)?;
        let bin = to_bin_index(weight);
        let lower_edge = bin as f32 / BIN_COUNT as f32;
        let upper_edge = (bin + 1) as f32 / BIN_COUNT as f32;
        let counts_text = format_class_counts(&self.bin_counts[bin], self.scene.classes());
        Some(format!("weight {lower_edge} to {upper_edge}\n{counts_text}"))
    }

    fn pick_region(&self, start: Point, end: Point) -> Option<Pick> {
        let start_bin = self.find_bin_at(start);
        let end_bin = self.find_bin_at(end);
        let bins = start_bin.min(end_bin)..=start_bin.max(end_bin);
        let rows = (0..)
            .zip(self.weights)
            .filter(|&(_, &weight)| !weight.is_nan() && bins.contains(&to_bin_index(weight)))
            .map(|(row, _)| row);
        Some(Pick::Rows(rows.collect()))
    }

    fn hit_test_threshold(&self, point: Point, is_dragging: bool) -> Option<f64> {
        let [x, y] = point;
        let hit_radius = if y < self.area.top {
            HANDLE_HIT_RADIUS
        } else {
            LINE_HIT_RADIUS
        };
        let is_on_handle = (x - self.threshold_x()).abs() < hit_radius && y < self.area.bottom();
        if !is_dragging && !is_on_handle {
            return None;
        }
        let threshold = f64::from(self.area.to_normalized(point)[0].clamp(0.0, 1.0));
        Some((threshold * THRESHOLD_STEP_COUNT).round() / THRESHOLD_STEP_COUNT)
    }
}
