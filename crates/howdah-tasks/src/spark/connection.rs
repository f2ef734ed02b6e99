//! Talking to the driver, in lines of JSON over a Unix socket.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use howdah_core::{Context, Error, Result};
use serde::{Deserialize, Serialize};

use super::submit::{PATIENCE, Submission};
use crate::executor::failure;

/// How often a wait looks whether the job was cancelled.
pub(super) const POLL: Duration = Duration::from_millis(50);

/// Dropping it stops Spark, and waits for that.
#[derive(Debug)]
pub(super) struct Connection {
    socket: BufReader<UnixStream>,
    submission: Option<Submission>,
}

#[derive(Serialize)]
struct Stage<'a> {
    name: &'a str,
    tickets: &'a [String],
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    /// So many of the stage's tasks have ended.
    Progress(u64),
    Finished(Finished),
    Failed(String),
}

#[derive(Deserialize)]
pub(super) struct Finished {
    pub(super) receipts: Vec<String>,
    pub(super) slots: usize,
}

impl Connection {
    pub(super) fn submit(
        master: &str,
        settings: &[(String, String)],
        context: &Context,
    ) -> Result<Self> {
        let (submission, socket) = Submission::start(master, settings, context)?;
        Self::new(socket, Some(submission)).map_err(|it| Error::io("reach", "Spark's driver", it))
    }

    pub(super) fn of_parent() -> Result<Self> {
        let socket = io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from);
        socket.and_then(|socket| Self::new(socket, None)).map_err(|_| {
            Error::bad_input("standard input", "it is not Spark's driver; name Spark's master")
        })
    }

    fn new(socket: UnixStream, submission: Option<Submission>) -> io::Result<Self> {
        socket.set_read_timeout(Some(POLL))?;
        Ok(Self { socket: BufReader::new(socket), submission })
    }

    pub(super) fn send(&mut self, message: &impl Serialize, stage: &str) -> Result<()> {
        let line = serde_json::to_string(message).map_err(|cause| on_spark(stage, cause))? + "\n";
        self.socket.get_mut().write_all(line.as_bytes()).map_err(|_| self.lost(stage))
    }

    pub(super) fn run(
        &mut self,
        stage: &str,
        tickets: &[String],
        context: &Context,
    ) -> Result<Finished> {
        self.send(&Stage { name: stage, tickets }, stage)?;
        let (mut line, mut reported) = (Vec::new(), 0);
        loop {
            context.check_cancelled()?;
            match self.socket.read_until(b'\n', &mut line) {
                Err(error) if is_timeout(&error) => continue,
                Ok(_) if line.ends_with(b"\n") => {}
                _ => return Err(self.lost(stage)),
            }
            match serde_json::from_slice(&line).map_err(|cause| on_spark(stage, cause))? {
                Reply::Progress(ended) => {
                    context.advance(ended.saturating_sub(reported))?;
                    reported = reported.max(ended);
                }
                Reply::Finished(finished) => {
                    context.advance((tickets.len() as u64).saturating_sub(reported))?;
                    return Ok(finished);
                }
                Reply::Failed(reason) => return Err(on_spark(stage, reason)),
            }
            line.clear();
        }
    }

    fn lost(&mut self, stage: &str) -> Error {
        let ending = self.submission.as_mut().map(Submission::ending);
        on_spark(stage, ending.unwrap_or_else(|| "the driver has gone".to_owned()))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.socket.get_ref().shutdown(Shutdown::Write);
        // The driver hangs up too, once it has stopped the executors.
        let start = Instant::now();
        while io::copy(&mut self.socket, &mut io::sink()).is_err_and(|error| is_timeout(&error))
            && start.elapsed() < PATIENCE
        {}
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

pub(super) fn on_spark(stage: &str, reason: impl std::fmt::Display) -> Error {
    failure(format!("{stage} on Spark"), reason)
}
