//! Reading the canonical encoding.
//!
//! A value is a [`code`], the length of its content, and the content. The length has four bytes
//! for an array or map, and is a varint otherwise. A map's content is its fields in the order of
//! their names, each a varint length, the name and the value. Repair files store hashes of this
//! encoding, so it cannot change within their version.

use std::fmt;

use hadoop_io::wire::Cursor;

use super::Row;

pub(super) mod code {
    pub(crate) const NULL: u8 = 0;
    pub(crate) const FALSE: u8 = 1;
    pub(crate) const TRUE: u8 = 2;
    pub(crate) const STRING: u8 = 3;
    pub(crate) const BINARY: u8 = 4;
    pub(crate) const DATE: u8 = 5;
    pub(crate) const TIME: u8 = 6;
    pub(crate) const TIMESTAMP: u8 = 7;
    pub(crate) const ARRAY: u8 = 8;
    pub(crate) const MAP: u8 = 9;
    /// Plus the [`NumberType`](super::NumberType).
    pub(crate) const NUMBER: u8 = 16;
}

/// A value in a [`Row`]. It displays as JSON with OJAI's type tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// `null`, which is not the same as an absent field.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// UTF-8 text, which may also hold the unpaired surrogates that JSON can spell.
    String(&'a [u8]),
    /// An exact decimal, `NaN`, `Infinity` or `-Infinity`. In a row, each has one spelling.
    Number(NumberType, &'a str),
    /// Any bytes.
    Binary(&'a [u8]),
    /// Days since 1970.
    Date(i32),
    /// Nanoseconds since midnight.
    Time(i128),
    /// Nanoseconds since 1970 in UTC.
    Timestamp(i128),
    /// Values in order.
    Array(Items<'a>),
    /// Named values.
    Map(Fields<'a>),
}

/// The OJAI tag of a number. Numbers of different types are never equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NumberType {
    /// A plain JSON number, or any number in Parquet.
    Untagged,
    /// `$numberByte`.
    Byte,
    /// `$numberShort`.
    Short,
    /// `$numberInt`.
    Int,
    /// `$numberLong`.
    Long,
    /// `$numberFloat`.
    Float,
    /// `$decimal`.
    Decimal,
    /// `$interval`, in milliseconds.
    Interval,
}

/// The values of an array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Items<'a>(pub(super) &'a [u8]);

/// The names and values of a map, in the order of the names' bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fields<'a>(pub(super) &'a [u8]);

/// The bytes of one value, as a [`Builder`](super::Builder) wrote them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoded<'a>(pub(crate) &'a [u8]);

impl NumberType {
    /// In the order of their codes.
    pub(super) const ALL: [Self; 8] = [
        Self::Untagged,
        Self::Byte,
        Self::Short,
        Self::Int,
        Self::Long,
        Self::Float,
        Self::Decimal,
        Self::Interval,
    ];
}

impl<'a> Encoded<'a> {
    /// The code and content of the first value in `bytes`, and what follows it.
    #[inline(always)]
    pub(super) fn split(bytes: &'a [u8]) -> Option<(u8, &'a [u8], &'a [u8])> {
        let mut cursor = Cursor::new(bytes);
        let code = cursor.u8().ok()?;
        let content = match code {
            code::ARRAY | code::MAP => cursor.after_u32(),
            _ => cursor.delimited(),
        };
        Some((code, content.ok()?, cursor.rest()))
    }

    #[inline(always)]
    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let (_, _, rest) = Self::split(bytes)?;
        bytes.split_off(..bytes.len() - rest.len()).map(Self)
    }

    pub(crate) fn value(self) -> Value<'a> {
        let Some((code, content, _)) = Self::split(self.0) else { return Value::Null };
        let count = || content.try_into().map_or(0, i128::from_le_bytes);
        match code {
            code::FALSE | code::TRUE => Value::Bool(code == code::TRUE),
            code::STRING => Value::String(content),
            code::BINARY => Value::Binary(content),
            code::DATE => Value::Date(content.try_into().map_or(0, i32::from_le_bytes)),
            code::TIME => Value::Time(count()),
            code::TIMESTAMP => Value::Timestamp(count()),
            code::ARRAY => Value::Array(Items(content)),
            code::MAP => Value::Map(Fields(content)),
            code::NUMBER.. => Value::Number(
                NumberType::ALL[usize::from(code - code::NUMBER) % NumberType::ALL.len()],
                str::from_utf8(content).unwrap_or_default(),
            ),
            _ => Value::Null,
        }
    }

    pub(crate) fn is_null(self) -> bool {
        self.0.first() == Some(&code::NULL)
    }

    /// Its fields, if it is a map.
    pub(crate) fn fields(self) -> Option<Fields<'a>> {
        Self::split(self.0).filter(|split| split.0 == code::MAP).map(|split| Fields(split.1))
    }

    pub(crate) fn field(self, name: &[u8]) -> Option<Self> {
        self.fields()?.encoded().find(|field| field.0 == name).map(|field| field.1)
    }

    pub(crate) fn to_row(self) -> Row {
        Row(self.0.to_vec())
    }
}

impl<'a> Items<'a> {
    /// Values that stand back to back, as those of a key do.
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The values.
    pub fn iter(self) -> impl Iterator<Item = Value<'a>> {
        self.encoded().map(Encoded::value)
    }

    pub(crate) fn encoded(mut self) -> impl Iterator<Item = Encoded<'a>> {
        std::iter::from_fn(move || Encoded::take(&mut self.0))
    }
}

impl<'a> Fields<'a> {
    /// The names, which are text as in [`Value::String`], with their values.
    pub fn iter(self) -> impl Iterator<Item = (&'a [u8], Value<'a>)> {
        self.encoded().map(|(name, value)| (name, value.value()))
    }

    pub(crate) fn encoded(mut self) -> impl Iterator<Item = (&'a [u8], Encoded<'a>)> {
        std::iter::from_fn(move || self.take())
    }

    /// Takes the first field off, if it is whole.
    #[inline(always)]
    pub(super) fn take(&mut self) -> Option<(&'a [u8], Encoded<'a>)> {
        let mut cursor = Cursor::new(self.0);
        let (name, mut rest) = (cursor.delimited().ok()?, cursor.rest());
        let value = Encoded::take(&mut rest)?;
        self.0 = rest;
        Some((name, value))
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = Vec::new();
        super::render(*self, &mut json);
        formatter.write_str(&String::from_utf8_lossy(&json))
    }
}
