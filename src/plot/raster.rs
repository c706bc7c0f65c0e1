//! A software rasterizer for large batches of markers.

use plotters::style::RGBAColor;

use super::geometry::{Point, compute_euclidean_distance};
use super::markers::{MarkerBatch, MarkerStyle, create_marker_polygon};

/// A sprite pixel with at least this alpha overwrites any pixel. One with less overwrites only pixels that are no more
/// opaque than itself. This approximates alpha blending at a lower cost.
const OVERWRITE_ALPHA: u8 = 160;
/// Pixels with this coverage or less are omitted from a sprite.
const COVERAGE_CUTOFF: f32 = 0.1;
/// An upper bound on the ratio of a marker's circumradius to its nominal radius.
const MAX_RADIUS_FACTOR: f32 = 1.5;

/// An RGBA bitmap.
pub struct Raster {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// The pixels in row-major order, with straight alpha.
    pub rgba: Vec<[u8; 4]>,
}

impl Raster {
    /// Draws `batch` on a transparent bitmap, with `scale` bitmap pixels per CSS pixel.
    pub(super) fn from_markers(batch: &MarkerBatch, width: u32, height: u32, scale: f32) -> Self {
        let stride = width as i32;
        let mut rgba = vec![[0_u8; 4]; width as usize * height as usize];
        let mut sprites: Vec<Option<Vec<SpritePixel>>> = vec![None; batch.styles.len()];
        for marker in &batch.markers {
            let [x, y] = marker.center;
            let center_index = (y * scale) as i32 * stride + (x * scale) as i32;
            let style_index = usize::from(marker.style_index);
            let sprite =
                sprites[style_index].get_or_insert_with(|| create_sprite(batch.styles[style_index], scale, stride));
            for &SpritePixel { offset, color } in &*sprite {
                let [red, green, blue, alpha] = color;
                if let Some(pixel) = rgba.get_mut((center_index + offset) as usize)
                    && alpha >= pixel[3].min(OVERWRITE_ALPHA)
                {
                    *pixel = [red, green, blue, alpha.max(pixel[3])];
                }
            }
        }
        Self { width, height, rgba }
    }
}

#[derive(Clone, Copy)]
struct SpritePixel {
    /// The index in [`Raster::rgba`], relative to that of the marker's center.
    offset: i32,
    color: [u8; 4],
}

/// Returns the antialiased pixels of a marker, for a bitmap with `stride` pixels per row.
fn create_sprite(style: MarkerStyle, scale: f32, stride: i32) -> Vec<SpritePixel> {
    let RGBAColor(red, green, blue, opacity) = style.color;
    let vertices = create_marker_polygon(style.class, [0.0, 0.0], style.radius * scale);
    let half_size = (MAX_RADIUS_FACTOR * style.radius * scale) as i32 + 1;
    let mut pixels = Vec::new();
    for y in -half_size..=half_size {
        for x in -half_size..=half_size {
            let coverage = (compute_signed_distance(&vertices, [x as f32, y as f32]) + 0.5).min(1.0);
            if coverage > COVERAGE_CUTOFF {
                pixels.push(SpritePixel {
                    offset: y * stride + x,
                    color: [red, green, blue, (255.0 * coverage * opacity as f32) as u8],
                });
            }
        }
    }
    pixels
}

/// Returns the minimum signed distance from a point to the edge lines of a convex polygon with clockwise `vertices`.
/// It is positive inside the polygon.
fn compute_signed_distance(vertices: &[Point], [x, y]: Point) -> f32 {
    vertices
        .iter()
        .zip(vertices.iter().cycle().skip(1))
        .map(|(&start, &end)| {
            let cross_product = (end[0] - start[0]) * (y - start[1]) - (end[1] - start[1]) * (x - start[0]);
            cross_product / compute_euclidean_distance(end, start)
        })
        .fold(f32::MAX, f32::min)
}
