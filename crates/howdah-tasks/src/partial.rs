//! The files in a work directory.
//!
//! A file is its sections, where each ends as a `u64`, and a trailer: the number of sections, a
//! CRC32 of the ends, [`VERSION`] and [`MAGIC`]. A section is chunks, each the length and CRC32 of
//! an LZ4 block and then the block. Numbers are little-endian.

use std::fmt;
use std::io::{self, BufReader, ErrorKind, Read, Write};

use howdah_core::{Error, FileWriter, InputFile, Location, RangeReader, Result};
use lz4_flex::block::{compress_into, decompress_into, get_maximum_output_size};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MAGIC: [u8; 8] = *b"HOWDAHPR";
const VERSION: u8 = 1;
const TRAILER: usize = 4 + 4 + 1 + MAGIC.len();
const CHUNK: usize = 256 << 10;

/// Enough of a file's end to hold the index of the most sections that a stage asks for.
const TAIL: u64 = 32 << 10;

/// What a task wrote: numbered sections that other tasks can read apart. Nothing comes out of it
/// before its checksum is verified.
#[derive(Debug)]
pub struct Partial {
    file: InputFile,
    ends: Vec<u64>,
}

/// Writes a [`Partial`], one section after another.
pub struct PartialWriter {
    file: Box<dyn FileWriter>,
    location: Location,
    plain: Vec<u8>,
    packed: Vec<u8>,
    written: u64,
    ends: Vec<u64>,
}

/// Reads one section of a [`Partial`].
#[derive(Debug)]
pub struct Section {
    file: InputFile,
    input: BufReader<RangeReader>,
    left: u64,
    packed: Vec<u8>,
    plain: io::Cursor<Vec<u8>>,
}

impl Partial {
    pub(crate) fn open(location: &Location) -> Result<Self> {
        let file = location.open()?;
        let size = file.size();
        let mut tail = file.read_range(size.saturating_sub(TAIL)..size)?;
        let Some(&[c0, c1, c2, c3, s0, s1, s2, s3, version, ref magic @ ..]) =
            tail.last_chunk::<TRAILER>()
        else {
            return Err(damaged(&file));
        };
        if *magic != MAGIC {
            return Err(damaged(&file));
        } else if version != VERSION {
            let reason = format!("partial results of version {version} are not supported");
            return Err(Error::bad_input(location, reason));
        }
        let length = 8 * u64::from(u32::from_le_bytes([c0, c1, c2, c3])) + TRAILER as u64;
        if length > tail.len() as u64 {
            tail =
                file.read_range(size.checked_sub(length).ok_or_else(|| damaged(&file))?..size)?;
        }
        let index = &tail[tail.len() - length as usize..tail.len() - TRAILER];
        if crc32fast::hash(index).to_le_bytes() != [s0, s1, s2, s3] {
            return Err(damaged(&file));
        }
        let ends: Vec<_> = index.as_chunks().0.iter().map(|&end| u64::from_le_bytes(end)).collect();
        if !ends.is_sorted() || ends.last().copied().unwrap_or(0) != size - length {
            return Err(damaged(&file));
        }
        Ok(Self { file, ends })
    }

    /// Starts to read the section of this number.
    pub fn section(&self, number: usize) -> Result<Section> {
        let &end = self.ends.get(number).ok_or_else(|| damaged(&self.file))?;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        Ok(Section {
            input: BufReader::new(self.file.reader(start..end)?),
            file: self.file.clone(),
            left: end - start,
            packed: Vec::new(),
            plain: io::Cursor::default(),
        })
    }

    pub(crate) fn last_section(&self) -> Result<Section> {
        self.section(self.ends.len().saturating_sub(1))
    }
}

impl PartialWriter {
    pub(crate) fn create(location: Location) -> Result<Self> {
        let file = location.storage().create(location.path(), None);
        let file = file.map_err(|cause| Error::io("create", &location, cause))?;
        let (plain, packed, ends) = Default::default();
        Ok(Self { file, location, plain, packed, written: 0, ends })
    }

    /// Adds bytes that [`Section::read_block`] gives back as one.
    pub fn write_block(&mut self, block: &[u8]) -> Result<()> {
        let length = (block.len() as u64).to_le_bytes();
        self.write_all(&length).and_then(|()| self.write_all(block)).map_err(|it| self.failed(it))
    }

    /// Adds a value for [`Section::read_value`].
    pub fn write_value(&mut self, value: &impl Serialize) -> Result<()> {
        self.write_block(&serde_json::to_vec(value).map_err(|cause| self.failed(cause.into()))?)
    }

    /// Ends the current section, and so starts the next. The first has the number 0.
    pub fn end_section(&mut self) -> Result<()> {
        self.end_chunk().map_err(|cause| self.failed(cause))?;
        self.ends.push(self.written);
        Ok(())
    }

    pub(crate) fn close(mut self) -> Result<()> {
        let mut index: Vec<_> = self.ends.iter().flat_map(|end| end.to_le_bytes()).collect();
        let numbers = [self.ends.len() as u32, crc32fast::hash(&index)];
        index.extend(numbers.into_iter().flat_map(u32::to_le_bytes).chain([VERSION]).chain(MAGIC));
        // Other machines see a file on NFS only once it is synced.
        let closed = self.file.write_all(&index).and_then(|()| self.file.close(true));
        closed.map_err(|cause| self.failed(cause))
    }

    fn end_chunk(&mut self) -> io::Result<()> {
        if self.plain.is_empty() {
            return Ok(());
        }
        self.packed.resize(8 + get_maximum_output_size(self.plain.len()), 0);
        let (header, room) = self.packed.split_at_mut(8);
        let length = compress_into(&self.plain, room).map_err(io::Error::other)?;
        header[..4].copy_from_slice(&(length as u32).to_le_bytes());
        header[4..].copy_from_slice(&crc32fast::hash(&room[..length]).to_le_bytes());
        self.plain.clear();
        self.written += 8 + length as u64;
        self.file.write_all(&self.packed[..8 + length])
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::io("write", &self.location, cause)
    }
}

impl Write for PartialWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.plain.len() == CHUNK {
            self.end_chunk().map_err(|cause| self.failed(cause))?;
        }
        let length = bytes.len().min(CHUNK - self.plain.len());
        self.plain.extend_from_slice(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Debug for PartialWriter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("PartialWriter").field(&self.location).finish()
    }
}

impl Section {
    /// Whether all of it has been read.
    pub fn is_at_end(&self) -> bool {
        self.left == 0 && self.is_chunk_used()
    }

    /// Replaces the content of `block` with the next that was written.
    pub fn read_block(&mut self, block: &mut Vec<u8>) -> Result<()> {
        let mut length = [0; 8];
        self.read_exact(&mut length).map_err(|cause| self.failed(cause))?;
        let length = u64::from_le_bytes(length);
        block.clear();
        let read = self.take(length).read_to_end(block).map_err(|cause| self.failed(cause))?;
        if read as u64 == length { Ok(()) } else { Err(damaged(&self.file)) }
    }

    /// The next value that was written.
    pub fn read_value<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut json = Vec::new();
        self.read_block(&mut json)?;
        serde_json::from_slice(&json).map_err(|cause| {
            Error::bad_input(self.file.name(), format!("it cannot be decoded: {cause}"))
        })
    }

    fn is_chunk_used(&self) -> bool {
        self.plain.position() == self.plain.get_ref().len() as u64
    }

    fn read_chunk(&mut self) -> io::Result<()> {
        let mut header = [[0; 4]; 2];
        self.input.read_exact(header.as_flattened_mut())?;
        let [length, checksum] = header.map(u32::from_le_bytes);
        if length as usize > get_maximum_output_size(CHUNK) {
            return Err(damaged(&self.file).into());
        }
        self.packed.resize(length as usize, 0);
        self.input.read_exact(&mut self.packed)?;
        self.left -= 8 + u64::from(length);
        let mut plain = std::mem::take(&mut self.plain).into_inner();
        plain.resize(CHUNK, 0);
        let is_sound = crc32fast::hash(&self.packed) == checksum;
        let length = is_sound.then(|| decompress_into(&self.packed, &mut plain).ok()).flatten();
        plain.truncate(length.ok_or_else(|| damaged(&self.file))?);
        self.plain = io::Cursor::new(plain);
        Ok(())
    }

    fn failed(&self, cause: io::Error) -> Error {
        match cause.kind() {
            ErrorKind::UnexpectedEof => damaged(&self.file),
            _ => self.file.read_error(cause),
        }
    }
}

impl Read for Section {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.is_chunk_used() && self.left > 0 {
            self.read_chunk().map_err(|cause| self.failed(cause))?;
        }
        self.plain.read(buffer)
    }
}

fn damaged(file: &InputFile) -> Error {
    Error::bad_input(file.name(), "this partial result is cut short or damaged")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn write(location: &Location, sections: &[Vec<Vec<u8>>]) {
        let mut writer = PartialWriter::create(location.clone()).unwrap();
        for blocks in sections {
            blocks.iter().for_each(|block| writer.write_block(block).unwrap());
            writer.end_section().unwrap();
        }
        writer.close().unwrap();
    }

    fn read(location: &Location, sections: usize) -> Result<Vec<Vec<Vec<u8>>>> {
        let partial = Partial::open(location)?;
        let read_section = |number| {
            let (mut section, mut blocks) = (partial.section(number)?, Vec::new());
            while !section.is_at_end() {
                section.read_block(blocks.push_mut(Vec::new()))?;
            }
            Ok(blocks)
        };
        (0..sections).map(read_section).collect()
    }

    #[test]
    fn sections_of_any_size_and_number_read_back() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
        let mut block = |length| Vec::from_fn(length, |_| random.u8(..));
        let large =
            vec![vec![block(CHUNK - 8)], vec![], vec![block(0), block(2 * CHUNK), block(3)]];
        let mut many = vec![vec![]; TAIL as usize / 8];
        many.push(vec![block(5)]);
        for (name, sections) in [("large", large), ("many", many)] {
            let location = Location::local(folder.path()).join(name);
            write(&location, &sections);
            assert!(read(&location, sections.len()).unwrap() == sections, "{name}");
        }
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let location = Location::local(folder.path()).join("partial");
        write(&location, &[vec![b"one".to_vec()], vec![vec![7; 100]]]);
        let whole = fs::read(location.path()).unwrap();
        for position in 0..whole.len() {
            let mut changed = whole.clone();
            changed[position] ^= 0x41;
            for bytes in [&whole[..position], &changed] {
                fs::write(location.path(), bytes).unwrap();
                let message = read(&location, 2).unwrap_err().to_string();
                assert!(message.contains("damaged") || message.contains("version"), "{message}");
            }
        }
    }
}
