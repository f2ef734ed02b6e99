use std::ops::Range;

use howdah_core::{Context, InputFile, SpillFile};

use super::{Chunk, Image};
use crate::Result;

/// Where the chunks of a first pass can be read again, in any order.
#[derive(Debug)]
pub(crate) enum Shelf {
    /// A plain image has them in place.
    Image(InputFile),
    /// A codec's stream can only be read from its start, so what came out of it is put aside.
    Spill(SpillFile),
}

impl Shelf {
    /// A shelf for reading whole chunks.
    pub(crate) fn new(image: &Image, context: &Context) -> Result<Self> {
        Ok(match image.contents.codec {
            Some(_) => Self::Spill(SpillFile::create(context)?),
            None => Self::Image(image.file.clone()),
        })
    }

    /// A shelf for reading single records, for each of which HDFS would need a request.
    pub(crate) fn nearby(image: &Image, context: &Context) -> Result<Self> {
        if image.file.has_costly_requests() {
            Ok(Self::Spill(SpillFile::create(context)?))
        } else {
            Self::new(image, context)
        }
    }

    pub(crate) fn keep(&self, chunk: &Chunk) -> Result<Range<u64>> {
        Ok(match self {
            Self::Image(_) => chunk.offset..chunk.offset + chunk.bytes().len() as u64,
            Self::Spill(spill) => spill.append(chunk.bytes())?,
        })
    }

    /// Replaces the content of `buffer` with kept bytes.
    pub(crate) fn read(&self, range: Range<u64>, buffer: &mut Vec<u8>) -> Result<()> {
        buffer.resize((range.end - range.start) as usize, 0);
        Ok(match self {
            Self::Image(file) => file.read_exact_at(range.start, buffer),
            Self::Spill(spill) => spill.read_exact_at(range.start, buffer),
        }?)
    }
}
