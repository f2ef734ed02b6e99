//! The commands' `--spark`, on a real standalone master and on YARN.

mod bench;
mod interop;
mod trial;
mod yarn;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::Chores;
use crate::cluster::Cluster;
use crate::process::{Run, signal};
use crate::project::interpreter;

pub(crate) const CHORES: Chores = Chores {
    interop: interop::run,
    generate: || crate::seqstats::large_parquet_hour().map(drop),
    bench: bench::run,
    ..Chores::NONE
};

/// For JVMs that are not timed.
const QUICK_JVM: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

/// Spark on a cluster, which stops it too.
struct Spark<'a> {
    cluster: &'a Cluster,
    master: String,
    home: PathBuf,
    python: PathBuf,
    jvm_options: String,
}

impl<'a> Spark<'a> {
    fn standalone(cluster: &'a Cluster, jvm_options: &str) -> Result<Self> {
        Self::start(cluster, format!("spark://{}", cluster.address(12)), jvm_options)
    }

    fn start(cluster: &'a Cluster, master: String, jvm_options: &str) -> Result<Self> {
        let mut python = interpreter("spark.txt")?;
        let home = python.args(["-c", "import pyspark; print(pyspark.__path__[0])"]).run()?.text();
        let (home, python) = (home.trim().into(), python.get_program().into());
        let spark = Self { cluster, master, home, python, jvm_options: jvm_options.to_owned() };
        spark.ensure_up().map(|()| spark)
    }

    /// Starts whatever is not running.
    fn ensure_up(&self) -> Result<()> {
        self.cluster
            .script("spark")
            .args(self.master.starts_with("spark://").then_some("standalone"))
            .env("SPARK_HOME", &self.home)
            .env("JAVA_OPTS", &self.jvm_options)
            .run()
            .map(drop)
    }

    fn kill_worker(&self) -> Result<()> {
        let id = fs::read_to_string(self.cluster.directory().join("pids/8-spark-worker2"))?;
        signal("KILL", id.trim().parse()?)
    }

    /// A command with the variables that an edge node has.
    fn on_edge_node(&self, program: impl AsRef<Path>) -> Command {
        let (mut command, settings) = (Command::new(program.as_ref()), self.cluster.conf_dir());
        command.env("SPARK_HOME", &self.home).env("SPARK_CONF_DIR", settings.join("spark"));
        command.env("PYSPARK_PYTHON", &self.python).env("PYTHONDONTWRITEBYTECODE", "1");
        command.env("HADOOP_CONF_DIR", &settings).env("HBASE_CONF_DIR", &settings);
        command.env("SPARK_LOCAL_IP", "127.0.0.1");
        command
    }

    fn submit(&self) -> Command {
        let mut command = self.on_edge_node(self.home.join("bin/spark-submit"));
        command.args(["--master", &self.master]);
        command
    }
}
