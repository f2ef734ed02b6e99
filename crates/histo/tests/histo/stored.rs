//! The serialised forms of version 1 stay readable.

use std::fmt::Debug;

use histo::*;
use serde::de::DeserializeOwned;

#[track_caller]
fn assert_opens_as<H>(mut histogram: H, stored: &str)
where
    H: DeserializeOwned + Debug + PartialEq + Extend<f64>,
{
    histogram.extend([0.5, 3.0, 3.0]);
    assert_holds(&histogram, stored);
}

#[track_caller]
fn assert_holds<H: DeserializeOwned + Debug + PartialEq>(histogram: &H, fields: &str) {
    let open = |version| serde_json::from_str::<H>(&format!(r#"{{"version":{version},{fields}}}"#));
    assert_eq!(&open(1).unwrap(), histogram);
    assert!(open(2).unwrap_err().to_string().contains("version 2 are not supported"));
}

#[test]
fn histograms_of_version_1_open_and_later_ones_are_refused() {
    let others = r#""non_finite":{"negative_infinity":0,"positive_infinity":0,"nan":0}"#;
    let stored = |scale, counts| format!(r#""scale":{scale},"counts":{counts},{others}"#);
    let linear = Histogram::new(Linear::new(0.5).unwrap());
    assert_opens_as(linear, &stored(r#""0.5""#, "[[1,1],[6,2]]"));
    let logarithmic = Histogram::new(Logarithmic::new(1).unwrap());
    assert_opens_as(logarithmic, &stored("1", "[[1022,1],[1024,2]]"));
    assert_opens_as(Histogram::new(Decades), &stored("null", "[[308,1],[309,2]]"));

    let bins = "[[4602678819172646912,1],[4613937818241073152,2]]";
    let hive = format!(r#""most_bins":4,"bins":{bins},"random":25214885794"#);
    assert_opens_as(HiveHistogram::new(4).unwrap(), &hive);
    assert_holds(&ExactHistogram::<u64>::from_iter([3, 70, 3]), r#""counts":{"3":2,"70":1}"#);
    let counts = r#""counts":[1,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]"#;
    assert_holds(&MagnitudeHistogram::from_iter([0, 10, 99]), counts);
}
