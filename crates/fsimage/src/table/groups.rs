//! The entries of a split a few at a time, so that each column can be filled in a tight loop.

use crate::image::records;
use crate::inode::peek;
use crate::{Entry, Inode, Namespace, Result, Split};

/// So many decoded inodes, with the names of their directories, fit in a core's first cache.
const GROUP_SIZE: usize = 64;

/// The directories come first. That gives long runs of nulls and of equal values, which are quicker
/// to write and smaller.
pub(super) fn for_each_group(
    namespace: &Namespace,
    split: &Split,
    mut visit: impl FnMut(&[Entry<'_>]),
) -> Result<()> {
    namespace.decode(split, |bytes| {
        let mut parts = [(); 2].map(|()| Vec::with_capacity(split.count as usize));
        for record in records(bytes) {
            let (is_directory, _) = peek(record)?;
            parts[usize::from(!is_directory)].push(record);
        }
        let mut inodes = Vec::with_capacity(GROUP_SIZE);
        for group in parts.iter().flat_map(|part| part.chunks(GROUP_SIZE)) {
            inodes.clear();
            for record in group {
                inodes.push_mut(Inode::blank(&namespace.image().tables)).decode(record)?;
            }
            let mut entries = Vec::with_capacity(GROUP_SIZE);
            entries.extend(inodes.iter().filter_map(|inode| namespace.entry(inode)));
            visit(&entries);
        }
        Ok(())
    })
}
