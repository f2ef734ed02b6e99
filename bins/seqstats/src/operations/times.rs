//! Times and ranges of them, in every spelling of an hour that `check` takes.

use std::ops::RangeInclusive;

use hadoop_jobs::{Result, Timestamp, parse_times};
use howdah_cli::parse_moment;
use jiff::tz::TimeZone;
use seqstats::Hour;

/// A time within an hour names that hour.
pub(super) fn parse_hours(text: &str) -> Result<RangeInclusive<Timestamp>> {
    parse_respelled(text, as_hour)
}

/// Minutes count, as a coordinator's actions can be less than an hour apart.
pub(super) fn parse_nominal_times(text: &str) -> Result<RangeInclusive<Timestamp>> {
    // Only what names an hour is respelled, so a date alone is still refused.
    parse_respelled(text, |end| match (as_hour(end)?, parse_moment(end, &TimeZone::UTC)) {
        (_, Some(moment)) => Some(moment.to_string()),
        (hour, None) => (!end.contains(':')).then_some(hour),
    })
}

fn as_hour(text: &str) -> Option<String> {
    text.parse().ok().as_ref().map(Hour::to_string)
}

fn parse_respelled(
    text: &str,
    respell: fn(&str) -> Option<String>,
) -> Result<RangeInclusive<Timestamp>> {
    let ends = text.split("..").flat_map(|part| part.split("::"));
    let ends: Vec<_> = ends.map(|end| respell(end).unwrap_or(end.to_owned())).collect();
    parse_times(&ends.join(".."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nominal_times_keep_their_minutes_and_hours_do_not() {
        let typed = "2026030109::2026/3/1 10:30";
        let standard = |text| parse_times(text).unwrap();
        assert_eq!(
            parse_nominal_times(typed).unwrap(),
            standard("2026-03-01T09..2026-03-01T10:30")
        );
        assert_eq!(parse_hours(typed).unwrap(), standard("2026-03-01T09..2026-03-01T10"));
        for unclear in ["2026-03-01", "2026/03/01", "2026/03/01/10:30"] {
            assert!(parse_nominal_times(unclear).is_err(), "{unclear}");
        }
    }
}
