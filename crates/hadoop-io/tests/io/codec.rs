use std::io::{self, BufReader, Read};

use hadoop_io::codec::{Codec, Decompressor};
use proptest::prelude::*;

const CODECS: [Codec; 7] = {
    use Codec::*;
    [Zlib, Gzip, Bzip2, Snappy, Lz4, Zstd, ZstdBlocks]
};

fn compress(codec: Codec, plain: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    codec.compress(plain, &mut packed).unwrap();
    packed
}

fn both_ways(decompressor: &mut Decompressor, packed: &[u8]) -> [io::Result<Vec<u8>>; 2] {
    let (mut streamed, mut unpacked) = (Vec::new(), b"left from before".to_vec());
    let mut decoder = decompressor.codec().decoder(BufReader::with_capacity(7, packed)).unwrap();
    [
        decoder.read_to_end(&mut streamed).map(|_| streamed),
        decompressor.decompress(packed, 1 << 20, &mut unpacked).map(|()| unpacked),
    ]
}

#[test]
fn a_cut_anywhere_is_an_error() {
    let plain: Vec<u8> = (0..1500_u32).map(|number| (number % 23) as u8).collect();
    for codec in CODECS {
        let (packed, mut decompressor) = (compress(codec, &plain), Decompressor::new(codec));
        for length in 1..packed.len() {
            for result in both_ways(&mut decompressor, &packed[..length]) {
                let message = result.expect_err(&format!("{codec} cut at {length}")).to_string();
                assert!(message.starts_with(&format!("the {codec} data is ")), "{message}");
            }
        }
        assert_eq!(both_ways(&mut decompressor, &packed).map(Result::unwrap), [&plain[..]; 2]);
    }
}

#[test]
fn a_block_can_have_many_chunks_but_not_too_few() {
    let packed = b"\0\0\0\x03\0\0\0\x03\x20ab\0\0\0\x02\x10c\0\0\0\0";
    let mut decompressor = Decompressor::new(Codec::Lz4);
    assert_eq!(both_ways(&mut decompressor, packed).map(Result::unwrap), [b"abc"; 2]);
    assert!(both_ways(&mut decompressor, &packed[..11]).iter().all(Result::is_err));
}

#[test]
fn deflate_streams_may_end_anywhere_around_the_edge_of_a_buffer() {
    let plain: Vec<u8> = (0..600_000_u64).map(|number| (number * number % 251) as u8).collect();
    for codec in [Codec::Zlib, Codec::Gzip] {
        for first in [262_143, 262_144, 262_145, 491_520] {
            let parts = [&plain[..first], &[], &plain[first..]];
            let packed = parts.map(|part| compress(codec, part)).concat();
            let results = both_ways(&mut Decompressor::new(codec), &packed);
            assert!(results.map(Result::unwrap) == [&plain[..]; 2], "{codec} after {first}");
        }
    }
}

#[test]
fn no_altered_bit_of_a_deflate_stream_changes_its_content_unnoticed() {
    let plain: Vec<u8> = (0..1500_u32).map(|number| (number * number % 23) as u8).collect();
    for codec in [Codec::Zlib, Codec::Gzip] {
        let (packed, mut decompressor) = (compress(codec, &plain), Decompressor::new(codec));
        for bit in 0..packed.len() * 8 {
            let mut altered = packed.clone();
            altered[bit / 8] ^= 1 << (bit % 8);
            let mut accepted = both_ways(&mut decompressor, &altered).into_iter().flatten();
            assert!(accepted.all(|content| content == plain), "{codec}, bit {bit}");
        }
    }
}

#[test]
fn the_limit_is_exact() {
    for codec in CODECS {
        let (packed, mut decompressor) = (compress(codec, &[7; 5000]), Decompressor::new(codec));
        assert!(decompressor.decompress(&packed, 5000, &mut Vec::new()).is_ok(), "{codec}");
        let error = decompressor.decompress(&packed, 4999, &mut Vec::new()).unwrap_err();
        assert!(error.to_string().ends_with("unpacks to more than 4999 bytes"), "{error}");
    }
}

#[test]
fn lzo_is_refused_by_name() {
    let error = Codec::from_class_name("com.hadoop.compression.lzo.LzoCodec").unwrap_err();
    assert_eq!(error.to_string(), "the codec com.hadoop.compression.lzo.LzoCodec is not supported");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn streams_back_to_back_read_as_one(
        mut parts in prop::collection::vec(prop::collection::vec(0..4_u8, 0..3000), 1..4),
        empty_at in 0..2_usize,
    ) {
        parts.insert(empty_at, Vec::new());
        for codec in CODECS {
            let packed: Vec<u8> = parts.iter().flat_map(|part| compress(codec, part)).collect();
            for result in both_ways(&mut Decompressor::new(codec), &packed) {
                prop_assert_eq!(result.unwrap(), parts.concat(), "{}", codec);
            }
        }
    }
}
