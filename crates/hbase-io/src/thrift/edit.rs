//! Reading and writing single rows through a gateway.

use std::collections::BTreeMap;

use hbase_thrift::hbase::{Mutation, THbaseSyncClient};
use howdah_core::Context;

use super::channel::Client;
use super::value::Value;
use super::{ThriftApi, ThriftScanner, connect, two};
use crate::{Cell, CellKind, Error, Result, Row};

/// Reads and writes single rows of a live table on one connection. Nothing is tried twice, and
/// after an error it must not be used again.
pub struct ThriftEditor<'a> {
    table: &'a ThriftScanner,
    client: Client,
    context: &'a Context,
}

impl ThriftScanner {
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
        let all_versions = (5, Value::Int(i32::MAX));
        let get = Value::Struct(vec![(1, Value::bytes_of(key)), all_versions]);
        let arguments = [Value::Bytes(self.name()), get];
        two::add_cells(&two::call(&mut self.client, "get", arguments, Value::read)?, row)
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
        use Value::{Int, List, Long};
        if let Some(first) = puts.first() {
            let values = puts.iter().map(|cell| {
                let parts = [cell.family, cell.qualifier, cell.value].map(Value::bytes_of);
                Value::struct_of(parts.into_iter().chain([Long(cell.timestamp)]))
            });
            let put = Value::struct_of([Value::bytes_of(first.row), List(values.collect())]);
            self.call("put", put)?;
        }
        for (kind, delete_type) in [(CellKind::Delete, 0), (CellKind::DeleteColumn, 1)] {
            let columns = markers.iter().filter(|cell| cell.kind == kind).map(|cell| {
                let [family, qualifier] = [cell.family, cell.qualifier].map(Value::bytes_of);
                Value::struct_of([family, qualifier, Long(cell.timestamp)])
            });
            let columns: Vec<_> = columns.collect();
            // A delete without columns would remove the whole row.
            if !columns.is_empty() {
                let row = Value::bytes_of(markers[0].row);
                let delete = vec![(1, row), (2, List(columns)), (4, Int(delete_type))];
                self.call("deleteSingle", Value::Struct(delete))?;
            }
        }
        Ok(())
    }

    fn call(&mut self, method: &str, argument: Value) -> thrift::Result<()> {
        let arguments = [Value::Bytes(self.name()), argument];
        two::call_void(&mut self.client, method, arguments)
    }
}

fn put<'a>(family: &'a [u8], qualifier: &'a [u8], timestamp: i64, value: &'a [u8]) -> Cell<'a> {
    Cell { row: &[], family, qualifier, timestamp, kind: CellKind::Put, value, tags: &[] }
}
