//! The bridge between a blocking job and async code.

use std::fmt;
use std::sync::Arc;

use fsimage::{CancelToken, Context, Locator, Progress, Unit};
use tokio::sync::watch;
use tokio::task::JoinHandle;

/// A job on Tokio's blocking pool. Dropping it cancels it.
pub(crate) struct Job<T> {
    /// Only the latest position is kept, so a slow listener never holds the job up.
    pub(crate) progress: watch::Receiver<Position>,
    pub(crate) cancel: CancelToken,
    pub(crate) outcome: JoinHandle<T>,
}

#[derive(Default)]
pub(crate) struct Position {
    stage: String,
    done: u64,
    total: Option<u64>,
}

struct Reporter(watch::Sender<Position>);

impl<T: Send + 'static> Job<T> {
    pub(crate) fn start(
        locator: Locator,
        work: impl FnOnce(&Locator, &Context) -> T + Send + 'static,
    ) -> Self {
        let (cancel, (sender, progress)) =
            (CancelToken::new(), watch::channel(Position::default()));
        // The context stops the work, and the locator any wait for HDFS.
        let locator = locator.with_cancel_token(cancel.clone());
        let token = cancel.clone();
        let outcome = tokio::task::spawn_blocking(move || {
            let context = Context::new().with_progress(Arc::new(Reporter(sender)));
            work(&locator, &context.with_cancel_token(token))
        });
        Self { progress, cancel, outcome }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Progress for Reporter {
    fn begin(&self, stage: &str, total: Option<u64>, _unit: Unit) {
        self.0.send_replace(Position { stage: stage.to_owned(), done: 0, total });
    }

    fn advance(&self, amount: u64) {
        self.0.send_modify(|position| position.done += amount);
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.stage.escape_debug(), self.done)?;
        self.total.map_or(Ok(()), |total| write!(formatter, " of {total}"))
    }
}
