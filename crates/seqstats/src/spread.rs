//! A count by tasks on many machines, in two stages.
//!
//! The first reads splits and deals each tally out by counter. The second merges and counts one
//! shard of the counters. Only statistics come back, as the tallies grow with the records.

use hadoop_io::dataset::DataFile;
use howdah_core::{Context, Location};
use howdah_tasks::{Dispatcher, Done, Receipt, Task, share_out};
use serde::{Deserialize, Serialize};

use crate::job::{read_splits, require_records};
use crate::tally::{CounterKey, MAX_COUNTERS, Sources};
use crate::{ComputeOptions, CounterStats, Error, Report, Result, Split, Tally, plan};

/// Each shard's task opens the result of every reader, and counting is quick.
const MOST_SHARDS: usize = 128;

#[derive(Serialize, Deserialize)]
enum Step {
    /// The order is splits, each with the size of its file. It ends with [`Dealt`].
    Read { shards: usize },
    /// The order is a shard. It ends with a [`Counted`] for each counter.
    Count { dealt: Vec<Receipt>, with_states: bool },
}

#[derive(Serialize, Deserialize)]
struct Dealt {
    sources: Sources,
    /// The shards that have records.
    filled: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Counted {
    key: CounterKey,
    stats: CounterStats,
    state: Option<String>,
}

/// As [`compute`](crate::compute), with the work done by tasks that call [`compute_task`].
///
/// ```no_run
/// use seqstats::tasks::{Assignment, Dispatcher, Spark, Task};
/// use seqstats::{ComputeOptions, Context, Locator, compute_on, compute_task};
///
/// let (locator, context) = (Locator::new(), Context::new());
/// if let Some(assignment) = Assignment::of_this_process() {
///     let context = context.with_threads(assignment.threads());
///     println!("{}", compute_task(Task::open(assignment.ticket(), &locator)?, &context)?);
/// } else {
///     let dispatcher = Dispatcher::new(Spark::new("yarn"), &locator.locate("hdfs:///tmp")?)?;
///     let hour = [locator.locate("hdfs:///logs/2026/03/01/10")?];
///     println!("{} missing", compute_on(&dispatcher, &hour, &ComputeOptions::new(), &context)?.missing());
/// }
/// # Ok::<(), seqstats::Error>(())
/// ```
///
/// # Errors
///
/// As there, or if a task fails for good.
pub fn compute_on(
    dispatcher: &Dispatcher<'_>,
    inputs: &[Location],
    options: &ComputeOptions,
    context: &Context,
) -> Result<Report> {
    Ok(count(dispatcher, inputs, options, false, context)?.0)
}

/// Does one task of [`compute_on`], and gives its receipt.
///
/// # Errors
///
/// If the work fails, or the files of the task cannot be read or written.
pub fn compute_task(task: Task<'_>, context: &Context) -> Result<String> {
    match task.plan()? {
        (options, Step::Read { shards }) => read_and_deal(task, shards, &options, context),
        (options, Step::Count { dealt, with_states }) => {
            let (shard, mut tally) = (task.order()?, Tally::new(&options, context));
            for receipt in &dealt {
                context.check_cancelled()?;
                tally.merge(Tally::read_from(task.input(receipt)?.section(shard)?, context)?)?;
            }
            Ok(task.finish(&count_shard(&tally, with_states, context)?)?)
        }
    }
}

/// The report and, if they are asked for, the states that saved statistics have.
pub(crate) fn count(
    dispatcher: &Dispatcher<'_>,
    inputs: &[Location],
    options: &ComputeOptions,
    with_states: bool,
    context: &Context,
) -> Result<(Report, Vec<String>)> {
    let splits = plan(inputs, options, context)?;
    let tasks = dispatcher.tasks_for_bytes(splits.iter().map(Split::size).sum(), context)?;
    let sized = splits.iter().map(|split| Ok((split, split.find_file()?.size)));
    let mut orders = share_out(sized.collect::<Result<_>>()?, tasks, |(split, _)| split.size());
    orders.retain(|splits| !splits.is_empty());

    let step = Step::Read { shards: tasks.min(MOST_SHARDS) };
    let (mut notes, mut dealt, mut shards) = (Tally::new(options, context), Vec::new(), Vec::new());
    for done in dispatcher.run("reading", &(options, step), &orders, context)? {
        let Done { receipt, summary: Dealt { sources, filled } } = done;
        notes.add_sources(sources)?;
        shards.extend(filled);
        dealt.push(receipt);
    }
    shards.sort_unstable();
    shards.dedup();
    notes.refuse_foreign_files()?;
    require_records(!shards.is_empty(), &splits)?;

    let step = Step::Count { dealt, with_states };
    let counted = dispatcher.run::<Vec<Counted>>("counting", &(options, step), &shards, context)?;
    let mut counted: Vec<_> = counted.into_iter().flat_map(|done| done.summary).collect();
    if counted.len() > MAX_COUNTERS {
        return Err(Error::TooManyCounters { limit: MAX_COUNTERS });
    }
    counted.sort_unstable_by(|left, right| left.key.cmp(&right.key));
    let states = counted.iter_mut().filter_map(|counter| counter.state.take()).collect();
    Ok((notes.report_of(counted.into_iter().map(|counter| counter.stats).collect()), states))
}

fn read_and_deal(
    mut task: Task<'_>,
    shards: usize,
    options: &ComputeOptions,
    context: &Context,
) -> Result<String> {
    let mut splits: Vec<Split> = Vec::new();
    for (mut split, size) in task.order::<Vec<(Split, u64)>>()? {
        let same_file = splits.last().filter(|last| last.file() == split.file());
        let known: Option<DataFile> = same_file.and_then(|last| last.found.clone());
        split.found = Some(known.map_or_else(|| task.input_file(split.file(), size), Ok)?);
        splits.push(split);
    }
    let (sources, shards) = read_splits(&splits, options, context)?.into_shards(shards)?;
    let mut filled = Vec::new();
    for (shard, tally) in shards.into_iter().enumerate() {
        filled.extend(tally.counters().next().map(|_| shard));
        tally.write_to(task.output())?;
        task.output().end_section()?;
    }
    Ok(task.finish(&Dealt { sources, filled })?)
}

#[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
fn count_shard(tally: &Tally, with_states: bool, context: &Context) -> Result<Vec<Counted>> {
    let counted = tally.map_counters(context, |analysis, sorter| {
        #[cfg(feature = "parquet")]
        if with_states {
            let state = crate::stored::state_of(&analysis, sorter, context)?;
            return Ok((analysis.stats, Some(state)));
        }
        Ok((analysis.stats, None))
    })?;
    let keyed = tally.counter_keys().into_iter().zip(counted);
    Ok(keyed.map(|(key, (stats, state))| Counted { key, stats, state }).collect())
}
