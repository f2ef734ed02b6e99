//! The place and hash of every row of a table, in order, in memory as far as it goes.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};

use howdah_core::{Context, SpillFile, lock};
use xxhash_rust::xxh3::xxh3_128;

use super::Survey;
use super::remainder::RowPacker;
use super::sets::{Division, PLACE_BITS, Parts, Sum, place_of};
use crate::hashing::{Hasher, Scope, fold_batches};
use crate::{Error, Key, Result, Table};

const BUCKETS: usize = 256;
const BUCKET_WIDTH: u32 = PLACE_BITS - BUCKETS.ilog2();
const ENTRIES_PER_BLOCK: usize = 1024;

/// How many pairs of rows with one place are looked at. Each is almost surely a repeated key.
const MOST_SUSPECTS: usize = 64;

/// A row's place, then its hash, both big-endian.
type Entry = [u8; 24];

pub(super) struct Index {
    store: Store,
    /// Each is sorted.
    buckets: Vec<Block>,
}

enum Block {
    InMemory(Vec<Entry>),
    Spilled(Range<u64>),
}

struct Store {
    /// How many more bytes may stay in memory.
    room: AtomicU64,
    spill: OnceLock<SpillFile>,
    context: Context,
}

/// One thread's share of the buckets, and of a sample of what rows cost to send.
#[derive(Default)]
struct Share {
    buckets: Vec<(Vec<Block>, Vec<Entry>)>,
    batches: u64,
    sampled_rows: usize,
    sampled_bytes: usize,
}

impl Index {
    pub(super) fn build(
        table: &dyn Table,
        scope: &Scope,
        context: &Context,
    ) -> Result<(Self, Survey)> {
        let (hasher, store) = (Hasher::new(scope, table), Store::new(context));
        let shares = fold_batches(table, &scope.key, "hashing rows", context, |share, batch| {
            let Share { buckets, batches, sampled_rows, sampled_bytes } = share;
            *batches += 1;
            if batches.is_power_of_two() {
                let mut packer = RowPacker::default();
                (0..batch.len()).try_for_each(|row| packer.add(batch, row, &hasher.selection))?;
                *sampled_bytes += packer.take().map_or(0, |frame| frame.0.len());
                *sampled_rows += batch.len();
            }
            buckets.resize_with(BUCKETS, Default::default);
            let mut hashed = Vec::new();
            hasher.hash(batch, |key, row| {
                // With the key in the hash, values that are swapped between rows change the sum.
                hashed.clear();
                hashed.extend(row.fingerprint.to_be_bytes());
                hashed.extend_from_slice(key);
                let (place, mut entry) = (place_of(key), Entry::default());
                entry[..8].copy_from_slice(&place.to_be_bytes());
                entry[8..].copy_from_slice(&xxh3_128(&hashed).to_be_bytes());
                let (blocks, entries) = &mut buckets[(place >> BUCKET_WIDTH) as usize];
                entries.push(entry);
                if entries.len() == ENTRIES_PER_BLOCK {
                    blocks.push(store.keep(std::mem::take(entries))?);
                }
                Ok(())
            })
        })?;

        let mut unsorted: Vec<Vec<Block>> = Vec::from_fn(BUCKETS, |_| Vec::new());
        let (mut rows, mut bytes) = (0, 0);
        for share in shares {
            (rows, bytes) = (rows + share.sampled_rows, bytes + share.sampled_bytes);
            for (bucket, (blocks, entries)) in unsorted.iter_mut().zip(share.buckets) {
                bucket.extend(blocks.into_iter().chain([Block::InMemory(entries)]));
            }
        }
        let mut index = Self { store: Store::new(context), buckets: Vec::new() };
        let sorted = context.map(unsorted, |blocks| index.sort(&blocks, &store))?;
        let (mut all, mut suspects) = (Sum::default(), HashSet::new());
        for (bucket, sum, shared_places) in sorted {
            index.buckets.push(bucket);
            all += sum;
            suspects.extend(shared_places);
        }
        refuse_duplicates(table, &scope.key, &suspects, context)?;
        let row_bytes = bytes as f32 / rows.max(1) as f32;
        Ok((index, Survey { all, row_bytes, seen: hasher.seen() }))
    }

    /// Gives a bucket, its sum, and places that several of its rows have.
    fn sort(&self, blocks: &[Block], from: &Store) -> Result<(Block, Sum, Vec<u64>)> {
        let mut entries =
            blocks.iter().map(|it| from.load(it)).collect::<Result<Vec<_>>>()?.concat();
        entries.sort_unstable_by_key(place);
        let mut all = Sum::default();
        entries.iter().for_each(|entry| all += sum(entry));
        let runs = entries.chunk_by(|left, right| place(left) == place(right));
        let shared = runs.filter(|run| run.len() > 1).map(|run| place(&run[0]));
        let shared = shared.take(MOST_SUSPECTS).collect();
        Ok((self.store.keep(entries)?, all, shared))
    }

    /// Hands the parts of each division to `visit`.
    pub(super) fn divide(
        &self,
        divisions: &[Division],
        mut visit: impl FnMut(&Parts),
    ) -> Result<()> {
        let (mut loaded, mut entries) = (BUCKETS, Cow::default());
        for &(set, bits) in divisions {
            let (Range { start, end }, mut parts) = (set.places(), Parts::new());
            for bucket in (start >> BUCKET_WIDTH) as usize..=((end - 1) >> BUCKET_WIDTH) as usize {
                if bucket != loaded {
                    (loaded, entries) = (bucket, self.store.load(&self.buckets[bucket])?);
                }
                let first = entries.partition_point(|entry| place(entry) < start);
                for entry in entries[first..].iter().take_while(|entry| place(entry) < end) {
                    let position = (place(entry) - start) >> (set.width - bits);
                    match parts.last_mut() {
                        Some((last, total)) if *last == position => *total += sum(entry),
                        _ => parts.push((position, sum(entry))),
                    }
                }
            }
            visit(&parts);
        }
        Ok(())
    }
}

fn place(entry: &Entry) -> u64 {
    entry.first_chunk().copied().map_or(0, u64::from_be_bytes)
}

fn sum(entry: &Entry) -> Sum {
    Sum { rows: 1, hash: entry.last_chunk().copied().map_or(0, u128::from_be_bytes) }
}

/// Reads the keys at these places, and fails if one comes twice.
fn refuse_duplicates(
    table: &dyn Table,
    key: &Key,
    places: &HashSet<u64>,
    context: &Context,
) -> Result<()> {
    if places.is_empty() {
        return Ok(());
    }
    let seen = Mutex::new(HashSet::new());
    let checked = fold_batches(table, key, "checking keys", context, |(), batch| {
        let keys = (0..batch.len()).map(|row| batch.key_of(row));
        for values in keys.filter(|values| places.contains(&place_of(values))) {
            let mut seen = lock(&seen);
            if !seen.insert(values.to_vec()) {
                return Err(Error::DuplicateKey { table: table.name(), key: key.describe(values) });
            }
        }
        Ok(())
    });
    checked.map(drop)
}

impl Store {
    fn new(context: &Context) -> Self {
        Self {
            room: (context.memory() / 8).into(),
            spill: OnceLock::new(),
            context: context.clone(),
        }
    }

    fn keep(&self, entries: Vec<Entry>) -> Result<Block> {
        let take = |room: u64| room.checked_sub(size_of_val(&entries[..]) as u64);
        if self.room.try_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok() {
            return Ok(Block::InMemory(entries));
        }
        Ok(Block::Spilled(self.spill()?.append(entries.as_flattened())?))
    }

    fn spill(&self) -> Result<&SpillFile> {
        if let Some(file) = self.spill.get() {
            return Ok(file);
        }
        let file = SpillFile::create(&self.context)?;
        Ok(self.spill.get_or_init(|| file))
    }

    fn load<'a>(&self, block: &'a Block) -> Result<Cow<'a, [Entry]>> {
        match block {
            Block::InMemory(entries) => Ok(entries.into()),
            Block::Spilled(range) => {
                let count = (range.end - range.start) as usize / size_of::<Entry>();
                let mut entries = vec![Entry::default(); count];
                self.spill()?.read_exact_at(range.start, entries.as_flattened_mut())?;
                Ok(entries.into())
            }
        }
    }
}
