//! Applying a repair to a table of files: look at every row, write beside the old files, read
//! that back, and only then replace them.

mod edits;
mod files;
mod survey;

use std::io::{self, BufWriter};

use howdah_core::{Context, Location, Unit};

use self::edits::Edits;
pub(crate) use self::edits::FileEdits;
#[cfg(feature = "parquet")]
pub(crate) use self::edits::NewRow;
use self::files::Rewrite;
use self::survey::Plan;
use crate::files::{Replacement, SEQUENCE_FILES};
use crate::{Doubt, Error, FileTable, Repair, Result, Table};

/// How a repair is applied. By default it is written, unless it looks like a mistake.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    pub(crate) dry_run: bool,
    force: bool,
}

/// What [`import_table`] did, or in a dry run would do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportSummary {
    /// Rows added.
    pub inserted: u64,
    /// Rows changed.
    pub updated: u64,
    /// Rows removed, or cleared of the columns that were compared.
    pub deleted: u64,
    /// Operations whose rows were as they should be, such as after an earlier run.
    pub already_applied: u64,
    /// The keys, as JSON, of the rows that were left alone because they have changed since the
    /// comparison.
    pub skipped: Vec<String>,
    /// The keys of HBase's rows that were written but read back otherwise, as when a delete marker
    /// hides a put.
    pub failed: Vec<String>,
}

impl std::ops::AddAssign for ImportSummary {
    fn add_assign(&mut self, other: Self) {
        self.inserted += other.inserted;
        self.updated += other.updated;
        self.deleted += other.deleted;
        self.already_applied += other.already_applied;
        self.skipped.extend(other.skipped);
        self.failed.extend(other.failed);
    }
}

impl ImportOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every check, and writes nothing.
    #[must_use]
    pub fn with_dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Goes ahead despite any [`Doubt`]. Rows that have changed are still left alone.
    #[must_use]
    pub fn with_force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// The table may be known to be the right one even though it has another name.
    pub(crate) fn refuse_doubtful(
        &self,
        repair: &Repair,
        table: &str,
        is_right: bool,
    ) -> Result<()> {
        self.refuse_if(!is_right && !repair.is_export() && repair.table() != table, || {
            Doubt::WrongTable { made_for: repair.table().to_owned(), table: table.to_owned() }
        })?;
        self.refuse_if(!repair.is_complete(), || Doubt::Incomplete)
    }

    pub(crate) fn refuse_if(&self, is_doubtful: bool, doubt: impl FnOnce() -> Doubt) -> Result<()> {
        if is_doubtful && !self.force { Err(Error::NeedsForce(doubt())) } else { Ok(()) }
    }
}

/// Applies a repair to the JSON or Parquet table at `table`.
///
/// Only the files that change are written, and in them all else stays as it was. An error leaves
/// each file whole, and the same repair can always be applied again.
///
/// # Errors
///
/// [`Error::NeedsForce`] if the repair looks like a mistake, and [`Error::CannotApply`] if the
/// table cannot hold a row. Nothing is then written. A file that cannot be read or replaced is an
/// error too.
pub fn import_table(
    repair: &Repair,
    table: &Location,
    options: &ImportOptions,
    context: &Context,
) -> Result<ImportSummary> {
    let table = FileTable::open(table, context).map_err(|error| match error {
        Error::Unsupported { table, what: SEQUENCE_FILES } => {
            Error::Unsupported { table, what: "changes to tables in SequenceFiles" }
        }
        other => other,
    })?;
    if repair.cells().is_some() {
        let what = "in tables of documents, repairs of HBase's cells";
        return Err(Error::Unsupported { table: table.name(), what });
    }
    options.refuse_doubtful(repair, &table.name(), false)?;
    let edits = Edits::load(repair, context)?;
    let Plan { summary, rewrites, empties_table } = survey::plan(&table, &edits, context)?;
    options.refuse_if(empties_table, || Doubt::WouldEmpty(table.name()))?;

    context.begin("rewriting files", Some(rewrites.len() as u64), Unit::Items);
    if options.dry_run {
        let share = context.share_of_each(rewrites.len());
        context.map(&rewrites, |rewrite| {
            rewrite.model.rewrite(&rewrite.edits, &mut io::sink(), &share)
        })?;
    } else {
        replace(&table, &rewrites, context)?;
    }
    Ok(summary)
}

fn replace(table: &FileTable, rewrites: &[Rewrite<'_>], context: &Context) -> Result<()> {
    let mut replacement = Replacement::new(table.root());
    let outputs =
        rewrites.iter().map(|rewrite| (rewrite, replacement.create(&rewrite.target, rewrite.old)));
    let share = context.share_of_each(rewrites.len());
    let written = context.map(outputs, |(Rewrite { model, edits, target, .. }, output)| {
        let ((file, location), failed) = (output?, Error::writing(target));
        let mut file = BufWriter::with_capacity(1 << 20, file);
        model.rewrite(edits, &mut file, &share)?;
        let mut file = file.into_inner().map_err(|error| failed(error.into_error()))?;
        file.close(true).map_err(failed)?;
        context.advance(1)?;
        model.open_rewritten(location)
    })?;
    survey::read_back(&table.with_files(written), rewrites, context)?;
    replacement.commit()
}
