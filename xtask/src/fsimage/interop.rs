use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{hadoop_3_3, scenario};
use crate::Interop;
use crate::cluster::Cluster;
use crate::process::{Run, check, ensure_same};
use crate::project::{Binaries, python, root, scratch_dir};

pub(super) fn run(interop: &Interop) -> Result<()> {
    let Interop { cluster, binaries, full } = interop;
    check("fsimage reads and writes hdfs://", || on_hdfs(cluster, binaries))?;
    check("DuckDB reads both schemas of an export", || {
        read_exports("duckdb", "requirements.txt", binaries)
    })?;
    let operations = if *full { 1000 } else { 150 };
    check("fsimage fetches and equals Hadoop 3.5.0 after random operations", || {
        random_operations(cluster, operations, binaries)
    })?;
    if *full {
        check("fsimage fetches and equals Hadoop 3.3.6 after random operations", || {
            random_operations(&hadoop_3_3()?, operations, binaries)
        })?;
        check("Spark creates the table from our DDL and reads both schemas", || {
            read_exports("spark", "spark.txt", binaries)
        })?;
    }
    Ok(())
}

fn on_hdfs(cluster: &Cluster, binaries: &Binaries) -> Result<()> {
    let tour = root("fixtures/fsimage/tour");
    let (uploaded, output, local) = (cluster.upload(&tour)?, cluster.scratch(), scratch_dir()?);
    let fsimage = |words: &[&str], code| {
        binaries.command("fsimage")?.env("TZ", "UTC").args(words).expect_exit(code)
    };
    let (plain, gzip) = (format!("{uploaded}/plain.img"), format!("{uploaded}/gzip.img"));
    for (words, answer) in [
        (&["report", "summary", &gzip, "--format", "csv"][..], "summary.csv"),
        (&["ls", "-R", &plain, "--format", "csv"], "live.csv"),
        (&["oiv", "-p", "Delimited", "-i", &format!("{uploaded}/image.xml")], "delimited.tsv"),
    ] {
        ensure_same(answer, fsimage(words, 0)?.stdout, fs::read(tour.join(answer))?)?;
    }
    fsimage(&["verify", &plain], 0)?;
    fsimage(&["oiv", "-p", "Delimited", "-i", &plain, "-o", &format!("{output}/listing.tsv")], 0)?;
    let export = [
        "export",
        &gzip,
        "-o",
        &output,
        "--cluster",
        "north",
        "--odate",
        "2026-03-01",
        "--overwrite",
    ];
    fsimage(&export[..8], 0)?;
    fsimage(&export[..8], 2)?;
    fsimage(&export, 0)?;

    let copy = local.path().join("copy");
    cluster.dfs().args(["-get", &output]).arg(&copy).run()?;
    ensure_same(
        "the listing in HDFS",
        fs::read(copy.join("listing.tsv"))?,
        fs::read(tour.join("delimited.tsv"))?,
    )?;
    let table = local.path().join("table");
    fsimage(&[&export[..3], &[&*table.to_string_lossy()], &export[4..]].concat(), 0)?;
    let part = "odate=2026-03-01/cluster=north/part-00000-000.snappy.parquet";
    ensure!(
        fs::read(copy.join(part))? == fs::read(table.join(part))?,
        "the export in HDFS differs from a local one"
    );
    Ok(())
}

/// Has `engine` compare exports of the fixtures with the NameNode's listings.
fn read_exports(engine: &str, requirements: &str, binaries: &Binaries) -> Result<()> {
    let (binary, scratch) = (binaries.command("fsimage")?, scratch_dir()?);
    python("fsimage/read_exports.py", requirements)?
        .arg(engine)
        .arg(binary.get_program())
        .arg(root("fixtures/fsimage"))
        .current_dir(scratch.path())
        .run()
        .map(drop)
}

fn random_operations(hadoop: &Cluster, count: u32, binaries: &Binaries) -> Result<()> {
    let (binary, directory) = (binaries.command("fsimage")?, scratch_dir()?);
    let seed = std::env::var("FSIMAGE_SEED").unwrap_or("2".into());
    scenario(
        hadoop,
        directory.path(),
        &["random", &seed, &count.to_string(), &binary.get_program().to_string_lossy()],
    )?;
    let result = run_cases(directory.path(), binaries);
    result.with_context(|| format!("kept {}", directory.keep().display()))
}

/// See `Answers.java` for the format of `cases.tsv`.
fn run_cases(directory: &Path, binaries: &Binaries) -> Result<()> {
    for case in fs::read_to_string(directory.join("cases.tsv"))?.lines() {
        let [code, zone, answer, ref words @ ..] = case.split('\t').collect::<Vec<_>>()[..] else {
            bail!("{case} is no case")
        };
        let printed = binaries
            .command("fsimage")?
            .current_dir(directory)
            .env("TZ", zone)
            .args(words)
            .expect_exit(code.parse()?)?;
        ensure_same(case, printed.stdout, fs::read(directory.join(answer))?)?;
    }
    binaries.command("fsimage")?.arg("verify").arg(directory.join("fetched")).run().map(drop)
}
