//! Which splits a tally holds, and what was wrong with their lines.

use std::collections::BTreeMap;

use howdah_core::Error as CoreError;
use serde::{Deserialize, Serialize};

use crate::read::Field;
use crate::{ComputeOptions, Error, Flaw, Report, Result, UnreadableLine};

/// The notes on each split, by file and first byte.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sources(BTreeMap<String, BTreeMap<u64, SplitNotes>>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SplitNotes {
    pub(crate) lines: u64,
    /// For each [`Field`], whether a readable record had it.
    pub(crate) has_field: [bool; Field::COUNT],
    /// By host, if the options ask for them.
    #[serde(skip)]
    pub(crate) bad_requests: BTreeMap<String, u64>,
    unreadable: u64,
    /// The first unreadable lines, numbered from the start of the split.
    located: Vec<(u64, Flaw)>,
}

impl SplitNotes {
    /// The notes on a split whose schema was checked.
    #[cfg(feature = "parquet")]
    pub(crate) fn with_all_fields() -> Self {
        Self { has_field: [true; Field::COUNT], ..Self::default() }
    }

    /// Notes that the line which was counted last is unreadable.
    #[cold]
    pub(crate) fn reject_line(&mut self, flaw: Flaw) {
        self.unreadable += 1;
        if self.located.len() < Report::LOCATED_LINES {
            self.located.push((self.lines, flaw));
        }
    }
}

impl Sources {
    pub(super) fn insert(&mut self, file: &str, start: u64, notes: SplitNotes) -> Result<()> {
        self.merge(Self([(file.to_owned(), [(start, notes)].into())].into()))
    }

    /// Changes nothing if it fails.
    pub(super) fn merge(&mut self, other: Self) -> Result<()> {
        for (file, splits) in &other.0 {
            let known = self.0.get(file);
            if known.is_some_and(|known| splits.keys().any(|start| known.contains_key(start))) {
                return Err(Error::CountedTwice { file: file.clone() });
            }
        }
        for (file, splits) in other.0 {
            self.0.entry(file).or_default().extend(splits);
        }
        Ok(())
    }

    pub(super) fn refuse_foreign_files(&self, options: &ComputeOptions) -> Result<()> {
        for (file, splits) in &self.0 {
            let is_absent =
                |field: Field| !splits.values().any(|notes| notes.has_field[field as usize]);
            let mut required = Field::ALL.into_iter().filter(|field| field.is_required(options));
            let Some(name) = required.find(|&field| is_absent(field)).and_then(|f| f.name(options))
            else {
                continue;
            };
            let mut reason = format!("no line is a JSON record with the field {name:?}");
            if let Some(UnreadableLine { line, flaw, .. }) = locate(file, splits).next() {
                reason += &format!(" (line {line}: {flaw})");
            }
            return Err(CoreError::bad_input(file, reason).into());
        }
        Ok(())
    }

    #[cfg(feature = "parquet")]
    pub(super) fn bad_requests_of(&self, host: &str) -> u64 {
        let notes = self.0.values().flat_map(BTreeMap::values);
        notes.filter_map(|notes| notes.bad_requests.get(host)).sum()
    }

    /// How many lines are unreadable, and where the first of them are.
    pub(super) fn unreadable(&self) -> (u64, Vec<UnreadableLine>) {
        let counts = self.0.values().flat_map(BTreeMap::values).map(|notes| notes.unreadable);
        let lines = self.0.iter().flat_map(|(file, splits)| locate(file, splits));
        (counts.fold(0, u64::saturating_add), lines.take(Report::LOCATED_LINES).collect())
    }
}

fn locate(file: &str, splits: &BTreeMap<u64, SplitNotes>) -> impl Iterator<Item = UnreadableLine> {
    let mut lines = 0_u64;
    splits.values().flat_map(move |notes| {
        let before = lines;
        lines = lines.saturating_add(notes.lines);
        notes.located.iter().map(move |&(line, flaw)| UnreadableLine {
            file: file.to_owned(),
            line: before.saturating_add(line),
            flaw,
        })
    })
}
