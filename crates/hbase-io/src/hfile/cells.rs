use std::ops::Range;

use hadoop_io::wire::Cursor;

use super::block::{BlockKind, BlockReader};
use super::delta::{self, Delta};
use super::plain::{CellFormat, CellSpan};
use crate::error::Parsed;
use crate::{Cell, Error, KeyRange, Result};

/// The cells of an [`HFile`](crate::HFile) as they are stored, delete markers and all.
pub struct FileCells {
    blocks: BlockReader,
    format: CellFormat,
    range: KeyRange,
    /// The current block's cells in the plain layout, and those of them that are still to come.
    plain: Vec<u8>,
    unread: Range<usize>,
    /// The other buffer that an encoded block needs.
    spare: Vec<u8>,
    current: CellSpan,
    has_reached_start: bool,
    seen: u64,
    /// The trailer's count, if every block is read.
    expected: Option<u64>,
}

impl FileCells {
    pub(super) fn new(
        blocks: BlockReader,
        format: CellFormat,
        range: KeyRange,
        expected: Option<u64>,
    ) -> Self {
        Self {
            blocks,
            format,
            range,
            plain: Vec::new(),
            unread: 0..0,
            spare: Vec::new(),
            current: CellSpan::default(),
            has_reached_start: false,
            seen: 0,
            expected,
        }
    }

    /// The next cell, or `None` at the end.
    #[inline]
    pub fn next_cell(&mut self) -> Result<Option<Cell<'_>>> {
        Ok(self.advance()?.then(|| self.cell()))
    }

    /// Moves to the next cell, if there is one.
    #[inline]
    pub(crate) fn advance(&mut self) -> Result<bool> {
        loop {
            if self.unread.is_empty() && !self.load_block()? {
                return Ok(false);
            }
            self.current = CellSpan::parse(&self.plain, &mut self.unread, self.format)
                .map_err(|why| self.blocks.damaged(why))?;
            self.seen += 1;
            // The index has ruled out rows outside the range, but for the first and last blocks.
            self.has_reached_start = self.has_reached_start || self.row() >= &self.range.start[..];
            if self.has_reached_start
                && (!self.blocks.is_at_end() || self.range.ends_after(self.row()))
            {
                return Ok(true);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn cell(&self) -> Cell<'_> {
        self.current.cell(&self.plain)
    }

    #[inline(always)]
    pub(crate) fn row(&self) -> &[u8] {
        &self.plain[self.current.row.clone()]
    }

    /// The sequence id of the write that made the current cell, or 0.
    pub(crate) fn sequence(&self) -> i64 {
        self.current.sequence
    }

    pub(crate) fn file_name(&self) -> &str {
        self.blocks.file_name()
    }

    pub(super) fn block_offset(&self) -> u64 {
        self.blocks.offset()
    }

    /// Moves to the next block that has cells.
    #[inline(never)]
    fn load_block(&mut self) -> Result<bool> {
        while self.unread.is_empty() {
            self.unread = match self.blocks.next_block()? {
                Some(BlockKind::Plain) => self.blocks.take_payload(&mut self.plain)?,
                Some(BlockKind::Encoded) => self.decode_block()?,
                Some(_) => continue,
                None => return self.check_count().map(|()| false),
            };
        }
        Ok(true)
    }

    fn decode_block(&mut self) -> Result<Range<usize>> {
        let payload = self.blocks.take_payload(&mut self.spare)?;
        let mut input = Cursor::new(&self.spare[payload.clone()]);
        let delta = match input.u16().map_err(|why| self.blocks.damaged(why))? {
            2 => Delta::Prefix,
            3 => Delta::Diff,
            4 => Delta::FastDiff,
            7 => {
                let length =
                    row_index_cells(input.rest()).map_err(|why| self.blocks.damaged(why))?;
                std::mem::swap(&mut self.spare, &mut self.plain);
                return Ok(payload.start + 2..payload.start + 2 + length);
            }
            6 => {
                return Err(Error::unsupported(self.file_name(), "the block encoding PREFIX_TREE"));
            }
            id => {
                let feature = format!("the block encoding with id {id}");
                return Err(Error::unsupported(self.file_name(), feature));
            }
        };
        let expanded = delta::expand(delta, input.rest(), self.format, &mut self.plain);
        expanded.map_err(|why| self.blocks.damaged(why))?;
        Ok(0..self.plain.len())
    }

    fn check_count(&self) -> Result<()> {
        match self.expected {
            Some(expected) if expected != self.seen => {
                let reason = format!("it has {} cells, but its trailer says {expected}", self.seen);
                Err(Error::damaged(self.file_name(), reason))
            }
            _ => Ok(()),
        }
    }
}

/// The length of the plain cells with which a ROW_INDEX_V1 block starts.
fn row_index_cells(block: &[u8]) -> Parsed<usize> {
    let (body, length) = block.split_last_chunk().ok_or("it is too short")?;
    let length = u32::from_be_bytes(*length) as usize;
    if length <= body.len() { Ok(length) } else { Err("its cells overrun it".into()) }
}

#[cfg(test)]
mod tests {
    use howdah_core::Location;

    use super::*;
    use crate::HFile;

    fn open(shape: &str, encoding: &str) -> FileCells {
        let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/hbase/encodings");
        let file = Location::local(fixtures).join(shape).join(encoding).open().unwrap();
        HFile::open(file).unwrap().cells(&KeyRange::default()).unwrap()
    }

    #[test]
    fn every_encoding_gives_the_cells_tags_and_sequences_of_the_plain_file() {
        for shape in ["bare", "tags-sequences", "compressed-tags", "compressed-tags-sequences"] {
            for encoding in ["PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"] {
                let (mut plain, mut encoded) = (open(shape, "NONE"), open(shape, encoding));
                let (mut longest_tags, mut last_sequence) = (0, 0);
                while let Some(cell) = plain.next_cell().unwrap() {
                    assert_eq!(encoded.next_cell().unwrap(), Some(cell), "{shape}/{encoding}");
                    longest_tags = longest_tags.max(cell.tags.len());
                    assert_eq!(encoded.sequence(), plain.sequence(), "{shape}/{encoding}");
                    last_sequence = last_sequence.max(plain.sequence());
                }
                assert_eq!((encoded.next_cell().unwrap(), plain.seen), (None, 400));
                assert_eq!(longest_tags, if shape.contains("tags") { 40_002 } else { 0 });
                assert_eq!(last_sequence, if shape.contains("sequences") { i64::MAX } else { 0 });
            }
        }
    }
}
