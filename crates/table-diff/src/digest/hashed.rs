//! Tables whose rows are only hashes, and the comparison of a table with a digest.

use howdah_core::Context;

use super::Digest;
use crate::compare::Job;
use crate::hashing::{Hasher, RowHash, Scope};
use crate::table::Stored;
use crate::{Batch, CompareOptions, Error, Result, Scan, Side, Split, Summary, Table};

/// Whether the row is vacant, then its fingerprint.
pub(super) const ROW_BYTES: usize = 17;

/// What stands before those bytes to make them a canonical row: `{"h": {"$binary": ...}}`.
const ROW_START: [u8; 9] = [9, 0, 0, 0, 4 + ROW_BYTES as u8, 1, b'h', 4, ROW_BYTES as u8];

/// A table with a hash in place of each row.
pub(super) struct Hashed<'a> {
    table: &'a dyn Table,
    hasher: &'a Hasher<'a>,
}

struct HashedScan<'a> {
    scan: Box<dyn Scan + 'a>,
    rows: Option<Batch>,
    hasher: &'a Hasher<'a>,
}

/// A digest's rows, in the same form.
struct Digested<'a>(&'a Digest);

/// A key for which a table and a digest differ.
pub(crate) struct Mismatch {
    /// As JSON.
    pub(crate) key: String,
    /// Of each side's row.
    pub(crate) fingerprints: [Option<u128>; 2],
}

/// Compares `table` with a digest that stands on `side`, and gives what was compared as well.
pub(crate) fn compare_with_digest(
    table: &dyn Table,
    (digest, side): (&Digest, Side),
    mut visit: impl FnMut(Mismatch) -> Result<()> + Send,
    options: &CompareOptions,
    context: &Context,
) -> Result<(Summary, Scope)> {
    let own = table.metadata()?;
    let metadata = side.first_of([digest.header.metadata.as_ref(), own.as_ref()]);
    let (scope, mut summary) = options.scope(metadata, context)?;
    let made = &digest.header.scope;
    if scope.key != made.key || !scope.selection().is_like(&made.selection()) {
        let reason = "it was made with another key, or other columns or families";
        return Err(Error::bad_input(digest.file.name(), reason));
    }
    let hasher = Hasher::new(&scope, table);
    let (digested, hashed) = (Digested(digest), Hashed::new(table, &hasher));
    let tables = side.first_of::<&dyn Table>([&digested, &hashed]);
    let by_key = CompareOptions::new().with_key(scope.key.clone());
    let paired = Job::plan(tables, &by_key, context)?.work(
        |found| (found.describe_key(), found.rows.map(|row| row.map(|row| unpack(row.0)))),
        |(key, rows)| {
            let fingerprints = rows.each_ref().map(|row| row.as_ref().map(|row| row.fingerprint));
            let (count, differs) = match rows {
                _ if fingerprints[0] == fingerprints[1] => (&mut summary.equal, false),
                [Some(only), None] | [None, Some(only)] if only.is_vacant => {
                    (&mut summary.not_compared, false)
                }
                [Some(_), Some(_)] => (&mut summary.changed, true),
                [Some(_), None] => (&mut summary.only_in_src, true),
                [None, _] => (&mut summary.only_in_dst, true),
            };
            *count += 1;
            if differs { visit(Mismatch { key, fingerprints }) } else { Ok(()) }
        },
    )?;
    summary.equal += paired.equal;
    if paired != Summary::default() {
        scope.require_wanted([&hasher.seen(), &digest.trailer.seen])?;
    }
    Ok((summary, scope.clone()))
}

pub(super) fn push(batch: &mut Batch, key: &[u8], row: &[u8; ROW_BYTES]) {
    batch.push_stored(key, |data| data.extend(ROW_START.iter().chain(row)));
}

/// What [`push`] was given.
pub(super) fn content(row: Stored<'_>) -> [u8; ROW_BYTES] {
    row.bytes.last_chunk().copied().unwrap_or_default()
}

fn unpack(row: Stored<'_>) -> RowHash {
    let [is_vacant, fingerprint @ ..] = content(row);
    RowHash { fingerprint: u128::from_be_bytes(fingerprint), is_vacant: is_vacant != 0 }
}

impl<'a> Hashed<'a> {
    pub(super) fn new(table: &'a dyn Table, hasher: &'a Hasher<'a>) -> Self {
        Self { table, hasher }
    }
}

impl Table for Hashed<'_> {
    fn name(&self) -> String {
        self.table.name()
    }

    fn plan(&self, context: &Context) -> Result<Vec<Split>> {
        self.table.plan(context)
    }

    fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>> {
        Ok(Box::new(HashedScan { scan: self.table.scan(split)?, rows: None, hasher: self.hasher }))
    }
}

impl Scan for HashedScan<'_> {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        let rows = self.rows.get_or_insert_with(|| Batch::new(&batch.key));
        rows.clear();
        self.scan.fill(rows)?;
        self.hasher.hash(rows, |key, RowHash { fingerprint, is_vacant }| {
            let mut row = [is_vacant.into(); ROW_BYTES];
            row[1..].copy_from_slice(&fingerprint.to_be_bytes());
            push(batch, key, &row);
            Ok(())
        })
    }
}

impl Table for Digested<'_> {
    fn name(&self) -> String {
        self.0.file.name().to_owned()
    }

    fn plan(&self, _: &Context) -> Result<Vec<Split>> {
        Ok(self.0.frames.iter().map(|at| Split::new(0, at.clone(), at.end - at.start)).collect())
    }

    fn scan(&self, split: &Split) -> Result<Box<dyn Scan + '_>> {
        self.0.scan(&split.range)
    }
}
