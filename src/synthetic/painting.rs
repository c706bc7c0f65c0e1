//! A dataset that the user paints with a brush. It is encoded for links as Base64 with two bytes for each point.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::error::{Error, Result};
use crate::math::random::Seed;

/// Maximum number of points, which bounds the length of a link.
const MAX_POINTS: usize = 3000;
/// Radius within which the brush erases points.
const BRUSH_RADIUS: f32 = 6.0;
/// Standard deviation of new points around the brush position.
const BRUSH_STD_DEV: f32 = 0.6 * BRUSH_RADIUS;
/// Number of points that one brush stroke adds.
const POINTS_PER_STROKE: usize = 3;
/// Number of brush strokes in the default painting.
const DEFAULT_STROKE_COUNT: u8 = 8;
/// The position of each class in the default painting. Stroke `i` is offset from it by `i` along both axes.
const DEFAULT_CLASS_POSITIONS: [[f32; 2]; 2] = [[28.0, 66.0], [70.0, 36.0]];

/// A list of `([x, y], class)` points with coordinates from 0 to [`Painting::MAX_COORDINATE`]. The class indices in use
/// are contiguous from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Painting(pub Vec<([u8; 2], u8)>);

impl Painting {
    /// The name of each class.
    pub const CLASS_NAMES: [&str; 4] = ["A", "B", "C", "D"];
    /// The maximum of both coordinates.
    pub const MAX_COORDINATE: f32 = 100.0;

    /// Decodes the output of [`Painting::encode`]. `None` gives the default painting, which has two clusters.
    ///
    /// # Errors
    ///
    /// Fails if `encoded` is not Base64, has an odd number of bytes or has too many points.
    pub fn parse(encoded: Option<&str>) -> Result<Self> {
        let Some(encoded) = encoded else {
            return Ok(Self::with_default_points());
        };
        match URL_SAFE_NO_PAD.decode(encoded) {
            Ok(bytes) if bytes.len() % 2 == 0 && bytes.len() <= 2 * MAX_POINTS => Ok(Self::from_bytes(&bytes)),
            _ => Err(Error::Link("its painted points are damaged or cut short".to_owned())),
        }
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        let mut points = Vec::new();
        for &[x_byte, y_byte] in bytes.as_chunks().0 {
            let class = (x_byte & 1) << 1 | y_byte & 1;
            points.push(([x_byte >> 1, y_byte >> 1], class));
        }
        Self(points)
    }

    fn with_default_points() -> Self {
        let mut painting = Self(Vec::new());
        for stroke in 0..DEFAULT_STROKE_COUNT {
            let class = stroke % 2;
            let position = DEFAULT_CLASS_POSITIONS[usize::from(class)].map(|coordinate| coordinate + f32::from(stroke));
            painting.add_points(position, class);
        }
        painting
    }

    /// Encodes the points as URL-safe Base64. Each byte holds a 7-bit coordinate followed by one bit of the class.
    pub fn encode(&self) -> String {
        let bytes: Vec<u8> = self
            .0
            .iter()
            .flat_map(|&([x, y], class)| [x << 1 | class >> 1, y << 1 | class & 1])
            .collect();
        URL_SAFE_NO_PAD.encode(bytes)
    }

    /// The number of classes in use.
    pub fn class_count(&self) -> usize {
        self.0
            .iter()
            .map(|&(_, class)| usize::from(class) + 1)
            .max()
            .unwrap_or(0)
    }

    /// Adds normally distributed points around `center`. `class` is limited to the first unused class index.
    pub fn add_points(&mut self, center: [f32; 2], class: u8) {
        let max_class = self.class_count().min(Self::CLASS_NAMES.len() - 1) as u8;
        let mut rng = Seed::new(0).derive_indexed(self.0.len()).to_rng();
        for _ in 0..POINTS_PER_STROKE.min(MAX_POINTS - self.0.len()) {
            let position = center.map(|mean| {
                let coordinate = mean + BRUSH_STD_DEV * rng.sample_standard_normal() as f32;
                coordinate.round().clamp(0.0, Self::MAX_COORDINATE) as u8
            });
            self.0.push((position, class.min(max_class)));
        }
    }

    /// Removes the points within the brush radius of `center` and renumbers the remaining classes contiguously.
    pub fn erase_points(&mut self, center: [f32; 2]) {
        let [center_x, center_y] = center;
        self.0
            .retain(|&([x, y], _)| libm::hypotf(f32::from(x) - center_x, f32::from(y) - center_y) > BRUSH_RADIUS);
        let used_classes: Vec<u8> = (0..Self::CLASS_NAMES.len() as u8)
            .filter(|class| self.0.iter().any(|(_, point_class)| point_class == class))
            .collect();
        for (_, class) in &mut self.0 {
            *class = used_classes.partition_point(|used_class| used_class < class) as u8;
        }
    }

    /// Formats the points as CSV with the columns `x`, `y` and `class`.
    pub fn to_csv(&self) -> String {
        let mut csv = String::from("x,y,class\n");
        for &([x, y], class) in &self.0 {
            csv += &format!("{x},{y},{}\n", Self::CLASS_NAMES[usize::from(class)]);
        }
        csv
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_painting() -> Painting {
        Painting(vec![([0, 100], 0), ([50, 50], 1), ([100, 0], 2), ([99, 1], 3)])
    }

    #[test]
    fn encoding_round_trips() {
        let expected = create_painting();
        assert_eq!(Painting::parse(Some(&expected.encode())).unwrap(), expected);
    }

    #[test]
    fn erasing_a_class_renumbers_the_later_classes() {
        let mut painting = create_painting();
        painting.erase_points([52.0, 48.0]);
        assert_eq!(painting.to_csv(), "x,y,class\n0,100,A\n100,0,B\n99,1,C\n");
    }
}
