//! Which MOB values are really lost, and which are about to be.

mod content;
mod family;
mod finding;
mod judge;
mod keepers;
mod mend;
mod spread;

use std::time::SystemTime;

use hbase_io::{FileScanner, Root, Scanner, Snapshot, TableName};
use howdah_core::Context;

use crate::row_keys::Spiller;
use crate::selection::list_tables;
use crate::{Error, Result, RowKeys, Selection};
use family::{FamilyCheck, Here, Workers};
pub use finding::{Finding, Verdict, Verification};
use keepers::Keepers;
pub use spread::{verify_on, verify_task};

/// How [`verify`] checks.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct VerifyOptions {
    snapshot: Option<String>,
    is_deep: bool,
    now: SystemTime,
}

impl VerifyOptions {
    /// Checks the tables' own cells, and of each MOB file the trailer and index. TTLs are judged
    /// at this moment.
    pub fn new() -> Self {
        Self { snapshot: None, is_deep: false, now: SystemTime::now() }
    }

    /// Checks the cells of this snapshot instead.
    #[must_use]
    pub fn with_snapshot<'a>(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { snapshot: name.into().map(str::to_owned), ..self }
    }

    /// Also checks every block's checksum, and that each value is there at its stated length.
    #[must_use]
    pub fn with_deep(self, is_deep: bool) -> Self {
        Self { is_deep, ..self }
    }

    /// Judges TTLs at `now`.
    #[must_use]
    pub fn with_now(self, now: SystemTime) -> Self {
        Self { now, ..self }
    }
}

impl Default for VerifyOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// Gives a verdict on each MOB file that a visible, flushed cell names. It changes nothing.
///
/// Families are checked whether or not they have `IS_MOB` set. What cannot be read becomes a
/// [`Verdict::CouldNotCheck`], and the rest is still checked.
///
/// # Errors
///
/// If the tables cannot be listed, or a table, family or snapshot that was named cannot be opened.
pub fn verify(
    root: &Root,
    selection: &Selection,
    options: &VerifyOptions,
    context: &Context,
) -> Result<Verification> {
    Run::new(root, options, context).check_all(selection, &Here)
}

/// A scanner for the snapshot called `name`, which must be of `table` if that is given.
///
/// # Errors
///
/// If the snapshot cannot be read. [`Error::BadRequest`] if it is of another table.
pub fn scan_snapshot(root: &Root, name: &str, table: Option<&TableName>) -> Result<FileScanner> {
    let snapshot = Snapshot::read(root, name)?;
    match (table, &snapshot.schema().name) {
        (Some(table), own) if table != own => Err(Error::BadRequest(format!(
            "the snapshot {name} is of the table {own}, not of {table}"
        ))),
        _ => Ok(FileScanner::snapshot(root, snapshot)?),
    }
}

struct Run<'a> {
    root: &'a Root,
    options: &'a VerifyOptions,
    keepers: Keepers,
    spiller: Spiller,
    context: &'a Context,
}

impl<'a> Run<'a> {
    fn new(root: &'a Root, options: &'a VerifyOptions, context: &'a Context) -> Self {
        Self { root, options, keepers: Keepers::new(root), spiller: Spiller::new(context), context }
    }

    fn check_all(&self, selection: &Selection, workers: &dyn Workers) -> Result<Verification> {
        let mut verification = Verification::default();
        let check =
            |scanner, verification: &mut _| self.check(&scanner, selection, workers, verification);
        match (&self.options.snapshot, selection.table()) {
            (Some(name), table) => {
                check(scan_snapshot(self.root, name, table)?, &mut verification)?
            }
            (None, Some(table)) => check(FileScanner::table(self.root, table)?, &mut verification)?,
            (None, None) => {
                for table in list_tables(self.root)? {
                    match FileScanner::table(self.root, &table) {
                        Ok(scanner) => check(scanner, &mut verification)?,
                        Err(error) => {
                            verification.findings.push(unchecked(&table, "", error.to_string()))
                        }
                    }
                }
            }
        }
        Ok(verification)
    }

    fn check(
        &self,
        scanner: &FileScanner,
        selection: &Selection,
        workers: &dyn Workers,
        verification: &mut Verification,
    ) -> Result<()> {
        let (schema, mut unreadable) = (scanner.schema(), Vec::new());
        selection.family().map(|name| schema.family(name)).transpose()?;
        for family in schema.families.iter().filter(|family| selection.has_family(&family.name)) {
            match FamilyCheck::new(self, scanner, family).run(workers) {
                Ok((findings, rows)) => {
                    verification.findings.extend(findings);
                    unreadable.push(rows);
                }
                Err(error) if error.is_cancelled() || matches!(error, Error::Tasks(_)) => {
                    return Err(error);
                }
                Err(error) => verification.findings.push(unchecked(
                    &schema.name,
                    &family.name,
                    error.to_string(),
                )),
            }
        }
        verification.unreadable.push(unreadable);
        Ok(())
    }
}

/// The finding for cells that could not be read.
fn unchecked(table: &TableName, family: &str, reason: String) -> Finding {
    Finding {
        table: table.clone(),
        family: family.to_owned(),
        file: Vec::new(),
        verdict: Verdict::CouldNotCheck,
        reason,
        rows: 0,
        affected_rows: RowKeys::default(),
        mend: Vec::new(),
    }
}
