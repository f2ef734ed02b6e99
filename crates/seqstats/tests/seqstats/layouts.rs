//! Hours as people type them, and as directories spell them.

use std::fs;

use proptest::prelude::*;
use seqstats::{Archive, Hour, Location, Partition};

#[test]
fn an_hour_is_read_in_the_usual_spellings() {
    for text in [
        "2026-03-01T07",
        "2026-03-01t07z",
        " 2026-03-01 07 ",
        "2026-03-01T07:00Z",
        "2026-03-01T07:59:59.5",
        "2026-03-01 07:00:00 UTC",
        "2026-02-28T23:00-08:00",
        "2026-03-01T07/1H",
        "2026-3-1T7",
        "2026-03-01 7:30",
        "2026-03-01-07",
        "2026-03-01_07",
        "2026/03/01/07/",
        "2026/3/1 07:00",
        "20260301T07",
        "2026030107",
        "year=2026/month=3/day=1/hour=7",
    ] {
        assert_eq!(text.parse::<Hour>().unwrap().to_string(), "2026-03-01T07", "{text}");
    }
    for text in [
        "",
        "2026-03-01",
        "20260301",
        "01/03/2026 07",
        "26-03-01-07",
        "2026-02-30T07",
        "2026-03-01T24",
        "2026-03-01 7:00 pm",
        "2026/03/01 07:00+02:00",
        "2026-03-01T07:00[Europe/Berlin]",
        "1772348400",
        "1969-12-31T23",
    ] {
        assert!(text.parse::<Hour>().is_err(), "{text}");
    }
}

#[test]
fn every_layout_is_found_from_each_of_its_roots() {
    let partition = Partition::new("text", "2025-04-05T07".parse().unwrap()).unwrap();
    for (source, hour) in [
        ("webrequest/webrequest_text", "hourly/2025/04/05/07"),
        ("webrequest/webrequest_text", "year=2025/month=04/day=05/hour=07"),
        ("webrequest_frontend/webrequest_frontend_text", "year=2025/month=04/day=05/hour=07"),
        ("webrequest/webrequest_source=text", "year=2025/month=4/day=5/hour=7"),
        ("text", "2025/04/05/07"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join(source);
        fs::create_dir_all(source.join(hour)).unwrap();
        let file = Location::local(source.join(hour).join("part-0"));
        assert_eq!(Partition::of_location(&file).unwrap().as_ref(), Some(&partition));
        for root in [folder.path(), source.parent().unwrap(), &source] {
            let archive = Archive::open(&Location::local(root)).unwrap();
            assert_eq!(archive.find(&partition).unwrap().unwrap().path(), source.join(hour));
            assert!(archive.find(&partition.plus(1)).unwrap().is_none());
            assert_eq!(archive.extent().unwrap(), Some((partition.hour(), partition.hour())));
        }
    }
}

#[test]
fn an_hour_in_two_places_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for source in ["webrequest/webrequest_text", "webrequest_frontend/webrequest_frontend_text"] {
        fs::create_dir_all(folder.path().join(source).join("year=2025/month=03/day=30/hour=07"))
            .unwrap();
    }
    let partition = Partition::new("text", "2025-03-30T07".parse().unwrap()).unwrap();
    let error =
        Archive::open(&Location::local(folder.path())).unwrap().find(&partition).unwrap_err();
    assert!(error.to_string().contains("also holds text 2025-03-30T07"), "{error}");
    assert!(Partition::new("../text", partition.hour()).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(300))]

    #[test]
    fn an_hour_survives_its_name_and_its_path(later in -600_000..800_000_i64) {
        let hour = "2026-03-01T10".parse::<Hour>().unwrap().plus(later);
        prop_assert_eq!(hour.to_string().parse::<Hour>().unwrap(), hour);
        let partition = Partition::new("text", hour).unwrap();
        let found = Partition::of_location(&Location::local(partition.hive_path())).unwrap();
        prop_assert_eq!(found, Some(partition));
    }
}
