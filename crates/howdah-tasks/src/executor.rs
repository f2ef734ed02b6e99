use std::fmt::{self, Display};
use std::io;
use std::sync::Mutex;

use howdah_core::{Context, Error, Result, lock};

/// Something that runs tasks, such as a cluster's scheduler.
pub trait Executor: Send + Sync {
    /// About how many tasks can run at once.
    fn slots(&self, context: &Context) -> Result<usize>;

    /// Runs a [`Task`](crate::Task) for each ticket, and gives their receipts in the same order.
    ///
    /// A task may be run again, also while an earlier attempt is still running, and the receipt of
    /// any attempt that ended well will do. Report each task to [`Context::advance`], and stop when
    /// that fails.
    fn run(&self, stage: &str, tickets: &[String], context: &Context) -> Result<Vec<String>>;
}

/// An [`Executor`] for tests. It runs the tasks in this process, and as unkindly as a cluster may:
/// in any order, and some of them several times.
pub struct Rehearsal<F> {
    slots: usize,
    perform: F,
    random: Mutex<fastrand::Rng>,
}

impl<E: Display, F: Fn(&str) -> Result<String, E> + Send + Sync> Rehearsal<F> {
    /// Claims to have so many `slots`, and has `perform` turn each ticket into a receipt.
    pub fn new(slots: usize, perform: F) -> Self {
        Self { slots, perform, random: Mutex::new(fastrand::Rng::with_seed(0)) }
    }

    /// Picks the order and the repeats by this seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { random: Mutex::new(fastrand::Rng::with_seed(seed)), ..self }
    }
}

impl<E: Display, F: Fn(&str) -> Result<String, E> + Send + Sync> Executor for Rehearsal<F> {
    fn slots(&self, _: &Context) -> Result<usize> {
        Ok(self.slots)
    }

    fn run(&self, stage: &str, tickets: &[String], context: &Context) -> Result<Vec<String>> {
        let mut random = lock(&self.random).fork();
        let repeats = (0..tickets.len().div_ceil(2)).map(|_| random.usize(..tickets.len()));
        let mut attempts: Vec<_> = (0..tickets.len()).chain(repeats).collect();
        random.shuffle(&mut attempts);
        let mut receipts = vec![String::new(); tickets.len()];
        for task in attempts {
            let receipt = (self.perform)(&tickets[task]).map_err(|why| failure(stage, why))?;
            let is_first = receipts[task].is_empty();
            if is_first || random.bool() {
                receipts[task] = receipt;
            }
            context.advance(is_first.into())?;
        }
        Ok(receipts)
    }
}

impl<F> fmt::Debug for Rehearsal<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Rehearsal").field("slots", &self.slots).finish_non_exhaustive()
    }
}

pub(crate) fn failure(stage: impl Display, reason: impl Display) -> Error {
    Error::io("finish", stage, io::Error::other(reason.to_string()))
}
