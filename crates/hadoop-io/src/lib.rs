//! Hadoop's storage and file formats, without a JVM.
//!
//! | To | Use |
//! |---|---|
//! | turn a path or `hdfs://` URI into a location | [`Locator`] (HDFS needs the `hdfs` feature) |
//! | read the site files | [`conf`] |
//! | ask a server's web port, through redirects, TLS and Kerberos | `http` (a feature) |
//! | authenticate with the user's ticket | `kerberos` (a feature) |
//! | find a table's files and tell their formats | [`dataset`] |
//! | read lines in parallel | [`lines`] |
//! | read Parquet from any storage | `parquet` (a feature) |
//! | read or write SequenceFiles | [`sequence_file`] |
//! | decompress | [`codec`] |
//! | decode protobuf and Hadoop's integers | [`wire`] |
//!
//! ```no_run
//! use hadoop_io::{Locator, dataset};
//! use howdah_core::Context;
//!
//! let hour = Locator::new().locate("hdfs://namenode:8020/logs/2026/03/01/10")?;
//! for file in dataset::list_files(&hour, &Context::new())? {
//!     println!("{} is {}", file.location, file.format);
//! }
//! # Ok::<(), howdah_core::Error>(())
//! ```

pub mod codec;
pub mod conf;
pub mod dataset;
#[cfg(feature = "hdfs")]
mod hdfs;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "kerberos")]
pub mod kerberos;
pub mod lines;
mod locator;
#[cfg(feature = "parquet")]
pub mod parquet;
mod read_ahead;
pub mod sequence_file;
pub mod wire;

pub use locator::Locator;
