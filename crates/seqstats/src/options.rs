use serde::{Deserialize, Serialize};

/// Which fields of a record are read, and how much disorder is ordinary.
///
/// The defaults fit webrequest logs. Fields are top-level keys in JSON and columns in Parquet.
///
/// ```
/// use seqstats::ComputeOptions;
///
/// let options = ComputeOptions::new().with_host_field("device").with_sequence_field("n");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ComputeOptions {
    pub(crate) host: String,
    pub(crate) sequence: String,
    pub(crate) time: OptionalField,
    pub(crate) process: Option<OptionalField>,
    pub(crate) reordering: u32,
    pub(crate) split_size: u64,
    /// Only a check needs them, and they cost one more search of the text.
    #[serde(skip)]
    pub(crate) counts_bad_requests: bool,
}

/// A field that a log can do without.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct OptionalField {
    pub(crate) name: String,
    /// Whether the caller named it, so that its absence from a file is a mistake.
    pub(crate) is_required: bool,
}

impl ComputeOptions {
    /// The default for [`with_reordering`](Self::with_reordering), in seconds.
    pub const DEFAULT_REORDERING: u32 = 60;

    /// Reads `hostname` and `sequence`, and `dt` and `server_pid` where a record has them.
    pub fn new() -> Self {
        let if_present = |name: &str| OptionalField { name: name.into(), is_required: false };
        Self {
            host: "hostname".into(),
            sequence: "sequence".into(),
            time: if_present("dt"),
            process: Some(if_present("server_pid")),
            reordering: Self::DEFAULT_REORDERING,
            split_size: 32 << 20,
            counts_bad_requests: false,
        }
    }

    /// Names the field that says which host numbered the record.
    #[must_use]
    pub fn with_host_field(self, name: impl Into<String>) -> Self {
        Self { host: name.into(), ..self }
    }

    /// Names the field that holds the record's number.
    #[must_use]
    pub fn with_sequence_field(self, name: impl Into<String>) -> Self {
        Self { sequence: name.into(), ..self }
    }

    /// Names the field that holds the record's time. Every file must then have it.
    #[must_use]
    pub fn with_time_field(self, name: impl Into<String>) -> Self {
        Self { time: OptionalField { name: name.into(), is_required: true }, ..self }
    }

    /// Names the field that tells the counters of one host apart. Every file must then have it.
    /// `None` takes each host for one counter, whatever process its records name.
    #[must_use]
    pub fn with_process_field<'a>(self, name: impl Into<Option<&'a str>>) -> Self {
        let field = |name: &str| OptionalField { name: name.into(), is_required: true };
        Self { process: name.into().map(field), ..self }
    }

    /// Says by how many seconds the order of the times ordinarily differs from that of the numbers.
    #[must_use]
    pub fn with_reordering(self, seconds: u32) -> Self {
        Self { reordering: seconds, ..self }
    }

    /// Cuts all files but compressed text into splits of about this many bytes.
    #[must_use]
    pub fn with_split_size(self, bytes: u64) -> Self {
        Self { split_size: bytes, ..self }
    }
}

impl Default for ComputeOptions {
    fn default() -> Self {
        Self::new()
    }
}
