//! Times as text, quickly enough to print two for every inode.

use jiff::Timestamp;
use jiff::tz::TimeZone;

const DAY: i64 = 86_400;

/// The calendar, with its weekdays, repeats after this many days: 400 years.
const CYCLE: i64 = 146_097;

/// How many days are remembered: enough for the times of most file systems.
const REMEMBERED: usize = 4096;

/// Prints times as `yyyy-MM-dd HH:mm` in one zone, as `hdfs oiv` and `hdfs dfs -ls` do.
///
/// ```
/// use fsimage::{Clock, TimeZone};
///
/// let mut text = Vec::new();
/// Clock::new(TimeZone::UTC).write(1_700_000_000_000, &mut text);
/// assert_eq!(text, b"2023-11-14 22:13");
/// ```
#[derive(Clone, Debug)]
pub struct Clock {
    zone: TimeZone,
    /// A day in UTC, and the zone's offset if that is the same all day.
    offsets: Vec<(i64, Option<i32>)>,
    /// A local day, and its text.
    dates: Vec<(i64, [u8; 10])>,
}

impl Clock {
    /// A clock for `zone`.
    pub fn new(zone: TimeZone) -> Self {
        let (offsets, dates) = ((i64::MIN, None), (i64::MIN, [0; 10]));
        Self { zone, offsets: vec![offsets; REMEMBERED], dates: vec![dates; REMEMBERED] }
    }

    /// Appends a time given in milliseconds since 1970 UTC.
    #[inline]
    pub fn write(&mut self, milliseconds: i64, output: &mut Vec<u8>) {
        let local = self.local_second(milliseconds);
        let (day, minute) = (local.div_euclid(DAY), local.rem_euclid(DAY) as u32 / 60);
        match &self.dates[day as usize % REMEMBERED] {
            (known, text) if *known == day => output.extend_from_slice(text),
            _ => self.write_new_date(day, output),
        }
        let [hour, minute] = [minute / 60, minute % 60]
            .map(|number| [number / 10, number % 10].map(|digit| b'0' + digit as u8));
        output.extend_from_slice(&[b' ', hour[0], hour[1], b':', minute[0], minute[1]]);
    }

    /// A time in UTC, to the millisecond: `2024-01-31T23:59:59.123Z`.
    pub fn iso(milliseconds: i64) -> String {
        iso_text(milliseconds) + "Z"
    }

    /// The date of a time in the zone, as days since 1970.
    #[inline]
    pub(crate) fn day(&mut self, milliseconds: i64) -> i64 {
        self.local_second(milliseconds).div_euclid(DAY)
    }

    #[inline(always)]
    fn local_second(&mut self, milliseconds: i64) -> i64 {
        let second = milliseconds.div_euclid(1000);
        second + i64::from(self.offset(second))
    }

    #[cold]
    fn write_new_date(&mut self, day: i64, output: &mut Vec<u8>) {
        let text = date_text(day);
        output.extend_from_slice(text.as_bytes());
        if let Ok(text) = text.as_bytes().try_into() {
            self.dates[day as usize % REMEMBERED] = (day, text);
        }
    }

    #[inline]
    fn offset(&mut self, second: i64) -> i32 {
        let day = second.div_euclid(DAY);
        let known = &mut self.offsets[day as usize % REMEMBERED];
        if known.0 != day {
            let [first, last] = [0, DAY - 1].map(|into| offset_at(&self.zone, day * DAY + into));
            *known = (day, (first == last).then_some(first));
        }
        known.1.unwrap_or_else(|| offset_at(&self.zone, second))
    }
}

/// Clients do set times in the wrong unit, which land far beyond the year 9999.
fn offset_at(zone: &TimeZone, second: i64) -> i32 {
    let same_in_the_calendar =
        || Timestamp::from_second(second.rem_euclid(CYCLE * DAY) + CYCLE * DAY);
    let time = Timestamp::from_second(second).or_else(|_| same_in_the_calendar());
    zone.to_offset(time.unwrap_or_default()).seconds()
}

fn date_text(day: i64) -> String {
    let early = Timestamp::from_second(day.rem_euclid(CYCLE) * DAY).unwrap_or_default();
    let date = TimeZone::UTC.to_datetime(early);
    let year = i64::from(date.year()) + 400 * day.div_euclid(CYCLE);
    format!("{year:04}-{:02}-{:02}", date.month(), date.day())
}

/// A time in UTC as `2024-01-31T23:59:59.123`.
pub(crate) fn iso_text(milliseconds: i64) -> String {
    let (day, time) = (milliseconds.div_euclid(DAY * 1000), milliseconds.rem_euclid(DAY * 1000));
    let (hour, minute, second) = (time / 3_600_000, time / 60_000 % 60, time / 1000 % 60);
    format!("{}T{hour:02}:{minute:02}:{second:02}.{:03}", date_text(day), time % 1000)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn agrees_with_the_calendar_across_changes_of_offset(start in -1_i64 << 40..1 << 42) {
            let zone = TimeZone::posix("LHST-10:30LHDT-11,M10.1.0,M4.1.0").unwrap();
            let mut clock = Clock::new(zone.clone());
            for time in (start..).step_by(17_000_000).take(2000) {
                let mut text = Vec::new();
                clock.write(time, &mut text);
                let local = zone.to_datetime(Timestamp::from_millisecond(time).unwrap());
                prop_assert_eq!(text, local.strftime("%F %H:%M").to_string().into_bytes());
            }
        }
    }

    #[test]
    fn prints_the_latest_time_as_java_does() {
        assert_eq!(iso_text(i64::MAX), "292278994-08-17T07:12:55.807");
    }
}
