//! Which reports a survey makes, and of what.

use std::fmt;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::Totals;

/// A question that a [`survey`](crate::survey) answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Report {
    /// The totals of the live tree, and what only snapshots keep.
    Summary,
    /// Totals by owner.
    Users,
    /// Totals by group.
    Groups,
    /// The largest directories.
    Directories,
    /// Files by the order of magnitude of their length.
    FileSizes,
    /// The directories with the most small files.
    SmallFiles,
    /// Files and directories by the day of their last change.
    Changes,
    /// Files by how long ago they were last read or written.
    Cold,
    /// Files by replication factor.
    Replication,
    /// Files by the storage policy in force.
    StoragePolicies,
    /// Files by erasure-coding policy.
    ErasureCoding,
    /// Quotas and their use.
    Quotas,
    /// The space that each snapshot keeps.
    Snapshots,
    /// Files that are open for writing.
    OpenFiles,
    /// Totals by owner, group and mode.
    Permissions,
    /// Paths with an ACL.
    Acls,
    /// Paths that anyone may write to.
    WorldWritable,
}

impl Report {
    /// Every report.
    pub const ALL: &[Self] = &[
        Self::Summary,
        Self::Users,
        Self::Groups,
        Self::Directories,
        Self::FileSizes,
        Self::SmallFiles,
        Self::Changes,
        Self::Cold,
        Self::Replication,
        Self::StoragePolicies,
        Self::ErasureCoding,
        Self::Quotas,
        Self::Snapshots,
        Self::OpenFiles,
        Self::Permissions,
        Self::Acls,
        Self::WorldWritable,
    ];

    /// Its name on the command line, such as `small-files`.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// Its heading.
    pub fn title(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Summary => ("summary", "Summary"),
            Self::Users => ("users", "Space by user"),
            Self::Groups => ("groups", "Space by group"),
            Self::Directories => ("directories", "Largest directories"),
            Self::FileSizes => ("file-sizes", "Files by size"),
            Self::SmallFiles => ("small-files", "Directories with the most small files"),
            Self::Changes => ("changes", "Changes per day"),
            Self::Cold => ("cold", "Data by time since last use"),
            Self::Replication => ("replication", "Files by replication"),
            Self::StoragePolicies => ("storage-policies", "Storage policies"),
            Self::ErasureCoding => ("erasure-coding", "Erasure coding"),
            Self::Quotas => ("quotas", "Quotas and their use"),
            Self::Snapshots => ("snapshots", "Space that only snapshots keep"),
            Self::OpenFiles => ("open-files", "Files open for writing"),
            Self::Permissions => ("permissions", "Space by owner, group and mode"),
            Self::Acls => ("acls", "Paths with an ACL"),
            Self::WorldWritable => ("world-writable", "Paths that anyone may write to"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What "largest" goes by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The lengths of the files.
    #[default]
    Bytes,
    /// The bytes on disk.
    RawBytes,
    /// The number of files.
    Files,
}

impl Measure {
    /// This one of some totals.
    pub fn of(self, totals: &Totals) -> u64 {
        match self {
            Self::Bytes => totals.bytes,
            Self::RawBytes => totals.raw_bytes,
            Self::Files => totals.files,
        }
    }
}

/// The reports to make, the part of the tree that they cover, and their settings.
#[derive(Clone, Debug)]
pub struct SurveyOptions {
    /// A bit for each report.
    reports: u32,
    pub(crate) path: Vec<u8>,
    pub(crate) user: Option<String>,
    pub(crate) group: Option<String>,
    pub(crate) top: Option<usize>,
    pub(crate) depth: Option<u32>,
    pub(crate) measure: Measure,
    pub(crate) small_size: u64,
    pub(crate) zone: TimeZone,
    pub(crate) as_of: Option<Date>,
    pub(crate) dates: (Option<Date>, Option<Date>),
    pub(crate) days: u16,
    pub(crate) has_metrics: bool,
    pub(crate) has_map: bool,
    /// Whether a path or an owner that the image lacks gives empty reports, and no error.
    pub(crate) may_be_absent: bool,
    /// The depth at which to cut the tree into parts that can be compared with another image's.
    pub(crate) cut: Option<u32>,
}

impl SurveyOptions {
    /// Files shorter than this are small, unless [`with_small_size`](Self::with_small_size) is used.
    pub const DEFAULT_SMALL_SIZE: u64 = 2 << 20;

    /// A report of paths that would have more rows than this is refused.
    pub const MOST_ROWS: usize = 1_000_000;

    /// These reports of the whole live tree, with days in UTC.
    pub fn new(reports: &[Report]) -> Self {
        Self {
            reports: 0,
            path: b"/".to_vec(),
            user: None,
            group: None,
            top: None,
            depth: None,
            measure: Measure::Bytes,
            small_size: Self::DEFAULT_SMALL_SIZE,
            zone: TimeZone::UTC,
            as_of: None,
            dates: (None, None),
            days: 30,
            has_metrics: false,
            has_map: false,
            may_be_absent: false,
            cut: None,
        }
        .with_reports(reports)
    }

    /// Makes these reports instead.
    #[must_use]
    pub fn with_reports(self, reports: &[Report]) -> Self {
        Self { reports: reports.iter().fold(0, |bits, &one| bits | 1 << one as u32), ..self }
    }

    /// Keeps to this path of the live tree and all below it.
    #[must_use]
    pub fn with_path(self, path: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), ..self }
    }

    /// Keeps to what this user owns.
    #[must_use]
    pub fn with_user<'a>(self, user: impl Into<Option<&'a str>>) -> Self {
        Self { user: user.into().map(str::to_owned), ..self }
    }

    /// Keeps to what belongs to this group.
    #[must_use]
    pub fn with_group<'a>(self, group: impl Into<Option<&'a str>>) -> Self {
        Self { group: group.into().map(str::to_owned), ..self }
    }

    /// Gives at most so many rows of owners or paths. By default that is 20 for the two rankings
    /// of directories, and all for the other reports.
    #[must_use]
    pub fn with_top(self, rows: impl Into<Option<usize>>) -> Self {
        Self { top: rows.into(), ..self }
    }

    /// Ranks only directories up to so many levels below the path. Small files that lie deeper
    /// count for the directory at that level.
    #[must_use]
    pub fn with_depth(self, depth: impl Into<Option<u32>>) -> Self {
        Self { depth: depth.into(), ..self }
    }

    /// Ranks directories, users, groups and permissions by this.
    #[must_use]
    pub fn with_measure(self, measure: Measure) -> Self {
        Self { measure, ..self }
    }

    /// Takes files shorter than this for small.
    #[must_use]
    pub fn with_small_size(self, bytes: u64) -> Self {
        Self { small_size: bytes, ..self }
    }

    /// Has days begin and end as in this zone.
    #[must_use]
    pub fn with_time_zone(self, zone: TimeZone) -> Self {
        Self { zone, ..self }
    }

    /// Counts ages from this day, and not from that of the newest time in the image.
    #[must_use]
    pub fn with_as_of(self, date: impl Into<Option<Date>>) -> Self {
        Self { as_of: date.into(), ..self }
    }

    /// Gives the changes from the first of these days to the last. By default the last is the day
    /// that ages count from, and the first makes it 30 days.
    #[must_use]
    pub fn with_dates(self, first: impl Into<Option<Date>>, last: impl Into<Option<Date>>) -> Self {
        Self { dates: (first.into(), last.into()), ..self }
    }

    /// Also counts the buckets of sizes that `Survey::metrics` needs.
    #[must_use]
    pub fn with_metrics(self, has_metrics: bool) -> Self {
        Self { has_metrics, ..self }
    }

    #[inline(always)]
    pub(crate) fn wants(&self, report: Report) -> bool {
        self.reports & 1 << report as u32 != 0
    }

    pub(crate) fn wants_any(&self, reports: &[Report]) -> bool {
        reports.iter().any(|&report| self.wants(report))
    }
}
