//! The chores of `table-diff`.

mod bench;
mod hbase;
mod hbase_bench;
mod import_bench;
mod interop;
mod ssh;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::Chores;
use crate::bench::Bench;
use crate::cluster::Cluster;
use crate::process::Run;
use crate::project::{Binaries, fresh_dir, heading, python, root, scratch_dir};
pub(crate) use bench::large_tables;
pub(crate) use hbase::Tables;

pub(crate) const CHORES: Chores = Chores {
    demo,
    fixtures,
    interop: interop::run,
    generate: || large_tables().map(drop),
    bench: benchmarks,
};

const BINARY: &str = "table-diff";

fn fixture(name: &str) -> PathBuf {
    root("fixtures/table-diff").join(name)
}

fn script(name: &str) -> Result<std::process::Command> {
    python(&format!("table_diff/{name}"), "requirements.txt")
}

fn java_source(class: &str) -> PathBuf {
    root(format!("xtask/java/table_diff/{class}.java"))
}

fn benchmarks(bench: &mut Bench) -> Result<()> {
    bench::run(bench)?;
    import_bench::run(bench)?;
    hbase_bench::run(bench)?;
    if bench.wants("table-diff bytes over ssh") {
        ssh::check_budgets(&bench.binaries)?;
    }
    Ok(())
}

fn demo(binaries: &Binaries) -> Result<()> {
    heading("table-diff: a Parquet replica has drifted from its JSON source, and is repaired");
    let scratch = scratch_dir()?;
    let [replica, out, ops, again] =
        ["replica.parquet", "out", "out/opsForDst", "again"].map(|name| scratch.path().join(name));
    let orders = fixture("orders.json");
    fs::copy(fixture("replica.parquet"), &replica)?;
    let show = |arguments: &[&dyn AsRef<_>], code| binaries.show(BINARY, arguments, code);
    show(&[&"-src", &orders, &"-dst", &replica, &"-master", &"src", &"-outdir", &out], 1)?;
    show(&[&"formatresult", &"-indir", &ops], 0)?;
    show(&[&"importtable", &"-src", &ops, &"-dst", &replica], 0)?;
    show(&[&"-src", &orders, &"-dst", &replica, &"-outdir", &again], 0)
}

/// The other folders in `fixtures/table-diff` are kept, as their point is that they never change.
fn fixtures(cluster: &Cluster) -> Result<()> {
    hbase::fixtures(cluster)?;

    fresh_dir(&fixture("orders-by-status"))?;
    script("fixtures.py")?.arg(fixture("")).run()?;

    fresh_dir(&fixture("int96"))?;
    python("table_diff/int96.py", "table_diff/requirements.txt")?.arg(fixture("int96")).run()?;

    let cluster = Cluster::without_servers(None)?;
    let directory = fixture("sequence-files");
    fresh_dir(&directory)?;
    cluster.short_java(java_source("WriteSequenceFiles")).arg(&directory).run()?;
    let uri = format!("file://{}/none.seq", directory.display());
    let records = cluster.short_java(java_source("ReadSequenceFiles")).arg(uri).run()?;
    Ok(fs::write(directory.join("records.tsv"), records.stdout)?)
}
