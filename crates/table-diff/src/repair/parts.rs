//! Writing one directory of operations.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::CrcWriter;
use hadoop_io::sequence_file::{Header, Writable, Writer};
use hadoop_io::wire::write_delimited;
use howdah_core::{Background, Context, Location, NewFile, OutputDir};

use super::directory_name;
use super::manifest::{MANIFEST_NAME, Manifest, Part, Subject, VERSION};
use super::records::Records;
use crate::{Error, Result};

const MOST_PART_SIZE: u64 = 32 << 20;
const WRITE_SIZE: usize = 256 << 10;

/// Gathers operations into files of a limited size, each in the order of its keys.
pub(super) struct PartWriter<'a> {
    output: &'a OutputDir,
    subject: Subject,
    part_size: usize,
    has_threads: bool,
    records: Records,
    /// Writes the last full part while the next one is gathered, and gives its buffers back. It has
    /// ended by the time that a failed job's directory is removed.
    behind: Background<Result<(Part, Records)>>,
    parts: Vec<Part>,
}

/// All that it takes to write one file.
struct FullPart {
    name: String,
    file: NewFile,
    header: Header,
    has_cells: bool,
    records: Records,
}

impl<'a> PartWriter<'a> {
    pub(super) fn new(output: &'a OutputDir, subject: Subject, context: &Context) -> Result<Self> {
        let part_size = (context.memory() / 16).clamp(16 << 10, MOST_PART_SIZE) as usize;
        if !subject.is_export {
            output.create_dir(directory_name(subject.side))?;
        }
        let (records, behind, parts) = Default::default();
        let has_threads = context.threads() > 1;
        Ok(Self { output, subject, part_size, has_threads, records, behind, parts })
    }

    /// Takes all of `records`.
    pub(super) fn append(&mut self, records: &mut Records) -> Result<()> {
        for record in records.iter() {
            self.records.add(record);
            if self.records.size() >= self.part_size {
                self.end_part(self.has_threads)?;
            }
        }
        records.clear();
        Ok(())
    }

    /// Ends the parts, for another writer to [`adopt`](Self::adopt).
    pub(super) fn into_parts(mut self) -> Result<Vec<Part>> {
        self.end_parts()?;
        Ok(self.parts)
    }

    /// Takes in a part from the output of another writer with the same subject.
    pub(super) fn adopt(&mut self, output: &Location, part: Part) -> Result<()> {
        self.catch_up()?;
        let name = self.next_name();
        self.output.adopt_file(self.path_of(&name), &output.join(self.path_of(&part.name)))?;
        self.parts.push(Part { name, ..part });
        Ok(())
    }

    /// Writes the manifest, and gives the number of operations.
    pub(super) fn finish(mut self, complete: bool) -> Result<u64> {
        self.end_parts()?;
        if self.parts.is_empty() {
            self.end_part(false)?;
        }
        let manifest =
            Manifest { version: VERSION, complete, parts: std::mem::take(&mut self.parts) };
        let json = serde_json::to_string_pretty(&manifest).map_err(io::Error::from);
        let json = json.map_err(Error::writing(MANIFEST_NAME))? + "\n";
        self.output.write_file(self.path_of(MANIFEST_NAME), json.as_bytes())?;
        Ok(manifest.parts.iter().map(|part| part.operations).sum())
    }

    fn end_parts(&mut self) -> Result<()> {
        if self.records.len() > 0 { self.end_part(false) } else { self.catch_up().map(drop) }
    }

    fn end_part(&mut self, in_background: bool) -> Result<()> {
        let spare = self.catch_up()?;
        let name = self.next_name();
        let failed = Error::writing(name.clone());
        let full = FullPart {
            file: self.output.create_file(self.path_of(&name))?,
            header: self.subject.to_header().map_err(io::Error::from).map_err(&failed)?,
            has_cells: self.subject.cells.is_some(),
            records: std::mem::replace(&mut self.records, spare),
            name,
        };
        if in_background {
            self.behind = Background::start(|| full.write()).map_err(failed)?;
        } else {
            let (part, records) = full.write()?;
            self.parts.push(part);
            self.records = records;
        }
        Ok(())
    }

    /// Waits for the part that is being written, and gives empty buffers.
    fn catch_up(&mut self) -> Result<Records> {
        let Some(written) = self.behind.finish() else { return Ok(Records::default()) };
        let (part, records) = written?;
        self.parts.push(part);
        Ok(records)
    }

    fn next_name(&self) -> String {
        format!("part-{:05}", self.parts.len())
    }

    fn path_of(&self, name: &str) -> PathBuf {
        let directory = if self.subject.is_export { "" } else { directory_name(self.subject.side) };
        Path::new(directory).join(name)
    }
}

impl FullPart {
    fn write(self) -> Result<(Part, Records)> {
        let Self { name, file, header, has_cells, mut records } = self;
        let file = encode(&records, &header, has_cells, CrcWriter::new(file));
        let file = file.map_err(Error::writing(&name))?;
        // A part ends within one record of its limit, so its size fits 32 bits.
        let (bytes, crc32) = (file.crc().amount().into(), file.crc().sum());
        file.into_inner().close()?;
        let operations = records.len() as u64;
        records.clear();
        Ok((Part { name, operations, bytes, crc32 }, records))
    }
}

fn encode<W: Write>(records: &Records, header: &Header, has_cells: bool, file: W) -> io::Result<W> {
    let mut writer = Writer::new(BufWriter::with_capacity(WRITE_SIZE, file), header)?;
    let mut serialised = Vec::new();
    for [key, value] in records.sorted() {
        serialised.clear();
        if has_cells { Writable::Bytes } else { Writable::Text }.wrap(key, &mut serialised);
        let key_length = serialised.len();
        if has_cells {
            write_delimited(&mut serialised, value);
        } else {
            Writable::Text.wrap(value, &mut serialised);
        }
        writer.append(&serialised[..key_length], &serialised[key_length..])?;
    }
    writer.into_inner().into_inner().map_err(io::IntoInnerError::into_error)
}
