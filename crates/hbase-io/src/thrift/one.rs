//! Thrift1, the service `Hbase`, through the `hbase-thrift` crate.

use std::collections::BTreeMap;

use hbase_thrift::hbase::{TCell, TColumn, THbaseSyncClient, TRowResult, TScan};
use thrift::Result;

use super::batch::{Batch, Fetch, Request};
use super::channel::Client;
use super::input::garbage;
use crate::error::Malformed;
use crate::{Cell, CellKind, FamilySchema, KeyRange, Row, TableName, TableSchema};

/// Makes a region server answer for a lost MOB file at once, with an empty value.
const EMPTY_ON_MISS: &[u8] = b"empty.value.on.mobcell.miss";

pub(super) fn fetch_schema(client: &mut Client, table: &TableName) -> Result<TableSchema> {
    let descriptors = client.get_column_descriptors(table.to_string().into())?;
    let families = descriptors.iter().map(|(name, descriptor)| {
        let numbers = [("VERSIONS", descriptor.max_versions), ("TTL", descriptor.time_to_live)];
        let settings =
            numbers.into_iter().filter_map(|(key, number)| Some((key.into(), number?.to_string())));
        FamilySchema::new(String::from_utf8_lossy(name).trim_end_matches(':'), settings.collect())
    });
    let families = families.collect::<std::result::Result<_, Malformed>>();
    let schema =
        families.and_then(|families| TableSchema::new(table.clone(), BTreeMap::new(), families));
    schema.map_err(|why| garbage(&why.to_string()))
}

pub(super) fn fetch_start_keys(client: &mut Client, table: &TableName) -> Result<Vec<Vec<u8>>> {
    let regions = client.get_table_regions(table.to_string().into())?;
    Ok(regions.into_iter().filter_map(|region| region.start_key).collect())
}

/// Whether a cell that came from a scan for MOB references is really just the column's value.
///
/// Thrift1 cannot describe a family as MOB, and any other family ignores the scan's attributes.
pub(super) fn is_plain_value(client: &mut Client, table: &[u8], cell: &Cell<'_>) -> Result<bool> {
    let attributes = BTreeMap::from([(EMPTY_ON_MISS.to_vec(), vec![1])]);
    let (column, before) =
        ([cell.family, cell.qualifier].join(&b':'), cell.timestamp.saturating_add(1));
    match client.get_ver_ts(table.to_vec(), cell.row.to_vec(), column, before, 1, attributes) {
        Ok(read) => Ok(read.first().and_then(|read| read.value.as_deref()) == Some(cell.value)),
        // What the scan could read, a get fails on only by going to a MOB file.
        Err(thrift::Error::User(_)) => Ok(false),
        Err(other) => Err(other),
    }
}

/// A scanner that the gateway keeps. After any error it must not be used again.
pub(super) struct OpenScanner {
    client: Client,
    request: Request,
    id: Option<i32>,
}

impl OpenScanner {
    pub(super) fn new(client: Client, request: Request) -> Self {
        Self { client, request, id: None }
    }

    fn open(&mut self, range: &KeyRange, caching: i32) -> Result<i32> {
        let Request { table, families, attributes, .. } = &self.request;
        let columns: Vec<_> =
            families.iter().map(|family| family.name.clone().into_bytes()).collect();
        let (start, end) = (range.start.clone(), range.end.clone());
        let (sort_columns, cache_blocks) = (true, false);
        let scan = TScan::new(
            start,
            end,
            None,
            columns,
            caching,
            None,
            None,
            sort_columns,
            None,
            cache_blocks,
        );
        self.client.scanner_open_with_scan(table.clone(), scan, attributes.clone())
    }

    fn fill(&mut self, row: &mut Row, result: TRowResult) -> Result<()> {
        let mut rest = &result.sorted_columns.ok_or_else(|| garbage("a row without columns"))?[..];
        for family in &self.request.families {
            let count =
                rest.iter().take_while(|column| qualifier_in(family, column).is_some()).count();
            let columns = rest.split_off(..count).unwrap_or_default();
            // A scan has only the first version of each column.
            let older = match family.max_versions() {
                ..=1 => Vec::new(),
                _ => fetch_versions(&mut self.client, &self.request, family, row.key(), columns)?,
            };
            for (position, column) in columns.iter().enumerate() {
                let versions = older.get(position).map_or(column.cell.as_slice(), Vec::as_slice);
                for TCell { value, timestamp } in versions {
                    row.push(&Cell {
                        row: &[],
                        family: family.name.as_bytes(),
                        qualifier: qualifier_in(family, column).unwrap_or_default(),
                        timestamp: timestamp.unwrap_or_default(),
                        kind: CellKind::Put,
                        value: value.as_deref().unwrap_or_default(),
                        tags: &[],
                    });
                }
            }
        }
        if rest.is_empty() { Ok(()) } else { Err(garbage("a column that was not asked for")) }
    }
}

fn qualifier_in<'a>(family: &FamilySchema, column: &'a TColumn) -> Option<&'a [u8]> {
    column.column_name.as_ref()?.strip_prefix(family.name.as_bytes())?.strip_prefix(b":")
}

/// All versions of each of a family's `columns` in `row`, which takes a call for each.
fn fetch_versions(
    client: &mut Client,
    request: &Request,
    family: &FamilySchema,
    row: &[u8],
    columns: &[TColumn],
) -> Result<Vec<Vec<TCell>>> {
    let mut get = |name: &[u8]| {
        let (table, attributes) = (request.table.clone(), request.attributes.clone());
        client.get_ver(table, row.to_vec(), name.to_vec(), family.max_versions(), attributes)
    };
    let names = columns.iter().map(|column| column.column_name.as_deref().unwrap_or_default());
    let mut versions = names.map(&mut get).collect::<Result<Vec<_>>>()?;
    if family.time_to_live().is_some() && versions.iter().any(|column| column.len() > 1) {
        drop_expired(&mut versions, get(family.name.as_bytes())?);
    }
    Ok(versions)
}

/// Under `MIN_VERSIONS`, HBase can give a get for one column an expired version that a scan lacks.
/// A get for the whole family has just the `visible` ones, but does not say whose they are.
fn drop_expired(columns: &mut [Vec<TCell>], visible: Vec<TCell>) {
    let mut unmatched = BTreeMap::<TCell, isize>::new();
    visible.into_iter().for_each(|cell| *unmatched.entry(cell).or_default() += 1);
    columns.iter().flatten().for_each(|cell| *unmatched.entry(cell.clone()).or_default() -= 1);
    for column in columns.iter_mut().filter(|column| column.len() > 1) {
        let count = column.last().and_then(|oldest| unmatched.get_mut(oldest));
        if let Some(count @ ..0) = count {
            *count += 1;
            column.pop();
        }
    }
}

impl Fetch for OpenScanner {
    fn fetch(&mut self, rest: &KeyRange, count: i32, batch: &mut Batch) -> Result<bool> {
        let id = match self.id.take() {
            Some(id) => id,
            None => self.open(rest, Batch::MOST_ROWS)?,
        };
        let results = self.client.scanner_get_list(id, count)?;
        let has_rows = !results.is_empty();
        for result in results {
            self.fill(batch.start_row(result.row.as_deref().unwrap_or_default()), result)?;
        }
        self.id = Some(id);
        Ok(has_rows)
    }
}

impl Drop for OpenScanner {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            // The gateway expires a scanner that this fails to close.
            self.client.scanner_close(id).ok();
        }
    }
}
