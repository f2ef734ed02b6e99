//! Dealing records to partitions, block by block.

use std::sync::Arc;

use howdah_core::SpillFile;

use super::record::unreadable;
use super::{Block, Partition, Record, Store, hash_of};
use crate::Result;
use crate::compare::cache::{CACHE_LINE, prefetch};

/// Blocks are spilled so many bytes at a time, which costs the system half as much as one by one.
const SPILL_SIZE: usize = 512 << 10;

/// One thread's share of the partitions, with the unfinished block of each.
pub(crate) struct Scatter<'a> {
    store: &'a Store<'a>,
    /// Into how many equal ranges the hashes were cut to give the one that it divides.
    ranges: u64,
    /// Its own, since threads that write to one file wait for each other.
    pub(super) spill: Option<Arc<SpillFile>>,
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

impl<'a> Scatter<'a> {
    pub(super) fn new(store: &'a Store<'a>, ranges: u64, parts: usize) -> Self {
        let partitions = (0..parts).map(|_| Partition::default()).collect();
        let buffers = vec![Vec::new(); parts];
        Self { store, ranges, spill: None, outgoing: Default::default(), buffers, partitions }
    }

    /// Adds the records in a block of another store, whose encodings have these `numbers` here.
    pub(crate) fn add_foreign(&mut self, block: &[u8], numbers: &[usize]) -> Result<()> {
        Record::for_each(block, |mut record| {
            if let Some(row) = &mut record.row {
                row.encoding = *numbers.get(row.encoding).ok_or_else(unreadable)?;
            }
            self.add(&record).map(drop)
        })
    }

    /// Adds a record, and gives the hash of its key.
    #[inline(always)]
    pub(crate) fn add(&mut self, record: &Record<'_>) -> Result<u64> {
        let hash = hash_of(record.key);
        let place = u128::from(hash.wrapping_mul(self.ranges));
        let part = ((place * self.buffers.len() as u128) >> 64) as usize;
        let (buffer, block_size) = (&mut self.buffers[part], self.store.block_size);
        let start = buffer.len();
        record.write(buffer);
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

    /// Also gives its spill file, for the next to go on with.
    pub(super) fn finish(mut self) -> Result<(Vec<Partition>, Option<Arc<SpillFile>>)> {
        for part in 0..self.buffers.len() {
            self.end_block(part)?;
        }
        self.write_outgoing()?;
        Ok((self.partitions, self.spill))
    }
}
