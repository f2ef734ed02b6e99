//! Small tables that differ, for the targets of table-diff.

use std::io::{self, Read, Seek, Write};
use std::sync::LazyLock;

use hadoop_io::sequence_file::{Reader, Writer};
use howdah_core::Location;
use table_diff::{ExportedTable, Link, MemoryTable, RepairOptions, Side, Source, Table};
use tempfile::TempDir;

use crate::{Outcome, context, fixture, write};

/// Pairs of a near and a far table: documents, then HBase's cells.
pub static PAIRS: LazyLock<[[Box<dyn Table>; 2]; 2]> =
    LazyLock::new(|| [[0..100, 2..103].map(documents), ["src", "dst"].map(cells)]);

/// Rows that compress so badly that a link narrows them down before it fetches any.
fn documents(numbers: std::ops::Range<u8>) -> Box<dyn Table> {
    let is_near = numbers.start == 0;
    let rows = numbers.map(|id| {
        let noise: Vec<_> = (0..12).map(|salt| crc32fast::hash(&[id, salt])).collect();
        let price = if is_near && id == 7 { 1.5 } else { 2.0 };
        format!(r#"{{"_id":{id},"a":{{"price":{price},"note":null}},"noise":{noise:?}}}"#)
    });
    Box::new(MemoryTable::from_json("documents", rows).unwrap())
}

fn cells(side: &str) -> Box<dyn Table> {
    let path = tempfile::tempdir().unwrap().keep().join(side);
    write(&path, first_records(&format!("table-diff/hbase/{side}/part-m-00000"), 8).unwrap());
    Box::new(ExportedTable::open(&Location::local(path), &context()).unwrap())
}

/// A SequenceFile with the first `count` records of a fixture.
pub fn first_records(name: &str, count: usize) -> Outcome<Vec<u8>> {
    let mut reader = Reader::open(&Location::local(fixture(name)).open()?)?;
    let mut header = reader.header().clone();
    header.compression = hadoop_io::sequence_file::Compression::None;
    let mut writer = Writer::new(Vec::new(), &header)?;
    for _ in 0..count {
        let record = reader.next_record()?.ok_or("too few records")?;
        writer.append(record.key, record.value)?;
    }
    Ok(writer.into_inner())
}

/// Writes what would make `far` like `near` to `out` in a new directory.
pub fn repair<'a>(near: &'a dyn Table, far: impl Into<Source<'a>>) -> Outcome<TempDir> {
    let (folder, options) = (tempfile::tempdir()?, RepairOptions::new().with_master(Side::Src));
    let outdir = Location::local(folder.path().join("out"));
    table_diff::write_repair(near, far, &outdir, &options, &context())?;
    Ok(folder)
}

/// The questions and the answers that cross a link when a pair is compared.
pub fn conversation([near, far]: &'static [Box<dyn Table>; 2]) -> Outcome<[Vec<u8>; 2]> {
    let ((questions, ask), (answers, answer)) = (io::pipe()?, io::pipe()?);
    let server = std::thread::spawn(|| table_diff::serve(&**far, questions, answer, &context()));
    let copies = [tempfile::tempfile()?, tempfile::tempfile()?];
    let server_side = Copying(answers, copies[1].try_clone()?);
    repair(&**near, &mut Link::new("far", server_side, Copying(ask, copies[0].try_clone()?)))?;
    server.join().unwrap()?;
    Ok(copies.map(|mut copy| {
        let mut bytes = Vec::new();
        copy.rewind().and_then(|()| copy.read_to_end(&mut bytes)).unwrap();
        bytes
    }))
}

/// A stream, and a file that gets all that passes through it.
struct Copying<S>(S, std::fs::File);

impl<S: Read> Read for Copying<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.write_all(&buffer[..length]).map(|()| length)
    }
}

impl<S: Write> Write for Copying<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write_all(bytes).and_then(|()| self.0.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
