//! The job commands of `seqstats`, against real Oozie and YARN.

mod bench;
mod fixtures;
mod harness;
mod oozie;
mod pipeline;
mod rerun;
mod secure;
mod settings;
mod yarn;

use anyhow::Result;

use crate::process::check;
use crate::project::{Binaries, heading, root};
use crate::{Chores, Interop};
use harness::{Environment, Seqstats};
pub(crate) use secure::interop as secure_interop;

pub(crate) const CHORES: Chores = Chores {
    demo,
    fixtures: |_| fixtures::write(),
    interop,
    // YARN writes the benchmark's input, in a cluster that lasts only as long as it does.
    generate: || Ok(()),
    bench: bench::run,
};

fn demo(binaries: &Binaries) -> Result<()> {
    heading("seqstats: what must run again after a bad hour");
    let graph = root("fixtures/jobs/webrequest.toml");
    let hour = "2026-03-31T10";
    binaries.show(
        "seqstats",
        &[&"rerun", &"--graph", &graph, &"--source", &"text", &"--hour", &hour],
        0,
    )?;
    println!(
        "\nThe 24-hour roll-up carries that one hour into the next day, and so the next month."
    );
    Ok(())
}

fn interop(interop: &Interop) -> Result<()> {
    let cluster = yarn::start("gz")?;
    let environment = Environment::default().with_oozie(&cluster, "up")?;
    let seqstats = Seqstats::new(&interop.binaries, &cluster, environment)?;
    check("conf agrees with Hadoop", || settings::interop(&seqstats, &cluster))?;
    oozie::interop(&seqstats)?;
    rerun::interop(&seqstats)?;
    yarn::interop(&seqstats, &cluster)
}
