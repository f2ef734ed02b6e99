//! The side of a job that plans and merges.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use howdah_core::{Context, Error, Location, Result, Unit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::executor::failure;
use crate::task::{Ticket, files_of};
use crate::{Executor, Partial, PartialWriter};

/// A task should take a few seconds at least, as starting one costs about a tenth of a second.
const TASK_SIZE: u64 = 256 << 20;

/// Runs the stages of jobs on an [`Executor`]. Dropping it drops that, and then removes its work
/// directory.
pub struct Dispatcher<'a> {
    executor: Box<dyn Executor + 'a>,
    directory: WorkDirectory,
    stages: AtomicUsize,
}

/// The attempt at a task that counts.
#[derive(Clone, Debug)]
pub struct Done<S> {
    /// Names what it wrote.
    pub receipt: Receipt,
    /// What it gave to [`Task::finish`](crate::Task::finish).
    pub summary: S,
}

/// Names what one attempt wrote. Put it in the plan of a later stage, for that to read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt(pub(crate) String);

struct WorkDirectory(Location);

impl<'a> Dispatcher<'a> {
    /// The most tasks that a stage should have. Each task of one stage may open the result of each
    /// of the last, so the requests to a NameNode grow with the square of this.
    pub const MOST_TASKS: usize = 2048;

    /// Makes a hidden directory in `parent` that only its owner can enter. Every task must find it
    /// under the same name, through a [`Locator`](hadoop_io::Locator).
    pub fn new(executor: impl Executor + 'a, parent: &Location) -> Result<Self> {
        let (storage, failed) = (parent.storage(), |cause| Error::io("work in", parent, cause));
        if parent.status_if_exists()?.is_none() {
            storage.create_dir_all(parent.path(), None).map_err(failed)?;
        }
        let parent = parent.with_path(storage.resolve_links(parent.path()).map_err(failed)?);
        let directory = parent.join(format!(".howdah-{:016x}.tmp", fastrand::u64(..)));
        storage.create_dir_all(directory.path(), Some(0o700)).map_err(failed)?;
        let directory = WorkDirectory(directory);
        Ok(Self { executor: Box::new(executor), directory, stages: AtomicUsize::new(0) })
    }

    /// Into how many tasks to divide so many bytes of input.
    pub fn tasks_for_bytes(&self, bytes: u64, context: &Context) -> Result<usize> {
        let wanted = bytes.div_ceil(TASK_SIZE).clamp(1, Self::MOST_TASKS as u64) as usize;
        Ok(wanted.next_multiple_of(self.slots(context)?).min(Self::MOST_TASKS))
    }

    /// Into how many tasks to divide so many pieces of unknown size, such as HBase's regions.
    pub fn tasks_for_pieces(&self, pieces: usize, context: &Context) -> Result<usize> {
        // A cluster that grows with the demand starts with few slots.
        Ok(pieces.min(4 * self.slots(context)?.max(64)).clamp(1, Self::MOST_TASKS))
    }

    /// A context in which a plan that suits the number of threads suits the executor's slots.
    pub fn planning_context(&self, context: &Context) -> Result<Context> {
        // The planner may really start that many threads.
        Ok(context.clone().with_threads(self.slots(context)?.min(256)))
    }

    /// Runs a task for each of `orders`, all with the same `plan`, and gives them in that order.
    pub fn run<S: DeserializeOwned + Send>(
        &self,
        stage: &str,
        plan: &impl Serialize,
        orders: &[impl Serialize],
        context: &Context,
    ) -> Result<Vec<Done<S>>> {
        if orders.is_empty() {
            return Ok(Vec::new());
        }
        let number = self.stages.fetch_add(1, Ordering::Relaxed);
        let ticket = |task| Ticket::new(&self.directory.0, number, task);
        let mut file = PartialWriter::create(self.directory.0.join(ticket(0).orders_name()))?;
        file.write_value(plan)?;
        for order in orders {
            file.end_section()?;
            file.write_value(order)?;
        }
        file.end_section()?;
        file.close()?;

        context.begin(stage, Some(orders.len() as u64), Unit::Items);
        let tickets: Vec<_> = (0..orders.len()).map(|task| ticket(task).to_string()).collect();
        let receipts = self.executor.run(stage, &tickets, context)?;
        if receipts.len() != tickets.len() {
            let reason = format!("{} tasks gave {} receipts", tickets.len(), receipts.len());
            return Err(failure(stage, reason));
        }
        context.map(receipts.into_iter().enumerate(), |(task, receipt)| {
            if !ticket(task).is_answered_by(&receipt) {
                return Err(failure(stage, format!("task {task} gave {receipt:?} as its receipt")));
            }
            let receipt = Receipt(receipt);
            Ok(Done { summary: self.partial(&receipt)?.last_section()?.read_value()?, receipt })
        })
    }

    /// Opens what a task wrote to its [`output`](crate::Task::output).
    pub fn partial(&self, receipt: &Receipt) -> Result<Partial> {
        Partial::open(&self.directory.0.join(&receipt.0))
    }

    /// Where a task's [`files`](crate::Task::files) are.
    pub fn files(&self, receipt: &Receipt) -> Location {
        files_of(&self.directory.0, receipt)
    }

    fn slots(&self, context: &Context) -> Result<usize> {
        Ok(self.executor.slots(context)?.clamp(1, Self::MOST_TASKS))
    }
}

impl fmt::Debug for Dispatcher<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Dispatcher").field(&self.directory.0).finish()
    }
}

impl Drop for WorkDirectory {
    fn drop(&mut self) {
        if let Err(cause) = self.0.storage().remove_all(self.0.path()) {
            log::warn!("{}", Error::io("remove", &self.0, cause));
        }
    }
}
