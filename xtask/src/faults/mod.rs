//! All four tools on an HA name service, while its servers, the network, the disk and they
//! themselves fail.

mod coding;
mod embedding;
mod full_disk;
mod inputs;
mod jobs;
mod kills;
mod names;
mod network;
mod open_files;
mod outages;
mod run;
mod servers;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::process::{Run as _, check};
use crate::project::scratch_dir;
use crate::{Chores, Interop};
use jobs::{JOBS, Job, LONG_FILE};
use network::Network;
use run::{Place, Reference, Run};
use servers::Servers;

pub(crate) const CHORES: Chores = Chores { interop, ..Chores::NONE };

/// Runs only the tests whose names hold its value, or one of its values between `|`.
const FILTER: &str = "FAULTS_ONLY";

struct Rig<'a> {
    interop: &'a Interop,
    servers: Servers,
    network: Network,
    scratch: TempDir,
    references: BTreeMap<&'static str, Reference>,
    names_given: Cell<u32>,
    next_job: Cell<usize>,
}

fn interop(interop: &Interop) -> Result<()> {
    let rig = Rig::start(interop)?;
    let parts = [
        names::tests,
        open_files::tests,
        coding::tests,
        embedding::tests,
        full_disk::tests,
        kills::tests,
        outages::tests,
    ];
    parts.iter().try_for_each(|tests| tests(&rig))
}

impl<'a> Rig<'a> {
    fn start(interop: &'a Interop) -> Result<Self> {
        let servers = Servers::start()?;
        let (references, names_given, next_job) = Default::default();
        let (network, scratch) = (Network::before(&servers)?, scratch_dir()?);
        let mut rig =
            Self { interop, servers, network, scratch, references, names_given, next_job };
        inputs::write_site(&rig.site(), &rig.servers)?;
        inputs::write_inputs(&rig.inputs())?;
        let compare = "table-diff -src src -dst dst -master src -outdir repair";
        rig.command(compare.split(' '))?.current_dir(rig.inputs()).expect_exit(1)?;
        inputs::write(&rig.scratch.path().join("long.json"), &inputs::long_table())?;
        for job in JOBS.into_iter().chain([&LONG_FILE]) {
            let reference = Reference::make(&rig, job).context(job.name)?;
            rig.references.insert(job.name, reference);
        }
        rig.servers.ask(&[&"put", &rig.inputs(), &"/in"])?;
        check("each tool on an HA name service, through ${variables} and xi:include", || {
            for job in JOBS {
                Run::new(&rig, job, Place::Hdfs, Place::Hdfs)?.succeeds().context(job.name)?;
                let traffic = rig.network.traffic();
                rig.references.entry(job.name).and_modify(|reference| reference.traffic = traffic);
            }
            Ok(())
        })?;
        Ok(rig)
    }

    fn inputs(&self) -> PathBuf {
        self.scratch.path().join("in")
    }

    fn site(&self) -> PathBuf {
        self.scratch.path().join("site")
    }

    fn new_name(&self) -> String {
        format!("run-{}", self.names_given.replace(self.names_given.get() + 1))
    }

    /// One of our binaries with its arguments, on an edge node of the cluster.
    fn command(&self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Command> {
        let mut words = words.into_iter().map(|word| word.as_ref().to_owned());
        let mut command = self.interop.binaries.command(&words.next().context("no program")?)?;
        command.args(words).args(["--format", "csv"]).env("HADOOP_CONF_DIR", self.site());
        command.env_remove("HBASE_CONF_DIR").current_dir(self.scratch.path());
        Ok(command)
    }

    fn check(&self, name: &str, test: impl FnOnce() -> Result<()>) -> Result<()> {
        let wanted = std::env::var(FILTER).unwrap_or_default();
        if !wanted.split('|').any(|text| name.contains(text)) {
            println!("left out by {FILTER}: {name}");
            return Ok(());
        }
        self.network.reset(None);
        check(name, || test().and_then(|()| self.servers.mend()))
    }

    /// Tests every job under `--full`, and else the next `few` in turn.
    fn check_jobs(&self, name: &str, few: usize, test: impl Fn(&Job) -> Result<()>) -> Result<()> {
        let count = if self.interop.full { JOBS.len() } else { few };
        let first = self.next_job.replace(self.next_job.get() + count);
        if count == 0 {
            return Ok(());
        }
        self.check(name, || {
            JOBS.iter()
                .cycle()
                .skip(first)
                .take(count)
                .try_for_each(|job| test(job).and_then(|()| self.servers.mend()).context(job.name))
        })
    }

    /// A run that reads and writes HDFS.
    fn run<'b>(&'b self, job: &'b Job) -> Result<Run<'b>> {
        Run::new(self, job, Place::Hdfs, Place::Hdfs)
    }
}
