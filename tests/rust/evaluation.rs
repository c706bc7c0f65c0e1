//! Cross-validated scores have no leakage.

use siftmap::evaluate::ClassificationReport;
use siftmap::experiment::Phase;
use siftmap::math::random::Seed;

use crate::common::{TestExperiment, compute_mean, generate_blobs, load_sample};

fn cross_validate(csv: &str, query: &str) -> ClassificationReport {
    TestExperiment::open(csv, query)
        .run_phases(&[Phase::Filter, Phase::Rules])
        .scene
        .score
        .unwrap()
        .metrics
}

#[test]
fn shuffled_labels_score_at_the_baseline() {
    let csv = load_sample("wisconsin");
    let (features, mut labels): (Vec<_>, Vec<_>) = csv.lines().map(|line| line.rsplit_once(',').unwrap()).unzip();
    Seed::new(1).to_rng().shuffle(&mut labels[1..]);
    let shuffled_csv: String = features
        .iter()
        .zip(labels)
        .map(|(features, label)| format!("{features},{label}\n"))
        .collect();
    let scene = TestExperiment::open(shuffled_csv, "")
        .run_phases(&[Phase::Filter, Phase::Compare, Phase::Rules])
        .scene;
    let comparison = scene.comparison.unwrap();
    let score = scene.score.unwrap();

    let baseline = comparison.baseline.accuracy;
    assert!((baseline - 458.0 / 699.0).abs() < 1e-9);
    let reports = comparison
        .classifiers
        .iter()
        .flat_map(|scores| [&scores.unfiltered, &scores.filtered]);
    for report in reports.chain([&score.metrics]) {
        assert_eq!(report.row_count(), 699);
        assert!(report.accuracy < baseline + 0.02, "accuracy is {}", report.accuracy);
        assert!((compute_mean(report.recalls.iter().flatten().copied()) - 0.5).abs() < 0.05);
    }
    assert!(!comparison.summary.starts_with("Yes"), "{}", comparison.summary);
}

#[test]
fn test_rows_are_unfiltered_and_keep_their_noisy_labels() {
    let csv = generate_blobs(1, &[("a", 200, &[0.0, 0.0], 1.0), ("b", 200, &[9.0, 9.0], 1.0)]);
    let report = cross_validate(&csv, "flip=0.2");
    assert_eq!(report.row_count(), 400);
    assert!(
        (0.78..=0.8).contains(&report.accuracy),
        "accuracy is {}",
        report.accuracy
    );
}

/// Each subject has ten rows at one position and a random class, so only the subject's identity predicts the class.
fn generate_subject_csv(jitter: f64) -> String {
    let mut rng = Seed::new(1).to_rng();
    let mut csv = "subject,x,y,class\n".to_owned();
    for subject in 0..60 {
        let x = rng.sample_uniform();
        let y = rng.sample_uniform();
        let class = rng.choose(&["a", "b"]);
        for _ in 0..10 {
            csv += &format!("s{subject},{},{y},{class}\n", x + jitter * rng.sample_uniform());
        }
    }
    csv
}

#[test]
fn duplicates_and_groups_stay_in_one_fold() {
    assert!(cross_validate(&generate_subject_csv(1e-4), "ignore=subject").accuracy > 0.8);
    assert!(cross_validate(&generate_subject_csv(1e-4), "group=subject").accuracy < 0.65);
    assert!(cross_validate(&generate_subject_csv(0.0), "ignore=subject").accuracy < 0.65);
}

#[test]
fn filtering_improves_accuracy_only_under_label_noise() {
    let csv = generate_blobs(1, &[("a", 400, &[0.0; 4], 1.0), ("b", 400, &[4.0; 4], 1.0)]);
    let cases = [
        ("", "No:"),
        ("flip=0.25&filter.threshold=0.5&map.width=25&map.height=25", "Yes:"),
    ];
    for (query, expected_prefix) in cases {
        let summary = TestExperiment::open(&csv, query)
            .run_phases(&[Phase::Compare])
            .scene
            .comparison
            .unwrap()
            .summary;
        assert!(summary.starts_with(expected_prefix), "{summary}");
    }
}
