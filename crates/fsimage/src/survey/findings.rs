//! What a survey found.

use std::collections::BTreeMap;
use std::fmt;

use histo::Magnitude;
use jiff::civil::Date;

use super::SurveyOptions;
use super::spread::Spread;
use crate::{Image, InodeType, StoragePolicy, Totals};

/// The figures of each [`Report`](crate::Report). Those of one that was not asked for are empty.
///
/// Sizes are the lengths of files and their bytes on disk, never the preferred size of blocks. No
/// row is a total of other rows, but for [`directories`](Self::directories) and
/// [`quotas`](Self::quotas), which can lie within each other.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The image.
    pub image: Image,
    /// What was asked.
    pub options: SurveyOptions,
    /// The path that it covers, without `.`, `..` or doubled slashes.
    pub path: String,
    /// The newest time of change or access in the image that is not in the future, in milliseconds.
    /// An image does not say when it was saved, and this is the nearest thing.
    pub newest_time: i64,
    /// The day from which ages count.
    pub as_of: Date,
    /// See [`Namespace::unreachable_inodes`](crate::Namespace::unreachable_inodes).
    pub unreachable_inodes: u64,
    /// All that it covers of the live tree.
    pub live: Totals,
    /// See [`Summary::snapshot_only`](crate::Summary::snapshot_only). It and the next figure come
    /// with the summary, the snapshots and the quotas.
    pub snapshot_only: Totals,
    /// The number of snapshots of its directories, and of others that keep something from them.
    pub snapshot_count: u64,
    /// The number of files that are open for writing.
    pub open_file_count: u64,
    /// By owner.
    pub users: BTreeMap<String, Totals>,
    /// By group.
    pub groups: BTreeMap<String, Totals>,
    /// By owner, group and mode.
    pub permissions: BTreeMap<(String, String, u16), Totals>,
    /// The largest directories below the path, largest first, each with itself and all below it.
    pub directories: Vec<(String, Totals)>,
    /// Files by the order of magnitude of their length.
    pub file_sizes: BTreeMap<Magnitude, Totals>,
    /// All the small files.
    pub small_files: Totals,
    /// The small files that lie directly in each directory, most first.
    pub small_file_directories: Vec<(String, Totals)>,
    /// What was last changed on each day of the range, quiet days included.
    pub changes: Vec<(Date, Totals)>,
    /// Files by the days since they were last read or written, youngest first.
    pub ages: Vec<Age>,
    /// The files that are not striped, by replication factor.
    pub replication: BTreeMap<u16, Totals>,
    /// Those that are, by erasure-coding policy.
    pub erasure_coding: BTreeMap<String, Totals>,
    /// Files by the storage policy in force.
    pub storage_policies: BTreeMap<StoragePolicy, Totals>,
    /// Each limit that a directory has, fullest first.
    pub quotas: Vec<Quota>,
    /// Each snapshot, oldest first.
    pub snapshots: Vec<SnapshotSpace>,
    /// Files that are open for writing, the longest unchanged first.
    pub open_files: FileList,
    /// Paths with an ACL.
    pub acls: FileList,
    /// Files and directories whose mode lets others write.
    pub world_writable: FileList,
    #[cfg_attr(not(feature = "render"), allow(dead_code))]
    pub(crate) spreads: BTreeMap<(String, String), Spread>,
    pub(crate) map: Vec<Branch>,
    pub(crate) parts: BTreeMap<String, Totals>,
}

/// A directory of the map, which lists each after its parent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "render"), allow(dead_code))]
pub(crate) struct Branch {
    /// The position of its parent, where the top is 0 and the first branch 1.
    pub(crate) parent: usize,
    pub(crate) name: String,
    pub(crate) totals: Totals,
}

/// The files that were last used within a range of days ago.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Age {
    /// The fewest days. The range from 0 has times in the future too.
    pub min_days: u32,
    /// The most days; `None` for the oldest range.
    pub max_days: Option<u32>,
    /// The files.
    pub totals: Totals,
}

/// One limit on a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quota {
    /// The directory.
    pub path: String,
    /// What is limited.
    pub kind: QuotaKind,
    /// The limit.
    pub limit: u64,
    /// What counts against it, whoever owns that.
    pub used: u64,
}

impl Quota {
    /// The use as a percentage of the limit. A limit of 0 is always full.
    pub fn percent_used(&self) -> f64 {
        if self.limit == 0 { 100.0 } else { self.used as f64 * 100.0 / self.limit as f64 }
    }
}

/// What a [`Quota`] limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum QuotaKind {
    /// Files, directories and symlinks.
    Names,
    /// Bytes on disk.
    Space,
    /// Bytes on one type of storage, such as `SSD`.
    StorageType(&'static str),
}

impl QuotaKind {
    /// `names`, `space`, or the type of storage.
    pub fn name(self) -> &'static str {
        match self {
            Self::Names => "names",
            Self::Space => "space",
            Self::StorageType(name) => name,
        }
    }
}

impl fmt::Display for QuotaKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What only snapshots keep, and this one is the newest to keep.
///
/// Deleting a directory's snapshots from the oldest on frees this much at each step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SnapshotSpace {
    /// The directory that it is of; `None` if the image does not say.
    pub path: Option<String>,
    /// Its name; `None` if the image does not say.
    pub name: Option<String>,
    /// What it keeps.
    pub totals: Totals,
}

/// The paths that have some trait.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileList {
    /// All of them, or as many as were asked for. A list that is cut keeps directories first.
    pub paths: Vec<ListedPath>,
    /// How many each user owns, whether they are among `paths` or not.
    pub by_user: BTreeMap<String, u64>,
}

impl FileList {
    /// How many there are, whether they are among [`paths`](Self::paths) or not.
    pub fn total(&self) -> u64 {
        self.by_user.values().sum()
    }
}

/// A path in a [`FileList`], with what its [`Inode`](crate::Inode) says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedPath {
    /// The full path.
    pub path: String,
    /// What it is.
    pub kind: InodeType,
    /// Its owner.
    pub user: String,
    /// Its group.
    pub group: String,
    /// Its permission bits.
    pub mode: u16,
    /// Its length.
    pub size: u64,
    /// When it was last modified, in milliseconds.
    pub mtime: i64,
    /// The stored entries of its ACL, with commas between them.
    pub acl: String,
    /// The name and the machine of the client that has it open.
    pub writer: Option<(String, String)>,
}
