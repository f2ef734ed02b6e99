//! Stores that HBase left between committing the first and the last output of a compaction.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hbase_io::{Context, FileScanner, KeyRange, Location, Root, Scan};
use howdah_core::{Entry, LocalStorage, ReadAt, Status, Storage};
use tempfile::TempDir;

use crate::{fixture, list, open_table, scan_all, scan_ranges};

const TABLES: [&str; 2] = ["stripes", "tiers"];

/// A copy of one such table.
#[derive(Debug)]
struct Committing {
    root: TempDir,
    table: &'static str,
    store: PathBuf,
    /// The outputs that are not in the store yet.
    waiting: Vec<PathBuf>,
}

impl Committing {
    fn of(table: &'static str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let mut copy = Command::new("cp");
        copy.arg("-R").arg(fixture("committing/data")).arg(root.path());
        assert!(copy.status().unwrap().success());
        let region = list(root.path().join("data/default").join(table)).remove(0);
        let files = |path: PathBuf| if path.is_dir() { list(path) } else { vec![path] };
        let waiting: Vec<_> = list(region.join(".tmp/m")).into_iter().flat_map(files).collect();
        assert_eq!(waiting.len(), 2);
        Self { root, table, store: region.join("m"), waiting }
    }

    /// An output holds the names of the inputs.
    fn inputs(&self) -> Vec<PathBuf> {
        let output = fs::read(&self.waiting[0]).unwrap();
        let mut files = list(&self.store);
        files.retain(|file| {
            let name = file.file_name().unwrap().as_encoded_bytes();
            output.windows(name.len()).any(|window| window == name)
        });
        assert_eq!(files.len(), 3);
        files
    }

    /// The renames that HBase has left to do: the commits, and then the archiving.
    fn moves(&self) -> Vec<(PathBuf, PathBuf)> {
        let store = self.store.strip_prefix(self.root.path()).unwrap();
        let archive = self.root.path().join("archive").join(store);
        fs::create_dir_all(&archive).unwrap();
        let into = |to: &Path, file: PathBuf| (file.clone(), to.join(file.file_name().unwrap()));
        let commits = self.waiting.iter().map(|file| into(&self.store, file.clone()));
        commits.chain(self.inputs().into_iter().map(|file| into(&archive, file))).collect()
    }

    fn assert_is_whole(&self) {
        let scanner = open_table(self.root.path(), self.table).unwrap();
        assert_eq!(scan_all(&scanner).unwrap(), region_scan(self.table), "{}", self.table);
    }
}

fn region_scan(table: &str) -> String {
    fs::read_to_string(fixture(&format!("committing/{table}.tsv"))).unwrap()
}

#[test]
fn a_scan_is_whole_after_each_step_of_a_commit() {
    for table in TABLES.map(Committing::of) {
        table.assert_is_whole();
        for (from, to) in table.moves() {
            fs::rename(from, to).unwrap();
            table.assert_is_whole();
        }
    }
}

#[test]
fn what_a_failed_commit_left_behind_does_not_displace_a_later_one() {
    for table in TABLES.map(Committing::of) {
        let leftover = table.waiting[0].with_file_name("0123abcd");
        fs::copy(&table.waiting[0], &leftover).unwrap();
        for (from, to) in table.moves() {
            fs::rename(from, to).unwrap();
            table.assert_is_whole();
        }
    }
}

#[test]
fn files_that_are_still_being_written_are_no_outputs() {
    let table = Committing::of("stripes");
    let (inputs, output) = (table.inputs(), fs::read(&table.waiting[0]).unwrap());
    for (from, to) in &table.moves()[..table.waiting.len()] {
        fs::rename(from, to).unwrap();
    }
    fs::write(&table.waiting[0], &output[..output.len() - 1]).unwrap();
    fs::write(&table.waiting[1], "").unwrap();
    // The scan would fail if it fell back on these.
    inputs.iter().for_each(|input| fs::write(input, "rot").unwrap());
    table.assert_is_whole();
}

#[test]
fn an_unreadable_input_of_an_unfinished_commit_is_an_error() {
    let table = Committing::of("stripes");
    let input = table.inputs().remove(0);
    fs::write(&input, "rot").unwrap();
    let error = scan_all(&open_table(table.root.path(), table.table).unwrap()).unwrap_err();
    assert!(error.to_string().starts_with(input.to_str().unwrap()), "{error}");
}

#[test]
fn the_output_of_an_unfinished_commit_is_visited_with_its_inputs() {
    let (table, visits) = (Committing::of("tiers"), AtomicUsize::new(0));
    let scanner = open_table(table.root.path(), table.table).unwrap();
    let visit = |_: &_| {
        visits.fetch_add(1, Relaxed);
        Ok(())
    };
    scanner.visit_store_files(&Context::new(), visit).unwrap();
    assert_eq!(visits.into_inner(), 4);
}

/// Local files, in which some renames happen at one chosen request.
#[derive(Debug)]
struct Racing {
    requests_before: AtomicUsize,
    moves: Mutex<Vec<(PathBuf, PathBuf)>>,
}

impl Racing {
    fn note_request(&self) {
        if self.requests_before.fetch_sub(1, Relaxed) == 0 {
            for (from, to) in self.moves.lock().unwrap().drain(..) {
                fs::rename(from, to).unwrap();
            }
        }
    }
}

impl Storage for Racing {
    fn uri_prefix(&self) -> &str {
        ""
    }

    fn status(&self, path: &Path) -> io::Result<Status> {
        LocalStorage.status(path)
    }

    /// A listing takes time, so it can lack both a file that comes and one that goes meanwhile.
    fn list(&self, directory: &Path) -> io::Result<Vec<Entry>> {
        let mut entries = LocalStorage.list(directory)?;
        self.note_request();
        entries.retain(|entry| directory.join(&entry.name).exists());
        Ok(entries)
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn ReadAt>> {
        self.note_request();
        LocalStorage.open(path)
    }
}

#[test]
fn a_scan_is_whole_whenever_the_commit_goes_on() {
    for (name, steps) in TABLES.into_iter().flat_map(|name| [1, 2, 3, 5].map(|n| (name, n))) {
        for request in 0.. {
            let table = Committing::of(name);
            let moves = Mutex::new(table.moves()[..steps].to_vec());
            let storage = Arc::new(Racing { requests_before: request.into(), moves });
            let root = Root::open(&Location::new(storage.clone(), table.root.path())).unwrap();
            let scanner = FileScanner::table(&root, &name.parse().unwrap()).unwrap();
            let cells = scan_ranges(&scanner, &Scan::new(), &[KeyRange::default()]).unwrap();
            assert_eq!(cells, region_scan(name), "{name}: {steps} steps at request {request}");
            if !storage.moves.lock().unwrap().is_empty() {
                break;
            }
        }
    }
}
