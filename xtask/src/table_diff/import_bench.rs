//! `importtable` on the large tables, beside DuckDB writing the mended table.

use std::fs;

use anyhow::Result;

use super::bench::large_tables;
use super::{BINARY, script};
use crate::bench::{Bench, measure};
use crate::process::Run;
use crate::project::scratch_dir;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for format in ["json", "parquet"] {
        let job = format!("table-diff importtable, {format}");
        if bench.wants(&job) {
            side_by_side(bench, &job, format)?;
        }
    }
    Ok(())
}

fn side_by_side(bench: &mut Bench, job: &str, format: &str) -> Result<()> {
    let (tables, scratch) = (large_tables()?, scratch_dir()?);
    let [src, dst] = ["src", "dst"].map(|side| tables.join(format!("{side}.{format}")));
    let [mended, repair, patch] = [&format!("mended.{format}"), "repair", "patch.parquet"]
        .map(|name| scratch.path().join(name));
    let compare = |output: &str, code| {
        let mut command = bench.binaries.command(BINARY)?;
        command.arg("-src").arg(&src).arg("-dst").arg(&mended).args(["-master", "src", "-outdir"]);
        command.arg(scratch.path().join(output)).expect_exit(code)
    };

    fs::copy(&dst, &mended)?;
    compare("repair", 1)?;
    let ours = measure(0, || {
        fs::copy(&dst, &mended)?;
        let mut command = bench.binaries.command(BINARY)?;
        command.args(["importtable", "-src"]).arg(repair.join("opsForDst"));
        command.arg("-dst").arg(&mended);
        Ok(command)
    })?;
    compare("after-ours", 0)?;

    let parquet = ["src.parquet", "dst.parquet"].map(|name| tables.join(name));
    script("mend.py")?.args(parquet).arg(&patch).run()?;
    let theirs = measure(0, || {
        fs::remove_file(&mended)?;
        let mut command = script("mend.py")?;
        command.arg("--apply").args([&dst, &patch, &mended]);
        Ok(command)
    })?;
    compare("after-theirs", 0)?;
    bench.record(job, &ours, "DuckDB", &theirs, 2.0);
    Ok(())
}
