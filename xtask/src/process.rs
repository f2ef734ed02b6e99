//! Running other programs and checking what they did.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

const PATIENCE: Duration = Duration::from_secs(120);

/// What a finished program printed.
#[derive(Clone)]
pub(crate) struct Printed {
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

/// A program beside the test, which is killed when this is dropped.
pub(crate) struct Background(pub(crate) Child);

impl Drop for Background {
    fn drop(&mut self) {
        if let Err(error) = self.0.kill().and_then(|()| self.0.wait()) {
            eprintln!("cannot stop process {}: {error}", self.0.id());
        }
    }
}

pub(crate) trait Run {
    /// Runs it, keeping what it prints, and fails unless it exits with `code`.
    fn expect_exit(&mut self, code: i32) -> Result<Printed>;

    /// Runs it to success, keeping what it prints.
    fn run(&mut self) -> Result<Printed> {
        self.expect_exit(0)
    }

    /// Runs it on our own terminal, and fails unless it exits with `code`.
    fn run_visibly(&mut self, code: i32) -> Result<()>;
}

impl Run for Command {
    fn expect_exit(&mut self, code: i32) -> Result<Printed> {
        let output = self.stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("cannot start {self:?}"))?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let status = output.status;
        ensure!(status.code() == Some(code), "{self:?} gave {status}, not {code}:\n{stderr}");
        Ok(Printed { stdout: output.stdout, stderr })
    }

    fn run_visibly(&mut self, code: i32) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot start {self:?}"))?;
        ensure!(status.code() == Some(code), "{self:?} gave {status}, not {code}");
        Ok(())
    }
}

impl Printed {
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub(crate) fn json(&self) -> Result<serde_json::Value> {
        serde_json::from_slice(&self.stdout).with_context(|| format!("not JSON: {}", self.text()))
    }
}

/// Runs one named test and reports it.
pub(crate) fn check(name: &str, test: impl FnOnce() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    test().with_context(|| format!("FAILED: {name}"))?;
    println!("ok: {name} ({:.1} s)", start.elapsed().as_secs_f64());
    Ok(())
}

/// Fails with the first line in which our output differs from the oracle's.
pub(crate) fn ensure_same(
    what: &str,
    ours: impl AsRef<[u8]>,
    theirs: impl AsRef<[u8]>,
) -> Result<()> {
    let [mut ours, mut theirs] =
        [ours.as_ref(), theirs.as_ref()].map(|text| text.split_inclusive(|&byte| byte == b'\n'));
    for line in 1..=usize::MAX {
        let pair = [ours.next(), theirs.next()];
        let [our, their] = pair.map(|line| line.map(String::from_utf8_lossy));
        ensure!(pair[0] == pair[1], "{what}, line {line}:\n  ours:   {our:?}\n  theirs: {their:?}");
        if our.is_none() {
            break;
        }
    }
    Ok(())
}

/// Fails unless `command` exits with `code` and has `message` on standard error.
pub(crate) fn says(command: &mut Command, code: i32, message: &str) -> Result<()> {
    let stderr = command.expect_exit(code)?.stderr;
    ensure!(stderr.contains(message), "{command:?} did not say {message:?}:\n{stderr}");
    Ok(())
}

/// Sends a process the signal of this name, such as `INT`.
pub(crate) fn signal(name: &str, process: u32) -> Result<()> {
    Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).run().map(drop)
}

/// Fails if it is not so within two minutes.
pub(crate) fn wait_until(what: &str, mut is_so: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !is_so()? {
        if start.elapsed() > PATIENCE {
            bail!("waited in vain until {what}");
        }
        std::thread::sleep(Duration::from_millis(250));
    }
    Ok(())
}
