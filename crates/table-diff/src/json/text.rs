//! JSON as it was written. Repairs work on this, so that `1.0` stays `1.0` and fields keep their
//! order.

use std::borrow::Cow;

use super::skim::{Fault, skip_value, walk_object};

/// A field of an object, as written.
pub(crate) struct Member<'a> {
    /// Without its quotes.
    pub(crate) name: &'a [u8],
    pub(crate) value: Cow<'a, [u8]>,
}

/// The names and values in `text`, if it is an object.
pub(crate) fn members(text: &[u8]) -> Option<Vec<(&[u8], &[u8])>> {
    let mut members = Vec::new();
    text.strip_prefix(b"{")?;
    let walked = walk_object(text, 0, |name, at| {
        let end = skip_value(text, at, 0)?;
        members.push((name, &text[at..end]));
        Ok::<_, Fault>(end)
    });
    walked.ok().map(|_| members)
}

pub(crate) fn write_object(members: &[Member<'_>]) -> Vec<u8> {
    let mut text = vec![b'{'];
    for (position, Member { name, value }) in members.iter().enumerate() {
        let opening: &[u8] = if position == 0 { b"\"" } else { b",\"" };
        [opening, name, b"\":", value].iter().for_each(|part| text.extend_from_slice(part));
    }
    text.push(b'}');
    text
}

/// Appends a well-formed value on one line, without the spaces between its parts.
pub(crate) fn compact(text: &[u8], compact: &mut Vec<u8>) {
    // Unlike a search, this needs no branch for each byte.
    if text.iter().fold(u8::MAX, |least, &byte| least.min(byte)) > b' ' {
        return compact.extend_from_slice(text);
    }
    let (mut kept_from, mut at) = (0, 0);
    while let Some(&byte) = text.get(at) {
        if byte == b'"' {
            at = skip_value(text, at, 0).unwrap_or(text.len());
            continue;
        } else if byte.is_ascii_whitespace() {
            compact.extend_from_slice(&text[kept_from..at]);
            kept_from = at + 1;
        }
        at += 1;
    }
    compact.extend_from_slice(&text[kept_from..]);
}
