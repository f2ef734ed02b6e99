//! Store files of each encoding and codec, beside a bare scan with HBase's own reader.

use anyhow::{Result, ensure};

use super::java::Programs;
use super::scale::jars;
use crate::bench::{Bench, measure};
use crate::process::Run;
use crate::project::generated;

const REFERENCES: u64 = 4_000_000;

/// The name, the references in a row, and the system properties for `WrittenTable`.
const SHAPES: [(&str, u64, &str); 7] = [
    ("prefix-snappy", 2, "-Dflushes=5 -Dencoding=PREFIX -Dcodec=SNAPPY"),
    ("diff-lz4", 2, "-Dflushes=5 -Dencoding=DIFF -Dcodec=LZ4"),
    ("fast-diff-gz", 2, "-Dflushes=5 -Dencoding=FAST_DIFF -Dcodec=GZ"),
    ("row-index-zstd", 2, "-Dflushes=5 -Dencoding=ROW_INDEX_V1 -Dcodec=ZSTD"),
    ("plain-gz", 2, "-Dflushes=5 -Dcodec=GZ"),
    ("wide-rows", 10_000, "-Dflushes=5"),
    ("small-files", 2, "-Dflushes=500"),
];

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let job = |name: &str| format!("mob-ref verify, store files: {name}");
    let shapes: Vec<_> = SHAPES.iter().filter(|shape| bench.wants(&job(shape.0))).collect();
    if shapes.is_empty() {
        return Ok(());
    }
    let jars = jars()?;
    let programs = Programs::compile(&jars)?;
    for (name, columns, properties) in shapes {
        let root = generated(&format!("mob-ref-{name}"), |directory| {
            let mut java = programs.tuned_command("WrittenTable");
            java.env("JAVA_OPTS", format!("{properties} -Dcolumns={columns}")).arg(directory);
            java.args(["shaped", &(REFERENCES / columns).to_string(), "200", "present"])
                .run()
                .map(drop)
        })?;
        let theirs = measure(0, || {
            let mut java = programs.tuned_command("CountReferences");
            java.arg(root.join("data/default/shaped"));
            Ok(java)
        })?;
        let ours = measure(0, || {
            let mut command = bench.binaries.command("mob-ref")?;
            command.args(["verify", "shaped", "--format", "json", "--root"]).arg(&root);
            Ok(command)
        })?;
        let (counted, verdicts) = (theirs.printed.json()?, ours.printed.json()?);
        let files = verdicts.as_array().into_iter().flatten();
        let rows: u64 = files.filter_map(|file| file["rows"].as_u64()).sum();
        ensure!(
            counted == REFERENCES && counted == rows * columns,
            "{name}: {rows} rows, {counted} cells"
        );
        bench.record(&job(name), &ours, "HFile.Reader", &theirs, 2.0);
    }
    Ok(())
}
