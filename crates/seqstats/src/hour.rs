use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::{Error, Result};

const SECONDS: i64 = 3600;

/// The last hour of 2105, after which records have no [`Time`](crate::Time).
const LAST: i64 = 1_192_151;

/// An hour in UTC, from 1970 to 2105. It displays as `2026-03-01T10`.
///
/// It parses from any spelling that starts with the year. A time within the hour names it too, and
/// an offset is applied.
///
/// ```
/// use seqstats::Hour;
///
/// let hour: Hour = "2026-03-01T10".parse()?;
/// for text in ["2026/3/1/10", "2026030110", "2026-03-01 11:00+01:00", "year=2026/month=3/day=1/hour=10"] {
///     assert_eq!(text.parse::<Hour>()?, hour);
/// }
/// assert_eq!(hour.plus(-11).to_string(), "2026-02-28T23");
/// # Ok::<(), seqstats::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hour(i64);

impl Hour {
    /// The hour that the system's clock is in.
    pub fn now() -> Self {
        Self(0).plus(Timestamp::now().as_second() / SECONDS)
    }

    /// So many hours later, or earlier if negative. It stops at the ends of the range.
    #[must_use]
    pub fn plus(self, hours: i64) -> Self {
        Self(self.0.saturating_add(hours).clamp(0, LAST))
    }

    /// How many hours this is after `earlier`; negative if it is before.
    pub fn since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }

    /// Its start, in seconds since the start of 1970.
    pub fn unix_seconds(self) -> i64 {
        self.0 * SECONDS
    }

    /// The year, month, day and hour.
    pub(crate) fn fields(self) -> [i16; 4] {
        let start = Timestamp::from_second(self.unix_seconds()).unwrap_or_default();
        let time = Offset::UTC.to_datetime(start);
        [time.year(), time.month().into(), time.day().into(), time.hour().into()]
    }

    pub(crate) fn from_fields([year, month, day, hour]: [i16; 4]) -> Option<Self> {
        let [month, day, hour] = [month, day, hour].map(|field| i8::try_from(field).ok());
        Self::at(DateTime::new(year, month?, day?, hour?, 0, 0, 0).ok()?, Offset::UTC)
    }

    /// Reads the names of four nested directories, such as `year=2026` or `2026` and so on.
    pub(crate) fn from_names(names: &[&str]) -> Option<Self> {
        let [year, month, day, hour] = <[&str; 4]>::try_from(names).ok()?;
        Self::from_fields([field(0, year)?, field(1, month)?, field(2, day)?, field(3, hour)?])
    }

    fn at(time: DateTime, offset: Offset) -> Option<Self> {
        let hours = offset.to_timestamp(time).ok()?.as_second().div_euclid(SECONDS);
        (0..=LAST).contains(&hours).then_some(Self(hours))
    }

    fn from_iso_8601(text: &str) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        // A zone's name alone would be taken for UTC.
        let is_plain = pieces.time_zone_annotation().is_none();
        let offset = pieces.to_numeric_offset().or(is_plain.then_some(Offset::UTC))?;
        Self::at(pieces.date().to_datetime(pieces.time()?), offset)
    }

    fn from_digits(text: &str) -> Option<Self> {
        let names = [text.get(..4)?, text.get(4..6)?, text.get(6..8)?, text.get(8..)?];
        Self::from_names(&names).filter(|_| text.len() == 10)
    }

    fn from_separated(text: &str) -> Option<Self> {
        let text = text.trim_suffix('z').replace("month=", "");
        let (text, minutes) = text.split_once(':').unwrap_or((&text, "00"));
        let is_sixtieth = |part: &str| part.len() == 2 && part.parse().is_ok_and(|n: u8| n < 60);
        let names = text.split(['-', '/', '.', '_', ',', ' ', 't']).filter(|name| !name.is_empty());
        Self::from_names(&names.collect::<Vec<_>>()).filter(|_| minutes.split(':').all(is_sixtieth))
    }
}

/// The number in the name of a directory, at a depth from 0 for the year to 3 for the hour.
pub(crate) fn field(depth: usize, name: &str) -> Option<i16> {
    let digits = name.trim_prefix(["year=", "month=", "day=", "hour="][depth]);
    let has_length = if depth == 0 { digits.len() == 4 } else { digits.len() <= 2 };
    digits.parse().ok().filter(|_| has_length && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

impl FromStr for Hour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        // The old status table labels its rows as ISO intervals.
        let bare = lower.trim_end_matches("/1h").trim_end_matches("utc").trim_end();
        Self::from_iso_8601(bare)
            .or_else(|| Self::from_digits(bare))
            .or_else(|| Self::from_separated(bare))
            .ok_or_else(|| Error::BadHour { text: text.to_owned() })
    }
}

impl fmt::Display for Hour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [year, month, day, hour] = self.fields();
        write!(formatter, "{year}-{month:02}-{day:02}T{hour:02}")
    }
}
