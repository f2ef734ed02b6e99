use std::io::{BufWriter, Write};

use histo::ExactHistogram;
use howdah_core::Context;

use crate::{Error, Image, Inode, InodeType, Result};

/// Buckets up to here are counted in an array, and any beyond in a map.
const DENSE_BUCKETS: u64 = 1 << 17;

/// How [`write_file_distribution`] groups sizes. The defaults are oiv's: 2 MiB steps to 128 GiB.
#[derive(Clone, Copy, Debug, Default)]
pub struct DistributionOptions {
    max_size: u64,
    step: u64,
    readable: bool,
}

impl DistributionOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts larger files in the last bucket. 0 means the default.
    #[must_use]
    pub fn with_max_size(self, max_size: u64) -> Self {
        Self { max_size, ..self }
    }

    /// Makes buckets this wide. 0 means the default.
    #[must_use]
    pub fn with_step(self, step: u64) -> Self {
        Self { step, ..self }
    }

    /// Labels buckets as oiv's `-format` does: `(2 MB, 4 MB]`.
    #[must_use]
    pub fn with_readable_sizes(self, readable: bool) -> Self {
        Self { readable, ..self }
    }
}

#[derive(Default)]
struct Counts {
    dense: Vec<u64>,
    buckets: ExactHistogram,
    directories: u64,
    blocks: u64,
    space: u64,
    largest: u64,
}

impl Counts {
    #[inline(always)]
    fn add(&mut self, inode: &Inode<'_>, step: u64, last_bucket: u64) {
        self.directories += u64::from(inode.kind() == InodeType::Directory);
        if inode.kind() == InodeType::File {
            let bucket = inode.size().div_ceil(step).min(last_bucket);
            match self.dense.get_mut(bucket as usize) {
                Some(count) => *count += 1,
                None => self.buckets.record(bucket),
            }
            self.blocks += u64::from(inode.block_count());
            self.space =
                self.space.wrapping_add(inode.size().wrapping_mul(inode.stored_replication.into()));
            self.largest = self.largest.max(inode.size());
        }
    }

    fn merge(&mut self, other: Self) {
        (0..).zip(other.dense).for_each(|(bucket, count)| self.buckets.record_many(bucket, count));
        self.buckets += &other.buckets;
        self.directories += other.directories;
        self.blocks += other.blocks;
        self.space = self.space.wrapping_add(other.space);
        self.largest = self.largest.max(other.largest);
    }
}

/// Writes what `hdfs oiv -p FileDistribution` does.
///
/// As there, files that only snapshots keep are counted, and striped files add nothing to
/// `totalSpace`. [`summarize`](crate::summarize) has the figures of the live tree.
///
/// # Errors
///
/// [`Error::BadOption`] for too many buckets; or if `output` fails or the image is damaged.
pub fn write_file_distribution(
    image: &Image,
    output: impl Write,
    options: &DistributionOptions,
    context: &Context,
) -> Result<()> {
    let or_default = |value, default| if value == 0 { default } else { value };
    let step = or_default(options.step, 1 << 21);
    let last_bucket = or_default(options.max_size, 1 << 37) / step;
    if last_bucket > 1 << 27 {
        return Err(Error::BadOption(format!(
            "{last_bucket} buckets are too many: use a larger step"
        )));
    }
    let new_counts = || Counts {
        dense: vec![0; DENSE_BUCKETS.min(last_bucket + 1) as usize],
        ..Counts::default()
    };
    let visit = |counts: &mut Counts, inode: &Inode<'_>| {
        counts.add(inode, step, last_bucket);
        Ok(())
    };
    let mut counts = Counts::default();
    image.fold_inodes(new_counts, visit, context)?.into_iter().for_each(|part| counts.merge(part));

    let mut output = BufWriter::new(output);
    for done in (0..image.inode_count()).step_by(1 << 20) {
        writeln!(output, "Processed {done} inodes.")?;
    }
    writeln!(output, "{}\tNumFiles", if options.readable { "Size Range" } else { "Size" })?;
    for (&bucket, files) in counts.buckets.iter() {
        if options.readable {
            let (bracket, low) = if bucket == 0 { ('[', 0) } else { ('(', (bucket - 1) * step) };
            let high = if bucket == last_bucket { counts.largest } else { bucket * step };
            writeln!(output, "{bracket}{}, {}]\t{files}", readable(low), readable(high))?;
        } else {
            writeln!(output, "{}\t{files}", bucket * step)?;
        }
    }
    writeln!(output, "totalFiles = {}", counts.buckets.total())?;
    writeln!(output, "totalDirectories = {}", counts.directories)?;
    writeln!(output, "totalBlocks = {}", counts.blocks)?;
    writeln!(output, "totalSpace = {}", counts.space as i64)?;
    writeln!(output, "maxFileSize = {}", counts.largest)?;
    Ok(output.flush()?)
}

/// Hadoop's spelling of a size: whole multiples of a unit bare, and others with two decimals.
fn readable(size: u64) -> String {
    let mut power = size.max(1).ilog2() / 10;
    let hundredths =
        |power: u32| (u128::from(size) * 200 + (1 << (10 * power))) >> (10 * power + 1);
    let is_whole = size.trailing_zeros() >= 10 * power;
    if !is_whole && hundredths(power) >= 102_400 {
        power += 1;
    }
    let unit = ["B", "KB", "MB", "GB", "TB", "PB", "EB"][power as usize];
    let (whole, fraction) = (hundredths(power) / 100, hundredths(power) % 100);
    if is_whole { format!("{whole} {unit}") } else { format!("{whole}.{fraction:02} {unit}") }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_are_spelled_as_hadoop_does() {
        let sizes = [0, 1023, 2 << 20, 1_179_648, 1_048_575].map(super::readable);
        assert_eq!(sizes, ["0 B", "1023 B", "2 MB", "1.13 MB", "1.00 MB"]);
    }
}
