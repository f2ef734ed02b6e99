//! The chores for `mob-ref`.

mod answers;
mod bench;
mod gateways;
mod hbase_3;
mod histories;
mod interop;
mod java;
mod scale;
mod shapes;

use anyhow::Result;

use crate::Chores;
use crate::cluster::Cluster;
use crate::process::Run;
use crate::project::{Binaries, fresh_dir, heading, root, scratch_dir};

pub(crate) const CHORES: Chores = Chores {
    demo,
    fixtures,
    interop: interop::run,
    generate: || bench::large_root().and_then(|_| scale::written_root()).map(drop),
    bench: |bench| {
        bench::run(bench).and_then(|()| scale::run(bench)).and_then(|()| shapes::run(bench))
    },
};

fn demo(binaries: &Binaries) -> Result<()> {
    heading("mob-ref: a lost MOB file, and the rows that it takes along");
    let (hbase, scratch) = (root("fixtures/hbase/root"), scratch_dir()?);
    let output = scratch.path().join("report");
    binaries.show("mob-ref", &[&"report", &output, &"photos", &"m", &"--root", &hbase], 1)?;
    binaries.show("mob-ref", &[&"verify", &"photos", &"--root", &hbase], 1)
}

fn fixtures(cluster: &Cluster) -> Result<()> {
    let directory = root("fixtures/hbase");
    ["root", "answers", "committing", "encodings"]
        .into_iter()
        .try_for_each(|part| fresh_dir(&directory.join(part)))?;
    let programs = java::Programs::compile(cluster)?;
    ["Catalogue", "UnsupportedFiles", "Commits", "Encodings"]
        .into_iter()
        .try_for_each(|class| programs.command(class).arg(&directory).run().map(drop))
}
