//! The compared part of each row as a hash, for a table whose other side is not at hand.

use std::sync::atomic::{AtomicBool, Ordering};

use howdah_core::{Context, Unit};
use serde::{Deserialize, Serialize};

use crate::compare::Projector;
use crate::fields::{Rule, Selection};
use crate::repair::fingerprint;
use crate::table::RowBuffer;
use crate::{Batch, Error, FieldPath, Key, Result, Table};

/// What is compared. Both sides must hash by the same one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub(crate) key: Key,
    pub(crate) columns: Vec<Rule>,
    /// The listed fields, which some row must have.
    pub(crate) wanted: Vec<FieldPath>,
}

/// Hashes the rows of one table, on any number of threads.
pub(crate) struct Hasher<'a> {
    scope: &'a Scope,
    pub(crate) selection: Selection,
    table: String,
    seen: Vec<AtomicBool>,
}

pub(crate) struct RowHash {
    pub(crate) fingerprint: u128,
    /// Whether the row is as good as absent.
    pub(crate) is_vacant: bool,
}

impl Scope {
    pub(crate) fn selection(&self) -> Selection {
        Selection::new(self.columns.clone(), &self.key)
    }

    /// Fails if a wanted field is among neither side's `seen` ones.
    pub(crate) fn require_wanted(&self, seen: [&[FieldPath]; 2]) -> Result<()> {
        let unseen = self.wanted.iter().find(|path| !seen.iter().any(|seen| seen.contains(path)));
        unseen.map_or(Ok(()), |path| Err(Error::UnknownField(path.to_string())))
    }
}

impl<'a> Hasher<'a> {
    pub(crate) fn new(scope: &'a Scope, table: &dyn Table) -> Self {
        let seen = scope.wanted.iter().map(|_| AtomicBool::new(false)).collect();
        Self { scope, selection: scope.selection(), table: table.name(), seen }
    }

    /// Hands the key and hash of each row to `visit`.
    pub(crate) fn hash(
        &self,
        batch: &Batch,
        mut visit: impl FnMut(&[u8], RowHash) -> Result<()>,
    ) -> Result<()> {
        let (mut buffer, mut projector) = (RowBuffer::default(), Projector::default());
        let has_fixed_columns = batch.encoding.has_fixed_columns();
        for row in 0..batch.len() {
            let key = batch.key_of(row);
            let projected = projector.project(batch.stored(row, &mut buffer), &self.selection);
            let (whole, projection) = projected.map_err(|reason| {
                let key = self.scope.key.describe(key);
                Error::bad_input(&self.table, format!("in the row {key}, {reason}"))
            })?;
            for (path, is_seen) in self.scope.wanted.iter().zip(&self.seen) {
                if !is_seen.load(Ordering::Relaxed) && path.find(whole).is_some() {
                    is_seen.store(true, Ordering::Relaxed);
                }
            }
            let is_vacant = self.selection.is_vacant(projection, has_fixed_columns);
            visit(key, RowHash { fingerprint: fingerprint(projection), is_vacant })?;
        }
        Ok(())
    }

    /// The wanted fields that some row has had.
    pub(crate) fn seen(&self) -> Vec<FieldPath> {
        let pairs = self.scope.wanted.iter().zip(&self.seen);
        pairs.filter(|pair| pair.1.load(Ordering::Relaxed)).map(|pair| pair.0.clone()).collect()
    }
}

/// Shows every batch of a table to `visit`, with one state for each thread.
pub(crate) fn fold_batches<S: Default + Send>(
    table: &dyn Table,
    key: &Key,
    stage: &str,
    context: &Context,
    visit: impl Fn(&mut S, &Batch) -> Result<()> + Sync,
) -> Result<Vec<S>> {
    let (splits, name) = (table.plan(context)?, table.name());
    context.begin(stage, Some(splits.iter().map(|split| split.size).sum()), Unit::Bytes);
    let states = context.fold(
        splits,
        || (S::default(), Batch::new(key)),
        |(state, batch), split| {
            let mut scan = table.scan(&split)?;
            while batch.refill(&mut *scan, &name)? {
                context.check_cancelled()?;
                visit(state, batch)?;
            }
            Ok::<_, Error>(context.advance(split.size)?)
        },
    )?;
    Ok(states.into_iter().map(|(state, _)| state).collect())
}
