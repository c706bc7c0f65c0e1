//! Columns and headers as people keep them, declared formats, and the choice of the label.

use siftmap::dataset::{ColumnData, MISSING, Role};
use siftmap::experiment::Opened;
use siftmap::view::Overview;

use crate::common::{TestExperiment, generate_csv, predict_csv, read_column, try_open};

const ROW_COUNT: usize = 60;

/// Returns a table with `header` whose row at each index is `format_row(index)`.
fn build_csv(header: &str, format_row: impl Fn(usize) -> String) -> String {
    let rows = (0..ROW_COUNT).map(|index| format_row(index) + "\n");
    format!("{header}\n{}", String::from_iter(rows))
}

/// Returns a table whose first column has the cells `format_cell(index)`, with a numeric column and a label after it.
fn build_with_column(name: &str, format_cell: impl Fn(usize) -> String) -> String {
    build_csv(&format!("{name},size,class"), |index| {
        format!(
            "{},{}.5,{}",
            format_cell(index),
            index * 7 % 23,
            ["a", "b"][index * 2 / ROW_COUNT]
        )
    })
}

fn open_table(bytes: impl AsRef<[u8]>) -> Opened {
    try_open(bytes, "").unwrap()
}

fn get_numbers(opened: &Opened, feature: usize) -> Vec<f64> {
    match &opened.data.columns[feature].values {
        ColumnData::Numeric(numbers) => numbers.to_vec(),
        ColumnData::Categorical(_) => panic!("feature {feature} is categorical"),
    }
}

fn get_label_name(opened: &Opened) -> Option<&str> {
    Some(&opened.table.column_names()[opened.schema.find_column(Role::Label)?])
}

#[track_caller]
fn assert_warns(opened: &Opened, expected: &str) {
    let warnings = Overview::new(opened).warnings.join("\n");
    assert!(warnings.contains(expected), "expected {expected:?} in {warnings:?}");
}

#[test]
fn tick_box_is_encoded_as_yes_and_no() {
    let ticks = open_table(build_with_column("smoker", |index| ["x", "", ""][index % 3].to_owned()));
    let words = open_table(build_with_column("smoker", |index| {
        ["yes", "no", "no"][index % 3].to_owned()
    }));
    let [tick_features, word_features] = [ticks, words].map(|opened| opened.encode_features());
    assert_eq!(tick_features, word_features);
}

#[test]
fn identifiers_are_ignored_and_postal_codes_are_categories() {
    let index_column = open_table(build_with_column("Unnamed: 0", |index| {
        (index * 7 % ROW_COUNT).to_string()
    }));
    assert_eq!(index_column.schema.roles[0], Role::Ignored);
    let tickets = open_table(build_with_column("ticket", |index| (40_000 + index * 131).to_string()));
    assert_eq!(tickets.schema.roles[0], Role::Ignored);
    let codes = open_table(build_with_column("area", |index| {
        ["01067", "10115", "04109"][index % 3].to_owned()
    }));
    assert_eq!(codes.schema.roles[0], Role::Category);
}

#[test]
fn percent_signs_and_fractions_share_one_scale() {
    let opened = open_table(build_with_column("share", |index| match index % 2 {
        0 => format!("{}%", index + 10),
        _ => format!("0.{}", index + 10),
    }));
    let numbers = get_numbers(&opened, 0);
    assert!((numbers[1] / numbers[0] - 1.1).abs() < 1e-9, "{numbers:?}");
}

#[test]
fn mixed_units_are_reported() {
    let csv = build_with_column("mass", |index| format!("{} {}", index + 10, ["kg", "lb"][index % 2]));
    assert_warns(&open_table(csv), "units");
}

#[test]
fn bound_counts_as_its_value() {
    let opened = open_table(build_with_column("dose", |index| match index % 10 {
        0 => "<0.5".to_owned(),
        _ => format!("{index}.25"),
    }));
    assert_eq!(get_numbers(&opened, 0)[..2], [0.5, 1.25]);
    assert_warns(&opened, "<0.5");
}

#[test]
fn dates_are_features_on_request_and_rules_print_them_as_dates() {
    let csv = build_with_column("day", |index| {
        format!("2024-{:02}-{:02}", 1 + index / 10, 1 + index % 10)
    });
    assert_eq!(open_table(&csv).schema.roles[0], Role::Ignored);
    let experiment = TestExperiment::fit_rules(&csv, "numbers=day");
    let rules = siftmap::formats::Export::Rules.to_bytes(&experiment.experiment, &experiment.settings);
    let rules = String::from_utf8(rules.unwrap()).unwrap();
    assert!(rules.contains("2024-03-"), "{rules}");
    let predictions = predict_csv(
        &experiment.fitted_network().network,
        "day,size\n2024-01-20,3\n2024-06-01,3\n",
        false,
    );
    assert_eq!(read_column(predictions.unwrap(), "siftmap_predicted"), ["a", "b"]);
}

#[test]
fn numeric_label_is_cut_into_classes_of_equal_size() {
    let csv = build_csv("size,price", |index| format!("{},{}.5", index * 7 % 23, index + 1));
    let opened = try_open(&csv, "label=price").unwrap();
    assert_eq!(opened.data.classes, ["1.5 to 20.5", "21.5 to 40.5", "41.5 to 60.5"]);
    let opened = try_open(&csv, "label=price&bins=2").unwrap();
    assert_eq!(Overview::new(&opened).class_sizes, [30, 30]);
}

#[test]
fn nan_label_is_missing() {
    let opened = open_table(build_csv("size,class", |index| {
        format!("{index}.5,{}", ["a", "b", "nan"][index % 3])
    }));
    assert_eq!(opened.data.classes, ["a", "b"]);
    assert_eq!(opened.data.labels[2], MISSING);
}

fn generate_staff_csv() -> String {
    generate_csv(1, "age,Attrition,hours,team", 200, |rng| {
        let age = 40.0 + 8.0 * rng.sample_standard_normal();
        let hours = 38.0 + rng.sample_standard_normal();
        let team = if rng.sample_standard_normal() > 0.0 {
            "north"
        } else {
            "south"
        };
        format!("{age:.1},{},{hours:.2},{team}", if age < 35.0 { "Yes" } else { "No" })
    })
}

#[test]
fn label_is_guessed_by_name_with_runners_up() {
    let opened = open_table(generate_staff_csv());
    assert_eq!(get_label_name(&opened), Some("Attrition"));
    assert_eq!(Overview::new(&opened).label_alternatives.unwrap(), ["team"]);
    let chosen = try_open(generate_staff_csv(), "label=team").unwrap();
    assert_eq!(Overview::new(&chosen).label_alternatives, None);
}

#[test]
fn table_of_measurements_opens_without_a_label() {
    let csv = build_csv("width,height", |index| format!("{index}.5,{}.25", index * 7 % 23));
    assert_eq!(get_label_name(&open_table(csv)), None);
}

fn build_with_subtotals() -> String {
    build_csv("region,size,class", |index| match index % 20 {
        19 => "Subtotal,300,".to_owned(),
        _ => format!("{},{index}.5,{}", ["north", "south"][index % 2], ["a", "b"][index / 30]),
    })
}

#[test]
fn subtotals_are_skipped_and_listed_unless_kept() {
    let opened = open_table(build_with_subtotals());
    assert_eq!(opened.data.row_count(), ROW_COUNT - 3);
    assert_eq!(Overview::new(&opened).skipped_lines.len(), 3);
    let kept = try_open(build_with_subtotals(), "keep-totals").unwrap();
    assert_eq!(kept.data.row_count(), ROW_COUNT);
}

#[test]
fn version_1_decisions_keep_their_rows_and_label() {
    let opened = try_open(build_with_subtotals(), "v=1&rows.remove=25").unwrap();
    assert_eq!(opened.table.cell(24, 1), "24.5");
    let opened = try_open(build_with_subtotals(), "v=2&rows.remove=25").unwrap();
    assert_eq!(opened.table.cell(24, 1), "25.5");
    let opened = try_open(generate_staff_csv(), "v=1&rows.relabel=1:north").unwrap();
    assert_eq!(get_label_name(&opened), Some("team"));
}

#[test]
fn orange_header_declares_the_label() {
    let rows = (0..ROW_COUNT).map(|index| format!("{}\t{index}.5\t{}\n", ["oak", "ash"][index / 30], index % 2));
    let opened = open_table(format!(
        "tree\tgirth\tplot\nd\tc\td\nclass\t\t\n{}",
        String::from_iter(rows)
    ));
    assert_eq!(opened.data.row_count(), ROW_COUNT);
    assert_eq!(opened.schema.roles, [Role::Label, Role::Number, Role::Category]);
}

#[test]
fn arff_follows_the_weka_grammar() {
    let arff = "% comment\r@relation r\r@attribute 'the id'\tnumeric % comment\r@attribute code {1,2,'}'}\r\
        @attribute kind {hid,hId,'it\\'s'}\r@data\r1,1,hid,{2}\r2\t2\thId % comment\r{0 3,1 '}',2 'it\\'s'}\r?,1,hid\r";
    let opened = open_table(arff);
    assert_eq!(opened.schema.roles, [Role::Number, Role::Category, Role::Label]);
    assert_eq!(Vec::from_iter(opened.table.row(2)), ["3", "}", "it's"]);
    assert_eq!(opened.data.classes.len(), 3);
    assert_eq!(opened.data.row_count(), 4);
}

#[test]
fn guessed_encoding_is_named_and_can_be_overridden() {
    let text = build_with_column("price", |index| format!("£{}", index + 10));
    let bytes = Vec::from_iter(text.chars().map(|character| character as u8));
    let opened = open_table(&bytes);
    assert_eq!(opened.table.cell(0, 0), "£10");
    assert_warns(&opened, "windows-1252");
    assert_eq!(
        try_open(&bytes, "encoding=windows-1250").unwrap().table.cell(0, 0),
        "Ł10"
    );
}

#[test]
fn stray_quote_in_tsv_swallows_no_row() {
    let csv = build_with_column("part", |index| match index {
        5 => "\"12 pipe".to_owned(),
        11 => "3\" bolt".to_owned(),
        _ => "nut".to_owned(),
    });
    assert_eq!(open_table(csv.replace(',', "\t")).data.row_count(), ROW_COUNT);
}

#[test]
fn localized_spreadsheet_error_is_missing() {
    let opened = open_table(build_with_column("ratio", |index| match index % 4 {
        0 => "#WERT!".to_owned(),
        _ => format!("{index}.25"),
    }));
    assert!(get_numbers(&opened, 0)[0].is_nan());
}
