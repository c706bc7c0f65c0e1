//! The filter detects mislabeled rows and keeps correctly labeled rows.

use siftmap::filter::RowStatus;
use siftmap::math::random::Seed;

use crate::common::{TestExperiment, generate_blobs, load_sample};

/// Returns the rows whose label was flipped and that the filter removed.
fn find_true_positives(fixture: &TestExperiment) -> Vec<usize> {
    let is_kept = fixture.scene.statuses.to_kept_mask();
    fixture
        .scene
        .table
        .flipped_rows
        .iter()
        .copied()
        .filter(|&row| !is_kept[row])
        .collect()
}

fn count_removed_rows(fixture: &TestExperiment) -> usize {
    fixture
        .scene
        .statuses
        .statuses
        .iter()
        .filter(|status| !status.is_kept())
        .count()
}

#[test]
fn flipped_labels_are_detected_and_the_original_labels_suggested() {
    for name in ["iris", "wine", "wisconsin", "votes"] {
        let original = TestExperiment::open(load_sample(name), "");
        let fixture = TestExperiment::run_filter(load_sample(name), "flip=0.1");
        let true_positives = find_true_positives(&fixture);
        let flipped_count = fixture.scene.table.flipped_rows.len();
        let f1_score = 2.0 * true_positives.len() as f64 / (flipped_count + count_removed_rows(&fixture)) as f64;
        assert!(f1_score > 0.8, "{name}: F1 score is {f1_score}");

        let suggested_labels = &fixture.experiment.weights.as_ref().unwrap().suggested_labels;
        let error_count = true_positives
            .iter()
            .filter(|&&row| suggested_labels[row] != original.scene.table.labels[row])
            .count();
        assert!(error_count <= 1, "{name}: {error_count} incorrect suggestions");

        let warning = &fixture.scene.create_filter_report().unwrap().warnings[0];
        let expected_prefix = format!("Caught {} of the {flipped_count} labels", true_positives.len());
        assert!(warning.starts_with(&expected_prefix), "{name}: {warning}");
    }
}

#[test]
fn flipped_labels_are_detected_on_a_10_by_10_checkerboard() {
    let mut rng = Seed::new(1).to_rng();
    let mut csv = String::from("x,y,class\n");
    for _ in 0..10_000 {
        let x = rng.sample_uniform_range(0.0, 10.0);
        let y = rng.sample_uniform_range(0.0, 10.0);
        let class_name = ["black", "white"][(x as usize + y as usize) % 2];
        csv += &format!("{x},{y},{class_name}\n");
    }
    let fixture = TestExperiment::run_filter(csv, "flip=0.1");
    let true_positive_count = find_true_positives(&fixture).len();
    let false_positive_count = count_removed_rows(&fixture) - true_positive_count;
    assert!(true_positive_count > 750, "{true_positive_count} true positives");
    assert!(false_positive_count < 120, "{false_positive_count} false positives");
}

#[test]
fn at_least_97_percent_of_a_clean_dataset_is_kept() {
    for name in ["iris", "wine"] {
        for seed in 1..=5 {
            let kept_fraction = TestExperiment::run_filter(load_sample(name), &format!("seed={seed}")).kept_fraction();
            assert!(
                kept_fraction >= 0.97,
                "{name}, seed {seed}: kept fraction is {kept_fraction}"
            );
        }
    }
}

#[test]
fn only_the_auto_preset_scales_to_49_classes() {
    let class_names: Vec<String> = (0..49).map(|class| format!("k{class}")).collect();
    let centers: Vec<[f64; 2]> = (0..49)
        .map(|class| [f64::from(class % 7), f64::from(class / 7)])
        .collect();
    let clusters: Vec<_> = class_names
        .iter()
        .zip(&centers)
        .map(|(name, center)| (name.as_str(), 40, &center[..], 0.2))
        .collect();
    let csv = generate_blobs(1, &clusters);
    assert!(TestExperiment::run_filter(&csv, "").kept_fraction() > 0.97);
    assert!(TestExperiment::run_filter(&csv, "preset=paper").kept_fraction() < 0.3);
}

#[test]
fn rare_class_is_kept_whether_or_not_it_overlaps_a_large_class() {
    for (seed, feature_count) in [(1, 2), (2, 2), (3, 5), (4, 10)] {
        let create_center = |x: f64| [vec![x], vec![0.0; feature_count - 1]].concat();
        for (rare_x, rare_std_dev, min_kept_fraction) in
            [(7.0, 0.4, 0.9), (2.0, 0.5, 0.75), (2.0, 1.0, 0.75), (1.2, 0.4, 0.75)]
        {
            let csv = generate_blobs(
                seed,
                &[
                    ("large", 980, &create_center(0.0), 1.0),
                    ("other", 980, &create_center(-5.0), 1.0),
                    ("rare", 40, &create_center(rare_x), rare_std_dev),
                ],
            );
            let fixture = TestExperiment::run_filter(csv, "");
            let context = format!("seed {seed}, x = {rare_x}, standard deviation {rare_std_dev}");
            assert!(fixture.class_kept_fraction("large") > 0.97, "{context}");
            assert!(fixture.class_kept_fraction("rare") >= min_kept_fraction, "{context}");
        }
    }
}

#[test]
fn inseparable_classes_are_not_removed_entirely() {
    let csv = generate_blobs(
        1,
        &[
            ("large", 900, &[0.0; 3], 1.0),
            ("small", 3, &[0.0; 3], 1.0),
            ("singleton", 1, &[0.0; 3], 1.0),
            ("medium", 30, &[0.0; 3], 1.0),
        ],
    );
    let fixture = TestExperiment::run_filter(csv, "");
    assert_eq!(fixture.class_kept_fraction("singleton"), 1.0);
    assert_eq!(fixture.class_kept_fraction("small"), 1.0);
    assert!(fixture.class_kept_fraction("medium") > 0.1);
}

#[test]
fn duplicate_rows_get_equal_weights_and_an_unlabeled_row_gets_a_suggestion() {
    let mut csv = generate_blobs(1, &[("a", 20, &[0.0, 0.0], 1.0), ("b", 20, &[6.0, 6.0], 1.0)]);
    csv += &"3,3,a\n3,3,b\n".repeat(5);
    csv += "6,6,\n";
    let unlabeled_row = 50;
    for preset in ["auto", "paper"] {
        let fixture = TestExperiment::run_filter(&csv, &format!("preset={preset}"));
        let weights = fixture.weights();
        for row in 42..unlabeled_row {
            assert_eq!(weights[row], weights[row - 2], "{preset}, row {row}");
        }
        assert!(weights[unlabeled_row].is_nan(), "{preset}");
        assert!(fixture.scene.statuses.to_kept_mask()[unlabeled_row], "{preset}");
        assert_eq!(
            fixture.experiment.weights.unwrap().suggested_labels[unlabeled_row],
            1,
            "{preset}"
        );
    }
}

#[test]
fn status_distinguishes_a_mislabeled_row_from_class_overlap() {
    let csv = generate_blobs(1, &[("a", 500, &[-2.0], 1.0), ("b", 500, &[2.0], 1.0)]) + "3,a\n0,a\n-3,a\n";
    // Further errors establish that the table has label noise.
    let csv = csv + &generate_blobs(2, &[("a", 30, &[2.0], 1.0), ("b", 30, &[-2.0], 1.0)]).replace("f0,class\n", "");
    let fixture = TestExperiment::run_filter(csv, "filter.threshold=0.9");
    let expected = [RowStatus::Mislabeled, RowStatus::Overlap, RowStatus::Kept];
    assert_eq!(fixture.scene.statuses.statuses[1000..1003], expected);
}

#[test]
fn row_detail_lists_up_to_three_nearest_neighbors_of_its_class_and_of_the_other_class() {
    let fixture = TestExperiment::open("x,class\n0,a\n9,a\n-1.5,a\n5,a\n2,a\n1,a\n-7,b\n3,b\n", "label=class");
    let neighbors = siftmap::view::RowDetail::new(&fixture.experiment, &fixture.scene.statuses, 0).neighbors;
    let x_cells = Vec::from_iter(neighbors.iter().map(|(row, _)| &*row.cells[0]));
    assert_eq!(x_cells, ["1", "-1.5", "2", "3", "-7"]);

    let (_, nearest_distance) = neighbors[0];
    for ((_, distance), expected) in neighbors.iter().zip([1.0, 1.5, 2.0, 3.0, 7.0]) {
        let actual = distance / nearest_distance;
        assert!((actual - expected).abs() < 1e-4, "expected {expected}, got {actual}");
    }
}
