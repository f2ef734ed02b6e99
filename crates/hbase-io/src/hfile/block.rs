//! Reading an HFile's blocks in order: checksums, then decompression.

use std::fmt::Display;
use std::io::Read;
use std::ops::Range;

use hadoop_io::codec::{Codec, Decompressor};
use hadoop_io::wire::Cursor;
use howdah_core::InputFile;

use super::Fetching;
use crate::error::Parsed;
use crate::{Error, Result};

/// The most that a block may hold at any stage. HBase refuses cells over 10 MiB by default.
pub(super) const MAX_BLOCK_SIZE: usize = 1 << 30;

const HEADER_SIZE: usize = 33;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BlockKind {
    Plain,
    Encoded,
    RootIndex,
    InnerIndex,
    FileInfo,
    /// Bloom filters and meta blocks.
    Other,
}

pub(super) struct BlockReader {
    file: InputFile,
    input: Box<dyn Read + Send>,
    rest: Range<u64>,
    codec: Option<Codec>,
    decompressor: Option<Decompressor>,
    /// Where the current block starts.
    offset: u64,
    /// The current block as it is on disk.
    stored: Vec<u8>,
    /// Where its payload ends in `stored`, and that payload's size once decompressed.
    sizes: (usize, usize),
}

struct Header {
    kind: BlockKind,
    size_on_disk: usize,
    plain_size: usize,
    checksum_type: u8,
    bytes_per_checksum: usize,
    payload_end: usize,
}

impl BlockReader {
    /// Reads the blocks that fill `range`.
    pub(super) fn new(
        file: &InputFile,
        range: Range<u64>,
        codec: Option<Codec>,
        fetching: Fetching,
    ) -> Result<Self> {
        if range.start > range.end || range.end > file.size() {
            return Err(Error::damaged(file.name(), "its index points outside the file"));
        }
        let input = fetching.open(file, range.clone())?;
        let (file, offset, stored) = (file.clone(), range.start, Vec::new());
        Ok(Self {
            file,
            input,
            rest: range,
            codec,
            decompressor: None,
            offset,
            stored,
            sizes: (0, 0),
        })
    }

    pub(super) fn file_name(&self) -> &str {
        self.file.name()
    }

    /// Where the current block starts.
    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    /// Whether no block follows the current one.
    #[inline]
    pub(super) fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Reads the next block and verifies its checksums.
    pub(super) fn next_block(&mut self) -> Result<Option<BlockKind>> {
        if self.is_at_end() {
            return Ok(None);
        }
        self.offset = self.rest.start;
        self.read_part(0..HEADER_SIZE)?;
        let header = Header::parse(&self.stored).map_err(|why| self.damaged(why))?;
        self.read_part(HEADER_SIZE..header.size_on_disk)?;
        header.verify(&self.stored[..header.size_on_disk]).map_err(|why| self.damaged(why))?;
        self.sizes = (header.payload_end, header.plain_size);
        Ok(Some(header.kind))
    }

    /// Moves the current block's payload into `buffer`, and says where in it that lies.
    pub(super) fn take_payload(&mut self, buffer: &mut Vec<u8>) -> Result<Range<usize>> {
        let (end, plain_size) = self.sizes;
        let payload = match self.codec {
            None => {
                std::mem::swap(&mut self.stored, buffer);
                HEADER_SIZE..end
            }
            Some(codec) => {
                let packed = &self.stored[HEADER_SIZE..end];
                // Hadoop's and HBase's Zstandard codecs share an id, and only one adds framing.
                let is_bare =
                    codec == Codec::ZstdBlocks && Codec::from_magic(packed) == Some(Codec::Zstd);
                let codec = if is_bare { Codec::Zstd } else { codec };
                if matches!(codec, Codec::Zstd | Codec::ZstdBlocks) && needs_dictionary(packed) {
                    let feature = "Zstandard with a dictionary";
                    return Err(Error::unsupported(self.file.name(), feature));
                }
                let decompressor =
                    self.decompressor.get_or_insert_with(|| Decompressor::new(codec));
                decompressor
                    .decompress(packed, plain_size, buffer)
                    .map_err(|why| self.damaged(why))?;
                0..buffer.len()
            }
        };
        if payload.len() != plain_size {
            return Err(self.damaged("its size is not the one in its header"));
        }
        Ok(payload)
    }

    /// The error for something wrong in the current block.
    #[cold]
    pub(super) fn damaged(&self, reason: impl Display) -> Error {
        let reason = format!("the block at offset {} is damaged: {reason}", self.offset);
        Error::damaged(self.file.name(), reason)
    }

    fn read_part(&mut self, part: Range<usize>) -> Result<()> {
        if part.len() as u64 > self.rest.end - self.rest.start {
            return Err(self.damaged("it runs past the end of its section"));
        }
        self.rest.start += part.len() as u64;
        if self.stored.len() < part.end {
            self.stored.resize(part.end, 0);
        }
        Ok(self
            .input
            .read_exact(&mut self.stored[part])
            .map_err(|why| self.file.read_error(why))?)
    }
}

/// Whether a Zstandard frame, bare or after Hadoop's two lengths, names a dictionary. Such a block
/// would fail to unpack, and so pass for a damaged one.
fn needs_dictionary(packed: &[u8]) -> bool {
    let mut frames = [0, 8].into_iter().filter_map(|start| packed.get(start..));
    let frame = frames.find(|frame| Codec::from_magic(frame) == Some(Codec::Zstd));
    frame.and_then(|frame| frame.get(4)).is_some_and(|flags| flags & 3 != 0)
}

impl Header {
    fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut input = Cursor::new(bytes);
        let kind = match &input.array()? {
            b"DATABLK*" => BlockKind::Plain,
            b"DATABLKE" => BlockKind::Encoded,
            b"IDXROOT2" => BlockKind::RootIndex,
            b"IDXINTE2" | b"IDXLEAF2" => BlockKind::InnerIndex,
            b"FILEINF2" => BlockKind::FileInfo,
            b"METABLKc" | b"BLMFBLK2" | b"BLMFMET2" | b"DFBLMET2" => BlockKind::Other,
            _ => return Err("it does not start as any kind of block does".into()),
        };
        let (size_on_disk, plain_size) =
            (HEADER_SIZE + input.u32()? as usize, input.u32()? as usize);
        let _previous_block = input.i64()?;
        let (checksum_type, bytes_per_checksum) = (input.u8()?, input.u32()? as usize);
        let payload_end = input.u32()? as usize;
        if size_on_disk.max(plain_size) > MAX_BLOCK_SIZE {
            return Err("it claims to be over the limit of 1 GiB".into());
        }
        if !(HEADER_SIZE..=size_on_disk).contains(&payload_end) {
            return Err("the sizes in its header contradict each other".into());
        }
        Ok(Self { kind, size_on_disk, plain_size, checksum_type, bytes_per_checksum, payload_end })
    }

    fn verify(&self, block: &[u8]) -> Parsed<()> {
        let checksum = match self.checksum_type {
            0 => return Ok(()),
            1 => crc32fast::hash,
            2 => crc_fast::crc32_iscsi,
            _ => return Err("its kind of checksum is unknown".into()),
        };
        let (covered, stored) = block.split_at(self.payload_end);
        let chunks = covered.chunks(self.bytes_per_checksum.max(1));
        let stored = stored.as_chunks().0.iter().map(|sum| u32::from_be_bytes(*sum));
        if chunks.map(checksum).eq(stored) { Ok(()) } else { Err("its checksum is wrong".into()) }
    }
}
