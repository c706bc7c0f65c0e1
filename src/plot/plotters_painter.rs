//! The implementation of [`Painter`] for plotters backends.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::figure::Figure;
use super::geometry::Point;
use super::markers::{MarkerBatch, create_marker_polygon};
use super::painter::{Painter, TextAnchor};
use super::raster::Raster;
use super::style::Theme;
use super::text_layout::FONT_SIZE;
use crate::math::sample_systematically;

const FONT_FAMILY: &str = "Inter, system-ui, sans-serif";
/// A batch with more markers than this is rasterized, if the backend can draw bitmaps.
const RASTERIZATION_THRESHOLD: usize = 1000;
/// A batch with more markers than this is rasterized at half resolution on high-DPI displays. Overplotting hides the
/// loss of detail.
const HALF_RESOLUTION_THRESHOLD: usize = 10_000;
/// Minimum device pixel ratio of a high-DPI display.
const HIGH_DPI_SCALE: f32 = 2.0;
/// Maximum number of markers that are drawn as polygons. Larger batches are subsampled.
const MAX_POLYGON_MARKERS: usize = 20_000;

/// Draws figures on a plotters drawing area.
pub struct PlottersPainter<'a, DB: DrawingBackend> {
    /// The drawing target.
    pub area: &'a DrawingArea<DB, Shift>,
    /// Backend pixels per CSS pixel.
    pub scale: f32,
    /// A factor on font sizes, in addition to `scale`.
    pub text_scale: f32,
    /// Draws a bitmap scaled to the whole of `area`, which is much faster than drawing thousands of polygons. `None`
    /// if the backend does not support bitmaps.
    pub draw_bitmap: Option<&'a dyn Fn(&Raster)>,
}

impl<DB: DrawingBackend> PlottersPainter<'_, DB> {
    /// Fills `size` (`[width, height]` in CSS pixels) with the background of `theme`, then draws `figure`.
    pub fn paint_figure(mut self, figure: &dyn Figure, size: Point, theme: Theme) {
        // The extra pixel keeps rounding from leaving the last row or column unfilled.
        self.fill_rectangle([0.0, 0.0], size.map(|length| length + 1.0), theme.background.to_rgba());
        figure.draw(&mut self);
    }

    fn to_backend_point(&self, [x, y]: Point) -> (i32, i32) {
        ((x * self.scale).round() as i32, (y * self.scale).round() as i32)
    }

    fn to_backend_points(&self, points: &[Point]) -> Vec<(i32, i32)> {
        points.iter().map(|&point| self.to_backend_point(point)).collect()
    }

    fn rasterize_markers(&self, batch: &MarkerBatch) -> Raster {
        let is_half_resolution = batch.markers.len() > HALF_RESOLUTION_THRESHOLD && self.scale >= HIGH_DPI_SCALE;
        let divisor = if is_half_resolution { 2 } else { 1 };
        let (width, height) = self.area.dim_in_pixel();
        Raster::from_markers(batch, width / divisor, height / divisor, self.scale / divisor as f32)
    }

    fn draw_marker_polygons(&mut self, batch: &MarkerBatch) {
        for index in sample_systematically(batch.markers.len(), MAX_POLYGON_MARKERS) {
            let marker = batch.markers[index];
            let style = batch.styles[usize::from(marker.style_index)];
            self.fill_polygon(
                &create_marker_polygon(style.class, marker.center, style.radius),
                style.color,
            );
        }
    }
}

// Drawing to a canvas or a string cannot fail, so the results of the plotters calls are ignored.
impl<DB: DrawingBackend> Painter for PlottersPainter<'_, DB> {
    fn fill_polygon(&mut self, vertices: &[Point], color: RGBAColor) {
        let polygon = Polygon::new(self.to_backend_points(vertices), color.filled());
        let _ = self.area.draw(&polygon);
    }

    fn fill_rectangle(&mut self, top_left: Point, bottom_right: Point, color: RGBAColor) {
        let corners = [self.to_backend_point(top_left), self.to_backend_point(bottom_right)];
        let _ = self.area.draw(&Rectangle::new(corners, color.filled()));
    }

    fn draw_line(&mut self, points: &[Point], color: RGBAColor, width: f32) {
        let stroke_width = (width * self.scale).round().max(1.0) as u32;
        let path = PathElement::new(self.to_backend_points(points), color.stroke_width(stroke_width));
        let _ = self.area.draw(&path);
    }

    fn draw_text(&mut self, text: &str, position: Point, anchor: TextAnchor, color: RGBColor) {
        let (alignment, rotation) = match anchor {
            TextAnchor::Start => (HPos::Left, FontTransform::None),
            TextAnchor::Middle => (HPos::Center, FontTransform::None),
            TextAnchor::End => (HPos::Right, FontTransform::None),
            TextAnchor::MiddleRotated => (HPos::Center, FontTransform::Rotate270),
        };
        let font_size = f64::from(FONT_SIZE * self.scale * self.text_scale);
        let font = (FONT_FAMILY, font_size).into_font().transform(rotation);
        let style = font.color(&color).pos(Pos::new(alignment, VPos::Center));
        let _ = self.area.draw_text(text, &style, self.to_backend_point(position));
    }

    fn draw_markers(&mut self, batch: &MarkerBatch) {
        match self.draw_bitmap {
            Some(draw_bitmap) if batch.markers.len() > RASTERIZATION_THRESHOLD => {
                draw_bitmap(&self.rasterize_markers(batch));
            }
            _ => self.draw_marker_polygons(batch),
        }
    }
}
