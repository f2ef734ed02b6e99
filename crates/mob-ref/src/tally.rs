//! One pass over the references in a key range, grouped by the file that they name.

use std::hash::BuildHasher;
use std::ops::AddAssign;

use foldhash::HashSet;
use hashbrown::HashTable;
use hbase_io::{Cell, KeyRange, MobReference, Row, Scan, Scanner};
use histo::MagnitudeHistogram;
use howdah_core::Context;
use serde::{Deserialize, Serialize};

use crate::row_keys::Spiller;
use crate::{Result, RowKeys};

/// The sizes of a table's MOB values, by order of magnitude. A negative size counts as 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sizes {
    /// For each row with references, how many it has.
    pub cells_per_row: MagnitudeHistogram,
    /// For each reference, the length of its value.
    pub cell_sizes: MagnitudeHistogram,
    /// For each row with references, the length of all their values.
    pub row_sizes: MagnitudeHistogram,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tally<N> {
    pub(crate) range: KeyRange,
    pub(crate) sizes: Sizes,
    pub(crate) files: Vec<FileTally<N>>,
    /// The rows that were kept for a file that makes them unreadable.
    #[serde(skip)]
    pub(crate) unreadable: RowKeys,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileTally<N> {
    /// Empty for the references that are too short to name a file.
    pub(crate) file: Box<[u8]>,
    /// The table in the cells' tags, if they are grouped by it.
    pub(crate) owner: Box<[u8]>,
    pub(crate) note: N,
    pub(crate) rows: u64,
    pub(crate) kept: RowKeys,
}

/// What to keep of each reference to a file.
#[derive(Clone, Copy)]
pub(crate) enum Keep<'a> {
    Nothing,
    /// Its [`fingerprint`], in place of a row key.
    Fingerprints,
    /// Its row, if its fingerprint is among `only` or there is no such limit.
    Rows {
        only: Option<&'a HashSet<u64>>,
        are_unreadable: bool,
    },
}

pub(crate) struct Pass<'a> {
    pub(crate) scanner: &'a dyn Scanner,
    pub(crate) scan: &'a Scan,
    /// Whether to tell references apart as a region server does. The Java job ignores their tags,
    /// and skips those that name no file.
    pub(crate) by_owner: bool,
    pub(crate) spiller: &'a Spiller,
    pub(crate) context: &'a Context,
}

/// What a pass remembers of a file until its end.
struct Progress<'a> {
    keep: Keep<'a>,
    /// The numbers of the rows that were last counted and last kept.
    counted: u64,
    kept: u64,
}

struct Collector<'a, N, F> {
    tally: Tally<N>,
    progress: Vec<Progress<'a>>,
    positions: HashTable<usize>,
    first_sight: F,
    /// The numbers of the current row, from 1, and of the last unreadable one.
    row: u64,
    last_unreadable: u64,
    held: usize,
}

/// Stands for a cell's key and the length of its value.
pub(crate) fn fingerprint(cell: &Cell<'_>, length: i64) -> u64 {
    let key = (cell.row, cell.family, cell.qualifier, cell.timestamp, cell.kind as u8, length);
    foldhash::quality::FixedState::default().hash_one(key)
}

impl Pass<'_> {
    /// `first_sight` is given the owner and name of each file once, and says what to do with it.
    pub(crate) fn run<'k, N>(
        &self,
        range: &KeyRange,
        first_sight: impl FnMut(&[u8], &[u8]) -> Result<(N, Keep<'k>)>,
    ) -> Result<Tally<N>> {
        let mut collector = Collector::new(range, first_sight);
        let (mut rows, mut row) = (self.scanner.rows(self.scan, range, self.context)?, Row::new());
        let limit = self.spiller.limit_for_split();
        while rows.read_row(&mut row)? {
            collector.add_row(&row, self.by_owner)?;
            if collector.held > limit {
                collector.spill(self.spiller)?;
            }
        }
        if !self.spiller.may_retain(collector.held) {
            collector.spill(self.spiller)?;
        }
        Ok(collector.tally)
    }
}

impl<'a, N, F: FnMut(&[u8], &[u8]) -> Result<(N, Keep<'a>)>> Collector<'a, N, F> {
    fn new(range: &KeyRange, first_sight: F) -> Self {
        let (sizes, files, unreadable) = Default::default();
        let tally = Tally { range: range.clone(), sizes, files, unreadable };
        let (progress, positions) = Default::default();
        Self { tally, progress, positions, first_sight, row: 0, last_unreadable: 0, held: 0 }
    }

    fn add_row(&mut self, row: &Row, by_owner: bool) -> Result<()> {
        self.row += 1;
        let (mut cells, mut size) = (0, 0);
        for cell in row.cells() {
            let reference = match MobReference::parse(cell.value) {
                Some(reference) => reference,
                None if by_owner => MobReference { length: 0, file: &[] },
                None => continue,
            };
            let owner = if by_owner { cell.mob_table().unwrap_or_default() } else { &[] };
            let position = self.position_of(owner, reference.file)?;
            self.add_reference(position, &cell, reference.length.into());
            self.tally.sizes.cell_sizes.record(reference.length.max(0) as u64);
            (cells, size) = (cells + 1, size + i64::from(reference.length));
        }
        self.tally.sizes.cells_per_row.record(cells);
        self.tally.sizes.row_sizes.record(size.max(0) as u64);
        Ok(())
    }

    #[inline]
    fn position_of(&mut self, owner: &[u8], file: &[u8]) -> Result<usize> {
        let hash = |file: &[u8]| foldhash::fast::FixedState::default().hash_one(file);
        let files = &mut self.tally.files;
        // Comparing two empty slices that were never allocated is very slow on some CPUs.
        let is_owner = |other: &[u8]| other.len() == owner.len() && other.iter().eq(owner);
        let is_it =
            |&position: &usize| *files[position].file == *file && is_owner(&files[position].owner);
        if let Some(&position) = self.positions.find(hash(file), is_it) {
            return Ok(position);
        }
        let (position, (note, keep)) = (files.len(), (self.first_sight)(owner, file)?);
        files.push(FileTally {
            file: file.into(),
            owner: owner.into(),
            note,
            rows: 0,
            kept: RowKeys::default(),
        });
        self.progress.push(Progress { keep, counted: 0, kept: 0 });
        self.positions.insert_unique(hash(file), position, |&other| hash(&files[other].file));
        Ok(position)
    }

    #[inline]
    fn add_reference(&mut self, position: usize, cell: &Cell<'_>, length: i64) {
        let (file, progress) = (&mut self.tally.files[position], &mut self.progress[position]);
        let is_new = |last: &mut u64| std::mem::replace(last, self.row) != self.row;
        file.rows += u64::from(is_new(&mut progress.counted));
        let mut keep = |list: &mut RowKeys, key: &[u8]| {
            list.push(key);
            self.held += key.len() + 1;
        };
        match progress.keep {
            Keep::Nothing => {}
            Keep::Fingerprints => keep(&mut file.kept, &fingerprint(cell, length).to_le_bytes()),
            Keep::Rows { only: Some(only), .. } if !only.contains(&fingerprint(cell, length)) => {}
            Keep::Rows { are_unreadable, .. } => {
                if is_new(&mut progress.kept) {
                    keep(&mut file.kept, cell.row);
                }
                if are_unreadable && is_new(&mut self.last_unreadable) {
                    keep(&mut self.tally.unreadable, cell.row);
                }
            }
        }
    }

    fn spill(&mut self, spiller: &Spiller) -> Result<()> {
        self.held = 0;
        spiller.spill(self.tally.lists())
    }
}

impl<N> FileTally<N> {
    /// What files are sorted by.
    pub(crate) fn key(&self) -> (&[u8], &[u8]) {
        (&self.file, &self.owner)
    }
}

impl<N> Tally<N> {
    pub(crate) fn lists(&mut self) -> impl Iterator<Item = &mut RowKeys> {
        self.files.iter_mut().map(|file| &mut file.kept).chain([&mut self.unreadable])
    }
}

impl<N: Ord + Copy> Tally<N> {
    /// Joins the tallies of ascending ranges. Files come out sorted, each with its greatest note.
    pub(crate) fn join(tallies: Vec<Self>) -> Self {
        let (mut sizes, mut unreadable) = (Sizes::default(), RowKeys::default());
        let mut files = Vec::with_capacity(tallies.iter().map(|tally| tally.files.len()).sum());
        for tally in tallies {
            sizes += &tally.sizes;
            files.extend(tally.files);
            unreadable.append(tally.unreadable);
        }
        files.sort_by(|left, right| left.key().cmp(&right.key()));
        files.dedup_by(|later, earlier| {
            let is_same = later.key() == earlier.key();
            if is_same {
                earlier.note = earlier.note.max(later.note);
                earlier.rows += later.rows;
                earlier.kept.append(std::mem::take(&mut later.kept));
            }
            is_same
        });
        Self { range: KeyRange::default(), sizes, files, unreadable }
    }
}

impl AddAssign<&Self> for Sizes {
    fn add_assign(&mut self, other: &Self) {
        self.cells_per_row += &other.cells_per_row;
        self.cell_sizes += &other.cell_sizes;
        self.row_sizes += &other.row_sizes;
    }
}
