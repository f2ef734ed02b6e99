//! The type of a row, by which its packed bytes are read.

use std::fmt;

use arrow_schema::{DataType, Fields};
use hadoop_io::wire::{Cursor, WireError};
use parquet::schema::types::ColumnDescPtr;

use super::leaf::Leaf;
use crate::row::{Builder, MAX_DEPTH};
use crate::{Error, FieldPath, Result, Value};

/// A type without what does not change a value: nullability and the order of fields.
///
/// A packed value is a varint that is 0 for null and else one more than its count of bytes or
/// items, then the bytes, the items or the fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) enum Shape {
    Leaf(Leaf),
    List(Box<Shape>),
    Map(Box<[Shape; 2]>),
    /// In the order of the names.
    Struct(Vec<(String, Shape)>),
}

/// The names of a key and its value, in a map whose keys are not strings.
pub(super) const ENTRY_NAMES: [&[u8]; 2] = [b"key", b"value"];

impl Shape {
    /// The shape of `fields`, whose leaves are the next of `columns`. An error is a reason.
    pub(super) fn of_struct(
        fields: &Fields,
        columns: &mut std::slice::Iter<'_, ColumnDescPtr>,
        depth: usize,
    ) -> Result<Self, String> {
        let mut shapes = Vec::new();
        for field in fields {
            shapes.push((field.name().clone(), Self::of(field.data_type(), columns, depth + 1)?));
        }
        shapes.sort_by(|left, right| left.0.cmp(&right.0));
        match shapes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(format!("two columns are called {}", FieldPath::new([&pair[0].0]))),
            None => Ok(Self::Struct(shapes)),
        }
    }

    fn of(
        data_type: &DataType,
        columns: &mut std::slice::Iter<'_, ColumnDescPtr>,
        depth: usize,
    ) -> Result<Self, String> {
        let mut inner = |data_type, levels| Self::of(data_type, columns, depth + levels);
        match data_type {
            _ if depth >= MAX_DEPTH => Err(format!("columns nest over {MAX_DEPTH} deep")),
            DataType::Struct(fields) => Self::of_struct(fields, columns, depth),
            DataType::List(item) => Ok(Self::List(inner(item.data_type(), 1)?.into())),
            DataType::Map(entry, _) => match entry.data_type() {
                DataType::Struct(pair) if pair.len() == 2 => {
                    let pair = [inner(pair[0].data_type(), 2)?, inner(pair[1].data_type(), 2)?];
                    Ok(Self::Map(pair.into()))
                }
                _ => Err("a map's entries are not pairs".to_owned()),
            },
            _ => {
                let column = columns.next().ok_or("its schema is damaged")?;
                let refusal =
                    || format!("{}: decimals over 76 digits are not supported", column.path());
                Leaf::of(column).map(Self::Leaf).ok_or_else(refusal)
            }
        }
    }

    /// The fields, if it is a struct.
    pub(super) fn fields(&self) -> &[(String, Self)] {
        if let Self::Struct(fields) = self { fields } else { &[] }
    }

    pub(super) fn position_of(&self, name: &str) -> Option<usize> {
        self.fields().binary_search_by(|field| field.0.as_str().cmp(name)).ok()
    }

    pub(super) fn is_text(&self) -> bool {
        matches!(self, Self::Leaf(leaf) if leaf.is_text())
    }

    /// Adds the value in `packed` to `output`.
    pub(crate) fn unpack_all(&self, packed: &[u8], output: &mut Builder) -> Result<()> {
        self.unpack(&mut Cursor::new(packed), output)
    }

    fn unpack(&self, packed: &mut Cursor<'_>, output: &mut Builder) -> Result<()> {
        let Some(count) = read_count(packed)? else { return output.value(Value::Null) };
        match self {
            Self::Leaf(leaf) => leaf.decode(packed.take(count).map_err(damaged)?, output),
            Self::Struct(fields) => {
                let map = output.begin_map();
                for (name, shape) in fields {
                    // A field on its own may spell a tagged value, which only `name` looks out for.
                    if fields.len() == 1 {
                        output.name(name.as_bytes());
                    } else {
                        output.name_in_order(name.as_bytes());
                    }
                    shape.unpack(packed, output)?;
                }
                output.end_map(map)
            }
            Self::Map(pair) if pair[0].is_text() => {
                let map = output.begin_map();
                for _ in 0..count {
                    let length = read_count(packed)?.unwrap_or(0);
                    let name = str::from_utf8(packed.take(length).map_err(damaged)?);
                    let name =
                        name.map_err(|_| Error::BadRow("a map's key is not UTF-8".to_owned()))?;
                    output.name(name.as_bytes());
                    pair[1].unpack(packed, output)?;
                }
                output.end_map(map)
            }
            Self::Map(pair) => unpack_items(count, output, |output| {
                let entry = output.begin_map();
                for (name, shape) in ENTRY_NAMES.into_iter().zip(&**pair) {
                    output.name(name);
                    shape.unpack(packed, output)?;
                }
                output.end_map(entry)
            }),
            Self::List(item) => unpack_items(count, output, |output| item.unpack(packed, output)),
        }
    }
}

fn unpack_items(
    count: usize,
    output: &mut Builder,
    mut item: impl FnMut(&mut Builder) -> Result<()>,
) -> Result<()> {
    let array = output.begin_array();
    (0..count).try_for_each(|_| item(output))?;
    output.end_array(array);
    Ok(())
}

#[inline(always)]
fn read_count(packed: &mut Cursor<'_>) -> Result<Option<usize>> {
    Ok((packed.varint().map_err(damaged)? as usize).checked_sub(1))
}

fn damaged(cause: WireError) -> Error {
    Error::BadRow(cause.to_string())
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Leaf(leaf) => leaf.fmt(formatter),
            Self::List(item) => write!(formatter, "list<{item}>"),
            Self::Map(pair) => write!(formatter, "map<{},{}>", pair[0], pair[1]),
            Self::Struct(fields) => {
                let spell =
                    |(name, shape): &(String, Self)| format!("{}:{shape}", FieldPath::new([name]));
                write!(
                    formatter,
                    "struct<{}>",
                    fields.iter().map(spell).collect::<Vec<_>>().join(",")
                )
            }
        }
    }
}
