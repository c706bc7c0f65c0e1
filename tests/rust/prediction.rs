//! Prediction with a fitted network: from its rule text, from its SQL, and with imputation.

use rusqlite::{Connection, params_from_iter};
use siftmap::experiment::Phase;
use siftmap::formats::Export;
use siftmap::math::random::{Rng, Seed};
use siftmap::rules::Network;
use siftmap::table::DecimalSeparator;
use siftmap::view::SinglePrediction;

use crate::common::{TestExperiment, generate_blobs, load_sample, predict_csv, read_column};

/// Column names that need quoting in SQL. The columns are numeric, categorical, categorical, numeric and the label.
const HEADER: [&str; 5] = ["size \"cm\"", "it's; DROP", "select", "speed", "class"];
const SPEED_INDEX: usize = 3;
const ROW_COUNT: usize = 1500;

type Row = [String; 5];

#[derive(Clone, Copy, PartialEq)]
enum Split {
    /// Has values that need escaping, and missing values that predict the class.
    Training,
    /// Also has unseen levels, missing values in every feature, and numbers that equal rounded thresholds.
    Test,
}

fn generate_edge_case_rows(seed: u32, split: Split) -> Vec<Row> {
    let mut rng = Seed::new(seed).to_rng();
    (0..ROW_COUNT)
        .map(|_| generate_edge_case_row(&mut rng, split))
        .collect()
}

fn generate_edge_case_row(rng: &mut Rng, split: Split) -> Row {
    let is_test = split == Split::Test;
    let decimal_count = if is_test { rng.sample_uniform_index(3) } else { 3 };
    let size = rng.sample_uniform_range(-5.0, 5.0);
    let speed = rng.sample_uniform_range(0.0, 10.0);
    let levels = ["O'Hara", "a\"b", "100%", "", "--x", "unseen"];
    let level_count = if is_test { levels.len() } else { levels.len() - 1 };
    let level = levels[rng.sample_uniform_index(level_count)];
    let mut color = rng.choose(&["red", "green", "blue", "gray"]);
    let has_size = rng.sample_uniform() > 0.15;
    let class = match level {
        "O'Hara" | "" if speed > 3.0 => "it's \"one\"",
        _ if (!has_size || size > 2.0) && color != "red" => "two",
        _ if (-3.0..0.0).contains(&size) && speed < 6.0 => "3",
        _ => "NULL",
    };
    if is_test {
        color = rng.choose(&[color, color, "", "pink"]);
    }
    let has_speed = !is_test || rng.sample_uniform() > 0.1;
    let format_cell = |value: Option<f64>| value.map_or_default(|value| format!("{value:.decimal_count$}"));
    [
        format_cell(has_size.then_some(size)),
        level.to_owned(),
        color.to_owned(),
        format_cell(has_speed.then_some(speed)),
        class.to_owned(),
    ]
}

fn format_csv(rows: &[Row]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(HEADER).unwrap();
    for row in rows {
        writer.write_record(row).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// A reference implementation that predicts the class of `row` from the rule text alone.
fn predict_from_text<'a>(rule_text: &'a str, row: &Row) -> &'a str {
    let consequent = rule_text.lines().find_map(|line| match line.split_once(". IF ") {
        Some((_, rule)) => {
            let (antecedent, consequent) = rule.split_once(" THEN ").unwrap();
            let is_match = antecedent
                .split(" AND ")
                .all(|condition| evaluate_condition(rule_text, condition, row));
            is_match.then_some(consequent)
        }
        None => line.strip_prefix("ELSE "),
    });
    let (class, _support) = consequent.unwrap().split_once("  [").unwrap();
    class
}

fn evaluate_condition(rule_text: &str, condition: &str, row: &Row) -> bool {
    let column_index = HEADER.iter().position(|name| condition.contains(name)).unwrap();
    let column_name = HEADER[column_index];
    let (prefix, suffix) = condition.split_once(column_name).unwrap();
    let cell = match row[column_index].as_str() {
        "" => find_median(rule_text, column_name).unwrap_or(""),
        cell => cell,
    };
    if let Some(level_list) = suffix.strip_prefix(" is ") {
        return matches_level_list(level_list, cell);
    }
    let Ok(value) = cell.parse::<f64>() else {
        return suffix.contains("missing");
    };
    let parse_bound = |text: &str| text.split(' ').next().unwrap().parse::<f64>().unwrap();
    prefix.strip_suffix(" < ").is_none_or(|low| parse_bound(low) < value)
        && suffix.strip_prefix(" > ").is_none_or(|low| value > parse_bound(low))
        && suffix.strip_prefix(" ≤ ").is_none_or(|high| value <= parse_bound(high))
}

/// Returns the median that the footnotes of `rule_text` give for `column_name`.
fn find_median<'a>(rule_text: &'a str, column_name: &str) -> Option<&'a str> {
    rule_text
        .lines()
        .find_map(|line| line.strip_prefix("A missing number counts as its column's median: "))?
        .trim_end_matches('.')
        .split("; ")
        .find_map(|entry| entry.strip_prefix(&format!("{column_name} = ")))
}

/// Whether `cell` matches a list such as "a, b or missing" or "not a".
fn matches_level_list(level_list: &str, cell: &str) -> bool {
    let is_missing = ["", "unseen", "pink"].contains(&cell);
    let cell = if is_missing { "missing" } else { cell };
    let is_negated = level_list.starts_with("not ");
    let is_listed = level_list
        .trim_start_matches("not ")
        .replace(" or ", ", ")
        .split(", ")
        .any(|level| level == cell || (level == "present" && !is_missing));
    is_listed != is_negated
}

/// How a database table stores the rows. A missing value of `None` is NULL.
#[derive(Debug)]
struct SqlStorage {
    numeric_type: &'static str,

    missing_category: Option<&'static str>,
}

/// Text columns and typed columns.
const SQL_STORAGES: [SqlStorage; 2] = [
    SqlStorage {
        numeric_type: "TEXT",
        missing_category: Some(""),
    },
    SqlStorage {
        numeric_type: "REAL",

        missing_category: None,
    },
];

/// Evaluates `sql_expression` on `rows` in an in-memory SQLite database.
fn predict_from_sql(sql_expression: &str, rows: &[Row], storage: &SqlStorage) -> Vec<String> {
    let &SqlStorage {
        numeric_type,
        missing_category,
    } = storage;
    let connection = Connection::open_in_memory().unwrap();
    let column_definitions =
        format!(r#""size ""cm""" {numeric_type}, "it's; DROP" TEXT, "select" TEXT, speed {numeric_type}"#);
    connection
        .execute(&format!("CREATE TABLE t ({column_definitions})"), [])
        .unwrap();
    let missing_values = [None, missing_category, missing_category, None];
    for row in rows {
        let values = row.iter().zip(missing_values).map(|(cell, missing_value)| {
            if cell.is_empty() {
                missing_value
            } else {
                Some(cell.as_str())
            }
        });
        connection
            .execute("INSERT INTO t VALUES (?, ?, ?, ?)", params_from_iter(values))
            .unwrap();
    }
    let mut statement = connection
        .prepare(&format!("SELECT {sql_expression} FROM t ORDER BY rowid"))
        .unwrap();
    statement
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn rule_text_and_sql_reproduce_predictions() {
    let test_rows = generate_edge_case_rows(9, Split::Test);
    for (seed, query) in [(1, ""), (2, ""), (3, "preset=paper&rules.shapes=rectangular")] {
        let training_csv = format_csv(&generate_edge_case_rows(seed, Split::Training));
        let fixture = TestExperiment::fit_rules(training_csv, &format!("categories=select&{query}"));
        let network = &fixture.fitted_network().network;
        assert!(network.rule_set.term_count() >= 5);
        let output = predict_csv(network, &format_csv(&test_rows), false).unwrap();
        let expected = read_column(output, "siftmap_predicted");

        let rule_text = network.text();
        // The text does not mention missing values of a column that had none in training.
        for (row, expected_class) in test_rows
            .iter()
            .zip(&expected)
            .filter(|(row, _)| !row[SPEED_INDEX].is_empty())
        {
            assert_eq!(
                predict_from_text(&rule_text, row),
                expected_class,
                "{row:?}\n{rule_text}"
            );
        }

        let sql = String::from_utf8(Export::Sql.to_bytes(&fixture.experiment, &fixture.settings).unwrap()).unwrap();
        for storage in &SQL_STORAGES {
            assert_eq!(
                predict_from_sql(&sql, &test_rows, storage),
                expected,
                "{storage:?}\n{sql}"
            );
        }
    }
}

#[test]
fn columns_are_matched_by_name_and_absent_column_is_reported() {
    let fixture = TestExperiment::fit_rules(load_sample("iris"), "");
    let network = &fixture.fitted_network().network;
    let csv = "pot;Petal Width (cm);petal length (cm);sepal width (cm)\n007;0,2;1,4;3\n008;2,3;6,0;3\n";
    let output = predict_csv(network, csv, false).unwrap();
    assert_eq!(read_column(&output, "pot"), ["007", "008"]);
    assert_eq!(read_column(&output, "siftmap_predicted"), ["setosa", "virginica"]);

    let message = predict_csv(network, "pot,stem\n1,2\n", false).unwrap_err().to_string();
    assert!(message.contains("(cm)”, which this table lacks"), "{message}");
}

#[test]
fn imputed_values_use_the_input_decimal_separator() {
    let fixture = TestExperiment::fit_rules(generate_blobs(1, &[("a", 30, &[2.0], 0.5), ("b", 30, &[7.0], 0.5)]), "");
    let output = predict_csv(
        &fixture.fitted_network().network,
        "id;f0\nu;1,5\nv;7,25\nw;2\nx;\ny;\n",
        true,
    )
    .unwrap();
    assert_eq!(read_column(&output, "id"), ["u", "v", "w", "x", "y"]);
    for cell in &read_column(&output, "f0")[3..] {
        assert!(cell.contains(','), "{cell}");
    }
}

#[test]
fn formula_escaping_in_export_does_not_change_predictions() {
    let csv = "test,class\n".to_owned() + &"+ve,ill\n-ve,well\n".repeat(20);
    let fixture = TestExperiment::fit_rules(&csv, "").run_phases(&[Phase::Filter]);
    let exported_csv = String::from_utf8(
        Export::AllRows
            .to_bytes(&fixture.experiment, &fixture.settings)
            .unwrap(),
    )
    .unwrap();
    assert!(exported_csv.contains("'+ve"));
    let output = predict_csv(&fixture.fitted_network().network, &exported_csv, false).unwrap();
    assert_eq!(read_column(output, "siftmap_predicted"), read_column(csv, "class"));
}

fn filter_and_export(csv: &[u8], query: &str) -> Vec<u8> {
    let fixture = TestExperiment::run_filter(csv, query);
    Export::AllRows
        .to_bytes(&fixture.experiment, &fixture.settings)
        .unwrap()
}

#[test]
fn relabeled_rows_persist_when_export_is_filtered_again() {
    let first_export = filter_and_export(load_sample("iris").as_bytes(), "rows.relabel=1:virginica");
    let second_export = filter_and_export(&first_export, "rows.relabel=2:versicolor");
    assert_eq!(
        read_column(&second_export, "siftmap_label")[..3],
        ["virginica", "versicolor", "setosa"]
    );
    assert_eq!(read_column(&second_export, "class")[..3], ["setosa"; 3]);
}

#[test]
fn empty_row_is_low_confidence() {
    let fixture = TestExperiment::fit_rules(generate_blobs(1, &[("a", 90, &[2.0], 0.5), ("b", 30, &[7.0], 0.5)]), "");
    let output = predict_csv(&fixture.fitted_network().network, "id,f0\nu,2\nv,\nw,7\n", false).unwrap();
    assert_eq!(read_column(output, "siftmap_unsure"), ["false", "true", "false"]);
}

fn summarize_prediction(network: &Network, cell: &str) -> siftmap::Result<String> {
    SinglePrediction::new(network, &[cell.to_owned()], None, DecimalSeparator::Point)
        .map(|prediction| prediction.summary)
}

#[test]
fn confidence_is_low_on_decision_boundary_and_high_far_from_it() {
    let fixture = TestExperiment::fit_rules(
        generate_blobs(1, &[("a", 300, &[-1.0], 1.0), ("b", 300, &[1.0], 1.0)]),
        "rules.shapes=all",
    );
    let network = &fixture.fitted_network().network;
    for (cell, expected_prefix) in [("0", "Unsure"), ("", "Unsure"), ("2,5", "“b”, with a probability of 9")] {
        let actual = summarize_prediction(network, cell).unwrap();
        assert!(actual.starts_with(expected_prefix), "{cell:?}: {actual}");
    }
    let message = summarize_prediction(network, "tall").unwrap_err().to_string();
    assert!(message.contains("“tall”"), "{message}");
}

#[test]
fn imputation_is_conditioned_on_observed_values_and_class() {
    const PETAL_LENGTH_INDEX: usize = 2;
    let fixture = TestExperiment::fit_rules(load_sample("iris"), "");
    let network = &fixture.fitted_network().network;

    let from_sepals = SinglePrediction::new(
        network,
        &["4.9".to_owned(), "3.5".to_owned()],
        None,
        DecimalSeparator::Point,
    )
    .unwrap();
    assert_eq!(from_sepals.class, 0);
    let setosa_length: f64 = from_sepals.imputed_values[PETAL_LENGTH_INDEX].parse().unwrap();
    assert!((1.2..1.8).contains(&setosa_length), "{setosa_length}");

    let from_class = SinglePrediction::new(network, &[], Some(2), DecimalSeparator::Point).unwrap();
    let virginica_length: f64 = from_class.imputed_values[PETAL_LENGTH_INDEX].parse().unwrap();
    assert!((5.0..6.0).contains(&virginica_length), "{virginica_length}");

    let output = predict_csv(network, "sepal length (cm),sepal width (cm)\n4.9,3.50\n7.5,\n", true).unwrap();
    assert_eq!(read_column(&output, "sepal width (cm)")[0], "3.50");
    assert_eq!(read_column(&output, "siftmap_predicted")[1], "virginica");
    assert_eq!(
        read_column(&output, "petal length (cm)")[0],
        from_sepals.imputed_values[PETAL_LENGTH_INDEX]
    );
}

#[test]
fn imputation_error_is_below_column_mean_baseline_on_test_rows() {
    for sample_name in ["iris", "wine", "wisconsin", "votes"] {
        let fixture = TestExperiment::fit_rules(load_sample(sample_name), "");
        let relative_error = fixture.scene.score.unwrap().relative_imputation_error.unwrap();
        println!("imputation on {sample_name}: {relative_error:.2} of the error of column means");
        assert!(relative_error < 0.7, "{sample_name}: {relative_error}");
    }
}

#[test]
fn sql_names_the_cells_and_headings_that_need_conversion() {
    let csv = "id; price;class\n".to_owned()
        + &Vec::from_iter((0..60).map(|row| format!("r{row};{row},5;{}\n", row < 30))).concat();
    let fixture = TestExperiment::fit_rules(csv, "");
    let sql = String::from_utf8(Export::Sql.to_bytes(&fixture.experiment, &fixture.settings).unwrap()).unwrap();
    assert!(sql.contains("rename the column “ price” to “price”"), "{sql}");
    assert!(sql.contains("convert cells such as “0,5” to 0.5"), "{sql}");
}

#[test]
fn class_probabilities_sum_to_one_and_include_the_predicted_one() {
    for query in ["", "rules.shapes=gaussian"] {
        let csv = load_sample("iris");
        let output = predict_csv(
            &TestExperiment::fit_rules(&csv, query).fitted_network().network,
            &csv,
            false,
        )
        .unwrap();
        let classes = ["setosa", "versicolor", "virginica"];
        let columns = classes.map(|class| read_column(&output, &format!("siftmap_probability_{class}")));
        let probabilities = read_column(&output, "siftmap_probability");
        for (row, predicted) in read_column(&output, "siftmap_predicted").iter().enumerate() {
            let total: f64 = columns.iter().map(|column| column[row].parse::<f64>().unwrap()).sum();
            assert!((total - 1.0).abs() < 1e-3, "{query}, row {row}: the sum is {total}");
            let class = classes.iter().position(|class| class == predicted).unwrap();
            assert_eq!(columns[class][row], probabilities[row], "{query}, row {row}");
        }
    }
}

#[test]
fn imputation_fills_and_marks_missing_cells_only() {
    let fixture = TestExperiment::fit_rules(
        generate_blobs(1, &[("a", 30, &[2.0; 2], 0.5), ("b", 30, &[7.0; 2], 0.5)]),
        "",
    );
    let network = &fixture.fitted_network().network;
    let output = predict_csv(network, "f0,f1\n<600,2\n,7\n2,2\n", true).unwrap();
    assert_eq!(read_column(&output, "f0")[0], "<600");
    assert_eq!(read_column(&output, "siftmap_filled"), ["", "f0", ""]);
    assert_eq!(read_column(&output, "siftmap_predicted")[1], "b");
    assert!(predict_csv(network, "pot,stem\n1,2\n", true).is_err());
}

#[test]
fn imputation_never_overrules_a_given_value() {
    let fixture = TestExperiment::fit_rules(load_sample("mushroom"), "");
    let network = &fixture.fitted_network().network;
    let given_values = [
        ("odor", "pungent"),
        ("gill-size", "broad"),
        ("habitat", "woods"),
        ("stalk-shape", "tapering"),
    ];
    let cells = network.inputs.iter().map(|input| {
        let given_value = given_values.iter().find(|(name, _)| *name == input.name);
        given_value.map_or_default(|(_, value)| value.to_string())
    });
    let prediction = SinglePrediction::new(network, &Vec::from_iter(cells), None, DecimalSeparator::Point).unwrap();
    assert!(prediction.summary.starts_with("“poisonous”"), "{}", prediction.summary);
    let deciding_rule = prediction.votes.rows.last().unwrap();
    assert_eq!(deciding_rule[1], "poisonous");
    assert_eq!(deciding_rule[3], "1");
}

#[test]
fn single_prediction_reads_the_given_decimal_separator() {
    let fixture = TestExperiment::fit_rules(generate_blobs(1, &[("a", 30, &[2.0], 0.5), ("b", 30, &[7.0], 0.5)]), "");
    let predict_class = |separator| {
        SinglePrediction::new(
            &fixture.fitted_network().network,
            &["1,500".to_owned()],
            None,
            separator,
        )
        .unwrap()
        .class
    };
    assert_eq!(predict_class(DecimalSeparator::Comma), 0);
    assert_eq!(predict_class(DecimalSeparator::Point), 1);
}

/// Whether `cells` satisfy a printed numeric condition such as "2 < x ≤ 5". `header` names the cells.
fn evaluate_interval(condition: &str, header: &[&str], cells: &[&str]) -> bool {
    let mut columns = header.iter().zip(cells);
    let (prefix, suffix, cell) = columns
        .find_map(|(name, cell)| {
            condition
                .split_once(name)
                .map(|(prefix, suffix)| (prefix, suffix, cell))
        })
        .unwrap();
    let value: f64 = cell.parse().unwrap();
    let parse_bound = |text: &str| text.parse::<f64>().unwrap();
    prefix.strip_suffix(" < ").is_none_or(|low| parse_bound(low) < value)
        && suffix.strip_prefix(" > ").is_none_or(|low| value > parse_bound(low))
        && suffix.strip_prefix(" ≤ ").is_none_or(|high| value <= parse_bound(high))
}

#[test]
fn conditions_of_a_smooth_node_hold_for_the_stated_fraction_of_its_rows() {
    for (name, query) in [
        ("iris", "rules.shapes=all"),
        ("moons", "rules.shapes=gaussian"),
        ("half-ball", "preset=paper"),
    ] {
        let csv = load_sample(name);
        let lines = Vec::from_iter(csv.lines().map(|line| Vec::from_iter(line.split(','))));
        let fixture = TestExperiment::fit_rules(&csv, query);
        let report = fixture.scene.rules.as_ref().unwrap();
        assert!(!report.is_crisp, "{name}");
        for (rule, rows) in report
            .rules
            .iter()
            .zip(&fixture.scene.rule_rows)
            .filter(|(rule, _)| rule.shape.is_some())
        {
            let is_match = |row: usize| {
                rule.conditions
                    .iter()
                    .all(|condition| evaluate_interval(condition, &lines[0], &lines[row + 1]))
            };
            let percent = 100 * rows.iter().filter(|&&row| is_match(row)).count() / rows.len();
            assert!(percent >= 80, "{name}: {rule:?}");
            assert!(
                rule.support_text.contains(&format!("; {percent}% of them")),
                "{name}: {percent}%, {rule:?}"
            );
        }
    }
}
