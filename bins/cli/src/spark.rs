//! `--spark`: running a command's tasks on Spark, and being one of them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use hadoop_io::conf::{Configuration, Directories};
use howdah_core::Location;
use howdah_tasks::{Dispatcher, Spark, Task};

use crate::{Outcome, Session};

/// What the driver gives as the master when it has started the command itself.
const PARENT: &str = "-";

/// The flag `--spark`, and those that go with it.
///
/// Each task runs the same command line, so a command first asks whether it is a
/// [`task`](Session::task), and else makes a [`dispatcher`](Self::dispatcher).
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Spark")]
pub struct SparkFlags {
    /// Do the work on this Spark master, such as yarn or spark://HOST:7077
    #[arg(long, value_name = "MASTER")]
    spark: Option<String>,

    /// A setting for spark-submit, such as spark.yarn.queue=batch
    #[arg(long, value_name = "NAME=VALUE", requires = "spark", value_parser = parse_setting)]
    spark_conf: Vec<(String, String)>,

    /// Where tasks keep their partial results, which every executor must reach [default: in HDFS if
    /// there is one, else the current directory]
    #[arg(long, value_name = "DIR", requires = "spark")]
    spark_dir: Option<OsString>,
}

impl SparkFlags {
    /// Whether the work is to be done on Spark.
    pub fn is_given(&self) -> bool {
        self.spark.is_some()
    }

    /// `None` without `--spark`. The work directory goes beside the `output` that the tasks fill, or
    /// else near the `inputs`. Spark stops when it is dropped.
    pub fn dispatcher(
        &self,
        output: Option<&Location>,
        inputs: &[Location],
        session: &Session,
    ) -> Result<Option<Dispatcher<'static>>> {
        let Some(master) = &self.spark else { return Ok(None) };
        let parent = match &self.spark_dir {
            Some(typed) => session.locate(typed)?,
            None => default_parent(output, inputs, session)?,
        };
        let spark = if master == PARENT {
            ensure!(self.spark_conf.is_empty(), "give spark-submit a --conf, not --spark-conf");
            Spark::of_parent()
        } else {
            let defaults = [
                ("spark.app.name".to_owned(), application_name()),
                (
                    "spark.kerberos.access.hadoopFileSystems".to_owned(),
                    file_systems(inputs.iter().chain([&parent])),
                ),
            ];
            let settings =
                defaults.iter().filter(|(_, value)| !value.is_empty()).chain(&self.spark_conf);
            settings
                .fold(Spark::new(master), |spark, (name, value)| spark.with_setting(name, value))
        };
        let dispatcher = Dispatcher::new(spark, &parent);
        Ok(Some(dispatcher.context("the tasks need another --spark-dir")?))
    }
}

impl Session {
    /// The task that this process is to do, if Spark's driver started it for one.
    pub fn task(&self) -> Result<Option<Task<'_>>> {
        let Some(assignment) = &self.assignment else { return Ok(None) };
        assignment.cancel_when_abandoned(self.context().cancel_token().clone())?;
        Ok(Some(Task::open(assignment.ticket(), self.locator())?))
    }

    /// Ends a [`task`](Self::task).
    pub fn hand_in(&self, receipt: String) -> Result<Outcome> {
        self.stdout()?.write_all(receipt.as_bytes())?;
        Ok(Outcome::AllWell)
    }
}

fn default_parent(
    output: Option<&Location>,
    inputs: &[Location],
    session: &Session,
) -> Result<Location> {
    let is_in_hdfs = |location: &&Location| !location.storage().uri_prefix().is_empty();
    // There the tasks' files become the output by a rename.
    if let Some(output) = output.filter(is_in_hdfs) {
        return Ok(output.with_path(output.path().parent().unwrap_or(output.path())));
    } else if let Some(input) = inputs.iter().find(is_in_hdfs) {
        return Ok(input.with_path("/tmp"));
    }
    let settings = Configuration::load(Directories::from_environment().hadoop_files())?;
    let default = settings.get("fs.defaultFS").and_then(|uri| session.locate(uri).ok());
    let default = default.as_ref().filter(is_in_hdfs);
    Ok(default.map_or_else(|| Location::local("."), |default| default.with_path("/tmp")))
}

fn application_name() -> String {
    let program = std::env::current_exe().unwrap_or_default();
    program.file_name().unwrap_or_default().display().to_string()
}

/// Those for which Spark is to fetch delegation tokens. It always does for the default one.
fn file_systems<'a>(locations: impl Iterator<Item = &'a Location>) -> String {
    let prefixes = locations.map(|location| location.storage().uri_prefix());
    let named: BTreeSet<_> = prefixes.filter(|it| !it.is_empty() && !it.ends_with("://")).collect();
    Vec::from_iter(named).join(",")
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}
