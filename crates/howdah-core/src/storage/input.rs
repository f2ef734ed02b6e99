use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::ReadAt;
use crate::{Error, Result};

/// An open file with a name for its errors. Clones share the file, and threads can read at once.
///
/// Every range is checked against the file's size before anything is allocated for it.
///
/// ```
/// use howdah_core::InputFile;
///
/// let file = InputFile::from_bytes("greeting", b"hello".to_vec());
/// assert_eq!(file.read_range(1..4)?, b"ell");
/// assert!(file.read_range(1..u64::MAX).is_err());
/// # Ok::<(), howdah_core::Error>(())
/// ```
#[derive(Clone)]
pub struct InputFile {
    name: Arc<str>,
    file: Arc<dyn ReadAt>,
}

/// Reads a range of an [`InputFile`] from start to end. It has no buffer of its own.
///
/// Its errors carry an [`Error`], which [`Error::io`] takes out again.
pub struct RangeReader {
    file: InputFile,
    rest: Range<u64>,
    stream: Option<Box<dyn Read + Send>>,
}

impl InputFile {
    /// Wraps an open file.
    pub fn new(name: impl Into<Arc<str>>, file: Arc<dyn ReadAt>) -> Self {
        Self { name: name.into(), file }
    }

    /// A file held in memory.
    pub fn from_bytes(name: impl Into<Arc<str>>, bytes: Vec<u8>) -> Self {
        Self::new(name, Arc::new(bytes))
    }

    /// The path or URI that errors name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The length in bytes when it was opened.
    pub fn size(&self) -> u64 {
        self.file.size()
    }

    /// Whether one long request is cheaper than many short ones, as in HDFS.
    pub fn has_costly_requests(&self) -> bool {
        self.file.stream(0..0).is_some()
    }

    /// Fills `buffer` from `offset` on.
    pub fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.check(&(offset..offset.saturating_add(buffer.len() as u64)))?;
        self.file.read_exact_at(offset, buffer).map_err(|cause| self.read_error(cause))
    }

    /// Reads `range` into a new buffer.
    pub fn read_range(&self, range: Range<u64>) -> Result<Vec<u8>> {
        self.check(&range)?;
        let mut buffer = vec![0; (range.end - range.start) as usize];
        self.read_exact_at(range.start, &mut buffer)?;
        Ok(buffer)
    }

    /// Streams `range`. Nothing is requested until the first read.
    pub fn reader(&self, range: Range<u64>) -> Result<RangeReader> {
        self.check(&range)?;
        Ok(RangeReader { file: self.clone(), rest: range, stream: None })
    }

    /// Names this file in an error from reading it, through a decoder or not.
    pub fn read_error(&self, cause: io::Error) -> Error {
        Error::io("read", &self.name, cause)
    }

    fn check(&self, range: &Range<u64>) -> Result<()> {
        let (&Range { start, end }, size) = (range, self.size());
        if start <= end && end <= size {
            return Ok(());
        }
        let reason = format!("cut short or damaged: it has {size} bytes, so not {start} to {end}");
        Err(Error::bad_input(&self.name, reason))
    }
}

impl fmt::Debug for InputFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("InputFile").field(&self.name).finish()
    }
}

impl RangeReader {
    /// The offset in the file of the next byte.
    pub fn position(&self) -> u64 {
        self.rest.start
    }
}

impl Read for RangeReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = (self.rest.end - self.rest.start).min(buffer.len() as u64) as usize;
        if length == 0 {
            return Ok(0);
        }
        if self.stream.is_none() {
            self.stream = self.file.file.stream(self.rest.clone());
        }
        let buffer = &mut buffer[..length];
        match &mut self.stream {
            Some(stream) => stream.read_exact(buffer),
            None => self.file.file.read_exact_at(self.rest.start, buffer),
        }
        .map_err(|cause| self.file.read_error(cause))?;
        self.rest.start += length as u64;
        Ok(length)
    }
}

impl fmt::Debug for RangeReader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("RangeReader").field(&self.file).field(&self.rest).finish()
    }
}

impl ReadAt for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.get(offset as usize..).unwrap_or_default().read_exact(buffer)
    }
}
