//! Bucket edges, quantiles and the laws of merging. The `histo` command's tests compare with Spark.
#![cfg(test)]

mod counting;
mod hive;
#[cfg(feature = "read")]
mod reading;
mod scales;
#[cfg(feature = "serde")]
mod stored;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
