//! The flags and output of `seqstats check`.

use std::ffi::OsString;
use std::io::{self, Write};

use howdah_cli::{Outcome, Session};
use report::{Format, Table, Value, printable};
use seqstats::{Archive, CheckOptions, Diagnosis, Figures, Hour, HourCheck, Partition};

use crate::fields::Fields;

pub(crate) const EXAMPLES: &str = "\
Examples:
  seqstats check --raw hdfs:///wmf/data/raw --stats hdfs:///stats --source text --hour 2026-03-01T10
  seqstats check --raw raw --source upload --hour 2026/03/01/10 --hosts upload-hosts.txt
  seqstats check --raw raw --source text --hour 2026030110 --threshold 0.5 --format json

Verdicts: fine, neighbouring_hour (exit code 0); import_unfinished, real_loss, silent_hosts, unclear,
bad_records, stale_statistics (exit code 1). Exit code 2 means that something could not be read.";

#[derive(clap::Args)]
pub(crate) struct Check {
    /// The raw logs: the directory of a source, or one that holds the sources
    #[arg(long, value_name = "DIR")]
    raw: OsString,

    /// The statistics: what `compute -o` wrote, or the Hive table webrequest_sequence_stats
    #[arg(long, value_name = "DIR")]
    stats: Option<OsString>,

    /// The source, such as text or upload
    #[arg(long, value_name = "NAME")]
    source: String,

    /// The hour, such as 2026-03-01T10, in UTC unless it has an offset
    #[arg(long)]
    hour: Hour,

    /// The loss that is tolerated, for the hour and for each host
    #[arg(long, value_name = "PERCENT", value_parser = percent, default_value_t = CheckOptions::DEFAULT_THRESHOLD)]
    threshold: f64,

    /// The loss that is tolerated for each host [default: --threshold]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    host_threshold: Option<f64>,

    /// The share of an hour's records that may lack a time or be bad requests
    #[arg(long, value_name = "PERCENT", value_parser = percent, default_value_t = CheckOptions::DEFAULT_BAD_THRESHOLD)]
    bad_threshold: f64,

    /// Expect the hosts that had records in so many earlier hours
    #[arg(long, value_name = "HOURS", value_parser = clap::value_parser!(u32).range(..=744), default_value_t = CheckOptions::DEFAULT_LOOKBACK)]
    lookback: u32,

    /// Expect the hosts that this file lists, and not those of earlier hours
    #[arg(long, value_name = "FILE", conflicts_with = "lookback")]
    hosts: Option<OsString>,

    /// Take each hour for fully imported, for an importer that writes no _IMPORTED file
    #[arg(long)]
    assume_imported: bool,

    #[command(flatten)]
    fields: Fields,
}

type Column = (&'static str, fn(&Figures) -> Value);

const FIGURES: [Column; 13] = [
    ("records", |figures| figures.records.into()),
    ("missing", |figures| figures.missing.into()),
    ("in_neighbour_hours", |figures| figures.in_neighbour_hours.into()),
    ("awaited", |figures| figures.awaited.into()),
    ("between_hours", |figures| figures.between_hours.into()),
    ("lost", |figures| figures.lost().into()),
    ("percent_lost", |figures| (figures.records > 0).then(|| figures.percent_lost()).into()),
    ("stored_percent_lost", |figures| figures.stored_percent_lost.into()),
    ("arrived_since", |figures| figures.arrived_since.into()),
    ("vanished_since", |figures| figures.vanished_since.into()),
    ("repeated", |figures| figures.repeated.into()),
    ("restarts", |figures| figures.restarts.into()),
    ("bad_records", |figures| figures.bad_records.into()),
];

/// How many of [`FIGURES`] fit a terminal. The evidence tells of the others where they matter.
const TERMINAL_FIGURES: usize = 8;

impl Check {
    pub(crate) fn run(self, session: &Session) -> anyhow::Result<Outcome> {
        let partition = Partition::new(&self.source, self.hour)?;
        let raw = open_archive(&self.raw, session)?;
        let stats = self.stats.as_ref().map(|path| open_archive(path, session)).transpose()?;
        let options = self.options(session)?;
        let hour = seqstats::check(&raw, stats.as_ref(), &partition, &options, session.context())?;
        if session.format() == Format::Table {
            session.print_with(|stdout| write_report(&partition, &hour, stdout))?;
        } else {
            let metrics = || crate::metrics::hour(&partition, &hour);
            session.print_either(&rows(&partition, &hour), metrics)?;
            hour.notes.iter().for_each(|note| log::info!("{}", printable(note)));
        }
        Ok(Outcome::found_if(!hour.is_fine()))
    }

    fn options(&self, session: &Session) -> anyhow::Result<CheckOptions> {
        let mut options = CheckOptions::new()
            .with_compute_options(self.fields.options())
            .with_threshold(self.threshold)
            .with_bad_threshold(self.bad_threshold)
            .with_host_threshold(self.host_threshold)
            .with_lookback(self.lookback);
        if let Some(list) = &self.hosts {
            options = options.with_hosts(seqstats::read_hosts(&session.locate(list)?)?);
        }
        Ok(options.with_import_flag(!self.assume_imported))
    }
}

pub(crate) fn open_archive(path: &OsString, session: &Session) -> seqstats::Result<Archive> {
    Archive::open(&session.locate(path)?)
}

pub(crate) fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("not a percentage from 0 to 100")
}

/// The findings in words, and the figures of the hour and of each host that is not fine.
fn write_report(partition: &Partition, hour: &HourCheck, mut output: impl Write) -> io::Result<()> {
    for finding in &hour.findings {
        writeln!(output, "{partition}: {}", finding.diagnosis)?;
        writeln!(output, "  Evidence: {}", printable(&finding.evidence))?;
        writeln!(output, "  Next step: {}", finding.diagnosis.next_step())?;
    }
    hour.notes.iter().try_for_each(|note| writeln!(output, "Note: {}", printable(note)))?;
    let mut columns = FIGURES[..TERMINAL_FIGURES].to_vec();
    columns.retain(|(name, _)| *name != "awaited" || hour.figures.awaited > 0);
    let mut table = Table::new(
        ["hostname", "verdict"].into_iter().chain(columns.iter().map(|column| column.0)),
    );
    let hosts = hour.hosts.iter().filter(|host| host.diagnosis != Diagnosis::Fine);
    let hosts = hosts.map(|host| (&*host.host, host.diagnosis, &host.figures));
    for (name, diagnosis, figures) in hosts.chain([("(all)", hour.diagnosis(), &hour.figures)]) {
        let values = columns.iter().map(|(_, value)| value(figures));
        table.push([name.into(), diagnosis.to_string().into()].into_iter().chain(values));
    }
    writeln!(output)?;
    table.write(Format::Table, output)
}

/// A row without a host for each finding of the hour, and then one for each host.
fn rows(partition: &Partition, hour: &HourCheck) -> Table {
    let names = ["source", "hour", "hostname", "verdict"].into_iter();
    let mut table =
        Table::new(names.chain(FIGURES.map(|column| column.0)).chain(["evidence", "next_step"]));
    let findings = hour.findings.iter();
    let findings =
        findings.map(|found| (None, found.diagnosis, &hour.figures, Some(found.evidence.clone())));
    let hosts = hour.hosts.iter().map(|host| {
        (
            Some(&*host.host),
            host.diagnosis,
            &host.figures,
            host.doubt.map(|doubt| doubt.to_string()),
        )
    });
    for (host, diagnosis, figures, evidence) in findings.chain(hosts) {
        let (source, hour) = (partition.source().into(), partition.hour().to_string().into());
        let head = [source, hour, host.into(), diagnosis.to_string().into()].into_iter();
        let values = FIGURES.map(|(_, value)| value(figures));
        table.push(head.chain(values).chain([evidence.into(), diagnosis.next_step().into()]));
    }
    table
}
