//! Planted findings and their fixes, descriptions of rows, clusters, and the corrected table.

use siftmap::experiment::Phase;
use siftmap::formats::Export;
use siftmap::rules::Network;
use siftmap::view::{FindingKind, RowDetail, SelectionDescription, SelectionPreset};

use crate::common::{TestExperiment, generate_blobs, generate_csv, predict_csv, read_column};

const ROW_COUNT: usize = 400;
const MASS: usize = 0;
const SCORE: usize = 2;
const CLASS: usize = 3;

/// Returns the cells of a clean table with the columns `mass`, `size`, `score` and `class`, without its header.
fn generate_cells() -> Vec<Vec<String>> {
    let csv = generate_csv(1, "", ROW_COUNT, |rng| {
        let mass = rng.sample_uniform_range(2.0, 5.0);
        let size = rng.sample_uniform_range(10.0, 20.0);
        let is_positive = mass + rng.sample_standard_normal() > 3.5;
        format!(
            "{mass:.3},{size:.3},{},{}",
            1 + rng.sample_uniform_index(5),
            if is_positive { "positive" } else { "negative" }
        )
    });
    csv.trim()
        .lines()
        .map(|line| line.split(',').map(str::to_owned).collect())
        .collect()
}

fn to_csv(cells: &[Vec<String>]) -> String {
    let lines = cells.iter().map(|row| row.join(",") + "\n");
    format!("mass,size,score,class\n{}", String::from_iter(lines))
}

/// Returns a table with one planted problem of each kind that concerns rows.
fn generate_spoiled_csv() -> String {
    let mut cells = generate_cells();
    cells[10][MASS] = "3250".to_owned();
    cells[11][MASS] = "2900".to_owned();
    cells[20][SCORE] = "99".to_owned();
    cells[30][CLASS] = "negatve".to_owned();
    cells[40][CLASS] = "positive".to_owned();
    cells.push(cells[50].clone());
    cells.push(cells[40].clone());
    cells[ROW_COUNT + 1][CLASS] = "negative".to_owned();
    to_csv(&cells)
}

fn list_findings(fixture: &TestExperiment) -> Vec<(FindingKind, Vec<usize>)> {
    fixture
        .scene
        .iter_findings()
        .map(|finding| (finding.kind, finding.rows.clone()))
        .collect()
}

fn export_csv(fixture: &TestExperiment, export: Export) -> String {
    let bytes = export.to_bytes(&fixture.experiment, &fixture.settings).unwrap();
    String::from_utf8(bytes)
        .unwrap()
        .trim_start_matches('\u{feff}')
        .to_owned()
}

#[test]
fn clean_table_has_no_findings() {
    let fixture = TestExperiment::open(to_csv(&generate_cells()), "").run_phases(&[Phase::Filter, Phase::Map]);
    assert_eq!(list_findings(&fixture), []);
}

#[test]
fn repeats_of_few_discrete_columns_are_not_copies() {
    let csv = generate_csv(1, "a,b,c,class", ROW_COUNT, |rng| {
        let [a, b, c, class] = [5, 5, 5, 2].map(|level_count| rng.sample_uniform_index(level_count));
        format!("{a},{b},{c},{class}")
    });
    assert_eq!(list_findings(&TestExperiment::open(csv, "")), []);
}

#[test]
fn planted_problems_are_found_with_their_rows() {
    let expected = [
        (FindingKind::MissingCode, vec![20]),
        (FindingKind::Spelling, vec![30]),
        (FindingKind::ConflictingDuplicate, vec![40, ROW_COUNT + 1]),
        (FindingKind::Duplicate, vec![50, ROW_COUNT]),
        (FindingKind::Outlier, vec![10, 11]),
    ];
    assert_eq!(
        list_findings(&TestExperiment::open(generate_spoiled_csv(), "")),
        expected
    );
}

#[test]
fn fixes_give_a_corrected_table_and_a_list_of_changes() {
    let mut fixture = TestExperiment::open(generate_spoiled_csv(), "");
    for index in 0..list_findings(&fixture).len() {
        fixture.scene.toggle_fix(&mut fixture.settings, index);
    }
    let fixed = TestExperiment::open_with_settings(generate_spoiled_csv(), fixture.settings);
    let corrected = export_csv(&fixed, Export::Corrected);
    let mut expected = generate_cells();
    expected[10][MASS] = "3.25".to_owned();
    expected[11][MASS] = "2.9".to_owned();
    expected[20][SCORE] = String::new();
    expected[30][CLASS] = "negative".to_owned();
    expected.remove(40);
    assert_eq!(corrected, to_csv(&expected));
    assert_eq!(list_findings(&TestExperiment::open(corrected, "")), []);

    let changes = export_csv(&fixed, Export::Changes);
    assert_eq!(
        read_column(&changes, "row"),
        ["11", "12", "21", "31", "41", "401", "402"]
    );
    assert!(changes.contains("21,22,set to missing,score,99,\n"), "{changes}");
}

#[test]
fn corrected_table_has_relabels_and_the_rows_set_aside() {
    let csv = generate_blobs(1, &[("a", 50, &[0.0], 1.0), ("b", 50, &[1.0], 1.0)]);
    let fixture = TestExperiment::run_filter(csv, "filter.threshold=0.6&rows.relabel=1:b");
    assert!(fixture.kept_fraction() < 0.9);
    let classes = read_column(export_csv(&fixture, Export::Corrected), "class");
    assert_eq!(classes.len(), 100);
    assert_eq!(classes[..2], ["b", "a"]);
}

#[test]
fn saved_model_applies_the_missing_codes_of_its_training() {
    let fixture = TestExperiment::fit_rules(to_csv(&generate_cells()), "missing=999");
    let network = Network::from_json(fixture.fitted_network().network.to_json().as_bytes()).unwrap();
    let output = predict_csv(&network, "mass,size,score\n999,15,3\n,15,3\n5,15,3\n", false).unwrap();
    let probabilities = read_column(&output, "siftmap_probability_positive");
    assert_eq!(probabilities[0], probabilities[1]);
    assert_eq!(read_column(&output, "mass")[0], "999");
}

#[test]
fn one_hot_siblings_of_the_label_are_one_leak() {
    let csv = generate_csv(1, "x,is_a,is_b,is_c,class", ROW_COUNT, |rng| {
        let class = rng.sample_uniform_index(3);
        format!(
            "{:.3},{},{}",
            rng.sample_uniform(),
            ["1,0,0", "0,1,0", "0,0,1"][class],
            ["a", "b", "c"][class]
        )
    });
    let mut fixture = TestExperiment::open(csv, "");
    assert_eq!(list_findings(&fixture), [(FindingKind::Leak, Vec::new())]);
    fixture.scene.toggle_fix(&mut fixture.settings, 0);
    assert_eq!(fixture.settings.table.ignore, ["is_a", "is_b", "is_c"]);
}

#[test]
fn row_far_from_the_map_is_found_without_a_label() {
    let mut csv = generate_csv(1, "a,b,c,d", ROW_COUNT, |rng| {
        let common = rng.sample_standard_normal();
        [(); 4]
            .map(|()| format!("{:.3}", common + 0.1 * rng.sample_standard_normal()))
            .join(",")
    });
    csv += "2.5,-2.5,2.5,-2.5\n";
    let fixture = TestExperiment::open(csv, "").run_phases(&[Phase::Map]);
    assert_eq!(list_findings(&fixture), [(FindingKind::Outlier, vec![ROW_COUNT])]);
}

#[test]
fn selection_is_described_by_the_column_that_defines_it() {
    let csv = generate_blobs(1, &[("a", 100, &[0.0, 0.0], 1.0), ("b", 100, &[0.0, 10.0], 1.0)]);
    let opened = TestExperiment::open(csv, "").experiment.opened;
    let description = SelectionDescription::new(&opened, &opened.data.labels, &Vec::from_iter(100..200));
    assert_eq!(description.class_mix, "100% b");
    assert_eq!(description.differences.len(), 1);
    let sentence = &description.differences[0].sentence;
    assert!(sentence.starts_with("f1 ≥ "), "{sentence}");
    assert!(
        sentence.ends_with("in 100% of these rows, and in 0% of the rest."),
        "{sentence}"
    );
}

#[test]
fn doubtful_row_is_explained_by_the_deciding_column() {
    let csv = generate_blobs(1, &[("a", 100, &[0.0, 0.0], 1.0), ("b", 100, &[0.0, 10.0], 1.0)]) + "0.1,10.2,a\n";
    let fixture = TestExperiment::run_filter(csv, "");
    let detail = RowDetail::new(&fixture.experiment, &fixture.scene.statuses, 200);
    assert_eq!(detail.deciding_columns, [1]);
    assert!(
        detail.reasons[0].contains("(here 10.2), as in 100% of b rows"),
        "{:?}",
        detail.reasons
    );
}

#[test]
fn clusters_recover_blobs_and_the_rules_describe_them() {
    let csv = generate_blobs(
        1,
        &[
            ("a", 150, &[0.0, 0.0], 1.0),
            ("b", 100, &[10.0, 0.0], 1.0),
            ("c", 50, &[5.0, 10.0], 1.0),
        ],
    );
    let mut fixture = TestExperiment::open(&csv, "no-label&ignore=class").run_phases(&[Phase::Map, Phase::Rules]);
    let rows = export_csv(&fixture, Export::AllRows);
    let expected = [vec!["1"; 150], vec!["2"; 100], vec!["3"; 50]].concat();
    assert_eq!(read_column(&rows, "siftmap_cluster"), expected);
    assert_eq!(read_column(&rows, "siftmap_predicted")[299], "cluster 3");
    fixture.scene.select_rows(SelectionPreset::Cluster(2));
    assert_eq!(fixture.scene.selection, Vec::from_iter(250..300));

    let fixture = TestExperiment::open(&csv, "no-label&ignore=class&map.clusters=2").run_phases(&[Phase::Rules]);
    assert_eq!(fixture.fitted_network().network.classes.len(), 2);
}

#[test]
fn map_names_a_gathering_class_but_none_for_random_labels() {
    let describe_map = |distance: f64| {
        let csv = generate_blobs(
            1,
            &[("common", 400, &[0.0, 0.0], 1.0), ("rare", 60, &[distance, 0.0], 1.0)],
        );
        let fixture = TestExperiment::open(csv, "").run_phases(&[Phase::Filter, Phase::Map]);
        fixture.scene.create_report().map.unwrap().summary
    };
    assert!(describe_map(4.0).starts_with("“rare” gathers in"));
    assert_eq!(describe_map(0.0), "No class gathers clearly in any part of the map.");
}

#[test]
fn flipped_labels_do_not_change_the_findings() {
    let [unflipped, flipped] =
        ["", "flip=0.3"].map(|query| list_findings(&TestExperiment::open(generate_spoiled_csv(), query)));
    assert_eq!(flipped, unflipped);
}

#[test]
fn copy_stays_if_its_original_is_removed() {
    let mut fixture = TestExperiment::open(generate_spoiled_csv(), "rows.remove=51");
    fixture.scene.apply_settings(&fixture.settings).unwrap();
    let index = list_findings(&fixture)
        .iter()
        .position(|(kind, _)| *kind == FindingKind::Duplicate);
    fixture.scene.toggle_fix(&mut fixture.settings, index.unwrap());
    assert_eq!(fixture.settings.overrides.remove, [51]);
}
