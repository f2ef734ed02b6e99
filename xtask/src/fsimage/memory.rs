//! The proof that memory stays under 40 bytes an inode and that time grows linearly.
//!
//! It takes minutes and 25 GB of disk, so it runs only on `--only "100 million"`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::bench::{Bench, Timing, capped, measure};
use crate::cluster::Cluster;
use crate::process::Run;
use crate::project::{fresh_dir, generated, root, scratch_dir};

const BYTES_AN_INODE: u64 = 40;
const INODES: u64 = 100_000_000;

/// Names, commands that end in their image, and the images.
const JOBS: [(&str, &str, &str); 6] = [
    ("summary", "report summary", "plain.img"),
    ("Delimited", "oiv -p Delimited -o /dev/null -i", "plain.img"),
    ("ls", "ls", "plain.img"),
    ("export", "export -o table --cluster bench", "plain.img"),
    ("compressed summary", "report summary", "lz4.img"),
    ("compressed Delimited", "oiv -p Delimited -o /dev/null -i", "lz4.img"),
];

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for (name, words, image) in JOBS {
        let job = format!("100 million inodes: {name}");
        if bench.wants_large("100 million", &job) {
            let small = time(bench, words, &images(INODES / 10)?.join(image))?;
            let large = time(bench, words, &images(INODES)?.join(image))?;
            ensure!(large.peak <= INODES * BYTES_AN_INODE, "{job} took {} bytes", large.peak);
            bench.record_growth(&job, &large, small, 10.0);
        }
    }
    Ok(())
}

fn images(inodes: u64) -> Result<PathBuf> {
    generated(&format!("fsimage-synthetic-{}m", inodes / 1_000_000), |directory| {
        let mut java =
            Cluster::without_servers(None)?.java(root("xtask/java/fsimage/SyntheticImage.java"));
        java.arg(directory).arg(inodes.to_string()).run().map(drop)
    })
}

fn time(bench: &Bench, words: &str, image: &Path) -> Result<Timing> {
    let (binary, scratch) = (bench.binaries.command("fsimage")?, scratch_dir()?);
    measure(0, || {
        fresh_dir(scratch.path())?;
        let mut command = capped(&binary, INODES * BYTES_AN_INODE);
        command
            .args(words.split(' '))
            .arg(image)
            .args(["--temp-dir", "."])
            .current_dir(scratch.path());
        Ok(command)
    })
}
