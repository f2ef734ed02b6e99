//! Images that are deep, flat or full of snapshots, and an XML dump as the input.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::bench::saved_images;
use super::timings::{HFSA_NAME, Hfsa, OIV_NAME, time_oiv, time_oiv_delimited, time_ours};
use crate::bench::Bench;
use crate::process::{Run, ensure_same};
use crate::project::scratch_dir;

const GOAL: f64 = 2.0;
const USERS: &str = "report users --format csv";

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
    let ours = |words| time_ours(bench, words, image, &scratch.join("ours"));
    // Unlike the totals by user, the summary works out what only snapshots keep.
    let (users, summary) = (ours(USERS)?, ours("report summary --format csv")?);
    let listing = ours("oiv -p Delimited -o out.tsv -i")?;

    let hfsa = Hfsa::on(image, bench)?;
    hfsa.ensure_same_users(&users)?;
    hfsa.ensure_same_summary(&summary)?;
    bench.record(&format!("{job}, by user"), &users, HFSA_NAME, &hfsa.timing, GOAL);
    bench.record(&format!("{job}, summary"), &summary, HFSA_NAME, &hfsa.timing, GOAL);

    let oiv = time_oiv_delimited(image, scratch)?;
    Command::new("cmp").args(["ours/out.tsv", "theirs.tsv"]).current_dir(scratch).run()?;
    bench.record(&format!("{job}, Delimited"), &listing, OIV_NAME, &oiv, GOAL);
    Ok(())
}

/// Hadoop can only turn a dump back into an image, so that is all that the rival does.
fn xml_dump(bench: &mut Bench) -> Result<()> {
    let (job, scratch) = ("fsimage shape: XML input, by user", scratch_dir()?);
    if !bench.wants(job) {
        return Ok(());
    }
    let [dump, directory] = ["dump.xml", "ours"].map(|name| scratch.path().join(name));
    let image = saved_images("fsimage-flat", &[SHAPES[1].1, "flat"])?.join("plain.img");
    let mut fsimage = bench.binaries.command("fsimage")?;
    fsimage.args(["oiv", "-p", "XML", "-o"]).arg(&dump).arg("-i").arg(&image).run()?;
    let ours = time_ours(bench, USERS, &dump, &directory)?;
    let expected = time_ours(bench, USERS, &image, &directory)?;
    ensure_same(job, &ours.printed.stdout, expected.printed.stdout)?;
    let theirs = time_oiv("-p ReverseXML -o reversed.img", &dump, scratch.path())?;
    bench.record(job, &ours, &format!("{OIV_NAME}, ReverseXML"), &theirs, GOAL);
    Ok(())
}
