//! Hadoop's TFile, read from start to end.
//!
//! A TFile is a run of compressed blocks, then an index of them, then an index of such indexes,
//! which the last bytes point to. A block holds whole records: a key, and a value cut into chunks.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::ops::Range;

use hadoop_io::codec::Codec;
use howdah_core::InputFile;

use super::logs::damaged;

const MAGIC: [u8; 16] = *b"\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50";

/// The offset of the index of indexes, the version and the magic.
const TAIL_SIZE: u64 = 8 + 4 + 16;

/// Hadoop's own limit.
const MAX_KEY_SIZE: u64 = 64 << 10;

const BUFFER_SIZE: usize = 128 << 10;

/// Whether `file` starts as a TFile does.
pub(super) fn is_one(file: &InputFile) -> howdah_core::Result<bool> {
    Ok(file.read_range(0..file.size().min(MAGIC.len() as u64))? == MAGIC)
}

/// Gives each record's key and value to `visit`, which need not read all of the value.
pub(super) fn for_each_record(
    file: &InputFile,
    mut visit: impl FnMut(&[u8], &mut dyn BufRead) -> io::Result<()>,
) -> io::Result<()> {
    let mut index = open_block_index(file)?;
    let compression = counted_bytes(&mut index)?;
    for _ in 0..size(&mut index)? {
        let mut block = open(file, &compression, region(&mut index)?)?;
        while !block.fill_buf()?.is_empty() {
            let key = counted_bytes(&mut block)?;
            let mut value = Chunks { block: &mut block, left: 0, is_last: false };
            visit(&key, &mut value)?;
            io::copy(&mut value, &mut io::sink())?;
        }
    }
    Ok(())
}

fn open_block_index(file: &InputFile) -> io::Result<impl BufRead + use<>> {
    let tail_start = file.size().checked_sub(TAIL_SIZE).ok_or(ErrorKind::UnexpectedEof)?;
    let tail = &mut &file.read_range(tail_start..file.size())?[..];
    let (start, [major @ .., _, _]) = (u64::from_be_bytes(array(tail)?), array::<4>(tail)?);
    if **tail != MAGIC {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    if major != [0, 1] {
        return Err(damaged(format!(
            "TFile version {} is not supported",
            u16::from_be_bytes(major)
        )));
    }
    let mut indexes = open(file, b"none", start..tail_start)?;
    for _ in 0..size(&mut indexes)? {
        let (name, compression) = (counted_bytes(&mut indexes)?, counted_bytes(&mut indexes)?);
        let region = region(&mut indexes)?;
        if name == b"data:BCFile.index" {
            return open(file, &compression, region);
        }
    }
    Err(damaged("the TFile has no index"))
}

/// The plain bytes of a region. The indexed format compresses in the same ways.
pub(super) fn open(
    file: &InputFile,
    compression: &[u8],
    region: Range<u64>,
) -> io::Result<Box<dyn BufRead + Send>> {
    let packed = BufReader::with_capacity(BUFFER_SIZE, file.reader(region)?);
    match compression {
        b"none" => Ok(Box::new(packed)),
        // Whatever its name, this is zlib.
        b"gz" => Ok(Box::new(BufReader::with_capacity(BUFFER_SIZE, Codec::Zlib.decoder(packed)?))),
        other => Err(damaged(format!("{} compression is not supported", other.escape_ascii()))),
    }
}

/// A value, in chunks that each state their length. All but the last state it negated.
struct Chunks<'a> {
    block: &'a mut dyn BufRead,
    left: u64,
    is_last: bool,
}

impl BufRead for Chunks<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.left == 0 {
            if self.is_last {
                return Ok(&[]);
            }
            let length = integer(self.block)?;
            (self.left, self.is_last) = (length.unsigned_abs(), length >= 0);
        }
        match self.block.fill_buf()? {
            [] => Err(ErrorKind::UnexpectedEof.into()),
            bytes => Ok(&bytes[..self.left.min(bytes.len() as u64) as usize]),
        }
    }

    fn consume(&mut self, amount: usize) {
        self.block.consume(amount);
        self.left -= amount as u64;
    }
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

fn region(input: &mut dyn Read) -> io::Result<Range<u64>> {
    let (start, packed_size, _plain_size) = (size(input)?, size(input)?, size(input)?);
    Ok(start..start + packed_size)
}

fn counted_bytes(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let length = size(input)?;
    if length > MAX_KEY_SIZE {
        return Err(damaged(format!("the TFile is damaged: a name of {length} bytes")));
    }
    let mut bytes = vec![0; length as usize];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn size(input: &mut dyn Read) -> io::Result<u64> {
    integer(input)?.try_into().map_err(|_| damaged("the TFile is damaged: a negative length"))
}

/// TFile's own variable-length integer, which is not that of Hadoop's other formats. The first byte
/// tells how many follow, and in the short forms also holds the highest bits.
fn integer(input: &mut dyn Read) -> io::Result<i64> {
    let first = i64::from(i8::from_be_bytes(array(input)?));
    let (highest, following) = match first {
        -32.. => (first, 0),
        -72..=-33 => (first + 52, 1),
        -104..=-73 => (first + 88, 2),
        -120..=-105 => (first + 112, 3),
        -125..=-121 => (i8::from_be_bytes(array(input)?).into(), first + 128),
        _ => return Err(damaged("the TFile is damaged: an impossible number")),
    };
    (0..following).try_fold(highest, |value, _| Ok(value << 8 | i64::from(array::<1>(input)?[0])))
}

pub(super) fn array<const N: usize>(input: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}
