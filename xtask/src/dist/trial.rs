//! Using an archive as an operator would: away from the checkout, with an empty environment.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::GLIBC;
use crate::process::{Run, check};
use crate::project::root;

/// A command on the fixtures, its exit code, and some of what it must print as CSV.
const JOBS: [(&str, i32, &str); 7] = [
    ("fsimage report summary fixtures/fsimage/tour/lz4.img", 0, "\n26,13,1,33,"),
    ("fsimage export fixtures/fsimage/tour/plain.img -o table --cluster north", 0, ",40,1,"),
    ("fsimage-sql table 'SELECT count(*) AS n FROM fsimage_hdfs'", 0, "n\n40\n"),
    ("mob-ref report out photos m --root fixtures/hbase/root", 1, "Affected rows,4\n"),
    (
        "table-diff -src fixtures/table-diff/orders.json -dst fixtures/table-diff/replica.parquet \
         -outdir repair",
        1,
        "\n35,3,2,1,",
    ),
    ("seqstats compute fixtures/seqstats/gzip", 1, ",1155,1200,45,"),
    ("histo fixtures/table-diff/orders.counts.csv --column equal --by exact", 0, "\n35,1\n"),
];

pub(super) fn run(archive: &Path, programs: &[&str]) -> Result<()> {
    let elsewhere = tempfile::tempdir()?;
    let mut tar = Command::new("tar");
    tar.current_dir(&elsewhere).args(["--strip-components=1", "-xf"]).arg(archive).run()?;
    Command::new("cp").arg("-R").arg(root("fixtures")).arg(elsewhere.path()).run()?;
    let bin = elsewhere.path().join("bin");
    for program in programs {
        let [major, minor] = GLIBC;
        let title = format!("{program} needs only glibc {major}.{minor}");
        check(&title, || needs_only_old_glibc(&bin.join(program)))?;
    }
    for (line, code, expected) in JOBS {
        let words = shlex::split(line).context("a quote is open")?;
        if programs.contains(&&*words[0]) {
            check(line, || {
                let mut job = Command::new(bin.join(&words[0]));
                job.args(&words[1..]).arg("--format=csv").current_dir(&elsewhere).env_clear();
                let printed = job.expect_exit(code)?.text();
                ensure!(printed.contains(expected), "it printed {printed}");
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn needs_only_old_glibc(program: &Path) -> Result<()> {
    const PARTS: [&str; 7] =
        ["libc.", "libm.", "libdl.", "libpthread.", "librt.", "libutil.", "ld-linux"];
    let headers = Command::new("objdump").arg("--private-headers").arg(program).run()?.text();
    for library in headers.lines().filter_map(|line| line.trim().strip_prefix("NEEDED")) {
        let library = library.trim();
        ensure!(PARTS.iter().any(|part| library.starts_with(part)), "it needs {library}");
    }
    let versions = headers.split_whitespace().filter_map(|word| word.strip_prefix("GLIBC_"));
    let numbers = |version: &str| version.split('.').map(str::parse).collect();
    let versions: Vec<Vec<u32>> = versions.map(numbers).collect::<Result<_, _>>()?;
    let highest = versions.into_iter().max().context("it names no version of glibc")?;
    ensure!(highest[..] <= GLIBC[..], "it needs glibc {highest:?}");
    Ok(())
}
