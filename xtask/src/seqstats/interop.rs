//! `seqstats` on files in a live HDFS.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::oracles::{ask_spark, compute, ensure_agreement, parse_rows, spark, store_with_hadoop};
use super::{FIXTURES, hour};
use crate::Interop;
use crate::process::{Run, check};
use crate::project::{root, scratch_dir};

/// Enough for the files to span several HDFS blocks.
const RECORDS_PER_HOST: u32 = 30_000;

pub(super) fn run(interop: &Interop) -> Result<()> {
    let Interop { cluster, binaries, full } = interop;
    let agrees = |input: &str, expected: &[Value]| {
        ensure_agreement(&compute(binaries, input)?.expect_exit(1)?, expected)
    };
    let answer_in = |path: &Path| parse_rows(&fs::read_to_string(path)?);

    let (scratch, fixtures) = (scratch_dir()?, root(FIXTURES));
    let (plain, stored) = (scratch.path().join("plain"), cluster.scratch());
    let parts = hour::write(RECORDS_PER_HOST, &plain)?;
    let whole = fs::read(fixtures.join("gzip/part-0.txt.gz"))?;
    fs::write(scratch.path().join("cut.txt.gz"), &whole[..whole.len() / 2])?;
    fs::copy(fixtures.join("corner-cases.parquet"), scratch.path().join("corner-cases.parquet"))?;
    let uploaded = cluster.upload(scratch.path())?;

    check("seqstats finds the known faults in what Hadoop writes to HDFS", || {
        store_with_hadoop(cluster, &parts, &stored)?;
        agrees(&format!("{uploaded}/plain"), &hour::truth())?;
        let directories = ["gzip", "codecs", "camus"];
        directories.iter().try_for_each(|name| agrees(&format!("{stored}/{name}"), &hour::truth()))
    })?;
    check("seqstats gives Spark's answer for Spark's Parquet in HDFS", || {
        let hour = cluster.upload(&fixtures.join("parquet"))?;
        agrees(&hour, &answer_in(&fixtures.join("runbook.jsonl"))?)?;
        let expected = answer_in(&fixtures.join("corner-cases.runbook.jsonl"))?;
        agrees(&format!("{uploaded}/corner-cases.parquet"), &expected)
    })?;
    check("seqstats takes neither a cut nor an absent file in HDFS for loss", || {
        for (name, cause) in [("cut.txt.gz", "cut short"), ("absent", "cannot look at")] {
            let uri = format!("{uploaded}/{name}");
            let printed = compute(binaries, &uri)?.expect_exit(2)?;
            let is_named = printed.stderr.contains(&uri) && printed.stderr.contains(cause);
            ensure!(is_named && printed.stdout.is_empty(), "{}", printed.stderr);
        }
        Ok(())
    })?;
    let archive = cluster.upload(&fixtures.join("archive"))?;
    let verdicts = |table: &str, source: &str, code: i32| -> Result<Vec<Value>> {
        let mut command = binaries.command("seqstats")?;
        command.args(["check", "--format", "json", "--hour", "2026-03-01T10", "--source", source]);
        command.args(["--bad-threshold", "3"]);
        command.args([
            "--raw",
            &format!("{archive}/raw"),
            "--stats",
            &format!("{archive}/{table}"),
        ]);
        let rows: Vec<Value> = serde_json::from_value(command.expect_exit(code)?.json()?)?;
        let findings = rows.into_iter().filter(|row| row["hostname"].is_null());
        Ok(findings.map(|row| row["verdict"].clone()).collect())
    };
    check("seqstats checks an hour in HDFS against Spark's statistics", || {
        ensure!(verdicts("stats-2017", "text", 0)? == ["neighbouring_hour"]);
        ensure!(verdicts("early-2025", "text", 1)? == ["stale_statistics", "neighbouring_hour"]);
        Ok(())
    })?;
    check("seqstats saves statistics in HDFS, replaces them and reads them", || {
        let hour = format!("{archive}/raw/webrequest_upload/year=2026/month=03/day=01/hour=10");
        let save = || -> Result<Command> {
            let mut command = compute(binaries, &hour)?;
            command.args(["-o", &format!("{archive}/ours")]);
            Ok(command)
        };
        save()?.expect_exit(1)?;
        ensure!(save()?.expect_exit(2)?.stderr.contains("already exists"));
        save()?.arg("--overwrite").expect_exit(1)?;
        ensure!(verdicts("ours", "upload", 1)? == ["real_loss", "silent_hosts"]);
        let mut status = binaries.command("seqstats")?;
        status.args([
            "status",
            "--raw",
            &format!("{archive}/raw"),
            "--stats",
            &format!("{archive}/ours"),
        ]);
        let grid = status.expect_exit(1)?.text();
        ensure!(grid.contains("% loss") && grid.contains("unchecked"), "{grid}");
        Ok(())
    })?;
    if *full {
        check("Spark reads our statistics, and rolls them up as we do", || {
            let table = scratch.path().join("table");
            let mut ours = compute(binaries, &plain)?;
            ours.args(["--hourly", "--source", "text", "--hour", "2026-03-01T10", "-o"])
                .arg(&table);
            let ours = ours.expect_exit(1)?;
            let theirs = spark("spark_hourly.py", scratch.path())?.arg(&table).run()?;
            ensure_agreement(&ours, &parse_rows(&theirs.text())?)
        })?;
        check("seqstats gives the columns of a live Spark SQL", || {
            ask_spark(scratch.path(), &[&plain])?;
            let expected = answer_in(&scratch.path().join("plain.runbook.jsonl"))?;
            agrees(&format!("{stored}/gzip"), &expected)?;
            agrees(&scratch.path().join("plain.parquet").to_string_lossy(), &expected)
        })?;
    }
    Ok(())
}
