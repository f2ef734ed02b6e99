//! The framing of Hadoop's codecs. The stream and the block decoder must agree.

#![no_main]

use std::io::Read;

use hadoop_io::codec::Codec::{self, *};
use hadoop_io::codec::Decompressor;
use howdah_fuzz::{Outcome, choose, chosen, fixture};

const CODECS: [Codec; 7] = [Zlib, Gzip, Bzip2, Snappy, Lz4, Zstd, ZstdBlocks];
const LIMIT: usize = 1 << 20;

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let text = std::fs::read(fixture("seqstats/hourly.jsonl"))?;
    let seed = |(position, codec): (usize, &Codec)| {
        let mut packed = Vec::new();
        text.chunks(200).try_for_each(|stream| codec.compress(stream, &mut packed))?;
        Ok(chosen(position, &packed))
    };
    CODECS.iter().enumerate().map(seed).collect()
}

fn read(input: &[u8]) -> Outcome {
    let (&codec, packed) = choose(&CODECS, input)?;
    let (mut streamed, mut whole) = (Vec::new(), Vec::new());
    let streaming = codec.decoder(packed)?.take(LIMIT as u64).read_to_end(&mut streamed);
    Decompressor::new(codec).decompress(packed, LIMIT, &mut whole)?;
    streaming?;
    assert!(streamed == whole, "the decoders of {codec} disagree");
    Ok(())
}

howdah_fuzz::target!(seeds, read);
