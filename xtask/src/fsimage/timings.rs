//! Timing `fsimage` and its two rivals on an image.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::OIV;
use crate::bench::{Bench, Timing, measure};
use crate::cluster::Cluster;
use crate::java::compile;
use crate::process::ensure_same;
use crate::project::{fresh_dir, root, scratch_dir};

pub(crate) const HFSA_NAME: &str = "HFSA 1.3.12";
pub(super) const OIV_NAME: &str = "oiv 3.5.0";

/// The rivals get all the heap that they can use, and the collector with the best throughput.
const RIVAL_JVM: [&str; 2] = ["-Xmx8g", "-XX:+UseParallelGC"];

/// Times `words` and then `image`, in `directory`, which is emptied before each run.
pub(crate) fn time_ours(
    bench: &Bench,
    words: &str,
    image: &Path,
    directory: &Path,
) -> Result<Timing> {
    measure(0, || {
        fresh_dir(directory)?;
        let mut command = bench.binaries.command("fsimage")?;
        command.current_dir(directory).env("TZ", "UTC").args(words.split(' ')).arg(image);
        Ok(command)
    })
}

pub(super) fn time_oiv(words: &str, image: &Path, directory: &Path) -> Result<Timing> {
    let hadoop = Cluster::without_servers(None)?;
    measure(0, || {
        let mut java = hadoop.java(OIV);
        java.env("JAVA_OPTS", RIVAL_JVM.join(" ")).current_dir(directory);
        java.args(words.split(' ')).arg("-i").arg(image);
        Ok(java)
    })
}

/// Times oiv's listing on all cores, which it leaves in `theirs.tsv`.
pub(super) fn time_oiv_delimited(image: &Path, directory: &Path) -> Result<Timing> {
    let threads = std::thread::available_parallelism()?;
    time_oiv(&format!("-p Delimited -m {threads} -o theirs.tsv"), image, directory)
}

/// HFSA's totals by user.
pub(crate) struct Hfsa {
    pub(crate) timing: Timing,
    /// Sorted, and without a header.
    pub(crate) rows: String,
}

impl Hfsa {
    /// It is timed once for each image, however many jobs it is the rival of.
    pub(crate) fn on(image: &Path, bench: &mut Bench) -> Result<Self> {
        let timing = bench.time_once(format!("{HFSA_NAME} on {}", image.display()), || {
            let (program, classes) = ("xtask/java/fsimage/hfsa/TotalsByUser.java", scratch_dir()?);
            let classpath = compile(&root(program), "", classes.path())?;
            measure(0, || {
                let mut java = Command::new("java");
                java.args(RIVAL_JVM).args(["-Xms4g", "-cp", &classpath, "TotalsByUser"]).arg(image);
                Ok(java)
            })
        })?;
        // Its log lines are on standard output too.
        let rows = sorted(timing.printed.text().lines().filter(|line| !line.contains(' ')));
        ensure!(!rows.is_empty(), "HFSA printed no totals");
        Ok(Self { timing, rows })
    }

    pub(crate) fn column_sum(&self, column: usize) -> u64 {
        self.rows.lines().filter_map(|row| row.split(',').nth(column)?.parse::<u64>().ok()).sum()
    }

    /// Checks a run of `report users --format csv`.
    pub(super) fn ensure_same_users(&self, ours: &Timing) -> Result<()> {
        ensure_same("the totals", sorted(ours.printed.text().lines().skip(1)), &self.rows)
    }

    /// Checks a run of `report summary --format csv`.
    pub(super) fn ensure_same_summary(&self, ours: &Timing) -> Result<()> {
        let sums: String = (1..=6).map(|column| format!("{},", self.column_sum(column))).collect();
        ensure!(ours.printed.text().contains(&format!("\n{sums}")), "HFSA has {sums}");
        Ok(())
    }
}

fn sorted<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut lines: Vec<_> = lines.collect();
    lines.sort_unstable();
    lines.join("\n")
}
