//! SequenceFiles, whole and in two ranges.

#![no_main]

use hadoop_io::sequence_file::{Reader, Writable};
use howdah_fuzz::{Outcome, file, read_fixtures};

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    read_fixtures("table-diff/sequence-files", ".seq")
}

fn read(input: &[u8]) -> Outcome {
    let (file, middle) = (file(input), input.len() as u64 / 2);
    let count = |range| {
        let (mut reader, mut count) = (Reader::open_range(&file, range)?, 0);
        while let Some(record) = reader.next_record()? {
            let contents = [Writable::Text, Writable::Bytes].map(|it| it.content(record.value));
            std::hint::black_box(contents);
            count += 1;
        }
        Outcome::Ok(count)
    };
    [0..u64::MAX, 0..middle, middle..u64::MAX]
        .map(count)
        .into_iter()
        .try_for_each(|it| it.map(drop))
}

howdah_fuzz::target!(seeds, read);
