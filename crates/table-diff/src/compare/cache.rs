//! Hints to the processor's cache, for rows that are far apart in memory.

pub(super) const CACHE_LINE: usize = 64;

/// The rest of a longer row streams from memory well enough by itself.
const MOST_BYTES: usize = 512;

/// Starts to fetch `size` bytes at `start`, which may lie beyond the end of `buffer`.
#[inline(always)]
pub(crate) fn prefetch(buffer: &[u8], start: usize, size: usize) {
    for line in 0..=size.min(MOST_BYTES) / CACHE_LINE {
        prefetch_index::prefetch_index(buffer, start + line * CACHE_LINE);
    }
}
