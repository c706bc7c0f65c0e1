//! Draws figures on a canvas with plotters-canvas.

use plotters::prelude::IntoDrawingArea;
use plotters_canvas::CanvasBackend;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use crate::plot::{Figure, PlottersPainter, Raster, Theme};

/// Resizes `canvas` to `pixel_ratio` times the size of `figure`, and draws it. Returns `None` if there is no 2D context.
pub(super) fn draw_on_canvas(
    canvas: &HtmlCanvasElement,
    figure: &dyn Figure,
    width: f32,
    pixel_ratio: f32,
    theme: Theme,
) -> Option<()> {
    let size = [width, figure.height().ceil()];
    resize_canvas(canvas, size.map(|length| (length * pixel_ratio).round() as u32));
    get_context(canvas)?.set_line_join("round");
    let area = CanvasBackend::with_canvas_object(canvas.clone())?.into_drawing_area();
    let draw_bitmap = |raster: &Raster| _ = composite_raster(canvas, raster);
    let painter = PlottersPainter {
        area: &area,
        scale: pixel_ratio,
        text_scale: 1.0,
        draw_bitmap: Some(&draw_bitmap),
    };
    painter.paint_figure(figure, size, theme);
    Some(())
}

/// Skips an unchanged size, because setting it allocates a new bitmap.
fn resize_canvas(canvas: &HtmlCanvasElement, [width, height]: [u32; 2]) {
    if [canvas.width(), canvas.height()] != [width, height] {
        canvas.set_width(width);
        canvas.set_height(height);
    }
}

fn get_context(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    canvas.get_context("2d").ok()??.dyn_into().ok()
}

/// Draws `raster` over all of `canvas`. It goes through a second canvas, because `putImageData` does not alpha-blend.
fn composite_raster(canvas: &HtmlCanvasElement, raster: &Raster) -> Option<()> {
    let layer: HtmlCanvasElement = canvas.clone_node().ok()?.dyn_into().ok()?;
    resize_canvas(&layer, [raster.width, raster.height]);
    let pixels = Clamped(raster.rgba.as_flattened());
    let image = ImageData::new_with_u8_clamped_array_and_sh(pixels, raster.width, raster.height).ok()?;
    get_context(&layer)?.put_image_data(&image, 0.0, 0.0).ok()?;
    let width = f64::from(canvas.width());
    let height = f64::from(canvas.height());
    get_context(canvas)?
        .draw_image_with_html_canvas_element_and_dw_and_dh(&layer, 0.0, 0.0, width, height)
        .ok()
}
