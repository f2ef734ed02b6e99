//! The frames of table-diff's links and digests. In an input, each part is a kind and a payload.

use hadoop_io::codec::{Codec, Decompressor};
use hadoop_io::wire::Cursor;

use crate::{Outcome, SEPARATOR, parts};

const IS_COMPRESSED: u8 = 0x80;

/// Gives each part of `input` its length and checksums.
pub fn seal(input: &[u8]) -> Vec<u8> {
    let mut frames = Vec::new();
    for (&kind, payload) in parts(input).filter_map(<[u8]>::split_first) {
        let start = frames.len();
        frames.push(kind);
        frames.extend((payload.len() as u32).to_be_bytes());
        frames.extend(crc32fast::hash(payload).to_be_bytes());
        frames.extend(crc32fast::hash(&frames[start..]).to_be_bytes());
        frames.extend(payload);
    }
    frames
}

/// The input that says what `frames` do, without compression.
pub fn unseal(frames: &[u8]) -> Outcome<Vec<u8>> {
    let (mut frames, mut parts) = (Cursor::new(frames), Vec::new());
    while !frames.is_empty() {
        let (kind, length, _checksums) = (frames.u8()?, frames.u32()?, frames.array::<8>()?);
        let stored = frames.take(length as usize)?;
        let mut payload = stored.to_vec();
        if kind & IS_COMPRESSED != 0 {
            Decompressor::new(Codec::Zstd).decompress(stored, usize::MAX, &mut payload)?;
        }
        parts.push([&[kind & !IS_COMPRESSED], &payload[..]].concat());
    }
    Ok(parts.join(&SEPARATOR[..]))
}
