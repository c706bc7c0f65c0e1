//! The reported accuracy and the probabilities hold on fresh rows from the same generator.

use siftmap::experiment::Phase;
use siftmap::math::random::Rng;

use crate::common::{TestExperiment, compute_mean, generate_csv, predict_csv, read_column};

const ROW_COUNT: usize = 2000;
const FRESH_ROW_COUNT: usize = 20_000;
const TOLERANCE: f64 = 0.03;

type Generator = fn(&mut Rng) -> String;

fn sample_label(rng: &mut Rng, probability: f64) -> &'static str {
    if rng.sample_uniform() < probability {
        "yes"
    } else {
        "no"
    }
}

fn generate_few_patterns(rng: &mut Rng) -> String {
    let x = rng.sample_uniform_index(2);
    let y = rng.sample_uniform_index(2);
    format!("{x},{y},{}", sample_label(rng, [0.05, 0.95][x * y]))
}

fn generate_mostly_zeros(rng: &mut Rng) -> String {
    if rng.sample_uniform() < 0.6 {
        return format!("0,0,{}", sample_label(rng, 0.93));
    }
    format!(
        "{:.3},{:.3},{}",
        rng.sample_uniform(),
        rng.sample_uniform(),
        sample_label(rng, 0.07)
    )
}

/// The log-odds of "yes" are `intercept + 2x`.
fn generate_logistic(rng: &mut Rng, intercept: f64) -> String {
    let x = rng.sample_standard_normal();
    let probability = 1.0 / (1.0 + libm::exp(-intercept - 2.0 * x));
    format!(
        "{x:.3},{:.3},{}",
        rng.sample_standard_normal(),
        sample_label(rng, probability)
    )
}

fn generate_overlap(rng: &mut Rng) -> String {
    generate_logistic(rng, 0.0)
}

fn generate_rare_class(rng: &mut Rng) -> String {
    generate_logistic(rng, -4.5)
}

fn generate_copies(rng: &mut Rng) -> String {
    vec![generate_overlap(rng); 3].join("\n")
}

/// Three similar rows of one subject, whose name is in a fourth column.
fn generate_group(rng: &mut Rng) -> String {
    let line = generate_overlap(rng);
    let (x, rest) = line.split_once(',').unwrap();
    let subject = rng.sample_uniform_index(1 << 30);
    let x: f64 = x.parse().unwrap();
    Vec::from_iter((0..3).map(|_| format!("{:.5},{rest},s{subject}", x + 1e-3 * rng.sample_uniform()))).join("\n")
}

fn generate_noise(rng: &mut Rng) -> String {
    format!(
        "{:.3},{:.3},{}",
        rng.sample_uniform(),
        rng.sample_uniform(),
        sample_label(rng, 0.4)
    )
}

fn fit_kept_rows(csv: &str, query: &str) -> TestExperiment {
    TestExperiment::open(csv, &format!("label=class&{query}")).run_phases(&[Phase::Filter, Phase::Rules])
}

#[test]
fn accuracy_and_mean_probability_hold_on_fresh_rows() {
    let cases: [(Generator, &str, &str); 10] = [
        (generate_few_patterns, "x,y,class", ""),
        (generate_mostly_zeros, "x,y,class", ""),
        (generate_overlap, "x,y,class", ""),
        (generate_overlap, "x,y,class", "filter.threshold=0.65"),
        (
            generate_overlap,
            "x,y,class",
            "filter.threshold=0.65&rules.shapes=gaussian",
        ),
        (generate_rare_class, "x,y,class", ""),
        (generate_rare_class, "x,y,class", "rules.balance"),
        (generate_copies, "x,y,class", ""),
        (generate_group, "x,y,class,subject", "group=subject"),
        (generate_noise, "x,y,class", ""),
    ];
    for (index, (generate_line, header, query)) in cases.into_iter().enumerate() {
        let fixture = fit_kept_rows(&generate_csv(1, header, ROW_COUNT, generate_line), query);
        let fresh_csv = generate_csv(2, header, FRESH_ROW_COUNT, generate_line);
        let output = predict_csv(&fixture.fitted_network().network, &fresh_csv, false).unwrap();
        let pairs = read_column(&output, "class")
            .into_iter()
            .zip(read_column(&output, "siftmap_predicted"));
        let expected = compute_mean(pairs.map(|(label, predicted)| f64::from(label == predicted)));

        let accuracy = fixture.scene.score.unwrap().metrics.accuracy;
        assert!(
            (accuracy - expected).abs() < TOLERANCE,
            "case {index}: reported {accuracy}, fresh {expected}"
        );
        let probability = compute_mean(
            read_column(&output, "siftmap_probability")
                .iter()
                .map(|cell| cell.parse().unwrap()),
        );
        assert!(
            (probability - expected).abs() < TOLERANCE,
            "case {index}: probability {probability}, fresh {expected}"
        );
    }
}

#[test]
fn pure_noise_gives_no_rule() {
    for seed in 1..=4 {
        for query in ["", "rules.balance", "rules.explain=yes", "rules.shapes=gaussian"] {
            let fixture = fit_kept_rows(&generate_csv(seed, "x,y,class", 400, generate_noise), query);
            let summary = fixture.scene.rules.unwrap().summary;
            assert!(summary.starts_with("No rule"), "seed {seed}, {query}: {summary}");
        }
    }
}

#[test]
fn rule_counts_include_the_rows_that_the_filter_removed() {
    let fixture = fit_kept_rows(
        &generate_csv(1, "x,y,class", ROW_COUNT, generate_overlap),
        "filter.threshold=0.65",
    );
    assert!(fixture.kept_fraction() < 0.8);
    let scene = &fixture.scene;
    assert_eq!(scene.rule_rows.concat().len(), ROW_COUNT);
    let rule = &scene.rules.as_ref().unwrap().rules[0];
    let rows = &scene.rule_rows[0];
    let rate = compute_mean(
        rows.iter()
            .map(|&row| f64::from(usize::from(scene.table.labels[row]) == rule.class)),
    );
    let expected = format!("{} rows, {:.1}% right", rows.len(), 100.0 * rate);
    assert_eq!(
        rule.support_text.replacen("1,", "1", usize::from(rows.len() >= 1000))[..expected.len()],
        expected
    );
}

#[test]
fn category_with_250_levels_is_learned_only_if_it_decides_the_class() {
    let generate_shops = |get_label: fn(usize, f64) -> bool| {
        generate_csv(1, "shop,amount,class", 2500, |rng| {
            let shop = rng.sample_uniform_index(250);
            let amount = rng.sample_uniform();
            format!(
                "S{shop},{amount:.3},{}",
                get_label(shop, amount) != (rng.sample_uniform() < 0.02)
            )
        })
    };
    let by_shop = TestExperiment::fit_rules(generate_shops(|shop, _| shop % 3 == 0), "");
    assert!(by_shop.scene.score.unwrap().metrics.accuracy > 0.95);
    let text = TestExperiment::fit_rules(generate_shops(|_, amount| amount > 0.5), "")
        .fitted_network()
        .network
        .text();
    assert!(!text.contains("shop"), "{text}");
}

#[test]
fn binary_columns_read_as_their_values() {
    let csv = generate_csv(1, "senior,member,class", 200, |rng| {
        let senior = rng.sample_uniform_index(2);
        let member = rng.choose(&["yes", "no"]);
        format!("{senior},{member},{}", senior == 0 && member == "yes")
    });
    let text = TestExperiment::fit_rules(csv, "label=class")
        .fitted_network()
        .network
        .text();
    assert!(
        text.starts_with("1. IF senior is 0 AND member is yes THEN true"),
        "{text}"
    );
    assert!(!text.contains("missing"), "{text}");
}

#[test]
fn class_with_fewer_rows_than_folds_is_named() {
    let csv = generate_csv(1, "x,y,class", 200, generate_overlap) + "9,9,tiny\n9,8,tiny\n";
    let warnings = TestExperiment::fit_rules(csv, "").scene.rules.unwrap().warnings;
    assert!(
        warnings[0].starts_with("“tiny” has fewer rows than the 5 folds"),
        "{warnings:?}"
    );
}
