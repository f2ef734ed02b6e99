use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use hadoop_io::parquet::{ParquetFile, Portion};
use howdah_core::{InputFile, ReadAt};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::file::properties::WriterProperties;

/// Storage that is like HDFS in having streams.
#[derive(Default)]
struct Far {
    content: Vec<u8>,
    requests: AtomicU64,
    bytes: AtomicU64,
}

impl ReadAt for Far {
    fn size(&self) -> u64 {
        self.content.size()
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.requests.fetch_add(1, Relaxed);
        self.bytes.fetch_add(buffer.len() as u64, Relaxed);
        self.content.read_exact_at(offset, buffer)
    }

    fn stream(&self, range: Range<u64>) -> Option<Box<dyn Read + Send>> {
        Some(Box::new(Cursor::new(self.content[range.start as usize..range.end as usize].to_vec())))
    }
}

/// Plain numbers in pages of 1,024.
fn written(columns: i64, rows: i64) -> Vec<u8> {
    let column = |at| Arc::new(Int64Array::from_iter_values(at..at + rows)) as ArrayRef;
    let batch = RecordBatch::try_from_iter((0..columns).map(|at| (format!("c{at}"), column(at))));
    let batch = batch.unwrap();
    let pages = WriterProperties::builder().set_dictionary_enabled(false);
    let pages = pages.set_data_page_row_count_limit(1024).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(pages)).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn far_columns_take_few_requests_and_only_the_wanted_ones_are_read() {
    for (columns, rows, wanted, requests) in [
        (20, 10_000, 0..20, 1),
        (20, 10_000, 5..8, 1),
        (2, 200_000, 0..2, 4),
        (2, 200_000, 1..2, 2),
    ] {
        let far = Arc::new(Far { content: written(columns, rows), ..Far::default() });
        let files = [
            InputFile::new("far", far.clone()),
            InputFile::from_bytes("near", far.content.clone()),
        ];
        let files = files.map(|file| ParquetFile::open(file).unwrap());
        far.requests.store(0, Relaxed);
        far.bytes.store(0, Relaxed);
        let [from_far, from_near] = files.each_ref().map(|file| {
            let columns = ProjectionMask::leaves(file.metadata().parquet_schema(), wanted.clone());
            let batches = file.read(Portion::all().with_columns(columns)).unwrap();
            batches.map(Result::unwrap).collect::<Vec<_>>()
        });
        assert!(from_far == from_near && !from_far.is_empty());
        let chunks = &files[0].metadata().metadata().row_group(0).columns()[wanted];
        let bytes = chunks.iter().map(|chunk| chunk.byte_range().1).sum();
        assert_eq!((far.requests.load(Relaxed), far.bytes.load(Relaxed)), (requests, bytes));
    }
}
