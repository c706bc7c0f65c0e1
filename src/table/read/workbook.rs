//! Opens XLSX, XLSB, XLS and ODS workbooks, and selects a sheet.

use std::io::{Cursor, Read};

use calamine::{Reader, SheetType, SheetVisible, Xls, XlsError, Xlsx, XlsxError};
use zip::ZipArchive;

use super::ods_extent::check_ods_extent;
use super::worksheet::{Workbook, Worksheet, read_worksheet};
use crate::error::{Error, Result};
use crate::limits;
use crate::table::sheet::{Sheet, SheetList};
use crate::text::{join_truncated, quote_text, truncate_text};

/// Maximum number of characters of a library's error message that is shown.
const MAX_ERROR_LENGTH: usize = 120;
const ODS_MANIFEST_ENTRY: &str = "META-INF/manifest.xml";
const PASSWORD_CAUSE: &str = "it is locked with a password";
const UNCACHED_FORMULAS_WARNING: &str =
    "Some formulas have no stored value, and are read as missing. Open the workbook in a spreadsheet and save it.";

type ByteCursor<'a> = Cursor<&'a [u8]>;

impl Sheet {
    /// Reads the sheet called `sheet_name` from the workbook in `bytes` or, for `None`, the visible sheet with the most
    /// non-blank cells.
    ///
    /// # Errors
    /// If the workbook is corrupt or encrypted, has no such sheet or exceeds one of the [`limits`].
    pub fn read(bytes: &[u8], sheet_name: Option<&str>) -> Result<Self> {
        let mut workbook = open_workbook(bytes)?;
        let mut worksheets = workbook.sheets_metadata().to_vec();
        worksheets.retain(|worksheet| worksheet.typ == SheetType::WorkSheet);
        let names: Vec<String> = worksheets.iter().map(|worksheet| worksheet.name.clone()).collect();
        worksheets.retain(|worksheet| match sheet_name {
            Some(name) => worksheet.name == name,
            None => worksheet.visible == SheetVisible::Visible,
        });

        let mut largest: Option<(String, Worksheet)> = None;
        let mut failures = Vec::new();
        for metadata in worksheets {
            match read_worksheet(&mut workbook, &metadata.name) {
                Ok(worksheet)
                    if largest
                        .as_ref()
                        .is_none_or(|(_, other)| worksheet.non_blank_count > other.non_blank_count) =>
                {
                    largest = Some((metadata.name, worksheet))
                }
                Ok(_) => {}
                Err(error) => failures.push((metadata.name, error)),
            }
        }
        // A sheet beyond a limit is the largest, so no other may stand in for it.
        let limit_failure = failures
            .iter()
            .position(|(_, error)| matches!(error, Error::TooLarge { .. }));
        if let Some(index) = limit_failure.or((largest.is_none() && !failures.is_empty()).then_some(0)) {
            return Err(failures.swap_remove(index).1);
        }
        let Some((selected, worksheet)) = largest else {
            return Err(sheet_name.map_or(Error::EmptyFile, |name| Error::UnknownName {
                kind: "sheet",
                name: name.to_owned(),
                known: join_truncated(names.iter().map(|name| quote_text(name)).collect()),
            }));
        };
        let mut warnings = Vec::from_iter(
            failures
                .iter()
                .map(|(name, _)| format!("The sheet {} is damaged, and is skipped.", quote_text(name))),
        );
        if worksheet.has_uncached_formulas {
            warnings.push(UNCACHED_FORMULAS_WARNING.to_owned());
        }
        Ok(Self {
            records: worksheet.records,
            sheet_list: SheetList { names, selected },
            number_formats: worksheet.number_formats,
            has_uncached_formulas: worksheet.has_uncached_formulas,
            warnings,
        })
    }
}

/// Opens `bytes` as a ZIP archive and verifies its uncompressed size. Returns `None` if `bytes` is not a ZIP archive.
///
/// # Errors
/// If an entry is corrupt or the total exceeds [`limits::UNCOMPRESSED_BYTES`].
fn open_zip(bytes: &[u8]) -> Result<Option<ZipArchive<ByteCursor<'_>>>> {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else {
        return Ok(None);
    };
    let mut total_size: u64 = 0;
    for index in 0..archive.len() {
        let Ok(entry) = archive.by_index(index) else { continue };
        let declared_size = entry.size();
        total_size = total_size.saturating_add(declared_size);
        limits::UNCOMPRESSED_BYTES.check(total_size)?;
        // The declared size is untrusted input.
        let actual_size = std::io::copy(&mut entry.take(declared_size + 1), &mut std::io::sink());
        if actual_size.ok() != Some(declared_size) {
            return Err(to_workbook_error("a part of it does not unpack"));
        }
    }
    Ok(Some(archive))
}

pub(super) fn to_workbook_error(cause: impl ToString) -> Error {
    Error::Workbook(truncate_text(&cause.to_string(), MAX_ERROR_LENGTH))
}

fn open_workbook(bytes: &[u8]) -> Result<Workbook<'_>> {
    let mut archive = open_zip(bytes)?;
    if let Some(archive) = &mut archive {
        if has_ods_password(archive) {
            return Err(to_workbook_error(PASSWORD_CAUSE));
        }
        check_ods_extent(archive)?;
    }
    calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        let has_password = matches!(Xlsx::new(Cursor::new(bytes)), Err(XlsxError::Password))
            || matches!(Xls::new(Cursor::new(bytes)), Err(XlsError::Password));
        match archive {
            _ if has_password => to_workbook_error(PASSWORD_CAUSE),
            Some(_) => Error::NotATable("a document or a ZIP archive".to_owned()),
            None => to_workbook_error("it is cut short, or some other kind of document"),
        }
    })
}

/// Whether `archive` has an ODS manifest that lists encrypted entries.
fn has_ods_password(archive: &mut ZipArchive<ByteCursor>) -> bool {
    let manifest = archive
        .by_name(ODS_MANIFEST_ENTRY)
        .ok()
        .and_then(|entry| std::io::read_to_string(entry).ok());
    manifest.is_some_and(|manifest| manifest.contains("manifest:encryption-data"))
}
