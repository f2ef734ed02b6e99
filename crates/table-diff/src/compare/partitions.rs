//! Rows grouped by the hash of their key, in memory as far as it goes and then on disk.
//!
//! Each partition is a range of hashes, however often it was divided, so they have one order.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use hadoop_io::wire::{Cursor, write_delimited, write_varint};
use howdah_core::{Context, SpillFile};
use xxhash_rust::xxh3::xxh3_64;

use super::cache::{CACHE_LINE, prefetch};
use crate::table::Encoding;
use crate::{Error, Result};

const FAN_OUT: usize = 256;

/// Blocks are spilled so many bytes at a time, which costs the system half as much as one by one.
const SPILL_SIZE: usize = 512 << 10;

const DIVIDED_AT_ONCE: usize = FAN_OUT / 16;

/// How finely hashes are divided. A partition that is still too large has few keys.
const MOST_RANGES: u64 = 1 << 20;

/// Holds the blocks of all partitions.
pub(super) struct Store<'a> {
    context: &'a Context,
    /// How many partitions there are before any is divided.
    fan_out: usize,
    block_size: usize,
    /// The most that a thread should load at once.
    partition_size: u64,
    /// The bytes that were offered to memory.
    offered: AtomicU64,
    encodings: Mutex<foldhash::HashMap<Encoding, usize>>,
}

#[derive(Default)]
pub(super) struct Partition {
    /// Each holds whole records.
    pub(super) blocks: Vec<Block>,
    pub(super) size: u64,
}

pub(super) enum Block {
    InMemory(Vec<u8>),
    Spilled(Arc<SpillFile>, Range<u64>),
}

/// One thread's share of the partitions, with the unfinished block of each.
pub(super) struct Scatter<'a> {
    store: &'a Store<'a>,
    /// Into how many equal ranges the hashes were cut to give the one that it divides.
    ranges: u64,
    /// Its own, since threads that write to one file wait for each other.
    spill: Option<Arc<SpillFile>>,
    outgoing: Outgoing,
    buffers: Vec<Vec<u8>>,
    partitions: Vec<Partition>,
}

/// Blocks that are yet to be spilled.
#[derive(Default)]
struct Outgoing {
    bytes: Vec<u8>,
    /// The partition and the length of each.
    blocks: Vec<(usize, u64)>,
}

/// A key, and one side's row unless both sides' rows were found equal.
///
/// It is stored as a varint that is 0 or else tells side and encoding, the key after its length,
/// and any row after its length in four bytes.
pub(super) struct Record<'a> {
    pub(super) key: &'a [u8],
    pub(super) row: Option<SideRow<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct SideRow<'a> {
    pub(super) side: usize,
    pub(super) encoding: usize,
    pub(super) bytes: &'a [u8],
}

impl<'a> Store<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Self::for_shards(context, 1)
    }

    /// With at least one partition for each of so many machines.
    pub(super) fn for_shards(context: &'a Context, shards: usize) -> Self {
        let share = context.memory() / context.threads() as u64 / 8;
        let fan_out = shards.max(FAN_OUT);
        Self {
            context,
            fan_out,
            block_size: (share / fan_out as u64).clamp(1 << 10, 32 << 10) as usize,
            partition_size: share.max(4 << 10),
            offered: AtomicU64::new(0),
            encodings: Mutex::default(),
        }
    }

    /// The same small number for equal encodings.
    pub(super) fn number_of(&self, encoding: &Encoding) -> usize {
        let mut known = self.encodings.lock().unwrap_or_else(PoisonError::into_inner);
        let next = known.len();
        *known.entry(encoding.clone()).or_insert(next)
    }

    /// In the order of their numbers.
    pub(super) fn encodings(&self) -> Vec<Encoding> {
        let known = self.encodings.lock().unwrap_or_else(PoisonError::into_inner);
        let mut numbered: Vec<_> = known.iter().collect();
        numbered.sort_unstable_by_key(|(_, number)| **number);
        numbered.into_iter().map(|(encoding, _)| encoding.clone()).collect()
    }

    pub(super) fn scatter(&self) -> Scatter<'_> {
        Scatter::new(self, 1, self.fan_out)
    }

    /// Puts the threads' shares together.
    pub(super) fn finish<'b>(
        &self,
        scatters: impl Iterator<Item = Scatter<'b>>,
    ) -> Result<Vec<Partition>> {
        let mut partitions: Vec<_> = (0..self.fan_out).map(|_| Partition::default()).collect();
        for mut scatter in scatters {
            for (partition, share) in partitions.iter_mut().zip(scatter.finish()?) {
                partition.blocks.extend(share.blocks);
                partition.size += share.size;
            }
        }
        Ok(partitions)
    }

    /// Takes the first of `partitions`, as parts that each fit in memory. Of those that must be
    /// divided it takes only a few, since their rows are on disk twice until the parts are dropped.
    pub(super) fn take_fitting(&self, partitions: &mut Vec<Partition>) -> Result<Vec<Partition>> {
        let mut large =
            (0..partitions.len()).filter(|&at| partitions[at].size > self.partition_size);
        let count = large.nth(DIVIDED_AT_ONCE).unwrap_or(partitions.len());
        let mut divided = Vec::new();
        self.context.fold_in_order(
            partitions.drain(..count).collect::<Vec<_>>(),
            || (None, Vec::new()),
            |(spill, parts), partition| self.divide(partition, self.fan_out as u64, spill, parts),
            |(_, parts)| {
                divided.append(parts);
                Ok(())
            },
        )?;
        Ok(divided)
    }

    fn divide(
        &self,
        partition: Partition,
        ranges: u64,
        spill: &mut Option<Arc<SpillFile>>,
        divided: &mut Vec<Partition>,
    ) -> Result<()> {
        if partition.size <= self.partition_size || ranges > MOST_RANGES {
            divided.extend((partition.size > 0).then_some(partition));
            return Ok(());
        }
        let parts = (2 * partition.size / self.partition_size).min(FAN_OUT as u64);
        let (mut scatter, mut buffer) = (Scatter::new(self, ranges, parts as usize), Vec::new());
        scatter.spill = spill.take();
        for block in partition.blocks {
            self.context.check_cancelled()?;
            let (length, mut start) = (block.load(&mut buffer, 0)?, 0);
            while start < length {
                let (record, end) = Record::at(&buffer, start)?;
                scatter.add(record.key, |output| output.extend_from_slice(&buffer[start..end]))?;
                start = end;
            }
        }
        let (ranges, parts) = (ranges * parts, scatter.finish()?);
        *spill = scatter.spill;
        drop((scatter.outgoing, scatter.buffers));
        parts.into_iter().try_for_each(|part| self.divide(part, ranges, spill, divided))
    }

    /// Takes `bytes` of the memory for blocks, if that much is left.
    fn has_room_for(&self, bytes: u64) -> bool {
        self.offered.fetch_add(bytes, Ordering::Relaxed) + bytes <= self.context.memory() / 8 * 3
    }
}

impl Block {
    /// Puts it into `buffer` at `start`, growing that if need be, and says where it ends.
    pub(super) fn load(self, buffer: &mut Vec<u8>, start: usize) -> Result<usize> {
        let end = start
            + match &self {
                Block::InMemory(bytes) => bytes.len(),
                Block::Spilled(_, range) => (range.end - range.start) as usize,
            };
        buffer.resize(end.max(buffer.len()), 0);
        let room = &mut buffer[start..end];
        match self {
            Block::InMemory(bytes) => room.copy_from_slice(&bytes),
            Block::Spilled(file, range) => file.read_exact_at(range.start, room)?,
        }
        Ok(end)
    }
}

impl<'a> Scatter<'a> {
    fn new(store: &'a Store<'a>, ranges: u64, parts: usize) -> Self {
        let partitions = (0..parts).map(|_| Partition::default()).collect();
        let buffers = vec![Vec::new(); parts];
        Self { store, ranges, spill: None, outgoing: Default::default(), buffers, partitions }
    }

    /// Adds a key whose rows are equal.
    #[inline]
    pub(super) fn add_settled(&mut self, key: &[u8]) -> Result<u64> {
        self.add(key, |output| {
            output.push(0);
            write_delimited(output, key);
        })
    }

    /// Adds a row, and gives the hash of its key.
    #[inline]
    pub(super) fn add_row(&mut self, key: &[u8], row: SideRow<'_>) -> Result<u64> {
        self.add(key, |output| {
            write_varint(output, (1 + row.side + 2 * row.encoding) as u64);
            write_delimited(output, key);
            output.extend_from_slice(&(row.bytes.len() as u32).to_be_bytes());
            output.extend_from_slice(row.bytes);
        })
    }

    /// Adds the records in a block of another store, whose encodings have these `numbers` here.
    pub(super) fn add_foreign(&mut self, block: &[u8], numbers: &[usize]) -> Result<()> {
        let mut start = 0;
        while start < block.len() {
            let (record, end) = Record::at(block, start)?;
            let tag = record
                .row
                .map_or(Some(0), |row| Some(1 + row.side + 2 * numbers.get(row.encoding)?));
            let mut rest = Cursor::new(&block[start..end]);
            let tag = rest.varint().ok().and(tag).ok_or_else(unreadable)?;
            self.add(record.key, |output| {
                write_varint(output, tag as u64);
                output.extend_from_slice(rest.rest());
            })?;
            start = end;
        }
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, key: &[u8], write: impl FnOnce(&mut Vec<u8>)) -> Result<u64> {
        let hash = xxh3_64(key);
        let place = u128::from(hash.wrapping_mul(self.ranges));
        let part = ((place * self.buffers.len() as u128) >> 64) as usize;
        let (buffer, block_size) = (&mut self.buffers[part], self.store.block_size);
        let start = buffer.len();
        write(buffer);
        let (end, size) = (buffer.len(), buffer.len() - start);
        // The next record is likely to be of about this size.
        if end + size + size / 2 > block_size {
            self.end_block(part)?;
            self.buffers[part].reserve_exact(block_size);
        } else {
            prefetch(buffer, end + CACHE_LINE, size);
        }
        Ok(hash)
    }

    #[cold]
    fn end_block(&mut self, part: usize) -> Result<()> {
        let (buffer, partition) = (&mut self.buffers[part], &mut self.partitions[part]);
        if !buffer.is_empty() {
            partition.size += buffer.len() as u64;
            if self.store.has_room_for(buffer.capacity() as u64) {
                partition.blocks.push(Block::InMemory(std::mem::take(buffer)));
            } else {
                self.outgoing.blocks.push((part, buffer.len() as u64));
                self.outgoing.bytes.append(buffer);
                buffer.shrink_to(self.store.block_size);
            }
        }
        if self.outgoing.bytes.len() >= SPILL_SIZE { self.write_outgoing() } else { Ok(()) }
    }

    fn write_outgoing(&mut self) -> Result<()> {
        let Outgoing { bytes, blocks } = &mut self.outgoing;
        if bytes.is_empty() {
            return Ok(());
        }
        let file = match &self.spill {
            Some(file) => file,
            None => self.spill.insert(SpillFile::create(self.store.context)?.into()),
        };
        let mut start = file.append(bytes)?.start;
        for (part, length) in blocks.drain(..) {
            self.partitions[part].blocks.push(Block::Spilled(file.clone(), start..start + length));
            start += length;
        }
        bytes.clear();
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<Partition>> {
        for part in 0..self.buffers.len() {
            self.end_block(part)?;
        }
        self.write_outgoing()?;
        Ok(std::mem::take(&mut self.partitions))
    }
}

impl<'a> Record<'a> {
    /// The record at `start`, and where it ends.
    #[inline(always)]
    pub(super) fn at(buffer: &'a [u8], start: usize) -> Result<(Self, usize)> {
        let mut cursor = Cursor::new(&buffer[start..]);
        match Self::read(&mut cursor) {
            Some(record) => Ok((record, buffer.len() - cursor.rest().len())),
            None => Err(unreadable()),
        }
    }

    #[inline(always)]
    fn read(cursor: &mut Cursor<'a>) -> Option<Self> {
        let (tag, key) = (cursor.varint().ok()? as usize, cursor.delimited().ok()?);
        let Some(tag) = tag.checked_sub(1) else { return Some(Self { key, row: None }) };
        let length = cursor.u32().ok()?;
        let bytes = cursor.take(length as usize).ok()?;
        Some(Self { key, row: Some(SideRow { side: tag % 2, encoding: tag / 2, bytes }) })
    }
}

fn unreadable() -> Error {
    Error::bad_input("the spill file", "it does not read back as written")
}
