//! Points in figure coordinates, and hit-testing primitives.

/// A position `[x, y]` in CSS pixels, relative to the top left corner of a figure.
pub type Point = [f32; 2];

/// A drag whose Manhattan length is below this many CSS pixels counts as a click.
const CLICK_TOLERANCE: f32 = 5.0;

/// Returns the point at `radius` from `center`, at an angle of `turns` clockwise from the positive x axis.
#[expect(clippy::disallowed_methods, reason = "drawing does not affect results")]
pub(super) fn compute_circle_point(center: Point, radius: f32, turns: f32) -> Point {
    let (sin, cos) = (turns * std::f32::consts::TAU).sin_cos();
    [center[0] + radius * cos, center[1] + radius * sin]
}

#[expect(clippy::disallowed_methods, reason = "drawing does not affect results")]
pub(super) fn compute_euclidean_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

pub(super) fn compute_manhattan_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs()
}

/// Whether a drag from `start` to `end` is short enough to count as a click.
pub(super) fn is_click(start: Point, end: Point) -> bool {
    compute_manhattan_distance(start, end) < CLICK_TOLERANCE
}

/// Whether `point` is in the closed rectangle with the opposite corners `start` and `end`.
pub(super) fn is_in_rectangle(point: Point, start: Point, end: Point) -> bool {
    (0..2).all(|axis| (start[axis].min(end[axis])..=start[axis].max(end[axis])).contains(&point[axis]))
}
