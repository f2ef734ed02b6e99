//! HBase cells and scans, without a JVM.
//!
//! | To | Use |
//! |---|---|
//! | read a table's rows from any source | the [`Scanner`] trait, with a [`Scan`] |
//! | scan the files under a root, or a [`Snapshot`] | [`FileScanner`] |
//! | scan a live table | `ThriftScanner` (the `thrift` feature) |
//! | read one store file or MOB file | [`HFile`] |
//! | find tables, snapshots, MOB files and links | [`Root`], [`Link`], [`BackReference`] |
//!
//! A scanner plans key ranges, and each range is read by itself:
//!
//! ```no_run
//! use hbase_io::{Context, Error, FileScanner, Location, Root, Row, Scan, Scanner};
//!
//! let root = Root::open(&Location::local("/backup/hbase"))?;
//! let scanner = FileScanner::table(&root, &"media:photos".parse()?)?;
//! let (scan, context) = (Scan::new(), Context::new());
//! let counts = context.map(scanner.plan(&scan, &context)?, |range| {
//!     let (mut rows, mut row, mut cells) = (scanner.rows(&scan, &range, &context)?, Row::new(), 0);
//!     while rows.read_row(&mut row)? {
//!         cells += row.cells().len();
//!     }
//!     Ok::<_, Error>(cells)
//! })?;
//! println!("{} cells", counts.iter().sum::<usize>());
//! # Ok::<(), Error>(())
//! ```

mod cell;
mod error;
mod files;
mod hfile;
mod message;
mod name;
mod range;
mod resume;
mod root;
mod row;
mod scanner;
mod schema;
#[cfg(feature = "thrift")]
mod thrift;

#[cfg(feature = "thrift")]
pub use self::thrift::{
    Protection, Protocol, ThriftApi, ThriftEditor, ThriftOptions, ThriftScanner, Transport,
};
pub use cell::{Cell, CellKind, Escaped, MobReference};
pub use error::{Error, Result};
pub use files::{FileScanner, Snapshot};
#[cfg(feature = "thrift")]
pub use hadoop_io::{conf::Configuration, http::Trust, kerberos::Principal};
pub use hfile::{FileCells, HFile};
pub use howdah_core::{Context, InputFile, Location};
pub use name::{BackReference, Link, TableName, is_plain_name};
pub use range::KeyRange;
pub use root::{Area, Root};
pub use row::Row;
pub use scanner::{Origin, Rows, Scan, Scanner};
pub use schema::{FamilySchema, TableSchema};
