//! Files stored with erasure coding.

use std::time::Duration;

use anyhow::{Context, Result};

use super::Rig;
use super::inputs::HOUR;
use super::jobs::{COMPUTE, JOBS, Job};
use super::network::Moment;
use super::run::{Place, Run};
use super::servers::Server;

/// Its small cells spread even the small inputs over all DataNodes.
const SMALL_CELLS: &str = "RS-3-2-4k";

const XOR: &str = "XOR-2-1-1024k";

pub(super) fn tests(rig: &Rig<'_>) -> Result<()> {
    rig.check("each tool reads and writes erasure-coded files, also two DataNodes short", || {
        store(rig, SMALL_CELLS, "")?;
        let mut written = Vec::new();
        for job in JOBS {
            let mut run = coded_run(rig, job, SMALL_CELLS, Place::Hdfs)?;
            run.succeeds().context(job.name)?;
            written.push(run);
        }
        // Hadoop must now decode from our parity, and we from Hadoop's.
        let holder = first_holder(rig, SMALL_CELLS)?;
        rig.servers.stop(holder)?;
        rig.servers.stop(if holder == 2 { 3 } else { 2 })?;
        for (job, mut run) in JOBS.into_iter().zip(written) {
            run.ends_right().context(job.name)?;
            coded_run(rig, job, SMALL_CELLS, Place::Local)?.succeeds().context(job.name)?;
        }
        Ok(())
    })?;

    rig.check("a DataNode stops in the middle of an erasure-coded block", || {
        let policy = "RS-3-2-1024k";
        store(rig, policy, &format!("/{HOUR}"))?;
        let mut run = coded_run(rig, &COMPUTE, policy, Place::Local)?;
        rig.servers.stop(run.start_until(Moment::Read(run.reference().traffic.read / 2))?)?;
        rig.network.cut_and_resume();
        run.ends_right()
    })?;

    rig.check("an erasure-coding policy that cannot be written or decoded is named", || {
        store(rig, XOR, &format!("/{HOUR}"))?;
        let mut run = coded_run(rig, &COMPUTE, XOR, Place::Hdfs)?;
        run.start(None)?;
        run.fails(Duration::ZERO, &["writing with the erasure-coding policy XOR-2-1-1024k"])?;
        run.left_nothing(&run.fetch()?)?;

        let mut run = coded_run(rig, &COMPUTE, XOR, Place::Local)?;
        run.succeeds()?;
        let holder = first_holder(rig, XOR)?;
        let mut run = coded_run(rig, &COMPUTE, XOR, Place::Local)?;
        run.start_until(Moment::Answer("getFileInfo", 1))?;
        rig.network.cut_off(holder..holder + 1);
        run.fails(Duration::ZERO, &["XOR-2-1-1024k cannot be decoded"])
    })
}

/// Has Hadoop write a part of the inputs with `policy`.
fn store(rig: &Rig<'_>, policy: &str, part: &str) -> Result<()> {
    rig.servers.ask(&[&"policy", &format!("/{policy}"), &policy])?;
    let local = format!("{}{part}", rig.inputs().display());
    rig.servers.ask(&[&"put", &local, &format!("/{policy}/in{part}")]).map(drop)
}

/// The DataNode with the first cell of the large log.
fn first_holder(rig: &Rig<'_>, policy: &str) -> Result<Server> {
    Ok(rig.servers.ask(&[&"first-holder", &format!("/{policy}/in/{HOUR}/large")])?.parse()?)
}

fn coded_run<'a>(rig: &'a Rig<'a>, job: &'a Job, policy: &str, output: Place) -> Result<Run<'a>> {
    let mut run = Run::blank(rig, job, Place::Hdfs, output)?;
    run.input = format!("hdfs://ha/{policy}/in");
    if let Some(path) = &mut run.in_hdfs {
        *path = format!("/{policy}{path}");
        run.output = format!("hdfs://ha{path}");
    }
    run.prepare_output()?;
    Ok(run)
}
