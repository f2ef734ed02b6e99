use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};

use howdah_core::{Error, InputFile, RangeReader, Result};

use super::MAX_RECORD;
use crate::wire::Cursor;

/// A file read from some offset on, with each length checked against what is left of it.
pub(super) struct Source {
    file: InputFile,
    input: BufReader<RangeReader>,
    position: u64,
}

impl Source {
    pub(super) fn new(file: &InputFile, position: u64, buffer: usize) -> Result<Self> {
        let input = BufReader::with_capacity(buffer, file.reader(position..file.size())?);
        Ok(Self { file: file.clone(), input, position })
    }

    pub(super) fn position(&self) -> u64 {
        self.position
    }

    pub(super) fn remaining(&self) -> u64 {
        self.file.size() - self.position
    }

    pub(super) fn damaged(&self, reason: impl Display) -> Error {
        let reason = format!("the SequenceFile is damaged near byte {}: {reason}", self.position);
        Error::bad_input(self.file.name(), reason)
    }

    fn require(&self, length: usize) -> Result<()> {
        if length as u64 <= self.remaining() {
            return Ok(());
        }
        let reason = format!("the SequenceFile is cut short after {} bytes", self.file.size());
        Err(Error::bad_input(self.file.name(), reason))
    }

    fn fill(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.require(buffer.len())?;
        self.position += buffer.len() as u64;
        self.input.read_exact(buffer).map_err(|cause| self.file.read_error(cause))
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn int(&mut self) -> Result<i32> {
        self.array().map(i32::from_be_bytes)
    }

    pub(super) fn vlong(&mut self) -> Result<i64> {
        let mut bytes = [0; 9];
        let mut length = 0;
        loop {
            [bytes[length]] = self.array()?;
            length += 1;
            if let Ok(value) = Cursor::new(&bytes[..length]).vlong() {
                return Ok(value);
            }
        }
    }

    /// Replaces the content of `buffer` with the next `length` bytes.
    pub(super) fn bytes(&mut self, length: i64, buffer: &mut Vec<u8>) -> Result<()> {
        let length = usize::try_from(length).map_err(|_| self.damaged("a length is negative"))?;
        self.require(length)?;
        if length > MAX_RECORD {
            return Err(self.damaged("a length is over the limit of 1 GiB"));
        }
        buffer.resize(length, 0);
        self.fill(buffer)
    }

    pub(super) fn text(&mut self) -> Result<String> {
        let (length, mut bytes) = (self.vlong()?, Vec::new());
        self.bytes(length, &mut bytes)?;
        Ok(String::from_utf8_lossy_owned(bytes))
    }

    /// Where `needle` next starts, if that is before `end`. It uses the source up.
    pub(super) fn find(mut self, needle: &[u8], end: u64) -> Result<Option<u64>> {
        let mut window = Vec::new();
        while self.position < end {
            let fresh = self.input.fill_buf().map_err(|cause| self.file.read_error(cause))?;
            let length = fresh.len();
            if length == 0 {
                break;
            }
            window.extend_from_slice(fresh);
            self.input.consume(length);
            if let Some(at) = memchr::memmem::find(&window, needle) {
                return Ok(Some(self.position + at as u64).filter(|&found| found < end));
            }
            self.position += window.drain(..window.len().saturating_sub(needle.len())).len() as u64;
        }
        Ok(None)
    }
}
