//! What a directory of operations says of itself.
//!
//! A SequenceFile has neither a trailer nor a checksum, so a [`Manifest`] beside the files lists
//! them with their CRC32. The [`Subject`] is in each file's header, under that checksum.

use hadoop_io::lines::without_byte_order_mark;
use hadoop_io::sequence_file::{Header, Writable};
use howdah_core::Location;
use serde::{Deserialize, Serialize};

use crate::fields::{Rule, Selection};
use crate::hbase::{CellLayout, record};
use crate::{Error, Key, Result, Side};

/// Hadoop's input formats pass over a name that starts like this.
pub(super) const MANIFEST_NAME: &str = "_manifest.json";
pub(super) const VERSION: u64 = 1;

const MAX_MANIFEST: u64 = 1 << 30;
const VERSION_ENTRY: &str = "table-diff.version";
const SUBJECT_ENTRY: &str = "table-diff.subject";

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Manifest {
    pub(super) version: u64,
    /// False if the comparison stopped at its first difference.
    pub(super) complete: bool,
    /// At least one.
    pub(super) parts: Vec<Part>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Part {
    pub(super) name: String,
    pub(super) operations: u64,
    pub(super) bytes: u64,
    pub(super) crc32: u32,
}

/// The table that operations are for, and how it was compared.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Subject {
    pub(super) side: Side,
    pub(super) table: String,
    pub(super) key: Key,
    pub(super) columns: Vec<Rule>,
    /// Present if the records are HBase's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) cells: Option<CellLayout>,
    /// Whether the operations are puts of all the table's rows, and meant for any table.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_export: bool,
}

pub(crate) fn is_ours(header: &Header) -> bool {
    header.metadata.contains_key(SUBJECT_ENTRY)
}

impl Manifest {
    pub(super) fn read(location: &Location) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let damaged = |cause| Error::bad_input(location, format!("cut short or damaged: {cause}"));
        let text = location.read(MAX_MANIFEST)?;
        let json = without_byte_order_mark(&text);
        match serde_json::from_slice(json).map_err(damaged)? {
            Versioned { version: VERSION } => serde_json::from_slice(json).map_err(damaged),
            Versioned { version } => Err(Error::bad_input(
                location,
                format!("repair files of version {version} are not supported"),
            )),
        }
    }
}

impl Subject {
    pub(super) fn new(side: Side, table: &str, key: &Key, selection: &Selection) -> Self {
        Self {
            side,
            table: table.to_owned(),
            key: key.clone(),
            columns: selection.rules().to_vec(),
            cells: None,
            is_export: false,
        }
    }

    pub(super) fn to_header(&self) -> serde_json::Result<Header> {
        let text = Writable::Text.class_name();
        let header = if self.cells.is_some() { record::header() } else { Header::new(text, text) };
        Ok(header
            .with_metadata(VERSION_ENTRY, VERSION.to_string())
            .with_metadata(SUBJECT_ENTRY, serde_json::to_string(self)?))
    }

    pub(super) fn from_header(header: &Header) -> Option<Self> {
        serde_json::from_str(header.metadata.get(SUBJECT_ENTRY)?).ok()
    }
}
