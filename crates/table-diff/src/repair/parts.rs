//! Writing one directory of operations.

use std::io;
use std::path::{Path, PathBuf};

use hadoop_io::sequence_file::{Writable, Writer};
use hadoop_io::wire::write_delimited;
use howdah_core::{Context, Location, OutputDir};

use super::directory_name;
use super::manifest::{MANIFEST_NAME, Manifest, Part, Subject, VERSION};
use crate::{Error, Result};

/// An operation as the key and value of its record.
pub(crate) type Record = (Vec<u8>, Vec<u8>);

const MOST_PART_SIZE: u64 = 64 << 20;

/// Gathers operations into files of a limited size, each in the order of its keys.
pub(super) struct PartWriter<'a> {
    output: &'a OutputDir,
    subject: Subject,
    part_size: usize,
    records: Vec<Record>,
    size: usize,
    file: Vec<u8>,
    parts: Vec<Part>,
}

impl<'a> PartWriter<'a> {
    pub(super) fn new(output: &'a OutputDir, subject: Subject, context: &Context) -> Result<Self> {
        let part_size = (context.memory() / 16).clamp(16 << 10, MOST_PART_SIZE) as usize;
        if !subject.is_export {
            output.create_dir(directory_name(subject.side))?;
        }
        let (records, file, parts) = Default::default();
        Ok(Self { output, subject, part_size, records, size: 0, file, parts })
    }

    pub(super) fn add(&mut self, record: Record) -> Result<()> {
        self.size += record.0.len() + record.1.len();
        self.records.push(record);
        if self.size >= self.part_size { self.end_part() } else { Ok(()) }
    }

    /// Ends the parts, for another writer to [`adopt`](Self::adopt).
    pub(super) fn into_parts(mut self) -> Result<Vec<Part>> {
        if !self.records.is_empty() {
            self.end_part()?;
        }
        Ok(self.parts)
    }

    /// Takes in a part from the output of another writer with the same subject.
    pub(super) fn adopt(&mut self, output: &Location, part: Part) -> Result<()> {
        let name = self.next_name();
        self.output.adopt_file(self.path_of(&name), &output.join(self.path_of(&part.name)))?;
        self.parts.push(Part { name, ..part });
        Ok(())
    }

    /// Writes the manifest, and gives the number of operations.
    pub(super) fn finish(mut self, complete: bool) -> Result<u64> {
        if self.parts.is_empty() || !self.records.is_empty() {
            self.end_part()?;
        }
        let manifest =
            Manifest { version: VERSION, complete, parts: std::mem::take(&mut self.parts) };
        let json = serde_json::to_string_pretty(&manifest).map_err(io::Error::from);
        self.write_file(
            MANIFEST_NAME,
            (json.map_err(Error::writing(MANIFEST_NAME))? + "\n").as_bytes(),
        )?;
        Ok(manifest.parts.iter().map(|part| part.operations).sum())
    }

    fn end_part(&mut self) -> Result<()> {
        let (name, operations) = (self.next_name(), self.records.len() as u64);
        self.encode().map_err(Error::writing(&name))?;
        self.write_file(&name, &self.file)?;
        let (bytes, crc32) = (self.file.len() as u64, crc32fast::hash(&self.file));
        self.parts.push(Part { name, operations, bytes, crc32 });
        Ok(())
    }

    fn encode(&mut self) -> io::Result<()> {
        self.records.sort_unstable();
        self.file.clear();
        self.size = 0;
        let mut writer = Writer::new(&mut self.file, &self.subject.to_header()?)?;
        let mut serialised = Vec::new();
        for (key, value) in self.records.drain(..) {
            serialised.clear();
            let has_cells = self.subject.cells.is_some();
            if has_cells { Writable::Bytes } else { Writable::Text }.wrap(&key, &mut serialised);
            let key_length = serialised.len();
            if has_cells {
                write_delimited(&mut serialised, &value);
            } else {
                Writable::Text.wrap(&value, &mut serialised);
            }
            writer.append(&serialised[..key_length], &serialised[key_length..])?;
        }
        Ok(())
    }

    fn write_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        Ok(self.output.write_file(self.path_of(name), bytes)?)
    }

    fn next_name(&self) -> String {
        format!("part-{:05}", self.parts.len())
    }

    fn path_of(&self, name: &str) -> PathBuf {
        let directory = if self.subject.is_export { "" } else { directory_name(self.subject.side) };
        Path::new(directory).join(name)
    }
}
