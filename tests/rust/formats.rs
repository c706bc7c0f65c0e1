//! Links, model files and figures: stored data round-trips, and invalid data gives a specific error.

use std::fmt::Debug;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use proptest::prelude::*;
use siftmap::Preset;
use siftmap::experiment::{Phase, SAMPLES};
use siftmap::formats::{Link, TableRef};
use siftmap::plot::{self, FigureSpec, Theme};
use siftmap::rules::Network;

use crate::common::{
    TestExperiment, create_proptest_config, generate_blobs, generate_sample, load_sample, predict_csv, read_column,
};

#[track_caller]
fn assert_error_contains<T: Debug>(result: siftmap::Result<T>, expected: &str) {
    let actual = result.expect_err(expected).to_string();
    assert!(actual.contains(expected), "{actual:?} lacks {expected:?}");
}

#[test]
fn handwritten_v1_link_decodes_to_settings() {
    let url = "https://example.org/fixture/#v=1&sample=wisconsin&label=class&seed=7&preset=paper&filter.runs=100\
               &map.width=20&rules.shapes=gaussian&rows.remove=3,4&rows.relabel=9:benign";
    let link = Link::decode(url).unwrap();
    assert_eq!(link.table, TableRef::Sample("wisconsin".to_owned()));
    let settings = &link.settings;
    assert_eq!(settings.seed, Some(7));
    assert_eq!(settings.table.label.as_deref(), Some("class"));
    assert_eq!(settings.preset(), Preset::Paper);
    assert_eq!(settings.filter.runs, Some(100));
    assert_eq!(settings.map.width, Some(20));
    assert_eq!(settings.rules.shapes, ["gaussian"]);
    assert_eq!(settings.overrides.remove, [3, 4]);
    assert_eq!(settings.overrides.relabel, ["9:benign"]);
    assert!(
        !settings.uses_filter_for_rules(),
        "settings that the link omits must default to the sample's"
    );
}

#[test]
fn truncated_link_is_rejected() {
    let link = Link {
        fingerprint: Some("0123456789ab".to_owned()),
        ..Link::decode("sample=iris&seed=123456").unwrap()
    };
    let encoded = link.encode_for_sharing().unwrap();
    assert!(encoded.len() < 100, "{encoded}");
    for length in 2..encoded.len() {
        assert_error_contains(Link::decode(&encoded[..length]), "cut short");
    }
}

#[test]
fn invalid_or_newer_link_is_rejected() {
    for (fragment, expected) in [
        ("v=3", "version “3”"),
        ("filter.run=5", "“filter.run” is not a setting"),
        ("seed=-1", "“-1” is not a value"),
        ("sample=iris&url=a.csv", "two tables"),
        ("hide=sead", "“sead” is not a value"),
        ("sample=irs", "no sample “irs”"),
    ] {
        assert_error_contains(Link::decode(fragment), expected);
    }
}

#[test]
fn exported_v1_link_decodes_to_table_and_display_settings() {
    let link = Link::decode(include_str!("../fixtures/link-v1.txt")).unwrap();
    let TableRef::Data(compressed) = &link.table else {
        panic!("expected an embedded table, but got {:?}", link.table);
    };
    assert_eq!(
        TableRef::decompress(compressed).unwrap(),
        b"size,kind\n1,small\n2,small\n8,large\n9,large\n"
    );
    let display_settings = serde_json::to_value(&link.settings.display).unwrap();
    assert_eq!(display_settings["title"], "Lab 1 & 2");
    assert_eq!(display_settings["hide"][1], "map-size");
    assert_eq!(display_settings["section"], "rules");
}

#[test]
fn v1_painted_points_decode_to_csv() {
    let actual = generate_sample("painted", "make.points=FCjIMw");
    assert_eq!(actual, "x,y,class\n10,20,A\n100,25,B\n");
}

#[test]
fn compressed_iris_fits_in_link() {
    let compressed = TableRef::compress(load_sample("iris").as_bytes()).unwrap();
    assert!(compressed.len() < 1500, "length = {}", compressed.len());
}

#[test]
fn truncated_embedded_table_is_rejected() {
    let compressed = TableRef::compress(load_sample("iris").as_bytes()).unwrap();
    assert_error_contains(TableRef::decompress(&compressed[..compressed.len() - 4]), "cut short");
}

#[test]
fn oversized_embedded_table_is_rejected() {
    let compressed = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b'0'; 30_000_000], 6);
    let encoded = URL_SAFE_NO_PAD.encode(compressed);
    assert_error_contains(TableRef::decompress(&encoded), "more than 10,000,000 bytes");
}

#[test]
fn v1_model_reproduces_its_predictions() {
    let network = Network::from_json(include_bytes!("../fixtures/model-v1.json")).unwrap();
    let input_csv = "length,colour\n0,red\n2.2,red\n2.2,blue\n5,red\n5,\n,blue\n9,blue\n";
    let output_csv = predict_csv(&network, input_csv, false).unwrap();
    assert_eq!(
        read_column(&output_csv, "siftmap_predicted"),
        ["other", "short", "other", "middling", "other", "short", "other"]
    );
    assert_eq!(
        read_column(&output_csv, "siftmap_rule"),
        ["else", "1", "else", "2", "else", "3", "else"]
    );
    // Row 3 is at the center of the Gaussian node, whose vote is e against 1 for ELSE: e / (e + 1) = 0.7311.
    assert_eq!(read_column(&output_csv, "siftmap_probability")[3], "0.7311");
}

#[test]
fn corrupt_model_is_rejected() {
    let valid_json = include_str!("../fixtures/model-v1.json");
    for (pattern, replacement, expected) in [
        ("\"version\": 1", "\"version\": 2", "newer release"),
        ("\"else\": \"other\"", "\"else\": \"x\"", "class “x”"),
        ("\"centre\"", "\"center\"", "“centre”"),
        ("[0, 0, 9],", "", "support"),
        ("{", "", "invalid type: string \"format\""),
    ] {
        let corrupt_json = valid_json.replacen(pattern, replacement, 1);
        assert_error_contains(Network::from_json(corrupt_json.as_bytes()), expected);
    }
}

#[test]
fn samples_and_edge_case_tables_render_with_escaped_text() {
    const MIN_FIGURE_COUNT: usize = 7;
    let csv_with_markup = generate_blobs(
        1,
        &[
            ("<script>alert(1)</script>", 20, &[1e9], 1.0),
            ("a&b", 20, &[1e9 + 4.0], 1.0),
        ],
    )
    .replace("f0", "<b>x</b>");
    let mut tables: Vec<String> = SAMPLES[..4].iter().map(|entry| load_sample(entry.name)).collect();
    tables.extend([load_sample("votes"), csv_with_markup, "x,class\n1,a\n2,b\n".to_owned()]);
    let phases = [Phase::Filter, Phase::Map, Phase::Rules, Phase::Sweep];
    for (table_index, csv) in tables.into_iter().enumerate() {
        let mut fixture = TestExperiment::open(csv, "rules.shapes=gaussian").run_phases(&phases);
        let update = siftmap::view::SceneUpdate::from_decision_grid(&fixture.experiment, None).unwrap();
        fixture.scene.apply(update, &fixture.settings).unwrap();
        let scene = &fixture.scene;

        let html = plot::render_html_report(scene, "<table>", &fixture.settings, &[]);
        let svg_count = html.matches("<svg").count();
        assert!(
            svg_count >= MIN_FIGURE_COUNT,
            "table {table_index} has {svg_count} figures"
        );
        for forbidden in ["<script", "<b>", "NaN", "a&b"] {
            assert!(
                !html.contains(forbidden),
                "the report of table {table_index} contains {forbidden:?}"
            );
        }

        for (name, _, spec) in plot::list_report_figures(scene) {
            let Some(figure) = spec.compute_layout(scene, 330.0, Theme::DARK) else {
                continue;
            };
            let mut grid_points = (0..33).flat_map(|x| (0..20).map(move |y| [10.0 * x as f32, 15.0 * y as f32]));
            let has_tooltip = grid_points.any(|point| figure.format_tooltip(point).is_some());
            assert!(has_tooltip, "figure {name} of table {table_index}");
            assert_ne!(figure.alt_text(), "", "figure {name} of table {table_index}");
        }
    }
}

#[test]
fn histogram_renders_at_minimum_width() {
    let fixture = TestExperiment::run_filter(load_sample("iris"), "filter.runs=2");
    assert!(FigureSpec::Weights.render_svg(&fixture.scene, 60.0).is_some());
}

proptest! {
    #![proptest_config(create_proptest_config(256))]

    #[test]
    fn settings_round_trip_through_link(
        label in prop::option::of("\\PC{1,12}|[0-9]{1,3}|true"),
        ignored_columns in prop::collection::vec("\\PC{1,8}|[0-9]", 0..3),
        seed in any::<Option<u32>>(),
        threshold_numerator in any::<Option<u16>>(),
        is_balanced in any::<bool>(),
        removed_rows in any::<Vec<u32>>(),
        sample_index in 0..SAMPLES.len(),
        note in prop::option::of("(\\PC|\n){1,30}"),
        url in prop::option::of("\\PC{1,30}"),
    ) {
        let mut expected = Link::decode(&format!("sample={}", SAMPLES[sample_index].name)).unwrap();
        if let Some(url) = url {
            expected.table = TableRef::Url(url);
        }
        let settings = &mut expected.settings;
        settings.display.note = note;
        settings.table.label = label;
        settings.table.ignore = ignored_columns;
        settings.seed = seed;
        settings.filter.threshold = threshold_numerator.map(|numerator| f64::from(numerator) / f64::from(u16::MAX));
        settings.rules.balance = is_balanced;
        settings.overrides.remove = removed_rows;
        let actual = Link::decode(&expected.encode_for_sharing().unwrap()).unwrap();
        prop_assert_eq!(actual, expected);
    }
}
