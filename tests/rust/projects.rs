//! A project restores every result without training.

use std::io::{Cursor, read_to_string};
use std::sync::Arc;

use siftmap::experiment::{Experiment, Opened, Phase, PhaseResult};
use siftmap::filter::RowStatus;
use siftmap::formats::{Link, Project, TableRef};
use siftmap::math::{Learner, Pool};
use siftmap::rules::Network;
use siftmap::table::Table;
use siftmap::{Error, Result};

use crate::common::{TestExperiment, load_sample};

const PROJECT_V1: &[u8] = include_bytes!("../fixtures/project-v1.siftmap");
const TRAINING_ERROR: &str = "training was requested";

/// A pool that fails every job.
struct FailingPool;

impl Pool for FailingPool {
    async fn run<L: Learner>(&self, _: Arc<L::Data>, _: Vec<L::Params>, _: impl FnMut(L::Model)) -> Result<()> {
        Err(Error::Aborted(TRAINING_ERROR.to_owned()))
    }

    fn slice_progress(&self, _: usize, _: usize) -> Self {
        Self
    }
}

/// Runs the phases that `project` has results for, and fails if any of them trains.
fn restore_experiment(project: Project) -> Result<Experiment> {
    let settings = project.link.settings;
    let mut experiment = Experiment::new(Opened::new(Table::read(project.table, &settings.table)?, &settings)?);
    let phases: Vec<Phase> = project.results.iter().map(PhaseResult::phase).collect();
    experiment.restore(project.results, &settings);
    for phase in phases {
        pollster::block_on(experiment.run(phase, &settings, &FailingPool, |_| {}))?;
    }
    Ok(experiment)
}

fn create_project(fixture: &TestExperiment, csv: &str) -> Project {
    Project {
        name: "t.csv".to_owned(),
        link: Link::new(TableRef::from_file(csv.as_bytes()), fixture.settings.clone()),
        table: csv.into(),
        results: fixture.experiment.get_current_results(&fixture.settings),
    }
}

#[test]
fn results_round_trip_bit_for_bit() {
    let csv_with_missing_label = load_sample("wisconsin").replacen(",benign", ",", 1);
    let cases = [
        (csv_with_missing_label, "rows.remove=3&rows.relabel=9:malignant"),
        (load_sample("votes"), "rules.shapes=all"),
        (load_sample("iris"), "preset=paper"),
    ];
    for (csv, query) in cases {
        let original = TestExperiment::open(&csv, query).run_phases(&Phase::ALL);
        let bytes = create_project(&original, &csv).write().unwrap();
        let project = Project::read(&bytes).unwrap().unwrap();
        assert_eq!(project.link.settings, original.settings);
        assert_eq!(project.table, csv.as_bytes());
        assert_eq!(project.results.len(), 5);

        let restored = restore_experiment(project).unwrap();
        assert_eq!(restored.fingerprint(), original.experiment.fingerprint(), "{query}");
        let serialize_weights = |experiment: &Experiment| serde_json::to_string(&experiment.weights).unwrap();
        assert_eq!(serialize_weights(&restored), serialize_weights(&original.experiment));
        assert_eq!(
            restored.learned().unwrap().predictions,
            original.fitted_network().predictions
        );
    }
}

#[test]
fn incompatible_results_are_recomputed() {
    let fixture = TestExperiment::open(load_sample("iris"), "").run_phases(&[Phase::Filter, Phase::Map, Phase::Rules]);
    let error = restore_experiment(create_project(&fixture, &load_sample("wine")))
        .err()
        .unwrap();
    assert_eq!(error.to_string(), TRAINING_ERROR);
}

#[test]
fn stale_results_are_not_saved() {
    let mut fixture =
        TestExperiment::open(load_sample("iris"), "").run_phases(&[Phase::Filter, Phase::Map, Phase::Rules]);
    fixture.settings.map.width = Some(3);
    let saved_phases = Vec::from_iter(create_project(&fixture, "").results.iter().map(PhaseResult::phase));
    assert_eq!(saved_phases, [Phase::Filter, Phase::Rules]);
}

fn read_v1_entry(name: &str) -> String {
    let mut archive = zip::ZipArchive::new(Cursor::new(PROJECT_V1)).unwrap();
    read_to_string(archive.by_name(name).unwrap()).unwrap()
}

#[test]
fn version_1_project_restores_all_results() {
    let project = Project::read(PROJECT_V1).unwrap().unwrap();
    assert_eq!(project.results.len(), 5);
    assert_eq!(project.link.settings.overrides.remove, [5]);

    let has_validation = |result: &PhaseResult| matches!(result, PhaseResult::Rules(rules) if rules.score.is_some() && !rules.growth.is_empty());
    assert!(project.results.iter().any(has_validation));

    let experiment = restore_experiment(project).unwrap();
    let stored_results = read_v1_entry("results.json");
    assert!(stored_results.contains(&serde_json::to_string(&experiment.weights.as_ref().unwrap().weights).unwrap()));
    assert!(stored_results.contains(&serde_json::to_string(&experiment.maps).unwrap()));
    let stored_network = Network::from_json(read_v1_entry("model.json").as_bytes()).unwrap();
    assert_eq!(experiment.learned().unwrap().network, stored_network);
}

#[test]
fn version_1_project_keeps_the_rows_whose_weights_reach_a_quarter() {
    let experiment = restore_experiment(Project::read(PROJECT_V1).unwrap().unwrap()).unwrap();
    let weights = experiment.weights.unwrap();
    assert_eq!(weights.default_threshold, 0.25);
    assert!(weights.noise.is_none());
}

#[test]
fn truncated_project_is_rejected() {
    let message = Project::read(&PROJECT_V1[..999]).err().unwrap().to_string();
    assert!(message.contains("cut short"), "{message}");
}

/// Opens a frozen project of a simulated staff table whose 20th row is a subtotal, and restores its results.
fn open_frozen_project(bytes: &[u8]) -> TestExperiment {
    let project = Project::read(bytes).unwrap().unwrap();
    let mut fixture = TestExperiment::open_with_settings(project.table, project.link.settings);
    fixture.experiment.restore(project.results, &fixture.settings);
    let fixture = fixture.run_phases(&[Phase::Filter, Phase::Map, Phase::Rules]);
    assert!(fixture.experiment.has_restored_results());
    fixture
}

#[test]
fn project_of_0_2_0_keeps_its_label_and_the_rows_of_its_decisions() {
    let fixture = open_frozen_project(include_bytes!("../fixtures/project-0.2.0.siftmap"));
    assert_eq!(fixture.scene.classes(), ["north", "south"]);
    assert_eq!(fixture.scene.statuses.statuses[24], RowStatus::RemovedByUser);
    assert_eq!(fixture.experiment.opened.table.line_number(24), 26);
}

#[test]
fn project_of_0_3_0_keeps_its_fixes_and_its_hand_in() {
    let fixture = open_frozen_project(include_bytes!("../fixtures/project-0.3.0.siftmap"));
    assert_eq!(fixture.scene.classes(), ["No", "Yes"]);
    assert_eq!(fixture.scene.statuses.statuses[24], RowStatus::RemovedByUser);
    assert_eq!(fixture.experiment.opened.table.line_number(24), 27);
    assert_eq!(fixture.fitted_network().network.cell_fixes.len(), 2);
    assert_eq!(fixture.settings.display.answer.as_deref(), Some("Because"));
}
