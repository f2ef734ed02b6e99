//! Files that a writer has flushed and not closed, whose last block the NameNode does not count.

use anyhow::{Result, ensure};

use super::Rig;
use super::inputs::{HOUR, log, table, write};
use crate::process::Run;

pub(super) fn tests(rig: &Rig<'_>) -> Result<()> {
    let put_open = |text: String, path: &str| {
        let local = rig.scratch.path().join(rig.new_name());
        write(&local, &text)?;
        rig.servers.ask(&[&"put-without-closing", &local, &path])
    };
    let run = |line: &str, code| {
        let mut command = rig.command(line.split(' '))?;
        command.args(["--hdfs-timeout", "30"]).expect_exit(code)
    };

    rig.check("a log or table that is still open is refused, and read once it is closed", || {
        put_open(log(10, 0..100), "/open/log")?;
        put_open(table(0..100, 10, |_| 0), "/open/table/part-0")?;
        let compare = "table-diff -src hdfs:///open/table -dst hdfs:///open/table -outdir open";
        for line in ["seqstats compute hdfs:///open/log", compare] {
            let said = run(line, 2)?.stderr;
            ensure!(said.contains("still open for writing"), "{said}");
            rig.servers.ask(&[&"close"])?;
            let answer = run(line, 0)?.text();
            ensure!(answer.contains("100,"), "{answer}");
        }
        Ok(())
    })?;

    rig.check("an open file in the next hour does not keep this one from being checked", || {
        rig.servers.ask(&[&"put", &rig.inputs().join(HOUR), &format!("/open/{HOUR}")])?;
        put_open(log(11, 6000..6100), &format!("/open/{HOUR}/../11/part-0"))?;
        let check = "seqstats check --raw hdfs:///open/raw --source text --hour 2026-03-01T10";
        let printed = run(check, 0)?;
        let said = printed.text() + &printed.stderr;
        ensure!(said.contains("The next hour cannot be read yet"), "{said}");
        rig.servers.ask(&[&"close"]).map(drop)
    })
}
