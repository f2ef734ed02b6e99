//! A copy of the fixture's root to harm, in storage that a test can watch and disturb.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fmt, fs, io};

use howdah_core::{Entry, LocalStorage, ReadAt, Status, Storage};
use mob_ref::{Location, Root, TableName};
use tempfile::TempDir;

pub(crate) fn fixture(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/hbase")).join(relative)
}

pub(crate) fn fixture_root() -> Root {
    Root::open(&Location::local(fixture("root"))).unwrap()
}

pub(crate) fn answer(table: &str, file: &str) -> String {
    fs::read_to_string(fixture("answers").join(table.replace(':', "=")).join(file)).unwrap()
}

/// The paths in a directory, sorted.
pub(crate) fn list(directory: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub(crate) fn move_into(from: &Path, directory: &Path) {
    fs::create_dir_all(directory).unwrap();
    fs::rename(from, directory.join(from.file_name().unwrap())).unwrap();
}

pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let copied =
            Command::new("cp").arg("-R").arg(fixture("root/.")).arg(directory.path()).status();
        assert!(copied.unwrap().success());
        Self(directory)
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub(crate) fn root(&self) -> Root {
        Root::open(&Location::local(self.0.path())).unwrap()
    }

    /// A root on which `before` is called before each listing, and can refuse it.
    pub(crate) fn watched(
        &self,
        before: impl Fn(&Path) -> io::Result<()> + Send + Sync + 'static,
    ) -> Root {
        Root::open(&Location::new(Arc::new(Watched(Box::new(before))), self.0.path())).unwrap()
    }

    /// The directory for the MOB files of `table` under `mobdir` or `archive`.
    pub(crate) fn mob_dir(&self, top: &str, table: &str) -> PathBuf {
        let table: TableName = table.parse().unwrap();
        self.path(&format!(
            "{top}/data/{}/{}/{}/m",
            table.namespace(),
            table.qualifier(),
            table.mob_region()
        ))
    }

    /// The store files of a table with one region.
    pub(crate) fn store_files(&self, table: &str) -> Vec<PathBuf> {
        list(list(self.path("data/default").join(table)).pop().unwrap().join("m"))
    }

    pub(crate) fn drop_snapshots(&self) {
        fs::remove_dir_all(self.path(".hbase-snapshot")).unwrap();
    }
}

type Hook = Box<dyn Fn(&Path) -> io::Result<()> + Send + Sync>;

struct Watched(Hook);

impl Storage for Watched {
    fn uri_prefix(&self) -> &str {
        ""
    }

    fn status(&self, path: &Path) -> io::Result<Status> {
        LocalStorage.status(path)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<Entry>> {
        self.0(directory)?;
        LocalStorage.list(directory)
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn ReadAt>> {
        LocalStorage.open(path)
    }
}

impl fmt::Debug for Watched {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Watched")
    }
}
