//! The end of a link that asks.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use howdah_core::Context;

use super::server::PULSE;
use super::{End, kind};
use crate::frame::Frame;
use crate::{Error, Result};

/// How often a wait looks at the cancel token.
const POLL: Duration = Duration::from_millis(50);

/// How long a program that has ended its output gets to say why, and then to exit.
const GRACE: Duration = Duration::from_secs(1);
const MOST_LAST_WORDS: u64 = 4 << 10;

/// A table that [`serve`](crate::serve) offers at the other end of a pair of streams.
///
/// ```
/// use table_diff::{Context, Link, Location, MemoryTable, RepairOptions, serve, write_repair};
///
/// let here = MemoryTable::from_json("here", [r#"{"_id": 1}"#, r#"{"_id": 2}"#])?;
/// let there = MemoryTable::from_json("there", [r#"{"_id": 1}"#])?;
/// let ((questions, ask), (answers, answer)) = (std::io::pipe()?, std::io::pipe()?);
/// std::thread::spawn(move || serve(&there, questions, answer, &Context::new()));
///
/// let (mut link, folder) = (Link::new("a pipe", answers, ask), tempfile::tempdir()?);
/// let outdir = Location::local(folder.path()).join("out");
/// let found = write_repair(&here, &mut link, &outdir, &RepairOptions::new(), &Context::new())?;
/// assert_eq!(found.ops_for_dst, 1);
/// assert!(link.traffic().bytes_received < 1000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Link {
    name: String,
    /// Threads do the reading and writing, so that a peer that hangs cannot hold us.
    questions: Option<Sender<Vec<u8>>>,
    answers: Receiver<io::Result<Frame>>,
    timeout: Duration,
    traffic: Traffic,
    /// With the start of what it wrote on stderr.
    program: Option<(Child, Receiver<Vec<u8>>)>,
}

/// What has crossed a [`Link`], without what its transport adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// To the other end.
    pub bytes_sent: u64,
    /// From it.
    pub bytes_received: u64,
    /// Questions that waited for their answer.
    pub round_trips: u64,
}

impl Link {
    /// A link that errors call `name`. It reads answers from `input`.
    pub fn new(
        name: impl Into<String>,
        mut input: impl Read + Send + 'static,
        mut output: impl Write + Send + 'static,
    ) -> Self {
        let ((questions, to_write), (read, answers)) = (mpsc::channel(), mpsc::sync_channel(2));
        // A write fails only once the peer is gone, which the reading side reports.
        thread::spawn(move || {
            let write = |frame: Vec<u8>| output.write_all(&frame).and_then(|()| output.flush());
            to_write.into_iter().try_for_each(write)
        });
        thread::spawn(move || {
            let mut frames = std::iter::from_fn(|| Frame::read(&mut input).transpose());
            frames.try_for_each(|frame| read.send(frame).ok())
        });
        let (name, questions, traffic) = (name.into(), Some(questions), Traffic::default());
        Self { name, questions, answers, timeout: 4 * PULSE, traffic, program: None }
    }

    /// Starts a program that serves on its standard streams, such as that of an
    /// [`SshAddress`](crate::SshAddress). It ends with the link.
    ///
    /// # Errors
    ///
    /// If it cannot be started. What goes wrong later is an error of the job.
    pub fn spawn(name: impl Into<String>, command: &mut Command) -> Result<Self> {
        let program = command.get_program().display().to_string();
        let failed = |cause| howdah_core::Error::io("start", &program, cause);
        let pipe = || io::pipe().map_err(failed);
        let ((stdin, ask), (answers, stdout), (mut words, stderr)) = (pipe()?, pipe()?, pipe()?);
        let child = command.stdin(stdin).stdout(stdout).stderr(stderr).spawn();
        // Our copies of its ends would keep the pipes open after it has gone.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let (said, last_words) = mpsc::channel();
        thread::spawn(move || {
            let mut text = Vec::new();
            words.by_ref().take(MOST_LAST_WORDS).read_to_end(&mut text)?;
            said.send(text).ok();
            io::copy(&mut words, &mut io::sink())
        });
        let mut link = Self::new(name, answers, ask);
        link.program = Some((child.map_err(failed)?, last_words));
        Ok(link)
    }

    /// Gives up on a peer that is silent for this long: two minutes by default. One that is at
    /// work says so every 30 seconds.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// What has crossed it so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    fn receive(&mut self, context: &Context) -> Result<Frame> {
        let start = Instant::now();
        while start.elapsed() < self.timeout {
            context.check_cancelled()?;
            match self.answers.recv_timeout(POLL) {
                Ok(frame) => return frame.map_err(|cause| self.broken(cause)),
                Err(RecvTimeoutError::Disconnected) => return Err(self.broken("the link closed")),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(self.broken(format!("no answer within {:?}", self.timeout)))
    }

    fn broken(&self, cause: impl ToString) -> Error {
        let mut reason = cause.to_string();
        let words = self.program.as_ref().and_then(|(_, words)| words.recv_timeout(GRACE).ok());
        for line in String::from_utf8_lossy(&words.unwrap_or_default()).lines() {
            reason += "; ";
            reason.extend(line.chars().filter(|letter| !letter.is_control()));
        }
        Error::Link { name: self.name.clone(), reason }
    }
}

impl End for Link {
    fn ask(
        &mut self,
        question: &Frame,
        deliver: &mut (dyn FnMut(&Frame) -> Result<()> + Send),
        context: &Context,
    ) -> Result<Frame> {
        self.traffic.round_trips += 1;
        self.traffic.bytes_sent += question.0.len() as u64;
        self.questions.as_ref().and_then(|questions| questions.send(question.0.clone()).ok());
        loop {
            let frame = self.receive(context)?;
            self.traffic.bytes_received += frame.0.len() as u64;
            match frame.kind() {
                kind::BUSY => {}
                kind::ROWS => deliver(&frame)?,
                _ => return Ok(frame),
            }
        }
    }

    fn is_remote(&self) -> bool {
        true
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.questions = None;
        if let Some((child, _)) = &mut self.program {
            // The end of its input tells it to stop, and the end of its output that it has.
            self.answers.recv_timeout(GRACE).ok();
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}
