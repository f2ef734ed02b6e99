//! An edge node of the secured cluster: its site files, a ticket and nothing else.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::cluster::Cluster;
use crate::kdc::Kdc;
use crate::process::{Run, says};
use crate::project::{Binaries, root, scratch_dir};

pub(super) struct Edge<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) kdc: Kdc,
    binaries: &'a Binaries,
    /// Starts the names of this run's tables, and names its directory in HDFS.
    name: String,
    directory: TempDir,
}

impl<'a> Edge<'a> {
    /// Fills the cluster, and gets a ticket that has expired by the time this returns.
    pub(super) fn prepare(cluster: &'a Cluster, binaries: &'a Binaries) -> Result<Self> {
        let name = format!("run{:08x}", fastrand::u32(..));
        let edge =
            Self { cluster, kdc: Kdc::of(cluster), binaries, name, directory: scratch_dir()? };
        edge.kdc.get_brief_ticket("expired")?;
        edge.java("fill", &root("fixtures"))?;
        edge.kdc.await_expiry("expired")?;
        Ok(edge)
    }

    /// A path in the directory where the commands run.
    pub(super) fn local(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// A path in the cluster's directory.
    pub(super) fn of_cluster(&self, name: &str) -> PathBuf {
        self.cluster.directory().join(name)
    }

    /// One of our commands, run by the operator. `@` starts a table's name, and `%` a path in HDFS.
    pub(super) fn command(&self, line: &str) -> Result<Command> {
        let line = line.replace('%', "hdfs:///@").replace('@', &self.name);
        let mut words = line.split_whitespace();
        let mut command = self.binaries.command(words.next().context("no program")?)?;
        command.env_clear().args(words).current_dir(&self.directory);
        command.envs(["HADOOP_CONF_DIR", "HBASE_CONF_DIR"].map(|it| (it, self.cluster.conf_dir())));
        self.kdc.log_in(&mut command, "operator");
        Ok(command)
    }

    /// Fails unless the operator's command exits with 2 and says `cause`.
    pub(super) fn refuses(&self, line: &str, cause: &str) -> Result<()> {
        says(&mut self.command(line)?, 2, cause)
    }

    /// Fails if a command left the output called `name`, or a part of any.
    pub(super) fn ensure_absent(&self, name: &str) -> Result<()> {
        for entry in std::fs::read_dir(&self.directory)? {
            let found = entry?.file_name().to_string_lossy().into_owned();
            ensure!(found != name && !found.starts_with(".howdah"), "{found} was left behind");
        }
        Ok(())
    }

    /// Runs a step of `Secured.java`.
    pub(super) fn java(&self, step: &str, local: &Path) -> Result<()> {
        let mut java = self.cluster.short_java(root("xtask/java/secure/Secured.java"));
        self.kdc.log_in(java.args([step, &self.name]).arg(local), "hadoop").run().map(drop)
    }
}
