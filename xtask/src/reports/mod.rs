//! The chores of the reports, charts, metrics and dashboard.

mod bench;
mod exporter;
mod interop;
mod metrics;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::Chores;
use crate::fsimage::{large_images, scenario};
use crate::process::Run;
use crate::project::{Binaries, Profile, heading, python, root, scratch_dir, work_dir};
pub(crate) use exporter::Exporter;

pub(crate) const CHORES: Chores = Chores {
    demo,
    fixtures: |cluster| scenario(cluster, &root("fixtures/fsimage/quotas"), &["quotas"]),
    interop: |interop| interop::run(&interop.binaries),
    generate: || large_images().map(drop),
    bench: bench::run,
};

fn demo(binaries: &Binaries) -> Result<()> {
    heading("fsimage: reports, a chart and the dashboard");
    let [before, image] =
        ["before.img", "plain.img"].map(|name| root("fixtures/fsimage/tour").join(name));
    let [chart, page] = ["users.png", "dashboard.html"].map(|name| work_dir("demo").join(name));
    binaries.show(
        "fsimage",
        &[&"report", &"users,quotas", &image, &"--plot", &chart, &"--overwrite"],
        0,
    )?;
    binaries.show("fsimage", &[&"dashboard", &before, &image, &"-o", &page, &"--overwrite"], 0)?;
    println!("Open it in a browser.");
    Ok(())
}

/// Draws the README's chart and its picture of the dashboard again.
pub(crate) fn pictures() -> Result<()> {
    let (binaries, scratch, images) =
        (Binaries::new(Profile::Debug), scratch_dir()?, root("docs/images"));
    let (directory, page) = (scratch.path(), scratch.path().join("page.html"));
    let [before, now] = namespace(directory, "plain")?;
    let fsimage = |words: &[&str]| {
        let mut command = binaries.command("fsimage")?;
        command.env("TZ", "UTC").args(words);
        anyhow::Ok(command)
    };
    fs::create_dir_all(&images)?;
    let mut chart =
        fsimage(&["report", "changes", "--from", "2026-08-03", "--overwrite", "--plot"])?;
    chart.arg(images.join("changes.png")).arg(&now).run()?;
    fsimage(&["dashboard", "--title", "Cluster North", "--overwrite", "-o"])?
        .args([&page, &before, &now])
        .run()?;
    browser("shoot", &page)?
        .arg(images.join("dashboard.png"))
        .args(["1280", "1436"])
        .run()
        .map(drop)
}

/// Writes the two dumps of `namespace.py`, the older first.
fn namespace(directory: &Path, kind: &str) -> Result<[PathBuf; 2]> {
    python("reports/namespace.py", "requirements.txt")?.arg(directory).arg(kind).run()?;
    Ok(["before.xml", "now.xml"].map(|name| directory.join(name)))
}

fn browser(action: &str, page: &Path) -> Result<Command> {
    let mut command = python("reports/browser.py", "reports/browser.txt")?;
    command.arg(action).arg(page);
    Ok(command)
}
