//! Writing the canonical encoding.

use std::ops::Range;

use hadoop_io::wire::write_delimited;

use super::value::code;
use super::{Encoded, Fields, NumberType, Value, head, number, tags};
use crate::{Error, Result};

/// The code and the length before the content of an array or map.
const HEADER: usize = 5;

/// Larger maps share one remembered order.
const MOST_FIELDS_REMEMBERED: usize = 64;

/// Writes values one after another, keeping its buffers from row to row.
#[derive(Debug, Default)]
pub(crate) struct Builder {
    bytes: Vec<u8>,
    /// The fields of the maps that are open.
    fields: Vec<Field>,
    scratch: Vec<u8>,
    /// For each count of fields, how the last such map was put in order. Rows tend to be alike.
    orders: Vec<Vec<usize>>,
}

/// An array or map that has begun.
#[derive(Clone, Copy)]
pub(crate) struct Open {
    start: usize,
    first_field: usize,
}

#[derive(Debug)]
struct Field {
    /// The name's first bytes, which nearly always decide its order.
    prefix: u64,
    name: Range<usize>,
    whole: Range<usize>,
}

impl Builder {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), fields: Vec::with_capacity(16), ..Self::default() }
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.fields.clear();
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What it holds, if that is one whole value.
    pub(crate) fn encoded(&self) -> Encoded<'_> {
        Encoded(&self.bytes)
    }

    pub(crate) fn copy(&mut self, value: Encoded<'_>) {
        self.bytes.extend_from_slice(value.0);
    }

    #[inline]
    fn scalar(&mut self, code: u8, content: &[u8]) {
        self.bytes.push(code);
        write_delimited(&mut self.bytes, content);
    }

    #[inline]
    pub(crate) fn string(&mut self, text: &[u8]) {
        self.scalar(code::STRING, text);
    }

    #[inline]
    #[cfg(feature = "parquet")]
    pub(crate) fn integer(&mut self, integer: impl itoa::Integer) {
        self.scalar(code::NUMBER, itoa::Buffer::new().format(integer).as_bytes());
    }

    pub(crate) fn number(&mut self, kind: NumberType, text: &[u8]) -> Result<()> {
        let Some(text) = number::normalise(text, &mut self.scratch) else {
            let text = String::from_utf8_lossy(&text[..text.len().min(40)]);
            return Err(Error::BadRow(format!("the number {text} is malformed or out of range")));
        };
        self.bytes.push(code::NUMBER + kind as u8);
        write_delimited(&mut self.bytes, text);
        Ok(())
    }

    pub(crate) fn value(&mut self, value: Value<'_>) -> Result<()> {
        match value {
            Value::Null => self.scalar(code::NULL, &[]),
            Value::Bool(flag) => self.scalar(if flag { code::TRUE } else { code::FALSE }, &[]),
            Value::String(text) => self.string(text),
            Value::Number(kind, text) => self.number(kind, text.as_bytes())?,
            Value::Binary(bytes) => self.scalar(code::BINARY, bytes),
            Value::Date(days) => self.scalar(code::DATE, &days.to_le_bytes()),
            Value::Time(nanos) => self.scalar(code::TIME, &nanos.to_le_bytes()),
            Value::Timestamp(nanos) => self.scalar(code::TIMESTAMP, &nanos.to_le_bytes()),
            Value::Array(items) => self.container(code::ARRAY, items.0),
            Value::Map(fields) => self.container(code::MAP, fields.0),
        }
        Ok(())
    }

    fn container(&mut self, code: u8, content: &[u8]) {
        let open = self.begin(code);
        self.bytes.extend_from_slice(content);
        self.end_array(open);
    }

    fn begin(&mut self, code: u8) -> Open {
        let open = Open { start: self.bytes.len(), first_field: self.fields.len() };
        self.bytes.extend_from_slice(&[code, 0, 0, 0, 0]);
        open
    }

    pub(crate) fn begin_array(&mut self) -> Open {
        self.begin(code::ARRAY)
    }

    pub(crate) fn end_array(&mut self, Open { start, .. }: Open) {
        let length = (self.bytes.len() - start - HEADER) as u32;
        self.bytes[start + 1..start + HEADER].copy_from_slice(&length.to_be_bytes());
    }

    pub(crate) fn begin_map(&mut self) -> Open {
        self.begin(code::MAP)
    }

    /// Starts a field of the innermost map. Its value must follow.
    #[inline]
    pub(crate) fn name(&mut self, name: &[u8]) {
        let start = self.bytes.len();
        write_delimited(&mut self.bytes, name);
        let end = self.bytes.len();
        self.fields.push(Field {
            prefix: head(name),
            name: end - name.len()..end,
            whole: start..end,
        });
    }

    /// As [`name`](Self::name), if all of the map's fields start so, and in the order of their names.
    #[inline]
    #[cfg(feature = "parquet")]
    pub(crate) fn name_in_order(&mut self, name: &[u8]) {
        write_delimited(&mut self.bytes, name);
    }

    /// Takes back the last field of the innermost map.
    pub(crate) fn drop_field(&mut self) {
        if let Some(field) = self.fields.pop() {
            self.bytes.truncate(field.whole.start);
        }
    }

    /// Puts the fields in order, and turns a map that spells a tagged value into that value.
    pub(crate) fn end_map(&mut self, open: Open) -> Result<()> {
        let is_tag = matches!(
            &self.fields[open.first_field..],
            [only] if only.prefix.to_be_bytes()[0] == b'$'
        );
        self.end_plain_map(open)?;
        if is_tag {
            let map = self.bytes.split_off(open.start);
            let field = Fields(&map[HEADER..]).iter().next();
            if field.and_then(|(tag, content)| tags::untag(tag, content, self)).is_none() {
                self.bytes.extend(map);
            }
        }
        Ok(())
    }

    /// As [`end_map`](Self::end_map), for a map that stays one whatever its fields are called.
    pub(crate) fn end_plain_map(&mut self, open: Open) -> Result<()> {
        let Self { bytes, scratch, orders, .. } = self;
        let fields = &mut self.fields[open.first_field..];
        let name = |field: &Field| &bytes[field.name.clone()];
        let order = |left: &Field, right: &Field| {
            left.prefix.cmp(&right.prefix).then_with(|| name(left).cmp(name(right)))
        };
        if !fields.is_sorted_by(|left, right| order(left, right).is_lt()) {
            let mut end = bytes.len();
            for field in fields.iter_mut().rev() {
                field.whole.end = std::mem::replace(&mut end, field.whole.start);
            }
            let slot = fields.len().min(MOST_FIELDS_REMEMBERED);
            orders.resize_with(orders.len().max(slot + 1), Vec::new);
            let positions = &mut orders[slot];
            let order = |left: &usize, right: &usize| order(&fields[*left], &fields[*right]);
            if positions.len() != fields.len() {
                *positions = (0..fields.len()).collect();
            }
            if !positions.is_sorted_by(|left, right| order(left, right).is_lt()) {
                positions.sort_unstable_by(order);
                if let Some(pair) =
                    positions.windows(2).find(|pair| order(&pair[0], &pair[1]).is_eq())
                {
                    let name = Value::String(name(&fields[pair[0]]));
                    return Err(Error::BadRow(format!("an object has the field {name} twice")));
                }
            }
            scratch.clear();
            positions
                .iter()
                .for_each(|&at| scratch.extend_from_slice(&bytes[fields[at].whole.clone()]));
            bytes[open.start + HEADER..].copy_from_slice(scratch);
        }
        self.fields.truncate(open.first_field);
        self.end_array(open);
        Ok(())
    }
}
