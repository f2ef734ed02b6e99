//! Real Hadoop and HBase on loopback, through the script in `xtask/cluster`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::java::path_with_java_17;
use crate::process::Run;
use crate::project::{fresh_dir, root, work_dir};

/// How many ports a cluster takes from its first one on.
const PORTS: u16 = 20;

#[derive(Clone, Copy, Default)]
pub(crate) struct ClusterOptions<'a> {
    /// Names its directory, so clusters with different settings need different names.
    pub(crate) name: &'a str,
    /// Any of `hdfs`, `hbase`, `thrift` and `yarn`, in that order. None gives just the jars.
    pub(crate) services: &'a [&'a str],
    /// A release of Hadoop that is older than the one in `pom.xml`, and so runs on Java 17.
    pub(crate) older_hadoop: Option<&'a str>,
    /// `name=value` pairs for `hdfs-site.xml`.
    pub(crate) hdfs_site: &'a [&'a str],
    /// `name=value` pairs for `hbase-site.xml`.
    pub(crate) hbase_site: &'a [&'a str],
    /// Whether to start on the data of the last run, and not empty.
    pub(crate) keep_data: bool,
}

/// A cluster that stops when dropped, unless it was found running.
pub(crate) struct Cluster {
    directory: PathBuf,
    port: u16,
    stop_on_drop: bool,
    /// The `PATH`, if the usual one would find the wrong Java.
    path: Option<OsString>,
}

impl ClusterOptions<'_> {
    /// The cluster of `interop` and `fixtures`. It may hold what earlier runs left in it.
    pub(crate) fn shared() -> Self {
        Self { name: "shared", services: &["hdfs", "hbase"], ..Self::default() }
    }
}

impl Cluster {
    pub(crate) fn start(options: ClusterOptions<'_>) -> Result<Self> {
        let directory = work_dir("cluster").join(options.name);
        let was_running = script(&directory).arg("running").status()?.success();
        let port_file = directory.join("port");
        if !(port_file.exists() && (was_running || options.keep_data)) {
            script(&directory).arg("down").run()?;
            fresh_dir(&directory)?;
            fs::write(&port_file, free_ports()?.to_string())?;
        }
        let port = fs::read_to_string(port_file)?.parse()?;
        let path = options.older_hadoop.map(|_| path_with_java_17()).transpose()?;
        let cluster = Self { directory, port, stop_on_drop: !was_running, path };
        cluster
            .script("cluster")
            .env("CLUSTER_HADOOP", options.older_hadoop.unwrap_or_default())
            .env("CLUSTER_HDFS_SITE", options.hdfs_site.join(" "))
            .env("CLUSTER_HBASE_SITE", options.hbase_site.join(" "))
            .arg("up")
            .run()
            .context("the cluster needs Java 25 and Maven 3.10")?;
        cluster.ensure_up(options.services)?;
        Ok(cluster)
    }

    /// Only the jars: nothing is started. Their directory is kept, as another task may be using it.
    pub(crate) fn without_servers(older_hadoop: Option<&str>) -> Result<Self> {
        let name = &format!("jars{}", older_hadoop.unwrap_or_default());
        Self::start(ClusterOptions { name, older_hadoop, keep_data: true, ..Default::default() })
    }

    /// Starts those of `services` that are not running.
    pub(crate) fn ensure_up(&self, services: &[&str]) -> Result<()> {
        self.script("cluster").arg("up").args(services).run().map(drop)
    }

    /// A script in `xtask/cluster`, set up to work on this cluster.
    pub(crate) fn script(&self, name: &str) -> Command {
        let mut command = Command::new(root("xtask/cluster").join(name));
        command.env("CLUSTER_DIR", &self.directory).env("CLUSTER_PORT", self.port.to_string());
        command.envs(self.path.iter().map(|path| ("PATH", path)));
        command
    }

    /// Adds `name=value` pairs to `SITE-site.xml`.
    pub(crate) fn add(&self, site: &str, settings: &[String]) -> Result<()> {
        script(&self.directory).args(["add", site]).args(settings).run().map(drop)
    }

    pub(crate) fn leave_running(mut self) {
        self.stop_on_drop = false;
        println!("HDFS is at {}", self.hdfs("/"));
        println!("export CLUSTER_DIR={}", self.directory.display());
        println!("export HADOOP_CONF_DIR={0} HBASE_CONF_DIR={0}", self.conf_dir().display());
    }

    /// Stops every cluster of this checkout, also those that an interrupted task left behind.
    pub(crate) fn stop_all() -> Result<()> {
        fs::create_dir_all(work_dir("cluster"))?;
        fs::read_dir(work_dir("cluster"))?
            .try_for_each(|entry| script(&entry?.path()).arg("down").run().map(drop))
    }

    /// Where its data, logs and settings are.
    pub(crate) fn directory(&self) -> &Path {
        &self.directory
    }

    /// Its class path.
    pub(crate) fn jars(&self) -> Result<String> {
        Ok(fs::read_to_string(self.directory.join("classpath"))?)
    }

    /// Serves as `HADOOP_CONF_DIR` and `HBASE_CONF_DIR`.
    pub(crate) fn conf_dir(&self) -> PathBuf {
        self.directory.join("conf")
    }

    /// The port at this distance from the first: see the cluster's README.
    pub(crate) fn port(&self, offset: u16) -> u16 {
        self.port + offset
    }

    /// `HOST:PORT` of the service at that [`port`](Self::port).
    pub(crate) fn address(&self, offset: u16) -> String {
        format!("{}:{}", Ipv4Addr::LOCALHOST, self.port(offset))
    }

    /// The URI of an absolute path in its HDFS.
    pub(crate) fn hdfs(&self, path: &str) -> String {
        format!("hdfs://{}{path}", self.address(0))
    }

    /// A JVM with the cluster's jars and settings, for a class or a single `.java` file.
    pub(crate) fn java(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.script("cluster");
        command.arg("java").arg(program).env("TZ", "UTC").env("LC_ALL", "C.UTF-8");
        command
    }

    /// As [`java`](Self::java), but quick to start and slow to run: never for a rival.
    pub(crate) fn short_java(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.java(program);
        command.env("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        command
    }

    /// `hdfs dfs`.
    pub(crate) fn dfs(&self) -> Command {
        self.short_java("org.apache.hadoop.fs.FsShell")
    }

    /// Copies a local file or directory to a new directory in HDFS, and gives the copy's URI.
    pub(crate) fn upload(&self, local: &Path) -> Result<String> {
        let name = local.file_name().context("nothing to upload")?.to_string_lossy();
        let uri = format!("{}/{name}", self.scratch());
        self.short_java(root("xtask/java/Upload.java")).arg(local).arg(&uri).run()?;
        Ok(uri)
    }

    /// The URI of a path in HDFS that nothing uses yet.
    pub(crate) fn scratch(&self) -> String {
        self.hdfs(&format!("/scratch/{:016x}", fastrand::u64(..)))
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if self.stop_on_drop
            && let Err(error) = script(&self.directory).arg("down").run()
        {
            eprintln!("{error:#}");
        }
    }
}

/// An address under the host name that the principals and the certificate have.
pub(crate) fn by_name(address: &str) -> String {
    address.replace("127.0.0.1", "localhost")
}

fn script(directory: &Path) -> Command {
    let mut command = Command::new(root("xtask/cluster/cluster"));
    command.env("CLUSTER_DIR", directory);
    command
}

/// The first of a run of free ports, picked at random so that clusters starting at once differ.
fn free_ports() -> Result<u16> {
    let is_free = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
    let mut candidates = (0..100).map(|_| 19_000 + PORTS * fastrand::u16(..500));
    candidates.find(|&first| (first..first + PORTS).all(is_free)).context("no free ports")
}
