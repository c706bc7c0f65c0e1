//! Random sequences of review actions, exports and reloads, compared with a plain model of the decisions.

use proptest::prelude::*;
use siftmap::filter::{RowAction, RowStatus};
use siftmap::formats::{Export, Link, TableRef};

use crate::common::{TestExperiment, create_proptest_config, generate_blobs};

const ROW_COUNT: usize = 40;
const CLASS_NAMES: [&str; 2] = ["a", "b"];
const QUERY: &str = "filter.runs=5";

#[derive(Clone, Debug)]
enum Step {
    Keep(usize),
    Remove(usize),
    Relabel(usize, usize),
    Reset(usize),
    /// Exports all rows and opens the export.
    ReopenExport,
    /// Encodes the settings as a link and decodes it.
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Decision {
    Undecided,
    Kept,
    Removed,
    Relabeled,
}

fn generate_step() -> impl Strategy<Value = Step> {
    // Few rows, so that steps often meet on one.
    let row = (0..8_usize).prop_map(|index| index * 5);
    prop_oneof![
        row.clone().prop_map(Step::Keep),
        row.clone().prop_map(Step::Remove),
        (row.clone(), 0..CLASS_NAMES.len()).prop_map(|(row, class)| Step::Relabel(row, class)),
        row.prop_map(Step::Reset),
        Just(Step::ReopenExport),
        Just(Step::Reload),
    ]
}

fn get_original_class(row: usize) -> usize {
    row * CLASS_NAMES.len() / ROW_COUNT
}

fn apply_action(fixture: &mut TestExperiment, action: &RowAction, row: usize) {
    fixture
        .scene
        .apply_row_action(&mut fixture.settings, action, &[row as u32]);
    fixture.scene.apply_settings(&fixture.settings).unwrap();
}

fn export_rows(fixture: &TestExperiment) -> Vec<u8> {
    Export::AllRows
        .to_bytes(&fixture.experiment, &fixture.settings)
        .unwrap()
}

fn apply_step(fixture: &mut TestExperiment, expected: &mut [Decision], step: Step) {
    match step {
        Step::Keep(row) => {
            apply_action(fixture, &RowAction::Keep, row);
            if expected[row] != Decision::Relabeled {
                expected[row] = Decision::Kept;
            }
        }
        Step::Remove(row) => {
            apply_action(fixture, &RowAction::Remove, row);
            expected[row] = Decision::Removed;
        }
        Step::Relabel(row, class) => {
            apply_action(fixture, &RowAction::Relabel(CLASS_NAMES[class].to_owned()), row);
            expected[row] = if class == get_original_class(row) {
                Decision::Kept
            } else {
                Decision::Relabeled
            };
        }
        Step::Reset(row) => {
            apply_action(fixture, &RowAction::Reset, row);
            expected[row] = Decision::Undecided;
        }
        Step::ReopenExport => {
            let export = export_rows(fixture);
            *fixture = TestExperiment::run_filter(&export, QUERY);
            assert_eq!(String::from_utf8(export_rows(fixture)), String::from_utf8(export));
        }
        Step::Reload => {
            let fragment = Link::new(TableRef::File("none".to_owned()), fixture.settings.clone()).encode();
            let settings = Link::decode(&fragment.unwrap()).unwrap().settings;
            assert_eq!(settings, fixture.settings);
        }
    }
}

proptest! {
    #![proptest_config(create_proptest_config(40))]

    #[test]
    fn decisions_survive_exports_and_reloads(steps in prop::collection::vec(generate_step(), 1..25)) {
        let csv = generate_blobs(1, &[("a", ROW_COUNT / 2, &[0.0, 0.0], 1.0), ("b", ROW_COUNT / 2, &[4.0, 0.0], 1.0)]);
        let mut fixture = TestExperiment::run_filter(csv, QUERY);
        let mut expected = [Decision::Undecided; ROW_COUNT];
        for step in steps {
            apply_step(&mut fixture, &mut expected, step);
            let statuses = &fixture.scene.statuses;
            for (row, &decision) in expected.iter().enumerate() {
                let actual = match statuses.statuses[row] {
                    RowStatus::KeptByUser => Decision::Kept,
                    RowStatus::RemovedByUser => Decision::Removed,
                    RowStatus::Relabeled => Decision::Relabeled,
                    _ => Decision::Undecided,
                };
                prop_assert_eq!(actual, decision, "row {}", row);
                let has_other_class = usize::from(statuses.labels[row]) != get_original_class(row);
                prop_assert_eq!(has_other_class, decision == Decision::Relabeled, "row {}", row);
            }
        }
    }
}
