//! The smooth transfer functions. Each is one file that implements
//! [`TransferFunction`](transfer_function::TransferFunction), and one match arm in [`Shape::transfer_function`]. A rectangular
//! node is a conjunction of crisp conditions and has no transfer function here.

mod asymmetric_gaussian;
mod bicentral;
mod conical;
mod dynamic;
mod gaussian;
mod half_max_interval;
mod minkowski;
mod norm_difference;
mod transfer_function;
mod trapezoidal;
mod triangular;

use dynamic::DynTransferFunction;
pub(crate) use dynamic::ForwardCache;
pub(crate) use half_max_interval::HalfMaxInterval;
pub(crate) use transfer_function::{LOG_ZERO, Regularization};

use super::node::Node;
use super::shape::Shape;

impl Shape {
    /// The shape's transfer function; `None` for a rectangle, which is not differentiable. `is_rotated` affects only
    /// bicentral nodes.
    pub(crate) fn transfer_function(self, is_rotated: bool) -> Option<&'static dyn DynTransferFunction> {
        Some(match self {
            Self::Rectangular => return None,
            Self::Triangular => &triangular::Triangular,
            Self::Trapezoidal => &trapezoidal::Trapezoidal,
            Self::Gaussian => &gaussian::Gaussian,
            Self::AsymmetricGaussian => &asymmetric_gaussian::AsymmetricGaussian,
            Self::Bicentral if is_rotated => &bicentral::RotatedBicentral,
            Self::Bicentral => &bicentral::Bicentral,
            Self::Conical => &conical::Conical,
            Self::NormDifference => &norm_difference::NormDifference,
        })
    }
}

impl Node {
    /// The node's transfer function; `None` if it is rectangular. A bicentral node with shared parameters is rotated.
    pub(crate) fn transfer_function(&self) -> Option<&'static dyn DynTransferFunction> {
        self.shape.transfer_function(!self.shared_params.is_empty())
    }
}
