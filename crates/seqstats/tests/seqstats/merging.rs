//! Merging, spilling and saving leave the report as it is.

use std::assert_matches;

use proptest::prelude::*;
use seqstats::{ComputeOptions, Context, Error, Split, Tally, compute, plan, work};

use crate::counting::any_points;
use crate::fixtures::fixture;
use crate::generator::Story;
use crate::{report_of, tally_of};

fn saved(tally: &Tally) -> Vec<u8> {
    let mut bytes = Vec::new();
    tally.write_to(&mut bytes).unwrap();
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(100))]

    #[test]
    fn any_division_order_and_grouping_gives_one_report(points in any_points(), seed: u64) {
        let (mut random, context) = (fastrand::Rng::with_seed(seed), Context::new());
        let mut shuffled = points.clone();
        random.shuffle(&mut shuffled);
        let parts = shuffled.chunks(random.usize(1..60)).chain([&[][..]]);
        let mut tallies: Vec<_> = parts.map(|part| tally_of(part, &context)).collect();
        while tallies.len() > 1 {
            let mut other = tallies.swap_remove(random.usize(..tallies.len()));
            if random.bool() {
                other = Tally::read_from(&saved(&other)[..], &context).unwrap();
            }
            random.choice(&mut tallies).unwrap().merge(other).unwrap();
        }
        prop_assert_eq!(tallies[0].report(&context).unwrap(), report_of(&points));
    }
}

#[test]
fn spilled_records_give_the_same_report() {
    let runs = vec![(1 << 40, 100), (0, 200), (0, 100)];
    let (dense, _) = Story { runs, rate: 400.0, loss: 0.01, ..Story::default() }.tell(1);
    let mut random = fastrand::Rng::with_seed(1);
    let scattered = (0..5000).map(|second| (Some(random.i64(..)), Some(second))).collect();
    for points in [dense, scattered] {
        let context = Context::new().with_memory(0);
        let (first, second) = points.split_at(points.len() / 2);
        let mut tally = tally_of(first, &context);
        let sent = Tally::read_from(&saved(&tally_of(second, &context))[..], &context);
        tally.merge(sent.unwrap()).unwrap();
        assert_eq!(tally.report(&context).unwrap(), report_of(&points));
    }
}

#[test]
fn records_beyond_the_memory_need_the_temporary_directory() {
    let context = Context::new().with_memory(0).with_temp_dir("/no/such/directory");
    let mut tally = Tally::new(&ComputeOptions::new(), &context);
    let added = (0..100_000).try_for_each(|number| tally.add(seqstats::Record::new("a", number)));
    assert!(added.unwrap_err().to_string().starts_with("cannot spill to /no/such/directory"));
}

#[test]
fn splits_and_tallies_that_travel_give_the_local_report() {
    let (options, context) = (ComputeOptions::new().with_split_size(5000), Context::new());
    let inputs = [fixture("camus"), fixture("corner-cases.jsonl")];
    let sent = serde_json::to_string(&(plan(&inputs, &options, &context).unwrap(), &options));
    let (splits, options): (Vec<Split>, ComputeOptions) =
        serde_json::from_str(&sent.unwrap()).unwrap();
    let result_of = |split| {
        let bytes = saved(&work(split, &options, &context).unwrap());
        Tally::read_from(&bytes[..], &context).unwrap()
    };
    let mut total = Tally::new(&options, &context);
    splits.iter().rev().for_each(|split| total.merge(result_of(split)).unwrap());

    assert_matches!(total.merge(result_of(&splits[1])), Err(Error::CountedTwice { .. }));
    let local = compute(&inputs, &ComputeOptions::new(), &context).unwrap();
    assert_eq!(total.report(&context).unwrap(), local);
}

const VERSION_1: &[u8] = include_bytes!("version-1.tally");

#[test]
fn a_tally_of_version_1_opens() {
    let context = Context::new();
    let report = Tally::read_from(VERSION_1, &context).unwrap().report(&context).unwrap();
    let numbers = [1000, 1001, 1003, 0, 1, 2].into_iter().map(Some).chain([None]);
    assert_eq!(report, report_of(&numbers.zip((0..).map(Some)).collect::<Vec<_>>()));
}

#[test]
fn a_cut_or_damaged_tally_is_refused() {
    let context = Context::new();
    for position in 0..VERSION_1.len() {
        assert!(Tally::read_from(&VERSION_1[..position], &context).is_err());
        let mut damaged = VERSION_1.to_vec();
        damaged[position] ^= 0x41;
        assert!(Tally::read_from(&damaged[..], &context).is_err());
    }
}

#[test]
fn a_tally_that_contradicts_itself_is_refused_though_its_checksum_fits() {
    let header_end = 17 + usize::from(u16::from_le_bytes([VERSION_1[9], VERSION_1[10]]));
    let count = VERSION_1.windows(11).position(|bytes| bytes == b"\"records\":7").unwrap() + 10;
    for (position, cause) in [(header_end + 8, "over 64 bits"), (count, "counts do not match")] {
        let mut bytes = VERSION_1[..VERSION_1.len() - 4].to_vec();
        bytes[position] ^= 1;
        let mut checksum = flate2::Crc::new();
        checksum.update(&bytes);
        bytes.extend(checksum.sum().to_le_bytes());
        let error = Tally::read_from(&bytes[..], &Context::new()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
