//! The flags of `seqstats compute`.

use std::collections::BTreeSet;
use std::ffi::OsString;

use anyhow::bail;
use howdah_cli::{Outcome, Session, SparkFlags};
use seqstats::{
    CoreError, CounterStats, Existing, Hour, HourlyColumns, Location, Partition, StatsOutput,
};

use crate::fields::Fields;
use crate::{metrics, notes, tables};

pub(crate) const EXAMPLES: &str = "\
Examples:
  seqstats compute hdfs:///wmf/data/raw/webrequest/webrequest_text/year=2026/month=03/day=01/hour=10
  seqstats compute webrequest_text/hourly/2015/09/29/07 -o hdfs:///stats
  seqstats compute part-*.txt.gz --hourly --format csv
  seqstats compute hour.parquet --histogram
  seqstats compute hdfs:///logs/2026/03/01/10 --spark yarn
  seqstats compute events.jsonl --host-field device --sequence-field n --time-field sent_at

Exit codes: 0 if every record is there once; 1 if records are missing, repeated, unnumbered or
unreadable, or a count is unclear; 2 if a file could not be read to its end.";

#[derive(clap::Args)]
pub(crate) struct Compute {
    /// Files or directories of JSON lines, Camus SequenceFiles or Parquet, local or hdfs://
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<OsString>,

    /// Print how many gaps there are of each length, in place of the row for each host
    #[arg(long)]
    histogram: bool,

    /// Print the roll-up of all hosts, in place of the row for each
    #[arg(long, conflicts_with = "histogram")]
    hourly: bool,

    /// Leave hosts whose sequence_min is 0 out of the roll-up's old columns, as in the Varnish era
    #[arg(long, requires = "hourly")]
    skip_zero_min: bool,

    /// Also save the statistics, as the hour's partition of the Hive-style table in DIR
    #[arg(short, long, value_name = "DIR")]
    output: Option<OsString>,

    /// The source to save them under [default: from the paths]
    #[arg(long, value_name = "NAME", requires = "output")]
    source: Option<String>,

    /// The hour to save them under, such as 2026-03-01T10, in UTC [default: from the paths]
    #[arg(long, requires = "output")]
    hour: Option<Hour>,

    /// Replace the statistics that the hour already has
    #[arg(long, requires = "output")]
    overwrite: bool,

    #[command(flatten)]
    fields: Fields,

    #[command(flatten)]
    spark: SparkFlags,
}

impl Compute {
    pub(crate) fn run(self, session: &Session) -> anyhow::Result<Outcome> {
        let context = session.context();
        if let Some(task) = session.task()? {
            return session.hand_in(seqstats::compute_task(task, context)?);
        }
        let (inputs, options) = (locate_all(&self.paths, session)?, self.fields.options());
        let output = self.output.as_ref().map(|table| self.start(&session.locate(table)?, &inputs));
        let report = match (output.transpose()?, self.spark.dispatcher(None, &inputs, session)?) {
            (None, None) => seqstats::compute(&inputs, &options, context)?,
            (None, Some(spark)) => seqstats::compute_on(&spark, &inputs, &options, context)?,
            (Some(output), None) => {
                output.save(&seqstats::read(&inputs, &options, context)?, context)?
            }
            (Some(output), Some(spark)) => output.save_on(&spark, &inputs, &options, context)?,
        };
        let rows = report.counters.iter().map(CounterStats::runbook);
        let table = match self {
            Self { histogram: true, .. } => tables::gap_lengths(&report),
            Self { skip_zero_min: true, .. } => {
                tables::hourly(&report, HourlyColumns::without_zero_min(rows))
            }
            Self { hourly: true, .. } => tables::hourly(&report, report.hourly()),
            _ => tables::counters(&report, session.format()),
        };
        session.print_either(&table, || metrics::counters(&report))?;
        notes::log(&report);
        Ok(Outcome::found_if(!report.is_fine()))
    }

    fn start(&self, table: &Location, inputs: &[Location]) -> anyhow::Result<StatsOutput> {
        let existing = Existing::replace_if(self.overwrite);
        match StatsOutput::create(table, &self.partition(inputs)?, existing) {
            Err(seqstats::Error::Core(error @ CoreError::AlreadyExists { .. })) => {
                bail!("{error}; --overwrite replaces it")
            }
            other => Ok(other?),
        }
    }

    fn partition(&self, inputs: &[Location]) -> anyhow::Result<Partition> {
        let mut partitions = BTreeSet::new();
        for input in inputs {
            let found = Partition::of_location(input)?;
            let source = self.source.as_deref().or(found.as_ref().map(Partition::source));
            let Some((source, hour)) =
                source.zip(self.hour.or(found.as_ref().map(Partition::hour)))
            else {
                bail!(
                    "{input} is not in the directory of one hour, so -o needs --source and --hour"
                );
            };
            partitions.insert(Partition::new(source, hour)?);
        }
        match (partitions.pop_first(), partitions.first()) {
            (Some(only), None) => Ok(only),
            _ => bail!("-o saves one hour of one source, and the paths are of several"),
        }
    }
}

pub(crate) fn locate_all(
    paths: &[OsString],
    session: &Session,
) -> Result<Vec<Location>, CoreError> {
    paths.iter().map(|path| session.locate(path)).collect()
}
