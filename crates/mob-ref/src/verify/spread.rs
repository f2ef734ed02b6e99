//! A check by tasks on many machines, in up to three stages for each family.
//!
//! The first scans key ranges and deals the references out by file. The second judges one shard of
//! the files. If any is not fine, the third scans again for the affected rows.

use hbase_io::{FileScanner, KeyRange, Root, Scanner};
use howdah_core::Context;
use howdah_tasks::{Dispatcher, Done, Receipt, Task, shard_of};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::family::{FINDING_ROWS, FamilyCheck, JUDGING, Judged, SCANNING, Scanned, Workers};
use super::{Run, Verification, VerifyOptions, scan_snapshot};
use crate::sent::share_splits;
use crate::tally::Tally;
use crate::{Error, Result, Selection};

/// Each shard's task lists the family's MOB directory, which can hold millions of files.
const MOST_SHARDS: usize = 256;

#[derive(Serialize, Deserialize)]
struct Plan<S> {
    table: String,
    family: String,
    options: VerifyOptions,
    step: Step<S>,
}

#[derive(Serialize, Deserialize)]
enum Step<S> {
    /// The order is splits. It writes a tally for each shard, and ends with [`Scanned`] and the
    /// shards that have files.
    FindFiles { shards: usize },
    /// The order is a shard of what these tasks found. It ends with each file [`Judged`].
    Judge(Vec<Receipt>),
    /// The order is splits. It writes a tally of these suspects, and ends with [`Scanned`].
    FindRows(S),
}

struct Tasks<'a>(&'a Dispatcher<'a>);

/// As [`verify`](crate::verify), with the work done by tasks that call [`verify_task`].
///
/// Of the cells, only the keys of the affected rows come back to this process.
///
/// ```
/// use mob_ref::tasks::{Dispatcher, Rehearsal, Task};
/// use mob_ref::{Context, Location, Locator, Root, Selection, Verdict, VerifyOptions};
/// use mob_ref::{verify_on, verify_task};
///
/// # let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/hbase/root");
/// let (root, locator, context) = (Root::open(&Location::local(directory))?, Locator::new(), Context::new());
/// let executor = Rehearsal::new(2, |ticket| verify_task(Task::open(ticket, &locator)?, &root, &context));
/// let dispatcher = Dispatcher::new(executor, &Location::local(context.temp_dir()))?;
/// let photos = Selection::Table("photos".parse()?);
/// let verification = verify_on(&dispatcher, &root, &photos, &VerifyOptions::new(), &context)?;
/// assert_eq!(verification.count(Verdict::Lost), 1);
/// # Ok::<(), mob_ref::Error>(())
/// ```
///
/// # Errors
///
/// As there, or [`Error::Tasks`] if a task fails for good.
pub fn verify_on(
    dispatcher: &Dispatcher<'_>,
    root: &Root,
    selection: &Selection,
    options: &VerifyOptions,
    context: &Context,
) -> Result<Verification> {
    Run::new(root, options, context).check_all(selection, &Tasks(dispatcher))
}

/// Does one task of [`verify_on`], and gives its receipt. It needs the same root.
///
/// # Errors
///
/// If the work fails, or the files of the task cannot be read or written.
pub fn verify_task(mut task: Task<'_>, root: &Root, context: &Context) -> Result<String> {
    let Plan::<Vec<Judged>> { table, family, options, step } = task.plan()?;
    let scanner = match &options.snapshot {
        Some(name) => scan_snapshot(root, name, None)?,
        None => FileScanner::table(root, &table.parse()?)?,
    };
    let run = Run::new(root, &options, context);
    let check = FamilyCheck::new(&run, &scanner, scanner.schema().family(&family)?);
    Ok(match step {
        Step::FindFiles { shards } => {
            let (scanned, tally) = check.find_files(&task.order::<Vec<KeyRange>>()?)?;
            let mut dealt = Vec::from_fn(shards, |_| Tally::join(Vec::new()));
            for file in tally.files {
                dealt[shard_of([&*file.file], shards)].files.push(file);
            }
            let filled = Vec::from_iter((0..shards).filter(|&at| !dealt[at].files.is_empty()));
            dealt.into_iter().try_for_each(|tally| tally.send(task.output()))?;
            task.finish(&(scanned, filled))?
        }
        Step::Judge(found) => {
            let shard = task.order()?;
            let tallies = found.iter().map(|receipt| {
                Tally::receive(task.input(receipt)?.section(shard)?, &run.spiller, context)
            });
            let files = Tally::join(tallies.collect::<Result<_>>()?).files;
            task.finish(&check.judge(files)?)?
        }
        Step::FindRows(suspects) => {
            let (scanned, tally) = check.find_rows(&task.order::<Vec<KeyRange>>()?, &suspects)?;
            tally.send(task.output())?;
            task.finish(&scanned)?
        }
    })
}

impl Workers for Tasks<'_> {
    fn survey(&self, check: &FamilyCheck<'_>) -> Result<(Scanned, Vec<Judged>)> {
        let context = check.run.context;
        let planning = self.0.planning_context(context).map_err(Error::of_tasks)?;
        let splits = check.scanner.plan(&check.scan, &planning)?;
        let orders = share_splits(&splits, self.0, context).map_err(Error::of_tasks)?;
        let step =
            Step::FindFiles { shards: orders.len().max(planning.threads()).min(MOST_SHARDS) };

        let (mut scanned, mut found, mut shards) = (Scanned::default(), Vec::new(), Vec::new());
        for done in self.run::<(Scanned, Vec<usize>)>(check, step, &orders)? {
            let (part, filled) = done.summary;
            scanned.append(part);
            found.extend((!filled.is_empty()).then_some(done.receipt));
            shards.extend(filled);
        }
        shards.sort_unstable();
        shards.dedup();
        let judged = self.run::<Vec<Judged>>(check, Step::Judge(found), &shards)?;
        Ok((scanned, judged.into_iter().flat_map(|done| done.summary).collect()))
    }

    fn find_rows(
        &self,
        check: &FamilyCheck<'_>,
        splits: &[KeyRange],
        suspects: &[Judged],
    ) -> Result<(Scanned, Tally<()>)> {
        let Run { spiller, context, .. } = check.run;
        let orders = share_splits(splits, self.0, context).map_err(Error::of_tasks)?;
        let done = self.run::<Scanned>(check, Step::FindRows(suspects), &orders)?;
        let tallies = context.map(&done, |done| {
            Tally::receive(self.0.partial(&done.receipt)?.section(0)?, spiller, context)
        });
        let mut scanned = Scanned::default();
        done.into_iter().for_each(|done| scanned.append(done.summary));
        Ok((scanned, Tally::join(tallies.map_err(Error::of_tasks)?)))
    }
}

impl Tasks<'_> {
    fn run<S: DeserializeOwned + Send>(
        &self,
        check: &FamilyCheck<'_>,
        step: Step<&[Judged]>,
        orders: &[impl Serialize],
    ) -> Result<Vec<Done<S>>> {
        let stage = check.stage(match step {
            Step::FindFiles { .. } => SCANNING,
            Step::Judge(_) => JUDGING,
            Step::FindRows(_) => FINDING_ROWS,
        });
        let (table, family) = (check.scanner.schema().name.to_string(), check.family.name.clone());
        let plan = Plan { table, family, options: check.run.options.clone(), step };
        self.0.run(&stage, &plan, orders, check.run.context).map_err(Error::of_tasks)
    }
}

impl Scanned {
    fn append(&mut self, later: Self) {
        self.with_references.extend(later.with_references);
        self.failures.extend(later.failures);
    }
}
