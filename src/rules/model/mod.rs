//! A fitted network: its inputs, nodes and predictions.

mod activation;
mod calibration;
mod imputation;
mod imputer;
mod input_reader;
mod inputs;
mod network;
mod node;
mod rule_set;
mod shape;
mod shapes;

pub use calibration::{Calibration, TestSet};
pub use imputer::Imputer;
pub(super) use imputer::MixtureComponent;
pub use input_reader::InputColumns;
pub use inputs::{Domain, Input};
pub(crate) use inputs::{InputBatch, InputColumn};
pub use network::{Network, Outline};
pub use node::{Condition, Node, Term};
pub use rule_set::{Prediction, RuleSet};
pub use shape::Shape;
pub(crate) use shapes::{ForwardCache, HalfMaxInterval, LOG_ZERO, Regularization};
