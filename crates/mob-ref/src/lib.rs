//! Says which HBase MOB values are lost, with no cluster job and no JVM.
//!
//! A MOB family keeps each large value in a MOB file, and in the table only a reference to it.
//!
//! | To | Use |
//! |---|---|
//! | learn which values cannot be read, and how to mend that | [`verify`] |
//! | get the report and counters of HBase's MobRefReporter | [`report`], or [`ReportJob`] in steps |
//! | do either on Spark | [`verify_on`] and [`verify_task`]; [`report_on`] and [`report_task`] |
//! | list the MOB files that nothing needs | [`orphans`] |
//!
//! All three take a [`Root`], which with the `hdfs` feature can be in HDFS. [`report`] takes its
//! cells from any [`Scanner`]: [`FileScanner::table`], [`scan_snapshot`] or, with the `thrift`
//! feature, `ThriftScanner`.
//!
//! # Find the lost values
//!
//! ```
//! use mob_ref::{Context, Location, Root, Selection, Verdict, VerifyOptions, verify};
//!
//! # let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/hbase/root");
//! let root = Root::open(&Location::local(directory))?;
//! let photos = Selection::Table("photos".parse()?);
//! let verification = verify(&root, &photos, &VerifyOptions::new(), &Context::new())?;
//! for finding in verification.problems() {
//!     println!("{}: {} rows: {}", finding.verdict, finding.affected_rows.len(), finding.reason);
//! }
//! assert_eq!(verification.count(Verdict::Lost), 1);
//! # Ok::<(), mob_ref::Error>(())
//! ```
//!
//! # Write MobRefReporter's report
//!
//! ```
//! use mob_ref::{Context, FileScanner, Location, ReportOptions, Root};
//!
//! # let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/hbase/root");
//! let root = Root::open(&Location::local(directory))?;
//! let scanner = FileScanner::table(&root, &"photos".parse()?)?;
//! let report = mob_ref::report(&root, &scanner, &ReportOptions::new("m"), &Context::new())?;
//! report.write_lines(std::io::stdout())?;
//! assert_eq!(report.problems().count(), 1);
//! # Ok::<(), mob_ref::Error>(())
//! ```
//!
//! # List the files that nothing needs
//!
//! ```no_run
//! use mob_ref::conf::Configuration;
//! use mob_ref::{Context, Locator, OrphanOptions, Root, Selection, orphans};
//!
//! let locator = Locator::new();
//! let root = Root::open(&locator.locate("hdfs://namenode:8020/hbase")?)?;
//! let options = OrphanOptions::from_site(&Configuration::for_hbase()?, &locator)?;
//! for orphan in orphans(&root, &Selection::All, &options, &Context::new())? {
//!     println!("{} holds {} bytes", orphan.location, orphan.size);
//! }
//! # Ok::<(), mob_ref::Error>(())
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

mod error;
mod listing;
mod orphans;
mod report;
mod row_keys;
mod selection;
mod sent;
mod tally;
mod verify;

pub use error::{Error, Result};
pub use hadoop_io::{Locator, conf};
pub use hbase_io;
pub use hbase_io::{
    Cell, CellKind, Error as HBaseError, Escaped, FamilySchema, FileScanner, KeyRange, Origin,
    Root, Row, Rows, Scan, Scanner, TableName, TableSchema,
};
#[cfg(feature = "thrift")]
pub use hbase_io::{
    Principal, Protection, Protocol, ThriftApi, ThriftOptions, ThriftScanner, Transport, Trust,
};
pub use histo::{Magnitude, MagnitudeHistogram};
pub use howdah_core::{
    CancelToken, Context, Error as CoreError, Existing, Location, NewFile, OutputDir, OutputFile,
    Progress, Unit, storage,
};
pub use howdah_tasks as tasks;
pub use orphans::{Orphan, OrphanOptions, orphans};
pub use report::{
    Counter, PartialReport, Report, ReportJob, ReportOptions, ReportedFile, Status, report,
    report_on, report_task,
};
pub use row_keys::RowKeys;
pub use selection::Selection;
pub use tally::Sizes;
pub use verify::{
    Finding, Verdict, Verification, VerifyOptions, scan_snapshot, verify, verify_on, verify_task,
};
