//! Our binary, and `curl` as the witness of what the servers really hold.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::cluster::{Cluster, ClusterOptions, by_name};
use crate::process::{Printed, Run};
pub(super) use crate::process::{says, wait_until};
use crate::project::{Binaries, root, scratch_dir, work_dir};

/// The variables under which programs reach the test's servers, and no others.
#[derive(Clone, Default)]
pub(super) struct Environment(Vec<(&'static str, OsString)>);

/// Runs `seqstats` in a directory of its own.
pub(super) struct Seqstats {
    program: PathBuf,
    pub(super) directory: TempDir,
    pub(super) environment: Environment,
}

impl Environment {
    pub(super) fn with(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.0.push((name, value.into()));
        self
    }

    /// Runs one of the scripts in `xtask/cluster/oozie`, and points at the Oozie that it started.
    pub(super) fn with_oozie(self, cluster: &Cluster, script: &str) -> Result<Self> {
        cluster.script(&format!("oozie/{script}")).run()?;
        Ok(self.with("OOZIE_URL", web_url(cluster, 10) + "/oozie"))
    }

    /// Asks for `url`, with a ticket if the server wants one.
    pub(super) fn curl(&self, url: &str, more: &[&str]) -> Result<Printed> {
        let mut curl = Command::new("curl");
        curl.args(["-sS", "--fail", "--noproxy", "*", "--negotiate", "-u", ":"]).args(more);
        curl.arg(url).envs(self.0.clone()).run()
    }

    pub(super) fn ask_oozie(&self, path: &str, more: &[&str]) -> Result<Printed> {
        let (_, url) = self.0.iter().find(|it| it.0 == "OOZIE_URL").context("no Oozie")?;
        self.curl(&format!("{}/v2/{path}", url.display()), more)
    }
}

impl Seqstats {
    pub(super) fn new(
        binaries: &Binaries,
        cluster: &Cluster,
        environment: Environment,
    ) -> Result<Self> {
        let program = binaries.command("seqstats")?.get_program().into();
        let environment = environment.with("HADOOP_CONF_DIR", cluster.conf_dir());
        Ok(Self { program, directory: scratch_dir()?, environment })
    }

    /// `words` are split at spaces.
    pub(super) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.env_clear().envs(self.environment.0.clone()).current_dir(&self.directory);
        command.args(words.split(' '));
        command
    }

    /// Of each row that it prints, the `columns` with spaces between.
    pub(super) fn rows(&self, words: &str, code: i32, columns: &[&str]) -> Result<Vec<String>> {
        let rows = self.command(words).args(["--format", "json"]).expect_exit(code)?.json()?;
        fields(&rows, columns)
    }

    /// Fails unless it exits with 2 and says `message`.
    pub(super) fn refuses(&self, words: &str, message: &str) -> Result<()> {
        says(&mut self.command(words), 2, message)
    }
}

/// A prepared, empty cluster on which nothing runs yet.
pub(super) fn fresh_cluster(name: &str) -> Result<Cluster> {
    let mut down = Command::new(root("xtask/cluster/cluster"));
    down.env("CLUSTER_DIR", work_dir("cluster").join(name)).arg("down").run()?;
    Cluster::start(ClusterOptions { name, ..ClusterOptions::default() })
}

/// A web port under the host name that its Kerberos principal has.
pub(super) fn web_url(cluster: &Cluster, offset: u16) -> String {
    format!("http://{}", by_name(&cluster.address(offset)))
}

pub(super) fn fields(rows: &Value, columns: &[&str]) -> Result<Vec<String>> {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line =
        |row: &Value| columns.iter().map(|&it| plain(&row[it])).collect::<Vec<_>>().join(" ");
    Ok(rows.as_array().with_context(|| format!("no list: {rows}"))?.iter().map(line).collect())
}

#[track_caller]
pub(super) fn same(found: Vec<String>, expected: &[impl AsRef<str>]) -> Result<()> {
    let expected: Vec<_> = expected.iter().map(AsRef::as_ref).collect();
    let place = std::panic::Location::caller();
    ensure!(found == expected, "{place}: found {found:#?}, not {expected:#?}");
    Ok(())
}
