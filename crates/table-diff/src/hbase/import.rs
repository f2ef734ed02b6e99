//! Applying a repair to a live table through Thrift: check every record, then for each row look,
//! write, and read back.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use hbase_io::{Cell, CellKind, KeyRange, Row, Scan, Scanner, ThriftEditor, ThriftScanner};
use howdah_core::{Context, Unit};

use super::cells::{describe, is_selected, unpack};
use super::mend::marker;
use super::record::{RowRecord, hash};
use super::table::Store;
use super::{CellLayout, CellView, HBaseTable};
use crate::fields::Selection;
use crate::{Doubt, Error, ImportOptions, ImportSummary, Repair, Result, Table};

const ROWS_PER_CONNECTION: usize = 256;

/// Each round removes versions that the deletes of the last one uncovered.
const MOST_ROUNDS: usize = 1000;

/// A row's cells in HBase's order, each with the hash of its value.
type Versions<'a> = BTreeMap<Version<'a>, [u8; 16]>;
type Version<'a> = (&'a [u8], &'a [u8], Reverse<i64>);

struct Importer<'a> {
    gateway: &'a ThriftScanner,
    layout: CellLayout,
    view: &'a CellView,
    selection: Selection,
    is_dry_run: bool,
}

/// What is known of one row from its record.
struct Change<'a> {
    cells: &'a [Cell<'a>],
    before: Versions<'a>,
    after: Versions<'a>,
    layout: &'a CellLayout,
}

/// Applies a repair or an export to a table that was opened with [`HBaseTable::connect`].
///
/// What the table or its gateway cannot take is refused before any write. HBase cannot check and
/// change a row in one step, so a write that races with the repair of its row can be missed.
/// After an error, the same repair can be applied again.
///
/// # Errors
///
/// [`Error::NeedsForce`] if the repair looks like a mistake, and [`Error::CannotApply`] if the
/// table cannot hold a row. If the gateway fails, some rows may be written already.
pub fn import_cells(
    repair: &Repair,
    table: &HBaseTable,
    options: &ImportOptions,
    context: &Context,
) -> Result<ImportSummary> {
    let refuse = |what| Error::Unsupported { table: table.name(), what };
    let Store::Gateway(gateway) = &table.store else {
        return Err(refuse("except through Thrift, repairs of HBase tables"));
    };
    let made = repair.cells().ok_or_else(|| refuse("in HBase tables, repairs of documents"))?;
    let is_same_table = made.stands_for == Some(gateway.schema().name.to_string());
    options.refuse_doubtful(repair, &table.name(), is_same_table)?;
    let importer = Importer {
        gateway,
        layout: table.metadata()?.and_then(|metadata| metadata.cells).unwrap_or_default(),
        view: &made.view,
        selection: repair.selection(),
        is_dry_run: options.dry_run,
    };

    let (mut rows, mut has_puts) = (0, false);
    repair.for_each_part(context, |records| {
        records.iter().try_for_each(|(key, value)| {
            let record = RowRecord::read(key, value)?;
            rows += 1;
            has_puts |= record.cells.iter().any(|cell| cell.kind == CellKind::Put);
            importer.check(&record).map_err(|reason| Error::CannotApply {
                table: table.name(),
                key: describe(record.row),
                reason,
            })
        })
    })?;
    let empties_table = rows > 0 && !has_puts && importer.would_empty(repair, context)?;
    options.refuse_if(empties_table, || Doubt::WouldEmpty(table.name()))?;

    context.begin("repairing rows", Some(rows), Unit::Items);
    let mut summary = ImportSummary::default();
    repair.for_each_part(context, |records| {
        let parts = context.map(records.chunks(ROWS_PER_CONNECTION), |records| {
            let (mut editor, mut part) = (gateway.editor(context)?, ImportSummary::default());
            for (key, value) in records {
                importer.apply(&RowRecord::read(key, value)?, &mut editor, &mut part)?;
                context.advance(1)?;
            }
            Ok::<_, Error>(part)
        })?;
        parts.into_iter().for_each(|part| summary += part);
        Ok(())
    })?;
    Ok(summary)
}

impl Importer<'_> {
    fn check(&self, record: &RowRecord<'_>) -> Result<(), String> {
        for cell in &record.cells {
            let family = self.gateway.schema().family(&String::from_utf8_lossy(cell.family));
            family.map_err(|absent| absent.to_string())?;
            if !self.gateway.can_write(cell.kind) {
                let reason =
                    "Thrift1 cannot delete a single version; use Thrift2 or HBase's Import";
                return Err(reason.to_owned());
            }
        }
        Ok(())
    }

    /// Whether the markers hide every cell of the table. The scan ends at the first that stays.
    fn would_empty(&self, repair: &Repair, context: &Context) -> Result<bool> {
        let (mut editor, mut row) = (self.gateway.editor(context)?, Row::new());
        let mut doomed = HashSet::new();
        repair.for_each_part(context, |records| {
            records.iter().try_for_each(|(key, value)| {
                let record = RowRecord::read(key, value)?;
                editor.read_row(record.row, &mut row)?;
                if !row.is_empty() && row.cells().all(|it| is_hidden(version(&it), &record.cells)) {
                    doomed.insert(record.row.to_vec());
                }
                Ok(())
            })
        })?;
        let scan = Scan::new();
        let mut rows = self.gateway.rows(&scan, &KeyRange::default(), context)?;
        while rows.read_row(&mut row)? {
            if !doomed.contains(row.key()) {
                return Ok(false);
            }
        }
        Ok(!doomed.is_empty())
    }

    fn apply(
        &self,
        record: &RowRecord<'_>,
        editor: &mut ThriftEditor<'_>,
        summary: &mut ImportSummary,
    ) -> Result<()> {
        let (change, mut row) = (Change::new(record, &self.layout)?, Row::new());
        editor.read_row(record.row, &mut row)?;
        let now = self.versions(&row);
        if now == change.after {
            summary.already_applied += 1;
        } else if !change.can_go_on_from(&now) {
            summary.skipped.push(describe(record.row));
        } else if !self.is_dry_run && !self.write(record.row, &change, editor)? {
            summary.failed.push(describe(record.row));
        } else if change.before.is_empty() {
            summary.inserted += 1;
        } else if change.after.is_empty() {
            summary.deleted += 1;
        } else {
            summary.updated += 1;
        }
        Ok(())
    }

    /// Says whether the row reads back as it should.
    fn write(
        &self,
        key: &[u8],
        change: &Change<'_>,
        editor: &mut ThriftEditor<'_>,
    ) -> Result<bool> {
        editor.write(change.cells)?;
        let mut row = Row::new();
        for _ in 0..MOST_ROUNDS {
            editor.read_row(key, &mut row)?;
            let now = self.versions(&row);
            let is_uncovered = |cell: &Cell<'_>| {
                now.contains_key(&version(cell)) && change.has_uncovered(version(cell), &now)
            };
            let uncovered = row.cells().filter(is_uncovered);
            let markers: Vec<_> = uncovered.map(|cell| marker(&cell, CellKind::Delete)).collect();
            if markers.is_empty() {
                return Ok(now == change.after);
            }
            editor.write(&markers)?;
        }
        Ok(false)
    }

    /// Those cells of a row that the comparison would have looked at.
    fn versions<'a>(&self, row: &'a Row) -> Versions<'a> {
        let cells = row.cells().filter(|cell| self.view.has_time(cell.timestamp));
        let cells = cells.filter(|cell| is_selected(cell, &self.selection));
        cells.map(|cell| (version(&cell), hash(cell.value))).collect()
    }
}

impl<'a> Change<'a> {
    fn new(record: &'a RowRecord<'a>, layout: &'a CellLayout) -> Result<Self> {
        let (_, before) = record.before.map(unpack).transpose()?.unwrap_or_default();
        let hashed = |cell: &Cell<'a>| (version(cell), cell.value.try_into().unwrap_or_default());
        let before: Versions<'a> = before.iter().map(hashed).collect();
        let mut after = before.clone();
        after.retain(|&version, _| !is_hidden(version, &record.cells));
        let puts = record.cells.iter().filter(|cell| cell.kind == CellKind::Put);
        after.extend(puts.map(|cell| (version(cell), hash(cell.value))));
        let (mut column, mut count) = (None, 0);
        after.retain(|&(family, qualifier, _), _| {
            let is_same = column.replace((family, qualifier)) == Some((family, qualifier));
            count = if is_same { count + 1 } else { 1 };
            count <= layout.versions_in(family)
        });
        Ok(Self { cells: &record.cells, before, after, layout })
    }

    /// Whether the row is as it was compared, or as an interrupted run would have left it.
    fn can_go_on_from(&self, now: &Versions<'_>) -> bool {
        let is_put = |at: Version<'_>, value| {
            let mut puts = in_column(self.cells, at).filter(|cell| cell.kind == CellKind::Put);
            puts.any(|cell| version(cell) == at && hash(cell.value) == value)
        };
        let is_explained = |(&at, &value): (&Version<'_>, &[u8; 16])| {
            self.before.get(&at) == Some(&value) || is_put(at, value) || self.has_uncovered(at, now)
        };
        let may_be_gone = |at: &Version<'_>| !self.after.contains_key(at);
        now.iter().all(is_explained)
            && self.before.keys().all(|at| now.contains_key(at) || may_be_gone(at))
    }

    /// Whether this is a version beyond the family's limit, which a compaction had not yet dropped
    /// and which shows now that we have deleted a newer one.
    fn has_uncovered(&self, at: Version<'_>, now: &Versions<'_>) -> bool {
        let (family, qualifier, _) = at;
        let newer = self.before.range((family, qualifier, Reverse(i64::MAX))..at).count();
        let mut markers = in_column(self.cells, at).filter(|cell| cell.kind == CellKind::Delete);
        newer >= self.layout.versions_in(family)
            && !self.after.contains_key(&at)
            && markers.any(|cell| !now.contains_key(&version(cell)))
    }
}

fn version<'a>(cell: &Cell<'a>) -> Version<'a> {
    (cell.family, cell.qualifier, Reverse(cell.timestamp))
}

/// Of a record's `cells`, which are in order, those in the column of a version.
fn in_column<'a>(cells: &'a [Cell<'a>], at: Version<'_>) -> std::slice::Iter<'a, Cell<'a>> {
    let start = cells.partition_point(|cell| (cell.family, cell.qualifier) < (at.0, at.1));
    let end = cells.partition_point(|cell| (cell.family, cell.qualifier) <= (at.0, at.1));
    cells[start..end.max(start)].iter()
}

fn is_hidden(at: Version<'_>, cells: &[Cell<'_>]) -> bool {
    let Reverse(timestamp) = at.2;
    in_column(cells, at).any(|cell| match cell.kind {
        CellKind::Delete => timestamp == cell.timestamp,
        CellKind::DeleteColumn => timestamp <= cell.timestamp,
        _ => false,
    })
}
