//! Scanning a table from its files, with no server.

mod compaction;
mod layout;
mod merge;
mod region;
mod snapshot;
mod store;
mod tracker;
mod visibility;

use std::sync::{Arc, Mutex};

use howdah_core::{Context, lock};

use crate::resume::{Resuming, Stretch, retrying};
use crate::{
    Error, FamilySchema, HFile, KeyRange, Origin, Result, Root, Rows, Scan, Scanner, TableName,
    TableSchema,
};
use layout::Layout;
use merge::MergedRows;
use region::{Cover, Region};
pub use snapshot::Snapshot;
use store::{Store, StorePlace};

/// With this many splits for each thread, threads end at about the same time.
const SPLITS_PER_THREAD: usize = 4;

/// A smaller part of a file is not worth opening the region's files again.
const LEAST_SPLIT_SIZE: u64 = 4 << 20;

/// Reads a table or snapshot from the files under a [`Root`], as a region server would.
///
/// A table's files lack the edits that are not flushed yet. HBase may be running: a scan follows
/// compactions, splits and merges, and sees each region as it was at some moment of the scan.
#[derive(Debug)]
pub struct FileScanner {
    root: Root,
    source: Source,
    layout: Mutex<Arc<Layout>>,
}

#[derive(Debug)]
enum Source {
    Table(TableSchema),
    Snapshot(Snapshot),
}

impl FileScanner {
    /// Reads the schema of `table`.
    pub fn table(root: &Root, table: &TableName) -> Result<Self> {
        let source = Source::Table(root.read_schema(table)?);
        Ok(Self { root: root.clone(), source, layout: Mutex::default() })
    }

    /// Checks that the regions of `snapshot` make a whole table.
    pub fn snapshot(root: &Root, snapshot: Snapshot) -> Result<Self> {
        let cover = Cover::choose(snapshot.regions.clone(), &[]);
        if let Some(flaw) = cover.flaw() {
            let manifest = root.snapshots_dir().join(snapshot.name()).join("data.manifest");
            return Err(Error::damaged(manifest, flaw));
        }
        let layout = Mutex::new(Arc::new(Layout::fixed(cover)));
        Ok(Self { root: root.clone(), source: Source::Snapshot(snapshot), layout })
    }

    /// Opens every store file of every family, and shows it to `visit` on one of several threads.
    ///
    /// This takes in the files that a scan passes over, such as those of a split parent or the
    /// inputs of a compaction. A file can be shown more than once.
    pub fn visit_store_files(
        &self,
        context: &Context,
        visit: impl Fn(&HFile) -> Result<()> + Sync,
    ) -> Result<()> {
        let families: Vec<_> = self.schema().families.iter().collect();
        let visit_all = |stores: Vec<Store>| {
            stores.iter().flat_map(|store| &store.files).try_for_each(|file| visit(&file.hfile))
        };
        let layout = retrying(context, || self.current_layout(context))?;
        context.map(&layout.cover.live, |region| {
            let mut rest = region.range.clone();
            loop {
                let (found, stores) =
                    retrying(context, || self.open_at(&rest.start, &families, context))?;
                visit_all(stores)?;
                rest.start = found.range.end;
                if rest.start.is_empty() || rest.is_empty() {
                    return Ok::<_, Error>(());
                }
            }
        })?;
        let retired = layout.cover.retired.iter().map(|region| &region.name);
        let others = retired.chain(&layout.undescribed).flat_map(|name| {
            families.iter().map(move |family| (name, std::slice::from_ref(family)))
        });
        let visited = context.map(others, |(name, family)| {
            match retrying(context, || self.open_stores(name, family)) {
                // HBase is free to remove these.
                Err(error) if error.is_absent_path() => Ok(()),
                stores => visit_all(stores?),
            }
        });
        visited.map(drop)
    }

    fn current_layout(&self, context: &Context) -> Result<Arc<Layout>> {
        let known = Arc::clone(&lock(&self.layout));
        let Source::Table(schema) = &self.source else { return Ok(known) };
        let Some(fresh) = known.refresh(&self.root, schema, context)? else { return Ok(known) };
        let fresh = Arc::new(fresh);
        *lock(&self.layout) = Arc::clone(&fresh);
        Ok(fresh)
    }

    /// Opens the stores of the region that holds `row`.
    fn open_at(
        &self,
        row: &[u8],
        families: &[&FamilySchema],
        context: &Context,
    ) -> Result<(Region, Vec<Store>)> {
        let mut region = self.current_layout(context)?.cover.region_of(row).clone();
        loop {
            let stores = self.open_stores(&region.name, families);
            // A region that was split or merged meanwhile may have lost files before it was listed.
            match self.current_layout(context)?.cover.region_of(row) {
                same if *same == region => return Ok((region, stores?)),
                successor => region = successor.clone(),
            }
        }
    }

    fn open_stores(&self, region: &str, families: &[&FamilySchema]) -> Result<Vec<Store>> {
        let open = |&family| {
            let place = StorePlace { root: &self.root, table: &self.schema().name, region, family };
            match &self.source {
                Source::Table(schema) => {
                    let entries = tracker::list_store(place, schema)?;
                    Store::open(place, &entries, || compaction::read_latecomers(place, &entries))
                }
                Source::Snapshot(snapshot) => {
                    Store::open(place, snapshot.entries(region, &family.name), || Ok(Vec::new()))
                }
            }
        };
        families.iter().map(open).collect()
    }

    /// Cuts a region into at most `parts` by the index of its largest file.
    fn divide(&self, region: &Region, parts: usize, families: &[&FamilySchema]) -> Vec<KeyRange> {
        // Whatever keeps the files from opening is reported when the region is read.
        let stores = self.open_stores(&region.name, families).unwrap_or_default();
        let files = || stores.iter().flat_map(Store::live_files).map(|file| &file.hfile);
        let worthwhile = (files().map(HFile::size).sum::<u64>() / LEAST_SPLIT_SIZE) as usize;
        let largest = files().max_by_key(|file| file.size()).into_iter();
        region.range.cut_at(largest.flat_map(|file| file.dividing_rows(parts.min(worthwhile))))
    }
}

impl Scanner for FileScanner {
    fn schema(&self) -> &TableSchema {
        match &self.source {
            Source::Table(schema) => schema,
            Source::Snapshot(snapshot) => &snapshot.schema,
        }
    }

    fn origin(&self) -> Origin<'_> {
        match &self.source {
            Source::Table(_) => Origin::Files,
            Source::Snapshot(snapshot) => Origin::Snapshot(snapshot.name()),
        }
    }

    fn plan(&self, scan: &Scan, context: &Context) -> Result<Vec<KeyRange>> {
        let families = scan.families(self.schema())?;
        let layout = retrying(context, || self.current_layout(context))?;
        let regions = &layout.cover.live;
        let parts = (context.threads() * SPLITS_PER_THREAD).div_ceil(regions.len());
        if context.threads() == 1 || parts == 1 {
            return Ok(regions.iter().map(|region| region.range.clone()).collect());
        }
        let divide = |region| Ok::<_, Error>(self.divide(region, parts, &families));
        Ok(context.map(regions, divide)?.concat())
    }

    fn rows<'a>(
        &'a self,
        scan: &'a Scan,
        range: &KeyRange,
        context: &'a Context,
    ) -> Result<Box<dyn Rows + 'a>> {
        let families = scan.families(self.schema())?;
        Ok(Box::new(Resuming::new(range, context, move |rest: &KeyRange| {
            let (region, stores) = self.open_at(&rest.start, &families, context)?;
            let range = rest.intersect(&region.range);
            let rows = Box::new(MergedRows::new(&stores, scan, &range, context)?);
            Ok(Stretch { rows, end: range.end })
        })))
    }
}
