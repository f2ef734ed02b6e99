//! Packing the records whose numbers share all but their low 16 bits.
//!
//! A record is two bytes, little-endian: how far its number is from the last record's, in the
//! high 12 bits, and how far its time is, in the low 4. A record that is further away is
//! [`ESCAPE`], its number's low bits and its whole time: eight bytes.

use std::io::{self, ErrorKind, Read, Write};

use crate::Time;

/// How many of a number's bits tell its place within a page.
pub(super) const PAGE_BITS: u32 = 16;

const ESCAPE: u16 = u16::MAX;
const LONGEST_CODE: usize = 8;

/// How far back a short code reaches. Numbers mostly rise, so it reaches further ahead.
const NUMBER_BIAS: u16 = 512;
const TIME_BIAS: u32 = 8;

/// Some of the records of one page of numbers, in the order of their arrival.
#[derive(Debug, Default)]
pub(super) struct Page {
    /// The high bits of its numbers.
    pub(super) id: i64,
    codes: Vec<u8>,
    last_place: u16,
    last_time: u32,
}

impl Page {
    pub(super) fn new(id: i64) -> Self {
        Self { id, ..Self::default() }
    }

    /// The memory that it takes, with its entries in the lists that hold it.
    pub(super) fn footprint(&self) -> usize {
        self.codes.capacity() + 3 * size_of::<Self>()
    }

    /// Adds a record, and to `held` the memory that this took.
    #[inline(always)]
    pub(super) fn push(&mut self, place: u16, time: Option<Time>, held: &mut usize) {
        let time = Time::pack(time);
        let step = place.wrapping_sub(self.last_place).wrapping_add(NUMBER_BIAS);
        let lapse = time.wrapping_sub(self.last_time).wrapping_add(TIME_BIAS);
        (self.last_place, self.last_time) = (place, time);
        if step < ESCAPE >> 4 && lapse < 16 {
            self.append((step << 4 | lapse as u16).to_le_bytes(), held);
        } else {
            let code = u64::from(ESCAPE) | u64::from(place) << 16 | u64::from(time) << 32;
            self.append(code.to_le_bytes(), held);
        }
    }

    #[inline(always)]
    fn append<const N: usize>(&mut self, code: [u8; N], held: &mut usize) {
        // This is the vector's own test for room, so the compiler makes one of the two.
        if N > self.codes.capacity().wrapping_sub(self.codes.len()) {
            return self.grow_and_append(code, held);
        }
        self.codes.extend_from_slice(&code);
    }

    #[cold]
    #[inline(never)]
    fn grow_and_append<const N: usize>(&mut self, code: [u8; N], held: &mut usize) {
        let before = self.codes.capacity();
        self.codes.reserve_exact(before / 2 + 2 * LONGEST_CODE);
        *held += self.codes.capacity() - before;
        self.codes.extend_from_slice(&code);
    }

    /// Calls `visit` with each record's place in the page and its time.
    #[inline]
    pub(super) fn for_each(&self, mut visit: impl FnMut(u16, Option<Time>)) {
        let (mut place, mut time, mut rest) = (0_u16, 0_u32, &self.codes[..]);
        while let Some((code, after)) = rest.split_first_chunk() {
            let code = u16::from_le_bytes(*code);
            rest = after;
            if code != ESCAPE {
                place = place.wrapping_add(code >> 4).wrapping_sub(NUMBER_BIAS);
                time = time.wrapping_add(u32::from(code & 15)).wrapping_sub(TIME_BIAS);
            } else if let Some((&[low, high, ref whole_time @ ..], after)) =
                rest.split_first_chunk::<6>()
            {
                place = u16::from_le_bytes([low, high]);
                time = u32::from_le_bytes(*whole_time);
                rest = after;
            }
            visit(place, Time::unpack(time));
        }
    }

    pub(super) fn write_to(&self, output: &mut impl Write) -> io::Result<()> {
        output.write_all(&self.id.to_le_bytes())?;
        write_sized(&self.codes, output)
    }

    /// Becomes the next page of `input`. Records cannot be pushed to it afterwards.
    pub(super) fn read_from(&mut self, input: &mut impl Read) -> io::Result<()> {
        self.id = read_u64(input)?.cast_signed();
        if self.id << PAGE_BITS >> PAGE_BITS != self.id {
            return Err(io::Error::new(ErrorKind::InvalidData, "a number has over 64 bits"));
        }
        read_sized(input, &mut self.codes)
    }
}

pub(super) fn write_sized(bytes: &[u8], output: &mut impl Write) -> io::Result<()> {
    output.write_all(&(bytes.len() as u64).to_le_bytes())?;
    output.write_all(bytes)
}

/// Grows `bytes` only as input arrives, so a damaged length allocates nothing.
pub(super) fn read_sized(input: &mut impl Read, bytes: &mut Vec<u8>) -> io::Result<()> {
    let length = read_u64(input)?;
    bytes.clear();
    let read = input.take(length).read_to_end(bytes)?;
    if read as u64 == length { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) }
}

fn read_u64(input: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}
