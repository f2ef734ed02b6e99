//! Thrift values without generated types, for Thrift2's few calls.

use thrift::Result;
use thrift::protocol::{
    TFieldIdentifier, TInputProtocol, TListIdentifier, TMapIdentifier, TOutputProtocol,
    TStructIdentifier, TType,
};

use super::input::garbage;

/// HBase's own structs nest five deep.
const MAX_DEPTH: usize = 32;

/// A cell has six.
const USUAL_FIELDS: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Flag(bool),
    /// An `i32`, or one of the smaller integers that is read.
    Int(i32),
    Long(i64),
    Bytes(Vec<u8>),
    Struct(Vec<(i16, Value)>),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
}

impl Value {
    pub(super) fn bytes_of(bytes: impl AsRef<[u8]>) -> Self {
        Self::Bytes(bytes.as_ref().to_vec())
    }

    /// A struct whose fields are numbered from 1 on.
    pub(super) fn struct_of(fields: impl IntoIterator<Item = Self>) -> Self {
        Self::Struct((1..).zip(fields).collect())
    }

    pub(super) fn read(input: &mut dyn TInputProtocol, kind: TType) -> Result<Self> {
        Self::read_nested(input, kind, MAX_DEPTH)
    }

    fn read_nested(input: &mut dyn TInputProtocol, kind: TType, depth: usize) -> Result<Self> {
        let depth = depth.checked_sub(1).ok_or_else(|| garbage("values that nest too deeply"))?;
        Ok(match kind {
            TType::Bool => Self::Flag(input.read_bool()?),
            TType::I08 => Self::Int(input.read_i8()?.into()),
            TType::I16 => Self::Int(input.read_i16()?.into()),
            TType::I32 => Self::Int(input.read_i32()?),
            TType::I64 => Self::Long(input.read_i64()?),
            TType::Double => Self::Long(input.read_double()? as i64),
            TType::String => Self::Bytes(input.read_bytes()?),
            TType::Struct => {
                let mut fields = Vec::with_capacity(USUAL_FIELDS);
                input.read_struct_begin()?;
                while let TFieldIdentifier { id: Some(id), field_type, .. } =
                    input.read_field_begin()?
                {
                    fields.push((id, Self::read_nested(input, field_type, depth)?));
                }
                input.read_struct_end()?;
                Self::Struct(fields)
            }
            TType::List | TType::Set => {
                let list = input.read_list_begin()?;
                let items =
                    (0..list.size).map(|_| Self::read_nested(input, list.element_type, depth));
                Self::List(items.collect::<Result<_>>()?)
            }
            TType::Map => {
                let map = input.read_map_begin()?;
                let mut read = |kind: Option<TType>| {
                    Self::read_nested(input, kind.unwrap_or(TType::Stop), depth)
                };
                let pairs = (0..map.size).map(|_| Ok((read(map.key_type)?, read(map.value_type)?)));
                Self::Map(pairs.collect::<Result<_>>()?)
            }
            _ => return Err(garbage("a value of an unknown type")),
        })
    }

    /// The calls send only lists of structs, and maps of bytes.
    pub(super) fn write(&self, output: &mut dyn TOutputProtocol) -> Result<()> {
        match self {
            Self::Flag(flag) => output.write_bool(*flag),
            Self::Int(number) => output.write_i32(*number),
            Self::Long(number) => output.write_i64(*number),
            Self::Bytes(bytes) => output.write_bytes(bytes),
            Self::Struct(fields) => {
                output.write_struct_begin(&TStructIdentifier::new(""))?;
                for (id, value) in fields {
                    let field =
                        TFieldIdentifier { name: None, field_type: value.kind(), id: Some(*id) };
                    output.write_field_begin(&field)?;
                    value.write(output)?;
                    output.write_field_end()?;
                }
                output.write_field_stop()?;
                output.write_struct_end()
            }
            Self::List(items) => {
                output
                    .write_list_begin(&TListIdentifier::new(TType::Struct, items.len() as i32))?;
                items.iter().try_for_each(|item| item.write(output))?;
                output.write_list_end()
            }
            Self::Map(pairs) => {
                let size = pairs.len() as i32;
                output.write_map_begin(&TMapIdentifier::new(TType::String, TType::String, size))?;
                pairs
                    .iter()
                    .try_for_each(|(key, value)| key.write(output).and(value.write(output)))?;
                output.write_map_end()
            }
        }
    }

    fn kind(&self) -> TType {
        match self {
            Self::Flag(_) => TType::Bool,
            Self::Int(_) => TType::I32,
            Self::Long(_) => TType::I64,
            Self::Bytes(_) => TType::String,
            Self::Struct(_) => TType::Struct,
            Self::List(_) => TType::List,
            Self::Map(_) => TType::Map,
        }
    }

    pub(super) fn optional(&self, wanted: i16) -> Option<&Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find_map(|(id, value)| (*id == wanted).then_some(value))
    }

    pub(super) fn field(&self, id: i16) -> Result<&Self> {
        self.optional(id).ok_or_else(|| garbage("a struct without a required field"))
    }

    pub(super) fn bytes(&self) -> Result<&[u8]> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(wrong_type()) }
    }

    pub(super) fn integer(&self) -> Result<i64> {
        match *self {
            Self::Int(number) => Ok(number.into()),
            Self::Long(number) => Ok(number),
            _ => Err(wrong_type()),
        }
    }

    pub(super) fn items(&self) -> Result<&[Self]> {
        if let Self::List(items) = self { Ok(items) } else { Err(wrong_type()) }
    }

    pub(super) fn pairs(&self) -> Result<&[(Self, Self)]> {
        if let Self::Map(pairs) = self { Ok(pairs) } else { Err(wrong_type()) }
    }
}

fn wrong_type() -> thrift::Error {
    garbage("a field of the wrong type")
}
