//! Bucket edges, quantiles and the laws of merging. The `histo` command's tests compare with Spark.
#![cfg(test)]

mod counting;
mod hive;
#[cfg(feature = "read")]
mod reading;
mod scales;
#[cfg(feature = "serde")]
mod stored;
