//! The `spark-submit` process.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, PipeReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use howdah_core::{Context, Error, Result, Unit, lock};
use tempfile::TempDir;

use super::Spark;
use super::connection::{POLL, on_spark};

/// How long Spark gets to stop.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

const LINES_KEPT: usize = 3;

/// What Spark logs while a stage has no executor, which otherwise looks like a hang.
const STARVING: &str = "has not accepted any resources";

/// Dropping it waits for the process, and kills one that does not end.
#[derive(Debug)]
pub(super) struct Submission {
    process: Child,
    last_lines: Arc<Mutex<VecDeque<String>>>,
    _folder: TempDir,
}

impl Submission {
    /// Returns once the driver has connected.
    pub(super) fn start(
        master: &str,
        settings: &[(String, String)],
        context: &Context,
    ) -> Result<(Self, UnixStream)> {
        context.begin("starting Spark", None, Unit::Items);
        let in_temp_dir = |cause| Error::io("prepare", "Spark's driver", cause);
        let (folder, listener) = prepare().map_err(in_temp_dir)?;
        let program = match env::var_os("SPARK_HOME").filter(|home| !home.is_empty()) {
            Some(home) => Path::new(&home).join("bin/spark-submit"),
            None => PathBuf::from("spark-submit"),
        };
        let mut command = Command::new(&program);
        command.args([&format!("--master={master}"), "--deploy-mode=client"]);
        command.args(settings.iter().map(|(name, value)| format!("--conf={name}={value}")));
        command.arg(folder.path().join("howdah.py")).arg("--connect");
        command.arg(folder.path().join("socket"));
        let mut submission = Self::spawn(command, folder).map_err(|cause| {
            let cause = io::Error::other(format!("{cause}; set SPARK_HOME to where Spark is"));
            Error::io("start", program.display(), cause)
        })?;
        loop {
            match listener.accept() {
                Ok((socket, _)) => {
                    socket.set_nonblocking(false).map_err(in_temp_dir)?;
                    return Ok((submission, socket));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(POLL),
                Err(error) => return Err(in_temp_dir(error)),
            }
            if let Err(cancelled) = context.check_cancelled() {
                let _ = submission.process.kill();
                return Err(cancelled);
            } else if !matches!(submission.process.try_wait(), Ok(None)) {
                return Err(on_spark("starting", submission.ending()));
            }
        }
    }

    fn spawn(mut command: Command, folder: TempDir) -> io::Result<Self> {
        let (log, writer) = io::pipe()?;
        // In a group of its own it misses Ctrl-C, and is stopped in good order instead.
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).process_group(0);
        let last_lines = Arc::default();
        let lines = Arc::clone(&last_lines);
        thread::Builder::new().spawn(move || follow(log, &lines))?;
        Ok(Self { process: command.spawn()?, last_lines, _folder: folder })
    }

    /// Waits for its end, and says what that was.
    pub(super) fn ending(&mut self) -> String {
        let status = self.wait().map_or_else(|error| error.to_string(), |it| it.to_string());
        // The thread that reads the log lets go of the lines at its end.
        for _ in (0..20).take_while(|_| Arc::strong_count(&self.last_lines) > 1) {
            thread::sleep(POLL);
        }
        let mut lines = lock(&self.last_lines);
        format!("spark-submit ended ({status}): {}", lines.make_contiguous().join(" "))
    }

    fn wait(&mut self) -> io::Result<ExitStatus> {
        let start = Instant::now();
        while self.process.try_wait()?.is_none() {
            if start.elapsed() > PATIENCE {
                self.process.kill()?;
            }
            thread::sleep(POLL);
        }
        self.process.wait()
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        let _ = self.wait();
    }
}

/// A private folder with the driver's source, and the socket that it will connect to.
fn prepare() -> io::Result<(TempDir, UnixListener)> {
    let prepare_in = |parent: &Path| {
        let private = fs::Permissions::from_mode(0o700);
        let mut folder = tempfile::Builder::new();
        let folder =
            folder.prefix(".howdah-").suffix(".tmp").permissions(private).tempdir_in(parent)?;
        fs::write(folder.path().join("howdah.py"), Spark::DRIVER)?;
        let listener = UnixListener::bind(folder.path().join("socket"))?;
        listener.set_nonblocking(true).map(|()| (folder, listener))
    };
    // A socket's path may have only about 100 bytes.
    prepare_in(&env::temp_dir()).or_else(|_| prepare_in(Path::new("/tmp")))
}

fn follow(log: PipeReader, last_lines: &Mutex<VecDeque<String>>) {
    for line in BufReader::new(log).split(b'\n').map_while(io::Result::ok) {
        let line = String::from_utf8_lossy_owned(line);
        if line.contains(STARVING) {
            log::info!("Spark has no executor for the tasks yet");
        }
        log::debug!("Spark: {line}");
        let is_stack_frame = line.is_empty() || line.starts_with(char::is_whitespace);
        if !is_stack_frame && !line.contains(" INFO ") {
            let mut lines = lock(last_lines);
            lines.push_back(line);
            if lines.len() > LINES_KEPT {
                lines.pop_front();
            }
        }
    }
}
