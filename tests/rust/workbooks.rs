//! Workbook import and XLSX export. The fixtures hold simulated fruit measurements: openpyxl wrote the XLSX file, and
//! LibreOffice converted it to XLS and ODS.

use std::io::{Cursor, Write};

use calamine::{Data, Reader};
use siftmap::dataset::{ColumnData, Role};
use siftmap::formats::Export;
use siftmap::table::XlsxWriter;
use siftmap::view::Overview;

use crate::common::{TestExperiment, try_open};

const FRUIT_XLSX: &[u8] = include_bytes!("../fixtures/fruit.xlsx");
const FRUIT_XLS: &[u8] = include_bytes!("../fixtures/fruit.xls");
const FRUIT_ODS: &[u8] = include_bytes!("../fixtures/fruit.ods");

/// Start of an entry in the central directory of a ZIP archive.
const ZIP_DIRECTORY_SIGNATURE: &[u8] = b"PK\x01\x02";
/// Offset of the uncompressed size in such an entry.
const ZIP_UNCOMPRESSED_SIZE_OFFSET: usize = 24;

/// Runs the filter on the table in `bytes` and exports all rows as XLSX.
fn export_xlsx(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let fixture = TestExperiment::run_filter(bytes, "");
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut writer = XlsxWriter::new(file.reopen().unwrap()).unwrap();
    Export::AllRows
        .write_typed_rows(&fixture.experiment, &fixture.settings, |rows| writer.write_rows(rows))
        .unwrap();
    writer.finish().unwrap();
    std::fs::read(file).unwrap()
}

/// Returns the first data row of the exported workbook in `bytes`, and asserts that the sheet has no formula.
fn read_first_row(bytes: &[u8]) -> Vec<Data> {
    let mut workbook = calamine::Xlsx::new(Cursor::new(bytes)).unwrap();
    assert!(workbook.worksheet_formula("Rows").unwrap().is_empty());
    let range = workbook.worksheet_range("Rows").unwrap();
    range.rows().nth(1).unwrap().to_vec()
}

fn to_string_cell(text: &str) -> Data {
    Data::String(text.to_owned())
}

#[track_caller]
fn assert_open_fails(bytes: &[u8], query: &str, expected: &str) {
    let message = try_open(bytes, query).err().expect("opening must fail").to_string();
    assert!(message.contains(expected), "expected {expected:?} in {message:?}");
}

#[test]
fn largest_visible_sheet_is_read_in_every_format() {
    for bytes in [FRUIT_XLSX, FRUIT_XLS, FRUIT_ODS] {
        let opened = try_open(bytes, "ignore=postcode").unwrap();
        let table = &opened.table;
        assert_eq!(
            table.column_names(),
            ["lot", "postcode", "picked", "mass", "width", "washed", "note", "kind"]
        );
        assert_eq!(table.row_count(), 30);
        assert_eq!(table.line_number(0), 5);
        assert_eq!(
            [0, 2, 6].map(|column| table.cell(0, column)),
            ["00101", "2026-03-01", "=1+1"]
        );
        assert_eq!(
            [0, 2, 3].map(|column| opened.schema.roles[column]),
            [Role::Ignored, Role::Ignored, Role::Number]
        );
        assert_eq!(opened.data.classes, ["apple", "pear"]);

        // One mass is #N/A, and one width is a text cell with a decimal comma.
        assert_eq!(opened.data.columns[0].values.count_missing(), 1);
        let ColumnData::Numeric(widths) = &opened.data.columns[1].values else {
            panic!("column `width` must be numeric");
        };
        assert!(widths.iter().all(|width| (3.0..8.0).contains(width)), "{widths:?}");

        let warnings = Overview::new(&opened).warnings;
        assert!(warnings[0].contains("the largest is read: “Fruit”"), "{warnings:?}");
    }
}

#[test]
fn sheet_is_selected_by_name() {
    let opened = try_open(FRUIT_XLSX, "sheet=Lookup&numbers=column%201").unwrap();
    assert_eq!(opened.table.row_count(), 400);
    assert_open_fails(FRUIT_XLSX, "sheet=Veg", "“Read me”, “Fruit” and “Lookup”");
}

#[test]
fn xlsx_export_preserves_cell_types_and_round_trips() {
    let exported = export_xlsx(FRUIT_XLSX);
    let row = read_first_row(&exported);
    assert_eq!(row[0], to_string_cell("00101"));
    assert_eq!(row[1], to_string_cell("00100"));
    assert!(
        matches!(
            row[2..6],
            [Data::DateTime(_), Data::Float(_), Data::Float(_), Data::Bool(true)]
        ),
        "{row:?}"
    );
    assert_eq!(row[6], to_string_cell("=1+1"));

    let expected = try_open(FRUIT_XLSX, "").unwrap();
    let actual = try_open(exported, "").unwrap();
    assert_eq!(actual.encode_features(), expected.encode_features());
    assert_eq!(actual.data.labels, expected.data.labels);
}

#[test]
fn text_cell_is_exported_as_number_only_if_lossless() {
    let rows: String = (1..30)
        .map(|row| {
            format!(
                "00{row};1234567890123456789{row};12E{row};1.234,{row}0;@sum;{}\n",
                row % 2 + 1
            )
        })
        .collect();
    let text = format!("id;card;well;amount;note;class\n{}", rows.replace("12E2", "B2"));
    let expected = [
        to_string_cell("001"),
        to_string_cell("12345678901234567891"),
        to_string_cell("12E1"),
        Data::Float(1234.1),
        to_string_cell("@sum"),
        Data::Float(2.0),
    ];
    assert_eq!(read_first_row(&export_xlsx(text))[..6], expected);
}

#[test]
fn truncated_workbook_and_html_are_rejected() {
    assert_open_fails(&FRUIT_XLSX[..5000], "", "cut short");
    assert_open_fails(b"<html><table>", "", "a web page");
}

#[test]
fn non_workbook_and_oversized_archives_are_rejected() {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer
        .start_file("letter.txt", zip::write::SimpleFileOptions::default())
        .unwrap();
    writer.write_all(b"Dear all").unwrap();
    let mut archive = writer.finish().unwrap().into_inner();
    assert_open_fails(&archive, "", "a ZIP archive");

    let entry_offset = archive
        .windows(ZIP_DIRECTORY_SIGNATURE.len())
        .position(|window| window == ZIP_DIRECTORY_SIGNATURE)
        .unwrap();
    let declared_size = 4_000_000_000_u32.to_le_bytes();
    archive[entry_offset + ZIP_UNCOMPRESSED_SIZE_OFFSET..][..declared_size.len()].copy_from_slice(&declared_size);
    assert_open_fails(&archive, "", "once unpacked");
}
