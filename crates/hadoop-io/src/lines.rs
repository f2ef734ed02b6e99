//! Text files as chunks of whole lines, so that many threads can share one file.
//!
//! As in Hadoop, a byte range owns the lines that start in it.
//!
//! ```
//! use hadoop_io::lines::{LineChunks, split_ranges};
//! use howdah_core::InputFile;
//!
//! let file = InputFile::from_bytes("log", b"first line\nsecond\nthird".to_vec());
//! let (mut buffer, mut text) = (Vec::new(), Vec::new());
//! for range in split_ranges(file.size(), 4) {
//!     let mut chunks = LineChunks::of_range(&file, range, &mut buffer)?;
//!     while let Some(chunk) = chunks.next_chunk()? {
//!         text.extend_from_slice(chunk.bytes);
//!     }
//! }
//! assert_eq!(text, b"first line\nsecond\nthird");
//! # Ok::<(), howdah_core::Error>(())
//! ```

use std::io::{BufReader, Read};
use std::ops::Range;

use howdah_core::{Error, InputFile, Result};

use crate::codec::Codec;
use crate::read_ahead::read_ahead;

/// The longest line that is read: 256 MiB.
pub const MAX_LINE: usize = 256 << 20;

/// Small enough for a chunk to be still in the processor's cache when it is parsed.
const READ_SIZE: usize = 256 << 10;

/// How far past its end a range reads at first, in search of the end of its last line.
const OVERRUN: u64 = 16 << 10;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A file's text without the byte order mark that some editors put before it.
pub fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.trim_prefix(BYTE_ORDER_MARK)
}

/// Cuts `size` bytes into ranges of at most `step` bytes. An empty file has one, empty, range.
pub fn split_ranges(size: u64, step: u64) -> impl Iterator<Item = Range<u64>> {
    let step = step.max(1);
    (0..size.div_ceil(step).max(1)).map(move |index| index * step..size.min((index + 1) * step))
}

/// Whole lines, each with its line feed. Only a file's last line can lack one.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    /// Where the first line starts in the file, or in its plain text if it is compressed.
    pub offset: u64,
    /// The lines. A byte order mark at the start of the file is left out.
    pub bytes: &'a [u8],
}

/// Reads [`Chunk`]s into a buffer that the caller keeps from one file or range to the next.
pub struct LineChunks<'a> {
    file: InputFile,
    source: Box<dyn Read + Send>,
    buffer: &'a mut Vec<u8>,
    /// The part of the buffer that is read but not yet handed out.
    pending: Range<usize>,
    /// The offset of the first pending byte.
    offset: u64,
    /// Lines that start at or after this offset belong to another range.
    end: u64,
    /// Whether the first line belongs to the range before.
    skip_first: bool,
}

impl<'a> LineChunks<'a> {
    /// The lines of an uncompressed file that start in `range`.
    pub fn of_range(file: &InputFile, range: Range<u64>, buffer: &'a mut Vec<u8>) -> Result<Self> {
        // The byte before the range tells whether a line starts right at its beginning.
        let offset = range.start.saturating_sub(1);
        let near = range.end.saturating_add(OVERRUN).min(file.size());
        let source = file.reader(offset..near)?.chain(file.reader(near..file.size())?);
        let whole = Self::new(file, Box::new(source), buffer);
        Ok(Self { offset, end: range.end, skip_first: range.start > 0, ..whole })
    }

    /// All lines of a file, decompressed with `codec` if there is one.
    pub fn of_file(
        file: &InputFile,
        codec: Option<Codec>,
        buffer: &'a mut Vec<u8>,
    ) -> Result<Self> {
        Ok(Self::new(file, plain_reader(file, codec)?, buffer))
    }

    fn new(file: &InputFile, source: Box<dyn Read + Send>, buffer: &'a mut Vec<u8>) -> Self {
        let file = file.clone();
        Self { file, source, buffer, pending: 0..0, offset: 0, end: u64::MAX, skip_first: false }
    }

    /// Reads and decompresses on one more thread, which pays if a core is idle.
    #[must_use]
    pub fn with_read_ahead(self) -> Self {
        Self { source: read_ahead(self.source), ..self }
    }

    /// The next lines, or `None` after the last.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk<'_>>> {
        while self.skip_first && self.offset < self.end {
            let line_end = memchr::memchr(b'\n', &self.buffer[self.pending.clone()]);
            self.take(line_end.map_or(self.pending.len(), |at| at + 1));
            self.skip_first = line_end.is_none() && self.fill()? > 0;
        }
        if self.offset >= self.end {
            return Ok(None);
        }
        let mut searched = 0;
        let length = loop {
            let fresh = &self.buffer[self.pending.start + searched..self.pending.end];
            // The line feed at or after the range's last byte ends the range.
            let last_byte = (self.end - 1 - self.offset).saturating_sub(searched as u64);
            let (inside, beyond) = fresh.split_at(last_byte.min(fresh.len() as u64) as usize);
            let closing = memchr::memchr(b'\n', beyond).map(|at| inside.len() + at);
            if let Some(at) = closing.or_else(|| memchr::memrchr(b'\n', inside)) {
                break searched + at + 1;
            }
            searched = self.pending.len();
            if self.fill()? == 0 {
                break searched;
            }
        };
        let (offset, taken) = (self.offset, self.take(length));
        let bytes = &self.buffer[taken];
        Ok((length > 0).then(|| match bytes.strip_prefix(BYTE_ORDER_MARK) {
            Some(bytes) if offset == 0 => Chunk { offset: BYTE_ORDER_MARK.len() as u64, bytes },
            _ => Chunk { offset, bytes },
        }))
    }

    fn take(&mut self, length: usize) -> Range<usize> {
        self.pending.start += length;
        self.offset += length as u64;
        self.pending.start - length..self.pending.start
    }

    /// Reads more behind the unfinished line that is pending, and says how much.
    fn fill(&mut self) -> Result<usize> {
        let kept = self.pending.len();
        if kept > MAX_LINE {
            let reason = format!("the line at byte {} is over the limit of 256 MiB", self.offset);
            return Err(Error::bad_input(self.file.name(), reason));
        }
        if self.pending.start > 0 {
            self.buffer.copy_within(self.pending.clone(), 0);
        }
        if self.buffer.len() < kept + READ_SIZE {
            self.buffer.resize(kept + READ_SIZE, 0);
        }
        let read = self.source.read(&mut self.buffer[kept..kept + READ_SIZE]);
        let read = read.map_err(|cause| self.file.read_error(cause))?;
        self.pending = 0..kept + read;
        Ok(read)
    }
}

/// A reader of a whole file, decompressed with `codec` if there is one.
///
/// Pass its errors to [`InputFile::read_error`].
pub fn plain_reader(file: &InputFile, codec: Option<Codec>) -> Result<Box<dyn Read + Send>> {
    let stored = file.reader(0..file.size())?;
    match codec {
        None => Ok(Box::new(stored)),
        Some(codec) => codec
            .decoder(BufReader::with_capacity(READ_SIZE / 2, stored))
            .map_err(|cause| file.read_error(cause)),
    }
}
