//! `seqstats compute --spark` beside the runbook's query in Spark SQL, on the same two workers.

use anyhow::{Result, ensure};

use super::Spark;
use crate::bench::{Bench, measure};
use crate::cluster::{Cluster, ClusterOptions};
use crate::project::{root, scratch_dir};
use crate::seqstats::{ensure_agreement, large_parquet_hour, parse_rows};

const JOB: &str = "seqstats on Spark";

/// On less, starting Spark would be much of either time.
const LEAST_RIVAL_SECONDS: f64 = 60.0;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    if !bench.wants(JOB) {
        return Ok(());
    }
    let program = bench.binaries.command("seqstats")?.get_program().to_owned();
    let options =
        ClusterOptions { name: "spark", services: &["hdfs"], ..ClusterOptions::default() };
    let (cluster, scratch) = (Cluster::start(options)?, scratch_dir()?);
    let (spark, hour) = (Spark::standalone(&cluster, "")?, cluster.upload(&large_parquet_hour()?)?);
    let compute = || {
        let mut command = spark.on_edge_node(&program);
        command.args(["compute", "--format", "json", &hour]);
        command
    };
    let ours = measure(1, || {
        let mut command = compute();
        command.args(["--spark", &spark.master]);
        Ok(command)
    })?;
    let theirs = measure(0, || {
        let mut submit = spark.submit();
        submit.args(["--executor-memory", "4g"]).current_dir(&scratch);
        submit.arg(root("xtask/python/seqstats/spark_rival.py")).arg(&hour);
        Ok(submit)
    })?;
    ensure_agreement(&ours.printed, &parse_rows(&theirs.printed.text())?)?;
    bench.record(JOB, &ours, "Spark SQL", &theirs, 3.0);
    let alone = measure(1, || Ok(compute()))?;
    ensure!(alone.printed.stdout == ours.printed.stdout, "without Spark, the answer is another");
    eprintln!("the same from HDFS without Spark: {:.2} s", alone.seconds);
    ensure!(theirs.seconds >= LEAST_RIVAL_SECONDS, "{JOB}: this machine needs a larger input");
    Ok(())
}
