//! Line charts of two fractions against a count: accuracy against nodes, and row weights against prototypes.

use plotters::style::{Color, RGBAColor};

use super::figure::{Figure, Pick};
use super::geometry::Point;
use super::legend::{Legend, LegendSymbol};
use super::markers::{CIRCLE_CLASS, create_marker_polygon};
use super::painter::Painter;
use super::plot_area::{AxisTicks, PlotArea, Tick};
use super::style::Theme;
use crate::evaluate::{GrowthPoint, SweepPoint};
use crate::math::sample_systematically;
use crate::text::{format_count, format_percent, join_list};
use crate::view::Scene;

// All lengths are in CSS pixels.

const TOP_MARGIN: f32 = 12.0;
const PLOT_HEIGHT: f32 = 170.0;
/// The data points span the normalized x coordinates from `X_PADDING` to `X_PADDING + X_SPAN`.
const X_PADDING: f32 = 0.03;
const X_SPAN: f32 = 0.94;
/// A lower bound on the logarithmic x range. Prevents a division by zero for a single prototype count.
const MIN_LOG_RANGE: f32 = 0.1;
const MAX_X_TICK_INTERVALS: usize = 12;
const MAX_Y_TICK_COUNT: usize = 6;
/// The y axis starts at the multiple of 0.1 that is at least `Y_PADDING` below all values and [`MAX_Y_MIN`].
const Y_PADDING: f64 = 0.01;
const MAX_Y_MIN: f64 = 0.95;

const PRIMARY_LINE_WIDTH: f32 = 2.5;
const SECONDARY_LINE_WIDTH: f32 = 1.5;
const SECONDARY_OPACITY: f32 = 0.6;
/// A series with more data points than this is drawn without markers.
const MAX_MARKER_COUNT: usize = 39;
/// The band that highlights the current node count.
const HIGHLIGHT_HALF_WIDTH: f32 = 7.0;
const HIGHLIGHT_OPACITY: f32 = 0.16;
/// The alt text describes a systematic sample of up to this many data points.
const MAX_ALT_TEXT_POINTS: usize = 12;

#[derive(Clone, Copy)]
enum Series {
    Primary,
    Secondary,
}

impl Series {
    fn color(self, theme: Theme) -> RGBAColor {
        match self {
            Self::Primary => theme.foreground.to_rgba(),
            Self::Secondary => theme.blend_with_background(theme.muted, SECONDARY_OPACITY),
        }
    }

    fn line_width(self) -> f32 {
        match self {
            Self::Primary => PRIMARY_LINE_WIDTH,
            Self::Secondary => SECONDARY_LINE_WIDTH,
        }
    }

    fn to_legend_symbol(self, theme: Theme) -> LegendSymbol {
        LegendSymbol::Line {
            color: self.color(theme),
            width: self.line_width(),
        }
    }
}

/// The values of both series at one count.
struct DataPoint {
    /// The normalized x coordinate.
    x: f32,
    primary_value: f64,
    secondary_value: f64,
    tooltip: String,
    pick: Option<Pick>,
    is_highlighted: bool,
}

impl DataPoint {
    fn value(&self, series: Series) -> f64 {
        match series {
            Series::Primary => self.primary_value,
            Series::Secondary => self.secondary_value,
        }
    }
}

struct ChartLabels {
    y_title: &'static str,
    primary_series: &'static str,
    secondary_series: &'static str,
}

pub(super) struct LineChart {
    data_points: Vec<DataPoint>,
    /// The lower bound of the y axis. The upper bound is 1.
    y_min: f64,
    area: PlotArea,
    legend: Legend,
    theme: Theme,
}

impl LineChart {
    /// Plots accuracy against the node count. Returns `None` if `scene` has no rules or no growth curve.
    pub fn from_growth_curve(scene: &Scene, width: f32, theme: Theme) -> Option<Self> {
        let report = scene.rules.as_ref()?;
        // The last rule is ELSE, which is not a node.
        let current_node_count = report.rules.len() - 1;
        let max_node_count = scene.growth.last()?.node_count.max(current_node_count).max(1);
        let normalize_count = |count: usize| X_PADDING + X_SPAN * count as f32 / max_node_count as f32;
        let node_counts = scene.growth.iter().map(|point| point.node_count);
        let nearest_node_count = node_counts.min_by_key(|count| count.abs_diff(current_node_count));
        let data_points = scene.growth.iter().map(|point| DataPoint {
            x: normalize_count(point.node_count),
            primary_value: point.validation_accuracy,
            secondary_value: point.training_accuracy,
            tooltip: format_growth_tooltip(point),
            pick: (point.node_count > 0).then_some(Pick::Nodes(point.node_count)),
            is_highlighted: Some(point.node_count) == nearest_node_count,
        });
        let tick_step = max_node_count.div_ceil(MAX_X_TICK_INTERVALS);
        let ticks = (0..=max_node_count).step_by(tick_step).map(|count| Tick {
            position: normalize_count(count),
            label: count.to_string(),
        });
        let x_axis = AxisTicks::new("nodes", ticks);
        let labels = ChartLabels {
            y_title: if report.is_balanced {
                "balanced accuracy (%)"
            } else {
                "accuracy (%)"
            },
            primary_series: "held-out",
            secondary_series: "training",
        };
        Some(Self::new(data_points.collect(), x_axis, labels, width, theme))
    }

    /// Plots the kept fraction and the mean weight against the prototype count. Returns `None` if `scene` has no sweep.
    pub fn from_prototype_sweep(scene: &Scene, width: f32, theme: Theme) -> Option<Self> {
        let log_min = compute_log_prototype_count(scene.sweep.first()?);
        let log_max = compute_log_prototype_count(scene.sweep.last()?);
        let log_range = (log_max - log_min).max(MIN_LOG_RANGE);
        let compute_x =
            |point: &SweepPoint| X_PADDING + X_SPAN * (compute_log_prototype_count(point) - log_min) / log_range;
        let data_points = scene.sweep.iter().map(|point| DataPoint {
            x: compute_x(point),
            primary_value: point.kept_fraction,
            secondary_value: point.mean_weight,
            tooltip: format_sweep_tooltip(point),
            pick: Some(Pick::Prototypes(point.prototype_count)),
            is_highlighted: false,
        });
        let ticks = scene.sweep.iter().map(|point| Tick {
            position: compute_x(point),
            label: point.prototype_count.to_string(),
        });
        let x_axis = AxisTicks::new("prototypes (log scale)", ticks);
        let labels = ChartLabels {
            y_title: "per cent",
            primary_series: "rows kept",
            secondary_series: "mean weight",
        };
        Some(Self::new(data_points.collect(), x_axis, labels, width, theme))
    }

    fn new(data_points: Vec<DataPoint>, x_axis: AxisTicks, labels: ChartLabels, width: f32, theme: Theme) -> Self {
        let min_value = data_points
            .iter()
            .flat_map(|point| [point.secondary_value, point.primary_value])
            .fold(MAX_Y_MIN, f64::min);
        let y_min = ((min_value - Y_PADDING).max(0.0) * 10.0).floor() / 10.0;
        let y_axis = AxisTicks::from_range(labels.y_title, [100.0 * y_min, 100.0], MAX_Y_TICK_COUNT);
        let area = PlotArea::new(width, TOP_MARGIN, PLOT_HEIGHT, x_axis, y_axis, theme);
        let mut legend = Legend::new(&[], area.legend_top(), width, theme);
        legend.add_entry(Series::Primary.to_legend_symbol(theme), labels.primary_series);
        legend.add_entry(Series::Secondary.to_legend_symbol(theme), labels.secondary_series);
        Self {
            data_points,
            y_min,
            area,
            legend,
            theme,
        }
    }

    fn draw_series(&self, painter: &mut dyn Painter, series: Series) {
        let color = series.color(self.theme);
        let vertices: Vec<Point> = self
            .data_points
            .iter()
            .map(|point| {
                let y = (point.value(series) - self.y_min) / (1.0 - self.y_min);
                self.area.to_pixels([point.x, y as f32])
            })
            .collect();
        painter.draw_line(&vertices, color, series.line_width());
        if vertices.len() <= MAX_MARKER_COUNT {
            let marker_radius = series.line_width() + 1.0;
            for vertex in vertices {
                painter.fill_polygon(&create_marker_polygon(CIRCLE_CLASS, vertex, marker_radius), color);
            }
        }
    }

    /// Returns the data point that is horizontally nearest to `point`, or `None` if `point` is outside the plot area.
    fn find_nearest_data_point(&self, point: Point) -> Option<&DataPoint> {
        let [x, _] = self.area.hit_test(point)?;
        self.data_points
            .iter()
            .min_by(|a, b| (a.x - x).abs().total_cmp(&(b.x - x).abs()))
    }
}

#[expect(clippy::disallowed_methods, reason = "drawing does not affect results")]
fn compute_log_prototype_count(point: &SweepPoint) -> f32 {
    (point.prototype_count as f32).ln()
}

fn format_growth_tooltip(point: &GrowthPoint) -> String {
    let mut tooltip = format!(
        "{}, {}\nheld-out {}\ntraining {}",
        format_count(point.node_count, "node"),
        format_count(point.term_count, "condition"),
        format_percent(point.validation_accuracy),
        format_percent(point.training_accuracy)
    );
    if let [best_shape, other_shapes @ ..] = &point.tried_shapes[..]
        && !other_shapes.is_empty()
    {
        let other_names = join_list(other_shapes.iter().map(|shape| shape.name()), "and");
        tooltip += &format!("\n{} beat {other_names}", best_shape.name());
    }
    tooltip
}

fn format_sweep_tooltip(point: &SweepPoint) -> String {
    format!(
        "{}\n{} of rows kept\nmean weight {:.2}",
        format_count(point.prototype_count, "prototype"),
        format_percent(point.kept_fraction),
        point.mean_weight
    )
}

impl Figure for LineChart {
    fn height(&self) -> f32 {
        self.legend.bottom()
    }

    fn draw(&self, painter: &mut dyn Painter) {
        for point in self.data_points.iter().filter(|point| point.is_highlighted) {
            let [x, _] = self.area.to_pixels([point.x, 0.0]);
            painter.fill_rectangle(
                [x - HIGHLIGHT_HALF_WIDTH, self.area.top],
                [x + HIGHLIGHT_HALF_WIDTH, self.area.bottom()],
                self.theme.blend_with_background(self.theme.muted, HIGHLIGHT_OPACITY),
            );
        }
        self.area.draw_gridlines(painter);
        self.draw_series(painter, Series::Secondary);
        self.draw_series(painter, Series::Primary);
        self.area.draw_axes(painter);
        self.legend.draw(painter);
    }

    fn alt_text(&self) -> String {
        let descriptions: Vec<String> = sample_systematically(self.data_points.len(), MAX_ALT_TEXT_POINTS)
            .map(|index| self.data_points[index].tooltip.replace('\n', ", "))
            .collect();
        format!("Line chart. {}.", descriptions.join("; "))
    }

    fn format_tooltip(&self, point: Point) -> Option<String> {
        Some(self.find_nearest_data_point(point)?.tooltip.clone())
    }

    fn pick_region(&self, _start: Point, end: Point) -> Option<Pick> {
        self.find_nearest_data_point(end)?.pick.clone()
    }
}
