//! The chores of `seqstats`.

mod bench;
mod hour;
mod interop;
mod oracles;

use std::fs;

use anyhow::Result;

use crate::Chores;
use crate::cluster::Cluster;
use crate::process::Run;
use crate::project::{Binaries, fresh_dir, heading, root, scratch_dir};
pub(crate) use bench::large_parquet_hour;
pub(crate) use oracles::{ensure_agreement, parse_rows};

pub(crate) const CHORES: Chores =
    Chores { demo, fixtures, interop: interop::run, generate: bench::generate, bench: bench::run };

const FIXTURES: &str = "fixtures/seqstats";

/// How many numbers each host of the fixtures gives out.
const FIXTURE_RECORDS: u32 = 1200;

fn demo(binaries: &Binaries) -> Result<()> {
    heading("seqstats: which hosts lost log records");
    let hour = root(FIXTURES).join("gzip");
    binaries.show("seqstats", &[&"compute", &hour], 1)?;
    println!(
        "\ncp1002 lost records. So did cp1003, where repeats hide it from percent_different.\n\
         cp1004 only restarted, and cp1005 lost records between two restarts."
    );
    binaries.show("seqstats", &[&"compute", &hour, &"--histogram", &"--quiet"], 1)?;

    heading("seqstats: the on-call verdict");
    let (raw, stats) =
        (root(FIXTURES).join("archive/raw"), root(FIXTURES).join("archive/stats-2025"));
    let check = |source: &str| {
        let hour = "2026-03-01T10";
        binaries.show(
            "seqstats",
            &[&"check", &"--raw", &raw, &"--stats", &stats, &"--source", &source, &"--hour", &hour],
            1,
        )
    };
    println!(
        "The Hive table raises an alarm for both sources. For text it is false, but there are bad records:"
    );
    check("text")?;
    println!("\nFor upload it is true, and the table does not show the worst of it:");
    check("upload")
}

fn fixtures(cluster: &Cluster) -> Result<()> {
    let (fixtures, scratch) = (root(FIXTURES), scratch_dir()?);
    for directory in ["gzip", "codecs", "camus", "parquet", "archive"] {
        fresh_dir(&fixtures.join(directory))?;
    }
    let parts = hour::write(FIXTURE_RECORDS, &scratch.path().join("plain"))?;
    oracles::store_with_hadoop(cluster, &parts, &format!("file://{}", fixtures.display()))?;

    let corner_cases = fixtures.join("corner-cases.jsonl");
    fs::write(&corner_cases, hour::corner_cases())?;
    oracles::ask_spark(scratch.path(), &[&fixtures.join("gzip"), &corner_cases])?;
    let keep = |from: &str, to: &str| fs::copy(scratch.path().join(from), fixtures.join(to));
    keep("gzip.runbook.jsonl", "runbook.jsonl")?;
    keep("corner-cases.runbook.jsonl", "corner-cases.runbook.jsonl")?;
    keep("gzip.hourly.jsonl", "hourly.jsonl")?;
    keep("corner-cases.hourly.jsonl", "corner-cases.hourly.jsonl")?;
    oracles::spark("spark_archive.py", scratch.path())?.arg(fixtures.join("archive")).run()?;

    // Spark puts a random id in each name.
    let written_by_spark = |directory: &str| -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(scratch.path().join(directory))? {
            names.push(format!("{directory}/{}", entry?.file_name().display()));
        }
        names.retain(|name| name.ends_with(".parquet"));
        names.sort();
        Ok(names)
    };
    for (part, name) in written_by_spark("gzip.parquet")?.iter().enumerate() {
        keep(name, &format!("parquet/part-{part}.snappy.parquet"))?;
    }
    for name in written_by_spark("corner-cases.parquet")? {
        keep(&name, "corner-cases.parquet")?;
    }
    Ok(())
}
