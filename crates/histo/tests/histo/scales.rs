use std::fmt::Debug;

use histo::{Decades, Error, ExactHistogram, Histogram, Linear, Logarithmic, Number, Scale};
use proptest::prelude::*;

fn edges(scale: &impl Scale, value: f64) -> (f64, f64) {
    scale.edges(scale.key(value))
}

fn filled<S: Scale>(scale: S, values: &[f64]) -> Histogram<S> {
    let mut histogram = Histogram::new(scale);
    histogram.extend(values.iter().copied());
    histogram
}

fn holds((from, until): (f64, f64), value: f64) -> bool {
    (from <= value && value < until) || (until < value && value <= from)
}

fn any_value() -> impl Strategy<Value = f64> {
    prop_oneof![
        proptest::num::f64::ANY,
        -1e3..1e3,
        (-3000..3000).prop_map(|n| f64::from(n) / 100.0)
    ]
}

fn merges_to_the_whole<S: Scale + Copy + Debug>(scale: S, parts: &[Vec<f64>]) -> Histogram<S> {
    let mut merged = Histogram::new(scale);
    parts.iter().rev().for_each(|part| merged.merge(&filled(scale, part)).unwrap());
    assert_eq!(merged, filled(scale, &parts.concat()));
    assert_eq!(merged.total(), parts.concat().len() as u64);
    merged
}

#[test]
fn decimal_edges_start_their_buckets() {
    let hundredths = Linear::new(0.01).unwrap();
    for number in -10_000..10_000 {
        let value = f64::from(number) / 100.0;
        assert_eq!(edges(&hundredths, value).0, value);
    }
    for power in -307..=308 {
        let value: f64 = format!("1e{power}").parse().unwrap();
        assert_eq!(edges(&Decades, value).0, value);
        assert_eq!(edges(&Decades, -value.next_down()).1, -value);
    }
}

#[test]
fn zero_negatives_and_non_finite_values_have_their_places() {
    let values = [f64::NAN, f64::NEG_INFINITY, -3.0, -0.0, 0.0, 5.0, f64::INFINITY];
    let histogram = filled(Logarithmic::new(1).unwrap(), &values);
    let buckets: Vec<_> = histogram.buckets().map(|b| (b.from, b.until, b.count)).collect();
    assert_eq!(buckets, [(-2.0, -4.0, 1), (0.0, 0.0, 2), (4.0, 8.0, 1)]);
    assert!(histogram.non_finite().iter().all(|(_, count)| count == 1));
    let quantiles = [0.0, 0.5, 1.0, 1.5, f64::NAN].map(|share| histogram.quantile(share));
    assert_eq!(quantiles, [Some(f64::NEG_INFINITY), Some(0.0), Some(f64::INFINITY), None, None]);
    assert_eq!(filled(Decades, &[f64::NAN]).quantile(0.5), None);
}

#[test]
fn exact_quantiles_go_by_nearest_rank() {
    let histogram: ExactHistogram = (1..=100).collect();
    for percent in 1..=100 {
        assert_eq!(histogram.quantile(percent as f64 / 100.0), Some(&percent));
    }
}

#[test]
fn impossible_scales_and_merges_are_refused() {
    assert_eq!([0.0, -1.0, f64::NAN].map(Linear::new), [Err(Error::BadWidth); 3]);
    assert_eq!([0, 3, 1 << 17].map(Logarithmic::new), [Err(Error::BadSteps); 3]);
    let [mut narrow, wide] = [1.0, 2.0].map(|width| Histogram::new(Linear::new(width).unwrap()));
    assert_eq!(narrow.merge(&wide), Err(Error::DifferentScales));
}

proptest! {
    #[test]
    fn a_value_lies_in_its_bucket(
        values in prop::collection::vec(any_value(), 50),
        width in prop_oneof![Just(0.05), Just(1.0), 1e-9..1e9],
        steps in 0..=16_u32,
    ) {
        let (linear, logarithmic) = (Linear::new(width)?, Logarithmic::new(1 << steps)?);
        for value in values.into_iter().filter(|value| value.is_normal()) {
            let (from, _) = edges(&linear, value);
            for near in [value, from, from.next_down().max(f64::MIN)] {
                prop_assert!(holds(edges(&linear, near), near), "{near}");
            }
            prop_assert!(holds(edges(&logarithmic, value), value), "{value}");
            prop_assert!(holds(edges(&Decades, value), value), "{value}");
        }
    }

    #[test]
    fn quantiles_keep_their_bound(values in prop::collection::vec(-1e9..1e9, 1..200), share in 0.0..=1.0) {
        let exact: ExactHistogram<Number> = values.iter().map(|&value: &f64| value.into()).collect();
        let truth = exact.quantile(share).unwrap().to_f64();
        let histogram = filled(Logarithmic::default(), &values);
        let ratio = truth / histogram.quantile(share).unwrap();
        prop_assert!((1.0..1.0 + histogram.scale().relative_error()).contains(&ratio));
        let error = truth - filled(Linear::new(1e6)?, &values).quantile(share).unwrap();
        prop_assert!((0.0..1e6).contains(&error));
    }

    #[test]
    fn any_division_merges_to_the_whole(
        parts in prop::collection::vec(prop::collection::vec(any_value(), 0..30), 0..5),
    ) {
        let _all = (
            merges_to_the_whole(Linear::new(0.3)?, &parts),
            merges_to_the_whole(Logarithmic::default(), &parts),
            merges_to_the_whole(Decades, &parts),
            parts.concat().into_iter().map(Number::from).collect::<ExactHistogram<_>>(),
        );
        #[cfg(feature = "serde")]
        prop_assert_eq!(&_all, &serde_json::from_str(&serde_json::to_string(&_all)?)?);
    }

    #[test]
    fn numbers_keep_every_integer(left: i64, right: u64) {
        let numbers = [left.to_string(), right.to_string()].map(|text| text.parse::<Number>().unwrap());
        prop_assert_eq!(numbers.map(Number::to_integer), [Some(left.into()), Some(right.into())]);
        prop_assert_eq!(numbers[0].cmp(&numbers[1]), i128::from(left).cmp(&right.into()));
        prop_assert!(numbers[0].to_f64_toward_zero().abs() as u64 <= left.unsigned_abs());
    }
}
