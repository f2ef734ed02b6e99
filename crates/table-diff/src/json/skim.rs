//! The grammar of JSON, checked without building anything.
//!
//! Every document of a table passes through here, and most go no further. Each function takes the
//! offset at which its part starts and returns the offset after it.

use crate::row::MAX_DEPTH;

/// Where and how the text breaks the grammar.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub(crate) at: u32,
    pub(crate) problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("expected a JSON object")]
    Document,
    #[error("expected a JSON value")]
    Value,
    #[error("expected a field name in double quotes")]
    Name,
    #[error("expected `:` after a field name")]
    Colon,
    #[error("expected `,` or a closing bracket")]
    Separator,
    #[error("a number is malformed")]
    Number,
    #[error("a string has a bad escape")]
    Escape,
    #[error("a string is not closed, or holds a control character")]
    String,
    #[error("values nest over {MAX_DEPTH} deep")]
    Depth,
}

impl Problem {
    #[cold]
    pub(crate) fn at(self, at: usize) -> Fault {
        Fault { at: at as u32, problem: self }
    }
}

impl From<Fault> for crate::Error {
    fn from(Fault { at, problem }: Fault) -> Self {
        Self::BadRow(format!("{problem} at byte {at}"))
    }
}

/// Beyond the end stands a byte that fits nowhere.
#[inline(always)]
pub(super) fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

#[inline(always)]
pub(crate) fn skip_space(text: &[u8], mut at: usize) -> usize {
    while matches!(byte(text, at), b' ' | b'\n' | b'\r' | b'\t') {
        at += 1;
    }
    at
}

/// The next byte that is not a space, and its offset.
#[inline(always)]
fn token(text: &[u8], at: usize) -> (u8, usize) {
    match byte(text, at) {
        first @ b'!'.. => (first, at),
        _ => {
            let at = skip_space(text, at);
            (byte(text, at), at)
        }
    }
}

/// Walks the object at `at`. `member` gets each name as written, without its quotes, and the
/// offset of the value, which it must pass.
#[inline(always)]
pub(crate) fn walk_object<'a, E: From<Fault>>(
    text: &'a [u8],
    at: usize,
    mut member: impl FnMut(&'a [u8], usize) -> Result<usize, E>,
) -> Result<usize, E> {
    walk_list(
        text,
        at,
        b'}',
        #[inline(always)]
        |at| {
            if byte(text, at) != b'"' {
                return Err(Problem::Name.at(at).into());
            }
            let end = skip_string(text, at)?;
            match token(text, end) {
                (b':', colon) => member(&text[at + 1..end - 1], token(text, colon + 1).1),
                (_, at) => Err(Problem::Colon.at(at).into()),
            }
        },
    )
}

/// Walks from an opening bracket to `closing`. `item` must pass what stands between the commas.
#[inline(always)]
pub(super) fn walk_list<E: From<Fault>>(
    text: &[u8],
    at: usize,
    closing: u8,
    mut item: impl FnMut(usize) -> Result<usize, E>,
) -> Result<usize, E> {
    let (first, mut at) = token(text, at + 1);
    if first == closing {
        return Ok(at + 1);
    }
    loop {
        match token(text, item(at)?) {
            (b',', comma) => at = token(text, comma + 1).1,
            (last, at) if last == closing => return Ok(at + 1),
            (_, at) => return Err(Problem::Separator.at(at).into()),
        }
    }
}

/// Passes any value, which stands inside `depth` arrays and objects.
#[inline(always)]
pub(crate) fn skip_value(text: &[u8], at: usize, depth: usize) -> Result<usize, Fault> {
    match byte(text, at) {
        b'"' => skip_string(text, at),
        b'0'..=b'9' => skip_number(text, at),
        b'{' | b'[' => skip_nested(text, at, depth),
        b'-' if byte(text, at + 1) != b'I' => skip_number(text, at + 1),
        _ => skip_word(text, at),
    }
}

fn skip_nested(text: &[u8], at: usize, depth: usize) -> Result<usize, Fault> {
    match byte(text, at) {
        _ if depth >= MAX_DEPTH => Err(Problem::Depth.at(at)),
        b'{' => walk_object(
            text,
            at,
            #[inline(always)]
            |_, at| skip_value(text, at, depth + 1),
        ),
        _ => walk_list(
            text,
            at,
            b']',
            #[inline(always)]
            |at| skip_value(text, at, depth + 1),
        ),
    }
}

/// The last three are not JSON, but Python, Spark and DuckDB write them.
#[inline(always)]
fn skip_word(text: &[u8], at: usize) -> Result<usize, Fault> {
    let rest = text.get(at..).unwrap_or_default();
    let words: [&[u8]; _] = [b"null", b"true", b"false", b"NaN", b"Infinity", b"-Infinity"];
    match words.iter().find(|word| rest.starts_with(word)) {
        Some(word) => Ok(at + word.len()),
        None => Err(Problem::Value.at(at)),
    }
}

#[inline(always)]
fn skip_number(text: &[u8], at: usize) -> Result<usize, Fault> {
    let mut at = if byte(text, at) == b'0' { at + 1 } else { skip_digits(text, at)? };
    if byte(text, at) == b'.' {
        at = skip_digits(text, at + 1)?;
    }
    if byte(text, at) | 0x20 == b'e' {
        let has_sign = matches!(byte(text, at + 1), b'+' | b'-');
        at = skip_digits(text, at + 1 + usize::from(has_sign))?;
    }
    Ok(at)
}

pub(super) const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// The first offset whose byte `mark` gives a high bit, looking at eight bytes at once. It need be
/// right only up to the first byte that it marks, and must mark a zero byte.
#[inline(always)]
fn find(text: &[u8], mut at: usize, mark: impl Fn(u64) -> u64) -> usize {
    loop {
        let word = match text.get(at..at + 8).and_then(<[u8]>::first_chunk) {
            Some(word) => *word,
            None => last_word(text, at),
        };
        let marks = mark(u64::from_le_bytes(word)) & (ONES * 0x80);
        if marks != 0 {
            return at + marks.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
}

#[cold]
fn last_word(text: &[u8], at: usize) -> [u8; 8] {
    std::array::from_fn(|offset| byte(text, at + offset))
}

#[inline(always)]
fn skip_digits(text: &[u8], at: usize) -> Result<usize, Fault> {
    let end = find(text, at, |word| {
        let values = word ^ (ONES * 0x30);
        values | values.wrapping_add(ONES * (0x80 - 10))
    });
    if end > at { Ok(end) } else { Err(Problem::Number.at(at)) }
}

#[inline(always)]
fn skip_string(text: &[u8], at: usize) -> Result<usize, Fault> {
    let mut at = at + 1;
    loop {
        at = find(text, at, |word| {
            // Flipping this bit puts the quote right after the control characters.
            let quote_or_control = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
            let backslash = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
            (quote_or_control | backslash) & !word
        });
        if byte(text, at) == b'"' {
            return Ok(at + 1);
        }
        at = skip_escape(text, at)?;
    }
}

#[cold]
fn skip_escape(text: &[u8], at: usize) -> Result<usize, Fault> {
    match [byte(text, at), byte(text, at + 1)] {
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't'] => Ok(at + 2),
        [b'\\', b'u'] if (2..6).all(|digit| byte(text, at + digit).is_ascii_hexdigit()) => {
            Ok(at + 6)
        }
        [b'\\', _] => Err(Problem::Escape.at(at)),
        _ => Err(Problem::String.at(at)),
    }
}
