//! `seqstats rerun`.

use std::ffi::OsString;
use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::Result;
use hadoop_jobs::{Every, Execution, Graph, Location, Plan, Run, RunState, Start, Timestamp};
use howdah_cli::{Outcome, Session};
use report::Value;

use super::confirm::{Consent, RerunFlags};
use super::rows;
use super::servers::OozieFlags;
use super::times::parse_hours;

pub(super) const EXAMPLES: &str = "\
Examples:
  seqstats rerun --graph jobs.toml --source text --hour 2026-03-01T10
  seqstats rerun --graph jobs.toml --source text --hour 2026-03-01T10 --graphviz | dot -Tsvg >plan.svg
  seqstats rerun --graph jobs.toml --source text --hour 2026-03-01T10..2026-03-01T12 --execute

A graph:
  [[job]]
  name = \"load-text\"
  coordinator = \"webrequest-load-coord-text\"
  source = \"text\"

  [[job]]
  name = \"rollup\"
  reads = [{ job = \"load-text\", trailing = \"24h\" }]

  [[job]]
  name = \"report\"
  every = \"day\"
  reads = [\"rollup\"]";

#[derive(clap::Args)]
pub(crate) struct Rerun {
    /// The TOML file that says which job reads which
    #[arg(long, value_name = "FILE")]
    graph: OsString,

    /// Start at the jobs that load these sources
    #[arg(long, value_name = "NAME", value_delimiter = ',', required_unless_present = "from")]
    source: Vec<String>,

    /// Start at these jobs of the graph
    #[arg(long, value_name = "JOB", value_delimiter = ',')]
    from: Vec<String>,

    /// The hours that changed, in UTC: 2026-03-01T10, or FIRST..LAST
    #[arg(long, required = true, value_delimiter = ',', value_parser = parse_hours)]
    hour: Vec<RangeInclusive<Timestamp>>,

    /// Print the plan for Graphviz
    #[arg(long, alias = "dot", conflicts_with = "execute")]
    graphviz: bool,

    /// Run the plan, waiting for each step; exit 1 if one fails
    #[arg(long)]
    execute: bool,

    /// Go on from where --execute stopped
    #[arg(long, requires = "execute")]
    resume: bool,

    /// Where --execute notes its progress [default: ./rerun-SOURCE-HOUR.json]
    #[arg(long, value_name = "FILE", requires = "execute")]
    state: Option<OsString>,

    #[command(flatten)]
    flags: RerunFlags,

    #[command(flatten)]
    consent: Consent,

    #[command(flatten)]
    oozie: OozieFlags,
}

impl Rerun {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let sources = self.source.iter().cloned().map(Start::Source);
        let starts: Vec<_> = sources.chain(self.from.iter().cloned().map(Start::Job)).collect();
        let plan = Graph::load(&session.locate(&self.graph)?)?.plan(&starts, &self.hour)?;
        if self.execute {
            return self.execute(&plan, session);
        } else if self.graphviz {
            session.stdout()?.write_all(plan.to_graphviz().as_bytes())?;
        } else {
            print_plan(&plan, session)?;
        }
        Ok(Outcome::AllWell)
    }

    fn execute(&self, plan: &Plan, session: &Session) -> Result<Outcome> {
        let (oozie, state, context) =
            (self.oozie.client(session)?, self.state(session)?, session.context());
        let prepare = if self.resume { Execution::resume } else { Execution::new };
        let mut execution = prepare(plan, &oozie, &state, context)?;
        if execution.obstacle().is_some() {
            print_runs(plan, &execution, session)?;
            log::error!("nothing was rerun: the first step is still waiting for its input");
            return Ok(Outcome::Found);
        }
        let mut lines = intentions(plan, &execution);
        lines.extend(self.flags.side_effects(execution.coordinators()));
        self.consent.obtain(&lines, session)?;

        let ran = execution.run(&self.flags.options(), context);
        print_runs(plan, &execution, session)?;
        if let Some(Run { step, period, .. }) = execution.obstacle() {
            log::error!("stopped at {} for {period}", plan.steps()[*step].job);
        }
        if !matches!(ran, Ok(true)) && state.status().is_ok() {
            log::warn!("to go on, run the same command with --resume; {state} says what was sent");
        }
        Ok(Outcome::found_if(!ran?))
    }

    fn state(&self, session: &Session) -> Result<Location> {
        if let Some(file) = &self.state {
            return Ok(session.locate(file)?);
        }
        let start = self.source.iter().chain(&self.from).next().map_or("", String::as_str);
        let start = start.replace(|it: char| !it.is_alphanumeric() && it != '-', "_");
        let hour = self.hour.first().map(|it| Every::Hour.label(*it.start())).unwrap_or_default();
        Ok(Location::local(format!("rerun-{start}-{hour}.json")))
    }
}

fn print_plan(plan: &Plan, session: &Session) -> Result<()> {
    let mut rows = Vec::new();
    for (number, step) in (1_usize..).zip(plan.steps()) {
        let after = step.after.iter().map(|position| (position + 1).to_string());
        let after = after.reduce(|left, right| format!("{left},{right}"));
        rows.extend(step.stretches.iter().map(|stretch| {
            vec![
                number.into(),
                step.job.as_str().into(),
                step.coordinator.as_str().into(),
                stretch.every.label(stretch.first).into(),
                stretch.every.label(stretch.last).into(),
                stretch.count.into(),
                after.clone().into(),
            ]
        }));
    }
    let columns = ["step", "job", "coordinator", "first", "last", "runs", "after"];
    Ok(rows::print(columns, rows, session)?)
}

/// A line for each step.
fn intentions(plan: &Plan, execution: &Execution<'_>) -> Vec<String> {
    let mut lines = vec!["This reruns, one step after another:".to_owned()];
    for (position, step) in plan.steps().iter().enumerate() {
        let runs: Vec<_> = execution.runs().filter(|run| run.step == position).collect();
        let pending = runs.iter().filter(|run| run.state == RunState::Pending);
        let actions: Vec<_> = pending.filter_map(|run| run.action.as_ref()).collect();
        let mut coordinators: Vec<_> = actions.iter().map(|it| it.id.job().to_string()).collect();
        coordinators.dedup();
        let place = if actions.is_empty() { "" } else { ", in " };
        lines.push(format!(
            "{:>3}. {} {}: {} of {} runs{place}{}",
            position + 1,
            step.job,
            step.periods().join(", "),
            actions.len(),
            runs.len(),
            coordinators.join(", ")
        ));
    }
    lines
}

fn print_runs(plan: &Plan, execution: &Execution<'_>, session: &Session) -> Result<()> {
    let row = |run: &Run| -> Vec<Value> {
        let action = run.action.as_ref();
        vec![
            (run.step + 1).into(),
            plan.steps()[run.step].job.as_str().into(),
            run.period.as_str().into(),
            run.state.to_string().into(),
            action.map(|it| it.id.to_string()).into(),
            action.map(|it| it.status.as_str()).into(),
            action.and_then(|it| Some(it.launched.as_ref()?.to_string())).into(),
            action.and_then(rows::note).into(),
        ]
    };
    let columns = ["step", "job", "period", "result", "action", "status", "launched", "note"];
    Ok(rows::print(columns, execution.runs().map(row).collect(), session)?)
}
