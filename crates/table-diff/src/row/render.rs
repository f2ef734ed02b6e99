//! Values as JSON that parses back to the same values.

use super::value::code;
use super::{Encoded, Fields, Items, Value, tags};

/// For each byte, whether it starts something that may need an escape.
const MAY_NEED_ESCAPE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = matches!(byte as u8, ..0x20 | b'"' | b'\\' | 0x7f | 0xc2 | 0xed);
        byte += 1;
    }
    table
};

pub(crate) fn render(value: Value<'_>, json: &mut Vec<u8>) {
    match value {
        Value::Null => json.extend_from_slice(b"null"),
        Value::Bool(flag) => json.extend_from_slice(if flag { b"true" } else { b"false" }),
        Value::String(text) => render_string(text, json),
        Value::Number(super::NumberType::Untagged, text) => json.extend_from_slice(text.as_bytes()),
        Value::Array(items) => render_items(items, json),
        Value::Map(fields) => render_fields(fields, json),
        tagged => {
            if let Some((tag, content)) = tags::tag(tagged) {
                for part in ["{\"", tag, "\":", &content, "}"] {
                    json.extend_from_slice(part.as_bytes());
                }
            }
        }
    }
}

fn render_items(items: Items<'_>, json: &mut Vec<u8>) {
    json.push(b'[');
    for (position, item) in items.encoded().enumerate() {
        json.extend((position > 0).then_some(b','));
        render_part(item, json);
    }
    json.push(b']');
}

fn render_fields(mut fields: Fields<'_>, json: &mut Vec<u8>) {
    json.push(b'{');
    while let Some((name, value)) = fields.take() {
        render_string(name, json);
        json.push(b':');
        render_part(value, json);
        json.extend((!fields.0.is_empty()).then_some(b','));
    }
    json.push(b'}');
}

/// The commonest values need no decoding.
#[inline]
fn render_part(value: Encoded<'_>, json: &mut Vec<u8>) {
    match Encoded::split(value.0) {
        Some((code::STRING, text, _)) => render_string(text, json),
        Some((code::NUMBER, digits, _)) => json.extend_from_slice(digits),
        _ => render(value.value(), json),
    }
}

/// Control characters are escaped, so that the text cannot steer a terminal.
#[inline]
pub(crate) fn render_string(text: &[u8], json: &mut Vec<u8>) {
    json.push(b'"');
    if text.iter().fold(false, |found, &byte| found | MAY_NEED_ESCAPE[usize::from(byte)]) {
        render_escaped(text, json);
    } else {
        json.extend_from_slice(text);
    }
    json.push(b'"');
}

fn render_escaped(mut text: &[u8], json: &mut Vec<u8>) {
    while let Some(at) = text.iter().position(|&byte| MAY_NEED_ESCAPE[usize::from(byte)]) {
        json.extend_from_slice(&text[..at]);
        let mut escape = |unit: u16| json.extend(format!("\\u{unit:04x}").bytes());
        let mut length = 1;
        match text[at..] {
            [0xed, high @ 0xa0..=0xbf, low, ..] => {
                escape(0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f));
                length = 3;
            }
            [0xc2, control @ 0x80..0xa0, ..] => {
                escape(control.into());
                length = 2;
            }
            [b'\n', ..] => json.extend_from_slice(b"\\n"),
            [b'\t', ..] => json.extend_from_slice(b"\\t"),
            [byte @ (b'"' | b'\\'), ..] => json.extend([b'\\', byte]),
            [control @ ..0x80, ..] => escape(control.into()),
            _ => json.push(text[at]),
        }
        text = &text[at + length..];
    }
    json.extend_from_slice(text);
}
