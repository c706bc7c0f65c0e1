//! The noise estimate, on simulated tables whose true labels are known.

use siftmap::filter::{NoiseEstimate, NoiseFinding};
use siftmap::math::random::Seed;

use crate::common::{TestExperiment, compute_mean, generate_blobs, generate_sample, load_sample};

fn get_noise(fixture: &TestExperiment) -> &NoiseEstimate {
    fixture.experiment.weights.as_ref().unwrap().noise.as_ref().unwrap()
}

fn get_summary(fixture: &TestExperiment) -> String {
    fixture.scene.create_filter_report().unwrap().summary
}

/// Generates two classes of 400 rows whose centers are `distance` standard deviations apart.
fn generate_two_classes(seed: u32, distance: f64) -> String {
    generate_blobs(
        seed,
        &[("a", 400, &[0.0; 3], 1.0), ("b", 400, &[distance, 0.0, 0.0], 1.0)],
    )
}

/// Replaces the label `class` with `label` in every `stride`th row that has it.
fn relabel_rows(csv: &str, class: &str, label: &str, stride: usize) -> String {
    let suffix = format!(",{class}");
    let mut match_count = 0;
    let mut output = String::new();
    for line in csv.lines() {
        let features = line.strip_suffix(&suffix);
        match_count += usize::from(features.is_some());
        match features {
            Some(features) if match_count % stride == 0 => output += &format!("{features},{label}\n"),
            _ => output += &format!("{line}\n"),
        }
    }
    output
}

#[test]
fn estimate_follows_the_flip_rate_up_to_40_percent() {
    for (seed, flip_rate) in [(1, 0.03), (2, 0.1), (3, 0.25), (4, 0.35), (5, 0.4)] {
        let fixture = TestExperiment::run_filter(generate_two_classes(seed, 6.0), &format!("flip={flip_rate}"));
        let rate = get_noise(&fixture).rate;
        assert!((rate.estimate - flip_rate).abs() < 0.04, "{flip_rate}: {rate:?}");
        assert!((rate.low..=rate.high).contains(&flip_rate), "{flip_rate}: {rate:?}");
        let removed_fraction = 1.0 - fixture.kept_fraction();
        assert!(
            (removed_fraction - flip_rate).abs() < 0.04,
            "{flip_rate}: removed {removed_fraction}"
        );
    }
}

#[test]
fn error_probabilities_are_calibrated() {
    let mut outcomes = Vec::new();
    for seed in 1..=10 {
        let fixture = TestExperiment::run_filter(generate_two_classes(seed, 3.0), &format!("flip=0.15&seed={seed}"));
        for (row, &probability) in get_noise(&fixture).error_probabilities.iter().enumerate() {
            outcomes.push((f64::from(probability), fixture.scene.table.flipped_rows.contains(&row)));
        }
    }
    for range in [0.0..0.1, 0.1..0.4, 0.4..0.7, 0.7..0.9, 0.9..1.0] {
        let bin = outcomes.iter().filter(|(probability, _)| range.contains(probability));
        let expected = compute_mean(bin.clone().map(|&(probability, _)| probability));
        let actual = compute_mean(bin.map(|&(_, is_flipped)| f64::from(is_flipped)));
        assert!(
            (actual - expected).abs() < 0.15,
            "{range:?}: expected {expected}, got {actual}"
        );
    }
}

#[test]
fn overlap_is_never_reported_as_wrong_labels() {
    let mut tables = vec![generate_sample("two-regions", ""), generate_sample("one-gaussian", "")];
    tables.extend(
        [(5, 0.5), (1, 1.0), (2, 2.0), (3, 2.0), (4, 3.0)].map(|(seed, distance)| generate_two_classes(seed, distance)),
    );
    for (index, csv) in tables.iter().enumerate() {
        let fixture = TestExperiment::run_filter(csv, "");
        let summary = get_summary(&fixture);
        assert!(summary.contains("overlap"), "table {index}: {summary}");
        assert!(!summary.contains("look"), "table {index}: {summary}");
        assert_eq!(get_noise(&fixture).rate.low, 0.0, "table {index}");
        assert!(fixture.kept_fraction() > 0.94, "table {index}: {summary}");
    }
}

#[test]
fn one_way_noise_is_attributed_to_its_pair_of_classes() {
    let fixture = TestExperiment::run_filter(relabel_rows(&generate_two_classes(1, 6.0), "b", "a", 5), "");
    let summary = get_summary(&fixture);
    assert!(summary.starts_with("About 10% of the labels look wrong"), "{summary}");
    assert!(summary.contains("mostly “b” recorded as “a”"), "{summary}");
    let expected_rows = Vec::from_iter((404..800).step_by(5));
    assert_eq!(fixture.scene.error_pairs[0].rows, expected_rows);
}

#[test]
fn errors_out_of_a_rare_class_are_found() {
    let csv = generate_blobs(
        1,
        &[("common", 1900, &[0.0; 3], 1.0), ("rare", 100, &[4.0, 0.0, 0.0], 1.0)],
    );
    let csv = relabel_rows(&relabel_rows(&csv, "rare", "swapped", 10), "common", "rare", 20);
    let fixture = TestExperiment::run_filter(csv.replace("swapped", "common"), "");
    let is_kept = fixture.scene.statuses.to_kept_mask();
    let found_count = (1909..2000).step_by(10).filter(|&row| !is_kept[row]).count();
    assert!(found_count >= 7, "{found_count} of 10 errors found");
}

#[test]
fn low_base_rate_of_a_rare_class_is_not_reported_as_wrong_labels() {
    let csv = generate_blobs(
        1,
        &[("stay", 4000, &[0.0; 3], 1.0), ("leave", 600, &[6.0, 0.0, 0.0], 1.0)],
    );
    let fixture = TestExperiment::run_filter(relabel_rows(&csv, "stay", "leave", 50), "");
    assert_eq!(get_noise(&fixture).to_finding(), NoiseFinding::ChanceOutcomes);
    assert_eq!(fixture.kept_fraction(), 1.0);
}

#[test]
fn copies_of_a_table_give_its_own_weights() {
    let csv = relabel_rows(&generate_two_classes(1, 6.0), "b", "a", 20);
    let (header, rows) = csv.split_once('\n').unwrap();
    let original = TestExperiment::run_filter(&csv, "");
    let tripled = TestExperiment::run_filter(format!("{header}\n{}", rows.repeat(3)), "");
    assert_eq!(tripled.weights(), original.weights().repeat(3));
    assert_eq!(tripled.kept_fraction(), 0.975);
}

#[test]
fn common_pattern_is_evidence_for_its_majority_label() {
    let mut rng = Seed::new(1).to_rng();
    let mut csv = String::from("visits,amount,class\n");
    for row in 0..400 {
        csv += &format!(
            "{:.3},{:.3},stay\n",
            1.0 + rng.sample_uniform(),
            1.0 + rng.sample_uniform()
        );
        csv += if row % 20 == 0 { "0,0,stay\n" } else { "0,0,gone\n" };
    }
    let fixture = TestExperiment::run_filter(csv, "");
    assert_eq!(fixture.class_kept_fraction("gone"), 1.0);
    assert_eq!(fixture.kept_fraction(), 0.975);
}

#[test]
fn caught_count_ignores_row_overrides() {
    let get_warnings = |fixture: &TestExperiment| fixture.scene.create_filter_report().unwrap().warnings;
    let original = TestExperiment::run_filter(load_sample("wine"), "flip=0.1");
    let row_number = original.scene.table.flipped_rows[0] + 1;
    let edited = TestExperiment::run_filter(
        load_sample("wine"),
        &format!("flip=0.1&rows.keep={row_number}&rows.remove=100,101"),
    );
    assert_eq!(get_warnings(&edited)[..2], get_warnings(&original)[..2]);
    assert!(get_warnings(&original)[1].starts_with("You flipped 10.1% of the labels; the estimate is "));
}
