//! Rows grouped by the hash of their key, in memory as far as it goes and then on disk.
//!
//! Each partition is a range of hashes, however often it was divided, so they have one order.

mod record;
mod scatter;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use howdah_core::{Context, SpillFile};
pub(super) use record::{Record, SideRow};
pub(super) use scatter::Scatter;

use crate::Result;
use crate::table::Encoding;

const FAN_OUT: usize = 256;

/// How many times as large as its compressed table the records are taken to be.
const GROWTH: u64 = 6;

/// With smaller blocks, more partitions would cost more than dividing them later.
const LEAST_GOOD_BLOCK: u64 = 16 << 10;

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

impl<'a> Store<'a> {
    /// For tables that are stored in `size` bytes. With enough partitions, none is spilled twice.
    pub(super) fn new(context: &'a Context, size: u64) -> Self {
        let share = thread_share(context).max(1);
        let wanted = size.saturating_mul(GROWTH) / share;
        Self::for_shards(context, wanted.min(share / LEAST_GOOD_BLOCK) as usize)
    }

    /// With at least one partition for each of so many machines.
    pub(super) fn for_shards(context: &'a Context, shards: usize) -> Self {
        let share = thread_share(context);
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
        for scatter in scatters {
            for (partition, share) in partitions.iter_mut().zip(scatter.finish()?.0) {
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
            let length = block.load(&mut buffer, 0)?;
            Record::for_each(&buffer[..length], |record| scatter.add(&record).map(drop))?;
        }
        let (ranges, (parts, used_spill)) = (ranges * parts, scatter.finish()?);
        *spill = used_spill;
        parts.into_iter().try_for_each(|part| self.divide(part, ranges, spill, divided))
    }

    /// Takes `bytes` of the memory for blocks, if that much is left.
    fn has_room_for(&self, bytes: u64) -> bool {
        self.offered.fetch_add(bytes, Ordering::Relaxed) + bytes <= self.context.memory() / 8 * 3
    }
}

/// What places a key in a partition, and orders it there.
#[inline(always)]
pub(super) fn hash_of(key: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(key)
}

/// The memory that a thread may take for one partition, or for the unfinished blocks of all.
fn thread_share(context: &Context) -> u64 {
    context.memory() / context.threads() as u64 / 8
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
