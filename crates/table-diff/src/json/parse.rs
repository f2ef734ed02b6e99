//! From JSON text to canonical values.

use std::borrow::Cow;

use super::skim::{ONES, Problem, byte, skip_space, skip_value, walk_list, walk_object};
use crate::Result;
use crate::row::{Builder, MAX_DEPTH, NumberType, Value, head};

/// Adds the one value in `text` to `builder`.
pub(crate) fn parse(text: &[u8], builder: &mut Builder) -> Result<()> {
    let end = parse_value(text, skip_space(text, 0), 0, builder)?;
    match skip_space(text, end) {
        end if end == text.len() => Ok(()),
        end => Err(Problem::Separator.at(end).into()),
    }
}

#[inline(always)]
fn parse_value(text: &[u8], at: usize, depth: usize, builder: &mut Builder) -> Result<usize> {
    if matches!(byte(text, at), b'{' | b'[') {
        return parse_nested(text, at, depth, builder);
    }
    let end = skip_value(text, at, depth)?;
    match &text[at..end] {
        [b'"', content @ .., _] => builder.string(&unescape(content)),
        [b'n', ..] => builder.value(Value::Null)?,
        [first @ (b't' | b'f'), ..] => builder.value(Value::Bool(*first == b't'))?,
        number => builder.number(NumberType::Untagged, number)?,
    }
    Ok(end)
}

fn parse_nested(text: &[u8], at: usize, depth: usize, builder: &mut Builder) -> Result<usize> {
    if depth >= MAX_DEPTH {
        return Err(Problem::Depth.at(at).into());
    }
    if byte(text, at) == b'[' {
        let array = builder.begin_array();
        let end = walk_list(text, at, b']', |at| parse_value(text, at, depth + 1, builder))?;
        builder.end_array(array);
        return Ok(end);
    }
    let map = builder.begin_map();
    let end = walk_object(text, at, |name, at| {
        builder.name(&unescape(name));
        parse_value(text, at, depth + 1, builder)
    })?;
    builder.end_map(map)?;
    Ok(end)
}

/// The text between the quotes of a string whose escapes are known to be well formed.
#[inline(always)]
pub(crate) fn unescape(written: &[u8]) -> Cow<'_, [u8]> {
    if has_backslash(written) { Cow::Owned(decode(written)) } else { Cow::Borrowed(written) }
}

/// Most strings are too short for a call to `memchr` to pay.
#[inline]
fn has_backslash(written: &[u8]) -> bool {
    let has = |word: u64| {
        let zeroed = word ^ (ONES * u64::from(b'\\'));
        zeroed.wrapping_sub(ONES) & !zeroed & (ONES * 0x80) != 0
    };
    let Some(last) = written.last_chunk() else { return has(head(written)) };
    written.as_chunks().0.iter().chain([last]).any(|word| has(u64::from_le_bytes(*word)))
}

fn decode(mut rest: &[u8]) -> Vec<u8> {
    let unit = |escape: &[u8]| {
        let digits = escape.strip_prefix(b"\\u")?.get(..4)?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut text = Vec::with_capacity(rest.len());
    while let Some(at) = memchr::memchr(b'\\', rest) {
        text.extend_from_slice(&rest[..at]);
        rest = &rest[at..];
        let Some(first) = unit(rest) else {
            text.push(match byte(rest, 1) {
                b'b' => 8,
                b'f' => 12,
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                other => other,
            });
            rest = rest.get(2..).unwrap_or_default();
            continue;
        };
        let units = std::iter::once(first).chain(unit(&rest[6..]));
        if let Some(Ok(letter)) = char::decode_utf16(units).next() {
            text.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
            rest = &rest[6 * letter.len_utf16()..];
        } else {
            // An unpaired surrogate is kept in the three bytes that UTF-8 would give it.
            text.extend([0xed, 0x80 | (first >> 6) as u8 & 0x3f, 0x80 | first as u8 & 0x3f]);
            rest = &rest[6..];
        }
    }
    text.extend_from_slice(rest);
    text
}
