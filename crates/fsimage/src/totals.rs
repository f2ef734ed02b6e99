//! Counts and sizes that add up, and their sums for every directory.

use std::iter::Sum;
use std::ops::AddAssign;
use std::sync::{Mutex, PoisonError};

use howdah_core::Context;

use crate::{Inode, InodeType, Namespace, Result, lock};

/// What some inodes add up to. Sums stop at `u64::MAX`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// The number of files.
    pub files: u64,
    /// The number of directories.
    pub directories: u64,
    /// The number of symlinks.
    pub symlinks: u64,
    /// The number of blocks, with a striped block group as one.
    pub blocks: u64,
    /// The lengths of the files.
    pub bytes: u64,
    /// The bytes on disk, with replicas and parity.
    pub raw_bytes: u64,
}

impl Totals {
    /// Those of one inode alone.
    #[inline]
    pub fn of(inode: &Inode<'_>) -> Self {
        Self {
            files: (inode.kind() == InodeType::File).into(),
            directories: (inode.kind() == InodeType::Directory).into(),
            symlinks: (inode.kind() == InodeType::Symlink).into(),
            blocks: inode.block_count().into(),
            bytes: inode.size(),
            raw_bytes: inode.raw_size(),
        }
    }

    /// The files, directories and symlinks together.
    pub fn inodes(&self) -> u64 {
        self.files + self.directories + self.symlinks
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut sum, part| {
            sum += part;
            sum
        })
    }
}

impl AddAssign for Totals {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.files += other.files;
        self.directories += other.directories;
        self.symlinks += other.symlinks;
        self.blocks += other.blocks;
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.raw_bytes = self.raw_bytes.saturating_add(other.raw_bytes);
    }
}

/// The totals of the tree under each live directory.
///
/// ```
/// use fsimage::{DirectoryTotals, Namespace};
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let namespace = Namespace::load(&image, &context)?;
/// let totals = DirectoryTotals::compute(&namespace, &context)?;
/// let large = namespace.fold(Vec::new, |paths, entry| {
///     paths.extend((totals.of(entry).bytes > 1 << 20).then(|| entry.path()));
///     Ok(())
/// }, &context)?;
/// assert!(large.concat().contains(&"/warehouse".to_owned()));
/// # Ok::<(), fsimage::Error>(())
/// ```
#[derive(Debug)]
pub struct DirectoryTotals<'a> {
    namespace: &'a Namespace,
    below: Vec<Packed>,
}

/// [`Totals`] in 32 bytes. A namespace has fewer than 2^32 inodes, and a NameNode fewer blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packed {
    counts: [u32; 4],
    sizes: [u64; 2],
}

impl Packed {
    #[inline]
    pub(crate) fn add(&mut self, more: Totals) {
        let mut sum = self.unpack();
        sum += more;
        let counts = [sum.files, sum.directories, sum.symlinks, sum.blocks];
        self.counts = counts.map(|count| count.try_into().unwrap_or(u32::MAX));
        self.sizes = [sum.bytes, sum.raw_bytes];
    }

    #[inline]
    pub(crate) fn unpack(self) -> Totals {
        let [files, directories, symlinks, blocks] = self.counts.map(u64::from);
        let [bytes, raw_bytes] = self.sizes;
        Totals { files, directories, symlinks, blocks, bytes, raw_bytes }
    }
}

impl<'a> DirectoryTotals<'a> {
    /// Adds them up in one pass.
    ///
    /// # Errors
    ///
    /// If the inodes cannot be read again.
    pub fn compute(namespace: &'a Namespace, context: &Context) -> Result<Self> {
        let directories = &namespace.directories;
        let below = Mutex::new(vec![Packed::default(); directories.len()]);
        namespace.begin("adding up directories", context);
        context.fold(namespace.plan(), Vec::new, |found, split| {
            namespace.work(split, |entry| {
                found.extend(entry.parent_number().map(|parent| (parent, Totals::of(entry))));
                Ok(())
            })?;
            let mut below = lock(&below);
            found.drain(..).for_each(|(parent, totals)| add_to(&mut below, parent, totals));
            Ok::<_, crate::Error>(context.advance(split.count)?)
        })?;
        let mut below = below.into_inner().unwrap_or_else(PoisonError::into_inner);
        for &number in directories.top_down.iter().rev() {
            let totals = below[number as usize].unpack();
            add_to(&mut below, directories.parent(number), totals);
        }
        Ok(Self { namespace, below })
    }

    /// The totals of a live inode and all below it. As in `hdfs dfs -count`, a directory counts
    /// itself.
    pub fn of(&self, inode: &Inode<'_>) -> Totals {
        let mut totals = Totals::of(inode);
        if inode.kind() == InodeType::Directory
            && let Some(number) = self.namespace.links.lists.directory_numbers.get(inode.id())
        {
            totals += self.below[number as usize].unpack();
        }
        totals
    }
}

/// The root's parent is no directory, and gets nothing.
#[inline]
pub(crate) fn add_to(below: &mut [Packed], number: u32, totals: Totals) {
    if let Some(sum) = below.get_mut(number as usize) {
        sum.add(totals);
    }
}
