//! Rule extraction with a Feature Space Mapping (FSM) network (Duch, Adamczak & Diercksen).

mod explained_class;
mod export;
mod model;
mod settings;
mod train;

pub use model::{Network, Prediction};
pub use settings::RuleSettings;
pub use train::FittedNetwork;

#[doc(hidden)]
pub use model::Shape;
#[doc(hidden)]
pub use settings::{RuleParams, TrainingRows};
#[doc(hidden)]
pub use train::{FoldLearner, NetworkLearner, SizeChoice, fit_network};

pub(crate) use explained_class::OneVsRest;
pub(crate) use export::text::{RuleDescription, format_support};
pub(crate) use model::{Calibration, Domain, Input, InputColumns, Node, RuleSet, Term, TestSet};
pub(crate) use train::{
    FoldNetworks, FoldParams, MAX_TRAINING_ROWS, MIN_GAIN_PER_TERM, NetworkSnapshot, RestartParams, TrainingSet,
};
