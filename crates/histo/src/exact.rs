use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::AddAssign;

use crate::version::Version;

/// A count for each distinct value. Memory grows with the number of distinct values.
///
/// For fractions, count [`Number`](crate::Number)s.
///
/// ```
/// use histo::ExactHistogram;
///
/// let replication: ExactHistogram<u16> = [3, 3, 1, 3].into_iter().collect();
/// assert_eq!(replication.count(&3), 3);
/// assert_eq!(replication.iter().collect::<Vec<_>>(), [(&1, 1), (&3, 3)]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ExactHistogram<T: Ord = u64> {
    version: Version,
    counts: BTreeMap<T, u64>,
}

impl<T: Ord> ExactHistogram<T> {
    /// An empty histogram.
    pub const fn new() -> Self {
        Self { version: Version, counts: BTreeMap::new() }
    }

    /// Counts `value` once.
    pub fn record(&mut self, value: T) {
        self.record_many(value, 1);
    }

    /// Counts `value` so many `times`.
    pub fn record_many(&mut self, value: T, times: u64) {
        if times > 0 {
            let count = self.counts.entry(value).or_default();
            *count = count.saturating_add(times);
        }
    }

    /// How often `value` was counted.
    pub fn count<Q: Ord + ?Sized>(&self, value: &Q) -> u64
    where
        T: Borrow<Q>,
    {
        self.counts.get(value).copied().unwrap_or(0)
    }

    /// The sum of all counts.
    pub fn total(&self) -> u64 {
        self.counts.values().copied().fold(0, u64::saturating_add)
    }

    /// Whether nothing was counted.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// The smallest value that at least `share` of all values do not exceed.
    ///
    /// It is `None` if nothing was counted or `share` is not from 0 to 1.
    pub fn quantile(&self, share: f64) -> Option<&T> {
        crate::rank::quantile(self.iter(), self.total(), share)
    }

    /// The values with their counts, in ascending order of value.
    pub fn iter(&self) -> impl Iterator<Item = (&T, u64)> {
        self.counts.iter().map(|(value, &count)| (value, count))
    }
}

impl<T: Ord> Default for ExactHistogram<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Ord + Clone> AddAssign<&Self> for ExactHistogram<T> {
    fn add_assign(&mut self, other: &Self) {
        other.iter().for_each(|(value, count)| self.record_many(value.clone(), count));
    }
}

impl<T: Ord> Extend<T> for ExactHistogram<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.record(value));
    }
}

impl<T: Ord> FromIterator<T> for ExactHistogram<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut histogram = Self::new();
        histogram.extend(values);
        histogram
    }
}
