//! What changed between two images of one file system. Inodes are matched by id.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use howdah_core::Context;

use crate::tree::Place;
use crate::{Entry, InodeType, Namespace, Result};

/// What happened to an inode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is new. Overwriting a file deletes it and creates another.
    Created,
    /// It is no longer in the live tree.
    Deleted,
    /// It has another name or directory. What lies below a moved directory has not moved.
    Moved,
    /// A file is longer.
    Grown,
    /// A file is shorter.
    Shrunk,
}

impl ChangeKind {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Created, Self::Deleted, Self::Moved, Self::Grown, Self::Shrunk];

    /// `created`, `deleted`, `moved`, `grown` or `shrunk`.
    pub fn name(self) -> &'static str {
        ["created", "deleted", "moved", "grown", "shrunk"][self as usize]
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// One change. A file that was moved and appended to has two.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// To what type of inode.
    pub inode_type: InodeType,
    /// Its path in the new image, or in the old one if it was deleted.
    pub path: Vec<u8>,
    /// Where it was moved from.
    pub old_path: Option<Vec<u8>>,
    /// Its owner in the same image as `path`.
    pub user: String,
    /// The bytes gained, or with a minus lost. 0 for a move.
    pub bytes: i64,
}

impl Change {
    /// The directory that holds it, cut to at most `depth` components.
    pub fn directory(&self, depth: usize) -> &[u8] {
        let slashes = self.path.iter().enumerate().filter(|(_, byte)| **byte == b'/');
        let end = slashes.take(depth.saturating_add(1)).last().map_or(0, |(position, _)| position);
        &self.path[..end.max(1)]
    }

    fn new(kind: ChangeKind, entry: &Entry<'_>, bytes: i64) -> Self {
        let mut path = Vec::new();
        entry.write_path(&mut path);
        Self {
            kind,
            inode_type: entry.kind(),
            path,
            old_path: None,
            user: entry.user().into(),
            bytes,
        }
    }
}

/// Changes, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChangeTotals {
    counts: [u64; ChangeKind::ALL.len()],
    /// The bytes of created files, and those that files grew by.
    pub bytes_added: u64,
    /// The bytes of deleted files, and those that files shrank by.
    pub bytes_removed: u64,
}

impl ChangeTotals {
    /// Adds a change.
    pub fn record(&mut self, change: &Change) {
        self.counts[change.kind as usize] += 1;
        let sum = if change.bytes < 0 { &mut self.bytes_removed } else { &mut self.bytes_added };
        *sum = sum.saturating_add(change.bytes.unsigned_abs());
    }

    /// How many changes were of this kind.
    pub fn count(&self, kind: ChangeKind) -> u64 {
        self.counts[kind as usize]
    }
}

/// Hands each change between two live trees to `report`: first what was created, grown or shrunk,
/// then what was deleted or moved.
///
/// Beside the two namespaces it holds 16 bytes for each old inode, and the paths of those moved.
///
/// ```
/// use fsimage::{ChangeTotals, Namespace};
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// # let (yesterday, today) = (&image, &image);
/// let (old, new) = (Namespace::load(yesterday, &context)?, Namespace::load(today, &context)?);
/// let mut by_user = std::collections::BTreeMap::<String, ChangeTotals>::new();
/// fsimage::diff(&old, &new, |change| {
///     by_user.entry(change.user.clone()).or_default().record(&change);
///     Ok(())
/// }, &context)?;
/// # Ok::<(), fsimage::Error>(())
/// ```
///
/// # Errors
///
/// The first error of `report`; or if the images are damaged, or of different file systems.
pub fn diff(
    old: &Namespace,
    new: &Namespace,
    mut report: impl FnMut(Change) -> Result<()> + Send,
    context: &Context,
) -> Result<()> {
    new.image().check_same_file_system(old.image())?;
    let before = sizes_and_places(old, context)?;

    let mut moves = HashMap::default();
    let visit_new = |changes: &mut Vec<_>, entry: &Entry<'_>| {
        let mut note = |kind, bytes| changes.push((entry.id(), Change::new(kind, entry, bytes)));
        let Some((slot, _)) = old.links.find_live(entry.id()) else {
            note(ChangeKind::Created, entry.size() as i64);
            return Ok(());
        };
        let [size, place] = before[slot].each_ref().map(|value| value.load(Relaxed));
        if place != place_digest(entry) {
            note(ChangeKind::Moved, 0);
        }
        match entry.size() as i64 - size as i64 {
            0 => {}
            bytes => note(if bytes > 0 { ChangeKind::Grown } else { ChangeKind::Shrunk }, bytes),
        }
        Ok(())
    };
    let deliver_new = |changes: &mut Vec<(u64, Change)>| {
        for (id, change) in changes.drain(..) {
            // A move waits for its old path.
            if change.kind == ChangeKind::Moved {
                drop(moves.insert(id, change))
            } else {
                report(change)?
            }
        }
        Ok(())
    };
    new.fold_in_order(Vec::new, visit_new, deliver_new, context)?;

    let visit_old = |changes: &mut Vec<_>, entry: &Entry<'_>| {
        let gone = || Change::new(ChangeKind::Deleted, entry, -(entry.size() as i64));
        if new.links.find_live(entry.id()).is_none() {
            changes.push(gone());
        } else if let Some(moved) = moves.get(&entry.id()) {
            changes.push(Change { old_path: Some(gone().path), ..moved.clone() });
        }
        Ok(())
    };
    old.fold_in_order(
        Vec::new,
        visit_old,
        |changes| changes.drain(..).try_for_each(&mut report),
        context,
    )
}

/// The size and the [`place_digest`] of each live inode, by its slot.
fn sizes_and_places(namespace: &Namespace, context: &Context) -> Result<Vec<[AtomicU64; 2]>> {
    let table: Vec<[AtomicU64; 2]> = Vec::from_fn(namespace.links.slots(), |_| Default::default());
    let visit = |(): &mut (), entry: &Entry<'_>| {
        if let Place::Scanned { slot, .. } = entry.place {
            table[slot][0].store(entry.size(), Relaxed);
            table[slot][1].store(place_digest(entry), Relaxed);
        }
        Ok(())
    };
    namespace.fold(|| (), visit, context)?;
    Ok(table)
}

fn place_digest(entry: &Entry<'_>) -> u64 {
    FixedState::default().hash_one((entry.parent_id(), entry.name()))
}
