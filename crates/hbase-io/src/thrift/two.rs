//! Thrift2, the service `THBaseService`.

use std::collections::BTreeMap;

use hbase_thrift::hbase::IOError;
use thrift::protocol::{
    TInputProtocol, TMessageIdentifier, TMessageType, TType, verify_expected_message_type,
    verify_expected_sequence_number, verify_expected_service_call,
};
use thrift::{Result, TThriftClient};

use super::batch::{Batch, Fetch, Request};
use super::channel::Client;
use super::input::garbage;
use super::value::Value;
use crate::schema::settings;
use crate::{Cell, CellKind, FamilySchema, KeyRange, Row, TableName, TableSchema};

/// Calls `method`, and has `read_result` read a value of the given type.
pub(super) fn call<T>(
    client: &mut Client,
    method: &str,
    arguments: impl IntoIterator<Item = Value>,
    read_result: impl FnOnce(&mut dyn TInputProtocol, TType) -> Result<T>,
) -> Result<T> {
    let kind = begin_call(client, method, arguments)?;
    let input = client.i_prot_mut();
    let result = read_result(input, kind.ok_or_else(|| garbage("a reply without a result"))?)?;
    if input.read_field_begin()?.field_type != TType::Stop {
        return Err(garbage("a reply with two results"));
    }
    input.read_struct_end().map(|()| result)
}

/// Calls a method that returns nothing.
pub(super) fn call_void(
    client: &mut Client,
    method: &str,
    arguments: impl IntoIterator<Item = Value>,
) -> Result<()> {
    match begin_call(client, method, arguments)? {
        None => client.i_prot_mut().read_struct_end(),
        Some(_) => Err(garbage("a result where there is none")),
    }
}

/// Reads the reply up to its result, and gives that one's type.
fn begin_call(
    client: &mut Client,
    method: &str,
    arguments: impl IntoIterator<Item = Value>,
) -> Result<Option<TType>> {
    let sequence = client.increment_sequence_number();
    let output = client.o_prot_mut();
    output.write_message_begin(&TMessageIdentifier::new(method, TMessageType::Call, sequence))?;
    Value::struct_of(arguments).write(output)?;
    output.write_message_end()?;
    output.flush()?;

    let input = client.i_prot_mut();
    let reply = input.read_message_begin()?;
    verify_expected_sequence_number(sequence, reply.sequence_number)?;
    verify_expected_service_call(method, &reply.name)?;
    if reply.message_type == TMessageType::Exception {
        return Err(thrift::Error::read_application_error_from_in_protocol(input)?.into());
    }
    verify_expected_message_type(TMessageType::Reply, reply.message_type)?;
    input.read_struct_begin()?;
    let field = input.read_field_begin()?;
    match field.id {
        None => Ok(None),
        Some(0) => Ok(Some(field.field_type)),
        // Both of Thrift2's exceptions are shaped as Thrift1's `IOError`.
        Some(_) => Err(IOError::read_from_in_protocol(input)?.into()),
    }
}

pub(super) fn fetch_schema(client: &mut Client, table: &TableName) -> Result<TableSchema> {
    let name = [table.namespace(), table.qualifier()].map(Value::bytes_of);
    let descriptor = call(client, "getTableDescriptor", [Value::struct_of(name)], Value::read)?;
    let malformed = |why: crate::error::Malformed| garbage(&why.to_string());
    let mut families = Vec::new();
    for family in descriptor.field(2)?.items()? {
        let mut settings = attributes(family.optional(2))?;
        for (id, name) in [(10, "VERSIONS"), (11, "MIN_VERSIONS"), (13, "TTL")] {
            if let Some(number) = family.optional(id) {
                settings.insert(name.to_owned(), number.integer()?.to_string());
            }
        }
        let name = String::from_utf8_lossy(family.field(1)?.bytes()?);
        families.push(FamilySchema::new(&name, settings).map_err(malformed)?);
    }
    TableSchema::new(table.clone(), attributes(descriptor.optional(3))?, families)
        .map_err(malformed)
}

fn attributes(map: Option<&Value>) -> Result<BTreeMap<String, String>> {
    let pairs = map.map(Value::pairs).transpose()?.unwrap_or_default();
    settings(pairs.iter().map(|(key, value)| Ok((key.bytes()?, value.bytes()?))))
}

pub(super) fn fetch_start_keys(client: &mut Client, table: &TableName) -> Result<Vec<Vec<u8>>> {
    let locations =
        call(client, "getAllRegionLocations", [Value::bytes_of(table.to_string())], Value::read)?;
    let regions =
        locations.items()?.iter().filter_map(|location| location.optional(2)?.optional(3));
    regions.map(|key| Ok(key.bytes()?.to_vec())).collect()
}

/// Each batch is a scan of its own, so the gateway keeps nothing that could expire or leak.
pub(super) struct Scans {
    pub(super) client: Client,
    pub(super) request: Request,
}

impl Fetch for Scans {
    fn fetch(&mut self, rest: &KeyRange, count: i32, batch: &mut Batch) -> Result<bool> {
        let Request { table, families, attributes, .. } = &self.request;
        let columns =
            families.iter().map(|family| Value::Struct(vec![(1, Value::bytes_of(&family.name))]));
        let attributes =
            attributes.iter().map(|(key, value)| (Value::bytes_of(key), Value::bytes_of(value)));
        let versions = families.iter().map(FamilySchema::max_versions).max().unwrap_or(1);
        let count = Value::Int(count);
        let scan = Value::Struct(vec![
            (1, Value::bytes_of(&rest.start)),
            (2, Value::bytes_of(&rest.end)),
            (3, Value::List(columns.collect())),
            // Rows to fetch from the region server at a time.
            (4, count.clone()),
            (5, Value::Int(versions)),
            (9, Value::Map(attributes.collect())),
            // Whether to cache blocks.
            (12, Value::Flag(false)),
            // The limit, at which the region server closes its scanner.
            (15, count.clone()),
        ]);
        let arguments = [Value::bytes_of(table), scan, count];
        call(&mut self.client, "getScannerResults", arguments, |input, kind| {
            let list = (kind == TType::List).then(|| input.read_list_begin());
            let list = list.ok_or_else(|| garbage("something other than rows"))??;
            // One row at a time, as freeing a whole batch of small values is slow.
            for _ in 0..list.size {
                add_row(&Value::read(input, list.element_type)?, batch)?;
            }
            Ok(list.size > 0)
        })
    }
}

fn add_row(result: &Value, batch: &mut Batch) -> Result<()> {
    if result.optional(4) == Some(&Value::Flag(true)) {
        return Err(garbage("a part of a row"));
    }
    add_cells(result, batch.start_row(result.field(1)?.bytes()?))
}

/// Adds the cells of a `TResult` to `row`.
pub(super) fn add_cells(result: &Value, row: &mut Row) -> Result<()> {
    for cell in result.field(2)?.items()? {
        row.push(&Cell {
            row: &[],
            family: cell.field(1)?.bytes()?,
            qualifier: cell.field(2)?.bytes()?,
            timestamp: cell.field(4)?.integer()?,
            kind: CellKind::Put,
            value: cell.field(3)?.bytes()?,
            tags: &[],
        });
    }
    Ok(())
}
