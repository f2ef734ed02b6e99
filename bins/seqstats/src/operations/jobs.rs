//! `seqstats jobs`, and those of its commands that only look.

use std::io::Write;

use anyhow::{Result, bail};
use hadoop_jobs::{Filter, JobId, Kind, Listing, SignedDuration, Timestamp};
use howdah_cli::{Outcome, Session};
use report::{Format, Value};

use super::servers::Servers;
use super::{changes, logs, rows};

pub(super) const EXAMPLES: &str = "\
Examples:
  export OOZIE_URL=http://oozie:11000/oozie
  seqstats jobs list --status running,runningwitherror
  seqstats jobs list --type application --user etl
  seqstats jobs info 0000007-160503070000000-oozie-oozi-C --status killed
  seqstats jobs late --after 3h
  seqstats jobs rerun 0000007-160503070000000-oozie-oozi-C --date 2026-03-01T10
  seqstats jobs kill application_1462258800000_0042
  seqstats jobs logs application_1462258800000_0042 --file stderr --tail 8K";

#[derive(clap::Args)]
pub(crate) struct Jobs {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    servers: Servers,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List jobs, newest first
    #[command(after_help = EXAMPLES)]
    List(List),
    /// Show a job, followed by its coordinators, actions or nodes
    #[command(after_help = EXAMPLES)]
    Info(Info),
    /// List what should have ended by now; exit 1 if there is any
    #[command(after_help = EXAMPLES)]
    Late(Late),
    /// Kill jobs, applications or some of a coordinator's actions
    #[command(after_help = EXAMPLES)]
    Kill(changes::Kill),
    /// Run a workflow, or actions of a coordinator or bundle, again, without their dependents
    #[command(after_help = EXAMPLES)]
    Rerun(changes::Rerun),
    /// Print Oozie's log of a job, or the logs of an application's containers
    #[command(after_help = EXAMPLES)]
    Logs(logs::Logs),
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Type {
    #[value(alias = "bundles")]
    Bundle,
    #[value(aliases = ["coordinators", "coord"])]
    Coordinator,
    #[value(aliases = ["workflows", "wf"])]
    Workflow,
    #[value(aliases = ["applications", "app", "yarn"])]
    Application,
}

#[derive(clap::Args)]
struct Whose {
    /// The kind of job
    #[arg(long, alias = "jobtype", value_enum, ignore_case = true, default_value = "coordinator")]
    r#type: Type,

    /// Only jobs of exactly this name
    #[arg(long)]
    name: Option<String>,

    /// Only this user's jobs
    #[arg(long)]
    user: Option<String>,
}

#[derive(clap::Args)]
struct Which {
    /// Only those with one of these statuses, such as running,killed
    #[arg(long, value_delimiter = ',')]
    status: Vec<String>,

    /// Show this many at most
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,

    /// Show all, however many
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

#[derive(clap::Args)]
struct List {
    #[command(flatten)]
    whose: Whose,

    #[command(flatten)]
    which: Which,
}

#[derive(clap::Args)]
struct Info {
    /// A bundle, coordinator, workflow, action or application
    id: JobId,

    #[command(flatten)]
    which: Which,
}

#[derive(clap::Args)]
struct Late {
    #[command(flatten)]
    whose: Whose,

    /// An action is late this long after the end of its period, an application after its start
    #[arg(long, value_name = "TIME", default_value = "2h")]
    #[arg(value_parser = hadoop_jobs::parse_duration)]
    after: SignedDuration,
}

impl Jobs {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let servers = &self.servers;
        match self.command {
            Command::List(list) => list.run(servers, session),
            Command::Info(info) => info.run(servers, session),
            Command::Late(late) => late.run(servers, session),
            Command::Kill(kill) => kill.run(servers, session),
            Command::Rerun(rerun) => rerun.run(servers, session),
            Command::Logs(logs) => logs.run(servers, session),
        }
    }
}

impl Whose {
    fn filter(&self) -> Filter {
        let named = self.name.iter().fold(Filter::new(), Filter::with_name);
        self.user.iter().fold(named, Filter::with_user)
    }
}

impl Which {
    fn narrow(&self, filter: Filter) -> Filter {
        let filter = filter.with_statuses(&self.status);
        if self.all { filter } else { filter.with_limit(self.limit) }
    }
}

impl List {
    fn run(self, servers: &Servers, session: &Session) -> Result<Outcome> {
        let (filter, context) = (self.which.narrow(self.whose.filter()), session.context());
        let listing = match self.whose.r#type {
            Type::Bundle => servers.oozie(session)?.list(Kind::Bundle, &filter, context)?,
            Type::Coordinator => {
                servers.oozie(session)?.list(Kind::Coordinator, &filter, context)?
            }
            Type::Workflow => servers.oozie(session)?.list(Kind::Workflow, &filter, context)?,
            Type::Application => servers.yarn(session)?.list(&filter, context)?,
        };
        rows::print_jobs(&listing.jobs, session)?;
        if listing.total == 0 {
            log::info!("no job matches");
        }
        mention_the_rest(&listing);
        Ok(Outcome::AllWell)
    }
}

impl Info {
    fn run(self, servers: &Servers, session: &Session) -> Result<Outcome> {
        let (filter, context) = (self.which.narrow(Filter::new()), session.context());
        let (job, parts) = if self.id.kind() == Kind::Application {
            (servers.yarn(session)?.application(&self.id, context)?, Listing::default())
        } else {
            let details = servers.oozie(session)?.details(&self.id, &filter, context)?;
            (details.job, details.parts)
        };
        rows::print_jobs([&job].into_iter().chain(&parts.jobs), session)?;
        let note = rows::note(&job).filter(|note| *note != rows::shortened(note));
        if let (Some(note), Format::Table) = (note, session.format()) {
            let lines = note.lines().map(|line| report::printable(&line.replace('\t', "  ")));
            writeln!(session.stdout()?, "\n{}", lines.collect::<Vec<_>>().join("\n"))?;
        }
        mention_the_rest(&parts);
        Ok(Outcome::AllWell)
    }
}

impl Late {
    fn run(self, servers: &Servers, session: &Session) -> Result<Outcome> {
        let (filter, now, context) = (self.whose.filter(), Timestamp::now(), session.context());
        let late = match self.whose.r#type {
            Type::Coordinator => servers.oozie(session)?.late(&filter, now, self.after, context)?,
            Type::Application => servers.yarn(session)?.late(&filter, now, self.after, context)?,
            _ => bail!("only a coordinator or an application can be late"),
        };
        let row = |late: &hadoop_jobs::Late| {
            let hours = Value::Float(late.by.as_secs() as f64 / 3600.0);
            [vec![hours], rows::job_row(&late.job, session.format())].concat()
        };
        let columns = ["hours_late"].into_iter().chain(rows::job_columns());
        rows::print(columns, late.iter().map(row).collect(), session)?;
        if late.is_empty() {
            log::info!("nothing is more than {:#} late", self.after);
        }
        Ok(Outcome::found_if(!late.is_empty()))
    }
}

fn mention_the_rest(listing: &Listing) {
    if listing.jobs.len() < listing.total {
        log::warn!("these are {} of {}; --all shows the rest", listing.jobs.len(), listing.total);
    }
}
