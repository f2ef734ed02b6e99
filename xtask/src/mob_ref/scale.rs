//! The limits that have no rival to run against: a million MOB files, and ten times the table.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::java::Programs;
use crate::bench::{Bench, measure};
use crate::cluster::{Cluster, ClusterOptions};
use crate::process::Run;
use crate::project::{fresh_dir, generated, scratch_dir};

const MOST_SECONDS: f64 = 20.0;
const MOST_MEMORY: u64 = 256_000_000;

/// HBase's jars and settings, with nothing started.
pub(super) fn jars() -> Result<Cluster> {
    Cluster::start(ClusterOptions { name: "mob-ref-jars", ..Default::default() })
}

pub(super) fn written_root() -> Result<PathBuf> {
    generated("mob-ref-written", |directory| {
        let jars = jars()?;
        let programs = Programs::compile(&jars)?;
        let write = |words: &[&str]| {
            programs.tuned_command("WrittenTable").arg(directory).args(words).run()
        };
        write(&["many_files", "1000000", "1000000", "present"])?;
        write(&["all_missing", "10000000", "200"]).map(drop)
    })
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let (root, scratch) = (written_root()?, scratch_dir()?);
    let time = |job: &str, code, words: &[&str], expected: &str| {
        let timing = measure(code, || {
            fresh_dir(scratch.path())?;
            let mut command = bench.binaries.command("mob-ref")?;
            command.current_dir(scratch.path()).args(words).arg("--root").arg(&root);
            Ok(command)
        })?;
        let printed = timing.printed.text().split_whitespace().collect::<Vec<_>>().join(" ");
        ensure!(printed.contains(expected), "{job} did not print {expected}");
        eprintln!("{job}: {:.2} s, {} MB", timing.seconds, timing.peak / 1_000_000);
        Ok(timing)
    };

    for (words, expected) in [
        (&["report", "out", "many_files", "m"][..], "Reduce output records 1,000,000"),
        (&["verify", "many_files"], "1000000 fine"),
    ] {
        let job = format!("mob-ref {}, a million MOB files", words[0]);
        if bench.wants(&job) {
            ensure!(time(&job, 0, words, expected)?.seconds < MOST_SECONDS, "{job} took too long");
        }
    }
    for (words, expected) in [
        (["report", "out", "all_missing", "m"], "Affected rows 10,000,000"),
        (["verify", "all_missing", "--unreadable-rows", "rows"], "200 lost"),
    ] {
        let job = format!("mob-ref {}, 20 million references to missing files", words[0]);
        if bench.wants(&job) {
            ensure!(
                time(&job, 1, &words, expected)?.peak < MOST_MEMORY,
                "{job} took too much memory"
            );
        }
    }
    Ok(())
}
