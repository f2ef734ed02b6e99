//! From differences to operations.

use howdah_core::{Context, Existing, Location, OutputDir};

use super::lines::LineFile;
use super::manifest::Subject;
use super::operation::write_value;
use super::parts::PartWriter;
use super::records::Records;
use super::{fingerprint, from_digest};
use crate::compare::{Found, Job, Unpaired};
use crate::fields::Selection;
use crate::hbase::CellLayout;
use crate::hbase::mend::{Mender, Mending};
use crate::link::{End, Server, narrow};
use crate::row::{Value, render};
use crate::{CompareOptions, Error, MemoryTable, Result, Side, Source, Summary, Table};

/// The file in which [`write_repair`] lists the conflicts, if there are any.
pub const CONFLICTS_FILE: &str = "conflicts.jsonl";

/// Which table wins. By default both are masters, and each gets the rows that it lacks.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct RepairOptions {
    pub(super) comparison: CompareOptions,
    pub(super) master: Option<Side>,
    pub(super) prefer: Option<Side>,
    is_export: bool,
}

/// What [`write_repair`] found and wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RepairSummary {
    /// What the comparison found.
    pub comparison: Summary,
    /// The operations in `opsForSrc`.
    pub ops_for_src: u64,
    /// The operations in `opsForDst`.
    pub ops_for_dst: u64,
    /// The changed rows that stay different, as neither side is master or preferred.
    pub conflicts: u64,
}

/// Turns a job's differences into operations and conflicts.
pub(super) struct Scribe<'a> {
    job: &'a Job<'a>,
    options: &'a RepairOptions,
    layouts: Option<[CellLayout; 2]>,
    /// `None` for a master.
    pub(super) writers: [Option<PartWriter<'a>>; 2],
    pub(super) conflicts: u64,
}

/// What is written for some differences.
#[derive(Default)]
struct Entries {
    /// For each side.
    operations: [Records; 2],
    conflicts: Vec<Vec<u8>>,
}

impl RepairOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says what is compared.
    #[must_use]
    pub fn with_compare_options(self, comparison: CompareOptions) -> Self {
        Self { comparison, ..self }
    }

    /// Writes the puts and deletes that make the other table identical to this one.
    #[must_use]
    pub fn with_master(self, master: impl Into<Option<Side>>) -> Self {
        Self { master: master.into(), ..self }
    }

    /// With two masters, gives both tables this side's row where they have different ones.
    #[must_use]
    pub fn with_prefer(self, prefer: impl Into<Option<Side>>) -> Self {
        Self { prefer: prefer.into(), ..self }
    }
}

/// Compares two tables, and writes the operations that mend them into a new directory.
///
/// `outdir` gets `opsForSrc` and `opsForDst`, or with a master only the other table's. It appears
/// whole or not at all, and must not exist. [`Repair`](crate::Repair) reads it.
///
/// Against a [`Digest`](crate::Digest), only its own table gets operations, no fields are counted,
/// and the keys that differ are listed in [`DIFFERENCES_FILE`](crate::DIFFERENCES_FILE).
///
/// # Errors
///
/// Those of [`compare`](crate::compare()), or if `outdir` exists or cannot be written.
/// [`Error::Link`] if the other end of a link fails.
pub fn write_repair<'a>(
    src: impl Into<Source<'a>>,
    dst: impl Into<Source<'a>>,
    outdir: &Location,
    options: &RepairOptions,
    context: &Context,
) -> Result<RepairSummary> {
    let output = OutputDir::create(outdir, Existing::Refuse)?;
    let across = |ends: [&mut dyn End; 2]| {
        let (equal, [src, dst]) = narrow(ends, &options.comparison, context)?;
        let mut job = Job::plan([&src, &dst], &options.comparison, context)?;
        job.trust_columns();
        let mut summary = write(&job, [&src, &dst], &output, options, context)?;
        summary.comparison.equal += equal;
        Ok(summary)
    };
    let summary = match (src.into(), dst.into()) {
        (Source::Table(src), Source::Table(dst)) => {
            let job = Job::plan([src, dst], &options.comparison, context)?;
            write(&job, [src, dst], &output, options, context)
        }
        (Source::Table(src), Source::Link(dst)) => across([&mut Server::new(src), dst]),
        (Source::Link(src), Source::Table(dst)) => across([src, &mut Server::new(dst)]),
        (Source::Link(src), Source::Link(dst)) => across([src, dst]),
        (Source::Digest(digest), Source::Table(table)) => {
            from_digest::write(table, (digest, Side::Src), &output, options, context)
        }
        (Source::Table(table), Source::Digest(digest)) => {
            from_digest::write(table, (digest, Side::Dst), &output, options, context)
        }
        (Source::Digest(digest), _) | (_, Source::Digest(digest)) => Err(Error::Unsupported {
            table: digest.table().to_owned(),
            what: "comparisons of a digest with a link or another digest",
        }),
    }?;
    output.commit()?;
    Ok(summary)
}

/// Writes the rows of `table` as SequenceFiles into a new directory, and gives their number.
///
/// [`ExportedTable`](crate::ExportedTable) reads it as a table, and [`Repair`](crate::Repair) as
/// the puts that fill an empty one. For HBase these are the files of its `Export`.
///
/// # Errors
///
/// Those of [`compare`](crate::compare()), or if `outdir` exists or cannot be written.
pub fn export_table(
    table: &dyn Table,
    outdir: &Location,
    options: &CompareOptions,
    context: &Context,
) -> Result<u64> {
    let output = OutputDir::create(outdir, Existing::Refuse)?;
    let empty = MemoryTable::new(table.name(), []);
    let empty = table.metadata()?.into_iter().fold(empty, MemoryTable::with_metadata);
    let comparison = options.clone().with_first_exit(false);
    let options =
        RepairOptions { comparison, master: Some(Side::Src), prefer: None, is_export: true };
    let job = Job::plan([table, &empty], &options.comparison, context)?;
    let written = write(&job, [table, &empty], &output, &options, context)?;
    output.commit()?;
    Ok(written.ops_for_dst)
}

fn write(
    job: &Job<'_>,
    tables: [&dyn Table; 2],
    output: &OutputDir,
    options: &RepairOptions,
    context: &Context,
) -> Result<RepairSummary> {
    let mut scribe = Scribe::new(job, tables, output, options, context)?;
    let mut conflict_file = LineFile::new(output, CONFLICTS_FILE);
    let counts = scribe.write(job.read()?, |line| conflict_file.write(line))?;
    conflict_file.close()?;
    scribe.finish(counts)
}

impl<'a> Scribe<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        tables: [&dyn Table; 2],
        output: &'a OutputDir,
        options: &'a RepairOptions,
        context: &Context,
    ) -> Result<Self> {
        let metadata = [tables[0].metadata()?, tables[1].metadata()?];
        let layouts = CellLayout::of_both(metadata.each_ref().map(Option::as_ref))?;
        let mut writers = [None, None];
        for side in Side::BOTH.into_iter().filter(|&side| options.master != Some(side)) {
            let table = tables[side as usize].name();
            let subject = Subject::new(side, &table, &options.comparison.key, &job.selection);
            let cells = layouts.map(|layouts| layouts[side as usize].clone());
            let subject = Subject { cells, is_export: options.is_export, ..subject };
            writers[side as usize] = Some(PartWriter::new(output, subject, context)?);
        }
        let layouts = layouts.map(|layouts| layouts.map(CellLayout::clone));
        Ok(Self { job, options, layouts, writers, conflicts: 0 })
    }

    /// Pairs `rows` and gives their counts.
    pub(super) fn write(
        &mut self,
        rows: Unpaired<'_>,
        mut write_conflict: impl FnMut(&[u8]) -> Result<()> + Send,
    ) -> Result<Summary> {
        let Self { job, options, layouts, writers, conflicts } = self;
        let deliver = |entries: &mut Entries| {
            for (writer, records) in writers.iter_mut().zip(&mut entries.operations) {
                match writer {
                    Some(writer) => writer.append(records)?,
                    None => records.clear(),
                }
            }
            *conflicts += entries.conflicts.len() as u64;
            entries.conflicts.drain(..).try_for_each(|line| write_conflict(&line))
        };
        let (selection, RepairOptions { master, prefer, .. }) = (&job.selection, options.clone());
        let layouts = layouts.as_ref().map(|layouts| layouts.each_ref());
        let mender = layouts.map(|layouts| Mender { layouts, selection, master, prefer });
        let prepare = |entries: &mut Entries, found: &Found<'_>| match &mender {
            Some(mender) => entries.add_cells(found, mender),
            None => entries.add_document(found, options, selection),
        };
        job.pair(rows, prepare, deliver)
    }

    /// Writes the manifests, given the counts of all rows.
    pub(super) fn finish(self, counts: Summary) -> Result<RepairSummary> {
        let (comparison, conflicts) = (self.job.conclude(counts)?, self.conflicts);
        let finish = |writer: PartWriter<'_>| writer.finish(!comparison.stopped_early);
        let [for_src, for_dst] = self.writers.map(|writer| writer.map_or(Ok(0), finish));
        Ok(RepairSummary { comparison, ops_for_src: for_src?, ops_for_dst: for_dst?, conflicts })
    }
}

impl Entries {
    fn add_document(
        &mut self,
        found: &Found<'_>,
        options: &RepairOptions,
        selection: &Selection,
    ) -> Result<()> {
        let winner = options.master.or(match found.rows {
            [Some(_), None] => Some(Side::Src),
            [None, _] => Some(Side::Dst),
            [Some(_), Some(_)] => options.prefer,
        });
        let Some(winner) = winner else {
            self.conflicts.push(conflict_line(found));
            return Ok(());
        };
        let [new, old] = [winner, winner.other()].map(|side| found.rows[side as usize]);
        let before = old.map(|(_, projection)| fingerprint(projection));
        let row = new.map(|(stored, projection)| {
            move |json: &mut _| selection.carry(stored, Some(projection), json)
        });
        self.operations[winner.other() as usize].add_with(|keys, values| {
            found.write_key(keys);
            write_value(before, row, values)
        })
    }

    fn add_cells(&mut self, found: &Found<'_>, mender: &Mender<'_>) -> Result<()> {
        let Mending { row, results, has_conflict } =
            mender.mend(found.rows.map(|row| row.map(|(stored, _)| stored.bytes)))?;
        for (records, result) in self.operations.iter_mut().zip(&results) {
            result.iter().for_each(|result| records.add([&row, result]));
        }
        self.conflicts.extend(has_conflict.then(|| conflict_line(found)));
        Ok(())
    }
}

fn conflict_line(found: &Found<'_>) -> Vec<u8> {
    let mut line = br#"{"key":"#.to_vec();
    found.write_key(&mut line);
    line.extend_from_slice(br#","fields":["#);
    for (position, field) in found.fields().iter().enumerate() {
        line.extend((position > 0).then_some(b','));
        render(Value::String(field.to_string().as_bytes()), &mut line);
    }
    for (opening, row) in [r#"],"src":"#, r#","dst":"#].into_iter().zip(found.rows) {
        line.extend_from_slice(opening.as_bytes());
        render(row.map_or(Value::Null, |(_, projection)| projection.value()), &mut line);
    }
    line.extend_from_slice(b"}\n");
    line
}
