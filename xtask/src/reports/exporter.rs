//! What hadoop-hdfs-fsimage-exporter serves for a fixture.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::cluster::Cluster;
use crate::java::compile;
use crate::process::Run;
use crate::project::{root, scratch_dir};

const RELEASE: &str = "release-1.5.0";

#[derive(clap::Args)]
pub(crate) struct Exporter {
    /// The exporter's git repository. Maven Central does not have it
    #[arg(long, default_value = "https://github.com/marcelmay/hadoop-hdfs-fsimage-exporter")]
    repository: String,
}

impl Exporter {
    pub(crate) fn write_fixture(self) -> Result<()> {
        let (hadoop, scratch) = (Cluster::without_servers(None)?, scratch_dir()?);
        let mut clone = Command::new("git");
        clone.args(["clone", "--branch", RELEASE, "--", &self.repository]);
        clone.arg(scratch.path()).run()?;
        // Beside its sources, since the collector's constructor is not public.
        let sources = scratch.path().join("src/main/java");
        for name in ["Scrape.java", "pom.xml"] {
            fs::copy(root("xtask/java/fsimage/exporter").join(name), sources.join(name))?;
        }
        let classpath = compile(&sources.join("Scrape.java"), &hadoop.jars()?, scratch.path())?;
        fs::copy(root("fixtures/fsimage/quotas/plain.img"), scratch.path().join("fsimage_1"))?;
        let mut scrape = hadoop.short_java("de.m3y.prometheus.exporter.fsimage.Scrape");
        scrape.env("EXTRA_CLASSPATH", classpath).arg(scratch.path());
        scrape.arg(root("fixtures/fsimage/exporter.prom")).run().map(drop)
    }
}
