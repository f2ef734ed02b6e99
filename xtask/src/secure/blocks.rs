//! A client that asks for more protection of blocks than the DataNodes give.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cluster::{Cluster, ClusterOptions};
use crate::kdc::Kdc;
use crate::process::{Run, check, ensure_same, says};
use crate::project::{Binaries, root, scratch_dir};

const SETTING: &str = "dfs.data.transfer.protection";

pub(super) fn run(binaries: &Binaries) -> Result<()> {
    check(
        "DataNodes that only sign blocks are refused for privacy, as Hadoop refuses them",
        || {
            let services = &["kerberos"];
            let options = ClusterOptions { name: "secure-signed", services, ..Default::default() };
            let cluster = Cluster::start(options)?;
            cluster.add("hdfs", &[format!("{SETTING}=integrity")])?;
            cluster.ensure_up(&["hdfs"])?;
            let client = Client::with_image(&cluster, binaries)?;
            client.reads_and_writes("integrity")?;
            client.reads_and_writes("privacy,integrity")?;
            client.is_refused("privacy", "offers only integrity")?;
            let mut theirs = client.dfs();
            theirs.args([&format!("-D{SETTING}=privacy"), "-Ddfs.client.retry.window.base=1"]);
            says(theirs.args(["-cat", "/image"]), 1, "No common protection layer")
        },
    )?;
    check("without Kerberos, only the NameNode's keys give blocks privacy", || {
        for encrypts in [false, true] {
            let setting = format!("dfs.encrypt.data.transfer={encrypts}");
            let hdfs_site = &["dfs.block.access.token.enable=true", &setting];
            let (name, services) = ("secure-simple", &["hdfs"]);
            let cluster =
                Cluster::start(ClusterOptions { name, services, hdfs_site, ..Default::default() })?;
            let client = Client::with_image(&cluster, binaries)?;
            if encrypts {
                client.reads_and_writes("privacy")?;
            } else {
                client.reads_and_writes("authentication")?;
                client.is_refused("privacy", "hadoop.security.authentication is not kerberos")?;
            }
        }
        Ok(())
    })
}

struct Client<'a> {
    cluster: &'a Cluster,
    binaries: &'a Binaries,
    image: String,
}

impl<'a> Client<'a> {
    fn with_image(cluster: &'a Cluster, binaries: &'a Binaries) -> Result<Self> {
        let image = root("fixtures/fsimage/tour/plain.img").display().to_string();
        let client = Self { cluster, binaries, image };
        client.dfs().args(["-put", &client.image, "/image"]).run()?;
        Ok(client)
    }

    fn dfs(&self) -> Command {
        let mut dfs = self.cluster.dfs();
        dfs.envs(Kdc::of(self.cluster).variables("hadoop"));
        dfs
    }

    /// Gives `judge` a command that dumps an image, with the cluster's settings but for `levels`.
    fn dump<T>(
        &self,
        levels: &str,
        [input, output]: [&str; 2],
        judge: impl FnOnce(&mut Command) -> Result<T>,
    ) -> Result<T> {
        let (theirs, ours) = (self.cluster.conf_dir(), scratch_dir()?);
        fs::copy(theirs.join("core-site.xml"), ours.path().join("core-site.xml"))?;
        let last = format!("<property name='{SETTING}' value='{levels}'/></configuration>");
        let site = fs::read_to_string(theirs.join("hdfs-site.xml"))?;
        fs::write(ours.path().join("hdfs-site.xml"), site.replace("</configuration>", &last))?;
        let mut oiv = self.binaries.command("fsimage")?;
        oiv.env("HADOOP_CONF_DIR", ours.path());
        oiv.args(["oiv", "-p", "XML", "-i", input, "-o", output]);
        judge(Kdc::of(self.cluster).log_in(&mut oiv, "hadoop"))
    }

    fn reads_and_writes(&self, levels: &str) -> Result<()> {
        let dump = |files| self.dump(levels, files, |oiv| Ok(oiv.run()?.stdout));
        let (expected, copy) = (dump([&self.image, "-"])?, self.cluster.scratch());
        ensure_same("what was read", dump(["hdfs:///image", "-"])?, &expected)?;
        dump([&self.image, &copy])?;
        ensure_same("what was written", self.dfs().args(["-cat", &copy]).run()?.stdout, expected)
    }

    fn is_refused(&self, levels: &str, cause: &str) -> Result<()> {
        for files in [["hdfs:///image", "-"], [&self.image, "hdfs:///refused"]] {
            self.dump(levels, files, |oiv| says(oiv, 2, cause))?;
        }
        let left = self.dfs().args(["-ls", "-R", "/"]).run()?.text();
        ensure!(!left.contains("refused") && !left.contains(".howdah"), "files were left:\n{left}");
        Ok(())
    }
}
