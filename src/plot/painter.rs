//! Drawing primitives. Figures depend on [`Painter`] only, so they are not monomorphized for each plotters backend.

use plotters::style::{RGBAColor, RGBColor};

use super::geometry::Point;
use super::markers::MarkerBatch;

/// The alignment of text along its baseline. Text is always centered in the perpendicular direction.
#[derive(Clone, Copy)]
pub enum TextAnchor {
    Start,
    Middle,
    End,
    /// Centered, and rotated 90° counterclockwise.
    MiddleRotated,
}

/// A drawing target. All coordinates and lengths are in CSS pixels.
pub trait Painter {
    fn fill_polygon(&mut self, vertices: &[Point], color: RGBAColor);
    fn fill_rectangle(&mut self, top_left: Point, bottom_right: Point, color: RGBAColor);
    fn draw_line(&mut self, points: &[Point], color: RGBAColor, width: f32);
    fn draw_text(&mut self, text: &str, position: Point, anchor: TextAnchor, color: RGBColor);
    fn draw_markers(&mut self, batch: &MarkerBatch);
}
