//! The chores of `histo`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::bench::{Bench, measure};
use crate::process::{Run, check};
use crate::project::{cargo, python, root, run_test, scratch_dir};
use crate::{Chores, Interop};

pub(crate) const CHORES: Chores = Chores {
    // The other tools show its histograms, and its benchmark makes its own values.
    demo: |_| Ok(()),
    generate: || Ok(()),
    fixtures: |_| ask_spark(1, 25, &root("fixtures/histo/spark.jsonl")),
    interop,
    bench,
};

fn ask_spark(seed: u32, cases: u32, answers: &Path) -> Result<()> {
    let mut spark = python("histo/spark_histograms.py", "spark.txt")?;
    let interpreter = spark.get_program().to_owned();
    spark.env("SPARK_LOCAL_IP", "127.0.0.1").env("PYSPARK_PYTHON", interpreter);
    Ok(fs::write(answers, spark.args([seed.to_string(), cases.to_string()]).run()?.stdout)?)
}

fn interop(interop: &Interop) -> Result<()> {
    if !interop.full {
        return Ok(());
    }
    check("histo --by hive equals a live Spark to the bit", || {
        let scratch = scratch_dir()?;
        let answers = scratch.path().join("spark.jsonl");
        ask_spark(2, 100, &answers)?;
        run_test("command", "hive_bins_equal_sparks", ("HOWDAH_SPARK_ANSWERS", answers.as_ref()))
    })
}

fn bench(bench: &mut Bench) -> Result<()> {
    let jobs = ["magnitude", "linear", "log"].map(|kind| (kind, format!("histo, record, {kind}")));
    let jobs: Vec<_> = jobs.into_iter().filter(|(_, job)| bench.wants(job)).collect();
    if jobs.is_empty() {
        return Ok(());
    }
    let build = ["bench", "-p", "histo", "--bench", "record", "--no-run", "--message-format=json"];
    let built = cargo().args(build).run()?.text();
    let messages = built.lines().filter_map(|line| serde_json::from_str(line).ok());
    let program = messages
        .filter_map(|message: serde_json::Value| Some(message["executable"].as_str()?.to_owned()))
        .next_back()
        .context("cargo built no benchmark")?;
    let time = |kind: &str| {
        measure(0, || {
            let mut command = Command::new(&program);
            command.arg(kind);
            Ok(command)
        })
    };
    let theirs = time("hdrhistogram")?;
    for (kind, job) in jobs {
        let ours = time(kind)?;
        let (ours_text, theirs_text) = (ours.printed.text(), theirs.printed.text());
        ensure!(
            !ours_text.is_empty() && theirs_text.starts_with(&ours_text),
            "{job}: counts differ"
        );
        bench.record(&job, &ours, "hdrhistogram", &theirs, 1.0);
    }
    Ok(())
}
