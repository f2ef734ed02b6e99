//! Reading ahead in column chunks, on storage where each request is costly.
//!
//! The `parquet` crate asks for each page's header and then for its body, and a page may be a few
//! kilobytes.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use howdah_core::{InputFile, Result};

/// How far each column is read beyond need. Decoding it takes a page of about this size anyway.
const AHEAD: u64 = 1 << 20;

/// A request takes in the small chunks after its own while it stays within this size.
const LARGEST_REQUEST: u64 = 8 << 20;

/// Reading so many unwanted bytes between two chunks costs less than another request.
const WIDEST_GAP: u64 = 64 << 10;

/// The column chunks that one reader wants, and what has been read of each.
#[derive(Debug)]
pub(super) struct ReadAhead {
    file: InputFile,
    /// In the order of their starts.
    chunks: Vec<Range<u64>>,
    /// `None` for a chunk of which nothing has been read.
    windows: Mutex<Vec<Option<Window>>>,
}

#[derive(Clone, Debug, Default)]
struct Window {
    start: u64,
    bytes: Bytes,
}

impl ReadAhead {
    pub(super) fn new(file: InputFile, mut chunks: Vec<Range<u64>>) -> Self {
        // A damaged footer is reported when such a chunk is read.
        chunks.retain(|chunk| !chunk.is_empty() && chunk.end <= file.size());
        chunks.sort_unstable_by_key(|chunk| chunk.start);
        Self { file, windows: Mutex::new(vec![None; chunks.len()]), chunks }
    }

    /// Where the chunk that holds `offset` ends.
    pub(super) fn end_of_chunk(&self, offset: u64) -> Option<u64> {
        self.chunk_at(offset).map(|chunk| self.chunks[chunk].end)
    }

    pub(super) fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let holds_all = |&chunk: &usize| range.end <= self.chunks[chunk].end;
        let Some(chunk) = self.chunk_at(range.start).filter(holds_all) else {
            return self.file.read_range(range).map(Bytes::from);
        };
        let mut windows = self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        let length = (range.end - range.start) as usize;
        let mut known = windows[chunk].as_ref().map(|it| it.from(range.start)).unwrap_or_default();
        if known.len() < length {
            known = self.fetch(chunk, &range, &known, &mut windows)?;
        }
        Ok(known.slice(..length))
    }

    /// Lets go of a chunk's bytes if `range` is the last of it.
    pub(super) fn pass(&self, range: &Range<u64>) {
        if let Some(chunk) = self.chunk_at(range.start)
            && range.end == self.chunks[chunk].end
        {
            self.windows.lock().unwrap_or_else(PoisonError::into_inner)[chunk] =
                Some(Window::default());
        }
    }

    fn chunk_at(&self, offset: u64) -> Option<usize> {
        let chunk = self.chunks.partition_point(|chunk| chunk.start <= offset).checked_sub(1)?;
        self.chunks[chunk].contains(&offset).then_some(chunk)
    }

    /// Makes one request for the rest of `range`, whose start is `known`, and for what comes after.
    fn fetch(
        &self,
        first: usize,
        range: &Range<u64>,
        known: &[u8],
        windows: &mut [Option<Window>],
    ) -> Result<Bytes> {
        let (start, mut last) = (range.start, first);
        let mut end = self.chunks[first].end.min(range.end.saturating_add(AHEAD));
        while end == self.chunks[last].end
            && let Some(next) = self.chunks.get(last + 1)
            && windows[last + 1].is_none()
            && next.start.checked_sub(end).is_some_and(|gap| gap <= WIDEST_GAP)
            && next.end - next.start <= AHEAD
            && next.end - start <= LARGEST_REQUEST
        {
            (last, end) = (last + 1, next.end);
        }
        let mut buffer = vec![0; (end - start) as usize];
        let (head, rest) = buffer.split_at_mut(known.len());
        head.copy_from_slice(known);
        self.file.read_exact_at(start + known.len() as u64, rest)?;
        let fetched = Window { start, bytes: buffer.into() };
        windows[first..=last].fill(Some(fetched.clone()));
        Ok(fetched.bytes)
    }
}

impl Window {
    fn from(&self, offset: u64) -> Bytes {
        let skipped = offset.checked_sub(self.start).filter(|&it| it <= self.bytes.len() as u64);
        skipped.map(|skipped| self.bytes.slice(skipped as usize..)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SIZE: u64 = 3 * AHEAD;

    fn range() -> impl Strategy<Value = Range<u64>> {
        let length = prop_oneof![0..4_u64, 0..WIDEST_GAP, 0..SIZE];
        (0..=SIZE / 4096, length).prop_map(|(start, length)| start * 4096..start * 4096 + length)
    }

    #[test]
    fn any_read_gives_the_bytes_of_the_file_whatever_the_footer_says() {
        let mut content = vec![0; SIZE as usize];
        fastrand::Rng::with_seed(1).fill(&mut content);
        let file = InputFile::from_bytes("file", content.clone());
        let config = ProptestConfig::with_cases(100);
        let ranges = |most| prop::collection::vec(range(), 0..most);
        proptest!(config, |(chunks in ranges(12), reads in ranges(30))| {
            let ahead = ReadAhead::new(file.clone(), chunks.clone());
            for range in reads.into_iter().chain(chunks) {
                let expected = content.get(range.start as usize..range.end as usize);
                prop_assert!(ahead.read(range.clone()).ok().as_deref() == expected);
                ahead.pass(&range);
            }
        });
    }
}
