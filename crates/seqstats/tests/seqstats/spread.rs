//! Tasks that run in any order, and some of them twice, count as a local run does.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use seqstats::tasks::{Dispatcher, Rehearsal, Task};
use seqstats::{ComputeOptions, Context, Location, Locator, compute, compute_on, compute_task};

use crate::HOUR;
use crate::fixtures::{fixture, formats};

fn dispatcher(folder: &Path, slots: usize, seed: u64) -> Dispatcher<'static> {
    let (locator, context) = (Locator::new(), Context::new().with_threads(1).with_memory(0));
    let perform = move |ticket: &str| compute_task(Task::open(ticket, &locator)?, &context);
    Dispatcher::new(Rehearsal::new(slots, perform).with_seed(seed), &Location::local(folder))
        .unwrap()
}

/// Mostly a record, of a host whose name need not be UTF-8.
fn any_line() -> impl Strategy<Value = Vec<u8>> {
    let host = prop::collection::vec(prop::sample::select(&b"ab\xfe\xff"[..]), 1..3);
    let record =
        (host, 0..2_u8, 0..40_u8, 0..300_i64).prop_map(|(host, process, number, second)| {
            let time = HOUR + second;
            let rest = format!(r#"","server_pid":{process},"sequence":{number},"dt":{time}}}"#);
            [br#"{"hostname":""#, &host[..], rest.as_bytes()].concat()
        });
    prop_oneof![9 => record, 1 => Just(b"torn".to_vec())]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn any_files_give_the_local_report_or_error(
        files in prop::collection::vec(prop::collection::vec(any_line(), 1..30), 1..4),
        slots in 1..6_usize,
        seed: u64,
    ) {
        let folder = tempfile::tempdir().unwrap();
        for (number, lines) in files.iter().enumerate() {
            fs::write(folder.path().join(number.to_string()), lines.join(&b'\n')).unwrap();
        }
        let (inputs, context) = ([Location::local(folder.path())], Context::new());
        let options = ComputeOptions::new().with_split_size(300);
        let spread = compute_on(&dispatcher(folder.path(), slots, seed), &inputs, &options, &context);
        let [spread, local] = [spread, compute(&inputs, &options, &context)]
            .map(|report| report.map_err(|error| error.to_string()));
        prop_assert_eq!(spread, local);
    }
}

#[test]
fn every_format_gives_the_local_report() {
    let (folder, context) = (tempfile::tempdir().unwrap(), Context::new());
    let (dispatcher, options) = (dispatcher(folder.path(), 3, 1), ComputeOptions::new());
    for inputs in formats().map(|format| [fixture(format)]) {
        let spread = compute_on(&dispatcher, &inputs, &options, &context).unwrap();
        assert_eq!(spread, compute(&inputs, &options, &context).unwrap());
    }
}

#[cfg(feature = "parquet")]
#[test]
fn the_saved_statistics_are_the_local_ones() {
    use seqstats::{Existing, Partition, StatsOutput, read};

    let (folder, context) = (tempfile::tempdir().unwrap(), Context::new());
    let (inputs, options) = ([fixture("gzip")], ComputeOptions::new());
    let partition = Partition::new("text", "2026-03-01T10".parse().unwrap()).unwrap();
    let table = Location::local(folder.path());
    let output = || StatsOutput::create(&table, &partition, Existing::Replace).unwrap();
    let file = "webrequest_source=text/year=2026/month=3/day=1/hour=10/part-00000.snappy.parquet";

    output().save(&read(&inputs, &options, &context).unwrap(), &context).unwrap();
    let local = fs::read(folder.path().join(file)).unwrap();
    fs::remove_file(folder.path().join(file)).unwrap();
    output().save_on(&dispatcher(folder.path(), 4, 1), &inputs, &options, &context).unwrap();
    assert!(fs::read(folder.path().join(file)).unwrap() == local);
}
