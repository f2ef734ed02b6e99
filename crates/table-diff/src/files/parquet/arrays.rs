//! From canonical values to arrays of a file's own types.
//!
//! A value that does not fit becomes a null or a zero here. The caller reads each row back, and so
//! finds every misfit in one way.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BinaryViewArray, BooleanArray, FixedSizeBinaryArray,
    ListArray, MapArray, PrimitiveArray, StructArray, types,
};
use arrow_buffer::{MutableBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, Fields};

use super::Shape;
use super::leaf::Leaf;
use super::shape::ENTRY_NAMES;
use crate::Value;

type Built<T = ArrayRef> = Result<T, ArrowError>;

/// An array for each of `fields`, from values that should be maps.
pub(super) fn build_fields(
    fields: &Fields,
    shape: &Shape,
    maps: &[Value<'_>],
) -> Built<Vec<ArrayRef>> {
    let mut columns = vec![vec![Value::Null; maps.len()]; fields.len()];
    for (row, map) in maps.iter().enumerate() {
        let Value::Map(map) = map else { continue };
        for (name, value) in map.iter() {
            if let Some(position) = shape.position_of(&String::from_utf8_lossy(name)) {
                columns[position][row] = value;
            }
        }
    }
    let build_field = |field: &Arc<Field>| {
        let position = shape.position_of(field.name()).ok_or_else(|| unexpected(field))?;
        build(field, &shape.fields()[position].1, &columns[position])
    };
    fields.iter().map(build_field).collect()
}

fn build(field: &Field, shape: &Shape, values: &[Value<'_>]) -> Built {
    let present = values.iter().map(|value| *value != Value::Null);
    let nulls = field.is_nullable().then(|| present.collect::<NullBuffer>());
    Ok(match (field.data_type(), shape) {
        (_, Shape::Leaf(leaf)) => build_leaf(field, *leaf, values, nulls)?,
        (DataType::Struct(fields), _) => Arc::new(StructArray::try_new(
            fields.clone(),
            build_fields(fields, shape, values)?,
            nulls,
        )?),
        (DataType::List(item), Shape::List(shape)) => {
            let (offsets, items) = flatten(values, |value| match value {
                Value::Array(items) => items.iter().collect(),
                _ => Vec::new(),
            });
            Arc::new(ListArray::try_new(item.clone(), offsets, build(item, shape, &items)?, nulls)?)
        }
        (DataType::Map(entry, is_sorted), Shape::Map(shapes)) => {
            let DataType::Struct(pair) = entry.data_type() else { return Err(unexpected(field)) };
            let (offsets, entries) = flatten(values, entries);
            let parts = [0, 1].map(|part| {
                let values: Vec<_> = entries.iter().map(|entry| entry[part]).collect();
                build(&pair[part], &shapes[part], &values)
            });
            let entries =
                StructArray::try_new(pair.clone(), parts.into_iter().collect::<Built<_>>()?, None)?;
            Arc::new(MapArray::try_new(entry.clone(), offsets, entries, nulls, *is_sorted)?)
        }
        _ => return Err(unexpected(field)),
    })
}

fn flatten<'a, T>(
    values: &[Value<'a>],
    items: impl Fn(Value<'a>) -> Vec<T>,
) -> (OffsetBuffer<i32>, Vec<T>) {
    let lists: Vec<_> = values.iter().copied().map(items).collect();
    (OffsetBuffer::from_lengths(lists.iter().map(Vec::len)), lists.into_iter().flatten().collect())
}

fn entries(map: Value<'_>) -> Vec<[Value<'_>; 2]> {
    let part = |entry, name| match entry {
        Value::Map(entry) => {
            entry.iter().find(|field| field.0 == name).map_or(Value::Null, |field| field.1)
        }
        _ => Value::Null,
    };
    match map {
        Value::Map(fields) => {
            fields.iter().map(|(name, value)| [Value::String(name), value]).collect()
        }
        Value::Array(items) => {
            items.iter().map(|entry| ENTRY_NAMES.map(|name| part(entry, name))).collect()
        }
        _ => Vec::new(),
    }
}

fn build_leaf(field: &Field, leaf: Leaf, values: &[Value<'_>], nulls: Option<NullBuffer>) -> Built {
    fn primitive<T: ArrowPrimitiveType>(bytes: MutableBuffer, nulls: Option<NullBuffer>) -> Built {
        Ok(Arc::new(PrimitiveArray::<T>::try_new(bytes.into(), nulls)?))
    }
    let (mut bytes, mut lengths) = (MutableBuffer::new(0), Vec::new());
    for value in values {
        let cell = leaf.encode(*value).unwrap_or_else(|| vec![0; leaf.width.unwrap_or(0)]);
        bytes.extend_from_slice(&cell);
        lengths.push(cell.len());
    }
    Ok(match field.data_type() {
        DataType::Boolean => {
            Arc::new(BooleanArray::new(bytes.iter().map(|&byte| byte != 0).collect(), nulls))
        }
        DataType::Int32 => primitive::<types::Int32Type>(bytes, nulls)?,
        DataType::Int64 => primitive::<types::Int64Type>(bytes, nulls)?,
        DataType::Float32 => primitive::<types::Float32Type>(bytes, nulls)?,
        DataType::Float64 => primitive::<types::Float64Type>(bytes, nulls)?,
        DataType::BinaryView => {
            let array =
                BinaryArray::try_new(OffsetBuffer::from_lengths(lengths), bytes.into(), nulls)?;
            Arc::new(BinaryViewArray::from(&array))
        }
        DataType::FixedSizeBinary(width) => {
            Arc::new(FixedSizeBinaryArray::try_new(*width, bytes.into(), nulls)?)
        }
        _ => return Err(unexpected(field)),
    })
}

fn unexpected(field: &Field) -> ArrowError {
    ArrowError::SchemaError(format!("the column {} has an unexpected type", field.name()))
}
