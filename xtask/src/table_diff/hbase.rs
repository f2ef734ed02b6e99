//! Real HBase tables: SyncTable must see what we see, and nothing once they are repaired.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::{BINARY, fixture, java_source};
use crate::Interop;
use crate::cluster::Cluster;
use crate::process::{Printed, Run, check};
use crate::project::{Binaries, fresh_dir, scratch_dir};

const ROWS: u32 = 400;

/// Tables of this run alone, which are dropped with it.
pub(crate) struct Tables<'a> {
    cluster: &'a Cluster,
    prefix: String,
    /// In HDFS.
    remote: String,
    local: TempDir,
}

/// table-diff, at work on them.
struct Trial<'a> {
    tables: Tables<'a>,
    binaries: &'a Binaries,
}

pub(super) fn run(interop: &Interop) -> Result<()> {
    interop.cluster.ensure_up(&["thrift"])?;
    let trial = || -> Result<_> {
        Ok(Trial { tables: Tables::new(&interop.cluster)?, binaries: &interop.binaries })
    };
    if interop.full {
        trial()?.other_ways()?;
    }
    (1..=if interop.full { 4 } else { 1 }).try_for_each(|seed| trial()?.compare_and_repair(seed))
}

/// HBase's exports of a random pair, and SyncTable's counters for it.
pub(super) fn fixtures(cluster: &Cluster) -> Result<()> {
    let (tables, directory) = (Tables::new(cluster)?, fixture("hbase"));
    let counters = tables.run(&[
        "random @src 1 120 none",
        "random @dst 1 120 wild",
        "export @src %/src",
        "export @dst %/dst",
        "hash @src %/hashes",
        "sync @src %/hashes @dst",
    ])?;
    fresh_dir(&directory)?;
    let exports = ["%/src", "%/dst"].map(|name| tables.expand(name));
    cluster.dfs().arg("-get").args(exports).arg(&directory).run()?;
    Ok(fs::write(directory.join("sync-table.json"), format!("{}\n", counters[0]))?)
}

/// Fails unless our counts are SyncTable's.
pub(super) fn ensure_agreement(ours: &Value, theirs: &Value) -> Result<()> {
    let count = |name: &str| ours[name].as_u64();
    let counter = |name: &str| Some(theirs[name].as_u64().unwrap_or(0));
    let differing = ["changed", "only_in_src", "only_in_dst"].map(count).into_iter().sum();
    let agree = counter("BATCHES") > Some(0)
        && counter("ROWSWITHDIFFS") == differing
        && counter("TARGETMISSINGROWS") == count("only_in_src")
        && counter("SOURCEMISSINGROWS") == count("only_in_dst");
    ensure!(agree, "we count {ours}, and SyncTable counts {theirs}");
    Ok(())
}

impl<'a> Tables<'a> {
    pub(crate) fn new(cluster: &'a Cluster) -> Result<Self> {
        let prefix = format!("diff{:08x}_", fastrand::u32(..));
        Ok(Self { cluster, prefix, remote: cluster.scratch(), local: scratch_dir()? })
    }

    /// `@` starts the name of a table, and `%` a path in HDFS. `1:`, `2:` and `s:` before a table
    /// read it through Thrift1, Thrift2 and its snapshot.
    pub(crate) fn expand(&self, word: &str) -> String {
        let word = word.replace('@', &self.prefix).replace('%', &self.remote);
        match word.split_once(':') {
            Some(("1", table)) => format!("hbase+thrift://{}/{table}", self.cluster.address(3)),
            Some(("2", table)) => format!("hbase+thrift://{}/{table}", self.cluster.address(4)),
            Some(("s", name)) => format!("hbase+snapshot://{name}"),
            _ => word,
        }
    }

    /// Runs steps of `Tables.java`, and gives the counters of each `sync`.
    pub(crate) fn run(&self, steps: &[&str]) -> Result<Vec<Value>> {
        let mut java = self.cluster.short_java(java_source("Tables"));
        // Hadoop's local job runner leaves links in the working directory.
        java.current_dir(&self.local).args(steps.iter().map(|step| self.expand(step)));
        Ok(java.run()?.text().lines().map(str::parse).collect::<Result<_, _>>()?)
    }

    pub(super) fn ours(&self, binaries: &Binaries, line: &str) -> Result<Command> {
        let mut command = binaries.command(BINARY)?;
        command.current_dir(&self.local).env("HBASE_CONF_DIR", self.cluster.conf_dir());
        command.args(line.split(' ').map(|word| self.expand(word))).args(["--format", "json"]);
        Ok(command)
    }
}

impl Drop for Tables<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.run(&["drop @"]) {
            eprintln!("{error:#}");
        }
    }
}

impl Trial<'_> {
    fn ours(&self, line: &str, code: i32) -> Result<Printed> {
        self.tables.ours(self.binaries, line)?.expect_exit(code)
    }

    fn counts(&self, line: &str, code: i32) -> Result<Value> {
        Ok(self.ours(line, code)?.json()?[0].take())
    }

    fn refused(&self, line: &str, cause: &str) -> Result<()> {
        let said = self.ours(line, 2)?.stderr;
        ensure!(said.contains(cause), "{line}: {said}");
        Ok(())
    }

    fn compare(&self, line: &str, code: i32) -> Result<Value> {
        self.counts(&format!("{line} -outdir out{}", fastrand::u64(..)), code)
    }

    fn create(&self, seed: u32, drifts: &[&str], then: &[&str]) -> Result<Vec<Value>> {
        let steps = drifts.iter().map(|drift| format!("random @{drift} {seed} {ROWS} {drift}"));
        let steps: Vec<_> = steps.collect();
        self.tables.run(&steps.iter().map(|step| &**step).chain(then.to_vec()).collect::<Vec<_>>())
    }

    fn compare_and_repair(&self, seed: u32) -> Result<()> {
        let syncs = ["mild", "wild", "deep"].map(|it| format!("sync @none %/hashes @{it}"));
        let syncs = syncs.each_ref().map(String::as_str);
        let first =
            ["snapshot @none", "snapshot @wild", "export @wild %/wild", "hash @none %/hashes"];
        let before =
            self.create(seed, &["none", "mild", "wild", "deep"], &[&first[..], &syncs].concat())?;

        check("table-diff counts as SyncTable does, however it reads HBase", || {
            for (tables, theirs) in [
                ("-src 2:@none -dst 1:@mild -outdir mild", &before[0]),
                ("-src s:@none -dst s:@wild -outdir %/repair", &before[1]),
                ("-src 1:@none -dst %/wild -outdir export", &before[1]),
                ("-src s:@none -dst 2:@wild -outdir wild", &before[1]),
                ("-src s:@none -dst 2:@deep -outdir deep", &before[2]),
            ] {
                let ours = self.counts(&format!("{tables} -master src"), 1)?;
                ensure!(ours["metadata_differences"] == 0 && ours["changed"] != 0, "{ours}");
                ensure_agreement(&ours, theirs)?;
            }
            Ok(())
        })?;
        check("importtable refuses what it should not or cannot write", || {
            self.refused("importtable -src %/repair/opsForDst -dst 1:@wild", "Thrift1 cannot")?;
            self.refused("importtable -src wild/opsForDst -dst 2:@deep", "was made for")?;
            self.refused("-src hbase+files://@none -dst s:@none -outdir new", "unflushed edits")?;
            self.ours("importtable -src wild/opsForDst -dst 2:@wild --dry-run", 0)?;
            self.compare("-src s:@wild -dst 2:@wild", 0).map(drop)
        })?;
        check("SyncTable finds nothing after importtable and after HBase's Import", || {
            for line in ["mild/opsForDst -dst 1:@mild", "deep/opsForDst -dst 2:@deep"] {
                self.ours(&format!("importtable -src {line}"), 0)?;
                let again = self.counts(&format!("importtable -src {line}"), 0)?;
                ensure!(again["already_applied"] != 0 && again["updated"] == 0, "{again}");
            }
            let after =
                self.tables.run(&[&["import @wild %/repair/opsForDst"][..], &syncs].concat())?;
            ["mild", "wild", "deep"].iter().zip(after).try_for_each(|(table, theirs)| {
                ensure_agreement(
                    &self.compare(&format!("-src 2:@none -dst 2:@{table}"), 0)?,
                    &theirs,
                )
            })
        })
    }

    fn other_ways(&self) -> Result<()> {
        let more = ["mob @mob", "snapshot @mob", "random @empty 9 0 none", "random @copy 9 0 none"];
        self.create(9, &["none", "mild", "wild", "deep", "deleted"], &more)?;
        let mend = |tables: &str, name: &str, code| {
            self.ours(&format!("-src 2:@none -dst 2:@{name} {tables} -outdir {name}"), 1)?;
            self.counts(&format!("importtable -src {name}/opsForDst -dst 2:@{name}"), code)
        };
        check("a put that a delete marker hides is reported as failed", || {
            let counts = mend("-master src", "deleted", 1)?;
            ensure!(counts["failed"] == 3 && counts["inserted"] == 0, "{counts}");
            Ok(())
        })?;
        check("a repair of some cells leaves the others, and stale rows are skipped", || {
            self.ours("-src 2:@none -dst 2:@deep -master src -outdir stale", 1)?;
            self.ours("exporttable -src 2:@deep -dst deep-before", 0)?;
            let view = "-columns one --ignore-timestamps";
            mend(&format!("-master src {view}"), "deep", 0)?;
            self.compare(&format!("-src 1:@none -dst 1:@deep {view}"), 0)?;
            self.compare("-src deep-before -dst 2:@deep -columns three", 0)?;
            let counts = self.counts("importtable -src stale/opsForDst -dst 2:@deep", 1)?;
            ensure!(counts["skipped"] != 0 && counts["failed"] == 0, "{counts}");
            Ok(())
        })?;
        check("a repair keeps to its ranges of rows and times", || {
            let view = r"--startrow \x40 --stoprow \xC0 --starttime 1000 --endtime 2000";
            self.ours("exporttable -src 2:@mild -dst mild-before", 0)?;
            mend(&format!("-master src {view}"), "mild", 0)?;
            self.compare(&format!("-src 2:@none -dst 2:@mild {view}"), 0)?;
            let outside =
                [r"--stoprow \x40", r"--startrow \xC0", "--starttime 2000", "--endtime 1000"];
            outside.iter().try_for_each(|outside| {
                self.compare(&format!("-src mild-before -dst 2:@mild {outside}"), 0).map(drop)
            })
        })?;
        check("two masters end up with the newest cells of both", || {
            mend("-prefer dst", "wild", 0)?;
            self.ours("importtable -src wild/opsForSrc -dst 2:@none", 0)?;
            self.compare("-src 2:@none -dst 2:@wild", 0).map(drop)
        })?;
        check(
            "HBase's Import loads exporttable's files, and emptying a table needs force",
            || {
                self.ours("exporttable -src 1:@none -dst %/export", 0)?;
                self.tables.run(&["import @copy %/export"])?;
                self.compare("-src 2:@none -dst 2:@copy", 0)?;
                self.ours("-src 2:@empty -dst 1:@copy -master src -outdir wipe", 1)?;
                self.refused(
                    "importtable -src wipe/opsForDst -dst 1:@copy",
                    "would delete all rows",
                )?;
                self.ours("importtable -src wipe/opsForDst -dst 1:@copy --force", 0)?;
                self.compare("-src 2:@empty -dst 2:@copy", 0)?;
                self.ours("importtable -src %/export -dst 1:@empty", 0)?;
                self.compare("-src 2:@none -dst 2:@empty", 0).map(drop)
            },
        )?;
        check("MOB values come through Thrift, and are refused in files", || {
            for api in [1, 2] {
                self.ours(&format!("exporttable -src {api}:@mob -dst mob{api}"), 0)?;
                let printed = self.ours(&format!("formatresult -indir mob{api}"), 0)?.text();
                ensure!(printed.contains(r#""value":"the real value""#), "{printed}");
            }
            self.refused("exporttable -src s:@mob -dst new", "MOB values are not supported")
        })
    }
}
