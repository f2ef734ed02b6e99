//! `seqstats jobs` against YARN.

use anyhow::{Context, Result, ensure};

use super::harness::{Environment, Seqstats, fresh_cluster, same, wait_until};
use crate::cluster::Cluster;
use crate::process::{Run, check, ensure_same};
use crate::project::root;

pub(super) const YARN_LOGS: &str = "org.apache.hadoop.yarn.client.cli.LogsCLI";

/// HDFS and YARN, which aggregates logs with `compression`, and cuts even small ones into chunks.
pub(super) fn start(compression: &str) -> Result<Cluster> {
    start_with(&[
        ("yarn.nodemanager.log-aggregation.compression-type", compression),
        ("tfile.io.chunk.size", "5000"),
    ])
}

pub(super) fn start_with(settings: &[(&str, &str)]) -> Result<Cluster> {
    let cluster = fresh_cluster("jobs")?;
    let always = [("yarn.nodemanager.log-container-debug-info.enabled", "false")];
    let settings = settings.iter().chain(&always).map(|(name, value)| format!("{name}={value}"));
    cluster.add("yarn", &Vec::from_iter(settings))?;
    cluster.ensure_up(&["hdfs", "yarn"])?;
    Ok(cluster)
}

/// Submits `refine`, whose worker prints `lines`, `broken` and `stuck`, and waits until the logs of
/// the first two are aggregated. Gives their ids.
pub(super) fn run_applications(cluster: &Cluster, lines: usize) -> Result<[String; 3]> {
    let master = format!(
        "CLUSTER_DIR='{}' JAVA_OPTS=-XX:TieredStopAtLevel=1 '{}' java '{}' {lines} 2>/dev/null",
        cluster.directory().display(),
        root("xtask/cluster/cluster").display(),
        root("xtask/java/jobs/Master.java").display(),
    );
    let applications =
        ["refine", &master, "broken", "echo oops >&2; exit 3", "stuck", "echo waiting; sleep 600"];
    let ids = submit(cluster, &applications)?;
    ids[..2].iter().try_for_each(|id| await_aggregation(cluster, id))?;
    ids.try_into().ok().context("expected three ids")
}

/// Takes each application's name and shell command.
pub(super) fn submit(cluster: &Cluster, applications: &[&str]) -> Result<Vec<String>> {
    let mut submit = cluster.short_java(root("xtask/java/jobs/Submit.java"));
    let printed = submit.env("HADOOP_USER_NAME", "etl").args(applications).run()?;
    Ok(printed.text().lines().map(str::to_owned).collect())
}

fn await_aggregation(cluster: &Cluster, id: &str) -> Result<()> {
    let url = format!("http://{}/ws/v1/cluster/apps/{id}", cluster.address(5));
    wait_until(&format!("the logs of {id} are aggregated"), || {
        let reply = Environment::default().curl(&url, &[])?.json()?;
        Ok(reply["app"]["logAggregationStatus"] == "SUCCEEDED")
    })
}

/// What `yarn logs` prints.
pub(super) fn official_logs(cluster: &Cluster, id: &str) -> Result<Vec<u8>> {
    Ok(cluster.short_java(YARN_LOGS).args(["-applicationId", id]).run()?.stdout)
}

pub(super) fn interop(seqstats: &Seqstats, cluster: &Cluster) -> Result<()> {
    let [refine, broken, stuck] = run_applications(cluster, 100_000)?;
    let logs = |words: String| {
        Ok::<_, anyhow::Error>(seqstats.command(&format!("jobs logs {words}")).run()?.text())
    };
    check("jobs list, info and late on YARN", || {
        let list = |flags| {
            seqstats.rows(&format!("jobs list --type application {flags}"), 0, &["name", "status"])
        };
        same(list("--user etl")?, &["stuck ACCEPTED", "broken FAILED", "refine SUCCEEDED"])?;
        same(list("--status succeeded,failed --limit 1")?, &["broken FAILED"])?;
        same(list("--name refine")?, &["refine SUCCEEDED"])?;
        ensure!(list("--user nobody")?.is_empty());
        let job = broken.replace("application", "job");
        ensure!(
            seqstats.rows(&format!("jobs info {job}"), 0, &["note"])?[0].contains("exitCode: 3")
        );
        seqstats.refuses(&format!("jobs info {broken}0"), "not found")?;
        same(seqstats.rows("jobs late --type application --after 0s", 1, &["id"])?, &[&stuck])?;
        seqstats.command("jobs late --type application").run().map(drop)
    })?;
    check("jobs logs of a running application", || {
        ensure!(logs(stuck.clone())?.contains(": stdout (8 bytes) <==\nwaiting\n\n"));
        ensure!(logs(format!("{stuck} --file stdout --tail 4"))?.ends_with("<==\ning\n\n"));
        Ok(())
    })?;
    check("jobs logs of a finished application equal `yarn logs`", || {
        let theirs = in_our_layout(&official_logs(cluster, &refine)?)?;
        ensure!(theirs.len() > 1_700_000, "`yarn logs` gave only {} bytes", theirs.len());
        let mut command = seqstats.command(&format!("jobs logs {refine}"));
        ensure_same("the logs", command.run()?.stdout, &theirs)?;
        // With no ResourceManager to name the owner.
        command.env_remove("HADOOP_CONF_DIR").args(["--log-dir", &cluster.hdfs("/tmp/logs")]);
        ensure_same("the logs", command.run()?.stdout, &theirs)?;
        seqstats.refuses(&format!("jobs logs {refine}0"), "holds no aggregated logs")
    })?;
    check("jobs kill on YARN", || {
        seqstats.refuses(&format!("jobs kill {stuck}"), "a script needs --yes")?;
        let words = format!("jobs kill {stuck} {broken} --yes");
        same(seqstats.rows(&words, 0, &["name", "status"])?, &["stuck KILLED", "broken FAILED"])?;
        await_aggregation(cluster, &stuck)?;
        ensure!(logs(format!("{stuck} --file stdout"))?.ends_with("<==\nwaiting\n\n"));
        Ok(())
    })
}

/// Puts our line, in place of those of `yarn logs`, before each file's content.
pub(super) fn in_our_layout(mut theirs: &[u8]) -> Result<Vec<u8>> {
    let (mut ours, [mut place, mut name, mut size]) = (Vec::new(), [""; 3]);
    while let Some(end) = theirs.iter().position(|&byte| byte == b'\n') {
        let line = str::from_utf8(&theirs[..end])?;
        theirs = &theirs[end + 1..];
        match line.split_once(':') {
            Some(("Container", rest)) => place = rest.trim(),
            Some(("LogType", rest)) => name = rest,
            Some(("LogLength", rest)) => size = rest,
            Some(("LogContents", _)) => {
                let content = theirs.split_off(..size.parse()?).context("a short log")?;
                ours.extend(format!("==> {place}: {name} ({size} bytes) <==\n").bytes());
                ours.extend_from_slice(content);
                ours.push(b'\n');
            }
            _ => {}
        }
    }
    Ok(ours)
}
