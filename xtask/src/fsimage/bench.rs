use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::OIV;
use super::timings::{HFSA_NAME, Hfsa, OIV_NAME, time_oiv, time_oiv_delimited, time_ours};
use crate::bench::{Bench, Timing, measure};
use crate::cluster::Cluster;
use crate::process::{Run, ensure_same};
use crate::project::{generated, python, root, scratch_dir};

/// One namespace with and without sub-sections. Rivals are timed on the first, which suits them best.
const PLAIN_IMAGES: [(&str, &str); 2] = [("plain.img", ""), ("whole.img", ", no sub-sections")];

pub(super) fn generate() -> Result<()> {
    large_images().and_then(|_| xml_checksum()).map(drop)
}

/// Nine million files and 1.3 million directories, saved by the NameNode's own code.
pub(crate) fn large_images() -> Result<PathBuf> {
    saved_images("fsimage-10m", &["9000000"])
}

/// Has `LargeImage.java` fill a directory, with these `arguments` after it.
pub(super) fn saved_images(name: &str, arguments: &[&str]) -> Result<PathBuf> {
    generated(name, |directory| {
        let mut java =
            Cluster::without_servers(None)?.java(root("xtask/java/fsimage/LargeImage.java"));
        java.env("JAVA_OPTS", "-Xmx6g -Xms6g -Xmn1g -XX:+UseSerialGC");
        java.arg(directory).args(arguments).run().map(drop)
    })
}

/// The file that holds the checksum of oiv's XML for the large image.
fn xml_checksum() -> Result<PathBuf> {
    let directory = generated("fsimage-10m-xml", |directory| {
        let mut oiv = Cluster::without_servers(None)?.java(OIV);
        oiv.args(["-p", "XML", "-o", "/dev/stdout", "-i"]).arg(large_images()?.join("plain.img"));
        Ok(fs::write(directory.join("cksum"), checksummed(&oiv).run()?.stdout)?)
    })?;
    Ok(directory.join("cksum"))
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let scratch = scratch_dir()?;
    let mut jobs = Jobs { bench, images: large_images()?, scratch: scratch.path() };
    jobs.totals()?;
    jobs.distribution()?;
    jobs.delimited_and_parquet()?;
    jobs.xml()?;
    jobs.compressed()
}

struct Jobs<'a> {
    bench: &'a mut Bench,
    images: PathBuf,
    scratch: &'a Path,
}

impl Jobs<'_> {
    fn ours(&self, words: &str, image: &str) -> Result<Timing> {
        time_ours(self.bench, words, &self.images.join(image), &self.scratch.join("ours"))
    }

    fn rivals_image(&self) -> PathBuf {
        self.images.join(PLAIN_IMAGES[0].0)
    }

    /// Times ours on both plain images, and records each once `agrees` has passed it.
    fn compare(
        &mut self,
        (job, words): (&str, &str),
        (rival, theirs, goal): (&str, &Timing, f64),
        agrees: impl Fn(&Timing, &Path) -> Result<()>,
    ) -> Result<()> {
        for (image, note) in PLAIN_IMAGES {
            let ours = self.ours(words, image)?;
            agrees(&ours, &self.images.join(image)).with_context(|| format!("{job} on {image}"))?;
            self.bench.record(&format!("{job}{note}"), &ours, rival, theirs, goal);
        }
        Ok(())
    }

    fn totals(&mut self) -> Result<()> {
        let (summary, by_user) = ("fsimage totals: summary", "fsimage totals: by user");
        if !self.bench.wants(summary) && !self.bench.wants(by_user) {
            return Ok(());
        }
        let hfsa = Hfsa::on(&self.rivals_image(), self.bench)?;
        let rival = (HFSA_NAME, &hfsa.timing, 10.0);
        self.compare((summary, "report summary --format csv"), rival, |ours, _| {
            hfsa.ensure_same_summary(ours)
        })?;
        self.compare((by_user, "report users --format csv"), rival, |ours, _| {
            hfsa.ensure_same_users(ours)
        })
    }

    fn distribution(&mut self) -> Result<()> {
        let job = "fsimage oiv FileDistribution";
        if !self.bench.wants(job) {
            return Ok(());
        }
        let theirs = time_oiv("-p FileDistribution", &self.rivals_image(), self.scratch)?;
        self.compare((job, "oiv -p FileDistribution -i"), (OIV_NAME, &theirs, 15.0), |ours, _| {
            ensure_same("the buckets", &ours.printed.stdout, &theirs.printed.stdout)
        })
    }

    /// The way to Parquet starts with the same run of oiv.
    fn delimited_and_parquet(&mut self) -> Result<()> {
        let (delimited, parquet) =
            ("fsimage table: oiv Delimited", "fsimage table: export to Parquet");
        if !self.bench.wants(delimited) && !self.bench.wants(parquet) {
            return Ok(());
        }
        let scratch = self.scratch;
        let oiv = time_oiv_delimited(&self.rivals_image(), scratch)?;
        self.compare(
            (delimited, "oiv -p Delimited -o out.tsv -i"),
            (OIV_NAME, &oiv, 25.0),
            |_, _| {
                Command::new("cmp")
                    .args(["ours/out.tsv", "theirs.tsv"])
                    .current_dir(scratch)
                    .run()
                    .map(drop)
            },
        )?;
        let duckdb = |action: &str| {
            let mut script = python("fsimage/to_parquet.py", "requirements.txt")?;
            script.arg(action).current_dir(scratch);
            Ok(script)
        };
        let mut both = measure(0, || duckdb("convert"))?;
        (both.seconds, both.peak) = (both.seconds + oiv.seconds, both.peak.max(oiv.peak));
        fs::remove_file(scratch.join("theirs.tsv"))?;
        self.compare(
            (parquet, "export -o table --cluster bench"),
            (&format!("{OIV_NAME}, DuckDB"), &both, 15.0),
            |_, _| duckdb("compare")?.run().map(drop),
        )
    }

    /// Both sides are timed with the 4 GB of text discarded, so agreement needs runs of its own.
    fn xml(&mut self) -> Result<()> {
        let job = "fsimage oiv XML";
        if !self.bench.wants(job) {
            return Ok(());
        }
        let expected = fs::read(xml_checksum()?)?;
        let theirs = time_oiv("-p XML -o /dev/null", &self.rivals_image(), self.scratch)?;
        let binary = self.bench.binaries.command("fsimage")?;
        self.compare((job, "oiv -p XML -o /dev/null -i"), (OIV_NAME, &theirs, 30.0), |_, image| {
            let mut command = Command::new(binary.get_program());
            command.args(["oiv", "-p", "XML", "-i"]).arg(image);
            ensure_same("the checksum of the XML", checksummed(&command).run()?.stdout, &expected)
        })
    }

    /// The bar is the time to unpack the image plus the time for the plain one, and half as much again.
    fn compressed(&mut self) -> Result<()> {
        let job = "fsimage compressed";
        if !self.bench.wants(job) {
            return Ok(());
        }
        let unpack = measure(0, || {
            let mut script = python("fsimage/unpack.py", "fsimage/unpack.txt")?;
            script.arg(self.images.join("zlib.img"));
            Ok(script)
        })?;
        for (name, words) in
            [("summary", "report summary"), ("Delimited", "oiv -p Delimited -o out.tsv -i")]
        {
            let checksum = || {
                Command::new("sh")
                    .args(["-c", "cat ours/* | cksum"])
                    .current_dir(self.scratch)
                    .run()
            };
            let (mut bar, expected) = (self.ours(words, "whole.img")?, checksum()?);
            let ours = self.ours(words, "zlib.img")?;
            ensure_same(
                name,
                [&ours.printed.stdout[..], &checksum()?.stdout].concat(),
                [&bar.printed.stdout[..], &expected.stdout].concat(),
            )?;
            bar.seconds += unpack.seconds;
            self.bench.record(
                &format!("{job}: {name}"),
                &ours,
                "zlib-ng, then plain",
                &bar,
                1.0 / 1.5,
            );
        }
        Ok(())
    }
}

/// `command`, printing the checksum of all but its first three lines. Those name the tool's commit
/// and the last transaction, which rises each time that the NameNode saves an image.
fn checksummed(command: &Command) -> Command {
    let mut shell = Command::new("bash");
    shell.args(["-o", "pipefail", "-c", "\"$@\" | { read -r; read -r; read -r; cksum; }", "-"]);
    shell.arg(command.get_program()).args(command.get_args());
    shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}
