//! Compare two tables, write the operations that mend them, and apply those.
//!
//! | To | Use |
//! |---|---|
//! | read JSON or Parquet files | [`FileTable`], at a [`Location`] from a [`Locator`] |
//! | read HBase | [`HBaseTable`], through a [`CellView`] |
//! | write and read SequenceFiles | [`export_table`], [`ExportedTable`], [`open_table`] |
//! | use rows in memory | [`MemoryTable`] of [`Row`]s |
//! | read a store of your own | implement [`Table`] |
//! | count the differences | [`compare`] |
//! | see each of them | [`for_each_difference`] |
//! | write repair files | [`write_repair`] |
//! | do that on Spark | [`write_repair_on`], [`repair_task`] |
//! | compare across a slow link | [`Link`] to [`serve`], perhaps at an [`SshAddress`] |
//! | compare where there is no link | [`write_digest`], [`Digest`] |
//! | read or apply them | [`Repair`], [`import_table`], `import_cells` |
//!
//! Tables may be in any order and larger than memory. With both tables at hand, rows are compared
//! exactly. Across a link or with a digest, equality rests on XXH3-128, which is no defence against
//! rows made to collide. The features `parquet` and `thrift` add that format and live HBase tables.
//!
//! # See how two tables differ
//!
//! ```
//! use table_diff::{CompareOptions, Context, Difference, MemoryTable, for_each_difference};
//!
//! let src = MemoryTable::from_json("src", [r#"{"_id": 1, "price": 5}"#, r#"{"_id": 2}"#])?;
//! let dst = MemoryTable::from_json("dst", [r#"{"_id": 2}"#, r#"{"_id": 1, "price": 6}"#])?;
//! let print = |Difference { key, fields, .. }| Ok(println!("{key} differs in {fields:?}"));
//! let summary = for_each_difference(&src, &dst, print, &CompareOptions::new(), &Context::new())?;
//! assert_eq!((summary.equal, summary.changed), (1, 1));
//! # Ok::<(), table_diff::Error>(())
//! ```
//!
//! # Compare with a table on another machine
//!
//! Only hashes and the rows that differ cross the link.
//!
//! ```no_run
//! use std::process::Command;
//! use table_diff::{Context, FileTable, Link, Location, RepairOptions, write_repair};
//!
//! let (context, outdir) = (Context::new(), Location::local("out"));
//! let here = FileTable::open(&Location::local("orders"), &context)?;
//! let mut ssh = Command::new("ssh");
//! let mut there = Link::spawn("backup", ssh.args(["backup", "table-diff serve /data/orders"]))?;
//! let found = write_repair(&here, &mut there, &outdir, &RepairOptions::new(), &context)?;
//! println!("{} rows differ", found.comparison.changed);
//! # Ok::<(), table_diff::Error>(())
//! ```
//!
//! # Mend a table
//!
//! ```
//! use table_diff::{CompareOptions, Context, FileTable, ImportOptions, Location};
//! use table_diff::{Repair, RepairOptions, Side, compare, import_table, write_repair};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("src.json"), r#"[{"_id": "a", "n": 1}, {"_id": "b"}]"#)?;
//! std::fs::write(folder.path().join("dst.json"), r#"{"_id": "a", "n": 2}"#)?;
//! let at = |name| Location::local(folder.path()).join(name);
//! let context = Context::new();
//! let open = |name| FileTable::open(&at(name), &context);
//!
//! let options = RepairOptions::new().with_master(Side::Src);
//! let found = write_repair(&open("src.json")?, &open("dst.json")?, &at("out"), &options, &context)?;
//! assert_eq!((found.comparison.changed, found.comparison.only_in_src), (1, 1));
//!
//! let repair = Repair::open(&at("out/opsForDst"), &context)?;
//! import_table(&repair, &at("dst.json"), &ImportOptions::new(), &context)?;
//! let again = compare(&open("src.json")?, &open("dst.json")?, &CompareOptions::new(), &context)?;
//! assert!(again.is_equal());
//! # Ok::<(), Box<dyn std::error::Error>>(())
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

mod compare;
mod digest;
mod error;
mod exported;
mod fields;
mod files;
mod frame;
mod hashing;
mod hbase;
mod import;
mod json;
mod link;
mod repair;
mod row;
mod source;
mod table;

pub use compare::{CompareOptions, Difference, Side, Summary, compare, for_each_difference};
pub use digest::{Digest, write_digest};
pub use error::{Doubt, Error, Result};
pub use exported::{ExportedTable, open_table};
pub use fields::{FieldPath, Key};
pub use files::FileTable;
pub use hadoop_io::{Locator, conf};
#[cfg(feature = "thrift")]
pub use hbase::import_cells;
pub use hbase::{CellView, HBaseTable};
pub use hbase_io;
pub use hbase_io::{Error as HBaseError, KeyRange, Root, TableName};
#[cfg(feature = "thrift")]
pub use hbase_io::{Principal, Protection, Protocol, ThriftApi, ThriftOptions, Transport, Trust};
pub use histo::ExactHistogram;
pub use howdah_core::{
    CancelToken, Context, Error as CoreError, Location, Progress, Unit, storage,
};
pub use howdah_tasks as tasks;
pub use import::{ImportOptions, ImportSummary, import_table};
pub use link::{Link, SshAddress, Traffic, serve};
pub use repair::{
    CONFLICTS_FILE, DIFFERENCES_FILE, Operation, Repair, RepairOptions, RepairSummary,
    export_table, repair_task, write_repair, write_repair_on,
};
pub use row::{Fields, Items, NumberType, Row, Value};
pub use source::Source;
pub use table::{Batch, MemoryTable, Metadata, MetadataDifference, PartFile, Scan, Split, Table};
