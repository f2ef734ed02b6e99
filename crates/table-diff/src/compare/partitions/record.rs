use hadoop_io::wire::{Cursor, write_delimited, write_varint};

use crate::{Error, Result};

/// A key, and one side's row unless both sides' rows were found equal.
///
/// It is stored as a varint that is 0 or else tells side and encoding, the key after its length,
/// and any row after its length in four bytes.
pub(crate) struct Record<'a> {
    pub(crate) key: &'a [u8],
    pub(crate) row: Option<SideRow<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct SideRow<'a> {
    pub(crate) side: usize,
    pub(crate) encoding: usize,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Record<'a> {
    /// The record at `start`, and where it ends.
    #[inline(always)]
    pub(crate) fn at(buffer: &'a [u8], start: usize) -> Result<(Self, usize)> {
        let mut cursor = Cursor::new(&buffer[start..]);
        match Self::read(&mut cursor) {
            Some(record) => Ok((record, buffer.len() - cursor.rest().len())),
            None => Err(unreadable()),
        }
    }

    /// Visits the records that fill `block`.
    pub(super) fn for_each(
        block: &'a [u8],
        mut visit: impl FnMut(Self) -> Result<()>,
    ) -> Result<()> {
        let mut cursor = Cursor::new(block);
        while !cursor.is_empty() {
            visit(Self::read(&mut cursor).ok_or_else(unreadable)?)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn write(&self, output: &mut Vec<u8>) {
        write_varint(output, self.row.map_or(0, |row| 1 + row.side + 2 * row.encoding) as u64);
        write_delimited(output, self.key);
        if let Some(SideRow { bytes, .. }) = self.row {
            output.extend_from_slice(&(bytes.len() as u32).to_be_bytes());
            output.extend_from_slice(bytes);
        }
    }

    #[inline(always)]
    fn read(cursor: &mut Cursor<'a>) -> Option<Self> {
        let (tag, key) = (cursor.varint().ok()? as usize, cursor.delimited().ok()?);
        let Some(tag) = tag.checked_sub(1) else { return Some(Self { key, row: None }) };
        let bytes = cursor.after_u32().ok()?;
        Some(Self { key, row: Some(SideRow { side: tag % 2, encoding: tag / 2, bytes }) })
    }
}

pub(super) fn unreadable() -> Error {
    Error::bad_input("the spill file", "it does not read back as written")
}
