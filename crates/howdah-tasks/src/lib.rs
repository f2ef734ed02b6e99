//! Runs a job's plan -> work -> merge on many machines.
//!
//! A [`Dispatcher`] runs a job in stages. It writes a stage's orders to a work directory that all
//! machines reach, and gives an [`Executor`] a *ticket* for each task. On some machine the ticket
//! opens a [`Task`], which writes a [`Partial`] result under a name of its own and ends with a
//! *receipt* that names it. Only the receipts that the executor hands back are ever read, so a task
//! may run any number of times and still counts once.
//!
//! [`Spark`] is the executor for Apache Spark, and [`Rehearsal`] one for tests. Tickets and receipts
//! are short lines of text, so any other scheduler takes only a small executor of its own.
//!
//! ```
//! use hadoop_io::Locator;
//! use howdah_core::{Context, Location};
//! use howdah_tasks::{Dispatcher, Done, Rehearsal, Task};
//!
//! let (folder, locator, context) = (tempfile::tempdir()?, Locator::new(), Context::new());
//! let executor = Rehearsal::new(4, |ticket| {
//!     let task = Task::open(ticket, &locator)?;
//!     let (power, number): (u32, u64) = (task.plan()?, task.order()?);
//!     task.finish(&number.pow(power))
//! });
//! let dispatcher = Dispatcher::new(executor, &Location::local(folder.path()))?;
//! let squares: Vec<Done<u64>> = dispatcher.run("squaring", &2, &[1, 2, 3, 4], &context)?;
//! assert_eq!(squares.iter().map(|done| done.summary).sum::<u64>(), 30);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dispatcher;
mod executor;
mod partial;
mod share;
mod spark;
mod task;

pub use dispatcher::{Dispatcher, Done, Receipt};
pub use executor::{Executor, Rehearsal};
pub use partial::{Partial, PartialWriter, Section};
pub use share::{shard_of, share_out};
pub use spark::{Assignment, Spark};
pub use task::Task;
