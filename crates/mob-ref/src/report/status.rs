use std::fmt;
use std::io::ErrorKind;
use std::sync::Arc;

use hbase_io::{Area, BackReference, Link, Root, TableName};
use serde::{Deserialize, Serialize};

use crate::listing::{Listing, Listings, file_name};
use crate::{Error, Result};

/// What MobRefReporter says of a MOB file. It displays as the Java job writes it.
///
/// Only the names in directories count. For whether the values can be read, see
/// [`verify`](crate::verify).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It is in the family's MOB directory.
    MobDir,
    /// It is in the family's archive, and the table's own link keeps it there.
    LinkForSameTable,
    /// The table has a link to it, and the link's target exists.
    LinkForOtherTable,
    /// It is in the family's archive, and only other tables' links keep it there.
    ArchiveWithForeignLinks,
    /// It is in the family's archive, and no link keeps it there.
    ArchiveWithoutLinks,
    /// It is in the family's archive, and its links could not be looked at.
    ArchiveLinksUnchecked,
    /// The table has a link to it, but the link's target is gone.
    LinkToMissingFile,
    /// It is in neither of the family's directories, and the links could not be looked at.
    MissingLinksUnchecked,
    /// It is in neither of the family's directories, and the table has no link to it.
    Missing,
}

impl Status {
    /// Whether permission to look at the file's links was denied, so that it may well be there.
    pub fn is_unchecked(self) -> bool {
        matches!(self, Self::ArchiveLinksUnchecked | Self::MissingLinksUnchecked)
    }

    /// Whether the Java job counts it as a problem.
    pub fn is_problem(self) -> bool {
        !matches!(self, Self::MobDir | Self::LinkForSameTable | Self::LinkForOtherTable)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::MobDir => "MOB DIR",
            Self::LinkForSameTable => "HLINK TO ARCHIVE FOR SAME TABLE",
            Self::LinkForOtherTable => "HLINK TO ARCHIVE FOR OTHER TABLE",
            Self::ArchiveWithForeignLinks => "ARCHIVE WITH HLINK BUT NOT FROM OUR TABLE",
            Self::ArchiveWithoutLinks => "ARCHIVE BUT NO HLINKS",
            Self::ArchiveLinksUnchecked => "ARCHIVE BUT FAILURE WHILE CHECKING HLINKS",
            Self::LinkToMissingFile => "HLINK BUT POINTS TO MISSING FILE",
            Self::MissingLinksUnchecked => "MISSING FILE BUT FAILURE WHILE CHECKING HLINKS",
            Self::Missing => "MISSING FILE",
        })
    }
}

/// One look at the directories of a family, from which each of its files gets its status.
pub(super) struct StatusLookup {
    listings: Listings,
    own: BackReference,
    live: Arc<Listing>,
    archive: Arc<Listing>,
}

impl StatusLookup {
    pub(super) fn new(root: &Root, table: &TableName, family: &str) -> Self {
        let listings = Listings::new(root, family);
        let [live, archive] = [Area::Mob, Area::Archive].map(|area| listings.of_table(area, table));
        let own = BackReference { table: table.clone(), region: table.mob_region() };
        Self { listings, own, live, archive }
    }

    /// As in the Java job, being denied a look at links is a status. Any other failure ends the run.
    pub(super) fn status_of(&self, file: &[u8]) -> Result<Status> {
        let Some(file) = file_name(file) else { return Ok(Status::Missing) };
        Ok(if self.live.contains(file)? {
            Status::MobDir
        } else if self.archive.contains(file)? {
            if_denied(self.status_in_archive(file), Status::ArchiveLinksUnchecked)?
        } else {
            if_denied(self.status_by_links(file), Status::MissingLinksUnchecked)?
        })
    }

    fn status_in_archive(&self, file: &str) -> Result<Status> {
        let users = self.archive.list_back_references(file)?;
        let BackReference { table, region } = self.own.clone();
        let link = Link { table, region, file: file.to_owned() }.to_string();
        Ok(if users.is_empty() {
            Status::ArchiveWithoutLinks
        } else if users.iter().flatten().any(|user| *user == self.own)
            && self.live.contains(&link)?
        {
            Status::LinkForSameTable
        } else {
            Status::ArchiveWithForeignLinks
        })
    }

    fn status_by_links(&self, file: &str) -> Result<Status> {
        let mut status = Status::Missing;
        for link in self.live.links_to(file)? {
            if self.listings.find_target(&link)?.is_some() {
                return Ok(Status::LinkForOtherTable);
            }
            status = Status::LinkToMissingFile;
        }
        Ok(status)
    }
}

fn if_denied(found: Result<Status>, unchecked: Status) -> Result<Status> {
    match found {
        Err(Error::Core(howdah_core::Error::Io { cause, .. }))
            if cause.kind() == ErrorKind::PermissionDenied =>
        {
            Ok(unchecked)
        }
        other => other,
    }
}
