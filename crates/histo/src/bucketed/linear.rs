use super::Scale;
use crate::{Error, Number};

/// Buckets this many widths from zero are the last, and have no outer edge.
const OUTERMOST: i64 = 1 << 50;

/// Buckets of one width, each from a multiple of it up to the next.
///
/// A width such as 0.1 is taken as the decimal that it looks like, so 0.3 starts a bucket. The two
/// buckets 2^50 widths from zero take in everything beyond them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "Number", try_from = "Number"))]
pub struct Linear {
    numerator: f64,
    denominator: f64,
    per_unit: f64,
}

impl Linear {
    /// Buckets of `width`.
    ///
    /// # Errors
    ///
    /// [`Error::BadWidth`] unless it is from 1e-100 to 1e100.
    pub fn new(width: f64) -> Result<Self, Error> {
        if !(1e-100..=1e100).contains(&width) {
            return Err(Error::BadWidth);
        }
        let (numerator, denominator) = (0..=15)
            .map(|decimals| 10_u64.pow(decimals) as f64)
            .map(|denominator| ((width * denominator).round(), denominator))
            .find(|(numerator, denominator)| numerator / denominator == width)
            .unwrap_or((width, 1.0));
        Ok(Self { numerator, denominator, per_unit: 1.0 / width })
    }

    /// The width of a bucket.
    pub fn width(&self) -> f64 {
        self.edge(1)
    }

    #[inline]
    fn edge(&self, key: i64) -> f64 {
        key as f64 * self.numerator / self.denominator
    }

    /// Lets the edges themselves decide, where rounding could have spoilt the `guess`.
    fn key_near(&self, guess: f64, value: f64) -> i64 {
        let mut key = (guess as i64).clamp(-OUTERMOST, OUTERMOST);
        while key > -OUTERMOST && value < self.edge(key) {
            key -= 1;
        }
        while key < OUTERMOST && value >= self.edge(key + 1) {
            key += 1;
        }
        key
    }
}

impl Scale for Linear {
    #[inline]
    fn key(&self, value: f64) -> i64 {
        // Adding this leaves a number below 2^31 in the low bits of the sum, with 20 binary places.
        const FIXED_POINT: f64 = (3_u64 << 31) as f64;
        let guess = value * self.per_unit;
        let fixed = (guess + FIXED_POINT).to_bits().wrapping_sub(FIXED_POINT.to_bits()) as i64;
        let is_clear_of_edges = fixed & 0xf_ffff != 0 && guess.abs() < (1 << 28) as f64;
        if is_clear_of_edges { fixed >> 20 } else { self.key_near(guess, value) }
    }

    fn edges(&self, key: i64) -> (f64, f64) {
        let from = if key <= -OUTERMOST { f64::MIN } else { self.edge(key) };
        (from, if key >= OUTERMOST { f64::INFINITY } else { self.edge(key + 1) })
    }
}

impl From<Linear> for Number {
    fn from(scale: Linear) -> Self {
        scale.width().into()
    }
}

impl TryFrom<Number> for Linear {
    type Error = Error;

    fn try_from(width: Number) -> Result<Self, Error> {
        Self::new(width.to_f64())
    }
}
