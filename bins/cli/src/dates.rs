//! Dates and times as people type them.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

/// Parses a date whose year comes first: `2026-03-01`, `2026/3/1`, `2026.03.01` or `20260301`.
///
/// `01/03/2026` has two readings, so it is refused.
pub fn parse_date(text: &str) -> Result<Date, &'static str> {
    let text = text.trim().replace(['/', '.'], "-");
    let date = text.parse().or_else(|_| Date::strptime("%Y-%m-%d", &text)).ok();
    let date = date.filter(|date: &Date| (1000..9000).contains(&date.year()));
    date.ok_or("expected a date with the year first, such as 2026-03-01")
}

/// Parses a date as [`parse_date`] does, and perhaps a time after a `T` or a space. Without an
/// offset, `Z` or `UTC` it is in `zone`.
pub fn parse_moment(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    let text = text.trim().to_ascii_uppercase().replace(" UTC", "Z");
    let (date, time) = text.split_once(['T', ' ']).unwrap_or((&text, "00"));
    let time = time.trim_start();
    let lacks_zero = time.as_bytes().get(1).is_none_or(|second| !second.is_ascii_digit());
    let standard =
        format!("{}T{}{time}", parse_date(date).ok()?, if lacks_zero { "0" } else { "" });
    let pieces = Pieces::parse(&standard).ok()?;
    let time = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    match pieces.to_numeric_offset() {
        Some(offset) => offset.to_timestamp(time).ok(),
        None if pieces.time_zone_annotation().is_some() => None,
        None => zone.to_timestamp(time).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_are_one_moment() {
        let zone = TimeZone::fixed(jiff::tz::offset(9));
        for text in [
            "2026-03-01T09",
            " 2026/3/1 9:00 ",
            "2026.03.01  09:00:00.000",
            "20260301t0900",
            "2026-03-01 00:00 UTC",
            "2026-03-01T00:00z",
            "2026-02-28T19:00-05:00",
        ] {
            assert_eq!(parse_moment(text, &zone), "2026-03-01T00:00Z".parse().ok(), "{text}");
        }
        assert_eq!(parse_moment("2026/03/01", &zone), "2026-02-28T15:00Z".parse().ok());
    }

    #[test]
    fn what_has_two_readings_or_none_is_refused() {
        for text in ["01/03/2026", "26-03-01", "2026-02-30", "2026-03-01 9:00 PM", "12h", ""] {
            assert_eq!(parse_moment(text, &TimeZone::UTC), None, "{text}");
        }
    }
}
