//! Repairs on real HDFS, read by Hadoop's own reader, and repaired Parquet read by other engines.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{BINARY, fixture, java_source, script};
use crate::Interop;
use crate::process::{Printed, Run, check, ensure_same};
use crate::project::scratch_dir;

pub(super) fn run(interop: &Interop) -> Result<()> {
    super::ssh::run(&interop.binaries)?;
    super::hbase::run(interop)?;
    let scratch = scratch_dir()?;
    let local = scratch.path().join("tables");
    fs::create_dir(&local)?;
    // Enough for a JSON file to be split, and for a repair file to have sync marks.
    script("generate.py")?.arg(&local).args(["30000", "json"]).run()?;
    fs::create_dir(local.join("parts"))?;
    let shuffled = fs::read_to_string(local.join("shuffled.json"))?;
    let lines: Vec<_> = shuffled.lines().skip(2000).collect();
    for (number, lines) in lines.chunks(10_000).enumerate() {
        fs::write(local.join(format!("parts/part-{number}.json")), lines.join("\n"))?;
    }
    fs::write(local.join("parts/_SUCCESS"), "")?;
    let remote = interop.cluster.upload(&local)?;
    let at = |name: &str| format!("{remote}/{name}");

    check("table-diff repairs a directory of JSON in HDFS", || {
        repair(interop, &at("src.json"), &at("parts"), &at("json-ops"))
    })?;
    check("table-diff repairs Parquet in HDFS from local JSON", || {
        let (table, owner) = (at("dst.parquet"), "etl:analysts");
        interop.cluster.dfs().args(["-chown", owner, &table]).run()?;
        repair(interop, &text(&local.join("src.json")), &table, &at("parquet-ops"))?;
        let after = interop.cluster.dfs().args(["-stat", "%u:%g", &table]).run()?.text();
        ensure_same("the owner", after.trim(), owner)
    })?;
    check("Hadoop reads table-diff's repair files as formatresult does", || {
        hadoop_agrees(interop, &at("json-ops/out/opsForDst"))
    })?;
    check("DuckDB and Polars read repaired Parquet as its master", || {
        let pairs = [
            (local.join("src.parquet"), local.join("shuffled.parquet")),
            (fixture("types.parquet"), fixture("types-replica.parquet")),
            (fixture("int96/events.parquet"), fixture("int96/events-replica.parquet")),
        ];
        pairs.iter().try_for_each(|(master, replica)| {
            let scratch = scratch_dir()?;
            let copy = scratch.path().join("replica.parquet");
            fs::copy(replica, &copy)?;
            repair(interop, &text(master), &text(&copy), &text(scratch.path()))?;
            script("same_rows.py")?.arg(master).arg(copy).run().map(drop)
        })
    })
}

fn text(path: &Path) -> String {
    path.display().to_string()
}

fn ours(interop: &Interop, arguments: &[&str], code: i32) -> Result<Printed> {
    interop.binaries.command(BINARY)?.args(arguments).expect_exit(code)
}

/// Makes `dst` identical to `src`, with the repair files in `outputs/out`.
fn repair(interop: &Interop, src: &str, dst: &str, outputs: &str) -> Result<()> {
    let compare = |name, code| {
        let outdir = format!("{outputs}/{name}");
        ours(interop, &["-src", src, "-dst", dst, "-master", "src", "-outdir", &outdir], code)
    };
    compare("out", 1)?;
    let refused = compare("out", 2)?;
    ensure!(refused.stderr.contains("already exists"), "{}", refused.stderr);
    let operations = format!("{outputs}/out/opsForDst");
    for _ in ["once", "and again"] {
        ours(interop, &["importtable", "-src", &operations, "-dst", dst], 0)?;
    }
    compare("after", 0).map(drop)
}

fn hadoop_agrees(interop: &Interop, operations: &str) -> Result<()> {
    let parse = |json: &str| json.parse::<Value>();
    let line = |key: &Value, value: &Value| format!("{key} {} {}\n", value["op"], value["row"]);
    let (mut formatted, mut read) = (String::new(), String::new());
    for printed in ours(interop, &["formatresult", "-indir", operations], 0)?.text().lines() {
        let operation = parse(printed)?;
        formatted += &line(&operation["key"], &operation);
    }
    let mut reader = interop.cluster.short_java(java_source("ReadSequenceFiles"));
    for record in reader.arg(operations).run()?.text().lines() {
        let (key, value) = record.split_once('\t').unwrap_or_default();
        read += &line(&parse(key)?, &parse(value)?);
    }
    ensure!(read.lines().count() > 2000, "Hadoop read too few records");
    ensure_same("operations", formatted, read)
}
