//! A table parses to the same dataset in every dialect, and invalid input gives an error that names the cause.

use proptest::prelude::*;
use siftmap::dataset::{ColumnData, MISSING, NumericColumn, Role};
use siftmap::experiment::Opened;
use siftmap::table::{AddedColumn, CsvTarget, Table, write_csv};
use siftmap::view::{Scene, TableView};

use crate::common::{create_proptest_config, generate_blobs, load_sample, read_column, try_open};

/// Returns a CSV table of 30 rows with the columns `f0`, `f1` and `class`.
fn generate_reference_csv() -> String {
    generate_blobs(
        1,
        &[("größer", 15, &[10.0, 30.0], 1.5), ("kleiner", 15, &[16.0, 21.0], 1.5)],
    )
}

/// Replaces each line of `text` with `transform(line_index, line)`.
fn map_lines(text: &str, transform: impl Fn(usize, &str) -> String) -> String {
    text.lines()
        .enumerate()
        .map(|(index, line)| transform(index, line) + "\n")
        .collect()
}

/// Prepends `header_prefix` to the header of `text`, and `format_row_prefix(line_index)` to each other line.
fn prepend_columns(text: &str, header_prefix: &str, format_row_prefix: impl Fn(usize) -> String) -> String {
    map_lines(text, |index, line| match index {
        0 => format!("{header_prefix}{line}"),
        _ => format_row_prefix(index) + line,
    })
}

fn strip_header(text: &str) -> &str {
    text.split_once('\n').unwrap().1
}

fn open_table(bytes: impl AsRef<[u8]>) -> Opened {
    try_open(bytes, "").unwrap()
}

fn join_warnings(opened: &Opened) -> String {
    let view = TableView::new(opened);
    let findings = view.findings.into_iter().map(|finding| finding.message);
    Vec::from_iter(view.overview.warnings.into_iter().chain(findings)).join("\n")
}

#[track_caller]
fn assert_warns(opened: &Opened, expected: &str) {
    let warnings = join_warnings(opened);
    assert!(warnings.contains(expected), "expected {expected:?} in {warnings:?}");
}

#[track_caller]
fn assert_open_fails(bytes: impl AsRef<[u8]>, query: &str, expected: &str) {
    let message = try_open(bytes, query).err().expect("opening must fail").to_string();
    assert!(message.contains(expected), "expected {expected:?} in {message:?}");
}

/// Asserts that `bytes` has the features and labels of the reference table.
#[track_caller]
fn assert_matches_reference(case_name: &str, bytes: impl AsRef<[u8]>) {
    let expected = open_table(generate_reference_csv());
    let actual = try_open(bytes, "").unwrap_or_else(|error| panic!("{case_name}: {error}"));
    assert_eq!(actual.encode_features(), expected.encode_features(), "{case_name}");
    assert_eq!(actual.data.labels, expected.data.labels, "{case_name}");
    assert_eq!(actual.data.classes, ["größer", "kleiner"], "{case_name}");
}

#[test]
fn merged_heading_is_joined_with_subheadings_and_sentinel_is_reported() {
    let text = generate_reference_csv();
    let opened = open_table(format!(
        "Size,,class\nlength,width,\n-999,20,kleiner\n{}",
        strip_header(&text)
    ));
    assert_eq!(opened.table.column_names(), ["Size length", "Size width", "class"]);
    assert_warns(&opened, "In “Size length”, “-999”");
}

#[test]
fn last_row_with_level_average_is_not_a_totals_row() {
    let text = "quality,size,class\n".to_owned() + &"good,1,a\npoor,5,b\n".repeat(5) + "average,3,a\n";
    assert_eq!(open_table(text).table.row_count(), 11);
}

#[test]
fn encoding_and_dialect_do_not_change_the_dataset() {
    let text = generate_reference_csv();

    let european_rows = text.replace(',', ";").replace('.', ",");
    let european_csv = format!("Messung März;;\n;;\n{european_rows}\n;;\n").replace('\n', "\r\n");
    assert_matches_reference(
        "Windows-1252, semicolons, title",
        encoding_rs::WINDOWS_1252.encode(&european_csv).0,
    );

    let tab_separated = format!("\u{feff}{}", text.replace(',', "\t"));
    let utf16: Vec<u8> = tab_separated.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_matches_reference("UTF-16 with tabs", utf16);

    assert_matches_reference("CR line terminators", text.replace('\n', "\r"));
    assert_matches_reference(
        "space-aligned",
        map_lines(&text, |_, line| format!("  {}", line.replace(',', "    "))),
    );
    assert_matches_reference(
        "padded quotes",
        map_lines(&text, |_, line| format!("\"{}\"", line.replace(',', "\", \""))),
    );
    assert_matches_reference("separator directive", format!("sep=;\n{}", text.replace(',', ";")));

    let arff_header =
        "% fruit\n@RELATION fruit\n@attribute f0 numeric\n@attribute 'f1' real\n@attribute class {größer,kleiner}\n";
    let arff_rows = strip_header(&text).replace("kleiner", "'kleiner'");
    assert_matches_reference("ARFF", format!("{arff_header}@data\n{arff_rows}"));
}

#[test]
fn non_data_lines_do_not_change_the_dataset() {
    let text = generate_reference_csv();
    assert_matches_reference("no header", strip_header(&text));
    assert_matches_reference(
        "totals and note",
        format!("{text}Total,80,40\nMean,3,\nMeasured in March,,\n"),
    );
    assert_matches_reference("units row", text.replacen('\n', "\ncm,(kg),\n", 1));
    assert_matches_reference("two-field title", format!("Report,2026\n\n{text}"));
    assert_matches_reference(
        "comment and footnote",
        format!("# exported\n{text}\nSource: the orchard\n"),
    );
    let repeated_header = map_lines(&text, |index, line| match index {
        9 => format!("f0,f1,class\n{line}"),
        _ => line.to_owned(),
    });
    assert_matches_reference("repeated header", repeated_header);
}

#[test]
fn column_order_and_ignored_columns_do_not_change_the_dataset() {
    let text = generate_reference_csv();
    let blank_columns = map_lines(&text, |_, line| line.replacen(',', ",,", 1) + ",,");
    assert_matches_reference("blank columns", format!("\u{feff}{blank_columns}"));
    let label_first = map_lines(&text, |_, line| {
        let (features, label) = line.rsplit_once(',').unwrap();
        format!("{label},{features}")
    });
    assert_matches_reference("label first", label_first);
    assert_matches_reference(
        "R row names",
        prepend_columns(&text, "", |index| format!("\"{index}\",")),
    );
    let with_metadata = prepend_columns(&text, "lot,day,note,", |index| {
        format!("00{},2026-03-{index:02},\"crate {index},\nchecked\",", 7 * index)
    });
    assert_matches_reference("identifiers, dates and free text", with_metadata);
}

#[test]
fn unit_suffixes_and_label_spellings_do_not_change_the_dataset() {
    let text = generate_reference_csv();
    let with_units = map_lines(&text, |index, line| match index {
        0 => line.to_owned(),
        _ => line.replacen(',', " cm,", 1),
    });
    assert_matches_reference("unit suffix", with_units);
    let with_spellings = map_lines(&text, |index, line| match index % 4 {
        1 => line.replace("kleiner", " Kleiner ").replace('ö', "o\u{308}"),
        _ => line.to_owned(),
    });
    assert_matches_reference("label spellings", with_spellings);
}

#[test]
fn rows_have_their_source_line_numbers() {
    let opened = open_table("Title\r\n\r\na,note,class\r\n1,\"two\r\nlines\",x\r\n\r\n2,one,y\r\n4,one,y");
    assert_eq!(opened.table.line_numbers(), [4, 7, 8]);
}

#[test]
fn missing_values_are_reported_and_the_column_remains_numeric() {
    let text = map_lines(&generate_reference_csv(), |index, line| {
        let (_, other_fields) = line.split_once(',').unwrap();
        match index {
            2 => format!("#N/A,{other_fields}"),
            5 => format!("?,{other_fields}"),
            9 => format!(",{other_fields}"),
            12 => format!("tbd,{other_fields}"),
            20 => line.replace("kleiner", ""),
            _ => line.to_owned(),
        }
    });
    let opened = open_table(text);
    let values = &opened.data.columns[0].values;
    assert!(matches!(values, ColumnData::Numeric(_)), "{values:?}");
    assert_eq!(values.count_missing(), 4);
    assert_eq!(opened.data.row_count(), 30);
    assert_eq!(opened.data.labels[19], MISSING);
    assert_warns(&opened, "4 missing values");
    assert_warns(&opened, "“tbd” on line 13");
    let label_warnings = Scene::new(TableView::new(&opened)).summarize_labels().warnings;
    assert!(
        label_warnings[0].starts_with("1 row has no label"),
        "{label_warnings:?}"
    );
}

#[test]
fn similar_column_names_remain_distinct_and_na_is_a_level() {
    let opened = open_table(map_lines(&generate_reference_csv(), |index, line| match index {
        0 => "x,x,x (2),X,region".to_owned(),
        _ => format!(
            "{},{},{}",
            index % 7,
            index % 5,
            line.replace("größer", "EU").replace("kleiner", "NA")
        ),
    }));
    assert_eq!(opened.table.column_names(), ["x", "x (2) (2)", "x (2)", "X", "region"]);
    assert_eq!(opened.table.find_column("X").unwrap(), 3);
    assert_eq!(opened.table.find_column("Region").unwrap(), 4);
    assert_eq!(opened.data.classes, ["EU", "NA"]);
}

#[test]
fn none_is_a_category_level() {
    let feature_names = open_table(load_sample("mushroom")).encoder.feature_names;
    assert!(feature_names.contains(&"odor=none".to_owned()), "{feature_names:?}");
}

#[test]
fn roles_are_inferred() {
    let wisconsin = open_table(load_sample("wisconsin"));
    assert_eq!(wisconsin.schema.roles[0], Role::Ignored);
    assert_eq!(wisconsin.data.columns.len(), 9);
    assert_eq!(open_table(load_sample("votes")).encoder.feature_names.len(), 32);
}

#[test]
fn settings_override_inferred_roles() {
    let opened = try_open(
        load_sample("wisconsin"),
        "label=mitoses&ignore=class&categories=cell%20size&numbers=id",
    )
    .unwrap();
    let actual = [0, 2, 9, 10].map(|column| opened.schema.roles[column]);
    assert_eq!(actual, [Role::Number, Role::Category, Role::Label, Role::Ignored]);
    assert_eq!(opened.data.classes.last().unwrap(), "10");
}

#[test]
fn constant_and_label_leaking_columns_are_reported() {
    let opened = open_table(prepend_columns(&load_sample("iris"), "batch,bed,", |index| {
        format!("7,{},", (index - 1) / 50)
    }));
    assert_warns(&opened, "“batch” (constant)");
    assert_warns(&opened, "read off “bed” alone");
}

#[test]
fn ambiguous_number_is_reported_unless_decimal_is_set() {
    let text = "mass;class\n1.234;a\n987;b\n2.500;a\n870;b\n";
    assert_warns(&open_table(text), "“1.234” on line 2 is ambiguous");

    let opened = try_open(text, "decimal=comma").unwrap();
    let ColumnData::Numeric(masses) = &opened.data.columns[0].values else {
        panic!("column `mass` must be numeric");
    };
    assert_eq!(masses[0], 1234.0);
    let warnings = join_warnings(&opened);
    assert!(!warnings.contains("ambiguous"), "{warnings}");
}

#[test]
fn malformed_file_error_names_the_cause() {
    let text = generate_reference_csv();
    assert_open_fails("", "", "is empty");
    assert_open_fails(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "", "a picture (PNG)");
    assert_open_fails("a,b,class\n", "", "no rows");
    assert_open_fails(format!("{text}1,2,3,kleiner\n"), "", "Line 32 has 4 cells");
    assert_open_fails(text.replacen("größer", "\"größer", 1), "", "line 2 is never closed");
}

#[test]
fn invalid_label_or_features_error_names_the_cause() {
    let text = generate_reference_csv();
    assert_open_fails(text.replace("größer", "kleiner"), "", "single class, “kleiner”");
    assert_open_fails(&text, "label=kind", "no column “kind”");
    assert_open_fails(&text, "ignore=f0,f1", "No column is left");

    let rows: String = (0..600).map(|row| format!("{},v{}\n", row % 7, row / 2)).collect();
    assert_open_fails(format!("x,class\n{rows}"), "", "300 different values");

    let feature_count = 2001;
    let headings: String = (0..feature_count).map(|feature| format!("c{feature},")).collect();
    let wide_table = format!(
        "{headings}class\n{}a\n{}b\n",
        "1,".repeat(feature_count),
        "2,".repeat(feature_count)
    );
    assert_open_fails(wide_table, "", "more than 2,000 features");
}

#[test]
fn csv_export_preserves_cells_and_dialect_and_escapes_formulas() {
    let table = Table::read("id;note;x\n00123;=1+1;-1,5\n00124;@cmd;2,5\n", &Default::default()).unwrap();
    let added_columns = [AddedColumn::from_numbers("weight", |_| Some(0.5))];
    let export_csv = |target| {
        let mut output = Vec::new();
        write_csv(&table, 0..2, &added_columns, target, &mut output).unwrap();
        String::from_utf8(output).unwrap()
    };
    assert_eq!(
        export_csv(CsvTarget::Spreadsheet),
        "\u{feff}id;note;x;siftmap_weight\n00123;'=1+1;-1,5;0,5\n00124;'@cmd;2,5;0,5\n"
    );
    assert_eq!(read_column(export_csv(CsvTarget::Standard), "note"), ["=1+1", "@cmd"]);
}

proptest! {
    #![proptest_config(create_proptest_config(256))]

    #[test]
    fn table_round_trips_in_any_dialect(
        rows in prop::collection::vec((-1e6..1e6_f64, "[a-zé][a-zé,;\"\t\n |]{0,6}[a-z]", 0..3_u8), 8..40),
        separator in prop::sample::select(&b",;\t|"[..]),
        line_break in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        (has_decimal_comma, quotes_all_fields, has_title) in any::<(bool, bool, bool)>(),
    ) {
        let decimal_separator = if has_decimal_comma { "," } else { "." };
        let expected_rows: Vec<[String; 3]> = rows
            .iter()
            .map(|(amount, note, class)| {
                [format!("{amount:.2}").replace('.', decimal_separator), note.clone(), format!("k{class}")]
            })
            .collect();
        let terminator = match line_break.as_bytes() {
            &[byte] => csv::Terminator::Any(byte),
            _ => csv::Terminator::CRLF,
        };
        let quote_style = if quotes_all_fields { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let preamble = if has_title { format!("My table{line_break}{line_break}") } else { String::new() };
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .terminator(terminator)
            .quote_style(quote_style)
            .from_writer(preamble.into_bytes());
        writer.write_record(["amount", "note", "class"]).unwrap();
        for row in &expected_rows {
            writer.write_record(row).unwrap();
        }

        let table = Table::read(writer.into_inner().unwrap(), &Default::default()).unwrap();
        prop_assert_eq!(table.column_names(), ["amount", "note", "class"]);
        let actual_rows: Vec<Vec<&str>> = (0..table.row_count()).map(|row| table.row(row).collect()).collect();
        prop_assert_eq!(actual_rows, expected_rows);
        let amounts = NumericColumn::read(&table, &[0], None).remove(0).values;
        prop_assert_eq!(amounts.len(), rows.len());
        for (actual, (expected, ..)) in amounts.iter().zip(&rows) {
            // The amounts were rounded to two decimals.
            prop_assert!((actual - expected).abs() <= 0.00501, "actual {}, expected {}", actual, expected);
        }
    }
}
