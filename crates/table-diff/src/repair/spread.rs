//! A repair written by tasks on many machines.
//!
//! Two HBase tables are cut at the same keys, and each task compares its ranges from start to end.
//! Other tables take the two stages of a local run as two stages of tasks, with the hash partitions
//! between them. Either way the tasks write the parts, and the merge only renames and lists them.

use foldhash::HashMap;
use histo::ExactHistogram;
use howdah_core::{Context, Existing, Location, OutputDir};
use howdah_tasks::{Dispatcher, Done, Receipt, Task, share_out};
use serde::{Deserialize, Serialize};

use super::lines::LineFile;
use super::manifest::Part;
use super::write::Scribe;
use super::{CONFLICTS_FILE, RepairOptions, RepairSummary};
use crate::compare::{Job, Unpaired, deal};
use crate::table::{Encoding, Outline, Portion, Share};
use crate::{Error, FieldPath, KeyRange, Result, Side, Split, Summary, Table};

#[derive(Serialize, Deserialize)]
struct Plan {
    tables: [Outline; 2],
    options: RepairOptions,
    step: Step,
}

#[derive(Serialize, Deserialize)]
enum Step {
    /// Read and pair. It ends with [`Paired`].
    Compare,
    /// Read into shards. It ends with [`Sent`].
    Send { shards: usize },
    /// Pair one shard of what was sent, each with the positions of its encodings. It ends with
    /// [`Paired`].
    Pair { shards: usize, encodings: Vec<Encoding>, sent: Vec<(Receipt, Vec<usize>)> },
    /// Make one file of the conflicts that these tasks found.
    ListConflicts(Vec<Receipt>),
}

#[derive(Default, Serialize, Deserialize)]
struct Order {
    shares: [Share; 2],
    shard: usize,
}

#[derive(Serialize, Deserialize)]
struct Sent {
    encodings: Vec<Encoding>,
    seen_fields: Vec<bool>,
}

#[derive(Serialize, Deserialize)]
struct Paired {
    counts: Counts,
    seen_fields: Vec<bool>,
    parts: [Vec<Part>; 2],
    conflicts: u64,
}

/// The counts of a [`Summary`].
#[derive(Serialize, Deserialize)]
struct Counts {
    rows: [u64; 5],
    differences_by_field: Vec<(Vec<String>, u64)>,
    fields_per_changed_row: ExactHistogram,
}

struct Stages<'a> {
    dispatcher: &'a Dispatcher<'a>,
    job: &'a Job<'a>,
    tables: [&'a dyn Table; 2],
    options: &'a RepairOptions,
    context: &'a Context,
}

/// As [`write_repair`](crate::write_repair), with the work done by tasks that call [`repair_task`].
///
/// The counts, operations and conflicts are the same, but the operations come in more files. If
/// `outdir` is in other storage than the dispatcher's directory, they are copied through this
/// process. It cannot stop at the first difference.
///
/// ```
/// use table_diff::tasks::{Dispatcher, Rehearsal, Task};
/// use table_diff::{Context, Location, Locator, MemoryTable, RepairOptions, Side, Table};
/// use table_diff::{repair_task, write_repair_on};
///
/// let open = |side: Side| -> table_diff::Result<Box<dyn Table>> {
///     let row = format!(r#"{{"_id": 1, "side": "{side}"}}"#);
///     Ok(Box::new(MemoryTable::from_json(side.to_string(), [row])?))
/// };
/// let (folder, locator, context) = (tempfile::tempdir()?, Locator::new(), Context::new());
/// let executor = Rehearsal::new(2, |ticket| repair_task(Task::open(ticket, &locator)?, open, &context));
/// let dispatcher = Dispatcher::new(executor, &Location::local(folder.path()))?;
///
/// let (src, dst, outdir) = (open(Side::Src)?, open(Side::Dst)?, Location::local(folder.path()).join("out"));
/// let found = write_repair_on(&dispatcher, &*src, &*dst, &outdir, &RepairOptions::new(), &context)?;
/// assert_eq!(found.conflicts, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As there, or if a task fails for good.
pub fn write_repair_on(
    dispatcher: &Dispatcher<'_>,
    src: &dyn Table,
    dst: &dyn Table,
    outdir: &Location,
    options: &RepairOptions,
    context: &Context,
) -> Result<RepairSummary> {
    if options.comparison.first_exit {
        let what = "on many machines, comparisons that stop at the first difference";
        return Err(Error::Unsupported { table: src.name(), what });
    }
    let (output, tables) = (OutputDir::create(outdir, Existing::Refuse)?, [src, dst]);
    let job = Job::plan(tables, &options.comparison, context)?;
    let mut scribe = Scribe::new(&job, tables, &output, options, context)?;
    let stages = Stages { dispatcher, job: &job, tables, options, context };

    let (mut counts, mut in_conflict) = (Summary::default(), Vec::new());
    for Done { receipt, summary: paired } in stages.compare()? {
        counts += &paired.counts.into_summary();
        job.note_fields(&paired.seen_fields);
        for (writer, parts) in scribe.writers.iter_mut().zip(paired.parts) {
            let Some(writer) = writer else { continue };
            for part in parts {
                context.check_cancelled()?;
                writer.adopt(&dispatcher.files(&receipt), part)?;
            }
        }
        scribe.conflicts += paired.conflicts;
        in_conflict.extend((paired.conflicts > 0).then_some(receipt));
    }
    if !in_conflict.is_empty() {
        let step = Step::ListConflicts(in_conflict);
        for listed in stages.run::<()>("listing the conflicts", step, &[Order::default()])? {
            let list = dispatcher.files(&listed.receipt).join(CONFLICTS_FILE);
            output.adopt_file(CONFLICTS_FILE, &list)?;
        }
    }
    let summary = scribe.finish(counts)?;
    output.commit()?;
    Ok(summary)
}

/// Does one task of [`write_repair_on`], and gives its receipt.
///
/// `open` must give the same tables as the dispatcher has. It is not called for tables in files, of
/// which a task opens just its own.
///
/// # Errors
///
/// If the work fails, or the files of the task cannot be read or written.
pub fn repair_task(
    mut task: Task<'_>,
    open: impl Fn(Side) -> Result<Box<dyn Table>>,
    context: &Context,
) -> Result<String> {
    let Plan { tables: [src, dst], options, step } = task.plan()?;
    let Order { shares: [src_share, dst_share], shard } = task.order()?;
    let src = Portion::open(src, src_share, || open(Side::Src), &task)?;
    let dst = Portion::open(dst, dst_share, || open(Side::Dst), &task)?;
    let tables: [&dyn Table; 2] = [&src, &dst];
    let job = Job::plan(tables, &options.comparison, context)?;
    let rows = match step {
        Step::Compare => job.read()?,
        Step::Send { shards } => {
            let encodings = job.send(shards, task.output())?;
            return Ok(task.finish(&Sent { encodings, seen_fields: job.seen_fields() })?);
        }
        Step::Pair { shards, encodings, sent } => {
            let section = |receipt| task.input(receipt)?.section(shard);
            let sections =
                sent.iter().map(|(receipt, numbers)| Ok((section(receipt)?, &**numbers)));
            job.receive(shards, &encodings, sections)?
        }
        Step::ListConflicts(found) => return list_conflicts(task, &found, context),
    };
    pair(task, &job, rows, tables, &options, context)
}

impl Stages<'_> {
    fn compare(&self) -> Result<Vec<Done<Paired>>> {
        let Self { dispatcher, tables: [src, dst], context, .. } = *self;
        let planning = dispatcher.planning_context(context)?;
        let splits = [src.plan(&planning)?, dst.plan(&planning)?];
        if let Some(ranges) = common_ranges(&splits) {
            let count = dispatcher.tasks_for_pieces(ranges.len(), context)?;
            let runs = share_out(ranges, count, |_| 1);
            let orders: Vec<_> =
                runs.into_iter().map(|run| self.order([run.clone(), run])).collect();
            return self.run("comparing key ranges", Step::Compare, &orders);
        }

        let size = splits.iter().flatten().map(|split| split.size).fold(0, u64::saturating_add);
        let shards = dispatcher.tasks_for_bytes(size, context)?;
        let lanes = shards.min(splits[0].len().max(splits[1].len()));
        let orders: Vec<_> = deal(splits, lanes).into_iter().map(|lane| self.order(lane)).collect();
        let (mut encodings, mut positions, mut sent) = (Vec::new(), HashMap::default(), Vec::new());
        for done in self.run::<Sent>("reading both tables", Step::Send { shards }, &orders)? {
            self.job.note_fields(&done.summary.seen_fields);
            let position = |encoding| {
                *positions.entry(encoding).or_insert_with_key(|new: &Encoding| {
                    encodings.push(new.clone());
                    encodings.len() - 1
                })
            };
            sent.push((done.receipt, done.summary.encodings.into_iter().map(position).collect()));
        }
        let orders: Vec<_> = (0..shards).map(|shard| Order { shard, ..Order::default() }).collect();
        self.run("pairing rows", Step::Pair { shards, encodings, sent }, &orders)
    }

    fn order(&self, [src, dst]: [Vec<Split>; 2]) -> Order {
        Order { shares: [Share::of(self.tables[0], src), Share::of(self.tables[1], dst)], shard: 0 }
    }

    fn run<S>(&self, stage: &str, step: Step, orders: &[Order]) -> Result<Vec<Done<S>>>
    where
        S: serde::de::DeserializeOwned + Send,
    {
        let tables = [Outline::of(self.tables[0])?, Outline::of(self.tables[1])?];
        let plan = Plan { tables, options: self.options.clone(), step };
        Ok(self.dispatcher.run(stage, &plan, orders, self.context)?)
    }
}

/// If both tables are read by key ranges, those that end wherever one of either does.
fn common_ranges(splits: &[Vec<Split>; 2]) -> Option<Vec<Split>> {
    let [src, dst] = splits
        .each_ref()
        .map(|splits| splits.iter().map(|split| split.keys.as_ref()).collect::<Option<Vec<_>>>());
    let (src, dst) = (src?, dst.filter(|ranges| !ranges.is_empty())?);
    let all = KeyRange::new(&*src.first()?.start, &*src.last()?.end);
    let mut starts: Vec<_> = src.iter().chain(&dst).map(|range| &*range.start).collect();
    starts.sort_unstable();
    Some(all.cut_at(starts).into_iter().map(Split::of_keys).collect())
}

/// Writes the operations as files of the task, and the conflicts as its first section.
fn pair(
    mut task: Task<'_>,
    job: &Job<'_>,
    rows: Unpaired<'_>,
    tables: [&dyn Table; 2],
    options: &RepairOptions,
    context: &Context,
) -> Result<String> {
    let (files, lines) = (task.files()?, task.output());
    let mut scribe = Scribe::new(job, tables, &files, options, context)?;
    let counts = Counts::of(scribe.write(rows, |line| Ok(lines.write_block(line)?))?);
    lines.end_section()?;
    let conflicts = scribe.conflicts;
    let [src, dst] =
        scribe.writers.map(|writer| writer.map_or(Ok(Vec::new()), |it| it.into_parts()));
    let paired = Paired { counts, seen_fields: job.seen_fields(), parts: [src?, dst?], conflicts };
    files.commit()?;
    Ok(task.finish(&paired)?)
}

fn list_conflicts(task: Task<'_>, found: &[Receipt], context: &Context) -> Result<String> {
    let (files, mut line) = (task.files()?, Vec::new());
    let mut list = LineFile::new(&files, CONFLICTS_FILE);
    for receipt in found {
        let mut lines = task.input(receipt)?.section(0)?;
        while !lines.is_at_end() {
            context.check_cancelled()?;
            lines.read_block(&mut line)?;
            list.write(&line)?;
        }
    }
    list.close()?;
    files.commit()?;
    Ok(task.finish(&())?)
}

impl Counts {
    fn of(summary: Summary) -> Self {
        let Summary { equal, changed, only_in_src, only_in_dst, not_compared, .. } = summary;
        let by_field = summary.differences_by_field.iter();
        Self {
            rows: [equal, changed, only_in_src, only_in_dst, not_compared],
            differences_by_field: by_field
                .map(|(path, rows)| (path.names().into(), rows))
                .collect(),
            fields_per_changed_row: summary.fields_per_changed_row,
        }
    }

    fn into_summary(self) -> Summary {
        let [equal, changed, only_in_src, only_in_dst, not_compared] = self.rows;
        let mut summary = Summary {
            equal,
            changed,
            only_in_src,
            only_in_dst,
            not_compared,
            ..Summary::default()
        };
        summary.fields_per_changed_row = self.fields_per_changed_row;
        for (names, rows) in self.differences_by_field {
            summary.differences_by_field.record_many(FieldPath::new(names), rows);
        }
        summary
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_ranges_are_cut_at_the_keys_of_both_tables() {
        let splits = |keys: &[&str]| {
            let ranges = KeyRange::new("b", "y").cut_at(keys.iter().map(|key| key.as_bytes()));
            Vec::from_iter(ranges.into_iter().map(Split::of_keys))
        };
        let common = common_ranges(&[splits(&["f", "m"]), splits(&["c", "m", "t"])]);
        assert_eq!(common, Some(splits(&["c", "f", "m", "t"])));
        assert_eq!(common_ranges(&[splits(&[]), vec![Split::new(0, 0..1, 1)]]), None);
        assert_eq!(common_ranges(&[splits(&[]), Vec::new()]), None);
    }
}
