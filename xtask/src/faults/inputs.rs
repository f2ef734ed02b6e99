//! What the jobs read, and the site files by which they find it.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::network::HOST;
use super::servers::Servers;
use crate::process::Run;
use crate::project::root;

pub(super) const HOUR: &str = "raw/webrequest_text/hourly/2026/03/01/10";

/// How many small files the hour has, beside one of several blocks.
pub(super) const SMALL_LOGS: u64 = 20;

/// How many files each table has.
pub(super) const PARTS: u64 = 3;

/// More than the HDFS writer keeps in order to start a file anew.
pub(super) const LONG_SIZE: u64 = 12 << 20;

pub(super) fn long_table() -> String {
    table(0..LONG_SIZE >> 12, 1 << 12, |_| 0)
}

pub(super) fn write_inputs(directory: &Path) -> Result<()> {
    for table in ["data/default/photos", "mobdir/data/default/photos", "data/default/empty"] {
        copy(&root("fixtures/hbase/root").join(table), &directory.join("hbase").join(table))?;
    }
    fs::create_dir(directory.join("hbase/WALs"))?;
    for name in ["plain.img", "before.img"] {
        copy(&root("fixtures/fsimage/tour").join(name), &directory.join(name))?;
    }
    let hour = directory.join(HOUR);
    for part in 0..SMALL_LOGS {
        write(&hour.join(format!("part-{part}")), &log(10, part * 50..(part + 1) * 50))?;
    }
    write(&hour.join("large"), &log(10, SMALL_LOGS * 50..6000))?;
    write(&hour.join("_SUCCESS"), "")?;
    for part in 0..PARTS {
        let (ids, name) = (part * 1000..(part + 1) * 1000, format!("part-{part}.json"));
        write(&directory.join("src").join(&name), &table(ids.clone(), 200, |_| 0))?;
        write(&directory.join("dst").join(&name), &table(ids, 200, |id| id % 2))?;
    }
    Ok(())
}

/// Records of one host, of which every thousandth is lost.
pub(super) fn log(hour: u8, numbers: Range<u64>) -> String {
    let time = format!("2026-03-01T{hour}:30:00Z");
    let line = |number: u64| {
        format!(r#"{{"hostname":"cache","sequence":{number},"dt":"{time}","a":"{number:x<400}"}}"#)
    };
    numbers.filter(|number| number % 1000 != 500).map(|number| line(number) + "\n").collect()
}

pub(super) fn table(ids: Range<u64>, width: usize, value: fn(u64) -> u64) -> String {
    let row = |id| format!(r#"{{"_id":{id},"n":{},"text":"{id:x<width$}"}}"#, value(id));
    ids.map(|id| row(id) + "\n").collect()
}

/// A name, the files that it includes, and its settings. A `!` marks one as final.
type SiteFile<'a> = (&'a str, &'a [&'a str], &'a [(&'a str, &'a str)]);

/// Site files as operators keep them: with includes, variables, blanks and a final setting. The
/// mount table `view` has no fallback.
pub(super) fn write_site(directory: &Path, servers: &Servers) -> Result<()> {
    let local = format!("file://{}", directory.display());
    let files: [SiteFile<'_>; 5] = [
        (
            "core-site.xml",
            &["parts/mounts.xml"],
            &[("cluster", "ha"), ("fs.defaultFS", "hdfs://${cluster}"), ("!host", HOST)],
        ),
        (
            "hdfs-site.xml",
            &["parts/name-nodes.xml"],
            &[
                ("host", "overruled.invalid"),
                ("dfs.client.use.datanode.hostname", " true "),
                ("dfs.blocksize", "${env.BLOCK_SIZE:-1m}"),
                ("dfs.replication", "${env.REPLICATION:-2}"),
            ],
        ),
        ("hbase-site.xml", &[], &[("hbase.rootdir", "${env.HBASE_ROOT}")]),
        (
            "parts/name-nodes.xml",
            &[],
            &[
                ("dfs.nameservices", "${cluster},dns"),
                ("dfs.ha.namenodes.dns", "a,b"),
                ("dfs.client.failover.resolve-needed.dns", "true"),
                ("dfs.namenode.rpc-address.dns.a", &format!("localhost:{}", servers.port(1))),
                ("dfs.namenode.rpc-address.dns.b", &format!("localhost:{}", servers.port(0))),
                ("dfs.ha.namenodes.ha", "east,\n    west"),
                ("dfs.namenode.rpc-address.ha.east", &format!("${{host}}:{}", servers.port(0))),
                ("dfs.namenode.rpc-address.ha.west", &format!("${{host}}:{}", servers.port(1))),
            ],
        ),
        (
            "parts/mounts.xml",
            &[],
            &[
                ("fs.viewfs.mounttable.view.link./data/in", "hdfs://ha/in"),
                ("fs.viewfs.mounttable.view.link./out", "hdfs://ha/out"),
                ("fs.viewfs.mounttable.view.link./hour/logs", &format!("hdfs://ha/in/{HOUR}")),
                ("fs.viewfs.mounttable.view.link./hbase/data", "hdfs://ha/in/hbase/data"),
                ("fs.viewfs.mounttable.view.link./hbase/mobdir", "hdfs://ha/in/hbase/mobdir"),
                ("fs.viewfs.mounttable.view.link./hbase/WALs", "hdfs://ha/in/hbase/WALs"),
                ("fs.viewfs.mounttable.view.link./site", &local),
                ("fs.viewfs.mounttable.one.linkMergeSlash", "hdfs://ha/in"),
                ("fs.viewfs.mounttable.whole.link./input", "hdfs://ha/in"),
                ("fs.viewfs.mounttable.whole.linkFallback", "hdfs://ha/"),
            ],
        ),
    ];
    for (name, includes, settings) in files {
        let mut xml = "<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n".to_owned();
        for include in includes {
            writeln!(xml, "<xi:include href=\"{include}\"/>")?;
        }
        for (name, value) in settings {
            let (is_final, name) = (name.starts_with('!'), name.trim_start_matches('!'));
            write!(xml, "<property><name>{name}</name><value>{value}</value>")?;
            writeln!(xml, "<final>{is_final}</final></property>")?;
        }
        write(&directory.join(name), &(xml + "</configuration>\n"))?;
    }
    Ok(())
}

pub(super) fn write(file: &Path, text: &str) -> Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(file, text)?)
}

/// Makes `to` a copy of the file or directory `from`.
pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    Command::new("cp").arg("-RT").args([from, to]).run().map(drop)
}
