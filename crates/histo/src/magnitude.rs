use std::fmt;
use std::ops::{AddAssign, RangeInclusive};

use crate::version::Version;

/// One for zero, and one for each number of digits that a `u64` can have.
const BUCKETS: usize = 21;

const POWERS_OF_TEN: [u64; BUCKETS - 1] = {
    let (mut powers, mut at) = ([1; BUCKETS - 1], 1);
    while at < powers.len() {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

/// Counts of numbers by how many digits they have. It has a fixed size and never allocates.
///
/// ```
/// use histo::{Magnitude, MagnitudeHistogram};
///
/// let mut sizes = MagnitudeHistogram::new();
/// sizes.record(1_000);
/// sizes.record_many(9_999, 2);
/// assert_eq!(sizes.count(Magnitude::of(5_000)), 3);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MagnitudeHistogram {
    version: Version,
    counts: [u64; BUCKETS],
}

/// A bucket of a [`MagnitudeHistogram`]: zero alone, 1 to 9, 10 to 99, and so on.
///
/// It displays as `0s`, `1s`, `10s` or `100,000s`, in every locale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Magnitude {
    digits: u32,
}

impl MagnitudeHistogram {
    /// An empty histogram.
    pub const fn new() -> Self {
        Self { version: Version, counts: [0; BUCKETS] }
    }

    /// Counts `value` once.
    #[inline]
    pub fn record(&mut self, value: u64) {
        self.record_many(value, 1);
    }

    /// Counts `value` so many `times`.
    #[inline]
    pub fn record_many(&mut self, value: u64, times: u64) {
        let count = &mut self.counts[Magnitude::of(value).digits as usize];
        *count = count.saturating_add(times);
    }

    /// How many values fell in `bucket`.
    pub fn count(&self, bucket: Magnitude) -> u64 {
        self.counts[bucket.digits as usize]
    }

    /// How many values were counted.
    pub fn total(&self) -> u64 {
        self.counts.into_iter().fold(0, u64::saturating_add)
    }

    /// Whether nothing was counted.
    pub fn is_empty(&self) -> bool {
        self.total() == 0
    }

    /// The buckets that are not empty, with their counts, from small to large.
    pub fn iter(&self) -> impl Iterator<Item = (Magnitude, u64)> {
        let buckets = (0..).map(|digits| Magnitude { digits });
        buckets.zip(self.counts).filter(|&(_, count)| count > 0)
    }
}

impl Magnitude {
    /// The bucket that holds `value`. Digits are counted in integers, so it is always exact.
    #[inline]
    pub fn of(value: u64) -> Self {
        // The bits, times log10(2), are the digits or one less. `ilog10` takes twice as long.
        let digits = (value.bit_width() * 1233) >> 12;
        Self { digits: digits + u32::from(value >= POWERS_OF_TEN[digits as usize]) }
    }

    /// The values that fall in this bucket.
    pub fn range(self) -> RangeInclusive<u64> {
        let start = self.digits.checked_sub(1).map_or(0, |power| 10_u64.pow(power));
        start..=10_u64.checked_pow(self.digits).map_or(u64::MAX, |next| next - 1)
    }
}

impl fmt::Display for Magnitude {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(zeros) = self.digits.checked_sub(1) else { return formatter.pad("0s") };
        let thousands = ",000".repeat(zeros as usize / 3);
        formatter.pad(&format!("{}{thousands}s", 10_u32.pow(zeros % 3)))
    }
}

impl AddAssign<&Self> for MagnitudeHistogram {
    fn add_assign(&mut self, other: &Self) {
        for (count, more) in self.counts.iter_mut().zip(other.counts) {
            *count = count.saturating_add(more);
        }
    }
}

impl Extend<u64> for MagnitudeHistogram {
    fn extend<I: IntoIterator<Item = u64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.record(value));
    }
}

impl FromIterator<u64> for MagnitudeHistogram {
    fn from_iter<I: IntoIterator<Item = u64>>(values: I) -> Self {
        let mut histogram = Self::new();
        histogram.extend(values);
        histogram
    }
}
