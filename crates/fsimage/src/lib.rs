//! Reads the images of an HDFS NameNode, from Hadoop 2.4 to 3.5, on all cores and without a JVM.
//!
//! Open an [`Image`]: a binary one with any stock codec, an `oiv` XML dump, or a name directory.
//!
//! | To | Use |
//! |---|---|
//! | get totals, by user too, and histograms | [`summarize`] |
//! | get any [`Report`]s in one pass, for a path, user or group | [`survey`] |
//! | show those as tables, charts, metrics or a page | `Survey::sheet`, `Survey::metrics` and `Dashboard` (feature `render`) |
//! | visit every live inode with its path | [`Namespace`], which gives each as an [`Entry`] |
//! | visit every stored [`Inode`], in constant memory | [`Image::fold_inodes`] |
//! | look up and list paths, in snapshots too | [`Browser`] |
//! | search or add up one part of the tree | [`Subtree`] with a [`Filter`], or [`disk_usage`] |
//! | add up every directory | [`DirectoryTotals`] |
//! | get Arrow batches, or write a Hive table | `Batches`, `export` and `ddl` (feature `parquet`) |
//! | print what `hdfs oiv` does | [`write_delimited`], [`write_xml`], [`write_file_distribution`], [`write_corruption`] |
//! | compare two images | [`diff`] |
//! | download an image | `fetch` (feature `fetch`) |
//! | check one | [`verify`] |
//!
//! # Add up an image
//!
//! ```
//! use fsimage::{Context, Image, Location};
//!
//! # let path = "../../fixtures/fsimage/tour/plain.img";
//! let context = Context::new();
//! let image = Image::open(&Location::local(path), &context)?;
//! let summary = fsimage::summarize(&image, &context)?;
//! println!("{} files take {} bytes on disk", summary.live.files, summary.live.raw_bytes);
//! # Ok::<(), fsimage::Error>(())
//! ```
//!
//! The *live tree* is all that the root reaches. An image also stores inodes that were deleted but
//! are kept by a snapshot; only [`Summary::snapshot_only`], paths under `.snapshot`, and what
//! promises every stored inode show those.
//!
//! # Visit every path
//!
//! Each thread folds the inodes that it decodes into a state of its own. A path is made only when
//! it is asked for.
//!
//! ```
//! # let context = fsimage::Context::new();
//! # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
//! # let image = fsimage::Image::open(&location, &context)?;
//! let namespace = fsimage::Namespace::load(&image, &context)?;
//! let large = namespace.fold(Vec::new, |paths, entry| {
//!     paths.extend((entry.size() > 4 << 20).then(|| entry.path()));
//!     Ok(())
//! }, &context)?;
//! assert!(large.concat().contains(&"/warehouse/sales/2026/february.parquet".into()));
//! # Ok::<(), fsimage::Error>(())
//! ```
//!
//! # Look into a snapshot
//!
//! ```
//! # let context = fsimage::Context::new();
//! # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
//! # let image = fsimage::Image::open(&location, &context)?;
//! let browser = fsimage::Browser::load(&image, &context)?;
//! let deleted = browser.look_up("/project/.snapshot/before/gone.txt")?;
//! assert_eq!(deleted.inode().size(), 2_105_152);
//! # Ok::<(), fsimage::Error>(())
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

mod browse;
mod checksum;
mod clock;
mod diff;
mod dump;
mod error;
#[cfg(feature = "fetch")]
mod fetch;
mod image;
mod inode;
mod message;
mod oiv;
#[cfg(feature = "render")]
mod render;
mod snapshots;
mod summary;
mod survey;
#[cfg(feature = "parquet")]
mod table;
mod text;
mod totals;
mod tree;
mod verify;

use howdah_core::lock;

pub use browse::{Browser, DiskUsage, Filter, NamePattern, Node, Subtree, disk_usage};
pub use clock::Clock;
pub use diff::{Change, ChangeKind, ChangeTotals, diff};
pub use error::{Error, Result};
#[cfg(feature = "fetch")]
pub use fetch::{FetchOptions, Fetched, fetch, namenode_urls};
pub use hadoop_io::codec::{Codec, UnsupportedCodec};
#[cfg(feature = "fetch")]
pub use hadoop_io::http::Trust;
pub use hadoop_io::{Locator, conf};
pub use histo::{ExactHistogram, Magnitude, MagnitudeHistogram};
pub use howdah_core::{
    CancelToken, Context, Error as CoreError, Existing, InputFile, Location, Progress, Unit,
    storage,
};
pub use image::Image;
pub use inode::{
    AclEntry, AclKind, Block, ErasureCodingPolicy, Inode, InodeType, StoragePolicy, TypeQuota,
    XAttr,
};
pub use jiff::civil::Date;
pub use jiff::tz::TimeZone;
pub use oiv::{
    Corruption, DelimitedOptions, DistributionOptions, XmlOptions, write_corruption,
    write_delimited, write_file_distribution, write_xml,
};
#[cfg(feature = "render")]
pub use render::{Dashboard, Sheet};
#[cfg(feature = "render")]
pub use report;
pub use summary::{Summary, summarize};
pub use survey::{
    Age, FileList, ListedPath, Measure, Quota, QuotaKind, Report, SnapshotSpace, Survey,
    SurveyOptions, survey,
};
#[cfg(feature = "parquet")]
pub use table::{
    BatchOptions, Batches, EXPORT_VERSION, ExportOptions, Exported, TableSchema, ddl, export,
};
pub use totals::{DirectoryTotals, Totals};
pub use tree::{Entry, Namespace, Split};
pub use verify::{Verification, verify};
#[cfg(feature = "parquet")]
pub use {arrow_array, arrow_schema};
