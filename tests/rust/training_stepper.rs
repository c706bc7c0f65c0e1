//! The training stepper reproduces non-incremental training, and the data generators follow their settings.

use siftmap::experiment::Phase;
use siftmap::plot::{FigureSpec, Theme};
use siftmap::view::{DecisionGrid, FrameData, SceneUpdate, TrainingFrame, TrainingStepper};

use crate::common::{TestExperiment, generate_blobs, generate_sample, load_sample};

/// Steps `phase` to its end, and returns the initial frame and the frame after each step.
fn collect_frames(fixture: &TestExperiment, phase: Phase, rows_per_step: usize) -> Vec<TrainingFrame> {
    let mut stepper = TrainingStepper::new(&fixture.experiment, phase, &fixture.settings).unwrap();
    std::iter::successors(stepper.step(0), |_| stepper.step(rows_per_step)).collect()
}

#[test]
fn stepped_filter_matches_batch_weights_at_any_step_size() {
    let fixture = TestExperiment::run_filter(load_sample("iris"), "preset=paper&filter.runs=3");
    for rows_per_step in [400, usize::MAX] {
        let last_frame = collect_frames(&fixture, Phase::Filter, rows_per_step).pop().unwrap();
        assert!(last_frame.is_last, "rows_per_step = {rows_per_step}");
        let FrameData::Prototypes {
            weights: Some(actual), ..
        } = last_frame.data
        else {
            panic!("the last frame has no weights for rows_per_step = {rows_per_step}");
        };
        assert_eq!(actual.weights, fixture.weights(), "rows_per_step = {rows_per_step}");
    }
}

#[test]
fn prototypes_of_separable_classes_lie_in_their_own_pure_cells() {
    let csv = generate_blobs(1, &[("a", 30, &[0.0, 100.0], 1.0), ("b", 30, &[20.0, 80.0], 1.0)]);
    let fixture = TestExperiment::open(csv, "filter.prototypes=2&filter.runs=1");
    let last_frame = collect_frames(&fixture, Phase::Filter, 600).pop().unwrap();
    let FrameData::Prototypes { prototypes, cells, .. } = last_frame.data else {
        panic!("a frame of the filter must contain prototypes");
    };
    assert_eq!(prototypes.len(), 2);
    for (index, prototype) in (0..).zip(prototypes) {
        assert_eq!(cells[DecisionGrid::cell_index(prototype.position)], index);
        assert_eq!(prototype.purity, Some(1.0));
        let [x, y] = prototype.position;
        assert_eq!(x > 0.5, prototype.class == 1, "x = {x}");
        assert_eq!(y > 0.5, prototype.class == 0, "y = {y}");
    }
}

#[test]
fn growth_captions_report_each_candidate_shape_and_the_selection() {
    let query = "rules.rows=all&rules.shapes=gaussian,rectangular&rules.target-accuracy=0.98";
    let fixture = TestExperiment::open(load_sample("half-ball"), query);
    let captions: Vec<String> = collect_frames(&fixture, Phase::Rules, 1)
        .into_iter()
        .map(|frame| frame.caption)
        .collect();
    let expected_substrings = [
        "ELSE alone",
        "Trying one more node, rectangular",
        "Trying one more node, gaussian",
        " node does more for its size than ",
    ];
    assert!(captions.len() > expected_substrings.len(), "{captions:?}");
    for (caption, expected) in captions.iter().zip(expected_substrings) {
        assert!(caption.contains(expected), "{caption:?} lacks {expected:?}");
    }
    assert!(captions.last().unwrap().contains("polished"), "{captions:?}");
}

#[test]
fn frames_of_every_phase_render_for_edge_case_tables() {
    let tables = [
        load_sample("votes"),
        "x,class\n1,a\n2,b\n".to_owned(),
        "hue,x,class\nred,1,a\nblue,2,b\nred,,a\n,4,\n".to_owned(),
    ];
    for csv in tables {
        let mut fixture = TestExperiment::run_filter(csv, "filter.runs=2");
        for phase in [Phase::Filter, Phase::Map, Phase::Rules] {
            let frames = collect_frames(&fixture, phase, 3000);
            assert!(!frames.is_empty(), "{phase:?}");
            for frame in frames {
                let update = SceneUpdate::TrainingFrame(frame.into());
                fixture.scene.apply(update, &fixture.settings).unwrap();
                let svg = FigureSpec::TrainingFrame.render_svg(&fixture.scene, 400.0).unwrap();
                assert!(!svg.contains("NaN"), "{phase:?}");
                let figure = FigureSpec::TrainingFrame
                    .compute_layout(&fixture.scene, 400.0, Theme::DARK)
                    .unwrap();
                assert!(figure.format_tooltip([200.0, 100.0]).is_some(), "{phase:?}");
            }
        }
    }
}

/// Generates 500 rows with two features and the given `overlap`, and runs the filter on them.
fn filter_generated_rows(generator_name: &str, overlap: f64) -> TestExperiment {
    let query = format!("make.rows=500&make.features=2&make.overlap={overlap}");
    TestExperiment::run_filter(generate_sample(generator_name, &query), "filter.threshold=0.65")
}

#[test]
fn generators_follow_row_count_and_overlap_lowers_kept_fraction() {
    for name in ["two-regions", "half-ball", "one-gaussian", "spirals", "moons", "xor"] {
        let separated = filter_generated_rows(name, 0.0);
        assert_eq!(separated.scene.row_count(), 500, "{name}");
        let separated_fraction = separated.kept_fraction();
        assert!(separated_fraction > 0.9, "{name}: kept fraction {separated_fraction}");
        let overlapping_fraction = filter_generated_rows(name, 1.0).kept_fraction();
        assert!(
            overlapping_fraction < separated_fraction - 0.1,
            "{name}: kept fraction {overlapping_fraction} with overlap, {separated_fraction} without"
        );
    }
}
