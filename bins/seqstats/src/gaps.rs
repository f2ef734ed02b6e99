//! The flags and rows of `seqstats gaps`.

use std::ffi::OsString;

use howdah_cli::{Outcome, Session};
use report::{RowWriter, Value};
use seqstats::{Counter, Gap, Time};

use crate::compute::locate_all;
use crate::fields::Fields;
use crate::notes;

pub(crate) const EXAMPLES: &str = "\
Examples:
  seqstats gaps webrequest_text/year=2026/month=03/day=01/hour=10
  seqstats gaps hour=09 hour=10 hour=11 --host cp1002.eqiad.wmnet --min-length 100
  seqstats gaps part-*.txt.gz --format csv > gaps.csv

Exit codes: 0 if no number is missing; 1 if one is, even on a host or in a gap that is not shown, or
if a count is unclear or a line unreadable; 2 if a file could not be read to its end.";

const COLUMNS: [&str; 8] = [
    "hostname",
    "server_pid",
    "run",
    "first_missing",
    "last_missing",
    "missing",
    "time_before",
    "time_after",
];

#[derive(clap::Args)]
pub(crate) struct Gaps {
    /// Files or directories of JSON lines, Camus SequenceFiles or Parquet, local or hdfs://
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<OsString>,

    /// Show only the gaps of this host
    #[arg(long, value_name = "NAME")]
    host: Option<String>,

    /// Show only the gaps of at least so many numbers
    #[arg(long, value_name = "COUNT", default_value_t = 1)]
    min_length: u64,

    #[command(flatten)]
    fields: Fields,
}

impl Gaps {
    pub(crate) fn run(self, session: &Session) -> anyhow::Result<Outcome> {
        let inputs = locate_all(&self.paths, session)?;
        let tally = seqstats::read(&inputs, &self.fields.options(), session.context())?;
        let is_shown = |host: &Option<String>| self.host.is_none() || self.host == *host;
        let has_host = tally.counters().any(|counter| is_shown(&counter.host));
        anyhow::ensure!(has_host, "no record is from {}", self.host.as_deref().unwrap_or("a host"));

        let mut rows =
            RowWriter::new(session.format(), COLUMNS, session.stdout()?.outliving_its_reader())?;
        let text = |time: Option<Time>| Value::from(time.map(|time| time.to_string()));
        let write = |counter: &Counter, run: usize, gap: Gap| {
            if gap.length() >= self.min_length && is_shown(&counter.host) {
                rows.write(&[
                    counter.host.as_deref().into(),
                    counter.process.as_deref().into(),
                    (run + 1).into(),
                    gap.first.into(),
                    gap.last.into(),
                    gap.length().into(),
                    text(gap.time_before),
                    text(gap.time_after),
                ])?;
            }
            anyhow::Ok(())
        };
        let report = tally.for_each_gap(write, session.context())?;
        rows.finish()?;
        notes::log(&report);
        let is_unclear = report.counters.iter().any(|stats| stats.doubt.is_some());
        Ok(Outcome::found_if(report.missing() > 0 || report.unreadable > 0 || is_unclear))
    }
}
