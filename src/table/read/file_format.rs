//! Detects the format and the character encoding of a file.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::error::{Error, Result};

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// Signature of the Compound File Binary format, which XLS uses.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";
/// Number of bytes, from the first non-ASCII byte, that the encoding detector reads. It is too slow for a whole file.
const ENCODING_SAMPLE_BYTES: usize = 1 << 18;
/// Number of ASCII bytes before the sample that the encoding detector reads as context.
const ENCODING_CONTEXT_BYTES: usize = 16;
/// Makes the detector prefer Windows-1252 where a few bytes, such as `£` or `µ`, fit several encodings.
const WESTERN_DOMAIN_HINT: &[u8] = b"uk";
/// Number of leading characters that are searched for control characters, which indicate binary data.
const BINARY_SAMPLE_CHARS: usize = 4096;
/// The control characters that occur in text files.
const TEXT_CONTROL_CHARS: [char; 6] = ['\t', '\n', '\r', '\x0b', '\x0c', '\x1a'];
/// Prefixes of HTML and XML, which some programs save with a spreadsheet's file extension.
const MARKUP_PREFIXES: [&str; 4] = ["<!doctype", "<html", "<table", "<?xml"];
const JSON_PREFIXES: [&str; 6] = ["{\"", "{\n", "{\r", "[{", "[\n", "[\r"];

/// Whether `bytes` starts with the signature of a workbook or a project: a ZIP archive or a compound file.
pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP_SIGNATURE) || bytes.starts_with(COMPOUND_FILE_SIGNATURE)
}

/// The text of a file.
pub(in crate::table) struct DecodedText {
    pub text: String,
    /// States a guessed encoding, or bytes that had to be replaced.
    pub warning: Option<String>,
}

/// Decodes `bytes` in the encoding called `encoding_name`, or else in the detected one.
///
/// # Errors
/// If the encoding is unknown; [`Error::NotATable`] for binary data, HTML, XML and JSON.
pub(in crate::table) fn decode_table_text(bytes: Vec<u8>, encoding_name: Option<&str>) -> Result<DecodedText> {
    let file_type = infer::get(&bytes);
    let decoded = decode_text(bytes, encoding_name.map(find_encoding).transpose()?);
    let text = &decoded.text;
    let format_description = if is_binary(text) {
        describe_binary_format(file_type)
    } else if has_any_prefix(text.trim_start(), &MARKUP_PREFIXES) {
        "a web page or XML".to_owned()
    } else if has_any_prefix(text.trim_start(), &JSON_PREFIXES) {
        "JSON".to_owned()
    } else {
        return Ok(decoded);
    };
    Err(Error::NotATable(format_description))
}

fn find_encoding(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| Error::UnknownName {
        kind: "encoding",
        name: name.to_owned(),
        known: "those of the web, such as utf-8, utf-16, windows-1252 and shift_jis".to_owned(),
    })
}

fn detect_encoding(bytes: &[u8]) -> &'static Encoding {
    let ascii_length = Encoding::ascii_valid_up_to(bytes);
    let sample_start = ascii_length.saturating_sub(ENCODING_CONTEXT_BYTES);
    let sample_end = bytes.len().min(ascii_length + ENCODING_SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[sample_start..sample_end], sample_end == bytes.len());
    detector.guess(Some(WESTERN_DOMAIN_HINT), Utf8Detection::Allow)
}

/// Decodes `bytes`, reusing their allocation if they are valid UTF-8. A byte order mark takes precedence over `encoding`.
#[inline(never)]
fn decode_text(mut bytes: Vec<u8>, encoding: Option<&'static Encoding>) -> DecodedText {
    let is_guess = encoding.is_none() && Encoding::for_bom(&bytes).is_none();
    let (decoded, encoding, has_errors) = encoding.unwrap_or_else(|| detect_encoding(&bytes)).decode(&bytes);
    let name = encoding.name();
    let warning = if has_errors {
        Some(format!(
            "Some bytes are not valid {name}, and are shown as “\u{fffd}”. Set the encoding if it is another."
        ))
    } else {
        (is_guess && encoding != UTF_8)
            .then(|| format!("The encoding is guessed to be {name}. Set the encoding if letters look wrong."))
    };
    let text = match decoded {
        Cow::Owned(text) => text,
        Cow::Borrowed(text) => {
            let bom_length = bytes.len() - text.len();
            bytes.drain(..bom_length);
            String::from_utf8(bytes).expect("input that the decoder borrows must be valid UTF-8")
        }
    };
    DecodedText { text, warning }
}

fn is_binary(text: &str) -> bool {
    text.chars()
        .take(BINARY_SAMPLE_CHARS)
        .any(|character| character < ' ' && !TEXT_CONTROL_CHARS.contains(&character))
}

/// Whether `text` starts with one of `prefixes`, without regard to ASCII case.
fn has_any_prefix(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| {
        text.get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    })
}

fn describe_binary_format(file_type: Option<infer::Type>) -> String {
    let Some(file_type) = file_type else {
        return "binary data".to_owned();
    };
    let extension = file_type.extension().to_uppercase();
    match file_type.matcher_type() {
        infer::MatcherType::Image => format!("a picture ({extension})"),
        _ => format!("a {extension} file"),
    }
}
