use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use hbase_io::{CellKind, Context, HFile, InputFile, KeyRange, Result};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::{fixture, list, live_scan, open_table, scan_all};

/// Where a block's header says which checksum it has, and where its payload starts.
const CHECKSUM_TYPE: usize = 24;
const PAYLOAD: usize = 33;

/// A root with a copy of one table.
struct Copy {
    root: TempDir,
    table: &'static str,
}

impl Copy {
    fn of(table: &'static str) -> Self {
        let copy = Self { root: tempfile::tempdir().unwrap(), table };
        fs::create_dir_all(copy.root.path().join("data/default")).unwrap();
        let source = fixture("root/data/default").join(table);
        assert!(
            Command::new("cp")
                .arg("-R")
                .args([source, copy.directory()])
                .status()
                .unwrap()
                .success()
        );
        copy
    }

    fn directory(&self) -> PathBuf {
        self.root.path().join("data/default").join(self.table)
    }

    /// The parent's store is the one without split references.
    fn parent_and_daughters(&self) -> (PathBuf, Vec<PathBuf>) {
        let is_parent =
            |region: &PathBuf| list(region.join("m")).iter().all(|file| file.extension().is_none());
        // Git does not keep the empty store of a region without cells.
        let regions = list(self.directory()).into_iter().filter(|region| region.join("m").exists());
        let (mut parents, daughters): (Vec<_>, _) = regions.partition(is_parent);
        (parents.remove(0), daughters)
    }

    fn scan(&self) -> Result<String> {
        scan_all(&open_table(self.root.path(), self.table)?)
    }

    fn assert_fails(&self, culprit: &Path, cause: &str) {
        let message = self.scan().unwrap_err().to_string();
        assert!(
            message.contains(culprit.to_str().unwrap()) && message.contains(cause),
            "{message}"
        );
    }
}

fn store_file(family: &str) -> Vec<u8> {
    let region = list(fixture("root/data/default/formats")).remove(0);
    fs::read(list(region.join(family)).remove(0)).unwrap()
}

fn read_cells(bytes: Vec<u8>) -> Result<Vec<String>> {
    let file = HFile::open(InputFile::from_bytes("file", bytes))?;
    let (mut cells, mut all) = (file.cells(&KeyRange::default())?, Vec::new());
    while let Some(cell) = cells.next_cell()? {
        all.push(format!("{:?}", (cell.row, cell.qualifier, cell.timestamp, cell.value.len())));
    }
    Ok(all)
}

fn replace(bytes: &mut [u8], old: &[u8], new: &[u8]) {
    let start = bytes.windows(old.len()).rposition(|window| window == old).unwrap();
    bytes[start..start + new.len()].copy_from_slice(new);
}

#[test]
fn a_bad_store_file_is_named_with_the_cause() {
    let copy = Copy::of("photos");
    let file = list(list(copy.directory())[0].join("m")).remove(0);
    let sound = fs::read(&file).unwrap();
    let mut flipped = sound.clone();
    flipped[PAYLOAD + 20] ^= 1;
    let mut lzo = sound.clone();
    replace(&mut lzo, b"KVComparator\x60\x02", b"KVComparator\x60\x00");
    for (bytes, cause) in [
        (Vec::new(), "it is empty"),
        (sound[..sound.len() - 1].to_vec(), "no HFile trailer"),
        (sound[100..].to_vec(), "is damaged"),
        (b"some text\n".to_vec(), "no HFile trailer"),
        (flipped, "its checksum is wrong"),
        (lzo, "the codec LZO is not supported"),
        ([&sound[..sound.len() - 1], &[4]].concat(), "HFile version 4.3 is not supported"),
        (fs::read(fixture("encrypted.hfile")).unwrap(), "an encrypted HFile is not supported"),
    ] {
        fs::write(&file, bytes).unwrap();
        copy.assert_fails(&file, cause);
    }
}

#[test]
fn an_empty_file_is_skipped_only_if_it_cannot_have_held_cells_that_count() {
    let copy = Copy::of("photos");
    let store = list(copy.directory())[0].join("m");
    for name in ["_SUCCESS", "notes.txt", "_$folder$"] {
        fs::write(store.join(name), "").unwrap();
    }
    assert_eq!(copy.scan().unwrap(), live_scan("photos"));
    for name in ["0a1b", "0a1b_SeqId_4_", "0a1b_del", "0a1b.2c3d", "photos=2c3d-0a1b.4e5f"] {
        fs::write(store.join(name), "").unwrap();
        copy.assert_fails(&store.join(name), "it is empty, so HBase skips it");
        fs::remove_file(store.join(name)).unwrap();
    }
    fs::write(store.join("notes.txt"), "some text").unwrap();
    assert!(copy.scan().is_err());

    let copy = Copy::of("compacted");
    let files = list(list(copy.directory())[0].join("m"));
    let is_input = |input: &&PathBuf| {
        let name = input.file_name().unwrap().as_encoded_bytes();
        files.iter().any(|file| fs::read(file).unwrap().windows(name.len()).any(|it| it == name))
    };
    fs::write(files.iter().find(is_input).unwrap(), "").unwrap();
    assert_eq!(copy.scan().unwrap(), live_scan("compacted"));
}

#[test]
fn an_unknown_encoding_is_refused_by_name() {
    let mut bytes = store_file("fast_diff-none");
    (bytes[CHECKSUM_TYPE], bytes[PAYLOAD + 1]) = (0, 6);
    let message = read_cells(bytes).unwrap_err().to_string();
    assert_eq!(message, "file: the block encoding PREFIX_TREE is not supported");
}

#[test]
fn a_file_that_needs_a_dictionary_is_not_called_damaged() {
    let message = read_cells(fs::read(fixture("dictionary.hfile")).unwrap()).unwrap_err();
    assert_eq!(message.to_string(), "file: Zstandard with a dictionary is not supported");
}

#[test]
fn a_hole_in_the_table_is_an_error_though_the_parent_is_there() {
    let copy = Copy::of("split");
    let daughter = copy.parent_and_daughters().1.remove(0);
    fs::write(daughter.join(".regioninfo"), "").unwrap();
    copy.assert_fails(&daughter.join(".regioninfo"), "no region holds the rows");
    fs::remove_dir_all(&daughter).unwrap();
    copy.assert_fails(&copy.directory(), "no region holds the rows");
}

#[test]
fn a_split_reference_needs_its_parents_file() {
    let copy = Copy::of("split");
    let file = list(copy.parent_and_daughters().0.join("m")).remove(0);
    fs::remove_file(&file).unwrap();
    copy.assert_fails(&file, "neither there nor in the archive");
}

#[test]
fn a_child_that_is_still_being_made_gives_way_to_its_parents() {
    let copy = Copy::of("merged");
    let child = copy.parent_and_daughters().1.remove(0);
    fs::remove_dir_all(child.join("recovered.edits")).unwrap();
    let (references, own): (Vec<_>, Vec<_>) =
        list(child.join("m")).into_iter().partition(|file| file.extension().is_some());
    fs::remove_file(&own[0]).unwrap();
    let as_of_the_merge = copy.scan().unwrap();
    references.iter().for_each(|reference| fs::remove_file(reference).unwrap());
    assert!(!as_of_the_merge.is_empty() && copy.scan().unwrap() == as_of_the_merge);
}

#[test]
fn the_file_tracker_goes_by_its_newest_whole_list() {
    let copy = Copy::of("split");
    let store = copy.parent_and_daughters().1.remove(0).join("m");
    fs::write(store.join("0123456789abcdef"), "half a flush").unwrap();
    let mut list = fs::read(list(store.join(".filelist")).remove(0)).unwrap();
    let newest = store.join(".filelist/f1.9999999999999");
    fs::write(&newest, &list[..list.len() - 1]).unwrap();
    assert_eq!(copy.scan().unwrap(), live_scan("split"));

    list[6] ^= 1;
    fs::write(&newest, list).unwrap();
    copy.assert_fails(&newest, "its checksum is wrong");
}

#[test]
fn the_inputs_of_a_compaction_do_not_bring_a_deleted_row_back() {
    let copy = Copy::of("compacted");
    let mut files = list(list(copy.directory())[0].join("m"));
    files.retain(|path| {
        let file = HFile::open(InputFile::from_bytes("file", fs::read(path).unwrap())).unwrap();
        let mut cells = file.cells(&KeyRange::default()).unwrap();
        cells.next_cell().unwrap().unwrap().kind != CellKind::Put
    });
    fs::remove_file(&files[0]).unwrap();
    assert_eq!(copy.scan().unwrap(), live_scan("compacted"));
}

#[test]
fn a_cut_table_descriptor_is_named() {
    let copy = Copy::of("photos");
    let file =
        fs::read_dir(copy.directory().join(".tabledesc")).unwrap().next().unwrap().unwrap().path();
    fs::write(&file, &fs::read(&file).unwrap()[..40]).unwrap();
    copy.assert_fails(&file, "not a readable table descriptor");
}

const FAMILIES: &[&str] =
    &["none-gz", "prefix-snappy", "diff-lz4", "fast_diff-none", "row_index_v1-zstd", "tags"];

proptest! {
    #![proptest_config(ProptestConfig::with_cases(400))]

    #[test]
    fn a_changed_byte_is_an_error_or_changes_no_cell(
        family in prop::sample::select(FAMILIES),
        position in any::<prop::sample::Index>(),
        in_trailer in any::<bool>(),
        change in 1..=u8::MAX,
    ) {
        let mut bytes = store_file(family);
        let (sound, trailer) = (read_cells(bytes.clone()).unwrap(), bytes.len() - 4096);
        bytes[if in_trailer { trailer + position.index(100) } else { position.index(trailer) }] ^= change;
        prop_assert!(read_cells(bytes).ok().is_none_or(|cells| cells == sound));
    }

    #[test]
    fn a_block_without_a_checksum_can_hold_anything(
        family in prop::sample::select(FAMILIES),
        changes in prop::collection::vec((PAYLOAD..PAYLOAD + 120, any::<u8>()), 1..4),
    ) {
        let mut bytes = store_file(family);
        bytes[CHECKSUM_TYPE] = 0;
        changes.into_iter().for_each(|(position, byte)| bytes[position] = byte);
        let file = HFile::open(InputFile::from_bytes("file", bytes)).unwrap();
        let outcome = file.salvage(&Context::new(), |_| {});
        prop_assert!(outcome.unwrap_or_else(Some).is_none_or(|error| error.to_string().starts_with("file: ")));
    }
}
