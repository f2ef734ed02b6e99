//! Digests: a table's keys and row hashes in one file, to carry where there is no link.
//!
//! After [`MAGIC`] and a version byte come [frames](crate::frame): the [`Header`], the rows, and
//! the [`Trailer`]. A row is its canonical key after a varint length, a byte that says whether it
//! is vacant, and the XXH3-128 of its compared fields.

mod hashed;

use std::io::Write;
use std::ops::Range;

use hadoop_io::wire::{Cursor, write_delimited};
pub(crate) use hashed::{Mismatch, compare_with_digest};
use howdah_core::{Context, Existing, InputFile, Location, OutputFile};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::hashed::{Hashed, ROW_BYTES};
use crate::compare::Job;
use crate::frame::{Frame, HEADER, USUAL_PAYLOAD};
use crate::hashing::{Hasher, Scope};
use crate::{Batch, CompareOptions, Error, FieldPath, MemoryTable, Metadata, Result, Scan, Table};

const MAGIC: &[u8] = b"\0table-diff digest\n";
const VERSION: u8 = 1;

const HEADER_FRAME: u8 = 1;
const ROWS_FRAME: u8 = 2;
const TRAILER_FRAME: u8 = 3;

/// A file that [`write_digest`] wrote, as one side of [`write_repair`](crate::write_repair).
///
/// ```
/// use table_diff::{CompareOptions, Context, Digest, Location, MemoryTable, RepairOptions};
///
/// let (folder, context) = (tempfile::tempdir()?, Context::new());
/// let at = |name| Location::local(folder.path()).join(name);
/// let far = MemoryTable::from_json("far", [r#"{"_id": 1, "n": 1}"#])?;
/// table_diff::write_digest(&far, &at("far.digest"), &CompareOptions::new(), &context)?;
///
/// let near = MemoryTable::from_json("near", [r#"{"_id": 1, "n": 2}"#])?;
/// let digest = Digest::open(&at("far.digest"))?;
/// let found = table_diff::write_repair(&near, &digest, &at("out"), &RepairOptions::new(), &context)?;
/// assert_eq!(found.comparison.changed, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Digest {
    file: InputFile,
    header: Header,
    trailer: Trailer,
    /// Where the frames of rows are.
    frames: Vec<Range<u64>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Header {
    table: String,
    scope: Scope,
    metadata: Option<Metadata>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Trailer {
    frames: usize,
    /// The listed fields that some row had.
    seen: Vec<FieldPath>,
}

/// The payload of a frame of rows, until it is read.
struct Rows(Vec<u8>);

/// Writes the keys and row hashes of `table` to a new file, and gives the number of rows.
///
/// It can be compared only by the key and columns of `options`.
///
/// # Errors
///
/// Those of [`compare`](crate::compare()), or if `target` exists or cannot be written.
pub fn write_digest(
    table: &dyn Table,
    target: &Location,
    options: &CompareOptions,
    context: &Context,
) -> Result<u64> {
    let (mut output, failed) =
        (OutputFile::create(target, Existing::Refuse)?, Error::writing(target));
    let metadata = table.metadata()?;
    let (scope, _) = options.scope([metadata.as_ref(); 2], context)?;
    let header = Header { table: table.name(), scope, metadata };
    let mut write = |bytes: &[u8]| output.write_all(bytes).map_err(&failed);
    write(&[MAGIC, &[VERSION], &Frame::of_json(HEADER_FRAME, &header)?.0].concat())?;

    // A comparison with nothing finds repeated keys, and gives the rows in a fixed order.
    let hasher = Hasher::new(&header.scope, table);
    let (hashed, nothing) = (Hashed::new(table, &hasher), MemoryTable::new("", []));
    let by_key = CompareOptions::new().with_key(header.scope.key.clone());
    let (mut payload, mut frames) = (Vec::new(), 0);
    let mut flush = |payload: &mut Vec<u8>| {
        frames += 1;
        write(&Frame::new(ROWS_FRAME, &std::mem::take(payload)).0)
    };
    let summary = Job::plan([&hashed, &nothing], &by_key, context)?.work(
        |found| {
            let mut row = Vec::new();
            write_delimited(&mut row, found.key_values);
            row.extend(found.rows[0].into_iter().flat_map(|(stored, _)| hashed::content(stored)));
            row
        },
        |row| {
            payload.extend(row);
            if payload.len() >= USUAL_PAYLOAD { flush(&mut payload) } else { Ok(()) }
        },
    )?;
    flush(&mut payload)?;
    write(&Frame::of_json(TRAILER_FRAME, &Trailer { frames, seen: hasher.seen() })?.0)?;
    output.commit()?;
    Ok(summary.only_in_src)
}

impl Digest {
    /// Whether `location` is a file that starts as a digest does.
    ///
    /// # Errors
    ///
    /// If it is absent or cannot be read.
    pub fn is_at(location: &Location) -> Result<bool> {
        let status = location.status()?;
        Ok(!status.is_dir()
            && status.size > MAGIC.len() as u64
            && location.open()?.read_range(0..MAGIC.len() as u64)? == MAGIC)
    }

    /// Checks that the file is whole. Each frame's CRC32 is checked when it is read.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is no digest, is cut short or has a later version.
    pub fn open(location: &Location) -> Result<Self> {
        let refuse = |reason: &str| Error::bad_input(location, reason);
        if !Self::is_at(location)? {
            return Err(refuse("not a digest"));
        }
        let (file, mut start) = (location.open()?, MAGIC.len() as u64 + 1);
        let version = file.read_range(start - 1..start)?[0];
        if version != VERSION {
            return Err(refuse(&format!("digests of version {version} are not supported")));
        }
        let mut frames = Vec::new();
        while start < file.size() {
            let header = file.read_range(start..file.size().min(start + HEADER as u64))?;
            let length = Frame::stored_length(&header).map_err(|it| refuse(&it.to_string()))?;
            let end = file.size().min(start + HEADER as u64 + length);
            frames.push(std::mem::replace(&mut start, end)..end);
        }
        let [first, rows @ .., last] = &frames[..] else { return Err(refuse("cut short")) };
        let header = read_json(&file, first, HEADER_FRAME)?;
        let trailer: Trailer = read_json(&file, last, TRAILER_FRAME)?;
        if trailer.frames != rows.len() {
            return Err(refuse("damaged: it has not as many frames as were written"));
        }
        Ok(Self { file, header, trailer, frames: rows.to_vec() })
    }

    /// The name of the table that it was made from.
    pub fn table(&self) -> &str {
        &self.header.table
    }

    fn scan(&self, frame: &Range<u64>) -> Result<Box<dyn Scan>> {
        Ok(Box::new(Rows(read_payload(&self.file, frame, ROWS_FRAME)?)))
    }
}

fn read_payload(file: &InputFile, at: &Range<u64>, kind: u8) -> Result<Vec<u8>> {
    let damaged = |cause| Error::bad_input(file.name(), cause);
    match Frame::read(&file.read_range(at.clone())?[..]).map_err(damaged)? {
        Some(frame) if frame.kind() == kind => frame.payload().map_err(damaged),
        _ => Err(Error::bad_input(file.name(), "cut short or damaged: a frame is missing")),
    }
}

fn read_json<T: DeserializeOwned>(file: &InputFile, at: &Range<u64>, kind: u8) -> Result<T> {
    let json = read_payload(file, at, kind)?;
    serde_json::from_slice(&json).map_err(|cause| Error::bad_input(file.name(), cause))
}

impl Scan for Rows {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        let payload = std::mem::take(&mut self.0);
        let (mut rows, damaged) = (Cursor::new(&payload), |_| Error::BadRow("damaged".to_owned()));
        while !rows.is_empty() {
            let key = rows.delimited().map_err(damaged)?;
            hashed::push(batch, key, &rows.array::<ROW_BYTES>().map_err(damaged)?);
        }
        Ok(())
    }
}
