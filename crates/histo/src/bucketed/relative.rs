//! Scales whose buckets grow with the value.
//!
//! Negative numbers mirror the positive ones. Zero has a bucket of its own, which also holds the
//! subnormal numbers, those nearer to it than 2.2e-308.

use std::sync::LazyLock;

use super::Scale;
use crate::Error;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// Buckets that cut each doubling, such as 64 to 128, into equal steps.
///
/// No bucket is wider than [`relative_error`](Self::relative_error) times its edge nearer to zero,
/// and whole numbers up to twice the steps each start a bucket. The default has 128 steps, for
/// under 0.8%. Negative numbers mirror the positive ones. Zero has a bucket of its own, which also
/// holds the subnormal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "u32", try_from = "u32"))]
pub struct Logarithmic {
    /// How many low bits of an `f64` do not decide its bucket.
    ignored_bits: u32,
}

/// Buckets from one power of ten to the next: 0.1 to 1, 1 to 10 and so on.
///
/// Negative numbers and zero are as on a [`Logarithmic`] scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[expect(clippy::exhaustive_structs, reason = "it has no settings")]
pub struct Decades;

impl Logarithmic {
    /// So many `steps` for each doubling.
    ///
    /// # Errors
    ///
    /// [`Error::BadSteps`] unless it is a power of two from 1 to 65,536.
    pub fn new(steps: u32) -> Result<Self, Error> {
        if !steps.is_power_of_two() || steps > 1 << 16 {
            return Err(Error::BadSteps);
        }
        Ok(Self { ignored_bits: FRACTION_BITS - steps.ilog2() })
    }

    /// The buckets for each doubling.
    pub fn steps(&self) -> u32 {
        1 << (FRACTION_BITS - self.ignored_bits)
    }

    /// One over the steps. A quantile is nearer to zero than the true one by less than this share.
    pub fn relative_error(&self) -> f64 {
        1.0 / f64::from(self.steps())
    }
}

impl Default for Logarithmic {
    fn default() -> Self {
        Self { ignored_bits: FRACTION_BITS - 7 }
    }
}

impl Scale for Logarithmic {
    #[inline]
    fn key(&self, value: f64) -> i64 {
        mirrored_key(value, |size| (size.to_bits() >> self.ignored_bits) as i64)
    }

    fn edges(&self, key: i64) -> (f64, f64) {
        mirrored_edges(key, |step| f64::from_bits(step << self.ignored_bits))
    }
}

impl From<Logarithmic> for u32 {
    fn from(scale: Logarithmic) -> Self {
        scale.steps()
    }
}

impl TryFrom<u32> for Logarithmic {
    type Error = Error;

    fn try_from(steps: u32) -> Result<Self, Error> {
        Self::new(steps)
    }
}

/// The power of ten at index 0 of [`POWERS_OF_TEN`], which no normal number falls on.
const LOWEST_POWER: i64 = -309;

/// Parsed, since `powi` does not give the nearest `f64`.
static POWERS_OF_TEN: LazyLock<Vec<f64>> = LazyLock::new(|| {
    (LOWEST_POWER..=309).filter_map(|power| format!("1e{power}").parse().ok()).collect()
});

impl Scale for Decades {
    #[inline]
    fn key(&self, value: f64) -> i64 {
        mirrored_key(value, |size| {
            // The power of two, times log10(2), is the power of ten or one less.
            let power_of_two = (size.to_bits() >> FRACTION_BITS) as i64 - 1023;
            let index = ((power_of_two * 78_913) >> 18) - LOWEST_POWER;
            index + i64::from(size >= POWERS_OF_TEN[index as usize + 1])
        })
    }

    fn edges(&self, key: i64) -> (f64, f64) {
        let power =
            |index: u64| POWERS_OF_TEN.get(index as usize).copied().unwrap_or(f64::INFINITY);
        mirrored_edges(key, |index| power(index).max(f64::MIN_POSITIVE))
    }
}

#[inline]
fn mirrored_key(value: f64, key_of_size: impl Fn(f64) -> i64) -> i64 {
    if value >= f64::MIN_POSITIVE {
        key_of_size(value)
    } else if value <= -f64::MIN_POSITIVE {
        -key_of_size(-value)
    } else {
        0
    }
}

fn mirrored_edges(key: i64, edge: impl Fn(u64) -> f64) -> (f64, f64) {
    let (sign, step) = (key.signum() as f64, key.unsigned_abs());
    if key == 0 { (0.0, 0.0) } else { (sign * edge(step), sign * edge(step + 1)) }
}
