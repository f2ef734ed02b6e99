use std::ops::Range;

use howdah_core::{InputFile, Result};

use super::source::Source;
use super::{Compression, Header, MAX_RECORD, SYNC_ESCAPE, SyncMarker};
use crate::codec::Decompressor;
use crate::wire::Cursor;

const READ_SIZE: usize = 128 << 10;

/// Reads the records of a SequenceFile, or of a byte range of one.
pub struct Reader {
    header: Header,
    marker: SyncMarker,
    source: Source,
    /// A sync point at or after this offset belongs to another range.
    end: u64,
    is_finished: bool,
    decompressor: Option<Decompressor>,
    stored: Vec<u8>,
    keys: Column,
    values: Column,
    left_in_block: u64,
}

/// A key and its value, uncompressed, as their classes serialise them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    /// The key.
    pub key: &'a [u8],
    /// The value.
    pub value: &'a [u8],
}

/// The keys or the values of a block.
#[derive(Default)]
struct Column {
    lengths: Vec<u8>,
    bytes: Vec<u8>,
    lengths_read: usize,
    bytes_read: usize,
}

impl Reader {
    /// Reads the header, ready for all records.
    pub fn open(file: &InputFile) -> Result<Self> {
        Self::open_range(file, 0..u64::MAX)
    }

    /// Reads the records that follow the sync points which start in `range`. The start of the file
    /// counts as a sync point, so ranges that cover a file give each record once.
    pub fn open_range(file: &InputFile, range: Range<u64>) -> Result<Self> {
        let (header, marker, first_record) = Header::read(file)?;
        let start = if range.start == 0 {
            (range.end > 0).then_some(first_record)
        } else {
            let sync_point = [&SYNC_ESCAPE.to_be_bytes()[..], &marker].concat();
            let from = range.start.max(first_record).min(file.size());
            Source::new(file, from, READ_SIZE)?.find(&sync_point, range.end)?
        };
        let decompressor = match header.compression {
            Compression::None => None,
            Compression::Record(codec) | Compression::Block(codec) => {
                Some(Decompressor::new(codec))
            }
        };
        Ok(Self {
            header,
            marker,
            source: Source::new(file, start.unwrap_or(file.size()), READ_SIZE)?,
            end: range.end,
            is_finished: false,
            decompressor,
            stored: Vec::new(),
            keys: Column::default(),
            values: Column::default(),
            left_in_block: 0,
        })
    }

    /// The classes, compression and metadata.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The offset in the file up to which it has been read.
    pub fn position(&self) -> u64 {
        self.source.position()
    }

    /// The next record, or `None` after the last.
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>> {
        let has_blocks = matches!(self.header.compression, Compression::Block(_));
        while self.left_in_block == 0 {
            if self.is_finished || self.source.remaining() == 0 {
                return Ok(None);
            }
            let start = self.source.position();
            match self.source.int()? {
                SYNC_ESCAPE if self.source.array()? != self.marker => {
                    return Err(self.source.damaged("a sync marker is wrong"));
                }
                SYNC_ESCAPE if start >= self.end => self.is_finished = true,
                SYNC_ESCAPE if has_blocks => self.read_block()?,
                SYNC_ESCAPE => {}
                _ if has_blocks => return Err(self.source.damaged("a block has no sync marker")),
                length => return self.read_record(length).map(Some),
            }
        }
        self.left_in_block -= 1;
        let is_last = self.left_in_block == 0;
        match (self.keys.take(is_last), self.values.take(is_last)) {
            (Some(key), Some(value)) => Ok(Some(Record { key, value })),
            _ => Err(self.source.damaged("a block's lengths do not match its content")),
        }
    }

    fn read_record(&mut self, length: i32) -> Result<Record<'_>> {
        let key_length = self.source.int()?;
        if !(0..=length).contains(&key_length) {
            return Err(self.source.damaged("a key is longer than its record"));
        }
        self.source.bytes(length.into(), &mut self.stored)?;
        let (key, value) = self.stored.split_at(key_length as usize);
        let Some(decompressor) = &mut self.decompressor else { return Ok(Record { key, value }) };
        let unpacked = decompressor.decompress(value, MAX_RECORD, &mut self.values.bytes);
        unpacked.map_err(|cause| self.source.damaged(cause))?;
        Ok(Record { key, value: &self.values.bytes })
    }

    fn read_block(&mut self) -> Result<()> {
        let Self { source, stored, keys, values, decompressor: Some(decompressor), .. } = self
        else {
            return Ok(());
        };
        let records = source.vlong()?;
        let records = u64::try_from(records).map_err(|_| source.damaged("a count is negative"))?;
        for column in [keys, values] {
            for plain in [&mut column.lengths, &mut column.bytes] {
                let length = source.vlong()?;
                source.bytes(length, stored)?;
                let unpacked = decompressor.decompress(stored, MAX_RECORD, plain);
                unpacked.map_err(|cause| source.damaged(cause))?;
            }
            (column.lengths_read, column.bytes_read) = (0, 0);
        }
        self.left_in_block = records;
        Ok(())
    }
}

impl Column {
    fn take(&mut self, is_last: bool) -> Option<&[u8]> {
        let mut lengths = Cursor::new(&self.lengths[self.lengths_read..]);
        let length = usize::try_from(lengths.vlong().ok()?).ok()?;
        let (taken, rest) = self.bytes[self.bytes_read..].split_at_checked(length)?;
        self.lengths_read = self.lengths.len() - lengths.rest().len();
        self.bytes_read += length;
        (!is_last || rest.is_empty() && lengths.is_empty()).then_some(taken)
    }
}
