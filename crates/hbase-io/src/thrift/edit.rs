//! Reading values and writing cells through a gateway.

use std::collections::BTreeMap;

use hbase_thrift::hbase::{IOError, Mutation, THbaseSyncClient};
use howdah_core::Context;
use thrift::TThriftClient;
use thrift::protocol::{
    TFieldIdentifier, TListIdentifier, TMessageIdentifier, TMessageType, TOutputProtocol,
    TStructIdentifier, TType, verify_expected_sequence_number,
};

use super::batch::{BatchedRows, Fetch, Request};
use super::channel::Client;
use super::input::garbage;
use super::value::Value;
use super::{ThriftApi, ThriftScanner, connect, one, two};
use crate::resume::{Resuming, Stretch};
use crate::{Cell, CellKind, Error, KeyRange, Result, Row, Rows, Scan};

/// Reads and writes single rows of a live table on one connection. Nothing is tried twice, and
/// after an error it must not be used again.
pub struct ThriftEditor<'a> {
    table: &'a ThriftScanner,
    client: Client,
    context: &'a Context,
}

/// A field of a struct in a call to Thrift2.
enum Field<'a> {
    Bytes(&'a [u8]),
    Int(i32),
    Long(i64),
    Struct(Fields<'a>),
    Structs(Vec<Fields<'a>>),
}

type Fields<'a> = Vec<(i16, Field<'a>)>;

impl ThriftScanner {
    /// As [`rows`](crate::Scanner::rows), but with MOB values in place of their references.
    pub fn rows_with_values<'a>(
        &'a self,
        scan: &'a Scan,
        range: &KeyRange,
        context: &'a Context,
    ) -> Box<dyn Rows + 'a> {
        Box::new(Resuming::new(range, context, move |rest: &KeyRange| {
            let request =
                Request { attributes: BTreeMap::new(), ..Request::new(&self.schema, scan)? };
            let client = connect(&self.options, context)?;
            let source: Box<dyn Fetch> = match self.api {
                ThriftApi::One => Box::new(one::OpenScanner::new(client, request)),
                ThriftApi::Two => Box::new(two::Scans { client, request }),
            };
            let rows = Box::new(BatchedRows::new(source, rest, &self.options, context));
            Ok(Stretch { rows, end: rest.end.clone() })
        }))
    }

    /// Which service the gateway runs.
    pub fn api(&self) -> ThriftApi {
        self.api
    }

    /// Whether an editor can write such a cell. Thrift1 cannot delete a single version, and markers
    /// for whole families are not supported.
    pub fn can_write(&self, kind: CellKind) -> bool {
        matches!(kind, CellKind::Put | CellKind::DeleteColumn)
            || (kind, self.api) == (CellKind::Delete, ThriftApi::Two)
    }

    /// Opens a connection for changing the table.
    pub fn editor<'a>(&'a self, context: &'a Context) -> Result<ThriftEditor<'a>> {
        Ok(ThriftEditor { table: self, client: connect(&self.options, context)?, context })
    }
}

impl ThriftEditor<'_> {
    /// Puts all visible versions of the row `key` in `row`, which is empty if there is none.
    pub fn read_row(&mut self, key: &[u8], row: &mut Row) -> Result<()> {
        row.start(key);
        let read = match self.table.api {
            ThriftApi::One => self.read_one(key, row),
            ThriftApi::Two => self.read_two(key, row),
        };
        read.map_err(|error| self.table.options.explain(error, self.context))
    }

    /// Writes cells of one row with their own timestamps: the puts, and then the markers. These
    /// are several calls, so others may see a part of them.
    pub fn write(&mut self, cells: &[Cell<'_>]) -> Result<()> {
        if let Some(cell) = cells.iter().find(|cell| !self.table.can_write(cell.kind)) {
            let feature = format!("writing a {:?} marker", cell.kind);
            return Err(Error::unsupported(&self.table.address, feature));
        }
        let (puts, markers): (Vec<&Cell<'_>>, Vec<_>) =
            cells.iter().partition(|it| it.kind == CellKind::Put);
        let written = match self.table.api {
            ThriftApi::One => puts.iter().chain(&markers).try_for_each(|cell| self.write_one(cell)),
            ThriftApi::Two => self.write_two(&puts, &markers),
        };
        written.map_err(|error| self.table.options.explain(error, self.context))
    }

    fn name(&self) -> Vec<u8> {
        self.table.schema.name.to_string().into()
    }

    fn read_one(&mut self, key: &[u8], row: &mut Row) -> thrift::Result<()> {
        let results = self.client.get_row(self.name(), key.to_vec(), BTreeMap::new())?;
        let columns = results.into_iter().filter_map(|result| result.columns).flatten();
        let columns: Vec<_> = columns.collect();
        for family in &self.table.schema.families {
            let prefix = format!("{}:", family.name);
            for (name, newest) in &columns {
                let Some(qualifier) = name.strip_prefix(prefix.as_bytes()) else { continue };
                let versions = match family.max_versions() {
                    ..=1 => vec![newest.clone()],
                    most => {
                        let (table, key) = (self.name(), key.to_vec());
                        self.client.get_ver(table, key, name.clone(), most, BTreeMap::new())?
                    }
                };
                for cell in versions {
                    let value = cell.value.unwrap_or_default();
                    let timestamp = cell.timestamp.unwrap_or_default();
                    row.push(&put(family.name.as_bytes(), qualifier, timestamp, &value));
                }
            }
        }
        Ok(())
    }

    fn read_two(&mut self, key: &[u8], row: &mut Row) -> thrift::Result<()> {
        let all_versions = (5, Value::Integer(i32::MAX.into()));
        let get = Value::Struct(vec![(1, Value::bytes_of(key)), all_versions]);
        let arguments = [Value::Bytes(self.name()), get];
        let result = two::call(&mut self.client, "get", arguments, Value::read)?;
        for cell in result.field(2)?.items()? {
            let [family, qualifier, value] = [1, 2, 3].map(|id| cell.field(id)?.bytes());
            row.push(&put(family?, qualifier?, cell.field(4)?.integer()?, value?));
        }
        Ok(())
    }

    fn write_one(&mut self, cell: &Cell<'_>) -> thrift::Result<()> {
        let (table, row) = (self.name(), cell.row.to_vec());
        let column = [cell.family, cell.qualifier].join(&b':');
        if cell.kind != CellKind::Put {
            return self.client.delete_all_ts(table, row, column, cell.timestamp, BTreeMap::new());
        }
        let put = vec![Mutation::new(false, column, cell.value.to_vec(), true)];
        self.client.mutate_row_ts(table, row, put, cell.timestamp, BTreeMap::new())
    }

    fn write_two(&mut self, puts: &[&Cell<'_>], markers: &[&Cell<'_>]) -> thrift::Result<()> {
        use Field::{Bytes, Int, Long, Structs};
        if let Some(first) = puts.first() {
            let values = puts.iter().map(|cell| {
                let (family, qualifier) = (Bytes(cell.family), Bytes(cell.qualifier));
                vec![(1, family), (2, qualifier), (3, Bytes(cell.value)), (4, Long(cell.timestamp))]
            });
            self.call("put", vec![(1, Bytes(first.row)), (2, Structs(values.collect()))])?;
        }
        for (kind, delete_type) in [(CellKind::Delete, 0), (CellKind::DeleteColumn, 1)] {
            let columns = markers.iter().filter(|cell| cell.kind == kind).map(|cell| {
                vec![(1, Bytes(cell.family)), (2, Bytes(cell.qualifier)), (3, Long(cell.timestamp))]
            });
            let columns: Vec<_> = columns.collect();
            // A delete without columns would remove the whole row.
            if !columns.is_empty() {
                let row = Bytes(markers[0].row);
                let delete = vec![(1, row), (2, Structs(columns)), (4, Int(delete_type))];
                self.call("deleteSingle", delete)?;
            }
        }
        Ok(())
    }

    /// Calls a method of Thrift2 that takes the table and a struct, and returns nothing.
    fn call(&mut self, method: &str, argument: Fields<'_>) -> thrift::Result<()> {
        let (table, sequence) = (self.name(), self.client.increment_sequence_number());
        let output = self.client.o_prot_mut();
        output.write_message_begin(&TMessageIdentifier::new(
            method,
            TMessageType::Call,
            sequence,
        ))?;
        write_struct(&vec![(1, Field::Bytes(&table)), (2, Field::Struct(argument))], output)?;
        output.write_message_end()?;
        output.flush()?;

        let input = self.client.i_prot_mut();
        let reply = input.read_message_begin()?;
        verify_expected_sequence_number(sequence, reply.sequence_number)?;
        if reply.message_type == TMessageType::Exception {
            return Err(thrift::Error::read_application_error_from_in_protocol(input)?.into());
        }
        input.read_struct_begin()?;
        match input.read_field_begin()?.field_type {
            TType::Stop => input.read_struct_end(),
            TType::Struct => Err(IOError::read_from_in_protocol(input)?.into()),
            _ => Err(garbage("a result where there is none")),
        }
    }
}

fn put<'a>(family: &'a [u8], qualifier: &'a [u8], timestamp: i64, value: &'a [u8]) -> Cell<'a> {
    Cell { row: &[], family, qualifier, timestamp, kind: CellKind::Put, value, tags: &[] }
}

fn write_struct(fields: &Fields<'_>, output: &mut dyn TOutputProtocol) -> thrift::Result<()> {
    output.write_struct_begin(&TStructIdentifier::new(""))?;
    for (id, field) in fields {
        let field_type = match field {
            Field::Bytes(_) => TType::String,
            Field::Int(_) => TType::I32,
            Field::Long(_) => TType::I64,
            Field::Struct(_) => TType::Struct,
            Field::Structs(_) => TType::List,
        };
        output.write_field_begin(&TFieldIdentifier { name: None, field_type, id: Some(*id) })?;
        match field {
            Field::Bytes(bytes) => output.write_bytes(bytes)?,
            Field::Int(number) => output.write_i32(*number)?,
            Field::Long(number) => output.write_i64(*number)?,
            Field::Struct(fields) => write_struct(fields, output)?,
            Field::Structs(items) => {
                output
                    .write_list_begin(&TListIdentifier::new(TType::Struct, items.len() as i32))?;
                items.iter().try_for_each(|item| write_struct(item, output))?;
                output.write_list_end()?;
            }
        }
        output.write_field_end()?;
    }
    output.write_field_stop()?;
    output.write_struct_end()
}
