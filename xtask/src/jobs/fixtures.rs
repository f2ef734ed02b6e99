//! Has Oozie, YARN and Hadoop write their part of `fixtures/jobs`.

use std::fs;

use anyhow::Result;

use super::harness::Environment;
use super::pipeline::Pipeline;
use super::{settings, yarn};
use crate::cluster::Cluster;
use crate::process::Run;
use crate::project::{fresh_dir, root};

pub(super) fn write() -> Result<()> {
    let fixtures = root("fixtures/jobs");
    for directory in ["logs", "replies"] {
        fresh_dir(&fixtures.join(directory))?;
    }
    // A block ends after 256 KiB, which only the compressed log can afford to pass.
    for (compression, lines) in [("gz", 100_000), ("none", 1000)] {
        let cluster = yarn::start(compression)?;
        let [refine, ..] = yarn::run_applications(&cluster, lines)?;
        let target = fixtures.join("logs").join(compression);
        cluster.dfs().args(["-get", "/tmp/logs"]).arg(&target).run()?;
        if compression == "none" {
            fs::write(
                fixtures.join("logs/none.yarn-logs.txt"),
                yarn::official_logs(&cluster, &refine)?,
            )?;
            let mut indexed = cluster.short_java(root("xtask/java/jobs/IndexedLogs.java"));
            indexed.arg(fixtures.join("logs/indexed")).run()?;
            fs::write(root(settings::SITE).join("hadoop.tsv"), settings::ask_hadoop(&cluster)?)?;
            record_replies(&cluster)?;
        }
    }
    Ok(())
}

fn record_replies(cluster: &Cluster) -> Result<()> {
    let environment = Environment::default().with_oozie(cluster, "up")?;
    let pipeline = Pipeline::start(&environment, &["fail/load-text-03"])?;
    let keep = |name: &str, reply: String| {
        let reply = reply
            .replace("\\/", "/")
            .replace(&*pipeline.directory.path().to_string_lossy(), "/data");
        fs::write(root("fixtures/jobs/replies").join(name), reply)
    };
    let load = pipeline.coordinator("load-text")?;
    let workflow = pipeline.field(&format!("{load}@4"), "externalId")?;
    let requests = [
        ("coordinators.json", "jobs?jobtype=coordinator".to_owned()),
        ("coordinator.json", format!("job/{load}?show=info&len=10&order=desc")),
        ("workflow.json", format!("job/{workflow}?show=info")),
    ];
    for (name, path) in requests {
        keep(name, environment.ask_oozie(&path, &[])?.text())?;
    }
    let applications = format!("http://{}/ws/v1/cluster/apps", cluster.address(5));
    Ok(keep("applications.json", environment.curl(&applications, &[])?.text())?)
}
