//! Constructive training of a network. `growth` adds nodes with the `crisp`, `gradient` or `paper` optimizer.

mod boxes;

mod crisp;
mod fit;
mod fold_learner;
mod gradient;
mod growth;
mod imputer_fit;
mod lanes;
mod node_seed;
mod optimizer;
mod outline;
mod paper;
mod training_set;

pub use fit::{FittedNetwork, SizeChoice, fit_network};
pub use fold_learner::{FoldLearner, FoldNetworks, FoldParams, MIN_GAIN_PER_TERM};

pub use growth::{NetworkLearner, NetworkSnapshot};
pub use optimizer::RestartParams;
pub use training_set::{MAX_TRAINING_ROWS, TrainingSet};
