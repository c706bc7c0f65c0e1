//! The network's decision regions and the activation contours of its nodes, with a scatter plot of the rows.

use plotters::style::Color;

use super::figure::{Figure, Pick};
use super::geometry::Point;
use super::legend::LegendSymbol;
use super::painter::Painter;
use super::scatter::ScatterPlot;
use super::style::{Theme, blend_colors};
use super::tooltip::MAX_CLASS_NAME_LENGTH;
use crate::text::{format_count, truncate_text};
use crate::view::{DecisionGrid, RulesReport, Scene};

/// With more rules than this, only the selected rule's contours are drawn, so that the rows stay visible.
const MAX_CONTOURED_RULES: usize = 16;

const REGION_OPACITY: f32 = 0.16;
const SELECTED_REGION_OPACITY: f32 = 0.3;
const LOW_CONFIDENCE_OPACITY: f32 = 0.07;

/// The fraction of the class color in a contour's color. The remainder is the foreground color.
const CONTOUR_COLOR_FRACTION: f32 = 0.6;
/// A contour's width in CSS pixels is `MIN_CONTOUR_WIDTH + CONTOUR_WIDTH_PER_LEVEL * level`.
const MIN_CONTOUR_WIDTH: f32 = 0.5;
const CONTOUR_WIDTH_PER_LEVEL: f32 = 2.0;
const LEGEND_LINE_WIDTH: f32 = 1.5;
/// Contour points within this normalized distance (0.6 cells) of the grid's border are omitted: they only close the
/// polygon and are not at the contour's level.
const BORDER_MARGIN: f32 = 0.6 / DecisionGrid::RESOLUTION as f32;

/// The properties of a grid cell that determine its color.
#[derive(PartialEq)]
struct CellStyle {
    class: usize,
    is_low_confidence: bool,
    is_selected: bool,
}

impl CellStyle {
    fn opacity(&self) -> f32 {
        if self.is_selected {
            SELECTED_REGION_OPACITY
        } else if self.is_low_confidence {
            LOW_CONFIDENCE_OPACITY
        } else {
            REGION_OPACITY
        }
    }
}

pub(super) struct DecisionRegionsFigure<'a> {
    grid: &'a DecisionGrid,
    report: &'a RulesReport,
    selected_rule: Option<usize>,
    scatter: ScatterPlot<'a>,
    theme: Theme,
}

impl<'a> DecisionRegionsFigure<'a> {
    pub fn new(
        scene: &'a Scene,
        grid: &'a DecisionGrid,
        report: &'a RulesReport,
        selected_rule: Option<usize>,
        width: f32,
        theme: Theme,
    ) -> Self {
        let label = if report.rules.len() > MAX_CONTOURED_RULES {
            "the rule that you pick"
        } else if report.is_crisp {
            "a rule's bounds"
        } else {
            "activation 0.2, 0.4, 0.6, 0.8"
        };
        let symbol = LegendSymbol::Line {
            color: theme.muted.to_rgba(),
            width: LEGEND_LINE_WIDTH,
        };
        let overlay_entry = Some((symbol, label));
        Self {
            grid,
            report,
            selected_rule,
            scatter: ScatterPlot::new(
                scene,
                &grid.projection,
                &report.classes,
                false,
                overlay_entry,
                width,
                theme,
            ),
            theme,
        }
    }

    fn draw_regions(&self, painter: &mut dyn Painter) {
        let theme = self.theme;
        let styles: Vec<CellStyle> = self
            .grid
            .predictions
            .iter()
            .map(|prediction| CellStyle {
                class: prediction.class.into(),
                is_low_confidence: prediction.is_low_confidence(),
                is_selected: self.selected_rule == Some(prediction.node.into()),
            })
            .collect();
        self.scatter.area.fill_cell_runs(painter, &styles, |style| {
            Some(theme.blend_with_background(theme.class_color(style.class), style.opacity()))
        });
    }

    fn draw_contours(&self, painter: &mut dyn Painter) {
        for contour in &self.grid.contours {
            let is_visible = match self.selected_rule {
                Some(rule) => rule == contour.node,
                None => self.report.rules.len() <= MAX_CONTOURED_RULES,
            };
            if !is_visible {
                continue;
            }
            let class_color = self.theme.class_color(self.report.rules[contour.node].class);
            let color = blend_colors(self.theme.foreground, class_color, CONTOUR_COLOR_FRACTION);
            let width = MIN_CONTOUR_WIDTH + CONTOUR_WIDTH_PER_LEVEL * contour.level;
            for polyline in contour.points.split(is_on_border).filter(|polyline| polyline.len() > 1) {
                let points: Vec<Point> = polyline
                    .iter()
                    .map(|&point| self.scatter.area.to_pixels(point))
                    .collect();
                painter.draw_line(&points, color, width);
            }
        }
    }
}

fn is_on_border(normalized: &[f32; 2]) -> bool {
    let interior = BORDER_MARGIN..1.0 - BORDER_MARGIN;
    normalized.iter().any(|coordinate| !interior.contains(coordinate))
}

impl Figure for DecisionRegionsFigure<'_> {
    fn height(&self) -> f32 {
        self.scatter.height()
    }

    fn draw(&self, painter: &mut dyn Painter) {
        self.draw_regions(painter);
        self.scatter.draw_rows(painter);
        self.draw_contours(painter);
        self.scatter.area.draw_axes(painter);
        self.scatter.legend.draw(painter);
    }

    fn alt_text(&self) -> String {
        format!(
            "{} Behind them, the regions of {} and ELSE.",
            self.scatter.alt_text(),
            format_count(self.report.rules.len() - 1, "rule")
        )
    }

    fn format_tooltip(&self, point: Point) -> Option<String> {
        let normalized = self.scatter.area.hit_test(point)?;
        let prediction = self.grid.predictions[DecisionGrid::cell_index(normalized)];
        let rule_number = usize::from(prediction.node) + 1;
        let rule_name = if rule_number < self.report.rules.len() {
            format!("rule {rule_number}")
        } else {
            "ELSE".to_owned()
        };
        let class_name = truncate_text(
            &self.report.classes[usize::from(prediction.class)],
            MAX_CLASS_NAME_LENGTH,
        );
        let percentage = 100.0 * prediction.probability;
        let header = self
            .scatter
            .format_tooltip(point)
            .unwrap_or_else(|| self.scatter.format_coordinates(normalized));
        let mut tooltip = format!("{header}\nhere: {class_name} ({percentage:.0}%), by {rule_name}");
        for (node, percentages) in &self.grid.activations {
            let degree = f32::from(percentages[DecisionGrid::cell_index(normalized)]) / 100.0;
            tooltip += &format!("\nmembership in rule {}: {degree:.2}", node + 1);
        }
        Some(tooltip)
    }

    fn pick_region(&self, start: Point, end: Point) -> Option<Pick> {
        self.scatter.pick_region(start, end)
    }
}
