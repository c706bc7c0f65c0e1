//! Self-organizing maps: training at every size, and error metrics compared with a reference implementation.

use siftmap::experiment::Phase;
use siftmap::map::Som;
use siftmap::math::{Matrix, find_true_indices};

use crate::common::{TestExperiment, generate_blobs, load_sample};

struct SomErrors {
    quantization: f64,
    topographic: f64,
}

fn run_filter_and_map(table: impl AsRef<[u8]>, query: &str) -> TestExperiment {
    TestExperiment::open(table, query).run_phases(&[Phase::Filter, Phase::Map])
}

fn compute_distance(a: &[f32], b: &[f32]) -> f64 {
    let differences = a.iter().zip(b).map(|(a, b)| f64::from(a - b));
    differences
        .map(|difference| difference * difference)
        .sum::<f64>()
        .sqrt()
}

/// The reference implementation of both errors: an unquantized brute-force search.
fn compute_reference_errors(som: &Som, points: &Matrix) -> SomErrors {
    let training_rows = find_true_indices(som.is_training_row.iter().copied());
    let mut total_distance = 0.0;
    let mut topographic_error_count = 0;
    for &row in &training_rows {
        let distances: Vec<f64> = som
            .codebook
            .rows()
            .map(|weights| compute_distance(weights, points.row(row)))
            .collect();
        let mut sorted_units: Vec<usize> = (0..distances.len()).collect();
        sorted_units.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        total_distance += distances[sorted_units[0]];
        if let [bmu, second_bmu, ..] = sorted_units[..]
            && !som.lattice.are_adjacent(bmu, second_bmu)
        {
            topographic_error_count += 1;
        }
    }
    SomErrors {
        quantization: total_distance / training_rows.len() as f64,
        topographic: f64::from(topographic_error_count) / training_rows.len() as f64,
    }
}

#[test]
fn satellite_quantization_and_topographic_errors_are_low() {
    for seed in 1..=3 {
        let query = format!("seed={seed}&no-label&ignore=class&map.width=20&map.height=30&map.lattice=rectangular");
        let experiment = TestExperiment::open(load_sample("satellite"), &query)
            .run_phases(&[Phase::Map])
            .experiment;
        let errors = compute_reference_errors(&experiment.maps[0], &experiment.opened.encode_features());
        assert!(
            errors.quantization <= 1.30,
            "seed {seed}: quantization error is {}",
            errors.quantization
        );
        assert!(
            errors.topographic <= 0.07,
            "seed {seed}: topographic error is {}",
            errors.topographic
        );
    }
}

#[test]
fn reported_errors_match_reference_for_every_size_topology_and_algorithm() {
    for (width, height) in [(1, 1), (1, 9), (7, 3), (5, 11), (21, 20)] {
        for topology in ["hexagonal", "rectangular"] {
            for algorithm in ["batch", "online"] {
                let query = format!(
                    "flip=0.1&map.width={width}&map.height={height}&map.lattice={topology}&map.training={algorithm}"
                );
                let experiment = run_filter_and_map(load_sample("wine"), &query).experiment;
                let points = experiment.opened.encode_features();
                assert_eq!(experiment.maps.len(), 2, "{query}");
                for som in experiment.maps.iter() {
                    assert_eq!(som.codebook.row_count(), width * height, "{query}");
                    assert_errors_are_accurate_and_low(som, &points, &query);
                }
            }
        }
    }
}

#[track_caller]
fn assert_errors_are_accurate_and_low(som: &Som, points: &Matrix, query: &str) {
    let SomErrors {
        quantization,
        topographic,
    } = compute_reference_errors(som, points);
    assert!(
        (som.quantization_error - quantization).abs() < 1e-3,
        "{query}: expected quantization error {quantization}, got {}",
        som.quantization_error
    );
    assert!(
        (som.topographic_error - topographic).abs() < 0.03,
        "{query}: expected topographic error {topographic}, got {}",
        som.topographic_error
    );
    assert!(quantization < 3.6, "{query}: quantization error is {quantization}");
    assert!(topographic < 0.25, "{query}: topographic error is {topographic}");
}

#[test]
fn one_dimensional_map_of_single_feature_is_sorted() {
    let table = generate_blobs(1, &[("a", 50, &[0.0], 1.0), ("b", 50, &[5.0], 1.0)]);
    let fixture = run_filter_and_map(table, "map.width=9&map.height=1");
    assert!(fixture.experiment.maps[0].codebook.column(0).is_sorted());
    assert_eq!(
        fixture.scene.create_report().map.unwrap().qualities[0].boundary_edge_count,
        1
    );
}

#[test]
fn maps_are_identical_when_filter_removes_no_rows() {
    let maps = run_filter_and_map(load_sample("iris"), "filter.threshold=0")
        .experiment
        .maps;
    assert_eq!(maps[0].codebook, maps[1].codebook);
    let unit_count = maps[0].lattice.unit_count();
    assert!((50..75).contains(&unit_count), "unit count is {unit_count}");
}
