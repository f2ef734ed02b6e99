//! The real programs that write our inputs, and comparing with their answers.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cluster::Cluster;
use crate::process::{Printed, Run};
use crate::project::{Binaries, python, root};

/// Has Hadoop write the directories `gzip`, `codecs` and `camus` under `uri`.
pub(super) fn store_with_hadoop(cluster: &Cluster, parts: &[PathBuf], uri: &str) -> Result<()> {
    let program = root("xtask/java/seqstats/WriteLogs.java");
    cluster.short_java(program).arg(uri).args(parts).run().map(drop)
}

/// Has Spark write `NAME.runbook.jsonl`, `NAME.hourly.jsonl` and `NAME.parquet` in `output` for each of `inputs`.
pub(super) fn ask_spark(output: &Path, inputs: &[&Path]) -> Result<()> {
    spark("spark_runbook.py", output)?.arg(output).args(inputs).run().map(drop)
}

/// A command for one of our Spark scripts, which may leave files in `scratch`.
pub(super) fn spark(script: &str, scratch: &Path) -> Result<Command> {
    let mut spark = python(&format!("seqstats/{script}"), "spark.txt")?;
    spark.env("SPARK_LOCAL_IP", "127.0.0.1").env("PYTHONDONTWRITEBYTECODE", "1");
    spark.current_dir(scratch);
    Ok(spark)
}

/// Our command for `input`, which prints JSON.
pub(super) fn compute(binaries: &Binaries, input: impl AsRef<OsStr>) -> Result<Command> {
    let mut command = binaries.command("seqstats")?;
    command.args(["compute", "--format", "json"]).arg(input);
    Ok(command)
}

pub(crate) fn parse_rows(json_lines: &str) -> Result<Vec<Value>> {
    json_lines.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// Fails unless we printed the same rows, with the same value in every column that `theirs` have.
pub(crate) fn ensure_agreement(ours: &Printed, theirs: &[Value]) -> Result<()> {
    let ours = ours.json()?;
    let ours = ours.as_array().context("our output is not an array")?;
    ensure!(ours.len() == theirs.len(), "we have {} rows, not {}", ours.len(), theirs.len());
    for (our_row, their_row) in ours.iter().zip(theirs) {
        for (column, value) in their_row.as_object().context("a row is not an object")? {
            ensure!(our_row[column] == *value, "{column} differs:\n  {our_row}\n  {their_row}");
        }
    }
    Ok(())
}
