//! Counts lost and repeated records in numbered logs.
//!
//! Each host, or each process on a host, numbers its records. So a hole in the numbers is a loss
//! and a number seen twice is a repeat, unless the counter restarted. A [`Report`] has the
//! [`CounterStats`] of every counter: the exact counts, measured within each [`Run`] between
//! restarts, beside the [`RunbookColumns`] that the usual SQL query gives.
//!
//! | To | Use |
//! |---|---|
//! | count files | [`compute`] |
//! | count records or Arrow batches of your own | [`Tally`] |
//! | list the missing ranges | [`read`], then [`Tally::for_each_gap`] |
//! | save an hour's statistics | `StatsOutput` (feature `parquet`) |
//! | learn whether an hour needs action, or which of many do | `check`, `status` (feature `parquet`) |
//! | count on many machines | [`compute_on`], or [`plan`] and [`work`] |
//!
//! # Count files
//!
//! [`compute`] reads JSON lines under any Hadoop codec or in SequenceFiles, and Parquet with the
//! `parquet` feature.
//!
//! ```no_run
//! use seqstats::{ComputeOptions, Context, Location, compute};
//!
//! let hour = [Location::local("webrequest/2026/03/01/10")];
//! let report = compute(&hour, &ComputeOptions::new(), &Context::new())?;
//! for stats in report.counters.iter().filter(|stats| stats.missing > 0) {
//!     println!("{} lost {} records", stats.counter, stats.missing);
//! }
//! # Ok::<(), seqstats::Error>(())
//! ```
//!
//! # Count your own records
//!
//! A [`Tally`] takes [`Record`]s in any order, and Arrow batches with the `arrow` feature.
//!
//! ```
//! use seqstats::{ComputeOptions, Context, Record, Tally};
//!
//! let context = Context::new();
//! let mut tally = Tally::new(&ComputeOptions::new(), &context);
//! for (second, number) in (1_772_359_200..).zip([1000, 1001, 1003, 0, 1, 2]) {
//!     tally.add(Record::new("cp1001", number).with_time(second))?;
//! }
//! let stats = &tally.report(&context)?.counters[0];
//! assert_eq!((stats.missing, stats.restarts()), (1, 1));
//! assert_eq!(stats.runbook().count_different, Some(998));
//! # Ok::<(), seqstats::Error>(())
//! ```
//!
//! # Judge an hour
//!
//! With the `parquet` feature, a `StatsOutput` saves an hour's statistics in Hive's layout. `check`
//! compares an hour of an [`Archive`] with its neighbours and its statistics and says what to do,
//! and `status` surveys many hours.
//!
//! ```no_run
//! # #[cfg(feature = "parquet")] {
//! use seqstats::{Archive, CheckOptions, Context, Location, Partition, check};
//!
//! let raw = Archive::open(&Location::local("raw/webrequest"))?;
//! let stats = Archive::open(&Location::local("webrequest_sequence_stats"))?;
//! let partition = Partition::new("text", "2026-03-01T10".parse()?)?;
//! let hour = check(&raw, Some(&stats), &partition, &CheckOptions::new(), &Context::new())?;
//! println!("{}: {}", hour.diagnosis(), hour.diagnosis().next_step());
//! # }
//! # Ok::<(), seqstats::Error>(())
//! ```
//!
//! # Spread the work over machines
//!
//! [`compute_on`] runs on Spark, or on any other [`tasks::Executor`]. For a scheme of your own,
//! [`plan`] gives [`Split`]s, which serialise with serde. [`work`] turns one into a [`Tally`],
//! which travels by [`Tally::write_to`]. The report is the same in whatever order they merge.
//!
//! ```no_run
//! use seqstats::{ComputeOptions, Context, Location, Tally, plan, work};
//!
//! let (options, context) = (ComputeOptions::new(), Context::new());
//! let mut total = Tally::new(&options, &context);
//! for split in plan(&[Location::local("logs")], &options, &context)? {
//!     let mut bytes = Vec::new();
//!     work(&split, &options, &context)?.write_to(&mut bytes)?;
//!     total.merge(Tally::read_from(&bytes[..], &context)?)?;
//! }
//! println!("{} missing", total.report(&context)?.missing());
//! # Ok::<(), seqstats::Error>(())
//! ```
//!
//! # Threads, progress and errors
//!
//! A [`Context`] sets the threads and the memory, hears of [`Progress`] and takes a [`CancelToken`].
//! Any call that is given one can end with an error that [`is_cancelled`](Error::is_cancelled), or
//! with a failure of the storage. Every call blocks, so async code makes it inside
//! `spawn_blocking`. A [`Locator`] opens `hdfs://` URIs (feature `hdfs`).

#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::exhaustive_structs)]
#![warn(clippy::missing_errors_doc, clippy::missing_panics_doc, clippy::return_self_not_must_use)]

#[cfg(feature = "parquet")]
mod check;
mod count;
mod error;
mod hour;
mod job;
mod layout;
mod memory;
mod options;
mod read;
mod record;
mod report;
mod runbook;
mod split;
mod spread;
#[cfg(feature = "parquet")]
mod status;
#[cfg(feature = "parquet")]
mod stored;
mod tally;

#[cfg(feature = "arrow")]
pub use arrow_array;
#[cfg(feature = "parquet")]
pub use check::{
    CheckOptions, Diagnosis, Figures, Finding, HostCheck, HourCheck, check, read_hosts,
};
pub use error::{Error, Result};
pub use hadoop_io::{Locator, conf};
pub use histo::{Magnitude, MagnitudeHistogram};
pub use hour::Hour;
pub use howdah_core::{
    CancelToken, Context, Error as CoreError, Existing, Location, Progress, Unit, storage,
};
pub use howdah_tasks as tasks;
pub use job::{compute, plan, read, work};
pub use layout::{Archive, Partition};
pub use options::ComputeOptions;
pub use record::{Counter, Record, Time};
pub use report::{CounterStats, Doubt, Flaw, Gap, Report, Run, UnreadableLine, Verdict};
pub use runbook::{HourlyColumns, RunbookColumns};
pub use split::Split;
pub use spread::{compute_on, compute_task};
#[cfg(feature = "parquet")]
pub use status::{HourStatus, RawState, StatusOptions, status};
#[cfg(feature = "parquet")]
pub use stored::StatsOutput;
pub use tally::Tally;
