//! A repair's operations by key, and what each does to the row that it meets.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use howdah_core::{Context, SpillFile};

use crate::compare::Projector;
use crate::fields::Selection;
use crate::files::PathFields;
use crate::repair::fingerprint;
use crate::table::{Encoding, RowBuffer, Stored};
use crate::{Batch, Error, Key, Operation, Repair, Result};

/// The keys are in memory, and the rows to put as far as it goes.
pub(crate) struct Edits {
    key: Key,
    selection: Selection,
    by_key: HashMap<Box<[u8]>, Edit>,
    spill: Option<SpillFile>,
}

pub(super) struct Edit {
    /// Its place in the repair.
    position: usize,
    before: Option<u128>,
    put: Option<Put>,
    /// Whether the table has a row with its key.
    is_met: AtomicBool,
    /// Whether it is to be applied.
    is_due: AtomicBool,
}

/// The JSON of a row.
enum Put {
    InMemory(Box<[u8]>),
    Spilled(Range<u64>),
}

/// How a row stands to its operation.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// It is as it was compared.
    Ready,
    /// It is as the operation would leave it.
    Done,
    ChangedSince,
}

/// A row to write.
pub(crate) struct NewRow {
    pub(crate) json: Vec<u8>,
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub(crate) key: Vec<u8>,
    /// Whether a delete of some columns left it.
    pub(crate) is_cleared: bool,
}

/// The edits to one file.
pub(crate) struct FileEdits<'a> {
    pub(crate) all: &'a Edits,
    pub(crate) name: String,
    /// False for a new file, which takes only its format from an old one.
    pub(crate) keeps_old_rows: bool,
    /// Where the splits with changed rows start.
    pub(crate) changed_splits: BTreeSet<u64>,
    /// The keys of the rows to add.
    pub(super) added: Vec<&'a [u8]>,
    /// The fields that its rows have without storing them.
    pub(super) implied: Option<Arc<PathFields>>,
    /// How many rows the file has afterwards.
    pub(super) rows: u64,
}

impl Edits {
    pub(super) fn load(repair: &Repair, context: &Context) -> Result<Self> {
        let (key, mut by_key) = (repair.key().clone(), HashMap::default());
        let (mut spill, mut size) = (None, 0);
        let mut keep = |row: &str| {
            size += row.len() as u64;
            if size <= context.memory() / 2 {
                return Ok::<_, Error>(Put::InMemory(row.as_bytes().into()));
            }
            let file = match &spill {
                Some(file) => file,
                None => spill.insert(SpillFile::create(context)?),
            };
            Ok(Put::Spilled(file.append(row.as_bytes())?))
        };
        let add = |Operation { key: described, before, row, .. }: Operation<'_>| {
            let (position, put) = (by_key.len(), row.map(&mut keep).transpose()?);
            let edit = Edit { position, before, put, is_met: false.into(), is_due: false.into() };
            by_key.insert(key.values_of(described)?.into(), edit);
            Ok(())
        };
        repair.for_each(add, context)?;
        Ok(Self { key, selection: repair.selection(), by_key, spill })
    }

    pub(crate) fn key(&self) -> &Key {
        &self.key
    }

    #[cfg(feature = "parquet")]
    pub(crate) fn selection(&self) -> &Selection {
        &self.selection
    }

    pub(super) fn get(&self, key: &[u8]) -> Option<&Edit> {
        self.by_key.get(key)
    }

    /// The edits that have met no row, in the order of the repair.
    pub(super) fn unmet(&self) -> Vec<(&[u8], &Edit)> {
        let all = self.by_key.iter().map(|(key, edit)| (&**key, edit));
        let mut unmet: Vec<_> =
            all.filter(|(_, edit)| !edit.is_met.load(Ordering::Relaxed)).collect();
        unmet.sort_unstable_by_key(|(_, edit)| edit.position);
        unmet
    }

    /// The row that an edit puts, or `None` for a delete.
    fn put<'a>(&self, edit: &'a Edit) -> Result<Option<Cow<'a, [u8]>>> {
        Ok(match (&edit.put, &self.spill) {
            (Some(Put::InMemory(json)), _) => Some(Cow::Borrowed(json)),
            (Some(Put::Spilled(range)), Some(spill)) => {
                let mut json = Vec::new();
                spill.read_into(range.clone(), &mut json)?;
                Some(json.into())
            }
            _ => None,
        })
    }

    /// How the table's row, or the lack of one, stands to an edit.
    pub(super) fn state(
        &self,
        edit: &Edit,
        row: Option<Stored<'_>>,
        [ours, theirs]: &mut [Projector; 2],
    ) -> Result<State> {
        let has_fixed_columns = row.is_some_and(|row| row.encoding.has_fixed_columns());
        let now = row.map(|row| ours.project(row, &self.selection)).transpose()?.map(|row| row.1);
        if edit.before.is_some() && edit.before == now.map(fingerprint) {
            return Ok(State::Ready);
        }
        let is_absent = now.is_none_or(|now| self.selection.is_vacant(now, has_fixed_columns));
        let is_done = match (self.put(edit)?, now) {
            (Some(put), Some(now)) => {
                let put = Stored { bytes: &put, encoding: &Encoding::Json };
                theirs.project(put, &self.selection)?.1 == now
            }
            (put, _) => put.is_none() && is_absent,
        };
        Ok(match edit.before {
            _ if is_done => State::Done,
            None if is_absent => State::Ready,
            _ => State::ChangedSince,
        })
    }

    /// As [`FileEdits::change`], with all the row's fields.
    pub(super) fn change(
        &self,
        batch: &Batch,
        row: usize,
        file: &str,
    ) -> Result<Option<Option<NewRow>>> {
        let key = batch.key_of(row);
        let Some(edit) = self.get(key).filter(|edit| edit.is_due()) else { return Ok(None) };
        let put = self.put(edit)?;
        let json = if self.selection.is_everything() {
            put.as_deref().map(<[u8]>::to_vec)
        } else {
            (batch.stored(row, &mut RowBuffer::default()).json())
                .and_then(|old| self.selection.apply(&old, put.as_deref()))
                .map_err(|reason| self.cannot_apply(file, key, reason))?
        };
        Ok(Some(json.map(|json| NewRow { json, key: key.to_vec(), is_cleared: put.is_none() })))
    }

    pub(super) fn added_row(&self, key: &[u8]) -> Result<NewRow> {
        let put = self.get(key).map(|edit| self.put(edit)).transpose()?;
        let json = put.flatten().unwrap_or_default().into_owned();
        Ok(NewRow { json, key: key.to_vec(), is_cleared: false })
    }

    pub(crate) fn cannot_apply(&self, table: &str, key: &[u8], reason: impl ToString) -> Error {
        Error::CannotApply {
            table: table.to_owned(),
            key: self.key.describe(key),
            reason: reason.to_string(),
        }
    }
}

impl Edit {
    /// Notes that the table has a row with its key, and says whether that is the first.
    pub(super) fn meet(&self) -> bool {
        !self.is_met.swap(true, Ordering::Relaxed)
    }

    pub(super) fn make_due(&self) {
        self.is_due.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_due(&self) -> bool {
        self.is_due.load(Ordering::Relaxed)
    }
}

impl FileEdits<'_> {
    /// The rows to add at the end.
    pub(crate) fn new_rows(&self) -> impl Iterator<Item = Result<NewRow>> {
        self.added.iter().map(|key| Ok(self.as_stored(self.all.added_row(key)?)))
    }

    /// `None` if a row stays as it is, and else what takes its place, if anything does.
    pub(crate) fn change(&self, batch: &Batch, row: usize) -> Result<Option<Option<NewRow>>> {
        let change = self.all.change(batch, row, &self.name)?;
        Ok(change.map(|new| new.map(|new| self.as_stored(new))))
    }

    fn as_stored(&self, row: NewRow) -> NewRow {
        match &self.implied {
            Some(fields) => NewRow { json: fields.strip_json(&row.json), ..row },
            None => row,
        }
    }
}
