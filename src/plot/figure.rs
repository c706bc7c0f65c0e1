//! The interface that all figures implement.

use serde::Serialize;

use super::geometry::Point;
use super::painter::Painter;

/// The result of a click or a drag on a figure.
#[derive(Clone, Debug, PartialEq, Serialize, tsify::Tsify)]
#[serde(tag = "kind", content = "value", rename_all = "kebab-case")]
pub enum Pick {
    /// The indices of the rows to select.
    Rows(Vec<u32>),
    /// The node count to grow the network to.
    Nodes(usize),
    /// The prototype count to run the filter with.
    Prototypes(usize),
    /// The position to paint at, in data coordinates.
    Position([f32; 2]),
}

/// A figure that has been laid out for a width.
pub trait Figure {
    /// The height in CSS pixels.
    fn height(&self) -> f32;

    /// Draws the figure with `painter`.
    fn draw(&self, painter: &mut dyn Painter);

    /// A description for screen readers.
    fn alt_text(&self) -> String;

    /// The tooltip for `point`, or `None` if there is no data at `point`.
    fn format_tooltip(&self, point: Point) -> Option<String>;

    /// Hit-tests a drag from `start` to `end`. A click is a drag whose ends nearly coincide.
    fn pick_region(&self, _start: Point, _end: Point) -> Option<Pick> {
        None
    }

    /// The filter threshold that `point` maps to, if `point` is on the threshold handle or `is_dragging` is true.
    fn hit_test_threshold(&self, _point: Point, _is_dragging: bool) -> Option<f64> {
        None
    }
}
