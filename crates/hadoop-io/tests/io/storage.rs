//! One contract, kept by local files and by HDFS.

use std::assert_matches;
use std::io::{Read, Write};

use hadoop_io::Locator;
use howdah_core::{Error, Existing, Location, OutputDir, OutputFile};

#[test]
fn local_files_keep_the_contract() {
    let folder = tempfile::tempdir().unwrap();
    contract(&Location::local(folder.path()));
}

#[cfg(feature = "hdfs")]
#[test]
#[ignore = "needs live HDFS: `cargo xtask interop` runs it"]
fn hdfs_keeps_the_contract_even_inside_a_tokio_runtime() {
    let uri = std::env::var("HOWDAH_HDFS_DIR").expect("HOWDAH_HDFS_DIR names a new directory");
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { contract(&Locator::new().locate(uri).unwrap()) });
}

#[test]
fn uris_are_read_as_hadoop_reads_them() {
    let located = |text: &str| Locator::new().locate(text).map(|location| location.to_string());
    assert_eq!(located("file:/a%20b").unwrap(), "/a%20b");
    assert_eq!(located("logs/10:00").unwrap(), "logs/10:00");
    assert!(located("s3a://b/k").unwrap_err().to_string().contains("s3a:// is not supported"));
}

pub(crate) fn contract(root: &Location) {
    reads_what_was_written(&root.join("read"));
    tells_absence_from_failure(&root.join("absence"));
    replaces_only_when_asked(&root.join("replace"));
    leaves_nothing_uncommitted(&root.join("abandon"));
}

fn write(target: &Location, existing: Existing, bytes: &[u8]) -> Result<(), Error> {
    let mut output = OutputFile::create(target, existing)?;
    output.write_all(bytes).unwrap();
    output.commit()
}

fn names(directory: &Location) -> Vec<std::ffi::OsString> {
    directory.list_names_if_exists().unwrap().unwrap()
}

fn reads_what_was_written(directory: &Location) {
    let content: Vec<u8> = (0..3_000_000_u32).map(|number| (number % 251) as u8).collect();
    write(&directory.join("é %20=x"), Existing::Refuse, &content).unwrap();
    write(&directory.join("empty"), Existing::Refuse, b"").unwrap();
    let sizes = directory.join("./").list().unwrap().into_iter().map(|entry| entry.status.size);
    assert_eq!(sizes.collect::<Vec<_>>(), [0, 3_000_000]);
    assert_eq!(names(directory), ["empty", "é %20=x"]);
    assert_eq!(directory.join("empty").read(0).unwrap(), b"");

    let file = directory.join("é %20=x").open().unwrap();
    assert_eq!(file.read_range(999_999..1_000_100).unwrap(), content[999_999..1_000_100]);
    let mut streamed = Vec::new();
    file.reader(5..file.size()).unwrap().read_to_end(&mut streamed).unwrap();
    assert!(streamed == content[5..]);
    assert_matches!(file.read_range(1..3_000_001), Err(Error::BadInput { .. }));
}

fn tells_absence_from_failure(directory: &Location) {
    assert!(directory.list_if_exists().unwrap().is_none());
    assert!(directory.status_if_exists().unwrap().is_none());
    assert!(directory.open().unwrap_err().is_not_found());
    write(&directory.join("file"), Existing::Refuse, b"x").unwrap();
    assert!(!directory.open().unwrap_err().is_not_found());
    assert!(directory.join("file").list_if_exists().is_err());
}

fn replaces_only_when_asked(directory: &Location) {
    let file = directory.join("file");
    let late = OutputFile::create(&file, Existing::Refuse).unwrap();
    OutputFile::create_private(&file, Existing::Refuse).unwrap().commit().unwrap();
    assert_matches!(late.commit(), Err(Error::AlreadyExists { .. }));
    assert_matches!(write(&file, Existing::Refuse, b"new"), Err(Error::AlreadyExists { .. }));
    write(&file, Existing::Replace, b"new").unwrap();
    assert_eq!((file.read(9).unwrap(), file.status().unwrap().mode), (b"new".to_vec(), 0o600));

    let table = directory.join("table");
    let late = OutputDir::create(&table, Existing::Refuse).unwrap();
    for name in ["old", "new"] {
        let output = OutputDir::create(&table, Existing::Replace).unwrap();
        output.write_file(name, b"rows").unwrap();
        output.commit().unwrap();
    }
    assert_matches!(late.commit(), Err(Error::AlreadyExists { .. }));
    assert_eq!(names(&table), ["new"]);
    assert_eq!(names(directory), ["file", "table"]);
}

fn leaves_nothing_uncommitted(directory: &Location) {
    let mut file = OutputFile::create(&directory.join("file"), Existing::Refuse).unwrap();
    file.write_all(b"half").unwrap();
    let table = OutputDir::create(&directory.join("table"), Existing::Refuse).unwrap();
    table.create_dir("a/b").unwrap();
    table.write_file("a/b/part", b"half").unwrap();
    drop((file, table));
    assert!(names(directory).is_empty());
}
