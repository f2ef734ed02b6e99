//! `seqstats jobs kill` and `seqstats jobs rerun`.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use hadoop_jobs::{Job, JobId, Kind, Oozie, Selection, Timestamp};
use howdah_cli::{Outcome, Session};

use super::confirm::{Consent, RerunFlags};
use super::rows::{self, describe};
use super::servers::Servers;
use super::times::parse_nominal_times;

#[derive(clap::Args)]
struct Targets {
    /// Jobs, actions or applications
    #[arg(required = true, value_name = "ID")]
    ids: Vec<JobId>,

    /// Only these actions of a coordinator, such as 1,3-4
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',', value_parser = parse_numbers)]
    action: Vec<RangeInclusive<u32>>,

    /// Only the actions at these nominal times, such as 2026-03-01T10 or FIRST..LAST
    #[arg(long, value_name = "TIMES", value_delimiter = ',')]
    #[arg(value_parser = parse_nominal_times)]
    date: Vec<RangeInclusive<Timestamp>>,

    /// Only these coordinators of a bundle
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    coordinator: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct Kill {
    #[command(flatten)]
    targets: Targets,

    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args)]
pub(super) struct Rerun {
    #[command(flatten)]
    targets: Targets,

    /// Skip the workflow nodes that had succeeded
    #[arg(long, conflicts_with = "cleanup")]
    failed: bool,

    #[command(flatten)]
    flags: RerunFlags,

    /// Wait for the end, and exit 1 unless all succeeded
    #[arg(long)]
    wait: bool,

    #[command(flatten)]
    consent: Consent,
}

impl Targets {
    /// What the ids and flags stand for, each once.
    fn find(&self, servers: &Servers, session: &Session) -> Result<Vec<Job>> {
        let selection = self.action.iter().cloned().fold(Selection::new(), Selection::with_numbers);
        let selection = self.date.iter().cloned().fold(selection, Selection::with_times);
        let selection = self.coordinator.iter().fold(selection, Selection::with_coordinator);
        let mut jobs = Vec::new();
        for id in &self.ids {
            if id.kind() == Kind::Application {
                let is_whole =
                    self.action.is_empty() && self.date.is_empty() && self.coordinator.is_empty();
                ensure!(is_whole, "{id} is an application, which has no parts to choose from");
                jobs.push(servers.yarn(session)?.application(id, session.context())?);
            } else {
                jobs.extend(servers.oozie(session)?.select(id, &selection, session.context())?);
            }
        }
        let mut seen = BTreeSet::new();
        jobs.retain(|job| seen.insert(job.id.clone()));
        Ok(jobs)
    }
}

impl Kill {
    pub(super) fn run(self, servers: &Servers, session: &Session) -> Result<Outcome> {
        self.targets.ids.iter().try_for_each(Oozie::check_kill)?;
        let mut jobs = self.targets.find(servers, session)?;
        let mut lines = Vec::new();
        for job in &jobs {
            let with = match job.id.kind() {
                Kind::Bundle => " and all its coordinators, for good",
                Kind::Coordinator => " and its unfinished actions, for good",
                _ => "",
            };
            match job.has_ended() {
                true => log::info!("the {} has already ended", describe(job)),
                false => lines.push(format!("This kills the {}{with}.", describe(job))),
            }
        }
        if !lines.is_empty() {
            self.consent.obtain(&lines, session)?;
        }
        for job in jobs.iter_mut().filter(|job| !job.has_ended()) {
            job.update(match job.id.kind() {
                Kind::Application => servers.yarn(session)?.kill(&job.id, session.context())?,
                _ => servers.oozie(session)?.kill(&job.id, session.context())?,
            });
        }
        rows::print_jobs(&jobs, session)?;
        Ok(Outcome::found_if(!jobs.iter().all(Job::has_ended)))
    }
}

impl Rerun {
    pub(super) fn run(self, servers: &Servers, session: &Session) -> Result<Outcome> {
        let mut jobs = self.targets.find(servers, session)?;
        Oozie::check_rerun(&jobs)?;
        let (oozie, context) = (servers.oozie(session)?, session.context());
        let part = if self.failed { "what had not succeeded in " } else { "" };
        let mut lines: Vec<_> =
            jobs.iter().map(|job| format!("This reruns {part}the {}.", describe(job))).collect();
        let actions = jobs.iter().filter(|job| job.id.kind() == Kind::CoordinatorAction);
        let ids: BTreeSet<_> = actions.map(|action| action.id.job()).collect();
        if !ids.is_empty() {
            let coordinators = ids.iter().map(|id| oozie.job(id, context));
            lines.extend(self.flags.side_effects(&coordinators.collect::<Result<Vec<_>, _>>()?));
        }
        self.consent.obtain(&lines, session)?;

        oozie.rerun(&jobs, &self.flags.options().with_failed_only(self.failed), context)?;
        for job in &mut jobs {
            let look = if self.wait { Oozie::wait } else { Oozie::job };
            job.update(look(&oozie, &job.id, context)?);
        }
        rows::print_jobs(&jobs, session)?;
        Ok(Outcome::found_if(self.wait && !jobs.iter().all(Job::has_succeeded)))
    }
}

fn parse_numbers(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected action numbers such as 1,3-4"),
    }
}
