//! Parses Weka's ARFF format: `@attribute` lines, then `@data` with dense or sparse rows.

use super::arff_tokenizer::{Token, tokenize_line};
use crate::error::{Error, Result};
use crate::limits;
use crate::table::record_index::{RecordIndex, RecordIndexBuilder};
use crate::table::role::Role;

const NUMERIC_TYPES: [&str; 3] = ["numeric", "real", "integer"];

/// A header record of attribute names followed by the data records, with the declared role of each attribute.
pub(in crate::table) struct ArffFile {
    pub records: RecordIndex,
    /// `None` for a string or a date, whose role is inferred.
    pub roles: Vec<Option<Role>>,
}

struct Attribute {
    name: String,
    role: Option<Role>,
    /// The value that a sparse row omits: the first level of a nominal attribute, or zero.
    default_value: String,
}

/// Returns `None` if `text` is not ARFF.
///
/// # Errors
/// If a line is malformed or a limit is exceeded.
pub(in crate::table) fn read_file(text: &str) -> Result<Option<ArffFile>> {
    let mut lines = split_lines(text).filter(|(_, line)| !line.is_empty() && !line.starts_with('%'));
    if !lines
        .next()
        .is_some_and(|(_, line)| starts_with_keyword(line, "@relation"))
    {
        return Ok(None);
    }
    let mut attributes = Vec::new();
    for (line_number, line) in lines
        .by_ref()
        .take_while(|(_, line)| !starts_with_keyword(line, "@data"))
    {
        if starts_with_keyword(line, "@attribute") {
            let attribute = tokenize_line(line).and_then(|tokens| parse_attribute(&tokens));
            attributes.push(attribute.ok_or_else(|| create_error(line_number, "is not a valid attribute"))?);
            limits::COLUMNS.check(attributes.len() as u64)?;
        }
    }
    if attributes.is_empty() {
        return Err(Error::Arff("it declares no attribute".to_owned()));
    }
    let mut builder = RecordIndexBuilder::new(Vec::with_capacity(text.len()));
    builder.push(
        1,
        &Vec::from_iter(attributes.iter().map(|attribute| attribute.name.clone())),
    )?;
    for (line_number, line) in lines {
        let tokens = tokenize_line(line).ok_or_else(|| create_error(line_number, "has an unclosed quote"))?;
        if tokens.is_empty() {
            continue;
        }
        let fields = parse_row(tokens, &attributes)
            .ok_or_else(|| create_error(line_number, "does not have one value for each attribute"))?;
        builder.push(line_number, &fields)?;
    }
    let roles = attributes.iter().map(|attribute| attribute.role).collect();
    Ok(Some(ArffFile {
        records: builder.build(),
        roles,
    }))
}

/// Yields each trimmed line with its number. LF, CRLF and CR each end a line.
fn split_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim))
}

fn starts_with_keyword(line: &str, keyword: &str) -> bool {
    line.get(..keyword.len())
        .is_some_and(|prefix| prefix.eq_ignore_ascii_case(keyword))
}

fn create_error(line_number: u32, cause: &str) -> Error {
    Error::Arff(format!("line {line_number} {cause}"))
}

/// Returns `None` for a malformed or a relational attribute.
fn parse_attribute(tokens: &[Token]) -> Option<Attribute> {
    let (name, role, default_value) = match tokens {
        [_, Token::Word(name), Token::OpenBrace, Token::Word(first_level), ..] => {
            (name, Some(Role::Category), first_level.as_str())
        }
        [_, Token::Word(name), Token::Word(type_name), ..] => match type_name.to_lowercase().as_str() {
            type_name if NUMERIC_TYPES.contains(&type_name) => (name, Some(Role::Number), "0"),
            "string" | "date" => (name, None, ""),
            _ => return None,
        },
        _ => return None,
    };
    Some(Attribute {
        name: name.clone(),
        role,
        default_value: default_value.to_owned(),
    })
}

/// Returns the values of a dense row, or of a sparse one such as `{1 red, 4 'light blue'}`. A trailing instance weight such
/// as `{2}` is dropped.
fn parse_row(tokens: Vec<Token>, attributes: &[Attribute]) -> Option<Vec<String>> {
    let is_sparse = tokens[0] == Token::OpenBrace;
    let mut words = tokens.into_iter().skip(is_sparse.into()).map_while(Token::into_word);
    if !is_sparse {
        let fields = Vec::from_iter(words);
        return (fields.len() == attributes.len()).then_some(fields);
    }
    let mut fields = Vec::from_iter(attributes.iter().map(|attribute| attribute.default_value.clone()));
    while let Some(index) = words.next() {
        *fields.get_mut(index.parse::<usize>().ok()?)? = words.next()?;
    }
    Some(fields)
}
