//! Images that are deep, flat or full of snapshots, and an XML dump as the input.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::bench::{RIVAL_JVM, hfsa_totals_of, saved_images, sorted};
use super::{OIV, newest_hadoop};
use crate::bench::{Bench, Timing, measure};
use crate::process::{Run, ensure_same};
use crate::project::scratch_dir;

const GOAL: f64 = 2.0;

/// The shape as `LargeImage.java` knows it, and its files. Each has about two million inodes.
const SHAPES: [(&str, &str); 3] =
    [("deep", "1000000"), ("flat", "2000000"), ("snapshots", "1750000")];

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for (shape, files) in SHAPES {
        let job = format!("fsimage shape: {shape}");
        if bench.wants(&job) {
            let image =
                saved_images(&format!("fsimage-{shape}"), &[files, shape])?.join("plain.img");
            binary_image(bench, &job, &image, scratch_dir()?.path())?;
        }
    }
    xml_dump(bench)
}

fn binary_image(bench: &mut Bench, job: &str, image: &Path, scratch: &Path) -> Result<()> {
    let (theirs, rows) = hfsa_totals_of(image, scratch)?;
    let timing = ours(bench, "report users --format csv", image, scratch)?;
    ensure_same(job, sorted(timing.printed.text().lines().skip(1)), rows)?;
    bench.record(&format!("{job}, by user"), &timing, "HFSA 1.3.12", &theirs, GOAL);

    let threads = std::thread::available_parallelism()?;
    let theirs = oiv(&format!("-p Delimited -m {threads} -o theirs.tsv -i"), image, scratch)?;
    let timing = ours(bench, "oiv -p Delimited -o ours.tsv -i", image, scratch)?;
    Command::new("cmp").args(["ours.tsv", "theirs.tsv"]).current_dir(scratch).run()?;
    bench.record(&format!("{job}, Delimited"), &timing, "oiv 3.5.0", &theirs, GOAL);
    Ok(())
}

/// Hadoop can only turn a dump back into an image, so that is all that the rival does.
fn xml_dump(bench: &mut Bench) -> Result<()> {
    let (job, scratch) = ("fsimage shape: XML input, by user", scratch_dir()?);
    if !bench.wants(job) {
        return Ok(());
    }
    let (scratch, dump) = (scratch.path(), Path::new("dump.xml"));
    let image = saved_images("fsimage-flat", &[SHAPES[1].1, "flat"])?.join("plain.img");
    let mut ours_as_oiv = bench.binaries.command("fsimage")?;
    ours_as_oiv
        .args(["oiv", "-p", "XML", "-o"])
        .arg(scratch.join(dump))
        .arg("-i")
        .arg(&image)
        .run()?;
    let theirs = oiv("-p ReverseXML -o reversed.img -i", dump, scratch)?;
    let [timing, expected] =
        [dump, &image].map(|input| ours(bench, "report users --format csv", input, scratch));
    let timing = timing?;
    ensure_same(job, &timing.printed.stdout, expected?.printed.stdout)?;
    bench.record(job, &timing, "oiv 3.5.0, ReverseXML", &theirs, GOAL);
    Ok(())
}

fn ours(bench: &Bench, words: &str, input: &Path, scratch: &Path) -> Result<Timing> {
    measure(0, || {
        let mut command = bench.binaries.command("fsimage")?;
        command.current_dir(scratch).env("TZ", "UTC").args(words.split(' ')).arg(input);
        Ok(command)
    })
}

fn oiv(words: &str, input: &Path, scratch: &Path) -> Result<Timing> {
    let hadoop = newest_hadoop()?;
    measure(0, || {
        let mut java = hadoop.java(OIV);
        java.env("JAVA_OPTS", RIVAL_JVM.join(" ")).current_dir(scratch);
        java.args(words.split(' ')).arg(input);
        Ok(java)
    })
}
