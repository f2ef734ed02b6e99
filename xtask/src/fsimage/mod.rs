//! The chores of `fsimage`.

mod bench;
mod interop;
mod memory;
mod shapes;
mod timings;

use std::path::Path;
use std::process::Command;

use anyhow::Result;

pub(crate) use bench::large_images;
pub(crate) use timings::{HFSA_NAME, Hfsa, time_ours};

use crate::Chores;
use crate::cluster::Cluster;
use crate::java::{compile, compile_with, path_with_java_17};
use crate::process::Run;
use crate::project::{Binaries, fresh_dir, heading, root, scratch_dir};

pub(crate) const CHORES: Chores = Chores {
    demo,
    fixtures,
    interop: interop::run,
    generate: bench::generate,
    bench: |bench| {
        bench::run(bench).and_then(|()| shapes::run(bench)).and_then(|()| memory::run(bench))
    },
};

const OIV: &str = "org.apache.hadoop.hdfs.tools.offlineImageViewer.OfflineImageViewerPB";

fn demo(binaries: &Binaries) -> Result<()> {
    heading("fsimage: what is in this namespace?");
    let [before, image] =
        ["before.img", "plain.img"].map(|name| root("fixtures/fsimage/tour").join(name));
    binaries.show("fsimage", &[&"report", &"summary", &image], 0)?;
    binaries.show("fsimage", &[&"du", &image, &"/warehouse"], 0)?;
    binaries.show("fsimage", &[&"diff", &before, &image], 1)?;
    let table = scratch_dir()?;
    binaries.show("fsimage", &[&"export", &image, &"-o", &table.path(), &"--cluster", &"north"], 0)
}

fn fixtures(cluster: &Cluster) -> Result<()> {
    old_fixtures(cluster, "2.4.1", &root("fixtures/fsimage/hadoop-2.4"))?;
    old_fixtures(cluster, "2.7.4", &root("fixtures/fsimage/hadoop-2.7"))?;
    scenario(&hadoop_3_3()?, &root("fixtures/fsimage/tour"), &["tour"])?;
    scenario(cluster, &root("fixtures/fsimage/random"), &["random", "1", "200"])
}

/// The answers come from today's oiv, because the old one stops at the first renamed inode.
fn old_fixtures(cluster: &Cluster, release: &str, directory: &Path) -> Result<()> {
    let scratch = scratch_dir()?;
    let (release, program) =
        (format!("-Dhadoop={release}"), root("xtask/java/fsimage/old/OldImage.java"));
    let classpath = compile_with(&[&release], &program, "", scratch.path())?;
    fresh_dir(directory)?;
    let mut java = Command::new("java");
    java.args(["-XX:TieredStopAtLevel=1", "-cp", &classpath, "OldImage"])
        .args([directory, scratch.path()]);
    java.env("PATH", path_with_java_17()?).current_dir(scratch.path()).run()?;
    let mut oiv = cluster.short_java(OIV);
    oiv.args(["-p", "Delimited", "-i", "plain.img", "-o", "delimited.tsv"])
        .current_dir(directory)
        .run()
        .map(drop)
}

/// The jars of the release that most clusters run.
fn hadoop_3_3() -> Result<Cluster> {
    Cluster::without_servers(Some("3.3.6"))
}

/// Has `Scenario.java` fill a directory, on a NameNode of its own from the jars of `hadoop`.
pub(crate) fn scenario(hadoop: &Cluster, directory: &Path, arguments: &[&str]) -> Result<()> {
    let (jars, classes) = (hadoop.jars()?, scratch_dir()?);
    let classpath = compile(&root("xtask/java/fsimage/Scenario.java"), &jars, classes.path())?;
    fresh_dir(directory)?;
    let mut java = hadoop.short_java("Scenario");
    java.env("LOG_LEVEL", "ERROR")
        .env("EXTRA_CLASSPATH", classpath)
        .arg(directory)
        .args(arguments)
        .run()
        .map(drop)
}
