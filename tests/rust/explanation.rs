//! Stand-alone rules for one class.

use siftmap::rules::Network;

use crate::common::{TestExperiment, generate_csv, load_sample, predict_csv, read_column};

/// A third of the rows with `days > 20` and `age < 45` are no-shows, and 1% of the others.
fn generate_appointments() -> String {
    generate_csv(1, "age,days,noise,class", 3000, |rng| {
        let age = 18 + rng.sample_uniform_index(70);
        let days = rng.sample_uniform_index(30);
        let rate = if days > 20 && age < 45 { 0.33 } else { 0.01 };
        let label = if rng.sample_uniform() < rate {
            "absent"
        } else {
            "present"
        };
        format!("{age},{days},{:.3},{label}", rng.sample_uniform())
    })
}

#[test]
fn class_that_is_nowhere_the_majority_is_offered_and_explained() {
    let csv = generate_appointments();
    let default_report = TestExperiment::fit_rules(&csv, "").scene.rules.unwrap();
    assert_eq!(default_report.classes[default_report.rare_class.unwrap()], "absent");

    let report = TestExperiment::fit_rules(&csv, "rules.explain=absent")
        .scene
        .rules
        .unwrap();
    let [rule, _default_rule] = &report.rules[..] else {
        panic!("{:?}", report.rules)
    };
    assert_eq!(rule.conditions, ["age ≤ 44", "days > 20"]);
    assert!(
        rule.support_text.contains("recurs in 5 of 5 folds"),
        "{}",
        rule.support_text
    );
    assert!(
        report.details[0].find("“days”") < report.details[0].find("“age”"),
        "{:?}",
        report.details
    );
    assert!(!report.details[0].contains("noise"), "{:?}", report.details);
}

#[test]
fn balanced_classes_do_not_overfit() {
    let fixture = TestExperiment::fit_rules(generate_appointments(), "rules.balance");
    let network = &fixture.fitted_network().network;
    assert!(network.rule_set.term_count() <= 4, "{}", network.text());
}

#[test]
fn other_classes_become_one_else_class_in_the_saved_model() {
    let csv = load_sample("iris");
    let fixture = TestExperiment::fit_rules(&csv, "rules.explain=versicolor");
    let network = Network::from_json(fixture.fitted_network().network.to_json().as_bytes()).unwrap();
    assert!(network.rule_set.nodes.iter().all(|node| node.class == 1));
    let output = predict_csv(&network, &csv, false).unwrap();
    let predictions = read_column(&output, "siftmap_predicted");
    assert_eq!(
        [&predictions[0], &predictions[50], &predictions[100]],
        ["not versicolor", "versicolor", "not versicolor"]
    );
    assert!(read_column(&output, "siftmap_probability_not versicolor")[0].starts_with("0.9"));
}
