//! Looking at every row of a table: before a repair, to decide what to write, and after it.

use howdah_core::{Context, Unit};

use super::ImportSummary;
use super::edits::{Edit, Edits, FileEdits, State};
use super::files::{Files, Rewrite};
use crate::{Batch, Error, FileTable, Result, Split, Table};

pub(super) struct Plan<'a> {
    pub(super) summary: ImportSummary,
    pub(super) rewrites: Vec<Rewrite<'a>>,
    pub(super) empties_table: bool,
}

/// A row that has an edit.
struct Hit<'a> {
    edit: &'a Edit,
    state: State,
    batch: &'a Batch,
    row: usize,
    /// Which of the table's files it is in.
    file: usize,
}

/// What a split holds.
#[derive(Default)]
struct Tally {
    rows: u64,
    removed: u64,
    summary: ImportSummary,
}

pub(super) fn plan<'a>(table: &FileTable, edits: &'a Edits, context: &Context) -> Result<Plan<'a>> {
    let mut files = Files::new(table, edits, context)?;
    let tallies = scan(
        table,
        edits,
        "checking rows",
        context,
        |tally, Hit { edit, state, batch, row, file }| {
            let key = || edits.key().describe(batch.key_of(row));
            if !edit.meet() {
                return Err(Error::DuplicateKey { table: table.name(), key: key() });
            }
            let Rewrite { model, edits: FileEdits { name, .. }, .. } = &files.rewrites[file];
            if tally.summary.note(state, edit, key) {
                let new = edits.change(batch, row, name)?.flatten();
                if let (Some(new), Some(fields)) = (&new, &model.path_fields)
                    && fields.of_row(&new.json).ok().as_ref() != Some(fields)
                {
                    let reason = "moving a row to another partition is not supported";
                    return Err(edits.cannot_apply(name, batch.key_of(row), reason));
                }
                tally.removed += u64::from(new.is_none());
                let is_deleted = new.is_none_or(|new| new.is_cleared);
                *if is_deleted {
                    &mut tally.summary.deleted
                } else {
                    &mut tally.summary.updated
                } += 1;
            }
            Ok(())
        },
    )?;

    let mut summary = ImportSummary::default();
    for (split, Tally { rows, removed, summary: part }) in tallies {
        let file = &mut files.rewrites[split.part].edits;
        file.rows += rows - removed;
        file.changed_splits.extend((part.updated + part.deleted > 0).then_some(split.range.start));
        summary += part;
    }
    for (key, edit) in edits.unmet() {
        context.check_cancelled()?;
        if summary.note(edits.state(edit, None, &mut Default::default())?, edit, || {
            edits.key().describe(key)
        }) {
            files.add_row(key).map_err(|reason| edits.cannot_apply(&table.name(), key, reason))?;
            summary.inserted += 1;
        }
    }
    let mut rewrites = files.rewrites;
    let empties_table = summary.deleted > 0 && rewrites.iter().all(|file| file.edits.rows == 0);
    rewrites.retain(|file| !(file.edits.changed_splits.is_empty() && file.edits.added.is_empty()));
    Ok(Plan { summary, rewrites, empties_table })
}

/// Checks that the `written` files have every edit, and as many rows as they should.
pub(super) fn read_back(
    written: &FileTable,
    rewrites: &[Rewrite<'_>],
    context: &Context,
) -> Result<()> {
    let Some(edits) = rewrites.first().map(|rewrite| rewrite.edits.all) else { return Ok(()) };
    let reason = "it does not read back as written";
    let tallies = scan(
        written,
        edits,
        "reading back",
        context,
        |_, Hit { edit, state, batch, row, file }| {
            if edit.is_due() && state != State::Done {
                return Err(edits.cannot_apply(
                    &rewrites[file].edits.name,
                    batch.key_of(row),
                    reason,
                ));
            }
            Ok(())
        },
    )?;
    let mut rows = vec![0; rewrites.len()];
    tallies.iter().for_each(|(split, tally)| rows[split.part] += tally.rows);
    match rewrites.iter().zip(rows).find(|(rewrite, rows)| rewrite.edits.rows != *rows) {
        Some((rewrite, _)) => {
            Err(Error::bad_input(&rewrite.target, format!("{reason}; nothing was written")))
        }
        None => Ok(()),
    }
}

/// Counts each split's rows. `visit` gets those that have an edit.
fn scan(
    table: &FileTable,
    edits: &Edits,
    stage: &str,
    context: &Context,
    visit: impl Fn(&mut Tally, Hit<'_>) -> Result<()> + Sync,
) -> Result<Vec<(Split, Tally)>> {
    let (splits, name) = (table.plan(context)?, table.name());
    context.begin(stage, Some(splits.iter().map(|split| split.size).sum()), Unit::Bytes);
    context.map(splits, |split| {
        let (mut scan, mut batch, mut tally) =
            (table.scan(&split)?, Batch::new(edits.key()), Tally::default());
        let (mut buffer, mut projectors) = Default::default();
        while batch.refill(&mut *scan, &name)? {
            context.check_cancelled()?;
            tally.rows += batch.len() as u64;
            for row in 0..batch.len() {
                if let Some(edit) = edits.get(batch.key_of(row)) {
                    let state =
                        edits.state(edit, Some(batch.stored(row, &mut buffer)), &mut projectors);
                    let state = state
                        .map_err(|reason| edits.cannot_apply(&name, batch.key_of(row), reason))?;
                    visit(&mut tally, Hit { edit, state, batch: &batch, row, file: split.part })?;
                }
            }
        }
        context.advance(split.size)?;
        drop(scan);
        Ok((split, tally))
    })
}

impl ImportSummary {
    /// Counts an edit that is not to be applied. Otherwise makes it due, and says so.
    fn note(&mut self, state: State, edit: &Edit, key: impl FnOnce() -> String) -> bool {
        match state {
            State::Ready => edit.make_due(),
            State::Done => self.already_applied += 1,
            State::ChangedSince => self.skipped.push(key()),
        }
        state == State::Ready
    }
}
