//! Reading Thrift's binary and compact protocols within limits.
//!
//! The `thrift` crate's own readers allocate whatever length the peer announces, even in a
//! message's header, so garbage could abort the process.

use std::io::Read;

use thrift::protocol::{
    TFieldIdentifier, TInputProtocol, TListIdentifier, TMapIdentifier, TMessageIdentifier,
    TMessageType, TSetIdentifier, TStructIdentifier, TType,
};
use thrift::{ProtocolErrorKind, Result, new_protocol_error};

use super::Protocol;
use super::value::Value;

/// A region server refuses rows over 1 GiB by default.
const MAX_MESSAGE_SIZE: u64 = 2 << 30;

/// The most regions in a table, or cells in a row. Generated code reserves room for a whole list.
const MAX_ITEMS: i64 = 1 << 24;

/// No more is reserved for a string before its bytes have come.
const MAX_RESERVED: usize = 1 << 20;

pub(super) struct BoundedInput<R> {
    input: R,
    is_compact: bool,
    left_in_message: u64,
    /// Compact: the last field number in each open struct.
    last_fields: Vec<i16>,
    /// Compact: a boolean field has its value in its header.
    field_flag: Option<bool>,
}

pub(super) fn garbage(what: &str) -> thrift::Error {
    new_protocol_error(ProtocolErrorKind::InvalidData, what)
}

impl<R: Read> BoundedInput<R> {
    pub(super) fn new(input: R, protocol: Protocol) -> Self {
        let is_compact = protocol == Protocol::Compact;
        Self { input, is_compact, left_in_message: 0, last_fields: Vec::new(), field_flag: None }
    }

    #[inline]
    fn spend(&mut self, bytes: u64) -> Result<()> {
        let left = self.left_in_message.checked_sub(bytes);
        self.left_in_message = left.ok_or_else(|| garbage("a message of over 2 GiB"))?;
        Ok(())
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.spend(N as u64)?;
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.read_byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(garbage("an endless integer"))
    }

    fn zigzag(&mut self) -> Result<i64> {
        self.varint().map(|value| (value >> 1) as i64 ^ -((value & 1) as i64))
    }

    fn length(&mut self) -> Result<i64> {
        if self.is_compact { Ok(self.varint()? as i64) } else { Ok(self.read_i32()?.into()) }
    }

    fn count(&mut self) -> Result<i32> {
        match self.length()? {
            count @ 0..=MAX_ITEMS => Ok(count as i32),
            _ => Err(garbage("a list or map of an impossible size")),
        }
    }

    fn kind(&self, code: u8) -> Result<TType> {
        Ok(match (self.is_compact, code) {
            (_, 0) => TType::Stop,
            (true, 1) | (_, 2) => TType::Bool,
            (_, 3) => TType::I08,
            (true, 4) | (false, 6) => TType::I16,
            (true, 5) | (false, 8) => TType::I32,
            (true, 6) | (false, 10) => TType::I64,
            (true, 7) | (false, 4) => TType::Double,
            (true, 8) | (false, 11) => TType::String,
            (true, 9) | (false, 15) => TType::List,
            (true, 10) | (false, 14) => TType::Set,
            (true, 11) | (false, 13) => TType::Map,
            (_, 12) => TType::Struct,
            _ => return Err(garbage("a value of an unknown type")),
        })
    }
}

impl<R: Read> TInputProtocol for BoundedInput<R> {
    fn read_message_begin(&mut self) -> Result<TMessageIdentifier> {
        self.left_in_message = MAX_MESSAGE_SIZE;
        let (kind, sequence, name) = match (self.is_compact, self.array()?) {
            (true, [0x82, head]) if head & 0x1f == 1 => {
                (head >> 5, self.varint()? as i32, self.read_string()?)
            }
            (false, [0x80, 1]) => {
                let ([_, kind], name) = (self.array()?, self.read_string()?);
                (kind, self.read_i32()?, name)
            }
            _ => return Err(garbage("something that is no Thrift message")),
        };
        Ok(TMessageIdentifier::new(name, TMessageType::try_from(kind)?, sequence))
    }

    fn read_struct_begin(&mut self) -> Result<Option<TStructIdentifier>> {
        self.last_fields.push(0);
        Ok(None)
    }

    fn read_struct_end(&mut self) -> Result<()> {
        self.last_fields.pop();
        Ok(())
    }

    fn read_field_begin(&mut self) -> Result<TFieldIdentifier> {
        let byte = self.read_byte()?;
        let (step, code) = if self.is_compact { (byte >> 4, byte & 0x0f) } else { (0, byte) };
        let field_type = self.kind(code)?;
        if field_type == TType::Stop {
            return Ok(TFieldIdentifier { name: None, field_type, id: None });
        }
        let last = self.last_fields.pop().unwrap_or(0);
        let id = if step == 0 { self.read_i16()? } else { last.wrapping_add(step.into()) };
        self.last_fields.push(id);
        self.field_flag = (self.is_compact && field_type == TType::Bool).then_some(code == 1);
        Ok(TFieldIdentifier { name: None, field_type, id: Some(id) })
    }

    fn read_bool(&mut self) -> Result<bool> {
        self.field_flag.take().map_or_else(|| Ok(self.read_byte()? == 1), Ok)
    }

    fn read_bytes(&mut self) -> Result<Vec<u8>> {
        let length = self.length()? as u64;
        self.spend(length)?;
        let mut bytes = Vec::with_capacity((length as usize).min(MAX_RESERVED));
        while bytes.len() < length as usize {
            let start = bytes.len();
            bytes.resize((length as usize).min(start + MAX_RESERVED), 0);
            self.input.read_exact(&mut bytes[start..])?;
        }
        Ok(bytes)
    }

    fn read_string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy_owned(self.read_bytes()?))
    }

    #[inline]
    fn read_byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    fn read_i8(&mut self) -> Result<i8> {
        self.array().map(i8::from_be_bytes)
    }

    fn read_i16(&mut self) -> Result<i16> {
        if self.is_compact {
            Ok(self.zigzag()? as i16)
        } else {
            self.array().map(i16::from_be_bytes)
        }
    }

    fn read_i32(&mut self) -> Result<i32> {
        if self.is_compact {
            Ok(self.zigzag()? as i32)
        } else {
            self.array().map(i32::from_be_bytes)
        }
    }

    fn read_i64(&mut self) -> Result<i64> {
        if self.is_compact { self.zigzag() } else { self.array().map(i64::from_be_bytes) }
    }

    fn read_double(&mut self) -> Result<f64> {
        let convert = if self.is_compact { f64::from_le_bytes } else { f64::from_be_bytes };
        self.array().map(convert)
    }

    fn read_list_begin(&mut self) -> Result<TListIdentifier> {
        let byte = self.read_byte()?;
        let (code, size) = match (self.is_compact, byte >> 4) {
            (true, short @ ..15) => (byte & 0x0f, short.into()),
            (true, _) => (byte & 0x0f, self.count()?),
            (false, _) => (byte, self.count()?),
        };
        Ok(TListIdentifier::new(self.kind(code)?, size))
    }

    fn read_set_begin(&mut self) -> Result<TSetIdentifier> {
        self.read_list_begin().map(|list| TSetIdentifier::new(list.element_type, list.size))
    }

    fn read_map_begin(&mut self) -> Result<TMapIdentifier> {
        let ([key, value], size) = if self.is_compact {
            let size = self.count()?;
            let codes = if size == 0 { 0 } else { self.read_byte()? };
            ([codes >> 4, codes & 0x0f], size)
        } else {
            (self.array()?, self.count()?)
        };
        Ok(TMapIdentifier::new(self.kind(key)?, self.kind(value)?, size))
    }

    fn skip(&mut self, kind: TType) -> Result<()> {
        Value::read(self, kind).map(drop)
    }

    fn read_message_end(&mut self) -> Result<()> {
        Ok(())
    }

    fn read_field_end(&mut self) -> Result<()> {
        Ok(())
    }

    fn read_list_end(&mut self) -> Result<()> {
        Ok(())
    }

    fn read_set_end(&mut self) -> Result<()> {
        Ok(())
    }

    fn read_map_end(&mut self) -> Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn garbage_is_an_error_or_a_value_no_larger_than_itself(
            tail in prop::collection::vec(prop_oneof![0..16_u8, any::<u8>()], 0..200),
        ) {
            let heads = [(Protocol::Binary, &b"\x80\x01\0\x02\0\0\0\0\0\0\0\0"[..]), (Protocol::Compact, b"\x82\x41\0\0")];
            for (protocol, head) in heads {
                let mut input = BoundedInput::new(head.chain(&tail[..]), protocol);
                input.read_message_begin().unwrap();
                if let Ok(Value::Struct(fields)) = Value::read(&mut input, TType::Struct) {
                    prop_assert!(fields.len() < tail.len());
                }
            }
        }
    }
}
