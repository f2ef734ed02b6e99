//! Hadoop's compression codecs.
//!
//! [`Codec::decoder`] streams a file or section, and a [`Decompressor`] unpacks many small blocks.
//! Both take one or more streams back to back, and fail on a stream that is cut short.
//!
//! ```
//! use hadoop_io::codec::{Codec, Decompressor};
//!
//! let codec = Codec::from_class_name("org.apache.hadoop.io.compress.Lz4Codec")?;
//! let mut plain = Vec::new();
//! Decompressor::new(codec).decompress(b"\0\0\0\x02\0\0\0\x03\x20hi", 100, &mut plain)?;
//! assert_eq!(plain, b"hi");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocks;
mod decompressor;
mod deflate;

use std::fmt;
use std::io::{self, BufRead, Read};

use sirocco::Format;

use blocks::{BlockReader, ChunkCodec};
pub use decompressor::Decompressor;
use deflate::DeflateReader;

/// A way in which Hadoop or HBase compresses bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Codec {
    /// `DefaultCodec` and `DeflateCodec`: zlib streams.
    Zlib,
    /// `GzipCodec`: gzip members.
    Gzip,
    /// `BZip2Codec`: bzip2 streams.
    Bzip2,
    /// `SnappyCodec`: raw Snappy in Hadoop's blocks, not Snappy's own frame format.
    Snappy,
    /// `Lz4Codec`: raw LZ4 in Hadoop's blocks, not LZ4's own frame format.
    Lz4,
    /// `ZStandardCodec`: Zstandard frames.
    Zstd,
    /// HBase's `ZstdCodec`: Zstandard frames in Hadoop's blocks.
    ZstdBlocks,
}

/// A codec class that Howdah cannot decode, such as LZO.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the codec {0} is not supported")]
pub struct UnsupportedCodec(pub String);

impl Codec {
    /// The codec of a Java class, as named in an image or a SequenceFile.
    pub fn from_class_name(name: &str) -> Result<Self, UnsupportedCodec> {
        match name.strip_prefix("org.apache.hadoop.io.compress.") {
            Some("DefaultCodec" | "DeflateCodec") => Ok(Self::Zlib),
            Some("GzipCodec") => Ok(Self::Gzip),
            Some("BZip2Codec") => Ok(Self::Bzip2),
            Some("SnappyCodec") => Ok(Self::Snappy),
            Some("Lz4Codec") => Ok(Self::Lz4),
            Some("ZStandardCodec") => Ok(Self::Zstd),
            _ => Err(UnsupportedCodec(name.to_owned())),
        }
    }

    /// The codec whose streams start as `head` does. Only gzip, bzip2 and Zstandard have a magic.
    pub fn from_magic(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// A reader of the plain bytes of `input`.
    pub fn decoder<'a>(
        self,
        input: impl BufRead + Send + 'a,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        let inner: Box<dyn Read + Send> = match self {
            Self::Zlib => Box::new(DeflateReader::new(Format::Zlib, input)),
            Self::Gzip => Box::new(DeflateReader::new(Format::Gzip, input)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(input)?),
            Self::Snappy => Box::new(BlockReader::new(ChunkCodec::Snappy, input)),
            Self::Lz4 => Box::new(BlockReader::new(ChunkCodec::Lz4, input)),
            Self::ZstdBlocks => Box::new(BlockReader::new(ChunkCodec::zstd(), input)),
        };
        Ok(Box::new(Explaining { codec: self, inner }))
    }

    /// Appends `plain` to `packed` as one complete stream.
    pub fn compress(self, plain: &[u8], packed: &mut Vec<u8>) -> io::Result<()> {
        let mut append = |encoder: &mut dyn Read| encoder.read_to_end(packed).map(drop);
        match self {
            Self::Zlib => append(&mut flate2::bufread::ZlibEncoder::new(plain, Default::default())),
            Self::Gzip => append(&mut flate2::bufread::GzEncoder::new(plain, Default::default())),
            Self::Bzip2 => append(&mut bzip2::bufread::BzEncoder::new(plain, Default::default())),
            Self::Zstd => zstd::stream::copy_encode(plain, packed, 0),
            Self::Snappy => ChunkCodec::Snappy.pack(plain, packed),
            Self::Lz4 => ChunkCodec::Lz4.pack(plain, packed),
            Self::ZstdBlocks => ChunkCodec::zstd().pack(plain, packed),
        }
    }

    /// Puts a decoder's complaint in users' terms. Errors of the storage beneath pass unchanged.
    fn explain(self, error: io::Error) -> io::Error {
        if error.get_ref().is_some_and(|inner| inner.is::<howdah_core::Error>()) {
            error
        } else if error.kind() == io::ErrorKind::UnexpectedEof {
            damaged(format!("the {self} data is cut short"))
        } else {
            damaged(format!("the {self} data is damaged: {error}"))
        }
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Zlib => "zlib",
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Snappy => "Snappy",
            Self::Lz4 => "LZ4",
            Self::Zstd | Self::ZstdBlocks => "Zstandard",
        })
    }
}

struct Explaining<R> {
    codec: Codec,
    inner: R,
}

impl<R: Read> Read for Explaining<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map_err(|error| self.codec.explain(error))
    }
}

fn damaged(reason: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}
