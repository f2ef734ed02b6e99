use histo::{ExactHistogram, Magnitude, MagnitudeHistogram};
use proptest::prelude::*;

#[test]
fn buckets_are_named_as_in_hbase() {
    let names = [0, 1, 9, 10, 999, 1_000, 162_964, 999_999_999_999_999, u64::MAX]
        .map(|value| Magnitude::of(value).to_string());
    let expected = ["0s", "1s", "1s", "10s", "100s", "1,000s", "100,000s"];
    assert_eq!(names[..7], expected);
    assert_eq!(names[7..], ["100,000,000,000,000s", "10,000,000,000,000,000,000s"]);
}

#[test]
fn buckets_tile_all_numbers() {
    let mut next = Some(0);
    while let Some(start) = next {
        let range = Magnitude::of(start).range();
        assert_eq!(*range.start(), start);
        assert_eq!(Magnitude::of(*range.end()), Magnitude::of(start));
        next = range.end().checked_add(1);
    }
}

#[test]
fn counts_saturate_and_zero_counts_leave_no_entry() {
    let mut histogram = ExactHistogram::new();
    histogram.record_many("never", 0);
    assert!(histogram.is_empty());
    histogram.record_many("often", u64::MAX);
    histogram.record("often");
    assert_eq!(histogram.total(), u64::MAX);
}

#[cfg(feature = "serde")]
#[test]
fn both_kinds_serialise() {
    let pair: (ExactHistogram, MagnitudeHistogram) =
        ([3, 3, 70].into_iter().collect(), [0, 5_000].into_iter().collect());
    assert_eq!(pair, serde_json::from_str(&serde_json::to_string(&pair).unwrap()).unwrap());
}

proptest! {
    #[test]
    fn any_division_merges_to_the_whole(
        parts in prop::collection::vec(prop::collection::vec((any::<u64>(), 0..64_u32), 0..20), 0..6),
    ) {
        let values = |part: &Vec<(u64, u32)>| -> Vec<u64> {
            part.iter().map(|(bits, shift)| bits >> shift).collect()
        };
        let (mut exact, mut magnitudes) = (ExactHistogram::new(), MagnitudeHistogram::new());
        for part in parts.iter().rev() {
            exact += &values(part).into_iter().collect();
            magnitudes += &values(part).into_iter().collect();
        }
        let all: Vec<_> = parts.iter().flat_map(values).collect();
        prop_assert_eq!(exact.total(), all.len() as u64);
        prop_assert_eq!(exact, all.iter().copied().collect());
        prop_assert_eq!(&magnitudes, &all.iter().copied().collect());
        for (bucket, count) in magnitudes.iter() {
            let inside = all.iter().filter(|value| bucket.range().contains(value));
            prop_assert_eq!(count, inside.count() as u64);
        }
    }
}
