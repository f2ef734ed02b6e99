//! Holding our output against what `Answers.java` recorded.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cluster::Cluster;
use crate::process::{Run, ensure_same};
use crate::project::{Binaries, scratch_dir};

/// Where the gateways of `Cluster::ensure_up` listen, counted from the cluster's first port.
pub(super) const THRIFT1_PORT: u16 = 3;
pub(super) const THRIFT2_PORT: u16 = 4;

/// Our binary, set up as on an edge node of a cluster.
#[derive(Clone, Copy)]
pub(super) struct Tool<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) binaries: &'a Binaries,
}

impl Tool<'_> {
    pub(super) fn command(&self, words: &[&str]) -> Result<Command> {
        let mut command = self.binaries.command("mob-ref")?;
        let settings = self.cluster.conf_dir();
        command.env("HADOOP_CONF_DIR", &settings).env("HBASE_CONF_DIR", &settings).args(words);
        Ok(command)
    }

    /// Holds every report, from every source, and every table's unreadable rows against `answers`.
    pub(super) fn agree_on_all(&self, answers: &Path) -> Result<()> {
        let gateways = [THRIFT1_PORT, THRIFT2_PORT].map(|port| self.cluster.address(port));
        for (name, directory) in subdirectories(answers)? {
            let table = name.replace('=', ":");
            let snapshot = fs::read_to_string(directory.join("snapshot.txt")).ok();
            let mut sources = vec![vec![]];
            sources.extend(gateways.iter().map(|gateway| vec!["--thrift", gateway]));
            sources.extend(snapshot.as_ref().map(|name| vec!["--snapshot", name.trim()]));
            for (family, theirs) in subdirectories(&directory)? {
                for source in &sources {
                    let mut report = self.command(&["report"])?;
                    agree_on_report(report.args(source), &table, &family, &theirs)
                        .with_context(|| format!("{table} {family} {source:?}"))?;
                }
            }
            self.agree_on_rows(&[], &table, &directory)?;
        }
        Ok(())
    }

    /// Holds the unreadable rows of a table against those in the directory `answers`.
    pub(super) fn agree_on_rows(&self, flags: &[&str], table: &str, answers: &Path) -> Result<()> {
        let scratch = scratch_dir()?;
        let (ours, theirs) = (scratch.path().join("rows"), answers.join("unreadable-rows.txt"));
        self.command(&["verify", table, "--deep", "--exit-zero", "--unreadable-rows"])?
            .arg(&ours)
            .args(flags)
            .run()?;
        ensure_same(&format!("the unreadable rows of {table}"), fs::read(ours)?, fs::read(theirs)?)
    }
}

/// Completes and runs a `report` command, which must give what the Java job left in `theirs`.
pub(super) fn agree_on_report(
    report: &mut Command,
    table: &str,
    family: &str,
    theirs: &Path,
) -> Result<()> {
    let scratch = scratch_dir()?;
    let ours = scratch.path().join("report");
    let has_problems = fs::read_to_string(theirs.join("_counters.tsv"))?.contains("PROBLEM");
    let was_denied = fs::read_to_string(theirs.join("part-r-00000"))?.contains("BUT FAILURE");
    let code = if was_denied { 2 } else { has_problems.into() };
    report.arg(&ours).args([table, family]).expect_exit(code)?;
    ensure_same_report(&ours, theirs)
}

pub(super) fn ensure_same_report(ours: &Path, theirs: &Path) -> Result<()> {
    let [our_lines, their_lines] = [ours, theirs].map(read_with_sorted_rows);
    ensure_same("the report", our_lines?, their_lines?)?;
    let [our_counters, their_counters] =
        [ours, theirs].map(|side| fs::read(side.join("_counters.tsv")));
    ensure_same("the counters", our_counters?, their_counters?)
}

/// The Java job writes a file's rows in no fixed order.
fn read_with_sorted_rows(directory: &Path) -> Result<String> {
    let sort_rows = |line: &str| {
        let mut words: Vec<_> = line.split(['\t', ',']).collect();
        words.get_mut(2..).unwrap_or_default().sort_unstable();
        words.join(" ") + "\n"
    };
    Ok(fs::read_to_string(directory.join("part-r-00000"))?.lines().map(sort_rows).collect())
}

pub(super) fn subdirectories(directory: &Path) -> Result<Vec<(String, PathBuf)>> {
    let entries = fs::read_dir(directory)?.collect::<Result<Vec<_>, _>>()?;
    ensure!(!entries.is_empty(), "{} has no answers", directory.display());
    let directories = entries.into_iter().filter(|entry| entry.path().is_dir());
    Ok(directories
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .collect())
}
