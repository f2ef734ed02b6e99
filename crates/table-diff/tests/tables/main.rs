//! The public API, on tables in memory, in files of our own and in files that other engines wrote.

#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test may")]

mod bad_input;
mod columns;
mod comparing;
mod far_tables;
mod hbase_tables;
mod importing;
mod json_files;
#[cfg(feature = "parquet")]
mod parquet_files;
mod properties;
mod rows;
mod spread;
mod support;
