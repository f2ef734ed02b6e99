//! The partial result: the number and time of every record, packed into about two bytes.
//!
//! Files hold random slices of a counter's numbers, so nothing can be judged until all are read.
//! Keeping every record makes a merge a mere joining of lists, and leaves the exact times on
//! either side of each gap.

mod log;
mod page;
mod saved;
mod shards;
mod sorted;
mod sources;

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use howdah_core::{Context, SpillFile, Unit};

pub(crate) use log::CounterLog;
pub(crate) use shards::CounterKey;
pub(crate) use sorted::{Sightings, Sorter, Stretch, Visitor};
pub(crate) use sources::{Sources, SplitNotes};

use crate::count::Analysis;
use crate::record::stands_for_null;
use crate::{
    ComputeOptions, Counter, CounterStats, Error, Gap, Record, Report, Result, Time, memory,
};

pub(crate) const MAX_COUNTERS: usize = 1_000_000;

/// Records that were added or read so far. Tallies merge, in any order, to the same [`Report`].
///
/// It takes about two bytes a record, and moves them to the context's temporary directory when
/// they outgrow half of the context's memory, or 64 MiB.
#[derive(Debug)]
pub struct Tally {
    options: ComputeOptions,
    context: Context,
    logs: Vec<CounterLog>,
    /// Positions in `logs`, by host and process.
    index: HashTable<usize>,
    hasher: RandomState,
    sources: Sources,
    /// The bytes that the pages of `logs` take, and may take.
    held: usize,
    budget: usize,
    spill: Option<Arc<SpillFile>>,
}

impl Tally {
    /// A tally of no records.
    pub fn new(options: &ComputeOptions, context: &Context) -> Self {
        Self::one_of(1, options, context)
    }

    /// One of so many tallies that share the context's memory.
    pub(crate) fn one_of(tallies: usize, options: &ComputeOptions, context: &Context) -> Self {
        Self {
            options: options.clone(),
            context: context.clone(),
            logs: Vec::new(),
            index: HashTable::new(),
            hasher: RandomState::default(),
            sources: Sources::default(),
            held: 0,
            budget: memory::for_records(context, tallies),
            spill: None,
        }
    }

    /// Counts one record.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyCounters`], or if records cannot be spilled.
    #[inline]
    pub fn add(&mut self, record: Record<'_>) -> Result<()> {
        let counter = self.counter(record.host, record.process)?;
        self.push(counter, record.sequence, record.time);
        self.keep_within_budget()
    }

    /// Counts the rows of an Arrow batch, whose columns have the names that the options give.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use seqstats::arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
    /// use seqstats::{ComputeOptions, Context, Tally};
    ///
    /// let hosts: ArrayRef = Arc::new(StringArray::from(vec!["cp1001", "cp1001"]));
    /// let numbers: ArrayRef = Arc::new(Int64Array::from(vec![7, 9]));
    /// let mut tally = Tally::new(&ComputeOptions::new(), &Context::new());
    /// tally.add_batch(&RecordBatch::try_from_iter([("hostname", hosts), ("sequence", numbers)])?)?;
    /// assert_eq!(tally.report(&Context::new())?.missing(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`add`](Self::add), or [`Error::BadColumn`] if a column is absent or does not fit.
    #[cfg(feature = "arrow")]
    pub fn add_batch(&mut self, batch: &arrow_array::RecordBatch) -> Result<()> {
        crate::read::BatchReader::new(&batch.schema(), &self.options)?.read(batch, self)
    }

    /// Takes in the records of `other`.
    ///
    /// # Errors
    ///
    /// Those of [`add`](Self::add), or [`Error::CountedTwice`] if both hold the same split, such as
    /// a retried task's.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        self.sources.merge(other.sources)?;
        for log in other.logs {
            let counter = self.counter(log.host.as_deref(), log.process.as_deref())?;
            self.logs[counter].absorb(log);
        }
        self.held += other.held;
        self.keep_within_budget()
    }

    /// Finds the restarts, gaps and repeats of every counter, on the context's threads.
    ///
    /// # Errors
    ///
    /// If a text file that was read has no record with the wanted fields, or spilled records cannot
    /// be read back.
    pub fn report(&self, context: &Context) -> Result<Report> {
        Ok(self.report_of(self.map_counters(context, |analysis, _| Ok(analysis.stats))?))
    }

    /// Like [`report`](Self::report), and calls `visit` with each gap, its counter and the position
    /// of its run. They come by counter and then by number, and are not held in memory.
    ///
    /// ```
    /// use seqstats::{ComputeOptions, Context, Error, Record, Tally};
    ///
    /// let mut tally = Tally::new(&ComputeOptions::new(), &Context::new());
    /// [1, 2, 5, 6, 7].into_iter().try_for_each(|n| tally.add(Record::new("cp1001", n)))?;
    /// let mut ranges = Vec::new();
    /// tally.for_each_gap(|_, _, gap| Ok::<_, Error>(ranges.push(gap.first..=gap.last)), &Context::new())?;
    /// assert_eq!(ranges, [3..=4]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As there, or the first error of `visit`.
    pub fn for_each_gap<E: From<Error>>(
        &self,
        mut visit: impl FnMut(&Counter, usize, Gap) -> Result<(), E>,
        context: &Context,
    ) -> Result<Report, E> {
        let analyses = self.map_counters(context, |analysis, _| Ok(analysis))?;
        let mut sorter = Sorter::new();
        for analysis in &analyses {
            let mut outcome = Ok(());
            analysis.for_each_gap(&mut sorter, context, |run, gap| {
                if outcome.is_ok() {
                    outcome = visit(&analysis.stats.counter, run, gap);
                }
            })?;
            outcome?;
        }
        Ok(self.report_of(analyses.into_iter().map(|analysis| analysis.stats).collect()))
    }

    /// Counts each counter on the context's threads, and gives what `finish` makes of it, in order.
    pub(crate) fn map_counters<'a, T: Send>(
        &'a self,
        context: &Context,
        finish: impl Fn(Analysis<'a>, &mut Sorter) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.refuse_foreign_files()?;
        context.begin("counting", Some(self.logs.len() as u64), Unit::Items);
        let context = &memory::limit_threads(context, 0);
        let new_worker = || (Sorter::new(), Vec::new());
        let workers = context.fold(&self.logs, new_worker, |(sorter, done), log| {
            let analysis = Analysis::of(log, self.options.reordering, sorter, context)?;
            done.push((log.key(), finish(analysis, sorter)?));
            Ok::<_, Error>(context.advance(1)?)
        })?;
        let mut done: Vec<_> = workers.into_iter().flat_map(|(_, done)| done).collect();
        done.sort_unstable_by_key(|&(key, _)| key);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }

    pub(crate) fn report_of(&self, counters: Vec<CounterStats>) -> Report {
        let (unreadable, unreadable_lines) = self.sources.unreadable();
        Report { counters, unreadable, unreadable_lines }
    }

    /// Counts one counter, if it has records.
    #[cfg(feature = "parquet")]
    pub(crate) fn analyse(
        &self,
        counter: &Counter,
        sorter: &mut Sorter,
        context: &Context,
    ) -> Result<Option<Analysis<'_>>> {
        let [host, process] = [&counter.host, &counter.process].map(Option::as_deref);
        let key = (host.map(str::as_bytes), process.map(str::as_bytes));
        let found = self.index.find(self.hasher.hash_one(key), |&at| self.logs[at].key() == key);
        let analyse =
            |&at: &usize| Analysis::of(&self.logs[at], self.options.reordering, sorter, context);
        found.map(analyse).transpose()
    }

    /// It is 0 unless the options asked for them.
    #[cfg(feature = "parquet")]
    pub(crate) fn bad_requests_of(&self, host: &str) -> u64 {
        self.sources.bad_requests_of(host)
    }

    /// Moves all but a few records to disk, for a tally that waits while others are filled.
    #[cfg(feature = "parquet")]
    pub(crate) fn free_memory(&mut self) -> Result<()> {
        if self.held > self.budget / 16 { self.spill() } else { Ok(()) }
    }

    /// The counters that have records, in no order.
    pub fn counters(&self) -> impl Iterator<Item = Counter> {
        self.logs.iter().map(CounterLog::counter)
    }

    /// Fails if a text file that was read has no record with the wanted fields.
    pub(crate) fn refuse_foreign_files(&self) -> Result<()> {
        self.sources.refuse_foreign_files(&self.options)
    }

    /// The handle of a counter for [`push`](Self::push), which stays valid.
    #[inline]
    pub(crate) fn counter(&mut self, host: Option<&[u8]>, process: Option<&[u8]>) -> Result<usize> {
        let key = (host, process.filter(|process| !stands_for_null(process)));
        let hash = self.hasher.hash_one(key);
        if let Some(&counter) = self.index.find(hash, |&counter| self.logs[counter].key() == key) {
            return Ok(counter);
        }
        let counter = self.logs.len();
        if counter == MAX_COUNTERS {
            return Err(Error::TooManyCounters { limit: MAX_COUNTERS });
        }
        self.logs.push(CounterLog::new(key.0, key.1));
        self.index.insert_unique(hash, counter, |&at| self.hasher.hash_one(self.logs[at].key()));
        Ok(counter)
    }

    /// Counts one record. Call [`keep_within_budget`](Self::keep_within_budget) now and then.
    #[inline(always)]
    pub(crate) fn push(&mut self, counter: usize, sequence: Option<i64>, time: Option<Time>) {
        self.logs[counter].push(sequence, time, &mut self.held);
    }

    #[inline]
    pub(crate) fn keep_within_budget(&mut self) -> Result<()> {
        if self.held > self.budget { self.spill() } else { Ok(()) }
    }

    pub(crate) fn note_split(&mut self, file: &str, start: u64, notes: SplitNotes) -> Result<()> {
        self.sources.insert(file, start, notes)
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        let file = match &self.spill {
            Some(file) => file,
            None => self.spill.insert(Arc::new(SpillFile::create(&self.context)?)),
        };
        let mut buffer = Vec::new();
        self.logs.iter_mut().try_for_each(|log| log.spill(file, &mut buffer))?;
        self.held = 0;
        Ok(())
    }
}
