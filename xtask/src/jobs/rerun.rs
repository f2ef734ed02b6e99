//! `seqstats rerun --execute` against Oozie, which by now also holds an ended copy of each job.

use std::fs;
use std::process::Stdio;

use anyhow::{Result, ensure};

use super::harness::{Seqstats, same, says, wait_until};
use super::pipeline::{APP, Pipeline};
use crate::process::{Run, check, signal};
use crate::project::root;

const EXECUTE: &str = "rerun --graph graph.toml --source text --execute --yes --hour 2016-05-01T";
const COLUMNS: [&str; 2] = ["job", "result"];

pub(super) fn interop(seqstats: &Seqstats) -> Result<()> {
    fs::copy(root(APP).join("graph.toml"), seqstats.directory.path().join("graph.toml"))?;
    let pipeline = Pipeline::start(&seqstats.environment, &[])?;
    pipeline.take_runs()?;
    check("rerun stops at a failure and resumes", || failure(seqstats, &pipeline))?;
    check("rerun leaves alone what has not run yet", || edge(seqstats, &pipeline))?;
    check("rerun waits for a run in progress, and survives an interrupt", || {
        interrupt(seqstats, &pipeline)
    })?;
    check("rerun warns of a suspended coordinator, and will not guess among two", || {
        doubts(seqstats, &pipeline)
    })?;
    same(pipeline.raw_hours(), &["00", "01", "02", "03", "04"])
}

fn failure(seqstats: &Seqstats, pipeline: &Pipeline<'_>) -> Result<()> {
    let (words, state) = (format!("{EXECUTE}01"), "rerun-text-2016-05-01T01.json");
    seqstats.refuses(&words.replace(" --yes", ""), "a script needs --yes")?;
    fs::create_dir_all(pipeline.path("fail/rollup-02"))?;
    let results = [
        "load-text done",
        "rollup done",
        "rollup failed",
        "rollup done",
        "report-daily pending",
        "report-monthly pending",
    ];
    same(seqstats.rows(&words, 1, &COLUMNS)?, &results)?;
    let mut runs = pipeline.take_runs()?;
    runs[1..].sort();
    same(runs, &["load-text-01", "rollup-01", "rollup-02", "rollup-03"])?;

    seqstats.refuses(&words, "has not finished")?;
    seqstats.refuses(&format!("{EXECUTE}02 --resume --state {state}"), "another plan")?;
    fs::remove_dir(pipeline.path("fail/rollup-02"))?;
    same(seqstats.rows(&format!("{words} --resume"), 0, &["result"])?, &["done"; 6])?;
    same(pipeline.take_runs()?, &["rollup-02", "report-daily-00", "report-monthly-00"])?;
    ensure!(!seqstats.directory.path().join(state).exists(), "the state was left behind");
    Ok(())
}

fn edge(seqstats: &Seqstats, pipeline: &Pipeline<'_>) -> Result<()> {
    says(&mut seqstats.command(&format!("{EXECUTE}05")), 1, "still waiting for its input")?;
    seqstats.refuses(&format!("{EXECUTE}06"), "has no action for 2016-05-01T06")?;
    let results = [
        "load-text done",
        "rollup done",
        "rollup not run yet",
        "rollup not scheduled",
        "report-daily done",
        "report-monthly done",
    ];
    same(seqstats.rows(&format!("{EXECUTE}04"), 0, &COLUMNS)?, &results)?;
    let runs = ["load-text-04", "rollup-04", "report-daily-00", "report-monthly-00"];
    same(pipeline.take_runs()?, &runs)
}

fn interrupt(seqstats: &Seqstats, pipeline: &Pipeline<'_>) -> Result<()> {
    let daily = format!("{}@1", pipeline.coordinator("report-daily")?);
    fs::create_dir_all(pipeline.path("stall/report-daily-00"))?;
    seqstats.command(&format!("jobs rerun {daily} --yes")).run()?;
    wait_until("the daily job stalls", || {
        let Ok(workflow) = pipeline.field(&daily, "externalId") else {
            return Ok(false);
        };
        Ok(pipeline.info(&workflow)?["actions"].to_string().contains("USER_RETRY"))
    })?;
    fs::remove_dir(pipeline.path("stall/report-daily-00"))?;
    pipeline.take_runs()?;

    let (words, log) = (format!("{EXECUTE}04"), seqstats.directory.path().join("log"));
    let start = |words: &str| {
        let mut command = seqstats.command(words);
        let child = command
            .arg("--verbose")
            .stdout(Stdio::null())
            .stderr(fs::File::create(&log)?)
            .spawn()?;
        wait_until("step 3 begins", || Ok(fs::read_to_string(&log)?.contains("step 3 of 4")))?;
        anyhow::Ok(child)
    };
    let mut first = start(&words)?;
    signal("INT", first.id())?;
    ensure!(first.wait()?.code() == Some(2));
    same(pipeline.take_runs()?, &["load-text-04", "rollup-04"])?;

    let mut second = start(&format!("{words} --resume"))?;
    seqstats.command(&format!("jobs kill {daily} --yes")).run()?;
    ensure!(second.wait()?.success(), "{}", fs::read_to_string(&log)?);
    same(pipeline.take_runs()?, &["report-daily-00", "report-monthly-00"])
}

fn doubts(seqstats: &Seqstats, pipeline: &Pipeline<'_>) -> Result<()> {
    let suspend = format!("job/{}?action=suspend", pipeline.coordinator("rollup")?);
    seqstats.environment.ask_oozie(&suspend, &["-X", "PUT"])?;
    seqstats
        .refuses(&format!("{EXECUTE}01").replace(" --yes", ""), "This RESUMES the coordinator")?;
    let _twin = Pipeline::start(&seqstats.environment, &[])?;
    seqstats.refuses(&format!("{EXECUTE}01"), "have an action for 2016-05-01T01")?;

    // An id settles it. With this offset, the action of 02:00 is the one that covers hour 01.
    let id = pipeline.coordinator("load-text")?;
    let graph =
        format!("job = [{{ name = 'a', source = 'text', coordinator = '{id}', offset = '1h' }}]");
    fs::write(seqstats.directory.path().join("graph.toml"), graph)?;
    same(seqstats.rows(&format!("{EXECUTE}01"), 0, &["action"])?, &[format!("{id}@3")])?;
    same(pipeline.take_runs()?, &["load-text-02"])
}
