//! `kill -9` at seeded moments, and at the worst ones.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Rig;
use super::inputs::PARTS;
use super::jobs::{EXPORT, IMPORT, JOBS, Job, Tree};
use super::network::{ANY_REQUEST, Moment};
use super::run::{Place, Run, SLACK};

const SEED: u64 = 9;

pub(super) fn tests(rig: &Rig<'_>) -> Result<()> {
    let kills = if rig.interop.full { 8 } else { 2 };
    let random =
        |job: &Job| fastrand::Rng::with_seed(job.line.bytes().map(u64::from).sum::<u64>() + SEED);

    rig.check_jobs("killed at random requests to HDFS, and run again", JOBS.len(), |job| {
        let mut random = random(job);
        for _ in 0..kills {
            let mut run = rig.run(job)?;
            let moment =
                Moment::Answer(ANY_REQUEST, random.u64(1..run.reference().traffic.requests));
            run.start(Some(moment))?;
            // Which NameNode is active changes the count a little, so it may just finish.
            run.watch(SLACK, || rig.network.struck().is_some())?;
            kill(&mut run)?;
            run.recovers().with_context(|| format!("{moment:?}"))?;
        }
        Ok(())
    })?;

    rig.check_jobs("killed with a file open in HDFS, and run again", 4, |job| {
        let mut run = rig.run(job)?;
        run.start_until(Moment::Answer("addBlock", 1))?;
        kill(&mut run)?;
        ensure!(run.recovers()? > 0, "it had no unfinished output");
        Ok(())
    })?;

    rig.check_jobs("killed at random times with local output, and run again", JOBS.len(), |job| {
        let (mut random, mut time) = (random(job), None);
        // The first run is not killed, and shows for how long there is unfinished output.
        for _ in 0..=kills * 2 {
            let mut run = Run::new(rig, job, Place::Local, Place::Local)?;
            let output = run.output.clone();
            let is_writing =
                || Tree::read(Path::new(&output)).is_ok_and(|it| !it.leftovers.is_empty());
            run.start(None)?;
            run.watch(SLACK, is_writing)?;
            let start = Instant::now();
            let Some(time) = time else {
                run.wait(SLACK)?;
                time = Some(start.elapsed());
                continue;
            };
            std::thread::sleep(time.mul_f64(random.f64()));
            kill(&mut run)?;
            run.recovers()?;
        }
        Ok(())
    })?;

    rig.check("an import that is killed between two files in HDFS is mended by a rerun", || {
        for renames in 1..=PARTS {
            let mut run = rig.run(&IMPORT)?;
            run.start_until(Moment::Answer("rename2", renames))?;
            kill(&mut run)?;
            // A rename that the standby refused counts too.
            ensure!((renames.max(2) - 1..=renames).contains(&(run.finished_files()? as u64)));
            run.recovers()?;
        }
        Ok(())
    })?;

    rig.check("an export that is killed between its two renames leaves no partition", || {
        let mut run = rig.run(&EXPORT)?;
        run.start_until(Moment::Answer("rename2", 1))?;
        kill(&mut run)?;
        ensure!(Tree::read(&run.fetch()?)?.files.is_empty(), "the partition is there");
        ensure!(run.recovers()? == 2, "the old and the new partition are not both kept");
        Ok(())
    })
}

fn kill(run: &mut Run<'_>) -> Result<()> {
    run.child()?.kill()?;
    run.wait(SLACK).map(drop)
}
