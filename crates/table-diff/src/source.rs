use std::fmt;

use crate::{Digest, Link, Side, Table};

/// One side of [`write_repair`](crate::write_repair). It converts from a reference to each kind.
#[non_exhaustive]
pub enum Source<'a> {
    /// A table at hand.
    Table(&'a dyn Table),
    /// A table across a link. Only the rows that may differ are fetched.
    Link(&'a mut Link),
    /// The keys and row hashes of a table that is out of reach.
    Digest(&'a Digest),
}

impl<'a, T: Table> From<&'a T> for Source<'a> {
    fn from(table: &'a T) -> Self {
        Self::Table(table)
    }
}

impl<'a> From<&'a dyn Table> for Source<'a> {
    fn from(table: &'a dyn Table) -> Self {
        Self::Table(table)
    }
}

impl<'a> From<&'a mut Link> for Source<'a> {
    fn from(link: &'a mut Link) -> Self {
        Self::Link(link)
    }
}

impl<'a> From<&'a Digest> for Source<'a> {
    fn from(digest: &'a Digest) -> Self {
        Self::Digest(digest)
    }
}

impl Side {
    /// Swaps between a pair that starts with this side and one that starts with the source.
    pub(crate) fn first_of<T>(self, [first, second]: [T; 2]) -> [T; 2] {
        if self == Self::Src { [first, second] } else { [second, first] }
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(table) => formatter.debug_tuple("Table").field(&table.name()).finish(),
            Self::Link(link) => link.fmt(formatter),
            Self::Digest(digest) => digest.fmt(formatter),
        }
    }
}
