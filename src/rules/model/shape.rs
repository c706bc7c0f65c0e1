//! The kinds of transfer function that a node can have.

use serde::{Deserialize, Serialize};

/// The kind of a node's transfer function.
// The variant order is significant: training compares shapes, and fingerprints hash the discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Shape {
    Rectangular,
    Triangular,
    Trapezoidal,
    Gaussian,
    AsymmetricGaussian,
    Bicentral,
    Conical,
    NormDifference,
}

impl Shape {
    /// Every shape, in declaration order.
    pub const ALL: [Shape; 8] = [
        Self::Rectangular,
        Self::Triangular,
        Self::Trapezoidal,
        Self::Gaussian,
        Self::AsymmetricGaussian,
        Self::Bicentral,
        Self::Conical,
        Self::NormDifference,
    ];

    /// The kebab-case name that settings and model files use.
    pub fn name(self) -> String {
        String::from(match self {
            Self::Rectangular => "rectangular",
            Self::Triangular => "triangular",
            Self::Trapezoidal => "trapezoidal",
            Self::Gaussian => "gaussian",
            Self::AsymmetricGaussian => "asymmetric-gaussian",
            Self::Bicentral => "bicentral",
            Self::Conical => "conical",
            Self::NormDifference => "norm-difference",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_is_in_declaration_order() {
        for (index, shape) in Shape::ALL.into_iter().enumerate() {
            assert_eq!(shape as usize, index);
        }
    }

    #[test]
    fn name_equals_serialized_name() {
        for shape in Shape::ALL {
            assert_eq!(serde_json::to_value(shape).unwrap(), shape.name());
        }
    }
}
