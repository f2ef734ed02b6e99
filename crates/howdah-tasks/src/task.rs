//! The side of a job that works.

use std::fmt;

use hadoop_io::Locator;
use hadoop_io::dataset::DataFile;
use howdah_core::{Error, Existing, Location, OutputDir, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Partial, PartialWriter, Receipt};

/// Plans and summaries take whatever form suits a release, so all parts of a job must be of one.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// One attempt at a task.
#[derive(Debug)]
pub struct Task<'a> {
    locator: &'a Locator,
    directory: Location,
    orders: Partial,
    number: usize,
    receipt: Receipt,
    output: PartialWriter,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ticket {
    release: String,
    directory: String,
    stage: usize,
    task: usize,
}

impl<'a> Task<'a> {
    /// Starts a new attempt at the task of a ticket that an [`Executor`](crate::Executor) was given.
    pub fn open(ticket: &str, locator: &'a Locator) -> Result<Self> {
        let refuse = |reason| Error::bad_input("the task's ticket", reason);
        let ticket: Ticket = serde_json::from_str(ticket).map_err(|it| refuse(it.to_string()))?;
        if ticket.release != RELEASE {
            return Err(refuse(format!("it is of release {}, not {RELEASE}", ticket.release)));
        }
        let directory = locator.locate(&ticket.directory)?;
        let orders = match Partial::open(&directory.join(ticket.orders_name())) {
            Err(error) if error.is_not_found() => {
                let reason = "a task does not find it; work in a directory that all machines reach";
                return Err(Error::bad_input(directory, reason));
            }
            other => other?,
        };
        let receipt = Receipt(format!("{}{:016x}", ticket.receipt_prefix(), fastrand::u64(..)));
        let output = PartialWriter::create(directory.join(&receipt.0))?;
        Ok(Self { locator, directory, orders, number: ticket.task, receipt, output })
    }

    /// What all tasks of the stage were given.
    pub fn plan<P: DeserializeOwned>(&self) -> Result<P> {
        self.orders.section(0)?.read_value()
    }

    /// What this task was given.
    pub fn order<O: DeserializeOwned>(&self) -> Result<O> {
        self.orders.section(self.number.saturating_add(1))?.read_value()
    }

    /// Finds an input file of the job, and checks that it has the `size` that the plan went by. A
    /// local path may lead to quite another file on this machine.
    pub fn input_file(&self, path_or_uri: &str, size: u64) -> Result<DataFile> {
        let file = DataFile::inspect(self.locator.locate(path_or_uri)?)?;
        if file.size == size {
            return Ok(file);
        }
        let reason = format!("a task finds {} bytes in it, where the plan found {size}", file.size);
        Err(Error::bad_input(path_or_uri, reason))
    }

    /// Opens what a task of an earlier stage wrote.
    pub fn input(&self, receipt: &Receipt) -> Result<Partial> {
        Partial::open(&self.directory.join(&receipt.0))
    }

    /// Takes the bulk of its result. End each section that is written.
    pub fn output(&mut self) -> &mut PartialWriter {
        &mut self.output
    }

    /// Starts a directory for files that are to become part of the job's own output. Commit it.
    pub fn files(&self) -> Result<OutputDir> {
        // An attempt that outlives its job must not make the work directory anew.
        self.directory.status()?;
        OutputDir::create(&files_of(&self.directory, &self.receipt), Existing::Refuse)
    }

    /// Ends it with a small `summary` for the dispatcher, and gives the receipt for the executor.
    pub fn finish(mut self, summary: &impl Serialize) -> Result<String> {
        self.output.write_value(summary)?;
        self.output.end_section()?;
        self.output.close()?;
        Ok(self.receipt.0)
    }
}

pub(crate) fn files_of(directory: &Location, receipt: &Receipt) -> Location {
    directory.join(format!("{}.files", receipt.0))
}

impl Ticket {
    pub(crate) fn new(directory: &Location, stage: usize, task: usize) -> Self {
        Self { release: RELEASE.to_owned(), directory: directory.to_string(), stage, task }
    }

    pub(crate) fn orders_name(&self) -> String {
        format!("{}-orders", self.stage)
    }

    pub(crate) fn is_answered_by(&self, receipt: &str) -> bool {
        let attempt = receipt.strip_prefix(&self.receipt_prefix());
        attempt.is_some_and(|attempt| u64::from_str_radix(attempt, 16).is_ok())
    }

    fn receipt_prefix(&self) -> String {
        format!("{}-{}-", self.stage, self.task)
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
