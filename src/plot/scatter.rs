//! A scatter plot of the rows in a two-dimensional projection.

use std::borrow::Cow;

use plotters::style::Color;

use super::figure::{Figure, Pick};
use super::geometry::{Point, compute_manhattan_distance, is_click, is_in_rectangle};
use super::legend::{Legend, LegendSymbol};
use super::markers::{CIRCLE_CLASS, Marker, MarkerBatch, MarkerStyle};
use super::painter::Painter;
use super::plot_area::{AxisTicks, PlotArea, TOP_MARGIN};
use super::style::Theme;
use super::tooltip::{MAX_AXIS_TITLE_LENGTH, MAX_CLASS_NAME_LENGTH};
use crate::dataset::MISSING;
use crate::math::sample_systematically;
use crate::text::{format_count, format_integer, truncate_text};
use crate::view::{Projection, Scene};

// All lengths are in CSS pixels.

/// The height of the plot area as a fraction of the figure width, within [`MIN_HEIGHT`] and [`MAX_HEIGHT`].
const HEIGHT_RATIO: f32 = 0.66;
const MIN_HEIGHT: f32 = 150.0;
const MAX_HEIGHT: f32 = 400.0;
const MAX_TICK_COUNT: usize = 7;

/// Larger tables are subsampled for drawing. Hit-testing uses all rows.
const MAX_DRAWN_ROWS: usize = 50_000;
/// Rows are drawn in this many interleaved passes, so that no class of a sorted table is always on top.
const INTERLEAVE_STRIDE: usize = 16;
/// Maximum Manhattan distance from the pointer to a marker that it hits.
const HIT_RADIUS: f32 = 11.0;

/// The marker radius is `RADIUS_FACTOR * sqrt(area per row) + MIN_RADIUS`, up to [`MAX_RADIUS`].
const RADIUS_FACTOR: f32 = 0.16;
const MIN_RADIUS: f32 = 0.75;
const MAX_RADIUS: f32 = 3.8;
/// Opacity of the markers while the selection is empty.
const MARKER_OPACITY: f64 = 0.92;
/// Opacity of the markers outside a non-empty selection.
const UNSELECTED_MARKER_OPACITY: f32 = 0.28;
/// Opacity and relative radius of the markers of removed rows, in a plot of the kept rows.
const REMOVED_OPACITY: f32 = 0.3;
const REMOVED_RADIUS_FACTOR: f32 = 0.7;

/// The markers of a selection of up to this many rows are enlarged and outlined.
const MAX_OUTLINED_ROWS: usize = 300;
const OUTLINED_RADIUS_INCREMENT: f32 = 0.8;
const MIN_OUTLINED_RADIUS: f32 = 3.2;
const OUTLINE_WIDTH: f32 = 1.2;

/// The marker styles of one class. The discriminant is the offset from the index of the class's first style.
#[derive(Clone, Copy)]
enum StyleVariant {
    Default,
    Selected,
    /// A larger marker behind a selected one.
    Outline,
}

impl StyleVariant {
    const COUNT: usize = 3;
}

pub(super) struct ScatterPlot<'a> {
    scene: &'a Scene,
    projection: &'a Projection,
    /// Whether removed rows are dimmed, and excluded from rectangle selections.
    is_kept_only: bool,
    /// The rows that stand out, in ascending order; usually the selection.
    highlighted_rows: Cow<'a, [u32]>,
    pub area: PlotArea,
    pub legend: Legend,
    theme: Theme,
}

impl<'a> ScatterPlot<'a> {
    /// Creates a plot in the table's projection. Returns `None` if `is_kept_only` is true and the filter has not run.
    pub fn from_table(scene: &'a Scene, is_kept_only: bool, width: f32, theme: Theme) -> Option<Self> {
        if is_kept_only && scene.weights.is_none() {
            return None;
        }
        let projection = &scene.table.projection;
        Some(Self::new(
            scene,
            projection,
            scene.classes(),
            is_kept_only,
            None,
            width,
            theme,
        ))
    }

    /// Creates a plot in the table's projection that highlights the selection or, if that is empty, the rows that are set aside.
    pub fn from_removed_rows(scene: &'a Scene, width: f32, theme: Theme) -> Self {
        let removed_rows =
            (0..scene.row_count() as u32).filter(|&row| !scene.statuses.statuses[row as usize].is_kept());
        let removed_rows = Vec::from_iter(removed_rows.filter(|_| scene.selection.is_empty()));
        let legend_entry =
            (!removed_rows.is_empty()).then_some((LegendSymbol::Circle(theme.foreground.to_rgba()), "bold: set aside"));
        let mut plot = Self::new(
            scene,
            &scene.table.projection,
            scene.classes(),
            false,
            legend_entry,
            width,
            theme,
        );
        if !removed_rows.is_empty() {
            plot.highlighted_rows = removed_rows.into();
        }
        plot
    }

    /// `overlay_entry` is the legend symbol and label of a layer that the caller draws on the plot.
    pub fn new(
        scene: &'a Scene,
        projection: &'a Projection,
        class_names: &[String],
        is_kept_only: bool,
        overlay_entry: Option<(LegendSymbol, &str)>,
        width: f32,
        theme: Theme,
    ) -> Self {
        let x_axis = AxisTicks::from_axis(&projection.axes[0], MAX_TICK_COUNT);
        let y_axis = AxisTicks::from_axis(&projection.axes[1], MAX_TICK_COUNT);
        let height = (HEIGHT_RATIO * width).clamp(MIN_HEIGHT, MAX_HEIGHT);
        let area = PlotArea::new(width, TOP_MARGIN, height, x_axis, y_axis, theme);

        let mut legend = Legend::new(class_names, area.legend_top(), width, theme);
        if let Some((symbol, label)) = overlay_entry {
            legend.add_entry(symbol, label);
        }
        if is_kept_only {
            let color = theme.blend_with_background(theme.muted, REMOVED_OPACITY);
            legend.add_entry(LegendSymbol::Circle(color), "set aside");
        }
        if scene.statuses.labels.contains(&MISSING) {
            legend.add_entry(LegendSymbol::Circle(theme.muted.to_rgba()), "no label");
        }
        Self {
            scene,
            projection,
            is_kept_only,
            highlighted_rows: Cow::Borrowed(&scene.selection),
            area,
            legend,
            theme,
        }
    }

    /// Draws the markers, without the axes and the legend.
    pub fn draw_rows(&self, painter: &mut dyn Painter) {
        let styles = self.create_styles();
        let removed_style_index = styles.len() as u16 - 1;
        let sampled_rows: Vec<usize> = sample_systematically(self.scene.row_count(), MAX_DRAWN_ROWS).collect();
        let (included_rows, removed_rows): (Vec<usize>, Vec<usize>) = (0..INTERLEAVE_STRIDE)
            .flat_map(|offset| sampled_rows.iter().skip(offset).step_by(INTERLEAVE_STRIDE))
            .partition(|&&row| self.is_included(row));

        let mut markers = Vec::new();
        markers.extend(removed_rows.into_iter().map(|row| Marker {
            center: self.locate_row(row),
            style_index: removed_style_index,
        }));
        markers.extend(
            included_rows
                .into_iter()
                .map(|row| self.create_marker(row, StyleVariant::Default)),
        );
        self.append_selection_markers(&mut markers);
        painter.draw_markers(&MarkerBatch { styles, markers });
    }

    /// Formats the data values at `normalized` coordinates, one axis per line.
    pub fn format_coordinates(&self, normalized: [f32; 2]) -> String {
        let mut lines = Vec::new();
        for (axis, coordinate) in self.projection.axes.iter().zip(normalized) {
            // The y axis of a table with one feature is random jitter, with a single unnamed category.
            if axis.category_names != [""] {
                let title = truncate_text(&axis.title, MAX_AXIS_TITLE_LENGTH);
                lines.push(format!("{title}: {}", axis.format_value(axis.denormalize(coordinate))));
            }
        }
        lines.join("\n")
    }

    fn is_included(&self, row: usize) -> bool {
        !self.is_kept_only || self.scene.statuses.statuses[row].is_kept()
    }

    fn is_selection_outlined(&self) -> bool {
        self.highlighted_rows.len() <= MAX_OUTLINED_ROWS
    }

    fn locate_row(&self, row: usize) -> Point {
        self.area.to_pixels(self.projection.points[row])
    }

    /// Returns a style for each [`StyleVariant`] of each class and of the missing label, then one for removed rows.
    fn create_styles(&self) -> Vec<MarkerStyle> {
        let theme = self.theme;
        let area_per_row = self.area.width * self.area.height / self.scene.row_count().min(MAX_DRAWN_ROWS) as f32;
        let radius = (RADIUS_FACTOR * area_per_row.sqrt() + MIN_RADIUS).min(MAX_RADIUS);
        let selected_radius = if self.is_selection_outlined() {
            (radius + OUTLINED_RADIUS_INCREMENT).max(MIN_OUTLINED_RADIUS)
        } else {
            radius
        };
        let mut styles = Vec::new();
        for class in (0..self.scene.classes().len()).chain([usize::from(MISSING)]) {
            let class_color = theme.class_color(class);
            let color = if self.highlighted_rows.is_empty() {
                class_color.mix(MARKER_OPACITY)
            } else {
                theme.blend_with_background(class_color, UNSELECTED_MARKER_OPACITY)
            };
            styles.push(MarkerStyle { class, color, radius });
            styles.push(MarkerStyle {
                class,
                color: class_color.to_rgba(),
                radius: selected_radius,
            });
            styles.push(MarkerStyle {
                class,
                color: theme.foreground.to_rgba(),
                radius: selected_radius + OUTLINE_WIDTH,
            });
        }
        styles.push(MarkerStyle {
            class: CIRCLE_CLASS,
            color: theme.blend_with_background(theme.muted, REMOVED_OPACITY),
            radius: REMOVED_RADIUS_FACTOR * radius,
        });
        styles
    }

    fn create_marker(&self, row: usize, variant: StyleVariant) -> Marker {
        // The styles of the missing label follow those of the last class.
        let class_index = usize::from(self.scene.statuses.labels[row]).min(self.scene.classes().len());
        Marker {
            center: self.locate_row(row),
            style_index: (StyleVariant::COUNT * class_index + variant as usize) as u16,
        }
    }

    fn append_selection_markers(&self, markers: &mut Vec<Marker>) {
        let selection = &self.highlighted_rows;
        let is_outlined = self.is_selection_outlined();
        for index in sample_systematically(selection.len(), MAX_DRAWN_ROWS) {
            let row = selection[index] as usize;
            if is_outlined {
                markers.push(self.create_marker(row, StyleVariant::Outline));
            }
            if self.is_included(row) {
                markers.push(self.create_marker(row, StyleVariant::Selected));
            } else if is_outlined {
                markers.push(self.create_marker(row, StyleVariant::Default));
            }
        }
    }

    /// Returns the row nearest to `point` within [`HIT_RADIUS`], together with all rows at the same distance.
    fn find_nearest_rows(&self, point: Point) -> Vec<u32> {
        let compute_distance = |row: usize| compute_manhattan_distance(self.locate_row(row), point);
        let min_distance = (0..self.scene.row_count())
            .map(compute_distance)
            .fold(HIT_RADIUS, f32::min);
        (0..self.scene.row_count())
            .filter(|&row| compute_distance(row) <= min_distance)
            .map(|row| row as u32)
            .collect()
    }
}

impl Figure for ScatterPlot<'_> {
    fn height(&self) -> f32 {
        self.legend.bottom()
    }

    fn draw(&self, painter: &mut dyn Painter) {
        self.draw_rows(painter);
        self.area.draw_axes(painter);
        self.legend.draw(painter);
    }

    fn alt_text(&self) -> String {
        let [x_axis, y_axis] = &self.projection.axes;
        let row_count = (0..self.scene.row_count()).filter(|&row| self.is_included(row)).count();
        let noun = if self.is_kept_only { "kept row" } else { "row" };
        format!(
            "Scatter plot of {}: {} against {}.",
            format_count(row_count, noun),
            y_axis.title,
            x_axis.title
        )
    }

    fn format_tooltip(&self, point: Point) -> Option<String> {
        let scene = self.scene;
        let nearest_rows = self.find_nearest_rows(point);
        let row = *nearest_rows.first()? as usize;
        let class_name = match scene.classes().get(usize::from(scene.statuses.labels[row])) {
            Some(name) => truncate_text(name, MAX_CLASS_NAME_LENGTH),
            None => "no label".to_owned(),
        };
        let mut tooltip = format!("line {}: {class_name}", scene.table.line_numbers[row]);
        if nearest_rows.len() > 1 {
            tooltip += &format!(" (and {} more here)", format_integer(nearest_rows.len() - 1));
        }
        tooltip += &format!("\n{}", self.format_coordinates(self.projection.points[row]));
        if let Some(row_weights) = &scene.weights
            && !row_weights.weights[row].is_nan()
        {
            let status = scene.statuses.statuses[row].description();
            tooltip += &format!("\nweight {:.2}, {status}", row_weights.weights[row]);
        }
        Some(tooltip)
    }

    fn pick_region(&self, start: Point, end: Point) -> Option<Pick> {
        if is_click(start, end) {
            return Some(Pick::Rows(self.find_nearest_rows(end)));
        }
        let rows = (0..self.scene.row_count())
            .filter(|&row| self.is_included(row) && is_in_rectangle(self.locate_row(row), start, end))
            .map(|row| row as u32);
        Some(Pick::Rows(rows.collect()))
    }
}
