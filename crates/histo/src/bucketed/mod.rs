mod counts;
mod linear;
mod relative;

use counts::Counts;
pub use linear::Linear;
pub use relative::{Decades, Logarithmic};

use crate::Error;
use crate::version::Version;

/// Counts of `f64`s in the buckets of a [`Scale`]. Memory grows with the buckets that are in use.
///
/// NaN and the infinities are in no bucket, and are counted in [`NonFinite`].
///
/// ```
/// use histo::{Histogram, Linear};
///
/// let mut histogram = Histogram::new(Linear::new(0.1)?);
/// histogram.extend([0.3, 0.35, -0.05, f64::NAN]);
/// let buckets: Vec<_> = histogram.buckets().map(|b| (b.from, b.until, b.count)).collect();
/// assert_eq!(buckets, [(-0.1, 0.0, 1), (0.3, 0.4, 2)]);
/// assert_eq!(histogram.non_finite().nan, 1);
/// # Ok::<(), histo::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Histogram<S> {
    version: Version,
    scale: S,
    counts: Counts,
    non_finite: NonFinite,
}

/// A division of the finite numbers into buckets.
pub trait Scale: PartialEq {
    /// The key of the bucket that holds a finite `value`. Larger values never have smaller keys.
    fn key(&self, value: f64) -> i64;

    /// The [`from`](Bucket::from) and [`until`](Bucket::until) of a bucket.
    fn edges(&self, key: i64) -> (f64, f64);
}

/// A bucket of a [`Histogram`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a range and its count")]
pub struct Bucket {
    /// The edge that belongs to it.
    pub from: f64,
    /// The edge that does not. It is the smaller one where a scale mirrors negative numbers.
    pub until: f64,
    /// How many values fell in it.
    pub count: u64,
}

/// How many values of a [`Histogram`] have no bucket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[expect(clippy::exhaustive_structs, reason = "a float has no others")]
pub struct NonFinite {
    /// Values of negative infinity.
    pub negative_infinity: u64,
    /// Values of positive infinity.
    pub positive_infinity: u64,
    /// Values that are not a number.
    pub nan: u64,
}

impl<S: Scale> Histogram<S> {
    /// An empty histogram.
    pub fn new(scale: S) -> Self {
        Self { version: Version, scale, counts: Counts::new(), non_finite: NonFinite::default() }
    }

    /// Counts `value` once.
    #[inline]
    pub fn record(&mut self, value: f64) {
        self.record_many(value, 1);
    }

    /// Counts `value` so many `times`.
    #[inline]
    pub fn record_many(&mut self, value: f64, times: u64) {
        if value.is_finite() {
            self.counts.add(self.scale.key(value), times);
        } else {
            self.non_finite.record(value, times);
        }
    }

    /// Adds the counts of `other`.
    ///
    /// # Errors
    ///
    /// [`Error::DifferentScales`] unless the scales are equal.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.scale != other.scale {
            return Err(Error::DifferentScales);
        }
        // In the order of their slots, the keys would pile up at one end of a smaller table.
        self.counts.extend(other.counts.sorted());
        other.non_finite.iter().for_each(|(value, count)| self.non_finite.record(value, count));
        Ok(())
    }

    /// Its scale.
    pub fn scale(&self) -> &S {
        &self.scale
    }

    /// The buckets that are not empty, from low to high.
    pub fn buckets(&self) -> impl Iterator<Item = Bucket> {
        self.counts.sorted().into_iter().map(|(key, count)| {
            let (from, until) = self.scale.edges(key);
            Bucket { from, until, count }
        })
    }

    /// The counts of NaN and the infinities.
    pub fn non_finite(&self) -> NonFinite {
        self.non_finite
    }

    /// How many values were counted, finite or not.
    pub fn total(&self) -> u64 {
        let finite = self.counts.unordered().map(|(_, count)| count);
        finite.chain(self.non_finite.iter().map(|(_, count)| count)).fold(0, u64::saturating_add)
    }

    /// Whether nothing was counted.
    pub fn is_empty(&self) -> bool {
        self.total() == 0
    }

    /// The [`from`](Bucket::from) of the bucket with the smallest value that at least `share` of
    /// all values do not exceed. So the error is below that bucket's width.
    ///
    /// Infinities take part and NaNs do not. It is `None` if there is no other value, or `share` is
    /// not from 0 to 1.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let NonFinite { negative_infinity, positive_infinity, .. } = self.non_finite;
        let mut counted = vec![(f64::NEG_INFINITY, negative_infinity)];
        counted.extend(self.buckets().map(|bucket| (bucket.from, bucket.count)));
        counted.push((f64::INFINITY, positive_infinity));
        let total = counted.iter().map(|&(_, count)| count).fold(0, u64::saturating_add);
        crate::rank::quantile(counted, total, share)
    }
}

impl<S: Scale + Default> Default for Histogram<S> {
    fn default() -> Self {
        Self::new(S::default())
    }
}

impl<S: Scale> Extend<f64> for Histogram<S> {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.record(value));
    }
}

impl NonFinite {
    /// Negative infinity, positive infinity and NaN, each with its count.
    pub fn iter(&self) -> impl Iterator<Item = (f64, u64)> + use<> {
        let counts = [self.negative_infinity, self.positive_infinity, self.nan];
        [f64::NEG_INFINITY, f64::INFINITY, f64::NAN].into_iter().zip(counts)
    }

    #[cold]
    fn record(&mut self, value: f64, times: u64) {
        let count = match value {
            f64::NEG_INFINITY => &mut self.negative_infinity,
            f64::INFINITY => &mut self.positive_infinity,
            _ => &mut self.nan,
        };
        *count = count.saturating_add(times);
    }
}
