//! The second stage: pairing the rows of one partition by key.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::cache::{CACHE_LINE, prefetch};
use super::fields::FieldCounts;
use super::judge::{Found, Judge, Verdict};
use super::partitions::{Partition, Record, SideRow, hash_of};
use super::{Job, Summary};
use crate::table::{Encoding, Stored};
use crate::{Error, Result};

const RECORDS_AHEAD: usize = 32;

/// One thread's state.
pub(super) struct Joiner<'a> {
    job: &'a Job<'a>,
    /// Unless both tables were read to the end, a row without a partner proves nothing.
    has_all_rows: bool,
    encodings: &'a [Encoding],
    judge: Judge<'a>,
    hasher: RandomState,
    /// The partition's records.
    buffer: Vec<u8>,
    slots: HashTable<Slot>,
    /// The records that are next, as slots.
    ahead: Vec<Slot>,
}

/// A key of the partition.
#[derive(Clone, Copy)]
struct Slot {
    /// Where the first record with it starts.
    start: usize,
    hash: u32,
    /// Whether both sides' rows have been seen.
    is_paired: bool,
}

/// A key, and each side's row.
type Pair<'a> = (&'a [u8], [Option<Stored<'a>>; 2]);

impl<'a> Joiner<'a> {
    pub(super) fn new(job: &'a Job<'a>, encodings: &'a [Encoding], has_all_rows: bool) -> Self {
        Self {
            job,
            has_all_rows,
            encodings,
            judge: Judge::new(job),
            hasher: RandomState::default(),
            buffer: Vec::new(),
            slots: HashTable::new(),
            ahead: Vec::new(),
        }
    }

    /// Hands the partition's differences to `report`, in the order of their keys' hashes.
    pub(super) fn work(
        &mut self,
        partition: Partition,
        report: &mut dyn FnMut(&Found<'_>) -> Result<()>,
    ) -> Result<Summary> {
        let mut summary = Summary::default();
        if self.job.is_stopped() {
            return Ok(summary);
        }
        self.slots.clear();
        if self.buffer.capacity() < partition.size as usize {
            // Growing would hold the old room and twice as much at once.
            self.buffer = Vec::new();
            self.buffer.reserve_exact((partition.size + partition.size / 8) as usize);
        }
        let (mut in_doubt, mut start) = (Vec::new(), 0);
        for block in partition.blocks {
            let end = block.load(&mut self.buffer, start)?;
            while start < end {
                start = self.look_ahead(start..end)?;
                for at in 0..self.ahead.len() {
                    self.pair(self.ahead[at], &mut summary.equal, &mut in_doubt)?;
                }
            }
        }
        let unpaired = self.slots.iter().filter(|slot| self.has_all_rows && !slot.is_paired);
        in_doubt.extend(unpaired.map(|slot| [slot.start; 2]));

        let pairs =
            in_doubt.into_iter().map(|starts| pair_at(&self.buffer, starts, self.encodings));
        let mut pairs = pairs.collect::<Result<Vec<_>>>()?;
        pairs.sort_by_cached_key(|&(key, _)| (hash_of(key), key));
        let mut fields = FieldCounts::default();
        for (key, rows) in pairs {
            match self.judge.judge(key, rows)? {
                Verdict::Equal => summary.equal += 1,
                Verdict::NotCompared => summary.not_compared += 1,
                Verdict::Different(rows) => {
                    let found = Found { key: &self.job.options.key, key_values: key, rows };
                    summary.record(&found, &mut fields);
                    report(&found)?;
                    if self.job.options.first_exit {
                        break;
                    }
                }
            }
        }
        self.job.context.advance(partition.size)?;
        Ok(Summary { differences_by_field: fields.take(), ..summary })
    }

    /// Hashes the first records in `range`, starts to fetch their partners, and says where they end.
    fn look_ahead(&mut self, mut range: Range<usize>) -> Result<usize> {
        self.ahead.clear();
        while !range.is_empty() && self.ahead.len() < RECORDS_AHEAD {
            let (Record { key, row }, end) = Record::at(&self.buffer, range.start)?;
            let hash = self.hasher.hash_one(key) as u32;
            if row.is_some()
                && let Some(partner) = self.slots.find(spread(hash), |slot| slot.hash == hash)
            {
                prefetch(&self.buffer, partner.start, end - range.start + CACHE_LINE / 2);
            }
            self.ahead.push(Slot { start: range.start, hash, is_paired: row.is_none() });
            range.start = end;
        }
        Ok(range.start)
    }

    /// Takes in the record of `next`.
    #[inline]
    fn pair(&mut self, next: Slot, equal: &mut u64, in_doubt: &mut Vec<[usize; 2]>) -> Result<()> {
        let Slot { start, hash, is_paired } = next;
        let key_at = |start| Record::at(&self.buffer, start).ok().map(|(record, _)| record.key);
        let has_key = |slot: &Slot| slot.hash == hash && key_at(slot.start) == key_at(start);
        let slot = match self.slots.entry(spread(hash), has_key, |slot| spread(slot.hash)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(next);
                *equal += u64::from(is_paired);
                return Ok(());
            }
        };
        let (Record { key, row }, _) = Record::at(&self.buffer, start)?;
        match (Record::at(&self.buffer, slot.start)?.0.row, row) {
            (Some(first), Some(second)) if !slot.is_paired && first.side != second.side => {
                slot.is_paired = true;
                let is_identical = first.encoding == second.encoding && first.bytes == second.bytes;
                if is_identical && self.job.wanted.first_unseen().is_none() {
                    *equal += 1;
                } else {
                    in_doubt.push([slot.start, start]);
                }
                Ok(())
            }
            (first, second) => Err(Error::DuplicateKey {
                table: self.job.names[second.or(first).map_or(0, |row| row.side)].clone(),
                key: self.job.options.key.describe(key),
            }),
        }
    }
}

/// The table takes its bucket from the low bits and its tag from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

fn pair_at<'a>(
    buffer: &'a [u8],
    starts: [usize; 2],
    encodings: &'a [Encoding],
) -> Result<Pair<'a>> {
    let (mut key, mut rows) = (&[][..], [None; 2]);
    for start in starts {
        let (record, _) = Record::at(buffer, start)?;
        key = record.key;
        if let Some(SideRow { side, encoding, bytes }) = record.row {
            rows[side] = Some(Stored { bytes, encoding: &encodings[encoding] });
        }
    }
    Ok((key, rows))
}
