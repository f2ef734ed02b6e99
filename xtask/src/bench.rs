//! Timing our binaries beside their rivals.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use report::{Format, Table, Value};
use wait4::Wait4;

use crate::process::Printed;
use crate::project::{Binaries, Profile, scratch_dir};

/// A program is run again, up to [`MOST_RUNS`] times, until it has had this many seconds.
const SECONDS_TO_SPEND: f64 = 20.0;
const MOST_RUNS: usize = 4;

/// A program so quick that one interruption would decide its time is run until it has had this long.
const LEAST_SECONDS: f64 = 0.1;

/// Runs of over a second are not repeated once two of them are this close.
const STEADY: f64 = 1.03;

/// Ten times the input may take twelve times as long.
const MOST_GROWTH: f64 = 1.2;

/// The results of one run of `cargo xtask bench`.
pub(crate) struct Bench {
    pub(crate) binaries: Binaries,
    only: Option<String>,
    compared: Option<Table>,
    /// The jobs that have a limit of time in place of a rival.
    limited: Option<Table>,
    timings: BTreeMap<String, Timing>,
    misses: Vec<String>,
}

/// The fastest run of a program.
#[derive(Clone)]
pub(crate) struct Timing {
    pub(crate) seconds: f64,
    /// The most memory that the process had resident, in bytes.
    pub(crate) peak: u64,
    pub(crate) printed: Printed,
}

impl Bench {
    pub(crate) fn new(only: Option<String>) -> Self {
        let binaries = Binaries::new(Profile::Release);
        Self {
            binaries,
            only,
            compared: None,
            limited: None,
            timings: BTreeMap::new(),
            misses: Vec::new(),
        }
    }

    /// Whether `--only` lets this job run.
    pub(crate) fn wants(&self, job: &str) -> bool {
        self.only.as_ref().is_none_or(|text| job.contains(text))
    }

    /// Whether `--only` names a job too large for every run, by at least its `size`.
    pub(crate) fn wants_large(&self, size: &str, job: &str) -> bool {
        self.only.as_ref().is_some_and(|text| text.contains(size)) && self.wants(job)
    }

    /// The timing of a rival that several jobs share, which only the first of them waits for.
    pub(crate) fn time_once(
        &mut self,
        key: String,
        time: impl FnOnce() -> Result<Timing>,
    ) -> Result<Timing> {
        if let Some(timing) = self.timings.get(&key) {
            return Ok(timing.clone());
        }
        Ok(self.timings.entry(key).or_insert(time()?).clone())
    }

    pub(crate) fn record_limited(&mut self, job: &str, ours: &Timing, most_seconds: f64) {
        if ours.seconds >= most_seconds {
            self.misses.push(job.to_owned());
        }
        let table =
            self.limited.get_or_insert_with(|| Table::new(["job", "milliseconds", "limit"]));
        table.push([job.into(), (ours.seconds * 1e3).into(), (most_seconds * 1e3).into()]);
    }

    /// Records a run on `times` the input of `small`.
    pub(crate) fn record_growth(
        &mut self,
        job: &str,
        large: &Timing,
        mut small: Timing,
        times: f64,
    ) {
        small.seconds *= times;
        self.record(job, large, &format!("{times} small runs"), &small, 1.0 / MOST_GROWTH);
    }

    /// Adds a line to the table. Call it only once the two answers are known to agree.
    pub(crate) fn record(
        &mut self,
        job: &str,
        ours: &Timing,
        rival: &str,
        theirs: &Timing,
        goal: f64,
    ) {
        let ratio = theirs.seconds / ours.seconds;
        eprintln!("{job}: {:.2} s, {rival}: {:.2} s, {ratio:.1}x", ours.seconds, theirs.seconds);
        if ratio < goal {
            self.misses.push(job.to_owned());
        }
        let side = |name: &str, timing: &Timing| {
            [name.into(), timing.seconds.into(), Value::Bytes(timing.peak)]
        };
        let sides = side(job, ours).into_iter().chain(side(rival, theirs));
        let columns =
            ["job", "seconds", "peak", "rival", "rival_seconds", "rival_peak", "ratio", "goal"];
        self.compared
            .get_or_insert_with(|| Table::new(columns))
            .push(sides.chain([ratio.into(), goal.into()]));
    }

    /// Prints the tables, and fails if a job fell short of its goal.
    pub(crate) fn report(&self) -> Result<()> {
        for table in self.compared.iter().chain(&self.limited) {
            table.write(Format::Table, std::io::stdout())?;
        }
        ensure!(self.misses.is_empty(), "below the goal: {}", self.misses.join("; "));
        Ok(())
    }
}

/// A command for the program of `command`, which the kernel refuses private memory beyond `bytes`.
pub(crate) fn capped(command: &Command, bytes: u64) -> Command {
    let mut capped = Command::new("prlimit");
    capped.arg(format!("--data={bytes}")).arg(command.get_program()).args(command.get_args());
    capped
}

/// Times whole runs of the command that `prepare` gives, which must exit with `code`.
///
/// `prepare` is called before each run and is not timed, so it can remove the last run's output.
pub(crate) fn measure(code: i32, mut prepare: impl FnMut() -> Result<Command>) -> Result<Timing> {
    improve(run_once(prepare()?, code)?, code, prepare)
}

/// Times each of `rivals`, checks its answer, and gives the fastest. One whose first run takes twice
/// as long as another's best, and seconds more, is not run again.
pub(crate) fn measure_fastest<'a>(
    rivals: &[&'a str],
    prepare: impl Fn(&str) -> Result<Command>,
    check: impl Fn(&Timing) -> Result<()>,
) -> Result<(&'a str, Timing)> {
    let mut fastest: Option<(&str, Timing)> = None;
    for &name in rivals {
        let best = fastest.as_ref().map_or(f64::INFINITY, |(_, timing)| timing.seconds);
        let mut timing = run_once(prepare(name)?, 0)?;
        if timing.seconds < (best * 2.0).max(best + 2.0) {
            timing = improve(timing, 0, || prepare(name))?;
        }
        check(&timing).with_context(|| format!("beside {name}"))?;
        if timing.seconds < best {
            fastest = Some((name, timing));
        }
    }
    fastest.context("there is no rival")
}

/// The best of a first run and of as many more as it is worth.
fn improve(
    mut best: Timing,
    code: i32,
    mut prepare: impl FnMut() -> Result<Command>,
) -> Result<Timing> {
    let mut spent = best.seconds;
    for runs in 1.. {
        if spent >= if runs < MOST_RUNS { SECONDS_TO_SPEND } else { LEAST_SECONDS } {
            break;
        }
        let mut other = run_once(prepare()?, code)?;
        spent += other.seconds;
        if other.seconds < best.seconds {
            std::mem::swap(&mut best, &mut other);
        }
        if best.seconds > 1.0 && other.seconds < best.seconds * STEADY {
            break;
        }
    }
    Ok(best)
}

fn run_once(mut command: Command, code: i32) -> Result<Timing> {
    let scratch = scratch_dir()?;
    let (stdout, stderr) = (scratch.path().join("stdout"), scratch.path().join("stderr"));
    command.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
    // Otherwise this run would pay for writing back what the last one left in the page cache.
    Command::new("sync").status()?;
    // A child starts with its parent's peak of memory, unless that is reset.
    fs::write("/proc/self/clear_refs", "5")?;
    let start = Instant::now();
    let usage = command.spawn().with_context(|| format!("cannot start {command:?}"))?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    let stderr = String::from_utf8_lossy(&fs::read(stderr)?).into_owned();
    ensure!(usage.status.code() == Some(code), "{command:?} gave {}:\n{stderr}", usage.status);
    let printed = Printed { stdout: fs::read(stdout)?, stderr };
    Ok(Timing { seconds, peak: usage.rusage.maxrss, printed })
}
