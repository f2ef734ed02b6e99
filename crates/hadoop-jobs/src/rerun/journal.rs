//! The file from which an execution resumes. It says what was sent; Oozie knows how that went.

use std::collections::BTreeSet;
use std::io::Write;

use hadoop_io::lines::without_byte_order_mark;
use howdah_core::{Existing, Location, OutputFile};
use serde::{Deserialize, Serialize};

use super::Plan;
use crate::{Error, JobId, Result};

const VERSION: u32 = 1;
const MAX_FILE_SIZE: u64 = 256 << 20;

#[derive(Debug)]
pub(super) struct Journal {
    file: Location,
    saved: Saved,
    exists: bool,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Debug, Serialize, Deserialize)]
struct Saved {
    version: u32,
    steps: Vec<SavedStep>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedStep {
    job: String,
    periods: Vec<String>,
    sent: BTreeSet<String>,
}

impl Journal {
    /// A journal with nothing sent, which is not written yet.
    pub(super) fn new(file: &Location, plan: &Plan) -> Result<Self> {
        if file.status_if_exists()?.is_some() {
            return Err(Error::NotPossible(format!(
                "{file} is from a rerun that has not finished: resume it, or delete the file to \
                 start again"
            )));
        }
        Ok(Self { file: file.clone(), saved: Saved::new(plan), exists: false })
    }

    pub(super) fn open(file: &Location, plan: &Plan) -> Result<Self> {
        let foreign = |cause| Error::bad_input(file, format!("not the state of a rerun: {cause}"));
        let text = file.read(MAX_FILE_SIZE)?;
        let json = without_byte_order_mark(&text);
        let Versioned { version } = serde_json::from_slice(json).map_err(foreign)?;
        if version != VERSION {
            let reason = format!("rerun state of version {version} is not supported");
            return Err(Error::bad_input(file, reason));
        }
        let saved: Saved = serde_json::from_slice(json).map_err(foreign)?;
        if !saved.outline().eq(Saved::new(plan).outline()) {
            return Err(Error::bad_input(file, "it is the state of another plan"));
        }
        Ok(Self { file: file.clone(), saved, exists: true })
    }

    pub(super) fn was_sent(&self, step: usize, action: &JobId) -> bool {
        self.saved.steps[step].sent.contains(&action.to_string())
    }

    /// Notes that actions are about to run again, so that what later steps did no longer counts.
    pub(super) fn invalidate(&mut self, step: usize, actions: &[JobId]) -> Result<()> {
        for action in actions {
            self.saved.steps[step].sent.remove(&action.to_string());
        }
        self.saved.steps[step + 1..].iter_mut().for_each(|later| later.sent.clear());
        self.save()
    }

    pub(super) fn record(&mut self, step: usize, actions: &[JobId]) -> Result<()> {
        self.saved.steps[step].sent.extend(actions.iter().map(JobId::to_string));
        self.save()
    }

    pub(super) fn save(&mut self) -> Result<()> {
        // Of two executions that start at once, one is refused here.
        let existing = if self.exists { Existing::Replace } else { Existing::Refuse };
        let mut output = OutputFile::create(&self.file, existing)?;
        let json = serde_json::to_vec_pretty(&self.saved).map_err(Into::into);
        let written = json.and_then(|json| output.write_all(&json));
        written.map_err(|cause| howdah_core::Error::io("write", &self.file, cause))?;
        output.commit()?;
        self.exists = true;
        Ok(())
    }

    pub(super) fn remove(&self) -> Result<()> {
        let removed = self.file.storage().remove_all(self.file.path());
        Ok(removed.map_err(|cause| howdah_core::Error::io("remove", &self.file, cause))?)
    }
}

impl Saved {
    fn new(plan: &Plan) -> Self {
        let steps = plan.steps().iter().map(|step| SavedStep {
            job: step.job.clone(),
            periods: step.periods(),
            sent: BTreeSet::new(),
        });
        Self { version: VERSION, steps: steps.collect() }
    }

    fn outline(&self) -> impl Iterator<Item = (&String, &Vec<String>)> {
        self.steps.iter().map(|step| (&step.job, &step.periods))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Graph, Start, parse_times};

    const VERSION_1: &str = include_str!("../../tests/jobs/version-1.rerun.json");

    fn open(text: &str) -> Result<Journal> {
        let graph = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/jobs/webrequest.toml");
        let (start, hour) = (Start::Source("upload".into()), parse_times("2026-03-01T10")?);
        let plan = Graph::load(&Location::local(graph))?.plan(&[start], &[hour])?;
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Journal::open(&Location::local(file.path()), &plan)
    }

    #[test]
    fn a_journal_of_version_1_opens_however_an_editor_saved_it() {
        let action = "0000001-270102175203517-oozie-root-C@11".parse().unwrap();
        for text in [VERSION_1, &format!("\u{feff}\n{VERSION_1}\n").replace('\n', "\r\n")] {
            let journal = open(text).unwrap();
            assert!(journal.was_sent(0, &action) && !journal.was_sent(1, &action));
        }
    }

    #[test]
    fn a_later_version_is_named_whatever_its_shape() {
        let error = open(r#"{"version": 2, "steps": {}}"#).unwrap_err();
        assert!(error.to_string().contains("version 2 is not supported"), "{error}");
    }
}
