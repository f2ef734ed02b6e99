use std::fmt;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{Error, Result};

/// How often a pause looks whether the job was cancelled.
const PAUSE_STEP: Duration = Duration::from_millis(10);

/// The resources that a job may use, and how the caller watches and stops it.
///
/// ```
/// use howdah_core::{CancelToken, Context};
///
/// let cancel = CancelToken::new();
/// let context = Context::new().with_threads(4).with_cancel_token(cancel.clone());
/// assert!(context.check_cancelled().is_ok());
/// cancel.cancel();
/// assert!(context.check_cancelled().is_err());
/// ```
#[derive(Clone)]
pub struct Context {
    threads: usize,
    memory: u64,
    temp_dir: PathBuf,
    progress: Option<Arc<dyn Progress>>,
    cancel: CancelToken,
}

/// Hears how far a job has come. Calls arrive from any of the job's threads.
pub trait Progress: Send + Sync {
    /// A new stage begins, of `total` units if that is known.
    fn begin(&self, stage: &str, total: Option<u64>, unit: Unit);

    /// `amount` more units of the current stage are done.
    fn advance(&self, amount: u64);
}

/// What a stage of a job counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// Bytes of input.
    Bytes,
    /// Rows, files or whatever else the stage's name says.
    Items,
}

/// Stops a job from another thread. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl Context {
    /// The default for [`with_memory`](Self::with_memory): 1 GiB.
    pub const DEFAULT_MEMORY: u64 = 1 << 30;

    /// All cores, the default memory, the system's temporary directory and no progress reports.
    pub fn new() -> Self {
        Self {
            threads: std::thread::available_parallelism().map_or(1, NonZero::get),
            memory: Self::DEFAULT_MEMORY,
            temp_dir: std::env::temp_dir(),
            progress: None,
            cancel: CancelToken::new(),
        }
    }

    /// Works on this many threads, the caller's included; 0 counts as 1.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Spills working data to disk once it outgrows this many bytes.
    #[must_use]
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// The threads and memory that each of `tasks` gets, when [`map`](Self::map) runs them. With
    /// fewer tasks than threads, each gets several.
    #[must_use]
    pub fn share_of_each(&self, tasks: usize) -> Self {
        let at_once = tasks.clamp(1, self.threads);
        self.clone().with_threads(self.threads / at_once).with_memory(self.memory / at_once as u64)
    }

    /// Spills to this directory.
    #[must_use]
    pub fn with_temp_dir(self, directory: impl Into<PathBuf>) -> Self {
        Self { temp_dir: directory.into(), ..self }
    }

    /// Reports to `progress`.
    #[must_use]
    pub fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Ends with [`Error::Cancelled`] soon after `token` is cancelled.
    #[must_use]
    pub fn with_cancel_token(self, token: CancelToken) -> Self {
        Self { cancel: token, ..self }
    }

    /// The number of threads to work on, at least 1.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The bytes of working data to hold before spilling.
    pub fn memory(&self) -> u64 {
        self.memory
    }

    /// Where spill files go.
    pub fn temp_dir(&self) -> &Path {
        &self.temp_dir
    }

    /// The token that cancels its jobs.
    pub fn cancel_token(&self) -> &CancelToken {
        &self.cancel
    }

    /// Announces a stage of the job.
    pub fn begin(&self, stage: &str, total: Option<u64>, unit: Unit) {
        if let Some(progress) = &self.progress {
            progress.begin(stage, total, unit);
        }
    }

    /// Reports work done, and fails if the job was cancelled. Call it per chunk, not per record.
    pub fn advance(&self, amount: u64) -> Result<()> {
        if let Some(progress) = &self.progress {
            progress.advance(amount);
        }
        self.check_cancelled()
    }

    /// Fails if the job was cancelled.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Sleeps for `length`, and fails as soon as the job is cancelled.
    pub fn pause(&self, mut length: Duration) -> Result<()> {
        while !self.cancel.is_cancelled() && !length.is_zero() {
            std::thread::sleep(PAUSE_STEP);
            length = length.saturating_sub(PAUSE_STEP);
        }
        self.check_cancelled()
    }

    /// Repeats `attempt` until it succeeds or the job is cancelled. For each error, `pauses` gives
    /// the milliseconds to wait before each further try: none if no other try can help.
    ///
    /// ```
    /// use howdah_core::{Context, Error};
    ///
    /// let mut tries = 0;
    /// let outcome = Context::new().retry(|_| &[0, 20], || {
    ///     tries += 1;
    ///     Err::<(), _>(Error::bad_input("the server", "it is busy"))
    /// });
    /// assert!(outcome.is_err() && tries == 3);
    /// ```
    #[inline]
    pub fn retry<T, E: From<Error>>(
        &self,
        pauses: impl Fn(&E) -> &'static [u64],
        mut attempt: impl FnMut() -> Result<T, E>,
    ) -> Result<T, E> {
        let mut failures = 0;
        loop {
            match attempt() {
                Err(error) => {
                    let pause = pauses(&error).get(failures).ok_or(error)?;
                    self.pause(Duration::from_millis(*pause))?;
                }
                success => return success,
            }
            failures += 1;
        }
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Context")
            .field("threads", &self.threads)
            .field("memory", &self.memory)
            .field("temp_dir", &self.temp_dir)
            .finish_non_exhaustive()
    }
}

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks every job that holds this token to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Lets new jobs run again, once those that were cancelled have ended.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A token that is cancelled once the flag is set, such as by a signal handler.
impl From<Arc<AtomicBool>> for CancelToken {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
