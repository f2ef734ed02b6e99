//! The bundle of `xtask/cluster/oozie/app`, running in Oozie.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use super::harness::{Environment, fields, wait_until};
use crate::project::{root, scratch_dir};

pub(super) const APP: &str = "xtask/cluster/oozie/app";

/// Hours 00 to 04 have raw data, and 05 has none.
const HOURS_WITH_DATA: usize = 5;

pub(super) struct Pipeline<'a> {
    environment: &'a Environment,
    pub(super) directory: TempDir,
    pub(super) bundle: String,
}

impl<'a> Pipeline<'a> {
    /// Submits it with `marks` such as `fail/rollup-03` in place, and waits until it has settled.
    pub(super) fn start(environment: &'a Environment, marks: &[&str]) -> Result<Self> {
        let mut pipeline = Self { environment, directory: scratch_dir()?, bundle: String::new() };
        let raw = (0..HOURS_WITH_DATA).map(|hour| format!("raw/{hour:02}/records"));
        for mark in raw.chain(marks.iter().chain(&["app"]).map(|&mark| mark.to_owned())) {
            fs::create_dir_all(pipeline.path(&mark))?;
        }
        let copies = [
            ("bundle", "bundle", ""),
            ("workflow", "workflow", ""),
            ("coordinator", "coordinator", "hours(1)"),
            ("coordinator", "daily", "days(1)"),
            ("coordinator", "monthly", "months(1)"),
        ];
        for (original, copy, frequency) in copies {
            let xml = fs::read_to_string(root(APP).join(format!("{original}.xml")))?;
            fs::write(
                pipeline.path(&format!("app/{copy}.xml")),
                xml.replace("hours(1)", frequency),
            )?;
        }
        let uri = format!("file://{}", pipeline.directory.path().display());
        let path = format!("{uri}/app/bundle.xml");
        let settings =
            [("user.name", "etl"), ("root", &uri), ("oozie.bundle.application.path", &path)];
        let request = ["-H", "Content-Type: application/xml", "-d", &site_file(&settings)];
        let reply = environment.ask_oozie("jobs?action=start", &request)?.json()?;
        pipeline.bundle = reply["id"].as_str().context("no id")?.to_owned();

        let stalled = marks.iter().filter(|mark| mark.starts_with("stall/")).count();
        wait_until("the bundle has settled", || {
            let mut statuses = Vec::new();
            for id in fields(&pipeline.info(&pipeline.bundle)?["bundleCoordJobs"], &["coordJobId"])?
            {
                statuses.extend(fields(&pipeline.info(&id)?["actions"], &["status"])?);
            }
            let count =
                |wanted: &[&str]| statuses.iter().filter(|it| wanted.contains(&&***it)).count();
            let ended = 2 * HOURS_WITH_DATA + 2 - stalled;
            Ok([&["SUCCEEDED", "KILLED"][..], &["RUNNING"], &["WAITING"]].map(count)
                == [ended, stalled, 2])
        })?;
        Ok(pipeline)
    }

    pub(super) fn path(&self, relative: &str) -> PathBuf {
        self.directory.path().join(relative)
    }

    /// Oozie's own description of a job or action.
    pub(super) fn info(&self, id: &str) -> Result<Value> {
        self.environment.ask_oozie(&format!("job/{id}?show=info&len=100"), &[])?.json()
    }

    pub(super) fn field(&self, id: &str, field: &str) -> Result<String> {
        Ok(self.info(id)?[field].as_str().with_context(|| format!("{id} has no {field}"))?.into())
    }

    pub(super) fn await_status(&self, id: &str, status: &str) -> Result<()> {
        wait_until(&format!("{id} is {status}"), || Ok(self.field(id, "status")? == status))
    }

    pub(super) fn coordinator(&self, name: &str) -> Result<String> {
        let bundle = self.info(&self.bundle)?;
        let all = fields(&bundle["bundleCoordJobs"], &["coordJobName", "coordJobId"])?;
        let id = all.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        Ok(id.context("no such coordinator")?.to_owned())
    }

    /// What has run since the last call, such as `rollup-03`, in the order of the workflows' ids.
    pub(super) fn take_runs(&self) -> Result<Vec<String>> {
        let mut traces = Vec::new();
        for entry in fs::read_dir(self.path("runs"))? {
            let entry = entry?;
            traces.push(entry.file_name().to_string_lossy().into_owned());
            fs::remove_dir(entry.path())?;
        }
        traces.sort();
        Ok(traces.iter().filter_map(|trace| Some(trace.rsplit_once('_')?.1.to_owned())).collect())
    }

    /// The hours whose raw records are still there.
    pub(super) fn raw_hours(&self) -> Vec<String> {
        let hours = (0..HOURS_WITH_DATA).map(|hour| format!("{hour:02}"));
        hours.filter(|hour| self.path(&format!("raw/{hour}/records")).exists()).collect()
    }
}

fn site_file(settings: &[(&str, &str)]) -> String {
    let property = |(name, value): &(&str, &str)| {
        format!("<property><name>{name}</name><value>{value}</value></property>")
    };
    format!("<configuration>{}</configuration>", settings.iter().map(property).collect::<String>())
}
