use std::fmt;
use std::io;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use howdah_core::{Context, Error as CoreError, Existing, Location, OutputDir};
use howdah_tasks::Dispatcher;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;

use super::{Coverage, VERSION, VERSION_KEY};
use crate::count::Analysis;
use crate::tally::Sorter;
use crate::{ComputeOptions, CounterStats, Partition, Report, Result, Tally, spread};

/// How many ranges of numbers are kept at either end of a run.
const EDGE_RANGES: usize = 1024;

/// A partition of a statistics table that is about to be written. It appears whole or not at all.
///
/// ```no_run
/// use seqstats::{ComputeOptions, Context, Existing, Location, Partition, StatsOutput, read};
///
/// let (partition, context) = (Partition::new("text", "2026-03-01T10".parse()?)?, Context::new());
/// let output = StatsOutput::create(&Location::local("stats"), &partition, Existing::Refuse)?;
/// let tally = read(&[Location::local("logs")], &ComputeOptions::new(), &context)?;
/// println!("{} missing", output.save(&tally, &context)?.missing());
/// # Ok::<(), seqstats::Error>(())
/// ```
pub struct StatsOutput {
    directory: OutputDir,
    target: Location,
}

impl StatsOutput {
    /// Starts `partition` in the table whose root is `table`.
    ///
    /// # Errors
    ///
    /// If it exists and may not be replaced, or cannot be made.
    pub fn create(table: &Location, partition: &Partition, existing: Existing) -> Result<Self> {
        let target = table.join(partition.hive_path());
        Ok(Self { directory: OutputDir::create(&target, existing)?, target })
    }

    /// Writes a row for each counter of `tally`, and gives its report.
    ///
    /// # Errors
    ///
    /// Those of [`Tally::report`], or if the file cannot be written.
    pub fn save(self, tally: &Tally, context: &Context) -> Result<Report> {
        let rows = tally.map_counters(context, |analysis, sorter| {
            let state = state_of(&analysis, sorter, context)?;
            Ok((analysis.stats, state))
        })?;
        let (counters, states) = rows.into_iter().unzip();
        self.write(tally.report_of(counters), states)
    }

    /// As [`compute_on`](crate::compute_on), and writes a row for each counter.
    ///
    /// # Errors
    ///
    /// As there, or if the file cannot be written.
    pub fn save_on(
        self,
        dispatcher: &Dispatcher<'_>,
        inputs: &[Location],
        options: &ComputeOptions,
        context: &Context,
    ) -> Result<Report> {
        let (report, states) = spread::count(dispatcher, inputs, options, true, context)?;
        self.write(report, states)
    }

    fn write(self, report: Report, states: Vec<String>) -> Result<Report> {
        let failed = |cause| CoreError::io("write", &self.target, io::Error::other(cause));
        let bytes = encode(&report.counters, states).map_err(failed)?;
        self.directory.write_file("part-00000.snappy.parquet", &bytes)?;
        self.directory.write_file("_SUCCESS", b"")?;
        self.directory.commit()?;
        Ok(report)
    }
}

/// A counter's column `state`.
pub(crate) fn state_of(
    analysis: &Analysis,
    sorter: &mut Sorter,
    context: &Context,
) -> Result<String> {
    let mut coverage = Coverage::of(analysis, sorter, context)?;
    coverage.keep_edges(EDGE_RANGES);
    let failed = |cause: serde_json::Error| CoreError::io("write", "the statistics", cause.into());
    Ok(serde_json::to_string(&coverage).map_err(failed)?)
}

fn encode(counters: &[CounterStats], states: Vec<String>) -> Result<Vec<u8>, ParquetError> {
    let texts = |value: fn(&CounterStats) -> Option<String>| -> ArrayRef {
        Arc::new(counters.iter().map(value).collect::<StringArray>())
    };
    let integers = |value: fn(&CounterStats) -> Option<i64>| -> ArrayRef {
        Arc::new(counters.iter().map(value).collect::<Int64Array>())
    };
    let percents = counters.iter().map(|stats| stats.runbook().percent_different);
    let columns = [
        ("hostname", texts(|stats| stats.counter.host.clone())),
        ("server_pid", texts(|stats| stats.counter.process.clone())),
        ("sequence_min", integers(|stats| stats.runbook().sequence_min)),
        ("sequence_max", integers(|stats| stats.runbook().sequence_max)),
        ("count_actual", integers(|stats| bigint(stats.records))),
        ("count_expected", integers(|stats| stats.runbook().count_expected)),
        ("count_different", integers(|stats| stats.runbook().count_different)),
        ("count_duplicate", integers(|stats| bigint(stats.runbook().count_duplicate))),
        ("count_null_sequence", integers(|stats| bigint(stats.null_sequences))),
        ("percent_different", Arc::new(percents.collect::<Float64Array>())),
        ("missing", integers(|stats| bigint(stats.missing))),
        ("repeated", integers(|stats| bigint(stats.repeated))),
        ("restarts", integers(|stats| bigint(stats.restarts()))),
        ("verdict", texts(|stats| Some(stats.verdict().to_string()))),
        ("doubt", texts(|stats| Some(stats.doubt?.name().to_owned()))),
        ("state", Arc::new(StringArray::from(states))),
    ];
    let batch =
        RecordBatch::try_from_iter_with_nullable(columns.map(|(name, array)| (name, array, true)))?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(Some(vec![KeyValue::new(VERSION_KEY.into(), VERSION.to_owned())]));
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build()))?;
    writer.write(&batch)?;
    writer.into_inner()
}

/// Hive has no unsigned type, so a count stops at the largest signed one.
fn bigint(count: u64) -> Option<i64> {
    Some(count.try_into().unwrap_or(i64::MAX))
}

impl fmt::Debug for StatsOutput {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("StatsOutput").field("target", &self.target).finish_non_exhaustive()
    }
}
