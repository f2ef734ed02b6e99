//! The comparison, in two stages.
//!
//! [`lanes`] reads the two tables side by side and drops the rows that it finds equal. All others
//! go to hash [`partitions`], which spill. [`join`] then pairs the rows of each partition by key.
//! Hashes only place rows: keys and rows are always compared byte by byte.

mod anchors;
mod cache;
mod cursor;
mod exchange;
mod fields;
mod join;
mod judge;
mod lanes;
mod options;
mod partitions;
mod scope;
mod summary;

use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(feature = "parquet")]
pub(crate) use self::fields::differing_fields;
pub(crate) use cache::prefetch;
use howdah_core::{Context, Unit};
pub(crate) use judge::{Found, Projector};
pub(crate) use lanes::deal;
pub use options::{CompareOptions, Side};
pub use summary::{Difference, Summary};

use self::join::Joiner;
use self::judge::WantedFields;
use self::lanes::Aligner;
use self::partitions::{Partition, Store};
use crate::fields::Selection;
use crate::hbase::CellLayout;
use crate::{Error, FieldPath, MetadataDifference, Result, Table};

/// Compares two tables, and counts their differences.
///
/// ```
/// use table_diff::{CompareOptions, Context, MemoryTable, compare};
///
/// let src = MemoryTable::from_json("src", [r#"{"_id": 1, "a": 1.0}"#, r#"{"_id": 2}"#])?;
/// let dst = MemoryTable::from_json("dst", [r#"{"a": 1, "_id": 1}"#])?;
/// let summary = compare(&src, &dst, &CompareOptions::new(), &Context::new())?;
/// assert_eq!((summary.equal, summary.only_in_src), (1, 1));
/// # Ok::<(), table_diff::Error>(())
/// ```
///
/// # Errors
///
/// If a table cannot be read, or a row has no key. [`Error::DuplicateKey`] if two rows of a table
/// have the same, and [`Error::UnknownField`] if neither table has a field that was named.
pub fn compare(
    src: &dyn Table,
    dst: &dyn Table,
    options: &CompareOptions,
    context: &Context,
) -> Result<Summary> {
    Job::plan([src, dst], options, context)?.work(|_| (), |()| Ok(()))
}

/// As [`compare`], and hands each difference to `visit`.
///
/// The order looks random but depends on neither threads nor memory.
///
/// ```
/// use table_diff::{CompareOptions, Context, Difference, MemoryTable, for_each_difference};
///
/// let src = MemoryTable::from_json("src", [r#"{"_id": 1, "a": {"b": 1, "c": 2}}"#])?;
/// let dst = MemoryTable::from_json("dst", [r#"{"_id": 1, "a": {"b": 1, "c": 3}}"#])?;
/// let mut found = Vec::new();
/// let keep = |difference: Difference| Ok(found.push(difference));
/// for_each_difference(&src, &dst, keep, &CompareOptions::new(), &Context::new())?;
/// assert_eq!(found[0].key, r#"{"_id":1}"#);
/// assert_eq!(found[0].fields[0].to_string(), "a.c");
/// # Ok::<(), table_diff::Error>(())
/// ```
///
/// # Errors
///
/// As there, or the first error of `visit`. An error voids the differences seen so far.
pub fn for_each_difference(
    src: &dyn Table,
    dst: &dyn Table,
    visit: impl FnMut(Difference) -> Result<()> + Send,
    options: &CompareOptions,
    context: &Context,
) -> Result<Summary> {
    Job::plan([src, dst], options, context)?.work(|found| found.to_difference(), visit)
}

/// What all threads of one comparison share. In each pair the source comes first.
pub(crate) struct Job<'a> {
    tables: [&'a dyn Table; 2],
    names: [String; 2],
    options: &'a CompareOptions,
    context: &'a Context,
    pub(crate) selection: Selection,
    wanted: WantedFields,
    metadata: Vec<MetadataDifference>,
    /// Set at the first difference, if that is all that is asked for.
    stopped: AtomicBool,
}

/// What the first stage leaves to the second.
pub(crate) struct Unpaired<'a> {
    store: Store<'a>,
    partitions: Vec<Partition>,
}

impl<'a> Job<'a> {
    pub(crate) fn plan(
        tables: [&'a dyn Table; 2],
        options: &'a CompareOptions,
        context: &'a Context,
    ) -> Result<Self> {
        let both = [tables[0].metadata()?, tables[1].metadata()?];
        CellLayout::of_both(both.each_ref().map(Option::as_ref))?;
        let families: Vec<_> =
            both.iter().flatten().flat_map(|it| it.families().to_vec()).collect();
        let everything = [FieldPath::default()];
        let selection = match &options.columns {
            Some(columns) => Selection::of_columns(
                columns,
                &families,
                options.exclude_embedded_families,
                &options.key,
            ),
            None => Selection::of_columns(&everything, &[], false, &options.key),
        };
        // A family may well be empty.
        let is_family = |path: &&FieldPath| path.names().is_empty() || families.contains(path);
        let columns = options.columns.iter().flatten();
        Ok(Self {
            tables,
            names: tables.map(Table::name),
            options,
            context,
            selection,
            wanted: WantedFields::new(columns.filter(|path| !is_family(path))),
            metadata: match both {
                [Some(src), Some(dst)] if options.compare_metadata => src.differences(&dst),
                _ => Vec::new(),
            },
            stopped: AtomicBool::new(false),
        })
    }

    /// Runs the comparison. `prepare` sees each difference on some thread, and `deliver` gets what
    /// it made of them one at a time, in a fixed order.
    pub(crate) fn work<T: Send>(
        &self,
        prepare: impl Fn(&Found<'_>) -> T + Sync,
        mut deliver: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<Summary> {
        let keep = |prepared: &mut Vec<T>, found: &Found<'_>| {
            prepared.push(prepare(found));
            Ok(())
        };
        let counts = self.pair(self.read()?, keep, |all| all.drain(..).try_for_each(&mut deliver));
        self.conclude(counts?)
    }

    /// The first stage.
    pub(crate) fn read(&self) -> Result<Unpaired<'a>> {
        self.read_into(|size| Store::new(self.context, size))
    }

    /// `store_for` is told the size of both tables.
    fn read_into(&self, store_for: impl FnOnce(u64) -> Store<'a>) -> Result<Unpaired<'a>> {
        if self.ends_at_metadata() {
            return Ok(Unpaired { store: store_for(0), partitions: Vec::new() });
        }
        let (lanes, size) = lanes::plan(self)?;
        let (count, store) = (lanes.len(), store_for(size));
        let aligners =
            self.context.fold(lanes, || Aligner::new(self, &store, count), Aligner::work)?;
        let partitions = store.finish(aligners.into_iter().map(Aligner::into_scatter))?;
        Ok(Unpaired { store, partitions })
    }

    /// The second stage, which counts rows only. `prepare` adds each difference to its thread's
    /// `T`, and `deliver` empties those in a fixed order.
    pub(crate) fn pair<T: Default + Send>(
        &self,
        Unpaired { store, mut partitions }: Unpaired<'_>,
        prepare: impl Fn(&mut T, &Found<'_>) -> Result<()> + Sync,
        mut deliver: impl FnMut(&mut T) -> Result<()> + Send,
    ) -> Result<Summary> {
        let mut summary = Summary::default();
        let encodings = store.encodings();
        let has_all_rows = !self.stopped.swap(false, Ordering::Relaxed);
        let size = partitions.iter().map(|partition| partition.size).sum();
        self.context.begin("pairing rows", Some(size), Unit::Bytes);
        while !partitions.is_empty() && !self.is_stopped() {
            self.context.fold_in_order(
                store.take_fitting(&mut partitions)?,
                || (Joiner::new(self, &encodings, has_all_rows), Summary::default(), T::default()),
                |(joiner, part, prepared), partition| {
                    *part = joiner.work(partition, &mut |found| prepare(prepared, found))?;
                    Ok::<_, Error>(())
                },
                |(_, part, prepared)| {
                    if self.is_stopped() {
                        return Ok(());
                    }
                    summary += part;
                    if self.options.first_exit && !summary.is_equal() {
                        self.stop();
                    }
                    deliver(prepared)
                },
            )?;
        }
        Ok(Summary { stopped_early: self.is_stopped() || self.ends_at_metadata(), ..summary })
    }

    /// Completes the counts of all rows.
    pub(crate) fn conclude(&self, counts: Summary) -> Result<Summary> {
        let summary = Summary { metadata: self.metadata.clone(), ..counts };
        match self.wanted.first_unseen() {
            Some(path) if !summary.stopped_early && summary.rows() > 0 => {
                Err(Error::UnknownField(path.to_string()))
            }
            _ => Ok(summary),
        }
    }

    fn ends_at_metadata(&self) -> bool {
        self.options.first_exit && !self.metadata.is_empty()
    }

    fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}
