//! Protobuf messages by field number, for everything but the inodes' own hot path.

use std::borrow::Cow;

use hadoop_io::wire::{Cursor, FieldValue, Fields, write_delimited, write_varint};

use crate::error::Decoded;

/// A message that is read by searching its fields. An absent field reads as 0 or empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Message<'a>(&'a [u8]);

impl<'a> Message<'a> {
    /// Checks that `bytes` are whole fields.
    pub(crate) fn parse(bytes: &'a [u8]) -> Decoded<Self> {
        let mut fields = Fields::new(bytes);
        while fields.next_field()?.is_some() {}
        Ok(Self(bytes))
    }

    /// For bytes that have been through [`parse`](Self::parse) before.
    #[inline]
    pub(crate) fn checked(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    #[inline]
    pub(crate) fn fields(self) -> impl Iterator<Item = (u32, FieldValue<'a>)> {
        let mut fields = Fields::new(self.0);
        std::iter::from_fn(move || fields.next_field().ok()?)
    }

    #[inline]
    fn values(self, wanted: u32) -> impl Iterator<Item = FieldValue<'a>> {
        self.fields().filter(move |(number, _)| *number == wanted).map(|(_, value)| value)
    }

    pub(crate) fn optional_integer(self, number: u32) -> Option<u64> {
        self.values(number).find_map(|value| value.integer().ok())
    }

    pub(crate) fn integer(self, number: u32) -> u64 {
        self.optional_integer(number).unwrap_or(0)
    }

    #[inline]
    pub(crate) fn repeated(self, number: u32) -> impl Iterator<Item = &'a [u8]> {
        self.values(number).filter_map(|value| value.bytes().ok())
    }

    pub(crate) fn optional_bytes(self, number: u32) -> Option<&'a [u8]> {
        self.repeated(number).next()
    }

    pub(crate) fn bytes(self, number: u32) -> &'a [u8] {
        self.optional_bytes(number).unwrap_or_default()
    }

    pub(crate) fn text(self, number: u32) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes(number))
    }

    pub(crate) fn child(self, number: u32) -> Decoded<Self> {
        Self::parse(self.bytes(number))
    }

    /// Visits a repeated integer field, packed or not.
    #[inline]
    pub(crate) fn for_each_integer(
        self,
        number: u32,
        mut visit: impl FnMut(u64) -> Decoded<()>,
    ) -> Decoded<()> {
        for value in self.values(number) {
            match value {
                FieldValue::Integer(integer) => visit(integer)?,
                FieldValue::Bytes(packed) => {
                    let mut cursor = Cursor::new(packed);
                    while !cursor.is_empty() {
                        visit(cursor.varint()?)?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(crate) fn integers(self, number: u32) -> Decoded<Vec<u64>> {
        let mut integers = Vec::new();
        self.for_each_integer(number, |integer| {
            integers.push(integer);
            Ok(())
        })?;
        Ok(integers)
    }
}

/// Runs a body for each field of a message, with its number and its [`FieldValue`].
///
/// The fields that Hadoop usually writes are listed in their order with their wire types. Each gets
/// its own copy of the body, with the number as a constant, which saves a jump for every field.
/// Whatever follows out of that order is read as well, only more slowly.
macro_rules! for_each_field {
    ($message:expr, [$($usual:literal $wire:ident),*], |$number:ident, $value:ident| $body:expr) => {{
        use hadoop_io::wire::{Cursor, FieldValue, Fields};
        let mut cursor = Cursor::new($message);
        $(while let Some(rest) = cursor.rest().strip_prefix(&[$usual << 3 | for_each_field!(@type $wire)]) {
            cursor = Cursor::new(rest);
            let ($number, $value) = ($usual, for_each_field!(@read $wire cursor));
            $body;
        })*
        let mut fields = Fields::new(cursor.rest());
        while let Some(($number, $value)) = fields.next_field()? {
            $body;
        }
    }};
    (@type varint) => { 0 };
    (@type fixed64) => { 1 };
    (@type bytes) => { 2 };
    (@read varint $cursor:ident) => { FieldValue::Integer($cursor.varint()?) };
    (@read fixed64 $cursor:ident) => { FieldValue::Integer(u64::from_le_bytes($cursor.array()?)) };
    (@read bytes $cursor:ident) => { FieldValue::Bytes($cursor.delimited()?) };
}
pub(crate) use for_each_field;

/// Appends fields to a message.
pub(crate) trait Encode {
    fn put_integer(&mut self, number: u32, value: u64);
    fn put_fixed64(&mut self, number: u32, value: u64);
    fn put_bytes(&mut self, number: u32, bytes: &[u8]);
}

impl Encode for Vec<u8> {
    fn put_integer(&mut self, number: u32, value: u64) {
        write_varint(self, u64::from(number) << 3);
        write_varint(self, value);
    }

    fn put_fixed64(&mut self, number: u32, value: u64) {
        write_varint(self, u64::from(number) << 3 | 1);
        self.extend(value.to_le_bytes());
    }

    fn put_bytes(&mut self, number: u32, bytes: &[u8]) {
        write_varint(self, u64::from(number) << 3 | 2);
        write_delimited(self, bytes);
    }
}
