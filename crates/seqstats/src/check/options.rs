use hadoop_io::lines::LineChunks;
use howdah_core::{Error as CoreError, Location};

use crate::{ComputeOptions, Result};

/// How much loss is tolerated, and which hosts are expected.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckOptions {
    pub(super) compute: ComputeOptions,
    pub(super) threshold: f64,
    host_threshold: Option<f64>,
    pub(super) bad_threshold: f64,
    pub(super) lookback: u32,
    pub(super) hosts: Option<Vec<String>>,
    pub(super) needs_flag: bool,
}

impl CheckOptions {
    /// The default for [`with_threshold`](Self::with_threshold), in percent.
    pub const DEFAULT_THRESHOLD: f64 = 1.0;

    /// The default for [`with_bad_threshold`](Self::with_bad_threshold), in percent: the lowest at
    /// which the load job has refused an hour.
    pub const DEFAULT_BAD_THRESHOLD: f64 = 1.0;

    /// The default for [`with_lookback`](Self::with_lookback), in hours.
    pub const DEFAULT_LOOKBACK: u32 = 3;

    /// The runbook's rules, for webrequest logs.
    pub fn new() -> Self {
        Self {
            compute: ComputeOptions::new(),
            threshold: Self::DEFAULT_THRESHOLD,
            host_threshold: None,
            bad_threshold: Self::DEFAULT_BAD_THRESHOLD,
            lookback: Self::DEFAULT_LOOKBACK,
            hosts: None,
            needs_flag: true,
        }
    }

    /// Says how the raw records are read.
    #[must_use]
    pub fn with_compute_options(self, compute: ComputeOptions) -> Self {
        Self { compute, ..self }
    }

    /// Tolerates up to this percentage, for the hour and for each host.
    #[must_use]
    pub fn with_threshold(self, percent: f64) -> Self {
        Self { threshold: percent, ..self }
    }

    /// Tolerates another percentage for each host than for the hour.
    #[must_use]
    pub fn with_host_threshold(self, percent: impl Into<Option<f64>>) -> Self {
        Self { host_threshold: percent.into(), ..self }
    }

    /// Tolerates up to this percentage of bad records in an hour.
    #[must_use]
    pub fn with_bad_threshold(self, percent: f64) -> Self {
        Self { bad_threshold: percent, ..self }
    }

    /// Expects the hosts that had records in so many earlier hours.
    #[must_use]
    pub fn with_lookback(self, hours: u32) -> Self {
        Self { lookback: hours, ..self }
    }

    /// Expects these hosts, in any letter case, and not those of earlier hours.
    #[must_use]
    pub fn with_hosts(self, hosts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { hosts: Some(hosts.into_iter().map(Into::into).collect()), ..self }
    }

    /// Says whether the importer flags each hour that it has finished, as is taken by default.
    /// If not, every hour counts as fully imported.
    #[must_use]
    pub fn with_import_flag(self, needs_flag: bool) -> Self {
        Self { needs_flag, ..self }
    }

    pub(super) fn host_threshold(&self) -> f64 {
        self.host_threshold.unwrap_or(self.threshold)
    }
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// Reads a list of hosts, which are set apart by lines, spaces or commas. A `#` starts a comment.
///
/// # Errors
///
/// If it cannot be read, is not UTF-8 or names no host.
pub fn read_hosts(list: &Location) -> Result<Vec<String>> {
    let refuse = |reason| CoreError::bad_input(list, reason);
    let (file, mut buffer, mut hosts) = (list.open()?, Vec::new(), Vec::new());
    let mut chunks = LineChunks::of_file(&file, None, &mut buffer)?;
    while let Some(chunk) = chunks.next_chunk()? {
        let text = str::from_utf8(chunk.bytes).ok().filter(|text| !text.contains('\0'));
        for line in text.ok_or_else(|| refuse("not UTF-8 text"))?.split(['\n', '\r']) {
            let names = line.split_once('#').map_or(line, |(names, _)| names);
            let names =
                names.split(|letter: char| letter.is_whitespace() || ",\"".contains(letter));
            hosts.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
        }
    }
    if hosts.is_empty() { Err(refuse("it names no host").into()) } else { Ok(hosts) }
}
