//! Splits a line of ARFF into tokens, by Weka's grammar.

use std::iter::Peekable;
use std::str::Chars;

const COMMENT_PREFIX: char = '%';

#[derive(Debug, PartialEq)]
pub(super) enum Token {
    /// A bare or quoted word, unescaped.
    Word(String),
    OpenBrace,
    CloseBrace,
}

impl Token {
    pub fn into_word(self) -> Option<String> {
        match self {
            Self::Word(word) => Some(word),
            Self::OpenBrace | Self::CloseBrace => None,
        }
    }
}

/// Returns the tokens before any comment, or `None` if a quote is not closed. Commas and whitespace separate tokens.
pub(super) fn tokenize_line(line: &str) -> Option<Vec<Token>> {
    let mut characters = line.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(character) = characters.next() {
        match character {
            COMMENT_PREFIX => break,
            '{' => tokens.push(Token::OpenBrace),
            '}' => tokens.push(Token::CloseBrace),
            '\'' | '"' => tokens.push(Token::Word(read_quoted_word(&mut characters, character)?)),
            _ if is_separator(character) => {}
            _ => {
                let mut word = String::from(character);
                while let Some(next) = characters.next_if(|&next| !is_separator(next) && !"{}%".contains(next)) {
                    word.push(next);
                }
                tokens.push(Token::Word(word));
            }
        }
    }
    Some(tokens)
}

fn is_separator(character: char) -> bool {
    character <= ' ' || character == ','
}

/// Consumes `characters` up to and including the closing `quote`, and returns the unescaped text before it.
fn read_quoted_word(characters: &mut Peekable<Chars>, quote: char) -> Option<String> {
    let mut word = String::new();
    loop {
        match characters.next()? {
            character if character == quote => return Some(word),
            '\\' => word.push(match characters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                escaped => escaped,
            }),
            character => word.push(character),
        }
    }
}
