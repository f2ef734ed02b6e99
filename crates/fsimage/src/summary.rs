//! The figures of a whole image, in one pass and without paths.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use histo::{ExactHistogram, MagnitudeHistogram};
use howdah_core::Context;

use crate::{Image, Report, Result, SurveyOptions, Totals, survey};

/// What an image adds up to. Summaries of several file systems merge with `+=`.
///
/// ```
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let summary = fsimage::summarize(&image, &context)?;
/// assert_eq!(summary.file_sizes.total(), summary.live.files);
/// println!("etl owns {} bytes", summary.users["etl"].bytes);
/// # Ok::<(), fsimage::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The live tree: all that the root reaches, the root included.
    pub live: Totals,
    /// What only snapshots keep: deleted inodes, and each block that no live file has, once.
    /// `raw_bytes` goes by the replication that each file has now, or had when it was deleted.
    pub snapshot_only: Totals,
    /// The number of snapshots.
    pub snapshots: u64,
    /// Live files that are open for writing.
    pub open_files: u64,
    /// See [`Namespace::unreachable_inodes`](crate::Namespace::unreachable_inodes).
    pub unreachable_inodes: u64,
    /// The live tree by owner.
    pub users: BTreeMap<String, Totals>,
    /// The lengths of the live files.
    pub file_sizes: MagnitudeHistogram,
    /// The replication factors of the live files that are not striped.
    pub replication: ExactHistogram<u16>,
    /// The erasure-coding policies of those that are.
    pub erasure_coding: ExactHistogram<String>,
}

impl AddAssign<&Self> for Summary {
    fn add_assign(&mut self, other: &Self) {
        self.live += other.live;
        self.snapshot_only += other.snapshot_only;
        self.snapshots += other.snapshots;
        self.open_files += other.open_files;
        self.unreachable_inodes += other.unreachable_inodes;
        for (user, &totals) in &other.users {
            *self.users.entry(user.clone()).or_default() += totals;
        }
        self.file_sizes += &other.file_sizes;
        self.replication += &other.replication;
        self.erasure_coding += &other.erasure_coding;
    }
}

/// Adds up an image, and checks that every inode that its directories list is there.
///
/// # Errors
///
/// [`Error::Damaged`](crate::Error::Damaged) if the image is cut short or contradicts itself.
pub fn summarize(image: &Image, context: &Context) -> Result<Summary> {
    let reports = [Report::Summary, Report::FileSizes, Report::Replication, Report::ErasureCoding];
    let found = survey(image, &SurveyOptions::new(&reports), context)?;
    let mut summary = Summary {
        live: found.live,
        snapshot_only: found.snapshot_only,
        snapshots: found.snapshot_count,
        open_files: found.open_file_count,
        unreachable_inodes: found.unreachable_inodes,
        users: found.users,
        ..Summary::default()
    };
    for (magnitude, totals) in found.file_sizes {
        summary.file_sizes.record_many(*magnitude.range().start(), totals.files);
    }
    for (factor, totals) in found.replication {
        summary.replication.record_many(factor, totals.files);
    }
    for (policy, totals) in found.erasure_coding {
        summary.erasure_coding.record_many(policy, totals.files);
    }
    Ok(summary)
}
