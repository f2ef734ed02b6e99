//! The files that Hadoop and Spark wrote.

use std::fs;
use std::path::Path;

use seqstats::{CancelToken, ComputeOptions, Context, Location, Report, compute};

use crate::compute_bytes;

pub(crate) fn fixture(name: &str) -> Location {
    Location::local(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/seqstats").join(name),
    )
}

fn hour() -> Report {
    compute(&[fixture("gzip")], &ComputeOptions::new(), &Context::new()).unwrap()
}

pub(crate) fn formats() -> impl Iterator<Item = &'static str> {
    ["gzip", "codecs", "camus"].into_iter().chain(cfg!(feature = "parquet").then_some("parquet"))
}

#[test]
fn the_hour_has_its_known_faults() {
    let counts = |stats: &seqstats::CounterStats| (stats.missing, stats.repeated, stats.restarts());
    let found: Vec<_> = hour().counters.iter().map(counts).collect();
    assert_eq!(found, [(0, 0, 0), (45, 0, 0), (3, 3, 0), (0, 0, 1), (7, 0, 2)]);
}

#[test]
fn every_format_thread_count_and_split_size_gives_one_report() {
    let expected = hour();
    for format in formats() {
        for (threads, split_size) in [(1, 1 << 20), (2, 4000), (7, 900)] {
            let options = ComputeOptions::new().with_split_size(split_size);
            let report =
                compute(&[fixture(format)], &options, &Context::new().with_threads(threads));
            assert_eq!(report.unwrap(), expected, "{format}, {threads} threads");
        }
    }
}

#[test]
fn a_file_that_is_named_twice_counts_once() {
    let inputs = [fixture("gzip"), fixture("camus/../gzip/part-1.txt.gz")];
    assert_eq!(compute(&inputs, &ComputeOptions::new(), &Context::new()).unwrap(), hour());
}

#[test]
fn a_cut_file_is_an_error_that_names_it() {
    for format in formats() {
        for entry in fs::read_dir(fixture(format).path()).unwrap().map(Result::unwrap) {
            let (whole, folder) = (fs::read(entry.path()).unwrap(), tempfile::tempdir().unwrap());
            let cut = Location::local(folder.path().join(entry.file_name()));
            for length in [0, 1, 3, 11, whole.len() / 2, whole.len() - 1] {
                fs::write(cut.path(), &whole[..length]).unwrap();
                let inputs = [fixture("corner-cases.jsonl"), cut.clone()];
                let error = compute(&inputs, &ComputeOptions::new(), &Context::new()).unwrap_err();
                assert!(error.to_string().contains(&cut.to_string()), "{length}: {error}");
            }
        }
    }
}

#[test]
fn damaged_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for name in ["corner-cases.parquet", "corner-cases.jsonl"] {
        let whole = fs::read(fixture(name).path()).unwrap();
        for _ in 0..150 {
            let mut damaged = whole.clone();
            (0..3).for_each(|_| damaged[random.usize(..whole.len())] = random.u8(..));
            refused += usize::from(compute_bytes(damaged, &ComputeOptions::new()).is_err());
        }
    }
    assert!(refused > 0);
}

#[cfg(feature = "parquet")]
#[test]
fn an_altered_page_of_sparks_never_changes_the_counts() {
    let whole = fs::read(fixture("parquet/part-0.snappy.parquet").path()).unwrap();
    let count = |bytes| compute_bytes(bytes, &ComputeOptions::new()).map(|report| report.counters);
    let (expected, mut refused) = (count(whole.clone()).unwrap(), 0);
    for at in (100..whole.len() / 2).step_by(97) {
        let mut altered = whole.clone();
        altered[at] ^= 1;
        match count(altered) {
            Ok(counters) => assert_eq!(counters, expected, "byte {at}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0);
}

#[test]
fn a_cancelled_count_is_an_error() {
    let token = CancelToken::new();
    token.cancel();
    let context = Context::new().with_cancel_token(token);
    let error = compute(&[fixture("gzip")], &ComputeOptions::new(), &context).unwrap_err();
    assert_eq!(error.to_string(), "cancelled before the end");
}
