use std::io::{self, ErrorKind, Read};

use sirocco::Format;
use sirocco::inflate::Decoder;

use super::blocks::{ChunkCodec, Framing};
use super::{Codec, damaged};

/// Unpacks many small inputs of one codec, keeping its tables from one to the next.
pub struct Decompressor {
    codec: Codec,
    state: State,
}

enum State {
    Deflate(Box<Decoder>),
    Blocks(ChunkCodec),
    Zstd(zstd::zstd_safe::DCtx<'static>),
    Bzip2,
}

impl Decompressor {
    /// A decompressor for `codec`.
    pub fn new(codec: Codec) -> Self {
        let state = match codec {
            Codec::Zlib => State::Deflate(Box::new(Decoder::new(Format::Zlib))),
            Codec::Gzip => State::Deflate(Box::new(Decoder::new(Format::Gzip))),
            Codec::Bzip2 => State::Bzip2,
            Codec::Snappy => State::Blocks(ChunkCodec::Snappy),
            Codec::Lz4 => State::Blocks(ChunkCodec::Lz4),
            Codec::Zstd => State::Zstd(zstd::zstd_safe::DCtx::create()),
            Codec::ZstdBlocks => State::Blocks(ChunkCodec::zstd()),
        };
        Self { codec, state }
    }

    /// The codec that it unpacks.
    pub fn codec(&self) -> Codec {
        self.codec
    }

    /// Replaces the content of `plain` with all of `packed`, unpacked.
    ///
    /// More than `limit` bytes is an error. `plain` grows with what really comes out, so `limit`
    /// may be generous, and reusing `plain` saves the growing.
    pub fn decompress(
        &mut self,
        packed: &[u8],
        limit: usize,
        plain: &mut Vec<u8>,
    ) -> io::Result<()> {
        let codec = self.codec;
        let length = match &mut self.state {
            State::Deflate(decoder) => inflate(decoder, packed, limit, plain),
            State::Blocks(chunks) => unpack_blocks(chunks, packed, limit, plain),
            State::Zstd(context) => {
                let reset = context.reset(zstd::zstd_safe::ResetDirective::SessionOnly);
                reset.map_err(|code| damaged(zstd::zstd_safe::get_error_name(code)))?;
                read_past(zstd::Decoder::with_context(packed, context), limit, plain)
            }
            State::Bzip2 => read_past(bzip2::bufread::MultiBzDecoder::new(packed), limit, plain),
        };
        let length = length.map_err(|error| codec.explain(error))?;
        if length > limit {
            return Err(damaged(format!("the {codec} data unpacks to more than {limit} bytes")));
        }
        plain.truncate(length);
        Ok(())
    }
}

// Each of these returns the plain length, and stops as soon as that is known to exceed `limit`.

fn read_past(decoder: impl Read, limit: usize, plain: &mut Vec<u8>) -> io::Result<usize> {
    plain.clear();
    decoder.take((limit as u64).saturating_add(1)).read_to_end(plain)
}

fn inflate(
    decoder: &mut Decoder,
    mut packed: &[u8],
    limit: usize,
    plain: &mut Vec<u8>,
) -> io::Result<usize> {
    decoder.reset();
    // Where the output of the current stream starts, and where it ends so far.
    let (mut start, mut length, mut is_between_streams) = (0, 0, true);
    while !(is_between_streams && packed.is_empty()) && length <= limit {
        if length == plain.len() {
            let wanted = (length * 2).max(packed.len() * 4).max(plain.capacity());
            plain.resize(wanted.min(limit.saturating_add(1)), 0);
        }
        if is_between_streams {
            start = length;
        }
        let step = decoder.decompress(packed, &mut plain[start..], true)?;
        (packed, is_between_streams) = (&packed[step.consumed..], step.done);
        length += step.output.len();
    }
    Ok(length)
}

fn unpack_blocks(
    codec: &mut ChunkCodec,
    mut packed: &[u8],
    limit: usize,
    plain: &mut Vec<u8>,
) -> io::Result<usize> {
    let (mut framing, mut length) = (Framing::default(), 0);
    while let Some(packed_length) = framing.next_chunk(&mut packed)? {
        if length + framing.owed > limit {
            return Ok(length + framing.owed);
        }
        let chunk = packed.split_off(..packed_length).ok_or(ErrorKind::UnexpectedEof)?;
        let unpacked = codec.unpack(chunk, framing.owed, plain, length)?;
        framing.owed -= unpacked;
        length += unpacked;
    }
    Ok(length)
}
