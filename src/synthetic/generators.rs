//! Synthetic classification datasets as CSV. Each is a deterministic function of its parameters and seed.

use std::f64::consts::{PI, TAU};

use super::settings::GeneratorParams;
use crate::math::random::{Rng, Seed};

/// One row before noise is added.
struct LabeledPoint {
    /// The informative features.
    features: Vec<f64>,
    class_name: &'static str,
}

/// Generates a table by calling `sample_point` with each row index. Adds Gaussian noise with `noise_std_dev` to the
/// informative features, and pads them to `params.feature_count` with standard normal features.
fn generate_csv(
    params: GeneratorParams,
    seed: Seed,
    noise_std_dev: f64,
    mut sample_point: impl FnMut(usize, &mut Rng) -> LabeledPoint,
) -> String {
    let mut rng = seed.to_rng();
    let mut csv = format_header(params.feature_count);
    for row in 0..params.row_count {
        let LabeledPoint {
            mut features,
            class_name,
        } = sample_point(row, &mut rng);
        if noise_std_dev > 0.0 {
            for value in &mut features {
                *value += noise_std_dev * rng.sample_standard_normal();
            }
        }
        while features.len() < params.feature_count {
            features.push(rng.sample_standard_normal());
        }
        csv.extend(features.iter().map(|value| format!("{value:.4},")));
        csv.extend([class_name, "\n"]);
    }
    csv
}

fn format_header(feature_count: usize) -> String {
    if feature_count == 2 {
        return "x,y,class\n".to_owned();
    }
    let feature_names: String = (1..=feature_count).map(|number| format!("x{number},")).collect();
    feature_names + "class\n"
}

/// Generates Sommer & Golz's first example: two classes, each with two Gaussian clusters that overlap the other class.
pub fn generate_two_regions(params: GeneratorParams, seed: Seed) -> String {
    /// Both coordinates of the dataset's center.
    const CENTER: f64 = 5.0;
    /// Distance of each cluster mean from the center along each axis.
    const OFFSET: f64 = 1.42;
    /// The cluster means relative to the center. The classes alternate.
    const CLUSTER_OFFSETS: [[f64; 2]; 4] = [
        [-OFFSET, OFFSET],
        [OFFSET, OFFSET],
        [OFFSET, -OFFSET],
        [-OFFSET, -OFFSET],
    ];
    /// Standard deviation of a cluster at zero overlap.
    const BASE_NOISE: f64 = 0.25;
    /// Additional standard deviation at full overlap.
    const NOISE_PER_OVERLAP: f64 = 1.5;

    generate_csv(
        params,
        seed,
        BASE_NOISE + NOISE_PER_OVERLAP * params.overlap,
        |row, _| {
            let [x_offset, y_offset] = CLUSTER_OFFSETS[row % CLUSTER_OFFSETS.len()];
            LabeledPoint {
                features: vec![CENTER + x_offset, CENTER + y_offset],
                class_name: ["dark", "light"][row % 2],
            }
        },
    )
}

/// Generates Sommer & Golz's negative example: two unit Gaussians that coincide at full overlap, where the label is
/// independent of the features.
pub fn generate_one_gaussian(params: GeneratorParams, seed: Seed) -> String {
    /// Distance between the class means at zero overlap.
    const MAX_SEPARATION: f64 = 6.0;

    let class_means = [0.0, MAX_SEPARATION * (1.0 - params.overlap)];
    generate_csv(params, seed, 1.0, |row, _| LabeledPoint {
        features: vec![class_means[row % 2]],
        class_name: ["heads", "tails"][row % 2],
    })
}

/// Generates Duch, Adamczak & Diercksen's example: 3/7 of the rows lie on each side of a hyperplane, and 1/7 lie in a
/// half-ball on the right side but belong to the left class.
pub fn generate_half_ball(params: GeneratorParams, seed: Seed) -> String {
    /// Radius of the half-ball, inside the cube from -1 to 1.
    const RADIUS: f64 = 0.5;
    /// The paper's dimension. Beyond it, rejection sampling would accept too few points for the half-ball.
    const MAX_DIMENSION: usize = 5;
    /// Standard deviation of the noise at full overlap.
    const NOISE_PER_OVERLAP: f64 = 0.25;

    let dimension = params.feature_count.min(MAX_DIMENSION);
    let is_in_ball = |point: &[f64]| point.iter().map(|x| x * x).sum::<f64>() < RADIUS * RADIUS;
    generate_csv(params, seed, NOISE_PER_OVERLAP * params.overlap, |row, rng| {
        loop {
            let mut features: Vec<f64> = (0..dimension).map(|_| rng.sample_uniform_range(-1.0, 1.0)).collect();
            features[0] = features[0].abs();
            let class_name = match row % 7 {
                0..3 => {
                    features[0] = -features[0];
                    "left"
                }
                3 if is_in_ball(&features) => "left",
                4.. if !is_in_ball(&features) => "right",
                _ => continue,
            };
            return LabeledPoint { features, class_name };
        }
    })
}

/// Generates two interleaved Archimedean spirals.
pub fn generate_spirals(params: GeneratorParams, seed: Seed) -> String {
    /// Number of turns of each spiral.
    const MAX_TURNS: f64 = 1.5;
    /// Increase of the radius in one turn.
    const RADIUS_PER_TURN: f64 = 2.0;
    /// Fraction of the arc length that is omitted at the center, where the spirals meet.
    const MIN_ARC_FRACTION: f64 = 0.03;
    /// Standard deviation of the noise at full overlap.
    const NOISE_PER_OVERLAP: f64 = 0.6;

    generate_csv(params, seed, NOISE_PER_OVERLAP * params.overlap, |row, rng| {
        let class = row % 2;
        // The square root makes the density approximately uniform along the arc.
        let turns = MAX_TURNS * rng.sample_uniform_range(MIN_ARC_FRACTION, 1.0).sqrt();
        let radius = RADIUS_PER_TURN * turns;
        let (sin, cos) = libm::sincos(TAU * turns + PI * class as f64);
        LabeledPoint {
            features: vec![radius * cos, radius * sin],
            class_name: ["first", "second"][class],
        }
    })
}

/// Generates two interleaved half circles of radius 1.
pub fn generate_moons(params: GeneratorParams, seed: Seed) -> String {
    /// Horizontal distance of each circle's center from the origin.
    const X_OFFSET: f64 = 0.5;
    /// Vertical distance of each circle's center from the origin.
    const Y_OFFSET: f64 = 0.25;
    /// Standard deviation of the noise at full overlap.
    const NOISE_PER_OVERLAP: f64 = 0.5;

    generate_csv(params, seed, NOISE_PER_OVERLAP * params.overlap, |row, rng| {
        let class = row % 2;
        let sign = [1.0, -1.0][class];
        let (sin, cos) = libm::sincos(rng.sample_uniform_range(0.0, PI));
        LabeledPoint {
            features: vec![sign * (cos - X_OFFSET), sign * (sin - Y_OFFSET)],
            class_name: ["upper", "lower"][class],
        }
    })
}

/// Generates uniform points in a square, labeled by whether their two coordinates have the same sign.
pub fn generate_xor(params: GeneratorParams, seed: Seed) -> String {
    /// Standard deviation of the noise at full overlap.
    const NOISE_PER_OVERLAP: f64 = 0.5;

    generate_csv(params, seed, NOISE_PER_OVERLAP * params.overlap, |_, rng| {
        let x = rng.sample_uniform_range(-1.0, 1.0);
        let y = rng.sample_uniform_range(-1.0, 1.0);
        LabeledPoint {
            features: vec![x, y],
            class_name: if x * y > 0.0 { "same" } else { "different" },
        }
    })
}
