//! The commands that look after the cluster's jobs and settings.

mod changes;
mod conf;
mod confirm;
mod jobs;
mod logs;
mod rerun;
mod rows;
mod servers;
mod times;

use howdah_cli::{Outcome, Session};

#[derive(clap::Subcommand)]
pub(crate) enum Operation {
    /// Plan or run again an hour's load job, with every job that depends on it
    #[command(after_help = rerun::EXAMPLES)]
    Rerun(rerun::Rerun),
    /// List, inspect, kill and rerun the jobs of Oozie and YARN, and read their logs
    #[command(after_help = jobs::EXAMPLES)]
    Jobs(jobs::Jobs),
    /// Show Hadoop's and Hive's settings, with the site file that set each
    #[command(after_help = conf::EXAMPLES)]
    Conf(conf::Conf),
}

impl Operation {
    pub(crate) fn run(self, session: &Session) -> anyhow::Result<Outcome> {
        match self {
            Self::Rerun(rerun) => rerun.run(session),
            Self::Jobs(jobs) => jobs.run(session),
            Self::Conf(conf) => conf.run(session),
        }
    }
}
