use hbase_io::{Area, FileScanner, Root, Row, Rows, Scanner, Snapshot, TableName};
#[cfg(feature = "thrift")]
use hbase_io::{Origin, ThriftApi, ThriftOptions, ThriftScanner};
use howdah_core::{Context, Location};

use super::cells::Filler;
use super::{CellLayout, CellView, settings};
use crate::{Batch, Error, Metadata, Result, Scan, Split, Table};

/// An HBase table: live behind a Thrift gateway, in a snapshot, or in the files of a root at rest.
///
/// A row is a document with its row key as `_id`, and a field for each family with one for each
/// qualifier. Its repairs are files that HBase's `Import` applies.
///
/// ```no_run
/// use table_diff::{CompareOptions, Context, HBaseTable, Location, Root, compare};
///
/// let (root, context) = (Root::open(&Location::local("/backup/hbase"))?, Context::new());
/// let open = |snapshot| HBaseTable::snapshot(&root, snapshot, &context);
/// let summary = compare(&open("monday")?, &open("tuesday")?, &CompareOptions::new(), &context)?;
/// println!("{} rows have changed", summary.changed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct HBaseTable {
    name: String,
    pub(super) store: Store,
    view: CellView,
    scan: hbase_io::Scan,
    context: Context,
}

#[derive(Debug)]
pub(super) enum Store {
    Files(Box<FileScanner>),
    #[cfg(feature = "thrift")]
    Gateway(Box<ThriftScanner>),
}

struct RangeScan<'a> {
    table: &'a HBaseTable,
    rows: Option<Box<dyn Rows + 'a>>,
    row: Row,
}

impl HBaseTable {
    /// The live table behind a Thrift1 or Thrift2 gateway.
    ///
    /// # Errors
    ///
    /// [`Error::HBase`] if the gateway cannot be reached, refuses the caller or has no such table.
    #[cfg(feature = "thrift")]
    pub fn connect(table: &TableName, gateway: ThriftOptions, context: &Context) -> Result<Self> {
        let scanner = ThriftScanner::connect(table, gateway, context)?;
        let address = if let Origin::Gateway(address) = scanner.origin() { address } else { "" };
        let name = format!("hbase+thrift://{address}/{table}");
        Ok(Self::new(name, Store::Gateway(scanner.into()), context))
    }

    /// The snapshot called `name`, read from its files.
    ///
    /// # Errors
    ///
    /// If the snapshot is absent or damaged.
    pub fn snapshot(root: &Root, name: &str, context: &Context) -> Result<Self> {
        let scanner = FileScanner::snapshot(root, Snapshot::read(root, name)?)?;
        let name = format!("hbase+snapshot://{name}?root={}", root.location());
        Ok(Self::new(name, Store::Files(scanner.into()), context))
    }

    /// The files of a table.
    ///
    /// # Errors
    ///
    /// If the table is absent or damaged, or the root does not show that every edit is in its
    /// files.
    pub fn files(root: &Root, table: &TableName, context: &Context) -> Result<Self> {
        let scanner = FileScanner::table(root, table)?;
        let name = format!("hbase+files://{table}?root={}", root.location());
        if let Some(sign) = sign_of_unflushed_edits(root, table, context)? {
            let reason = format!("its files may lack unflushed edits, as {sign}; read a snapshot");
            return Err(Error::bad_input(name, reason));
        }
        Ok(Self::new(name, Store::Files(scanner.into()), context))
    }

    /// Looks only at these cells.
    #[must_use]
    pub fn with_view(self, view: CellView) -> Self {
        Self { view, ..self }
    }

    /// Judges TTLs in files at this moment, and not when the table was opened. Give both sides the
    /// same one, or a cell that expires between the two is a difference.
    #[must_use]
    pub fn with_now(self, now: std::time::SystemTime) -> Self {
        Self { scan: self.scan.with_now(now), ..self }
    }

    fn new(name: String, store: Store, context: &Context) -> Self {
        let (view, scan) = Default::default();
        Self { name, store, view, scan, context: context.clone() }
    }

    fn scanner(&self) -> &dyn Scanner {
        match &self.store {
            Store::Files(scanner) => &**scanner,
            #[cfg(feature = "thrift")]
            Store::Gateway(scanner) => &**scanner,
        }
    }
}

/// A server that stops cleanly flushes, and then moves its logs out of `WALs`.
fn sign_of_unflushed_edits(
    root: &Root,
    table: &TableName,
    context: &Context,
) -> Result<Option<String>> {
    let first_file = |directory: Location| {
        let entries = directory.list_if_exists()?.unwrap_or_default();
        let is_log = |name: &[u8]| !name.starts_with(b".") && !name.ends_with(b".seqid");
        let log = entries.iter().find(|entry| is_log(entry.name.as_encoded_bytes()));
        Ok::<_, Error>(log.map(|entry| format!("{} exists", directory.join(&entry.name))))
    };
    let below = |parent: Location, child: Option<&'static str>| {
        let entries = parent.list()?.into_iter().filter(|entry| entry.status.is_dir());
        let directories = entries.map(|entry| parent.join(entry.name));
        let found =
            context.map(directories, |at| first_file(child.map_or(at.clone(), |it| at.join(it))));
        Ok::<_, Error>(found?.into_iter().flatten().next())
    };
    let logs = root.location().join("WALs");
    if logs.status_if_exists()?.is_none() {
        return Ok(Some(format!("there is no {logs} to show otherwise")));
    }
    let recovered = || below(root.table_dir(Area::Data, table), Some("recovered.edits"));
    below(logs, None)?.map_or_else(recovered, |sign| Ok(Some(sign)))
}

impl Table for HBaseTable {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn plan(&self, context: &Context) -> Result<Vec<Split>> {
        let planned = self.scanner().plan(&self.scan, context)?;
        let ranges = planned.iter().map(|range| range.intersect(&self.view.rows));
        Ok(ranges.filter(|range| !range.is_empty()).map(Split::of_keys).collect())
    }

    fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>> {
        let range = split.keys.as_ref();
        let range = range.ok_or_else(|| Error::bad_input(&self.name, "it has no such split"))?;
        let rows = match &self.store {
            Store::Files(scanner) => scanner.rows(&self.scan, range, &self.context)?,
            #[cfg(feature = "thrift")]
            Store::Gateway(scanner) => scanner.rows_with_values(&self.scan, range, &self.context),
        };
        Ok(Box::new(RangeScan { table: self, rows: Some(rows), row: Row::new() }))
    }

    fn metadata(&self) -> Result<Option<Metadata>> {
        let schema = self.scanner().schema();
        let (is_whole, stands_for) = match &self.store {
            Store::Files(_) => (true, Some(schema.name.to_string())),
            #[cfg(feature = "thrift")]
            Store::Gateway(scanner) => (scanner.api() == ThriftApi::Two, None),
        };
        let layout = CellLayout { view: self.view.clone(), stands_for, ..CellLayout::default() };
        Ok(Some(settings::metadata(schema, is_whole, layout)))
    }
}

impl Scan for RangeScan<'_> {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        let mut filler = Filler::new(batch, &self.table.view)?;
        while let Some(rows) = self.rows.as_mut().filter(|_| filler.has_room()) {
            if !rows.read_row(&mut self.row)? {
                self.rows = None;
            } else if self.row.cells().any(|cell| !cell.tags.is_empty() && cell.is_mob_reference())
            {
                let what = "except through Thrift, MOB values";
                return Err(Error::Unsupported { table: self.table.name(), what });
            } else {
                filler.add(self.row.key(), self.row.cells());
            }
        }
        Ok(())
    }
}
