use std::fs;
use std::path::{Path, PathBuf};

use table_diff::*;

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/table-diff").join(name)
}

/// Equal, changed, only in the source and only in the destination.
pub(crate) fn counts(summary: &Summary) -> [u64; 4] {
    [summary.equal, summary.changed, summary.only_in_src, summary.only_in_dst]
}

pub(crate) fn columns(list: &str) -> CompareOptions {
    CompareOptions::new().with_columns(FieldPath::parse_list(list).unwrap())
}

pub(crate) fn src_is_master(comparison: &CompareOptions) -> RepairOptions {
    RepairOptions::new().with_compare_options(comparison.clone()).with_master(Side::Src)
}

/// A folder with the tables `src` and `dst`, and the repair in `out`.
pub(crate) struct Site {
    folder: tempfile::TempDir,
    pub(crate) context: Context,
}

impl Site {
    pub(crate) fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), context: Context::new().with_threads(2) }
    }

    pub(crate) fn new(src: impl AsRef<[u8]>, dst: impl AsRef<[u8]>) -> Self {
        let site = Self::empty();
        site.write("src", src);
        site.write("dst", dst);
        site
    }

    pub(crate) fn of_fixtures(src: &str, dst: &str) -> Self {
        let site = Self::empty();
        site.copy(&fixture(src), "src");
        site.copy(&fixture(dst), "dst");
        site
    }

    pub(crate) fn copy(&self, from: &Path, name: &str) {
        let Ok(entries) = fs::read_dir(from) else {
            return self.write(name, fs::read(from).unwrap());
        };
        for entry in entries.map(Result::unwrap) {
            self.copy(&entry.path(), &format!("{name}/{}", entry.file_name().display()));
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn at(&self, name: &str) -> Location {
        Location::local(self.path(name))
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn names(&self, directory: &str) -> Vec<String> {
        self.at(directory)
            .list()
            .unwrap()
            .iter()
            .map(|entry| entry.name.display().to_string())
            .collect()
    }

    fn open(&self, name: &str) -> Result<FileTable> {
        FileTable::open(&self.at(name), &self.context)
    }

    pub(crate) fn compare(&self, options: &CompareOptions) -> Result<Summary> {
        compare(&self.open("src")?, &self.open("dst")?, options, &self.context)
    }

    pub(crate) fn counts(&self) -> [u64; 4] {
        counts(&self.compare(&CompareOptions::new()).unwrap())
    }

    pub(crate) fn write_repair(&self, options: &RepairOptions) -> Result<RepairSummary> {
        let _ = fs::remove_dir_all(self.path("out"));
        write_repair(
            &self.open("src")?,
            &self.open("dst")?,
            &self.at("out"),
            options,
            &self.context,
        )
    }

    pub(crate) fn import(
        &self,
        side: Side,
        table: &str,
        options: &ImportOptions,
    ) -> Result<ImportSummary> {
        let repair = Repair::open(&Repair::location(&self.at("out"), side), &self.context)?;
        import_table(&repair, &self.at(table), options, &self.context)
    }

    pub(crate) fn import_dst(&self) -> Result<ImportSummary> {
        self.import(Side::Dst, "dst", &ImportOptions::new())
    }

    /// Makes `dst` as `src`, and checks that it then is and that a second run does nothing.
    pub(crate) fn mend(&self, comparison: &CompareOptions) -> ImportSummary {
        let operations = self.write_repair(&src_is_master(comparison)).unwrap().ops_for_dst;
        let summary =
            self.import(Side::Dst, "dst", &ImportOptions::new().with_force(true)).unwrap();
        assert_eq!(counts(&self.compare(comparison).unwrap())[1..], [0, 0, 0]);
        assert_eq!(self.import_dst().unwrap().already_applied, operations);
        summary
    }
}

#[track_caller]
pub(crate) fn assert_fails<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}
