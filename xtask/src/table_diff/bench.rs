//! Two tables of five million documents, and smaller ones of other shapes, beside the faster of DuckDB and Polars.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{BINARY, script};
use crate::bench::{Bench, Timing, capped, measure, measure_fastest};
use crate::process::Run;
use crate::project::{fresh_dir, generated, scratch_dir};

const ROWS: u64 = 5_000_000;

/// The job, its source and destination, and its goal.
const JOBS: [(&str, &str, &str, f64); 4] = [
    ("table-diff JSON, same order", "src.json", "dst.json", 3.0),
    ("table-diff JSON, shuffled", "src.json", "shuffled.json", 2.0),
    ("table-diff Parquet, same order", "src.parquet", "dst.parquet", 2.0),
    ("table-diff Parquet, shuffled", "src.parquet", "shuffled.parquet", 2.0),
];

const FIELDS: &str = "customer email status quantity price gift created address tags note";

/// The shape as `shapes.py` knows it, the format and the rows.
const SHAPES: [(&str, &str, u64); 7] = [
    ("nested", "parquet", 2_000_000),
    ("nested", "json", 2_000_000),
    ("wide", "parquet", 1_000_000),
    ("all-changed", "parquet", 1_000_000),
    ("all-changed", "json", 1_000_000),
    ("other-field-order", "json", 1_000_000),
    ("plain", "json.gz", 1_000_000),
];

pub(crate) fn large_tables() -> Result<PathBuf> {
    generated("table-diff", |directory| generate(directory, ROWS, &["json"]))
}

fn generate(directory: &Path, rows: u64, more_formats: &[&str]) -> Result<()> {
    script("generate.py")?.arg(directory).arg(rows.to_string()).args(more_formats).run().map(drop)
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let directory = large_tables()?;
    for (job, src, dst, goal) in JOBS {
        if !bench.wants(job) {
            continue;
        }
        side_by_side(bench, job, [src, dst].map(|name| directory.join(name)), &[], goal)?;
    }
    other_shapes(bench)?;
    ten_times(bench)
}

fn other_shapes(bench: &mut Bench) -> Result<()> {
    for (shape, format, rows) in SHAPES {
        let job = format!("table-diff {format}, {shape}");
        if !bench.wants(&job) {
            continue;
        }
        let directory = generated(&format!("table-diff-{shape}-{format}"), |directory| {
            let mut command = script("shapes.py")?;
            command.arg(directory).arg(rows.to_string()).args([shape, format]).run().map(drop)
        })?;
        let scratch = scratch_dir()?;
        let puts = scratch.path().join("puts.json");
        let flags: Vec<&OsStr> = match shape {
            // Writing the repair is most of this job, so the rivals do so too.
            "all-changed" => vec!["--puts".as_ref(), puts.as_ref()],
            "other-field-order" => {
                ["--fields"].into_iter().chain(FIELDS.split(' ')).map(OsStr::new).collect()
            }
            _ => Vec::new(),
        };
        let tables = ["src", "dst"].map(|side| directory.join(format!("{side}.{format}")));
        side_by_side(bench, &job, tables, &flags, 2.0)?;
    }
    Ok(())
}

fn side_by_side(
    bench: &mut Bench,
    job: &str,
    tables: [PathBuf; 2],
    rival_flags: &[&OsStr],
    goal: f64,
) -> Result<()> {
    let ours = ours(bench, &tables[0], &tables[1])?;
    let rival = |engine: &str| {
        let mut command = script("rival.py")?;
        command.arg(engine.to_lowercase()).args(&tables).args(rival_flags);
        Ok(command)
    };
    let (name, theirs) =
        measure_fastest(&["DuckDB", "Polars"], rival, |theirs| ensure_same_counts(&ours, theirs))?;
    bench.record(job, &ours, name, &theirs, goal);
    Ok(())
}

fn ten_times(bench: &mut Bench) -> Result<()> {
    for (order, dst) in [("same order", "dst.parquet"), ("shuffled", "shuffled.parquet")] {
        let job = format!("table-diff, 50 million rows, {order}");
        if bench.wants_large("50 million rows", &job) {
            let large = generated("table-diff-50m", |it| generate(it, 10 * ROWS, &[]))?;
            let time = |it: &Path| ours(bench, &it.join("src.parquet"), &it.join(dst));
            let (small, large) = (time(&large_tables()?)?, time(&large)?);
            let counts = &large.printed.json()?[0];
            ensure!(counts["equal"] == 49_940_000 && counts["ops_for_dst"] == 60_000, "{counts}");
            bench.record_growth(&job, &large, small, 10.0);
        }
    }
    Ok(())
}

/// Times a comparison with default settings and its repair files, in at most 1 GB.
fn ours(bench: &Bench, src: &Path, dst: &Path) -> Result<Timing> {
    let (binary, scratch) = (bench.binaries.command(BINARY)?, scratch_dir()?);
    measure(1, || {
        fresh_dir(scratch.path())?;
        let mut command = capped(&binary, 1_000_000_000);
        command.arg("-src").arg(src).arg("-dst").arg(dst);
        command.args(["-master", "src", "--format", "json", "-outdir"]);
        command.arg(scratch.path().join("out"));
        Ok(command)
    })
}

fn ensure_same_counts(ours: &Timing, theirs: &Timing) -> Result<()> {
    let (ours, theirs) = (ours.printed.json()?, theirs.printed.json()?);
    for count in ["equal", "changed", "only_in_src", "only_in_dst"] {
        let agrees = ours[0][count].is_u64() && ours[0][count] == theirs[count];
        ensure!(agrees, "we count {ours}, and the rival counts {theirs}");
    }
    Ok(())
}
