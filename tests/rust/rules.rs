//! Training of rule networks.

use siftmap::experiment::Phase;
use siftmap::math::argmax;
use siftmap::math::random::Seed;
use siftmap::rules::{Network, Shape};

use crate::common::{TestExperiment, compute_mean, generate_blobs, load_sample, predict_csv, read_column};

#[test]
fn mushroom_is_classified_perfectly_with_few_terms() {
    let fixture = TestExperiment::fit_rules(load_sample("mushroom"), "");
    let fitted = fixture.fitted_network();
    let text = fitted.network.text();
    assert_eq!(fitted.accuracy, 1.0, "{text}");
    assert!(fitted.network.rule_set.nodes.len() <= 3, "{text}");
    assert!(fitted.network.rule_set.term_count() <= 4, "{text}");
}

#[test]
fn recovers_box_with_integer_thresholds_and_ignores_noise_feature() {
    let mut csv = "x,y,noise,class\n".to_owned();
    for row in 0..800 {
        let x = row % 20;
        let y = row / 20 % 20;
        let noise = row * 7 % 13;
        let class = if (5..12).contains(&x) && y >= 8 { "in" } else { "out" };
        csv += &format!("{x},{y},{noise},{class}\n");
    }
    let actual = TestExperiment::fit_rules(csv, "").fitted_network().network.text();
    let expected = "1. IF 4 < x ≤ 11 AND y > 7 THEN in  [168 rows, 100.0% right (97% to 100%)]\nELSE out";
    assert!(actual.starts_with(expected), "{actual}");
}

#[test]
fn multimodal_minority_class_becomes_default_class() {
    let csv = generate_blobs(
        1,
        &[
            ("inner", 400, &[0.0, 0.0], 0.8),
            ("outer", 30, &[6.0, 0.0], 0.8),
            ("outer", 30, &[-6.0, 0.0], 0.8),
            ("outer", 30, &[0.0, 6.0], 0.8),
            ("outer", 30, &[0.0, -6.0], 0.8),
        ],
    );
    for query in [
        "",
        "rules.shapes=gaussian",
        "preset=paper&rules.shapes=rectangular&rules.target-accuracy=0.99",
    ] {
        let fixture = TestExperiment::fit_rules(&csv, query);
        let Network { rule_set, classes, .. } = &fixture.fitted_network().network;
        assert_eq!(rule_set.nodes.len(), 1, "{query}");
        assert_eq!(classes[usize::from(rule_set.default_class)], "outer", "{query}");
    }
}

#[test]
fn every_shape_fits_numeric_categorical_and_missing_values_under_both_presets() {
    for shape in Shape::ALL {
        for (sample_name, preset) in [
            ("iris", "auto"),
            ("iris", "paper"),
            ("votes", "auto"),
            ("votes", "paper"),
            ("wisconsin", "auto"),
        ] {
            let is_rotated = sample_name == "iris";
            let query = format!(
                "preset={preset}&rules.shapes={}&rules.rotate={is_rotated}",
                shape.name()
            );
            let context = format!("{sample_name}, {query}");
            let fixture = TestExperiment::fit_rules(load_sample(sample_name), &query);
            let fitted = fixture.fitted_network();
            let network = &fitted.network;
            assert!(fitted.accuracy > 0.93, "{context}: {}", fitted.accuracy);
            for node in &network.rule_set.nodes {
                assert_eq!(node.shape, shape, "{context}");
            }
            let text = network.text();
            for word in text.split(|character: char| !character.is_alphabetic()) {
                assert!(!["NaN", "inf"].contains(&word), "{context}: {text}");
            }
            let reloaded = Network::from_json(network.to_json().as_bytes()).unwrap();
            assert_eq!(&reloaded, network, "{context}");
        }
    }
}

/// Returns how many of the 20 rows of a rare class, centered at `(center_x, 0)`, are predicted correctly.
fn count_rare_true_positives(center_x: f64, query: &str) -> usize {
    let csv = generate_blobs(
        1,
        &[
            ("a", 1500, &[0.0, 0.0], 1.0),
            ("b", 1500, &[0.0, 4.0], 1.0),
            ("rare", 20, &[center_x, 0.0], 0.7),
        ],
    );
    TestExperiment::fit_rules(csv, query).fitted_network().predictions[3000..]
        .iter()
        .filter(|prediction| prediction.class == 2)
        .count()
}

#[test]
fn rare_class_needs_balancing_only_if_it_overlaps() {
    for shape in ["rectangular", "gaussian"] {
        let query = format!("rules.shapes={shape}");
        assert!(count_rare_true_positives(7.0, &query) >= 19, "{shape}");
        assert!(count_rare_true_positives(1.5, &query) <= 5, "{shape}");
        assert!(
            count_rare_true_positives(1.5, &format!("{query}&rules.balance")) >= 15,
            "{shape}"
        );
    }
}

#[test]
fn unreachable_target_accuracy_terminates_with_warning() {
    let csv = generate_blobs(1, &[("a", 20, &[0.0, 0.0], 1.0), ("b", 20, &[6.0, 6.0], 1.0)])
        + &"3,3,a\n3,3,b\n".repeat(10)
        + "30,5,singleton\n";
    for query in ["", "rules.shapes=all", "preset=paper"] {
        let fixture = TestExperiment::fit_rules(&csv, &format!("{query}&rules.target-accuracy=1"));
        let warning = &fixture.scene.rules.as_ref().unwrap().warnings[0];
        assert!(
            warning.starts_with("The target of 100.0% cannot be met"),
            "{query}: {warning}"
        );
        assert!(fixture.fitted_network().network.rule_set.nodes.len() <= 5, "{query}");
    }
}

#[test]
fn node_counts_on_validation_curve_can_be_requested() {
    for shape in ["rectangular", "gaussian"] {
        let query = format!("rules.shapes={shape}");
        let curve = TestExperiment::fit_rules(load_sample("wisconsin"), &query).scene.growth;
        assert_eq!(curve[0].node_count, 0, "{shape}");
        assert!(curve[0].validation_accuracy < 0.7, "{shape}");
        assert!(curve[1].validation_accuracy > 0.9, "{shape}");
        for node_count in 1..=3 {
            let fixture =
                TestExperiment::fit_rules(load_sample("wisconsin"), &format!("{query}&rules.nodes={node_count}"));
            assert_eq!(
                fixture.fitted_network().network.rule_set.nodes.len(),
                node_count,
                "{shape}"
            );
        }
    }
}

#[test]
fn unlabeled_table_is_classified_by_cluster() {
    let csv = generate_blobs(
        1,
        &[
            ("a", 120, &[0.0, 0.0], 1.0),
            ("b", 80, &[9.0, 0.0], 1.0),
            ("c", 40, &[4.0, 9.0], 1.0),
        ],
    );
    let fixture =
        TestExperiment::open(csv, "no-label&ignore=class").run_phases(&[Phase::Filter, Phase::Map, Phase::Rules]);
    let fitted = fixture.fitted_network();
    assert_eq!(fitted.network.classes, ["cluster 1", "cluster 2", "cluster 3"]);
    let actual: Vec<u16> = fitted.predictions.iter().map(|prediction| prediction.class).collect();
    let expected = [vec![0; 120], vec![1; 80], vec![2; 40]].concat();
    assert_eq!(actual, expected);
    assert_eq!(fixture.experiment.maps.len(), 1);
}

#[test]
fn row_overrides_affect_training() {
    let csv = generate_blobs(
        1,
        &[("a", 20, &[0.0], 1.0), ("b", 20, &[10.0], 1.0), ("a", 10, &[20.0], 1.0)],
    );
    let list_last_blob_rows = |suffix: &str| Vec::from_iter((41..=50).map(|row| format!("{row}{suffix}"))).join(",");
    for (query, expected_class) in [
        (String::new(), 0),
        (format!("rows.remove={}", list_last_blob_rows("")), 1),
        (format!("rows.relabel={}", list_last_blob_rows(":b")), 1),
    ] {
        let fixture = TestExperiment::open(&csv, &query).run_phases(&[Phase::Filter, Phase::Rules]);
        assert_eq!(
            fixture.fitted_network().predictions[45].class,
            expected_class,
            "{query}"
        );
    }
}

/// Returns the index of the center that is nearest to the numeric cells of a CSV line.
fn find_nearest_center(centers: &[Vec<f64>], line: &str) -> usize {
    let features: Vec<f64> = line.split(',').filter_map(|cell| cell.parse().ok()).collect();
    argmax(centers.iter().map(|center| {
        let offsets = center.iter().zip(&features).map(|(mean, value)| mean - value);
        -offsets.map(|offset| offset * offset).sum::<f64>()
    }))
}

/// The table is large enough that candidate nodes train on a subsample, and the network on mini-batches.
#[test]
fn large_multiclass_table_approaches_bayes_accuracy() {
    const CLASS_COUNT: usize = 16;
    const BLOB_COUNT: usize = 32;
    const FEATURE_COUNT: usize = 12;
    const ROWS_PER_BLOB: usize = 250;

    let mut rng = Seed::new(1).to_rng();
    let centers: Vec<Vec<f64>> = (0..BLOB_COUNT)
        .map(|_| (0..FEATURE_COUNT).map(|_| 2.0 * rng.sample_standard_normal()).collect())
        .collect();
    let class_names: Vec<String> = (0..CLASS_COUNT).map(|class| format!("c{class}")).collect();
    let blob_specs: Vec<_> = centers
        .iter()
        .zip(class_names.iter().cycle())
        .map(|(center, class_name)| (class_name.as_str(), ROWS_PER_BLOB, center.as_slice(), 1.2))
        .collect();
    let fixture = TestExperiment::fit_rules(generate_blobs(1, &blob_specs), "rules.shapes=all");
    let network = &fixture.fitted_network().network;

    let test_csv = generate_blobs(2, &blob_specs);
    let output = predict_csv(network, &test_csv, false).unwrap();
    let labels = read_column(&output, "class");
    let predictions = read_column(&output, "siftmap_predicted");
    let accuracy = compute_mean(
        labels
            .iter()
            .zip(&predictions)
            .map(|(label, prediction)| f64::from(label == prediction)),
    );

    // The nearest-center classifier approximates the Bayes classifier.
    let bayes_accuracy = compute_mean(test_csv.lines().skip(1).zip(&labels).map(|(line, label)| {
        let class = find_nearest_center(&centers, line) % CLASS_COUNT;
        f64::from(class_names[class] == *label)
    }));
    assert!(
        accuracy > bayes_accuracy - 0.03,
        "accuracy {accuracy}, Bayes accuracy {bayes_accuracy}"
    );
    let node_count = network.rule_set.nodes.len();
    assert!((24..=40).contains(&node_count), "{node_count} nodes");
}
