//! One run of a job, and whether it ended as it may.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::Rig;
use super::inputs::copy;
use super::jobs::{Job, Kind, Tree};
use super::network::{Moment, Traffic};
use super::servers::Server;
use crate::process::{Background, Run as _, ensure_same};

/// How long anything may take that is not waiting for a time-out, on a very busy machine.
pub(super) const SLACK: Duration = Duration::from_secs(60);

/// What a job gives on local files, with nothing in its way.
pub(super) struct Reference {
    code: Option<i32>,
    stdout: String,
    /// Its output directory before the run.
    start: PathBuf,
    before: Files,
    after: Files,
    /// That of an undisturbed run in HDFS.
    pub(super) traffic: Traffic,
}

type Files = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Local,
    Hdfs,
}

pub(super) struct Run<'a> {
    rig: &'a Rig<'a>,
    job: &'a Job,
    /// For what it prints, its spills and copies of its output.
    pub(super) folder: PathBuf,
    /// What `IN` stands for.
    pub(super) input: String,
    /// What `OUT` stands for.
    pub(super) output: String,
    /// The path of `OUT` in HDFS, if it is there.
    pub(super) in_hdfs: Option<String>,
    pub(super) flags: String,
    pub(super) variables: Vec<(&'a str, &'a str)>,
    /// A command that runs the job's own.
    pub(super) wrapper: Vec<String>,
    child: Option<Background>,
}

impl Reference {
    pub(super) fn make(rig: &Rig<'_>, job: &Job) -> Result<Self> {
        let mut run = Run::blank(rig, job, Place::Local, Place::Local)?;
        let (output, start) = (PathBuf::from(&run.output), run.folder.join("start"));
        match job.kind {
            Kind::Replaces(line) => drop(run.command(line, &run.output)?.run()?),
            Kind::Mends => copy(&rig.inputs().join("dst"), &output)?,
            Kind::Creates | Kind::CreatesRepair => fs::create_dir(&output)?,
        }
        copy(&output, &start)?;
        let before = run.content(&output)?;
        run.start(None)?;
        let (code, after) = (run.wait(SLACK)?, run.content(&output)?);
        ensure!(matches!(code, Some(0 | 1)) && before != after, "{}", run.printed("stderr")?);
        let stdout = run.answer()?;
        Ok(Self { code, stdout, start, before, after, traffic: Traffic::default() })
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(rig: &'a Rig<'a>, job: &'a Job, input: Place, output: Place) -> Result<Self> {
        let run = Self::blank(rig, job, input, output)?;
        run.prepare_output()?;
        Ok(run)
    }

    /// Its output directory is still to be prepared.
    pub(super) fn blank(
        rig: &'a Rig<'a>,
        job: &'a Job,
        input: Place,
        output: Place,
    ) -> Result<Self> {
        let name = rig.new_name();
        let folder = rig.scratch.path().join(&name);
        fs::create_dir_all(folder.join("spill"))?;
        let in_hdfs = (output == Place::Hdfs).then(|| format!("/out/{name}"));
        let local = |path: PathBuf| path.display().to_string();
        Ok(Self {
            input: if input == Place::Hdfs { "hdfs://ha/in".into() } else { local(rig.inputs()) },
            output: match &in_hdfs {
                Some(path) => format!("hdfs://ha{path}"),
                None => local(folder.join("out")),
            },
            flags: String::new(),
            variables: Vec::new(),
            wrapper: Vec::new(),
            child: None,
            rig,
            job,
            folder,
            in_hdfs,
        })
    }

    pub(super) fn prepare_output(&self) -> Result<()> {
        let start = &self.reference().start;
        match &self.in_hdfs {
            Some(path) => self.rig.servers.ask(&[&"put", start, path]).map(drop),
            None => copy(start, self.output.as_ref()),
        }
    }

    pub(super) fn reference(&self) -> &'a Reference {
        &self.rig.references[self.job.name]
    }

    pub(super) fn start(&mut self, moment: Option<Moment>) -> Result<()> {
        let mut command = self.command(self.job.line, &self.output)?;
        command
            .args(self.flags.split_whitespace())
            .arg("--temp-dir")
            .arg(self.folder.join("spill"));
        if let [program, words @ ..] = &self.wrapper[..] {
            let mut outer = Command::new(program);
            outer.args(words).arg(command.get_program()).args(command.get_args());
            outer.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
            command = outer;
        }
        command.envs(self.variables.iter().copied()).stdin(Stdio::null());
        command.stdout(File::create(self.folder.join("stdout"))?);
        command.stderr(File::create(self.folder.join("stderr"))?);
        self.rig.network.reset(moment);
        self.child = Some(Background(command.spawn()?));
        Ok(())
    }

    /// Starts it, and comes back when it stands still at `moment`, with the server it talks to.
    pub(super) fn start_until(&mut self, moment: Moment) -> Result<Server> {
        self.start(Some(moment))?;
        self.watch_for(moment)
    }

    /// Lets a run that stands still go on to another moment.
    pub(super) fn resume_until(&mut self, moment: Moment) -> Result<Server> {
        self.rig.network.resume_until(moment);
        self.watch_for(moment)
    }

    fn watch_for(&mut self, moment: Moment) -> Result<Server> {
        let network = &self.rig.network;
        self.watch(SLACK, || network.struck().is_some())?;
        let stderr = self.printed("stderr")?;
        network.struck().with_context(|| format!("it ended before {moment:?}: {stderr}"))
    }

    /// Waits until `has_happened` or the run has ended, and says whether it is still going.
    pub(super) fn watch(
        &mut self,
        limit: Duration,
        mut has_happened: impl FnMut() -> bool,
    ) -> Result<bool> {
        let end = Instant::now() + limit;
        while self.child()?.try_wait()?.is_none() {
            if has_happened() {
                return Ok(true);
            } else if Instant::now() > end {
                bail!("it is still running after {limit:?}: {}", self.printed("stderr")?);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(false)
    }

    /// Lets it go on until it has tried a few times to reach a server that has stopped.
    pub(super) fn resume_until_it_retries(&mut self, server: Server) -> Result<()> {
        let network = &self.rig.network;
        let enough = network.connections(server) + 4;
        network.resume();
        let is_going = self.watch(SLACK, || network.connections(server) >= enough)?;
        ensure!(is_going, "it did not wait for the server: {}", self.printed("stderr")?);
        Ok(())
    }

    /// Gives the exit code, or `None` after a signal.
    pub(super) fn wait(&mut self, limit: Duration) -> Result<Option<i32>> {
        self.watch(limit, || false)?;
        Ok(self.child()?.wait()?.code())
    }

    pub(super) fn child(&mut self) -> Result<&mut Child> {
        Ok(&mut self.child.as_mut().context("it was not started")?.0)
    }

    /// Runs it with nothing in its way.
    pub(super) fn succeeds(&mut self) -> Result<()> {
        self.start(None)?;
        self.ends_right()
    }

    /// It gives the answer and the output of the reference, and leaves nothing else.
    pub(super) fn ends_right(&mut self) -> Result<()> {
        let (code, reference) = (self.wait(SLACK * 2)?, self.reference());
        ensure!(code == reference.code, "exit code {code:?}: {}", self.printed("stderr")?);
        ensure_same("its answer", self.answer()?, &reference.stdout)?;
        let output = self.fetch()?;
        ensure!(self.content(&output)? == reference.after, "wrong output in {}", self.output);
        self.left_nothing(&output)
    }

    /// It ends within `timeout` with exit code 2, and says one of `causes`.
    pub(super) fn fails(&mut self, timeout: Duration, causes: &[&str]) -> Result<()> {
        let (code, stderr) = (self.wait(timeout + SLACK)?, self.printed("stderr")?);
        ensure!(code == Some(2), "exit code {code:?}: {stderr}");
        // `mob-ref verify` prints a row for what it could not check.
        let said = stderr + &self.printed("stdout")?;
        ensure!(causes.iter().any(|cause| said.contains(cause)), "no {causes:?} in: {said}");
        ensure!(!said.contains("bug in Howdah"), "{said}");
        Ok(())
    }

    /// Checks that nothing at all is left of a run that could clean up after itself.
    pub(super) fn left_nothing(&self, output: &Path) -> Result<()> {
        let leftovers = Tree::read(output)?.leftovers;
        ensure!(leftovers.is_empty(), "it left {leftovers:?}");
        Ok(())
    }

    /// After a failure or a kill: the output is whole or absent, what is hidden misleads no reader,
    /// and running it again gives the right output. Says how many hidden names it found.
    pub(super) fn recovers(&mut self) -> Result<usize> {
        self.rig.network.reset(None);
        ensure!(fs::read_dir(self.folder.join("spill"))?.next().is_none(), "it left a spill file");
        let (output, reference) = (self.fetch()?, self.reference());
        let (content, leftovers) = (self.content(&output)?, Tree::read(&output)?.leftovers);
        ensure!(self.is_whole_or_absent(&content), "{} is half written", self.output);
        if let Some(reader) = self.job.reader.filter(|_| !leftovers.is_empty()) {
            let with_leftovers = self.read(reader, &output)?;
            Command::new("rm").arg("-r").args(&leftovers).run()?;
            ensure!(self.read(reader, &output)? == with_leftovers, "{reader} saw {leftovers:?}");
        }
        if content != reference.after || self.job.kind == Kind::Mends {
            (self.flags, self.wrapper) = Default::default();
            self.start(None)?;
            let code = self.wait(SLACK)?;
            ensure!(code == reference.code, "again, {code:?}: {}", self.printed("stderr")?);
            ensure!(
                self.content(&self.fetch()?)? == reference.after,
                "wrong output when run again"
            );
        }
        Ok(leftovers.len())
    }

    fn is_whole_or_absent(&self, content: &Files) -> bool {
        let Reference { before, after, .. } = self.reference();
        let is_either =
            |(name, bytes)| [before, after].iter().any(|it| it.get(name) == Some(bytes));
        content == before
            || content == after
            // HDFS cannot swap two directories.
            || self.in_hdfs.is_some()
                && match self.job.kind {
                    Kind::Replaces(_) => content.is_empty(),
                    Kind::Mends => content.len() == after.len() && content.iter().all(is_either),
                    Kind::Creates | Kind::CreatesRepair => false,
                }
    }

    /// How many of the files that are in its output now are as they should be in the end.
    pub(super) fn finished_files(&self) -> Result<usize> {
        let (content, after) = (self.content(&self.fetch()?)?, &self.reference().after);
        Ok(content.iter().filter(|(name, bytes)| after.get(*name) == Some(bytes)).count())
    }

    /// A local copy of its output. What is in HDFS is read by Hadoop's own client.
    pub(super) fn fetch(&self) -> Result<PathBuf> {
        let target = self.folder.join(self.rig.new_name());
        match &self.in_hdfs {
            Some(path) => drop(self.rig.servers.ask(&[&"get", path, &target])?),
            None => copy(self.output.as_ref(), &target)?,
        }
        Ok(target)
    }

    fn content(&self, output: &Path) -> Result<Files> {
        let mut files = Tree::read(output)?.files;
        if let (Kind::CreatesRepair, Some(reader)) = (self.job.kind, self.job.reader) {
            let operations = self.read(reader, output)?;
            files.values_mut().for_each(|bytes| *bytes = format!("{operations:?}").into());
        }
        Ok(files)
    }

    fn read(&self, reader: &str, output: &Path) -> Result<(Option<i32>, String)> {
        let mut local = Self::blank(self.rig, self.job, Place::Local, Place::Local)?;
        local.output = output.display().to_string();
        let printed = local.command(reader, &local.output)?.output()?;
        Ok((printed.status.code(), String::from_utf8(printed.stdout)?))
    }

    fn command(&self, line: &str, output: &str) -> Result<Command> {
        let new = self.folder.join("new").display().to_string();
        let places = [("IN", self.input.as_str()), ("OUT", output), ("NEW", &new)];
        let fill_in = |word: &str| {
            let filled = places.iter().find_map(|(name, place)| {
                word.strip_prefix(name).map(|rest| format!("{place}{rest}"))
            });
            filled.unwrap_or_else(|| word.to_owned())
        };
        self.rig.command(line.split(' ').map(fill_in))
    }

    fn answer(&self) -> Result<String> {
        Ok(self.printed("stdout")?.replace(&self.output, "OUT").replace(&self.input, "IN"))
    }

    pub(super) fn printed(&self, stream: &str) -> Result<String> {
        Ok(fs::read_to_string(self.folder.join(stream))?)
    }
}
