//! The flags and output of `seqstats status`.

use std::ffi::OsString;

use anyhow::ensure;
use howdah_cli::{Outcome, OverwriteFlag, PlotFlags, Session};
use report::{Format, Table, Value};
use seqstats::{CheckOptions, Hour, HourStatus, RawState, StatusOptions};

use crate::check::{open_archive, percent};
use crate::{loss_chart, metrics};

pub(crate) const EXAMPLES: &str = "\
Examples:
  seqstats status --raw hdfs:///wmf/data/raw --stats hdfs:///stats --refined hdfs:///wmf/data/wmf/webrequest
  seqstats status --raw raw --stats stats --from 2026-03-01T00 --to 2026-03-01T23 --source text
  seqstats status --raw raw --stats stats --plot loss.png

Exit codes: 0 if every cell is fine; 1 if an hour is missing, importing, unchecked, over a threshold
or not refined; 2 if something could not be read.";

/// The newest hours are still being imported and refined.
const HOURS_TO_SETTLE: i64 = 3;
const HOURS_BACK: i64 = 48;

#[derive(clap::Args)]
pub(crate) struct Status {
    /// The raw logs: the directory of a source, or one that holds the sources
    #[arg(long, value_name = "DIR")]
    raw: OsString,

    /// The statistics: what `compute -o` wrote, or the Hive table webrequest_sequence_stats
    #[arg(long, value_name = "DIR")]
    stats: OsString,

    /// The refined table, whose partitions must have a _SUCCESS file
    #[arg(long, value_name = "DIR")]
    refined: Option<OsString>,

    /// The sources to show [default: all that --raw has]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    source: Vec<String>,

    /// The first hour [default: 48 hours before the last, or the first that --raw has]
    #[arg(long, value_name = "HOUR")]
    from: Option<Hour>,

    /// The last hour [default: 3 hours ago]
    #[arg(long, value_name = "HOUR")]
    to: Option<Hour>,

    /// The loss that is tolerated
    #[arg(long, value_name = "PERCENT", value_parser = percent, default_value_t = CheckOptions::DEFAULT_THRESHOLD)]
    threshold: f64,

    /// The share of an hour's records that may lack a time or be bad requests
    #[arg(long, value_name = "PERCENT", value_parser = percent, default_value_t = CheckOptions::DEFAULT_BAD_THRESHOLD)]
    bad_threshold: f64,

    /// Take each hour for fully imported, for an importer that writes no _IMPORTED file
    #[arg(long)]
    assume_imported: bool,

    #[command(flatten)]
    plot: PlotFlags,

    #[command(flatten)]
    overwrite: OverwriteFlag,
}

impl Status {
    pub(crate) fn run(self, session: &Session) -> anyhow::Result<Outcome> {
        let (raw, stats) = (open_archive(&self.raw, session)?, open_archive(&self.stats, session)?);
        let refined = self.refined.as_ref().map(|path| open_archive(path, session)).transpose()?;
        let plots = self.plot.start(&["loss"], self.overwrite, session)?;
        let (oldest, newest) = raw.extent()?.unzip();
        let settled = Hour::now().plus(-HOURS_TO_SETTLE);
        let ended =
            newest.filter(|newest| self.to.is_none() && settled.since(*newest) > HOURS_BACK);
        let last = self.to.or(ended).unwrap_or(settled);
        let first =
            self.from.unwrap_or(last.plus(-HOURS_BACK).max(oldest.unwrap_or(last).min(last)));
        ensure!(first <= last, "the first hour, {first}, is after the last, {last}");

        let options = StatusOptions::new(first..=last)
            .with_sources(&self.source)
            .with_threshold(self.threshold)
            .with_bad_threshold(self.bad_threshold)
            .with_import_flag(!self.assume_imported);
        let cells = seqstats::status(&raw, &stats, refined.as_ref(), &options, session.context())?;
        plots.write(&[loss_chart::of(&cells, self.threshold)])?;
        let table = if session.format() == Format::Table { grid(&cells) } else { rows(&cells) };
        session.print_either(&table, || metrics::hours(&cells))?;
        if let Some(newest) = ended {
            log::warn!("nothing has been imported since {newest}; --to accepts that");
        }
        Ok(Outcome::found_if(ended.is_some() || !cells.iter().all(HourStatus::is_fine)))
    }
}

/// A row for each hour, with a column or two for each source.
fn grid(cells: &[HourStatus]) -> Table {
    let hours = || cells.chunk_by(|left, right| left.partition.hour() == right.partition.hour());
    let names = hours().take(1).flatten().flat_map(|cell| {
        let source = cell.partition.source();
        [Some(format!("{source} raw")), cell.is_refined.map(|_| format!("{source} refined"))]
    });
    let mut table = Table::new(["hour".to_owned()].into_iter().chain(names.flatten()));
    for hour in hours() {
        let texts = hour.iter().flat_map(|cell| {
            let raw = match (cell.raw, cell.percent_lost) {
                (RawState::Fine, Some(percent)) => format!("{percent:.1}%"),
                (RawState::Loss, Some(percent)) => format!("{percent:.1}% loss"),
                (state, _) => state.to_string(),
            };
            [Some(raw), cell.is_refined.map(|is_refined| refined_state(is_refined).to_owned())]
        });
        let label = hour[0].partition.hour().to_string();
        table.push([label].into_iter().chain(texts.flatten()).map(Value::from));
    }
    table
}

fn rows(cells: &[HourStatus]) -> Table {
    let mut table = Table::new(["hour", "source", "raw", "percent_lost", "refined"]);
    for cell in cells {
        table.push([
            cell.partition.hour().to_string().into(),
            cell.partition.source().into(),
            cell.raw.to_string().into(),
            cell.percent_lost.into(),
            cell.is_refined.map(refined_state).into(),
        ]);
    }
    table
}

fn refined_state(is_refined: bool) -> &'static str {
    if is_refined { "done" } else { "missing" }
}
