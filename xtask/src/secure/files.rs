//! Reading and writing Kerberized HDFS, which takes only encrypted requests and blocks.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Edge;
use crate::cluster::{Cluster, ClusterOptions};
use crate::kdc::Kdc;
use crate::process::{Run, check, ensure_same, says};
use crate::project::{Binaries, root};

/// For each tool, a command that reads `IN` and writes `OUT`, its exit code, and a file in `OUT`.
const COMMANDS: [(&str, i32, &str); 4] = [
    ("fsimage oiv -p XML -i IN/fsimage/tour/plain.img -o OUT/image.xml", 0, "image.xml"),
    ("mob-ref report OUT/report photos m --root IN/hbase/root", 1, "report/part-r-00000"),
    (
        "table-diff -src IN/table-diff/orders.json -dst IN/table-diff/replica.parquet -outdir OUT/repair --format csv",
        1,
        "repair/conflicts.jsonl",
    ),
    (
        "seqstats compute IN/seqstats/gzip -o OUT/stats --source text --hour 2026-03-01T10 --exit-zero",
        0,
        "stats/webrequest_source=text/year=2026/month=3/day=1/hour=10/part-00000.snappy.parquet",
    ),
];

pub(super) fn run(edge: &Edge<'_>) -> Result<()> {
    let in_hdfs = |line: &str| edge.command(&line.replace("IN", "%").replace("OUT", "%/out"));
    check("HDFS: no ticket, an expired one and a denial each say so, in every tool", || {
        fs::create_dir(edge.local("unwritten"))?;
        for (line, ..) in COMMANDS {
            edge.kdc.refuses_others(
                &mut edge.command(&line.replace("IN", "%").replace("OUT", "unwritten"))?,
            )?;
        }
        let left = Command::new("find").arg(edge.local("unwritten")).args(["-type", "f"]).run()?;
        ensure!(left.stdout.is_empty(), "output was left: {}", left.text());
        let mut writing = edge.command("fsimage oiv -p XML -o %/out/image.xml -i")?;
        edge.kdc.refuses_others(writing.arg(root("fixtures/fsimage/tour/plain.img")))?;
        let mut unconfigured =
            edge.command(&format!("fsimage ls {}", edge.cluster.hdfs("/image")))?;
        says(
            unconfigured.env_remove("HADOOP_CONF_DIR").env_remove("HBASE_CONF_DIR"),
            2,
            "the NameNode asks for Kerberos",
        )
    })?;
    check("every tool reads and writes Kerberized HDFS as it does local files", || {
        std::os::unix::fs::symlink(root("fixtures"), edge.local("IN"))?;
        fs::create_dir(edge.local("OUT"))?;
        COMMANDS.iter().try_for_each(|&(line, code, _)| {
            let remote = in_hdfs(line)?.arg("--verbose").expect_exit(code)?;
            let secret = ["password: [", "payload: Some", "in_key", "encryption_key: ["]
                .iter()
                .find(|it| remote.stderr.contains(*it));
            ensure!(secret.is_none(), "{line} logs {secret:?}:\n{}", remote.stderr);
            ensure_same(line, remote.stdout, edge.command(line)?.expect_exit(code)?.stdout)
        })
    })?;
    check("mob-ref takes no file that it may not see for a lost one", || unseen_files(edge))
}

/// `copy` holds what Hadoop's client read from `OUT` in HDFS.
pub(super) fn compare_outputs(edge: &Edge<'_>, copy: &Path) -> Result<()> {
    COMMANDS.iter().try_for_each(|(_, _, file)| {
        ensure_same(file, fs::read(copy.join(file))?, fs::read(edge.local("OUT").join(file))?)
    })
}

/// The other way to encrypt blocks, which the client learns of from the NameNode.
pub(super) fn with_namenode_keys(binaries: &Binaries) -> Result<()> {
    let (services, hdfs_site) = (&["kerberos", "hdfs"], &["dfs.encrypt.data.transfer=true"]);
    let cluster = Cluster::start(ClusterOptions {
        name: "secure-keys",
        services,
        hdfs_site,
        ..ClusterOptions::default()
    })?;
    let (kdc, image, copy) =
        (Kdc::of(&cluster), root("fixtures/fsimage/tour/plain.img"), cluster.scratch());
    let dump = |input: &dyn AsRef<OsStr>, output: &str| {
        let mut oiv = binaries.command("fsimage")?;
        oiv.env("HADOOP_CONF_DIR", cluster.conf_dir())
            .args(["oiv", "-p", "XML", "-o", output, "-i"]);
        anyhow::Ok(kdc.log_in(oiv.arg(input), "hadoop").run()?.stdout)
    };
    let dfs = || {
        let mut dfs = cluster.dfs();
        dfs.envs(kdc.variables("hadoop"));
        dfs
    };
    dfs().arg("-put").arg(&image).arg("/image").run()?;
    dump(&"hdfs:///image", &copy)?;
    ensure_same("the dump", dfs().args(["-cat", &copy]).run()?.stdout, dump(&image, "-")?)
}

/// The stranger may not enter the MOB directory of `photos`, nor list that of the clone.
fn unseen_files(edge: &Edge<'_>) -> Result<()> {
    let verify = |table, user, code| {
        let mut verify =
            edge.command(&format!("mob-ref verify {table} --root %/hbase/root --format csv"))?;
        anyhow::Ok(edge.kdc.log_in(&mut verify, user).expect_exit(code)?.text())
    };
    let (seen, unseen) = (verify("photos", "operator", 1)?, verify("photos", "stranger", 2)?);
    ensure!(seen.contains(",lost,"), "{seen}");
    ensure!(unseen.contains("Permission denied") && !unseen.contains(",lost,"), "{unseen}");
    let clone = "media:clone.of-origin";
    ensure_same("the verdicts", verify(clone, "stranger", 1)?, verify(clone, "operator", 1)?)?;
    let mut report =
        edge.command("mob-ref report unchecked media:clone.of-origin m --root %/hbase/root")?;
    let said = edge.kdc.log_in(&mut report, "stranger").expect_exit(2)?.stderr;
    ensure!(said.contains("permission denied") && !said.contains("MISSING"), "{said}");
    let lines = fs::read_to_string(edge.local("unchecked/part-r-00000"))?;
    ensure!(lines.lines().all(|it| it.contains("FAILURE WHILE CHECKING")), "{lines}");
    Ok(())
}
