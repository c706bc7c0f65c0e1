//! The optimizer for networks with smooth nodes: gradient descent on the negative log-likelihood of the labels. A
//! rectangular node's conditions are fitted by histogram search, and only its log-weight is trained by gradient.

mod adam;
mod insertion;

mod objective;
mod optimizer;
mod pruning;
mod regularization;
mod state;
#[cfg(test)]
mod tests;
mod training;

pub(super) use state::GradientOptimizer;
