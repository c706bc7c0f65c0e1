//! Tests of the transfer functions against the paper's equations, and of every gradient against finite differences.

use super::objective::{LabeledBatch, Objective};
use crate::dataset::{CategoricalColumn, ColumnData, Dataset, FeatureColumn, MISSING};
use crate::math::Evaluation;
use crate::math::random::{Rng, Seed};
use crate::math::simd::{exp, pack_lanes, unpack_lanes};
use crate::preset::Preset;
use crate::rules::model::{Condition, HalfMaxInterval, InputBatch, InputColumn, Node, Shape, Term};
use crate::rules::settings::{RuleParams, RuleSettings};
use crate::rules::train::node_seed::{FeatureProfile, NodeSeed};
use crate::rules::train::training_set::TrainingSet;

const ACTIVATION_TOLERANCE: f32 = 1e-3;
/// Not a multiple of the SIMD width, so that the last chunk has padding.
const ROW_COUNT: usize = 201;
const FINITE_DIFFERENCE_STEP: f32 = 0.002;
const GRADIENT_ABSOLUTE_TOLERANCE: f32 = 0.03;
const GRADIENT_RELATIVE_TOLERANCE: f32 = 0.02;

/// Returns a node's activations at `points`, which are in standardized units.
fn compute_activations(
    shape: Shape,
    norm: f32,
    shared_params: &[f32],
    term_params: &[&[f32]],
    points: &[[f32; 2]],
) -> Vec<f32> {
    let terms = term_params.iter().enumerate().map(|(input, params)| Term {
        input,
        condition: Condition::Smooth(params.to_vec()),
    });
    let node = Node {
        shape,
        class: 0,
        log_weight: 0.0,
        norm,
        shared_params: shared_params.to_vec(),
        terms: terms.collect(),
    };
    let columns = (0..2).map(|input| InputColumn::Number {
        raw: Vec::new(),
        median: 0.0,
        standardized: pack_lanes(points.iter().map(|point| point[input]), 0.0),
    });
    let batch = InputBatch {
        columns: columns.collect(),
        row_count: points.len(),
    };
    let activations = Vec::from_iter(node.compute_log_activations(&batch).into_iter().map(exp));
    unpack_lanes(&activations).take(points.len()).collect()
}

#[track_caller]
fn assert_close(actual: &[f32], expected: &[f32]) {
    assert_eq!(actual.len(), expected.len());
    for (index, (actual_value, expected_value)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (actual_value - expected_value).abs() < ACTIVATION_TOLERANCE,
            "values differ at index {index}: actual {actual:?}, expected {expected:?}"
        );
    }
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

#[test]
fn separable_shapes_match_reference_values() {
    let points = [-1.0, 0.0, 1.0, 2.0, 5.0].map(|x| [x, 0.0]);
    let cases: [(Shape, &[f32], [f32; 5]); 5] = [
        (
            Shape::Gaussian,
            &[1.0, 0.5],
            [-1.0, -0.25, 0.0, -0.25, -4.0].map(libm::expf),
        ),
        (
            Shape::AsymmetricGaussian,
            &[1.0, 1.0, 0.5],
            [-4.0, -1.0, 0.0, -0.25, -4.0].map(libm::expf),
        ),
        (Shape::Triangular, &[1.0, 0.5, 0.2], [0.0, 0.5, 1.0, 0.8, 0.2]),
        (Shape::Trapezoidal, &[0.0, 1.0, 0.25, 0.5], [0.75, 1.0, 1.0, 0.5, 0.0]),
        (Shape::Bicentral, &[20.0, 0.0, 20.0, 40.0], [0.0, 0.5, 1.0, 0.5, 0.0]),
    ];
    for (shape, params, expected) in cases {
        assert_close(&compute_activations(shape, 2.0, &[], &[params], &points), &expected);
    }
}

#[test]
fn separable_activation_is_product_of_memberships() {
    let params = [0.0, 0.5, 0.5];
    let actual = compute_activations(Shape::Triangular, 2.0, &[], &[&params, &params], &[[1.0, -1.0]]);
    assert_close(&actual, &[0.25]);
}

#[test]
fn equation_2_with_zero_beta_has_planar_boundary() {
    let points = [[1.0, 2.0], [3.0, 1.0], [-4.0, 0.5], [2.0, -1.0]];
    let actual = compute_activations(Shape::Conical, 2.0, &[0.0, 0.0], &[&[0.0, 1.0], &[0.0, 2.0]], &points);
    assert_close(&actual, &points.map(|[x, y]| sigmoid(x + 2.0 * y)));
}

#[test]
fn equation_2_with_zero_weights_has_spherical_boundary_in_its_norm() {
    let shared_params = [10.0, -2.0];
    let term_params: [&[f32]; 2] = [&[1.0, 0.0], &[1.0, 0.0]];

    let points = [[4.0, 5.0], [-4.0, 1.0], [1.0, 6.0], [1.0, 1.0], [11.0, 1.0]];
    let actual_l2 = compute_activations(Shape::Conical, 2.0, &shared_params, &term_params, &points);
    assert_close(&actual_l2, &[0.5, 0.5, 0.5, 1.0, 0.0]);

    let points = [[3.0, 4.0], [-4.0, 1.0], [4.0, 5.0]];
    let actual_l1 = compute_activations(Shape::Conical, 1.0, &shared_params, &term_params, &points);
    assert_close(&actual_l1, &[0.5, 0.5, sigmoid(-4.0)]);
}

#[test]
fn equation_3_with_alpha_and_beta_2_is_linear_sigmoid() {
    let points = [[1.0, 2.0], [3.0, 1.0], [-4.0, 0.5], [0.0, 0.0]];
    let actual = compute_activations(Shape::NormDifference, 2.0, &[0.0, 2.0], &[&[0.1], &[-0.2]], &points);
    assert_close(&actual, &points.map(|[x, y]| sigmoid(4.0 * (0.1 * x - 0.2 * y))));
}

#[test]
fn rotated_bicentral_node_has_oblique_boundaries() {
    // The axis-aligned bounds are inactive, so only the last parameter, the rotation weight, has an effect.
    let term_params: [&[f32]; 2] = [&[0.0, 30.0, 0.0, 30.0, 10.0], &[0.0, 30.0, 0.0, 30.0, -10.0]];
    let points = [[3.0, 3.0], [4.0, 3.0], [-2.0, -1.0], [3.0, 0.0]];
    let actual = compute_activations(Shape::Bicentral, 2.0, &[-10.0, 10.0], &term_params, &points);
    assert_close(&actual, &[1.0, 0.5, 0.5, 0.0]);
}

fn create_normal_column(name: &str, rng: &mut Rng) -> FeatureColumn {
    FeatureColumn {
        unit: Default::default(),
        name: name.to_owned(),
        values: ColumnData::Numeric((0..ROW_COUNT).map(|_| rng.sample_standard_normal()).collect()),
    }
}

/// Returns three classes with a numeric, a categorical and another numeric column.
fn create_dataset(rng: &mut Rng) -> Dataset {
    let categorical_column = FeatureColumn {
        unit: Default::default(),
        name: "c".to_owned(),
        values: ColumnData::Categorical(CategoricalColumn {
            levels: vec!["p".to_owned(), "q".to_owned()],
            codes: [0, 1, 1, MISSING, 0].into_iter().cycle().take(ROW_COUNT).collect(),
        }),
    };
    Dataset {
        columns: vec![
            create_normal_column("a", rng),
            categorical_column,
            create_normal_column("b", rng),
        ],
        classes: vec![String::new(); 3],
        labels: (0..3).cycle().take(ROW_COUNT).collect(),
        groups: Vec::new(),
    }
}

/// Returns a seed for the columns of [`create_dataset`] that covers most rows.
fn create_node_seed(class: u16) -> NodeSeed {
    let numeric_profile = FeatureProfile::Numeric(HalfMaxInterval {
        low: -2.9,
        peak: 0.3,
        high: 3.4,
    });
    NodeSeed {
        class,
        profiles: vec![
            (0, numeric_profile.clone()),
            (1, FeatureProfile::Categorical(vec![1.0, 0.5, 0.7])),
            (2, numeric_profile),
        ],
    }
}

fn evaluate_objective(batch: &LabeledBatch, nodes: &[Node]) -> Evaluation {
    Objective::new(batch, &batch.compute_default_logits(0), nodes).evaluate(nodes)
}

/// Returns the loss after adding `offset` to the parameter at `param_index`.
fn compute_perturbed_loss(batch: &LabeledBatch, nodes: &[Node], param_index: usize, offset: f32) -> f32 {
    let mut nodes = nodes.to_vec();
    *nodes.iter_mut().flat_map(Node::params_mut).nth(param_index).unwrap() += offset;
    evaluate_objective(batch, &nodes).loss
}

fn assert_gradient_matches_finite_differences(batch: &LabeledBatch, nodes: &mut [Node]) {
    let Evaluation { loss, gradient } = evaluate_objective(batch, nodes);
    assert_eq!(gradient.len(), nodes.iter_mut().flat_map(Node::params_mut).count());
    for (index, actual) in gradient.into_iter().enumerate() {
        let forward_loss = compute_perturbed_loss(batch, nodes, index, FINITE_DIFFERENCE_STEP);
        let backward_loss = compute_perturbed_loss(batch, nodes, index, -FINITE_DIFFERENCE_STEP);
        // A non-differentiable point can lie within the step on one side, so a one-sided difference is also accepted.
        let estimates = [
            (forward_loss - backward_loss) / (2.0 * FINITE_DIFFERENCE_STEP),
            (forward_loss - loss) / FINITE_DIFFERENCE_STEP,
            (loss - backward_loss) / FINITE_DIFFERENCE_STEP,
        ];
        let is_close = estimates.iter().any(|expected| {
            (actual - expected).abs() < GRADIENT_ABSOLUTE_TOLERANCE + GRADIENT_RELATIVE_TOLERANCE * expected.abs()
        });
        let Node { shape, norm, .. } = nodes[0];
        assert!(
            is_close,
            "{shape:?}, norm {norm}, parameter {index}: actual {actual}, expected one of {estimates:?}"
        );
    }
}

#[test]
fn gradients_of_all_smooth_shapes_match_finite_differences() {
    let mut rng = Seed::new(3).to_rng();
    let data = create_dataset(&mut rng);
    let rows = Vec::from_iter(0..ROW_COUNT);
    let default_params = RuleSettings::default().resolve_params(Preset::Auto).unwrap();
    let rotated_params = RuleParams {
        rotate: true,
        norm: 3.0,
        ..default_params.clone()
    };
    let training_set = TrainingSet::new(&data, &rows, &default_params, Seed::new(1)).unwrap();
    let batch = LabeledBatch::new(&training_set, &rows);

    for &shape in Shape::ALL
        .as_slice()
        .iter()
        .filter(|&&shape| shape != Shape::Rectangular)
    {
        for params in [&default_params, &rotated_params] {
            let mut nodes = [1, 2].map(|class| create_node_seed(class).to_node(shape, params, &training_set));
            for param in nodes.iter_mut().flat_map(Node::params_mut) {
                *param += 0.02 + 0.02 * rng.sample_uniform() as f32;
            }
            assert_gradient_matches_finite_differences(&batch, &mut nodes);
        }
    }
}
