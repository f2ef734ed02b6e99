//! From text to tokens, with strings as Hive reads them.

use std::mem::take;

use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use super::dialect::Hive;
use crate::{Error, Result};

pub(super) fn tokenize(script: &str) -> Result<Vec<TokenWithSpan>> {
    // Only a line feed ends a comment, and a string must not depend on how its lines were saved.
    let script = script.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut tokens = Tokenizer::new(&Hive, &script)
        .with_unescape(false)
        .tokenize_with_location()
        .map_err(|error| Error::Syntax(error.to_string()))?;
    let mut precedes_dot = false;
    for TokenWithSpan { token, .. } in tokens.iter_mut().rev() {
        match token {
            Token::SingleQuotedString(text) => *text = unescape(text, '\''),
            Token::DoubleQuotedString(text) => {
                *token = Token::SingleQuotedString(unescape(text, '"'))
            }
            Token::Word(word) if word.quote_style.is_some() => {
                word.value = take(&mut word.value).replace("``", "`");
            }
            // A database may well be called `analyze`.
            Token::Word(word) if precedes_dot => word.keyword = Keyword::NoKeyword,
            _ => {}
        }
        precedes_dot = *token == Token::Period;
    }
    Ok(tokens)
}

fn unescape(quoted: &str, quote: char) -> String {
    let (mut text, mut letters) = (String::new(), quoted.chars());
    while let Some(letter) = letters.next() {
        if letter != '\\' && letter != quote {
            text.push(letter);
        } else if let Some((coded, rest)) = coded_letter(letters.as_str()) {
            text.push(coded);
            letters = rest.chars();
        } else {
            match letters.next().unwrap_or(letter) {
                '0' => text.push('\0'),
                'b' => text.push('\u{8}'),
                'n' => text.push('\n'),
                'r' => text.push('\r'),
                't' => text.push('\t'),
                'Z' => text.push('\u{1a}'),
                // These stay escaped, for `LIKE`.
                wildcard @ ('%' | '_') => text.extend(['\\', wildcard]),
                other => text.push(other),
            }
        }
    }
    text
}

/// Reads `u00e9` or the octal `001`, and gives what follows it too.
fn coded_letter(text: &str) -> Option<(char, &str)> {
    let ((digits, rest), radix) = match text.strip_prefix('u') {
        Some(text) => (text.split_at_checked(4)?, 16),
        None if text.starts_with(['0', '1']) => (text.split_at_checked(3)?, 8),
        None => return None,
    };
    Some((char::from_u32(u32::from_str_radix(digits, radix).ok()?)?, rest))
}
