//! Variants of a file's schema under which its pages read and write unchanged.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use parquet::basic::Type as Physical;
use parquet::errors::Result;
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type, TypePtr};

/// Every column as its bare physical type.
pub(super) fn bare(schema: &SchemaDescriptor) -> Result<SchemaDescPtr> {
    Ok(Arc::new(SchemaDescriptor::new(strip(&schema.root_schema_ptr(), |_| true)?)))
}

/// With values of varying length as views into their pages, which saves copying them.
pub(super) fn with_views(schema: &Schema) -> SchemaRef {
    fn convert(field: &FieldRef) -> FieldRef {
        let data_type = match field.data_type() {
            DataType::Binary => DataType::BinaryView,
            DataType::Struct(fields) => DataType::Struct(fields.iter().map(convert).collect()),
            DataType::List(item) => DataType::List(convert(item)),
            DataType::Map(entry, is_sorted) => DataType::Map(convert(entry), *is_sorted),
            _ => return field.clone(),
        };
        Arc::new(field.as_ref().clone().with_data_type(data_type))
    }
    Arc::new(Schema::new(schema.fields().iter().map(convert).collect::<Vec<_>>()))
}

/// With logical types kept, since they decide the order of the statistics.
pub(super) fn writable(schema: &SchemaDescriptor) -> Result<TypePtr> {
    strip(&schema.root_schema_ptr(), |physical| physical == Physical::INT96)
}

/// Arrow cannot hold every INT96, nor write any. In a page it is the same as twelve fixed bytes.
fn strip(node: &TypePtr, is_stripped: fn(Physical) -> bool) -> Result<TypePtr> {
    Ok(Arc::new(match &**node {
        Type::GroupType { basic_info, fields } => {
            let fields = fields.iter().map(|field| strip(field, is_stripped));
            Type::GroupType {
                basic_info: basic_info.clone(),
                fields: fields.collect::<Result<_>>()?,
            }
        }
        Type::PrimitiveType { basic_info, physical_type, type_length, .. } => {
            let (physical, length) = match *physical_type {
                physical if !is_stripped(physical) => return Ok(node.clone()),
                Physical::INT96 => (Physical::FIXED_LEN_BYTE_ARRAY, 12),
                physical => (physical, *type_length),
            };
            let builder = Type::primitive_type_builder(basic_info.name(), physical);
            builder.with_repetition(basic_info.repetition()).with_length(length).build()?
        }
    }))
}
