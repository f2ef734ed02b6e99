//! Tests of the public API.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

#[cfg(feature = "arrow")]
mod batches;
mod counting;
mod fixtures;
mod generator;
#[cfg(feature = "parquet")]
mod incidents;
mod json;
mod layouts;
mod merging;
mod spread;
mod truth;
#[cfg(feature = "parquet")]
mod verdicts;

use std::fs;

use seqstats::{ComputeOptions, Context, Location, Record, Report, Result, Tally, compute};

/// 2026-03-01T10:00:00Z.
const HOUR: i64 = 1_772_359_200;

/// A record's number, and its time in seconds from [`HOUR`].
type Point = (Option<i64>, Option<i64>);

fn tally_of(points: &[Point], context: &Context) -> Tally {
    let mut tally = Tally::new(&ComputeOptions::new(), context);
    for &(number, second) in points {
        let record = Record::new("host", number);
        tally.add(second.map_or(record, |second| record.with_time(HOUR + second))).unwrap();
    }
    tally
}

fn report_of(points: &[Point]) -> Report {
    let context = Context::new().with_threads(1);
    tally_of(points, &context).report(&context).unwrap()
}

/// Counts a file called `log` that has this content.
fn compute_bytes(content: impl AsRef<[u8]>, options: &ComputeOptions) -> Result<Report> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("log"), content).unwrap();
    compute(&[Location::local(folder.path())], options, &Context::new())
}
