//! The names of the directories, from which any path can be put together.

use super::{Hierarchy, NO_PARENT};
use crate::{Error, Image, Result, StoragePolicy};

/// Eight times what HDFS lets a client create. Without a limit, the paths of a deep tree take
/// time and space that grow with the square of its size.
pub(crate) const MAX_PATH: usize = u16::MAX as usize;

/// The directories that have children, by their numbers.
#[derive(Debug)]
pub(crate) struct Directories {
    rows: Vec<Row>,
    names: Vec<u8>,
    pub(crate) top_down: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Row {
    /// Where its name starts in `names`, above the eight bits of its storage policy.
    name_and_policy: u64,
    parent: u32,
    name_length: u16,
    /// The length of its path, which for the root is taken to be empty.
    path_length: u16,
}

impl Row {
    fn policy(self) -> u8 {
        self.name_and_policy as u8
    }
}

pub(crate) fn path_too_long(image: &Image) -> Error {
    let reason =
        format!("the tree is too deep: a directory's path is over the limit of {MAX_PATH} bytes");
    Error::unsupported(image.name(), reason)
}

impl Directories {
    pub(crate) fn unnamed(hierarchy: Hierarchy) -> Self {
        let rows = hierarchy.parents.iter().map(|&parent| Row { parent, ..Row::default() });
        Self { rows: rows.collect(), names: Vec::new(), top_down: hierarchy.top_down }
    }

    pub(crate) fn name(&mut self, number: u32, name: &[u8], policy: Option<StoragePolicy>) {
        let row = &mut self.rows[number as usize];
        row.name_and_policy =
            (self.names.len() as u64) << 8 | u64::from(policy.map_or(0, |own| own.0));
        row.name_length = name.len().try_into().unwrap_or(u16::MAX);
        self.names.extend_from_slice(name);
    }

    /// Once all are named, hands path lengths and storage policies down the tree.
    pub(crate) fn finish(&mut self, image: &Image) -> Result<()> {
        for &number in &self.top_down {
            let Some(&parent) = self.rows.get(self.parent(number) as usize) else { continue };
            let row = &mut self.rows[number as usize];
            let length = usize::from(parent.path_length) + 1 + usize::from(row.name_length);
            row.path_length = length.try_into().map_err(|_| path_too_long(image))?;
            if row.policy() == 0 {
                row.name_and_policy |= u64::from(parent.policy());
            }
        }
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(crate) fn parent(&self, number: u32) -> u32 {
        self.rows[number as usize].parent
    }

    /// The storage policy that it or its nearest ancestor sets.
    #[inline]
    pub(crate) fn policy(&self, number: u32) -> Option<StoragePolicy> {
        let id = self.rows.get(number as usize)?.policy();
        (id != 0).then_some(StoragePolicy(id))
    }

    #[inline]
    pub(crate) fn name_of(&self, number: u32) -> &[u8] {
        let row = &self.rows[number as usize];
        &self.names[(row.name_and_policy >> 8) as usize..][..row.name_length.into()]
    }

    /// Starts to fetch what the paths in these directories need. Each path alone would wait for
    /// memory at every level, as neighbours in an image are seldom in the same directory.
    #[cfg(feature = "parquet")]
    pub(crate) fn prefetch(&self, mut numbers: Vec<u32>) {
        use prefetch_index::prefetch_index;
        /// Directories further up are few enough to stay in the processor's cache.
        const LEVELS: usize = 2;

        numbers.iter().for_each(|&number| prefetch_index(&self.rows, number as usize));
        for _ in 0..LEVELS {
            numbers.retain_mut(|number| {
                let Some(row) = self.rows.get(*number as usize) else { return false };
                prefetch_index(&self.names, (row.name_and_policy >> 8) as usize);
                prefetch_index(&self.rows, row.parent as usize);
                *number = row.parent;
                true
            });
        }
    }

    /// Appends its path and a slash.
    #[inline]
    pub(crate) fn write_prefix(&self, mut number: u32, output: &mut Vec<u8>) {
        let start = output.len();
        let length = self.rows.get(number as usize).map_or(0, |row| usize::from(row.path_length));
        output.resize(start + length + 1, b'/');
        let path = &mut output[start..];
        while let Some(row) = self.rows.get(number as usize).filter(|row| row.parent != NO_PARENT) {
            let (name, end) = (self.name_of(number), usize::from(row.path_length));
            path[end - name.len()..end].copy_from_slice(name);
            number = row.parent;
        }
    }
}
