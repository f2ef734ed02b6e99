//! How long a request waits, how often it is repeated, and when it gives up.

use std::cell::OnceCell;
use std::io::{self, ErrorKind};
use std::pin::pin;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hdfs_native::HdfsError;
use howdah_core::Error;

use super::error::{into_io, is_passing};
use super::lock;
use super::service::NameService;
use crate::locator::Cancellation;

/// How often a waiting request looks whether it is still wanted.
const TICK: Duration = Duration::from_millis(50);

/// How long a change is waited for after a cancellation. It lets a job remove its output.
const GRACE: Duration = Duration::from_secs(5);

/// Repeats for a host that has never answered, which is more likely mistyped than restarting.
const FIRST_CONTACT_REPEATS: u32 = 3;

/// Repeats for a block that no DataNode gives, each with fresh locations.
const READ_REPEATS: u32 = 6;

/// Every interval is a share of the one time-out that users set.
#[derive(Clone, Copy)]
pub(super) struct Timing(Duration);

impl Timing {
    pub(super) fn new(timeout: Duration) -> Self {
        // Long enough to mean "never", and short enough to add to an instant.
        Self(timeout.min(Duration::from_secs(u32::MAX.into())))
    }

    /// The client asks a silent server twice, which must leave time in the same try for another.
    pub(super) fn socket(self) -> Duration {
        self.0 / 6
    }

    fn one_try(self) -> Duration {
        self.0 / 2
    }

    pub(super) fn pause(self, earlier_pauses: u32) -> Duration {
        (self.0 / 720 * (1 << earlier_pauses.min(6))).min(self.longest_pause())
    }

    pub(super) fn longest_pause(self) -> Duration {
        self.0 / 12
    }

    /// For how long one request's giving up spares the others their own wait.
    fn memory(self) -> Duration {
        self.0 / 6
    }
}

/// What earlier requests have found. Without it, a job would wait once for each of its files.
#[derive(Default)]
pub(super) struct Health {
    has_answered: AtomicBool,
    name_nodes: Outage,
    data_nodes: Outage,
    lost_blocks: Outage,
}

/// Until when requests fail at once, and why.
#[derive(Default)]
struct Outage(Mutex<Option<(Instant, String)>>);

impl Outage {
    fn begin(&self, length: Duration, reason: String) {
        *lock(&self.0) = Some((Instant::now() + length, reason));
    }

    fn reason(&self) -> Option<String> {
        let outage = lock(&self.0);
        outage.as_ref().filter(|(end, _)| Instant::now() < *end).map(|(_, reason)| reason.clone())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Request {
    /// A question to the NameNode.
    Look,
    /// A change to the namespace, which may have been made though its answer was lost.
    Change,
    Read,
    Write,
}

/// Why a try failed, and how many repeats that is worth.
pub(super) struct Failure {
    pub(super) error: io::Error,
    pub(super) repeats: u32,
}

impl Failure {
    pub(super) fn is_final(&self) -> bool {
        self.repeats == 0
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self { error, repeats: 0 }
    }
}

/// The tries of one request, which share one time-out.
pub(super) struct Tries<'a> {
    service: &'a NameService,
    cancellation: &'a Cancellation,
    request: Request,
    deadline: Instant,
    repeats: u32,
    cancelled_at: OnceCell<Instant>,
}

impl<'a> Tries<'a> {
    pub(super) fn new(
        service: &'a NameService,
        cancellation: &'a Cancellation,
        request: Request,
    ) -> Self {
        let deadline = Instant::now() + service.timing.0;
        Self { service, cancellation, request, deadline, repeats: 0, cancelled_at: OnceCell::new() }
    }

    /// Calls `attempt` until it succeeds or is not worth repeating, with growing pauses between.
    pub(super) fn run<T>(
        mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<T, Failure>,
    ) -> io::Result<T> {
        loop {
            match attempt(&mut self) {
                Ok(answer) => return Ok(answer),
                Err(failure) => self.back_off(failure)?,
            }
        }
    }

    pub(super) fn is_repeat(&self) -> bool {
        self.repeats > 0
    }

    /// Starts the time-out anew, as a part of a long answer has come.
    pub(super) fn note_progress(&mut self) {
        self.deadline = Instant::now() + self.service.timing.0;
    }

    /// Waits for an answer, for so long that there is time for another try.
    pub(super) fn wait<T>(
        &self,
        answer: impl Future<Output = Result<T, HdfsError>>,
    ) -> Result<T, Failure> {
        self.wait_until(answer, self.deadline.min(Instant::now() + self.service.timing.one_try()))
    }

    /// Waits for an answer that cannot be asked for again.
    pub(super) fn wait_to_the_end<T>(
        &self,
        answer: impl Future<Output = Result<T, HdfsError>>,
    ) -> Result<T, Failure> {
        self.wait_until(answer, self.deadline)
    }

    fn wait_until<T>(
        &self,
        answer: impl Future<Output = Result<T, HdfsError>>,
        end: Instant,
    ) -> Result<T, Failure> {
        let (error, is_passing) = match self.block(answer, end)? {
            Some(Ok(answer)) => {
                self.service.health.has_answered.store(true, Ordering::Relaxed);
                return Ok(answer);
            }
            Some(Err(error)) if is_passing(&error) => (into_io(error), true),
            Some(Err(error)) => (into_io(error), false),
            None => (io::Error::new(ErrorKind::TimedOut, "there was no answer"), true),
        };
        Err(Failure { error, repeats: if is_passing { self.most_repeats() } else { 0 } })
    }

    fn most_repeats(&self) -> u32 {
        let NameService { health, name_nodes, .. } = self.service;
        match self.request {
            Request::Read if health.lost_blocks.reason().is_some() => 1,
            Request::Read => READ_REPEATS,
            _ if name_nodes.name_service.is_some() => u32::MAX,
            _ if health.has_answered.load(Ordering::Relaxed) => u32::MAX,
            _ => FIRST_CONTACT_REPEATS,
        }
    }

    fn back_off(&mut self, Failure { error, repeats }: Failure) -> io::Result<()> {
        let NameService { timing, health, .. } = self.service;
        let prefix = self.service.prefix();
        if repeats == 0 {
            return Err(error);
        }
        if Instant::now() < self.deadline && self.repeats >= repeats {
            if self.request == Request::Read {
                health.lost_blocks.begin(timing.memory(), String::new());
            }
            return Err(error);
        }
        // One failure is everyday, such as on a connection that was idle.
        let is_news = match error.kind() {
            ErrorKind::ResourceBusy => false,
            ErrorKind::TimedOut => self.repeats <= 1,
            _ => self.repeats == 1,
        };
        let level = if is_news { log::Level::Warn } else { log::Level::Debug };
        log::log!(level, "{prefix}: {error}; trying again");
        // Jitter keeps the threads of a job, and the jobs of a cluster, from coming back together.
        let pause = timing.pause(self.repeats).mul_f64(0.75 + fastrand::f64() / 2.0);
        self.block(std::future::pending::<()>(), self.deadline.min(Instant::now() + pause))?;
        self.repeats += 1;
        if Instant::now() < self.deadline {
            return Ok(());
        }
        let seconds = timing.0.as_secs_f64();
        let reason = format!("gave up on {prefix} after {seconds} seconds: {error}");
        self.outage().begin(timing.memory(), reason.clone());
        Err(io::Error::new(ErrorKind::TimedOut, reason))
    }

    fn outage(&self) -> &Outage {
        match self.request {
            Request::Look | Request::Change => &self.service.health.name_nodes,
            Request::Read | Request::Write => &self.service.health.data_nodes,
        }
    }

    /// Gives `None` at `end`, and an error if the job or another request has given up.
    fn block<F: Future>(&self, future: F, end: Instant) -> io::Result<Option<F::Output>> {
        let mut future = pin!(future);
        loop {
            self.check_cancelled()?;
            if let Some(reason) = self.outage().reason() {
                return Err(io::Error::new(ErrorKind::TimedOut, reason));
            }
            let left = end.saturating_duration_since(Instant::now());
            let output = self.service.runtime.wait(&mut future, left.min(TICK));
            if output.is_some() || left <= TICK {
                return Ok(output);
            }
        }
    }

    fn check_cancelled(&self) -> io::Result<()> {
        let Cancellation { token, is_grace_over } = self.cancellation;
        if !token.is_cancelled() {
            // A token can be reset. Looking first keeps the threads from fighting over the flag.
            if is_grace_over.load(Ordering::Relaxed) {
                is_grace_over.store(false, Ordering::Relaxed);
            }
            return Ok(());
        }
        if self.request == Request::Change && !is_grace_over.load(Ordering::Relaxed) {
            if self.cancelled_at.get_or_init(Instant::now).elapsed() < GRACE {
                return Ok(());
            }
            is_grace_over.store(true, Ordering::Relaxed);
        }
        Err(Error::Cancelled.into())
    }
}
