use std::path::Path;

use howdah_core::{InputFile, Result};
use proptest::prelude::*;

use super::*;
use crate::lines::split_ranges;

type Records = Vec<(Vec<u8>, Vec<u8>)>;

fn read(bytes: &[u8], step: u64) -> Result<Records> {
    let file = InputFile::from_bytes("test", bytes.to_vec());
    let mut records = Vec::new();
    for range in split_ranges(file.size(), step) {
        let mut reader = Reader::open_range(&file, range)?;
        while let Some(Record { key, value }) = reader.next_record()? {
            records.push((key.to_vec(), value.to_vec()));
        }
    }
    Ok(records)
}

fn written_by_hadoop(name: &str) -> Vec<u8> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/table-diff");
    std::fs::read(fixtures.join("sequence-files").join(name)).unwrap()
}

#[test]
fn hadoops_files_read_as_hadoop_reads_them_in_ranges_of_any_size() {
    let expected = String::from_utf8(written_by_hadoop("records.tsv")).unwrap();
    let compressed = ["Default", "Gzip", "BZip2", "Snappy", "Lz4"]
        .into_iter()
        .flat_map(|codec| ["record", "block"].map(|kind| format!("{kind}-{codec}.seq")));
    for name in compressed.chain(["none.seq".to_owned()]) {
        for step in [u64::MAX, 1000, 37] {
            let text = |bytes| str::from_utf8(Writable::Text.content(bytes).unwrap()).unwrap();
            let records = read(&written_by_hadoop(&name), step).unwrap();
            let lines = records.iter().map(|(key, value)| [text(key), "\t", text(value), "\n"]);
            assert_eq!(lines.flatten().collect::<String>(), expected, "{name}, by {step}");
        }
    }
}

#[test]
fn the_header_is_kept() {
    let file = InputFile::from_bytes("test", written_by_hadoop("block-Lz4.seq"));
    let header = Reader::open(&file).unwrap().header().clone();
    assert_eq!(header.compression, Compression::Block(crate::codec::Codec::Lz4));
    assert_eq!(Writable::from_class_name(&header.value_class), Some(Writable::Text));
    assert_eq!(header.metadata["origin"], "fixture");
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let whole = written_by_hadoop("none.seq");
    let message = |bytes| read(bytes, u64::MAX).unwrap_err().to_string();
    assert_eq!(message(b""), "test: not a SequenceFile");
    assert_eq!(message(b"SEQ\x04"), "test: SequenceFile version 4 is not supported");
    assert_eq!(message(b"SEQ\x06\0\0\x01\0\x03Lzo"), "test: the codec Lzo is not supported");
    assert!(message(&whole[..whole.len() - 30]).contains("cut short"));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn what_is_written_is_read(lengths in prop::collection::vec((0..9_usize, 0..60_000_usize), 0..9)) {
        let records: Records = lengths.iter().map(|&(key, value)| (vec![1; key], vec![255; value])).collect();
        let mut writer = Writer::new(Vec::new(), &Header::new("K", "V")).unwrap();
        records.iter().for_each(|(key, value)| writer.append(key, value).unwrap());
        prop_assert_eq!(read(&writer.into_inner(), 70_000).unwrap(), records);
    }

    #[test]
    fn a_cut_file_gives_an_error_or_a_prefix(cut: prop::sample::Index) {
        for name in ["none.seq", "record-Snappy.seq", "block-Default.seq"] {
            let whole = written_by_hadoop(name);
            if let Ok(records) = read(&whole[..cut.index(whole.len())], 500) {
                prop_assert!(read(&whole, u64::MAX).unwrap().starts_with(&records));
            }
        }
    }
}
