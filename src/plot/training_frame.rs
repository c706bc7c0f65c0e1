//! One frame of a training run on a scatter plot of the rows: LVQ prototypes with their Voronoi cells, or a SOM lattice.

use plotters::style::Color;

use super::figure::Figure;
use super::geometry::Point;
use super::legend::LegendSymbol;
use super::markers::create_marker_polygon;
use super::painter::{Painter, TextAnchor};
use super::scatter::ScatterPlot;
use super::style::Theme;
use super::tooltip::MAX_CLASS_NAME_LENGTH;
use crate::text::{format_percent, truncate_text};
use crate::view::{DecisionGrid, FrameData, Scene, TrainingFrame};

// All lengths are in CSS pixels.

/// Opacity of the overlay that dims the rows, so that the model stands out.
const OVERLAY_OPACITY: f64 = 0.35;
/// The opacity of a Voronoi cell is `MIN_CELL_OPACITY + CELL_OPACITY_RANGE * purity²`.
const MIN_CELL_OPACITY: f32 = 0.06;
const CELL_OPACITY_RANGE: f32 = 0.22;

/// The marker of the row of the last LVQ update, and the line from it to its nearest prototype.
const UPDATE_MARKER_RADIUS: f32 = 4.0;
const UPDATE_OUTLINE_WIDTH: f32 = 1.5;
const UPDATE_LINE_WIDTH: f32 = 2.5;

/// With more prototypes than this, they have [`SMALL_PROTOTYPE_RADIUS`] and no purity labels.
const MAX_LABELED_PROTOTYPES: usize = 60;
const PROTOTYPE_RADIUS: f32 = 6.0;
const SMALL_PROTOTYPE_RADIUS: f32 = 3.0;
const PROTOTYPE_OUTLINE_WIDTH: f32 = 1.8;
/// Vertical distance from a prototype to its purity label.
const LABEL_OFFSET: f32 = 17.0;
/// A prototype closer than this to the top of the plot area has its label below it.
const LABEL_TOP_CLEARANCE: f32 = 26.0;
/// The size of a purity label's bounding box. A label that would overlap an earlier one is omitted.
const LABEL_WIDTH: f32 = 24.0;
const LABEL_HEIGHT: f32 = 13.0;

const LATTICE_LINE_WIDTH: f32 = 1.0;
const LATTICE_OPACITY: f64 = 0.75;

/// Each `draw_*` method for a model draws one layer, and skips it if `frame` contains another kind of model.
pub(super) struct TrainingFrameFigure<'a> {
    scene: &'a Scene,
    frame: &'a TrainingFrame,
    scatter: ScatterPlot<'a>,
    theme: Theme,
}

impl<'a> TrainingFrameFigure<'a> {
    pub fn new(scene: &'a Scene, frame: &'a TrainingFrame, width: f32, theme: Theme) -> Self {
        let color = theme.foreground.to_rgba();
        let overlay_entry = match frame.data {
            FrameData::Som { .. } => {
                let symbol = LegendSymbol::Line {
                    color,
                    width: LATTICE_LINE_WIDTH,
                };
                (symbol, "neighbours on the map")
            }
            _ => (LegendSymbol::Circle(color), "prototype, with its cell's purity in %"),
        };
        let projection = &scene.table.projection;
        Self {
            scene,
            frame,
            scatter: ScatterPlot::new(
                scene,
                projection,
                scene.classes(),
                false,
                Some(overlay_entry),
                width,
                theme,
            ),
            theme,
        }
    }

    /// Fills each Voronoi cell with its class color, more opaque with higher purity. The boundaries stay unfilled.
    fn draw_voronoi_cells(&self, painter: &mut dyn Painter) {
        let FrameData::Prototypes {
            prototypes,
            cells: nearest_prototypes,
            ..
        } = &self.frame.data
        else {
            return;
        };
        let interior_cells: Vec<Option<u16>> = (0..nearest_prototypes.len())
            .map(|index| (!is_on_voronoi_boundary(nearest_prototypes, index)).then_some(nearest_prototypes[index]))
            .collect();
        self.scatter
            .area
            .fill_cell_runs(painter, &interior_cells, |&prototype_index| {
                let prototype = &prototypes[usize::from(prototype_index?)];
                let purity = prototype.purity.unwrap_or(0.0);
                let opacity = MIN_CELL_OPACITY + CELL_OPACITY_RANGE * purity * purity;
                let class_color = self.theme.class_color(prototype.class.into());
                Some(self.theme.blend_with_background(class_color, opacity))
            });
    }

    /// Highlights `row`, and connects it to the prototype that it updated, at the normalized `prototype_position`.
    fn draw_last_update(&self, painter: &mut dyn Painter, row: usize, prototype_position: [f32; 2]) {
        let row_center = self.scatter.area.to_pixels(self.scene.table.projection.points[row]);
        let prototype_center = self.scatter.area.to_pixels(prototype_position);
        painter.draw_line(
            &[row_center, prototype_center],
            self.theme.foreground.to_rgba(),
            UPDATE_LINE_WIDTH,
        );
        let class = usize::from(self.scene.table.labels[row]);
        self.draw_outlined_marker(painter, class, row_center, UPDATE_MARKER_RADIUS, UPDATE_OUTLINE_WIDTH);
    }

    /// Draws the last LVQ update, then each prototype with its purity label.
    fn draw_prototypes(&self, painter: &mut dyn Painter) {
        let FrameData::Prototypes {
            prototypes,
            last: last_update,
            ..
        } = &self.frame.data
        else {
            return;
        };
        if let Some((row, prototype_index)) = *last_update {
            self.draw_last_update(painter, row, prototypes[prototype_index].position);
        }
        let area = &self.scatter.area;
        let has_labels = prototypes.len() <= MAX_LABELED_PROTOTYPES;
        let radius = if has_labels {
            PROTOTYPE_RADIUS
        } else {
            SMALL_PROTOTYPE_RADIUS
        };
        let mut label_positions: Vec<Point> = Vec::new();
        for prototype in prototypes {
            let [x, y] = area.to_pixels(prototype.position);
            self.draw_outlined_marker(painter, prototype.class.into(), [x, y], radius, PROTOTYPE_OUTLINE_WIDTH);
            let label_y = if y - area.top < LABEL_TOP_CLEARANCE {
                y + LABEL_OFFSET
            } else {
                y - LABEL_OFFSET
            };
            let is_disjoint = label_positions
                .iter()
                .all(|other| (other[0] - x).abs() > LABEL_WIDTH || (other[1] - label_y).abs() > LABEL_HEIGHT);
            if has_labels
                && is_disjoint
                && let Some(purity) = prototype.purity
            {
                let label = format!("{:.0}", 100.0 * purity);
                painter.draw_text(&label, [x, label_y], TextAnchor::Middle, self.theme.foreground);
                label_positions.push([x, label_y]);
            }
        }
    }

    fn draw_outlined_marker(
        &self,
        painter: &mut dyn Painter,
        class: usize,
        center: Point,
        radius: f32,
        outline_width: f32,
    ) {
        let outline = create_marker_polygon(class, center, radius + outline_width);
        painter.fill_polygon(&outline, self.theme.foreground.to_rgba());
        let interior = create_marker_polygon(class, center, radius);
        painter.fill_polygon(&interior, self.theme.class_color(class).to_rgba());
    }

    /// Connects each pair of adjacent SOM units.
    fn draw_lattice(&self, painter: &mut dyn Painter) {
        let FrameData::Som {
            lattice,
            units: unit_positions,
        } = &self.frame.data
        else {
            return;
        };
        let color = self.theme.foreground.mix(LATTICE_OPACITY);
        for unit in 0..lattice.unit_count() {
            for neighbor in lattice.neighbors(unit).filter(|&neighbor| neighbor > unit) {
                let endpoints = [unit, neighbor].map(|index| self.scatter.area.to_pixels(unit_positions[index]));
                painter.draw_line(&endpoints, color, LATTICE_LINE_WIDTH);
            }
        }
    }
}

/// Whether the grid cell at `index` has a different nearest prototype than the grid cell to its right or above it.
fn is_on_voronoi_boundary(nearest_prototypes: &[u16], index: usize) -> bool {
    let is_different = |neighbor: usize| {
        nearest_prototypes
            .get(neighbor)
            .is_some_and(|&prototype| prototype != nearest_prototypes[index])
    };
    let is_last_column = (index + 1).is_multiple_of(DecisionGrid::RESOLUTION);
    (!is_last_column && is_different(index + 1)) || is_different(index + DecisionGrid::RESOLUTION)
}

impl Figure for TrainingFrameFigure<'_> {
    fn height(&self) -> f32 {
        self.scatter.height()
    }

    fn draw(&self, painter: &mut dyn Painter) {
        self.draw_voronoi_cells(painter);
        self.scatter.draw_rows(painter);
        self.scatter
            .area
            .fill_area(painter, self.theme.background.mix(OVERLAY_OPACITY));
        self.draw_prototypes(painter);
        self.draw_lattice(painter);
        self.scatter.area.draw_axes(painter);
        self.scatter.legend.draw(painter);
    }

    fn alt_text(&self) -> String {
        format!("{} {}", self.scatter.alt_text(), self.frame.caption)
    }

    fn format_tooltip(&self, point: Point) -> Option<String> {
        let normalized = self.scatter.area.hit_test(point)?;
        let FrameData::Prototypes { prototypes, cells, .. } = &self.frame.data else {
            return Some(self.scatter.format_coordinates(normalized));
        };
        let prototype = &prototypes[usize::from(cells[DecisionGrid::cell_index(normalized)])];
        let class_name = truncate_text(
            &self.scene.classes()[usize::from(prototype.class)],
            MAX_CLASS_NAME_LENGTH,
        );
        let purity_text = match prototype.purity {
            Some(purity) => format!("{} of its rows agree", format_percent(purity.into())),
            None => "no rows".to_owned(),
        };
        Some(format!("cell of a prototype of {class_name}\n{purity_text}"))
    }
}
