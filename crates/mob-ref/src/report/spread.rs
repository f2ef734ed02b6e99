//! A report by tasks on many machines, each of which scans some key ranges.

use hbase_io::{KeyRange, Root, Scanner};
use howdah_core::Context;
use howdah_tasks::{Dispatcher, Task};

use crate::sent::share_splits;
use crate::tally::Tally;
use crate::{Report, ReportJob, ReportOptions, Result};

/// As [`report`](crate::report), with the scans done by tasks that call [`report_task`].
///
/// Of the cells, only the keys of the rows that the report lists come back to this process.
///
/// ```
/// use mob_ref::tasks::{Dispatcher, Rehearsal, Task};
/// use mob_ref::{Context, FileScanner, Location, Locator, ReportOptions, Root, report_on, report_task};
///
/// # let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/hbase/root");
/// let (root, locator, context) = (Root::open(&Location::local(directory))?, Locator::new(), Context::new());
/// let scanner = FileScanner::table(&root, &"photos".parse()?)?;
/// let executor = Rehearsal::new(2, |ticket| report_task(Task::open(ticket, &locator)?, &root, &scanner, &context));
/// let dispatcher = Dispatcher::new(executor, &Location::local(context.temp_dir()))?;
/// let report = report_on(&dispatcher, &root, &scanner, &ReportOptions::new("m"), &context)?;
/// assert_eq!(report.problems().count(), 1);
/// # Ok::<(), mob_ref::Error>(())
/// ```
///
/// # Errors
///
/// As there, or if a task fails for good.
pub fn report_on(
    dispatcher: &Dispatcher<'_>,
    root: &Root,
    scanner: &dyn Scanner,
    options: &ReportOptions,
    context: &Context,
) -> Result<Report> {
    let job = ReportJob::new(root, scanner, options, context)?;
    let splits = scanner.plan(&job.scan, &dispatcher.planning_context(context)?)?;
    let orders = share_splits(&splits, dispatcher, context)?;
    let done = dispatcher.run::<()>("scanning key ranges", options, &orders, context)?;
    let tallies = context.map(done, |done| {
        Tally::receive(dispatcher.partial(&done.receipt)?.section(0)?, &job.spiller, context)
    })?;
    Ok(Report::new(Tally::join(tallies)))
}

/// Does one task of [`report_on`], and gives its receipt. It needs the same root and table.
///
/// # Errors
///
/// If the work fails, or the files of the task cannot be read or written.
pub fn report_task(
    mut task: Task<'_>,
    root: &Root,
    scanner: &dyn Scanner,
    context: &Context,
) -> Result<String> {
    let job = ReportJob::new(root, scanner, &task.plan()?, context)?;
    let mut tallies = job.scan_all(&task.order::<Vec<KeyRange>>()?)?;
    job.settle(&mut tallies)?;
    Tally::join(tallies).send(task.output())?;
    Ok(task.finish(&())?)
}
