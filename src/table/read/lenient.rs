//! Tokenizes the dialects that csv-core does not support: space-aligned columns and padded quoted fields.

use std::iter::Peekable;
use std::str::Chars;

/// Splits `line` at the characters that match `is_separator`. Spaces before a field are skipped, so a run of spaces is
/// one separator. A field may be enclosed in double quotes, which are escaped by doubling them or with a backslash.
#[inline(never)]
pub(super) fn split_lenient(line: &str, is_separator: impl Fn(char) -> bool) -> Vec<String> {
    let is_padding = |&character: &char| character == ' ' || (character == '\t' && is_separator(' '));
    let mut characters = line.trim_end_matches(['\r', '\n', ' ']).chars().peekable();
    let mut fields = Vec::new();
    loop {
        while characters.next_if(is_padding).is_some() {}
        let mut field = match characters.next_if_eq(&'"') {
            Some(quote) => read_quoted_text(&mut characters, quote),
            None => String::new(),
        };
        while let Some(character) = characters.next_if(|&character| !is_separator(character)) {
            field.push(character);
        }
        fields.push(field);
        if characters.next().is_none() {
            return fields;
        }
    }
}

/// Consumes `characters` up to and including the closing `quote`, and returns the unescaped text before it.
fn read_quoted_text(characters: &mut Peekable<Chars>, quote: char) -> String {
    let mut text = String::new();
    while let Some(character) = characters.next() {
        let is_escape = character == quote || character == '\\';
        if is_escape && characters.next_if_eq(&quote).is_some() {
            text.push(quote);
        } else if character == quote {
            break;
        } else {
            text.push(character);
        }
    }
    text
}
