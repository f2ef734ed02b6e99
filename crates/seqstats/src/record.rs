//! What is kept of a record: who numbered it, its number and its time.

use std::fmt;
use std::num::NonZero;

/// One record of a numbered log. Any of its fields can be null, as in [`Record::default`].
///
/// ```
/// use seqstats::Record;
///
/// let record = Record::new("cp1001", 42).with_process("7310").with_time(1_772_359_200);
/// let unnumbered = Record::new("cp1001", None);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record<'a> {
    pub(crate) host: Option<&'a [u8]>,
    pub(crate) process: Option<&'a [u8]>,
    pub(crate) sequence: Option<i64>,
    pub(crate) time: Option<Time>,
}

/// Who numbers records: a host, or one process on a host. It displays as `host` or `host/process`.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[expect(clippy::exhaustive_structs, reason = "callers make one to look it up")]
pub struct Counter {
    /// The host, unless the records name none.
    pub host: Option<String>,
    /// The process, if the records name one.
    pub process: Option<String>,
}

/// A whole second after the start of 1970 and before 2106. It displays in ISO 8601, in UTC.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Time(NonZero<u32>);

impl<'a> Record<'a> {
    /// A record of `host` with this number, and no process or time.
    pub fn new(host: &'a (impl AsRef<[u8]> + ?Sized), sequence: impl Into<Option<i64>>) -> Self {
        Self { host: Some(host.as_ref()), sequence: sequence.into(), ..Self::default() }
    }

    /// Names the process that numbered it.
    #[must_use]
    pub fn with_process(self, process: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { process: Some(process.as_ref()), ..self }
    }

    /// Gives its time, without which no restart can be told. One outside [`Time`]'s range is none.
    #[must_use]
    pub fn with_time(self, unix_seconds: i64) -> Self {
        Self { time: Time::from_unix_seconds(unix_seconds), ..self }
    }
}

impl Time {
    /// The time so many seconds after the start of 1970, if that is in range.
    #[inline]
    pub fn from_unix_seconds(seconds: i64) -> Option<Self> {
        u32::try_from(seconds).ok().and_then(Self::unpack)
    }

    /// The seconds since the start of 1970.
    #[inline]
    pub fn unix_seconds(self) -> i64 {
        self.0.get().into()
    }

    /// How many seconds this is after `earlier`; negative if it is before.
    pub(crate) fn since(self, earlier: Self) -> i64 {
        self.unix_seconds() - earlier.unix_seconds()
    }

    pub(crate) fn pack(time: Option<Self>) -> u32 {
        time.map_or(0, |time| time.0.get())
    }

    pub(crate) fn unpack(packed: u32) -> Option<Self> {
        NonZero::new(packed).map(Self)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        jiff::Timestamp::from_second(self.unix_seconds()).map_err(|_| fmt::Error)?.fmt(formatter)
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.host.as_deref().unwrap_or("(no host)"))?;
        self.process.iter().try_for_each(|process| write!(formatter, "/{process}"))
    }
}

/// Whether `text` is how a log shipper writes a field that has no value.
pub(crate) fn stands_for_null(text: &[u8]) -> bool {
    matches!(text, b"" | b"-")
}
