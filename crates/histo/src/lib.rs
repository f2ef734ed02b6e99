//! Histograms that merge.
//!
//! | To count | Use | Quantiles are |
//! |---|---|---|
//! | sizes and counts by their number of digits | [`MagnitudeHistogram`] | |
//! | each distinct value | [`ExactHistogram`] | exact |
//! | in buckets of one width | [`Histogram`] on a [`Linear`] scale | within that width |
//! | in buckets that grow with the value | [`Histogram`] on a [`Logarithmic`] scale | within a chosen share |
//! | any numbers by powers of ten | [`Histogram`] on [`Decades`] | within a factor of ten |
//! | as Hive's and Spark's `histogram_numeric` | [`HiveHistogram`] | |
//!
//! # Count on many threads
//!
//! Give each thread or task its own histogram and add them up. For all but [`HiveHistogram`] the
//! result is the same in any order and for any division of the input. Counts stop at `u64::MAX`.
//!
//! ```
//! use histo::MagnitudeHistogram;
//!
//! let mut sizes: MagnitudeHistogram = [7, 512, 940].into_iter().collect();
//! sizes += &[120_000].into_iter().collect();
//!
//! let lines: Vec<_> = sizes.iter().map(|(bucket, count)| format!("{bucket}: {count}")).collect();
//! assert_eq!(lines, ["1s: 1", "100s: 2", "100,000s: 1"]);
//! ```
//!
//! # Find quantiles in little memory
//!
//! ```
//! use histo::{Histogram, Logarithmic};
//!
//! let mut latencies = Histogram::new(Logarithmic::default());
//! latencies.extend((1..=1_000_000).map(f64::from));
//!
//! let estimate = latencies.quantile(0.99).unwrap();
//! let error = latencies.scale().relative_error();
//! assert!(estimate <= 990_000.0 && 990_000.0 < estimate * (1.0 + error));
//! ```
//!
//! # Count a column of CSV
//!
//! ```
//! # #[cfg(feature = "read")] {
//! use histo::{Column, CsvOptions, ExactHistogram, read_column};
//!
//! let (csv, column) = ("path;size\n/a;3.000\n/b;0,5\n", Column::Named("size".into()));
//! let mut sizes = ExactHistogram::new();
//! read_column(csv.as_bytes(), &column, |size| sizes.record(size), &CsvOptions::new())?;
//! assert_eq!(sizes.quantile(1.0), Some(&3000.0.into()));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! Without features there are no dependencies. `serde` serialises every histogram, with the
//! version of its form, and `read` adds `read_numbers` and `read_column` for text and CSV.

#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::exhaustive_structs)]
#![warn(clippy::missing_errors_doc, clippy::missing_panics_doc, clippy::return_self_not_must_use)]

mod bucketed;
#[cfg(feature = "read")]
mod decimal;
mod error;
mod exact;
mod hive;
mod magnitude;
mod number;
mod rank;
#[cfg(feature = "read")]
mod read;
mod version;

pub use bucketed::{Bucket, Decades, Histogram, Linear, Logarithmic, NonFinite, Scale};
#[cfg(feature = "read")]
pub use decimal::DecimalMark;
pub use error::Error;
pub use exact::ExactHistogram;
pub use hive::{Bin, HiveHistogram};
pub use magnitude::{Magnitude, MagnitudeHistogram};
pub use number::Number;
#[cfg(feature = "read")]
pub use read::{Column, CsvOptions, ReadError, read_column, read_numbers};
