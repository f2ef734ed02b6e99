//! Borrowing decoders for the primitives in Hadoop's and HBase's files.
//!
//! A [`Cursor`] reads integers and byte strings, and [`Fields`] walks a protobuf message. Neither
//! allocates, and a length that overruns the input is a [`WireError`].
//!
//! ```
//! use hadoop_io::wire::Fields;
//!
//! let mut fields = Fields::new(b"\x08\x96\x01\x12\x02hi");
//! let (mut id, mut name) = (0, &b""[..]);
//! while let Some((number, value)) = fields.next_field()? {
//!     match number {
//!         1 => id = value.integer()?,
//!         2 => name = value.bytes()?,
//!         _ => {}
//!     }
//! }
//! assert_eq!((id, name), (150, &b"hi"[..]));
//! # Ok::<(), hadoop_io::wire::WireError>(())
//! ```

/// Why bytes could not be decoded. The caller adds the file and offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    /// The input ends inside a value.
    #[error("a value runs past the end of its record")]
    Truncated,
    /// A varint has more than ten bytes.
    #[error("a variable-length integer is too long")]
    Overlong,
    /// A protobuf field has the number 0, or a wire type that does not suit it.
    #[error("a protobuf field has an impossible number or type")]
    BadField,
}

/// Reads values from the front of a byte slice. Fixed-width integers are big-endian.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor<'a> {
    rest: &'a [u8],
}

/// The fields of a protobuf message, in the order stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fields<'a>(Cursor<'a>);

/// The value of a protobuf field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldValue<'a> {
    /// A varint, `fixed32` or `fixed64`.
    Integer(u64),
    /// A string, bytes, a message or a packed list.
    Bytes(&'a [u8]),
}

impl<'a> Cursor<'a> {
    /// A cursor at the start of `bytes`.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    /// What has not been read.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Whether everything has been read.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next `length` bytes.
    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], WireError> {
        let (taken, rest) = self.rest.split_at_checked(length).ok_or(WireError::Truncated)?;
        self.rest = rest;
        Ok(taken)
    }

    /// The next `N` bytes.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], WireError> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or(WireError::Truncated)?;
        self.rest = rest;
        Ok(*taken)
    }

    /// One byte.
    #[inline]
    pub fn u8(&mut self) -> Result<u8, WireError> {
        self.array().map(u8::from_be_bytes)
    }

    /// Two bytes.
    #[inline]
    pub fn u16(&mut self) -> Result<u16, WireError> {
        self.array().map(u16::from_be_bytes)
    }

    /// Four bytes.
    #[inline]
    pub fn u32(&mut self) -> Result<u32, WireError> {
        self.array().map(u32::from_be_bytes)
    }

    /// Eight bytes, signed as Java's `long`.
    #[inline]
    pub fn i64(&mut self) -> Result<i64, WireError> {
        self.array().map(i64::from_be_bytes)
    }

    /// A protobuf varint: seven bits a byte, the lowest first.
    #[inline(always)]
    pub fn varint(&mut self) -> Result<u64, WireError> {
        if let [byte @ ..0x80, rest @ ..] = self.rest {
            self.rest = rest;
            return Ok(u64::from(*byte));
        }
        if let Some(word) = self.rest.first_chunk() {
            // Up to eight bytes at once: find the last one, then close the gaps between the groups.
            let word = u64::from_le_bytes(*word);
            let ends = !word & 0x8080_8080_8080_8080;
            if ends != 0 {
                self.rest = &self.rest[ends.trailing_zeros() as usize / 8 + 1..];
                let word = word & (ends ^ (ends - 1));
                let word = (word & 0x007f_007f_007f_007f) | (word & 0x7f00_7f00_7f00_7f00) >> 1;
                let word = (word & 0x0000_3fff_0000_3fff) | (word & 0x3fff_0000_3fff_0000) >> 2;
                return Ok((word & 0x0fff_ffff) | (word & 0x0fff_ffff_0000_0000) >> 4);
            }
        }
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(WireError::Overlong)
    }

    /// Bytes after their length as a protobuf varint.
    #[inline(always)]
    pub fn delimited(&mut self) -> Result<&'a [u8], WireError> {
        let length = self.varint()?;
        self.take(usize::try_from(length).map_err(|_| WireError::Truncated)?)
    }

    /// Bytes after their length in two bytes, as Java's `writeUTF` has it.
    #[inline]
    pub fn after_u16(&mut self) -> Result<&'a [u8], WireError> {
        let length = self.u16()?;
        self.take(length.into())
    }

    /// Bytes after their length in four bytes.
    #[inline(always)]
    pub fn after_u32(&mut self) -> Result<&'a [u8], WireError> {
        let length = self.u32()?;
        self.take(length as usize)
    }

    /// Hadoop's `VLong` or `VInt`, which is not protobuf's varint.
    #[inline]
    pub fn vlong(&mut self) -> Result<i64, WireError> {
        let first = self.u8()? as i8;
        if first >= -112 {
            return Ok(first.into());
        }
        let is_negative = first < -120;
        let length = if is_negative { -120 - first } else { -112 - first };
        let bytes = self.take(length as usize)?;
        let magnitude = bytes.iter().fold(0, |value, &byte| value << 8 | i64::from(byte));
        Ok(if is_negative { !magnitude } else { magnitude })
    }
}

impl<'a> Fields<'a> {
    /// The fields of `message`.
    #[inline]
    pub fn new(message: &'a [u8]) -> Self {
        Self(Cursor::new(message))
    }

    /// The next field's number and value, or `None` at the end of the message.
    #[inline(always)]
    pub fn next_field(&mut self) -> Result<Option<(u32, FieldValue<'a>)>, WireError> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let tag = self.0.varint()?;
        let Ok(number @ 1..) = u32::try_from(tag >> 3) else { return Err(WireError::BadField) };
        let value = match tag & 7 {
            0 => FieldValue::Integer(self.0.varint()?),
            1 => FieldValue::Integer(u64::from_le_bytes(self.0.array()?)),
            2 => FieldValue::Bytes(self.0.delimited()?),
            5 => FieldValue::Integer(u32::from_le_bytes(self.0.array()?).into()),
            _ => return Err(WireError::BadField),
        };
        Ok(Some((number, value)))
    }
}

impl<'a> FieldValue<'a> {
    /// The value of an integer, boolean or enum field.
    #[inline]
    pub fn integer(self) -> Result<u64, WireError> {
        match self {
            Self::Integer(integer) => Ok(integer),
            Self::Bytes(_) => Err(WireError::BadField),
        }
    }

    /// The value of a string, bytes, message or packed field.
    #[inline]
    pub fn bytes(self) -> Result<&'a [u8], WireError> {
        match self {
            Self::Bytes(bytes) => Ok(bytes),
            Self::Integer(_) => Err(WireError::BadField),
        }
    }
}

/// Appends what [`Cursor::varint`] reads.
#[inline]
pub fn write_varint(output: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        output.push(value as u8 | 0x80);
        value >>= 7;
    }
    output.push(value as u8);
}

/// Appends what [`Cursor::delimited`] reads.
#[inline]
pub fn write_delimited(output: &mut Vec<u8>, bytes: &[u8]) {
    write_varint(output, bytes.len() as u64);
    output.extend_from_slice(bytes);
}

/// Appends what [`Cursor::vlong`] reads.
pub fn write_vlong(output: &mut Vec<u8>, value: i64) {
    if (-112..=127).contains(&value) {
        return output.push(value as u8);
    }
    let (marker, magnitude) = if value < 0 { (-120_i8, !value) } else { (-112, value) };
    let bytes = &magnitude.to_be_bytes()[magnitude.leading_zeros() as usize / 8..];
    output.push((marker - bytes.len() as i8) as u8);
    output.extend_from_slice(bytes);
}
