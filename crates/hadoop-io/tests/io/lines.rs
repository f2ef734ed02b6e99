use hadoop_io::codec::Codec;
use hadoop_io::lines::{LineChunks, split_ranges};
use howdah_core::InputFile;
use proptest::prelude::*;

/// Reads `text` in ranges of `step` bytes, checking that each chunk is whole lines of its range.
fn read_in_ranges(text: &[u8], step: u64) -> Vec<u8> {
    let file = InputFile::from_bytes("text", text.to_vec());
    let (mut buffer, mut joined) = (Vec::new(), Vec::new());
    for range in split_ranges(file.size(), step) {
        let mut chunks = LineChunks::of_range(&file, range.clone(), &mut buffer).unwrap();
        while let Some(chunk) = chunks.next_chunk().unwrap() {
            let rest = &text[chunk.offset as usize..];
            assert!(rest.starts_with(chunk.bytes));
            assert!(chunk.bytes.ends_with(b"\n") || chunk.bytes.len() == rest.len());
            assert!(chunk.offset >= range.start);
            joined.extend_from_slice(chunk.bytes);
        }
    }
    joined
}

#[test]
fn a_byte_order_mark_is_left_out_once() {
    for step in [1, 2, 100] {
        let text = read_in_ranges("\u{feff}a\r\n\u{feff}b".as_bytes(), step);
        assert_eq!(text, "a\r\n\u{feff}b".as_bytes());
    }
}

#[test]
fn lines_longer_than_the_buffer_and_the_ranges_stay_whole() {
    let lines = [700_000, 0, 262_143, 5, 300_000].map(|length| vec![b'x'; length]);
    let text = lines.join(&b'\n');
    for step in [100_000, 262_144, 700_001, u64::from(u32::MAX)] {
        assert!(read_in_ranges(&text, step) == text, "ranges of {step}");
    }
}

#[test]
fn reading_ahead_gives_the_same_lines_and_the_same_error() {
    let text: String = (0..400_000).map(|number| format!("line {number}\n")).collect();
    let mut packed = Vec::new();
    Codec::Gzip.compress(text.as_bytes(), &mut packed).unwrap();
    let read = |packed: &[u8], most_chunks: usize| {
        let (file, mut buffer) = (InputFile::from_bytes("text", packed.to_vec()), Vec::new());
        let mut chunks =
            LineChunks::of_file(&file, Some(Codec::Gzip), &mut buffer)?.with_read_ahead();
        let mut joined = Vec::new();
        for _ in 0..most_chunks {
            joined.extend_from_slice(chunks.next_chunk()?.map_or(&[], |chunk| chunk.bytes));
        }
        Ok::<_, howdah_core::Error>(joined)
    };
    assert!(read(&packed, 100).unwrap() == text.as_bytes());
    assert!(text.as_bytes().starts_with(&read(&packed, 1).unwrap()));
    let error = read(&packed[..packed.len() - 1], 100).unwrap_err();
    assert!(error.to_string().ends_with("the gzip data is cut short"), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(100))]

    #[test]
    fn every_line_is_read_once(text in "[ab\n]{0,60}", step in 1..20_u64) {
        prop_assert_eq!(read_in_ranges(text.as_bytes(), step), text.as_bytes());
    }
}
