//! View models and result sentences for the web app, the HTML report and the CLI.

mod data_warnings;
mod decision_grid;
mod evaluation_report;
mod filter_report;
mod map_report;
mod membership;
mod messages;
mod overview;
mod projection;
mod resolved_settings;
mod result_table;
mod row_table;
mod rules_report;
mod scene;
mod scene_update;
mod single_prediction;
mod training_frame;
mod training_stepper;

pub use decision_grid::DecisionGrid;
pub use evaluation_report::{ComparisonReport, ScoreReport};
pub use filter_report::FilterReport;
pub use map_report::MapReport;
pub use membership::Membership;
pub use messages::{describe_fingerprint_match, describe_predictions};
pub use overview::Overview;
pub use projection::{Axis, Projection};
pub use resolved_settings::ResolvedSettings;
pub use result_table::ResultTable;
pub use row_table::{RowDetail, RowPage, RowQuery};
pub use rules_report::RulesReport;
pub use scene::{Report, Scene, SelectionPreset};
pub use scene_update::{SceneUpdate, TableView};
pub use single_prediction::SinglePrediction;
pub use training_frame::{FrameData, TrainingFrame};
pub use training_stepper::TrainingStepper;
