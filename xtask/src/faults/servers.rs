//! Two NameNodes and five DataNodes that stop and start on command.

use std::cell::{Cell, RefCell};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::process::{ChildStdout, Stdio};

use anyhow::{Context, Result, ensure};

use crate::cluster::{Cluster, ClusterOptions};
use crate::process::Background;
use crate::project::root;

/// A NameNode or DataNode, by the distance of its port from the first.
pub(super) type Server = u16;

pub(super) const NAME_NODES: Range<Server> = 0..2;
pub(super) const DATA_NODES: Range<Server> = 2..7;
pub(super) const ALL: Range<Server> = NAME_NODES.start..DATA_NODES.end;

pub(super) struct Servers {
    java: RefCell<(Background, BufReader<ChildStdout>)>,
    active: Cell<Server>,
    stopped: RefCell<Vec<Server>>,
    cluster: Cluster,
}

impl Servers {
    pub(super) fn start() -> Result<Self> {
        let cluster = Cluster::start(ClusterOptions { name: "faults", ..Default::default() })?;
        let mut java = cluster.short_java(root("xtask/java/faults/HaCluster.java"));
        java.arg(cluster.directory().join("data"));
        java.args([cluster.port(0).to_string(), DATA_NODES.len().to_string()]);
        java.stderr(File::create(cluster.directory().join("logs/servers.log"))?);
        let mut java = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(java.stdout.take().context("no pipe")?);
        let (active, stopped) = Default::default();
        Ok(Self { java: RefCell::new((Background(java), replies)), active, stopped, cluster })
    }

    pub(super) fn port(&self, server: Server) -> u16 {
        self.cluster.port(server)
    }

    pub(super) fn active(&self) -> Server {
        self.active.get()
    }

    /// Has `HaCluster.java` do something, and gives its answer.
    pub(super) fn ask(&self, words: &[&dyn AsRef<OsStr>]) -> Result<String> {
        let words: Vec<_> = words.iter().map(|word| word.as_ref().to_string_lossy()).collect();
        let (java, replies) = &mut *self.java.borrow_mut();
        let mut reply = String::new();
        writeln!(java.0.stdin.as_mut().context("no pipe")?, "{}", words.join("\t"))?;
        replies.read_line(&mut reply)?;
        let logs = self.cluster.directory().join("logs");
        ensure!(!reply.is_empty(), "the servers failed at {words:?}: see {}", logs.display());
        Ok(reply.trim().to_owned())
    }

    pub(super) fn stop(&self, server: Server) -> Result<()> {
        self.stopped.borrow_mut().push(server);
        self.ask(&[&"stop", &server.to_string()]).map(drop)
    }

    /// Makes the other NameNode the active one.
    pub(super) fn fail_over(&self) -> Result<()> {
        self.active.set(1 - self.active());
        self.ask(&[&"activate", &self.active().to_string()]).map(drop)
    }

    /// Starts what was stopped.
    pub(super) fn mend(&self) -> Result<()> {
        let stopped = self.stopped.take();
        for server in &stopped {
            self.ask(&[&"start", &server.to_string()])?;
        }
        if stopped.contains(&self.active()) {
            self.ask(&[&"activate", &self.active().to_string()])?;
        }
        self.ask(&[&"settle"]).map(drop)
    }
}
