use std::fmt;
use std::ops::Deref;

use super::NO_PARENT;
use crate::{Inode, Namespace, StoragePolicy};

/// An [`Inode`], to which it dereferences, at its place in the tree.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub(crate) inode: &'a Inode<'a>,
    pub(crate) place: Place<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    /// Met in a pass over the image, so that its path is made only on request.
    Scanned { namespace: &'a Namespace, slot: usize, parent: u32 },
    /// Reached from the root.
    Walked { path: &'a [u8], parent_id: Option<u64>, inherited: Option<StoragePolicy> },
}

impl Entry<'_> {
    /// Its full path. Bytes that are not UTF-8 become U+FFFD.
    pub fn path(&self) -> String {
        let mut path = Vec::new();
        self.write_path(&mut path);
        String::from_utf8(path).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into())
    }

    /// Appends its full path, exactly.
    #[inline]
    pub fn write_path(&self, output: &mut Vec<u8>) {
        match self.place {
            Place::Scanned { namespace, parent, .. } => {
                namespace.directories.write_prefix(parent, output);
                if parent != NO_PARENT {
                    output.extend_from_slice(self.name());
                }
            }
            Place::Walked { path, .. } => output.extend_from_slice(path),
        }
    }

    /// The number of its directory, if it was met in a pass.
    #[inline]
    pub(crate) fn parent_number(&self) -> Option<u32> {
        match self.place {
            Place::Scanned { parent, .. } => Some(parent),
            Place::Walked { .. } => None,
        }
    }

    /// The id of its directory; `None` for the root.
    #[inline]
    pub fn parent_id(&self) -> Option<u64> {
        match self.place {
            Place::Scanned { namespace, parent, .. } => {
                namespace.links.lists.directory_ids.get(parent as usize).copied()
            }
            Place::Walked { parent_id, .. } => parent_id,
        }
    }

    /// The storage policy in force: its own, else that of its nearest ancestor, else `HOT`.
    #[inline]
    pub fn storage_policy(&self) -> StoragePolicy {
        let policy = self.own_storage_policy().or_else(|| match self.place {
            Place::Scanned { namespace, parent, .. } => namespace.directories.policy(parent),
            Place::Walked { inherited, .. } => inherited,
        });
        StoragePolicy::in_force(policy, self.striping().is_some())
    }
}

impl<'a> Deref for Entry<'a> {
    type Target = Inode<'a>;

    #[inline]
    fn deref(&self) -> &Inode<'a> {
        self.inode
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Entry").field(&self.path()).field(self.inode).finish()
    }
}
