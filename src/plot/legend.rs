//! The legend below a figure, wrapped to the figure's width.

use plotters::style::{Color, RGBAColor};

use super::geometry::{Point, compute_circle_point};
use super::markers::{CIRCLE_CLASS, UNIQUE_MARKER_COUNT, create_marker_polygon};
use super::painter::{Painter, TextAnchor};
use super::style::{Theme, sample_colormap};
use super::text_layout::{estimate_text_width, truncate_to_width};

// All lengths are in CSS pixels.

const LINE_HEIGHT: f32 = 19.0;
const LEFT_MARGIN: f32 = 2.0;
const ENTRY_SPACING: f32 = 13.0;
const MAX_LABEL_WIDTH: f32 = 260.0;
/// The part of the figure width that a label must leave for its symbol and the margins.
const RESERVED_WIDTH: f32 = 24.0;
/// Distances from the left edge of an entry to the center of its symbol and to the start of its label.
const SYMBOL_OFFSET: f32 = 6.0;
const LABEL_OFFSET: f32 = 17.0;

const CLASS_MARKER_RADIUS: f32 = 4.2;
const CIRCLE_RADIUS: f32 = 3.5;
const LINE_SYMBOL_LENGTH: f32 = 13.0;
const PIE_RADIUS: f32 = 5.5;
/// The number of line segments that approximate the full circle of a pie chart.
const PIE_SEGMENT_COUNT: f32 = 20.0;
/// The angle at which the first wedge starts, in turns: 12 o'clock.
const PIE_START_ANGLE: f32 = -0.25;
const EMPTY_UNIT_OUTER_HALF_SIZE: f32 = 5.5;
const EMPTY_UNIT_INNER_HALF_SIZE: f32 = 4.5;
const EMPTY_UNIT_BORDER_OPACITY: f32 = 0.45;

const COLORBAR_WIDTH: f32 = 110.0;
const COLORBAR_HALF_HEIGHT: f32 = 5.0;
/// The width of each uniformly colored band of a colorbar.
const COLORBAR_BAND_WIDTH: usize = 2;
const COLORBAR_LEFT_PADDING: f32 = 5.0;
const COLORBAR_RIGHT_PADDING: f32 = 6.0;
/// The width that the layout reserves for both paddings of a colorbar.
const COLORBAR_TOTAL_PADDING: f32 = 12.0;

pub(super) enum LegendSymbol {
    /// The marker of the class with this index.
    Class(usize),
    Circle(RGBAColor),
    Line {
        color: RGBAColor,
        width: f32,
    },
    /// A pie chart of the first two classes.
    Pie,
    /// An outlined square, for a SOM unit without rows.
    EmptyUnit,
    /// A colorbar between the entry's label, which ends with the minimum, and `max_label`.
    Colorbar {
        max_label: String,
    },
}

impl LegendSymbol {
    /// The width that the symbol adds to that of the label.
    fn width(&self) -> f32 {
        match self {
            Self::Colorbar { max_label } => COLORBAR_WIDTH + COLORBAR_TOTAL_PADDING + estimate_text_width(max_label),
            _ => LABEL_OFFSET,
        }
    }
}

struct LegendEntry {
    /// The midpoint of the entry's left edge.
    position: Point,
    symbol: LegendSymbol,
    label: String,
}

pub(super) struct Legend {
    entries: Vec<LegendEntry>,
    top: f32,
    width: f32,
    /// The midpoint of the left edge of the next entry, if that fits on the current line.
    cursor: Point,
    theme: Theme,
}

impl Legend {
    /// Creates a legend with an entry for each class in `class_names` that has a unique marker.
    pub fn new(class_names: &[String], top: f32, width: f32, theme: Theme) -> Self {
        let mut legend = Self {
            entries: Vec::new(),
            top,
            width,
            cursor: [LEFT_MARGIN, top + LINE_HEIGHT / 2.0],
            theme,
        };
        for (class, name) in class_names.iter().take(UNIQUE_MARKER_COUNT).enumerate() {
            legend.add_entry(LegendSymbol::Class(class), name);
        }
        legend
    }

    /// Appends an entry, on a new line if it does not fit on the current one.
    pub fn add_entry(&mut self, symbol: LegendSymbol, label: &str) {
        let label = truncate_to_width(label, MAX_LABEL_WIDTH.min(self.width - RESERVED_WIDTH));
        let entry_width = estimate_text_width(&label) + symbol.width();
        let [x, y] = self.cursor;
        if x + entry_width > self.width && x > LEFT_MARGIN {
            self.cursor = [LEFT_MARGIN, y + LINE_HEIGHT];
        }
        self.entries.push(LegendEntry {
            position: self.cursor,
            symbol,
            label,
        });
        self.cursor[0] += entry_width + ENTRY_SPACING;
    }

    /// The y coordinate below the last line.
    pub fn bottom(&self) -> f32 {
        if self.entries.is_empty() {
            self.top
        } else {
            self.cursor[1] + LINE_HEIGHT / 2.0
        }
    }

    pub fn draw(&self, painter: &mut dyn Painter) {
        for entry in &self.entries {
            self.draw_symbol(painter, entry);
            let [x, y] = entry.position;
            let label_x = match entry.symbol {
                LegendSymbol::Colorbar { .. } => x,
                _ => x + LABEL_OFFSET,
            };
            painter.draw_text(&entry.label, [label_x, y], TextAnchor::Start, self.theme.muted);
        }
    }

    fn draw_symbol(&self, painter: &mut dyn Painter, entry: &LegendEntry) {
        let theme = self.theme;
        let [x, y] = entry.position;
        let center = [x + SYMBOL_OFFSET, y];
        match entry.symbol {
            LegendSymbol::Class(class) => {
                let polygon = create_marker_polygon(class, center, CLASS_MARKER_RADIUS);
                painter.fill_polygon(&polygon, theme.class_color(class).to_rgba());
            }
            LegendSymbol::Circle(color) => {
                painter.fill_polygon(&create_marker_polygon(CIRCLE_CLASS, center, CIRCLE_RADIUS), color);
            }
            LegendSymbol::Line { color, width } => {
                painter.draw_line(&[[x, y], [x + LINE_SYMBOL_LENGTH, y]], color, width);
            }
            LegendSymbol::Pie => draw_pie_chart(painter, center, PIE_RADIUS, &[2, 1], theme),
            LegendSymbol::EmptyUnit => {
                let border_color = theme.blend_with_background(theme.muted, EMPTY_UNIT_BORDER_OPACITY);
                fill_square_symbol(painter, entry.position, EMPTY_UNIT_OUTER_HALF_SIZE, border_color);
                fill_square_symbol(
                    painter,
                    entry.position,
                    EMPTY_UNIT_INNER_HALF_SIZE,
                    theme.background.to_rgba(),
                );
            }
            LegendSymbol::Colorbar { ref max_label } => {
                let left = x + estimate_text_width(&entry.label) + COLORBAR_LEFT_PADDING;
                draw_colorbar(painter, [left, y]);
                let label_position = [left + COLORBAR_WIDTH + COLORBAR_RIGHT_PADDING, y];
                painter.draw_text(max_label, label_position, TextAnchor::Start, theme.muted);
            }
        }
    }
}

/// Fills a square at the symbol position of the entry whose left edge has the midpoint `[x, y]`.
fn fill_square_symbol(painter: &mut dyn Painter, [x, y]: Point, half_size: f32, color: RGBAColor) {
    let top_left = [x + (SYMBOL_OFFSET - half_size), y - half_size];
    let bottom_right = [x + (SYMBOL_OFFSET + half_size), y + half_size];
    painter.fill_rectangle(top_left, bottom_right, color);
}

/// Draws a colorbar whose left edge has the midpoint `[x, y]`.
fn draw_colorbar(painter: &mut dyn Painter, [x, y]: Point) {
    for offset in (0..COLORBAR_WIDTH as usize).step_by(COLORBAR_BAND_WIDTH) {
        let band_left = x + offset as f32;
        painter.fill_rectangle(
            [band_left, y - COLORBAR_HALF_HEIGHT],
            [band_left + COLORBAR_BAND_WIDTH as f32, y + COLORBAR_HALF_HEIGHT],
            sample_colormap(offset as f32 / COLORBAR_WIDTH),
        );
    }
}

/// Draws a pie chart with a wedge for each nonzero element of `class_counts`.
pub(super) fn draw_pie_chart(
    painter: &mut dyn Painter,
    center: Point,
    radius: f32,
    class_counts: &[usize],
    theme: Theme,
) {
    let total = class_counts.iter().sum::<usize>() as f32;
    let mut start_angle = PIE_START_ANGLE;
    for (class, &count) in class_counts.iter().enumerate() {
        if count == 0 {
            continue;
        }
        let fraction = count as f32 / total;
        let segment_count = (PIE_SEGMENT_COUNT * fraction).ceil();
        let mut vertices: Vec<Point> = (0..=segment_count as usize)
            .map(|index| compute_circle_point(center, radius, start_angle + fraction * index as f32 / segment_count))
            .collect();
        vertices.push(center);
        painter.fill_polygon(&vertices, theme.class_color(class).to_rgba());
        start_angle += fraction;
    }
}
