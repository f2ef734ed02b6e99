//! The flags that every command takes.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use hadoop_io::Locator;
use howdah_core::Context;
use howdah_tasks::Assignment;
use log::LevelFilter;
use report::{Format, Metrics};

/// A task's default for `--memory`, which fits in what YARN allows an executor beyond its heap.
const TASK_MEMORY: u64 = 256 << 20;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Common options")]
pub(crate) struct CommonFlags {
    /// How results are printed
    #[arg(long, global = true, value_enum, ignore_case = true, default_value = "table")]
    format: FormatName,

    /// With --format prometheus, a label for every series, such as cluster=north
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = parse_label)]
    pub(crate) label: Vec<(String, String)>,

    /// Threads to work on [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZero<u16>>,

    /// Working data to hold before spilling to disk, such as 512M or 4G [default: 1G]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,

    /// Where to spill [default: $TMPDIR, else /tmp]
    #[arg(long, global = true, value_name = "DIR")]
    temp_dir: Option<PathBuf>,

    /// For https://, trust only the CAs in this PEM or JKS file [default: the system's and
    /// ssl-client.xml's]
    #[arg(long, global = true, value_name = "FILE", env = "HOWDAH_CA_FILE")]
    pub(crate) ca_file: Option<OsString>,

    /// Give up on a request to HDFS, with its retries, after this long [default: 180]
    #[arg(long, global = true, value_name = "SECONDS")]
    hdfs_timeout: Option<NonZero<u32>>,

    /// Requests to have in flight to a NameNode at most [default: 16]
    #[arg(long, global = true, value_name = "N")]
    hdfs_requests: Option<NonZero<u16>>,

    /// Exit with 0, not 1, when loss, damage or a difference is found
    #[arg(long, global = true)]
    pub(crate) exit_zero: bool,

    /// Print nothing on stderr but errors
    #[arg(long, short, global = true)]
    quiet: bool,

    /// Log each stage, and what the HDFS client does
    #[arg(long, short, global = true, conflicts_with = "quiet")]
    verbose: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum FormatName {
    Table,
    Json,
    Csv,
    Tsv,
    Prometheus,
}

impl CommonFlags {
    pub(crate) fn format(&self) -> Format {
        match self.format {
            FormatName::Table => Format::Table,
            FormatName::Json => Format::Json,
            FormatName::Csv => Format::Csv,
            FormatName::Tsv => Format::Tsv,
            FormatName::Prometheus => Format::Prometheus,
        }
    }

    pub(crate) fn log_level(&self) -> LevelFilter {
        match (self.quiet, self.verbose) {
            (true, _) => LevelFilter::Error,
            (_, true) => LevelFilter::Debug,
            _ => LevelFilter::Info,
        }
    }

    pub(crate) fn context(&self) -> Context {
        let mut context = Context::new();
        if let Some(assignment) = Assignment::of_this_process() {
            context = context.with_threads(assignment.threads()).with_memory(TASK_MEMORY);
        }
        if let Some(threads) = self.threads {
            context = context.with_threads(threads.get().into());
        }
        if let Some(memory) = self.memory {
            context = context.with_memory(memory);
        }
        if let Some(directory) = &self.temp_dir {
            context = context.with_temp_dir(directory);
        }
        context
    }

    pub(crate) fn locator(&self) -> Locator {
        let mut locator = Locator::new();
        if let Some(seconds) = self.hdfs_timeout {
            locator = locator.with_timeout(Duration::from_secs(seconds.get().into()));
        }
        if let Some(requests) = self.hdfs_requests {
            locator = locator.with_request_limit(requests.get().into());
        }
        locator
    }
}

fn parse_label(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Metrics::new().add_label(name, value).map_err(|error| error.to_string())?;
    Ok((name.into(), value.into()))
}

/// Parses a size such as `4096`, `512M`, `1.5g` or `2 GiB`. Units are powers of 1024, as in Hadoop.
///
/// ```
/// assert_eq!(howdah_cli::parse_size("1.5 KB"), Ok(1536));
/// assert!(howdah_cli::parse_size("lots").is_err());
/// ```
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
    let power = ["", "k", "m", "g", "t", "p"].iter().position(|known| *known == unit);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => {
            Ok((number * 1024_f64.powi(power as i32)) as u64)
        }
        _ => Err("expected a size such as 4096, 512M or 1.5G".to_owned()),
    }
}
