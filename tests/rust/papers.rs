//! The experiments of both papers. `cargo test papers -- --nocapture` prints the results in docs/papers.md.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use siftmap::dataset::{Dataset, MISSING};
use siftmap::experiment::Phase;
use siftmap::filter::{FilterData, LvqLearner, LvqParams, VoronoiAssignment};
use siftmap::math::random::Seed;
use siftmap::math::{Learner, Threads, assign_stratified_folds};
use siftmap::rules::{RuleParams, SizeChoice, fit_network};

use crate::common::{TestExperiment, compute_mean, generate_sample, load_sample, parse_settings};

/// The `two-regions` and `one-gaussian` samples are binary.
const CLASS_COUNT: usize = 2;

/// Runs the paper's LVQ1 once, on the rows whose entry in `labels` is not `MISSING`.
fn fit_lvq(fixture: &TestExperiment, labels: &[u16], params: LvqParams) -> VoronoiAssignment {
    let data = FilterData::new(fixture.experiment.opened.encode_features(), labels, CLASS_COUNT);
    LvqLearner::fit(Arc::new(data), vec![params], |_, _| {}).remove(0)
}

/// Returns the fraction of labeled rows that have the majority class of their Voronoi cell, averaged over ten seeds.
fn compute_cell_purity(fixture: &TestExperiment, labels: &[u16]) -> f64 {
    const PROTOTYPE_COUNT: usize = 20;
    compute_mean((1..=10).map(|seed| {
        let params = LvqParams {
            learning_rate: LvqParams::PAPER_LEARNING_RATE,
            prototype_count: PROTOTYPE_COUNT,
            epoch_count: 10,
            seed: Seed::new(seed),
        };
        let mut class_counts = [[0_u32; CLASS_COUNT]; PROTOTYPE_COUNT];
        for (&cell, &label) in fit_lvq(fixture, labels, params).cell_of_row.iter().zip(labels) {
            if label != MISSING {
                class_counts[usize::from(cell)][usize::from(label)] += 1;
            }
        }
        let majority_count: u32 = class_counts.iter().filter_map(|counts| counts.iter().max()).sum();
        let labeled_count: u32 = class_counts.iter().flatten().sum();
        f64::from(majority_count) / f64::from(labeled_count)
    }))
}

/// Whether a `two-regions` row is far inside the other class's region. Class 0 has the quadrants in which the
/// coordinates differ in sign.
fn is_class_outlier(coordinates: &[f32], label: u16) -> bool {
    let is_far_from_boundary = coordinates.iter().all(|coordinate| coordinate.abs() > 0.7);
    let region_class = if coordinates[0] * coordinates[1] < 0.0 { 0 } else { 1 };
    is_far_from_boundary && label != region_class
}

#[test]
fn two_regions_filter_removes_a_fifth_of_rows_and_raises_cell_purity() {
    for seed in 1..=5 {
        let fixture = TestExperiment::run_filter(
            generate_sample("two-regions", &format!("seed={seed}")),
            &format!("seed={seed}&preset=paper&filter.threshold=0.65"),
        );
        let features = fixture.experiment.opened.encode_features();
        let labels = &fixture.scene.table.labels;
        let outlier_rows = (0..labels.len()).filter(|&row| is_class_outlier(features.row(row), labels[row]));
        let mean_outlier_weight = compute_mean(outlier_rows.map(|row| f64::from(fixture.weights()[row])));
        let kept_labels: Vec<u16> = labels
            .iter()
            .zip(fixture.scene.statuses.to_kept_mask())
            .map(|(&label, is_kept)| if is_kept { label } else { MISSING })
            .collect();
        let removed_fraction = 1.0 - fixture.kept_fraction();
        let unfiltered_purity = compute_cell_purity(&fixture, labels);
        let filtered_purity = compute_cell_purity(&fixture, &kept_labels);
        println!(
            "two regions, seed {seed}: {removed_fraction:.3} under 0.65; mean outlier weight {mean_outlier_weight:.3}; \
             cell purity {unfiltered_purity:.3} to {filtered_purity:.3}"
        );
        assert!((0.17..0.23).contains(&removed_fraction));
        assert!(mean_outlier_weight < 0.15);
        assert!(unfiltered_purity < 0.9);
        assert!(filtered_purity > 0.97);
    }
}

fn compute_lvq_accuracy(assignment: &VoronoiAssignment, labels: &[u16], rows: Range<usize>) -> f64 {
    compute_mean(rows.map(|row| {
        let predicted_class = assignment.cell_classes[usize::from(assignment.cell_of_row[row])];
        f64::from(predicted_class == labels[row])
    }))
}

#[test]
fn one_gaussian_is_overfitted_with_chance_test_accuracy() {
    let mut lvq_test_accuracies = Vec::new();
    let mut rules_test_accuracies = Vec::new();
    for seed in 1..=3 {
        let csv = generate_sample("one-gaussian", &format!("seed={seed}"));
        let lvq_fixture = TestExperiment::open(&csv, "");
        let labels = &lvq_fixture.scene.table.labels;
        let training_labels = [&labels[..100], &[MISSING; 100]].concat();
        let params = LvqParams {
            learning_rate: LvqParams::PAPER_LEARNING_RATE,
            prototype_count: 60,
            epoch_count: 100,
            seed: Seed::new(1),
        };
        let assignment = fit_lvq(&lvq_fixture, &training_labels, params);
        let lvq_training_accuracy = compute_lvq_accuracy(&assignment, labels, 0..100);
        let lvq_test_accuracy = compute_lvq_accuracy(&assignment, labels, 100..200);

        let rules_fixture = TestExperiment::fit_rules(&csv, "rules.target-accuracy=0.96");
        let rules_training_accuracy = rules_fixture.fitted_network().accuracy;
        let rules_test_accuracy = rules_fixture.scene.score.as_ref().unwrap().metrics.accuracy;
        println!(
            "one Gaussian, seed {seed}: LVQ {lvq_training_accuracy:.3} training, {lvq_test_accuracy:.3} test; \
             rules {rules_training_accuracy:.3} training, {rules_test_accuracy:.3} test"
        );
        assert!(lvq_training_accuracy >= 0.95);
        assert!(rules_training_accuracy >= 0.95);
        lvq_test_accuracies.push(lvq_test_accuracy);
        rules_test_accuracies.push(rules_test_accuracy);
    }
    assert!((compute_mean(lvq_test_accuracies) - 0.5).abs() < 0.05);
    assert!((compute_mean(rules_test_accuracies) - 0.5).abs() < 0.05);
}

#[test]
fn balance_filtered_map_has_fewer_mixed_units_and_boundary_edges() {
    for seed in 1..=3 {
        let query = format!("seed={seed}&preset=paper&signals.recording=recording&group=subject");
        let fixture = TestExperiment::open(generate_sample("balance", &format!("seed={seed}")), &query)
            .run_phases(&[Phase::Filter, Phase::Map]);
        let data = &fixture.experiment.opened.data;
        let group_count = data.compute_split_groups().iter().collect::<HashSet<_>>().len();
        assert_eq!(data.row_count(), 810);
        assert_eq!(data.columns.len(), 36);
        assert_eq!(group_count, 21);

        let qualities = fixture.scene.create_report().map.unwrap().qualities;
        let [unfiltered, filtered] = &qualities[..] else {
            panic!("expected 2 maps, but got {}", qualities.len());
        };
        let removed_count = data.row_count() - filtered.row_count;
        println!(
            "balance, seed {seed}: {removed_count} rows removed; mixed units {} to {}; boundary edges {} to {}",
            unfiltered.mixed_unit_count,
            filtered.mixed_unit_count,
            unfiltered.boundary_edge_count,
            filtered.boundary_edge_count
        );
        assert!((100..220).contains(&removed_count));
        assert!(2 * filtered.mixed_unit_count < unfiltered.mixed_unit_count);
        assert!(3 * filtered.boundary_edge_count < 2 * unfiltered.boundary_edge_count);
    }
}

#[test]
fn mean_weight_increases_with_prototype_count() {
    let fixture = TestExperiment::open(load_sample("two-regions"), "preset=paper&filter.threshold=0.65")
        .run_phases(&[Phase::Sweep]);
    let sweep = &fixture.scene.sweep;
    let prototype_counts: Vec<_> = sweep.iter().map(|point| point.prototype_count).collect();
    assert_eq!(prototype_counts, [2, 5, 10, 20, 50, 100, 200, 500]);
    assert!(
        sweep.is_sorted_by(|previous, next| previous.mean_weight < next.mean_weight),
        "{sweep:?}"
    );
    assert!(sweep[0].kept_fraction < 0.5, "{sweep:?}");
    assert!(sweep[7].kept_fraction > 0.78, "{sweep:?}");
}

/// Fits `half-ball` with each of ten seeds, asserts the training accuracy, and returns the node counts.
fn measure_half_ball_node_counts(feature_count: usize, preset: &str, shapes: &str) -> Vec<usize> {
    let min_accuracy = if preset == "auto" { 0.98 } else { 0.97 };
    let mut node_counts = Vec::new();
    for seed in 1..=10 {
        let csv = generate_sample("half-ball", &format!("seed={seed}&make.features={feature_count}"));
        let query = format!("seed={seed}&preset={preset}&rules.shapes={shapes}&rules.target-accuracy=0.98");
        let fixture = TestExperiment::fit_rules(csv, &query);
        let fitted = fixture.fitted_network();
        assert!(fitted.accuracy >= min_accuracy, "{query}: {}", fitted.accuracy);
        node_counts.push(fitted.network.rule_set.nodes.len());
    }
    println!(
        "half-ball in {feature_count} dimensions, {preset}, shapes {shapes:?}: mean {:.1} of {node_counts:?}",
        compute_mean_count(&node_counts)
    );
    node_counts
}

fn compute_mean_count(counts: &[usize]) -> f64 {
    compute_mean(counts.iter().map(|&count| count as f64))
}

#[test]
fn half_ball_needs_two_nodes_of_mixed_shapes() {
    for feature_count in 2..=5 {
        let auto_node_counts = measure_half_ball_node_counts(feature_count, "auto", "all");
        assert!(auto_node_counts.iter().filter(|&&count| count <= 2).count() >= 9);
        assert!(compute_mean_count(&auto_node_counts) <= 2.1);

        let paper_node_counts = measure_half_ball_node_counts(feature_count, "paper", "");
        assert!(paper_node_counts.contains(&2));
        assert!(compute_mean_count(&paper_node_counts) <= 2.5);
    }
}

#[test]
fn half_ball_needs_few_nodes_of_a_single_shape() {
    for (shape, max_auto_mean, published_mean) in [
        ("gaussian", 2.5, 5.8),
        ("asymmetric-gaussian", 2.5, 2.6),
        ("rectangular", 3.5, 4.2),
    ] {
        let auto_node_counts = measure_half_ball_node_counts(2, "auto", shape);
        assert!(compute_mean_count(&auto_node_counts) <= max_auto_mean, "{shape}");

        // The paper's algorithm has a high variance across seeds, so the lower median is compared.
        let mut paper_node_counts = measure_half_ball_node_counts(2, "paper", shape);
        paper_node_counts.sort_unstable();
        let median = paper_node_counts[(paper_node_counts.len() - 1) / 2];
        assert!(median as f64 <= published_mean, "{shape}");
    }
}

struct CrossValidationMeans {
    accuracy: f64,
    node_count: f64,
}

/// Runs the paper's protocol: three repetitions of stratified 10-fold cross-validation, without grouping duplicates.
fn run_repeated_cross_validation(data: &Dataset, params: &RuleParams) -> CrossValidationMeans {
    const FOLD_COUNT: usize = 10;
    let rows: Vec<usize> = (0..data.row_count()).collect();
    let group_of_row: Vec<u32> = (0..data.row_count() as u32).collect();
    let mut accuracies = Vec::new();
    let mut node_counts = Vec::new();
    for repetition in 1..=3 {
        let fold_of_row = assign_stratified_folds(&data.labels, &group_of_row, FOLD_COUNT, Seed::new(repetition));
        for fold in 0..FOLD_COUNT {
            let (test_rows, training_rows): (Vec<usize>, Vec<usize>) =
                rows.iter().partition(|&&row| fold_of_row[row] == fold);
            let future = fit_network(
                &Threads::QUIET,
                data,
                &training_rows,
                params,
                SizeChoice::Training,
                Seed::new(1),
            );
            let fitted = pollster::block_on(future).unwrap();
            let is_correct = test_rows
                .iter()
                .map(|&row| fitted.predictions[row].class == data.labels[row]);
            accuracies.push(compute_mean(is_correct.map(f64::from)));
            node_counts.push(fitted.network.rule_set.nodes.len());
        }
    }
    CrossValidationMeans {
        accuracy: compute_mean(accuracies),
        node_count: compute_mean_count(&node_counts),
    }
}

#[test]
fn wisconsin_matches_published_accuracy_with_fewer_nodes() {
    let fixture = TestExperiment::open(load_sample("wisconsin"), "");
    for (preset, shape, expected_accuracy_range, max_node_count) in [
        ("auto", "rectangular", 0.960..1.0, 2.0),
        ("auto", "gaussian", 0.963..1.0, 4.0),
        ("paper", "rectangular", 0.945..0.965, 2.0),
        ("paper", "gaussian", 0.955..0.975, 12.0),
    ] {
        let settings = parse_settings(&format!(
            "preset={preset}&rules.shapes={shape}&rules.target-accuracy=0.96"
        ));
        let params = settings.rules.resolve_params(settings.preset()).unwrap();
        let CrossValidationMeans { accuracy, node_count } =
            run_repeated_cross_validation(&fixture.experiment.opened.data, &params);
        println!("Wisconsin, {preset}, {shape}: {accuracy:.4} with {node_count:.1} nodes");
        assert!(expected_accuracy_range.contains(&accuracy));
        assert!(node_count <= max_node_count);
    }
}
