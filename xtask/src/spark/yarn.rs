//! Spark on YARN, in clusters of their own.

use anyhow::Result;

use super::interop::title;
use super::trial::{COMPARE, COMPUTE, Trial, VERIFY};
use super::{QUICK_JVM, Spark};
use crate::cluster::{Cluster, ClusterOptions};
use crate::kdc::Kdc;
use crate::process::{Run, check};
use crate::project::Binaries;

pub(super) fn run(binaries: &Binaries) -> Result<()> {
    plain(binaries)?;
    kerberized(binaries)
}

fn plain(binaries: &Binaries) -> Result<()> {
    let cluster = start("spark-yarn", &["hdfs"], &[])?;
    let trial =
        Trial::new(Spark::start(&cluster, "yarn".into(), QUICK_JVM)?, binaries, Vec::new())?;
    [COMPUTE, VERIFY].into_iter().try_for_each(|line| {
        check(&format!("{} gives on YARN what it does here", title(line)), || trial.agree(line))
    })
}

/// Only the edge node has a ticket, so the tasks read and write HDFS by the delegation token.
fn kerberized(binaries: &Binaries) -> Result<()> {
    let cluster =
        start("spark-kerberos", &["kerberos", "hdfs"], &["resourcemanager", "nodemanager"])?;
    let kdc = Kdc::of(&cluster);
    let as_user = |user| kdc.variables(user).map(|(name, path)| (name, path.into())).to_vec();
    let shared = ["/tmp", "/scratch", "/user"];
    for words in [&["-mkdir", "-p"], &["-chmod", "1777"]] {
        kdc.log_in(&mut cluster.dfs(), "hadoop").args(words).args(shared).run()?;
    }
    let options = std::fs::read_to_string(cluster.directory().join("jvm.options"))?;
    let options = format!("{QUICK_JVM} {}", options.replace('\n', " "));
    let trial = Trial::new(
        Spark::start(&cluster, "yarn".into(), &options)?,
        binaries,
        as_user("operator"),
    )?;
    check("table-diff gives on a Kerberized YARN what it does here", || trial.agree(COMPARE))
}

/// `logins` are the roles that need a principal.
fn start(name: &str, services: &[&str], logins: &[&str]) -> Result<Cluster> {
    let cluster = Cluster::start(ClusterOptions { name, services, ..ClusterOptions::default() })?;
    let keytab = cluster.directory().join("kdc/all.keytab");
    let mut settings = Vec::new();
    for role in logins {
        settings.push(format!("yarn.{role}.principal=hadoop/localhost@HOWDAH.TEST"));
        settings.push(format!("yarn.{role}.keytab={}", keytab.display()));
    }
    cluster.add("yarn", &settings)?;
    cluster.ensure_up(&["yarn"]).map(|()| cluster)
}
