use std::fs;

use hadoop_io::dataset::list_files;
use howdah_core::{Context, Location, Result};

fn formats(files: &[(&str, &[u8])]) -> Result<Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let files = list_files(&Location::local(folder.path()), &Context::new())?;
    Ok(files.iter().map(|file| file.format.to_string()).collect())
}

#[test]
fn content_decides_before_the_name_and_hidden_files_are_passed_over() {
    let found = formats(&[
        ("a.json", b"\x1f\x8b\x08"),
        ("b/c.snappy", b"PAR1"),
        ("b/d.SNAPPY", b"\0\0\0\0"),
        ("e", b"SEQ\x06"),
        ("f", b"SEQUENCE"),
        ("_temporary/g", b"{}"),
        (".h.crc", b"crc"),
    ]);
    assert_eq!(found.unwrap(), ["gzip text", "Parquet", "Snappy text", "a SequenceFile", "text"]);
}

#[test]
fn text_may_start_with_the_letters_of_a_magic() {
    for text in ["PARENT_ID,NAME\n", "PAR1\t7\n", "ORCHID\x017\n"] {
        assert_eq!(formats(&[("part-0", text.as_bytes())]).unwrap(), ["text"]);
    }
}

#[test]
fn a_known_foreign_format_is_refused_by_name() {
    let message = formats(&[("part-0", b"ORC\n")]).unwrap_err().to_string();
    assert!(message.ends_with("part-0: ORC is not supported"), "{message}");
}
