//! From a split of a file to the records in a tally.

mod bad_requests;
#[cfg(feature = "arrow")]
mod batch;
mod json;
mod lines;
#[cfg(feature = "parquet")]
mod parquet;
mod syntax;
mod time;

use hadoop_io::dataset::FileFormat;
use hadoop_io::lines::LineChunks;
use howdah_core::Context;

#[cfg(feature = "arrow")]
pub(crate) use batch::BatchReader;
use lines::LineReader;

use crate::{ComputeOptions, Result, Split, Tally};

/// The fields that are read, in the order in which log shippers write them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Host,
    Sequence,
    Time,
    Process,
}

impl Field {
    pub(crate) const COUNT: usize = 4;
    pub(crate) const ALL: [Self; Self::COUNT] =
        [Self::Host, Self::Sequence, Self::Time, Self::Process];

    /// `None` for a field that is not wanted.
    pub(crate) fn name(self, options: &ComputeOptions) -> Option<&str> {
        match self {
            Self::Host => Some(&options.host),
            Self::Sequence => Some(&options.sequence),
            Self::Time => Some(&options.time.name),
            Self::Process => options.process.as_ref().map(|field| &*field.name),
        }
    }

    /// Whether every file must have it.
    pub(crate) fn is_required(self, options: &ComputeOptions) -> bool {
        match self {
            Self::Host | Self::Sequence => true,
            Self::Time => options.time.is_required,
            Self::Process => options.process.as_ref().is_some_and(|field| field.is_required),
        }
    }
}

/// One thread's buffers and parsers.
pub(crate) struct SplitReader<'a> {
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    options: &'a ComputeOptions,
    lines: LineReader,
    buffer: Vec<u8>,
    has_spare_thread: bool,
}

impl<'a> SplitReader<'a> {
    pub(crate) fn new(options: &'a ComputeOptions, has_spare_thread: bool) -> Self {
        Self { options, lines: LineReader::new(options), buffer: Vec::new(), has_spare_thread }
    }

    /// The bytes of Parquet pages that a reader of `splits` holds, going by the largest file.
    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
    pub(crate) fn footprint(splits: &[Split], options: &ComputeOptions) -> Result<u64> {
        let files = splits.iter().map(Split::find_file).collect::<Result<Vec<_>>>()?;
        let files = files.into_iter().filter(|file| file.format == FileFormat::Parquet);
        match files.max_by_key(|file| file.size) {
            #[cfg(feature = "parquet")]
            // What is wrong with a file is reported when its turn comes.
            Some(file) => Ok(parquet::page_bytes(file.location.open()?, options).unwrap_or(0)),
            _ => Ok(0),
        }
    }

    pub(crate) fn read(
        &mut self,
        split: &Split,
        tally: &mut Tally,
        context: &Context,
    ) -> Result<()> {
        let found = split.find_file()?;
        let file = found.location.open()?;
        let notes = match found.format {
            FileFormat::Text(codec) => {
                let chunks = match codec {
                    None => LineChunks::of_range(&file, split.range.clone(), &mut self.buffer)?,
                    Some(_) if self.has_spare_thread => {
                        LineChunks::of_file(&file, codec, &mut self.buffer)?.with_read_ahead()
                    }
                    Some(_) => LineChunks::of_file(&file, codec, &mut self.buffer)?,
                };
                self.lines.read_text(file.name(), chunks, tally, context)?
            }
            #[cfg(feature = "parquet")]
            FileFormat::Parquet => parquet::read(file, &split.range, self.options, tally, context)?,
            #[cfg(not(feature = "parquet"))]
            FileFormat::Parquet => {
                let reason = "Parquet is not supported without the `parquet` feature";
                return Err(howdah_core::Error::bad_input(file.name(), reason).into());
            }
            FileFormat::SequenceFile => {
                self.lines.read_sequence_file(&file, split.range.clone(), tally, context)?
            }
        };
        tally.note_split(split.file(), split.range.start, notes)?;
        Ok(context.advance(split.size())?)
    }
}
