//! Dates and times of day for any time that Arrow can hold.
//!
//! Images do hold years such as 55840, from programs that took microseconds for milliseconds. jiff
//! ends at 9999, but the calendar repeats every 400 years, so such times are moved by whole cycles.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time, date};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;

const DAY_MICROS: i64 = 86_400_000_000;
const CYCLE_YEARS: i64 = 400;
const CYCLE_DAYS: i64 = 146_097;
const CYCLE_MICROS: i64 = CYCLE_DAYS * DAY_MICROS;

/// Times within this many cycles stay where they are.
const NEAR_CYCLES: i64 = 18;

/// What a clock and a calendar show.
#[derive(Clone, Copy)]
pub(super) struct Local {
    /// Right in all but the year.
    pub(super) near: DateTime,
    cycles: i64,
}

/// How many cycles to take off `value` to bring it near, and what is left.
fn split(value: i64, cycle: i64) -> (i64, i64) {
    let all = value / cycle;
    let cycles = all - all.clamp(-NEAR_CYCLES, NEAR_CYCLES);
    (cycles, value - cycles * cycle)
}

fn near_instant(micros: i64) -> (i64, Timestamp) {
    let (cycles, micros) = split(micros, CYCLE_MICROS);
    (cycles, Timestamp::from_microsecond(micros).unwrap_or_default())
}

impl Local {
    pub(super) fn at(micros: i64, zone: &TimeZone) -> Self {
        let (cycles, instant) = near_instant(micros);
        Self { near: zone.to_datetime(instant), cycles }
    }

    pub(super) fn midnight(days: i32) -> Option<Self> {
        Some(Self::at(i64::from(days).checked_mul(DAY_MICROS)?, &TimeZone::UTC))
    }

    /// Reads `2024-1-31 23:59:59.5`, which may end after any number. Also gives the zone after it.
    pub(super) fn parse(text: &str) -> Option<(Self, &str)> {
        const SEPARATORS: [&[char]; 7] = [&[], &['-'], &['-'], &[' ', 'T'], &[':'], &[':'], &['.']];
        let sign = if text.starts_with('-') { -1 } else { 1 };
        let mut text = text.trim_prefix(['+', '-']);
        let (mut fields, mut count) = ([0, 1, 1, 0, 0, 0, 0], 0);
        for separator in SEPARATORS {
            let rest = if count == 0 { Some(text) } else { text.strip_prefix(separator) };
            let Some(rest) = rest else { break };
            let digits;
            (digits, text) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            fields[count] = match (count, digits.len()) {
                (0, 4..=6) | (1..=5, 1 | 2) => digits.parse().ok()?,
                (6, _) => format!("{digits:0<6.6}000").parse().ok()?,
                _ => return None,
            };
            count += 1;
        }
        let [year, month, day, hour, minute, second, nanos]: [i32; 7] = fields;
        let (cycles, year) = split((sign * year).into(), CYCLE_YEARS);
        let date = Date::new(year as i16, month as i8, day as i8).ok()?;
        let time = Time::new(hour as i8, minute as i8, second as i8, nanos).ok()?;
        let local = Self { near: date.to_datetime(time), cycles };
        (text.is_empty() || count >= 6).then_some((local, text.trim_ascii_start()))
    }

    pub(super) fn year(self) -> i32 {
        i32::from(self.near.year()) + (self.cycles * CYCLE_YEARS) as i32
    }

    /// Its date as Arrow holds one.
    pub(super) fn days(self) -> i32 {
        let days = self.near.date().duration_since(date(1970, 1, 1)).as_hours() / 24;
        (days + self.cycles * CYCLE_DAYS) as i32
    }

    pub(super) fn micros(self, zone: &TimeZone) -> Option<i64> {
        let near = zone.to_timestamp(self.near).ok()?.as_microsecond();
        near.checked_add(self.cycles.checked_mul(CYCLE_MICROS)?)
    }
}

/// Reads a time as [`Local::parse`] does. It is in `zone` unless it names its own.
pub(super) fn parse_micros(text: &str, zone: &TimeZone) -> Option<i64> {
    match Local::parse(text)? {
        (local, "") => local.micros(zone),
        (local, "Z") => local.micros(&TimeZone::UTC),
        (local, name) => local.micros(&DateTimeParser::new().parse_time_zone(name).ok()?),
    }
}

/// Appends a time by a pattern of `strftime`. As in Java, a year of five digits has a sign.
pub(super) fn format(micros: i64, zone: &TimeZone, pattern: &str, text: &mut String) -> Option<()> {
    let (cycles, instant) = near_instant(micros);
    let time = instant.to_zoned_datetime(zone.clone());
    let year = Local { near: time.datetime(), cycles }.year();
    let fields = BrokenDownTime::from(&time);
    if cycles == 0 && (1969..=2068).contains(&year) {
        return fields.format(pattern, text).ok();
    }
    let whole =
        if (0..=9999).contains(&year) { format!("{year:04}") } else { format!("{year:+05}") };
    let short = format!("{:02}", year.abs() % 100);
    let parts = pattern.split("%%").map(|part| part.replace("%Y", &whole).replace("%y", &short));
    fields.format(parts.collect::<Vec<_>>().join("%%"), text).ok()
}
