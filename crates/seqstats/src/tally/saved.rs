//! A tally as bytes.
//!
//! The layout is [`MAGIC`], a version byte, the [`Header`] as JSON behind its length, then for each
//! counter its pages, each behind a 1, and a 0. A CRC-32 of all before it comes last.

use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Write};

use flate2::{CrcReader, CrcWriter};
use howdah_core::{Context, Error as CoreError};
use serde::{Deserialize, Serialize};

use super::page::{Page, read_sized, write_sized};
use super::{Sources, Tally};
use crate::{ComputeOptions, Result};

const MAGIC: [u8; 8] = *b"SEQTALLY";
const VERSION: u8 = 1;
const NAME: &str = "the saved tally";

#[derive(Serialize, Deserialize)]
struct Header {
    options: ComputeOptions,
    sources: Sources,
    counters: Vec<SavedCounter>,
}

#[derive(Serialize, Deserialize)]
struct SavedCounter {
    host: Option<Box<[u8]>>,
    process: Option<Box<[u8]>>,
    records: u64,
    null_sequences: u64,
}

impl Tally {
    /// Writes the tally, with its options, in a versioned format for [`read_from`](Self::read_from).
    ///
    /// # Errors
    ///
    /// If `output` fails, or spilled records cannot be read back.
    pub fn write_to(&self, output: impl Write) -> Result<()> {
        let failed = |cause| CoreError::io("write", NAME, cause);
        let mut output = CrcWriter::new(BufWriter::new(output));
        self.write_header(&mut output).map_err(failed)?;
        for log in &self.logs {
            log.for_each_page(|page| {
                Ok(output
                    .write_all(&[1])
                    .and_then(|()| page.write_to(&mut output))
                    .map_err(failed)?)
            })?;
            output.write_all(&[0]).map_err(failed)?;
        }
        let checksum = output.crc().sum().to_le_bytes();
        Ok(output.write_all(&checksum).and_then(|()| output.flush()).map_err(failed)?)
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    ///
    /// If `input` fails, is cut short or damaged, or has a later version.
    pub fn read_from(input: impl Read, context: &Context) -> Result<Self> {
        let mut input = CrcReader::new(BufReader::new(input));
        let header = read_header(&mut input).map_err(read_error)?;
        let mut tally = Self { sources: header.sources, ..Self::new(&header.options, context) };
        for saved in header.counters {
            let counter = tally.counter(saved.host.as_deref(), saved.process.as_deref())?;
            let log = &mut tally.logs[counter];
            log.records = log.records.saturating_add(saved.records);
            log.null_sequences = log.null_sequences.saturating_add(saved.null_sequences);
            let mut numbered = 0;
            while read_array(&mut input).map_err(read_error)? != [0] {
                let mut page = Page::default();
                page.read_from(&mut input).map_err(read_error)?;
                page.for_each(|_, _| numbered += 1);
                tally.held += page.footprint();
                tally.logs[counter].add_closed(page);
                tally.keep_within_budget()?;
            }
            if saved.records.checked_sub(saved.null_sequences) != Some(numbered) {
                return Err(
                    CoreError::bad_input(NAME, "its counts do not match its records").into()
                );
            }
        }
        let checksum = input.crc().sum().to_le_bytes();
        if read_array(&mut input).map_err(read_error)? != checksum {
            return Err(CoreError::bad_input(NAME, "its checksum does not match").into());
        }
        Ok(tally)
    }

    fn write_header(&self, output: &mut impl Write) -> io::Result<()> {
        let counters = self.logs.iter().map(|log| SavedCounter {
            host: log.host.clone(),
            process: log.process.clone(),
            records: log.records,
            null_sequences: log.null_sequences,
        });
        let (options, sources) = (self.options.clone(), self.sources.clone());
        let header = Header { options, sources, counters: counters.collect() };
        output.write_all(&MAGIC)?;
        output.write_all(&[VERSION])?;
        write_sized(&serde_json::to_vec(&header)?, output)
    }
}

fn read_header(input: &mut impl Read) -> io::Result<Header> {
    let refuse = |reason: String| Err(CoreError::bad_input(NAME, reason).into());
    match (read_array(input)?, read_array(input)?) {
        (MAGIC, [VERSION]) => {}
        (MAGIC, [version]) => return refuse(format!("version {version} is not supported")),
        _ => return refuse("it does not start as one does".into()),
    }
    let mut json = Vec::new();
    read_sized(input, &mut json)?;
    Ok(serde_json::from_slice(&json)?)
}

fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn read_error(cause: io::Error) -> CoreError {
    match cause.kind() {
        ErrorKind::UnexpectedEof => CoreError::bad_input(NAME, "it is cut short"),
        _ => CoreError::io("read", NAME, cause),
    }
}
