//! The large inputs in HDFS, beside fetching them with Hadoop's client and then reading them locally.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;

use crate::Chores;
use crate::bench::{Bench, measure};
use crate::cluster::{Cluster, ClusterOptions};
use crate::process::ensure_same;
use crate::project::{fresh_dir, scratch_dir};

pub(crate) const CHORES: Chores = Chores { bench, ..Chores::NONE };

struct Job {
    name: &'static str,
    /// Each `_` stands for an input.
    command: &'static str,
    inputs: fn() -> Result<Vec<PathBuf>>,
    code: i32,
}

const COMPARISON: &str = "table-diff -src _ -dst _ -master src -outdir out";

const JOBS: [Job; 4] = [
    Job {
        name: "HDFS: fsimage report users",
        command: "fsimage report users _",
        inputs: || Ok(vec![crate::fsimage::large_images()?.join("plain.img")]),
        code: 0,
    },
    Job {
        name: "HDFS: seqstats, Parquet",
        command: "seqstats compute _",
        inputs: || Ok(vec![crate::seqstats::large_parquet_hour()?]),
        code: 1,
    },
    Job {
        name: "HDFS: table-diff, Parquet",
        command: COMPARISON,
        inputs: || tables("parquet"),
        code: 1,
    },
    Job { name: "HDFS: table-diff, JSON", command: COMPARISON, inputs: || tables("json"), code: 1 },
];

fn tables(extension: &str) -> Result<Vec<PathBuf>> {
    let directory = crate::table_diff::large_tables()?;
    Ok(["src", "dst"].map(|side| directory.join(side).with_extension(extension)).into())
}

fn bench(bench: &mut Bench) -> Result<()> {
    let wanted: Vec<_> = JOBS.iter().filter(|job| bench.wants(job.name)).collect();
    if wanted.is_empty() {
        return Ok(());
    }
    let options = ClusterOptions { name: "remote", services: &["hdfs"], ..Default::default() };
    let cluster = Cluster::start(options)?;
    wanted.into_iter().try_for_each(|job| job.compare(bench, &cluster))
}

impl Job {
    fn compare(&self, bench: &mut Bench, cluster: &Cluster) -> Result<()> {
        let (local, scratch) = ((self.inputs)()?, scratch_dir()?);
        let remote: Vec<_> = local.iter().map(|it| cluster.upload(it)).collect::<Result<_>>()?;
        let time =
            |inputs: Vec<&OsStr>| {
                measure(self.code, || {
                    fresh_dir(scratch.path())?;
                    let (mut words, mut inputs) = (self.command.split(' '), inputs.iter().copied());
                    let mut command = bench.binaries.command(words.next().unwrap_or_default())?;
                    command.args(words.filter_map(|it| {
                        if it == "_" { inputs.next() } else { Some(it.as_ref()) }
                    }));
                    command.current_dir(&scratch).env("HADOOP_CONF_DIR", cluster.conf_dir());
                    Ok(command)
                })
            };
        let ours = time(remote.iter().map(AsRef::as_ref).collect())?;
        let mut bar = time(local.iter().map(AsRef::as_ref).collect())?;
        ensure_same(self.name, &ours.printed.stdout, &bar.printed.stdout)?;
        let fetch = measure(0, || {
            fresh_dir(scratch.path())?;
            let mut get = cluster.java("org.apache.hadoop.fs.FsShell");
            get.args(["-get", "-t", "2"]).args(&remote).arg(scratch.path());
            Ok(get)
        })?;
        (bar.seconds, bar.peak) = (bar.seconds + fetch.seconds, bar.peak.max(fetch.peak));
        bench.record(self.name, &ours, "hdfs dfs -get, then local", &bar, 2.0);
        Ok(())
    }
}
