//! `seqstats compute` beside the runbook's query in DuckDB and Polars.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::oracles::{compute, ensure_agreement, parse_rows};
use crate::bench::{Bench, capped, measure, measure_fastest};
use crate::process::Run;
use crate::project::{generated, python};

struct Job {
    name: &'static str,
    /// As `large_hour.py` knows it.
    shape: &'static str,
    records: u64,
    /// How many times as fast as the faster rival we must be.
    goal: f64,
}

const JOBS: [Job; 7] = [
    Job { name: "seqstats, Parquet", shape: "parquet", records: 50_000_000, goal: 5.0 },
    Job { name: "seqstats, JSON, keys first", shape: "keys-first", records: 2_000_000, goal: 4.0 },
    Job {
        name: "seqstats, JSON, keys sorted",
        shape: "keys-sorted",
        records: 2_000_000,
        goal: 2.0,
    },
    Job { name: "seqstats, gzip JSON", shape: "gzip", records: 2_000_000, goal: 3.0 },
    Job { name: "seqstats, one gzip file", shape: "one-gzip", records: 1_000_000, goal: 2.0 },
    Job {
        name: "seqstats, Parquet, 10,000 hosts",
        shape: "many-hosts",
        records: 20_000_000,
        goal: 2.0,
    },
    Job {
        name: "seqstats, Parquet, 30% lost",
        shape: "heavy-loss",
        records: 20_000_000,
        goal: 2.0,
    },
];

pub(super) fn generate() -> Result<()> {
    JOBS.iter().try_for_each(|job| job.input().map(drop))
}

pub(crate) fn large_parquet_hour() -> Result<PathBuf> {
    JOBS[0].input()
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for job in &JOBS {
        if !bench.wants(job.name) {
            continue;
        }
        let input = job.input()?;
        let ours = measure(1, || compute(&bench.binaries, &input))?;
        let kind = if job.name.contains("Parquet") { "parquet" } else { "json" };
        let rival = |engine: &str| {
            let mut command = python("seqstats/rivals.py", "requirements.txt")?;
            command.args([&engine.to_lowercase(), kind]).arg(&input);
            Ok(command)
        };
        let (name, faster) = measure_fastest(&["Polars", "DuckDB"], rival, |theirs| {
            ensure_agreement(&ours.printed, &parse_rows(&theirs.printed.text())?)
        })?;
        bench.record(job.name, &ours, name, &faster, job.goal);
        let is_lean = job.shape != "parquet" || ours.peak * 10 <= faster.peak;
        ensure!(is_lean, "{}: over a tenth of the memory that {name} takes", job.name);
    }
    large_hour(bench)
}

fn large_hour(bench: &mut Bench) -> Result<()> {
    let job = Job { name: "seqstats, 250 million records", records: 250_000_000, ..JOBS[0] };
    if !bench.wants_large("250 million", job.name) {
        return Ok(());
    }
    let time = |job: &Job| {
        let command = compute(&bench.binaries, job.input()?)?;
        measure(1, || Ok(capped(&command, 256_000_000)))
    };
    let (small, large) = (time(&JOBS[0])?, time(&job)?);
    bench.record_growth(job.name, &large, small, 5.0);
    Ok(())
}

impl Job {
    fn input(&self) -> Result<PathBuf> {
        let name = format!("seqstats-{}-{}m", self.shape, self.records / 1_000_000);
        generated(&name, |directory| {
            let mut command = python("seqstats/large_hour.py", "requirements.txt")?;
            command.arg(self.shape).arg(self.records.to_string()).arg(directory).run().map(drop)
        })
    }
}
