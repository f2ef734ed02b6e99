use crate::Error;
#[cfg(feature = "serde")]
use crate::version::Version;

/// The streaming histogram of Ben-Haim and Tom-Tov, equal to the bit to `histogram_numeric` in
/// Spark SQL, which has it from Hive.
///
/// Its bins depend on the order of the values, on how they are partitioned and on the order of
/// merging, and have no error bound. A NaN or an infinity spoils each bin that it is fused with.
/// A query fills one histogram for each partition and merges them in turn into an empty one:
///
/// ```
/// use histo::HiveHistogram;
///
/// let mut result = HiveHistogram::new(3)?;
/// for partition in [1..=5, 6..=10] {
///     let mut partial = HiveHistogram::new(3)?;
///     partial.extend(partition.map(f64::from));
///     result.merge(&partial);
/// }
/// let bins: Vec<_> = result.bins().iter().map(|bin| (bin.centre, bin.count)).collect();
/// assert_eq!(bins, [(2.0, 3), (5.0, 3), (8.5, 4)]);
/// # Ok::<(), histo::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "Stored", try_from = "Stored"))]
pub struct HiveHistogram {
    most_bins: usize,
    bins: Vec<Bin>,
    random: JavaRandom,
}

/// A bin of a [`HiveHistogram`]. It has no edges.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "as in Hive")]
pub struct Bin {
    /// The mean of its values: SQL's `x`.
    pub centre: f64,
    /// How many values it stands for: SQL's `y`.
    pub count: u64,
}

impl HiveHistogram {
    /// An empty histogram of at most `most_bins` bins.
    ///
    /// # Errors
    ///
    /// [`Error::BadBins`] for fewer than 2.
    pub fn new(most_bins: usize) -> Result<Self, Error> {
        if most_bins < 2 {
            return Err(Error::BadBins);
        }
        Ok(Self { most_bins, bins: Vec::new(), random: JavaRandom::new() })
    }

    /// Counts `value` once.
    pub fn record(&mut self, value: f64) {
        let at = self.position_of(value);
        match self.bins.get_mut(at) {
            Some(bin) if bin.centre == value => bin.count = bin.count.saturating_add(1),
            _ => self.bins.insert(at, Bin { centre: value, count: 1 }),
        }
        self.trim();
    }

    /// Adds the bins of `other`. Bins with equal centres stay apart while there is room.
    pub fn merge(&mut self, other: &Self) {
        if self.bins.is_empty() {
            self.most_bins = other.most_bins;
            self.bins.clone_from(&other.bins);
        } else {
            // Even an empty `other` counts: the sort mends the order that a NaN has upset.
            self.bins.extend(&other.bins);
            // Java sorts every NaN last, whatever its sign.
            let key = |bin: &Bin| if bin.centre.is_nan() { f64::NAN.abs() } else { bin.centre };
            self.bins.sort_by(|left, right| key(left).total_cmp(&key(right)));
            self.trim();
        }
    }

    /// The bins, by ascending centre.
    pub fn bins(&self) -> &[Bin] {
        &self.bins
    }

    /// How many values were counted.
    pub fn total(&self) -> u64 {
        self.bins.iter().fold(0, |sum, bin| sum.saturating_add(bin.count))
    }

    /// Whether nothing was counted.
    pub fn is_empty(&self) -> bool {
        self.bins.is_empty()
    }

    /// Which of several equal centres is found, and where a NaN goes, depend on exactly this
    /// sequence of probes, so the standard library's search will not do.
    fn position_of(&self, value: f64) -> usize {
        let mut range = 0..self.bins.len();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            match self.bins[middle].centre.partial_cmp(&value) {
                Some(std::cmp::Ordering::Greater) => range.end = middle,
                Some(std::cmp::Ordering::Less) => range.start = middle + 1,
                _ => return middle,
            }
        }
        range.start
    }

    fn trim(&mut self) {
        while self.bins.len() > self.most_bins {
            let at = self.closest_pair();
            let right = self.bins.remove(at + 1);
            let left = &mut self.bins[at];
            let (left_count, right_count) = (left.count as f64, right.count as f64);
            let sum = left_count + right_count;
            // Any other order of these operations rounds differently.
            left.centre = left.centre * (left_count / sum) + right.centre / sum * right_count;
            left.count = left.count.saturating_add(right.count);
        }
    }

    /// The left one of the two nearest bins. Each tie with the nearest so far draws a lot.
    fn closest_pair(&mut self) -> usize {
        let mut gaps = self.bins.windows(2).map(|pair| pair[1].centre - pair[0].centre).enumerate();
        let (mut closest, mut smallest) = gaps.next().unwrap_or_default();
        let mut ties = 1.0;
        for (at, gap) in gaps {
            if gap < smallest {
                (closest, smallest, ties) = (at, gap, 1.0);
            } else if gap == smallest {
                ties += 1.0;
                if self.random.next_double() <= 1.0 / ties {
                    closest = at;
                }
            }
        }
        closest
    }
}

impl Extend<f64> for HiveHistogram {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.record(value));
    }
}

/// `java.util.Random`, with Hive's seed.
#[derive(Clone, Copy, Debug, PartialEq)]
struct JavaRandom(u64);

impl JavaRandom {
    const MULTIPLIER: u64 = 0x5_deec_e66d;

    fn new() -> Self {
        Self(31_183 ^ Self::MULTIPLIER)
    }

    fn next_bits(&mut self, bits: u32) -> u64 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(11) % (1 << 48);
        self.0 >> (48 - bits)
    }

    fn next_double(&mut self) -> f64 {
        (self.next_bits(26) << 27 | self.next_bits(27)) as f64 / (1_u64 << 53) as f64
    }
}

/// Centres are kept as their bits, since JSON has no NaN and its readers may round.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Stored {
    version: Version,
    most_bins: usize,
    bins: Vec<(u64, u64)>,
    random: u64,
}

#[cfg(feature = "serde")]
impl From<HiveHistogram> for Stored {
    fn from(HiveHistogram { most_bins, bins, random }: HiveHistogram) -> Self {
        let bins = bins.iter().map(|bin| (bin.centre.to_bits(), bin.count)).collect();
        Self { version: Version, most_bins, bins, random: random.0 }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Stored> for HiveHistogram {
    type Error = Error;

    fn try_from(Stored { most_bins, bins, random, .. }: Stored) -> Result<Self, Error> {
        if bins.len() > most_bins {
            return Err(Error::BadBins);
        }
        let bins = bins.iter().map(|&(bits, count)| Bin { centre: f64::from_bits(bits), count });
        Ok(Self { bins: bins.collect(), random: JavaRandom(random), ..Self::new(most_bins)? })
    }
}
