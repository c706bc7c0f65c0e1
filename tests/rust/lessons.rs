//! The claims of each lesson hold for the experiment that it opens.

use siftmap::experiment::{Phase, Sample};
use siftmap::formats::{Link, TableRef};
use siftmap::view::{FrameData, TrainingFrame, TrainingStepper};

use crate::common::{TestExperiment, compute_mean};

const LESSON_SOURCE: &str = include_str!("../../www/features/classroom/lessons.ts");

/// Opens the experiment of `lesson`, with the settings in `changes` on top.
fn open_lesson(lesson: &str, changes: &str) -> TestExperiment {
    let (_, entry) = LESSON_SOURCE.split_once(&format!("\n  {lesson}: {{")).unwrap();
    let (_, fragment) = entry.split_once("fragment: \"").unwrap();
    let (fragment, _) = fragment.split_once('"').unwrap();
    let link = Link::decode(&format!("{fragment}&{changes}")).unwrap();
    let TableRef::Sample(name) = &link.table else {
        panic!("{lesson} must open a sample");
    };
    TestExperiment::open_with_settings(
        Sample::find(name).unwrap().bytes(&link.settings).unwrap(),
        link.settings,
    )
}

/// Steps the learner of `phase` by `row_count` rows at a time, and returns its last frame.
fn play_to_end(fixture: &TestExperiment, phase: Phase, row_count: usize) -> TrainingFrame {
    let mut stepper = TrainingStepper::new(&fixture.experiment, phase, &fixture.settings).unwrap();
    std::iter::from_fn(|| stepper.step(row_count))
        .find(|frame| frame.is_last)
        .unwrap()
}

fn get_final_error(frame: &TrainingFrame, curve: usize) -> f64 {
    frame.curves[curve].points.last().unwrap()[1]
}

#[test]
fn training_accuracy_rises_while_held_out_accuracy_stays_near_half() {
    let fixture = open_lesson("\"perfect-score\"", "").run_phases(&[Phase::Rules]);
    let largest = fixture.scene.growth.last().unwrap();
    assert!(largest.training_accuracy > 0.9, "{largest:?}");
    assert!((largest.validation_accuracy - 0.5).abs() < 0.1, "{largest:?}");
}

#[test]
fn higher_threshold_catches_more_flips_and_loses_more_rows() {
    let count_removed = |changes: &str| {
        let fixture = open_lesson("\"wrong-labels\"", changes).run_phases(&[Phase::Filter]);
        let is_kept = fixture.scene.statuses.to_kept_mask();
        let flipped_rows = &fixture.scene.table.flipped_rows;
        let missed_count = flipped_rows.iter().filter(|&&row| is_kept[row]).count();
        (
            missed_count,
            is_kept.iter().filter(|&&is_kept| !is_kept).count() + missed_count - flipped_rows.len(),
        )
    };
    let (missed_count, lost_count) = count_removed("");
    let (strict_missed_count, strict_lost_count) = count_removed("filter.threshold=0.7");
    assert!(strict_missed_count < missed_count);
    assert!(strict_lost_count > lost_count);
}

#[test]
fn mean_weight_rises_with_the_prototype_count() {
    let mean_weights = [2, 20, 1000].map(|count| {
        let fixture =
            open_lesson("prototypes", &format!("filter.runs=5&filter.prototypes={count}")).run_phases(&[Phase::Filter]);
        compute_mean(fixture.weights().iter().map(|&weight| weight.into()))
    });
    assert!(mean_weights.is_sorted(), "{mean_weights:?}");
}

#[test]
fn setosa_alone_is_cut_off_on_the_map() {
    let fixture = open_lesson("\"reading-a-map\"", "").run_phases(&[Phase::Filter, Phase::Map]);
    let clusters = fixture.scene.create_report().map.unwrap().clusters;
    assert_eq!(clusters[0].class_mix, "50% versicolor and 50% virginica");
    assert!(clusters[1].name.starts_with("petal length"), "{}", clusters[1].name);
}

#[test]
fn mixed_network_uses_both_shapes_and_fewer_nodes() {
    let [rectangular, gaussian, mixed] = ["rectangular", "gaussian", "rectangular,gaussian"].map(|shapes| {
        let frame = play_to_end(
            &open_lesson("\"mixed-shapes\"", &format!("rules.shapes={shapes}")),
            Phase::Rules,
            1,
        );
        let FrameData::Network { rules, .. } = frame.data else {
            panic!("expected a network");
        };
        Vec::from_iter(rules.rules.iter().filter_map(|rule| rule.shape))
    });
    assert!(
        mixed.len() < rectangular.len().min(gaussian.len()),
        "{mixed:?}, {rectangular:?}, {gaussian:?}"
    );
    assert!(mixed.iter().any(|shape| *shape != mixed[0]), "{mixed:?}");
}

#[test]
fn learning_rate_of_one_makes_the_error_jump() {
    let [default_variation, high_variation] = ["", "filter.learning-rate=1"].map(|changes| {
        let frame = play_to_end(
            &open_lesson("\"lvq-update\"", &format!("filter.runs=1&{changes}")),
            Phase::Filter,
            100,
        );
        frame.curves[0]
            .points
            .array_windows()
            .map(|[left, right]| (right[1] - left[1]).abs())
            .sum::<f64>()
    });
    assert!(
        high_variation > 3.0 * default_variation,
        "{high_variation}, {default_variation}"
    );
}

#[test]
fn small_radius_twists_a_random_start() {
    let [principal, wide, narrow] = ["", "map.init=random&map.radius=5", "map.init=random&map.radius=0.6"]
        .map(|changes| play_to_end(&open_lesson("\"twisted-map\"", changes), Phase::Map, 1));
    let topographic_errors = [&principal, &wide, &narrow].map(|frame| get_final_error(frame, 0));
    assert!(
        topographic_errors[2] > 2.0 * topographic_errors[0].max(topographic_errors[1]),
        "{topographic_errors:?}"
    );
    let quantization_ratio = get_final_error(&narrow, 1) / get_final_error(&wide, 1);
    assert!(quantization_ratio < 1.3, "{quantization_ratio}");
}

#[test]
fn gaussian_membership_falls_gradually() {
    let fixture = open_lesson("\"fuzzy-membership\"", "").run_phases(&[Phase::Filter]);
    let FrameData::Network { regions, .. } = play_to_end(&fixture, Phase::Rules, 1).data else {
        panic!("expected a network");
    };
    let (_, percentages) = &regions.activations[0];
    assert!((5..=95).step_by(10).all(|percentage| percentages.contains(&percentage)));
}
