//! Parquet files on any storage.
//!
//! ```no_run
//! use hadoop_io::parquet::{ParquetFile, Portion};
//! use howdah_core::Location;
//!
//! let file = ParquetFile::open(Location::local("part-0.parquet").open()?)?;
//! for batch in file.read(Portion::all().with_row_group(0))? {
//!     println!("{} rows", batch?.num_rows());
//! }
//! # Ok::<(), howdah_core::Error>(())
//! ```

mod ahead;

use std::fmt::Display;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;
use bytes::Bytes;
use howdah_core::{Error, InputFile, Result};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use self::ahead::ReadAhead;

/// A Parquet file whose footer has been read. Clones share it, and threads can read at once.
#[derive(Clone, Debug)]
pub struct ParquetFile {
    source: Source,
    metadata: ArrowReaderMetadata,
}

/// An [`InputFile`] as the `parquet` crate reads it.
#[derive(Clone, Debug)]
pub struct Source {
    file: InputFile,
    ahead: Option<Arc<ReadAhead>>,
}

/// What is to be read of a file.
#[derive(Clone, Debug)]
pub struct Portion {
    row_group: Option<usize>,
    columns: ProjectionMask,
    batch_rows: usize,
}

impl Portion {
    /// Every row and column, in batches of 1,024 rows.
    pub fn all() -> Self {
        Self { row_group: None, columns: ProjectionMask::all(), batch_rows: 1024 }
    }

    /// Only this row group.
    #[must_use]
    pub fn with_row_group(self, row_group: usize) -> Self {
        Self { row_group: Some(row_group), ..self }
    }

    /// Only these columns.
    #[must_use]
    pub fn with_columns(self, columns: ProjectionMask) -> Self {
        Self { columns, ..self }
    }

    /// Batches of at most so many rows.
    #[must_use]
    pub fn with_batch_rows(self, batch_rows: usize) -> Self {
        Self { batch_rows, ..self }
    }
}

impl ParquetFile {
    /// Reads the footer.
    pub fn open(file: InputFile) -> Result<Self> {
        Self::open_with(file, ArrowReaderOptions::new())
    }

    /// Reads the footer, with options for how the schema maps to Arrow.
    pub fn open_with(file: InputFile, options: ArrowReaderOptions) -> Result<Self> {
        let source = Source { file, ahead: None };
        let metadata = source.guard(|| ArrowReaderMetadata::load(&source, options))?;
        Ok(Self { source, metadata })
    }

    /// The same file under other options, such as a schema that keeps dictionaries.
    pub fn with_options(&self, options: ArrowReaderOptions) -> Result<Self> {
        let footer = self.metadata.metadata().clone();
        let metadata = self.guard(|| ArrowReaderMetadata::try_new(footer, options))?;
        Ok(Self { source: self.source.clone(), metadata })
    }

    /// The schemas and the row groups.
    pub fn metadata(&self) -> &ArrowReaderMetadata {
        &self.metadata
    }

    /// The file for the `parquet` crate's page readers. Call them inside [`guard`](Self::guard).
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Reads batches.
    pub fn read(
        &self,
        Portion { row_group, columns, batch_rows }: Portion,
    ) -> Result<impl Iterator<Item = Result<RecordBatch>> + Send + 'static> {
        let (mut source, footer) = (self.source.clone(), self.metadata.metadata());
        let groups = row_group.map_or(0..footer.num_row_groups(), |only| only..only + 1);
        let mut reader = Some(self.guard(|| {
            if source.file.has_costly_requests() {
                let chunks =
                    groups.clone().flat_map(|it| footer.row_group(it).columns().iter().enumerate());
                let wanted = chunks.filter(|(leaf, _)| columns.leaf_included(*leaf));
                let ranges = wanted.map(|(_, chunk)| chunk.byte_range());
                let ranges = ranges.map(|(start, length)| start..start + length).collect();
                source.ahead = Some(ReadAhead::new(source.file.clone(), ranges).into());
            }
            ParquetRecordBatchReaderBuilder::new_with_metadata(
                source.clone(),
                self.metadata.clone(),
            )
            .with_row_groups(groups.collect())
            .with_projection(columns)
            .with_batch_size(batch_rows)
            .build()
        })?);
        Ok(std::iter::from_fn(move || {
            let batches = reader.as_mut()?;
            let batch = source.guard(|| batches.next().transpose());
            if batch.is_err() {
                reader = None;
            }
            batch.transpose()
        }))
    }

    /// Runs a call into the `parquet` crate, and names this file in its error. That crate panics
    /// on some damaged files, which becomes an error too.
    pub fn guard<T, E: Display>(&self, decode: impl FnOnce() -> Result<T, E>) -> Result<T> {
        self.source.guard(decode)
    }
}

impl Source {
    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        match &self.ahead {
            Some(ahead) => ahead.read(range),
            None => self.file.read_range(range).map(Bytes::from),
        }
    }

    fn guard<T, E: Display>(&self, decode: impl FnOnce() -> Result<T, E>) -> Result<T> {
        let cause = match catch_unwind(AssertUnwindSafe(decode)) {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "its pages do not match its footer".to_owned(),
        };
        Err(Error::bad_input(
            self.file.name(),
            format!("not a whole, readable Parquet file: {cause}"),
        ))
    }
}

impl Length for Source {
    fn len(&self) -> u64 {
        self.file.size()
    }
}

impl ChunkReader for Source {
    type T = BufReader<ShortReads>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(1024, ShortReads { source: self.clone(), position: start }))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let range = start..start.saturating_add(length as u64);
        let bytes = self.read(range.clone());
        self.ahead.iter().for_each(|ahead| ahead.pass(&range));
        bytes.map_err(|error| ParquetError::External(error.into()))
    }
}

/// Reads page headers. A stream would have HDFS send the rest of the file for each of them.
#[derive(Debug)]
pub struct ShortReads {
    source: Source,
    position: u64,
}

impl Read for ShortReads {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { source, position } = self;
        let end = source.ahead.as_ref().and_then(|ahead| ahead.end_of_chunk(*position));
        let left = end.unwrap_or(source.file.size()).saturating_sub(*position);
        let bytes = source.read(*position..*position + left.min(buffer.len() as u64))?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        *position += bytes.len() as u64;
        Ok(bytes.len())
    }
}
