//! The ways to name a file: name services, the default file system and mount tables.

use anyhow::{Result, ensure};

use super::Rig;
use super::inputs::HOUR;
use crate::process::{Run, ensure_same};
use crate::project::run_test;

pub(super) fn tests(rig: &Rig<'_>) -> Result<()> {
    rig.check_jobs("each tool through viewfs without a fallback", 4, |job| {
        let mut run = rig.run(job)?;
        run.input = "viewfs://view/data/in".into();
        run.output = run.output.replace("hdfs://ha", "viewfs://view");
        run.succeeds()
    })?;

    rig.check("an hour is the same under each of its names", || {
        let compute = |path: &str| rig.command(["seqstats", "compute", path]);
        let local = compute(&rig.inputs().join(HOUR).display().to_string())?.expect_exit(1)?;
        let under = |top| format!("{top}/{HOUR}");
        let names = [
            "hdfs:/in",
            "hdfs://dns/in",
            "viewfs://one",
            "hdfs://ha:8020/in",
            "viewfs://whole/in",
            "viewfs://whole/input",
        ];
        for name in names.map(under).into_iter().chain(["viewfs://view/hour".into()]) {
            ensure_same(&name, compute(&name)?.expect_exit(1)?.stdout, &local.stdout)?;
        }
        let mut twice = compute(&under("hdfs:///in"))?;
        let twice = twice.arg(under("hdfs://ha/in")).expect_exit(1)?;
        ensure_same("named twice", twice.stdout, &local.stdout)
    })?;

    rig.check("hbase.rootdir on a name service and across mounts, from HBASE_CONF_DIR", || {
        let local = rig.inputs().join("hbase").display().to_string();
        let files = "hbase+files://empty";
        let compare =
            |name| format!("table-diff -src {files} -dst {files}?root={local} -outdir {name}");
        let report = |name| format!("mob-ref report {name} photos m");
        for root in ["hdfs://ha/in/hbase", "/in/hbase", "viewfs://view/hbase"] {
            let run = |line: String, root: &str, code| {
                let mut command = rig.command(line.split(' '))?;
                command.env_remove("HADOOP_CONF_DIR").env("HBASE_CONF_DIR", rig.site());
                command.env("HBASE_ROOT", root).expect_exit(code)
            };
            let expected = run(report(rig.new_name()), &format!("file://{local}"), 1)?.stdout;
            ensure_same(root, run(report(rig.new_name()), root, 1)?.stdout, expected)?;
            run(compare(rig.new_name()), root, 0)?;
        }
        Ok(())
    })?;

    rig.check("HA and viewfs keep the storage contract, and list as Hadoop does", || {
        let mut hadoop = rig.interop.cluster.dfs();
        hadoop.args(["-conf".into(), rig.site().join("core-site.xml")]);
        hadoop.args(["-conf".into(), rig.site().join("hdfs-site.xml")]);
        hadoop.args(["-D", FAILOVER_PROVIDER, "-ls", "-C"]);
        hadoop.args(["viewfs://view/", "viewfs://view/hbase", "viewfs://whole/"]);
        std::fs::write(rig.site().join("listed"), hadoop.run()?.stdout)?;
        run_test("io", "hdfs::mounts", ("HOWDAH_SITE_DIR", rig.site().as_ref()))
    })?;

    rig.check("a missing folder of site files is named", || {
        let mut command = rig.command(["seqstats", "compute", "hdfs://ha/in"])?;
        let said = command.env("HADOOP_CONF_DIR", rig.site().join("gone")).expect_exit(2)?.stderr;
        ensure!(said.contains("HADOOP_CONF_DIR is") && said.contains("gone"), "{said}");
        Ok(())
    })
}

const FAILOVER_PROVIDER: &str = "dfs.client.failover.proxy.provider.ha=\
    org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider";
