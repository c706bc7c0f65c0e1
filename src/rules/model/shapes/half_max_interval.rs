//! The shape-independent extent of a membership function, in standardized units.

/// The peak of a membership function, and the bounds at which it is half of its maximum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HalfMaxInterval {
    pub low: f32,
    pub peak: f32,
    pub high: f32,
}
