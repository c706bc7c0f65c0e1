//! A bar chart of the suspected label errors, by true class and recorded class.

use plotters::style::Color;

use super::figure::{Figure, Pick};
use super::geometry::Point;
use super::painter::{Painter, TextAnchor};
use super::plot_area::{AxisTicks, PlotArea, TOP_MARGIN};
use super::style::{Theme, UNSELECTED_OPACITY};
use super::text_layout::truncate_to_width;
use crate::text::{format_count, format_integer, join_list};
use crate::view::{ErrorPair, Scene};

// All lengths are in CSS pixels.

/// Only the largest pairs get a bar.
const MAX_BAR_COUNT: usize = 6;
/// The height of one pair: its label, and its bar below that.
const BAND_HEIGHT: f32 = 34.0;
/// Distances from the top of a band.
const LABEL_OFFSET: f32 = 9.0;
const BAR_TOP_OFFSET: f32 = 18.0;
const BAR_BOTTOM_OFFSET: f32 = 29.0;
const LABEL_INSET: f32 = 5.0;
/// The x axis extends to at least this many rows, so that its ticks are whole numbers.
const MIN_AXIS_ROWS: usize = 5;
const MAX_TICK_COUNT: usize = 6;

pub(super) struct ErrorPairChart<'a> {
    scene: &'a Scene,
    pairs: &'a [ErrorPair],
    /// The row count at the right end of the x axis.
    x_max: f32,
    area: PlotArea,
    theme: Theme,
}

impl<'a> ErrorPairChart<'a> {
    /// Returns `None` if no row is suspected.
    pub fn new(scene: &'a Scene, width: f32, theme: Theme) -> Option<Self> {
        let total_count = scene.error_pairs.len();
        let x_max = scene.error_pairs.first()?.rows.len().max(MIN_AXIS_ROWS) as f32;
        let pairs = &scene.error_pairs[..total_count.min(MAX_BAR_COUNT)];
        let title = if pairs.len() < total_count {
            format!(
                "suspected rows (the {MAX_BAR_COUNT} largest of {} pairs)",
                format_integer(total_count)
            )
        } else {
            "suspected rows".to_owned()
        };
        let x_axis = AxisTicks::from_range(&title, [0.0, x_max.into()], MAX_TICK_COUNT);
        let y_axis = AxisTicks::new("", std::iter::empty());
        let area = PlotArea::new(
            width,
            TOP_MARGIN,
            BAND_HEIGHT * pairs.len() as f32,
            x_axis,
            y_axis,
            theme,
        );
        Some(Self {
            scene,
            pairs,
            x_max,
            area,
            theme,
        })
    }

    fn find_band_at(&self, [_, y]: Point) -> usize {
        (((y - self.area.top) / BAND_HEIGHT) as usize).min(self.pairs.len() - 1)
    }

    fn describe_pair(&self, pair: &ErrorPair) -> String {
        format!(
            "{}: {}",
            pair.describe_classes(self.scene.classes()),
            format_count(pair.rows.len(), "row")
        )
    }

    fn draw_bar(&self, painter: &mut dyn Painter, band_top: f32, row_count: usize, class: usize, opacity: f32) {
        let right = self.area.left + self.area.width * row_count as f32 / self.x_max;
        let color = self.theme.blend_with_background(self.theme.class_color(class), opacity);
        painter.fill_rectangle(
            [self.area.left, band_top + BAR_TOP_OFFSET],
            [right, band_top + BAR_BOTTOM_OFFSET],
            color.to_rgba(),
        );
    }
}

impl Figure for ErrorPairChart<'_> {
    fn height(&self) -> f32 {
        self.area.legend_top()
    }

    fn draw(&self, painter: &mut dyn Painter) {
        let selection = &self.scene.selection;
        for (index, pair) in self.pairs.iter().enumerate() {
            let band_top = self.area.top + BAND_HEIGHT * index as f32;
            let opacity = if selection.is_empty() { 1.0 } else { UNSELECTED_OPACITY };
            self.draw_bar(painter, band_top, pair.rows.len(), pair.label, opacity);
            let selected_count = pair
                .rows
                .iter()
                .filter(|row| selection.binary_search(row).is_ok())
                .count();
            if selected_count > 0 {
                self.draw_bar(painter, band_top, selected_count, pair.label, 1.0);
            }
            let text = truncate_to_width(&self.describe_pair(pair), self.area.width - LABEL_INSET);
            let position = [self.area.left + LABEL_INSET, band_top + LABEL_OFFSET];
            painter.draw_text(&text, position, TextAnchor::Start, self.theme.foreground);
        }
        self.area.draw_axes(painter);
    }

    fn alt_text(&self) -> String {
        format!(
            "Suspected label errors. {}.",
            join_list(self.pairs.iter().map(|pair| self.describe_pair(pair)), "and")
        )
    }

    fn format_tooltip(&self, point: Point) -> Option<String> {
        self.area.hit_test(point)?;
        Some(self.describe_pair(&self.pairs[self.find_band_at(point)]))
    }

    fn pick_region(&self, start: Point, end: Point) -> Option<Pick> {
        let start_band = self.find_band_at(start);
        let end_band = self.find_band_at(end);
        let pairs = &self.pairs[start_band.min(end_band)..=start_band.max(end_band)];
        let mut rows = Vec::from_iter(pairs.iter().flat_map(|pair| &pair.rows).copied());
        rows.sort_unstable();
        Some(Pick::Rows(rows))
    }
}
